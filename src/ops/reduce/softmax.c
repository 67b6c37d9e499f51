/* softmax, log_softmax and logsumexp. */
#include "ops/elementwise/differences.h"
#include "ops/reduce/gradients.h"

typedef enum normal_form { NORMAL_SOFTMAX, NORMAL_LOG_SOFTMAX, NORMAL_LOGSUMEXP } normal_form;

/* The logarithm of the powers' sum. Those of the peaks, which are 1, are counted apart, so that the
 * others are not lost beside them. */
static cv_array *logarithm_of_sum(const cv_array *shifted, const cv_array *powers, uint32_t axes) {
    if (!powers)
        return NULL;
    const cv_array *is_peak = apply2(OP_eq, shifted, weak_int(0));
    const cv_array *peaks = array_sum(is_peak, axes, counter_dtype(axes_size(powers, axes)));
    const cv_array *others =
        array_reduce(OP_add, apply3(OP_where, is_peak, weak_int(0), powers), axes);
    cv_array *logarithm =
        apply1(OP_log1p, apply2(OP_add, others, apply2(OP_sub, peaks, weak_int(1))));
    /* No complex power need be 1. */
    return dtype_is_complex(powers->dtype)
               ? apply3(OP_where, peaks, logarithm, apply1(OP_log, others))
               : logarithm;
}

static cv_array *normalised(const cv_array *x, uint32_t axes, normal_form form) {
    const cv_array *wide = array_cast(x, dtype_widened(x->dtype));
    const cv_array *peak = array_reduce(OP_maximum, apply1(OP_real, wide), axes);
    if (form == NORMAL_LOGSUMEXP)
        peak = apply3(OP_where, apply1(OP_isinf, peak), weak_int(0), peak);
    const cv_array *shifted = apply2(OP_sub, wide, peak), *powers = apply1(OP_exp, shifted);
    if (form == NORMAL_SOFTMAX) {
        /* One division for each row. */
        const cv_array *share = apply1(OP_reciprocal, array_reduce(OP_add, powers, axes));
        return array_cast(apply2(OP_mul, powers, share), x->dtype);
    }
    const cv_array *logarithm = logarithm_of_sum(shifted, powers, axes);
    return array_cast(form == NORMAL_LOGSUMEXP ? apply2(OP_add, logarithm, peak)
                                               : apply2(OP_sub, shifted, logarithm),
                      x->dtype);
}

static cv_array *array_normalise(const cv_array *x, uint32_t axes, normal_form form) {
    static gradient_rule *const rules[] = {softmax_rule, log_softmax_rule, logsumexp_rule};
    const bool taped = tape_pause(INPUTS(x));
    const reduced how = {axes};
    const uint32_t keeps = KEEP_OUTPUTS | (form == NORMAL_LOGSUMEXP ? KEEP_INPUTS : 0);
    cv_array *y = x ? normalised(x, axes, form) : NULL;
    return taped ? tape_resume(y, (taping){rules[form], keeps, INPUTS(x), OPTIONS(how)}) : y;
}

cv_array *array_softmax(const cv_array *x, int axis, bool logarithm) {
    return array_normalise(x, axis_bit(axis), logarithm ? NORMAL_LOG_SOFTMAX : NORMAL_SOFTMAX);
}

bool array_log_sum(const cv_array **peak, const cv_array **logarithm, const cv_array *x, int axis) {
    const cv_array *wide = array_widened(x);
    *peak = array_reduce(OP_maximum, wide, axis_bit(axis));
    const cv_array *shifted = apply2(OP_sub, wide, *peak);
    return (*logarithm = logarithm_of_sum(shifted, apply1(OP_exp, shifted), axis_bit(axis))) !=
           NULL;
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
    if (dtype_is_long_integer(x->dtype) && array_size(x) > 0)
        x = array_difference(x, array_reduce(OP_maximum, x, axis_bit(along)));
    return call_return(result, array_normalise(array_cast(x, dtype), axis_bit(along), form));
}

cv_status cv_softmax(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype) {
    return softmax(__func__, NORMAL_SOFTMAX, result, x, axis, dtype);
}

cv_status cv_log_softmax(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype) {
    return softmax(__func__, NORMAL_LOG_SOFTMAX, result, x, axis, dtype);
}
