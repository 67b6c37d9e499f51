/* Activations, linear layers and embeddings. */
#include "ops/index/take.h"
#include "ops/layers/layers.h"

static cv_array *silu(const cv_array *x) {
    return x ? array_cast(formula("x * sigmoid(x)", array_widened(x)), dtype_inexact(x->dtype))
             : NULL;
}

cv_status cv_silu(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    x = array_real_only(array_argument(x, "x"));
    return call_return(result, channels_leave(silu(channels_enter(x)), x));
}

cv_status cv_leaky_relu(cv_array **result, const cv_array *x, double negative_slope) {
    call_begin(__func__);
    x = array_real_only(array_argument(x, "x"));
    const cv_array *y =
        formula("where(x > 0, x, x * s)", channels_enter(x), weak_float(negative_slope));
    return call_return(result, channels_leave(y, x));
}

cv_status cv_softplus(cv_array **result, const cv_array *x, double beta, double threshold) {
    call_begin(__func__);
    if (!(x = array_real_only(array_argument(x, "x"))))
        return call_end();
    const cv_array *y =
        formula("where(x * b > t, x, logaddexp(x * b, 0) / b)", array_widened(channels_enter(x)),
                weak_float(beta), weak_float(threshold));
    return call_return(result, channels_leave(array_cast(y, dtype_inexact(x->dtype)), x));
}

cv_array *array_dropout(const cv_array *x, double p) {
    if (!(p >= 0 && p <= 1))
        fail(CV_INVALID_ARGUMENT, "the chance to drop must be from 0 to 1, not %g", p);
    if (!x || call_failed() || p == 0)
        return call_failed() ? NULL : (cv_array *)x;
    return formula("where(u < p, 0, x * s)",
                   array_uniform(x->shape, x->ndim, CV_FLOAT32, x->device), weak_float(p), x,
                   weak_float(p < 1 ? 1 / (1 - p) : 0));
}

cv_status cv_dropout(cv_array **result, const cv_array *x, double p, bool training) {
    call_begin(__func__);
    if (!require((void *)result, "result") || !(x = array_argument(x, "x")))
        return call_end();
    const cv_array *y = array_dropout(array_cast(x, dtype_inexact(x->dtype)),
                                      training || !(p >= 0 && p <= 1) ? p : 0);
    return call_return(result, y == x ? array_clone(x, CV_ROW_MAJOR) : y);
}

/* It leaves the activation that is still to do. GELU's gradient needs what came before it. */
static cv_array *in_one_kernel(cv_activation *activation, const cv_array *input,
                               const cv_array *weight, const cv_array *bias) {
    if (input->dtype != weight->dtype || input->device != weight->device ||
        !dtype_is_inexact(input->dtype))
        return NULL;
    const bool followed = tape_follows(input) || tape_follows(weight) || tape_follows(bias);
    const bool joins =
        *activation == CV_ACTIVATION_RELU || (*activation == CV_ACTIVATION_GELU_TANH && !followed);
    cv_array *y = array_biased_product(input, array_transpose(weight, 0, 1),
                                       parameter_argument(bias, "bias", weight->shape, 1, input),
                                       joins ? *activation : CV_ACTIVATION_NONE);
    if (y && joins)
        *activation = CV_ACTIVATION_NONE;
    return y;
}

static cv_array *in_two_steps(const cv_array *input, const cv_array *weight, const cv_array *bias) {
    cv_dtype due;
    const cv_array *y = array_unrounded_matmul(&due, input, array_transpose(weight, 0, 1));
    return y ? array_cast(
                   apply2(OP_add, y,
                          parameter_argument(bias, "bias", weight->shape, 1, array_cast(y, due))),
                   due)
             : NULL;
}

cv_status cv_linear(cv_array **result, const cv_array *input, const cv_array *weight,
                    const cv_array *bias, cv_activation activation) {
    static const operation functions[] = {[CV_ACTIVATION_RELU] = OP_relu,
                                          [CV_ACTIVATION_GELU] = OP_gelu,
                                          [CV_ACTIVATION_GELU_TANH] = OP_gelu_tanh,
                                          [CV_ACTIVATION_SIGMOID] = OP_sigmoid,
                                          [CV_ACTIVATION_TANH] = OP_tanh};
    call_begin(__func__);
    if ((unsigned)activation > CV_ACTIVATION_TANH)
        fail(CV_INVALID_ARGUMENT, "%d is not an activation", (int)activation);
    if (call_failed() || !array_with_axes(input, "input", 1) || !array_of_ndim(weight, "weight", 2))
        return call_end();
    if (input->shape[input->ndim - 1] != weight->shape[1]) {
        fail(CV_SHAPE_ERROR,
             "an input of %s does not fit a weight of %s, which is (outputs, inputs)",
             shape_text(input->shape, input->ndim).text, shape_text(weight->shape, 2).text);
        return call_end();
    }
    const cv_array *y = bias ? in_one_kernel(&activation, input, weight, bias) : NULL;
    if (!y && !call_failed())
        y = bias ? in_two_steps(input, weight, bias)
                 : array_matmul(input, array_transpose(weight, 0, 1));
    return call_return(result, activation == CV_ACTIVATION_NONE ? y
                               : activation == CV_ACTIVATION_SILU
                                   ? silu(y)
                                   : apply1(functions[activation], y));
}

cv_status cv_embedding(cv_array **result, const cv_array *input, const cv_array *weight,
                       const cv_array *padding_idx, int32_t origin) {
    call_begin(__func__);
    if (!array_require(input, "input") || !array_integer_only(input, "input") ||
        !array_of_ndim(weight, "weight", 2) || !origin_check(origin) ||
        (padding_idx &&
         !array_integer_only(scalar_argument(padding_idx, "padding_idx"), "padding_idx")))
        return call_end();
    const int64_t rows = weight->shape[0];
    const cv_array *ids = array_named(array_source(input, input->dtype, weight->device), NULL);
    const cv_array *outside =
        formula("i < o | i >= e", ids, weak_int(origin), weak_int(rows + origin));
    if (!positions_require(ids, outside, (position_range){rows, origin}, "id") ||
        !(ids = positions_bounded(ids, rows, CV_BOUNDS_CLIP, origin, counter_dtype(rows))))
        return call_end();
    const cv_array *y = array_backed(array_take_or(weight, 0, ids, NULL));
    if (padding_idx && tape_pause(INPUTS(y))) {
        const cv_array *fixed = array_clone(y, CV_ROW_MAJOR);
        tape_unpause();
        const cv_array *row = positions_check(array_source(padding_idx, CV_INT64, weight->device),
                                              rows, origin, CV_INT64);
        y = formula("where(i == p, f, y)", array_insert_axis(ids, ids->ndim, 1), row, fixed, y);
    }
    return call_return(result, y);
}
