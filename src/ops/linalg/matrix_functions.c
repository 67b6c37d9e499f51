/* Powers and the exponential of square matrices. */
#include "ops/linalg/linalg.h"

#include <math.h>

/* From the exponent's highest bit down, so that only one matrix is carried along. */
static cv_array *positive_power(const cv_array *x, uint64_t exponent) {
    int bit = 63;
    while (!(exponent >> bit))
        bit--;
    cv_array *base = array_stored(x), *power = base;
    temporaries_mark mark = temporaries_now();
    while (power && bit-- > 0) {
        power = array_matmul(power, power);
        power = temporaries_release(mark, exponent >> bit & 1 ? array_matmul(power, base) : power);
    }
    return exponent == 1 ? array_clone(power, CV_ROW_MAJOR) : power;
}

cv_status cv_matrix_power(cv_array **result, const cv_array *x, int64_t exponent, int32_t origin) {
    call_begin(__func__);
    if (!origin_check(origin) || !(x = square_argument(x, "x")))
        return call_end();
    cv_array *power;
    if (exponent == 0)
        power = array_clone(matrices_identity(x, row_count(x), row_count(x)), CV_ROW_MAJOR);
    else if (exponent < 0)
        power = positive_power(matrices_inverse(x, origin), -(uint64_t)exponent);
    else if (dtype_is_inexact(x->dtype))
        power = positive_power(array_cast(x, factor_dtype(x->dtype)), (uint64_t)exponent);
    else
        power = positive_power(x, (uint64_t)exponent);
    return call_return(result, matrices_result(power, x));
}

/* ---- The exponential: exp(A) = r(A / 2^s)^(2^s), where r is the [13/13] Pade approximant. ----
 * Each matrix has its own s, chosen as Al-Mohy and Higham do from the norms of A's powers. A's own
 * norm can be far larger, and every needless squaring loses accuracy. */

enum { DEGREE = 13, EVEN_POWERS = 3 };
/* Up to this norm, the approximant's backward error is below double precision's rounding. */
static const double PADE_REACH = 4.25;

typedef struct powers {
    cv_array *first;
    cv_array *even[EVEN_POWERS]; /* the second, fourth and sixth */
} powers;

/* The coefficient of x^k in the numerator. */
static double pade_coefficient(int k) {
    double coefficient = 1;
    for (int j = 1; j <= k; j++)
        coefficient = coefficient * (DEGREE + 1 - j) / (j * (2 * DEGREE + 1 - j));
    return coefficient;
}

static cv_array *times(const cv_array *x, double factor) {
    return apply2(OP_mul, x, weak_float(factor));
}

static cv_array *plus(const cv_array *x, double amount) {
    return apply2(OP_add, x, weak_float(amount));
}

/* x / 2^(halvings * power) */
static cv_array *halved(const cv_array *x, const cv_array *halvings, int power) {
    return array_stored(apply2(OP_ldexp, x, times(halvings, -power)));
}

/* A count of halvings, from the logarithm of a factor. */
static cv_array *halvings_for(const cv_array *logarithm) {
    return apply2(OP_maximum, apply1(OP_ceil, logarithm), weak_int(0));
}

static cv_array *log2_of_norm(const cv_array *x) {
    if (!x)
        return NULL;
    cv_array *sums = array_reduce(OP_add, apply1(OP_abs, x), axis_bit(row_axis(x)));
    return apply1(OP_log2, array_reduce(OP_maximum, sums, axis_bit(column_axis(x))));
}

/* Powers may be small only because their terms cancel, which their rounding errors do not. This
 * gives the further halvings that the error's first term needs when it is taken of abs(x). */
static cv_array *halvings_for_rounding(const cv_array *x) {
    enum { TERM = 2 * DEGREE + 1 };
    const double log2_of_coefficient = -116.447, log2_of_rounding = -53;
    cv_array *sizes = array_stored(apply1(OP_abs, x));
    cv_array *sums = x ? array_reduce(OP_add, sizes, axis_bit(row_axis(x))) : NULL;
    temporaries_mark mark = temporaries_now();
    for (int k = 1; k < TERM && sums; k++)
        sums = temporaries_release(mark, array_matmul(sums, sizes));
    cv_array *growth = apply2(OP_sub, log2_of_norm(sums), log2_of_norm(x));
    cv_array *excess = plus(growth, log2_of_coefficient - log2_of_rounding);
    return halvings_for(times(excess, 1.0 / (TERM - 1)));
}

static cv_array *halvings_needed(const powers *a) {
    cv_array *growth = apply2(OP_maximum, times(log2_of_norm(a->even[1]), 1.0 / 4),
                              times(log2_of_norm(a->even[2]), 1.0 / 6));
    cv_array *least = array_stored(halvings_for(plus(growth, -log2(PADE_REACH))));
    cv_array *most = halvings_for(plus(log2_of_norm(a->first), -log2(PADE_REACH)));
    cv_array *enough = apply2(OP_add, least, halvings_for_rounding(halved(a->first, least, 1)));
    return array_stored(apply2(OP_fmin, enough, most));
}

/* The sum of coefficient (first + 2 j) times power 2 j, for j from 1 to 3. */
static cv_array *power_sum(const powers *a, int first) {
    cv_array *sum = weak_int(0);
    for (int j = 0; j < EVEN_POWERS; j++)
        sum = apply2(OP_add, sum, times(a->even[j], pade_coefficient(first + 2 * j + 2)));
    return sum;
}

/* The numerator's even terms for `parity` 0; for 1, its odd terms divided by the first power. */
static cv_array *pade_terms(const powers *a, int parity) {
    int64_t n = row_count(a->first);
    cv_array *constant = times(matrices_identity(a->first, n, n), pade_coefficient(parity));
    cv_array *high = array_matmul(a->even[2], power_sum(a, parity + 6));
    return array_stored(apply2(OP_add, apply2(OP_add, high, power_sum(a, parity)), constant));
}

/* Less the identity. */
static cv_array *pade_approximant(const powers *a, const cv_array *halvings) {
    powers scaled = {.first = halved(a->first, halvings, 1)};
    for (int j = 0; j < EVEN_POWERS; j++)
        scaled.even[j] = halved(a->even[j], halvings, 2 * j + 2);
    if (call_failed())
        return NULL;
    cv_array *even = pade_terms(&scaled, 0), *singular = NULL;
    cv_array *odd = array_matmul(scaled.first, pade_terms(&scaled, 1));
    return matrices_solve(&singular, apply2(OP_sub, even, odd), times(odd, 2));
}

/* A matrix as rest + diag(ones). An entry of the diagonal is held apart from its 1 while it is near
 * that, or a slow mode's small change would round away before the squarings had magnified it. */
typedef struct split_matrix {
    const cv_array *rest, *ones; /* `ones` is a bool column */
} split_matrix;

static cv_array *with_ones(const cv_array *x, const cv_array *ones) {
    const cv_array *diagonal = x ? matrices_identity(x, row_count(x), row_count(x)) : NULL;
    return apply3(OP_where, apply2(OP_logical_and, diagonal, ones), plus(x, 1), x);
}

static split_matrix split_settled(const cv_array *rest, const cv_array *ones) {
    if (!rest)
        return (split_matrix){NULL, NULL};
    const cv_array *change = array_insert_axis(matrices_diagonal(rest), column_axis(rest), 1);
    const cv_array *kept =
        apply2(OP_logical_and, ones, apply2(OP_lt, apply1(OP_abs, change), weak_float(0.5)));
    kept = array_stored(kept);
    return (split_matrix){array_stored(with_ones(rest, apply2(OP_ne, ones, kept))), kept};
}

/* The square of x + diag(ones), less diag(ones). */
static cv_array *split_square(split_matrix x) {
    const cv_array *rows = apply3(OP_where, x.ones, x.rest, weak_int(0));
    const cv_array *columns = apply3(OP_where, matrices_transposed(x.ones), x.rest, weak_int(0));
    return apply2(OP_add, array_matmul(x.rest, x.rest), apply2(OP_add, rows, columns));
}

/* Of the identity plus `change`. */
static cv_array *squared_repeatedly(const cv_array *change, const cv_array *squarings) {
    scalar most;
    if (!change || !squarings ||
        !array_item(&most, array_reduce(OP_maximum, squarings, all_axes(change->ndim)), CV_INT32))
        return NULL;
    const temporaries_mark mark = temporaries_now();
    split_matrix x = split_settled(change, weak_bool(true));
    for (int k = 0; k < most.i32 && !call_failed(); k++) {
        const cv_array *square = split_square(x);
        if (array_size(squarings) > 1)
            square = apply3(OP_where, apply2(OP_gt, squarings, weak_int(k)), square, x.rest);
        x = split_settled(square, x.ones);
        temporaries_keep(mark, (const cv_array *[]){x.rest, x.ones}, 2);
    }
    return with_ones(x.rest, x.ones);
}

/* For finite matrices in double precision. */
static cv_array *exponential(const cv_array *x) {
    /* These first halvings keep the sixth power finite. The norm itself may overflow. */
    enum { LARGEST_LOG2_NORM = 100, GUARD = 64 };
    cv_array *size = log2_of_norm(times(x, ldexp(1, -GUARD)));
    cv_array *first = array_stored(halvings_for(plus(size, GUARD - LARGEST_LOG2_NORM)));
    temporaries_mark mark = temporaries_now();
    powers a = {.first = halved(x, first, 1)};
    a.even[0] = array_matmul(a.first, a.first);
    a.even[1] = array_matmul(a.even[0], a.even[0]);
    a.even[2] = array_matmul(a.even[0], a.even[1]);
    if (call_failed())
        return NULL;
    cv_array *halvings = halvings_needed(&a);
    cv_array *power = squared_repeatedly(pade_approximant(&a, halvings),
                                         array_stored(apply2(OP_add, first, halvings)));
    return temporaries_release(mark, power);
}

cv_array *matrices_exponential(const cv_array *x) {
    if (!x)
        return NULL;
    const bool taped = tape_pause(INPUTS(x));
    cv_array *value =
        array_cast(array_stored(x), dtype_is_complex(x->dtype) ? CV_COMPLEX128 : CV_FLOAT64);
    if (array_size(x) > 0) {
        cv_array *finite = matrices_finite(value);
        value = exponential(array_stored(apply3(OP_where, finite, value, weak_int(0))));
        value = apply3(OP_where, finite, value, weak_float(NAN));
    }
    return taped ? tape_resume(value, (taping){exponential_rule, KEEP_INPUTS, INPUTS(x)}) : value;
}

cv_status cv_matrix_exp(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    if (!(x = square_argument(x, "x")))
        return call_end();
    return call_return(
        result, matrices_result(array_cast(matrices_exponential(x), dtype_inexact(x->dtype)), x));
}
