/* Quantiles. Each method is a rule for a place among the sorted values, which may lie between two.
 */
#include "ops/ops.h"
#include "ops/order/order.h"

#include <math.h>

static cv_array *plus(const cv_array *x, double amount) {
    return apply2(OP_add, x, weak_float(amount));
}

static cv_array *halfway(const cv_array *a, const cv_array *b) {
    return apply2(OP_mul, apply2(OP_add, a, b), weak_float(0.5));
}

/* Hyndman and Fan's continuous methods. */
static cv_array *plotting_place(const cv_array *q, const cv_array *n, double alpha, double beta) {
    const cv_array *shift = plus(apply2(OP_mul, q, weak_float(1 - alpha - beta)), alpha);
    return plus(apply2(OP_add, apply2(OP_mul, n, q), shift), -1);
}

/* From 0, among n values. It may be past either end. */
static cv_array *place_of(const cv_array *q, const cv_array *n, cv_quantile_method method) {
    cv_array *even = apply2(OP_mul, plus(n, -1), q);
    const cv_array *rank = apply2(OP_mul, n, q);
    switch (method) {
    case CV_QUANTILE_LINEAR: return even;
    case CV_QUANTILE_LOWER: return apply1(OP_floor, even);
    case CV_QUANTILE_HIGHER: return apply1(OP_ceil, even);
    case CV_QUANTILE_NEAREST: return apply1(OP_round, even);
    case CV_QUANTILE_MIDPOINT: return halfway(apply1(OP_floor, even), apply1(OP_ceil, even));
    case CV_QUANTILE_INVERTED_CDF: return plus(apply1(OP_ceil, rank), -1);
    case CV_QUANTILE_AVERAGED_INVERTED_CDF:
        return halfway(plus(apply1(OP_ceil, rank), -1), apply1(OP_floor, rank));
    case CV_QUANTILE_CLOSEST_OBSERVATION: return plus(apply1(OP_round, rank), -1);
    case CV_QUANTILE_INTERPOLATED_INVERTED_CDF: return plotting_place(q, n, 0, 1);
    case CV_QUANTILE_HAZEN: return plotting_place(q, n, 0.5, 0.5);
    case CV_QUANTILE_WEIBULL: return plotting_place(q, n, 0, 0);
    case CV_QUANTILE_MEDIAN_UNBIASED: return plotting_place(q, n, 1.0 / 3, 1.0 / 3);
    case CV_QUANTILE_NORMAL_UNBIASED: return plotting_place(q, n, 0.375, 0.375);
    }
    fail(CV_INVALID_ARGUMENT, "method is %d, which is no cv_quantile_method", (int)method);
    return NULL;
}

static bool picks_an_element(cv_quantile_method method) {
    return method == CV_QUANTILE_LOWER || method == CV_QUANTILE_HIGHER ||
           method == CV_QUANTILE_NEAREST || method == CV_QUANTILE_INVERTED_CDF ||
           method == CV_QUANTILE_CLOSEST_OBSERVATION;
}

static cv_array *element_at(const cv_array *sorted, const cv_array *place) {
    return array_take_along(sorted, 1, array_cast(place, CV_INT64));
}

static cv_array *value_between(const cv_array *sorted, const cv_array *place) {
    const cv_dtype dtype = dtype_inexact(sorted->dtype), wide = dtype_widened(dtype);
    const cv_array *below = apply1(OP_floor, place);
    const cv_array *low = array_cast(element_at(sorted, below), wide);
    const cv_array *high = array_cast(element_at(sorted, apply1(OP_ceil, place)), wide);
    const cv_array *share = array_cast(apply2(OP_sub, place, below), wide);
    /* Their difference may overflow, or one be infinite. */
    const cv_array *weighted = apply2(OP_add, apply2(OP_mul, high, share),
                                      apply2(OP_mul, low, apply2(OP_sub, weak_int(1), share)));
    const cv_array *value = apply3(OP_where, apply1(OP_isfinite, apply2(OP_sub, high, low)),
                                   array_lerp(low, high, share), weighted);
    return array_cast(apply3(OP_where, share, value, low), dtype);
}

/* Of each row of a matrix, for a vector q. */
static cv_array *rows_quantiles(const cv_array *rows, const cv_array *q, cv_quantile_method method,
                                bool skips_nan) {
    const cv_array *sorted = rows && q ? array_sorted(rows, 1, false) : NULL;
    if (!sorted)
        return NULL;
    const int64_t length = rows->shape[1], shape[] = {rows->shape[0], q->shape[0]};
    const cv_array *n = array_operand(weak_int(length), CV_FLOAT64, rows->device);
    if (skips_nan)
        n = apply2(OP_sub, n, array_count_nonzero(apply1(OP_isnan, sorted), axis_bit(1)));
    const cv_array *place = apply2(OP_fmin, place_of(q, n, method), plus(n, -1));
    if (!shape_check(shape, 2, CV_FLOAT64) ||
        !(place = array_expand(apply2(OP_fmax, place, weak_int(0)), shape, 2)))
        return NULL;
    cv_array *value =
        picks_an_element(method) ? element_at(sorted, place) : value_between(sorted, place);
    if (skips_nan || !dtype_is_inexact(rows->dtype))
        return value;
    const cv_array *last = array_narrow(sorted, 1, length - 1, 1);
    return apply3(OP_where, apply1(OP_isnan, last), weak_float(NAN), value);
}

static cv_array *probabilities_check(const cv_array *q, device *where) {
    static const char complaint[] = "q must be from 0 to 1";
    if (!array_require(q, "q") || !array_real_only(q))
        return NULL;
    cv_array *wide = array_source(q, CV_FLOAT64, where);
    if (wide && array_is_weak(q))
        return (wide->value.f64 >= 0 && wide->value.f64 <= 1) ||
                       fail(CV_INVALID_ARGUMENT, "%s, not %g", complaint, wide->value.f64)
                   ? wide
                   : NULL;
    const cv_array *inside =
        apply2(OP_logical_and, apply2(OP_ge, wide, weak_int(0)), apply2(OP_le, wide, weak_int(1)));
    return values_check(apply1(OP_logical_not, inside), complaint) ? wide : NULL;
}

static cv_array *quantiles(const cv_array *x, const cv_array *q, uint32_t axes, bool keepdim,
                           cv_quantile_method method, bool skips_nan) {
    const int64_t length = axes_size(x, axes);
    if (length == 0) {
        fail(CV_SHAPE_ERROR, "shape %s has no elements to take a quantile of",
             shape_text(x->shape, x->ndim).text);
        return NULL;
    }
    cv_array *rows = view_without_axes(x), *layout = array_view(array_named(q, NULL));
    for (uint32_t listed = 0; listed < 2; listed++)
        for (int d = 0; d < x->ndim; d++)
            if ((axes >> d & 1) == listed)
                view_copy_axes(rows, x, d, d + 1);
    for (int d = 0; d < x->ndim; d++)
        if (keepdim || !(axes & axis_bit(d)))
            view_add_axis(layout, axes & axis_bit(d) ? 1 : x->shape[d], 0, x->names[d]);
    if (call_failed() || !layout)
        return NULL;
    rows = array_reshape(rows, (int64_t[]){array_size(x) / length, length}, 2);
    const cv_array *values = rows_quantiles(rows, array_ravel(q), method, skips_nan);
    values = array_clone(array_transpose(values, 0, 1), CV_ROW_MAJOR);
    return array_named(array_reshape(values, layout->shape, layout->ndim), layout->names);
}

static cv_status quantile(const char *name, bool skips_nan, cv_array **result, const cv_array *x,
                          const cv_array *q, const int64_t *axes, int64_t count, bool keepdim,
                          cv_quantile_method method) {
    call_begin(name);
    uint32_t set;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axes_check(&set, axes, count, x->ndim) || !(q = probabilities_check(q, x->device)))
        return call_end();
    return call_return(result, quantiles(x, q, set, keepdim, method, skips_nan));
}

cv_status cv_quantile(cv_array **result, const cv_array *x, const cv_array *q, const int64_t *axes,
                      int64_t count, bool keepdim, cv_quantile_method interpolation) {
    return quantile(__func__, false, result, x, q, axes, count, keepdim, interpolation);
}

cv_status cv_nanquantile(cv_array **result, const cv_array *x, const cv_array *q,
                         const int64_t *axes, int64_t count, bool keepdim,
                         cv_quantile_method interpolation) {
    return quantile(__func__, true, result, x, q, axes, count, keepdim, interpolation);
}
