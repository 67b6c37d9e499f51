/* Scans, sorting and searching, for other operations to build on. Axes are checked ones from 0, and
 * positions are int64 from 0. None of these waits for the device. */
#ifndef OPS_ORDER_H
#define OPS_ORDER_H

#include "fusion/fusion.h"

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
/* For each of `values`, how many entries of the ascending `sorted` are below it, or with `right`
 * not above it. `sorted` is a vector, or has the shape of `values` but for the last axis. */
cv_array *array_searchsorted(const cv_array *sorted, const cv_array *values, bool right);

/* ---- Shared by the files of these families ---- */

/* Uninitialised, with x's shape, device and names, and column-major if x is. */
cv_array *array_new_like(const cv_array *x, cv_dtype dtype);
/* The rows along the last axis of a row-major array. */
key_rows key_rows_of(const cv_array *packed, bool descending);
/* A row-major array with x's last axis moved to `axis`. */
cv_array *array_rows_back(const cv_array *x, int axis);

#endif
