/* Running folds and differences along an axis. */
#include "ops/elementwise/rescue.h"
#include "ops/order/order.h"
#include "ops/reduce/gradients.h"
#include "ops/reduce/ranged.h"

cv_array *array_new_like(const cv_array *x, cv_dtype dtype) {
    if (!x)
        return NULL;
    const bool by_columns = x->form == FORM_STORED && !array_is_contiguous(x, CV_ROW_MAJOR) &&
                            array_is_contiguous(x, CV_COLUMN_MAJOR);
    const cv_order order = by_columns ? CV_COLUMN_MAJOR : CV_ROW_MAJOR;
    return array_named(array_new(x->shape, x->ndim, dtype, order, x->device), x->names);
}

static cv_array *scan(operation op, const cv_array *x, int axis) {
    if (x->dtype == CV_BOOL && (op == OP_add || op == OP_mul))
        op = op == OP_add ? OP_maximum : OP_minimum;
    if (op == OP_add && !dtype_has_headroom(x->dtype))
        op = OP_add_guarded;
    cv_array *result = array_new_like(x, x->dtype);
    const cv_array *values[] = {x, NULL};
    if (op == OP_mul && dtype_is_inexact(x->dtype)) {
        const cv_array *wide = array_cast(x, dtype_widened(x->dtype));
        values[0] = apply1(OP_significand, wide);
        values[1] = array_cast(apply1(OP_exponent, wide), CV_INT64);
    }
    const cv_array *outputs[] = {result, NULL};
    return array_scan_into(outputs, op, values, values[1] ? 2 : 1, axis) ? result : NULL;
}

cv_array *array_scan(operation op, const cv_array *x, int axis) {
    const bool taped = tape_pause(INPUTS(x));
    cv_array *y = x ? scan(op, x, axis) : NULL;
    if (!taped)
        return y;
    gradient_rule *rule = op == OP_add         ? cumsum_rule
                          : op == OP_mul       ? cumprod_rule
                          : op == OP_logaddexp ? logcumsumexp_rule
                                               : NULL;
    return tape_resume(y, (taping){rule, op == OP_add ? KEEP_NOTHING : KEEP_INPUTS | KEEP_OUTPUTS,
                                   INPUTS(x), OPTIONS(axis)});
}

cv_array *array_cumsum(const cv_array *x, int axis) { return array_scan(OP_add, x, axis); }

static cv_status typed_scan(const char *name, operation op, cv_array **result, const cv_array *x,
                            int64_t axis, cv_dtype dtype) {
    call_begin(name);
    int along;
    x = array_argument(x, "x");
    if (!x || !axis_check(&along, axis, x->ndim) || !dtype_choose(&dtype, dtype_summed(x->dtype)))
        return call_end();
    return call_return(result, array_scan(op, array_cast(x, dtype), along));
}

cv_status cv_cumsum(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype) {
    return typed_scan(__func__, OP_add, result, x, axis, dtype);
}

cv_status cv_cumprod(cv_array **result, const cv_array *x, int64_t axis, cv_dtype dtype) {
    return typed_scan(__func__, OP_mul, result, x, axis, dtype);
}

cv_status cv_logcumsumexp(cv_array **result, const cv_array *x, int64_t axis) {
    call_begin(__func__);
    int along;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axis_check(&along, axis, x->ndim))
        return call_end();
    const cv_array *floats = array_cast(x, dtype_inexact(x->dtype));
    return call_return(result, array_scan(OP_logaddexp, floats, along));
}

static cv_status extreme_scan(const char *name, operation op, cv_array **values,
                              cv_array **positions, const cv_array *x, int64_t axis,
                              int32_t origin) {
    call_begin(name);
    int along;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axis_check(&along, axis, x->ndim) || !origin_check(origin))
        return call_end();
    const cv_array *inputs[] = {x, array_positions(x, axis_bit(along), origin, CV_INT64)};
    const cv_array *outputs[] = {array_new_like(x, x->dtype), array_new_like(x, CV_INT64)};
    const bool taped = tape_pause(INPUTS(x));
    array_scan_into(outputs, op, inputs, 2, along);
    if (taped)
        outputs[0] = picks_retaken(x, axis_bit(along), outputs[1], origin);
    return call_return_all((cv_array **[]){values, positions}, outputs, 2);
}

cv_status cv_cummax(cv_array **values, cv_array **positions, const cv_array *x, int64_t axis,
                    int32_t origin) {
    return extreme_scan(__func__, OP_maximum, values, positions, x, axis, origin);
}

cv_status cv_cummin(cv_array **values, cv_array **positions, const cv_array *x, int64_t axis,
                    int32_t origin) {
    return extreme_scan(__func__, OP_minimum, values, positions, x, axis, origin);
}

/* ---- Differences ---- */

cv_array *array_differences(const cv_array *x, int axis) {
    if (!x)
        return NULL;
    const int64_t length = max64(x->shape[axis] - 1, 0);
    return apply2(x->dtype == CV_BOOL ? OP_ne : OP_sub,
                  array_narrow(x, axis, x->shape[axis] - length, length),
                  array_narrow(x, axis, 0, length));
}

static const cv_array *differences_repeated(const cv_array *x, int axis, int64_t count) {
    enum { MOST_FUSED = 4 };
    const temporaries_mark mark = temporaries_now();
    for (int64_t step = 0; x && step < count; step++)
        x = temporaries_release(
            mark, array_differences(step && step % MOST_FUSED == 0 ? array_stored(x) : x, axis));
    return x;
}

/* A scalar becomes one entry along the axis. */
static const cv_array *end_piece(const cv_array *end, const cv_array *x, int axis) {
    if (end->ndim > 0)
        return end;
    cv_dtype dtype;
    if (!operands_agree(&dtype, NULL, (const cv_array *[]){x, end}, 2))
        return NULL;
    cv_array slab = *x;
    slab.shape[axis] = 1;
    return array_expand(array_operand(end, dtype, x->device), slab.shape, slab.ndim);
}

static const cv_array *with_ends(const cv_array *x, int axis, const cv_array *prepend,
                                 const cv_array *append) {
    const cv_array *pieces[3];
    int count = 0;
    if (prepend)
        pieces[count++] = end_piece(prepend, x, axis);
    pieces[count++] = x;
    if (append)
        pieces[count++] = end_piece(append, x, axis);
    if (call_failed())
        return NULL;
    return count == 1 ? x : array_cat(pieces, count, axis);
}

cv_status cv_diff(cv_array **result, const cv_array *x, int64_t n, int64_t axis,
                  const cv_array *prepend, const cv_array *append) {
    call_begin(__func__);
    int along;
    x = array_argument(x, "x");
    if (!x || !axis_check(&along, axis, x->ndim))
        return call_end();
    if (n < 0) {
        fail(CV_INVALID_ARGUMENT, "n is %lld, but must not be negative", (long long)n);
        return call_end();
    }
    if ((prepend && !array_require(prepend, "prepend")) ||
        (append && !array_require(append, "append")))
        return call_end();
    if (n == 0)
        return call_return(result, array_clone(x, CV_ROW_MAJOR));
    x = with_ends(x, along, prepend, append);
    if (x && (n >= x->shape[along] || array_size(x) == 0)) {
        const cv_array *nothing = array_narrow(x, along, 0, max64(x->shape[along] - n, 0));
        return call_return(result, array_clone(nothing, CV_ROW_MAJOR));
    }
    const cv_array *y = differences_repeated(x, along, n);
    if (y && n > 1 && dtype_is_inexact(y->dtype))
        y = array_rescued(y, differences_repeated(array_shrunken(x, SUM_HEADROOM), along, n),
                          SUM_HEADROOM);
    return call_return(result, y);
}
