/* Pooling, as folds over views of windows. */
#include "ops/index/take.h"
#include "ops/layers/layers.h"

#include <math.h>

/* Of equals, the first gets the gradient. */
static cv_array *largest(const cv_array *x, uint32_t axes) {
    cv_array *places = NULL;
    if (!tape_follows(x))
        return array_drop_axes(array_reduce(OP_maximum, x, axes), axes);
    return array_drop_axes(
        array_reduce_at(&places, OP_maximum, x,
                        array_positions(x, axes, 0, counter_dtype(axes_size(x, axes))), axes),
        axes);
}

static cv_array *total(const cv_array *x, uint32_t axes) {
    return x ? array_drop_axes(array_sum(x, axes, dtype_widened(x->dtype)), axes) : NULL;
}

/* How many taps of each window count: those in the input, or in it and the padding asked for. */
static cv_array *taps_counted(const sliding *w, const cv_array *x, bool with_padding) {
    const cv_array *count = weak_int(1);
    for (int i = 0; i < w->rank; i++) {
        const int64_t margin = with_padding ? w->before[i] : 0;
        const cv_array *start =
            axis_counter(w->places, w->rank, i, -w->before[i], w->stride[i], CV_INT64, x->device);
        count = formula(
            "n * (minimum(s + k, e) - maximum(s, b))", count, start, weak_int(w->taps[i]),
            weak_int(x->shape[x->ndim - w->later - w->rank + i] + margin), weak_int(-margin));
    }
    count = array_cast(count, dtype_widened(x->dtype));
    return w->later ? array_insert_axis(count, w->rank, 1) : (cv_array *)count;
}

typedef struct request {
    operation op;
    int rank;
    const int64_t *lists[4]; /* the size, the stride, the padding and the dilation */
    int64_t counts[4];
    bool ceil_mode, count_include_pad;
} request;

static bool window_read(sliding *w, const request *r, const cv_array *x) {
    if (r->counts[0] == 0)
        return fail(CV_INVALID_ARGUMENT, "kernel_size has no entries");
    const int stepped = r->counts[1] != 0;
    if (!each_axis_read(w->taps, w->rank, r->lists[0], r->counts[0], 1, "kernel_size") ||
        !each_axis_read(w->stride, w->rank, r->lists[stepped], r->counts[stepped], 1, "stride") ||
        !each_axis_read(w->before, w->rank, r->lists[2], r->counts[2], 0, "padding") ||
        !each_axis_read(w->dilation, w->rank, r->lists[3], r->counts[3], 1, "dilation"))
        return false;
    for (int i = 0; i < w->rank; i++) {
        const int64_t reach = (w->taps[i] - 1) * w->dilation[i] + 1;
        if (2 * w->before[i] > reach)
            return fail(CV_INVALID_ARGUMENT, "padding must be at most half of the window");
        /* Rounding up adds a window, unless that would start after the input. */
        w->after[i] =
            r->ceil_mode ? min64(w->before[i] + w->stride[i] - 1, reach - 1) : w->before[i];
    }
    return sliding_measure(w, x);
}

static cv_status pool(const char *name, cv_array **result, const cv_array *input, request r) {
    call_begin(name);
    sliding w = {r.rank};
    const cv_array *x = picture_argument(input, r.rank);
    w.later = x && array_is_channels_last(x) && x->ndim == SPACE + r.rank;
    x = w.later ? channels_to_end(x, x->ndim) : x;
    if (!x || !window_read(&w, &r, x))
        return call_end();
    const uint32_t taps = all_axes(r.rank) << (x->ndim - w.later - r.rank);
    const cv_array *windows =
        sliding_windows(&w, sliding_padded(&w, x, r.op == OP_add ? NULL : weak_float(-INFINITY)));
    const cv_array *y = r.op == OP_add ? apply2(OP_div, total(windows, taps),
                                                taps_counted(&w, x, r.count_include_pad))
                                       : largest(windows, taps);
    y = array_cast(y, x->dtype);
    return call_return(result, array_named(w.later ? channels_from_end(y) : y, input->names));
}

/* ---- Windows that follow from the size of the result, along one axis at a time ---- */

static cv_array *adaptive_along(const cv_array *x, int axis, int64_t size, operation op) {
    const int64_t extent = x->shape[axis], even = extent / size;
    const bool divides = extent % size == 0;
    const int64_t shape[] = {size, divides ? even : even + 2};
    cv_array *windows = view_without_axes(x = array_backed(x));
    const cv_array *length = weak_int(even);
    if (windows && divides) {
        view_copy_axes(windows, x, 0, axis);
        view_add_axis(windows, size, even * x->strides[axis], 0);
        view_add_axis(windows, even, x->strides[axis], 0);
        view_copy_axes(windows, x, axis + 1, x->ndim);
    } else if (windows) {
        const cv_array *place =
            array_counter((int64_t[]){size, 1}, 2, NULL, 0, CV_INT64, x->device);
        const cv_array *start =
            formula("floor_divide(p * n, m)", place, weak_int(extent), weak_int(size));
        const cv_array *end =
            formula("-floor_divide(-(p + 1) * n, m)", place, weak_int(extent), weak_int(size));
        const cv_array *taps =
            formula("where(s + k < e, s + k, n)", start,
                    axis_counter(shape, 2, 1, 0, 1, CV_INT64, x->device), end, weak_int(-1));
        windows = array_take_or(x, axis, taps, weak_float(op == OP_add ? 0 : -INFINITY));
        length = array_cast(along_axis(array_ravel(apply2(OP_sub, end, start)), axis, x->ndim),
                            x->dtype);
    }
    return op == OP_add ? apply2(OP_div, total(windows, axis_bit(axis + 1)), length)
                        : largest(windows, axis_bit(axis + 1));
}

cv_array *adaptive_pool(const cv_array *x, const int64_t *sizes, int rank, operation op) {
    const cv_array *y = op == OP_add ? array_widened(x) : x;
    for (int i = rank - 1; y && i >= 0; i--) {
        const int axis = x->ndim - rank + i;
        if (x->shape[axis] == 0 || x->shape[axis] > INT32_MAX)
            fail(CV_SHAPE_ERROR,
                 "an axis to pool has from 1 to 2^31 - 1 entries, but the shape is %s",
                 shape_text(x->shape, x->ndim).text);
        y = call_failed() ? NULL : adaptive_along(y, axis, sizes[i], op);
    }
    return array_cast(y, x->dtype);
}

static cv_status adaptive(const char *name, operation op, int rank, cv_array **result,
                          const cv_array *input, const int64_t *output_size, int64_t count) {
    call_begin(name);
    int64_t sizes[MOST_RANK];
    const cv_array *x = picture_argument(input, rank);
    if (count == 0)
        fail(CV_INVALID_ARGUMENT, "output_size has no entries");
    if (!x || call_failed() || !each_axis_read(sizes, rank, output_size, count, 1, "output_size"))
        return call_end();
    return call_return(result, array_named(adaptive_pool(x, sizes, rank, op), input->names));
}

#define POOLING_EXPORTS(rank)                                                                      \
    cv_status cv_max_pool##rank##d(                                                                \
        cv_array **result, const cv_array *input, const int64_t *kernel_size,                      \
        int64_t kernel_count, const int64_t *stride, int64_t stride_count, const int64_t *padding, \
        int64_t padding_count, const int64_t *dilation, int64_t dilation_count, bool ceil_mode) {  \
        return pool(__func__, result, input,                                                       \
                    (request){OP_maximum,                                                          \
                              rank,                                                                \
                              {kernel_size, stride, padding, dilation},                            \
                              {kernel_count, stride_count, padding_count, dilation_count},         \
                              ceil_mode});                                                         \
    }                                                                                              \
    cv_status cv_avg_pool##rank##d(                                                                \
        cv_array **result, const cv_array *input, const int64_t *kernel_size,                      \
        int64_t kernel_count, const int64_t *stride, int64_t stride_count, const int64_t *padding, \
        int64_t padding_count, bool ceil_mode, bool count_include_pad) {                           \
        return pool(__func__, result, input,                                                       \
                    (request){OP_add,                                                              \
                              rank,                                                                \
                              {kernel_size, stride, padding},                                      \
                              {kernel_count, stride_count, padding_count},                         \
                              ceil_mode,                                                           \
                              count_include_pad});                                                 \
    }                                                                                              \
    cv_status cv_adaptive_max_pool##rank##d(cv_array **result, const cv_array *input,              \
                                            const int64_t *output_size, int64_t count) {           \
        return adaptive(__func__, OP_maximum, rank, result, input, output_size, count);            \
    }                                                                                              \
    cv_status cv_adaptive_avg_pool##rank##d(cv_array **result, const cv_array *input,              \
                                            const int64_t *output_size, int64_t count) {           \
        return adaptive(__func__, OP_add, rank, result, input, output_size, count);                \
    }
POOLING_EXPORTS(1)
POOLING_EXPORTS(2)
POOLING_EXPORTS(3)
