/* The functions of a complex class. The includer defines T, the class; R, the class of its parts;
 * OWN(name) and PART(name), which add their suffixes; LARGE, beside which 1 is lost; EXTREME, a
 * power of 2 a little short of overflow; and ROOT, one whose square is a little past it.
 *
 * Special values are those of C11's annex G, and the sign of a zero picks the side of a branch cut.
 * The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions". */

SCALAR T OWN(positive)(T z) { return z; }
SCALAR R OWN(real)(T z) { return z.re; }
SCALAR R OWN(imag)(T z) { return z.im; }
SCALAR T OWN(conj)(T z) { return OWN(make)(z.re, -z.im); }
SCALAR T OWN(neg)(T z) { return OWN(make)(-z.re, -z.im); }
SCALAR T OWN(swap)(T z) { return OWN(make)(z.im, z.re); }
SCALAR T OWN(scale)(T z, R factor) { return OWN(make)(z.re * factor, z.im * factor); }
SCALAR R OWN(abs)(T z) { return PART(hypot)(z.re, z.im); }
SCALAR R OWN(angle)(T z) { return PART(atan2)(z.im, z.re); }
SCALAR R OWN(larger_part)(T z) { return PART(fmax)(PART(abs)(z.re), PART(abs)(z.im)); }

SCALAR i32 OWN(eq)(T a, T b) { return (a.re == b.re) & (a.im == b.im); }
SCALAR i32 OWN(ne)(T a, T b) { return !OWN(eq)(a, b); }
SCALAR i32 OWN(isnan)(T z) { return PART(isnan)(z.re) | PART(isnan)(z.im); }
SCALAR i32 OWN(isinf)(T z) { return PART(isinf)(z.re) | PART(isinf)(z.im); }
SCALAR i32 OWN(isfinite)(T z) { return PART(isfinite)(z.re) & PART(isfinite)(z.im); }
SCALAR i32 OWN(isreal)(T z) { return z.im == 0; }
SCALAR T OWN(where)(i32 first, T a, T b) { return first ? a : b; }

SCALAR i32 OWN(to_bool)(T z) { return (z.re != 0) | (z.im != 0); }
SCALAR c64 OWN(to_c64)(T z) { return make_c64((f32)z.re, (f32)z.im); }
SCALAR c128 OWN(to_c128)(T z) { return make_c128(z.re, z.im); }

SCALAR T OWN(floor)(T z) { return OWN(make)(PART(floor)(z.re), PART(floor)(z.im)); }
SCALAR T OWN(ceil)(T z) { return OWN(make)(PART(ceil)(z.re), PART(ceil)(z.im)); }
SCALAR T OWN(trunc)(T z) { return OWN(make)(PART(trunc)(z.re), PART(trunc)(z.im)); }
SCALAR T OWN(round)(T z) { return OWN(make)(PART(round)(z.re), PART(round)(z.im)); }
SCALAR T OWN(round_away)(T z) { return OWN(make)(PART(round_away)(z.re), PART(round_away)(z.im)); }

/* ---- Arithmetic ---- */

SCALAR T OWN(add)(T a, T b) { return OWN(make)(a.re + b.re, a.im + b.im); }
SCALAR T OWN(add_guarded)(T a, T b) { return OWN(add)(a, b); }
SCALAR T OWN(rescued)(T plain, T again) {
    return OWN(make)(PART(rescued)(plain.re, again.re), PART(rescued)(plain.im, again.im));
}
SCALAR T OWN(sub)(T a, T b) { return OWN(make)(a.re - b.re, a.im - b.im); }
SCALAR T OWN(add_one)(T z) { return OWN(make)(z.re + 1, z.im); }

SCALAR T OWN(plain_mul)(T a, T b) {
    return OWN(make)(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

SCALAR T OWN(plain_fma)(T a, T b, T c) {
    return OWN(make)(PART(fma)(a.re, b.re, PART(fma)(-a.im, b.im, c.re)),
                     PART(fma)(a.re, b.im, PART(fma)(a.im, b.re, c.im)));
}

/* A term of a product may overflow where its part does not. The part is then taken from the product
 * of the shrunken factors, unless that has none either. */
SCALAR T OWN(shrunken)(T z) { return OWN(scale)(z, 1 / ROOT); }
SCALAR R OWN(part_restored)(R plain, R shrunken) {
    return (PART(isfinite)(plain) | !PART(isfinite)(shrunken)) ? plain : shrunken * ROOT * ROOT;
}
SCALAR T OWN(restored)(T plain, T shrunken) {
    return OWN(make)(OWN(part_restored)(plain.re, shrunken.re),
                     OWN(part_restored)(plain.im, shrunken.im));
}

SCALAR T OWN(mul)(T a, T b) {
    const T plain = OWN(plain_mul)(a, b);
    if (OWN(isfinite)(plain))
        return plain;
    return OWN(restored)(plain, OWN(plain_mul)(OWN(shrunken)(a), OWN(shrunken)(b)));
}

SCALAR T OWN(square)(T z) { return OWN(mul)(z, z); }
SCALAR T OWN(cube)(T z) { return OWN(mul)(OWN(square)(z), z); }

SCALAR T OWN(fma)(T a, T b, T c) {
    const T plain = OWN(plain_fma)(a, b, c);
    if (OWN(isfinite)(plain))
        return plain;
    c = OWN(shrunken)(OWN(shrunken)(c));
    return OWN(restored)(plain, OWN(plain_fma)(OWN(shrunken)(a), OWN(shrunken)(b), c));
}

SCALAR T OWN(scaled)(i32 n, T z) { return OWN(make)(PART(scaled)(n, z.re), PART(scaled)(n, z.im)); }
SCALAR i32 OWN(exponent)(T z) { return PART(exponent)(OWN(larger_part)(z)); }
SCALAR T OWN(significand)(T z) { return OWN(scaled)(-OWN(exponent)(z), z); }
SCALAR T OWN(mul_significands)(T a, T b) { return OWN(significand)(OWN(plain_mul)(a, b)); }

/* A power of 4 that brings z to where its magnitude neither overflows nor loses digits. */
SCALAR R OWN(safe_factor)(T z) {
    const R size = OWN(larger_part)(z);
    return size > EXTREME ? (R)0.25 : size < 1 / EXTREME ? LARGE * LARGE : 1;
}

/* Smith's method, which never squares the divisor's parts. If their ratio underflows, the dividend
 * is divided first. */
SCALAR T OWN(div)(T a, T b) {
    if (!OWN(to_bool)(b))
        return OWN(scale)(a, (R)SCALAR_INFINITY);
    const R a_factor = OWN(safe_factor)(a), b_factor = OWN(safe_factor)(b);
    a = OWN(scale)(a, a_factor);
    b = OWN(scale)(b, b_factor);
    if (PART(abs)(b.re) < PART(abs)(b.im)) {
        a = OWN(make)(a.im, -a.re);
        b = OWN(make)(b.im, -b.re);
    }
    const R ratio = b.im / b.re, divisor = b.re + b.im * ratio;
    T cross = OWN(scale)(a, ratio);
    if (PART(abs)(ratio) < 1 / EXTREME && b.im != 0 && PART(abs)(b.re) >= 1)
        cross = OWN(make)(a.re / b.re * b.im, a.im / b.re * b.im);
    const T quotient = OWN(make)((a.re + cross.im) / divisor, (a.im - cross.re) / divisor);
    return a_factor == b_factor ? quotient : OWN(scale)(quotient, b_factor / a_factor);
}

SCALAR T OWN(reciprocal)(T z) { return OWN(div)(OWN(make)(1, 0), z); }

SCALAR T OWN(sign)(T z) {
    const T safe = OWN(scale)(z, OWN(safe_factor)(z));
    const R size = OWN(abs)(safe);
    return size == 0 ? OWN(make)(0, 0) : OWN(make)(safe.re / size, safe.im / size);
}

SCALAR T OWN(signum)(T z) { return OWN(sign)(z); }

SCALAR T OWN(sqrt)(T z) {
    if (PART(isinf)(z.im) || !OWN(to_bool)(z))
        return OWN(make)(PART(abs)(z.im), z.im);
    const R factor = OWN(safe_factor)(z);
    const T safe = OWN(scale)(z, factor);
    const R larger = PART(sqrt)((PART(abs)(safe.re) + OWN(abs)(safe)) / 2) / PART(sqrt)(factor);
    const R smaller = z.im / (2 * larger);
    return z.re < 0 ? OWN(make)(PART(abs)(smaller), PART(copysign)(larger, z.im))
                    : OWN(make)(larger, smaller);
}

SCALAR T OWN(rsqrt)(T z) { return OWN(reciprocal)(OWN(sqrt)(z)); }

/* ---- Exponentials and logarithms ---- */

SCALAR T OWN(exp)(T z) {
    if (z.im == 0)
        return OWN(make)(PART(exp)(z.re), z.im);
    if (PART(isinf)(z.re) && !PART(isfinite)(z.im))
        return z.re < 0 ? OWN(make)(0, 0) : OWN(make)(z.re, z.im - z.im);
    /* In two factors, since the magnitude can overflow where the parts do not. */
    const R half = PART(exp)(z.re / 2);
    return OWN(scale)(OWN(make)(PART(cos)(z.im) * half, PART(sin)(z.im) * half), half);
}

SCALAR T OWN(exp2)(T z) {
    const T turned = OWN(exp)(OWN(make)(0, z.im * (R)SCALAR_LN2));
    const R size = PART(exp2)(z.re);
    return z.im == 0 ? OWN(make)(size, z.im) : OWN(scale)(turned, size);
}

SCALAR T OWN(expm1)(T z) {
    const T power = OWN(exp)(z);
    if (!(PART(abs)(z.re) < 1))
        return OWN(make)(power.re - 1, power.im);
    const R sine = PART(sin)(z.im / 2);
    return OWN(make)(PART(expm1)(z.re + 0) * PART(cos)(z.im) - 2 * sine * sine, power.im);
}

SCALAR R OWN(log_abs)(T z) {
    const R larger = OWN(larger_part)(z), factor = OWN(safe_factor)(z);
    const R smaller = PART(minimum)(PART(abs)(z.re), PART(abs)(z.im));
    if (larger > (R)0.5 && larger < 2)
        return PART(log1p)((larger - 1) * (larger + 1) + smaller * smaller) / 2;
    return PART(log)(OWN(abs)(OWN(scale)(z, factor))) - PART(log)(factor);
}

SCALAR T OWN(log)(T z) { return OWN(make)(OWN(log_abs)(z), OWN(angle)(z)); }
SCALAR T OWN(log2)(T z) { return OWN(scale)(OWN(log)(z), (R)(1 / SCALAR_LN2)); }
SCALAR T OWN(log10)(T z) { return OWN(scale)(OWN(log)(z), (R)0.43429448190325182765); }

SCALAR T OWN(log1p)(T z) {
    const T result = OWN(log)(OWN(add_one)(z));
    if (OWN(larger_part)(z) < (R)0.5)
        return OWN(make)(PART(log1p)(z.re * (2 + z.re) + z.im * z.im) / 2, result.im);
    return result;
}

/* Small whole powers are products, so that i^2 is exactly -1. */
SCALAR T OWN(pow)(T base, T exponent) {
    const R size = PART(abs)(exponent.re);
    if (!OWN(to_bool)(base) && exponent.re > 0)
        return OWN(make)(0, 0);
    if (exponent.im != 0 || size > 64 || size != PART(trunc)(size))
        return OWN(exp)(OWN(mul)(exponent, OWN(log)(base)));
    /* A power that is to be inverted may be out of range where its reciprocal is not. */
    const i32 doublings = exponent.re < 0 ? OWN(exponent)(base) * (i32)exponent.re : 0;
    base = exponent.re < 0 ? OWN(significand)(base) : base;
    T result = (i32)size & 1 ? base : OWN(make)(1, 0);
    for (i32 bits = (i32)size >> 1; bits; bits >>= 1) {
        base = OWN(square)(base);
        if (bits & 1)
            result = OWN(mul)(result, base);
    }
    return OWN(scaled)(doublings, exponent.re < 0 ? OWN(reciprocal)(result) : result);
}

SCALAR T OWN(ldexp)(T a, T b) {
    const T turned = b.im == 0 ? a : OWN(mul)(a, OWN(exp2)(OWN(make)(0, b.im)));
    return OWN(make)(PART(ldexp)(turned.re, b.re), PART(ldexp)(turned.im, b.re));
}

SCALAR T OWN(sigmoid)(T z) {
    const T power = OWN(exp)(z.re < 0 ? z : OWN(neg)(z));
    return OWN(div)(z.re < 0 ? power : OWN(make)(1, 0), OWN(add_one)(power));
}

/* ---- Hyperbolic and circular functions ---- */

/* A product in which 0 beats an infinity or NaN. */
SCALAR R OWN(strong_product)(R a, R b) {
    return a == 0 ? a * PART(copysign)(1, b) : b == 0 ? b * PART(copysign)(1, a) : a * b;
}

/* (a cos y, b sin y), where a and b are the hyperbolic functions of x. */
SCALAR T OWN(turn)(R a, R b, T z) {
    if (PART(isinf)(z.re) && !PART(isfinite)(z.im))
        return OWN(make)(a, z.im - z.im);
    return OWN(make)(OWN(strong_product)(a, PART(cos)(z.im)),
                     OWN(strong_product)(b, PART(sin)(z.im)));
}

SCALAR T OWN(sinh)(T z) { return OWN(turn)(PART(sinh)(z.re), PART(cosh)(z.re), z); }
SCALAR T OWN(cosh)(T z) { return OWN(turn)(PART(cosh)(z.re), PART(sinh)(z.re), z); }

SCALAR T OWN(tanh)(T z) {
    if (z.im == 0 || PART(isinf)(z.re))
        return OWN(make)(PART(tanh)(z.re), PART(copysign)(0, z.im));
    const R tangent = PART(tan)(z.im), secant_squared = 1 + tangent * tangent;
    if (z.re == 0)
        return OWN(make)(z.re, tangent);
    if (PART(abs)(z.re) > 20 && PART(isfinite)(z.im))
        return OWN(make)(PART(copysign)(1, z.re),
                         4 * tangent / secant_squared * PART(exp)(-2 * PART(abs)(z.re)));
    const R sine = PART(sinh)(z.re), divisor = 1 / secant_squared + sine * sine;
    return OWN(make)(PART(sqrt)(1 + sine * sine) * sine / divisor,
                     tangent / secant_squared / divisor);
}

SCALAR T OWN(sin)(T z) { return OWN(swap)(OWN(sinh)(OWN(swap)(z))); }
SCALAR T OWN(cos)(T z) { return OWN(cosh)(OWN(make)(-z.im, z.re)); }
SCALAR T OWN(tan)(T z) { return OWN(swap)(OWN(tanh)(OWN(swap)(z))); }

SCALAR T OWN(sinc)(T z) {
    const T angle = OWN(scale)(z, (R)SCALAR_PI);
    return OWN(to_bool)(z) ? OWN(div)(OWN(sin)(angle), angle) : OWN(make)(1, 0);
}

/* ---- Their inverses ---- */

/* The imaginary part of asin z, given the roots of 1 - z and 1 + z. */
SCALAR R OWN(asin_height)(T z, T minus, T plus) {
    if (OWN(larger_part)(z) > LARGE)
        return PART(copysign)(OWN(log_abs)(z) + (R)SCALAR_LN2, z.im);
    return PART(asinh)(minus.re * plus.im - minus.im * plus.re);
}

SCALAR T OWN(asin)(T z) {
    const T minus = OWN(sqrt)(OWN(add_one)(OWN(neg)(z))), plus = OWN(sqrt)(OWN(add_one)(z));
    const R run =
        OWN(larger_part)(z) > LARGE ? PART(abs)(z.im) : minus.re * plus.re - minus.im * plus.im;
    return OWN(make)(z.re == 0 ? z.re : PART(atan2)(z.re, run), OWN(asin_height)(z, minus, plus));
}

SCALAR T OWN(acos)(T z) {
    const T minus = OWN(sqrt)(OWN(add_one)(OWN(neg)(z))), plus = OWN(sqrt)(OWN(add_one)(z));
    const R angle = OWN(larger_part)(z) > LARGE ? PART(atan2)(PART(abs)(z.im), z.re)
                                                : 2 * PART(atan2)(minus.re, plus.re);
    return OWN(make)(z.re == 0 ? (R)(SCALAR_PI / 2) : angle, -OWN(asin_height)(z, minus, plus));
}

SCALAR T OWN(asinh)(T z) { return OWN(swap)(OWN(asin)(OWN(swap)(z))); }

SCALAR T OWN(acosh)(T z) {
    const T angle = OWN(acos)(z);
    return OWN(make)(PART(abs)(angle.im), PART(copysign)(angle.re, z.im));
}

SCALAR T OWN(atanh)(T z) {
    const R x = PART(abs)(z.re), y = PART(abs)(z.im);
    R re, im = (R)(SCALAR_PI / 2);
    if (OWN(isinf)(z) || (OWN(larger_part)(z) > LARGE && !OWN(isnan)(z))) {
        re = OWN(isinf)(z) ? 0 : OWN(reciprocal)(OWN(make)(x / 2, y / 2)).re / 2;
        im = y == y ? im : y;
    } else {
        re = x == 1 && y < 1 ? (PART(log)(PART(hypot)(2, y)) - PART(log)(y)) / 2
                             : PART(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        im = PART(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return OWN(make)(x == 0 ? z.re : PART(copysign)(re, z.re), PART(copysign)(im, z.im));
}

SCALAR T OWN(atan)(T z) { return OWN(swap)(OWN(atanh)(OWN(swap)(z))); }

#undef T
#undef R
#undef LARGE
#undef EXTREME
#undef ROOT
#undef OWN
#undef PART
