/* Uninitialised and constant arrays, grids and labels. */
#include "ops/formula.h"

#include <inttypes.h>

cv_array *array_full(const int64_t *shape, int64_t ndim, const cv_array *value, cv_dtype dtype,
                     cv_order order, device *where) {
    if (!value || !where || !shape_check(shape, ndim, dtype))
        return NULL;
    return array_clone(array_expand(array_source(value, dtype, where), shape, (int)ndim), order);
}

cv_status cv_empty(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                   cv_order order, cv_device id) {
    call_begin(__func__);
    device *where = device_get(id);
    bool valid = where && dtype_choose(&dtype, default_dtype) && order_check(order);
    return call_return(result, valid ? array_new(shape, ndim, dtype, order, where) : NULL);
}

static cv_array *empty_strided(const int64_t *shape, int64_t ndim, const int64_t *strides,
                               cv_dtype dtype, device *where) {
    if (!where || !dtype_choose(&dtype, default_dtype) || !shape_check(shape, ndim, dtype) ||
        !list_check(strides, ndim, CV_MAX_DIMS, "strides") ||
        !strides_check(shape, strides, (int)ndim, dtype))
        return NULL;
    int64_t span = 1;
    for (int d = 0; d < ndim; d++) {
        if (strides[d] < 0) {
            fail(CV_INVALID_ARGUMENT, "the stride %" PRId64 " is negative", strides[d]);
            return NULL;
        }
        span += (shape[d] - 1) * strides[d];
    }
    span = shape_size(shape, (int)ndim) > 0 ? span : 0;
    cv_array *view = view_without_axes(array_new(&span, 1, dtype, CV_ROW_MAJOR, where));
    for (int d = 0; d < ndim; d++)
        view_add_axis(view, shape[d], strides[d], 0);
    return view;
}

cv_status cv_empty_strided(cv_array **result, const int64_t *shape, int64_t ndim,
                           const int64_t *strides, cv_dtype dtype, cv_device id) {
    call_begin(__func__);
    return call_return(result, empty_strided(shape, ndim, strides, dtype, device_get(id)));
}

static cv_array *full(const int64_t *shape, int64_t ndim, const cv_array *value, cv_dtype dtype,
                      cv_order order, cv_device id) {
    if (dtype == CV_DTYPE_AUTO && value && array_is_weak(value) && dtype_is_inexact(value->dtype))
        dtype = dtype_is_complex(value->dtype) ? dtype_complex(default_dtype) : default_dtype;
    if (!value || !dtype_choose(&dtype, value->dtype) || !order_check(order))
        return NULL;
    return array_full(shape, ndim, value, dtype, order, device_get(id));
}

cv_status cv_zeros(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                   cv_order order, cv_device id) {
    call_begin(__func__);
    return call_return(result, full(shape, ndim, weak_float(0), dtype, order, id));
}

cv_status cv_ones(cv_array **result, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                  cv_order order, cv_device id) {
    call_begin(__func__);
    return call_return(result, full(shape, ndim, weak_float(1), dtype, order, id));
}

cv_status cv_full(cv_array **result, const int64_t *shape, int64_t ndim, const cv_array *value,
                  cv_dtype dtype, cv_order order, cv_device id) {
    call_begin(__func__);
    return call_return(result,
                       full(shape, ndim, scalar_argument(value, "value"), dtype, order, id));
}

cv_status cv_empty_like(cv_array **result, const cv_array *x, cv_dtype dtype) {
    call_begin(__func__);
    if (!(x = array_argument(x, "x")) || !dtype_choose(&dtype, x->dtype))
        return call_end();
    cv_array *empty = array_new(x->shape, x->ndim, dtype, CV_ROW_MAJOR, x->device);
    return call_return(result, array_named(empty, x->names));
}

static cv_array *full_like(const cv_array *x, const cv_array *value, cv_dtype dtype) {
    if (!(x = array_argument(x, "x")) || !dtype_choose(&dtype, x->dtype))
        return NULL;
    return array_named(array_full(x->shape, x->ndim, value, dtype, CV_ROW_MAJOR, x->device),
                       x->names);
}

cv_status cv_zeros_like(cv_array **result, const cv_array *x, cv_dtype dtype) {
    call_begin(__func__);
    return call_return(result, full_like(x, weak_float(0), dtype));
}

cv_status cv_ones_like(cv_array **result, const cv_array *x, cv_dtype dtype) {
    call_begin(__func__);
    return call_return(result, full_like(x, weak_float(1), dtype));
}

cv_status cv_full_like(cv_array **result, const cv_array *x, const cv_array *value,
                       cv_dtype dtype) {
    call_begin(__func__);
    return call_return(result, full_like(x, scalar_argument(value, "value"), dtype));
}

static bool grids_make(const cv_array **grids, const cv_array *const *vectors, int count,
                       bool cartesian) {
    int64_t shape[CV_MAX_DIMS];
    int axes[CV_MAX_DIMS];
    for (int i = 0; i < count; i++) {
        if (!array_of_ndim(vectors[i], "each vector", 1))
            return false;
        axes[i] = cartesian && count > 1 && i < 2 ? 1 - i : i;
        shape[axes[i]] = vectors[i]->shape[0];
    }
    for (int i = 0; i < count && shape_check(shape, count, vectors[i]->dtype); i++) {
        cv_array *grid = view_without_axes(vectors[i]);
        for (int d = 0; d < count; d++)
            view_add_axis(grid, shape[d], d == axes[i] ? vectors[i]->strides[0] : 0, 0);
        grids[i] = grid;
    }
    return !call_failed();
}

cv_status cv_meshgrid(cv_array **results, const cv_array *const *vectors, int64_t count,
                      bool cartesian) {
    call_begin(__func__);
    const cv_array *grids[CV_MAX_DIMS];
    if (!list_check(vectors, count, CV_MAX_DIMS, "vectors") ||
        !grids_make(grids, vectors, (int)count, cartesian))
        return call_end();
    return call_return_list(results, grids, count);
}

/* Checks the labels, and finds the number of classes if that is -1. */
static bool classes_check(int64_t *classes, const cv_array *labels, int32_t origin) {
    if (*classes < -1)
        return fail(CV_INVALID_ARGUMENT, "there cannot be %" PRId64 " classes", *classes);
    if (array_size(labels) == 0)
        return *classes >= 0 || fail(CV_INVALID_ARGUMENT, "no labels give no number of classes");
    if (*classes >= 0 && recording_now())
        return positions_require(labels,
                                 formula("l < o | l >= e", labels, weak_int(origin),
                                         weak_uint((uint64_t)*classes + (uint64_t)origin)),
                                 (position_range){*classes, origin}, "label");
    scalar lowest, highest;
    if (!array_item(&lowest, array_reduce(OP_minimum, labels, all_axes(labels->ndim)), CV_INT64) ||
        !array_item(&highest, array_reduce(OP_maximum, labels, all_axes(labels->ndim)), CV_INT64))
        return false;
    if (lowest.i64 < origin)
        return fail(CV_INDEX_ERROR, "label %" PRId64 " is below %d", lowest.i64, (int)origin);
    if (*classes == -1)
        *classes = min64(highest.i64, INT64_MAX - 1) + 1 - origin;
    return (highest.i64 >= origin && highest.i64 - origin < *classes) ||
           fail(CV_INDEX_ERROR, "label %" PRIu64 " is out of range for %" PRId64 " classes",
                highest.u64, *classes);
}

static cv_array *one_hot(const cv_array *labels, int64_t classes, cv_dtype dtype, int32_t origin) {
    if (!array_integer_only(labels, "labels") || !dtype_choose(&dtype, CV_INT64) ||
        !origin_check(origin) || !classes_check(&classes, labels, origin))
        return NULL;
    cv_dtype counted_in = counter_dtype(classes);
    cv_array *spread = array_insert_axis(labels, labels->ndim, classes);
    cv_array *each =
        spread ? array_positions(spread, axis_bit(labels->ndim), origin, counted_in) : NULL;
    return array_cast(apply2(OP_eq, array_cast(spread, counted_in), each), dtype);
}

cv_status cv_one_hot(cv_array **result, const cv_array *labels, int64_t classes, cv_dtype dtype,
                     int32_t origin) {
    call_begin(__func__);
    return call_return(result, one_hot(array_argument(labels, "labels"), classes, dtype, origin));
}

cv_status cv_default_dtype(cv_dtype *dtype) {
    call_begin(__func__);
    if (require(dtype, "dtype"))
        *dtype = default_dtype;
    return call_end();
}

cv_status cv_set_default_dtype(cv_dtype dtype) {
    call_begin(__func__);
    if (dtype_check(dtype) && dtype_kind(dtype) != CV_KIND_FLOAT)
        fail(CV_TYPE_ERROR, "the default type must be a real float type, not %s",
             dtype_name(dtype));
    if (!call_failed() && recording_allows("changing a setting"))
        default_dtype = dtype;
    return call_end();
}
