/* Resizing and sampling. A result is a weighted sum of the taps around a place, whose coordinate
 * counts samples from the centre of the first. */
#include "ops/index/take.h"
#include "ops/layers/layers.h"

#include <math.h>

/* How far a filter reaches, in samples. 0 takes the nearest. */
static int filter_radius(cv_resampling mode) {
    return mode == CV_RESAMPLING_BICUBIC ? 2 : mode >= CV_RESAMPLING_LINEAR;
}

/* Of a tap at distance d: a triangle, or Keys's cubic with that parameter. */
static cv_array *filter_weight(int radius, const cv_array *d, double a) {
    if (radius == 1)
        return formula("where(d < 1, 1 - d, 0)", d);
    return formula("where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, where(d < 2, (((d - 5) * d "
                   "+ 8) * d - 4) * a, 0))",
                   d, weak_float(a));
}

static cv_array *held(const cv_array *places, int64_t extent) {
    return formula("minimum(maximum(p, 0), e)", places, weak_int(extent - 1));
}

/* ---- interpolate ---- */

typedef struct resizing {
    cv_resampling mode;
    bool align_corners, antialias;
} resizing;

/* A cubic overshoots. With its weights halved, no pass makes a value larger. */
static double filter_gain(cv_resampling mode) { return mode == CV_RESAMPLING_BICUBIC ? 0.5 : 1; }

/* Times filter_gain(). `step` is how many samples of x lie between two of the result. */
static cv_array *resized_along(const cv_array *x, int axis, int64_t size, double step,
                               resizing how) {
    const int64_t extent = x->shape[axis];
    const int radius = filter_radius(how.mode);
    const cv_array *place = array_cast(
        array_counter((int64_t[]){size, 1}, 2, NULL, 0, CV_INT64, x->device), CV_FLOAT64);
    if (radius == 0) {
        /* In float32, whose rounding decides the ties in PyTorch. */
        place = formula("floor((p + h) * s)", array_cast(place, CV_FLOAT32),
                        weak_float(how.mode == CV_RESAMPLING_NEAREST ? 0 : 0.5), weak_float(step));
        return array_take(x, axis, array_ravel(held(array_cast(place, CV_INT64), extent)));
    }
    if (how.align_corners)
        step = size > 1 ? (double)(extent - 1) / (double)(size - 1) : 0;
    const double widening = how.antialias ? fmax(step, 1) : 1, shift = how.align_corners ? 0 : 0.5;
    const int64_t shape[] = {size, 2 * (int64_t)ceil(radius * widening)};
    place = formula("(p + h) * s - h", place, weak_float(shift), weak_float(step));
    const cv_array *taps = formula(
        "floor(p) + k", place, axis_counter(shape, 2, 1, 1 - shape[1] / 2, 1, CV_INT64, x->device));
    const cv_array *weights =
        filter_weight(radius, formula("abs(t - p) / w", taps, place, weak_float(widening)),
                      how.antialias ? -0.5 : -0.75);
    if (how.antialias) {
        weights = formula("where(t >= 0 & t < n, w, 0)", taps, weak_int(extent), weights);
        weights = apply2(OP_div, weights, array_reduce(OP_add, weights, axis_bit(1)));
    }
    weights = apply2(OP_mul, weights, weak_float(filter_gain(how.mode)));
    weights = along_axis(array_stored(array_cast(weights, x->dtype)), axis, x->ndim);
    const cv_array *values =
        array_take_or(x, axis, array_stored(held(array_cast(taps, CV_INT64), extent)), NULL);
    return array_sum_of_products(values, weights, axis + 1, x->dtype);
}

static bool sizes_read(int64_t *sizes, double *steps, const cv_array *x, const int64_t *size,
                       int64_t size_count, const double *factors, int64_t factor_count) {
    const int rank = x->ndim - SPACE;
    if (rank < 1 || rank > MOST_RANK || shape_size(x->shape + SPACE, rank) == 0)
        return fail(CV_SHAPE_ERROR,
                    "input must have 1 to 3 axes after its batch and channels, none empty, but has "
                    "shape %s",
                    shape_text(x->shape, x->ndim).text);
    if (!each_axis_read(sizes, rank, size, size_count, 1, "size") ||
        !list_check(factors, factor_count, rank, "scale_factor"))
        return false;
    if ((size_count == 0) == (factor_count == 0) || (factor_count > 1 && factor_count < rank))
        return fail(CV_INVALID_ARGUMENT, "give either size or scale_factor, with 1 or %d entries",
                    rank);
    for (int i = 0; i < rank; i++) {
        const double extent = (double)x->shape[SPACE + i],
                     scaled = factor_count ? extent * factors[i % factor_count] : (double)sizes[i];
        if (!(scaled >= 1 && scaled <= INT32_MAX))
            return fail(CV_INVALID_ARGUMENT,
                        "scale_factor must give from 1 to 2^31 - 1 entries, not %g", scaled);
        sizes[i] = (int64_t)scaled;
        steps[i] = factor_count ? 1 / factors[i % factor_count] : extent / scaled;
    }
    return true;
}

cv_status cv_interpolate(cv_array **result, const cv_array *input, const int64_t *size,
                         int64_t size_count, const double *scale_factor, int64_t scale_count,
                         cv_resampling mode, bool align_corners, bool antialias) {
    call_begin(__func__);
    int64_t sizes[MOST_RANK];
    double steps[MOST_RANK];
    const cv_array *x = layer_argument(input, "input");
    if ((unsigned)mode > CV_RESAMPLING_AREA)
        fail(CV_INVALID_ARGUMENT, "%d is not a mode", (int)mode);
    else if ((align_corners || antialias) &&
             (mode < CV_RESAMPLING_LINEAR || mode == CV_RESAMPLING_AREA))
        fail(CV_INVALID_ARGUMENT, "align_corners and antialias need a linear or cubic mode");
    if (!x || call_failed() ||
        !sizes_read(sizes, steps, x, size, size_count, scale_factor, scale_count))
        return call_end();
    const bool picks = filter_radius(mode) == 0;
    const cv_array *y = picks ? array_named(input, NULL) : array_widened(x);
    if (mode == CV_RESAMPLING_AREA)
        y = adaptive_pool(x, sizes, x->ndim - SPACE, OP_add);
    for (int d = x->ndim - 1; y && mode != CV_RESAMPLING_AREA && d >= SPACE; d--)
        y = resized_along(y, d, sizes[d - SPACE], steps[d - SPACE],
                          (resizing){mode, align_corners, antialias});
    if (filter_gain(mode) != 1)
        y = apply2(OP_mul, y, weak_float(pow(filter_gain(mode), SPACE - x->ndim)));
    return call_return(result, array_named(picks ? y : array_cast(y, x->dtype), input->names));
}

/* ---- grid_sample ---- */

typedef struct sampling {
    int radius;
    cv_outside outside;
    bool align_corners;
} sampling;

/* At a border the place has no gradient. */
static const cv_array *brought_inside(const cv_array *place, int64_t extent, sampling how) {
    const double low = how.align_corners ? 0 : -0.5, span = (double)(extent - how.align_corners);
    if (how.outside == CV_OUTSIDE_REFLECTION && span > 0)
        place = formula("s + l - abs(s - fmod(abs(p - l), 2 * s))", weak_float(span),
                        weak_float(low), place);
    return how.outside == CV_OUTSIDE_ZEROS
               ? place
               : formula("where(p <= 0, 0, where(p >= e, e, p))", place, weak_int(extent - 1));
}

/* For one axis of x. `grid` is (batch, 1, points, an axis of extent 1 for each of x's). */
static void taps_add(const cv_array **offsets, const cv_array **weights, const cv_array *x,
                     int axis, const cv_array *grid, sampling how) {
    const int64_t extent = x->shape[axis];
    const cv_array *place =
        formula("(g + 1) * h - m", grid, weak_float((double)(extent - how.align_corners) / 2),
                weak_float(how.align_corners ? 0 : 0.5));
    if (!(place = how.radius < 2 ? brought_inside(place, extent, how) : place))
        return;
    const cv_array *taps = apply1(OP_round, place);
    if (how.radius > 0) {
        const int64_t count = 2 * (int64_t)how.radius;
        const cv_array *k = array_cast(
            along_axis(array_counter(&count, 1, NULL, 1 - how.radius, CV_INT32, x->device),
                       axis + 1, place->ndim),
            place->dtype);
        const cv_array *distance =
            formula("where(k > 0, k - f, f - k)", k, formula("p - floor(p)", place));
        *weights = apply2(OP_mul, *weights,
                          how.radius == 1 ? formula("1 - d", distance)
                                          : filter_weight(2, distance, -0.75));
        taps = formula("floor(p) + k", place, k);
    }
    taps = how.radius == 2 ? brought_inside(taps, extent, how) : taps;
    *offsets =
        formula("where(o >= 0 & t >= 0 & t < n, o + i * s, m)", *offsets, taps, weak_int(extent),
                array_cast(taps, CV_INT64), weak_int(x->strides[axis]), weak_int(-1));
}

static bool grid_check(const cv_array *x, const cv_array *grid) {
    const int rank = x->ndim - SPACE;
    return ((rank == 2 || rank == 3) && grid->ndim == x->ndim &&
            grid->shape[BATCH] == x->shape[BATCH] && grid->shape[rank + 1] == rank &&
            shape_size(x->shape + SPACE, rank) > 0) ||
           fail(CV_SHAPE_ERROR,
                "input and grid must be (N, C, H, W) and (N, h, w, 2), or the same for volumes, "
                "not %s and %s",
                shape_text(x->shape, x->ndim).text, shape_text(grid->shape, grid->ndim).text);
}

cv_status cv_grid_sample(cv_array **result, const cv_array *input, const cv_array *grid,
                         cv_resampling mode, cv_outside padding_mode, bool align_corners) {
    call_begin(__func__);
    const cv_array *x = layer_argument(input, "input");
    if ((unsigned)mode > CV_RESAMPLING_BICUBIC || (unsigned)padding_mode > CV_OUTSIDE_REFLECTION)
        fail(CV_INVALID_ARGUMENT,
             "the mode is nearest, linear or bicubic, and padding_mode a cv_outside");
    if (!x || !(grid = layer_argument(grid, "grid")) || call_failed() || !grid_check(x, grid))
        return call_end();
    const int rank = x->ndim - SPACE;
    const cv_dtype wide = dtype_widened(x->dtype);
    int64_t shape[SPACE + MOST_RANK + 2] = {
        x->shape[BATCH], 1, shape_size(grid->shape + 1, rank), 1, 1, 1};
    shape[SPACE + rank + 1] = rank;
    const cv_array *points =
        array_reshape(array_operand(grid, wide, x->device), shape, SPACE + rank + 2);
    if (!(x = array_is_contiguous(x, CV_ROW_MAJOR) ? x : array_clone(x, CV_ROW_MAJOR)))
        return call_end();
    const cv_array *weights = weak_int(1),
                   *offsets = along_axis(
                       array_counter(x->shape, SPACE, x->strides, 0, CV_INT64, x->device), 0,
                       rank + 2);
    for (int i = 0; i < rank; i++)
        taps_add(&offsets, &weights, x, SPACE + i,
                 array_select(points, SPACE + rank + 1, rank - 1 - i),
                 (sampling){filter_radius(mode), padding_mode, align_corners});
    const cv_array *terms =
        call_failed() ? NULL
                      : formula("where(o < 0, 0, v * w)", offsets,
                                array_cast(array_gather(array_span(x), offsets), wide), weights);
    shape[CHANNEL] = x->shape[CHANNEL];
    for (int i = 0; i < rank; i++)
        shape[SPACE + i] = grid->shape[1 + i];
    const cv_array *sums = (mode == CV_RESAMPLING_BICUBIC ? array_guarded_sum : array_sum)(
        terms, all_axes(rank) << (SPACE + 1), wide);
    return call_return(result, array_reshape(array_cast(sums, x->dtype), shape, SPACE + rank));
}
