/* New arrays. CV_DTYPE_AUTO means the default type unless a function says otherwise. */
#ifndef CUDAVEC_CREATE_H
#define CUDAVEC_CREATE_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The default type is float64 at first, and may be any real float type. It has no say in promotion.
 */
cv_status cv_default_dtype(cv_dtype *dtype);
cv_status cv_set_default_dtype(cv_dtype dtype);

/* Uninitialised. */
cv_status cv_empty(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                   cv_order order, cv_device device);
/* Uninitialised, with `ndim` strides that are not negative. */
cv_status cv_empty_strided(cv_array **result, const int64_t *shape, int64_t ndim,
                           const int64_t *strides, cv_dtype dtype, cv_device device);
/* Filled with 0, and with 1. */
cv_status cv_zeros(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                   cv_order order, cv_device device);
cv_status cv_ones(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                  cv_order order, cv_device device);
/* `value` is a scalar or a 0-d array, and gives the default type. */
cv_status cv_full(cv_array **result, const int64_t *shape, int64_t ndim, const cv_array *value,
                  cv_dtype dtype, cv_order order, cv_device device);

/* With the shape and device of x, and by default its type. */
cv_status cv_empty_like(cv_array **result, const cv_array *x, cv_dtype dtype);
cv_status cv_zeros_like(cv_array **result, const cv_array *x, cv_dtype dtype);
cv_status cv_ones_like(cv_array **result, const cv_array *x, cv_dtype dtype);
cv_status cv_full_like(cv_array **result, const cv_array *x, const cv_array *value, cv_dtype dtype);

/* start, start + step, ... before `stop`. The three are scalars; if all are integers the default
 * type is int64. @waits */
cv_status cv_arange(cv_array **result, const cv_array *start, const cv_array *stop,
                    const cv_array *step, cv_dtype dtype, cv_device device);
/* `count` evenly spaced values between two scalars; `endpoint` includes `stop`. Between integers,
 * an integer type gets the exact values, truncated. @waits */
cv_status cv_linspace(cv_array **result, const cv_array *start, const cv_array *stop, int64_t count,
                      bool endpoint /* = true */, cv_dtype dtype, cv_device device);
/* Ones on the diagonal that lies `offset` above the main one. */
cv_status cv_eye(cv_array **result, int64_t rows, int64_t columns, int64_t offset /* = 0 */,
                 cv_dtype dtype, cv_device device);
/* `count` broadcast views of as many vectors: vector i runs along axis i. With `cartesian` the
 * first two axes change places ("xy" indexing). @view */
cv_status cv_meshgrid(cv_array **results, const cv_array *const *vectors, int64_t count,
                      bool cartesian);
/* A new last axis of `classes` entries with a 1 at each label. -1 takes as many classes as the
 * largest label needs. The default type is int64. @waits */
cv_status cv_one_hot(cv_array **result, const cv_array *labels, int64_t classes /* = -1 */,
                     cv_dtype dtype, int32_t origin);

/* Ramps about the centre, which is at extent / 2 (rounded down, from 0) on each axis: the
 * coordinate along one axis, the distance over all, and atan2(y, x) with y and x the last two
 * coordinates. */
cv_status cv_coordinate_ramp(cv_array **result, const int64_t *shape, int64_t ndim, int64_t axis,
                             cv_dtype dtype, cv_device device);
cv_status cv_radius_ramp(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                         cv_device device);
cv_status cv_angle_ramp(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                        cv_device device);

/* ---- Random numbers ----
 * One Philox4x32-10 stream serves all devices and threads. Its key is the seed, 0 at first, and
 * each array takes the next counters, so a seed gives the same integers and uniforms everywhere.
 */

void cv_manual_seed(uint64_t seed);
/* The same with a seed from the system, below 2^63. It gives that, so a run can be repeated. */
cv_status cv_seed(uint64_t *seed);
/* The stream's key and its next counter, to go on from there later. */
cv_status cv_get_rng_state(uint64_t *seed, uint64_t *counter);
cv_status cv_set_rng_state(uint64_t seed, uint64_t counter);
/* Uniform in [0, 1), and standard normal. */
cv_status cv_rand(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                  cv_device device);
cv_status cv_randn(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                   cv_device device);
/* Integers from `low` up to, and without, `high`. The default type is int64. */
cv_status cv_randint(cv_array **result, int64_t low, int64_t high, const int64_t *shape,
                     int64_t ndim, cv_dtype dtype, cv_device device);
/* The same from one integer scalar through another, so that all of a 64-bit type is in reach.
 * @waits */
cv_status cv_random_integers(cv_array **result, const cv_array *low, const cv_array *high,
                             const int64_t *shape, int64_t ndim, cv_dtype dtype, cv_device device);
/* Random numbers with the shape and device of x, and by default its type. */
cv_status cv_rand_like(cv_array **result, const cv_array *x, cv_dtype dtype);
cv_status cv_randn_like(cv_array **result, const cv_array *x, cv_dtype dtype);
cv_status cv_randint_like(cv_array **result, const cv_array *x, int64_t low, int64_t high,
                          cv_dtype dtype);
/* The `count` positions from `origin` on, shuffled. The default type is int64. */
cv_status cv_randperm(cv_array **result, int64_t count, cv_dtype dtype, cv_device device,
                      int32_t origin);
/* Positions along the last axis, each with a chance in proportion to its weight there. @waits */
cv_status cv_multinomial(cv_array **result, const cv_array *weights, int64_t num_samples,
                         bool replacement, int32_t origin);
/* A draw for each element of the parameters: float64 from the gamma distribution with a scale of
 * 1, and int64 counts from the other two. @waits */
cv_status cv_random_gamma(cv_array **result, const cv_array *shape_parameter);
cv_status cv_random_poisson(cv_array **result, const cv_array *rate);
cv_status cv_random_binomial(cv_array **result, const cv_array *trials, const cv_array *chance);

#ifdef __cplusplus
}
#endif

#endif
