/* The runs of equal values that a sort leaves: unique, isin and mode. */
#include "ops/ops.h"
#include "ops/order.h"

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
    return apply2(OP_logical_or, apply2(OP_ne, sorted, array_roll_pending(sorted, shifts)),
                  apply2(OP_eq, places, weak_int(0)));
}

/* Sorts all of x into a vector. `order` may be NULL. */
static cv_array *sort_all(cv_array **order, const cv_array *x) {
    cv_array *sorted = NULL;
    x = array_ravel(array_argument(x, "x"));
    if (!x || !dtype_is_complex(x->dtype))
        return array_sort(&sorted, order, x, 0, false, 0) ? sorted : NULL;
    const cv_array *by_imag = array_argsort(apply1(OP_imag, x), 0, false);
    const cv_array *by_real = array_argsort(apply1(OP_real, array_take(x, 0, by_imag)), 0, false);
    cv_array *by_both = array_stored(array_take(by_imag, 0, by_real));
    if (order)
        *order = by_both;
    return array_stored(array_take(x, 0, by_both));
}

static cv_array *run_starts(const cv_array *sorted) {
    if (!sorted)
        return NULL;
    const cv_dtype dtype = counter_dtype(sorted->shape[0] + 1);
    return array_compact(array_positions(sorted, 1, 0, dtype), run_heads(sorted));
}

static cv_array *run_lengths(const cv_array *starts, const cv_array *sorted) {
    if (!starts)
        return NULL;
    const temporaries_mark mark = temporaries_now();
    const cv_array *ends = array_pad(starts, (int64_t[]){0}, (int64_t[]){1}, CV_PAD_CONSTANT,
                                     weak_int(sorted->shape[0]));
    return temporaries_release(mark,
                               array_stored(array_cast(array_differences(ends, 0), CV_INT64)));
}

/* For each sorted element, the number of its run, from 1. */
static cv_array *run_numbers(const cv_array *sorted) {
    return sorted ? array_cumsum(array_cast(run_heads(sorted), counter_dtype(sorted->shape[0])), 0)
                  : NULL;
}

/* Those numbers, in the places that x's elements had before the sort. */
static cv_array *numbers_unsorted(const cv_array *x, const cv_array *numbers, const cv_array *order,
                                  int32_t origin) {
    const cv_array *placed = numbers ? array_new_like(numbers, CV_INT64) : NULL;
    if (!placed ||
        !array_scatter(placed, order, apply2(OP_add, numbers, weak_int(origin - 1)), false))
        return NULL;
    return array_named(array_reshape(placed, x->shape, x->ndim), x->names);
}

cv_status cv_unique(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    const cv_array *sorted = sort_all(NULL, x);
    return call_return(result, array_compact(sorted, run_heads(sorted)));
}

cv_status cv_unique_counts(cv_array **values, cv_array **counts, const cv_array *x) {
    call_begin(__func__);
    const temporaries_mark mark = temporaries_now();
    const cv_array *sorted = temporaries_release(mark, sort_all(NULL, x));
    const cv_array *starts = run_starts(sorted);
    const cv_array *results[] = {array_stored(array_take(sorted, 0, starts)),
                                 run_lengths(starts, sorted)};
    return call_return_all((cv_array **[]){values, counts}, results, 2);
}

cv_status cv_unique_all(cv_array **values, cv_array **positions, cv_array **inverse,
                        cv_array **counts, const cv_array *x, int32_t origin) {
    call_begin(__func__);
    if (!origin_check(origin))
        return call_end();
    const temporaries_mark mark = temporaries_now();
    cv_array *order = NULL;
    const cv_array *sorted = sort_all(&order, x);
    temporaries_keep(mark, (const cv_array *[]){sorted, order}, 2);
    const cv_array *starts = run_starts(sorted), *lengths = run_lengths(starts, sorted);
    const cv_array *distinct = array_stored(array_take(sorted, 0, starts));
    const cv_array *firsts =
        array_stored(apply2(OP_add, array_take(order, 0, starts), weak_int(origin)));
    /* The largest result comes last, and finds room where the others' scratch was. */
    temporaries_keep(mark, (const cv_array *[]){distinct, firsts, lengths, order, sorted}, 5);
    const cv_array *numbers = run_numbers(sorted);
    temporaries_keep(mark, (const cv_array *[]){distinct, firsts, lengths, order, numbers}, 5);
    const cv_array *results[] = {distinct, firsts, numbers_unsorted(x, numbers, order, origin),
                                 lengths};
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
    if (!require(x, "x") || !require(members, "members") ||
        !operands_agree(&dtype, &where, (const cv_array *[]){x, members}, 2))
        return call_end();
    members = array_named(array_ravel(array_operand(members, dtype, where)), NULL);
    const cv_array *found = membership(array_operand(x, dtype, where), members);
    return call_return(result, invert ? apply1(OP_logical_not, found) : found);
}

/* ---- mode ---- */

/* The first value of the longest run along the last axis, which stays with extent 1. */
static cv_array *longest_run(const cv_array *sorted) {
    if (!sorted)
        return NULL;
    const int last = sorted->ndim - 1;
    const cv_array *places =
        array_positions(sorted, axis_bit(last), 0, counter_dtype(sorted->shape[last]));
    const cv_array *starts =
        array_scan(OP_maximum, apply3(OP_where, run_heads(sorted), places, weak_int(0)), last);
    cv_array *end = NULL;
    array_reduce_at(&end, OP_maximum, apply2(OP_sub, places, starts), places, axis_bit(last));
    return array_stored(array_take_along(sorted, last, end));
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
    const int last = x->ndim - 1;
    const cv_array *sorted = array_sorted(array_movedim(x, along, last), last, false);
    const cv_array *value = array_named(array_rows_back(longest_run(sorted), along), x->names);
    const uint32_t dropped = keepdim ? 0 : axis_bit(along);
    const cv_array *results[] = {array_drop_axes(value, dropped),
                                 array_drop_axes(last_position(x, value, along, origin), dropped)};
    return call_return_all((cv_array **[]){values, positions}, results, 2);
}
