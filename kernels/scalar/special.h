/* Constants, and the special functions that differ from one maths library to the next. */
#ifndef SCALAR_SPECIAL_H
#define SCALAR_SPECIAL_H

#include "scalar/types.h"

#define SCALAR_PI 3.14159265358979323846
#define SCALAR_LN2 0.69314718055994530942
#define SCALAR_INFINITY from_bits_f32(0x7f800000)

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
#if defined _WIN32 && !defined __CUDACC__
    const f64 result = _jn(whole, fabs(x));
#else
    const f64 result = jn(whole, fabs(x));
#endif
    return whole % 2 && (order < 0) != (x < 0) ? -result : result;
}

#endif
