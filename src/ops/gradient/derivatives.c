/* The derivatives of the element-wise operations: a formula for each operand's gradient, in the
 * operands a, b and c, the result y and its gradient g. For complex values, g is conjugated before
 * and the formula's value after, unless it says G. */
#include "ops/gradient/gradient.h"

#include <string.h>

#define TIE "where(a == b, g / 2, g)"
#define UNIT "where(a == 0, 0, complex(0, imag(conj(y) * G)) * y / abs(a))"
#define POWER                                                                \
    {                                                                        \
        "where(b == 0, 0, g * b * pow(a, b - 1))",                           \
            "g * where(a == 0 & real(b) >= 0 & imag(b) == 0, 0, y * log(a))" \
    }
#define INNER "0.7978845608028654 * (a + 0.044715 * cube(a))"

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
    [OP_log10] = {"g / (a * 2.302585092994046)"},
    [OP_log1p] = {"g / (a + 1)"},
    [OP_sin] = {"g * cos(a)"},
    [OP_cos] = {"-g * sin(a)"},
    [OP_tan] = {"g * (1 + square(y))"},
    [OP_asin] = {"g * rsqrt(1 - square(a))"},
    [OP_acos] = {"-g * rsqrt(1 - square(a))"},
    [OP_atan] = {"g / (1 + square(a))"},
    [OP_sinh] = {"g * cosh(a)"},
    [OP_cosh] = {"g * sinh(a)"},
    [OP_tanh] = {"g * (1 - square(y))"},
    [OP_asinh] = {"g * rsqrt(square(a) + 1)"},
    [OP_acosh] = {"g * rsqrt(a + 1) * rsqrt(a - 1)"},
    [OP_atanh] = {"g / (1 - square(a))"},
    [OP_erf] = {"g * 1.128379167095513 * exp(-square(a))"},
    [OP_erfc] = {"g * -1.128379167095513 * exp(-square(a))"},
    [OP_lgamma] = {"g * d"},
    [OP_sinc] = {"where(a == 0, 0, g * (cos(pi * a) - y) / a)"},
    [OP_rad2deg] = {"rad2deg(g)"},
    [OP_deg2rad] = {"deg2rad(g)"},
    [OP_atan2] = {"where(a == 0 & b == 0, 0, g * b / (square(a) + square(b)))",
                  "where(a == 0 & b == 0, 0, -g * a / (square(a) + square(b)))"},
    [OP_hypot] = {"g * (a / y)", "g * (b / y)"},
    [OP_copysign] = {"where(a == 0, 0, g * (y / a))", "0"},
    [OP_ldexp] = {"g * exp2(b)", "g * y * ln2"},
    [OP_xlogy] = {"where(a == 0 & b <= 0, 0, xlogy(g, b))", "g * a / b"},
    [OP_logaddexp] = {"g / (1 + exp(b - a))", "g / (1 + exp(a - b))"},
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
    [OP_angle] = {"where(a == 0, 0, complex(0, G) * a / square(abs(a)))"},
    [OP_complex] = {"real(G)", "imag(G)"},
    [OP_relu] = {"where(y <= 0, 0, g)"},
    [OP_sigmoid] = {"g * (1 - y) * y"},
    [OP_softsign] = {"g / square(1 + abs(a))"},
    [OP_gelu] = {"g * (0.5 * erfc(a * -0.7071067811865475) + a * 0.3989422804014327 * exp(-0.5 * "
                 "square(a)))"},
    [OP_gelu_tanh] = {"g * 0.5 * (1 + t + a * (1 - square(t)) * 0.7978845608028654 * (1 + 0.134145 "
                      "* square(a)))"},
    [OP_scaled] = {"0", "scaled(a, G)"},
    [OP_rescued] = {"G", "0"},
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
                   "frac(a), 0.5))), 0)",
                   sum, a);
}

typedef struct applied {
    operation op;
    cv_dtype runs_in;
} applied;

static const char *derivative_of(applied node, int place) {
    const bool flat =
        node.op == OP_sign || node.op == OP_signum || node.op == OP_angle || node.op == OP_imag;
    return flat && !dtype_is_complex(node.runs_in) ? "0" : derivatives[node.op][place];
}

static void derivative_rule(const backward *step) {
    enum { RESULT = MAX_ARITY, GRADIENT, CONJUGATE, DIGAMMA, TANH, LETTERS };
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
    values[TANH] = node.op == OP_gelu_tanh ? formula("tanh(" INNER ")", values[0]) : NULL;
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
            step.keeps |= (formula_uses(rule, 'y') ? KEEP_OUTPUTS : 0) | formula_uses(rule, 'd');
    }
    return !flows || journal_append(self, &result, 1, step, 0, false);
}
