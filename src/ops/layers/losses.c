#include "ops/elementwise/differences.h"
#include "ops/index/take.h"
#include "ops/layers/layers.h"
#include "ops/reduce/ranged.h"

static bool reduction_check(cv_reduction reduction) {
    return (unsigned)reduction <= CV_REDUCTION_NONE ||
           fail(CV_INVALID_ARGUMENT, "%d is not a reduction", (int)reduction);
}

static cv_array *without_axes(const cv_array *x) {
    return x ? array_drop_axes(x, all_axes(x->ndim)) : NULL;
}

static cv_array *total(const cv_array *x) {
    return x ? without_axes(array_reduce(OP_add, x, all_axes(x->ndim))) : NULL;
}

/* A mean divides by the sum of `shares`, or with NULL by the count. */
static cv_array *reduced(const cv_array *losses, const cv_array *shares, cv_reduction reduction,
                         cv_dtype dtype) {
    if (losses && reduction == CV_REDUCTION_MEAN)
        losses = without_axes(array_mean(
            losses, all_axes(losses->ndim),
            shares ? total(shares) : weak_float((double)array_size(losses)), losses->dtype));
    return array_cast(reduction == CV_REDUCTION_SUM ? total(losses) : losses, dtype);
}

cv_status cv_mse_loss(cv_array **result, const cv_array *input, const cv_array *target,
                      cv_reduction reduction) {
    call_begin(__func__);
    cv_dtype dtype;
    if (!(input = array_real_only(array_argument(input, "input"))) ||
        !array_require(target, "target") || !array_real_only(target) ||
        !reduction_check(reduction) ||
        !operands_agree(&dtype, NULL, (const cv_array *[]){input, target}, 2))
        return call_end();
    if (target->ndim > 0 && !array_same_shape(input, target))
        fail(CV_SHAPE_ERROR, "the input has the shape %s, but the target %s",
             shape_text(input->shape, input->ndim).text,
             shape_text(target->shape, target->ndim).text);
    const cv_array *gaps = call_failed() ? NULL : array_difference(input, target);
    if (!gaps || reduction != CV_REDUCTION_MEAN)
        return call_return(result,
                           reduced(apply1(OP_square, gaps), NULL, reduction, dtype_inexact(dtype)));
    const mean_square mean =
        array_mean_square(gaps, all_axes(gaps->ndim), NULL, !dtype_has_headroom(dtype));
    return call_return(result, array_cast(without_axes(mean.value), dtype_inexact(dtype)));
}

static cv_array *class_sum(const cv_array *x, int axis) {
    return array_drop_axes(array_reduce(OP_add, x, axis_bit(axis)), axis_bit(axis));
}

/* ---- The logarithm of each label's chance. `places` are the labels from 0, with the classes'
 * axis. */

enum { LOGITS, PLACES, PEAK, LOGARITHM };

/* A comparison, unlike the gather, needs no scatter for its gradient. */
static void label_rule(const backward *step) {
    const int axis = *(const int *)step->options;
    const cv_array *x = array_widened(step->inputs[LOGITS]), *places = step->inputs[PLACES];
    const cv_array *chances =
        tape_follows(x) ? array_softmax(x, axis, false)
                        : formula("exp(x - p - l)", x, step->inputs[PEAK], step->inputs[LOGARITHM]);
    if (x)
        step->results[LOGITS] =
            formula("g * (where(k == l, 1, 0) - c)", step->gradients[0],
                    array_positions(x, axis_bit(axis), 0, places->dtype), places, chances);
}

static cv_array *label_logarithms(const cv_array *logits, const cv_array *places, int axis) {
    const bool taped = tape_pause(INPUTS(logits));
    const cv_array *peak = NULL, *logarithm = NULL;
    if (!(logits = array_stored(logits)) || !places ||
        !array_log_sum(&peak, &logarithm, logits, axis))
        return NULL;
    cv_array *y = formula("x - p - l", array_widened(array_take_along(logits, axis, places)), peak,
                          logarithm);
    const taping step = {label_rule, KEEP_INPUTS, INPUTS(logits, places, peak, logarithm),
                         OPTIONS(axis)};
    return !taped                                             ? y
           : y && arrays_evaluate(INPUTS(peak, logarithm, y)) ? tape_resume(y, step)
                                                              : NULL;
}

static cv_array *label_losses(const cv_array **shares, const cv_array *x, const cv_array *weight,
                              const cv_array *labels, int axis, int64_t ignored, double smoothing,
                              int32_t origin) {
    const int64_t classes = x->shape[axis];
    const cv_dtype wide = dtype_widened(x->dtype);
    const cv_array *counted = apply2(OP_ne, labels, weak_int(ignored));
    if (!positions_require(labels,
                           formula("c & (l < o | l >= e)", counted, labels, weak_int(origin),
                                   weak_int(classes + origin)),
                           (position_range){classes, origin}, "label"))
        return NULL;
    *shares = array_cast(counted, wide);
    if (classes == 0)
        return (cv_array *)*shares;
    const cv_array *places =
        positions_bounded(labels, classes, CV_BOUNDS_CLIP, origin, counter_dtype(classes));
    if (weight)
        *shares =
            formula("where(c, w, 0)", counted, array_take_or(array_ravel(weight), 0, places, NULL));
    const cv_array *own =
        label_logarithms(x, array_backed(array_insert_axis(places, axis, 1)), axis);
    const cv_array *losses =
        formula("where(c, -o * s, 0)", counted, array_drop_axes(own, axis_bit(axis)), *shares);
    if (smoothing == 0)
        return (cv_array *)losses;
    const cv_array *all = array_softmax(array_widened(x), axis, true);
    return formula("(1 - s) * l - where(c, a, 0) * (s / n)", weak_float(smoothing), losses, counted,
                   class_sum(weight ? apply2(OP_mul, all, weight) : all, axis), weak_int(classes));
}

cv_status cv_cross_entropy(cv_array **result, const cv_array *input, const cv_array *target,
                           const cv_array *weight, int64_t ignore_index, cv_reduction reduction,
                           double label_smoothing, int32_t origin) {
    call_begin(__func__);
    const cv_array *x = array_with_axes(input, "input", 1) ? layer_argument(input, "input") : NULL;
    if (!(label_smoothing >= 0 && label_smoothing <= 1))
        fail(CV_INVALID_ARGUMENT, "label_smoothing must be from 0 to 1, not %g", label_smoothing);
    if (!x || call_failed() || !array_require(target, "target") || !reduction_check(reduction) ||
        !origin_check(origin))
        return call_end();
    const int axis = x->ndim > 1;
    const bool labelled = dtype_is_integer(target->dtype);
    const cv_array *wide = array_widened(x), *shares = NULL;
    const cv_array *like = labelled ? array_drop_axes(x, axis_bit(axis)) : x;
    weight =
        along_axis(parameter_argument(weight, "weight", x->shape + axis, 1, wide), axis, x->ndim);
    if (labelled && reduction == CV_REDUCTION_MEAN)
        weight = array_moderated(weight);
    if (like && !array_same_shape(target, like))
        fail(CV_SHAPE_ERROR, "logits of shape %s need %s of shape %s, not %s",
             shape_text(x->shape, x->ndim).text, labelled ? "labels" : "probabilities",
             shape_text(like->shape, like->ndim).text,
             shape_text(target->shape, target->ndim).text);
    if (!wide || call_failed() ||
        !(target = array_named(array_source(array_real_only(target),
                                            labelled ? target->dtype : wide->dtype, x->device),
                               NULL)))
        return call_end();
    const cv_array *losses =
        labelled
            ? label_losses(&shares, x, weight, target, axis, ignore_index, label_smoothing, origin)
            : class_sum(formula("-(t * (1 - s) + s / n) * l * w", target,
                                weak_float(label_smoothing), weak_int(x->shape[axis]),
                                array_softmax(wide, axis, true), weight ? weight : weak_int(1)),
                        axis);
    return call_return(result, reduced(losses, shares, reduction, x->dtype));
}
