/* Counting into bins: bincount and the histograms. */
#include "ops/formula.h"
#include "ops/order/order.h"
#include "ops/reduce/ranged.h"

#include <float.h>
#include <math.h>

static bool weights_check(const cv_array *weights, const cv_array *x) {
    if (!weights)
        return true;
    if (!array_same_shape(weights, x))
        return fail(CV_SHAPE_ERROR, "weights has the shape %s, but x has %s",
                    shape_text(weights->shape, weights->ndim).text,
                    shape_text(x->shape, x->ndim).text);
    return array_real_only(weights) &&
           operands_agree(NULL, NULL, (const cv_array *[]){x, weights}, 2);
}

static cv_array *totals_new(int64_t bins, bool weighted, device *where) {
    cv_array *totals = array_new(&bins, 1, weighted ? CV_FLOAT64 : CV_INT64, CV_ROW_MAJOR, where);
    return totals && device_zero(where, array_data(totals), 8 * bins) ? totals : NULL;
}

static cv_array *totals_result(const cv_array *totals, const cv_array *weights) {
    return array_cast(totals, weights ? dtype_inexact(weights->dtype) : CV_INT64);
}

/* The least and the greatest of an x that is not empty, with one wait. */
static bool extremes(double ends[2], const cv_array *x) {
    const uint32_t axes = all_axes(x->ndim);
    const cv_array *least = array_reduce(OP_minimum, x, axes);
    const cv_array *greatest = array_reduce(OP_maximum, x, axes);
    scalar low, high;
    if (!least || !greatest || !arrays_evaluate((const cv_array *[]){least, greatest}, 2) ||
        !array_item(&low, least, CV_FLOAT64) || !array_item(&high, greatest, CV_FLOAT64))
        return false;
    ends[0] = low.f64;
    ends[1] = high.f64;
    return true;
}

static bool count_bins(int64_t *bins, const cv_array *x, int64_t minlength, int32_t origin) {
    double ends[2] = {origin, origin - 1};
    if (minlength < 0)
        return fail(CV_INVALID_ARGUMENT, "minlength is %lld, but must not be negative",
                    (long long)minlength);
    integer_bounds found;
    if (array_size(x) > 0 && x->dtype != CV_UINT64 && array_bounds_find(&found, x)) {
        ends[0] = (double)found.least;
        ends[1] = (double)found.greatest;
    } else if (call_failed() || (array_size(x) > 0 && !extremes(ends, x))) {
        return false;
    }
    if (ends[0] < origin)
        return fail(CV_INDEX_ERROR, "x holds %.0f, but bins count from %d", ends[0], (int)origin);
    if (ends[1] >= 0x1p53)
        return fail(CV_INDEX_ERROR, "x holds %.3g, which needs too many bins", ends[1]);
    *bins = max64((int64_t)ends[1] - origin + 1, minlength);
    return true;
}

cv_status cv_bincount(cv_array **result, const cv_array *x, const cv_array *weights,
                      int64_t minlength, int32_t origin) {
    call_begin(__func__);
    int64_t bins = 0;
    x = array_integer_only(array_argument(x, "x"), "x");
    if (!x || !weights_check(weights, x) || !origin_check(origin) ||
        !count_bins(&bins, x, minlength, origin))
        return call_end();
    const cv_array *totals = totals_new(bins, weights, x->device);
    array_tally(totals, apply2(OP_sub, array_cast(x, CV_INT64), weak_int(origin)), weights);
    return call_return(result, totals_result(totals, weights));
}

/* ---- Histograms ---- */

static cv_array *histogram_result(const cv_array *totals, const cv_array *edges,
                                  const cv_array *weights, bool density) {
    if (!density || call_failed())
        return totals_result(totals, weights);
    const cv_dtype exact = dtype_is_inexact(edges->dtype) ? CV_FLOAT64 : CV_UINT64;
    const cv_array *widths = array_differences(array_cast(edges, exact), 0);
    totals = weights ? array_moderated(totals) : totals;
    const cv_array *shares = apply2(OP_div, totals, array_sum(totals, 1, CV_FLOAT64));
    return array_cast(apply2(OP_div, shares, widths), dtype_inexact(edges->dtype));
}

static bool choose_range(double ends[2], const cv_array *x, const double *range, int64_t count) {
    if (count != 0 && count != 2)
        return fail(CV_INVALID_ARGUMENT, "range has %lld entries, not 2", (long long)count);
    if (count == 2 && !require(range, "range"))
        return false;
    ends[0] = count ? range[0] : 0;
    ends[1] = count ? range[1] : 1;
    if (count == 0 && array_size(x) > 0 && !extremes(ends, x))
        return false;
    if (!isfinite(ends[0]) || !isfinite(ends[1]) || ends[0] > ends[1])
        return fail(CV_INVALID_ARGUMENT, "the range from %g to %g must be finite and not descend",
                    ends[0], ends[1]);
    if (ends[0] == ends[1]) {
        ends[0] -= 0.5;
        ends[1] += 0.5;
    }
    return true;
}

/* The gap between neighbouring floats at the range's larger end. */
static double float_spacing(const double ends[2], bool single) {
    const double size = fmax(fmax(fabs(ends[0]), fabs(ends[1])), single ? FLT_MIN : 0x1p-970);
    return ldexp(single ? FLT_EPSILON : 4 * DBL_EPSILON, ilogb(size));
}

/* Edges must be finite and distinct in their type, or a bin could not be found from its width. */
static bool bins_check(int64_t bins, const double ends[2], cv_dtype dtype) {
    if (bins < 1)
        return fail(CV_INVALID_ARGUMENT, "bins is %lld, but must be positive", (long long)bins);
    const bool single = dtype == CV_FLOAT32;
    if ((ends[1] - ends[0]) / (double)bins < float_spacing(ends, single) ||
        (single && fmax(-ends[0], ends[1]) > FLT_MAX))
        return fail(CV_INVALID_ARGUMENT, "%s cannot hold the edges of %lld bins from %g to %g",
                    dtype_name(dtype), (long long)bins, ends[0], ends[1]);
    return true;
}

/* A range's start and length, times a `factor` that keeps the length finite. */
typedef struct interval {
    double start, length, factor;
} interval;

static interval interval_of(const double ends[2]) {
    const double factor = isfinite(ends[1] - ends[0]) ? 1 : 0.5;
    return (interval){ends[0] * factor, ends[1] * factor - ends[0] * factor, factor};
}

static cv_array *equal_edges(int64_t bins, const double ends[2], cv_dtype dtype, device *where) {
    const cv_array *steps = array_counter((int64_t[]){bins + 1}, 1, NULL, 0, CV_INT64, where);
    const interval range = interval_of(ends);
    const cv_array *edges = formula("where(k == n, e, (k * w + s) * f)", steps, weak_int(bins),
                                    weak_float(ends[1]), weak_float(range.length / (double)bins),
                                    weak_float(range.start), weak_float(1 / range.factor));
    return array_stored(array_cast(edges, dtype));
}

/* Arithmetic finds the bin to within one, and the rounded edges settle it. Only very fine bins
 * need float64 for that. */
static cv_array *equal_bins(const cv_array *x, const cv_array *edges, const double ends[2]) {
    if (!edges)
        return NULL;
    const int64_t bins = edges->shape[0] - 1;
    const cv_array *last = weak_int(bins - 1);
    const interval range = interval_of(ends);
    const bool coarse =
        range.length / (double)bins >= 16 * float_spacing(ends, true) && range.length < FLT_MAX / 2;
    const cv_array *scaled =
        formula("(x * f - s) * r", coarse ? x : array_cast(x, CV_FLOAT64), weak_float(range.factor),
                weak_float(range.start), weak_float((double)bins / range.length));
    const cv_array *guess = array_cast(scaled, counter_dtype(bins));
    guess = apply2(OP_minimum, apply2(OP_maximum, guess, weak_int(0)), last);
    const cv_array *below = apply2(OP_lt, x, array_gather(edges, guess));
    const cv_array *above =
        apply2(OP_ge, x, array_gather(edges, apply2(OP_add, guess, weak_int(1))));
    const cv_array *bin = apply2(OP_add, apply2(OP_sub, guess, below), above);
    return apply3(OP_where, apply2(OP_le, x, weak_float(ends[1])), apply2(OP_minimum, bin, last),
                  weak_int(-1));
}

cv_status cv_histogram(cv_array **counts, cv_array **edges, const cv_array *x, int64_t bins,
                       const double *range, int64_t count, const cv_array *weights, bool density) {
    call_begin(__func__);
    double ends[2] = {0};
    x = array_real_only(array_argument(x, "x"));
    if (!x || !weights_check(weights, x) || !choose_range(ends, x, range, count))
        return call_end();
    const cv_dtype dtype = dtype_widened(dtype_inexact(x->dtype));
    if (!bins_check(bins, ends, dtype))
        return call_end();
    const cv_array *limits = equal_edges(bins, ends, dtype, x->device);
    if (!counts)
        return call_return_pair(NULL, NULL, edges, limits);
    const cv_array *totals = totals_new(bins, weights, x->device);
    array_tally(totals, equal_bins(array_cast(x, dtype), limits, ends), weights);
    const cv_array *results[] = {histogram_result(totals, limits, weights, density), limits};
    return call_return_all((cv_array **[]){counts, edges}, results, 2);
}

static bool edges_check(const cv_array *edges) {
    if (edges->ndim != 1 || edges->shape[0] < 2)
        return fail(CV_SHAPE_ERROR, "edges has the shape %s, but must be a vector of at least 2",
                    shape_text(edges->shape, edges->ndim).text);
    const int64_t bins = edges->shape[0] - 1;
    const cv_array *ascends =
        apply2(OP_le, array_narrow(edges, 0, 0, bins), array_narrow(edges, 0, 1, bins));
    bool descends = false;
    return array_any(&descends, apply1(OP_logical_not, ascends)) &&
           (!descends || fail(CV_INVALID_ARGUMENT, "edges must not descend or hold NaN"));
}

static cv_array *bins_between(const cv_array *x, const cv_array *edges) {
    const int64_t bins = edges->shape[0] - 1;
    const cv_array *after = array_searchsorted(array_narrow(edges, 0, 0, bins), x, true);
    return apply3(OP_where, apply2(OP_le, x, array_select(edges, 0, bins)),
                  apply2(OP_sub, after, weak_int(1)), weak_int(-1));
}

/* Searching stores a position and a cast of each element, up to 16 bytes, so a large x goes in
 * pieces. */
static void totals_add_between(const cv_array *totals, const cv_array *x, const cv_array *edges,
                               const cv_array *weights) {
    const int64_t size = array_size(x),
                  piece = max64(size / 16 * dtype_size(x->dtype) + 16, 1 << 14);
    x = array_ravel(x);
    weights = weights ? array_ravel(array_operand(weights, weights->dtype, edges->device)) : NULL;
    const temporaries_mark mark = temporaries_now();
    for (int64_t start = 0; start < size && !call_failed(); start += piece) {
        const int64_t length = min64(piece, size - start);
        array_tally(totals, bins_between(array_narrow(x, 0, start, length), edges),
                    array_narrow(weights, 0, start, length));
        temporaries_release(mark, NULL);
    }
}

cv_status cv_histogram_between(cv_array **result, const cv_array *x, const cv_array *edges,
                               const cv_array *weights, bool density) {
    call_begin(__func__);
    x = array_real_only(array_argument(x, "x"));
    edges = array_named(array_real_only(array_argument(edges, "edges")), NULL);
    if (!x || !edges || !operands_agree(NULL, NULL, (const cv_array *[]){x, edges}, 2) ||
        !weights_check(weights, x) || !edges_check(edges))
        return call_end();
    const cv_array *totals = totals_new(edges->shape[0] - 1, weights, x->device);
    totals_add_between(totals, x, edges, weights);
    return call_return(result, histogram_result(totals, edges, weights, density));
}
