#include "ops/reduce/gradients.h"

#include "ops/order/order.h"
#include "ops/reduce/ranged.h"

#include <math.h>

static uint32_t axes_of(const backward *step) { return ((const reduced *)step->options)->axes; }
static double number_of(const backward *step) { return ((const reduced *)step->options)->number; }
static const cv_array *input(const backward *step) { return array_widened(step->inputs[0]); }
static const cv_array *output(const backward *step) { return array_widened(step->outputs[0]); }
static const cv_array *gradient(const backward *step) { return array_widened(step->gradients[0]); }

void mean_rule(const backward *step) {
    const cv_array *g = gradient(step);
    if (!g)
        return;
    step->results[0] =
        apply2(OP_div, g, array_operand(step->inputs[1], dtype_real(g->dtype), g->device));
    if (step->wanted[1])
        step->results[1] = formula("-real(s * conj(y))", step->results[0], output(step));
}

/* The product of the others. The first zero and the second stand apart from the rest, so that this
 * and its own gradient hold at zeros too. */
void product_rule(const backward *step) {
    const uint32_t axes = axes_of(step);
    const cv_array *x = input(step), *zero = apply2(OP_eq, x, weak_int(0));
    const cv_array *rest = apply3(OP_where, zero, weak_int(1), x);
    if (!rest)
        return;
    const cv_array *zeros = array_count_nonzero(zero, axes), *bits = apply1(OP_exponent, rest);
    const scaled_number whole = scaled_product(rest, axes);
    const cv_array *lost = array_sum(apply3(OP_where, zero, x, weak_int(0)), axes, x->dtype);
    const scaled_number others = {
        formula(
            "where(n - z == 0, 1, where(n - z == 1, s - where(z, x, 0), 0)) * (p / scaled(-b, r))",
            zeros, zero, lost, x, whole.significand, bits, rest),
        apply2(OP_sub, whole.exponent, bits)};
    step->results[0] = formula("g * conj(o)", gradient(step), scaled_value(others));
}

void significand_rule(const backward *step) {
    step->results[0] = formula("g * conj(y / x)", gradient(step), output(step), input(step));
}

/* Halves always fit, and their own mean makes up for the rounding of the first. */
static const cv_array *half_deviations(const backward *step) {
    const cv_array *x = input(step);
    if (!x)
        return NULL;
    const uint32_t axes = axes_of(step);
    const cv_array *size = weak_float((double)axes_size(x, axes));
    const cv_array *halves = formula("x * 0.5 - m * 0.5", x, array_mean(x, axes, size, x->dtype));
    return apply2(OP_sub, halves, array_mean(halves, axes, size, x->dtype));
}

static const cv_array *degrees_of_freedom(const backward *step) {
    return weak_float(fmax((double)axes_size(step->inputs[0], axes_of(step)) - number_of(step), 0));
}

void variance_rule(const backward *step) {
    step->results[0] = formula("g * (h * (4 / n))", gradient(step), half_deviations(step),
                               degrees_of_freedom(step));
}

void deviation_rule(const backward *step) {
    step->results[0] =
        formula("where(y == 0, 0, g * (2 / n)) * (h / where(y == 0, 1, y))", output(step),
                gradient(step), degrees_of_freedom(step), half_deviations(step));
}

static const cv_array *share_of_one(const backward *step) {
    return weak_float(1 / (double)axes_size(step->inputs[0], axes_of(step)));
}

void mean_square_rule(const backward *step) {
    step->results[0] =
        formula("x * (g * (2 * k))", input(step), gradient(step), share_of_one(step));
}

void inverse_root_rule(const backward *step) {
    const cv_array *y = output(step), *g = gradient(step);
    step->results[0] = formula("x * y * -(g * y * y * k)", input(step), y, g, share_of_one(step));
    step->results[1] = step->wanted[1] ? formula("g * y * y * y * -0.5", g, y) : NULL;
}

void norm_rule(const backward *step) {
    const double p = number_of(step);
    const cv_array *x = input(step), *y = output(step), *g = gradient(step);
    if (p == 1) {
        step->results[0] = formula("g * sign(x)", g, x);
    } else if (p == 2) {
        step->results[0] = formula("where(y == 0, 0, g) * (x / where(y == 0, 1, y))", y, g, x);
    } else if (isinf(p) && x) {
        const cv_array *size = apply1(OP_abs, x);
        const cv_array *wins =
            formula("s == e | isnan(s)", size,
                    array_reduce(p > 0 ? OP_maximum : OP_minimum, size, axes_of(step)));
        step->results[0] = formula("where(w, sign(x) * g / n, 0)", wins, x, g,
                                   y ? array_sum(wins, axes_of(step), y->dtype) : NULL);
    } else if (p != 0) {
        step->results[0] = formula("where(x == 0 | y == 0, 0, g * sign(x) * pow(where(x == 0 | y "
                                   "== 0, 1, abs(x) / y), p - 1))",
                                   x, y, g, weak_float(p));
    }
}

/* The powers add up to 1, but for the rounding of the result. */
void logsumexp_rule(const backward *step) {
    const cv_array *y = output(step), *powers = formula("exp(x - y)", input(step), y);
    step->results[0] = formula("g / conj(where(isfinite(y), s, 1)) * conj(p)", gradient(step), y,
                               array_reduce(OP_add, powers, axes_of(step)), powers);
}

void softmax_rule(const backward *step) {
    const cv_array *y = output(step), *g = gradient(step);
    step->results[0] =
        formula("y * (g - s)", y, g, array_reduce(OP_add, apply2(OP_mul, g, y), axes_of(step)));
}

void log_softmax_rule(const backward *step) {
    const cv_array *g = gradient(step);
    step->results[0] =
        formula("g - exp(y) * s", g, output(step), array_reduce(OP_add, g, axes_of(step)));
}

/* ---- Scans ---- */

static int axis_of(const backward *step) { return *(const int *)step->options; }

static cv_array *scan_backwards(operation op, const cv_array *x, int axis) {
    return array_flip(array_scan(op, array_flip(x, axis_bit(axis)), axis), axis_bit(axis));
}

void cumsum_rule(const backward *step) {
    step->results[0] = scan_backwards(OP_add, step->gradients[0], axis_of(step));
}

/* Past the first zero nothing has a gradient, and that zero's is as if it were 1. */
void cumprod_rule(const backward *step) {
    const int axis = axis_of(step);
    const cv_array *x = input(step), *g = array_conjugate(gradient(step)),
                   *zero = apply2(OP_eq, x, weak_int(0));
    const cv_array *zeros = array_cumsum(array_cast(zero, CV_INT64), axis);
    const cv_array *first = formula("z & n == 1", zero, zeros);
    const cv_array *mended = array_scan(OP_mul, apply3(OP_where, first, weak_int(1), x), axis);
    const cv_array *plain = scan_backwards(OP_add, apply2(OP_mul, g, output(step)), axis);
    step->results[0] =
        formula("conj(where(f, m, p / where(z, 1, x)))", first,
                scan_backwards(OP_add, apply2(OP_mul, g, mended), axis), plain, zero, x);
}

/* The sum of g exp(x - y) over later places, kept in logarithms for each sign of g. */
void logcumsumexp_rule(const backward *step) {
    const cv_array *g = gradient(step), *y = output(step), *parts[2];
    for (int i = 0; i < 2; i++, g = apply1(OP_neg, g)) {
        const cv_array *terms = formula("where(g > 0, log(where(g > 0, g, 1)) - y, -inf)", g, y);
        parts[i] =
            formula("exp(s + x)", scan_backwards(OP_logaddexp, terms, axis_of(step)), input(step));
    }
    step->results[0] = apply2(OP_sub, parts[0], parts[1]);
}
