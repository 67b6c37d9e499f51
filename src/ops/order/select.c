/* Elements by their rank: topk, kthvalue and the medians. */
#include "ops/ops.h"
#include "ops/order/order.h"

static cv_status return_picks(cv_array **values, cv_array **positions, picks found,
                              uint32_t dropped) {
    const cv_array *results[] = {array_drop_axes(found.values, dropped),
                                 array_drop_axes(found.positions, dropped)};
    return call_return_all((cv_array **[]){values, positions}, results, 2);
}

/* Row-major, with these axes last. */
static cv_array *pack_along(const cv_array *x, uint32_t axes) {
    int order[CV_MAX_DIMS], placed = 0;
    for (uint32_t listed = 0; listed < 2; listed++)
        for (int d = 0; d < x->ndim; d++)
            if ((axes >> d & 1) == listed)
                order[placed++] = d;
    return array_packed(array_permute(x, order), CV_ROW_MAJOR);
}

/* `work` comes with its rank, rule, direction and origin. The axes stay, with extent 1. */
static picks select_stored(const cv_array *x, uint32_t axes, selection work) {
    cv_array kept = *x;
    for (int d = 0; d < x->ndim; d++)
        if (axes & axis_bit(d))
            kept.shape[d] = 1;
    const cv_array *packed = pack_along(x, axes);
    const picks found = {
        array_named(array_new(kept.shape, x->ndim, x->dtype, CV_ROW_MAJOR, x->device), x->names),
        array_named(array_new(kept.shape, x->ndim, CV_INT64, CV_ROW_MAJOR, x->device), x->names)};
    if (call_failed())
        return (picks){0};
    if (array_size(&kept) == 0)
        return found;
    work.rows = (key_rows){array_data(packed), array_size(&kept), axes_size(x, axes), x->dtype,
                           work.rows.descending};
    work.values = array_data(found.values);
    work.positions = (int64_t *)array_data(found.positions);
    return device_submit(x->device, &(command){COMMAND_SELECT, .select = &work}) ? found
                                                                                 : (picks){0};
}

static picks select_along(const cv_array *x, uint32_t axes, selection work) {
    const bool taped = tape_pause(INPUTS(x));
    picks found = select_stored(x, axes, work);
    if (taped)
        found.values = picks_retaken(x, axes, found.positions, work.origin);
    return found;
}

static bool k_check(int64_t k, int64_t least, int64_t extent) {
    return (k >= least && k <= extent) ||
           fail(CV_INDEX_ERROR, "k is %lld, which is out of range for an axis of %lld elements",
                (long long)k, (long long)extent);
}

cv_status cv_kthvalue(cv_array **values, cv_array **positions, const cv_array *x, int64_t k,
                      int64_t axis, bool keepdim, int32_t origin) {
    call_begin(__func__);
    int along;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axis_check(&along, axis, x->ndim) || !origin_check(origin) ||
        !k_check(k, 1, x->shape[along]))
        return call_end();
    const uint32_t axes = axis_bit(along);
    const picks found = select_along(x, axes, (selection){.rank = k - 1, .origin = origin});
    return return_picks(values, positions, found, keepdim ? 0 : axes);
}

static cv_status median(const char *name, rank_rule rule, cv_array **values, cv_array **positions,
                        const cv_array *x, const int64_t *axes, int64_t count, bool keepdim,
                        int32_t origin) {
    call_begin(name);
    uint32_t set;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axes_check(&set, axes, count, x->ndim) || !origin_check(origin))
        return call_end();
    const int64_t length = axes_size(x, set);
    if (length == 0) {
        fail(CV_SHAPE_ERROR, "shape %s has no elements to take a median of",
             shape_text(x->shape, x->ndim).text);
        return call_end();
    }
    const selection work = {.rank = (length - 1) / 2,
                            .rule = dtype_is_inexact(x->dtype) ? rule : RANK_GIVEN,
                            .origin = origin};
    return return_picks(values, positions, select_along(x, set, work), keepdim ? 0 : set);
}

cv_status cv_median(cv_array **values, cv_array **positions, const cv_array *x, const int64_t *axes,
                    int64_t count, bool keepdim, int32_t origin) {
    return median(__func__, RANK_NAN_WINS, values, positions, x, axes, count, keepdim, origin);
}

cv_status cv_nanmedian(cv_array **values, cv_array **positions, const cv_array *x,
                       const int64_t *axes, int64_t count, bool keepdim, int32_t origin) {
    return median(__func__, RANK_WITHOUT_NAN, values, positions, x, axes, count, keepdim, origin);
}

/* ---- topk ---- */

/* Up to this size one sort costs less than selecting and waiting. */
enum { FEW_ELEMENTS = 1 << 12 };

/* Whether a sort may put a before b. */
static cv_array *may_precede(const cv_array *a, const cv_array *b, bool descending) {
    const cv_array *high = descending ? a : b, *low = descending ? b : a;
    return apply2(OP_logical_or, apply2(OP_ge, high, low), apply1(OP_isnan, high));
}

/* The positions of the first k of each row's sort, in the order in which they occur. */
static cv_array *leading_positions(const cv_array *rows, int64_t k, bool descending) {
    const int last = rows->ndim - 1;
    const selection work = {.rows.descending = descending, .rank = k - 1};
    const temporaries_mark mark = temporaries_now();
    const picks kth = select_along(rows, axis_bit(last), work);
    temporaries_keep(mark, (const cv_array *[]){kth.values, kth.positions}, 2);
    const cv_array *places =
        array_positions(rows, axis_bit(last), 0, counter_dtype(rows->shape[last]));
    const cv_array *chosen = apply3(
        OP_where, apply2(OP_le, places, kth.positions), may_precede(rows, kth.values, descending),
        apply1(OP_logical_not, may_precede(kth.values, rows, descending)));
    cv_array kept = *rows;
    kept.shape[last] = k;
    if (!recording_now())
        return array_reshape(array_compact(places, chosen), kept.shape, kept.ndim);
    /* A compaction waits to learn its size. Here a running count gives each its place. */
    const cv_dtype dtype = counter_dtype(array_size(&kept));
    const cv_array *ranks = array_cumsum(array_cast(array_ravel(chosen), dtype), 0);
    const cv_array *offsets =
        apply3(OP_where, array_ravel(chosen), apply2(OP_sub, ranks, weak_int(1)), weak_int(-1));
    cv_array *packed =
        places ? array_new(kept.shape, kept.ndim, places->dtype, CV_ROW_MAJOR, rows->device) : NULL;
    return packed && array_scatter(packed, array_reshape(offsets, rows->shape, rows->ndim), places,
                                   false)
               ? packed
               : NULL;
}

typedef struct top_options {
    int64_t k;
    bool descending;
    int32_t origin;
} top_options;

/* The same as top_positions(), in one pass. NULL, and no failure, if the device cannot. */
static cv_array *few_top_positions(const cv_array *rows, int64_t k, bool descending) {
    cv_array kept = *rows;
    kept.shape[rows->ndim - 1] = k;
    selection work = {
        .rows = {NULL, array_size(&kept) / k, rows->shape[rows->ndim - 1], rows->dtype, descending},
        .rank = k - 1,
        .leading = true};
    command order = {COMMAND_SELECT, .select = &work};
    const cv_array *packed = k <= MOST_LEADING && device_accepts(rows->device, &order)
                                 ? array_packed(rows, CV_ROW_MAJOR)
                                 : NULL;
    cv_array *positions = packed ? array_rows_like(&kept, CV_INT64) : NULL;
    if (!positions)
        return NULL;
    work.rows.data = array_data(packed);
    work.positions = (int64_t *)array_data(positions);
    return device_submit(rows->device, &order) ? positions : NULL;
}

/* The first k positions of each row's sort, from 0. Until k is most of a row, selecting first takes
 * less memory than sorting it all. */
static cv_array *top_positions(const cv_array *rows, int64_t k, bool descending) {
    const int last = rows->ndim - 1;
    cv_array *few = few_top_positions(rows, k, descending);
    if (few || call_failed())
        return few;
    if (k > rows->shape[last] / 3 * 2)
        return array_narrow(array_argsort(rows, last, descending), last, 0, k);
    const temporaries_mark mark = temporaries_now();
    const cv_array *places = temporaries_release(mark, leading_positions(rows, k, descending));
    cv_array *order = array_argsort(array_take_along(rows, last, places), last, descending);
    return order && array_assign(order, array_take_along(places, last, order), NULL) ? order : NULL;
}

static picks top_of_rows(const cv_array *rows, const void *options) {
    const top_options *how = options;
    const int last = rows->ndim - 1;
    picks top = {0};
    if (how->k == 0 || array_size(rows) <= FEW_ELEMENTS) {
        array_sort(&top.values, &top.positions, how->k ? rows : array_narrow(rows, last, 0, 0),
                   last, how->descending, how->origin);
        return (picks){array_narrow(top.values, last, 0, how->k),
                       array_narrow(top.positions, last, 0, how->k)};
    }
    const temporaries_mark mark = temporaries_now();
    rows = array_stored(rows);
    top.positions = rows ? top_positions(rows, how->k, how->descending) : NULL;
    temporaries_keep(mark, (const cv_array *[]){rows, top.positions}, 2);
    top.values = array_stored(array_take_along(rows, last, top.positions));
    /* The gather's offsets go, or the write would keep a copy of the positions for them. */
    temporaries_keep(mark, (const cv_array *[]){top.values, top.positions}, 2);
    if (top.values && how->origin != 0)
        array_assign(top.positions, apply2(OP_add, top.positions, weak_int(how->origin)), NULL);
    return call_failed() ? (picks){0} : top;
}

cv_status cv_topk(cv_array **values, cv_array **positions, const cv_array *x, int64_t k,
                  int64_t axis, bool largest, int32_t origin) {
    call_begin(__func__);
    int along;
    x = array_real_only(array_argument(x, "x"));
    if (!x || !axis_check(&along, axis, x->ndim) || !origin_check(origin) ||
        !k_check(k, 0, x->shape[along]))
        return call_end();
    /* Each entry takes up to 24 bytes on its way, and all of them should take about as much as x.
     */
    const int64_t share = divide_up(x->shape[along], max64(k, 1));
    const int64_t parts = divide_up(24, dtype_size(x->dtype) * max64(share, 1));
    const bool taped = tape_pause(INPUTS(x));
    picks top = k > x->shape[along] / 8 && has_few_narrow_rows(x, along)
                    ? sort_row_by_row(x, along, k, true, largest, origin)
                    : picks_along(x, along, top_of_rows, &(top_options){k, largest, origin}, parts);
    if (taped)
        top.values = picks_retaken(x, axis_bit(along), top.positions, origin);
    return return_picks(values, positions, top, 0);
}
