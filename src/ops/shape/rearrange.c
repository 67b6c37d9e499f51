/* Copies that move elements along their axes. Each is a gather whose offsets are computed from
 * counters of the result's whole shape, so it is one kernel and reads nothing but its input.
 * The exception is a large roll on the CPU. */
#include "ops/ops.h"

#include <inttypes.h>

cv_status cv_flip(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count) {
    call_begin(__func__);
    uint32_t set;
    bool valid = (x = array_argument(x, "x")) && axes_check(&set, axes, count, x->ndim);
    return call_return(result, valid ? array_clone(array_flip(x, set), CV_ROW_MAJOR) : NULL);
}

static int64_t modulo(int64_t value, int64_t period) {
    return value % period + (value % period < 0 ? period : 0);
}

/* Copies the two parts of each axis from `axis` on, crosswise. */
static bool roll_blocks(const cv_array *to, const cv_array *from, const int64_t *shifts, int axis) {
    if (!to || !from || axis == to->ndim)
        return to && from && array_assign(to, from, NULL);
    int64_t shift = modulo(shifts[axis], to->shape[axis]), rest = to->shape[axis] - shift;
    return roll_blocks(array_narrow(to, axis, shift, rest), array_narrow(from, axis, 0, rest),
                       shifts, axis + 1) &&
           (shift == 0 || roll_blocks(array_narrow(to, axis, 0, shift),
                                      array_narrow(from, axis, rest, shift), shifts, axis + 1));
}

/* An integer division costs a GPU some twenty instructions, so a position that falls before the
 * start of its axis is brought back by a comparison. */
cv_array *array_roll_pending(const cv_array *x, const int64_t *shifts) {
    if (!(x = array_stored(x)))
        return NULL;
    int64_t start;
    cv_dtype dtype = array_offsets(&start, x);
    if (counter_dtype(array_size(x)) == CV_INT64)
        dtype = CV_INT64;
    for (int d = 0; d < x->ndim; d++)
        start -= modulo(shifts[d], x->shape[d]) * x->strides[d];
    cv_array *offsets = array_counter(x->shape, x->ndim, x->strides, start, dtype, x->device);
    cv_array *zero = offset_constant(0, dtype, x->device);
    for (int d = 0; d < x->ndim; d++) {
        int64_t shift = modulo(shifts[d], x->shape[d]);
        if (shift == 0)
            continue;
        cv_array *position = axis_counter(x->shape, x->ndim, d, -shift, 1, dtype, x->device);
        cv_array *period = offset_constant(x->shape[d] * x->strides[d], dtype, x->device);
        offsets =
            apply2(OP_add, offsets, apply3(OP_where, apply2(OP_lt, position, zero), period, zero));
    }
    return array_named(array_gather(array_span(x), offsets), x->names);
}

/* A CPU copies runs several times faster than it gathers, and starts a copy at little cost. */
enum { LEAST_ROLL_BLOCK = 1024 };

cv_array *array_roll(const cv_array *x, const int64_t *shifts) {
    int moves = 0;
    for (int d = 0; x && d < x->ndim && array_size(x) > 0; d++)
        moves += shifts[d] % x->shape[d] != 0;
    if (!moves)
        return array_clone(x, CV_ROW_MAJOR);
    if (!(x = array_stored(x)))
        return NULL;
    /* A CPU that records kernels for a pack has another back end, and does as a GPU would. */
    if (x->device->backend == &cpu_backend && array_size(x) >> moves >= LEAST_ROLL_BLOCK) {
        cv_array *rolled = array_new(x->shape, x->ndim, x->dtype, CV_ROW_MAJOR, x->device);
        return roll_blocks(rolled, x, shifts, 0) ? array_named(rolled, x->names) : NULL;
    }
    return array_roll_pending(x, shifts);
}

static cv_array *roll(const cv_array *x, const int64_t *shifts, int64_t shift_count,
                      const int64_t *axes, int64_t count) {
    bool flat = count == CV_ALL_AXES;
    if (!x || !list_check(shifts, shift_count, CV_MAX_DIMS, "shifts") ||
        (!flat && !list_check(axes, count, CV_MAX_DIMS, "axes")))
        return NULL;
    if (shift_count != (flat ? 1 : count)) {
        fail(CV_INVALID_ARGUMENT, "the number of shifts must be %" PRId64 ", not %" PRId64,
             flat ? 1 : count, shift_count);
        return NULL;
    }
    if (flat && x->ndim != 1)
        return array_named(array_reshape(array_roll(array_ravel(x), shifts), x->shape, x->ndim),
                           x->names);
    int64_t totals[CV_MAX_DIMS] = {0};
    for (int64_t i = 0; i < shift_count; i++) {
        int axis;
        if (!axis_check(&axis, flat ? 0 : axes[i], x->ndim))
            return NULL;
        int64_t extent = max64(x->shape[axis], 1);
        totals[axis] = modulo(totals[axis] - extent + modulo(shifts[i], extent), extent);
    }
    return array_roll(x, totals);
}

cv_status cv_roll(cv_array **result, const cv_array *x, const int64_t *shifts, int64_t shift_count,
                  const int64_t *axes, int64_t count) {
    call_begin(__func__);
    return call_return(result, roll(array_argument(x, "x"), shifts, shift_count, axes, count));
}

/* The position inside an axis that stands for one up to `reach` outside it. */
static cv_array *position_inside(const cv_array *position, int64_t extent, int64_t reach,
                                 cv_pad_mode mode) {
    cv_array *zero = weak_int(0), *last = weak_int(extent - 1), *period = weak_int(extent);
    if (mode == CV_PAD_EDGE || extent == 1)
        return apply2(OP_minimum, apply2(OP_maximum, position, zero), last);
    if (mode == CV_PAD_REFLECT) {
        period = weak_int(2 * (extent - 1));
        position =
            reach < extent ? apply1(OP_abs, position) : apply2(OP_remainder, position, period);
        return apply2(OP_minimum, position, apply2(OP_sub, period, position));
    }
    if (reach > extent)
        return apply2(OP_remainder, position, period);
    return apply3(OP_where, apply2(OP_lt, position, zero), apply2(OP_add, position, period),
                  apply3(OP_where, apply2(OP_gt, position, last), apply2(OP_sub, position, period),
                         position));
}

/* Pads a stored array that is not empty to `shape`. */
static cv_array *pad_stored(const cv_array *x, const int64_t *shape, const int64_t *before,
                            cv_pad_mode mode, const cv_array *value) {
    int64_t start, strides[CV_MAX_DIMS];
    cv_dtype dtype = array_offsets(&start, x);
    for (int d = 0; d < x->ndim; d++) {
        strides[d] = shape[d] == x->shape[d] ? x->strides[d] : 0;
        dtype = shape[d] > INT32_MAX / 2 ? CV_INT64 : dtype;
    }
    cv_array *offsets = array_counter(shape, x->ndim, strides, start, dtype, x->device);
    cv_array *outside = NULL;
    for (int d = 0; d < x->ndim; d++) {
        if (shape[d] == x->shape[d])
            continue;
        cv_array *position = axis_counter(shape, x->ndim, d, -before[d], 1, dtype, x->device);
        if (mode == CV_PAD_CONSTANT) {
            cv_array *beyond = apply2(OP_logical_or, apply2(OP_lt, position, weak_int(0)),
                                      apply2(OP_ge, position, weak_int(x->shape[d])));
            outside = outside ? apply2(OP_logical_or, outside, beyond) : beyond;
        } else {
            int64_t reach = max64(before[d], shape[d] - x->shape[d] - before[d]);
            position = position_inside(position, x->shape[d], reach, mode);
        }
        offsets = offsets_add(offsets, position, x->strides[d]);
    }
    if (!outside)
        return call_failed() ? NULL : array_gather(array_span(x), offsets);
    cv_array *padded =
        array_gather(array_span(x), apply3(OP_where, outside, weak_int(-1), offsets));
    if (value)
        padded = apply3(OP_where, outside, array_source(value, x->dtype, x->device), padded);
    return padded;
}

/* Crops one axis, and gives the extent that it will have with its padding. */
static cv_array *crop(int64_t *padded, const cv_array *x, int axis, int64_t before, int64_t after,
                      cv_pad_mode mode) {
    int64_t extent = x->shape[axis], first = -max64(min64(before, 0), -extent);
    int64_t kept = extent - first + min64(after, 0);
    if (before < -extent || kept < 0)
        fail(CV_SHAPE_ERROR,
             "the widths %" PRId64 " and %" PRId64 " crop more than an extent of %" PRId64, before,
             after, extent);
    else if (!add_checked(padded, kept, max64(before, 0)) ||
             !add_checked(padded, *padded, max64(after, 0)) || *padded > INT64_MAX / 2)
        fail(CV_SHAPE_ERROR, "the widths %" PRId64 " and %" PRId64 " are too large", before, after);
    else if (kept == 0 && *padded > 0 && mode != CV_PAD_CONSTANT)
        fail(CV_SHAPE_ERROR, "an empty axis can only be padded with a constant");
    else
        return kept == extent ? (cv_array *)x : array_narrow(x, axis, first, kept);
    return NULL;
}

cv_array *array_pad(const cv_array *x, const int64_t *before, const int64_t *after,
                    cv_pad_mode mode, const cv_array *value) {
    int64_t shape[CV_MAX_DIMS] = {0}, leading[CV_MAX_DIMS] = {0};
    for (int d = 0; x && d < x->ndim; d++) {
        leading[d] = max64(before[d], 0);
        x = crop(&shape[d], x, d, before[d], after[d], mode);
    }
    if (!x || !shape_check(shape, x->ndim, x->dtype))
        return NULL;
    cv_array *padded = NULL;
    const cv_array *stored;
    if (array_size(x) == 0)
        padded = array_full(shape, x->ndim, value ? value : weak_int(0), x->dtype, CV_ROW_MAJOR,
                            x->device);
    else if (array_size(x) == shape_size(shape, x->ndim))
        padded = array_clone(x, CV_ROW_MAJOR);
    else if ((stored = array_stored(x)))
        padded = pad_stored(stored, shape, leading, mode, value);
    return array_named(padded, x->names);
}

cv_status cv_pad(cv_array **result, const cv_array *x, const int64_t *widths, int64_t count,
                 cv_pad_mode mode, const cv_array *value) {
    call_begin(__func__);
    if (!(x = array_argument(x, "x")) || !list_check(widths, count, 2 * CV_MAX_DIMS, "widths") ||
        (value && !scalar_argument(value, "value")))
        return call_end();
    if ((unsigned)mode > CV_PAD_WRAP)
        fail(CV_INVALID_ARGUMENT, "%d is not a mode of padding", (int)mode);
    if (count % 2 != 0 || count / 2 > x->ndim)
        fail(CV_INVALID_ARGUMENT,
             "widths must hold a pair for each of up to %d axes, but its length is %" PRId64,
             x->ndim, count);
    if (call_failed())
        return call_end();
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS] = {0};
    for (int i = 0; i < count / 2; i++) {
        before[x->ndim - 1 - i] = widths[2 * i];
        after[x->ndim - 1 - i] = widths[2 * i + 1];
    }
    return call_return(result, array_pad(x, before, after, mode, value));
}
