/* Element-wise expressions as text, for the library's own formulas:
 *
 *     formula("where(x > 0, g, g * s)", x, g, s)
 *
 * A single letter is an array. There are numbers, `pi`, `ln2` and `inf`; + - * / and the
 * comparisons; & | and ! on masks; and the operations of core/operations.def by name. Arithmetic on
 * host scalars alone gives a host scalar. */
#ifndef OPS_FORMULA_H
#define OPS_FORMULA_H

#include "ops/ops.h"

/* Takes an array for each letter, in the order in which they first appear. */
cv_array *formula(const char *words, ...);
/* Here values[i] is the array of letters[i]. */
cv_array *formula_of(const char *words, const char *letters, const cv_array *const *values);
bool formula_uses(const char *words, char letter);

/* x itself unless it is complex. */
static inline cv_array *array_conjugate(const cv_array *x) {
    return x && dtype_is_complex(x->dtype) ? apply1(OP_conj, x) : (cv_array *)x;
}

/* In float32 if it is a 16-bit float, and in float64 if it is no float. */
static inline cv_array *array_widened(const cv_array *x) {
    return x ? array_cast(x, dtype_widened(dtype_inexact(x->dtype))) : NULL;
}

#endif
