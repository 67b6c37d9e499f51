/* Normalisation layers. Each is two folds and what lies around them, which the planner joins. */
#include "graph/watch.h"
#include "ops/layers/layers.h"

#include <float.h>
#include <inttypes.h>

static cv_array *mean_over(const cv_array *x, uint32_t axes) {
    return x ? apply2(OP_div, array_reduce(OP_add, x, axes), weak_float((double)axes_size(x, axes)))
             : NULL;
}

typedef struct moments {
    const cv_array *mean, *variance;
} moments;

static cv_array *standardised(moments *found, const cv_array *x, uint32_t axes, double eps) {
    found->mean = mean_over(x, axes);
    const cv_array *deviation = apply2(OP_sub, x, found->mean);
    found->variance = mean_over(apply1(OP_square, deviation), axes);
    return formula("d * rsqrt(v + e)", deviation, found->variance, weak_float(eps));
}

/* In the input's type. The weight and the bias have `ndim` of y's axes, from `axis` on. */
static cv_array *affine(const cv_array *y, const cv_array *input, const cv_array *weight,
                        const cv_array *bias, int axis, int ndim) {
    const cv_array *given[] = {weight, bias};
    for (int i = 0; i < 2 && y; i++)
        if (given[i])
            y = apply2(i ? OP_add : OP_mul, y,
                       along_axis(parameter_argument(given[i], i ? "bias" : "weight",
                                                     y->shape + axis, ndim, y),
                                  axis + ndim - 1, y->ndim));
    return array_cast(y, dtype_inexact(input->dtype));
}

static cv_status affine_return(cv_array **result, const cv_array *y, const cv_array *input,
                               const cv_array *weight, const cv_array *bias, int axis, int ndim) {
    return call_return(result,
                       array_named(affine(y, input, weight, bias, axis, ndim), input->names));
}

static cv_array *rows_argument(uint32_t *axes, const cv_array *input, const int64_t *shape,
                               int64_t count) {
    cv_array *x = array_widened(layer_argument(input, "input"));
    if (!x || !list_check(shape, count, CV_MAX_DIMS, "normalized_shape"))
        return NULL;
    if (count == 0 || count > x->ndim ||
        !extents_equal(shape, x->shape + x->ndim - count, (int)count)) {
        fail(CV_SHAPE_ERROR, "the input's shape, %s, does not end in %s",
             shape_text(x->shape, x->ndim).text, shape_text(shape, count).text);
        return NULL;
    }
    *axes = all_axes(x->ndim) & ~all_axes(x->ndim - (int)count);
    return x;
}

cv_status cv_layer_norm(cv_array **result, const cv_array *input, const int64_t *normalized_shape,
                        int64_t count, const cv_array *weight, const cv_array *bias, double eps) {
    call_begin(__func__);
    uint32_t axes = 0;
    const cv_array *x = rows_argument(&axes, input, normalized_shape, count);
    return x ? affine_return(result, standardised(&(moments){0}, x, axes, eps), input, weight, bias,
                             x->ndim - (int)count, (int)count)
             : call_end();
}

cv_status cv_rms_norm(cv_array **result, const cv_array *input, const int64_t *normalized_shape,
                      int64_t count, const cv_array *weight, const cv_array *eps) {
    call_begin(__func__);
    uint32_t axes = 0;
    const cv_array *x = rows_argument(&axes, input, normalized_shape, count);
    if (!x)
        return call_end();
    eps = eps ? scalar_argument(eps, "eps")
              : weak_float(x->dtype == CV_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    const cv_array *y = formula("x * rsqrt(m + e)", x, mean_over(apply1(OP_square, x), axes),
                                array_source(eps, x->dtype, x->device));
    return affine_return(result, y, input, weight, NULL, x->ndim - (int)count, (int)count);
}

static cv_array *channels_argument(const cv_array *input) {
    return array_with_axes(input, "input", SPACE) ? array_widened(layer_argument(input, "input"))
                                                  : NULL;
}

cv_status cv_group_norm(cv_array **result, const cv_array *input, int64_t num_groups,
                        const cv_array *weight, const cv_array *bias, double eps) {
    call_begin(__func__);
    const cv_array *x = channels_argument(input);
    if (x && (num_groups < 1 || x->shape[CHANNEL] % num_groups != 0))
        fail(CV_INVALID_ARGUMENT, "%" PRId64 " channels do not divide into %" PRId64 " groups",
             x->shape[CHANNEL], num_groups);
    if (!x || call_failed())
        return call_end();
    const int64_t shape[] = {x->shape[BATCH], num_groups,
                             shape_size(x->shape + CHANNEL, x->ndim - CHANNEL) / num_groups};
    const cv_array *y =
        shape_check(shape, 3, x->dtype)
            ? standardised(&(moments){0}, array_reshape(x, shape, 3), axis_bit(2), eps)
            : NULL;
    return affine_return(result, array_reshape(y, x->shape, x->ndim), input, weight, bias, CHANNEL,
                         1);
}

/* The running variance is the unbiased one. No gradient passes through either. */
static void running_update(const cv_array *const running[2], moments batch, double count,
                           double momentum) {
    const cv_array *news[] = {batch.mean, NULL};
    watcher_pause(1);
    news[1] = apply2(OP_mul, batch.variance, weak_float(count / (count - 1)));
    for (int i = 0; i < 2; i++)
        news[i] =
            formula("(1 - m) * r + m * b", weak_float(momentum), running[i], array_ravel(news[i]));
    watcher_pause(-1);
    if (!call_failed())
        array_assign_all(running, news, 2);
}

cv_status cv_batch_norm(cv_array **result, const cv_array *input, const cv_array *running_mean,
                        const cv_array *running_var, const cv_array *weight, const cv_array *bias,
                        bool training, double momentum, double eps) {
    call_begin(__func__);
    const cv_array *x = require((void *)result, "result") && array_with_axes(input, "input", SPACE)
                            ? channels_argument(channels_enter(input))
                            : NULL;
    if (!x)
        return call_end();
    const int channels = array_is_channels_last(input) ? x->ndim - 1 : CHANNEL;
    const uint32_t axes = all_axes(x->ndim) & ~axis_bit(channels);
    const cv_array *given[] = {running_mean, running_var, weight, bias}, *each[4];
    static const char *const names[] = {"running_mean", "running_var", "weight", "bias"};
    for (int i = 0; i < 4; i++)
        each[i] = along_axis(parameter_argument(given[i], names[i], x->shape + channels, 1, x),
                             channels, x->ndim);
    if (!running_mean != !running_var || (!training && !running_mean))
        fail(CV_INVALID_ARGUMENT,
             "running_mean and running_var go together, and are needed unless training");
    else if (training && axes_size(x, axes) < 2)
        fail(CV_SHAPE_ERROR,
             "training needs more than one value for each channel, but the shape is %s",
             shape_text(input->shape, input->ndim).text);
    if (call_failed())
        return call_end();
    moments batch;
    const cv_array *y =
        training ? standardised(&batch, x, axes, eps)
                 : formula("(x - m) * rsqrt(v + e)", x, each[0], each[1], weak_float(eps));
    if (training && running_mean)
        running_update(given, batch, (double)axes_size(x, axes), momentum);
    y = channels_leave(affine(y, input, weight, bias, channels, 1), input);
    return call_return(result, array_named(y, input->names));
}
