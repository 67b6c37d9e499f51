/* The functions of a float class. The includer defines T, the class; COMPLEX, its complex class;
 * DIGITS, the bits of its significand; BITS, the unsigned class of its width; BIAS, that of its
 * exponent; SHRINKING, for the factors of a product; OWN(name), which adds the class's suffix; and
 * MATH(name), the C library's function for T. */
#include "scalar/real_template.h"

SCALAR T OWN(add)(T a, T b) { return a + b; }
SCALAR T OWN(sub)(T a, T b) { return a - b; }
SCALAR T OWN(mul)(T a, T b) { return a * b; }
SCALAR T OWN(div)(T a, T b) { return a / b; }
SCALAR T OWN(neg)(T x) { return -x; }
SCALAR T OWN(abs)(T x) { return MATH(fabs)(x); }
SCALAR T OWN(square)(T x) { return x * x; }
SCALAR T OWN(cube)(T x) { return x * x * x; }
SCALAR T OWN(reciprocal)(T x) { return 1 / x; }
SCALAR T OWN(fma)(T a, T b, T c) { return OWN(SCALAR_FMA)(a, b, c); }
SCALAR T OWN(copysign)(T a, T b) { return MATH(copysign)(a, b); }
SCALAR T OWN(nextafter)(T a, T b) { return MATH(nextafter)(a, b); }
SCALAR T OWN(fmax)(T a, T b) { return ((a > b) | (b != b)) ? a : b; }
SCALAR T OWN(fmin)(T a, T b) { return ((a < b) | (b != b)) ? a : b; }

/* A NaN wins, and -0 is below 0, so a fold gives the same in any order. */
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 800 && DIGITS == 24
SCALAR T OWN(maximum)(T a, T b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

SCALAR T OWN(minimum)(T a, T b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#else
/* Where b wins, only a tie of zeros can change its sign. */
SCALAR T OWN(maximum)(T a, T b) {
    const T other = OWN(from_bits)(OWN(bits_of)(b) & (OWN(bits_of)(a) | (BITS)-1 >> 1));
    return ((a > b) | (a != a)) ? a : other;
}

SCALAR T OWN(minimum)(T a, T b) {
    const T other = OWN(from_bits)(OWN(bits_of)(b) | (OWN(bits_of)(a) & ~((BITS)-1 >> 1)));
    return ((a < b) | (a != a)) ? a : other;
}
#endif

SCALAR i32 OWN(isnan)(T x) { return x != x; }
SCALAR i32 OWN(isinf)(T x) { return OWN(abs)(x) == (T)SCALAR_INFINITY; }
SCALAR i32 OWN(isfinite)(T x) { return OWN(abs)(x) < (T)SCALAR_INFINITY; }
SCALAR i32 OWN(signbit)(T x) { return (i32)(OWN(bits_of)(x) >> (8 * sizeof x - 1)); }

SCALAR T OWN(clamp)(T x, T low, T high) { return OWN(minimum)(OWN(maximum)(x, low), high); }

#include "scalar/guarded_sum.h"

/* ---- Powers of two ---- */

SCALAR T OWN(power_of_two)(i32 n) { return OWN(from_bits)((BITS)(BIAS + n) << (DIGITS - 1)); }

/* Two normal factors take a number near 1 past either end of the range. */
SCALAR T OWN(scaled)(i32 n, T x) {
    const i32 most = 2 * (BIAS - 1), held = n > most ? most : n < -most ? -most : n;
    return x * OWN(power_of_two)(held >> 1) * OWN(power_of_two)(held - (held >> 1));
}

SCALAR i32 OWN(exponent)(T x) {
    const T size = OWN(abs)(x);
    const i32 lift = size < OWN(power_of_two)(1 - BIAS) ? DIGITS : 0;
    const BITS bits = OWN(bits_of)(size * OWN(power_of_two)(lift)) + ((BITS)1 << (DIGITS - 2));
    return (size > 0) & OWN(isfinite)(x) ? (i32)(bits >> (DIGITS - 1)) - BIAS - lift : 0;
}

SCALAR T OWN(significand)(T x) { return OWN(scaled)(-OWN(exponent)(x), x); }

SCALAR T OWN(mul_significands)(T a, T b) {
    const T both = a * b, size = OWN(abs)(both);
    return both * (size >= (T)1.5 ? (T)0.5 : size < (T)0.75 ? 2 : 1);
}

/* ---- Rounding ---- */

SCALAR T OWN(floor)(T x) { return MATH(floor)(x); }
SCALAR T OWN(ceil)(T x) { return MATH(ceil)(x); }
SCALAR T OWN(trunc)(T x) { return MATH(trunc)(x); }
SCALAR T OWN(round)(T x) { return MATH(rint)(x); }
SCALAR T OWN(frac)(T x) { return x - OWN(trunc)(x); }

/* Adding a whole half would carry the float just under 0.5 up to 1. */
SCALAR T OWN(round_away)(T x) {
    return OWN(trunc)(x + OWN(copysign)((T)0.5 - (T)0.5 / (T)((u64)1 << DIGITS), x));
}

SCALAR T OWN(fmod)(T a, T b) { return MATH(fmod)(a, b); }
SCALAR T OWN(trunc_divide)(T a, T b) { return OWN(trunc)(a / b); }

SCALAR T OWN(remainder)(T a, T b) {
    const T rest = OWN(fmod)(a, b);
    return rest == 0 ? OWN(copysign)(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* The quotient that goes with the remainder: floor(a / b) would make 1 // 0.1 into 10. */
SCALAR T OWN(floor_divide)(T a, T b) {
    if (b == 0)
        return a / b;
    const T rest = OWN(fmod)(a, b);
    const T near = (a - rest) / b - (T)(rest != 0 && (rest < 0) != (b < 0));
    const T whole = OWN(floor)(near);
    return near == 0 ? OWN(copysign)(0, a / b) : whole + (T)(near - whole > (T)0.5);
}

/* ---- Casts ---- */

SCALAR T OWN(saturate)(T x, T low, T high) {
    return x != x ? 0 : x < low ? low : x > high ? high : x;
}

SCALAR i32 OWN(to_int8)(T x) { return (i32)OWN(saturate)(x, -128, 127); }
SCALAR i32 OWN(to_int16)(T x) { return (i32)OWN(saturate)(x, -32768, 32767); }
SCALAR i32 OWN(to_uint8)(T x) { return (i32)OWN(saturate)(x, 0, 255); }
SCALAR i32 OWN(to_uint16)(T x) { return (i32)OWN(saturate)(x, 0, 65535); }
SCALAR u32 OWN(to_u32)(T x) { return x >= (T)0x1p32 ? ~(u32)0 : (u32)(x > 0 ? x : 0); }
SCALAR u64 OWN(to_u64)(T x) { return x >= (T)0x1p64 ? ~(u64)0 : (u64)(x > 0 ? x : 0); }

SCALAR i32 OWN(to_i32)(T x) {
    return x >= (T)0x1p31 ? 0x7fffffff : (i32)OWN(saturate)(x, (T)-0x1p31, (T)0x1p31);
}

SCALAR i64 OWN(to_i64)(T x) {
    return x >= (T)0x1p63 ? 0x7fffffffffffffff : (i64)OWN(saturate)(x, (T)-0x1p63, (T)0x1p63);
}

SCALAR f32 OWN(to_odd_f32)(T x) { return DIGITS > 24 ? round_to_odd(x) : (f32)x; }
SCALAR f32 OWN(to_float16)(T x) { return load_float16(store_float16(OWN(to_odd_f32)(x))); }
SCALAR f32 OWN(to_bfloat16)(T x) { return load_bfloat16(store_bfloat16(OWN(to_odd_f32)(x))); }

/* ---- Functions ---- */

/* The CPU back end has versions of these that vectorise. */
#ifndef SCALAR_ELEMENTARY
#define SCALAR_ELEMENTARY(name) MATH(name)
#define SCALAR_MODEST_COS MATH(cos)
#endif

SCALAR T OWN(sqrt)(T x) { return MATH(sqrt)(x); }
SCALAR T OWN(exp)(T x) { return SCALAR_ELEMENTARY(exp)(x); }
SCALAR T OWN(exp2)(T x) { return SCALAR_ELEMENTARY(exp2)(x); }
SCALAR T OWN(expm1)(T x) { return SCALAR_ELEMENTARY(expm1)(x); }
SCALAR T OWN(log)(T x) { return SCALAR_ELEMENTARY(log)(x); }
SCALAR T OWN(log10)(T x) { return SCALAR_ELEMENTARY(log10)(x); }
SCALAR T OWN(log1p)(T x) { return SCALAR_ELEMENTARY(log1p)(x); }
SCALAR T OWN(sin)(T x) { return SCALAR_ELEMENTARY(sin)(x); }
SCALAR T OWN(cos)(T x) { return SCALAR_ELEMENTARY(cos)(x); }
SCALAR T OWN(tan)(T x) { return SCALAR_ELEMENTARY(tan)(x); }
SCALAR T OWN(asin)(T x) { return SCALAR_ELEMENTARY(asin)(x); }
SCALAR T OWN(acos)(T x) { return SCALAR_ELEMENTARY(acos)(x); }
SCALAR T OWN(atan)(T x) { return SCALAR_ELEMENTARY(atan)(x); }
SCALAR T OWN(sinh)(T x) { return SCALAR_ELEMENTARY(sinh)(x); }
SCALAR T OWN(cosh)(T x) { return SCALAR_ELEMENTARY(cosh)(x); }
SCALAR T OWN(tanh)(T x) { return SCALAR_ELEMENTARY(tanh)(x); }
SCALAR T OWN(asinh)(T x) { return SCALAR_ELEMENTARY(asinh)(x); }
SCALAR T OWN(acosh)(T x) { return SCALAR_ELEMENTARY(acosh)(x); }
SCALAR T OWN(atanh)(T x) { return SCALAR_ELEMENTARY(atanh)(x); }
SCALAR T OWN(erf)(T x) { return SCALAR_ELEMENTARY(erf)(x); }
SCALAR T OWN(erfc)(T x) { return MATH(erfc)(x); }
SCALAR T OWN(atan2)(T a, T b) { return SCALAR_ELEMENTARY(atan2)(a, b); }
SCALAR T OWN(lgamma)(T x) { return MATH(log_gamma)(x); }
SCALAR T OWN(bessel_j)(T order, T x) { return (T)bessel_first_kind(order, x); }
SCALAR T OWN(rad2deg)(T x) { return x * (T)(180 / SCALAR_PI); }
SCALAR T OWN(deg2rad)(T x) { return x * (T)(SCALAR_PI / 180); }
SCALAR T OWN(angle)(T x) { return x != x ? x : x < 0 ? (T)SCALAR_PI : 0; }
SCALAR T OWN(xlogy)(T a, T b) { return a == 0 && b == b ? 0 : a * OWN(log)(b); }
SCALAR T OWN(sinc)(T x) { return x == 0 ? 1 : OWN(sin)((T)SCALAR_PI * x) / ((T)SCALAR_PI * x); }

SCALAR T OWN(pow)(T a, T b) {
#if defined __CUDA_ARCH__ && DIGITS > 24
    return fused_pow_f64(a, b);
#else
    return SCALAR_ELEMENTARY(pow)(a, b);
#endif
}

SCALAR T OWN(log2)(T x) {
    const T result = SCALAR_ELEMENTARY(log2)(x);
#if defined __CUDA_ARCH__ && DIGITS > 24
    /* CUDA's is an ulp short for some powers of two, which would make their floor wrong. */
    const u64 fraction = bits_of_f64(x) << 12;
    if (fraction == 0 || (x < 0x1p-1022 && __popcll(fraction) == 1))
        return rint(result);
#endif
    return result;
}

SCALAR T OWN(hypot)(T a, T b) {
#if defined __CUDA_ARCH__ && DIGITS > 24
    /* CUDA's may be an ulp too high, which beside the largest number is an infinity. */
    const T larger = fmax(fabs(a), fabs(b));
    if (fmin(fabs(a), fabs(b)) < larger * 0x1p-27)
        return larger;
#endif
    return SCALAR_ELEMENTARY(hypot)(a, b);
}

SCALAR T OWN(rsqrt)(T x) {
#ifdef __CUDA_ARCH__
    return MATH(rsqrt)(x);
#else
    return 1 / OWN(sqrt)(x);
#endif
}

SCALAR T OWN(pow_half)(T x) { return OWN(isinf)(x) ? OWN(abs)(x) : OWN(abs)(OWN(sqrt)(x)); }

/* The whole part goes to the exponent, so 2^b need not fit the class. */
SCALAR T OWN(ldexp)(T a, T b) {
    const T held = OWN(isfinite)(b) ? OWN(saturate)(b, -4096, 4096) : b;
    const i32 whole = (i32)OWN(saturate)(b, -4096, 4096);
    return MATH(ldexp)(OWN(significand)(a) * OWN(exp2)(held - (T)whole), whole + OWN(exponent)(a));
}

/* Equal infinities are no distance apart. */
SCALAR T OWN(distance)(T a, T b) { return a == b ? 0 : OWN(abs)(a - b); }

SCALAR T OWN(logaddexp)(T a, T b) {
    return OWN(maximum)(a, b) + OWN(log1p)(OWN(exp)(-OWN(distance)(a, b)));
}

SCALAR T OWN(logaddexp2)(T a, T b) {
    return OWN(maximum)(a, b) + OWN(log1p)(OWN(exp2)(-OWN(distance)(a, b))) * (T)(1 / SCALAR_LN2);
}

SCALAR COMPLEX OWN(complex)(T re, T im) {
    const COMPLEX z = {re, im};
    return z;
}

/* ---- Activations ---- */

/* x times the sigmoid of u. The exponential is of a negative number, so it cannot overflow. */
SCALAR T OWN(gated)(T x, T u) {
    const T power = OWN(exp)(-OWN(abs)(u));
    return (u < 0 ? x * power : x) / (1 + power);
}

SCALAR T OWN(sigmoid)(T x) { return OWN(gated)(1, x); }
SCALAR T OWN(softsign)(T x) { return x / (1 + OWN(abs)(x)); }

/* This goes by the normal distribution's tail, since 1 + erf() cancels there. The exponential
 * would magnify the rounding of the square, so that is made up for. */
SCALAR T OWN(gelu)(T x) {
    const T last = DIGITS > 24 ? 39 : 15, size = OWN(abs)(x) > last ? last : OWN(abs)(x);
    const T t = 4 / (4 + size), square = size * size;
    const T ratio = size * t * OWN(normal_tail_series)(t - (T)0.5);
    const T lost = OWN(fma)(size, size, -square);
    const T tail = OWN(fma)(ratio, lost * (T)-0.5, ratio) * OWN(exp)(square * (T)-0.5);
    return x < 0 ? -tail : x - tail;
}

/* (1 + tanh u) / 2 is the sigmoid of 2u, which costs less and does not cancel. */
SCALAR T OWN(gelu_tanh)(T x) {
    return OWN(gated)(x, (T)1.5957691216057307118 * (x + (T)0.044715 * OWN(cube)(x)));
}

/* ---- The GPU's intrinsics, which work in f32 ---- */

#ifdef __CUDA_ARCH__
#define FAST(name) __##name##f
SCALAR T OWN(fast_pow)(T a, T b) { return __powf((f32)a, (f32)b); }
SCALAR T OWN(fast_divide)(T a, T b) { return __fdividef((f32)a, (f32)b); }
#else
#define FAST(name) (f32) OWN(name)
SCALAR T OWN(fast_pow)(T a, T b) { return FAST(exp2)((f32)b * FAST(log2)((f32)a)); }
SCALAR T OWN(fast_divide)(T a, T b) { return (f32)a / (f32)b; }
#endif
SCALAR T OWN(fast_exp)(T x) { return FAST(exp)((f32)x); }
SCALAR T OWN(fast_log)(T x) { return FAST(log)((f32)x); }
SCALAR T OWN(fast_log2)(T x) { return FAST(log2)((f32)x); }
SCALAR T OWN(fast_sin)(T x) { return FAST(sin)((f32)x); }
SCALAR T OWN(fast_cos)(T x) { return FAST(cos)((f32)x); }
#undef FAST

/* ---- Random numbers ---- */

/* A block serves 16 / sizeof(T) neighbouring positions, each with a share of its bits. */
SCALAR T OWN(uniform_of)(philox_block block, u32 position) {
    return OWN(fraction_of)(philox_share(block, position, sizeof(T)));
}

/* Box-Muller: an even share gives the radius and the next the angle, of which the two positions
 * take the cosine and the sine. */
SCALAR T OWN(normal_of)(philox_block block, u32 position) {
    const T size = OWN(open_fraction_of)(philox_share(block, position & ~1U, sizeof(T)));
    const T radius = OWN(sqrt)(-2 * OWN(log)(size));
    const T half_turns = 2 * OWN(uniform_of)(block, position | 1) - (position & 1 ? (T)0.5 : 0);
#ifdef __CUDA_ARCH__
    return radius * MATH(cospi)(half_turns);
#else
    return radius * SCALAR_MODEST_COS((T)SCALAR_PI * half_turns);
#endif
}

SCALAR T OWN(random_uniform)(u64 position, u64 first, u64 key) {
    return OWN(uniform_of)(philox(philox_counter(position, first, sizeof(T)), key), (u32)position);
}

SCALAR T OWN(random_normal)(u64 position, u64 first, u64 key) {
    return OWN(normal_of)(philox(philox_counter(position, first, sizeof(T)), key), (u32)position);
}

#undef T
#undef COMPLEX
#undef DIGITS
#undef BITS
#undef BIAS
#undef SHRINKING
#undef OWN
#undef MATH
