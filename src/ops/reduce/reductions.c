/* Reductions, composed from array_reduce(). */
#include "ops/reduce/ranged.h"

cv_dtype dtype_summed(cv_dtype dtype) {
    if (dtype_is_inexact(dtype))
        return dtype;
    return dtype_kind(dtype) == CV_KIND_UNSIGNED ? CV_UINT64 : CV_INT64;
}

/* Of x cast to `dtype`, in that type's class. */
static cv_array *accumulate(operation op, const cv_array *x, uint32_t axes, cv_dtype dtype) {
    x = array_cast(x, dtype);
    if (dtype == CV_BOOL)
        return array_reduce(op == OP_add ? OP_logical_or : OP_logical_and, x, axes);
    return array_reduce(op, array_cast(x, dtype_widened(dtype)), axes);
}

cv_array *array_sum(const cv_array *x, uint32_t axes, cv_dtype dtype) {
    return array_cast(accumulate(OP_add, x, axes, dtype), dtype);
}

cv_array *array_count_nonzero(const cv_array *x, uint32_t axes) {
    if (!x)
        return NULL;
    cv_array *count = array_sum(array_cast(x, CV_BOOL), axes, counter_dtype(axes_size(x, axes)));
    return array_cast(count, CV_INT64);
}

bool array_any(bool *answer, const cv_array *x) {
    scalar any = {0};
    if (!x || !array_item(&any, array_sum(x, all_axes(x->ndim), CV_BOOL), CV_BOOL))
        return false;
    *answer = any.i32 != 0;
    return true;
}

static cv_array *without_nan(const cv_array *x) {
    return apply3(OP_where, apply1(OP_isnan, x), weak_bool(false), x);
}

/* ---- The exports ---- */

typedef struct reduction {
    const cv_array *x;
    uint32_t axes, dropped;
} reduction;

/* Begins the call, and checks the arguments that all reductions have. */
static bool reduction_begin(reduction *job, const char *name, const cv_array *x,
                            const int64_t *axes, int64_t count, bool keepdim) {
    call_begin(name);
    *job = (reduction){.x = array_argument(x, "x")};
    if (!job->x || !axes_check(&job->axes, axes, count, job->x->ndim))
        return false;
    job->dropped = keepdim ? 0 : job->axes;
    return true;
}

static cv_status reduction_return(cv_array **result, const reduction *job, const cv_array *value) {
    return call_return(result, array_drop_axes(value, job->dropped));
}

cv_status cv_sum(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim, cv_dtype dtype) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim) ||
        !dtype_choose(&dtype, dtype_summed(x->dtype)))
        return call_end();
    return reduction_return(result, &job, array_guarded_sum(job.x, job.axes, dtype));
}

cv_status cv_nansum(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                    bool keepdim, cv_dtype dtype) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim) ||
        !dtype_choose(&dtype, dtype_summed(x->dtype)))
        return call_end();
    return reduction_return(result, &job, array_guarded_sum(without_nan(job.x), job.axes, dtype));
}

cv_status cv_prod(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim, cv_dtype dtype) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim) ||
        !dtype_choose(&dtype, dtype_summed(x->dtype)))
        return call_end();
    const cv_array *value = dtype_is_inexact(dtype)
                                ? array_product(array_cast(job.x, dtype), job.axes)
                                : accumulate(OP_mul, job.x, job.axes, dtype);
    return reduction_return(result, &job, array_cast(value, dtype));
}

cv_status cv_mean(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim, cv_dtype dtype) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim) ||
        !dtype_choose(&dtype, dtype_inexact(x->dtype)) || !dtype_inexact_check(dtype))
        return call_end();
    const cv_array *size = weak_float((double)axes_size(job.x, job.axes));
    return reduction_return(result, &job, array_mean(job.x, job.axes, size, dtype));
}

cv_status cv_nanmean(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                     bool keepdim, cv_dtype dtype) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim) ||
        !dtype_choose(&dtype, dtype_inexact(x->dtype)) || !dtype_inexact_check(dtype))
        return call_end();
    cv_array *numbers = array_count_nonzero(apply2(OP_eq, job.x, job.x), job.axes);
    return reduction_return(result, &job, array_mean(without_nan(job.x), job.axes, numbers, dtype));
}

cv_status cv_var(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim, double correction) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim))
        return call_end();
    return reduction_return(result, &job, array_variance(job.x, job.axes, correction, false));
}

cv_status cv_std(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim, double correction) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim))
        return call_end();
    return reduction_return(result, &job, array_variance(job.x, job.axes, correction, true));
}

cv_status cv_any(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim))
        return call_end();
    return reduction_return(result, &job, accumulate(OP_add, job.x, job.axes, CV_BOOL));
}

cv_status cv_all(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                 bool keepdim) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim))
        return call_end();
    return reduction_return(result, &job, accumulate(OP_mul, job.x, job.axes, CV_BOOL));
}

cv_status cv_count_nonzero(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                           bool keepdim) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim))
        return call_end();
    return reduction_return(result, &job, array_count_nonzero(job.x, job.axes));
}

cv_status cv_norm(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim, double p) {
    reduction job;
    if (!reduction_begin(&job, __func__, x, axes, count, keepdim))
        return call_end();
    return reduction_return(result, &job, array_norm(job.x, job.axes, p));
}

/* ---- Extremes ---- */

static bool extreme_begin(reduction *job, const char *name, const cv_array *x, const int64_t *axes,
                          int64_t count, bool keepdim) {
    return reduction_begin(job, name, x, axes, count, keepdim) && array_real_only(x) &&
           (axes_size(x, job->axes) > 0 ||
            fail(CV_SHAPE_ERROR, "there are no elements to choose from, in shape %s",
                 shape_text(x->shape, x->ndim).text));
}

static cv_array *extreme(const reduction *job, operation op) {
    return array_drop_axes(array_reduce(op, job->x, job->axes), job->dropped);
}

static cv_array *extreme_at(cv_array **positions, const reduction *job, operation op,
                            int32_t origin) {
    cv_array *winners = NULL, *values = NULL;
    if (origin_check(origin)) {
        cv_dtype counted_in = counter_dtype(axes_size(job->x, job->axes) + 1);
        values = array_reduce_at(&winners, op, job->x,
                                 array_positions(job->x, job->axes, origin, counted_in), job->axes);
    }
    *positions =
        values ? array_cast(array_drop_axes(array_named(winners, values->names), job->dropped),
                            CV_INT64)
               : NULL;
    return array_drop_axes(values, job->dropped);
}

cv_status cv_amax(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim) {
    reduction job;
    bool valid = extreme_begin(&job, __func__, x, axes, count, keepdim);
    return call_return(result, valid ? extreme(&job, OP_maximum) : NULL);
}

cv_status cv_amin(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                  bool keepdim) {
    reduction job;
    bool valid = extreme_begin(&job, __func__, x, axes, count, keepdim);
    return call_return(result, valid ? extreme(&job, OP_minimum) : NULL);
}

cv_status cv_aminmax(cv_array **smallest, cv_array **largest, const cv_array *x,
                     const int64_t *axes, int64_t count, bool keepdim) {
    reduction job;
    if (!extreme_begin(&job, __func__, x, axes, count, keepdim))
        return call_end();
    return call_return_pair(smallest, extreme(&job, OP_minimum), largest,
                            extreme(&job, OP_maximum));
}

cv_status cv_argmax(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                    bool keepdim, int32_t origin) {
    reduction job;
    cv_array *winners = NULL;
    if (extreme_begin(&job, __func__, x, axes, count, keepdim))
        extreme_at(&winners, &job, OP_maximum, origin);
    return call_return(result, winners);
}

cv_status cv_argmin(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                    bool keepdim, int32_t origin) {
    reduction job;
    cv_array *winners = NULL;
    if (extreme_begin(&job, __func__, x, axes, count, keepdim))
        extreme_at(&winners, &job, OP_minimum, origin);
    return call_return(result, winners);
}

cv_status cv_max(cv_array **values, cv_array **positions, const cv_array *x, const int64_t *axes,
                 int64_t count, bool keepdim, int32_t origin) {
    reduction job;
    cv_array *winners = NULL, *largest = NULL;
    if (extreme_begin(&job, __func__, x, axes, count, keepdim))
        largest = extreme_at(&winners, &job, OP_maximum, origin);
    return call_return_pair(values, largest, positions, winners);
}

cv_status cv_min(cv_array **values, cv_array **positions, const cv_array *x, const int64_t *axes,
                 int64_t count, bool keepdim, int32_t origin) {
    reduction job;
    cv_array *winners = NULL, *smallest = NULL;
    if (extreme_begin(&job, __func__, x, axes, count, keepdim))
        smallest = extreme_at(&winners, &job, OP_minimum, origin);
    return call_return_pair(values, smallest, positions, winners);
}
