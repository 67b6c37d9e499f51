/* Sorting, and searching what is sorted. */
#include "ops/ops.h"
#include "ops/order.h"

#include <string.h>

key_rows key_rows_of(const cv_array *packed, bool descending) {
    return (key_rows){array_data(packed), shape_size(packed->shape, packed->ndim - 1),
                      packed->shape[packed->ndim - 1], packed->dtype, descending};
}

cv_array *array_rows_back(const cv_array *x, int axis) {
    cv_array *moved = x ? array_movedim(x, x->ndim - 1, axis) : NULL;
    if (!moved || array_is_contiguous(moved, CV_ROW_MAJOR))
        return moved;
    return array_clone(moved, CV_ROW_MAJOR);
}

static cv_array *rows_like(const cv_array *x, cv_dtype dtype) {
    return array_named(array_new(x->shape, x->ndim, dtype, CV_ROW_MAJOR, x->device), x->names);
}

bool array_sort(cv_array **values, cv_array **positions, const cv_array *x, int axis,
                bool descending, int64_t origin) {
    cv_array *packed = x ? array_packed(array_movedim(x, axis, x->ndim - 1), CV_ROW_MAJOR) : NULL;
    if (!packed)
        return false;
    /* A copy that packing made is ours to sort in place. */
    cv_array *sorted = packed->storage != x->storage && dtype_size(x->dtype) > 1 ? packed : NULL;
    if (values && !sorted)
        sorted = rows_like(packed, x->dtype);
    const cv_array *order = positions ? rows_like(packed, CV_INT64) : NULL;
    if (call_failed())
        return false;
    if (array_size(x) > 0) {
        const sorting work = {key_rows_of(packed, descending), sorted ? array_data(sorted) : NULL,
                              order ? (int64_t *)array_data(order) : NULL, origin};
        counter_add(CV_COUNTER_LAUNCHES, 1);
        if (!x->device->backend->sort(x->device, &work))
            return false;
        device_scratch_release(); /* it is large, and the caller may have more to do */
    }
    if (values)
        *values = array_rows_back(sorted, axis);
    if (positions)
        *positions = array_rows_back(order, axis);
    return !call_failed();
}

cv_array *array_sorted(const cv_array *x, int axis, bool descending) {
    cv_array *values;
    return array_sort(&values, NULL, x, axis, descending, 0) ? values : NULL;
}

cv_array *array_argsort(const cv_array *x, int axis, bool descending) {
    cv_array *positions;
    return array_sort(NULL, &positions, x, axis, descending, 0) ? positions : NULL;
}

static bool sort_checked(cv_array **values, cv_array **positions, const cv_array *x, int64_t axis,
                         bool descending, int32_t origin) {
    int along;
    x = array_real_only(array_argument(x, "x"));
    return x && axis_check(&along, axis, x->ndim) && origin_check(origin) &&
           array_sort(values, positions, x, along, descending, origin);
}

cv_status cv_sort(cv_array **values, cv_array **positions, const cv_array *x, int64_t axis,
                  bool descending, int32_t origin) {
    call_begin(__func__);
    cv_array *sorted = NULL, *order = NULL;
    sort_checked(&sorted, &order, x, axis, descending, origin);
    return call_return_all((cv_array **[]){values, positions}, (const cv_array *[]){sorted, order},
                           2);
}

cv_status cv_sorted(cv_array **result, const cv_array *x, int64_t axis, bool descending) {
    call_begin(__func__);
    cv_array *sorted = NULL;
    sort_checked(&sorted, NULL, x, axis, descending, 0);
    return call_return(result, sorted);
}

cv_status cv_argsort(cv_array **result, const cv_array *x, int64_t axis, bool descending,
                     int32_t origin) {
    call_begin(__func__);
    cv_array *order = NULL;
    sort_checked(NULL, &order, x, axis, descending, origin);
    return call_return(result, order);
}

/* ---- Searching ---- */

static cv_array *search(const cv_array *sorted, const cv_array *values, bool right,
                        int64_t origin) {
    cv_dtype dtype;
    device *where;
    if (!sorted || !values ||
        !operands_agree(&dtype, &where, (const cv_array *[]){sorted, values}, 2))
        return NULL;
    sorted = array_packed(array_cast(sorted, dtype), CV_ROW_MAJOR);
    values = array_packed(array_operand(values, dtype, where), CV_ROW_MAJOR);
    cv_array *result = sorted && values ? rows_like(values, CV_INT64) : NULL;
    if (!result || array_size(result) == 0)
        return result;
    const key_rows rows = key_rows_of(sorted, false);
    const searching work = {.rows = rows,
                            .values = array_data(values),
                            .queries = array_size(values) / rows.count,
                            .right = right,
                            .positions = (int64_t *)array_data(result),
                            .origin = origin};
    counter_add(CV_COUNTER_LAUNCHES, 1);
    return where->backend->search(where, &work) ? result : NULL;
}

cv_array *array_searchsorted(const cv_array *sorted, const cv_array *values, bool right) {
    return search(sorted, values, right, 0);
}

static bool search_shapes_check(const cv_array *sorted, const cv_array *values) {
    const size_t leading = (size_t)(sorted->ndim - 1) * sizeof *sorted->shape;
    if (sorted->ndim == 1 ||
        (sorted->ndim == values->ndim && memcmp(sorted->shape, values->shape, leading) == 0))
        return true;
    return fail(CV_SHAPE_ERROR, "sorted %s and values %s may differ only in their last axis",
                shape_text(sorted->shape, sorted->ndim).text,
                shape_text(values->shape, values->ndim).text);
}

static const cv_array *apply_sorter(const cv_array *x, const cv_array *sorter, int32_t origin) {
    if (!array_integer_only(sorter, "sorter") ||
        !operands_agree(NULL, NULL, (const cv_array *[]){x, sorter}, 2))
        return NULL;
    if (!array_same_shape(x, sorter)) {
        fail(CV_SHAPE_ERROR, "sorter has the shape %s, but sorted has %s",
             shape_text(sorter->shape, sorter->ndim).text, shape_text(x->shape, x->ndim).text);
        return NULL;
    }
    const int last = x->ndim - 1;
    return array_take_along(x, last, positions_check(sorter, x->shape[last], origin, CV_INT64));
}

cv_status cv_searchsorted(cv_array **result, const cv_array *sorted, const cv_array *values,
                          bool right, const cv_array *sorter, int32_t origin) {
    call_begin(__func__);
    sorted = array_real_only(array_with_axes(sorted, "sorted", 1));
    if (!sorted || !require(values, "values") || !array_real_only(values) ||
        !origin_check(origin) || !search_shapes_check(sorted, values))
        return call_end();
    if (sorter)
        sorted = apply_sorter(sorted, sorter, origin);
    return call_return(result, search(sorted, values, right, origin));
}
