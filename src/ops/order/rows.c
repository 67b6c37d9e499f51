/* Work on rows that lie along any axis, a part of them at a time to bound its memory. */
#include "ops/ops.h"
#include "ops/order/order.h"

static cv_array *rows_back(const cv_array *rows, const cv_array *x, int axis) {
    cv_array *moved = rows ? array_movedim(rows, rows->ndim - 1, axis) : NULL;
    if (moved && !array_is_contiguous(moved, CV_ROW_MAJOR))
        moved = array_clone(moved, CV_ROW_MAJOR);
    return array_named(moved, x->names);
}

/* The longest axis but `axis`, or -1 if there is only one row. */
static int dividing_axis(const cv_array *x, int axis) {
    int found = -1;
    for (int d = 0; d < x->ndim; d++)
        if (d != axis && x->shape[d] > (found < 0 ? 1 : x->shape[found]))
            found = d;
    return found;
}

typedef struct division {
    const cv_array *whole;
    int axis;
    row_work *work;
    const void *options;
    int64_t starts[CV_MAX_DIMS]; /* of the part at hand */
    picks all;
} division;

/* Puts the rows of a part in their place in a result, which the first part makes. */
static void part_store(cv_array **result, const cv_array *rows, const division *job) {
    const cv_array *part = rows ? array_movedim(rows, rows->ndim - 1, job->axis) : NULL;
    if (!part)
        return;
    if (!*result) {
        cv_array whole = *job->whole;
        whole.shape[job->axis] = part->shape[job->axis];
        *result = array_new(whole.shape, whole.ndim, part->dtype, CV_ROW_MAJOR, whole.device);
    }
    const cv_array *place = *result;
    for (int d = 0; d < part->ndim && place; d++)
        place = array_narrow(place, d, job->starts[d], part->shape[d]);
    if (place)
        array_assign(place, part, NULL);
}

/* Where one axis is too short for that many parts, the next is divided too. */
static void parts_run(division *job, const cv_array *x, int64_t parts) {
    const int cut = x && parts > 1 ? dividing_axis(x, job->axis) : -1;
    if (cut < 0) {
        const cv_array *rows = x ? array_movedim(x, job->axis, x->ndim - 1) : NULL;
        const picks found = rows ? job->work(rows, job->options) : (picks){0};
        part_store(&job->all.values, found.values, job);
        part_store(&job->all.positions, found.positions, job);
        return;
    }
    const temporaries_mark mark = temporaries_now();
    const int64_t extent = x->shape[cut], step = max64(extent / parts, 1);
    for (int64_t start = 0; start < extent && !call_failed(); start += step) {
        job->starts[cut] = start;
        parts_run(job, array_narrow(x, cut, start, min64(step, extent - start)),
                  divide_up(parts, extent));
        temporaries_keep(mark, (const cv_array *[]){job->all.values, job->all.positions}, 2);
    }
}

picks picks_along(const cv_array *x, int axis, row_work *work, const void *options, int64_t parts) {
    if (!x)
        return (picks){0};
    if (parts <= 1 || array_size(x) < LEAST_DIVIDED || dividing_axis(x, axis) < 0) {
        const temporaries_mark mark = temporaries_now();
        const cv_array *rows = array_movedim(x, axis, x->ndim - 1);
        const picks found = rows ? work(rows, options) : (picks){0};
        temporaries_keep(mark, (const cv_array *[]){found.values, found.positions}, 2);
        return (picks){rows_back(found.values, x, axis), rows_back(found.positions, x, axis)};
    }
    division job = {x, axis, work, options, {0}, {0}};
    parts_run(&job, array_named(x, NULL), parts);
    if (call_failed())
        return (picks){0};
    return (picks){array_named(job.all.values, x->names), array_named(job.all.positions, x->names)};
}

cv_array *picks_retaken(const cv_array *x, uint32_t axes, const cv_array *positions,
                        int64_t origin) {
    tape_unpause();
    if (call_failed() || !(x = array_backed(x)))
        return NULL;
    int64_t start = 0, strides[CV_MAX_DIMS];
    const cv_dtype dtype = array_offsets(&start, x);
    for (int d = 0; d < x->ndim; d++)
        strides[d] = axes & axis_bit(d) ? 0 : x->strides[d];
    const cv_array *offsets =
        array_counter(positions->shape, x->ndim, strides, start, dtype, x->device);
    const cv_array *rest = apply2(OP_sub, array_named(positions, NULL), weak_int(origin));
    for (int d = x->ndim; d-- > 0;) {
        if (!(axes & axis_bit(d)))
            continue;
        const bool outermost = !(axes &= ~axis_bit(d));
        offsets =
            offsets_add(offsets, outermost ? rest : apply2(OP_fmod, rest, weak_int(x->shape[d])),
                        x->strides[d]);
        rest = outermost ? NULL : apply2(OP_trunc_divide, rest, weak_int(x->shape[d]));
    }
    return offsets ? array_named(array_gather(array_span(x), offsets), x->names) : NULL;
}
