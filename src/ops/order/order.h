/* Scans, sorting and searching, for other operations to build on. Axes are checked ones from 0, and
 * positions are int64 from 0. None of these waits for the device. */
#ifndef OPS_ORDER_H
#define OPS_ORDER_H

#include "graph/graph.h"

/* The running fold with add, mul, maximum, minimum or logaddexp, in x's type: cast narrow integers
 * up first. */
cv_array *array_scan(operation op, const cv_array *x, int axis);
cv_array *array_cumsum(const cv_array *x, int axis);
/* Each element but the first, less the one before it. */
cv_array *array_differences(const cv_array *x, int axis);

/* A stable sort of a real x, where NaN is the greatest. `values` or `positions` may be NULL. */
bool array_sort(cv_array **values, cv_array **positions, const cv_array *x, int axis,
                bool descending, int64_t origin);
cv_array *array_sorted(const cv_array *x, int axis, bool descending);
cv_array *array_argsort(const cv_array *x, int axis, bool descending);
/* The same, ascending, of all of x in row-major order. They give vectors. */
cv_array *array_sorted_all(const cv_array *x);
cv_array *array_argsort_all(const cv_array *x);
/* For each of `values`, how many entries of the ascending `sorted` are below it, or with `right`
 * not above it. `sorted` is a vector, or has the shape of `values` but for the last axis. */
cv_array *array_searchsorted(const cv_array *sorted, const cv_array *values, bool right);

/* ---- Shared by the files of these families ---- */

/* Uninitialised, with x's shape, device and names, and column-major if x is. */
cv_array *array_new_like(const cv_array *x, cv_dtype dtype);
/* The same, but always row-major. */
cv_array *array_rows_like(const cv_array *x, cv_dtype dtype);

/* Either may be NULL. */
typedef struct picks {
    cv_array *values, *positions;
} picks;

/* Ends the pause of a tape, and gives the values at those positions in a way that it follows. Over
 * several axes, positions count through them and have the extent 1 on each. */
cv_array *picks_retaken(const cv_array *x, uint32_t axes, const cv_array *positions,
                        int64_t origin);

/* Below this many elements, more launches would cost more than the memory is worth. */
enum { LEAST_DIVIDED = 1 << 16 };

/* Gives some entries for each row along the last axis. */
typedef picks row_work(const cv_array *rows, const void *options);
/* Does that work along `axis`, and gives row-major results with x's names. If x is large, a part of
 * its rows goes at a time, so that the work's memory is that many times less. */
picks picks_along(const cv_array *x, int axis, row_work *work, const void *options, int64_t parts);

/* Whether even one row's positions are too large to hold beside the results. Then each row is
 * sorted straight into its place, with its first k positions and, if asked for, values; k > 0. */
bool has_few_narrow_rows(const cv_array *x, int axis);
picks sort_row_by_row(const cv_array *x, int axis, int64_t k, bool values, bool descending,
                      int64_t origin);

#endif
