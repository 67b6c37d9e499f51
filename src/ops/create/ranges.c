/* Ranges and ramps: expressions of counters, which take no memory until they are stored. */
#include "ops/ops.h"

#include <inttypes.h>
#include <math.h>

/* 0, 1, ... count - 1 */
static cv_array *steps(int64_t count, cv_dtype dtype, device *where) {
    return array_cast(array_counter(&count, 1, NULL, 0, counter_dtype(count), where), dtype);
}

static cv_array *line(const cv_array *start, const cv_array *step, const cv_array *positions) {
    return apply2(OP_add, start, apply2(OP_mul, positions, step));
}

/* An int64 or a uint64. */
typedef struct whole {
    bool negative;
    uint64_t bits;
} whole;

static bool whole_read(whole *number, const cv_array *x) {
    scalar value = {0};
    bool read = array_item(&value, x, CV_INT64);
    *number = (whole){value.i64 < 0 && x->dtype != CV_UINT64, value.u64};
    return read;
}

static bool whole_is_less(whole a, whole b) {
    return a.negative != b.negative ? a.negative : a.bits < b.bits;
}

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

static cv_array *float_range(const cv_array *const limits[3], device *where) {
    scalar start, stop, step;
    if (!array_item(&start, limits[0], CV_FLOAT64) || !array_item(&stop, limits[1], CV_FLOAT64) ||
        !array_item(&step, limits[2], CV_FLOAT64))
        return NULL;
    if (!isfinite(start.f64) || !isfinite(stop.f64) || !isfinite(step.f64))
        return range_failure("start, stop and step must be finite");
    if (step.f64 == 0)
        return range_failure("the step is 0");
    double count = fmax(ceil((stop.f64 - start.f64) / step.f64), 0);
    if (count >= 0x1p63)
        return range_failure("the range is longer than 2^63");
    return line(weak_float(start.f64), weak_float(step.f64),
                steps((int64_t)count, CV_FLOAT64, where));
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
    if (!where || !dtype_choose(&dtype, inexact ? CV_FLOAT64 : CV_INT64))
        return call_end();
    cv_array *range = inexact ? float_range(limits, where) : integer_range(limits, where);
    return call_return(result, array_cast(range, dtype));
}

/* Each half is measured from its own end, so both ends are exact. */
static cv_array *linspace(const cv_array *start, const cv_array *stop, int64_t count, bool endpoint,
                          cv_dtype runs_in, device *where) {
    scalar first, last, step;
    if (!array_item(&first, start, CV_COMPLEX128) || !array_item(&last, stop, CV_COMPLEX128))
        return NULL;
    double intervals = (double)max64(count - endpoint, 1);
    for (int part = 0; part < 2; part++) {
        double from = first.c128[part], to = last.c128[part];
        step.c128[part] =
            isinf(to - from) ? to / intervals - from / intervals : (to - from) / intervals;
    }
    cv_array *position = steps(count, CV_FLOAT64, where);
    cv_array *early = apply2(OP_lt, position, weak_float((double)count / 2));
    cv_array *end = apply3(OP_where, early, array_constant(first, runs_in, where),
                           array_constant(last, runs_in, where));
    cv_array *distance =
        apply3(OP_where, early, position, apply2(OP_sub, position, weak_float(intervals)));
    return line(end, array_constant(step, runs_in, where), distance);
}

cv_status cv_linspace(cv_array **result, const cv_array *start, const cv_array *stop, int64_t count,
                      bool endpoint, cv_dtype dtype, cv_device id) {
    call_begin(__func__);
    if (!scalar_argument(start, "start") || !scalar_argument(stop, "stop"))
        return call_end();
    if (count < 0)
        fail(CV_INVALID_ARGUMENT, "the count %" PRId64 " is negative", count);
    cv_dtype runs_in = dtype_is_complex(start->dtype) || dtype_is_complex(stop->dtype)
                           ? CV_COMPLEX128
                           : CV_FLOAT64;
    device *where = count >= 0 && dtype_choose(&dtype, runs_in) ? device_get(id) : NULL;
    cv_array *values = where ? linspace(start, stop, count, endpoint, runs_in, where) : NULL;
    return call_return(result, array_cast(values, dtype));
}

/* The device of a ramp, if its type and shape are valid. */
static device *ramp_check(const int64_t *shape, int64_t ndim, cv_dtype *dtype, cv_device id) {
    return dtype_choose(dtype, CV_FLOAT64) && shape_check(shape, ndim, *dtype) ? device_get(id)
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
