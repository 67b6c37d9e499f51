/* Reading and writing by positions, ranges, index arrays and masks. A position out of range is an
 * error of the call that was given it, so calls with index arrays wait for the device. */
#ifndef CUDAVEC_INDEX_H
#define CUDAVEC_INDEX_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cv_subscript_kind {
    CV_SUBSCRIPT_ALL = 0,      /* a whole axis */
    CV_SUBSCRIPT_POSITION = 1, /* `start`; the axis is dropped */
    CV_SUBSCRIPT_RANGE = 2, /* `start` to `stop`, both included and in bounds, unless it is empty */
    CV_SUBSCRIPT_SLICE = 3, /* Python's start:stop:step: from 0, `stop` left out, ends clipped */
    CV_SUBSCRIPT_ARRAY = 4, /* integer positions, or a bool mask over as many axes as it has */
    CV_SUBSCRIPT_NEW_AXIS = 5,
    CV_SUBSCRIPT_ELLIPSIS = 6 /* every axis that the others leave */
} cv_subscript_kind;

typedef struct cv_subscript {
    cv_subscript_kind kind;
    int64_t start;
    int64_t stop;
    int64_t step; /* not 0, for a range or a slice */
    const cv_array *array;
} cv_subscript;

/* Axes past the last subscript are whole. Without arrays the result is a view. Index arrays
 * broadcast together; their shape takes their place if they are adjacent, and comes first if not.
 * @waits @view */
cv_status cv_index(cv_array **result, const cv_array *x, const cv_subscript *subscripts,
                   int64_t count, int32_t origin);

/* Writes `source`, broadcast and cast, to what cv_index() would read. Where positions repeat, one
 * of the values wins, or with `accumulate` all are added, on a GPU in any order. @waits */
cv_status cv_index_assign(cv_array *x, const cv_subscript *subscripts, int64_t count,
                          const cv_array *source, bool accumulate, int32_t origin);

/* The entries along an axis at a vector of positions. @waits */
cv_status cv_index_select(cv_array **result, const cv_array *x, int64_t axis,
                          const cv_array *positions, int32_t origin);

/* result[i][j] = x[positions[i][j]][j] for axis 0, and likewise for the others. `positions` has as
 * many axes as x, and but for `axis` none is longer. @waits */
cv_status cv_gather(cv_array **result, const cv_array *x, int64_t axis, const cv_array *positions,
                    int32_t origin);

/* The same, where x and `positions` broadcast on the other axes. @waits */
cv_status cv_take_along_axis(cv_array **result, const cv_array *x, const cv_array *positions,
                             int64_t axis, int32_t origin);

/* The reverse of cv_gather(), in place: x[positions[i][j]][j] = source[i][j], or += with
 * `accumulate`. `source` is a scalar, or at least as long as `positions` on every axis. @waits
 * @operation */
cv_status cv_scatter_assign(cv_array *x, int64_t axis, const cv_array *positions,
                            const cv_array *source, bool accumulate, int32_t origin);

/* What becomes of a position outside its axis. Only the first waits for the device, and only there
 * do negative positions count from the end. */
typedef enum cv_bounds {
    CV_BOUNDS_CHECK = 0, /* it is an error */
    CV_BOUNDS_WRAP = 1,  /* the axis repeats in both directions */
    CV_BOUNDS_CLIP = 2,  /* the nearer end serves */
    CV_BOUNDS_SKIP = 3   /* a read gives `fill`, and a write does nothing */
} cv_bounds;

/* The entries along an axis at integer positions of any shape, which takes the axis's place. `fill`
 * is a scalar for CV_BOUNDS_SKIP, and NULL means 0. @waits */
cv_status cv_take_bounded(cv_array **result, const cv_array *x, int64_t axis,
                          const cv_array *positions, cv_bounds bounds,
                          const cv_array *fill /* = NULL */, int32_t origin);

/* Writes `source` to what cv_take_bounded() would read, as cv_index_assign() does. @waits
 * @operation */
cv_status cv_put_bounded(cv_array *x, int64_t axis, const cv_array *positions,
                         const cv_array *source, cv_bounds bounds, bool accumulate, int32_t origin);

/* A row of int64 positions for each element that is not 0, in row-major order. @waits */
cv_status cv_nonzero(cv_array **result, const cv_array *x, int32_t origin);

#ifdef __cplusplus
}
#endif

#endif
