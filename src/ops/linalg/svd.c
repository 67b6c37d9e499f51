/* The singular value decomposition, and what comes of it. */
#include "ops/linalg/linalg.h"

#include <float.h>

static bool svd_of_tall(svd_factors *svd, const cv_array *x, svd_extent extent, int32_t origin) {
    int64_t rows = row_count(x), columns = column_count(x);
    int64_t wanted = extent == SVD_FULL ? rows : columns;
    int64_t computed = rows <= SMALL_MATRIX ? rows : wanted;
    factorisation work = {FACTOR_GESVD, .vectors = extent != SVD_VALUES};
    if (work.vectors) {
        svd->u = matrices_new(x, rows, computed);
        svd->vh = matrices_new(x, columns, columns);
        if (!svd->u || !svd->vh)
            return false;
        work.left = array_data(svd->u);
        work.left_columns = (int)computed;
        work.right = array_data(svd->vh);
    }
    if (!(svd->s = vectors_new(x, columns, dtype_real(x->dtype))))
        return false;
    work.values = array_data(svd->s);
    cv_array *info = matrices_factorise(matrices_copy(x), &work);
    if (!faults_check(info, origin, "has singular values that did not converge"))
        return false;
    if (work.vectors) {
        svd->u = columns ? array_narrow(svd->u, column_axis(x), 0, wanted)
                         : matrices_identity(x, rows, wanted);
        svd->vh = columns && device_gives_v(x->device, &work) ? matrices_adjoint(svd->vh) : svd->vh;
    }
    return !call_failed();
}

static bool svd_of(svd_factors *svd, const cv_array *x, svd_extent extent, int32_t origin) {
    *svd = (svd_factors){0};
    if (!origin_check(origin) || !(x = matrices_finite_only(x, origin)))
        return false;
    if (row_count(x) >= column_count(x))
        return svd_of_tall(svd, x, extent, origin);
    svd_factors turned = {0};
    if (!(x = matrices_transposed(x)) || !svd_of_tall(&turned, x, extent, origin))
        return false;
    *svd = (svd_factors){matrices_transposed(turned.vh), turned.s, matrices_transposed(turned.u)};
    return !call_failed();
}

bool matrices_svd(svd_factors *svd, const cv_array *x, svd_extent extent, int32_t origin) {
    if (!tape_pause(INPUTS(x)))
        return svd_of(svd, x, extent, origin);
    svd_of(svd, x, extent == SVD_VALUES ? SVD_REDUCED : extent, origin);
    const cv_array *all[] = {svd->u, svd->s, svd->vh};
    tape_resume_all(all, 3, (taping){svd_rule, KEEP_OUTPUTS, INPUTS(x)});
    *svd = (svd_factors){(cv_array *)all[0], (cv_array *)all[1], (cv_array *)all[2]};
    return !call_failed();
}

cv_status cv_svd(cv_array **u, cv_array **s, cv_array **vh, const cv_array *x, bool full,
                 int32_t origin) {
    call_begin(__func__);
    svd_factors svd;
    const svd_extent extent = !u && !vh ? SVD_VALUES : full ? SVD_FULL : SVD_REDUCED;
    if (!matrices_svd(&svd, x = matrices_argument(x, "x"), extent, origin))
        return call_end();
    const cv_array *values[] = {matrices_result(svd.u, x), matrices_result(svd.s, x),
                                matrices_result(svd.vh, x)};
    return call_return_all((cv_array **[]){u, s, vh}, values, 3);
}

cv_array *matrices_singular_values(const cv_array *x, int32_t origin) {
    svd_factors svd;
    return matrices_svd(&svd, x, SVD_VALUES, origin) ? svd.s : NULL;
}

cv_status cv_svdvals(cv_array **result, const cv_array *x, int32_t origin) {
    call_begin(__func__);
    x = matrices_argument(x, "x");
    return call_return(result, matrices_result(matrices_singular_values(x, origin), x));
}

/* ---- Leaving small singular values out ---- */

/* The caller's `rtol` or the default, as it multiplies vectors of singular values. */
static cv_array *tolerance_argument(const cv_array *rtol, const cv_array *x) {
    if (!x)
        return NULL;
    cv_dtype dtype = dtype_real(factor_dtype(x->dtype));
    double epsilon = dtype == CV_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    if (!rtol)
        rtol = weak_float(epsilon * (double)max64(row_count(x), column_count(x)));
    if (!array_require(rtol, "rtol"))
        return NULL;
    cv_array *each = array_operand(array_real_only(rtol), dtype, x->device);
    return array_insert_axis(array_expand(each, x->shape, row_axis(x)), row_axis(x), 1);
}

/* The reduced factors or the values of x times 2^doublings, which it returns. */
static cv_array *svd_moderated(svd_factors *svd, const cv_array *x, svd_extent extent,
                               int32_t origin) {
    x = array_cast(x, factor_dtype(x->dtype));
    cv_array *doublings = x ? moderating_doublings(x, matrix_axes(x)) : NULL;
    return svd_of(svd, apply2(OP_scaled, doublings, x), extent, origin) ? doublings : NULL;
}

static cv_array *values_kept(const cv_array *s, const cv_array *tolerance) {
    cv_array *largest = array_narrow(s, s->ndim - 1, 0, min64(s->shape[s->ndim - 1], 1));
    return apply2(OP_gt, s, apply2(OP_mul, largest, apply2(OP_fmax, tolerance, weak_int(0))));
}

static cv_array *kept_count(const cv_array *kept) {
    uint32_t last = kept ? axis_bit(kept->ndim - 1) : 0;
    return array_drop_axes(array_sum(kept, last, CV_INT64), last);
}

/* V diag(1 / s) y, over the values that are kept. */
static cv_array *svd_divide(const svd_factors *svd, const cv_array *kept, const cv_array *y) {
    cv_array *scales = apply3(OP_where, kept, apply1(OP_reciprocal, svd->s), weak_int(0));
    cv_array *scaled = apply2(OP_mul, array_insert_axis(scales, svd->s->ndim, 1), y);
    return scaled ? array_matmul(matrices_adjoint(svd->vh), scaled) : NULL;
}

static cv_array *pseudoinverse(const cv_array *x, const cv_array *tolerance, int32_t origin) {
    svd_factors svd;
    const bool taped = tape_pause(INPUTS(x));
    const cv_array *doublings = tolerance ? svd_moderated(&svd, x, SVD_REDUCED, origin) : NULL;
    if (!doublings)
        return NULL;
    cv_array *y = apply2(OP_scaled, doublings,
                         svd_divide(&svd, values_kept(svd.s, tolerance), matrices_adjoint(svd.u)));
    return taped
               ? tape_resume(y, (taping){pseudoinverse_rule, KEEP_INPUTS | KEEP_OUTPUTS, INPUTS(x)})
               : y;
}

cv_status cv_pinverse(cv_array **result, const cv_array *x, const cv_array *rtol, int32_t origin) {
    call_begin(__func__);
    const cv_array *tolerance = tolerance_argument(rtol, x = matrices_argument(x, "x"));
    return call_return(result, matrices_result(pseudoinverse(x, tolerance, origin), x));
}

cv_status cv_matrix_rank(cv_array **result, const cv_array *x, const cv_array *rtol,
                         int32_t origin) {
    call_begin(__func__);
    svd_factors svd;
    cv_array *tolerance = tolerance_argument(rtol, x = matrices_argument(x, "x"));
    if (!tolerance || !svd_moderated(&svd, x, SVD_VALUES, origin))
        return call_end();
    return call_return(result, matrices_result(kept_count(values_kept(svd.s, tolerance)), x));
}

static cv_array *squared_residuals(const cv_array *a, const cv_array *x, const cv_array *b) {
    cv_array *sizes = apply1(OP_abs, apply2(OP_sub, array_matmul(a, x), b));
    uint32_t down = b ? axis_bit(row_axis(b)) : 0;
    return array_drop_axes(array_reduce(OP_add, apply1(OP_square, sizes), down), down);
}

cv_status cv_lstsq(cv_array **solution, cv_array **residuals, cv_array **rank,
                   cv_array **singular_values, const cv_array *a, const cv_array *b,
                   const cv_array *rtol, int32_t origin) {
    call_begin(__func__);
    linear_system sides;
    svd_factors svd;
    if (!system_arguments(&sides, matrices_argument(a, "a"), b))
        return call_end();
    cv_array *tolerance = tolerance_argument(rtol, sides.a);
    const bool taped = tape_pause(INPUTS(sides.a, sides.b));
    const cv_array *doublings =
        tolerance ? svd_moderated(&svd, sides.a, SVD_REDUCED, origin) : NULL;
    if (!doublings)
        return call_end();
    cv_array *right = array_cast(sides.b, svd.u->dtype), *kept = values_kept(svd.s, tolerance);
    const cv_array *by_column =
        right ? doublings_into(right, axis_bit(row_axis(right)), -top_exponent(right) / 3,
                               top_exponent(right) - 3 * GROWTH_BITS)
              : NULL;
    cv_array *x = svd_divide(
        &svd, kept, array_matmul(matrices_adjoint(svd.u), apply2(OP_scaled, by_column, right)));
    x = apply2(OP_scaled, apply2(OP_sub, doublings, by_column), x);
    svd.s =
        apply2(OP_scaled, apply1(OP_neg, array_select(doublings, row_axis(doublings), 0)), svd.s);
    if (taped) {
        tape_unpause();
        right = array_cast(sides.b, svd.u->dtype);
        x = array_matmul(pseudoinverse(sides.a, tolerance, origin), right);
        svd.s = singular_values ? matrices_singular_values(sides.a, origin) : NULL;
    }
    const cv_array *values[] = {
        system_result(&sides, x),
        residuals ? system_result(&sides, squared_residuals(sides.a, x, right)) : NULL,
        matrices_result(kept_count(kept), sides.a), matrices_result(svd.s, sides.a)};
    return call_return_all((cv_array **[]){solution, residuals, rank, singular_values}, values, 4);
}
