/* Reductions of a whole array, and projections along one dimension. */
#include "compat/cudamat/adapter.h"
#include "ops/reduce/masked.h"

#include <math.h>
#include <string.h>

static cv_dtype sum_dtype(cv_dtype dtype) { return dtype == COMPLEX ? CV_COMPLEX128 : CV_FLOAT64; }

/* In the extremes here a NaN wins from the first place, and is skipped in any other. */
static cv_array *plain_extreme(cv_array **positions, operation op, const cv_array *x, int axis) {
    operation skipping = op == OP_maximum ? OP_fmax : OP_fmin;
    const cv_array *first = array_narrow(x, axis, 0, 1), *stays = apply1(OP_isnan, first);
    if (!positions)
        return apply3(OP_where, stays, first, array_reduce(skipping, x, axis_bit(axis)));
    const cv_array *numbers =
        apply2(skipping, x, weak_float(op == OP_maximum ? -INFINITY : INFINITY));
    const cv_array *at = array_positions(x, axis_bit(axis), 0, counter_dtype(x->shape[axis]));
    cv_array *winners = NULL;
    const cv_array *best = array_reduce_at(&winners, op, numbers, at, axis_bit(axis));
    *positions = apply3(OP_where, stays, weak_int(0), winners);
    return apply3(OP_where, stays, first, best);
}

static cv_array *masked_extreme(cv_array **positions, operation op, const cv_array *x,
                                const cv_array *mask, int axis) {
    if (x->shape[axis] > UINT32_MAX) {
        fail(CV_UNSUPPORTED, "with a mask, the extent along dim must be under 2^32");
        return NULL;
    }
    const cv_array *operands[] = {
        op == OP_maximum ? x : apply1(OP_neg, x),
        array_positions(x, axis_bit(axis), 0, counter_dtype(x->shape[axis])), mask};
    const cv_array *contenders = array_apply_in(OP_contender, REAL, operands);
    *positions = apply1(OP_winner, array_reduce(OP_contest, contenders, axis_bit(axis)));
    const cv_array *values = array_take_along(x, axis, apply2(OP_maximum, *positions, weak_int(0)));
    return array_masked(values, apply2(OP_ge, *positions, weak_int(0)));
}

/* ---- Of a whole array ---- */

/* Gives up to two doubles, as the parts of one value, so that they come back in one copy. */
typedef cv_array *summary(const cv_array *x);

static cv_array *total(const cv_array *x) { return array_sum(x, 1, sum_dtype(x->dtype)); }

static cv_array *positive_count(const cv_array *x) {
    return array_sum(apply2(OP_gt, x, weak_float(0)), 1, CV_INT64);
}

static cv_array *extreme_and_index(operation op, const cv_array *x) {
    if (x->shape[0] == 0) {
        fail(CV_SHAPE_ERROR, "n is 0, and an extreme needs an element");
        return NULL;
    }
    cv_array *index = NULL;
    const cv_array *value = plain_extreme(&index, op, x, 0);
    return apply2(OP_complex, array_cast(value, CV_FLOAT64), array_cast(index, CV_FLOAT64));
}

static cv_array *largest(const cv_array *x) { return extreme_and_index(OP_maximum, x); }
static cv_array *smallest(const cv_array *x) { return extreme_and_index(OP_minimum, x); }

static const char *summarise(const char *name, summary *compute, const float *x, cv_dtype dtype,
                             size_t n, double *result, size_t count) {
    call_begin(name);
    properties_note_reduction();
    const cv_array *input = cudamat_vector(x, "x", dtype, n);
    scalar value;
    if (input && require(result, "result") &&
        array_item(&value, array_folds_stored(compute(input)),
                   count == 2 ? CV_COMPLEX128 : CV_FLOAT64))
        memcpy(result, &value, count * sizeof *result);
    return cudamat_end();
}

#define SUMMARY(name, compute, dtype, count)                             \
    const char *name(float *x, size_t n, double *result) {               \
        return summarise(__func__, compute, x, dtype, n, result, count); \
    }

SUMMARY(CUDAsum_arr, total, REAL, 1)
SUMMARY(CUDAsum_carr, total, COMPLEX, 2)
SUMMARY(CUDAsumpos_arr, positive_count, REAL, 1)
SUMMARY(CUDAmax_arr, largest, REAL, 2)
SUMMARY(CUDAmin_arr, smallest, REAL, 2)

/* ---- Along one dimension ---- */

typedef struct projection {
    const cv_array *x, *mask, *out, *where;
    int axis;
} projection;

static projection projection_read(cv_dtype dtype, const float *x, const float *mask, float *out,
                                  float *where, const size_t *sizes, int dim) {
    projection p = {.axis = argument_within("dim", dim, 1, DIMS) ? axis_of(dim - 1) : 0};
    extents shape = extents_read(sizes, DIMS, "shape");
    p.x = cudamat_array(x, "x", dtype, shape);
    p.mask = mask ? cudamat_array(mask, "mask", REAL, shape) : NULL;
    shape.of[p.axis] = 1;
    p.out = cudamat_array(out, "out", dtype, shape);
    p.where = where ? cudamat_array(where, "where", REAL, shape) : NULL;
    return p;
}

static const char *project_sum(const char *name, cv_dtype dtype, const float *x, const float *mask,
                               float *out, const size_t *shape, int dim) {
    call_begin(name);
    projection p = projection_read(dtype, x, mask, out, NULL, shape, dim);
    if (call_failed())
        return cudamat_end();
    const cv_array *terms = p.mask ? array_masked(p.x, p.mask) : p.x;
    /* A single term needs no array of doubles as large as x. */
    bool single = p.x->shape[p.axis] == 1;
    return cudamat_store(p.out,
                         single ? terms : array_sum(terms, axis_bit(p.axis), sum_dtype(dtype)));
}

static const char *project_extreme(const char *name, operation op, const float *x,
                                   const float *mask, float *out, float *where, const size_t *shape,
                                   int dim) {
    call_begin(name);
    projection p = projection_read(REAL, x, mask, out, where, shape, dim);
    if (call_failed())
        return cudamat_end();
    cv_array *positions = weak_int(-1), *values = weak_float(0);
    if (array_size(p.x) > 0)
        values = p.mask ? masked_extreme(&positions, op, p.x, p.mask, p.axis)
                        : plain_extreme(p.where ? &positions : NULL, op, p.x, p.axis);
    /* Planned apart, the values and the positions would each take a pass over x. */
    if (p.where && !p.mask && !call_failed() && array_size(p.x) > 0)
        arrays_evaluate((const cv_array *[]){values, positions}, 2);
    if (p.where)
        pointer_store(p.where, positions);
    return cudamat_store(p.out, values);
}

const char *CUDApsum_arr(float *x, float *mask, float *out, size_t shape[5], int dim) {
    return project_sum(__func__, REAL, x, mask, out, shape, dim);
}

const char *CUDApsum_carr(float *x, float *mask, float *out, size_t shape[5], int dim) {
    return project_sum(__func__, COMPLEX, x, mask, out, shape, dim);
}

const char *CUDApmax_arr(float *x, float *mask, float *out, float *where, size_t shape[5],
                         int dim) {
    return project_extreme(__func__, OP_maximum, x, mask, out, where, shape, dim);
}

const char *CUDApmin_arr(float *x, float *mask, float *out, float *where, size_t shape[5],
                         int dim) {
    return project_extreme(__func__, OP_minimum, x, mask, out, where, shape, dim);
}
