/* Second differences with a cyclic boundary. */
#ifndef OPS_HESSIAN_H
#define OPS_HESSIAN_H

#include "ops/ops.h"

static inline int64_t hessian_planes(int count) { return count * (count + 1) / 2; }

/* Writes a plane along the first axis of `out` for each pair i <= j of these axes of x. */
bool hessian_write(const cv_array *out, const cv_array *x, const int *axes, int count);

#endif
