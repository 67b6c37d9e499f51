/* Quantiles, covariance, and the calculus of sampled functions. Bool and integers give float64. */
#ifndef CUDAVEC_STATISTICS_H
#define CUDAVEC_STATISTICS_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As NumPy names them. Those that pick an element keep its type. */
typedef enum cv_quantile_method {
    CV_QUANTILE_LINEAR = 0,
    CV_QUANTILE_LOWER = 1,
    CV_QUANTILE_HIGHER = 2,
    CV_QUANTILE_NEAREST = 3,
    CV_QUANTILE_MIDPOINT = 4,
    CV_QUANTILE_INVERTED_CDF = 5,
    CV_QUANTILE_AVERAGED_INVERTED_CDF = 6,
    CV_QUANTILE_CLOSEST_OBSERVATION = 7,
    CV_QUANTILE_INTERPOLATED_INVERTED_CDF = 8,
    CV_QUANTILE_HAZEN = 9,
    CV_QUANTILE_WEIBULL = 10,
    CV_QUANTILE_MEDIAN_UNBIASED = 11,
    CV_QUANTILE_NORMAL_UNBIASED = 12
} cv_quantile_method;

/* The values below which the shares q lie, whose axes come first in the result. A NaN wins, or in
 * cv_nanquantile() is left out. Checking an array of shares waits for the device. @waits */
cv_status cv_quantile(cv_array **result, const cv_array *x, const cv_array *q, const int64_t *axes,
                      int64_t count, bool keepdim, cv_quantile_method interpolation);
cv_status cv_nanquantile(cv_array **result, const cv_array *x, const cv_array *q,
                         const int64_t *axes, int64_t count, bool keepdim,
                         cv_quantile_method interpolation);
/* The covariances of x's rows, whose columns are observations, with integer frequencies and with
 * weights of trust. Checking those waits for the device. @waits */
cv_status cv_cov(cv_array **result, const cv_array *x, double correction /* = 1 */,
                 const cv_array *fweights /* = NULL */, const cv_array *aweights /* = NULL */);
/* Their correlation coefficients. */
cv_status cv_corrcoef(cv_array **result, const cv_array *x);

/* ---- Sampled functions. `spacing` is a scalar, or the vector of the samples' coordinates. ---- */

/* The line through the points (xp, fp) at each x, where xp ascends. Outside them it is `left` or
 * `right`, and by default level. */
cv_status cv_interp(cv_array **result, const cv_array *x, const cv_array *xp, const cv_array *fp,
                    const cv_array *left /* = NULL */, const cv_array *right /* = NULL */);
/* The slope along an axis, by central differences, and at the ends of order 1 or 2. */
cv_status cv_gradient(cv_array **result, const cv_array *x, const cv_array *spacing /* = NULL */,
                      int64_t axis /* = -1 */, int64_t edge_order /* = 1 */);
/* The integral along an axis. The coordinates may have x's number of axes too. */
cv_status cv_trapezoid(cv_array **result, const cv_array *x, const cv_array *spacing /* = NULL */,
                       int64_t axis /* = -1 */);
/* Takes whole periods out of the jumps of more than half of one, or of `discont` if that is more.
 */
cv_status cv_unwrap(cv_array **result, const cv_array *x, int64_t axis /* = -1 */,
                    double period /* = 6.283185307179586 */, double discont /* = 0 */);
/* A polynomial at each x. The first axis of `coefficients` runs from the highest power down, and
 * integers keep their type. */
cv_status cv_polyval(cv_array **result, const cv_array *coefficients, const cv_array *x);

#ifdef __cplusplus
}
#endif

#endif
