/* Reductions that neither overflow nor underflow on the way to a result that fits. They leave their
 * axes in, with extent 1. */
#ifndef OPS_RANGED_H
#define OPS_RANGED_H

#include "ops/ops.h"

/* Whether even the squares of a type's values are far inside the range that it is added up in. */
static inline bool dtype_has_headroom(cv_dtype dtype) {
    return dtype == CV_FLOAT16 || !dtype_is_inexact(dtype);
}

/* The sum of a * b, which have one inexact type that is its class's own. */
cv_array *array_guarded_dot(const cv_array *a, const cv_array *b, uint32_t axes);

/* The size of the largest real or imaginary part. */
cv_array *array_largest_part(const cv_array *x, uint32_t axes);

/* For weights whose common factor does not count: times the power of two that brings the largest
 * near 1. */
cv_array *array_moderated(const cv_array *x);

/* significand * 2^exponent, with an int64 exponent. */
typedef struct scaled_number {
    cv_array *significand, *exponent;
} scaled_number;

/* Of floats or complex numbers, in their class. Its gradient holds where x has no zero. */
scaled_number scaled_product(const cv_array *x, uint32_t axes);
cv_array *scaled_value(scaled_number number);

/* The sum of x cast to `dtype`, over `count`. */
cv_array *array_mean(const cv_array *x, uint32_t axes, const cv_array *count, cv_dtype dtype);
/* With `root`, the standard deviation. */
cv_array *array_variance(const cv_array *x, uint32_t axes, double correction, bool root);
/* The product itself, in the class of x's inexact type. */
cv_array *array_product(const cv_array *x, uint32_t axes);

typedef struct mean_square {
    cv_array *value, *inverse_root; /* the second is 1 / sqrt(value + eps) */
} mean_square;

/* Of float32 or float64. A tape follows the inverse root, or with no `eps` the value. Values from a
 * type with headroom need not be `guarded`. */
mean_square array_mean_square(const cv_array *x, uint32_t axes, const cv_array *eps, bool guarded);
/* The same around x's own `mean`, from one pass, which it may run `now`. So it cancels unless that
 * mean is small, and no tape follows it. */
mean_square array_spread(const cv_array **mean, const cv_array *x, uint32_t axes,
                         const cv_array *eps, bool guarded, bool now);

#endif
