/* Pooling, as folds over views of windows. */
#include "ops/index/take.h"
#include "ops/layers/layers.h"
#include "ops/reduce/ranged.h"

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

static cv_array *average(const cv_array *x, uint32_t axes, const cv_array *count) {
    return x ? array_drop_axes(array_mean(x, axes, count, dtype_widened(x->dtype)), axes) : NULL;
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

static uint32_t taps_axes(const sliding *w, const cv_array *x) {
    return all_axes(w->rank) << (x->ndim - w->later - w->rank);
}

static cv_array *windows_of(const sliding *w, const cv_array *x, const cv_array *fill) {
    return sliding_windows(w, sliding_padded(w, x, fill));
}

/* ---- The largest of windows that overlap, where the gradient of a view would be a scatter ----
 *
 * A padded position is q * stride + r. It is tap r + m * stride of window q - m, for each m below
 * `meets`. So its gradient is a sum over windows of the results, and their winning taps. */

enum { MOST_NUMBERS = 64 };

static int64_t meets(const sliding *w, int i) { return divide_up(w->taps[i], w->stride[i]); }

/* The weight of an axis in a tap's number. */
static int64_t tap_weight(const sliding *w, int axis) {
    int64_t weight = 1;
    for (int i = axis + 1; i < w->rank; i++)
        weight *= meets(w, i) * w->stride[i];
    return weight;
}

static bool gathers_gradient(const sliding *w) {
    bool overlap = false;
    int64_t numbers = 1;
    for (int i = 0; i < w->rank; i++) {
        if (w->dilation[i] > 1 || (numbers *= meets(w, i) * w->stride[i]) > MOST_NUMBERS)
            return false;
        overlap |= w->taps[i] > w->stride[i];
    }
    return overlap;
}

/* The windows that meet each position, as (..., the m's, q, r, q, r, ...), with the last m first.
 */
static cv_array *meeting(const sliding *w, const cv_array *x, const cv_array *results, int fill) {
    const int first = x->ndim - w->later - w->rank;
    sliding back = {w->rank, .later = w->later};
    for (int i = 0; i < w->rank; i++) {
        back.taps[i] = meets(w, i);
        back.stride[i] = back.dilation[i] = 1;
        back.places[i] = divide_up(w->before[i] + x->shape[first + i], w->stride[i]);
        back.before[i] = back.taps[i] - 1;
        back.after[i] = back.places[i] - w->places[i];
    }
    cv_array *view = windows_of(&back, results, weak_int(fill));
    for (int i = 0; i < w->rank; i++)
        view = array_insert_axis(view, first + w->rank + 2 * i + 1, w->stride[i]);
    return view;
}

static void largest_rule(const backward *step) {
    const sliding *w = step->options;
    const cv_array *x = step->inputs[0];
    const cv_array *g = meeting(w, x, array_stored(step->gradients[0]), 0);
    if (!g)
        return;
    const int first = x->ndim - w->later - w->rank;
    int64_t steps[CV_MAX_DIMS] = {0}, start = 0;
    cv_array padded = *x;
    for (int i = 0; i < w->rank; i++) {
        const int q = first + w->rank + 2 * i;
        steps[first + i] = -w->stride[i] * (steps[q + 1] = tap_weight(w, i));
        start -= (meets(w, i) - 1) * steps[first + i];
        padded.shape[first + i] = g->shape[q] * w->stride[i];
    }
    const cv_array *taps = array_counter(g->shape, g->ndim, steps, start, CV_INT32, g->device);
    g = total(formula("where(t == k, g, 0)", taps, meeting(w, x, step->inputs[1], -1), g),
              taps_axes(w, x));
    g = array_reshape(array_stored(array_cast(g, x->dtype)), padded.shape, padded.ndim);
    for (int i = 0; i < w->rank; i++)
        g = array_narrow(g, first + i, w->before[i], x->shape[first + i]);
    step->results[0] = g;
}

/* Tap by tap, so that one thread has a whole window. A NaN wins, and of equals the first. */
static cv_array *largest_of_windows(const sliding *w, const cv_array *x) {
    const int first = x->ndim - w->later - w->rank;
    if (!gathers_gradient(w) || x->ndim + 2 * w->rank > CV_MAX_DIMS || !tape_pause(INPUTS(x)))
        return largest(windows_of(w, x, weak_float(-INFINITY)), taps_axes(w, x));
    const cv_array *windows = windows_of(w, x, weak_float(-INFINITY)), *peaks = NULL;
    const cv_array *winners = array_operand(weak_int(0), CV_INT8, x->device);
    for (int64_t place = 0; place < shape_size(w->taps, w->rank) && !call_failed(); place++) {
        const cv_array *tap = windows;
        int64_t number = 0;
        for (int64_t i = w->rank - 1, rest = place; i >= 0; rest /= w->taps[i--]) {
            tap = array_select(tap, first + (int)i, rest % w->taps[i]);
            number += rest % w->taps[i] * tap_weight(w, (int)i);
        }
        if (peaks)
            winners =
                formula("where(t <= p | isnan(p), w, k)", tap, peaks, winners, weak_int(number));
        peaks = peaks ? apply2(OP_maximum, peaks, tap) : tap;
    }
    if (call_failed() || !arrays_evaluate(INPUTS(peaks, winners)))
        return NULL;
    return tape_resume(peaks, (taping){largest_rule, 1 << 1, INPUTS(x, winners), OPTIONS(*w)});
}

/* ---- The exports ---- */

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
    const cv_array *y = r.op == OP_add ? average(windows_of(&w, x, NULL), taps_axes(&w, x),
                                                 taps_counted(&w, x, r.count_include_pad))
                                       : largest_of_windows(&w, x);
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
        length = array_cast(along_axis(array_ravel(apply2(OP_sub, end, start)), axis, x->ndim + 1),
                            dtype_widened(x->dtype));
    }
    return op == OP_add ? average(windows, axis_bit(axis + 1), length)
                        : largest(windows, axis_bit(axis + 1));
}

cv_array *adaptive_pool(const cv_array *x, const int64_t *sizes, int rank, operation op) {
    const cv_array *y = x;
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
