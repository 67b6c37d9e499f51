/* Distributions that are drawn by rejection. Every element takes the counters of all the rounds, so
 * that stopping once all are accepted changes no number. */
#include "graph/watch.h"
#include "ops/formula.h"
#include "ops/order/order.h"

#include <math.h>

/* A round rejects under 5% for gamma and under 30% for the counts. */
enum { GAMMA_ROUNDS = 12, COUNT_ROUNDS = 30 };
/* Counts with a smaller mean are found in a table of their distribution. */
enum { LEAST_MEAN = 10, TABLE = 56 };

/* A candidate for each element from two draws, and NaN where it is rejected. */
typedef cv_array *proposal(const cv_array *const *parameters, const cv_array *u, const cv_array *v);

static cv_array *uniform_like(const cv_array *x) {
    return array_uniform(x->shape, x->ndim, CV_FLOAT64, x->device);
}

static cv_array *first_accepted(proposal *propose, const cv_array *const *parameters,
                                const cv_array *like, int rounds, bool normal) {
    const cv_array *value = NULL;
    const temporaries_mark mark = temporaries_now();
    bool open = true;
    for (int round = 0; round < rounds && !call_failed(); round++) {
        const cv_array *u = normal ? array_normal(like->shape, like->ndim, CV_FLOAT64, like->device)
                                   : uniform_like(like),
                       *v = uniform_like(like);
        if (open) {
            const cv_array *next = propose(parameters, u, v);
            value = array_stored(value ? formula("where(isnan(v), n, v)", value, next) : next);
            if (!recording_now())
                array_any(&open, apply1(OP_isnan, value));
        }
        temporaries_release(mark, value);
    }
    return call_failed() ? NULL : (cv_array *)value;
}

/* In float64, and without the axes that it is broadcast along. */
static cv_array *parameter_argument(const cv_array *x, const char *name, device *where) {
    cv_array *once = array_require(x, name) ? array_nameless(array_real_only(x)) : NULL;
    for (int d = 0; once && d < once->ndim; d++)
        if (once->strides[d] == 0)
            once->shape[d] = min64(once->shape[d], 1);
    return array_operand(once, CV_FLOAT64, where);
}

/* Marsaglia and Tsang's method, for a shape of d + 1/3. */
static cv_array *gamma_proposal(const cv_array *const *parameters, const cv_array *x,
                                const cv_array *u) {
    const cv_array *v = formula("cube(1 + x * rsqrt(9 * d))", x, parameters[0]);
    return formula("where(v > 0 & log(u) < 0.5 * x * x + d - d * v + d * log(v), d * v, inf - inf)",
                   v, u, x, parameters[0]);
}

cv_status cv_random_gamma(cv_array **result, const cv_array *shape_parameter) {
    call_begin(__func__);
    const cv_array *like = require((void *)result, "result")
                               ? array_argument(shape_parameter, "shape_parameter")
                               : NULL;
    const cv_array *a = like ? parameter_argument(like, "shape_parameter", like->device) : NULL;
    if (!a || !values_check(formula("!(a >= 0 & a < inf)", a),
                            "the shape must be finite and not negative"))
        return call_end();
    /* The draws do depend on the shape, by more than these formulas show. */
    watch_read(like);
    const cv_array *d = formula("where(a < 1, a + 1, a) - 1 / 3", a),
                   *value = first_accepted(gamma_proposal, &d, like, GAMMA_ROUNDS, true);
    return call_return(result,
                       formula("where(a < 1, v * pow(u, 1 / a), v)", a, value, uniform_like(like)));
}

/* ---- Counts, by Hoermann's transformed rejection ---- */

enum { SLOPE, WIDTH, CENTRE, HAT, FIRST, SECOND, COUNT_PARAMETERS };

static cv_array *count_proposed(const cv_array **side, const cv_array *const *of, const cv_array *u,
                                const cv_array *v) {
    const cv_array *margin = formula("0.5 - abs(u - 0.5)", u);
    *side = formula("log(v * h / (a / square(m) + b))", v, of[HAT], of[SLOPE], margin, of[WIDTH]);
    return formula("floor((2 * a / m + b) * (u - 0.5) + c)", of[SLOPE], margin, of[WIDTH], u,
                   of[CENTRE]);
}

static cv_array *poisson_logarithm(const cv_array *k, const cv_array *rate) {
    return formula("xlogy(k, r) - r - lgamma(k + 1)", k, rate);
}

static cv_array *binomial_logarithm(const cv_array *k, const cv_array *n, const cv_array *p) {
    return formula("where(k > n, -inf, lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + "
                   "xlogy(k, p) + (n - k) * log1p(-p))",
                   k, n, p);
}

static cv_array *count_proposal(const cv_array *const *of, const cv_array *u, const cv_array *v) {
    const cv_array *side = NULL, *k = count_proposed(&side, of, u, v);
    const cv_array *chance =
        of[SECOND] ? binomial_logarithm(k, of[FIRST], of[SECOND]) : poisson_logarithm(k, of[FIRST]);
    return formula("where(k >= 0 & s <= c, k, inf - inf)", k, side, chance);
}

static cv_array *with_last_axis(const cv_array *x) {
    return x ? array_insert_axis(x, x->ndim, 1) : NULL;
}

/* `logarithms` has a last axis of TABLE. */
static cv_array *count_from_table(const cv_array *logarithms, const cv_array *like) {
    const cv_array *sums =
        logarithms ? array_cumsum(apply1(OP_exp, logarithms), logarithms->ndim - 1) : NULL;
    const cv_array *u = with_last_axis(uniform_like(like));
    const cv_array *below =
        sums ? formula("s <= u * t", sums, u, array_narrow(sums, sums->ndim - 1, TABLE - 1, 1))
             : NULL;
    return array_drop_axes(array_count_nonzero(below, axis_bit(like->ndim)), axis_bit(like->ndim));
}

static cv_array *table_counts(device *where) {
    return array_cast(array_counter(&(int64_t){TABLE}, 1, NULL, 0, CV_INT32, where), CV_FLOAT64);
}

cv_status cv_random_poisson(cv_array **result, const cv_array *rate) {
    call_begin(__func__);
    watcher_pause(1);
    const cv_array *like = require((void *)result, "result") ? array_argument(rate, "rate") : NULL;
    if (!like || !ndim_check(like->ndim + 1) ||
        !(rate = parameter_argument(like, "rate", like->device)) ||
        !values_check(formula("!(r >= 0 & r <= 10000000000)", rate),
                      "the rate must be from 0 to 10^10"))
        return call_end();
    const cv_array *of[COUNT_PARAMETERS] = {[FIRST] =
                                                apply2(OP_maximum, rate, weak_int(LEAST_MEAN))};
    of[WIDTH] = formula("0.931 + 2.53 * sqrt(r)", of[FIRST]);
    of[SLOPE] = formula("0.02483 * b - 0.059", of[WIDTH]);
    of[CENTRE] = formula("r + 0.43", of[FIRST]);
    of[HAT] = formula("1.1239 + 1.1328 / (b - 3.4)", of[WIDTH]);
    const cv_array *small = count_from_table(
        poisson_logarithm(table_counts(like->device),
                          with_last_axis(apply2(OP_minimum, rate, weak_int(LEAST_MEAN)))),
        like);
    return call_return(
        result, formula("where(r < l, s, b)", rate, weak_int(LEAST_MEAN), small,
                        array_cast(first_accepted(count_proposal, of, like, COUNT_ROUNDS, false),
                                   CV_INT64)));
}

cv_status cv_random_binomial(cv_array **result, const cv_array *trials, const cv_array *chance) {
    call_begin(__func__);
    watcher_pause(1);
    device *where;
    if (!require((void *)result, "result") ||
        !operands_agree(NULL, &where, (const cv_array *[]){trials, chance}, 2))
        return call_end();
    const cv_array *n = parameter_argument(trials, "trials", where),
                   *given = parameter_argument(chance, "chance", where);
    const cv_array *like =
        n ? apply2(OP_eq, array_operand(trials, trials->dtype, where), chance) : NULL;
    if (!like || !ndim_check(like->ndim + 1) ||
        !values_check(
            formula("!(n >= 0 & n <= 10000000000 & frac(n) == 0 & p >= 0 & p <= 1)", n, given),
            "the trials must be whole and from 0 to 10^10, and the chance from 0 to 1"))
        return call_end();
    const cv_array *p = formula("minimum(p, 1 - p)", given),
                   *few = formula("n * p < l", n, p, weak_int(LEAST_MEAN));
    const cv_array *of[COUNT_PARAMETERS] = {[FIRST] = formula("where(f, 1000, n)", few, n),
                                            [SECOND] = formula("where(f, 0.5, p)", few, p)};
    const cv_array *spread = formula("sqrt(n * p * (1 - p))", of[FIRST], of[SECOND]);
    const cv_array *peak = binomial_logarithm(formula("floor((n + 1) * p)", of[FIRST], of[SECOND]),
                                              of[FIRST], of[SECOND]);
    of[WIDTH] = formula("1.15 + 2.53 * s", spread);
    of[SLOPE] = formula("0.0248 * b + 0.01 * p - 0.0873", of[WIDTH], of[SECOND]);
    of[CENTRE] = formula("n * p + 0.5", of[FIRST], of[SECOND]);
    of[HAT] = formula("(2.83 + 5.1 / b) * s * exp(m)", of[WIDTH], spread, peak);
    const cv_array *small = count_from_table(
        binomial_logarithm(table_counts(where), with_last_axis(n), with_last_axis(p)), like);
    const cv_array *count = formula("where(f, s, b)", few, small,
                                    first_accepted(count_proposal, of, like, COUNT_ROUNDS, false));
    return call_return(result,
                       array_cast(formula("where(p > 0.5, n - k, k)", given, n, count), CV_INT64));
}
