/* The derivatives of the element-wise operations: a formula for each operand's gradient, in the
 * operands a, b and c, the result y, its gradient g and the operation's `common_parts` t. For
 * complex values, g is conjugated before and the formula's value after, unless it says G. */
#include "ops/gradient/gradient.h"

#include <string.h>

#define TIE "where(a == b, g / 2, g)"
#define UNIT "where(a == 0, 0, complex(0, imag(conj(y) * G)) * y / abs(a))"
#define POWER                                                                \
    {                                                                        \
        "where(b == 0, 0, g * b * pow(a, b - 1))",                           \
            "g * where(a == 0 & real(b) >= 0 & imag(b) == 0, 0, y * log(a))" \
    }
#define HELD "minimum(maximum(a, -25), 25)" /* beyond it the gate of gelu_tanh is 0 or 1 */
#define NEAR_ZERO "abs(a) < 0.16"
#define SINC_SERIES                                                                                \
    "a * (-pi * pi / 3) * (1 - t / 10 * (1 - t / 28 * (1 - t / 54 * (1 - t / 88 * (1 - t / 130 * " \
    "(1 - t / 180))))))"
/* 1 + ia and 1 - ia */
#define ABOVE "complex(1 - imag(a), real(a))"
#define BELOW "complex(1 + imag(a), -real(a))"

/* "0" is no gradient. An operation without a row has no rule. */
static const char *const derivatives[OP_COUNT][MAX_ARITY] = {
    [OP_add] = {"G", "G"},
    [OP_sub] = {"G", "-G"},
    [OP_mul] = {"G * conj(b)", "G * conj(a)"},
    [OP_div] = {"g / b", "-g * (a / b / b)"},
    [OP_floor_divide] = {"0", "0"},
    [OP_trunc_divide] = {"0", "0"},
    [OP_remainder] = {"g", "-g * floor_divide(a, b)"},
    [OP_fmod] = {"g", "-g * trunc_divide(a, b)"},
    [OP_pow] = POWER,
    [OP_maximum] = {"where(a < b, 0, " TIE ")", "where(a > b, 0, " TIE ")"},
    [OP_minimum] = {"where(a > b, 0, " TIE ")", "where(a < b, 0, " TIE ")"},
    [OP_fmax] = {"where(a >= b | isnan(b), g, 0)", "where(a >= b | isnan(b), 0, g)"},
    [OP_fmin] = {"where(a <= b | isnan(b), g, 0)", "where(a <= b | isnan(b), 0, g)"},
    [OP_neg] = {"-G"},
    [OP_positive] = {"G"},
    [OP_abs] = {"G * sign(a)"},
    [OP_sign] = {UNIT},
    [OP_signum] = {UNIT},
    [OP_square] = {"g * (2 * a)"},
    [OP_fma] = {"g * b", "g * a", "G"},
    [OP_cube] = {"g * (3 * square(a))"},
    [OP_pow_half] = {"g * 0.5 / y"},
    [OP_reciprocal] = {"-g * square(y)"},
    [OP_sqrt] = {"g / (2 * y)"},
    [OP_rsqrt] = {"-0.5 * g * cube(y)"},
    [OP_exp] = {"g * y"},
    [OP_exp2] = {"g * y * ln2"},
    [OP_expm1] = {"g * exp(a)"},
    [OP_log] = {"g / a"},
    [OP_log2] = {"g / (a * ln2)"},
    [OP_log10] = {"g * 0.4342944819032518 / a"},
    [OP_log1p] = {"g / (a + 1)"},
    [OP_sin] = {"g * cos(a)"},
    [OP_cos] = {"-g * sin(a)"},
    [OP_tan] = {"g * (1 + square(y))"},
    [OP_asin] = {"g * rsqrt(1 - a) * rsqrt(1 + a)"},
    [OP_acos] = {"-g * rsqrt(1 - a) * rsqrt(1 + a)"},
    [OP_atan] = {"g / (1 + square(a))"},
    [OP_sinh] = {"g * cosh(a)"},
    [OP_cosh] = {"g * sinh(a)"},
    [OP_tanh] = {"g * (1 - square(y))"},
    [OP_asinh] = {"g / hypot(a, 1)"},
    [OP_acosh] = {"g * rsqrt(a + 1) * rsqrt(a - 1)"},
    [OP_atanh] = {"g / (1 - a) / (1 + a)"},
    [OP_erf] = {"g * 1.128379167095513 * exp(-square(a))"},
    [OP_erfc] = {"g * -1.128379167095513 * exp(-square(a))"},
    [OP_lgamma] = {"g * d"},
    [OP_sinc] = {"g * where(" NEAR_ZERO ", " SINC_SERIES
                 ", (cos(pi * (a - 2 * round(real(a) / 2))) - y) / where(a == 0, 1, a))"},
    [OP_rad2deg] = {"rad2deg(g)"},
    [OP_deg2rad] = {"deg2rad(g)"},
    [OP_atan2] = {"where(t == 0, 0, g * (b / t / t))", "where(t == 0, 0, -g * (a / t / t))"},
    [OP_hypot] = {"g * (a / y)", "g * (b / y)"},
    [OP_copysign] = {"where(a == 0, 0, g * (y / a))", "0"},
    [OP_ldexp] = {"g * exp2(b)", "g * y * ln2"},
    [OP_xlogy] = {"where(a == 0 & b <= 0, 0, xlogy(g, b))", "g * a / b"},
    [OP_logaddexp] = {"g * sigmoid(a - b)", "g * sigmoid(b - a)"},
    [OP_logaddexp2] = {"g / (1 + exp2(b - a))", "g / (1 + exp2(a - b))"},
    [OP_bessel_j] = {"0", "g * (bessel_j(trunc(a) - 1, b) - bessel_j(trunc(a) + 1, b)) / 2"},
    [OP_fast_exp] = {"g * y"},
    [OP_fast_log] = {"g / a"},
    [OP_fast_log2] = {"g / (a * ln2)"},
    [OP_fast_sin] = {"g * fast_cos(a)"},
    [OP_fast_cos] = {"-g * fast_sin(a)"},
    [OP_fast_pow] = POWER,
    [OP_fast_divide] = {"g / b", "-g * (y / b)"},
    [OP_floor] = {"0"},
    [OP_ceil] = {"0"},
    [OP_trunc] = {"0"},
    [OP_round] = {"0"},
    [OP_round_away] = {"0"},
    [OP_frac] = {"g"},
    [OP_where] = {"0", "where(a, G, 0)", "where(a, 0, G)"},
    [OP_real] = {"G"},
    [OP_imag] = {"complex(0, G)"},
    [OP_conj] = {"conj(G)"},
    [OP_angle] = {"where(a == 0, 0, complex(0, G) / conj(a))"},
    [OP_complex] = {"real(G)", "imag(G)"},
    [OP_relu] = {"where(y <= 0, 0, g)"},
    [OP_sigmoid] = {"g * (1 - y) * y"},
    [OP_softsign] = {"g / square(1 + abs(a))"},
    [OP_gelu] = {"g * (0.5 * erfc(a * -0.7071067811865475) + a * 0.3989422804014327 * exp(-0.5 * "
                 "square(a)))"},
    [OP_gelu_tanh] = {"g * (t * (1 + (1 - t) * " HELD
                      " * (1.595769121605731 + 0.2140644488178007 * square(" HELD "))))"},
    [OP_scaled] = {"0", "scaled(a, G)"},
    [OP_rescued] = {"G", "0"},
};

/* These replace the rows above for complex values. */
static const char *const complex_derivatives[OP_COUNT] = {
    [OP_atan] = ("g / " ABOVE " / " BELOW),
    [OP_asinh] = ("g * rsqrt(" ABOVE ") * rsqrt(" BELOW ")"),
};

/* Formulas in all of an operation's operands. */
static const char *const common_parts[OP_COUNT] = {
    [OP_sinc] = ("square(pi * where(" NEAR_ZERO ", a, 0))"),
    [OP_atan2] = "hypot(a, b)",
    [OP_gelu_tanh] =
        ("sigmoid(" HELD " * (1.595769121605731 + 0.07135481627260025 * square(" HELD ")))"),
};

/* By reflection, recurrence and the asymptotic series. It is made of operations with rules, and so
 * has a gradient itself. */
static const cv_array *digamma(const cv_array *a) {
    enum { STEPS = 10 };
    const cv_array *x = formula("where(a < 0, 1 - a, a)", a),
                   *z = apply2(OP_add, x, weak_int(STEPS));
    const cv_array *sum = formula("log(z) - 0.5 / z - w * (1 / 12 - w * (1 / 120 - w * (1 / 252 - "
                                  "w * (1 / 240 - w * (1 / 132 - w * 691 / 32760)))))",
                                  z, formula("1 / square(z)", z));
    for (int k = 0; k < STEPS; k++)
        sum = formula("s - 1 / (x + k)", sum, x, weak_int(k));
    return formula("s - where(a < 0, where(frac(a) == 0, inf - inf, pi / tan(pi * where(a < 0, "
                   "a - round(a), 0.5))), 0)",
                   sum, a);
}

typedef struct applied {
    operation op;
    cv_dtype runs_in;
} applied;

static const char *derivative_of(applied node, int place) {
    if (dtype_is_complex(node.runs_in) && complex_derivatives[node.op])
        return complex_derivatives[node.op];
    const bool flat =
        node.op == OP_sign || node.op == OP_signum || node.op == OP_angle || node.op == OP_imag;
    return flat && !dtype_is_complex(node.runs_in) ? "0" : derivatives[node.op][place];
}

static void derivative_rule(const backward *step) {
    enum { RESULT = MAX_ARITY, GRADIENT, CONJUGATE, DIGAMMA, COMMON, LETTERS };
    const applied node = *(const applied *)step->options;
    const cv_array *values[LETTERS] = {NULL}, *g = step->gradients[0];
    for (int i = 0; i < step->input_count; i++) {
        const cv_array *x = step->inputs[i];
        const bool typed = operation_rows[node.op].operands[i] == SLOT_T;
        values[i] = array_operand(x, typed ? dtype_widened(node.runs_in) : x->dtype, g->device);
    }
    values[RESULT] = array_widened(step->outputs[0]);
    values[GRADIENT] = array_widened(g);
    values[CONJUGATE] = array_conjugate(values[GRADIENT]);
    values[DIGAMMA] = node.op == OP_lgamma ? digamma(values[0]) : NULL;
    values[COMMON] =
        common_parts[node.op] ? formula_of(common_parts[node.op], "abc", values) : NULL;
    for (int i = 0; i < step->input_count; i++) {
        const char *rule = derivative_of(node, i);
        if (!step->wanted[i] || strcmp(rule, "0") == 0)
            continue;
        const cv_array *value = strcmp(rule, "G") == 0 ? g : formula_of(rule, "abcyGgdt", values);
        step->results[i] = formula_uses(rule, 'G') ? value : array_conjugate(value);
    }
}

bool derivative_note(journal *self, const recipe *wanted, const cv_array *result) {
    const applied node = {wanted->op, wanted->runs_in};
    taping step = {derivative_rule, KEEP_NOTHING, wanted->operands, wanted->operand_count,
                   OPTIONS(node)};
    bool flows = false;
    for (int i = 0; i < wanted->operand_count && i < MAX_ARITY; i++) {
        const char *rule = derivative_of(node, i);
        if (!tape_follows(wanted->operands[i]) || (rule && strcmp(rule, "0") == 0))
            continue;
        flows = true;
        if (!rule)
            step.rule = NULL;
        for (int k = 0; rule && k < MAX_ARITY; k++)
            step.keeps |= (uint32_t)formula_uses(rule, (char)('a' + k)) << k;
        if (rule)
            step.keeps |= (formula_uses(rule, 'y') ? KEEP_OUTPUTS : 0) |
                          (formula_uses(rule, 'd') || formula_uses(rule, 't') ? KEEP_INPUTS : 0);
    }
    return !flows || journal_append(self, &result, 1, step, 0, false);
}
