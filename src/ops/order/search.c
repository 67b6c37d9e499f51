/* Searching what is sorted. */
#include "ops/ops.h"
#include "ops/order/order.h"

#include <string.h>

static key_rows key_rows_of(const cv_array *packed) {
    return (key_rows){array_data(packed), shape_size(packed->shape, packed->ndim - 1),
                      packed->shape[packed->ndim - 1], packed->dtype, false};
}

static cv_array *search(const cv_array *sorted, const cv_array *values, bool right,
                        int64_t origin) {
    cv_dtype dtype;
    device *where;
    if (!sorted || !values ||
        !operands_agree(&dtype, &where, (const cv_array *[]){sorted, values}, 2))
        return NULL;
    sorted = array_packed(array_cast(sorted, dtype), CV_ROW_MAJOR);
    values = array_packed(array_operand(values, dtype, where), CV_ROW_MAJOR);
    cv_array *result = sorted && values ? array_rows_like(values, CV_INT64) : NULL;
    if (!result || array_size(result) == 0)
        return result;
    const key_rows rows = key_rows_of(sorted);
    const searching work = {.rows = rows,
                            .values = array_data(values),
                            .queries = array_size(values) / rows.count,
                            .right = right,
                            .positions = (int64_t *)array_data(result),
                            .origin = origin};
    return device_submit(where, &(command){COMMAND_SEARCH, .search = &work}) ? result : NULL;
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
