/* The functions of elementary.h for one class. The includer defines T, the class; BITS, the
 * unsigned class of its width; FRACTION and BIAS, which describe its format; OWN(name); and
 * MATH(name). */

/* Adding this rounds a number to a whole one, which the sum's last bits then hold. */
#define SHIFT ((T)((BITS)3 << (FRACTION - 1)))
#define FMA MATH(fma)

/* A NaN stays one. */
SCALAR T OWN(within)(T x, T limit) {
    const T capped = x > limit ? limit : x;
    return capped < -limit ? -limit : capped;
}

SCALAR T OWN(small_expm1)(T r) { return FMA(r * r, OWN(exp_series)(r), r); }

SCALAR T OWN(less_doublings)(T x, T n) { return FMA(n, -OWN(ln2_low), FMA(n, (T)-SCALAR_LN2, x)); }

/* e^r 2^n, where `shifted` is SHIFT + 2 BIAS + n. Two factors reach the subnormals and infinity. */
SCALAR T OWN(scaled_exp)(T r, T shifted) {
    const BITS bits = OWN(bits_of)(shifted), half = bits >> 1;
    return (1 + OWN(small_expm1)(r)) * OWN(from_bits)(half << FRACTION) *
           OWN(from_bits)((bits - half) << FRACTION);
}

SCALAR T OWN(fused_exp)(T x) {
    x = OWN(within)(x, BIAS);
    const T shifted = FMA(x, (T)(1 / SCALAR_LN2), SHIFT + 2 * BIAS);
    return OWN(scaled_exp)(OWN(less_doublings)(x, shifted - (SHIFT + 2 * BIAS)), shifted);
}

SCALAR T OWN(fused_exp2)(T x) {
    x = OWN(within)(x, BIAS + 2 * FRACTION);
    const T shifted = x + (SHIFT + 2 * BIAS);
    return OWN(scaled_exp)((x - (shifted - (SHIFT + 2 * BIAS))) * (T)SCALAR_LN2, shifted);
}

/* (e^x - 1) / 2, for an x that makes e^x / 2 normal or a little more than the largest float. */
SCALAR T OWN(half_expm1)(T x) {
    const T shifted = FMA(x, (T)(1 / SCALAR_LN2), SHIFT + (BIAS - 1));
    const T scale = OWN(from_bits)(OWN(bits_of)(shifted) << FRACTION);
    const T r = OWN(less_doublings)(x, shifted - (SHIFT + (BIAS - 1)));
    return FMA(scale, OWN(small_expm1)(r), scale - (T)0.5);
}

/* Whether x^2 is lost beside x. */
SCALAR i32 OWN(is_tiny)(T x) { return MATH(fabs)(x) < (T)0.25 / SHIFT; }

SCALAR T OWN(fused_expm1)(T x) {
    const T top = (T)((BIAS + 1.25) * SCALAR_LN2), raised = x < -40 ? -40 : x;
    const T result = 2 * OWN(half_expm1)(raised > top ? top : raised);
    return OWN(is_tiny)(x) ? x : result;
}

SCALAR T OWN(fused_tanh)(T x) {
    const T size = MATH(fabs)(x), half = OWN(half_expm1)(2 * (size > 20 ? 20 : size));
    return MATH(copysign)(half / (half + 1), x);
}

/* Past 20 both are e^x / 2, which is taken as a square: it can be finite where e^x is not. */
SCALAR T OWN(hyperbolic)(T size, i32 is_sine) {
    const T half = OWN(half_expm1)(size > 20 ? OWN(within)(size / 2, BIAS * (T)0.5) : size);
    const T power = FMA(2, half, 1), ratio = half / power;
    const T modest = is_sine ? half + ratio : FMA(2 * half, ratio, 1);
    return size > 20 ? power * (power / 2) : modest;
}

SCALAR T OWN(fused_sinh)(T x) { return MATH(copysign)(OWN(hyperbolic)(MATH(fabs)(x), 1), x); }
SCALAR T OWN(fused_cosh)(T x) { return OWN(hyperbolic)(MATH(fabs)(x), 0); }

/* ln m, where x = 2^k m and m is within a factor of the root of 2 from 1. */
SCALAR T OWN(log_fraction)(T x, T *k) {
    const BITS unit = (BITS)1 << FRACTION, root_half = OWN(bits_of)((T)0.70710678118654752);
    const i32 subnormal = x < OWN(from_bits)(unit);
    const BITS bits = OWN(bits_of)(subnormal ? x * (T)unit : x) + (BIAS * unit - root_half);
    *k = OWN(from_bits)(OWN(bits_of)(SHIFT) | bits >> FRACTION) -
         (subnormal ? SHIFT + (BIAS + FRACTION) : SHIFT + BIAS);
    const T f = OWN(from_bits)((bits & (unit - 1)) + root_half) - 1;
    const T s = f / (2 + f), square = s * s;
    return FMA(s, FMA(square, OWN(polynomial)(square, TERMS(OWN(log_terms))), -f), f);
}

SCALAR T OWN(log_or_limit)(T x, T usual) {
    const T infinity = SCALAR_INFINITY, above = x < infinity ? usual : x;
    return x > 0 ? above : x == 0 ? -infinity : infinity - infinity;
}

SCALAR T OWN(fused_log)(T x) {
    T k;
    const T fraction = OWN(log_fraction)(x, &k);
    return OWN(log_or_limit)(x, FMA(k, (T)SCALAR_LN2, FMA(k, OWN(ln2_low), fraction)));
}

SCALAR T OWN(fused_log2)(T x) {
    T k;
    const T fraction = OWN(log_fraction)(x, &k);
    return OWN(log_or_limit)(x, FMA(fraction, (T)(1 / SCALAR_LN2), k));
}

SCALAR T OWN(fused_log10)(T x) {
    T k;
    const T fraction = OWN(log_fraction)(x, &k);
    const T rest = FMA(fraction, (T)0.43429448190325182765, k * OWN(log10_2_low));
    return OWN(log_or_limit)(x, FMA(k, (T)0.30102999566398119521, rest));
}

/* The quotient makes up for what the sum lost. */
SCALAR T OWN(fused_log1p)(T x) {
    T k;
    const T sum = 1 + x, fraction = OWN(log_fraction)(sum, &k) + (x - (sum - 1)) / sum;
    const T result = OWN(log_or_limit)(sum, FMA(k, (T)SCALAR_LN2, FMA(k, OWN(ln2_low), fraction)));
    return OWN(is_tiny)(x) ? x : result;
}

/* ln(1 + excess), or for a large size, whose square may overflow, ln(2 size). */
SCALAR T OWN(hyperbolic_angle)(T size, T excess) {
    return OWN(fused_log1p)(size > SHIFT ? size : excess) + (size > SHIFT ? (T)SCALAR_LN2 : 0);
}

SCALAR T OWN(fused_asinh)(T x) {
    const T size = MATH(fabs)(x), excess = FMA(size, size / (1 + MATH(sqrt)(FMA(x, x, 1))), size);
    return MATH(copysign)(OWN(hyperbolic_angle)(size, excess), x);
}

SCALAR T OWN(fused_acosh)(T x) {
    return OWN(hyperbolic_angle)(x, (x - 1) + MATH(sqrt)(x < 1 ? -1 : FMA(x, x, -1)));
}

SCALAR T OWN(fused_atanh)(T x) {
    const T size = MATH(fabs)(x);
    return MATH(copysign)(OWN(fused_log1p)(2 * size / (1 - size)) / 2, x);
}

SCALAR T OWN(fused_erf)(T x) {
    const T size = MATH(fabs)(x), top = FRACTION > 23 ? 6 : 4;
    const T near = FMA(size, OWN(polynomial)(size * size, TERMS(OWN(erf_terms))), size);
    const T logarithm = OWN(polynomial)((size > top ? top : size) - 1, TERMS(OWN(log_erfc_terms)));
    const T far = -2 * OWN(half_expm1)(logarithm);
    return MATH(copysign)(size < 1 ? near : far, x);
}

/* Whether three parts of pi / 2 are enough to reduce an angle. */
SCALAR i32 OWN(is_modest_angle)(T x) { return MATH(fabs)(x) < (FRACTION > 23 ? (T)1e9 : (T)1e5); }

/* sin(x + quarters * pi / 2), for a modest angle. */
SCALAR T OWN(turned_sine)(T x, BITS quarters) {
    const T shifted = FMA(x, (T)(2 / SCALAR_PI), SHIFT), n = shifted - SHIFT;
    const T *turn = OWN(quarter_turn);
    const T r = FMA(n, -turn[2], FMA(n, -turn[1], FMA(n, -turn[0], x))), square = r * r;
    const T sine = FMA(r * square, OWN(polynomial)(square, TERMS(OWN(sin_terms))), r);
    const T cosine =
        FMA(square, FMA(square, OWN(polynomial)(square, TERMS(OWN(cos_terms))), (T)-0.5), 1);
    const BITS quadrant = OWN(bits_of)(shifted) + quarters, odd = 0 - (quadrant & 1);
    const BITS chosen = (OWN(bits_of)(cosine) & odd) | (OWN(bits_of)(sine) & ~odd);
    return OWN(from_bits)(chosen ^ (quadrant >> 1) << (8 * sizeof x - 1));
}

SCALAR T OWN(modest_sin)(T x) { return x == 0 ? x : OWN(turned_sine)(x, 0); }
SCALAR T OWN(modest_cos)(T x) { return OWN(turned_sine)(x, 1); }
SCALAR T OWN(modest_tan)(T x) { return OWN(modest_sin)(x) / OWN(modest_cos)(x); }
SCALAR T OWN(fused_sin)(T x) { return OWN(is_modest_angle)(x) ? OWN(modest_sin)(x) : MATH(sin)(x); }
SCALAR T OWN(fused_cos)(T x) { return OWN(is_modest_angle)(x) ? OWN(modest_cos)(x) : MATH(cos)(x); }
SCALAR T OWN(fused_tan)(T x) { return OWN(is_modest_angle)(x) ? OWN(modest_tan)(x) : MATH(tan)(x); }

/* A whole number of eighths of a turn, plus an angle whose tangent is within tan(pi / 8) of 0. */
SCALAR T OWN(fused_atan2)(T y, T x) {
    const T run = MATH(fabs)(x), rise = MATH(fabs)(y);
    const T smaller = rise > run ? run : rise, larger = rise > run ? rise : run;
    const T scale = larger > SHIFT ? (T)0.25 : 1, a = smaller * scale, b = larger * scale;
    const T past = a > (T)0.4142 * b ? 1 : 0, level = rise == run ? (run > 0 ? (T)1 : 0) : past;
    const T quotient = (past > 0 ? a - b : a) / (past > 0 ? a + b : b);
    const T t = rise == run ? 0 : quotient, square = t * t;
    const T rest = FMA(t * square, OWN(polynomial)(square, TERMS(OWN(atan_terms))), t);
    const T side = MATH(copysign)(1, x), first = rise > run ? 2 - level : level;
    const T eighths = FMA(side, first - 2, 2), turned = side * (rise > run ? -rest : rest);
    const T *turn = OWN(quarter_turn);
    return MATH(copysign)(FMA(eighths, turn[0] / 2, FMA(eighths, turn[1] / 2, turned)), y);
}

SCALAR T OWN(fused_atan)(T x) { return OWN(fused_atan2)(x, 1); }
SCALAR T OWN(fused_asin)(T x) { return OWN(fused_atan2)(x, MATH(sqrt)(FMA(-x, x, 1))); }
SCALAR T OWN(fused_acos)(T x) { return OWN(fused_atan2)(MATH(sqrt)(FMA(-x, x, 1)), x); }

/* Very large and very small sides are scaled, so that their squares are normal. */
SCALAR T OWN(fused_hypot)(T x, T y) {
    const T a = MATH(fabs)(x), b = MATH(fabs)(y), infinity = SCALAR_INFINITY;
    const T smaller = a > b ? b : a, larger = a > b ? a : b;
    const T limit = OWN(from_bits)((BITS)(BIAS + BIAS * 3 / 8) << FRACTION);
    const T up = OWN(from_bits)((BITS)(BIAS + BIAS * 3 / 4) << FRACTION);
    const T scale = larger > limit ? 1 / up : larger < 1 / limit ? up : 1;
    const T back = larger > limit ? up : larger < 1 / limit ? 1 / up : 1;
    const T p = larger * scale, q = smaller * scale, usual = MATH(sqrt)(FMA(p, p, q * q)) * back;
    return ((a == infinity) | (b == infinity)) ? infinity : usual;
}

#undef SHIFT
#undef FMA
#undef T
#undef BITS
#undef FRACTION
#undef BIAS
#undef OWN
#undef MATH
