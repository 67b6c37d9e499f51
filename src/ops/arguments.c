/* Checks of a caller's arguments. */
#include "ops/ops.h"

#include <inttypes.h>

cv_array *array_argument(const cv_array *x, const char *name) {
    if (!array_require(x, name))
        return NULL;
    return array_is_weak(x) ? array_clone(array_cast(x, x->dtype), CV_ROW_MAJOR) : (cv_array *)x;
}

cv_array *array_with_axes(const cv_array *x, const char *name, int ndim) {
    if (x && x->ndim < ndim) {
        fail(CV_SHAPE_ERROR, "%s needs at least %d %s, but has shape %s", name, ndim,
             ndim == 1 ? "axis" : "axes", shape_text(x->shape, x->ndim).text);
        return NULL;
    }
    return array_argument(x, name);
}

cv_array *array_of_ndim(const cv_array *x, const char *name, int ndim) {
    static const char *const kinds[] = {"a scalar or a 0-d array", "a vector", "a matrix"};
    if (x && x->ndim != ndim) {
        fail(CV_SHAPE_ERROR, "%s must be %s, but has shape %s", name, kinds[ndim],
             shape_text(x->shape, x->ndim).text);
        return NULL;
    }
    return array_require(x, name) ? (cv_array *)x : NULL;
}

cv_array *scalar_argument(const cv_array *x, const char *name) { return array_of_ndim(x, name, 0); }

cv_array *array_real_only(const cv_array *x) {
    if (x && dtype_is_complex(x->dtype)) {
        fail(CV_TYPE_ERROR, "the type must be real, not %s", dtype_name(x->dtype));
        return NULL;
    }
    return (cv_array *)x;
}

cv_array *array_integer_only(const cv_array *x, const char *name) {
    if (x && !dtype_is_integer(x->dtype)) {
        fail(CV_TYPE_ERROR, "%s must have an integer type, not %s", name, dtype_name(x->dtype));
        return NULL;
    }
    return (cv_array *)x;
}

bool array_may_be_lent(const cv_array *x) {
    return recording_allows("borrowing") && tape_allows(x, "borrowing");
}

cv_array *array_source(const cv_array *x, cv_dtype dtype, device *where) {
    if (!x || !where)
        return NULL;
    return array_operand(array_is_weak(x) ? x : array_moved(x, where), dtype, where);
}

bool list_check(const void *list, int64_t count, int64_t limit, const char *name) {
    if (count < 0)
        return fail(CV_INVALID_ARGUMENT, "%s cannot have %" PRId64 " entries", name, count);
    if (count > limit)
        return fail(CV_INVALID_ARGUMENT, "%s has %" PRId64 " entries, past the limit of %" PRId64,
                    name, count, limit);
    return count == 0 || require(list, name);
}

bool arrays_check(const cv_array *const *arrays, int64_t count, const char *name) {
    if (!list_check(arrays, count, INT32_MAX, name))
        return false;
    for (int64_t i = 0; i < count; i++) {
        if (!arrays[i])
            return fail(CV_INVALID_ARGUMENT, "an entry of %s is NULL", name);
        if (!array_require(arrays[i], "an array"))
            return false;
    }
    return true;
}

bool dtype_choose(cv_dtype *dtype, cv_dtype automatic) {
    if (*dtype == CV_DTYPE_AUTO)
        *dtype = automatic;
    return dtype_check(*dtype);
}

bool dtype_inexact_check(cv_dtype dtype) {
    return dtype_is_inexact(dtype) ||
           fail(CV_TYPE_ERROR, "the type must be float or complex, not %s", dtype_name(dtype));
}

bool origin_check(int32_t origin) {
    return origin == 0 || origin == 1 ||
           fail(CV_INVALID_ARGUMENT, "the origin must be 0 or 1, not %" PRId32, origin);
}

bool ndim_check(int64_t ndim) {
    return ndim <= CV_MAX_DIMS ||
           fail(CV_SHAPE_ERROR, "%" PRId64 " axes are past the limit of %d", ndim, CV_MAX_DIMS);
}

bool axis_check(int *result, int64_t axis, int ndim) {
    bool inside = axis >= -ndim && axis < ndim;
    *result = inside ? (int)(axis < 0 ? axis + ndim : axis) : 0;
    if (!inside)
        fail(CV_INDEX_ERROR, "axis %" PRId64 " is out of range for %d %s", axis, ndim,
             ndim == 1 ? "axis" : "axes");
    return inside;
}

bool axes_check(uint32_t *set, const int64_t *axes, int64_t count, int ndim) {
    *set = count == CV_ALL_AXES ? all_axes(ndim) : 0;
    if (count != CV_ALL_AXES && !list_check(axes, count, CV_MAX_DIMS, "axes"))
        return false;
    for (int64_t i = 0; i < count; i++) {
        int axis;
        if (!axis_check(&axis, axes[i], ndim))
            return false;
        if (*set & axis_bit(axis))
            return fail(CV_INVALID_ARGUMENT, "axis %d is listed twice", axis);
        *set |= axis_bit(axis);
    }
    return true;
}

bool strides_check(const int64_t *shape, const int64_t *strides, int ndim, cv_dtype dtype) {
    int64_t span = 1, step = 0;
    bool fits = true;
    for (int d = 0; d < ndim && fits; d++)
        fits = strides[d] != INT64_MIN &&
               multiply_checked(&step, abs64(strides[d]), max64(shape[d], 1)) &&
               add_checked(&span, span, step);
    return (fits && multiply_checked(&span, span, dtype_size(dtype))) ||
           fail(CV_SHAPE_ERROR, "shape %s with strides %s spans more than 2^63 bytes",
                shape_text(shape, ndim).text, shape_text(strides, ndim).text);
}

cv_status call_return_list(cv_array **results, const cv_array *const *arrays, int64_t count) {
    results_hand_over(results, arrays, count);
    return call_end();
}

cv_status call_return_pair(cv_array **first_result, const cv_array *first, cv_array **second_result,
                           const cv_array *second) {
    return call_return_all((cv_array **const[]){first_result, second_result},
                           (const cv_array *const[]){first, second}, 2);
}

cv_array *array_destination(const cv_array *x, const char *name) {
    if (x && array_is_weak(x)) {
        fail(CV_INVALID_ARGUMENT, "%s is a host scalar, which has no memory", name);
        return NULL;
    }
    return array_argument(x, name);
}
