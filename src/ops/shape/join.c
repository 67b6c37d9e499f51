/* Joining arrays, and repeating one. */
#include "ops/ops.h"
#include "ops/order/order.h"

#include <inttypes.h>
#include <string.h>

/* Fails unless x has the shape of `first`, but for the axis `free`, and merges its names in. */
static bool piece_check(axis_name *names, const cv_array *first, const cv_array *x, int free) {
    bool fits = x->ndim == first->ndim;
    for (int d = 0; fits && d < x->ndim; d++) {
        fits = d == free || x->shape[d] == first->shape[d];
        if (names[d] && x->names[d] && names[d] != x->names[d])
            return fail(CV_SHAPE_ERROR, "axes named \"%s\" and \"%s\" do not join",
                        name_text(names[d]), name_text(x->names[d]));
    }
    if (fits && memcmp(names, (axis_name[CV_MAX_DIMS]){0}, sizeof x->names) == 0)
        memcpy(names, x->names, sizeof x->names);
    return fits ||
           fail(CV_SHAPE_ERROR, "shapes %s and %s do not join",
                shape_text(first->shape, first->ndim).text, shape_text(x->shape, x->ndim).text);
}

/* The result's shape, type and names, as a constant: along `axis` of the pieces, or with `stack`
 * along a new one. */
static cv_array *join_layout(const cv_array *const *arrays, int64_t count, int axis, bool stack) {
    cv_dtype dtype;
    device *where;
    if (!operands_agree(&dtype, &where, arrays, count))
        return NULL;
    axis_name names[CV_MAX_DIMS] = {0};
    int64_t extent = 0;
    for (int64_t i = 0; i < count; i++)
        if (!piece_check(names, arrays[0], arrays[i], stack ? -1 : axis) ||
            !(add_checked(&extent, extent, stack ? 1 : arrays[i]->shape[axis]) ||
              fail(CV_SHAPE_ERROR, "the extents add up to more than 2^63")))
            return NULL;
    const cv_array *zero = array_constant((scalar){.c128 = {0, 0}}, dtype, where);
    cv_array *layout = array_named(array_expand(zero, arrays[0]->shape, arrays[0]->ndim), names);
    if (!(layout = stack ? array_insert_axis(layout, axis, 1) : array_view(layout)))
        return NULL;
    layout->shape[axis] = extent;
    return shape_check(layout->shape, layout->ndim, dtype) ? layout : NULL;
}

/* With the result's axes, and its type and device if it is a host scalar. */
static cv_array *piece_of(const cv_array *layout, const cv_array *x, int axis, bool stack) {
    if (array_is_weak(x))
        x = array_operand(x, layout->dtype, layout->device);
    return stack ? array_insert_axis(x, axis, 1) : (cv_array *)x;
}

static cv_array *join_at_once(const cv_array *layout, const cv_array *const *arrays, int64_t count,
                              int axis, bool stack) {
    cv_array *joined =
        array_new(layout->shape, layout->ndim, layout->dtype, CV_ROW_MAJOR, layout->device);
    temporaries_mark mark = temporaries_now();
    for (int64_t i = 0, start = 0; joined && i < count; i++) {
        const cv_array *piece = piece_of(layout, arrays[i], axis, stack);
        if (!piece ||
            !array_assign(array_narrow(joined, axis, start, piece->shape[axis]), piece, NULL))
            return NULL;
        start += piece->shape[axis];
        temporaries_release(mark, NULL);
    }
    return joined;
}

static cv_array *join(const cv_array *const *arrays, int64_t count, int axis, bool stack) {
    const cv_array *layout = join_layout(arrays, count, axis, stack), *pieces[MOST_JOINED];
    if (!layout)
        return NULL;
    if (count > MOST_JOINED)
        return array_named(join_at_once(layout, arrays, count, axis, stack), layout->names);
    for (int i = 0; i < count; i++)
        pieces[i] = piece_of(layout, arrays[i], axis, stack);
    return call_failed()
               ? NULL
               : array_named(array_joined(pieces, (int)count, axis, layout->dtype), layout->names);
}

cv_array *array_cat(const cv_array *const *arrays, int64_t count, int axis) {
    return join(arrays, count, axis, false);
}

static cv_array *join_checked(const cv_array *const *arrays, int64_t count, int64_t axis,
                              bool stack) {
    int along;
    if (count == 0)
        fail(CV_INVALID_ARGUMENT, "there are no arrays to join");
    bool valid = count != 0 && arrays_check(arrays, count, "arrays") &&
                 axis_check(&along, axis, arrays[0]->ndim + stack);
    return valid ? join(arrays, count, along, stack) : NULL;
}

cv_status cv_cat(cv_array **result, const cv_array *const *arrays, int64_t count, int64_t axis) {
    call_begin(__func__);
    return call_return(result, join_checked(arrays, count, axis, false));
}

cv_status cv_stack(cv_array **result, const cv_array *const *arrays, int64_t count, int64_t axis) {
    call_begin(__func__);
    return call_return(result, join_checked(arrays, count, axis, true));
}

cv_array *array_interleaved(const cv_array *x, const int64_t *others, int ndim, bool others_first) {
    cv_array *view = view_without_axes(x);
    for (int d = 0; view && d < ndim; d++) {
        int own = d - (ndim - x->ndim);
        if (others_first && others[d] != 1)
            view_add_axis(view, others[d], 0, 0);
        if (own >= 0 && x->shape[own] != 1)
            view_add_axis(view, x->shape[own], x->strides[own], 0);
        if (!others_first && others[d] != 1)
            view_add_axis(view, others[d], 0, 0);
    }
    return view && !call_failed() && shape_check(view->shape, view->ndim, x->dtype) ? view : NULL;
}

static cv_array *repeat(const cv_array *x, const int64_t *repeats, int ndim, bool whole) {
    for (int d = 0; d < ndim; d++)
        if (repeats[d] < 0)
            fail(CV_INVALID_ARGUMENT, "the count %" PRId64 " is negative", repeats[d]);
    cv_array *tiles = call_failed() ? NULL : array_interleaved(x, repeats, ndim, whole);
    int64_t shape[CV_MAX_DIMS];
    for (int d = 0, own = x->ndim - ndim; tiles && d < ndim; d++, own++)
        if (!multiply_checked(&shape[d], repeats[d], own >= 0 ? x->shape[own] : 1))
            fail(CV_SHAPE_ERROR, "%" PRId64 " repeats are too many", repeats[d]);
    if (!tiles || call_failed())
        return NULL;
    return array_reshape(array_clone(tiles, CV_ROW_MAJOR), shape, ndim);
}

cv_status cv_repeat(cv_array **result, const cv_array *x, const int64_t *repeats, int64_t count) {
    call_begin(__func__);
    if (!(x = array_argument(x, "x")) || !list_check(repeats, count, CV_MAX_DIMS, "repeats"))
        return call_end();
    int ndim = (int)max64(count, x->ndim);
    int64_t counts[CV_MAX_DIMS] = {0};
    for (int d = 0; d < ndim; d++)
        counts[d] = d < ndim - count ? 1 : repeats[d - (ndim - count)];
    return call_return(result, repeat(x, counts, ndim, true));
}

static cv_array *repeat_evenly(const cv_array *x, const cv_array *repeats, int axis) {
    scalar count;
    if (!array_item(&count, repeats, CV_INT64))
        return NULL;
    int64_t counts[CV_MAX_DIMS] = {0};
    for (int d = 0; d < x->ndim; d++)
        counts[d] = d == axis ? count.i64 : 1;
    return array_named(repeat(x, counts, x->ndim, false), x->names);
}

/* Position i of the result takes the first entry whose running count is above i. */
static cv_array *repeat_by_counts(const cv_array *x, const cv_array *repeats, int axis) {
    if (repeats->ndim != 1 || repeats->shape[0] != x->shape[axis]) {
        fail(CV_SHAPE_ERROR, "repeats has shape %s, but the extent is %" PRId64,
             shape_text(repeats->shape, repeats->ndim).text, x->shape[axis]);
        return NULL;
    }
    if (x->shape[axis] == 0)
        return array_clone(x, CV_ROW_MAJOR);
    cv_array *counts = array_source(repeats, CV_INT64, x->device);
    cv_array *ends = array_cumsum(counts, 0);
    scalar least, total;
    if (!array_item(&least, array_reduce(OP_minimum, apply2(OP_minimum, counts, ends), 1),
                    CV_INT64) ||
        !array_item(&total, array_select(ends, 0, x->shape[axis] - 1), CV_INT64))
        return NULL;
    if (least.i64 < 0) {
        fail(CV_INVALID_ARGUMENT, "the counts must not be negative, nor add up to more than 2^63");
        return NULL;
    }
    cv_array *positions = array_counter(&total.i64, 1, NULL, 0, CV_INT64, x->device);
    return array_take(x, axis, positions ? array_searchsorted(ends, positions, true) : NULL);
}

cv_status cv_repeat_interleave(cv_array **result, const cv_array *x, const cv_array *repeats,
                               int64_t axis) {
    call_begin(__func__);
    int along;
    if (!(x = array_argument(x, "x")) || !axis_check(&along, axis, x->ndim) ||
        !array_require(repeats, "repeats") || !array_integer_only(repeats, "repeats"))
        return call_end();
    return call_return(result, array_size(repeats) == 1 && repeats->ndim <= 1
                                   ? repeat_evenly(x, repeats, along)
                                   : repeat_by_counts(x, repeats, along));
}
