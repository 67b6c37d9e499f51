/* Reductions that neither overflow nor underflow on the way to a result that fits. They leave their
 * axes in, with extent 1. */
#ifndef OPS_RANGED_H
#define OPS_RANGED_H

#include "ops/ops.h"

/* significand * 2^exponent, with an int64 exponent. */
typedef struct scaled_number {
    cv_array *significand, *exponent;
} scaled_number;

/* Of floats or complex numbers, in their class. */
scaled_number scaled_product(const cv_array *x, uint32_t axes);
cv_array *scaled_value(scaled_number number);

/* The sum of x cast to `dtype`, over `count`. */
cv_array *array_mean(const cv_array *x, uint32_t axes, const cv_array *count, cv_dtype dtype);
/* With `root`, the standard deviation. */
cv_array *array_variance(const cv_array *x, uint32_t axes, double correction, bool root);
/* The product itself, in the class of x's inexact type. */
cv_array *array_product(const cv_array *x, uint32_t axes);

#endif
