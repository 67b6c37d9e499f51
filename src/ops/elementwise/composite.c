/* The element-wise operations that have options, as expressions of those in the table. */
#include "ops/create/whole.h"
#include "ops/formula.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { MAX_GAMMA_DIMENSION = 1024 };

/* At a bound all of the gradient is x's, where maximum and minimum would share it. */
static void clamp_rule(const backward *step) {
    static const char *const rules[] = {"where(x >= l & x <= h, g, 0)",
                                        "where(x < l & l < h, g, 0)", "where(x > h | h < l, g, 0)"};
    const cv_array *g = step->gradients[0], *low = step->inputs[1], *high = step->inputs[2];
    const cv_array *values[] = {
        step->inputs[0], array_operand(low ? low : weak_float(-INFINITY), g->dtype, g->device),
        array_operand(high ? high : weak_float(INFINITY), g->dtype, g->device), g};
    for (int i = 0; i < 3; i++)
        step->results[i] = step->wanted[i] ? formula_of(rules[i], "xlhg", values) : NULL;
}

static cv_array *clamp(const cv_array *x, const cv_array *low, const cv_array *high) {
    const cv_array *operands[] = {x, low ? low : x, high ? high : x};
    cv_dtype dtype;
    device *where;
    if (!array_require(x, "x") || !operands_agree(&dtype, &where, operands, 3))
        return NULL;
    const bool taped = tape_pause(INPUTS(x, low, high));
    cv_array *value = array_operand(x, dtype, where);
    value = low && high ? apply3(OP_clamp, value, low, high)
            : low       ? apply2(OP_maximum, value, low)
            : high      ? apply2(OP_minimum, value, high)
                        : array_clone(value, CV_ROW_MAJOR);
    return taped ? tape_resume(value, (taping){clamp_rule, KEEP_INPUTS, INPUTS(x, low, high)})
                 : value;
}

cv_status cv_clamp(cv_array **result, const cv_array *x, const cv_array *low,
                   const cv_array *high) {
    call_begin(__func__);
    return call_return(result, clamp(x, low, high));
}

static double largest_finite(cv_dtype dtype) {
    switch (dtype) {
    case CV_FLOAT16: return 0x1.ffcp15;
    case CV_BFLOAT16: return 0x1.fep127;
    case CV_FLOAT32: return FLT_MAX;
    default: return DBL_MAX;
    }
}

static cv_array *nan_to_num(const cv_array *x, const cv_array *const given[3]) {
    if (!x || !dtype_is_inexact(x->dtype))
        return array_clone(x, CV_ROW_MAJOR);
    if (dtype_is_complex(x->dtype))
        return apply2(OP_complex, nan_to_num(apply1(OP_real, x), given),
                      nan_to_num(apply1(OP_imag, x), given));
    const double defaults[] = {0, largest_finite(x->dtype), -largest_finite(x->dtype)};
    const cv_array *const tests[] = {apply1(OP_isnan, x), apply2(OP_eq, x, weak_float(INFINITY)),
                                     apply2(OP_eq, x, weak_float(-INFINITY))};
    cv_array *value = (cv_array *)x;
    for (int i = 0; i < 3; i++) {
        const cv_array *replacement = given[i] ? given[i] : weak_float(defaults[i]);
        value = apply3(OP_where, tests[i], array_source(replacement, x->dtype, x->device), value);
    }
    return value;
}

cv_status cv_nan_to_num(cv_array **result, const cv_array *x, const cv_array *nan,
                        const cv_array *posinf, const cv_array *neginf) {
    call_begin(__func__);
    const cv_array *const given[] = {nan, posinf, neginf};
    return call_return(result, nan_to_num(array_argument(x, "x"), given));
}

/* To a multiple of 10^places, with halves to the even one. It wraps, as integers do. */
static cv_array *integers_rounded(const cv_array *x, uint64_t places) {
    enum { MOST_PLACES = 19 };
    if (places > MOST_PLACES)
        return apply2(OP_mul, x, weak_int(0));
    uint64_t unit = 1;
    while (places-- > 0)
        unit *= 10;
    const cv_array *size =
        array_cast(apply1(OP_abs, array_cast(x, dtype_summed(x->dtype))), CV_UINT64);
    const cv_array *units = apply2(OP_trunc_divide, size, weak_uint(unit));
    const cv_array *rest = apply2(OP_sub, size, apply2(OP_mul, units, weak_uint(unit)));
    const cv_array *odd = apply2(OP_bitwise_and, units, weak_int(1));
    const cv_array *up = apply2(OP_gt, apply2(OP_add, rest, odd), weak_uint(unit / 2));
    const cv_array *rounded = apply2(OP_mul, apply2(OP_add, units, up), weak_uint(unit));
    return array_cast(apply3(OP_where, apply1(OP_signbit, x), apply1(OP_neg, rounded), rounded),
                      x->dtype);
}

static cv_array *round_decimals(const cv_array *x, int64_t decimals) {
    if (x && decimals < 0 && dtype_is_integer(x->dtype))
        return integers_rounded(x, 0 - (uint64_t)decimals);
    if (!x || !dtype_is_inexact(x->dtype))
        return array_clone(x, CV_ROW_MAJOR);
    if (dtype_is_complex(x->dtype))
        return apply2(OP_complex, round_decimals(apply1(OP_real, x), decimals),
                      round_decimals(apply1(OP_imag, x), decimals));
    cv_array *wide = array_cast(x, dtype_widened(x->dtype));
    cv_array *scale = weak_float(pow(10, fabs((double)decimals)));
    cv_array *units = apply1(OP_round, apply2(decimals < 0 ? OP_div : OP_mul, wide, scale));
    cv_array *rounded = apply2(decimals < 0 ? OP_mul : OP_div, units, scale);
    /* The scale, or the scaled value, may overflow. */
    rounded = apply3(OP_where, apply2(OP_eq, units, weak_int(0)), units, rounded);
    return array_cast(apply3(OP_where, apply1(OP_isfinite, units), rounded, wide), x->dtype);
}

cv_status cv_round_decimals(cv_array **result, const cv_array *x, int64_t decimals) {
    call_begin(__func__);
    return call_return(result, round_decimals(array_argument(x, "x"), decimals));
}

static cv_array *mvlgamma(const cv_array *x, int64_t p) {
    if (p < 1 || p > MAX_GAMMA_DIMENSION)
        fail(CV_INVALID_ARGUMENT, "p must be from 1 to %d, not %" PRId64, MAX_GAMMA_DIMENSION, p);
    if (!x || call_failed())
        return NULL;
    cv_dtype dtype = dtype_inexact(x->dtype);
    cv_array *wide = array_cast(x, dtype_widened(dtype));
    const double log_pi = 1.1447298858494002;
    cv_array *sum = weak_float((double)(p * (p - 1)) / 4 * log_pi);
    temporaries_mark mark = temporaries_now();
    for (int j = 0; j < p; j++) {
        cv_array *next = apply1(OP_lgamma, apply2(OP_sub, wide, weak_float(0.5 * j)));
        sum = temporaries_release(mark, apply2(OP_add, sum, next));
    }
    return array_cast(sum, dtype);
}

cv_status cv_mvlgamma(cv_array **result, const cv_array *x, int64_t p) {
    call_begin(__func__);
    return call_return(result, mvlgamma(array_real_only(array_argument(x, "x")), p));
}

/* Of an operand that promotes to this integer type: a host scalar may be past its range. */
static bool is_held(const cv_array *x, cv_dtype dtype) {
    whole value;
    return !array_is_weak(x) || x->dtype == CV_BOOL ||
           (whole_read(&value, x) && whole_fits(value, dtype));
}

/* A float64 could lose the digits in which they differ. */
static cv_array *long_integers_distance(const cv_array *a, const cv_array *b) {
    return array_cast(apply2(OP_sub, apply2(OP_maximum, a, b), apply2(OP_minimum, a, b)),
                      CV_UINT64);
}

static cv_array *is_tolerated(const cv_array *distance, const cv_array *right, double rtol,
                              double atol) {
    /* A complex number's magnitude may overflow, so the tolerance comes first. */
    return formula("isfinite(d) & d <= abs(b * r) + a", distance, right, weak_float(rtol),
                   weak_float(atol));
}

cv_array *array_isclose(const cv_array *a, const cv_array *b, double rtol, double atol,
                        bool equal_nan) {
    cv_dtype dtype;
    device *where;
    if (!(rtol >= 0 && atol >= 0))
        fail(CV_INVALID_ARGUMENT, "rtol and atol must be 0 or more");
    if (call_failed() || !array_require(a, "a") || !array_require(b, "b") ||
        !operands_agree(&dtype, &where, (const cv_array *[]){a, b}, 2))
        return NULL;
    const bool long_integers =
        dtype_is_integer(dtype) && dtype_size(dtype) == 8 && is_held(a, dtype) && is_held(b, dtype);
    dtype = dtype_widened(dtype_inexact(dtype));
    cv_array *left = array_operand(a, dtype, where), *right = array_operand(b, dtype, where);
    cv_array *distance =
        long_integers ? long_integers_distance(a, b) : apply1(OP_abs, apply2(OP_sub, left, right));
    cv_array *near = is_tolerated(distance, right, rtol, atol);
    /* Only such tolerances reach past the largest float. */
    if (rtol > 0.5 || atol > 0x1p120) {
        right = apply2(OP_mul, right, weak_float(0.25));
        near =
            formula("where(isfinite(d), n, q)", distance, near,
                    is_tolerated(formula("abs(a * 0.25 - b)", left, right), right, rtol, atol / 4));
    }
    cv_array *same = apply2(OP_eq, a, b);
    if (equal_nan)
        same = apply2(OP_logical_or, same,
                      apply2(OP_logical_and, apply1(OP_isnan, left), apply1(OP_isnan, right)));
    return apply2(OP_logical_or, same, near);
}

cv_status cv_isclose(cv_array **result, const cv_array *a, const cv_array *b, double rtol,
                     double atol, bool equal_nan) {
    call_begin(__func__);
    return call_return(result, array_isclose(a, b, rtol, atol, equal_nan));
}

/* The weight as a view that broadcasts along x's channels. */
static cv_array *prelu_slope(const cv_array *x, const cv_array *weight) {
    if (!x || !array_require(weight, "weight"))
        return NULL;
    int64_t channels = x->ndim > 1 ? x->shape[1] : 1;
    if (weight->ndim > 1 || (array_size(weight) != 1 && array_size(weight) != channels)) {
        fail(CV_SHAPE_ERROR, "weight has shape %s, but x has %" PRId64 " channels",
             shape_text(weight->shape, weight->ndim).text, channels);
        return NULL;
    }
    if (array_size(weight) == 1)
        return weight->ndim == 0 ? (cv_array *)weight : array_select(weight, 0, 0);
    cv_array *slope = array_view(weight);
    for (int d = 2; d < x->ndim; d++)
        view_add_axis(slope, 1, 0, 0);
    return slope;
}

static cv_array *prelu(const cv_array *value, const cv_array *x, const cv_array *slope) {
    return apply3(OP_where, apply2(OP_gt, x, weak_int(0)), value, apply2(OP_mul, value, slope));
}

cv_status cv_prelu(cv_array **result, const cv_array *x, const cv_array *weight) {
    call_begin(__func__);
    x = array_argument(x, "x");
    return call_return(result, prelu(x, x, prelu_slope(x, weight)));
}

cv_status cv_prelu_backward(cv_array **x_gradient, cv_array **weight_gradient,
                            const cv_array *gradient, const cv_array *x, const cv_array *weight) {
    call_begin(__func__);
    x = array_argument(x, "x");
    cv_array *slope = prelu_slope(x, weight);
    if (!slope || !(gradient = array_argument(gradient, "gradient")))
        return call_end();
    gradient = array_expand(gradient, x->shape, x->ndim);
    cv_array *for_x = prelu(gradient, x, slope);
    const cv_array *wide = dtype_is_inexact(x->dtype) ? array_cast(x, dtype_widened(x->dtype)) : x;
    cv_array *terms = apply3(OP_where, apply2(OP_gt, x, weak_int(0)), weak_bool(false),
                             apply2(OP_mul, gradient, wide));
    uint32_t axes = all_axes(x->ndim) & ~(array_size(weight) == 1 ? 0 : axis_bit(1));
    cv_array *sum =
        for_x
            ? array_cast(array_sum(terms, axes,
                                   for_x->dtype == CV_BOOL ? CV_BOOL : dtype_widened(for_x->dtype)),
                         for_x->dtype)
            : NULL;
    return call_return_pair(x_gradient, for_x, weight_gradient,
                            array_reshape(sum, weight->shape, weight->ndim));
}

static cv_array *hardshrink(const cv_array *value, const cv_array *x, double lambda) {
    /* Not by magnitude, which wraps for a type's lowest integer. */
    x = array_real_only(x);
    cv_array *small = apply2(OP_logical_and, apply2(OP_le, x, weak_float(lambda)),
                             apply2(OP_ge, x, weak_float(-lambda)));
    return apply3(OP_where, small, weak_bool(false), value);
}

cv_status cv_hardshrink(cv_array **result, const cv_array *x, double lambda) {
    call_begin(__func__);
    x = array_argument(x, "x");
    return call_return(result, hardshrink(x, x, lambda));
}

cv_status cv_hardshrink_backward(cv_array **result, const cv_array *gradient, const cv_array *x,
                                 double lambda) {
    call_begin(__func__);
    require(gradient, "gradient");
    return call_return(result, hardshrink(gradient, array_argument(x, "x"), lambda));
}

cv_array *array_lerp(const cv_array *a, const cv_array *b, const cv_array *weight) {
    /* In halves where the difference overflows. */
    const cv_array *far = formula("isinf(b - a)", b, a);
    const cv_array *y =
        formula("where(abs(w) < 0.5, a + w * (b - a), b - (b - a) * (1 - w))", weight,
                formula("where(f, a * 0.5, a)", far, a), formula("where(f, b * 0.5, b)", far, b));
    return formula("where(f, y * 2, y)", far, y);
}

cv_status cv_lerp(cv_array **result, const cv_array *a, const cv_array *b, const cv_array *weight) {
    call_begin(__func__);
    cv_dtype dtype;
    device *where;
    if (!operands_agree(&dtype, &where, (const cv_array *[]){a, b, weight}, 3))
        return call_end();
    const cv_dtype wide = dtype_widened(dtype = dtype_inexact(dtype));
    return call_return(
        result, array_cast(array_lerp(array_operand(a, wide, where), array_operand(b, wide, where),
                                      array_operand(weight, wide, where)),
                           dtype));
}
