/* What comes of the LU factorisation: solutions, inverses and determinants. */
#include "ops/linalg/linalg.h"
#include "ops/reduce/ranged.h"

#include <float.h>
#include <math.h>

typedef struct lu_factors {
    cv_array *factors, *pivots, *singular;
} lu_factors;

static bool lu_factorise(lu_factors *lu, const cv_array *x) {
    lu->factors = matrices_copy(x);
    lu->pivots = x ? vectors_new(x, row_count(x), CV_INT32) : NULL;
    if (!lu->factors || !lu->pivots)
        return false;
    factorisation work = {FACTOR_GETRF, .pivots = (int32_t *)array_data(lu->pivots)};
    lu->singular = matrices_factorise(lu->factors, &work);
    return lu->singular != NULL;
}

static cv_array *one_batch_axis(int64_t *strides, const cv_array *x) {
    const int64_t shape[] = {batch_size(x), row_count(x), column_count(x)};
    cv_array *stored = array_stored(array_reshape(array_cast(x, factor_dtype(x->dtype)), shape, 3));
    for (int d = 0; stored && d < 3; d++)
        strides[d] = stored->strides[d];
    return stored;
}

/* A thread solves each system in its registers. Both sides have the same batch. */
static cv_array *solve_small(cv_array **singular, const cv_array *a, const cv_array *b) {
    device *where = a->device;
    small_solve work = {.count = batch_size(b),
                        .size = (int32_t)row_count(b),
                        .columns = (int32_t)column_count(b),
                        .dtype = factor_dtype(b->dtype)};
    const cv_array *left = one_batch_axis(work.a_strides, a),
                   *right = one_batch_axis(work.b_strides, b);
    cv_array *solution = array_new(b->shape, b->ndim, work.dtype, CV_ROW_MAJOR, where);
    *singular = array_new(b->shape, row_axis(b), CV_INT32, CV_ROW_MAJOR, where);
    if (!left || !right || !solution || !*singular)
        return NULL;
    work.a = array_data(left);
    work.b = array_data(right);
    work.x = array_data(solution);
    work.singular = (int32_t *)array_data(*singular);
    return device_submit(where, &(command){COMMAND_SMALL_SOLVE, .small_solve = &work}) ? solution
                                                                                       : NULL;
}

/* ---- Scaling. Libraries multiply by a pivot's reciprocal, which overflows for a subnormal one.
 * Powers of two change neither the choice of pivots nor any rounding. ---- */

static cv_array *factor_cast(const cv_array *x) {
    return x ? array_cast(x, factor_dtype(x->dtype)) : NULL;
}

/* The doublings for both sides of each system: none, unless `a` comes close to an end of the range.
 */
static cv_array *system_doublings(const cv_array *a, const cv_array *b) {
    const int64_t top = top_exponent(a), digits = top == FLT_MAX_EXP ? FLT_MANT_DIG : DBL_MANT_DIG;
    uint32_t sharing = matrix_axes(b);
    for (int d = 0; d < row_axis(b); d++)
        sharing |= a->shape[d] == 1 ? axis_bit(d) : 0;
    const cv_array *exponents = apply1(OP_exponent, factor_cast(a));
    const cv_array *least = array_reduce(OP_minimum, exponents, matrix_axes(a));
    const cv_array *greatest = array_reduce(OP_maximum, exponents, matrix_axes(a));
    const cv_array *wanted = apply3(OP_where, apply2(OP_lt, least, weak_int(digits - top)),
                                    weak_int(digits + 1), weak_int(0));
    const cv_array *limit = weak_int(top - GROWTH_BITS);
    const cv_array *right = array_reduce(OP_maximum, apply1(OP_exponent, factor_cast(b)), sharing);
    /* A large right side prevents doublings, but is no cause for halvings. */
    const cv_array *room = apply2(OP_minimum, apply2(OP_sub, limit, greatest),
                                  apply1(OP_relu, apply2(OP_sub, limit, right)));
    return array_stored(apply2(OP_minimum, array_cast(wanted, CV_INT32), room));
}

/* Scales both sides, and then a's columns. Gives those doublings, which the solution's rows need.
 */
static cv_array *system_scale(const cv_array **a, const cv_array **b) {
    const int added = (*b)->ndim - (*a)->ndim;
    const cv_array *left = *a;
    for (int d = 0; d < added; d++)
        left = array_insert_axis(left, 0, 1);
    const cv_array *doublings = left && (*b)->ndim >= 2 ? system_doublings(left, *b) : NULL;
    *b = apply2(OP_scaled, doublings, factor_cast(*b));
    left = apply2(OP_scaled, array_drop_axes(doublings, all_axes(added)), factor_cast(*a));
    if (!left || !*b)
        return NULL;
    /* A real column needs it only if a large entry elsewhere left the system no room. */
    const int64_t top = top_exponent(left);
    cv_array *by_column =
        column_doublings(left, dtype_is_complex(left->dtype) ? -top / 3 : 3 - top);
    *a = apply2(OP_scaled, by_column, left);
    return *a ? by_column : NULL;
}

/* ---- Solutions ---- */

static cv_array *solutions(cv_array **singular, const cv_array *a, const cv_array *b) {
    int64_t shape[CV_MAX_DIMS];
    lu_factors lu;
    if (!a || !b)
        return NULL;
    /* Column-major right sides lie end to end, so one matrix takes them all as its columns. */
    int64_t columns = column_count(b) * batch_size(b);
    if (batch_size(a) != 1 || max64(row_count(b), 1) * columns > INT32_MAX) {
        for (int d = 0; d < b->ndim; d++)
            shape[d] = d < row_axis(b) ? b->shape[d] : row_count(a);
        if (!shape_check(shape, b->ndim, a->dtype))
            return NULL;
        a = array_expand(a, shape, b->ndim);
        columns = column_count(b);
        if (a && array_size(b) > 0 && max64(row_count(b), columns) <= SMALL_SYSTEM &&
            !dtype_is_complex(b->dtype))
            return solve_small(singular, a, b);
    }
    const cv_array *by_column = NULL;
    if (!a || (array_size(b) > 0 && !(by_column = system_scale(&a, &b))))
        return NULL;
    if (!lu_factorise(&lu, a))
        return NULL;
    *singular = lu.singular;
    cv_array *solution = matrices_copy(b);
    if (!solution || array_size(solution) == 0)
        return solution;
    factorisation work = {FACTOR_GETRS, .pivots = (int32_t *)array_data(lu.pivots),
                          .left = array_data(solution), .left_columns = (int)columns};
    if (!matrices_factorise(lu.factors, &work))
        return NULL;
    return by_column ? apply2(OP_scaled, matrices_transposed(by_column), solution) : solution;
}

cv_array *matrices_solve(cv_array **singular, const cv_array *a, const cv_array *b) {
    const bool taped = tape_pause(INPUTS(a, b));
    cv_array *x = solutions(singular, a, b);
    return taped ? tape_resume(x, (taping){solve_rule, 1 | KEEP_OUTPUTS, INPUTS(a, b)}) : x;
}

cv_array *matrices_inverse(const cv_array *x, int32_t origin) {
    cv_array *singular = NULL;
    /* The transpose of a row-major matrix is column-major as it lies, and so is its inverse. */
    cv_array *identity = x ? matrices_identity(x, row_count(x), row_count(x)) : NULL;
    cv_array *inverse =
        matrices_solve(&singular, matrices_transposed(x), matrices_transposed(identity));
    return inverse && faults_check(singular, origin, "is singular") ? matrices_transposed(inverse)
                                                                    : NULL;
}

cv_status cv_solve(cv_array **result, const cv_array *a, const cv_array *b, int32_t origin) {
    call_begin(__func__);
    linear_system sides;
    cv_array *singular = NULL;
    if (!origin_check(origin) || !system_arguments(&sides, square_argument(a, "a"), b))
        return call_end();
    cv_array *solution = matrices_solve(&singular, sides.a, sides.b);
    if (!solution || !faults_check(singular, origin, "is singular"))
        return call_end();
    return call_return(result, system_result(&sides, solution));
}

cv_status cv_inverse(cv_array **result, const cv_array *x, int32_t origin) {
    call_begin(__func__);
    x = origin_check(origin) ? square_argument(x, "x") : NULL;
    return call_return(result, matrices_result(matrices_inverse(x, origin), x));
}

/* ---- Determinants ---- */

/* The doublings that bring each row within half the range of the largest, so that its multipliers
 * do not underflow. */
static cv_array *row_doublings(const cv_array *x) {
    const cv_array *now = array_stored(largest_exponent(x, axis_bit(column_axis(x))));
    const cv_array *gap = apply2(OP_sub, array_reduce(OP_maximum, now, axis_bit(row_axis(x))), now);
    return array_stored(
        apply2(OP_maximum, apply2(OP_sub, gap, weak_int(top_exponent(x) / 2)), weak_int(0)));
}

/* The product of U's diagonal, negated where rows changed places. */
static scaled_number determinant(const cv_array *x) {
    lu_factors lu;
    const cv_array *columns = factor_cast(matrices_transposed(x));
    const cv_array *by_row = columns ? row_doublings(columns) : NULL;
    columns = apply2(OP_scaled, by_row, columns);
    const cv_array *doublings = columns ? column_doublings(columns, top_exponent(x) / 3) : NULL;
    if (!lu_factorise(&lu, apply2(OP_scaled, doublings, columns)))
        return (scaled_number){NULL, NULL};
    const uint32_t last = axis_bit(row_axis(x));
    const cv_array *terms = matrices_diagonal(lu.factors);
    const cv_array *kept = apply2(OP_eq, lu.pivots, array_positions(lu.pivots, last, 1, CV_INT32));
    const scaled_number diagonal =
        scaled_product(apply3(OP_where, kept, terms, apply1(OP_neg, terms)), last);
    const cv_array *both = apply2(OP_add, doublings, matrices_transposed(by_row));
    const cv_array *added =
        array_drop_axes(array_sum(both, matrix_axes(x), CV_INT64), matrix_axes(x));
    /* Past a pivot of 0 the factors mean nothing. */
    return (scaled_number){
        apply3(OP_where, lu.singular, weak_int(0), array_drop_axes(diagonal.significand, last)),
        apply2(OP_sub, array_drop_axes(diagonal.exponent, last), added)};
}

cv_array *matrices_determinant(const cv_array *x) {
    const bool taped = tape_pause(INPUTS(x));
    cv_array *y = scaled_value(determinant(x));
    return taped ? tape_resume(y, (taping){determinant_rule, KEEP_INPUTS | KEEP_OUTPUTS, INPUTS(x)})
                 : y;
}

static const cv_array *signed_logarithm(const cv_array **sign, const cv_array *x) {
    const bool taped = tape_pause(INPUTS(x));
    const scaled_number value = determinant(x);
    const cv_array *size = apply1(OP_log, apply1(OP_abs, value.significand));
    const cv_array *exponent = size ? array_cast(value.exponent, size->dtype) : NULL;
    const cv_array *both[] = {apply1(OP_sign, value.significand),
                              apply3(OP_fma, exponent, weak_float(log(2)), size)};
    if (taped)
        tape_resume_all(both, 2,
                        (taping){signed_logarithm_rule, KEEP_INPUTS | KEEP_OUTPUTS, INPUTS(x)});
    *sign = both[0];
    return both[1];
}

cv_status cv_det(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    x = square_argument(x, "x");
    return call_return(result, matrices_result(matrices_determinant(x), x));
}

cv_status cv_slogdet(cv_array **sign, cv_array **log_magnitude, const cv_array *x) {
    call_begin(__func__);
    const cv_array *signs = NULL;
    const cv_array *logarithm = signed_logarithm(&signs, x = square_argument(x, "x"));
    const cv_array *values[] = {matrices_result(signs, x), matrices_result(logarithm, x)};
    return call_return_all((cv_array **[]){sign, log_magnitude}, values, 2);
}

cv_status cv_logdet(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    const cv_array *sign = NULL;
    const cv_array *logarithm = signed_logarithm(&sign, x = square_argument(x, "x"));
    return call_return(result, matrices_result(apply2(OP_add, logarithm, apply1(OP_log, sign)), x));
}
