/* Convolution layers. Without a kernel for them they are matrix products: the weights times the
 * input's windows, laid out as columns. A transposed convolution is a plain one, of an input with
 * gaps. */
#include "ops/layers/layers.h"

#include <inttypes.h>

/* The columns repeat each value for every tap, so they are made for a part of the result at a time:
 * about as large as the input, within these bounds. */
enum { LEAST_COLUMN_BYTES = 16 << 20, MOST_COLUMN_BYTES = 64 << 20 };

typedef struct layer {
    sliding window;
    int64_t groups;
} layer;

static cv_array *convolved(const layer *l, const cv_array *x, const cv_array *weight);

/* ---- Parts: some samples, or some places along the first axis of one ---- */

typedef struct part {
    int64_t sample, samples, row, rows;
    int64_t most_samples, most_rows;
} part;

static part part_first(const layer *l, const cv_array *x, int64_t outputs) {
    const sliding *w = &l->window;
    const int64_t bytes =
        max64(min64(array_size(x) * dtype_size(x->dtype), MOST_COLUMN_BYTES), LEAST_COLUMN_BYTES);
    const int64_t columns = bytes / dtype_size(x->dtype) /
                            max64(x->shape[CHANNEL] * shape_size(w->taps, w->rank), outputs);
    const int64_t rows = max64(columns / shape_size(w->places + 1, w->rank - 1), 1);
    return (part){.most_samples = max64(rows / w->places[0], 1), .most_rows = rows};
}

static bool part_next(part *p, const layer *l, int64_t batch) {
    if ((p->row += p->rows) == l->window.places[0]) {
        p->sample += p->samples;
        p->row = 0;
    }
    p->samples = min64(p->most_samples, batch - p->sample);
    p->rows = min64(p->most_rows, l->window.places[0] - p->row);
    return p->samples > 0 && !call_failed();
}

static cv_array *part_of(const part *p, const cv_array *x, int rank) {
    return x ? array_narrow(array_narrow(x, BATCH, p->sample, p->samples), x->ndim - rank, p->row,
                            p->rows)
             : NULL;
}

/* As (samples, groups, the rest of a place, places). */
static cv_array *part_matrices(const part *p, const layer *l, const cv_array *x) {
    const int rank = l->window.rank;
    if (!(x = part_of(p, x, rank)))
        return NULL;
    const int64_t shape[] = {p->samples, l->groups,
                             shape_size(x->shape + CHANNEL, x->ndim - rank - CHANNEL) / l->groups,
                             shape_size(x->shape + x->ndim - rank, rank)};
    return array_reshape(x, shape, COUNT_OF(shape));
}

/* ---- The three products ---- */

static bool is_depthwise(const layer *l, const cv_array *weight) {
    return l->groups > 1 && weight->shape[CHANNEL] == 1;
}

/* As (samples, the taps, the places, groups, the outputs of a group), until it is summed. */
static cv_array *depthwise_channels_last(const layer *l, const cv_array *x,
                                         const cv_array *weight) {
    sliding w = l->window;
    w.later = 1;
    int64_t spread[2 * MOST_RANK + 2], shape[SPACE + MOST_RANK] = {x->shape[BATCH]};
    for (int i = 0; i < w.rank; i++) {
        spread[i] = w.taps[i];
        spread[w.rank + i] = 1;
        shape[1 + i] = w.places[i];
    }
    const int last = 2 * w.rank + 1;
    spread[last - 1] = l->groups;
    spread[last] = (shape[1 + w.rank] = weight->shape[0]) / l->groups;
    const cv_array *windows =
        sliding_windows(&w, sliding_padded(&w, channels_to_end(x, x->ndim), NULL));
    /* So that neighbouring threads read neighbouring weights. */
    weight = array_packed(array_movedim(weight, 0, weight->ndim - 1), CV_ROW_MAJOR);
    const cv_array *terms = apply2(OP_mul, array_insert_axis(windows, last + 1, 1),
                                   array_reshape(weight, spread, last + 1));
    return channels_from_end(
        array_reshape(array_sum(terms, all_axes(w.rank) << 1, x->dtype), shape, x->ndim));
}

/* With one channel in each group there is no matrix to speak of, and one kernel does it all. */
static cv_array *depthwise(const layer *l, const cv_array *x, const cv_array *weight,
                           const int64_t *shape) {
    if (array_is_channels_last(x))
        return depthwise_channels_last(l, x, weight);
    const sliding *w = &l->window;
    int64_t spread[SPACE + 2 * MOST_RANK] = {l->groups, shape[CHANNEL] / l->groups};
    for (int i = 0; i < 2 * w->rank; i++)
        spread[SPACE + i] = i < w->rank ? w->taps[i] : 1;
    const cv_array *windows = sliding_windows(w, sliding_padded(w, x, NULL));
    const cv_array *terms = apply2(OP_mul, array_insert_axis(windows, SPACE, 1),
                                   array_reshape(weight, spread, SPACE + 2 * w->rank));
    return array_reshape(array_sum(terms, all_axes(w->rank) << (SPACE + 1), x->dtype), shape,
                         x->ndim);
}

/* It has that shape, and x's number of axes, type and device, but no memory. */
static cv_array *outline_like(const cv_array *x, const int64_t *shape) {
    return array_expand(array_constant((scalar){0}, x->dtype, x->device), shape, x->ndim);
}

static cv_array *layer_run(const layer *l, const cv_array *x, const cv_array *weight) {
    const int rank = l->window.rank;
    int64_t shape[SPACE + MOST_RANK] = {x->shape[BATCH], weight->shape[0]};
    for (int i = 0; i < rank; i++)
        shape[SPACE + i] = l->window.places[i];
    if (array_size(x) == 0 || array_size(weight) == 0)
        return array_full(shape, SPACE + rank, weak_int(0), x->dtype, CV_ROW_MAJOR, x->device);
    if (!shape_check(shape, SPACE + rank, x->dtype))
        return NULL;
    const cv_array *parts[] = {x, weight, outline_like(x, shape)};
    cv_array *made = parts[PART_OUTPUT] && !is_depthwise(l, weight)
                         ? convolution_by_kernel(&l->window, parts, PART_OUTPUT)
                         : NULL;
    if (made || call_failed())
        return made;
    if (is_depthwise(l, weight) && x->dtype == dtype_widened(x->dtype))
        return depthwise(l, x, weight, shape);
    const cv_array *windows =
        sliding_windows(&l->window, array_stored(sliding_padded(&l->window, x, NULL)));
    const cv_array *weights = array_stored(array_reshape(
        weight,
        (int64_t[]){l->groups, shape[CHANNEL] / l->groups, array_size(weight) / shape[CHANNEL]},
        3));
    cv_array *result =
        windows ? array_new(shape, SPACE + rank, x->dtype, CV_ROW_MAJOR, x->device) : NULL;
    const temporaries_mark mark = temporaries_now();
    for (part p = part_first(l, x, shape[CHANNEL]); part_next(&p, l, shape[BATCH]);) {
        const cv_array *target = part_of(&p, result, rank),
                       *sums = array_matmul(weights, part_matrices(&p, l, windows));
        if (target && sums)
            array_assign(target, array_reshape(sums, target->shape, target->ndim), NULL);
        temporaries_release(mark, NULL);
    }
    return call_failed() ? NULL : result;
}

static cv_array *weight_gradient(const layer *l, const cv_array *x, const cv_array *g,
                                 const cv_array *weight) {
    cv_array *made =
        convolution_by_kernel(&l->window, (const cv_array *[]){x, weight, g}, PART_WEIGHT);
    if (made || call_failed())
        return made;
    const cv_array *windows = sliding_windows(
        &l->window, array_stored(sliding_padded(&l->window, array_conjugate(x), NULL)));
    const cv_array *sum = NULL;
    g = array_stored(g);
    const temporaries_mark mark = temporaries_now();
    for (part p = part_first(l, x, weight->shape[0]); part_next(&p, l, x->shape[BATCH]);) {
        const cv_array *each = array_matmul(part_matrices(&p, l, g),
                                            array_transpose(part_matrices(&p, l, windows), 2, 3));
        each = array_sum(each, axis_bit(BATCH), dtype_widened(x->dtype));
        sum = temporaries_release(mark, array_stored(sum ? apply2(OP_add, sum, each) : each));
    }
    return array_reshape(sum, weight->shape, weight->ndim);
}

/* With `stride - 1` zeros after each entry along an axis. */
static const cv_array *with_gaps(const cv_array *x, int axis, int64_t stride) {
    if (!x || stride == 1)
        return x;
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS] = {0};
    cv_array wider = *x;
    after[axis + 1] = stride - 1;
    x = array_pad(array_insert_axis(x, axis + 1, 1), before, after, CV_PAD_CONSTANT, NULL);
    wider.shape[axis] *= x ? stride : 1;
    return array_reshape(x, wider.shape, wider.ndim);
}

static cv_array *input_by_kernel(const layer *l, const cv_array *g, const cv_array *weight,
                                 const int64_t *extents) {
    int64_t shape[SPACE + MOST_RANK] = {g->shape[BATCH], l->groups * weight->shape[CHANNEL]};
    for (int i = 0; i < l->window.rank; i++)
        shape[SPACE + i] = extents[i];
    const cv_array *x = shape_check(shape, g->ndim, g->dtype) ? outline_like(g, shape) : NULL;
    return x ? convolution_by_kernel(&l->window, (const cv_array *[]){x, weight, g}, PART_INPUT)
             : NULL;
}

/* What a layer would read, of these extents, if g were its result and it ran backwards. */
static cv_array *transposed(const layer *l, const cv_array *g, const cv_array *weight,
                            const int64_t *extents) {
    cv_array *made = g && weight ? input_by_kernel(l, g, weight, extents) : NULL;
    if (!g || !weight || made || call_failed())
        return made;
    layer back = *l;
    sliding *w = &back.window;
    const int64_t inputs = weight->shape[CHANNEL], outputs = weight->shape[0] / l->groups;
    int64_t shape[SPACE + MOST_RANK] = {l->groups * inputs, outputs};
    for (int i = 0; i < w->rank; i++) {
        if (!(g = with_gaps(g, SPACE + i, w->stride[i])))
            return NULL;
        w->after[i] = extents[i] + w->before[i] - g->shape[SPACE + i];
        w->before[i] = (w->taps[i] - 1) * w->dilation[i] - w->before[i];
        w->stride[i] = 1;
        w->places[i] = extents[i];
        shape[SPACE + i] = w->taps[i];
    }
    weight =
        array_reshape(array_flip(weight, all_axes(w->rank) << SPACE),
                      (int64_t[]){l->groups, outputs, inputs, shape_size(w->taps, w->rank)}, 4);
    return convolved(&back, g,
                     array_reshape(array_transpose(weight, 1, 2), shape, SPACE + w->rank));
}

static void convolution_rule(const backward *step) {
    const cv_array *x = step->inputs[0], *weight = step->inputs[1], *g = step->gradients[0];
    if (step->wanted[0])
        step->results[0] = transposed(step->options, g, array_conjugate(weight), x->shape + SPACE);
    if (step->wanted[1] && array_size(x) > 0)
        step->results[1] = weight_gradient(step->options, x, g, weight);
}

static cv_array *convolved(const layer *l, const cv_array *x, const cv_array *weight) {
    const uint32_t keeps = keep_factors(x, weight);
    const bool taped = tape_pause(INPUTS(x, weight));
    cv_array *y = x && weight ? layer_run(l, x, weight) : NULL;
    return taped ? tape_resume(y, (taping){convolution_rule, keeps, INPUTS(x, weight), OPTIONS(*l)})
                 : y;
}

/* ---- The exports ---- */

typedef struct list {
    const int64_t *entries;
    int64_t count;
} list;

typedef struct request {
    const cv_array *x, *weight, *bias;
    list stride, padding, dilation;
    int64_t groups;
    bool transposes;
    list output_padding;
} request;

static bool operands_read(request *r, cv_dtype *dtype, int rank) {
    device *where;
    const cv_array *x = r->x, *weight = r->weight;
    if (!array_require(x, "x") || !array_require(weight, "weight") ||
        !operands_agree(dtype, &where, (const cv_array *[]){x, weight, r->bias}, r->bias ? 3 : 2))
        return false;
    if (weight->ndim != SPACE + rank || (x->ndim != weight->ndim && x->ndim != weight->ndim - 1))
        return fail(CV_SHAPE_ERROR,
                    "x must have %d or %d axes and the weight %d, but they are %s and %s", rank + 1,
                    rank + 2, rank + 2, shape_text(x->shape, x->ndim).text,
                    shape_text(weight->shape, weight->ndim).text);
    *dtype = dtype_inexact(*dtype);
    /* A CPU has no 16-bit products, and a sum of products is taken in float32. */
    const bool widens = !device_is_gpu(where) || (r->groups > 1 && weight->shape[CHANNEL] == 1);
    const cv_dtype runs_in = widens ? dtype_widened(*dtype) : *dtype;
    x = x->ndim == weight->ndim ? x : array_insert_axis(x, 0, 1);
    r->x = array_named(channels_leave(array_cast(channels_enter(x), runs_in), x), NULL);
    r->weight = array_named(array_cast(weight, runs_in), NULL);
    return r->x && r->weight;
}

static bool channels_check(const request *r) {
    const int64_t *weight = r->weight->shape, channels = r->x->shape[CHANNEL];
    if (r->groups < 1 || weight[0] % r->groups != 0)
        return fail(CV_INVALID_ARGUMENT, "%" PRId64 " %s do not divide into %" PRId64 " groups",
                    weight[0], r->transposes ? "channels" : "outputs", r->groups);
    const int64_t each = r->transposes ? weight[0] / r->groups : weight[CHANNEL];
    return (channels % r->groups == 0 && channels / r->groups == each &&
            (weight[0] > 0 || !r->transposes)) ||
           fail(CV_SHAPE_ERROR,
                "x has %" PRId64 " channels, but the weight, %s, takes %" PRId64
                " in each of %" PRId64 " groups",
                channels, shape_text(weight, r->weight->ndim).text, each, r->groups);
}

static bool window_read(sliding *w, const request *r) {
    const bool same = !r->transposes && r->padding.count == 1 && r->padding.entries &&
                      r->padding.entries[0] == CV_PADDING_SAME;
    if (!each_axis_read(w->stride, w->rank, r->stride.entries, r->stride.count, 1, "stride") ||
        !each_axis_read(w->before, w->rank, r->padding.entries, same ? 0 : r->padding.count, 0,
                        "padding") ||
        !each_axis_read(w->dilation, w->rank, r->dilation.entries, r->dilation.count, 1,
                        "dilation"))
        return false;
    for (int i = 0; i < w->rank; i++) {
        w->taps[i] = r->weight->shape[SPACE + i];
        const int64_t reach = min64(w->taps[i] - 1, INT32_MAX) * w->dilation[i];
        if (same && w->stride[i] > 1)
            return fail(CV_INVALID_ARGUMENT, "the padding \"same\" needs a stride of 1");
        w->before[i] = same ? reach / 2 : w->before[i];
        w->after[i] = same ? reach - reach / 2 : w->before[i];
    }
    return true;
}

static cv_array *transposed_as_asked(const layer *l, const request *r) {
    const sliding *w = &l->window;
    int64_t extents[MOST_RANK];
    if (!each_axis_read(extents, w->rank, r->output_padding.entries, r->output_padding.count, 0,
                        "output_padding"))
        return NULL;
    for (int i = 0; i < w->rank; i++) {
        const int64_t places = r->x->shape[SPACE + i];
        if (extents[i] >= max64(w->stride[i], w->dilation[i]))
            fail(CV_INVALID_ARGUMENT,
                 "output_padding must be less than the stride or the dilation");
        extents[i] += min64(places - 1, INT32_MAX) * w->stride[i] +
                      min64(w->taps[i] - 1, INT32_MAX) * w->dilation[i] + 1 - 2 * w->before[i];
        if (min64(min64(places, w->taps[i]), extents[i]) < 1 ||
            max64(places, w->taps[i]) > INT32_MAX)
            fail(CV_SHAPE_ERROR, "an input of %s and a weight of %s give no result",
                 shape_text(r->x->shape, r->x->ndim).text,
                 shape_text(r->weight->shape, r->weight->ndim).text);
    }
    return call_failed() ? NULL : transposed(l, r->x, r->weight, extents);
}

static cv_status layer_call(const char *name, int rank, cv_array **result, request r) {
    call_begin(name);
    const cv_array *given = r.x;
    layer l = {{rank}, r.groups};
    cv_dtype dtype;
    if (!operands_read(&r, &dtype, rank) || !window_read(&l.window, &r) || !channels_check(&r))
        return call_end();
    const int64_t outputs = r.transposes ? r.weight->shape[CHANNEL] * r.groups : r.weight->shape[0];
    const cv_array *bias =
        along_axis(parameter_argument(r.bias, "bias", &outputs, 1, r.x), 0, 1 + rank);
    if (call_failed() || (!r.transposes && !sliding_measure(&l.window, r.x)))
        return call_end();
    const cv_array *y = r.transposes ? transposed_as_asked(&l, &r) : convolved(&l, r.x, r.weight);
    /* Whichever layout it has, the rest is done in the one that is asked for. */
    const bool follows = array_is_channels_last(given) && given->ndim == r.x->ndim;
    if (follows) {
        y = channels_to_end(y, given->ndim);
        bias = channels_to_end(bias, given->ndim);
    }
    y = array_cast(bias ? apply2(OP_add, y, bias) : y, dtype);
    if (y && !array_is_contiguous(y, CV_ROW_MAJOR))
        y = array_clone(y, CV_ROW_MAJOR);
    cv_array *laid_out = follows ? channels_from_end(y) : array_view(y);
    if ((y = laid_out))
        laid_out->channels_last = follows;
    return call_return(result, array_named(given->ndim == r.x->ndim ? y : array_select(y, BATCH, 0),
                                           given->names));
}

#define CONVOLUTION_EXPORTS(rank)                                                                 \
    cv_status cv_conv##rank##d(cv_array **result, const cv_array *x, const cv_array *weight,      \
                               const cv_array *bias, const int64_t *stride, int64_t stride_count, \
                               const int64_t *padding, int64_t padding_count,                     \
                               const int64_t *dilation, int64_t dilation_count, int64_t groups) { \
        return layer_call(__func__, rank, result,                                                 \
                          (request){x,                                                            \
                                    weight,                                                       \
                                    bias,                                                         \
                                    {stride, stride_count},                                       \
                                    {padding, padding_count},                                     \
                                    {dilation, dilation_count},                                   \
                                    groups});                                                     \
    }                                                                                             \
    cv_status cv_conv_transpose##rank##d(                                                         \
        cv_array **result, const cv_array *input, const cv_array *weight, const cv_array *bias,   \
        const int64_t *stride, int64_t stride_count, const int64_t *padding,                      \
        int64_t padding_count, const int64_t *output_padding, int64_t output_padding_count,       \
        int64_t groups, const int64_t *dilation, int64_t dilation_count) {                        \
        return layer_call(__func__, rank, result,                                                 \
                          (request){input,                                                        \
                                    weight,                                                       \
                                    bias,                                                         \
                                    {stride, stride_count},                                       \
                                    {padding, padding_count},                                     \
                                    {dilation, dilation_count},                                   \
                                    groups,                                                       \
                                    true,                                                         \
                                    {output_padding, output_padding_count}});                     \
    }
CONVOLUTION_EXPORTS(1)
CONVOLUTION_EXPORTS(2)
CONVOLUTION_EXPORTS(3)
