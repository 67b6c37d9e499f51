/* What comes of the LU factorisation: solutions, inverses and determinants. */
#include "ops/linalg/linalg.h"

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

cv_array *matrices_solve(cv_array **singular, const cv_array *a, const cv_array *b) {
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
    if (!lu_factorise(&lu, a))
        return NULL;
    *singular = lu.singular;
    cv_array *solution = matrices_copy(b);
    if (!solution || array_size(solution) == 0)
        return solution;
    factorisation work = {FACTOR_GETRS, .pivots = (int32_t *)array_data(lu.pivots),
                          .left = array_data(solution), .left_columns = (int)columns};
    return matrices_factorise(lu.factors, &work) ? solution : NULL;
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

/* The numbers whose product is the determinant: U's diagonal, negated where rows changed places. */
static cv_array *determinant_terms(cv_array **singular, const cv_array *x) {
    lu_factors lu;
    if (!lu_factorise(&lu, matrices_transposed(x)))
        return NULL;
    *singular = lu.singular;
    cv_array *terms = matrices_diagonal(lu.factors);
    cv_array *rows = array_positions(lu.pivots, axis_bit(row_axis(x)), 1, CV_INT32);
    return apply3(OP_where, apply2(OP_eq, lu.pivots, rows), terms, apply1(OP_neg, terms));
}

/* Past a pivot of 0 the factors mean nothing, so such a matrix gets `if_singular`. */
static cv_array *terms_fold(operation op, const cv_array *terms, const cv_array *singular,
                            double if_singular) {
    if (!terms)
        return NULL;
    uint32_t last = axis_bit(terms->ndim - 1);
    cv_array *folded = array_drop_axes(array_reduce(op, terms, last), last);
    return apply3(OP_where, singular, weak_float(if_singular), folded);
}

static cv_array *signed_logarithm(cv_array **sign, const cv_array *x) {
    cv_array *singular = NULL;
    cv_array *terms = determinant_terms(&singular, x);
    *sign = terms_fold(OP_mul, apply1(OP_sign, terms), singular, 0);
    return terms_fold(OP_add, apply1(OP_log, apply1(OP_abs, terms)), singular, -INFINITY);
}

cv_status cv_det(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    cv_array *singular = NULL;
    cv_array *terms = determinant_terms(&singular, x = square_argument(x, "x"));
    return call_return(result, matrices_result(terms_fold(OP_mul, terms, singular, 0), x));
}

cv_status cv_slogdet(cv_array **sign, cv_array **log_magnitude, const cv_array *x) {
    call_begin(__func__);
    cv_array *signs = NULL;
    cv_array *logarithm = signed_logarithm(&signs, x = square_argument(x, "x"));
    const cv_array *values[] = {matrices_result(signs, x), matrices_result(logarithm, x)};
    return call_return_all((cv_array **[]){sign, log_magnitude}, values, 2);
}

cv_status cv_logdet(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    cv_array *sign = NULL;
    cv_array *logarithm = signed_logarithm(&sign, x = square_argument(x, "x"));
    return call_return(result, matrices_result(apply2(OP_add, logarithm, apply1(OP_log, sign)), x));
}
