/* Sorting, and searching what is sorted. */
#include "ops/ops.h"
#include "ops/order.h"

#include <string.h>

static key_rows key_rows_of(const cv_array *packed) {
    return (key_rows){array_data(packed), shape_size(packed->shape, packed->ndim - 1),
                      packed->shape[packed->ndim - 1], packed->dtype, false};
}

static cv_array *rows_like(const cv_array *x, cv_dtype dtype) {
    return array_named(array_new(x->shape, x->ndim, dtype, CV_ROW_MAJOR, x->device), x->names);
}

typedef struct sort_options {
    bool values, positions; /* which results are wanted */
    bool descending;
    bool whole; /* all of the array is one row */
    int64_t origin;
} sort_options;

/* A packed copy of x, at the start of the memory of an int64 array of its shape. */
static cv_array *packed_within(const cv_array *order, const cv_array *x) {
    cv_array *room = array_view(order);
    if (!room)
        return NULL;
    room->dtype = x->dtype;
    return array_assign(room, x, NULL) ? room : NULL;
}

static picks sort_rows(const cv_array *x, const void *options) {
    const sort_options *how = options;
    const int64_t size = array_size(x), length = how->whole ? size : x->shape[x->ndim - 1];
    const bool narrow = dtype_size(x->dtype) == 1;
    const bool copied = !x->storage || array_is_pending(x) || !array_is_contiguous(x, CV_ROW_MAJOR);
    const bool within = !how->values && copied && !narrow && length > LONG_SORT;
    picks found = {NULL, how->positions ? rows_like(x, CV_INT64) : NULL};
    cv_array *packed = within ? packed_within(found.positions, x) : array_packed(x, CV_ROW_MAJOR);
    if (!packed || call_failed())
        return (picks){0};
    /* A copy that packing made is ours to sort in place. */
    const bool ours = !x->storage || packed->storage != x->storage;
    cv_array *sorted = !within && !narrow && ours ? packed : NULL;
    if (how->values)
        found.values = sorted = sorted ? sorted : rows_like(x, x->dtype);
    if (size > 0 && !call_failed()) {
        const sorting work = {
            {array_data(packed), size / length, length, x->dtype, how->descending},
            sorted ? array_data(sorted) : NULL,
            how->positions ? (int64_t *)array_data(found.positions) : NULL,
            how->origin};
        counter_add(CV_COUNTER_LAUNCHES, 1);
        if (x->device->backend->sort(x->device, &work))
            device_scratch_release(); /* it is large, and the caller may have more to do */
    }
    return call_failed() ? (picks){0} : found;
}

/* Positions are large beside a narrow type. They may not be held twice, nor beside a copy of x. */
static int64_t sort_parts(const cv_array *x, int axis) {
    const int64_t size = dtype_size(x->dtype);
    const bool in_order = axis == x->ndim - 1 && array_is_contiguous(x, CV_ROW_MAJOR);
    /* A part's results are held beside the whole, so two parts would take more than one. */
    const bool two_rows = array_size(x) == 2 * x->shape[axis];
    return size == 8 || (in_order && (size != 2 || two_rows)) ? 1 : 2 + 4 / size;
}

bool array_sort(cv_array **values, cv_array **positions, const cv_array *x, int axis,
                bool descending, int64_t origin) {
    if (!x)
        return false;
    const sort_options how = {values != NULL, positions != NULL, descending, false, origin};
    const picks found = picks_along(x, axis, sort_rows, &how, positions ? sort_parts(x, axis) : 1);
    if (values)
        *values = found.values;
    if (positions)
        *positions = found.positions;
    return !call_failed();
}

static cv_array *sort_all(const cv_array *x, bool values) {
    if (!x)
        return NULL;
    const temporaries_mark mark = temporaries_now();
    const picks found = sort_rows(x, &(sort_options){values, !values, .whole = true});
    return temporaries_release(mark, array_ravel(values ? found.values : found.positions));
}

cv_array *array_sorted_all(const cv_array *x) { return sort_all(x, true); }

cv_array *array_argsort_all(const cv_array *x) { return sort_all(x, false); }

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
    const key_rows rows = key_rows_of(sorted);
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
