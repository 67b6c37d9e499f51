/* Element-wise operations. Operands broadcast and promote, any of them may be a host scalar, and
 * the result is pending until its values are needed. Names and meanings are PyTorch's. @in_place */
#ifndef CUDAVEC_ELEMENTWISE_H
#define CUDAVEC_ELEMENTWISE_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Arithmetic. Integers wrap, and an integer divided by 0 gives 0. ---- */

/* The sum, the difference and the product. */
cv_status cv_add(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_sub(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_mul(cv_array **result, const cv_array *a, const cv_array *b);
/* True division: integers give float64. */
cv_status cv_div(cv_array **result, const cv_array *a, const cv_array *b);
/* Quotients rounded down and towards 0, and the remainders that go with them. */
cv_status cv_floor_divide(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_trunc_divide(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_remainder(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_fmod(cv_array **result, const cv_array *a, const cv_array *b);
/* An integer to a negative power is truncated: 0, unless the base is 1 or -1. */
cv_status cv_pow(cv_array **result, const cv_array *a, const cv_array *b);
/* maximum and minimum pass a NaN on; fmax and fmin pass over it. */
cv_status cv_maximum(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_minimum(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_fmax(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_fmin(cv_array **result, const cv_array *a, const cv_array *b);
/* Of integers: the greatest common divisor and the least common multiple. */
cv_status cv_gcd(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_lcm(cv_array **result, const cv_array *a, const cv_array *b);
/* -x, +x and the magnitude. */
cv_status cv_neg(cv_array **result, const cv_array *x);
cv_status cv_positive(cv_array **result, const cv_array *x);
cv_status cv_abs(cv_array **result, const cv_array *x);
/* -1, 0 or 1, and 0 for NaN; z / abs(z) for a complex z. */
cv_status cv_sign(cv_array **result, const cv_array *x);
/* The same, but NaN stays NaN, as in the Python Array API standard. */
cv_status cv_signum(cv_array **result, const cv_array *x);
/* x * x */
cv_status cv_square(cv_array **result, const cv_array *x);
/* a * b + c, rounded once. */
cv_status cv_fma(cv_array **result, const cv_array *a, const cv_array *b, const cv_array *c);

/* ---- Functions. Integers give float64. ---- */

/* 1 / x */
cv_status cv_reciprocal(cv_array **result, const cv_array *x);
/* The square root, and its reciprocal. */
cv_status cv_sqrt(cv_array **result, const cv_array *x);
cv_status cv_rsqrt(cv_array **result, const cv_array *x);
/* e^x, 2^x, and e^x - 1 with all its digits near 0. */
cv_status cv_exp(cv_array **result, const cv_array *x);
cv_status cv_exp2(cv_array **result, const cv_array *x);
cv_status cv_expm1(cv_array **result, const cv_array *x);
/* Logarithms to the bases e, 2 and 10, and log(1 + x) with all its digits near 0. */
cv_status cv_log(cv_array **result, const cv_array *x);
cv_status cv_log2(cv_array **result, const cv_array *x);
cv_status cv_log10(cv_array **result, const cv_array *x);
cv_status cv_log1p(cv_array **result, const cv_array *x);
/* The circular functions, in radians, and their inverses. */
cv_status cv_sin(cv_array **result, const cv_array *x);
cv_status cv_cos(cv_array **result, const cv_array *x);
cv_status cv_tan(cv_array **result, const cv_array *x);
cv_status cv_asin(cv_array **result, const cv_array *x);
cv_status cv_acos(cv_array **result, const cv_array *x);
cv_status cv_atan(cv_array **result, const cv_array *x);
/* The hyperbolic functions and their inverses. */
cv_status cv_sinh(cv_array **result, const cv_array *x);
cv_status cv_cosh(cv_array **result, const cv_array *x);
cv_status cv_tanh(cv_array **result, const cv_array *x);
cv_status cv_asinh(cv_array **result, const cv_array *x);
cv_status cv_acosh(cv_array **result, const cv_array *x);
cv_status cv_atanh(cv_array **result, const cv_array *x);
/* The error function, and 1 less that. */
cv_status cv_erf(cv_array **result, const cv_array *x);
cv_status cv_erfc(cv_array **result, const cv_array *x);
/* log(abs(gamma(x))) */
cv_status cv_lgamma(cv_array **result, const cv_array *x);
/* sin(pi x) / (pi x) */
cv_status cv_sinc(cv_array **result, const cv_array *x);
/* Between radians and degrees. */
cv_status cv_rad2deg(cv_array **result, const cv_array *x);
cv_status cv_deg2rad(cv_array **result, const cv_array *x);
/* The angle of the point (b, a). */
cv_status cv_atan2(cv_array **result, const cv_array *a, const cv_array *b);
/* sqrt(a^2 + b^2), without overflow. */
cv_status cv_hypot(cv_array **result, const cv_array *a, const cv_array *b);
/* The magnitude of a with the sign of b. */
cv_status cv_copysign(cv_array **result, const cv_array *a, const cv_array *b);
/* The next float after a, towards b. */
cv_status cv_nextafter(cv_array **result, const cv_array *a, const cv_array *b);
/* a * 2^b */
cv_status cv_ldexp(cv_array **result, const cv_array *a, const cv_array *b);
/* a * log(b), and 0 where a is 0. */
cv_status cv_xlogy(cv_array **result, const cv_array *a, const cv_array *b);
/* log(exp(a) + exp(b)), and the same in base 2, without overflow. */
cv_status cv_logaddexp(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_logaddexp2(cv_array **result, const cv_array *a, const cv_array *b);
/* The Bessel function of the first kind, of the order truncated to an integer. */
cv_status cv_bessel_j(cv_array **result, const cv_array *order, const cv_array *x);
/* The multivariate log-gamma function of dimension p, from 1 to 1,024. */
cv_status cv_mvlgamma(cv_array **result, const cv_array *x, int64_t p);

/* ---- The GPU's fast intrinsics, which work in float32 whatever the type. ---- */

cv_status cv_fast_exp(cv_array **result, const cv_array *x);
cv_status cv_fast_log(cv_array **result, const cv_array *x);
cv_status cv_fast_log2(cv_array **result, const cv_array *x);
cv_status cv_fast_sin(cv_array **result, const cv_array *x);
cv_status cv_fast_cos(cv_array **result, const cv_array *x);
cv_status cv_fast_pow(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_fast_divide(cv_array **result, const cv_array *a, const cv_array *b);

/* ---- Rounding. Integers keep their type and value, and complex numbers round each part. ---- */

/* To a whole number: down, up, and towards 0. */
cv_status cv_floor(cv_array **result, const cv_array *x);
cv_status cv_ceil(cv_array **result, const cv_array *x);
cv_status cv_trunc(cv_array **result, const cv_array *x);
/* Halves go to the even neighbour; in cv_round_away(), away from 0. */
cv_status cv_round(cv_array **result, const cv_array *x);
cv_status cv_round_away(cv_array **result, const cv_array *x);
/* To a multiple of 10^-decimals, with halves to the even one. */
cv_status cv_round_decimals(cv_array **result, const cv_array *x, int64_t decimals /* = 0 */);
/* x - trunc(x) */
cv_status cv_frac(cv_array **result, const cv_array *x);
/* a + weight (b - a), which is exact at both ends. */
cv_status cv_lerp(cv_array **result, const cv_array *a, const cv_array *b, const cv_array *weight);
/* x held between two bounds. Either bound may be NULL. */
cv_status cv_clamp(cv_array **result, const cv_array *x, const cv_array *low /* = NULL */,
                   const cv_array *high /* = NULL */);
/* NULL replacements mean 0 and the type's largest and smallest finite values. */
cv_status cv_nan_to_num(cv_array **result, const cv_array *x, const cv_array *nan /* = NULL */,
                        const cv_array *posinf /* = NULL */, const cv_array *neginf /* = NULL */);

/* ---- Comparisons and tests, which give bool. ---- */

/* ==, !=, <, <=, > and >= */
cv_status cv_eq(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_ne(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_lt(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_le(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_gt(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_ge(cv_array **result, const cv_array *a, const cv_array *b);
/* Whether x is NaN, is infinite, is neither, has no imaginary part, or has its sign bit set. */
cv_status cv_isnan(cv_array **result, const cv_array *x);
cv_status cv_isinf(cv_array **result, const cv_array *x);
cv_status cv_isfinite(cv_array **result, const cv_array *x);
cv_status cv_isreal(cv_array **result, const cv_array *x);
cv_status cv_signbit(cv_array **result, const cv_array *x);
/* abs(a - b) <= atol + rtol * abs(b) */
cv_status cv_isclose(cv_array **result, const cv_array *a, const cv_array *b,
                     double rtol /* = 1e-5 */, double atol /* = 1e-8 */, bool equal_nan);
/* An element that is not 0 is true. */
cv_status cv_logical_not(cv_array **result, const cv_array *x);
cv_status cv_logical_and(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_logical_or(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_logical_xor(cv_array **result, const cv_array *a, const cv_array *b);
/* a where the condition is not 0, else b. */
cv_status cv_where(cv_array **result, const cv_array *condition, const cv_array *a,
                   const cv_array *b);

/* ---- Bits. A shift by a negative count, or by the width or more, shifts every bit out. ---- */

/* ~, &, |, ^, << and >> */
cv_status cv_bitwise_not(cv_array **result, const cv_array *x);
cv_status cv_bitwise_and(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_bitwise_or(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_bitwise_xor(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_bitwise_left_shift(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_bitwise_right_shift(cv_array **result, const cv_array *a, const cv_array *b);

/* ---- Complex numbers. The parts are new values, not views. ---- */

/* The real part, the imaginary part, the conjugate and the argument. */
cv_status cv_real(cv_array **result, const cv_array *x);
cv_status cv_imag(cv_array **result, const cv_array *x);
cv_status cv_conj(cv_array **result, const cv_array *x);
cv_status cv_angle(cv_array **result, const cv_array *x);
/* real + i imag */
cv_status cv_complex(cv_array **result, const cv_array *real, const cv_array *imag);

/* ---- Activations ---- */

/* max(x, 0) */
cv_status cv_relu(cv_array **result, const cv_array *x);
/* 1 / (1 + exp(-x)) */
cv_status cv_sigmoid(cv_array **result, const cv_array *x);
/* x / (1 + abs(x)) */
cv_status cv_softsign(cv_array **result, const cv_array *x);
/* GELU: the exact form, and the approximation through tanh. */
cv_status cv_gelu(cv_array **result, const cv_array *x);
cv_status cv_gelu_tanh(cv_array **result, const cv_array *x);
/* `weight` has one element, or one for each channel; channels are axis 1. */
cv_status cv_prelu(cv_array **result, const cv_array *x, const cv_array *weight);
/* The gradients of cv_prelu(). */
cv_status cv_prelu_backward(cv_array **x_gradient, cv_array **weight_gradient,
                            const cv_array *gradient, const cv_array *x, const cv_array *weight);
/* 0 where abs(x) <= lambda, else x; and its gradient. */
cv_status cv_hardshrink(cv_array **result, const cv_array *x, double lambda /* = 0.5 */);
cv_status cv_hardshrink_backward(cv_array **result, const cv_array *gradient, const cv_array *x,
                                 double lambda /* = 0.5 */);

/* ---- The table, for bindings ----
 * Every operation above whose arguments are all required operands has a row, so that a binding
 * needs no code for each. Row numbers may change between releases; names do not. */

/* The name without "cv_" and the number of operands, or NULL and 0 past the last row. */
const char *cv_elementwise_name(int64_t row);
int64_t cv_elementwise_arity(int64_t row);
cv_status cv_elementwise(cv_array **result, int64_t row, const cv_array *const *operands,
                         int64_t count); /* @raw */

#ifdef __cplusplus
}
#endif

#endif
