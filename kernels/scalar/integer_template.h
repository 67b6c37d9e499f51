/* The functions of an integer class. The includer defines T, the class; UNSIGNED, the unsigned
 * class of its width, in which arithmetic wraps; and OWN(name), which adds the class's suffix. */
#include "scalar/real_template.h"

SCALAR i32 OWN(signbit)(T x) { return OWN(lt)(x, 0); }
SCALAR i32 OWN(isnan)(T x) { return (void)x, 0; }
SCALAR i32 OWN(isinf)(T x) { return (void)x, 0; }
SCALAR i32 OWN(isfinite)(T x) { return (void)x, 1; }

SCALAR T OWN(add)(T a, T b) { return (T)((UNSIGNED)a + (UNSIGNED)b); }
SCALAR T OWN(sub)(T a, T b) { return (T)((UNSIGNED)a - (UNSIGNED)b); }
SCALAR T OWN(mul)(T a, T b) { return (T)((UNSIGNED)a * (UNSIGNED)b); }
SCALAR T OWN(neg)(T x) { return OWN(sub)(0, x); }
SCALAR T OWN(abs)(T x) { return OWN(signbit)(x) ? OWN(neg)(x) : x; }
SCALAR T OWN(square)(T x) { return OWN(mul)(x, x); }
SCALAR T OWN(cube)(T x) { return OWN(mul)(OWN(square)(x), x); }
SCALAR T OWN(fma)(T a, T b, T c) { return OWN(add)(OWN(mul)(a, b), c); }
SCALAR T OWN(maximum)(T a, T b) { return a > b ? a : b; }
SCALAR T OWN(minimum)(T a, T b) { return a < b ? a : b; }
SCALAR T OWN(clamp)(T x, T low, T high) { return OWN(minimum)(OWN(maximum)(x, low), high); }
SCALAR T OWN(fmax)(T a, T b) { return OWN(maximum)(a, b); }
SCALAR T OWN(fmin)(T a, T b) { return OWN(minimum)(a, b); }

SCALAR i32 OWN(is_minus_one)(T x) { return OWN(signbit)(x) && x == (T)-1; }

/* The processor traps on a divisor of 0, and on the lowest value over -1. */
SCALAR T OWN(trunc_divide)(T a, T b) {
    return b == 0 ? 0 : OWN(is_minus_one)(b) ? OWN(neg)(a) : a / b;
}

SCALAR T OWN(fmod)(T a, T b) { return b == 0 || OWN(is_minus_one)(b) ? 0 : a % b; }

SCALAR T OWN(floor_divide)(T a, T b) {
    const T rest = OWN(fmod)(a, b);
    return OWN(trunc_divide)(a, b) - (T)(rest != 0 && OWN(signbit)(rest ^ b));
}

SCALAR T OWN(remainder)(T a, T b) {
    const T rest = OWN(fmod)(a, b);
    return rest != 0 && OWN(signbit)(rest ^ b) ? rest + b : rest;
}

SCALAR T OWN(pow)(T base, T exponent) {
    if (OWN(signbit)(exponent) && OWN(abs)(base) != 1)
        return 0;
    T result = 1;
    for (UNSIGNED bits = (UNSIGNED)exponent; bits; bits >>= 1, base = OWN(square)(base))
        if (bits & 1)
            result = OWN(mul)(result, base);
    return result;
}

SCALAR T OWN(gcd)(T a, T b) {
    UNSIGNED larger = (UNSIGNED)OWN(abs)(a), smaller = (UNSIGNED)OWN(abs)(b);
    while (smaller) {
        const UNSIGNED rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    return (T)larger;
}

SCALAR T OWN(lcm)(T a, T b) { return OWN(abs)(OWN(mul)(OWN(trunc_divide)(a, OWN(gcd)(a, b)), b)); }

SCALAR T OWN(floor)(T x) { return x; }
SCALAR T OWN(ceil)(T x) { return x; }
SCALAR T OWN(trunc)(T x) { return x; }
SCALAR T OWN(round)(T x) { return x; }
SCALAR T OWN(round_away)(T x) { return x; }
SCALAR T OWN(frac)(T x) { return (void)x, (T)0; }

SCALAR T OWN(bitwise_not)(T x) { return ~x; }
SCALAR T OWN(bitwise_and)(T a, T b) { return a & b; }
SCALAR T OWN(bitwise_or)(T a, T b) { return a | b; }
SCALAR T OWN(bitwise_xor)(T a, T b) { return a ^ b; }

SCALAR T OWN(bitwise_left_shift)(T a, T b) {
    return (UNSIGNED)b < 8 * sizeof a ? (T)((UNSIGNED)a << b) : 0;
}

SCALAR T OWN(bitwise_right_shift)(T a, T b) {
    return (UNSIGNED)b < 8 * sizeof a ? a >> b : (T)-OWN(signbit)(a);
}

SCALAR i32 OWN(to_i32)(T x) { return (i32)x; }
SCALAR u32 OWN(to_u32)(T x) { return (u32)x; }
SCALAR i64 OWN(to_i64)(T x) { return (i64)x; }
SCALAR u64 OWN(to_u64)(T x) { return (u64)x; }
SCALAR i32 OWN(to_int8)(T x) { return (i32)(signed char)x; }
SCALAR i32 OWN(to_int16)(T x) { return (short)x; }
SCALAR i32 OWN(to_uint8)(T x) { return (unsigned char)x; }
SCALAR i32 OWN(to_uint16)(T x) { return (unsigned short)x; }

/* Whatever rounds to float16 without overflow is exact as an f32. */
SCALAR f32 OWN(to_float16)(T x) { return load_float16(store_float16((f32)x)); }

SCALAR f32 OWN(to_bfloat16)(T x) {
    u64 size = (UNSIGNED)OWN(abs)(x);
    if (size >> 53) /* One sticky bit stands for those that an f64 has no room for. */
        size = (size | ((size & 0x7ff) + 0x7ff)) & ~(u64)0x7ff;
    return load_bfloat16(store_bfloat16(round_to_odd(OWN(signbit)(x) ? -(f64)size : (f64)size)));
}

#undef T
#undef UNSIGNED
#undef OWN
