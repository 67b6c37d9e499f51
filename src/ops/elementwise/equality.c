/* Comparisons of whole arrays, answered to the host. */
#include "ops/ops.h"

static bool array_all(bool *answer, const cv_array *x) {
    bool any_false = false;
    if (!array_any(&any_false, apply1(OP_logical_not, x)))
        return false;
    *answer = !any_false;
    return true;
}

static bool arrays_equal(bool *answer, const cv_array *a, const cv_array *b) {
    if (!array_require(a, "a") || !array_require(b, "b"))
        return false;
    *answer = false;
    return !array_same_shape(a, b) || array_all(answer, apply2(OP_eq, a, b));
}

cv_status cv_equal(bool *answer, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    bool equal = false;
    if (require(answer, "answer") && arrays_equal(&equal, a, b))
        *answer = equal;
    return call_end();
}

static bool sum_of_magnitudes(double *sum, const cv_array *x) {
    scalar value = {0};
    bool read = x && array_item(&value, array_norm(x, all_axes(x->ndim), 1), CV_FLOAT64);
    *sum = value.f64;
    return read;
}

static bool arrays_near(bool *answer, const cv_array *a, const cv_array *b, double tolerance) {
    device *where;
    if (!operands_agree(NULL, &where, (const cv_array *[]){a, b}, 2))
        return false;
    cv_dtype wide =
        dtype_is_complex(a->dtype) || dtype_is_complex(b->dtype) ? CV_COMPLEX128 : CV_FLOAT64;
    double left, right, distance;
    if (!sum_of_magnitudes(&left, array_operand(a, wide, where)) ||
        !sum_of_magnitudes(&right, array_operand(b, wide, where)) ||
        !sum_of_magnitudes(&distance, apply2(OP_sub, array_operand(a, wide, where), b)))
        return false;
    *answer = distance / (left + right) < tolerance;
    return true;
}

cv_status cv_approx_equal(bool *answer, const cv_array *a, const cv_array *b, double tolerance) {
    call_begin(__func__);
    bool near = false;
    if (require(answer, "answer") && arrays_equal(&near, a, b) &&
        (near || !array_same_shape(a, b) || arrays_near(&near, a, b, tolerance)))
        *answer = near;
    return call_end();
}

cv_status cv_allclose(bool *answer, const cv_array *a, const cv_array *b, double rtol, double atol,
                      bool equal_nan) {
    call_begin(__func__);
    if (require(answer, "answer"))
        array_all(answer, array_isclose(a, b, rtol, atol, equal_nan));
    return call_end();
}
