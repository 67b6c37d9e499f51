/* Differences as floats, which keep the digits that a float64 would take from 64-bit integers. */
#ifndef OPS_DIFFERENCES_H
#define OPS_DIFFERENCES_H

#include "ops/formula.h"

static inline bool dtype_is_long_integer(cv_dtype dtype) {
    return dtype_is_integer(dtype) && dtype_size(dtype) == 8;
}

/* a - b, in the class of the inexact type that they promote to. */
cv_array *array_difference(const cv_array *a, const cv_array *b);
/* A view of the first element along each of these axes. */
cv_array *array_first(const cv_array *x, uint32_t axes);
/* For work that a common offset does not change: 64-bit integers less the first along the axes, and
 * any other x as it is. */
cv_array *array_rebased(const cv_array *x, uint32_t axes);

#endif
