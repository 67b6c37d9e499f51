/* Random arrays: functions of the seed and of counters that each reserves when it is made. */
#include "core/draws.h"
#include "ops/create/whole.h"
#include "ops/order/order.h"

#include <inttypes.h>
#include <math.h>

void cv_manual_seed(uint64_t seed) {
    call_begin(__func__);
    if (recording_allows("seeding"))
        draws_seed(seed, 0);
    call_end();
}

cv_status cv_get_rng_state(uint64_t *seed, uint64_t *counter) {
    call_begin(__func__);
    const draws next = draws_take(0);
    if (recording_allows("reading the random stream's state") && seed)
        *seed = next.seed;
    if (!call_failed() && counter)
        *counter = next.first;
    return call_end();
}

cv_status cv_set_rng_state(uint64_t seed, uint64_t counter) {
    call_begin(__func__);
    if (recording_allows("seeding"))
        draws_seed(seed, counter);
    return call_end();
}

/* What a draw is to look like. It reserves a counter for each element, or each part of a complex
 * one, though a counter serves several. */
typedef struct request {
    const int64_t *shape;
    int64_t ndim;
    cv_dtype dtype;
    device *where;
    const axis_name *names;
    draws counters;
} request;

static int64_t request_size(const request *wanted) {
    return shape_size(wanted->shape, (int)wanted->ndim);
}

static bool request_make(request *wanted, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                         cv_dtype automatic, cv_device id) {
    bool valid = dtype_choose(&dtype, automatic) && shape_check(shape, ndim, dtype);
    *wanted = (request){shape, ndim, dtype, valid ? device_get(id) : NULL, NULL};
    if (!wanted->where)
        return false;
    wanted->counters = draws_take((uint64_t)request_size(wanted) << dtype_is_complex(dtype));
    return true;
}

static bool request_like(request *wanted, const cv_array *x, cv_dtype dtype) {
    if (!(x = array_argument(x, "x")) ||
        !request_make(wanted, x->shape, x->ndim, dtype, x->dtype, x->device->id))
        return false;
    wanted->names = x->names;
    return true;
}

static cv_array *draw_positions(const request *wanted) {
    return array_counter(wanted->shape, wanted->ndim, NULL, 0, CV_INT64, wanted->where);
}

static cv_array *draw_at(const request *wanted, operation op, cv_dtype dtype,
                         const cv_array *positions, int part) {
    const uint64_t first = wanted->counters.first + (uint64_t)(part * request_size(wanted));
    const cv_array *operands[] = {positions, weak_uint(first), weak_uint(wanted->counters.seed)};
    return call_failed() ? NULL : array_apply_in(op, dtype, operands);
}

static cv_array *draw(const request *wanted, operation op, cv_dtype dtype, int part) {
    return draw_at(wanted, op, dtype, draw_positions(wanted), part);
}

/* Ends the call. A failure gives the counters back. */
static cv_status draw_return(cv_array **result, const request *wanted, const cv_array *values) {
    values = array_named(array_cast(values, wanted->dtype), wanted->names);
    if (values && require(result, "result") && !fusion_enabled())
        values = array_stored(values);
    if (call_failed())
        draws_give_back(wanted->counters);
    return call_return(result, values);
}

static cv_array *draw_parts(const request *wanted, operation op, double complex_scale) {
    cv_dtype runs_in = dtype_widened(dtype_real(wanted->dtype));
    if (!dtype_is_complex(wanted->dtype))
        return draw(wanted, op, runs_in, 0);
    cv_array *scale = weak_float(complex_scale);
    return apply2(OP_complex, apply2(OP_mul, draw(wanted, op, runs_in, 0), scale),
                  apply2(OP_mul, draw(wanted, op, runs_in, 1), scale));
}

static cv_array *uniform(const request *wanted) {
    cv_array *values =
        dtype_inexact_check(wanted->dtype) ? draw_parts(wanted, OP_random_uniform, 1) : NULL;
    if (dtype_size(wanted->dtype) > 2)
        return values;
    /* Rounding to a narrow type could give 1, so the digits that it lacks are cut off. */
    double levels = wanted->dtype == CV_FLOAT16 ? 0x1p11 : 0x1p8;
    return apply2(OP_mul, apply1(OP_floor, apply2(OP_mul, values, weak_float(levels))),
                  weak_float(1 / levels));
}

static cv_array *normal(const request *wanted) {
    return dtype_inexact_check(wanted->dtype) ? draw_parts(wanted, OP_random_normal, sqrt(0.5))
                                              : NULL;
}

cv_array *array_uniform(const int64_t *shape, int ndim, cv_dtype dtype, device *where) {
    request wanted;
    return request_make(&wanted, shape, ndim, dtype, dtype, where->id) ? uniform(&wanted) : NULL;
}

cv_array *array_normal(const int64_t *shape, int ndim, cv_dtype dtype, device *where) {
    request wanted;
    return request_make(&wanted, shape, ndim, dtype, dtype, where->id) ? normal(&wanted) : NULL;
}

static bool dtype_holds(cv_dtype dtype, whole value) {
    return whole_fits(value, dtype) ||
           fail(CV_INVALID_ARGUMENT, "%s cannot hold %s%" PRIu64, dtype_name(dtype),
                value.negative ? "-" : "", value.negative ? 0 - value.bits : value.bits);
}

/* From 0 up to `count`, where 0 stands for 2^64. The bias is at most 2^-32: a wide range takes all
 * 128 bits of each element's counter. */
static cv_array *integers_below(const request *wanted, uint64_t count) {
    const cv_array *range = weak_uint(count), *position = draw_positions(wanted);
    if (count - 1 < UINT32_MAX)
        return apply2(OP_multiply_high, draw(wanted, OP_random_bits, CV_UINT64, 0), range);
    position = apply2(OP_add, position, position);
    cv_array *high = draw_at(wanted, OP_random_bits, CV_UINT64, position, 0);
    if (count == 0)
        return high;
    const cv_array *low =
        draw_at(wanted, OP_random_bits, CV_UINT64, apply2(OP_add, position, weak_int(1)), 0);
    const cv_array *rest = apply2(OP_mul, high, range);
    const cv_array *carry =
        apply2(OP_lt, apply2(OP_add, rest, apply2(OP_multiply_high, low, range)), rest);
    return apply2(OP_add, apply2(OP_multiply_high, high, range), carry);
}

static cv_array *integers_through(const request *wanted, whole first, whole last) {
    if (whole_is_less(last, first))
        fail(CV_INVALID_ARGUMENT, "low is above high");
    else if (first.negative && !last.negative && last.bits > INT64_MAX)
        fail(CV_INVALID_ARGUMENT, "no integer type holds both low and high");
    if (call_failed() || !dtype_holds(wanted->dtype, first) || !dtype_holds(wanted->dtype, last))
        return NULL;
    const cv_array *above = integers_below(wanted, last.bits - first.bits + 1);
    const cv_array *values = apply2(OP_add, above, weak_uint(first.bits));
    return array_cast(values, first.negative ? CV_INT64 : CV_UINT64);
}

static cv_array *integers(const request *wanted, int64_t low, int64_t high) {
    if (low < high)
        return integers_through(wanted, whole_of(low), whole_of(high - 1));
    fail(CV_INVALID_ARGUMENT, "low, %" PRId64 ", is not below high, %" PRId64, low, high);
    return NULL;
}

cv_status cv_rand(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                  cv_device id) {
    call_begin(__func__);
    request wanted;
    bool valid = request_make(&wanted, shape, ndim, dtype, default_dtype, id);
    return valid ? draw_return(result, &wanted, uniform(&wanted)) : call_end();
}

cv_status cv_randn(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                   cv_device id) {
    call_begin(__func__);
    request wanted;
    bool valid = request_make(&wanted, shape, ndim, dtype, default_dtype, id);
    return valid ? draw_return(result, &wanted, normal(&wanted)) : call_end();
}

cv_status cv_randint(cv_array **result, int64_t low, int64_t high, const int64_t *shape,
                     int64_t ndim, cv_dtype dtype, cv_device id) {
    call_begin(__func__);
    request wanted;
    bool valid = request_make(&wanted, shape, ndim, dtype, CV_INT64, id);
    return valid ? draw_return(result, &wanted, integers(&wanted, low, high)) : call_end();
}

cv_status cv_random_integers(cv_array **result, const cv_array *low, const cv_array *high,
                             const int64_t *shape, int64_t ndim, cv_dtype dtype, cv_device id) {
    call_begin(__func__);
    request wanted;
    whole first, last;
    bool valid = whole_read(&first, array_integer_only(scalar_argument(low, "low"), "low")) &&
                 whole_read(&last, array_integer_only(scalar_argument(high, "high"), "high")) &&
                 request_make(&wanted, shape, ndim, dtype, CV_INT64, id);
    return valid ? draw_return(result, &wanted, integers_through(&wanted, first, last))
                 : call_end();
}

cv_status cv_rand_like(cv_array **result, const cv_array *x, cv_dtype dtype) {
    call_begin(__func__);
    request wanted;
    bool valid = request_like(&wanted, x, dtype);
    return valid ? draw_return(result, &wanted, uniform(&wanted)) : call_end();
}

cv_status cv_randn_like(cv_array **result, const cv_array *x, cv_dtype dtype) {
    call_begin(__func__);
    request wanted;
    bool valid = request_like(&wanted, x, dtype);
    return valid ? draw_return(result, &wanted, normal(&wanted)) : call_end();
}

cv_status cv_randint_like(cv_array **result, const cv_array *x, int64_t low, int64_t high,
                          cv_dtype dtype) {
    call_begin(__func__);
    request wanted;
    bool valid = request_like(&wanted, x, dtype);
    return valid ? draw_return(result, &wanted, integers(&wanted, low, high)) : call_end();
}

/* The order of 64 random bits for each position. */
static cv_array *permutation(const request *wanted, int32_t origin) {
    if (!origin_check(origin) ||
        !dtype_holds(wanted->dtype, whole_of(max64(request_size(wanted), 1) - 1 + origin)))
        return NULL;
    cv_array *keys = draw(wanted, OP_random_bits, CV_UINT64, 0);
    return apply2(OP_add, keys ? array_argsort(keys, 0, false) : NULL, weak_int(origin));
}

cv_status cv_randperm(cv_array **result, int64_t count, cv_dtype dtype, cv_device id,
                      int32_t origin) {
    call_begin(__func__);
    request wanted;
    bool valid = request_make(&wanted, &count, 1, dtype, CV_INT64, id);
    return valid ? draw_return(result, &wanted, permutation(&wanted, origin)) : call_end();
}
