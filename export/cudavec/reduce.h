/* Reductions. They run over the `count` listed axes: all of them for CV_ALL_AXES, none for 0.
 * `keepdim` leaves those axes in with extent 1. The result is the same on every run. */
#ifndef CUDAVEC_REDUCE_H
#define CUDAVEC_REDUCE_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CV_ALL_AXES = -1 };

/* Sums, products and means of x cast to `dtype`. By default bool and signed integers give int64,
 * unsigned ones uint64, and the means of either float64. The nan- forms leave NaN out. */
cv_status cv_sum(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim, cv_dtype dtype);
cv_status cv_nansum(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                    bool keepdim, cv_dtype dtype);
cv_status cv_prod(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim, cv_dtype dtype);
cv_status cv_mean(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim, cv_dtype dtype);
cv_status cv_nanmean(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                     bool keepdim, cv_dtype dtype);

/* The variance and its root. It divides by the number of elements less `correction`: 1 for a
 * sample, 0 for a population. */
cv_status cv_var(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim, double correction /* = 1 */);
cv_status cv_std(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim, double correction /* = 1 */);

/* The largest, the smallest, and both. A NaN wins. Reducing no elements is an error. */
cv_status cv_amax(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim);
cv_status cv_amin(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim);
cv_status cv_aminmax(cv_array **smallest, cv_array **largest, const cv_array *x,
                     const int64_t *axes, int64_t count, bool keepdim);

/* The int64 position of the first extreme or NaN. Over several axes it counts through them in
 * row-major order. */
cv_status cv_argmax(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                    bool keepdim, int32_t origin);
cv_status cv_argmin(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                    bool keepdim, int32_t origin);

/* The extremes and their positions, from one pass. */
cv_status cv_max(cv_array **values, cv_array **positions, const cv_array *x, const int64_t *axes,
                 int64_t count, bool keepdim, int32_t origin);
cv_status cv_min(cv_array **values, cv_array **positions, const cv_array *x, const int64_t *axes,
                 int64_t count, bool keepdim, int32_t origin);

/* Whether any element is not 0, whether all are, and how many. */
cv_status cv_any(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim);
cv_status cv_all(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim);
cv_status cv_count_nonzero(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                           bool keepdim);
/* log(sum(exp(x))), without overflow. */
cv_status cv_logsumexp(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                       bool keepdim);

/* The vector p-norm: 0 counts the elements that are not 0, and infinities give the largest and the
 * smallest magnitude. It does not overflow on the way. */
cv_status cv_norm(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim, double p /* = 2 */);

/* ---- Over the elements where a bool `mask`, which broadcasts to x, is set ---- */

/* Their sum. The others have no effect, even if they are NaN. */
cv_status cv_masked_sum(cv_array **result, const cv_array *x, const cv_array *mask,
                        const int64_t *axes, int64_t count, bool keepdim, cv_dtype dtype);
/* As cv_max() and cv_min(). Where no element counts, the value is 0 and the position origin - 1. */
cv_status cv_masked_max(cv_array **values, cv_array **positions, const cv_array *x,
                        const cv_array *mask, const int64_t *axes, int64_t count, bool keepdim,
                        int32_t origin);
cv_status cv_masked_min(cv_array **values, cv_array **positions, const cv_array *x,
                        const cv_array *mask, const int64_t *axes, int64_t count, bool keepdim,
                        int32_t origin);

/* ---- Answers for the host. @operation @waits ---- */

/* Whether shapes and values are the same. */
cv_status cv_equal(bool *answer, const cv_array *a, const cv_array *b);
/* Whether the shapes are the same, and the values either equal or so near that
 * l1(a - b) / (l1(a) + l1(b)) < tolerance, where l1 is the sum of magnitudes. */
cv_status cv_approx_equal(bool *answer, const cv_array *a, const cv_array *b,
                          double tolerance /* = 1e-6 */);
/* Whether cv_isclose() holds throughout. */
cv_status cv_allclose(bool *answer, const cv_array *a, const cv_array *b, double rtol /* = 1e-5 */,
                      double atol /* = 1e-8 */, bool equal_nan);

#ifdef __cplusplus
}
#endif

#endif
