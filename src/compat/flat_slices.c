/* The flat interface's slices. Tables that describe a box become a strided view, and any others an
 * array of offsets. */
#include "compat/pointers.h"
#include "cudavec/flat.h"

#include <inttypes.h>

enum { START, SLICE_STRIDES, PARENT_STRIDES, TABLE_COUNT };

#define OFFSET_LIMIT (INT64_C(1) << 32)

/* Element i pairs with `first` plus, for each axis, its coordinate times the step, modulo 2^32. */
typedef struct slicing {
    const cv_array *slice;
    double *parent;
    int64_t room; /* the offsets below this are in the parent */
    uint32_t first;
    int64_t rank;
    uint32_t *divisors, *steps;
} slicing;

/* A kernel puts the tables side by side, because each copy to the host leaves the device idle. */
static uint32_t *tables_download(uint32_t *const *tables, int64_t rank) {
    static const char *const names[] = {"start", "slice_strides", "parent_strides"};
    const cv_array *joined = pointer_vector(tables[START], names[START], CV_UINT32, rank);
    const int64_t shape[] = {TABLE_COUNT, rank};
    const cv_array *row = joined ? axis_counter(shape, 2, 0, 0, 1, CV_INT32, joined->device) : NULL;
    for (int i = SLICE_STRIDES; i < TABLE_COUNT; i++)
        joined = apply3(OP_where, apply2(OP_eq, row, weak_int(i)),
                        pointer_vector(tables[i], names[i], CV_UINT32, rank), joined);
    uint32_t *host = joined ? call_scratch(TABLE_COUNT * rank, sizeof *host) : NULL;
    return host && array_download(host, joined, CV_ROW_MAJOR) ? host : NULL;
}

/* Keeps only the axes whose coordinate can be above 0. */
static bool slicing_read(slicing *s, uint32_t *const *tables, int64_t rank) {
    if (rank == 0)
        return true;
    uint32_t *host = tables_download(tables, rank);
    if (!host)
        return false;
    s->divisors = host + SLICE_STRIDES * rank;
    s->steps = host + PARENT_STRIDES * rank;
    int64_t bound = s->slice->shape[0];
    for (int64_t d = 0; d < rank; d++) {
        if (s->divisors[d] == 0)
            return fail(CV_INVALID_ARGUMENT, "slice_strides[%" PRId64 "] is 0", d);
        s->first += host[d] * s->steps[d];
        if (s->divisors[d] < bound) {
            bound = s->divisors[s->rank] = s->divisors[d];
            s->steps[s->rank++] = s->steps[d];
        }
    }
    return true;
}

/* The slice's part of the parent as a view, or NULL if it is no box or leaves the parent. Each
 * extent is at least 2, so their number is below 32. */
static cv_array *slicing_box(const slicing *s) {
    int64_t shape[CV_MAX_DIMS], strides[CV_MAX_DIMS];
    int64_t bound = s->slice->shape[0], lowest = s->first, highest = s->first;
    for (int64_t d = 0; d < s->rank; d++) {
        if (bound % s->divisors[d] != 0)
            return NULL;
        shape[d] = bound / s->divisors[d];
        strides[d] = s->steps[d] > INT32_MAX ? s->steps[d] - OFFSET_LIMIT : s->steps[d];
        *(strides[d] < 0 ? &lowest : &highest) += (shape[d] - 1) * strides[d];
        bound = s->divisors[d];
    }
    if (lowest < 0 || highest >= s->room)
        return NULL;
    /* What the last division leaves moves nothing. */
    shape[s->rank] = bound;
    strides[s->rank] = 0;
    return array_wrap(s->parent + s->first, shape, s->rank + (bound > 1), strides, CV_FLOAT64,
                      s->slice->device);
}

static cv_array *slicing_offsets(const slicing *s) {
    const cv_array *slice = s->slice;
    cv_dtype counted = counter_dtype(slice->shape[0]);
    const cv_array *rest = array_cast(array_positions(slice, 1, 0, counted), CV_UINT32);
    const cv_array *offsets = array_expand(
        array_constant((scalar){.u32 = s->first}, CV_UINT32, slice->device), slice->shape, 1);
    for (int64_t d = 0; d < s->rank && offsets; d++) {
        const cv_array *divisor = weak_int(s->divisors[d]);
        offsets =
            apply3(OP_fma, apply2(OP_trunc_divide, rest, divisor), weak_int(s->steps[d]), offsets);
        rest = apply2(OP_fmod, rest, divisor);
    }
    return array_cast(array_stored(offsets), CV_INT64);
}

static bool copy_by_offsets(const slicing *s, bool to_parent) {
    const cv_array *offsets = slicing_offsets(s);
    scalar highest;
    if (!array_item(&highest, array_folds_stored(array_reduce(OP_maximum, offsets, 1)), CV_INT64))
        return false;
    const cv_array *parent =
        pointer_vector(s->parent, "parent", CV_FLOAT64, min64(highest.i64 + 1, s->room));
    const cv_array *inside = apply2(OP_lt, offsets, weak_int(s->room));
    offsets = apply3(OP_where, inside, offsets, weak_int(-1));
    if (to_parent)
        array_scatter(parent, offsets, s->slice, false);
    else
        pointer_store(s->slice, apply3(OP_where, inside, array_gather(parent, offsets), s->slice));
    if (highest.i64 >= s->room)
        fail(CV_INDEX_ERROR,
             "offsets up to %" PRId64 " were skipped: the parent's block ends after %" PRId64
             " elements",
             highest.i64, s->room);
    return !call_failed();
}

static bool slicing_copy(const slicing *s, bool to_parent) {
    const cv_array *box = slicing_box(s);
    if (!box)
        return !call_failed() && copy_by_offsets(s, to_parent);
    const cv_array *slice = array_reshape(s->slice, box->shape, box->ndim);
    return to_parent ? pointer_store(box, slice) : pointer_store(slice, box);
}

static void flat_slice(const char *name, uint32_t n, size_t rank, uint32_t *const *tables,
                       double *slice, double *parent, bool to_parent) {
    if (n == 0)
        return;
    call_begin(name);
    slicing s = {.slice = pointer_vector(slice, "slice", CV_FLOAT64, n),
                 .parent = parent,
                 .room = pointer_room(parent, CV_FLOAT64, OFFSET_LIMIT)};
    if (pointer_vector(parent, "parent", CV_FLOAT64, 1) && slicing_read(&s, tables, (uint32_t)rank))
        slicing_copy(&s, to_parent);
    call_end();
}

void Cuda_Get_Slice(uint32_t threads, uint32_t n, size_t rank, uint32_t *start,
                    uint32_t *slice_strides, uint32_t *parent_strides, double *slice,
                    double *parent) {
    (void)threads;
    uint32_t *const tables[] = {start, slice_strides, parent_strides};
    flat_slice(__func__, n, rank, tables, slice, parent, false);
}

void Cuda_Set_Slice(uint32_t threads, uint32_t n, size_t rank, uint32_t *start,
                    uint32_t *slice_strides, uint32_t *parent_strides, double *parent,
                    double *slice) {
    (void)threads;
    uint32_t *const tables[] = {start, slice_strides, parent_strides};
    flat_slice(__func__, n, rank, tables, slice, parent, true);
}
