/* The exports that give views. */
#include "ops/ops.h"

#include <inttypes.h>
#include <string.h>

static cv_array *expand(const cv_array *x, const int64_t *shape, int64_t ndim) {
    if (!x || !list_check(shape, ndim, CV_MAX_DIMS, "shape"))
        return NULL;
    int64_t extents[CV_MAX_DIMS];
    for (int64_t d = 0, own = x->ndim - ndim; d < ndim; d++, own++)
        extents[d] = shape[d] == -1 && own >= 0 ? x->shape[own] : shape[d];
    return shape_check(extents, ndim, x->dtype) ? array_expand(x, extents, (int)ndim) : NULL;
}

cv_status cv_expand(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim) {
    call_begin(__func__);
    return call_return(result, expand(array_argument(x, "x"), shape, ndim));
}

static cv_array *permute(const cv_array *x, const int64_t *axes, int64_t count) {
    uint32_t set;
    if (x && count != x->ndim)
        fail(CV_INVALID_ARGUMENT, "%" PRId64 " axes are listed, but x has %d", count, x->ndim);
    if (!x || count != x->ndim || !axes_check(&set, axes, count, x->ndim))
        return NULL;
    int order[CV_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        axis_check(&order[d], axes[d], x->ndim);
    return array_permute(x, order);
}

cv_status cv_permute(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count) {
    call_begin(__func__);
    return call_return(result, permute(array_argument(x, "x"), axes, count));
}

cv_status cv_transpose(cv_array **result, const cv_array *x, int64_t axis1, int64_t axis2) {
    call_begin(__func__);
    int first, second;
    bool valid = (x = array_argument(x, "x")) && axis_check(&first, axis1, x->ndim) &&
                 axis_check(&second, axis2, x->ndim);
    return call_return(result, valid ? array_transpose(x, first, second) : NULL);
}

cv_status cv_movedim(cv_array **result, const cv_array *x, int64_t from, int64_t to) {
    call_begin(__func__);
    int source, target;
    bool valid = (x = array_argument(x, "x")) && axis_check(&source, from, x->ndim) &&
                 axis_check(&target, to, x->ndim);
    return call_return(result, valid ? array_movedim(x, source, target) : NULL);
}

cv_status cv_adjoint(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    if ((x = array_with_axes(x, "x", 2)))
        x = array_transpose(x, x->ndim - 2, x->ndim - 1);
    return call_return(result, x && dtype_is_complex(x->dtype) ? apply1(OP_conj, x) : x);
}

cv_status cv_squeeze(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count) {
    call_begin(__func__);
    uint32_t set;
    if (!(x = array_argument(x, "x")) || !axes_check(&set, axes, count, x->ndim))
        return call_end();
    for (int d = 0; d < x->ndim; d++)
        if (x->shape[d] != 1)
            set &= ~axis_bit(d);
    return call_return(result, array_drop_axes(x, set));
}

cv_status cv_unsqueeze(cv_array **result, const cv_array *x, int64_t axis) {
    call_begin(__func__);
    int place;
    bool valid = (x = array_argument(x, "x")) && axis_check(&place, axis, x->ndim + 1);
    return call_return(result, valid ? array_insert_axis(x, place, 1) : NULL);
}

static cv_array *narrow(const cv_array *x, int axis, int64_t start, int64_t length,
                        int32_t origin) {
    int64_t extent = x->shape[axis], first = start < 0 ? start + extent : start - origin;
    if (length < 0)
        fail(CV_INVALID_ARGUMENT, "the length %" PRId64 " is negative", length);
    else if (first < 0 || first > extent - length)
        fail(CV_INDEX_ERROR,
             "%" PRId64 " entries from position %" PRId64 " do not fit in an extent of %" PRId64,
             length, start, extent);
    return call_failed() ? NULL : array_narrow(x, axis, first, length);
}

cv_status cv_narrow(cv_array **result, const cv_array *x, int64_t axis, int64_t start,
                    int64_t length, int32_t origin) {
    call_begin(__func__);
    int along;
    bool valid =
        (x = array_argument(x, "x")) && axis_check(&along, axis, x->ndim) && origin_check(origin);
    return call_return(result, valid ? narrow(x, along, start, length, origin) : NULL);
}

cv_status cv_select(cv_array **result, const cv_array *x, int64_t axis, int64_t position,
                    int32_t origin) {
    call_begin(__func__);
    int along;
    bool valid = (x = array_argument(x, "x")) && axis_check(&along, axis, x->ndim) &&
                 origin_check(origin) &&
                 position_check(&position, position, x->shape[along], origin);
    return call_return(result, valid ? array_select(x, along, position) : NULL);
}

static cv_array *as_strided(const cv_array *x, const int64_t *shape, int64_t ndim,
                            const int64_t *strides, int64_t offset) {
    if (!x || !shape_check(shape, ndim, x->dtype) ||
        !list_check(strides, ndim, CV_MAX_DIMS, "strides") ||
        !strides_check(shape, strides, (int)ndim, x->dtype))
        return NULL;
    cv_array *view = view_without_axes(x);
    if (!view)
        return NULL;
    for (int d = 0; d < ndim; d++)
        view_add_axis(view, shape[d], strides[d], 0);
    int64_t room = x->storage->bytes / dtype_size(x->dtype), lowest = 0, highest = -1;
    if (array_size(view) > 0)
        array_extent(view, &lowest, &highest);
    if (offset < -lowest || offset >= room - highest) {
        fail(CV_INDEX_ERROR,
             "shape %s with strides %s from offset %" PRId64 " leaves a storage of %" PRId64
             " elements",
             shape_text(shape, ndim).text, shape_text(strides, ndim).text, offset, room);
        return NULL;
    }
    view->offset = offset;
    shadow_place(view);
    return view;
}

cv_status cv_as_strided(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim,
                        const int64_t *strides, int64_t offset) {
    call_begin(__func__);
    return call_return(result, as_strided(array_argument(x, "x"), shape, ndim, strides, offset));
}

static bool sizes_check(const int64_t *sizes, int64_t count, int64_t extent) {
    if (!list_check(sizes, count, INT32_MAX, "sizes"))
        return false;
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        if (sizes[i] < 0)
            return fail(CV_SHAPE_ERROR, "the size %" PRId64 " is negative", sizes[i]);
        if (!add_checked(&total, total, sizes[i]))
            return fail(CV_SHAPE_ERROR, "the sizes add up to more than 2^63");
    }
    return total == extent ||
           fail(CV_SHAPE_ERROR, "the sizes add up to %" PRId64 ", but the extent is %" PRId64,
                total, extent);
}

cv_status cv_split(cv_array **results, const cv_array *x, const int64_t *sizes, int64_t count,
                   int64_t axis) {
    call_begin(__func__);
    int along;
    if (!(x = array_argument(x, "x")) || !axis_check(&along, axis, x->ndim) ||
        !sizes_check(sizes, count, x->shape[along]))
        return call_end();
    const cv_array **pieces = call_scratch(count + 1, sizeof *pieces);
    for (int64_t i = 0, start = 0; pieces && i < count; start += sizes[i++])
        pieces[i] = array_narrow(x, along, start, sizes[i]);
    return call_return_list(results, pieces, count);
}

/* A vector over the storage from x's first element to the end. */
static cv_array *storage_tail(const cv_array *x) {
    cv_array *tail = view_without_axes(x);
    int64_t room = x->storage->bytes / dtype_size(x->dtype) - x->offset;
    return view_add_axis(tail, x->offset < 0 ? 0 : max64(room, 0), 1, 0) ? tail : NULL;
}

static bool resize(cv_array *x, const int64_t *shape, int64_t ndim) {
    if (!array_destination(x, "x") || !shape_check(shape, ndim, x->dtype) ||
        !recording_allows("resizing") || !tape_allows(x, "resizing"))
        return false;
    int64_t size = shape_size(shape, (int)ndim);
    cv_array *tail = storage_tail(x), *larger = NULL;
    if (tail && size > tail->shape[0]) {
        if (x->storage->borrows > 0)
            return fail(CV_INVALID_ARGUMENT, "x is borrowed, so it cannot move to larger storage");
        larger = array_new(&size, 1, x->dtype, CV_ROW_MAJOR, x->device);
        if (!larger || !array_assign(array_narrow(larger, 0, 0, tail->shape[0]), tail, NULL))
            return false;
    }
    if (!tail || !array_unshare(x))
        return false;
    if (larger) {
        /* The temporary takes the hold on the old storage, and lets go when the call ends. */
        storage *old = x->storage;
        x->storage = larger->storage;
        x->offset = 0;
        larger->storage = old;
    }
    if (ndim != x->ndim)
        names_clear(x);
    for (int d = 0; d < ndim; d++)
        x->shape[d] = shape[d];
    x->ndim = (int)ndim;
    shape_strides(x->strides, x->shape, x->ndim, CV_ROW_MAJOR);
    return true;
}

cv_status cv_resize(cv_array *x, const int64_t *shape, int64_t ndim) {
    call_begin(__func__);
    resize(x, shape, ndim);
    return call_end();
}
