/* The Cholesky and QR factorisations. */
#include "ops/linalg/linalg.h"

static cv_array *cholesky_lower(const cv_array *x, int32_t origin) {
    cv_array *factors = matrices_copy(x);
    cv_array *info = matrices_factorise(factors, &(factorisation){.kind = FACTOR_POTRF});
    if (!x || !info)
        return NULL;
    /* Not every library stops at a NaN. */
    uint32_t last = axis_bit(row_axis(x));
    cv_array *lost =
        array_reduce(OP_logical_or, apply1(OP_isnan, matrices_diagonal(factors)), last);
    cv_array *faults = apply2(OP_logical_or, info, array_drop_axes(lost, last));
    return faults_check(faults, origin, "is not positive definite") ? factors : NULL;
}

cv_status cv_cholesky(cv_array **result, const cv_array *x, bool upper, int32_t origin) {
    call_begin(__func__);
    x = origin_check(origin) ? square_argument(x, "x") : NULL;
    /* If x^T = L L^H, then x = U^H U with U = L^T. */
    const cv_array *source = upper ? matrices_transposed(x) : x;
    const bool taped = tape_pause(INPUTS(source));
    cv_array *factors = cholesky_lower(source, origin);
    factors = array_triangle(upper ? matrices_transposed(factors) : factors, 0, upper);
    if (taped) {
        factors = tape_resume(upper ? matrices_transposed(factors) : factors,
                              (taping){cholesky_rule, KEEP_OUTPUTS, INPUTS(source)});
        factors = upper ? matrices_transposed(factors) : factors;
    }
    return call_return(result, matrices_result(factors, x));
}

/* ---- QR ---- */

/* Applies each reflector to the whole batch at once, as no GPU library has a batched ORGQR. */
static cv_array *q_by_reflections(const cv_array *factors, const cv_array *scales,
                                  int64_t columns) {
    int down = row_axis(factors), across = column_axis(factors);
    cv_array *diagonal = matrices_identity(factors, row_count(factors), column_count(factors));
    cv_array *reflectors =
        array_stored(apply2(OP_add, array_triangle(factors, -1, false), diagonal));
    cv_array *q = matrices_identity(factors, row_count(factors), columns);
    cv_array *scale_row = array_insert_axis(scales, down, 1);
    temporaries_mark mark = temporaries_now();
    for (int64_t j = scales->shape[down] - 1; j >= 0 && q; j--) {
        cv_array *v = array_narrow(reflectors, across, j, 1);
        cv_array *along =
            array_reduce(OP_add, apply2(OP_mul, apply1(OP_conj, v), q), axis_bit(down));
        cv_array *scaled = apply2(OP_mul, v, array_narrow(scale_row, across, j, 1));
        q = temporaries_release(mark,
                                array_stored(apply2(OP_sub, q, apply2(OP_mul, scaled, along))));
    }
    return q;
}

static cv_array *q_of(const cv_array *factors, const cv_array *scales, int64_t columns) {
    int64_t reflectors = scales->shape[row_axis(factors)];
    if (batch_size(factors) == 0 || reflectors == 0)
        return matrices_identity(factors, row_count(factors), columns);
    if (device_is_gpu(factors->device) && row_count(factors) <= SMALL_MATRIX &&
        batch_size(factors) > 2 * reflectors)
        return q_by_reflections(factors, scales, columns);
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS] = {0};
    after[column_axis(factors)] = columns - column_count(factors);
    cv_array *q = matrices_copy(array_pad(factors, before, after, CV_PAD_CONSTANT, NULL));
    factorisation work = {FACTOR_ORGQR, .values = array_data(scales),
                          .reflectors = (int)reflectors};
    return matrices_factorise(q, &work) ? q : NULL;
}

cv_status cv_qr(cv_array **q, cv_array **r, const cv_array *x, bool complete) {
    call_begin(__func__);
    if (!(x = matrices_argument(x, "x")))
        return call_end();
    int64_t shorter = min64(row_count(x), column_count(x));
    int64_t inner = complete ? row_count(x) : shorter;
    const bool taped = tape_pause(INPUTS(x));
    /* Scaling a column scales that of R, and leaves Q as it is. */
    const cv_array *wide =
        matrix_shape_check(row_count(x), inner) ? array_cast(x, factor_dtype(x->dtype)) : NULL;
    const cv_array *doublings = wide ? moderating_doublings(wide, axis_bit(row_axis(x))) : NULL;
    cv_array *factors = matrices_copy(apply2(OP_scaled, doublings, wide));
    cv_array *scales = vectors_new(factors, shorter, factor_dtype(x->dtype));
    if (!factors || !scales ||
        !matrices_factorise(factors, &(factorisation){FACTOR_GEQRF, .values = array_data(scales)}))
        return call_end();
    cv_array *upper = array_triangle(array_narrow(factors, row_axis(x), 0, inner), 0, true);
    upper = apply2(OP_scaled, apply1(OP_neg, doublings), upper);
    const cv_array *both[] = {q || taped ? q_of(factors, scales, inner) : NULL, upper};
    /* The columns that complete Q are not determined by x. */
    if (taped)
        tape_resume_all(both, 2,
                        (taping){inner == shorter ? qr_rule : NULL, KEEP_OUTPUTS, INPUTS(x)});
    return call_return_pair(q, matrices_result(both[0], x), r, matrices_result(both[1], x));
}
