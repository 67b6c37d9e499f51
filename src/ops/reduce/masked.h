/* Reductions over the elements under a mask, which broadcasts to x and counts where it is not 0. */
#ifndef OPS_MASKED_H
#define OPS_MASKED_H

#include "ops/ops.h"

/* x under the mask, and 0 elsewhere. */
cv_array *array_masked(const cv_array *x, const cv_array *mask);

#endif
