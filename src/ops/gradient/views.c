/* Gradients through views. A view is only a layout, so one rule serves them all. */
#include "ops/gradient/gradient.h"
#include "ops/index/take.h"

static bool layouts_agree(const cv_array *a, const cv_array *b) {
    bool same = a->offset == b->offset && array_same_shape(a, b);
    for (int d = 0; same && d < a->ndim; d++)
        same = a->shape[d] == 1 || a->strides[d] == b->strides[d];
    return same;
}

/* The axes from the longest stride down. */
static void memory_order(int *order, const cv_array *x) {
    for (int d = 0; d < x->ndim; d++) {
        int place = d;
        for (; place > 0 && x->strides[order[place - 1]] < x->strides[d]; place--)
            order[place] = order[place - 1];
        order[place] = d;
    }
}

const cv_array *gradient_fitted(const cv_array *g, const cv_array *x) {
    if (!g)
        return NULL;
    while (g && g->ndim < x->ndim)
        g = array_insert_axis(g, 0, 1);
    if (!g)
        return NULL;
    const int added = g->ndim - x->ndim;
    uint32_t axes = 0;
    for (int d = 0; d < g->ndim; d++)
        axes |= g->shape[d] != 1 && (d < added || x->shape[d - added] == 1) ? axis_bit(d) : 0;
    g = array_drop_axes(axes ? array_sum(g, axes, dtype_widened(g->dtype)) : g, all_axes(added));
    return array_expand(array_cast(g, x->dtype), x->shape, x->ndim);
}

cv_array *array_scattered(int64_t length, const cv_array *offsets, const cv_array *values) {
    if (!offsets || !values)
        return NULL;
    cv_array *sums = array_stored(array_full(&length, 1, weak_int(0), dtype_widened(values->dtype),
                                             CV_ROW_MAJOR, values->device));
    return sums && array_write_at(sums, offsets, values, true) ? sums : NULL;
}

cv_array *array_places(const cv_array *x) {
    return array_positions(x, all_axes(x->ndim), 0, counter_dtype(array_size(x)));
}

cv_array *gradient_unmoved(const cv_array *g, const cv_array *moved, const cv_array *x) {
    return array_reshape(array_scattered(array_size(x), moved, g), x->shape, x->ndim);
}

/* Leaves the view with positive, descending strides and no extent of 1, and gives g to match. */
static const cv_array *view_simplify(cv_array **view, const cv_array *g) {
    uint32_t repeated = 0, single = 0, reversed = 0;
    for (int d = 0; d < g->ndim; d++)
        *(g->shape[d] == 1           ? &single
          : (*view)->strides[d] == 0 ? &repeated
                                     : &reversed) |=
            g->shape[d] == 1 || (*view)->strides[d] <= 0 ? axis_bit(d) : 0;
    g = array_drop_axes(array_flip(repeated ? array_sum(g, repeated, g->dtype) : g, reversed),
                        repeated | single);
    int order[CV_MAX_DIMS];
    if (!(*view = array_drop_axes(array_flip(*view, reversed), repeated | single)))
        return NULL;
    memory_order(order, *view);
    return (*view = array_permute(*view, order)) ? array_permute(g, order) : NULL;
}

/* Where each stride divides the one before, the storage is an array in which the view is a block.
 * Padding then does what a scatter would, and fuses. NULL, with no failure, if it is not so. */
static const cv_array *as_block(const cv_array *g, const cv_array *view, int64_t start,
                                int64_t size) {
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS] = {0};
    const bool spaced = view->ndim == 0 || view->strides[view->ndim - 1] > 1;
    bool pads = false;
    if (view->ndim + spaced > CV_MAX_DIMS)
        return NULL;
    for (int d = 0; d < view->ndim + spaced; d++) {
        const int64_t stride = d < view->ndim ? view->strides[d] : 1,
                      outer = d ? view->strides[d - 1] : size;
        before[d] = start / stride;
        start %= stride;
        after[d] = divide_up(outer, stride) - before[d] - (d < view->ndim ? view->shape[d] : 1);
        if ((d > 0 && outer % stride != 0) || after[d] < 0)
            return NULL;
        pads |= before[d] > 0 || after[d] > 0;
    }
    g = spaced ? array_insert_axis(g, g->ndim, 1) : g;
    g = pads ? array_pad(g, before, after, CV_PAD_CONSTANT, NULL) : g;
    return g && array_size(g) > size ? array_narrow(array_ravel(g), 0, 0, size) : g;
}

const cv_array *gradient_embedded(const cv_array *g, const cv_array *view, const cv_array *whole) {
    if (!g || layouts_agree(view, whole))
        return g;
    cv_array *plain = array_view(view);
    if (!plain || !(g = view_simplify(&plain, g)))
        return NULL;
    const int64_t size = array_size(whole), start = plain->offset - whole->offset;
    int64_t lowest = 0, highest = 0;
    array_extent(plain, &lowest, &highest);
    if (start < 0 || start + highest >= size) {
        fail(CV_UNSUPPORTED, "a view reaches outside the array that is being differentiated");
        return NULL;
    }
    const cv_array *flat = as_block(g, plain, start, size);
    if (!flat && !call_failed())
        flat = array_cast(array_scattered(size,
                                          array_counter(plain->shape, plain->ndim, plain->strides,
                                                        start, counter_dtype(size), g->device),
                                          g),
                          g->dtype);
    int order[CV_MAX_DIMS], back[CV_MAX_DIMS];
    int64_t shape[CV_MAX_DIMS];
    memory_order(order, whole);
    for (int d = 0; d < whole->ndim; d++) {
        shape[d] = whole->shape[order[d]];
        back[order[d]] = d;
    }
    return array_permute(array_reshape(flat, shape, whole->ndim), back);
}

const cv_array *gradient_viewed(const cv_array *g, const cv_array *view, const cv_array *whole) {
    if (!g || layouts_agree(view, whole))
        return g;
    int order[CV_MAX_DIMS];
    memory_order(order, whole);
    g = array_permute(g, order);
    if (g && (!g->storage || !array_is_contiguous(g, CV_ROW_MAJOR)))
        g = array_clone(g, CV_ROW_MAJOR);
    cv_array *part = view_without_axes(g);
    if (!view_copy_axes(part, view, 0, view->ndim))
        return NULL;
    part->offset += view->offset - whole->offset;
    return part;
}
