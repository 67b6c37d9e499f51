/* Sampled functions: lines between their points, slopes, integrals and polynomials. */
#include "ops/elementwise/differences.h"
#include "ops/elementwise/rescue.h"
#include "ops/order/order.h"
#include "ops/reduce/ranged.h"

#include <float.h>
#include <math.h>

static cv_array *inexact_argument(const cv_array *x, const char *name, int ndim) {
    x = array_with_axes(x, name, ndim);
    return x ? array_cast(x, dtype_inexact(x->dtype)) : NULL;
}

static cv_array *taken(const cv_array *vector, const cv_array *positions) {
    return array_gather(
        array_is_contiguous(vector, CV_ROW_MAJOR) ? vector : array_clone(vector, CV_ROW_MAJOR),
        positions);
}

/* Through (a, f) and (b, g), at x. Where the slope is out of range it is a weighted mean. */
static cv_array *line_between(const cv_array *x, const cv_array *a, const cv_array *b,
                              const cv_array *f, const cv_array *g, const cv_array *single) {
    const cv_array *slope = formula("(g - f) / where(s, 1, b - a)", g, f, single, b, a);
    const cv_array *quick = formula("f + s * (x - a)", f, slope, x, a);
    const cv_array *share =
        formula("(x * 0.5 - a * 0.5) / where(s, 1, b * 0.5 - a * 0.5)", x, a, single, b);
    return formula("where(isfinite(q) & (abs(s) >= t | f == g), q, f * (1 - w) + g * w)", quick,
                   slope, weak_float(x->dtype == CV_FLOAT32 ? FLT_MIN : DBL_MIN), f, g, share);
}

cv_status cv_interp(cv_array **result, const cv_array *x, const cv_array *xp, const cv_array *fp,
                    const cv_array *left, const cv_array *right) {
    call_begin(__func__);
    cv_dtype dtype;
    device *where;
    if (!array_require(x, "x") || !array_real_only(x) ||
        !array_real_only(array_of_ndim(xp, "xp", 1)) || !array_of_ndim(fp, "fp", 1) ||
        !operands_agree(&dtype, &where, (const cv_array *[]){x, xp, fp}, 3))
        return call_end();
    const int64_t last = xp->shape[0] - 1;
    if (last < 0 || fp->shape[0] != last + 1)
        fail(CV_SHAPE_ERROR, "xp and fp must have one length above 0, not %s and %s",
             shape_text(xp->shape, 1).text, shape_text(fp->shape, 1).text);
    const cv_dtype wide = dtype_widened(dtype = dtype_inexact(dtype));
    if (!call_failed() && dtype_is_integer(x->dtype) && dtype_is_long_integer(xp->dtype)) {
        x = array_difference(x, array_select(xp, 0, 0));
        xp = array_rebased(xp, 1);
    }
    x = array_backed(array_operand(x, dtype_real(wide), where));
    xp = array_named(array_cast(xp, dtype_real(wide)), NULL);
    fp = array_named(array_cast(fp, wide), NULL);
    if (call_failed())
        return call_end();
    const bool taped = tape_pause(INPUTS(x, xp));
    const cv_array *above = array_searchsorted(xp, x, true);
    if (taped)
        tape_unpause();
    const cv_array *low = formula("maximum(a - 1, 0)", above),
                   *high = apply2(OP_minimum, above, weak_int(last));
    const cv_array *from = taken(xp, low), *start = taken(fp, low);
    const cv_array *single = apply2(OP_eq, low, high);
    const cv_array *y =
        formula("where(isnan(x), x, where(s | x == a, f, y))", x, single, from, start,
                line_between(x, from, taken(xp, high), start, taken(fp, high), single));
    if (left)
        y = formula("where(x < a, v, y)", x, array_select(xp, 0, 0),
                    array_source(scalar_argument(left, "left"), wide, where), y);
    if (right)
        y = formula("where(x > a, v, y)", x, array_select(xp, 0, last),
                    array_source(scalar_argument(right, "right"), wide, where), y);
    return call_return(result, array_cast(y, dtype));
}

/* The distance from each sample to the next, which broadcasts to their differences. */
static const cv_array *gaps_argument(const cv_array *spacing, const cv_array *x, int axis) {
    if (!spacing || !array_require(spacing, "spacing") || !array_real_only(spacing) ||
        spacing->ndim == 0)
        return call_failed() ? NULL : spacing ? spacing : weak_int(1);
    const int along = spacing->ndim == 1 ? 0 : axis;
    if ((spacing->ndim != 1 && spacing->ndim != x->ndim) ||
        spacing->shape[along] != x->shape[axis]) {
        fail(CV_SHAPE_ERROR, "coordinates of shape %s do not fit samples of shape %s",
             shape_text(spacing->shape, spacing->ndim).text, shape_text(x->shape, x->ndim).text);
        return NULL;
    }
    const int64_t count = max64(spacing->shape[along] - 1, 0);
    const cv_array *places = array_named(spacing, NULL);
    const cv_array *gaps = array_difference(array_narrow(places, along, count > 0, count),
                                            array_narrow(places, along, 0, count));
    for (int d = spacing->ndim; gaps && d < x->ndim; d++)
        gaps = array_insert_axis(gaps, d <= axis ? 0 : gaps->ndim, 1);
    return gaps;
}

/* Part of what has an entry for each gap, or of a scalar. */
static const cv_array *stretch(const cv_array *x, int axis, int64_t start, int64_t length) {
    return x && x->ndim > 0 ? array_narrow(x, axis, start, length) : x;
}

/* The slopes at `count` samples, from the differences that begin at `own` and at `next`. An inner
 * sample lies between those two, and one at an edge outside them. */
static cv_array *slopes_at(const cv_array *x, const cv_array *gaps, int axis, int64_t own,
                           int64_t next, int64_t count, bool inner) {
    const cv_array *h = stretch(gaps, axis, own, count), *k = stretch(gaps, axis, next, count);
    const cv_array *here = array_narrow(x, axis, own, count);
    const cv_array *after = array_narrow(x, axis, next + 1, count);
    if (inner && gaps->ndim == 0)
        return apply2(OP_div, array_difference(after, here), formula("2 * h", gaps));
    cv_array *s = apply2(OP_div, array_difference(array_narrow(x, axis, own + 1, count), here), h);
    if (own == next)
        return s;
    const cv_array *t =
        apply2(OP_div, array_difference(after, array_narrow(x, axis, next, count)), k);
    return inner ? formula("s * (k / (h + k)) + t * (h / (h + k))", s, k, h, t)
                 : formula("s + (s - t) * (h / (h + k))", s, t, h, k);
}

cv_status cv_gradient(cv_array **result, const cv_array *x, const cv_array *spacing, int64_t axis,
                      int64_t edge_order) {
    call_begin(__func__);
    int d = 0;
    if (!(x = array_with_axes(x, "x", 1)) || !axis_check(&d, axis, x->ndim))
        return call_end();
    const int64_t inner = x->shape[d] - 2;
    if (edge_order < 1 || edge_order > 2 || inner < edge_order - 1)
        fail(CV_INVALID_ARGUMENT, "edge_order must be 1 or 2, and less than the extent");
    const cv_array *gaps = call_failed() ? NULL : gaps_argument(spacing, x, d);
    if (!gaps)
        return call_end();
    const int64_t reach = edge_order - 1;
    const int64_t spans[][3] = {{0, reach, 1}, {0, 1, inner}, {inner, inner - reach, 1}};
    const cv_array *pieces[3];
    for (int i = 0; i < 3; i++) {
        const int64_t *at = spans[i];
        pieces[i] = slopes_at(x, gaps, d, at[0], at[1], at[2], i == 1);
        if (!dtype_has_headroom(x->dtype))
            pieces[i] = array_rescued(
                pieces[i],
                slopes_at(array_shrunken(x, SUM_HEADROOM), gaps, d, at[0], at[1], at[2], i == 1),
                SUM_HEADROOM);
    }
    return call_return(result, call_failed()
                                   ? NULL
                                   : array_cast(array_cat(pieces, 3, d), dtype_inexact(x->dtype)));
}

static cv_array *area_under(const cv_array *x, const cv_array *gaps, int axis) {
    const int64_t count = x ? max64(x->shape[axis] - 1, 0) : 0;
    const cv_array *areas = formula("(a / 2 + b / 2) * h", array_narrow(x, axis, 0, count),
                                    array_narrow(x, axis, 1, count), gaps);
    return areas ? array_drop_axes(array_sum(areas, axis_bit(axis), areas->dtype), axis_bit(axis))
                 : NULL;
}

cv_status cv_trapezoid(cv_array **result, const cv_array *x, const cv_array *spacing,
                       int64_t axis) {
    call_begin(__func__);
    int d = 0;
    if (!(x = inexact_argument(x, "x", 1)) || !axis_check(&d, axis, x->ndim))
        return call_end();
    const cv_array *gaps = gaps_argument(spacing, x, d);
    cv_dtype dtype;
    device *where;
    if (!gaps || !operands_agree(&dtype, &where, (const cv_array *[]){x, gaps}, 2))
        return call_end();
    const cv_array *area = area_under(array_widened(x), gaps, d);
    if (area && !dtype_has_headroom(x->dtype))
        area =
            array_rescued(area, area_under(array_shrunken(x, SUM_HEADROOM), gaps, d), SUM_HEADROOM);
    return call_return(result, array_cast(area, dtype));
}

cv_status cv_unwrap(cv_array **result, const cv_array *x, int64_t axis, double period,
                    double discont) {
    call_begin(__func__);
    int d = 0;
    if (!(period > 0) || isinf(period))
        fail(CV_INVALID_ARGUMENT, "period must be above 0 and finite, not %g", period);
    if (call_failed() || !(x = array_real_only(inexact_argument(x, "x", 1))) ||
        !axis_check(&d, axis, x->ndim))
        return call_end();
    const cv_array *wide = array_widened(x);
    const cv_array *turns = formula("where(abs(j) < t, 0, sign(j) * ceil(abs(j) / p - 0.5))",
                                    array_differences(wide, d),
                                    weak_float(fmax(discont, period / 2)), weak_float(period));
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS] = {0};
    before[d] = x->shape[d] > 0;
    turns = array_pad(array_cumsum(turns, d), before, after, CV_PAD_CONSTANT, NULL);
    return call_return(result,
                       array_cast(formula("x - n * p", wide, turns, weak_float(period)), x->dtype));
}

/* The bits to shrink each polynomial by. No step of Horner's rule exceeds the result by more than
 * the coefficients' sum, so only those that show beside the largest float need any. */
static cv_array *polynomial_headroom(const cv_array *coefficients) {
    const int bits = bits_to_count(coefficients->shape[0]) + 2;
    const int last_digit = dtype_real(coefficients->dtype) == CV_FLOAT64
                               ? DBL_MAX_EXP - DBL_MANT_DIG
                               : FLT_MAX_EXP - FLT_MANT_DIG;
    return formula("(exponent(c) >= l) * b", array_largest_part(coefficients, axis_bit(0)),
                   weak_int(last_digit - bits), weak_int(bits));
}

cv_status cv_polyval(cv_array **result, const cv_array *coefficients, const cv_array *x) {
    call_begin(__func__);
    cv_dtype dtype;
    device *where;
    if (!array_with_axes(coefficients, "coefficients", 1) || !array_require(x, "x") ||
        !operands_agree(&dtype, &where, (const cv_array *[]){coefficients, x}, 2))
        return call_end();
    const cv_dtype wide = dtype_is_inexact(dtype) ? dtype_widened(dtype) : dtype;
    coefficients = array_cast(coefficients, wide);
    const cv_array *bits = NULL;
    if (coefficients && array_size(coefficients) > 0 && !dtype_has_headroom(dtype)) {
        bits = array_cast(polynomial_headroom(coefficients), CV_INT32);
        coefficients = formula("scaled(-b, c)", bits, coefficients);
        if (call_failed() || !arrays_evaluate((const cv_array *[]){bits, coefficients}, 2))
            return call_end();
    }
    const cv_array *y =
        coefficients ? array_full(x->shape, x->ndim, weak_int(0), wide, CV_ROW_MAJOR, where) : NULL;
    const temporaries_mark mark = temporaries_now();
    for (int64_t k = 0; y && k < coefficients->shape[0]; k++)
        y = temporaries_release(
            mark, apply2(OP_add, k ? apply2(OP_mul, y, x) : y, array_select(coefficients, 0, k)));
    if (bits)
        y = apply2(OP_scaled, array_select(bits, 0, 0), y);
    return call_return(result, array_cast(y, dtype));
}
