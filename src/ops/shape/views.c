/* Views that select, add or reorder axes, and counters along axes. */
#include "ops/ops.h"

#include <string.h>

int64_t axes_size(const cv_array *x, uint32_t axes) {
    int64_t size = 1;
    for (int d = 0; d < x->ndim; d++)
        size *= axes & axis_bit(d) ? x->shape[d] : 1;
    return size;
}

cv_array *array_positions(const cv_array *x, uint32_t axes, int64_t start, cv_dtype dtype) {
    if (!x)
        return NULL;
    int64_t strides[CV_MAX_DIMS] = {0}, step = 1;
    for (int d = x->ndim - 1; d >= 0; d--)
        if (axes & axis_bit(d)) {
            strides[d] = step;
            step *= x->shape[d];
        }
    return array_counter(x->shape, x->ndim, strides, start, dtype, x->device);
}

cv_array *axis_counter(const int64_t *shape, int ndim, int axis, int64_t start, int64_t step,
                       cv_dtype dtype, device *where) {
    int64_t strides[CV_MAX_DIMS] = {0};
    strides[axis] = step;
    return array_counter(shape, ndim, strides, start, dtype, where);
}

cv_array *offset_constant(int64_t value, cv_dtype dtype, device *where) {
    return array_constant(scalar_cast((scalar){.i64 = value}, CV_INT64, dtype), dtype, where);
}

cv_array *view_without_axes(const cv_array *x) {
    cv_array *view = array_view(x);
    if (view) {
        view->ndim = 0;
        memset(view->names, 0, sizeof view->names);
    }
    return view;
}

bool view_add_axis(cv_array *view, int64_t extent, int64_t stride, axis_name name) {
    if (!view || !ndim_check(view->ndim + 1))
        return false;
    view->shape[view->ndim] = extent;
    view->strides[view->ndim] = stride;
    view->names[view->ndim++] = name;
    return true;
}

bool view_copy_axes(cv_array *view, const cv_array *x, int first, int end) {
    for (int d = first; d < end; d++)
        if (!view_add_axis(view, x->shape[d], x->strides[d], x->names[d]))
            return false;
    return view != NULL;
}

cv_array *array_slice(const cv_array *x, int axis, int64_t start, int64_t length, int64_t step) {
    cv_array *view = array_view(x);
    if (!view)
        return NULL;
    view->offset += length > 0 ? start * x->strides[axis] : 0;
    view->strides[axis] *= length > 1 ? step : 1;
    view->shape[axis] = length;
    return view;
}

cv_array *array_narrow(const cv_array *x, int axis, int64_t start, int64_t length) {
    return array_slice(x, axis, start, length, 1);
}

cv_array *array_drop_axes(const cv_array *x, uint32_t axes) {
    cv_array *view = view_without_axes(x);
    for (int d = 0; view && d < x->ndim; d++)
        if (!(axes & axis_bit(d)))
            view_copy_axes(view, x, d, d + 1);
    return view;
}

cv_array *array_select(const cv_array *x, int axis, int64_t position) {
    cv_array *view = array_drop_axes(x, axis_bit(axis));
    if (view)
        view->offset += position * x->strides[axis];
    return view;
}

cv_array *array_insert_axis(const cv_array *x, int axis, int64_t extent) {
    cv_array *view = view_without_axes(x);
    bool made = view && view_copy_axes(view, x, 0, axis) && view_add_axis(view, extent, 0, 0) &&
                view_copy_axes(view, x, axis, x->ndim);
    return made && shape_check(view->shape, view->ndim, view->dtype) ? view : NULL;
}

cv_array *array_transpose(const cv_array *x, int axis1, int axis2) {
    int order[CV_MAX_DIMS];
    for (int d = 0; d < CV_MAX_DIMS; d++)
        order[d] = d == axis1 ? axis2 : d == axis2 ? axis1 : d;
    return array_permute(x, order);
}

cv_array *array_movedim(const cv_array *x, int from, int to) {
    int order[CV_MAX_DIMS];
    for (int d = 0; d < CV_MAX_DIMS; d++)
        order[d] = d == to ? from : d + (d >= from && d < to) - (d <= from && d > to);
    return array_permute(x, order);
}

cv_array *array_reversed_axes(const cv_array *x) {
    cv_array *view = view_without_axes(x);
    for (int d = view ? x->ndim : 0; d > 0; d--)
        view_copy_axes(view, x, d - 1, d);
    return view;
}

cv_array *array_flip(const cv_array *x, uint32_t axes) {
    for (int d = 0; x && d < x->ndim; d++)
        if (axes & axis_bit(d))
            x = array_slice(x, d, x->shape[d] - 1, x->shape[d], -1);
    return (cv_array *)x;
}

cv_array *array_diagonal(const cv_array *x, int64_t offset, int axis1, int axis2) {
    cv_array *view = array_drop_axes(x, axis_bit(axis1) | axis_bit(axis2));
    if (!view)
        return NULL;
    offset = max64(offset, -x->shape[axis1]);
    int64_t row = max64(-offset, 0), column = max64(offset, 0);
    int64_t length = max64(min64(x->shape[axis1] - row, x->shape[axis2] - column), 0);
    if (length > 0)
        view->offset += row * x->strides[axis1] + column * x->strides[axis2];
    view_add_axis(view, length, x->strides[axis1] + x->strides[axis2], 0);
    return view;
}

cv_array *array_named(const cv_array *x, const axis_name *names) {
    static const axis_name none[CV_MAX_DIMS];
    size_t bytes = x ? (size_t)x->ndim * sizeof *names : 0;
    if (!x || memcmp(x->names, names ? names : none, bytes) == 0)
        return (cv_array *)x;
    cv_array *view = array_view(x);
    if (view)
        memcpy(view->names, names ? names : none, bytes);
    return view;
}
