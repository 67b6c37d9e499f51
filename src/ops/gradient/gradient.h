/* What the rules for the graph's own nodes share with the pass that runs them. */
#ifndef OPS_GRADIENT_GRADIENT_H
#define OPS_GRADIENT_GRADIENT_H

#include "ops/formula.h"
#include "trace/journal.h"

extern const watcher tape_watcher;

/* Adds an element-wise node to the journal, unless its derivative is 0. */
bool derivative_note(journal *self, const recipe *wanted, const cv_array *result);

/* ---- Views. `view` and `whole` are layouts over one storage, and `whole` is dense. ---- */

/* Of `whole`'s shape: g, which has the view's, added up at its places, and 0 elsewhere. */
const cv_array *gradient_embedded(const cv_array *g, const cv_array *view, const cv_array *whole);
/* The reverse: the view's part of g, which has `whole`'s shape. */
const cv_array *gradient_viewed(const cv_array *g, const cv_array *view, const cv_array *whole);

/* A vector of sums: each of `values` is added at its offset, unless that is negative. */
cv_array *array_scattered(int64_t length, const cv_array *offsets, const cv_array *values);
/* g, summed over the axes that x was broadcast along, and of x's shape and type. */
const cv_array *gradient_fitted(const cv_array *g, const cv_array *x);
/* For x in array_bent() with no fill, or array_pad(): `moved` is the same of array_places(x). */
cv_array *array_places(const cv_array *x);
cv_array *gradient_unmoved(const cv_array *g, const cv_array *moved, const cv_array *x);

/* ---- A caller's own rule ---- */

typedef struct custom_rule {
    cv_gradient_function function;
    void *context;
} custom_rule;

/* It only marks such a step, since the pass must leave the call to run it. */
void custom_marker(const backward *step);

#endif
