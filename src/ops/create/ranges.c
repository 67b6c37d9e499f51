/* Ranges and ramps: expressions of counters, which take no memory until they are stored. */
#include "ops/create/whole.h"

#include <inttypes.h>
#include <math.h>

/* 0, 1, ... count - 1 */
static cv_array *steps(int64_t count, cv_dtype dtype, device *where) {
    return array_cast(array_counter(&count, 1, NULL, 0, counter_dtype(count), where), dtype);
}

static cv_array *line(const cv_array *start, const cv_array *step, const cv_array *positions) {
    return apply2(OP_add, start, apply2(OP_mul, positions, step));
}

/* ---- Evenly spaced floats ---- */

/* Value number `anchor`, which is the one nearest to 0, and the step. */
typedef struct spacing {
    int64_t count, anchor;
    long double value, step;
} spacing;

static int64_t position_nearest_zero(long double start, long double step, int64_t last) {
    const long double crossing = roundl(-start / step);
    return crossing >= (long double)last ? last : crossing > 0 ? (int64_t)crossing : 0;
}

/* float32 does for types of up to its width, unless the values are near an end of its range. */
static cv_dtype spacing_dtype(const spacing *even, cv_dtype dtype) {
    const long double step = fabsl(even->step), value = fabsl(even->value);
    const bool modest = value + step * (long double)even->count < 0x1p120 &&
                        (step > 0x1p-80 || step == 0) && (value > 0x1p-80 || value == 0);
    return modest && dtype_widened(dtype_real(dtype)) == CV_FLOAT32 ? CV_FLOAT32 : CV_FLOAT64;
}

/* A number as the nearest float of that type, and what is left. */
static void parts_of(const cv_array *parts[2], long double number, cv_dtype dtype) {
    const double high = dtype == CV_FLOAT32 ? (float)number : (double)number;
    const double low = isfinite(high) ? (double)(number - high) : 0;
    parts[0] = weak_float(high);
    parts[1] = weak_float(dtype == CV_FLOAT32 ? (float)low : low);
}

/* In twice the type's digits, with one rounding at the end. */
static cv_array *spaced_values(const spacing *even, cv_dtype dtype, device *where) {
    const cv_array *value[2], *step[2];
    dtype = spacing_dtype(even, dtype);
    parts_of(value, even->value, dtype);
    parts_of(step, even->step, dtype);
    const cv_dtype counted_in = counter_dtype(min64(even->count, INT32_MAX) + 128);
    const cv_array *steps = array_counter(&even->count, 1, NULL, -even->anchor, counted_in, where);
    const cv_array *distance = array_cast(steps, dtype),
                   *offset = apply2(OP_mul, distance, step[0]);
    const cv_array *rest = apply2(OP_add, apply3(OP_fma, distance, step[0], apply1(OP_neg, offset)),
                                  apply3(OP_fma, distance, step[1], value[1]));
    if (dtype == CV_FLOAT32 && even->count > 1 << 24)
        rest =
            apply3(OP_fma, apply2(OP_sub, steps, array_cast(distance, counted_in)), step[0], rest);
    /* Knuth's two-sum. */
    const cv_array *sum = apply2(OP_add, value[0], offset), *taken = apply2(OP_sub, sum, value[0]);
    const cv_array *lost = apply2(OP_add, apply2(OP_sub, value[0], apply2(OP_sub, sum, taken)),
                                  apply2(OP_sub, offset, taken));
    return apply2(OP_add, sum, apply2(OP_add, rest, lost));
}

/* ---- arange ---- */

static cv_array *range_failure(const char *cause) {
    fail(CV_INVALID_ARGUMENT, "%s", cause);
    return NULL;
}

static cv_array *integer_range(const cv_array *const limits[3], device *where) {
    whole start, stop, step;
    if (!whole_read(&start, limits[0]) || !whole_read(&stop, limits[1]) ||
        !whole_read(&step, limits[2]))
        return NULL;
    if (step.bits == 0)
        return range_failure("the step is 0");
    whole low = step.negative ? stop : start, high = step.negative ? start : stop;
    uint64_t count = 0;
    if (whole_is_less(low, high))
        count = (high.bits - low.bits - 1) / (step.negative ? 0 - step.bits : step.bits) + 1;
    if (count > INT64_MAX || (low.negative && !high.negative && high.bits >= low.bits))
        return range_failure("the range is longer than 2^63");
    cv_dtype dtype = !high.negative && high.bits > INT64_MAX ? CV_UINT64 : CV_INT64;
    return line(array_constant((scalar){.u64 = start.bits}, dtype, where),
                array_constant((scalar){.u64 = step.bits}, dtype, where),
                steps((int64_t)count, dtype, where));
}

static cv_array *float_range(const cv_array *const limits[3], cv_dtype dtype, device *where) {
    scalar start, stop, step;
    if (!array_item(&start, limits[0], CV_FLOAT64) || !array_item(&stop, limits[1], CV_FLOAT64) ||
        !array_item(&step, limits[2], CV_FLOAT64))
        return NULL;
    if (!isfinite(start.f64) || !isfinite(stop.f64) || !isfinite(step.f64))
        return range_failure("start, stop and step must be finite");
    if (step.f64 == 0)
        return range_failure("the step is 0");
    /* A length that overflows is taken in halves, and one that is lost beside the step still
     * counts. */
    const double unit = isinf(stop.f64 - start.f64) ? 2 : 1;
    const bool begins = step.f64 > 0 ? start.f64 < stop.f64 : start.f64 > stop.f64;
    double count = fmax(ceil((stop.f64 / unit - start.f64 / unit) / step.f64 * unit), begins);
    if (count >= 0x1p63)
        return range_failure("the range is longer than 2^63");
    const int64_t anchor = position_nearest_zero(start.f64, step.f64, max64((int64_t)count - 1, 0));
    const spacing narrow = {(int64_t)count, anchor, start.f64 + (double)anchor * step.f64,
                            step.f64};
    if (spacing_dtype(&narrow, dtype) == CV_FLOAT32)
        return apply3(OP_where, steps(narrow.count, CV_BOOL, where),
                      spaced_values(&narrow, dtype, where), weak_float(start.f64));
    cv_array *values = line(weak_float(start.f64 / unit), weak_float(step.f64 / unit),
                            steps((int64_t)count, CV_FLOAT64, where));
    return unit == 1 ? values : apply2(OP_mul, values, weak_float(unit));
}

cv_status cv_arange(cv_array **result, const cv_array *start, const cv_array *stop,
                    const cv_array *step, cv_dtype dtype, cv_device id) {
    call_begin(__func__);
    static const char *const names[] = {"start", "stop", "step"};
    const cv_array *const limits[] = {start, stop, step};
    bool inexact = false;
    for (int i = 0; i < 3; i++) {
        if (!array_real_only(scalar_argument(limits[i], names[i])))
            return call_end();
        inexact |= dtype_is_inexact(limits[i]->dtype);
    }
    device *where = device_get(id);
    if (!where || !dtype_choose(&dtype, inexact ? default_dtype : CV_INT64))
        return call_end();
    cv_array *range = inexact ? float_range(limits, dtype, where) : integer_range(limits, where);
    return call_return(result, array_cast(range, dtype));
}

/* ---- linspace ---- */

/* The first `count` of the points that cut the range into `intervals`. Both ends are exact. */
static cv_array *real_linspace(double from, double to, int64_t count, int64_t intervals,
                               cv_dtype dtype, device *where) {
    spacing even = {count, .step = ((long double)to - from) / intervals};
    even.anchor = position_nearest_zero(from, even.step, intervals);
    even.value =
        even.anchor == 0 ? from
        : even.anchor == intervals
            ? to
            : ((long double)from * (intervals - even.anchor) + (long double)to * even.anchor) /
                  intervals;
    const cv_array *position = steps(count, counter_dtype(count), where);
    const cv_array *values =
        isfinite(from) && isfinite(to) ? spaced_values(&even, dtype, where) : weak_float(from + to);
    values = apply3(OP_where, apply2(OP_eq, position, weak_int(intervals)), weak_float(to), values);
    return apply3(OP_where, position, values, weak_float(from));
}

static cv_array *float_linspace(const cv_array *start, const cv_array *stop, int64_t count,
                                int64_t intervals, cv_dtype dtype, device *where) {
    scalar from, to;
    if (!array_item(&from, start, CV_COMPLEX128) || !array_item(&to, stop, CV_COMPLEX128))
        return NULL;
    cv_array *real = real_linspace(from.c128[0], to.c128[0], count, intervals, dtype, where);
    if (!dtype_is_complex(start->dtype) && !dtype_is_complex(stop->dtype))
        return real;
    return apply2(OP_complex, real,
                  real_linspace(from.c128[1], to.c128[1], count, intervals, dtype, where));
}

/* Exact, and then truncated as a cast is. There are under 2^32 intervals. */
static cv_array *integer_linspace(whole from, whole to, int64_t count, uint64_t intervals,
                                  cv_dtype dtype, device *where) {
    const bool descends = whole_is_less(to, from);
    const uint64_t length = descends ? from.bits - to.bits : to.bits - from.bits;
    const cv_array *position = steps(count, CV_UINT64, where), *divisor = weak_uint(intervals);
    const cv_array *excess = apply2(OP_mul, position, weak_uint(length % intervals));
    const cv_array *distance =
        line(apply2(OP_trunc_divide, excess, divisor), weak_uint(length / intervals), position);
    const operation onward = descends ? OP_sub : OP_add;
    const cv_array *short_of =
        array_cast(apply2(onward, weak_uint(from.bits), distance), dtype_summed(dtype));
    const cv_array *nears_zero = apply2(descends ? OP_gt : OP_lt, short_of, weak_int(0));
    return apply2(onward, short_of,
                  apply2(OP_logical_and, nears_zero, apply2(OP_fmod, excess, divisor)));
}

static cv_array *linspace(const cv_array *start, const cv_array *stop, int64_t count,
                          int64_t intervals, cv_dtype dtype, device *where) {
    whole from, to;
    if (dtype_is_integer(dtype) && !dtype_is_inexact(start->dtype) &&
        !dtype_is_inexact(stop->dtype) && intervals <= UINT32_MAX) {
        if (!whole_read(&from, start) || !whole_read(&to, stop))
            return NULL;
        if (whole_fits(from, dtype_summed(dtype)) && whole_fits(to, dtype_summed(dtype))) {
            const cv_array *exact =
                integer_linspace(from, to, count, (uint64_t)intervals, dtype, where);
            exact = apply2(OP_maximum, exact, array_constant(scalar_lowest(dtype), dtype, where));
            return apply2(OP_minimum, exact, array_constant(scalar_highest(dtype), dtype, where));
        }
    }
    return float_linspace(start, stop, count, intervals, dtype, where);
}

cv_status cv_linspace(cv_array **result, const cv_array *start, const cv_array *stop, int64_t count,
                      bool endpoint, cv_dtype dtype, cv_device id) {
    call_begin(__func__);
    if (!scalar_argument(start, "start") || !scalar_argument(stop, "stop"))
        return call_end();
    if (count < 0)
        fail(CV_INVALID_ARGUMENT, "the count %" PRId64 " is negative", count);
    const bool is_complex = dtype_is_complex(start->dtype) || dtype_is_complex(stop->dtype);
    device *where = count >= 0 && dtype_choose(&dtype, is_complex ? dtype_complex(default_dtype)
                                                                  : default_dtype)
                        ? device_get(id)
                        : NULL;
    const cv_array *values =
        where ? linspace(start, stop, count, max64(count - endpoint, 1), dtype, where) : NULL;
    return call_return(result, array_cast(values, dtype));
}

/* ---- Ramps ---- */

/* The device of a ramp, if its type and shape are valid. */
static device *ramp_check(const int64_t *shape, int64_t ndim, cv_dtype *dtype, cv_device id) {
    return dtype_choose(dtype, default_dtype) && shape_check(shape, ndim, *dtype) ? device_get(id)
                                                                                  : NULL;
}

static cv_array *coordinate(const int64_t *shape, int ndim, int axis, device *where) {
    return axis_counter(shape, ndim, axis, -(shape[axis] / 2), 1, counter_dtype(shape[axis]),
                        where);
}

static cv_dtype ramp_runs_in(cv_dtype dtype) {
    return dtype_widened(dtype_real(dtype_inexact(dtype)));
}

cv_status cv_coordinate_ramp(cv_array **result, const int64_t *shape, int64_t ndim, int64_t axis,
                             cv_dtype dtype, cv_device id) {
    call_begin(__func__);
    device *where = ramp_check(shape, ndim, &dtype, id);
    int along;
    if (!where || !axis_check(&along, axis, (int)ndim))
        return call_end();
    cv_array *ramp = array_cast(coordinate(shape, (int)ndim, along, where), dtype);
    return call_return(result, array_clone(ramp, CV_ROW_MAJOR));
}

cv_status cv_radius_ramp(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                         cv_device id) {
    call_begin(__func__);
    device *where = ramp_check(shape, ndim, &dtype, id);
    if (!where)
        return call_end();
    cv_dtype runs_in = ramp_runs_in(dtype);
    cv_array *sum = array_constant((scalar){.u64 = 0}, runs_in, where);
    for (int d = 0; d < ndim; d++) {
        cv_array *along = array_cast(coordinate(shape, (int)ndim, d, where), runs_in);
        sum = apply2(OP_add, sum, apply1(OP_square, along));
    }
    return call_return(result, array_cast(apply1(OP_sqrt, sum), dtype));
}

cv_status cv_angle_ramp(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                        cv_device id) {
    call_begin(__func__);
    device *where = ramp_check(shape, ndim, &dtype, id);
    if (where && ndim < 2)
        fail(CV_SHAPE_ERROR, "shape %s has fewer than 2 axes", shape_text(shape, ndim).text);
    if (!where || ndim < 2)
        return call_end();
    cv_array *y = coordinate(shape, (int)ndim, (int)ndim - 2, where);
    cv_array *x = coordinate(shape, (int)ndim, (int)ndim - 1, where);
    cv_array *angle = apply2(OP_atan2, array_cast(y, ramp_runs_in(dtype)), x);
    return call_return(result, array_cast(angle, dtype));
}
