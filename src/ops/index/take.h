/* Reading and writing along an axis at positions that may lie outside it. */
#ifndef OPS_TAKE_H
#define OPS_TAKE_H

#include "ops/ops.h"

/* Integer positions, counted from `origin`, as ones from 0 within the extent, or -1 for those that
 * are skipped. `dtype` is int32 or int64, and holds the extent. */
cv_array *positions_bounded(const cv_array *positions, int64_t extent, cv_bounds bounds,
                            int32_t origin, cv_dtype dtype);

/* These take such positions, whose axes replace `axis`. A skipped read gives `fill`; NULL promises
 * that there is none. */
cv_array *array_take_or(const cv_array *x, int axis, const cv_array *positions,
                        const cv_array *fill);
bool array_put(const cv_array *x, int axis, const cv_array *positions, const cv_array *source,
               bool accumulate);

/* As array_scatter(), but for any type when it accumulates. */
bool array_write_at(const cv_array *x, const cv_array *offsets, const cv_array *source,
                    bool accumulate);

#endif
