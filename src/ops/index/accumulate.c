/* Adding at offsets that may repeat. Narrow types are added up in their class, and rounded once. */
#include "ops/index/take.h"
#include "ops/order/order.h"

#include <math.h>

enum {
    /* Past this many elements for each update, sorting the updates costs less than widening all. */
    MOST_DENSE_SPAN = 8,
    /* A GPU's additions to one address take turns. So a small destination is added to in copies,
     * each of which takes runs of 2^RUN_BITS neighbouring updates. */
    RUN_BITS = 7,
    LEAST_COPIES = 8,
    MOST_COPIED = 1 << 16,
    LEAST_UPDATES_EACH = 32
};

/* A power of two. */
static int64_t copies_wanted(const cv_array *span, int64_t updates) {
    int64_t copies = 1;
    while (device_is_gpu(span->device) && 2 * copies * span->shape[0] <= MOST_COPIED &&
           2 * copies * max64(span->shape[0] * LEAST_UPDATES_EACH, 1 << RUN_BITS) <= updates)
        copies *= 2;
    return copies < LEAST_COPIES ? 1 : copies;
}

static cv_array *unless_skipped(const cv_array *offsets, const cv_array *places) {
    return apply3(OP_where, apply2(OP_lt, offsets, weak_int(0)), weak_int(-1), places);
}

static cv_array *sums_new(const int64_t *shape, int ndim, const cv_array *like) {
    const cv_array *zero =
        array_constant(operation_exact_identity(OP_add, like->dtype), like->dtype, like->device);
    return array_stored(array_clone(array_expand(zero, shape, ndim), CV_ROW_MAJOR));
}

static bool accumulate_densely(const cv_array *x, const cv_array *offsets, const cv_array *values,
                               int64_t length, int64_t copies) {
    const cv_array *sums = sums_new((int64_t[]){copies, length}, 2, values);
    if (copies > 1) {
        const cv_array *order = array_positions(offsets, all_axes(offsets->ndim), 0,
                                                counter_dtype(array_size(offsets)));
        const cv_array *run = apply2(OP_bitwise_right_shift, order, weak_int(RUN_BITS));
        offsets = unless_skipped(
            offsets,
            offsets_add(offsets, apply2(OP_bitwise_and, run, weak_int(copies - 1)), length));
    }
    if (!sums || !array_scatter(sums, offsets, values, true))
        return false;
    int64_t start;
    const cv_dtype dtype = array_offsets(&start, x);
    const cv_array *totals =
        array_ravel(copies > 1 ? array_reduce(OP_add, sums, axis_bit(0)) : sums);
    const cv_array *own = array_counter(x->shape, x->ndim, x->strides, start, dtype, x->device);
    return array_assign(x, apply2(OP_add, x, array_gather(array_stored(totals), own)), NULL);
}

/* Equal offsets share the sum at their first place in sorted order. */
static bool accumulate_sparsely(const cv_array *x, const cv_array *offsets,
                                const cv_array *values) {
    offsets = array_stored(array_named(offsets, NULL));
    const cv_array *sorted = offsets ? array_sorted_all(offsets) : NULL;
    const cv_array *places = sorted ? array_searchsorted(sorted, offsets, false) : NULL;
    const cv_array *sums = places ? sums_new(sorted->shape, 1, values) : NULL;
    if (!sums || !array_scatter(sums, places, values, true))
        return false;
    const cv_array *old = array_gather(array_span(x), offsets);
    return array_scatter(x, offsets, apply2(OP_add, old, array_gather(sums, places)), false);
}

/* Whether a host scalar would overflow float16 or lose digits to underflow. */
static bool stays_wide(const cv_array *source, cv_dtype dtype) {
    if (dtype != CV_FLOAT16 || !source || !array_is_weak(source) || dtype_is_complex(source->dtype))
        return false;
    const double size = fabs(scalar_cast(source->value, source->dtype, CV_FLOAT64).f64);
    return size < 0x1p-14 || size >= 0x1.ffep15;
}

bool array_write_at(const cv_array *x, const cv_array *offsets, const cv_array *source,
                    bool accumulate) {
    const cv_array *span = accumulate && x && offsets ? array_span(x) : NULL;
    if (!span || x->dtype == CV_BOOL || array_size(offsets) == 0 || array_size(x) == 0)
        return array_scatter(x, offsets, source, accumulate);
    const int64_t updates = array_size(offsets), copies = copies_wanted(span, updates);
    if (x->dtype == dtype_widened(x->dtype) && copies == 1)
        return array_scatter(x, offsets, source, true);
    const cv_array *values =
        array_cast(array_scatter_source(x, offsets, source), dtype_widened(x->dtype));
    if (values && stays_wide(source, x->dtype))
        values =
            array_expand(array_operand(source, CV_FLOAT32, x->device), values->shape, values->ndim);
    if (!values)
        return false;
    return span->shape[0] / MOST_DENSE_SPAN <= max64(updates, 1 << 12)
               ? accumulate_densely(x, offsets, values, span->shape[0], copies)
               : accumulate_sparsely(x, offsets, values);
}
