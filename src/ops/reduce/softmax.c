/* softmax, log_softmax and logsumexp. */
#include "ops/ops.h"
#include "ops/order/order.h"

/* A back end gives each row to one worker, so a few very long rows are better off as reductions. */
enum { LONG_ROW = 1 << 15, MANY_ROWS = 64 };

static bool suits_rows(const cv_array *x, uint32_t axes) {
    const int64_t length = axes_size(x, axes);
    return x->device->backend->normalise && !dtype_is_complex(x->dtype) && array_size(x) > 0 &&
           (length <= LONG_ROW || array_size(x) / length >= MANY_ROWS);
}

/* One kernel, if the axes make rows that are innermost in memory. NULL with no failure if not. */
static cv_array *normalise_rows(const cv_array *x, uint32_t axes, normal_form form) {
    cv_array kept = *x;
    for (int d = 0; d < x->ndim; d++)
        if (form == NORMAL_LOGSUMEXP && axes & axis_bit(d))
            kept.shape[d] = 1;
    cv_array *result = array_new_like(&kept, x->dtype);
    task *work = call_scratch(1, sizeof *work);
    if (!result || !work || !task_lower(work, &x, (const cv_array *[]){result}, 1))
        return NULL;
    const int outer = task_group(work, axes);
    if (outer != work->ndim - 1 || task_runs_across(work, outer))
        return NULL;
    counter_add(CV_COUNTER_LAUNCHES, 1);
    return x->device->backend->normalise(x->device, work, form) ? result : NULL;
}

static cv_array *normalise_by_reductions(const cv_array *x, uint32_t axes, normal_form form) {
    const cv_array *wide = array_cast(x, dtype_widened(x->dtype));
    const cv_array *peak = array_reduce(OP_maximum, apply1(OP_real, wide), axes);
    if (form == NORMAL_LOGSUMEXP)
        peak = apply3(OP_where, apply1(OP_isinf, peak), weak_int(0), peak);
    /* Each use builds its own expression, since one that two kernels share would be stored. */
    const cv_array *powers =
        apply1(OP_exp, apply2(OP_sub, array_cast(x, dtype_widened(x->dtype)), peak));
    const cv_array *sum = array_reduce(OP_add, powers, axes);
    if (form == NORMAL_LOGSUMEXP)
        return array_cast(apply2(OP_add, apply1(OP_log, sum), peak), x->dtype);
    const cv_array *shifted = apply2(OP_sub, x, peak);
    return array_cast(form == NORMAL_SOFTMAX ? apply2(OP_div, apply1(OP_exp, shifted), sum)
                                             : apply2(OP_sub, shifted, apply1(OP_log, sum)),
                      x->dtype);
}

static cv_array *array_normalise(const cv_array *x, uint32_t axes, normal_form form) {
    if (!x)
        return NULL;
    const temporaries_mark mark = temporaries_now();
    cv_array *result = suits_rows(x, axes) ? normalise_rows(x, axes, form) : NULL;
    if (result || call_failed())
        return result;
    temporaries_release(mark, NULL);
    return normalise_by_reductions(x, axes, form);
}

cv_array *array_logsumexp(const cv_array *x, uint32_t axes) {
    return x ? array_normalise(array_cast(x, dtype_inexact(x->dtype)), axes, NORMAL_LOGSUMEXP)
             : NULL;
}

cv_status cv_logsumexp(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count,
                       bool keepdim) {
    call_begin(__func__);
    uint32_t set;
    x = array_argument(x, "x");
    if (!x || !axes_check(&set, axes, count, x->ndim))
        return call_end();
    return call_return(result, array_drop_axes(array_logsumexp(x, set), keepdim ? 0 : set));
}

static cv_status softmax(const char *name, normal_form form, cv_array **result, const cv_array *x,
                         int64_t axis, cv_dtype dtype) {
    call_begin(name);
    int along;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axis_check(&along, axis, x->ndim) || !dtype_choose(&dtype, dtype_inexact(x->dtype)))
        return call_end();
    if (dtype_kind(dtype) != CV_KIND_FLOAT) {
        fail(CV_TYPE_ERROR, "dtype is %s, but must be a real float type", dtype_name(dtype));
        return call_end();
    }
    return call_return(result, array_normalise(array_cast(x, dtype), axis_bit(along), form));
}

cv_status cv_softmax(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype) {
    return softmax(__func__, NORMAL_SOFTMAX, result, x, axis, dtype);
}

cv_status cv_log_softmax(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype) {
    return softmax(__func__, NORMAL_LOG_SOFTMAX, result, x, axis, dtype);
}
