/* Products over chosen axes, and the traces and norms of matrices. */
#include "ops/elementwise/rescue.h"
#include "ops/linalg/linalg.h"
#include "ops/reduce/ranged.h"

#include <float.h>
#include <math.h>

/* ---- tensordot ---- */

/* x as matrices: the listed axes, in their order, become the rows if `leading` and else the
 * columns. The other extents are added to `shape`. */
static cv_array *contraction_matrix(const cv_array *x, const int *axes, int count, bool leading,
                                    int64_t *shape, int *ndim) {
    int order[CV_MAX_DIMS], next = leading ? count : 0;
    uint32_t listed = 0;
    for (int i = 0; i < count; i++) {
        order[leading ? i : x->ndim - count + i] = axes[i];
        listed |= axis_bit(axes[i]);
    }
    for (int d = 0; d < x->ndim; d++)
        if (!(listed & axis_bit(d))) {
            order[next++] = d;
            shape[(*ndim)++] = x->shape[d];
        }
    const int64_t inner = axes_size(x, listed), outer = axes_size(x, all_axes(x->ndim) & ~listed);
    return array_reshape(array_permute(x, order),
                         (int64_t[]){leading ? inner : outer, leading ? outer : inner}, 2);
}

static bool contraction_axes(int *result, const int64_t *axes, int64_t count, const cv_array *x) {
    uint32_t set;
    if (!list_check(axes, count, CV_MAX_DIMS, "axes") || !axes_check(&set, axes, count, x->ndim))
        return false;
    for (int64_t i = 0; i < count; i++)
        axis_check(&result[i], axes[i], x->ndim);
    return true;
}

cv_status cv_tensordot(cv_array **result, const cv_array *a, const cv_array *b,
                       const int64_t *a_axes, int64_t a_count, const int64_t *b_axes,
                       int64_t b_count) {
    call_begin(__func__);
    int left[CV_MAX_DIMS], right[CV_MAX_DIMS], ndim = 0;
    if (!(a = array_argument(a, "a")) || !(b = array_argument(b, "b")) ||
        !contraction_axes(left, a_axes, a_count, a) || !contraction_axes(right, b_axes, b_count, b))
        return call_end();
    bool paired = a_count == b_count;
    for (int64_t i = 0; paired && i < a_count; i++)
        paired = a->shape[left[i]] == b->shape[right[i]];
    if (!paired) {
        fail(CV_SHAPE_ERROR, "axes %s of shape %s do not pair with axes %s of shape %s",
             shape_text(a_axes, a_count).text, shape_text(a->shape, a->ndim).text,
             shape_text(b_axes, b_count).text, shape_text(b->shape, b->ndim).text);
        return call_end();
    }
    int64_t shape[2 * CV_MAX_DIMS];
    a = contraction_matrix(a, left, (int)a_count, false, shape, &ndim);
    b = contraction_matrix(b, right, (int)b_count, true, shape, &ndim);
    if (!ndim_check(ndim))
        return call_end();
    return call_return(result, array_reshape(array_matmul(a, b), shape, ndim));
}

/* ---- Products of the vectors along one axis ---- */

/* Moves that axis last in both, and gives its extent, or -1 on failure. */
static int64_t vectors_last(const cv_array **a, const cv_array **b, int *from_end, int64_t axis) {
    if (!(*a = array_with_axes(*a, "a", 1)) || !(*b = array_with_axes(*b, "b", 1)))
        return -1;
    const int most = (int)max64((*a)->ndim, (*b)->ndim), least = (int)min64((*a)->ndim, (*b)->ndim);
    int along;
    if (!axis_check(&along, axis, most))
        return -1;
    const int back = *from_end = most - along;
    if (back > least || (*a)->shape[(*a)->ndim - back] != (*b)->shape[(*b)->ndim - back]) {
        fail(CV_SHAPE_ERROR, "shapes %s and %s do not hold vectors of one length along axis %d",
             shape_text((*a)->shape, (*a)->ndim).text, shape_text((*b)->shape, (*b)->ndim).text,
             -back);
        return -1;
    }
    *a = array_movedim(*a, (*a)->ndim - back, (*a)->ndim - 1);
    *b = array_movedim(*b, (*b)->ndim - back, (*b)->ndim - 1);
    return *a && *b ? (*a)->shape[(*a)->ndim - 1] : -1;
}

cv_status cv_vecdot(cv_array **result, const cv_array *a, const cv_array *b, int64_t axis) {
    call_begin(__func__);
    int from_end;
    cv_dtype dtype;
    if (vectors_last(&a, &b, &from_end, axis) < 0 ||
        !operands_agree(&dtype, NULL, (const cv_array *[]){a, b}, 2))
        return call_end();
    const int last = (int)max64(a->ndim, b->ndim) - 1;
    if (dtype_is_complex(a->dtype))
        a = apply1(OP_conj, a);
    return call_return(result, array_dot(a, b, last, dtype));
}

/* Entry i of each vector of 3 becomes what entry i + step was, wrapping around. */
static cv_array *rotated(const cv_array *x, int64_t step) {
    int64_t shifts[CV_MAX_DIMS] = {0};
    shifts[x->ndim - 1] = -step;
    return array_roll(x, shifts);
}

static cv_array *crossed(const cv_array *a, const cv_array *b) {
    return a && b ? apply2(OP_sub, apply2(OP_mul, rotated(a, 1), rotated(b, 2)),
                           apply2(OP_mul, rotated(a, 2), rotated(b, 1)))
                  : NULL;
}

cv_status cv_cross(cv_array **result, const cv_array *a, const cv_array *b, int64_t axis) {
    call_begin(__func__);
    int from_end = 0;
    const int64_t length = vectors_last(&a, &b, &from_end, axis);
    if (length != 3) {
        fail(CV_SHAPE_ERROR, "the vectors have %lld entries, and need 3", (long long)length);
        return call_end();
    }
    const int ndim = (int)max64(a->ndim, b->ndim);
    cv_dtype dtype;
    if (!operands_agree(&dtype, NULL, (const cv_array *[]){a, b}, 2))
        return call_end();
    /* Products in a 16-bit float would overflow, or round away their difference. */
    if (dtype_is_inexact(dtype) && !(a = array_cast(array_cast(a, dtype), dtype_widened(dtype))))
        return call_end();
    const cv_array *y = crossed(a, b);
    if (y && !dtype_has_headroom(dtype)) {
        const int bits = 1 + (dtype_real(dtype) == CV_FLOAT64 ? DBL_MAX_EXP : FLT_MAX_EXP) / 2;
        const bool taped = tape_pause(INPUTS(a, b));
        const cv_array *shrunken =
            crossed(array_shrunken(a, bits), array_shrunken(array_cast(b, a->dtype), bits));
        if (taped)
            tape_unpause();
        y = array_rescued(y, shrunken, 2 * bits);
    }
    return call_return(result, array_movedim(array_cast(y, dtype), ndim - 1, ndim - from_end));
}

/* ---- A number for each matrix ---- */

cv_status cv_trace(cv_array **result, const cv_array *x, int64_t offset, cv_dtype dtype) {
    call_begin(__func__);
    if (!(x = array_with_axes(x, "x", 2)) || !dtype_choose(&dtype, dtype_summed(x->dtype)))
        return call_end();
    const uint32_t last = axis_bit(row_axis(x));
    const cv_array *diagonal = array_diagonal(x, offset, row_axis(x), column_axis(x));
    return call_return(result, array_drop_axes(array_guarded_sum(diagonal, last, dtype), last));
}

/* The p-norm of each matrix's singular values, with its two axes left in. */
static cv_array *singular_norm(const cv_array *x, double p, int32_t origin) {
    const cv_array *values = matrices_singular_values(x, origin);
    const cv_array *norm = values ? array_norm(values, axis_bit(row_axis(x)), p) : NULL;
    return array_cast(array_insert_axis(norm, row_axis(x), 1), dtype_real(dtype_inexact(x->dtype)));
}

static cv_status return_norm(cv_array **result, const cv_array *norm, bool keepdim) {
    return call_return(result, norm && !keepdim ? array_drop_axes(norm, matrix_axes(norm)) : norm);
}

cv_status cv_matrix_norm(cv_array **result, const cv_array *x, bool keepdim, double p,
                         int32_t origin) {
    call_begin(__func__);
    if (!(x = matrices_argument(x, "x")) || !origin_check(origin))
        return call_end();
    const double extreme = copysign(INFINITY, p);
    if (fabs(p) == 2)
        return return_norm(result, singular_norm(x, extreme, origin), keepdim);
    if (fabs(p) != 1 && !isinf(p)) {
        fail(CV_INVALID_ARGUMENT, "p must be 1, 2, infinity or the negative of one");
        return call_end();
    }
    const uint32_t summed = axis_bit(isinf(p) ? column_axis(x) : row_axis(x));
    const cv_array *sums = array_norm(x, summed, 1);
    return return_norm(result, array_norm(sums, matrix_axes(x) & ~summed, extreme), keepdim);
}

cv_status cv_nuclear_norm(cv_array **result, const cv_array *x, bool keepdim, int32_t origin) {
    call_begin(__func__);
    x = matrices_argument(x, "x");
    return return_norm(result, x ? singular_norm(x, 1, origin) : NULL, keepdim);
}
