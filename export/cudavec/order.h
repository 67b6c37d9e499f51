/* Sorting, selection, searching and counting, of real arrays. NaN is the greatest value whatever
 * its sign, -0 equals 0, and equal elements keep their order. Positions and counts are int64. */
#ifndef CUDAVEC_ORDER_H
#define CUDAVEC_ORDER_H

#include "reduce.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sorting ---- */

/* The values in order along an axis, and the positions that they came from. */
cv_status cv_sort(cv_array **values, cv_array **positions, const cv_array *x,
                  int64_t axis /* = -1 */, bool descending, int32_t origin);
/* The values alone, and the positions alone. */
cv_status cv_sorted(cv_array **result, const cv_array *x, int64_t axis /* = -1 */, bool descending);
cv_status cv_argsort(cv_array **result, const cv_array *x, int64_t axis /* = -1 */, bool descending,
                     int32_t origin);

/* ---- Selection: what a sort would put at some places, without sorting it all ---- */

/* The first k of a sort, which descends if `largest`. @waits */
cv_status cv_topk(cv_array **values, cv_array **positions, const cv_array *x, int64_t k,
                  int64_t axis /* = -1 */, bool largest /* = true */, int32_t origin);
/* The k-th smallest. k is 1 for the smallest, whatever the origin. */
cv_status cv_kthvalue(cv_array **values, cv_array **positions, const cv_array *x, int64_t k,
                      int64_t axis /* = -1 */, bool keepdim, int32_t origin);

/* The middle element, or the lower of two, over axes as in cv_max(). If there is a NaN, cv_median()
 * gives the first one, and cv_nanmedian() leaves it out. Having no elements is an error. */
cv_status cv_median(cv_array **values, cv_array **positions, const cv_array *x, const int64_t *axes,
                    int64_t count, bool keepdim, int32_t origin);
cv_status cv_nanmedian(cv_array **values, cv_array **positions, const cv_array *x,
                       const int64_t *axes, int64_t count, bool keepdim, int32_t origin);

/* The smallest of the most frequent values, and its last position. Each NaN counts once. */
cv_status cv_mode(cv_array **values, cv_array **positions, const cv_array *x,
                  int64_t axis /* = -1 */, bool keepdim, int32_t origin);

/* ---- Distinct values. These wait for the device. @waits ---- */

/* The ascending vector of x's distinct values, among which each NaN is one. Complex numbers are
 * taken too, and ordered by real part, then imaginary part. */
cv_status cv_unique(cv_array **result, const cv_array *x);
/* Those values, and how often each occurs. */
cv_status cv_unique_counts(cv_array **values, cv_array **counts, const cv_array *x);
/* Also the first position of each in the flattened x, and for each element of x its position in
 * `values`. */
cv_status cv_unique_all(cv_array **values, cv_array **positions, cv_array **inverse,
                        cv_array **counts, const cv_array *x, int32_t origin);

/* ---- Searching ---- */

/* The first position, or with `right` the last, at which each of `values` could go into `sorted`
 * and keep it ascending. `sorted` is a vector, or has the shape of `values` but for the last axis.
 * `sorter` is NULL, or the positions that put it in order; checking those waits for the device.
 * @waits */
cv_status cv_searchsorted(cv_array **result, const cv_array *sorted, const cv_array *values,
                          bool right, const cv_array *sorter /* = NULL */, int32_t origin);

/* Whether each element of x equals one of `members`, or with `invert` none. Complex numbers are
 * taken too, and each is then compared with every member. */
cv_status cv_isin(cv_array **result, const cv_array *x, const cv_array *members, bool invert);

/* ---- Counting. `weights` is NULL, or real and of x's shape: each bin then holds the sum of its
 * weights, added in float64 and on a GPU in any order, in their float type or float64. ---- */

/* How often each integer from `origin` on occurs in x, in at least `minlength` bins. A smaller
 * integer is an error. It waits for the device. @waits */
cv_status cv_bincount(cv_array **result, const cv_array *x, const cv_array *weights /* = NULL */,
                      int64_t minlength /* = 0 */, int32_t origin);

/* Counts in `bins` equal bins, and their bins + 1 edges. A bin includes its left edge, and the last
 * one its right edge too; NaN and other elements outside are left out. `range` holds the outer two
 * edges, or with a count of 0 they are x's extremes, which waits for the device. `density` divides
 * by the total and by each bin's width. @waits */
cv_status cv_histogram(cv_array **counts, cv_array **edges, const cv_array *x,
                       int64_t bins /* = 100 */, const double *range /* = {} */, int64_t count,
                       const cv_array *weights /* = NULL */, bool density);
/* The same for a vector of edges that do not descend. It waits for the device. @waits */
cv_status cv_histogram_between(cv_array **result, const cv_array *x, const cv_array *edges,
                               const cv_array *weights /* = NULL */, bool density);

#ifdef __cplusplus
}
#endif

#endif
