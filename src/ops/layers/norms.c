/* Normalisation layers. Each is two folds and what lies around them, which the planner joins. */
#include "graph/watch.h"
#include "ops/elementwise/differences.h"
#include "ops/layers/layers.h"
#include "ops/reduce/ranged.h"

#include <float.h>
#include <inttypes.h>

/* ---- deviation * scale * weight + bias, where deviation * scale has a variance of 1 ---- */

/* The rule has the last three as inputs too, which no tape follows. */
enum { X, WEIGHT, BIAS, MEAN, SHIFT, SCALE };

typedef struct normalising {
    uint32_t axes;
    double eps;
    bool in_rows; /* whether one kernel can do it all */
    bool guarded; /* against overflow. Deviations are then halves, which always fit */
    bool narrow;  /* the values had 16 bits, beside which a mean's rounding does not show */
} normalising;

typedef struct moments {
    const cv_array *mean, *variance, *scale;
    const cv_array *shift; /* the deviations' own mean, which the rounding left; or NULL */
} moments;

static normalising normalising_of(const cv_array *x, uint32_t axes, double eps, bool in_rows) {
    return (normalising){axes, eps, in_rows, !dtype_has_headroom(x->dtype),
                         dtype_size(x->dtype) == 2};
}

static cv_array *deviations(const cv_array *x, const cv_array *mean, normalising how) {
    return formula(how.guarded ? "x * 0.5 - m * 0.5" : "x - m", array_widened(x), mean);
}

static const cv_array *mean_of(const cv_array *x, normalising how) {
    return x ? array_mean(x, how.axes, weak_float((double)axes_size(x, how.axes)),
                          dtype_widened(x->dtype))
             : NULL;
}

/* One pass saves a launch and a read where the folds are kernels of their own. It cancels only as
 * far as the first value is an outlier, which float32 has the digits for beside a 16-bit result. */
static moments moments_of(const cv_array *x, normalising how) {
    const cv_array *eps = weak_float(how.guarded ? how.eps / 4 : how.eps), *mean, *shift = NULL;
    mean_square found;
    if (how.narrow && !how.in_rows && array_size(x) > 0) {
        const cv_array *first = array_widened(array_first(x, how.axes)), *step = NULL;
        found = array_spread(&step, deviations(x, first, how), how.axes, eps, how.guarded, true);
        mean = formula(how.guarded ? "(f * 0.5 + s) * 2" : "f + s", first, step);
    } else {
        const cv_array *rough = deviations(x, mean = mean_of(x, how), how);
        if (how.narrow) {
            found = array_mean_square(rough, how.axes, eps, how.guarded);
        } else if (rough && tape_follows(rough)) {
            shift = mean_of(rough, how);
            found = array_mean_square(apply2(OP_sub, rough, shift), how.axes, eps, how.guarded);
        } else {
            found = array_spread(&shift, rough, how.axes, eps, how.guarded, false);
        }
    }
    return (moments){mean, how.guarded ? formula("v * 4", found.value) : found.value,
                     found.inverse_root, shift};
}

/* The weight and the bias may be NULL. */
static cv_array *affine(const cv_array *y, const cv_array *const *of) {
    y = of[WEIGHT] ? apply2(OP_mul, y, of[WEIGHT]) : y;
    return array_cast(of[BIAS] ? apply2(OP_add, y, of[BIAS]) : y, of[X]->dtype);
}

static bool varies_along(const cv_array *parameter, const cv_array *x, uint32_t axes) {
    return parameter && axes_size(parameter, axes >> (x->ndim - parameter->ndim)) > 1;
}

/* Each use gets expressions of its own, since a wide value that two kernels share would be stored.
 */
static cv_array *unit_of(const cv_array *x, moments by, normalising how) {
    const cv_array *rough = deviations(x, by.mean, how);
    return apply2(OP_mul, by.shift ? apply2(OP_sub, rough, by.shift) : rough, by.scale);
}

static cv_array *pull_of(const backward *step, const cv_array *weight) {
    cv_array *g = array_widened(step->gradients[0]);
    return weight ? apply2(OP_mul, g, weight) : g;
}

/* It reads only the input, in its own type, and the gradient. Where the parameters are the same all
 * along the axes, their gradients are the two sums that x's needs. */
static void normalised_rule(const backward *step) {
    const normalising *how = step->options;
    const cv_array *x = step->inputs[X], *weight = step->inputs[WEIGHT];
    const moments by = tape_follows(x) ? moments_of(x, *how)
                                       : (moments){step->inputs[MEAN], NULL, step->inputs[SCALE],
                                                   step->inputs[SHIFT]};
    const bool varies =
        varies_along(weight, x, how->axes) || varies_along(step->inputs[BIAS], x, how->axes);
    const cv_array *pull = pull_of(step, varies ? weight : NULL), *unit = unit_of(x, by, *how);
    const cv_array *sums[] = {array_reduce(OP_add, pull, how->axes),
                              array_reduce(OP_add, apply2(OP_mul, pull, unit), how->axes),
                              array_backed(step->gradients[0])};
    if (call_failed() || (!how->in_rows && !arrays_evaluate_alone(sums, COUNT_OF(sums))))
        return;
    if (!how->in_rows) {
        pull = pull_of(step, varies ? weight : NULL);
        unit = unit_of(x, by, *how);
    }
    const cv_array *slope = how->guarded ? formula("s * 0.5", by.scale) : by.scale;
    step->results[X] = formula("(p - a * k - u * (b * k)) * s", pull, sums[0],
                               weak_float(1 / (double)axes_size(x, how->axes)), unit, sums[1],
                               !varies && weight ? apply2(OP_mul, slope, weight) : slope);
    step->results[WEIGHT] = varies ? pull_of(step, unit_of(x, by, *how)) : sums[1];
    step->results[BIAS] = varies ? pull_of(step, NULL) : sums[0];
}

/* What the gradient needs is stored now, with the kernel that computes it. */
static cv_array *normalised(moments *found, const cv_array *const *of, normalising how) {
    if (call_failed())
        return NULL;
    const bool taped = tape_pause(of, MEAN);
    *found = moments_of(of[X], how);
    const cv_array *mean = found->mean, *scale = found->scale, *shift = found->shift;
    cv_array *y = affine(unit_of(of[X], *found, how), of);
    if (!taped || call_failed())
        return y;
    const cv_array *wanted[] = {mean, scale, array_backed(of[X]), shift ? shift : mean, y};
    const taping step = {normalised_rule, KEEP_INPUTS,
                         INPUTS(of[X], of[WEIGHT], of[BIAS], mean, shift, scale), OPTIONS(how)};
    return wanted[2] && arrays_evaluate(wanted, COUNT_OF(wanted) - !how.in_rows)
               ? tape_resume(y, step)
               : NULL;
}

/* ---- The arguments ---- */

/* The weight and the bias have `ndim` of x's axes, from `axis` on. */
static void parameters_read(const cv_array **of, int axis, int ndim) {
    cv_array like = *of[X];
    like.dtype = dtype_widened(like.dtype);
    for (int i = WEIGHT; i <= BIAS; i++)
        of[i] = along_axis(parameter_argument(of[i], i == BIAS ? "bias" : "weight",
                                              like.shape + axis, ndim, &like),
                           axis + ndim - 1, like.ndim);
}

static cv_array *rows_argument(uint32_t *axes, const cv_array *input, const int64_t *shape,
                               int64_t count) {
    cv_array *x = layer_argument(input, "input");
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
    const cv_array *of[] = {rows_argument(&axes, input, normalized_shape, count), weight, bias};
    if (!of[X])
        return call_end();
    parameters_read(of, of[X]->ndim - (int)count, (int)count);
    const cv_array *y = normalised(&(moments){0}, of, normalising_of(of[X], axes, eps, true));
    return call_return(result, array_named(y, input->names));
}

cv_status cv_rms_norm(cv_array **result, const cv_array *input, const int64_t *normalized_shape,
                      int64_t count, const cv_array *weight, const cv_array *eps) {
    call_begin(__func__);
    uint32_t axes = 0;
    const cv_array *of[] = {rows_argument(&axes, input, normalized_shape, count), weight, NULL};
    const cv_array *x = array_widened(of[X]);
    if (!x)
        return call_end();
    parameters_read(of, x->ndim - (int)count, (int)count);
    eps = eps ? scalar_argument(eps, "eps")
              : weak_float(x->dtype == CV_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    eps = eps && array_is_weak(eps) ? array_real_only(eps) : array_source(eps, x->dtype, x->device);
    const mean_square found = array_mean_square(x, axes, eps, !dtype_has_headroom(of[X]->dtype));
    const cv_array *y = apply2(OP_mul, x, found.inverse_root);
    return call_return(result, array_named(affine(y, of), input->names));
}

static cv_array *channels_argument(const cv_array *input) {
    return array_with_axes(input, "input", SPACE) ? layer_argument(input, "input") : NULL;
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
    const cv_array *of[] = {x, weight, bias};
    parameters_read(of, CHANNEL, 1);
    const cv_array *groups =
        shape_check(shape, 3, CV_FLOAT64) ? array_reshape(array_widened(x), shape, 3) : NULL;
    const cv_array *y = normalised(&(moments){0}, (const cv_array *[]){groups, NULL, NULL},
                                   normalising_of(x, axis_bit(2), eps, true));
    return call_return(result,
                       array_named(affine(array_reshape(y, x->shape, x->ndim), of), input->names));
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
    const cv_array *of[] = {x, weight, bias}, *running[] = {running_mean, running_var}, *each[2];
    static const char *const names[] = {"running_mean", "running_var"};
    parameters_read(of, channels, 1);
    /* A reader that outlived the update would have the old values copied. */
    const temporaries_mark mark = temporaries_now();
    for (int i = 0; i < 2; i++)
        each[i] = along_axis(
            parameter_argument(running[i], names[i], x->shape + channels, 1, array_widened(x)),
            channels, x->ndim);
    if (training)
        temporaries_release(mark, NULL);
    if (!running_mean != !running_var || (!training && !running_mean))
        fail(CV_INVALID_ARGUMENT,
             "running_mean and running_var go together, and are needed unless training");
    else if (training && axes_size(x, axes) < 2)
        fail(CV_SHAPE_ERROR,
             "training needs more than one value for each channel, but the shape is %s",
             shape_text(input->shape, input->ndim).text);
    if (call_failed())
        return call_end();
    moments batch = {0};
    const normalising how = normalising_of(x, axes, eps, false);
    const cv_array *y =
        training ? normalised(&batch, of, how)
                 : affine(formula(how.guarded ? "d * (rsqrt(v + e) * 2)" : "d * rsqrt(v + e)",
                                  deviations(x, each[0], how), each[1], weak_float(eps)),
                          of);
    if (y && training && running_mean)
        running_update(running, batch, (double)axes_size(x, axes), momentum);
    return call_return(result, array_named(channels_leave(y, input), input->names));
}
