/* Reading and writing through index arrays and masks, as gathers and scatters at offsets. */
#include "ops/index/subscripts.h"
#include "ops/index/take.h"

#include <string.h>

cv_array *offsets_add(const cv_array *offsets, const cv_array *positions, int64_t stride) {
    if (!offsets)
        return NULL;
    cv_array *step = offset_constant(stride, offsets->dtype, offsets->device);
    return apply2(OP_add, offsets, apply2(OP_mul, array_cast(positions, offsets->dtype), step));
}

static cv_array *gather(const cv_array *x, const cv_array *offsets) {
    return offsets ? array_gather(array_span(x), offsets) : NULL;
}

/* A source for x, less the leading extents of 1 that a target of `ndim` axes lacks. */
static cv_array *source_for(const cv_array *x, const cv_array *source, int ndim) {
    while (source && source->ndim > ndim && source->shape[0] == 1)
        source = array_select(source, 0, 0);
    return array_source(source, x->dtype, x->device);
}

/* ---- Subscripts ---- */

/* What one index array adds to the offsets. */
static cv_array *index_offsets(const subscripted *chosen, index_array index, cv_dtype dtype) {
    const cv_array *view = chosen->view, *array = index.array;
    if (array_is_mask(array))
        return array_compact(array_counter(array->shape, array->ndim, view->strides + index.axis, 0,
                                           dtype, view->device),
                             array);
    cv_array *positions = positions_check(array, view->shape[index.axis], chosen->origin, dtype);
    return apply2(OP_mul, positions,
                  offset_constant(view->strides[index.axis], dtype, view->device));
}

/* Where the index arrays' shape goes among the axes that stay. */
static int selection_place(const subscripted *chosen) {
    for (const index_array *each = chosen->arrays + 1; each < chosen->arrays + chosen->count;
         each++)
        if (each->axis != each[-1].axis + index_array_axes(each[-1].array))
            return 0;
    return chosen->arrays[0].axis;
}

/* The offset in the view's span of each selected element. */
static cv_array *selection_offsets(subscripted *chosen) {
    if (!(chosen->view = array_backed(chosen->view)))
        return NULL;
    int64_t start;
    cv_dtype dtype = array_offsets(&start, chosen->view);
    cv_array *picked = index_offsets(chosen, chosen->arrays[0], dtype);
    for (int i = 1; picked && i < chosen->count; i++)
        picked = apply2(OP_add, picked, index_offsets(chosen, chosen->arrays[i], dtype));
    cv_array *rest = array_drop_axes(chosen->view, chosen->axes), *layout = view_without_axes(rest);
    if (!picked || !layout)
        return NULL;

    int place = selection_place(chosen);
    picked = array_named(picked, NULL);
    view_copy_axes(layout, rest, 0, place);
    for (int d = 0; picked && d < picked->ndim; d++)
        view_add_axis(layout, picked->shape[d], 0, 0);
    view_copy_axes(layout, rest, place, rest->ndim);
    for (int d = place; picked && d < rest->ndim; d++)
        picked = array_insert_axis(picked, picked->ndim, 1);
    if (call_failed())
        return NULL;
    cv_array *whole =
        array_counter(layout->shape, layout->ndim, layout->strides, start, dtype, layout->device);
    return apply2(OP_add, array_named(whole, layout->names), picked);
}

static const cv_array *selection_only_mask(const subscripted *chosen) {
    const cv_array *first = chosen->arrays[0].array;
    return chosen->count == 1 && array_is_mask(first) ? first : NULL;
}

static cv_array *selection_read(subscripted *chosen) {
    if (chosen->count == 0)
        return chosen->view;
    const cv_array *mask = selection_only_mask(chosen);
    if (mask && mask->ndim == chosen->view->ndim)
        return array_compact(chosen->view, mask);
    cv_array *offsets = selection_offsets(chosen);
    return gather(chosen->view, offsets);
}

cv_status cv_index(cv_array **result, const cv_array *x, const cv_subscript *subscripts,
                   int64_t count, int32_t origin) {
    call_begin(__func__);
    subscripted chosen;
    bool valid = selection_resolve(&chosen, array_argument(x, "x"), subscripts, count, origin);
    return call_return(result, valid ? selection_read(&chosen) : NULL);
}

/* A source that is the same for every selected position needs no count of them, and so no wait. */
static bool assign_under_mask(const cv_array *view, const cv_array *mask, int trailing,
                              const cv_array *source, bool accumulate) {
    /* A pending mask usually reads the view, and to store it is cheaper than to copy that. */
    mask = array_named(array_stored(mask), NULL);
    for (int d = 0; mask && d < trailing; d++)
        mask = array_insert_axis(mask, mask->ndim, 1);
    source = array_expand(source, view->shape, view->ndim);
    cv_array *value = accumulate ? apply2(OP_add, view, source) : (cv_array *)source;
    return array_assign(view, apply3(OP_where, mask, value, view), NULL);
}

static bool selection_write(subscripted *chosen, const cv_array *source, bool accumulate) {
    const cv_array *view = chosen->view;
    if (chosen->count == 0 && !accumulate)
        return array_assign(view, source, NULL);
    if (chosen->count == 0)
        return array_assign(view, apply2(OP_add, view, source_for(view, source, view->ndim)), NULL);
    const cv_array *mask = selection_only_mask(chosen);
    int trailing = mask ? view->ndim - chosen->arrays[0].axis - mask->ndim : 0;
    if (mask && (source->ndim <= trailing || array_size(source) == 1))
        return assign_under_mask(view, mask, trailing, source_for(view, source, trailing),
                                 accumulate);
    cv_array *offsets = selection_offsets(chosen);
    return offsets && array_write_at(chosen->view, offsets, source, accumulate);
}

cv_status cv_index_assign(cv_array *x, const cv_subscript *subscripts, int64_t count,
                          const cv_array *source, bool accumulate, int32_t origin) {
    call_begin(__func__);
    subscripted chosen;
    if (array_require(source, "source") &&
        selection_resolve(&chosen, array_destination(x, "x"), subscripts, count, origin))
        selection_write(&chosen, source, accumulate);
    return call_end();
}

/* ---- Along one axis ---- */

/* For an x with storage, and checked positions that broadcast to `shape`. */
static cv_array *offsets_along(const cv_array *x, int axis, const int64_t *shape,
                               const cv_array *positions) {
    if (!x || !positions)
        return NULL;
    int64_t start, strides[CV_MAX_DIMS];
    cv_dtype dtype = array_offsets(&start, x);
    for (int d = 0; d < x->ndim; d++)
        strides[d] = d == axis ? 0 : x->strides[d];
    cv_array *others = array_counter(shape, x->ndim, strides, start, dtype, x->device);
    return offsets_add(array_named(others, x->names), array_named(positions, NULL),
                       x->strides[axis]);
}

cv_array *array_take_along(const cv_array *x, int axis, const cv_array *positions) {
    x = positions ? array_backed(x) : NULL;
    return x ? gather(x, offsets_along(x, axis, positions->shape, positions)) : NULL;
}

cv_array *array_take(const cv_array *x, int axis, const cv_array *positions) {
    if (!positions || !(x = array_backed(x)))
        return NULL;
    int64_t shape[CV_MAX_DIMS];
    memcpy(shape, x->shape, (size_t)x->ndim * sizeof *shape);
    shape[axis] = positions->shape[0];
    for (int d = axis + 1; positions && d < x->ndim; d++)
        positions = array_insert_axis(positions, positions->ndim, 1);
    return gather(x, offsets_along(x, axis, shape, positions));
}

/* A caller's positions along an axis of x, checked and on its device. */
static cv_array *positions_along(const cv_array *x, int axis, const cv_array *positions,
                                 int32_t origin) {
    if (!origin_check(origin))
        return NULL;
    return positions_check(array_source(positions, positions->dtype, x->device), x->shape[axis],
                           origin, counter_dtype(x->shape[axis]));
}

cv_status cv_index_select(cv_array **result, const cv_array *x, int64_t axis,
                          const cv_array *positions, int32_t origin) {
    call_begin(__func__);
    int along;
    if (!(x = array_argument(x, "x")) || !axis_check(&along, axis, x->ndim) ||
        !(positions = array_argument(positions, "positions")) ||
        !(positions = positions->ndim == 0 ? array_ravel(positions)
                                           : array_of_ndim(positions, "positions", 1)))
        return call_end();
    return call_return(result, array_take(x, along, positions_along(x, along, positions, origin)));
}

/* Fails unless the positions have x's axes, and are no longer on any but `axis`. */
static bool positions_fit(const cv_array *positions, const cv_array *x, const char *name,
                          int axis) {
    bool fit = positions->ndim == x->ndim;
    for (int d = 0; fit && d < x->ndim; d++)
        fit = d == axis || positions->shape[d] <= x->shape[d];
    return fit || fail(CV_SHAPE_ERROR, "positions of shape %s do not fit %s, of shape %s",
                       shape_text(positions->shape, positions->ndim).text, name,
                       shape_text(x->shape, x->ndim).text);
}

cv_status cv_gather(cv_array **result, const cv_array *x, int64_t axis, const cv_array *positions,
                    int32_t origin) {
    call_begin(__func__);
    int along;
    if (!(x = array_argument(x, "x")) || !axis_check(&along, axis, x->ndim) ||
        !array_require(positions, "positions") || !positions_fit(positions, x, "x", along))
        return call_end();
    return call_return(result,
                       array_take_along(x, along, positions_along(x, along, positions, origin)));
}

cv_status cv_take_along_axis(cv_array **result, const cv_array *x, const cv_array *positions,
                             int64_t axis, int32_t origin) {
    call_begin(__func__);
    int along;
    if (!(x = array_argument(x, "x")) || !axis_check(&along, axis, x->ndim) ||
        !array_require(positions, "positions") ||
        (positions->ndim != x->ndim && !positions_fit(positions, x, "x", along)))
        return call_end();
    int64_t shape[CV_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        shape[d] = d != along && x->shape[d] == 1 ? positions->shape[d] : x->shape[d];
    const cv_array *source =
        shape_check(shape, x->ndim, x->dtype) ? array_expand(x, shape, x->ndim) : NULL;
    shape[along] = positions->shape[along];
    if (!source || !shape_check(shape, x->ndim, x->dtype) ||
        !array_broadcasts_to(positions, shape, x->ndim))
        return call_end();
    positions = array_expand(positions_along(source, along, positions, origin), shape, x->ndim);
    return call_return(result, array_take_along(source, along, positions));
}

cv_status cv_scatter_assign(cv_array *x, int64_t axis, const cv_array *positions,
                            const cv_array *source, bool accumulate, int32_t origin) {
    call_begin(__func__);
    int along;
    if (!array_destination(x, "x") || !axis_check(&along, axis, x->ndim) ||
        !array_require(positions, "positions") || !array_require(source, "source") ||
        !positions_fit(positions, x, "x", along) ||
        (source->ndim > 0 && !positions_fit(positions, source, "source", -1)))
        return call_end();
    for (int d = 0; source && d < source->ndim; d++)
        source = array_narrow(source, d, 0, positions->shape[d]);
    cv_array *offsets =
        offsets_along(x, along, positions->shape, positions_along(x, along, positions, origin));
    if (offsets)
        array_write_at(x, offsets, source, accumulate);
    return call_end();
}

static cv_array *nonzero(const cv_array *x, int32_t origin) {
    if (!x || !origin_check(origin))
        return NULL;
    cv_array *mask = array_cast(x, CV_BOOL);
    if (x->ndim == 1)
        return array_insert_axis(array_compact(array_positions(x, 1, origin, CV_INT64), mask), 1,
                                 1);
    int64_t step = array_size(x);
    cv_array *flat =
        array_compact(array_positions(x, all_axes(x->ndim), 0, counter_dtype(step)), mask);
    cv_array *rows =
        flat ? array_new((int64_t[]){flat->shape[0], x->ndim}, 2, CV_INT64, CV_ROW_MAJOR, x->device)
             : NULL;
    for (int d = 0; rows && rows->shape[0] > 0 && d < x->ndim; d++) {
        step /= x->shape[d];
        cv_array *position =
            apply2(OP_fmod, apply2(OP_trunc_divide, flat, weak_int(step)), weak_int(x->shape[d]));
        if (!array_assign(array_select(rows, 1, d), apply2(OP_add, position, weak_int(origin)),
                          NULL))
            return NULL;
    }
    return rows;
}

cv_status cv_nonzero(cv_array **result, const cv_array *x, int32_t origin) {
    call_begin(__func__);
    return call_return(result, nonzero(array_argument(x, "x"), origin));
}
