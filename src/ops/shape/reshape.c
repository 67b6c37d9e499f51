/* Reshaping: a view where the strides allow, else a copy. */
#include "ops/ops.h"

#include <inttypes.h>

bool reshape_strides(int64_t *strides, const cv_array *x, const int64_t *shape, int ndim) {
    if (array_size(x) == 0 || array_is_contiguous(x, CV_ROW_MAJOR)) {
        shape_strides(strides, shape, ndim, CV_ROW_MAJOR);
        return true;
    }
    /* From the end, each new axis is cut from a run of x's axes that step as one. */
    int next = x->ndim - 1;
    int64_t run = 1, step = 1;
    for (int d = ndim - 1; d >= 0; d--) {
        for (; run % shape[d] != 0; run *= x->shape[next--]) {
            if (run == 1)
                step = x->strides[next];
            else if (x->shape[next] > 1 && x->strides[next] != step * run)
                return false;
        }
        strides[d] = step;
        step *= shape[d];
        run /= shape[d];
    }
    return true;
}

cv_array *array_reshape(const cv_array *x, const int64_t *shape, int ndim) {
    int64_t strides[CV_MAX_DIMS];
    if (x && !reshape_strides(strides, x, shape, ndim)) {
        x = array_clone(x, CV_ROW_MAJOR);
        shape_strides(strides, shape, ndim, CV_ROW_MAJOR);
    }
    cv_array *view = x ? view_without_axes(x) : NULL;
    for (int d = 0; view && d < ndim; d++)
        view_add_axis(view, shape[d], strides[d], 0);
    return view;
}

cv_array *array_ravel(const cv_array *x) {
    return x ? array_reshape(x, (int64_t[]){array_size(x)}, 1) : NULL;
}

/* Copies a caller's extents, of which one may be -1, so that they hold `size` elements. */
static bool extents_infer(int64_t *extents, const int64_t *given, int64_t count, int64_t size,
                          cv_dtype dtype) {
    if (!list_check(given, count, CV_MAX_DIMS, "shape"))
        return false;
    int unknown = -1;
    for (int d = 0; d < count; d++) {
        if (given[d] == -1 && unknown >= 0)
            return fail(CV_SHAPE_ERROR, "shape %s has more than one -1",
                        shape_text(given, count).text);
        unknown = given[d] == -1 ? d : unknown;
        extents[d] = given[d] == -1 ? 1 : given[d];
    }
    if (!shape_check(extents, count, dtype))
        return false;
    int64_t known = shape_size(extents, (int)count);
    if (unknown >= 0 && known == 0)
        return fail(CV_SHAPE_ERROR, "the -1 in shape %s could be any extent",
                    shape_text(given, count).text);
    if (unknown >= 0)
        extents[unknown] = size / known;
    return shape_size(extents, (int)count) == size ||
           fail(CV_SHAPE_ERROR, "shape %s does not hold %" PRId64 " elements",
                shape_text(given, count).text, size);
}

static cv_array *reshape(const cv_array *x, const int64_t *shape, int64_t ndim, cv_order order) {
    int64_t extents[CV_MAX_DIMS], reversed[CV_MAX_DIMS];
    if (!x || !order_check(order) || !extents_infer(extents, shape, ndim, array_size(x), x->dtype))
        return NULL;
    if (order == CV_ROW_MAJOR)
        return array_reshape(x, extents, (int)ndim);
    for (int d = 0; d < ndim; d++)
        reversed[d] = extents[ndim - 1 - d];
    return array_reversed_axes(array_reshape(array_reversed_axes(x), reversed, (int)ndim));
}

cv_status cv_reshape(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim,
                     cv_order order) {
    call_begin(__func__);
    return call_return(result, reshape(array_argument(x, "x"), shape, ndim, order));
}

cv_status cv_view(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim) {
    call_begin(__func__);
    const cv_array *view = reshape(x = array_argument(x, "x"), shape, ndim, CV_ROW_MAJOR);
    if (view && view->storage != x->storage)
        fail(CV_SHAPE_ERROR, "shape %s with strides %s has no such view; use reshape",
             shape_text(x->shape, x->ndim).text, shape_text(x->strides, x->ndim).text);
    return call_return(result, view);
}

/* Reshapes the axes from `first` up to `end`; the others keep their names. */
static cv_array *reshape_axes(const cv_array *x, int first, int end, const int64_t *extents,
                              int count) {
    cv_array *layout = view_without_axes(x);
    view_copy_axes(layout, x, 0, first);
    for (int d = 0; d < count; d++)
        view_add_axis(layout, extents[d], 0, count == 1 && end == first + 1 ? x->names[first] : 0);
    view_copy_axes(layout, x, end, x->ndim);
    if (call_failed() || !shape_check(layout->shape, layout->ndim, x->dtype))
        return NULL;
    return array_named(array_reshape(x, layout->shape, layout->ndim), layout->names);
}

static cv_array *flatten(const cv_array *x, int64_t first, int64_t last) {
    int from, to;
    if (x && x->ndim == 0)
        x = array_ravel(x);
    if (!x || !axis_check(&from, first, x->ndim) || !axis_check(&to, last, x->ndim))
        return NULL;
    if (from > to) {
        fail(CV_INVALID_ARGUMENT, "the first axis, %d, comes after the last, %d", from, to);
        return NULL;
    }
    return reshape_axes(x, from, to + 1, (int64_t[]){shape_size(x->shape + from, to + 1 - from)},
                        1);
}

cv_status cv_flatten(cv_array **result, const cv_array *x, int64_t first, int64_t last) {
    call_begin(__func__);
    return call_return(result, flatten(array_argument(x, "x"), first, last));
}

cv_status cv_unflatten(cv_array **result, const cv_array *x, int64_t axis, const int64_t *sizes,
                       int64_t count) {
    call_begin(__func__);
    int along;
    int64_t extents[CV_MAX_DIMS];
    bool valid = (x = array_argument(x, "x")) && axis_check(&along, axis, x->ndim) &&
                 extents_infer(extents, sizes, count, x->shape[along], x->dtype);
    return call_return(result,
                       valid ? reshape_axes(x, along, along + 1, extents, (int)count) : NULL);
}
