/* Sorting along an axis, within a bound on scratch memory. */
#include "ops/ops.h"
#include "ops/order/order.h"

cv_array *array_rows_like(const cv_array *x, cv_dtype dtype) {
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

static bool sort_launch(device *where, const sorting *work) {
    return device_submit(where, &(command){COMMAND_SORT, .sort = work});
}

/* Whether packing x made a copy that may be sorted in place. */
static bool sorts_in_place(const cv_array *packed, const cv_array *x) {
    return dtype_size(x->dtype) > 1 && (!x->storage || packed->storage != x->storage);
}

static picks sort_rows(const cv_array *x, const void *options) {
    const sort_options *how = options;
    const int64_t size = array_size(x), length = how->whole ? size : x->shape[x->ndim - 1];
    const bool passes = dtype_size(x->dtype) > 1 && length > LONG_SORT;
    const bool copied = !x->storage || array_is_pending(x) || !array_is_contiguous(x, CV_ROW_MAJOR);
    const bool within = !how->values && copied && passes;
    picks found = {NULL, how->positions ? array_rows_like(x, CV_INT64) : NULL};
    cv_array *packed = within ? packed_within(found.positions, x) : array_packed(x, CV_ROW_MAJOR);
    if (!packed || call_failed())
        return (picks){0};
    cv_array *sorted = !within && sorts_in_place(packed, x) ? packed : NULL;
    if (how->values)
        found.values = sorted = sorted ? sorted : array_rows_like(x, x->dtype);
    /* A two-byte type would hold three times itself between its passes. */
    const bool widens =
        how->positions && passes && dtype_size(x->dtype) == 2 && sort_position_size(length) == 4;
    const cv_array *narrow = widens ? array_rows_like(x, CV_UINT32) : NULL;
    if (size > 0 && !call_failed()) {
        const sorting work = {
            .rows = {array_data(packed), size / length, length, x->dtype, how->descending},
            .values = sorted ? array_data(sorted) : NULL,
            .positions = how->positions ? (int64_t *)array_data(found.positions) : NULL,
            .origin = how->origin,
            .narrow = narrow ? (uint32_t *)array_data(narrow) : NULL};
        if (sort_launch(x->device, &work) && narrow)
            array_assign(found.positions,
                         apply2(OP_add, array_cast(narrow, CV_INT64), weak_int(how->origin)), NULL);
    }
    return call_failed() ? (picks){0} : found;
}

/* ---- A few long rows of a narrow type ---- */

enum { FEW_ROWS = 7 };
_Static_assert(LEAST_DIVIDED / FEW_ROWS > LONG_SORT, "only long rows can be written with a stride");

bool has_few_narrow_rows(const cv_array *x, int axis) {
    const int64_t length = x->shape[axis], size = array_size(x);
    /* One row of two bytes needs the room of all of its positions. */
    return dtype_size(x->dtype) <= 2 && size >= LEAST_DIVIDED &&
           size >= dtype_size(x->dtype) * length && size <= FEW_ROWS * length;
}

static const cv_array *row_at(const cv_array *x, int axis, int64_t row) {
    for (int d = 0; x && d < x->ndim; d++) {
        const int64_t extent = x->shape[d];
        if (d != axis && extent > 1) {
            x = array_narrow(x, d, row % extent, 1);
            row /= extent;
        }
    }
    return x;
}

static void sort_row_into(const cv_array *values, const cv_array *positions, const cv_array *row,
                          int axis, const sort_options *how) {
    cv_array *packed = array_packed(row, CV_ROW_MAJOR), *sorted = NULL;
    if (packed && values)
        sorted = sorts_in_place(packed, row) ? packed : array_rows_like(row, row->dtype);
    if (!packed || !positions || call_failed())
        return;
    const sorting work = {
        .rows = {array_data(packed), 1, row->shape[axis], row->dtype, how->descending},
        .values = sorted ? array_data(sorted) : NULL,
        .positions = (int64_t *)array_data(positions),
        .origin = how->origin,
        .kept = positions->shape[axis],
        .stride = positions->strides[axis]};
    if (sort_launch(row->device, &work) && sorted)
        array_assign(values, array_narrow(sorted, axis, 0, work.kept), NULL);
}

picks sort_row_by_row(const cv_array *x, int axis, int64_t k, bool values, bool descending,
                      int64_t origin) {
    const sort_options how = {.descending = descending, .origin = origin};
    cv_array kept = *x;
    kept.shape[axis] = k;
    const picks all = {values ? array_rows_like(&kept, x->dtype) : NULL,
                       array_rows_like(&kept, CV_INT64)};
    const temporaries_mark mark = temporaries_now();
    for (int64_t row = 0; row < array_size(x) / x->shape[axis] && !call_failed(); row++) {
        sort_row_into(row_at(all.values, axis, row), row_at(all.positions, axis, row),
                      row_at(x, axis, row), axis, &how);
        temporaries_release(mark, NULL);
    }
    return call_failed() ? (picks){0} : all;
}

/* ---- Any axis ---- */

static picks sort_along(const cv_array *x, int axis, const sort_options *how) {
    const int64_t size = dtype_size(x->dtype);
    const bool in_order = axis == x->ndim - 1 && array_is_contiguous(x, CV_ROW_MAJOR);
    /* The CPU sorts short rows in passes too, through scratch. */
    const bool held = size == 2 && x->shape[axis] <= LONG_SORT && !device_is_gpu(x->device);
    if (!how->positions || size == 8 || (in_order && !held))
        return picks_along(x, axis, sort_rows, how, 1);
    /* Positions are large beside a narrow type. They may not be held twice, nor beside a copy of x.
     */
    if (has_few_narrow_rows(x, axis))
        return sort_row_by_row(x, axis, x->shape[axis], how->values, how->descending, how->origin);
    return picks_along(x, axis, sort_rows, how, 2 + 4 / size);
}

bool array_sort(cv_array **values, cv_array **positions, const cv_array *x, int axis,
                bool descending, int64_t origin) {
    if (!x)
        return false;
    const bool taped = tape_pause(INPUTS(x));
    const sort_options how = {values && !taped, positions || taped, descending, false, origin};
    picks found = sort_along(x, axis, &how);
    if (taped)
        found.values = picks_retaken(x, axis_bit(axis), found.positions, origin);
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
    sort_checked(values || !positions ? &sorted : NULL, positions ? &order : NULL, x, axis,
                 descending, origin);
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
