/* Sums, products, means, variances and norms. They keep within range by powers of two, which round
 * nothing. Where two ways are needed both are folds of one pass, and the totals choose. */
#include "ops/reduce/ranged.h"

#include "ops/elementwise/differences.h"
#include "ops/reduce/gradients.h"

#include <math.h>

static cv_array *times(const cv_array *x, double factor) {
    return apply2(OP_mul, x, weak_float(factor));
}

static cv_array *total(const cv_array *x, uint32_t axes) { return array_reduce(OP_add, x, axes); }

static cv_array *within(const cv_array *x, int64_t limit) {
    return apply2(OP_minimum, apply2(OP_maximum, x, weak_int(-limit)), weak_int(limit));
}

cv_array *array_largest_part(const cv_array *x, uint32_t axes) {
    const cv_array *sizes = apply1(dtype_is_complex(x->dtype) ? OP_larger_part : OP_abs, x);
    return array_reduce(OP_maximum, sizes, axes);
}

cv_array *array_moderated(const cv_array *x) {
    return x && array_size(x) > 0
               ? formula("scaled(-exponent(m), x)", array_largest_part(x, all_axes(x->ndim)), x)
               : (cv_array *)x;
}

/* Resumes a tape that was paused for a reduction of x. */
static cv_array *with_rule(const cv_array *y, gradient_rule *rule, const cv_array *x, reduced how) {
    return tape_resume(y, (taping){rule, KEEP_INPUTS | KEEP_OUTPUTS, INPUTS(x), OPTIONS(how)});
}

/* ---- Sums ---- */

cv_array *array_guarded_sum(const cv_array *x, uint32_t axes, cv_dtype dtype) {
    if (!x || dtype_has_headroom(dtype) || dtype_has_headroom(x->dtype))
        return array_sum(x, axes, dtype);
    x = array_widened(array_cast(x, dtype));
    if (!dtype_is_complex(dtype))
        return array_cast(array_reduce(OP_add_guarded, x, axes), dtype);
    return apply2(OP_complex, array_reduce(OP_add_guarded, apply1(OP_real, x), axes),
                  array_reduce(OP_add_guarded, apply1(OP_imag, x), axes));
}

static cv_array *unbounded_product(const cv_array *a, const cv_array *b) {
    return a ? array_apply_in(OP_unbounded_product, a->dtype, (const cv_array *[]){a, b}) : NULL;
}

/* The sum of a * b + c * d. */
static cv_array *paired_dot(const cv_array *a, const cv_array *b, const cv_array *c,
                            const cv_array *d, uint32_t axes) {
    const cv_array *products[] = {unbounded_product(a, b), unbounded_product(c, d)};
    return products[0] ? array_reduce(OP_add_unbounded,
                                      array_apply_in(OP_add_unbounded, a->dtype, products), axes)
                       : NULL;
}

static cv_array *dot(const cv_array *a, const cv_array *b, uint32_t axes) {
    if (!dtype_is_complex(a->dtype))
        return array_reduce(OP_add_unbounded, unbounded_product(a, b), axes);
    const cv_array *p = apply1(OP_real, a), *q = apply1(OP_imag, a);
    const cv_array *r = apply1(OP_real, b), *s = apply1(OP_imag, b);
    return apply2(OP_complex, paired_dot(p, r, apply1(OP_neg, q), s, axes),
                  paired_dot(p, s, q, r, axes));
}

static void dot_rule(const backward *step) {
    for (int i = 0; i < 2; i++)
        if (step->wanted[i])
            step->results[i] =
                apply2(OP_mul, step->gradients[0], array_conjugate(step->inputs[1 - i]));
}

cv_array *array_guarded_dot(const cv_array *a, const cv_array *b, uint32_t axes) {
    const uint32_t keeps = keep_factors(a, b);
    const bool taped = tape_pause(INPUTS(a, b));
    cv_array *y = a && b ? dot(a, b, axes) : NULL;
    return taped ? tape_resume(y, (taping){dot_rule, keeps, INPUTS(a, b)}) : y;
}

/* ---- Products ---- */

static cv_array *log2_of_size(const cv_array *x) { return apply1(OP_log2, apply1(OP_abs, x)); }

/* The fold drops a power of two at each step, and the sum of the logarithms tells how many. */
scaled_number scaled_product(const cv_array *x, uint32_t axes) {
    x = array_widened(x);
    const bool taped = tape_pause(INPUTS(x));
    const cv_array *factors = apply1(OP_significand, x);
    cv_array *folded = array_reduce(OP_mul_significands, factors, axes);
    const cv_array *dropped =
        apply2(OP_sub, total(log2_of_size(factors), axes), log2_of_size(folded));
    const cv_array *given = total(array_cast(apply1(OP_exponent, x), CV_INT64), axes);
    cv_array *exponent = apply2(OP_add, given, array_cast(apply1(OP_round, dropped), CV_INT64));
    return (scaled_number){taped ? with_rule(folded, significand_rule, x, (reduced){axes}) : folded,
                           exponent};
}

cv_array *scaled_value(scaled_number number) {
    return apply2(OP_scaled, within(number.exponent, INT32_MAX), number.significand);
}

cv_array *array_product(const cv_array *x, uint32_t axes) {
    const bool taped = tape_pause(INPUTS(x));
    cv_array *y = x ? scaled_value(scaled_product(x, axes)) : NULL;
    return taped ? with_rule(y, product_rule, x, (reduced){axes}) : y;
}

/* ---- Means and variances ---- */

/* A power of two that keeps any sum along these axes finite. */
static double sum_shrinking(const cv_array *x, uint32_t axes) {
    return axes_size(x, axes) < INT64_C(1) << 31 ? 0x1p-32 : 0x1p-64;
}

/* It loses digits only of values near underflow. */
static cv_array *shrunken_mean(const cv_array *x, uint32_t axes, const cv_array *count) {
    if (!x)
        return NULL;
    const double factor = sum_shrinking(x, axes);
    return times(apply2(OP_div, total(times(x, factor), axes), count), 1 / factor);
}

static cv_array *real_mean(const cv_array *x, uint32_t axes, const cv_array *count, bool guarded) {
    const cv_array *plain = total(x, axes);
    if (!guarded || !plain)
        return apply2(OP_div, plain, count);
    const double factor = sum_shrinking(x, axes);
    const cv_array *fits = apply1(OP_isfinite, plain);
    const cv_array *quotient =
        formula("where(f, p, s) / n", fits, plain, total(times(x, factor), axes), count);
    return apply3(OP_where, fits, quotient, times(quotient, 1 / factor));
}

/* The halves of 64-bit integers add up exactly, so large ones may cancel. */
static cv_array *long_total(const cv_array *x, uint32_t axes) {
    const cv_array *low = total(formula("bitwise_and(x, m)", x, weak_int(UINT32_MAX)), axes);
    const cv_array *high = formula("h + bitwise_right_shift(l, 32)",
                                   total(formula("bitwise_right_shift(x, 32)", x), axes), low);
    return formula("h * u + bitwise_and(l, m)", array_widened(high), weak_float(0x1p32), low,
                   weak_int(UINT32_MAX));
}

static cv_array *mean(const cv_array *x, uint32_t axes, const cv_array *count, cv_dtype dtype) {
    if (!x)
        return NULL;
    if (dtype_is_long_integer(x->dtype) && axes_size(x, axes) <= INT32_MAX)
        return array_cast(apply2(OP_div, long_total(x, axes), count), dtype);
    const cv_array *wide = array_widened(array_cast(x, dtype));
    if (!wide)
        return NULL;
    const bool guarded = !dtype_has_headroom(x->dtype) && !dtype_has_headroom(dtype);
    if (!dtype_is_complex(dtype))
        return array_cast(real_mean(wide, axes, count, guarded), dtype);
    return apply2(OP_complex, real_mean(apply1(OP_real, wide), axes, count, guarded),
                  real_mean(apply1(OP_imag, wide), axes, count, guarded));
}

cv_array *array_mean(const cv_array *x, uint32_t axes, const cv_array *count, cv_dtype dtype) {
    const uint32_t keeps = 1 << 1 | (tape_follows(count) ? KEEP_OUTPUTS : 0);
    const bool taped = tape_pause(INPUTS(x, count));
    cv_array *y = mean(x, axes, count, dtype);
    return taped ? tape_resume(y, (taping){mean_rule, keeps, INPUTS(x, count)}) : y;
}

/* Two passes, since a mean of squares less a squared mean loses the digits of a small spread. The
 * deviations' own sum makes up for the rounding of the mean. */
static cv_array *real_variance(const cv_array *x, uint32_t axes, double correction, bool root) {
    if (!x)
        return NULL;
    const double size = (double)axes_size(x, axes);
    const cv_array *least = array_reduce(OP_minimum, x, axes);
    const cv_array *greatest = array_reduce(OP_maximum, x, axes);
    const cv_array *centre = shrunken_mean(x, axes, weak_float(size));
    centre = apply2(OP_minimum, apply2(OP_maximum, centre, least), greatest);
    const cv_array *exponent =
        within(apply1(OP_exponent, apply2(OP_maximum, greatest, apply1(OP_neg, least))),
               x->dtype == CV_FLOAT32 ? 126 : 1022);
    const cv_array *scale = apply2(OP_scaled, apply1(OP_neg, exponent),
                                   array_operand(weak_int(1), x->dtype, x->device));
    const cv_array *deviation =
        apply2(OP_sub, apply2(OP_mul, x, scale), apply2(OP_mul, centre, scale));
    const cv_array *excess =
        apply2(OP_div, apply1(OP_square, total(deviation, axes)), weak_float(fmax(size, 1)));
    const cv_array *squares = apply2(OP_sub, total(apply1(OP_square, deviation), axes), excess);
    const cv_array *value = apply2(OP_div, apply2(OP_maximum, squares, weak_int(0)),
                                   weak_float(size < correction ? 0 : size - correction));
    return root ? apply2(OP_scaled, exponent, apply1(OP_sqrt, value))
                : apply2(OP_scaled, apply2(OP_add, exponent, exponent), value);
}

static cv_array *variance(const cv_array *x, uint32_t axes, double correction, bool root) {
    const cv_dtype dtype = dtype_real(dtype_inexact(x->dtype));
    if (dtype_is_complex(x->dtype))
        return apply2(root ? OP_hypot : OP_add,
                      real_variance(apply1(OP_real, x), axes, correction, root),
                      real_variance(apply1(OP_imag, x), axes, correction, root));
    return array_cast(real_variance(array_widened(array_rebased(x, axes)), axes, correction, root),
                      dtype);
}

cv_array *array_variance(const cv_array *x, uint32_t axes, double correction, bool root) {
    const bool taped = tape_pause(INPUTS(x));
    cv_array *y = x ? variance(x, axes, correction, root) : NULL;
    return taped
               ? with_rule(y, root ? deviation_rule : variance_rule, x, (reduced){axes, correction})
               : y;
}

/* ---- Norms ---- */

static cv_array *magnitude(const cv_array *x) { return apply1(OP_abs, array_widened(x)); }

/* The squares of x's parts times `factor`. A part counts as at least `floor`, since arithmetic on
 * subnormal numbers is slow on a CPU. */
static cv_array *squares_scaled(const cv_array *x, double factor, double floor) {
    if (x && dtype_is_complex(x->dtype))
        return apply2(OP_add, squares_scaled(apply1(OP_real, x), factor, floor),
                      squares_scaled(apply1(OP_imag, x), factor, floor));
    if (floor > 0)
        x = apply2(OP_maximum, apply1(OP_abs, x), weak_float(floor));
    return apply1(OP_square, factor == 1 ? x : times(x, factor));
}

static cv_array *root_of_squares(const cv_array *x, uint32_t axes, double factor, double floor) {
    cv_array *root = apply1(OP_sqrt, total(squares_scaled(array_widened(x), factor, floor), axes));
    return factor == 1 ? root : times(root, 1 / factor);
}

/* Factors for values whose squares are too large or too small, which is under `least_plain`. */
typedef struct rescaling {
    double shrinking, floor, growth, least_plain;
} rescaling;

static rescaling rescaling_of(const cv_array *x) {
    return dtype_real(x->dtype) == CV_FLOAT64 ? (rescaling){0x1p-600, 0x1p100, 0x1p600, 0x1p-400}
                                              : (rescaling){0x1p-80, 0x1p20, 0x1p90, 0x1p-35};
}

static cv_array *euclidean_norm(const cv_array *x, uint32_t axes) {
    const rescaling by = rescaling_of(x);
    cv_array *plain = root_of_squares(x, axes, 1, 0);
    if (dtype_has_headroom(x->dtype))
        return plain;
    const cv_array *large = root_of_squares(x, axes, by.shrinking, by.floor);
    const cv_array *small = root_of_squares(x, axes, by.growth, 0);
    return apply3(OP_where, apply2(OP_lt, plain, weak_float(by.least_plain)), small,
                  apply3(OP_where, apply1(OP_isinf, plain), large, plain));
}

/* For p near 0. A ratio that underflows still counts, and the root of the sum may be out of range.
 */
static cv_array *low_power_norm(const cv_array *x, uint32_t axes, double p, const cv_array *scale) {
    const cv_array *powers = apply2(OP_div, apply2(OP_pow, magnitude(x), weak_float(p)),
                                    apply2(OP_pow, scale, weak_float(p)));
    const cv_array *sum = array_cast(total(powers, axes), CV_FLOAT64);
    const cv_array *quarter = apply2(OP_pow, sum, weak_float(0.25 / p));
    cv_array *norm = apply2(OP_mul, scale, quarter);
    for (int i = 1; i < 4; i++)
        norm = apply2(OP_mul, norm, quarter);
    return norm;
}

/* Relative to the magnitude that counts most, no power is above 1. */
static cv_array *power_norm(const cv_array *x, uint32_t axes, double p) {
    cv_array *extreme = array_reduce(p > 0 ? OP_maximum : OP_minimum, magnitude(x), axes);
    if (isinf(p))
        return apply2(OP_maximum, extreme, weak_int(0));
    cv_array *usable = apply2(OP_logical_and, apply1(OP_isfinite, extreme), extreme);
    cv_array *scale = apply3(OP_where, usable, extreme, weak_int(1));
    if (fabs(p) < 0.5)
        return low_power_norm(x, axes, p, scale);
    cv_array *powers = apply2(OP_pow, apply2(OP_div, magnitude(x), scale), weak_float(p));
    cv_array *sum = array_cast(total(powers, axes), CV_FLOAT64);
    return apply2(OP_mul, apply2(OP_pow, sum, weak_float(1 / p)), scale);
}

cv_array *array_norm(const cv_array *x, uint32_t axes, double p) {
    if (isnan(p))
        fail(CV_INVALID_ARGUMENT, "p is NaN");
    if (!x || isnan(p))
        return NULL;
    const bool taped = tape_pause(INPUTS(x));
    cv_array *norm = p == 0   ? array_count_nonzero(x, axes)
                     : p == 1 ? total(magnitude(x), axes)
                     : p == 2 ? euclidean_norm(x, axes)
                              : power_norm(x, axes, p);
    norm = array_cast(norm, dtype_real(dtype_inexact(x->dtype)));
    return taped ? with_rule(norm, norm_rule, x, (reduced){axes, p}) : norm;
}

/* ---- Mean squares ---- */

static bool may_be_under(const cv_array *eps, double limit) {
    return !array_is_weak(eps) || eps->dtype != CV_FLOAT64 || eps->value.f64 < limit;
}

/* The plain squares; and where they may be needed, the shrunken and the grown. */
enum { PLAIN, SHRUNKEN, GROWN, SCALINGS };

/* Gives how many there are. */
static int squares_add(const cv_array *sums[SCALINGS], const cv_array *x, uint32_t axes,
                       const cv_array *eps, bool guarded) {
    const rescaling by = rescaling_of(x);
    const bool grows = guarded && eps && may_be_under(eps, by.least_plain * by.least_plain);
    sums[PLAIN] = total(squares_scaled(x, 1, 0), axes);
    sums[SHRUNKEN] = guarded ? total(squares_scaled(x, by.shrinking, by.floor), axes) : NULL;
    sums[GROWN] = grows ? total(squares_scaled(x, by.growth, 0), axes) : NULL;
    return 1 + guarded + grows;
}

/* Of `sums`, less the square of the `mean` if there is one. */
static mean_square squares_averaged(const cv_array *const sums[SCALINGS], const cv_array *x,
                                    uint32_t axes, const cv_array *mean, const cv_array *eps) {
    const rescaling by = rescaling_of(x);
    const cv_array *count = weak_float((double)axes_size(x, axes));
    const cv_array *sum = sums[PLAIN], *factor = NULL;
    if (sums[SHRUNKEN]) {
        const cv_array *is_large = apply1(OP_isinf, sum);
        factor = apply3(OP_where, is_large, weak_float(by.shrinking),
                        array_operand(weak_int(1), x->dtype, x->device));
        sum = apply3(OP_where, is_large, sums[SHRUNKEN], sum);
    }
    if (sums[GROWN]) {
        const cv_array *is_small = formula("s / n + e < l", sums[PLAIN], count, eps,
                                           weak_float(by.least_plain * by.least_plain));
        factor = apply3(OP_where, is_small, weak_float(by.growth), factor);
        sum = apply3(OP_where, is_small, sums[GROWN], sum);
    }
    cv_array *value = apply2(OP_div, sum, count);
    if (mean)
        value = formula("maximum(v - square(m), 0)", value,
                        factor ? apply2(OP_mul, mean, factor) : mean);
    if (!factor)
        return (mean_square){value, eps ? formula("rsqrt(v + e)", value, eps) : NULL};
    return (mean_square){formula("v / f / f", value, factor),
                         eps ? formula("rsqrt(v + e * f * f) * f", value, eps, factor) : NULL};
}

mean_square array_spread(const cv_array **mean, const cv_array *x, uint32_t axes,
                         const cv_array *eps, bool guarded, bool now) {
    if (!x || call_failed())
        return (mean_square){0};
    const int64_t size = axes_size(x, axes);
    const double factor = guarded ? ldexp(1, -bits_to_count(size)) : 1;
    const cv_array *sums[1 + SCALINGS] = {total(guarded ? times(x, factor) : x, axes)};
    const int count = 1 + squares_add(sums + 1, x, axes, eps, guarded);
    if (call_failed() || (now && !arrays_evaluate(sums, count)))
        return (mean_square){0};
    *mean = apply2(OP_div, sums[0], weak_float((double)size * factor));
    return squares_averaged(sums + 1, x, axes, *mean, eps);
}

mean_square array_mean_square(const cv_array *x, uint32_t axes, const cv_array *eps, bool guarded) {
    if (!x || call_failed())
        return (mean_square){0};
    const bool taped = tape_pause(INPUTS(x, eps));
    const cv_array *sums[SCALINGS];
    squares_add(sums, x, axes, eps, guarded);
    mean_square found = squares_averaged(sums, x, axes, NULL, eps);
    const reduced how = {axes};
    if (taped && eps)
        found.inverse_root =
            tape_resume(found.inverse_root, (taping){inverse_root_rule, 1 | KEEP_OUTPUTS,
                                                     INPUTS(x, eps), OPTIONS(how)});
    else if (taped)
        found.value = tape_resume(found.value,
                                  (taping){mean_square_rule, KEEP_INPUTS, INPUTS(x), OPTIONS(how)});
    return found;
}
