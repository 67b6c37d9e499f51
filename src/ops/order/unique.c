/* The runs of equal values that a sort leaves: unique, isin and mode. */
#include "ops/ops.h"
#include "ops/order/order.h"

/* Whether each element differs from the one before it along the last axis, or is the first. */
static cv_array *run_heads(const cv_array *sorted) {
    if (!sorted)
        return NULL;
    if (array_size(sorted) == 0)
        return array_cast(sorted, CV_BOOL);
    const int last = sorted->ndim - 1;
    int64_t shifts[CV_MAX_DIMS] = {0};
    shifts[last] = 1;
    const cv_array *places =
        array_positions(sorted, axis_bit(last), 0, counter_dtype(sorted->shape[last]));
    return apply2(OP_logical_or, apply2(OP_ne, sorted, array_roll(sorted, shifts)),
                  apply2(OP_eq, places, weak_int(0)));
}

/* Positions in a vector of this length, in the narrowest type that serves. */
static cv_array *positions_narrowed(const cv_array *positions, int64_t length) {
    return array_cast(positions, counter_dtype(length));
}

/* The positions in the flattened x that sort it. */
static cv_array *order_of_all(const cv_array *x) {
    if (!x || !dtype_is_complex(x->dtype))
        return array_argsort_all(x);
    const temporaries_mark mark = temporaries_now();
    const cv_array *by_imag = temporaries_release(
        mark,
        array_stored(positions_narrowed(array_argsort_all(apply1(OP_imag, x)), array_size(x))));
    const cv_array *by_real =
        array_argsort_all(apply1(OP_real, array_take(array_ravel(x), 0, by_imag)));
    temporaries_keep(mark, (const cv_array *[]){by_imag, by_real}, 2);
    return temporaries_release(mark, array_stored(array_take(by_imag, 0, by_real)));
}

static cv_array *taken_from_all(const cv_array *x, const cv_array *order) {
    const temporaries_mark mark = temporaries_now();
    return temporaries_release(mark, array_stored(array_take(array_ravel(x), 0, order)));
}

static cv_array *sorted_vector(const cv_array *x) {
    if (!x || !dtype_is_complex(x->dtype))
        return array_sorted_all(x);
    const temporaries_mark mark = temporaries_now();
    return temporaries_release(mark, taken_from_all(x, order_of_all(x)));
}

static cv_array *run_starts(const cv_array *heads) {
    if (!heads)
        return NULL;
    return array_compact(array_positions(heads, 1, 0, counter_dtype(heads->shape[0] + 1)), heads);
}

/* Pending, for runs that fill a vector of this length. */
static cv_array *run_lengths(const cv_array *starts, int64_t length) {
    if (!starts || array_size(starts) == 0)
        return array_cast(starts, CV_INT64);
    const cv_array *next = array_roll(starts, (int64_t[]){-1});
    const cv_array *ends = apply3(OP_where, next, next, weak_int(length));
    return array_cast(apply2(OP_sub, ends, starts), CV_INT64);
}

cv_status cv_unique(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    const cv_array *sorted = sorted_vector(array_argument(x, "x"));
    return call_return(result, array_compact(sorted, run_heads(sorted)));
}

cv_status cv_unique_counts(cv_array **values, cv_array **counts, const cv_array *x) {
    call_begin(__func__);
    const temporaries_mark mark = temporaries_now();
    const cv_array *sorted = sorted_vector(array_argument(x, "x"));
    const int64_t length = sorted ? sorted->shape[0] : 0;
    const cv_array *starts = run_starts(run_heads(sorted));
    const cv_array *distinct = array_stored(array_take(sorted, 0, starts));
    temporaries_keep(mark, (const cv_array *[]){distinct, starts}, 2);
    const cv_array *results[] = {distinct,
                                 counts ? array_stored(run_lengths(starts, length)) : NULL};
    return call_return_all((cv_array **[]){values, counts}, results, 2);
}

/* The number of each sorted element's run, in the place that it had before the sort. */
static cv_array *inverse_by_order(const cv_array *heads, const cv_array *order, int32_t origin) {
    const cv_array *numbers =
        heads && order ? array_cumsum(array_cast(heads, order->dtype), 0) : NULL;
    cv_array *inverse = array_new_like(numbers, CV_INT64);
    return inverse && array_scatter(inverse, order, apply2(OP_add, numbers, weak_int(origin - 1)),
                                    false)
               ? inverse
               : NULL;
}

/* The same with no order to hold. A search takes all NaN for one, but they are the last of the
 * distinct values, in the order in which they occur. */
static cv_array *inverse_by_search(const cv_array *x, const cv_array *distinct, int32_t origin) {
    x = array_ravel(x);
    cv_array *inverse = array_searchsorted(distinct, x, false);
    if (inverse && dtype_is_inexact(x->dtype)) {
        const cv_array *places = run_starts(apply1(OP_isnan, x));
        if (places)
            array_scatter(
                inverse, places,
                array_positions(places, 1, distinct->shape[0] - places->shape[0], CV_INT64), false);
    }
    if (inverse && origin != 0)
        array_assign(inverse, apply2(OP_add, inverse, weak_int(origin)), NULL);
    return call_failed() ? NULL : inverse;
}

/* Each step lets go of what the later ones do not need, and the inverse takes the room of the
 * sort's positions. The first positions and the counts stay pending, at half their size, as hosts
 * drop those that were not asked for. */
cv_status cv_unique_all(cv_array **values, cv_array **positions, cv_array **inverse,
                        cv_array **counts, const cv_array *x, int32_t origin) {
    call_begin(__func__);
    if (!origin_check(origin) || !(x = array_stored(array_argument(x, "x"))))
        return call_end();
    const int64_t length = array_size(x);
    const temporaries_mark mark = temporaries_now();
    const cv_array *order = order_of_all(x), *sorted = taken_from_all(x, order);
    const cv_array *heads = array_stored(run_heads(sorted));
    const cv_array *distinct = array_compact(sorted, heads), *numbers = NULL;
    temporaries_keep(mark, (const cv_array *[]){distinct, heads, order}, 3);
    const bool searches = dtype_size(x->dtype) < dtype_size(counter_dtype(length));
    order = positions_narrowed(order, length);
    if (inverse && !searches) {
        order = array_stored(order);
        temporaries_keep(mark, (const cv_array *[]){distinct, heads, order}, 3);
        numbers = inverse_by_order(heads, order, origin);
        temporaries_keep(mark, (const cv_array *[]){distinct, heads, order, numbers}, 4);
    }
    const cv_array *firsts = array_compact(order, heads);
    temporaries_keep(mark, (const cv_array *[]){distinct, heads, firsts, numbers}, 4);
    const cv_array *starts = run_starts(heads);
    temporaries_keep(mark, (const cv_array *[]){distinct, starts, firsts, numbers}, 4);
    if (inverse && searches)
        numbers = inverse_by_search(x, distinct, origin);
    const cv_array *results[] = {distinct,
                                 apply2(OP_add, array_cast(firsts, CV_INT64), weak_int(origin)),
                                 array_named(array_reshape(numbers, x->shape, x->ndim), x->names),
                                 run_lengths(starts, length)};
    return call_return_all((cv_array **[]){values, positions, inverse, counts}, results, 4);
}

/* ---- isin ---- */

/* Up to here, comparing with every member is faster than a sort and a search. */
enum { FEW_MEMBERS = 8 };

static cv_array *membership(const cv_array *x, const cv_array *members) {
    if (!x || !members)
        return NULL;
    const int64_t count = members->shape[0];
    if (count <= FEW_MEMBERS || dtype_is_complex(x->dtype)) {
        const cv_array *pairs = apply2(OP_eq, array_insert_axis(array_ravel(x), 1, 1), members);
        const cv_array *found = array_reduce(OP_logical_or, pairs, axis_bit(1));
        return array_named(array_reshape(found, x->shape, x->ndim), x->names);
    }
    const cv_array *sorted = array_sorted(members, 0, false);
    const cv_array *places =
        apply2(OP_minimum, array_searchsorted(sorted, x, false), weak_int(count - 1));
    return apply2(OP_eq, x, array_gather(array_packed(sorted, CV_ROW_MAJOR), places));
}

cv_status cv_isin(cv_array **result, const cv_array *x, const cv_array *members, bool invert) {
    call_begin(__func__);
    cv_dtype dtype;
    device *where;
    if (!array_require(x, "x") || !array_require(members, "members") ||
        !operands_agree(&dtype, &where, (const cv_array *[]){x, members}, 2))
        return call_end();
    members = array_named(array_ravel(array_operand(members, dtype, where)), NULL);
    const cv_array *found = membership(array_operand(x, dtype, where), members);
    return call_return(result, invert ? apply1(OP_logical_not, found) : found);
}

/* ---- mode ---- */

/* Finding the runs takes a position for each element, which is much beside a narrow type. So that
 * goes in parts: of each row if it is long, else of the rows. */
enum { MODE_PARTS = 8 };

static bool is_narrow(const cv_array *x) { return dtype_size(x->dtype) < 4; }

/* Where the first of the longest runs along the last axis ends. The axis stays, with extent 1. */
static cv_array *longest_run_end(const cv_array *heads, int64_t step) {
    const int last = heads->ndim - 1;
    const int64_t length = heads->shape[last];
    const temporaries_mark mark = temporaries_now();
    const cv_array *longest = NULL, *end = NULL, *open = weak_int(0);
    for (int64_t first = 0; first < length && !call_failed(); first += step) {
        const int64_t count = min64(step, length - first);
        const cv_array *part = array_narrow(heads, last, first, count);
        const cv_array *places =
            array_positions(part, axis_bit(last), first, counter_dtype(length));
        const cv_array *starts = array_scan(OP_maximum, apply3(OP_where, part, places, open), last);
        cv_array *own_end = NULL;
        const cv_array *own = array_reduce_at(&own_end, OP_maximum, apply2(OP_sub, places, starts),
                                              places, axis_bit(last));
        if (!own || !arrays_evaluate((const cv_array *[]){own, own_end}, 2))
            return NULL;
        end = end ? array_stored(apply3(OP_where, apply2(OP_gt, own, longest), own_end, end))
                  : own_end;
        if (first + count < length) {
            longest = longest ? array_stored(apply2(OP_maximum, own, longest)) : own;
            open =
                array_stored(array_clone(array_narrow(starts, last, count - 1, 1), CV_ROW_MAJOR));
        }
        temporaries_keep(mark, (const cv_array *[]){longest, end, open}, 3);
    }
    return call_failed() ? NULL : (cv_array *)end;
}

static picks mode_of_rows(const cv_array *rows, const void *options) {
    (void)options;
    const int last = rows->ndim - 1;
    const int64_t length = rows->shape[last];
    const temporaries_mark mark = temporaries_now();
    const cv_array *sorted = temporaries_release(mark, array_sorted(rows, last, false));
    const cv_array *heads = run_heads(sorted);
    if (!heads)
        return (picks){0};
    const bool divided = is_narrow(rows) && length > LONG_SORT;
    const cv_array *end = longest_run_end(heads, divide_up(length, divided ? MODE_PARTS : 1));
    return (picks){array_stored(array_take_along(sorted, last, end)), NULL};
}

static cv_array *last_position(const cv_array *x, const cv_array *value, int axis, int32_t origin) {
    const cv_array *both_nan = apply2(OP_logical_and, apply1(OP_isnan, x), apply1(OP_isnan, value));
    const cv_array *same = apply2(OP_logical_or, apply2(OP_eq, x, value), both_nan);
    const cv_array *places = array_positions(x, axis_bit(axis), origin, CV_INT64);
    return array_reduce(OP_maximum, apply3(OP_where, same, places, weak_int(0)), axis_bit(axis));
}

cv_status cv_mode(cv_array **values, cv_array **positions, const cv_array *x, int64_t axis,
                  bool keepdim, int32_t origin) {
    call_begin(__func__);
    int along;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axis_check(&along, axis, x->ndim) || !origin_check(origin))
        return call_end();
    if (x->shape[along] == 0) {
        fail(CV_SHAPE_ERROR, "shape %s has no elements to take a mode of",
             shape_text(x->shape, x->ndim).text);
        return call_end();
    }
    const int64_t parts = is_narrow(x) && x->shape[along] <= LONG_SORT ? MODE_PARTS : 1;
    const bool taped = tape_pause(INPUTS(x));
    const cv_array *value = picks_along(x, along, mode_of_rows, NULL, parts).values;
    const cv_array *place = positions || taped ? last_position(x, value, along, origin) : NULL;
    if (taped)
        value = picks_retaken(x, axis_bit(along), place, origin);
    const uint32_t dropped = keepdim ? 0 : axis_bit(along);
    return call_return_pair(values, array_drop_axes(value, dropped), positions,
                            array_drop_axes(place, dropped));
}
