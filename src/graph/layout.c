/* Broadcasting, and the views that the engine itself needs. */
#include "graph/array.h"

#include <string.h>

static bool names_broadcast(axis_name *names, int ndim, const cv_array *x) {
    for (int d = 0; d < x->ndim; d++) {
        const axis_name name = x->names[d];
        const int at = d + ndim - x->ndim;
        if (!name || names[at] == name)
            continue;
        if (names[at])
            return fail(CV_SHAPE_ERROR, "the axes named \"%s\" and \"%s\" meet in a broadcast",
                        name_text(names[at]), name_text(name));
        for (int other = 0; other < ndim; other++)
            if (names[other] == name)
                return fail(CV_SHAPE_ERROR, "the broadcast would have two axes named \"%s\"",
                            name_text(name));
        names[at] = name;
    }
    return true;
}

bool shape_broadcast(int64_t *shape, axis_name *names, int *ndim, const cv_array *x) {
    for (int i = 1; i <= *ndim && i <= x->ndim; i++) {
        const int64_t have = shape[*ndim - i], other = x->shape[x->ndim - i];
        if (have != other && have != 1 && other != 1)
            return fail(CV_SHAPE_ERROR, "shapes %s and %s do not broadcast",
                        shape_text(shape, *ndim).text, shape_text(x->shape, x->ndim).text);
    }
    if (x->ndim > *ndim) {
        const int added = x->ndim - *ndim;
        for (int d = x->ndim - 1; d >= 0; d--) {
            shape[d] = d < added ? 1 : shape[d - added];
            if (names)
                names[d] = d < added ? 0 : names[d - added];
        }
        *ndim = x->ndim;
    }
    for (int i = 1; i <= x->ndim; i++)
        if (shape[*ndim - i] == 1)
            shape[*ndim - i] = x->shape[x->ndim - i];
    return !names || names_broadcast(names, *ndim, x);
}

bool array_broadcasts_to(const cv_array *x, const int64_t *shape, int ndim) {
    bool fits = x->ndim <= ndim;
    for (int i = 1; fits && i <= x->ndim; i++)
        fits = x->shape[x->ndim - i] == 1 || x->shape[x->ndim - i] == shape[ndim - i];
    return fits || fail(CV_SHAPE_ERROR, "shape %s does not broadcast to %s",
                        shape_text(x->shape, x->ndim).text, shape_text(shape, ndim).text);
}

cv_array *array_expand(const cv_array *x, const int64_t *shape, int ndim) {
    cv_array *view = x && array_broadcasts_to(x, shape, ndim) ? array_view(x) : NULL;
    if (!view)
        return NULL;
    const int added = ndim - x->ndim;
    view->ndim = ndim;
    for (int d = 0; d < ndim; d++) {
        view->shape[d] = shape[d];
        view->strides[d] =
            d >= added && x->shape[d - added] == shape[d] ? x->strides[d - added] : 0;
        view->names[d] = d >= added ? x->names[d - added] : 0;
    }
    return view;
}

cv_array *array_permute(const cv_array *x, const int *order) {
    cv_array *view = array_view(x);
    for (int d = 0; view && d < x->ndim; d++) {
        view->shape[d] = x->shape[order[d]];
        view->strides[d] = x->strides[order[d]];
        view->names[d] = x->names[order[d]];
    }
    return view;
}

bool array_is_contiguous(const cv_array *x, cv_order order) {
    int64_t stride = 1;
    bool packed = true;
    for (int i = 0; i < x->ndim; i++) {
        const int d = order == CV_ROW_MAJOR ? x->ndim - 1 - i : i;
        packed = packed && (x->shape[d] == 1 || x->strides[d] == stride);
        stride *= x->shape[d];
    }
    return packed || stride == 0;
}

void array_extent(const cv_array *x, int64_t *lowest, int64_t *highest) {
    *lowest = *highest = 0;
    for (int d = 0; d < x->ndim; d++)
        *(x->strides[d] < 0 ? lowest : highest) += (x->shape[d] - 1) * x->strides[d];
}

bool array_is_dense(const cv_array *x) {
    int64_t stride = 1;
    for (int round = 0; round < x->ndim; round++)
        for (int d = 0; d < x->ndim; d++)
            if (x->shape[d] > 1 && x->strides[d] == stride)
                stride *= x->shape[d];
    return x->storage && stride == array_size(x);
}

bool array_fills_storage(const cv_array *x) {
    return array_is_dense(x) && array_size(x) * dtype_size(x->dtype) == x->storage->bytes;
}
