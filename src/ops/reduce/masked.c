#include "ops/reduce/masked.h"

cv_array *array_masked(const cv_array *x, const cv_array *mask) {
    return apply3(OP_where, mask, x, weak_bool(false));
}

/* For maximum or minimum, as array_reduce_at() with positions that run through `axes` from 0. Where
 * no element counts, the value is 0 and the position -1. */
static cv_array *extreme_under(cv_array **positions, operation op, const cv_array *x,
                               const cv_array *mask, uint32_t axes) {
    if (!x || !mask)
        return NULL;
    /* The others take the worst value and the last place, so they lose ties too. */
    int64_t count = axes_size(x, axes);
    scalar worst = op == OP_maximum ? scalar_lowest(x->dtype) : scalar_highest(x->dtype);
    const cv_array *values = apply3(OP_where, mask, x, array_constant(worst, x->dtype, x->device));
    const cv_array *at = array_positions(x, axes, 0, counter_dtype(count));
    cv_array *winners = NULL;
    const cv_array *best =
        array_reduce_at(&winners, op, values, apply3(OP_where, mask, at, weak_int(count)), axes);
    const cv_array *found = count > 0 ? apply2(OP_lt, winners, weak_int(count)) : weak_bool(false);
    *positions = apply3(OP_where, found, winners, weak_int(-1));
    return array_masked(best, found);
}

/* ---- The exports ---- */

typedef struct masked_reduction {
    const cv_array *x, *mask;
    uint32_t axes, dropped;
} masked_reduction;

static bool masked_begin(masked_reduction *job, const char *name, const cv_array *x,
                         const cv_array *mask, const int64_t *axes, int64_t count, bool keepdim) {
    call_begin(name);
    *job = (masked_reduction){.x = array_argument(x, "x")};
    if (!job->x || !require(mask, "mask") || !axes_check(&job->axes, axes, count, job->x->ndim))
        return false;
    if (mask->dtype != CV_BOOL)
        return fail(CV_TYPE_ERROR, "mask must be of type bool, not %s", dtype_name(mask->dtype));
    mask = array_operand(mask, CV_BOOL, job->x->device);
    bool whole = mask && array_same_shape(mask, job->x);
    job->mask = whole ? mask : array_expand(mask, job->x->shape, job->x->ndim);
    job->dropped = keepdim ? 0 : job->axes;
    return job->mask != NULL;
}

cv_status cv_masked_sum(cv_array **result, const cv_array *x, const cv_array *mask,
                        const int64_t *axes, int64_t count, bool keepdim, cv_dtype dtype) {
    masked_reduction job;
    if (!masked_begin(&job, __func__, x, mask, axes, count, keepdim) ||
        !dtype_choose(&dtype, dtype_summed(x->dtype)))
        return call_end();
    const cv_array *sum = array_guarded_sum(array_masked(job.x, job.mask), job.axes, dtype);
    return call_return(result, array_drop_axes(sum, job.dropped));
}

static cv_status masked_extreme(const char *name, operation op, cv_array **values,
                                cv_array **positions, const cv_array *x, const cv_array *mask,
                                const int64_t *axes, int64_t count, bool keepdim, int32_t origin) {
    masked_reduction job;
    if (!masked_begin(&job, name, x, mask, axes, count, keepdim) || !origin_check(origin))
        return call_end();
    cv_array *at = NULL;
    const cv_array *best = extreme_under(&at, op, array_real_only(job.x), job.mask, job.axes);
    at = apply2(OP_add, array_cast(at, CV_INT64), weak_int(origin));
    const cv_array *arrays[] = {array_drop_axes(best, job.dropped),
                                array_drop_axes(at, job.dropped)};
    return call_return_all((cv_array **[]){values, positions}, arrays, 2);
}

cv_status cv_masked_max(cv_array **values, cv_array **positions, const cv_array *x,
                        const cv_array *mask, const int64_t *axes, int64_t count, bool keepdim,
                        int32_t origin) {
    return masked_extreme(__func__, OP_maximum, values, positions, x, mask, axes, count, keepdim,
                          origin);
}

cv_status cv_masked_min(cv_array **values, cv_array **positions, const cv_array *x,
                        const cv_array *mask, const int64_t *axes, int64_t count, bool keepdim,
                        int32_t origin) {
    return masked_extreme(__func__, OP_minimum, values, positions, x, mask, axes, count, keepdim,
                          origin);
}
