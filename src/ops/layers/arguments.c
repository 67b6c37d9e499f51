#include "ops/layers/layers.h"

#include <inttypes.h>

bool each_axis_read(int64_t *each, int rank, const int64_t *list, int64_t count, int64_t least,
                    const char *name) {
    if (!list_check(list, count, rank, name))
        return false;
    if (count > 1 && count < rank)
        return fail(CV_INVALID_ARGUMENT, "%s needs 1 or %d entries", name, rank);
    for (int i = 0; i < rank; i++) {
        each[i] = count == 0 ? least : list[i % count];
        if (each[i] < least || each[i] > INT32_MAX)
            return fail(CV_INVALID_ARGUMENT,
                        "%s must be from %" PRId64 " to 2^31 - 1, not %" PRId64, name, least,
                        each[i]);
    }
    return true;
}

bool sliding_measure(sliding *how, const cv_array *x) {
    const int64_t *extents = x->shape + x->ndim - how->later - how->rank;
    for (int i = 0; i < how->rank; i++) {
        int64_t extent = 0, reach = 0;
        if (how->taps[i] < 1 || !add_checked(&extent, extents[i], how->before[i] + how->after[i]) ||
            !multiply_checked(&reach, how->taps[i] - 1, how->dilation[i]) || reach >= extent)
            return fail(CV_SHAPE_ERROR, "the taps, %s, do not fit in the padded input, %s",
                        shape_text(how->taps, how->rank).text, shape_text(extents, how->rank).text);
        how->places[i] = (extent - reach - 1) / how->stride[i] + 1;
    }
    return true;
}

cv_array *sliding_padded(const sliding *how, const cv_array *x, const cv_array *fill) {
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS] = {0};
    bool pads = false;
    for (int i = 0; x && i < how->rank; i++) {
        before[x->ndim - how->later - how->rank + i] = how->before[i];
        after[x->ndim - how->later - how->rank + i] = how->after[i];
        pads |= how->before[i] || how->after[i];
    }
    return pads ? array_pad(x, before, after, CV_PAD_CONSTANT, fill) : array_backed(x);
}

cv_array *sliding_windows(const sliding *how, const cv_array *padded) {
    cv_array *windows = view_without_axes(padded);
    if (!windows)
        return NULL;
    const int64_t *strides = padded->strides + padded->ndim - how->later - how->rank;
    view_copy_axes(windows, padded, 0, padded->ndim - how->later - how->rank);
    for (int i = 0; i < how->rank; i++)
        view_add_axis(windows, how->taps[i], how->taps[i] > 1 ? strides[i] * how->dilation[i] : 0,
                      0);
    for (int i = 0; i < how->rank; i++)
        view_add_axis(windows, how->places[i], how->places[i] > 1 ? strides[i] * how->stride[i] : 0,
                      0);
    view_copy_axes(windows, padded, padded->ndim - how->later, padded->ndim);
    return !call_failed() && shape_check(windows->shape, windows->ndim, windows->dtype) ? windows
                                                                                        : NULL;
}

cv_array *layer_argument(const cv_array *x, const char *name) {
    x = array_real_only(array_argument(x, name));
    return x ? array_named(array_cast(x, dtype_inexact(x->dtype)), NULL) : NULL;
}

cv_array *picture_argument(const cv_array *x, int rank) {
    cv_array *checked = layer_argument(x, "input");
    if (!checked || x->ndim == rank + 1 || x->ndim == rank + 2)
        return checked;
    fail(CV_SHAPE_ERROR, "input must have %d or %d axes, but has shape %s", rank + 1, rank + 2,
         shape_text(x->shape, x->ndim).text);
    return NULL;
}

cv_array *parameter_argument(const cv_array *x, const char *name, const int64_t *shape, int ndim,
                             const cv_array *like) {
    if (!x || !like || !array_require(x, name))
        return NULL;
    if (x->ndim == ndim && extents_equal(x->shape, shape, ndim))
        return array_named(array_operand(dtype_is_complex(like->dtype) ? x : array_real_only(x),
                                         like->dtype, like->device),
                           NULL);
    fail(CV_SHAPE_ERROR, "the %s must have the shape %s, not %s", name,
         shape_text(shape, ndim).text, shape_text(x->shape, x->ndim).text);
    return NULL;
}

cv_array *along_axis(const cv_array *vector, int axis, int ndim) {
    cv_array *view = array_view(vector);
    for (int d = axis + 1; view && d < ndim; d++)
        view_add_axis(view, 1, 0, 0);
    return view;
}
