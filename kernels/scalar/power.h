/* pow() in float64 for hardware with fused multiply-add, within 1 ulp. It has no tables and no
 * branches, so it vectorises on a CPU, and on a GPU it takes fewer steps than the library's. */
#ifndef SCALAR_POWER_H
#define SCALAR_POWER_H

#include "scalar/special.h"

/* A number as an unevaluated sum, which has about twice the digits. */
typedef struct double_f64 {
    f64 high, low;
} double_f64;

/* (e^r - 1 - r) / r^2, for r within ln(2) / 2 of 0. */
SCALAR f64 exp_series_f64(f64 r) {
    const f64 terms[] = {0.5,
                         0.16666666666666677,
                         0.04166666666666668,
                         0.008333333333321445,
                         0.0013888888888877447,
                         0.00019841269886554226,
                         2.4801587340607243e-05,
                         2.755724380751889e-06,
                         2.75572592197061e-07,
                         2.5109169541356204e-08,
                         2.091949499659684e-09};
    return polynomial_f64(r, terms, 11);
}

/* ln x, to about 64 bits, for a finite x above 0. With x = 2^k m and s = (m - 1) / (m + 1), it is
 * k ln 2 + 2s + s^3 (2/3 + 2/5 s^2 + ...). */
SCALAR double_f64 long_logarithm(f64 x) {
    const f64 terms[] = {0.40000000000002384, 0.2857142857004743,  0.22222222528126206,
                         0.18181783720347466, 0.15386784606660048, 0.1325622931617123,
                         0.13201435786623958};
    const u64 root_half = 0x3fe6a09e00000000;
    const i32 subnormal = x < 0x1p-1022;
    const u64 bits = bits_of_f64(subnormal ? x * 0x1p54 : x) + (0x3ff0000000000000 - root_half);
    const f64 k = from_bits_f64(0x4330000000000000 | bits >> 52) -
                  (subnormal ? 0x1p52 + 1077 : 0x1p52 + 1023);
    const f64 m = from_bits_f64((bits & 0xfffffffffffff) + root_half);

    const f64 f = m - 1, inverse = 1 / (m + 1), s = f * inverse;
    const f64 s_low = inverse * fma(-s, f, fma(-2.0, s, f));
    const f64 square = s * s, cube = square * s;
    const f64 cube_low = fma(fma(s, s, -square), s, fma(square, s, -cube));
    const f64 rest = fma(square, polynomial_f64(square, terms, 7), 0x1.5555555555555p-55);
    const f64 series = 2.0 / 3 + rest, series_low = (2.0 / 3 - series) + rest;
    const f64 tail = cube * series;
    const f64 tail_low = fma(cube_low, series, fma(cube, series_low, fma(cube, series, -tail)));
    const f64 part = fma(2.0, s, tail);
    const f64 part_low =
        fma(s_low, fma(square, fma(square, 2.0, 2.0), 2.0), tail_low) + (fma(2.0, s, -part) + tail);

    /* This much of ln 2 leaves room for k's bits. */
    const f64 ln2 = 0x1.62e42fefa38p-1, high = fma(k, ln2, part);
    const double_f64 result = {high, fma(k, 0x1.ef35793c7673p-45, part_low) +
                                         (fma(k, ln2, -high) + part)};
    return result;
}

/* e^(high + low), for `high` within 800 of 0. */
SCALAR f64 long_exponential(f64 high, f64 low) {
    /* The sum's last bits are n plus two biases, which two factors share so that neither overflows.
     */
    const f64 shift = 0x1.8p52 + 2046, shifted = fma(high, 1 / SCALAR_LN2, shift);
    const f64 n = shifted - shift;
    const f64 r_high = fma(n, -SCALAR_LN2, high), r_low = fma(n, -0x1.abc9e3b39803fp-56, low);
    const f64 r = r_high + r_low, head = 1 + r_high;
    const f64 power = head + (((1 - head) + r_high) + fma(r * r, exp_series_f64(r), r_low));
    const u64 bits = bits_of_f64(shifted), half = bits >> 1;
    return power * from_bits_f64(half << 52) * from_bits_f64((bits - half) << 52);
}

/* The special cases of C's pow(), given the power of the magnitude. */
SCALAR f64 signed_power(f64 x, f64 y, f64 magnitude) {
    const f64 infinity = SCALAR_INFINITY, size = fabs(x);
    const f64 if_whole = rint(y / 2) != y / 2 ? copysign(magnitude, x) : magnitude;
    const f64 otherwise = ((x < 0) & (size < infinity)) ? infinity - infinity : magnitude;
    const f64 result = rint(y) == y ? if_whole : otherwise;
    return (y == 0) | (x == 1) | ((size == 1) & (fabs(y) == infinity)) ? 1 : result;
}

SCALAR f64 fused_pow_f64(f64 x, f64 y) {
    const f64 size = fabs(x);
    const double_f64 logarithm = long_logarithm(size);
    const f64 high = y * logarithm.high;
    const f64 low = fma(y, logarithm.low, fma(y, logarithm.high, -high));
    const f64 usual = long_exponential(high, low);
    const i32 in_range = (fabs(high) < 800) & (size > 0) & (size < SCALAR_INFINITY);
#ifdef __CUDA_ARCH__
    if (in_range && x > 0)
        return usual;
#endif
    const f64 direction = (size - 1) * copysign(1.0, y);
    const f64 limit = y != y ? y : direction > 0 ? SCALAR_INFINITY : direction < 0 ? 0 : size;
    return signed_power(x, y, in_range ? usual : limit);
}

#endif
