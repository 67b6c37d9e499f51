/* Reductions over the elements under a mask, which broadcasts to x and counts where it is not 0. */
#ifndef OPS_MASKED_H
#define OPS_MASKED_H

#include "ops/ops.h"

/* x under the mask, and 0 elsewhere. */
cv_array *array_masked(const cv_array *x, const cv_array *mask);
/* For maximum or minimum, as array_reduce_at() with positions that run through `axes` from 0. Where
 * no element counts, the value is 0 and the position -1. */
cv_array *array_masked_extreme(cv_array **positions, operation op, const cv_array *x,
                               const cv_array *mask, uint32_t axes);

#endif
