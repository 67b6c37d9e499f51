#include "ops/index/take.h"

static cv_array *wrapped(const cv_array *p, int64_t extent, int32_t origin) {
    cv_array *rest = apply2(OP_remainder, p, weak_int(extent));
    if (origin == 0)
        return rest;
    return apply2(OP_sub, apply3(OP_where, rest, rest, weak_int(extent)), weak_int(1));
}

cv_array *positions_bounded(const cv_array *positions, int64_t extent, cv_bounds bounds,
                            int32_t origin, cv_dtype dtype) {
    if (!positions || bounds == CV_BOUNDS_CHECK)
        return positions_check(positions, extent, origin, dtype);
    if (bounds != CV_BOUNDS_SKIP && extent == 0 && array_size(positions) > 0) {
        fail(CV_INDEX_ERROR, "the axis is empty, so no position can wrap or be clipped to it");
        return NULL;
    }
    /* In a type that holds both the positions and the extent. */
    bool kept = positions->dtype == dtype || positions->dtype == CV_UINT64;
    const cv_array *p = kept ? positions : array_cast(positions, CV_INT64);
    if (bounds == CV_BOUNDS_WRAP)
        return array_cast(wrapped(p, extent, origin), dtype);
    const cv_array *first = weak_int(origin), *last = weak_int(max64(extent - 1 + origin, 0));
    const cv_array *clipped = apply2(OP_minimum, apply2(OP_maximum, p, first), last);
    cv_array *result = array_cast(apply2(OP_sub, clipped, first), dtype);
    if (bounds == CV_BOUNDS_CLIP)
        return result;
    return apply3(OP_where, extent > 0 ? apply2(OP_eq, p, clipped) : weak_bool(false), result,
                  weak_int(-1));
}

/* Into array_span(x), for an x with storage; negative where the position is. */
static cv_array *take_offsets(const cv_array *x, int axis, const cv_array *positions) {
    if (!x || !positions || !ndim_check(x->ndim - 1 + positions->ndim))
        return NULL;
    int64_t start, shape[CV_MAX_DIMS], strides[CV_MAX_DIMS];
    cv_dtype dtype = array_offsets(&start, x);
    int ndim = 0;
    for (int d = 0; d < x->ndim; d++)
        for (int k = 0; k < (d == axis ? positions->ndim : 1); k++) {
            shape[ndim] = d == axis ? positions->shape[k] : x->shape[d];
            strides[ndim++] = d == axis ? 0 : x->strides[d];
        }
    for (int d = axis + 1; d < x->ndim && positions; d++)
        positions = array_insert_axis(positions, positions->ndim, 1);
    int64_t stride = x->shape[axis] > 1 && array_size(x) > 0 ? x->strides[axis] : 0;
    /* Further below 0 than any offset is above it. */
    const cv_array *skipped = weak_int(dtype == CV_INT32 ? INT32_MIN / 2 : INT64_MIN / 2);
    const cv_array *along = apply3(OP_where, apply2(OP_lt, positions, weak_int(0)), skipped,
                                   apply2(OP_mul, array_cast(positions, dtype), weak_int(stride)));
    return apply2(OP_add, array_counter(shape, ndim, strides, start, dtype, x->device), along);
}

cv_array *array_take_or(const cv_array *x, int axis, const cv_array *positions,
                        const cv_array *fill) {
    x = array_backed(x);
    const cv_array *offsets = take_offsets(x, axis, positions);
    cv_array *values = offsets ? array_gather(array_span(x), offsets) : NULL;
    return fill ? apply3(OP_where, apply2(OP_lt, offsets, weak_int(0)), fill, values) : values;
}

bool array_put(const cv_array *x, int axis, const cv_array *positions, const cv_array *source,
               bool accumulate) {
    x = array_backed(x);
    return array_write_at(x, take_offsets(x, axis, positions), source, accumulate);
}

/* ---- The exports ---- */

static cv_array *positions_argument(int *along, const cv_array *x, int64_t axis,
                                    const cv_array *positions, cv_bounds bounds, int32_t origin) {
    if ((unsigned)bounds > CV_BOUNDS_SKIP)
        fail(CV_INVALID_ARGUMENT, "bounds is %d, which is no cv_bounds", (int)bounds);
    if (call_failed() || !array_with_axes(x, "x", 1) || !axis_check(along, axis, x->ndim) ||
        !origin_check(origin) || !array_require(positions, "positions") ||
        !array_integer_only(positions, "positions"))
        return NULL;
    positions = array_named(array_operand(positions, positions->dtype, x->device), NULL);
    int64_t extent = x->shape[*along];
    return positions_bounded(positions, extent, bounds, origin, counter_dtype(extent));
}

cv_status cv_take_bounded(cv_array **result, const cv_array *x, int64_t axis,
                          const cv_array *positions, cv_bounds bounds, const cv_array *fill,
                          int32_t origin) {
    call_begin(__func__);
    int along = 0;
    positions = positions_argument(&along, x, axis, positions, bounds, origin);
    if (!positions)
        return call_end();
    if (fill && bounds != CV_BOUNDS_SKIP)
        fail(CV_INVALID_ARGUMENT, "fill is given, but no position is skipped with these bounds");
    if (fill)
        fill = array_operand(scalar_argument(fill, "fill"), x->dtype, x->device);
    cv_array *values = call_failed() ? NULL : array_take_or(x, along, positions, fill);
    if (values && values->form == FORM_CONSTANT)
        values = array_clone(values, CV_ROW_MAJOR);
    return call_return(result, values);
}

cv_status cv_put_bounded(cv_array *x, int64_t axis, const cv_array *positions,
                         const cv_array *source, cv_bounds bounds, bool accumulate,
                         int32_t origin) {
    call_begin(__func__);
    int along = 0;
    positions = positions_argument(&along, x, axis, positions, bounds, origin);
    if (positions && array_require(source, "source"))
        array_put(x, along, positions, source, accumulate);
    return call_end();
}
