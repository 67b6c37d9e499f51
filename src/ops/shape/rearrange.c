/* Copies that move elements along their axes. */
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

cv_array *array_roll(const cv_array *x, const int64_t *shifts) {
    if (!x || array_size(x) == 0)
        return array_clone(x, CV_ROW_MAJOR);
    int64_t back[CV_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++) {
        const int64_t shift = modulo(shifts[d], x->shape[d]);
        back[d] = shift > x->shape[d] / 2 ? x->shape[d] - shift : -shift;
    }
    return array_named(array_bent(x, x->shape, back, BEND_WRAP, NULL), x->names);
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
    int64_t shape[CV_MAX_DIMS] = {0}, shifts[CV_MAX_DIMS] = {0};
    for (int d = 0; x && d < x->ndim; d++) {
        shifts[d] = -max64(before[d], 0);
        x = crop(&shape[d], x, d, before[d], after[d], mode);
    }
    if (!x || !shape_check(shape, x->ndim, x->dtype))
        return NULL;
    if (mode == CV_PAD_CONSTANT && !value)
        value = weak_bool(false);
    cv_array *padded = NULL;
    if (array_size(x) == 0)
        padded = array_full(shape, x->ndim, value ? value : weak_int(0), x->dtype, CV_ROW_MAJOR,
                            x->device);
    else if (array_size(x) == shape_size(shape, x->ndim))
        padded = array_clone(x, CV_ROW_MAJOR);
    else if (mode != CV_PAD_CONSTANT)
        padded = array_bent(x, shape, shifts,
                            mode == CV_PAD_EDGE   ? BEND_CLAMP
                            : mode == CV_PAD_WRAP ? BEND_WRAP
                                                  : BEND_REFLECT,
                            NULL);
    else if ((value = array_source(value, x->dtype, x->device)))
        padded = array_bent(x, shape, shifts, BEND_CLAMP, value);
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
