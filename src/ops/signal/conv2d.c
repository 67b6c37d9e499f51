/* conv2d as matrix products: the weights times the input's patches, laid out as columns. */
#include "ops/ops.h"

#include <inttypes.h>

enum { BATCH, CHANNEL, HEIGHT, WIDTH, AXES };

/* The columns repeat each value for every tap, so they are made for a part of the result at a time.
 */
enum { COLUMN_BYTES = 64 << 20 };

typedef struct layer {
    cv_array *x, *weight, *bias; /* x has a batch axis */
    int64_t stride[2], padding[2], dilation[2], groups;
    int64_t shape[AXES]; /* of the result */
} layer;

static bool pair_read(int64_t *pair, const int64_t *list, int64_t count, int64_t least,
                      const char *name) {
    if (!list_check(list, count, 2, name))
        return false;
    for (int i = 0; i < 2; i++) {
        pair[i] = count == 0 ? least : list[i % count];
        if (pair[i] < least || pair[i] > INT32_MAX)
            return fail(CV_INVALID_ARGUMENT,
                        "%s must be from %" PRId64 " to 2^31 - 1, not %" PRId64, name, least,
                        pair[i]);
    }
    return true;
}

static bool channels_check(const layer *l) {
    const int64_t *weight = l->weight->shape, channels = l->x->shape[CHANNEL];
    if (l->groups < 1 || weight[0] % l->groups != 0)
        return fail(CV_INVALID_ARGUMENT,
                    "%" PRId64 " outputs do not divide into %" PRId64 " groups", weight[0],
                    l->groups);
    if (channels % l->groups != 0 || channels / l->groups != weight[CHANNEL])
        return fail(CV_SHAPE_ERROR,
                    "x has %" PRId64 " channels, but the weight, %s, takes %" PRId64
                    " in each of %" PRId64 " groups",
                    channels, shape_text(weight, AXES).text, weight[CHANNEL], l->groups);
    if (l->bias && (l->bias->ndim != 1 || l->bias->shape[0] != weight[0]))
        return fail(CV_SHAPE_ERROR, "the bias must have the shape (%" PRId64 "), not %s", weight[0],
                    shape_text(l->bias->shape, l->bias->ndim).text);
    return true;
}

static bool layer_measure(layer *l) {
    l->shape[BATCH] = l->x->shape[BATCH];
    l->shape[CHANNEL] = l->weight->shape[0];
    for (int i = 0; i < 2; i++) {
        int64_t taps = l->weight->shape[HEIGHT + i], extent, reach;
        if (taps < 1 || !add_checked(&extent, l->x->shape[HEIGHT + i], 2 * l->padding[i]) ||
            !multiply_checked(&reach, taps - 1, l->dilation[i]) || reach >= extent)
            return fail(
                CV_SHAPE_ERROR, "the taps of the weight, %s, do not fit in the padded x, %s",
                shape_text(l->weight->shape, AXES).text, shape_text(l->x->shape + HEIGHT, 2).text);
        l->shape[HEIGHT + i] = (extent - reach - 1) / l->stride[i] + 1;
    }
    return true;
}

/* A view of the padded input as (batch, channel, tap row, tap column, row, column). */
static cv_array *patches_of(const layer *l) {
    int64_t widths[CV_MAX_DIMS] = {0, 0, l->padding[0], l->padding[1]};
    bool pads = l->padding[0] || l->padding[1];
    cv_array *x =
        array_stored(pads ? array_pad(l->x, widths, widths, CV_PAD_CONSTANT, NULL) : l->x);
    cv_array *patches = array_view(x);
    if (!patches)
        return NULL;
    patches->ndim = AXES + 2;
    for (int i = 0; i < 2; i++) {
        int64_t taps = l->weight->shape[HEIGHT + i], places = l->shape[HEIGHT + i];
        patches->shape[HEIGHT + i] = taps;
        patches->strides[HEIGHT + i] = taps > 1 ? x->strides[HEIGHT + i] * l->dilation[i] : 0;
        patches->shape[AXES + i] = places;
        patches->strides[AXES + i] = places > 1 ? x->strides[HEIGHT + i] * l->stride[i] : 0;
    }
    return patches;
}

/* `weights` is (groups, outputs in a group, inputs and taps of a group). */
static bool part_compute(const cv_array *part, const cv_array *patches, const cv_array *weights,
                         const cv_array *bias) {
    if (!part || !patches)
        return false;
    int64_t shape[] = {part->shape[BATCH], weights->shape[0], weights->shape[2],
                       part->shape[HEIGHT] * part->shape[WIDTH]};
    cv_array *sums = array_matmul(weights, array_reshape(patches, shape, COUNT_OF(shape)));
    sums = array_reshape(sums, part->shape, AXES);
    cv_array *value = bias ? apply2(OP_add, sums, bias) : sums;
    return value && array_assign(part, value, NULL);
}

static cv_array *layer_run(const layer *l) {
    cv_dtype dtype = l->x->dtype;
    cv_array *result = array_new(l->shape, AXES, dtype, CV_ROW_MAJOR, l->x->device);
    if (!result || array_size(result) == 0)
        return result;
    int64_t depth = shape_size(l->weight->shape + CHANNEL, AXES - CHANNEL);
    int64_t weight_shape[] = {l->groups, l->shape[CHANNEL] / l->groups, depth};
    cv_array *weights =
        array_stored(array_reshape(l->weight, weight_shape, COUNT_OF(weight_shape)));
    cv_array *bias = array_insert_axis(array_insert_axis(l->bias, 1, 1), 1, 1);
    cv_array *patches = patches_of(l);
    if (call_failed())
        return NULL;
    int64_t columns =
        COLUMN_BYTES / dtype_size(dtype) / max64(depth * l->groups, l->shape[CHANNEL]);
    int64_t rows = max64(columns / l->shape[WIDTH], 1), images = max64(rows / l->shape[HEIGHT], 1);
    temporaries_mark mark = temporaries_now();
    for (int64_t image = 0; image < l->shape[BATCH]; image += images) {
        for (int64_t row = 0; row < l->shape[HEIGHT]; row += rows) {
            int64_t count = min64(images, l->shape[BATCH] - image);
            int64_t height = min64(rows, l->shape[HEIGHT] - row);
            if (!part_compute(
                    array_narrow(array_narrow(result, BATCH, image, count), HEIGHT, row, height),
                    array_narrow(array_narrow(patches, BATCH, image, count), AXES, row, height),
                    weights, bias))
                return NULL;
            temporaries_release(mark, NULL);
        }
    }
    return result;
}

static bool operands_read(layer *l, const cv_array *x, const cv_array *weight,
                          const cv_array *bias) {
    cv_dtype dtype;
    device *where;
    if (!array_require(x, "x") || !array_require(weight, "weight") ||
        !operands_agree(&dtype, &where, (const cv_array *[]){x, weight, bias}, bias ? 3 : 2))
        return false;
    if (weight->ndim != AXES || (x->ndim != AXES && x->ndim != AXES - 1))
        return fail(
            CV_SHAPE_ERROR, "x must have 3 or 4 axes and the weight 4, but they are %s and %s",
            shape_text(x->shape, x->ndim).text, shape_text(weight->shape, weight->ndim).text);
    dtype = dtype_inexact(dtype);
    l->x = array_named(array_cast(x->ndim == AXES ? x : array_insert_axis(x, 0, 1), dtype), NULL);
    l->weight = array_named(array_cast(weight, dtype), NULL);
    l->bias = array_named(array_cast(bias, dtype), NULL);
    return !call_failed();
}

cv_status cv_conv2d(cv_array **result, const cv_array *x, const cv_array *weight,
                    const cv_array *bias, const int64_t *stride, int64_t stride_count,
                    const int64_t *padding, int64_t padding_count, const int64_t *dilation,
                    int64_t dilation_count, int64_t groups) {
    call_begin(__func__);
    layer l = {.groups = groups};
    if (!operands_read(&l, x, weight, bias) ||
        !pair_read(l.stride, stride, stride_count, 1, "stride") ||
        !pair_read(l.padding, padding, padding_count, 0, "padding") ||
        !pair_read(l.dilation, dilation, dilation_count, 1, "dilation") || !channels_check(&l) ||
        !layer_measure(&l))
        return call_end();
    cv_array *value = layer_run(&l);
    return call_return(
        result, array_named(x->ndim == AXES ? value : array_select(value, BATCH, 0), x->names));
}
