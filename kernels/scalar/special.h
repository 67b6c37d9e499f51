/* Constants, and the special functions that differ from one maths library to the next. */
#ifndef SCALAR_SPECIAL_H
#define SCALAR_SPECIAL_H

#include "scalar/types.h"

#define SCALAR_PI 3.14159265358979323846
#define SCALAR_LN2 0.69314718055994530942

/* Strict C11 hides these. */
#if !defined __CUDACC__ && defined __MINGW32__ && defined __STRICT_ANSI__
double _jn(int order, double x);
#elif !defined __CUDACC__ && !defined _WIN32 && !defined __USE_MISC
double jn(int order, double x);
double lgamma_r(double x, int *sign);
#endif

#if defined __CUDACC__ || defined _WIN32
SCALAR f64 log_gamma(f64 x) { return lgamma(x); }
SCALAR f32 log_gammaf(f32 x) { return lgammaf(x); }
#else
/* lgamma() writes a global, so threads would race. */
SCALAR f64 log_gamma(f64 x) {
    int sign;
    return lgamma_r(x, &sign);
}

SCALAR f32 log_gammaf(f32 x) { return (f32)log_gamma(x); }
#endif

/* The first term is the constant one. */
SCALAR f64 polynomial_f64(f64 x, const f64 *terms, int count) {
    f64 sum = terms[count - 1];
    SCALAR_UNROLL
    for (int i = count - 2; i >= 0; i--)
        sum = fma(sum, x, terms[i]);
    return sum;
}

SCALAR f32 polynomial_f32(f32 x, const f32 *terms, int count) {
    f32 sum = terms[count - 1];
    SCALAR_UNROLL
    for (int i = count - 2; i >= 0; i--)
        sum = fmaf(sum, x, terms[i]);
    return sum;
}

/* The normal distribution's tail beyond x is t e^(-x^2 / 2) times this function of u = t - 1/2,
 * where t = 4 / (4 + x). Both are Chebyshev fits, up to where the tail underflows. */
SCALAR f32 normal_tail_series_f32(f32 u) {
    const f32 terms[] = {0.188821285F,  0.303948297F,  0.387136683F,   0.373046614F,
                         0.241624742F,  0.0602032193F, -0.0563355652F, -0.050140214F,
                         0.0120957772F, 0.0160714734F};
    return polynomial_f32(u, terms, 10);
}

SCALAR f64 normal_tail_series_f64(f64 u) {
    const f64 terms[] = {0.18882128260393788,    0.3039483209859459,     0.38713740074221886,
                         0.37304371591938834,    0.24158629956279787,    0.060321511724744474,
                         -0.05567507779588053,   -0.05218619014049151,   0.008534032257219144,
                         0.029580136744880154,   -0.0004884138321053076, -0.01799382075277362,
                         0.0007321657302237285,  0.012121892314651108,   -0.0025605410981800673,
                         -0.008354241346056333,  0.004320173846758625,   0.005054896713489146,
                         -0.005005693454575502,  -0.0019108453871827628, 0.003650099345752512,
                         -3.811335460107945e-05, -0.0010122350213441524};
    return polynomial_f64(u, terms, 23);
}

/* For an x from 25 on and above the order: orders 0 and 1 by Hankel's expansion, and the others by
 * recurrence. Some libraries round x - pi / 4, which loses digits as x grows. */
SCALAR f64 bessel_far_out(i32 order, f64 x) {
    const f64 sine = sin(x), cosine = cos(x), size = 0.56418958354775628695 / sqrt(x);
    f64 values[2];
    for (int n = 0; n < 2; n++) {
        f64 p = 1, q = 0, part = 1;
        for (int k = 1; k < 20; k += 2) {
            q += part *= (4 * n - (2 * k - 1) * (2 * k - 1)) / x / (8 * k);
            p += part *= ((2 * k + 1) * (2 * k + 1) - 4 * n) / x / (8 * k + 8);
        }
        values[n] = size * (n == 0 ? p * (cosine + sine) - q * (sine - cosine)
                                   : p * (sine - cosine) + q * (cosine + sine));
    }
    for (i32 n = 1; n < order; n++) {
        const f64 next = 2.0 * n / x * values[1] - values[0];
        values[0] = values[1];
        values[1] = next;
    }
    return order > 0 ? values[1] : values[0];
}

SCALAR f64 bessel_of_library(i32 order, f64 x) {
#if defined _WIN32 && !defined __CUDACC__
    return _jn(order, x);
#else
    return jn(order, x);
#endif
}

SCALAR f64 bessel_first_kind(f64 order, f64 x) {
    const f64 size = fabs(order);
    if (order != order || x != x)
        return order + x;
    /* CUDA's jn() gives NaN here. */
    if (x == 0)
        return size < 1;
    /* jn() takes a step for each order. Here the result is under (e x / 2n)^n, which underflows. */
    if (fabs(x) == SCALAR_INFINITY || (size > 1100 && size > 3 * fabs(x)))
        return 0;
    const i32 whole = size < 0x1p31 ? (i32)size : 0x7fffffff;
    const f64 result = fabs(x) >= 25 && fabs(x) > whole ? bessel_far_out(whole, fabs(x))
                                                        : bessel_of_library(whole, fabs(x));
    return whole % 2 && (order < 0) != (x < 0) ? -result : result;
}

#endif
