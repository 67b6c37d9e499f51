/* Draws of positions, with the chances that rows of weights give. */
#include "graph/watch.h"
#include "ops/ops.h"
#include "ops/order/order.h"

#include <inttypes.h>
#include <math.h>

/* In (0, 1]. */
static cv_array *uniform_above_0(const int64_t *shape, device *where) {
    return apply2(OP_sub, weak_int(1), array_uniform(shape, 2, CV_FLOAT64, where));
}

/* A race: each position arrives after an exponential time, at the rate of its weight. */
static cv_array *draw_distinct(const cv_array *weights, int64_t count) {
    const cv_array *delay =
        apply1(OP_abs, apply1(OP_log, uniform_above_0(weights->shape, weights->device)));
    const cv_array *times =
        apply3(OP_where, weights, apply2(OP_div, delay, weights), weak_float(INFINITY));
    if (!times)
        return NULL;
    if (count != 1)
        return array_narrow(array_argsort(times, 1, false), 1, 0, count);
    cv_array *first;
    array_reduce_at(&first, OP_minimum, times, array_positions(times, axis_bit(1), 0, CV_INT64),
                    axis_bit(1));
    return first;
}

static cv_array *draw_repeated(const cv_array *weights, int64_t count) {
    /* A parallel scan's sums need not ascend, nor stay level at a weight of 0. */
    const cv_array *ends =
        array_scan(OP_maximum, apply3(OP_where, weights, array_cumsum(weights, 1), weak_int(0)), 1);
    const cv_array *total = array_narrow(ends, 1, weights->shape[1] - 1, 1);
    const cv_array *shares =
        uniform_above_0((int64_t[]){weights->shape[0], count}, weights->device);
    return array_searchsorted(ends, apply2(OP_mul, shares, total), false);
}

/* Relative to each row's largest, so that their sum is in range. */
static cv_array *weights_check(const cv_array *x, int64_t needed) {
    const cv_array *weights = array_cast(x, CV_FLOAT64);
    const cv_array *valid =
        apply2(OP_logical_and, apply2(OP_ge, weights, weak_int(0)), apply1(OP_isfinite, weights));
    const cv_array *all_valid = array_reduce(OP_logical_and, valid, axis_bit(1));
    const cv_array *enough = apply2(OP_ge, array_count_nonzero(x, axis_bit(1)), weak_int(needed));
    if (!values_check(apply1(OP_logical_not, apply2(OP_logical_and, all_valid, enough)),
                      needed > 1 ? "weights must be finite and not negative, and without "
                                   "replacement a row needs num_samples of them above 0"
                                 : "weights must be finite and not negative, and a row needs one "
                                   "above 0"))
        return NULL;
    weights = array_cast(x, CV_FLOAT64);
    return apply2(OP_div, weights, array_reduce(OP_maximum, weights, axis_bit(1)));
}

static cv_array *multinomial(const cv_array *x, int64_t count, bool replacement) {
    int64_t shape[CV_MAX_DIMS];
    const int last = x->ndim - 1;
    const int64_t classes = x->shape[last];
    for (int d = 0; d <= last; d++)
        shape[d] = d < last ? x->shape[d] : count;
    if (count < 1 || classes == 0 || (!replacement && count > classes))
        fail(CV_INVALID_ARGUMENT, "cannot draw %" PRId64 " of %" PRId64 " positions%s", count,
             classes, replacement ? "" : " without replacement");
    if (call_failed() || !shape_check(shape, x->ndim, CV_INT64))
        return NULL;
    const cv_array *rows = array_reshape(x, (int64_t[]){shape_size(shape, last), classes}, 2);
    const cv_array *weights = weights_check(rows, replacement ? 1 : count);
    if (!weights)
        return NULL;
    const bool repeats = replacement && count > 1;
    return array_reshape((repeats ? draw_repeated : draw_distinct)(weights, count), shape, x->ndim);
}

cv_status cv_multinomial(cv_array **result, const cv_array *weights, int64_t num_samples,
                         bool replacement, int32_t origin) {
    call_begin(__func__);
    watcher_pause(1);
    const cv_array *x = weights;
    if (!require(result, "result") || !(x = array_real_only(array_with_axes(x, "weights", 1))) ||
        !origin_check(origin))
        return call_end();
    return call_return(result,
                       apply2(OP_add, multinomial(x, num_samples, replacement), weak_int(origin)));
}
