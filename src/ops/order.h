/* Scans, sorting and searching, for other operations to build on. Axes are checked ones from 0,
 * positions are int64 from 0, and results are stored or pending as it suits. None of these waits.
 */
#ifndef OPS_ORDER_H
#define OPS_ORDER_H

#include "fusion/fusion.h"

/* The running sums, in x's type: cast narrow integers up first. */
cv_array *array_cumsum(const cv_array *x, int axis);
/* The positions that sort a real x, stably. NaN is the greatest. */
cv_array *array_argsort(const cv_array *x, int axis, bool descending);
/* For each of `values`, how many entries of the ascending `sorted` are below it, or with `right`
 * not above it. `sorted` is a vector, or has the shape of `values` but for the last axis. */
cv_array *array_searchsorted(const cv_array *sorted, const cv_array *values, bool right);

#endif
