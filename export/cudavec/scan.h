/* Running folds, differences and softmax along one axis. The result is the same on every run. */
#ifndef CUDAVEC_SCAN_H
#define CUDAVEC_SCAN_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Running sums and products of x cast to `dtype`. By default bool and signed integers give int64,
 * and unsigned ones uint64. @in_place */
cv_status cv_cumsum(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype);
cv_status cv_cumprod(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype);

/* The extremes so far and their int64 positions. A NaN wins, and of equals the latest. */
cv_status cv_cummax(cv_array **values, cv_array **positions, const cv_array *x, int64_t axis,
                    int32_t origin);
cv_status cv_cummin(cv_array **values, cv_array **positions, const cv_array *x, int64_t axis,
                    int32_t origin);

/* log(cumsum(exp(x))) of a real x, without overflow. */
cv_status cv_logcumsumexp(cv_array **result, const cv_array *x, int64_t axis);

/* The differences of neighbours, taken `n` times; for bool, whether they differ. `prepend` and
 * `append` may be NULL, scalars, or arrays to join to x along the axis first. For n = 0 the result
 * is x alone. */
cv_status cv_diff(cv_array **result, const cv_array *x, int64_t n /* = 1 */,
                  int64_t axis /* = -1 */, const cv_array *prepend /* = NULL */,
                  const cv_array *append /* = NULL */);

/* exp(x) / sum(exp(x)), and its logarithm. x is cast first to `dtype`, a real float type: by
 * default its own, or float64 for bool and integers. */
cv_status cv_softmax(cv_array **result, const cv_array *x, int64_t axis /* = -1 */, cv_dtype dtype);
cv_status cv_log_softmax(cv_array **result, const cv_array *x, int64_t axis /* = -1 */,
                         cv_dtype dtype);

#ifdef __cplusplus
}
#endif

#endif
