/* Reading and writing by masks and by lists of indices, which are floats. */
#include "compat/cudamat/adapter.h"
#include "ops/index/take.h"

#include <math.h>

typedef enum direction { READ, WRITE } direction;

/* What a call moves to or from x: an array, or without a name the constant (re, im). */
typedef struct partner {
    const char *name;
    const float *pointer;
    float re, im;
} partner;

static cv_array *partner_array(partner other, cv_dtype dtype, const cv_array *like) {
    if (!like || !other.name)
        return cudamat_constant(other.re, other.im, dtype, like);
    return pointer_array(other.pointer, other.name, dtype, 0, like->shape, like->ndim);
}

/* ---- By a mask ---- */

static const char *by_mask(const char *name, direction way, cv_dtype dtype, float *x,
                           const float *mask, float *packed, size_t n, size_t *found) {
    call_begin(name);
    const cv_array *whole = cudamat_vector(x, "x", dtype, n);
    const cv_array *chosen = array_cast(cudamat_vector(mask, "mask", REAL, n), CV_BOOL);
    if (!chosen || !require(found, "found"))
        return cudamat_end();
    const cv_array *kept = array_compact(
        way == READ ? whole : array_positions(whole, 1, 0, counter_dtype(whole->shape[0])), chosen);
    const cv_array *values = partner_array((partner){"packed", packed, 0, 0}, dtype, kept);
    if (values &&
        (way == READ ? pointer_store(values, kept) : array_scatter(whole, kept, values, false)))
        *found = (size_t)kept->shape[0];
    return cudamat_end();
}

static const char *fill_by_mask(const char *name, cv_dtype dtype, const float *mask, float re,
                                float im, float *out, size_t n) {
    call_begin(name);
    const cv_array *chosen = cudamat_vector(mask, "mask", REAL, n);
    const cv_array *target = cudamat_vector(out, "out", dtype, n);
    return cudamat_store(target,
                         apply3(OP_where, chosen, cudamat_constant(re, im, dtype, target), target));
}

#define BY_MASK(name, way, dtype)                                                     \
    const char *name(float *x, float *mask, float *packed, size_t n, size_t *found) { \
        return by_mask(__func__, way, dtype, x, mask, packed, n, found);              \
    }

BY_MASK(CUDAarr_subsref_arr, READ, REAL)
BY_MASK(CUDAcarr_subsref_arr, READ, COMPLEX)
BY_MASK(CUDAarr_subsasgn_arr, WRITE, REAL)
BY_MASK(CUDAcarr_subsasgn_arr, WRITE, COMPLEX)

const char *CUDAarr_boolassign_const(float *mask, float k, float *out, size_t n) {
    return fill_by_mask(__func__, REAL, mask, k, 0, out, n);
}

const char *CUDAcarr_boolassign_const(float *mask, float k_re, float k_im, float *out, size_t n) {
    return fill_by_mask(__func__, COMPLEX, mask, k_re, k_im, out, n);
}

/* ---- By linear indices ---- */

/* For memory with no known end: more elements than any device holds. */
#define UNKNOWN_LENGTH (INT64_C(1) << 44)

static size_t length_to_end(const float *x, cv_dtype dtype, size_t n) {
    return n == 0 ? 0 : (size_t)max64(pointer_room(x, dtype, UNKNOWN_LENGTH), 1);
}

/* A negative index becomes 0. NaN becomes infinity, which the cast puts past the end. */
static cv_array *list_positions(const cv_array *list, int64_t length) {
    const cv_array *whole = apply2(OP_maximum, list, weak_float(0));
    cv_dtype dtype = counter_dtype(length);
    return positions_bounded(array_cast(apply2(OP_fmin, whole, weak_float(INFINITY)), dtype),
                             length, CV_BOUNDS_SKIP, 0, dtype);
}

static const char *by_list(const char *name, direction way, cv_dtype dtype, float *x,
                           const size_t *x_length, const float *list, size_t n, partner other) {
    call_begin(name);
    const cv_array *whole =
        cudamat_vector(x, "x", dtype, x_length ? *x_length : length_to_end(x, dtype, n));
    const cv_array *indices = cudamat_vector(list, "list", REAL, n);
    const cv_array *values = partner_array(other, dtype, indices);
    if (!values || n == 0)
        return cudamat_end();
    const cv_array *positions = list_positions(indices, whole->shape[0]);
    if (way == READ)
        return cudamat_store(
            values, array_take_or(whole, 0, positions, cudamat_constant(NAN, NAN, dtype, values)));
    array_put(whole, 0, positions, values, false);
    return cudamat_end();
}

#define READ_WITHIN(name, dtype)                                                                   \
    const char *name(float *x, float *list, float *out, size_t x_length, size_t n) {               \
        return by_list(__func__, READ, dtype, x, &x_length, list, n, (partner){"out", out, 0, 0}); \
    }
#define WRITE_WITHIN(name, dtype)                                                       \
    const char *name(float *values, float *list, float *x, size_t x_length, size_t n) { \
        return by_list(__func__, WRITE, dtype, x, &x_length, list, n,                   \
                       (partner){"values", values, 0, 0});                              \
    }
#define READ_VECTOR(name, dtype)                                                              \
    const char *name(float *x, float *list, float *out, size_t n, int rank, SizeND shape,     \
                     BoolND x_single, BoolND y_single) {                                      \
        (void)rank, (void)shape, (void)x_single, (void)y_single;                              \
        return by_list(__func__, READ, dtype, x, NULL, list, n, (partner){"out", out, 0, 0}); \
    }
#define WRITE_VECTOR(name, dtype)                                                            \
    const char *name(float *values, float *list, float *x, size_t n, int rank, SizeND shape, \
                     BoolND x_single, BoolND y_single) {                                     \
        (void)rank, (void)shape, (void)x_single, (void)y_single;                             \
        return by_list(__func__, WRITE, dtype, x, NULL, list, n,                             \
                       (partner){"values", values, 0, 0});                                   \
    }
#define WRITE_CONSTANT(name, dtype)                                             \
    const char *name(float *list, float k_re, float k_im, float *x, size_t n) { \
        return by_list(__func__, WRITE, dtype, x, NULL, list, n,                \
                       (partner){.re = k_re, .im = k_im});                      \
    }

READ_WITHIN(CUDAarr_subsref_ind, REAL)
READ_WITHIN(CUDAcarr_subsref_ind, COMPLEX)
WRITE_WITHIN(CUDAarr_subsasgn_ind, REAL)
WRITE_WITHIN(CUDAcarr_subsasgn_ind, COMPLEX)
READ_VECTOR(CUDAarr_subsref_vec, REAL)
READ_VECTOR(CUDAcarr_subsref_vec, COMPLEX)
WRITE_VECTOR(CUDAarr_subsasgn_vec, REAL)
WRITE_VECTOR(CUDAcarr_subsasgn_vec, COMPLEX)
WRITE_CONSTANT(CUDAarr_subsasgn_Cconst, REAL)
WRITE_CONSTANT(CUDAcarr_subsasgn_const, COMPLEX)

const char *CUDAarr_subsasgn_const(float *list, float k, float *x, size_t n) {
    return by_list(__func__, WRITE, REAL, x, NULL, list, n, (partner){.re = k});
}

/* ---- By a list for each dimension ---- */

static bool lists_read(const cv_array **by_axis, const float *lists, extents block_shape,
                       size_t rows, int rank) {
    extents_read((size_t[]){rows, (size_t)rank}, rank > 1 ? 2 : 0, "lists");
    for (int d = 0; d < rank && !call_failed(); d++) {
        int64_t length = block_shape.of[axis_of(d)];
        if ((uint64_t)length > rows)
            return fail(CV_SHAPE_ERROR, "block_shape[%d] is %" PRId64 ", but rows is only %" PRId64,
                        d, length, (int64_t)rows);
        by_axis[axis_of(d)] = pointer_array(lists, "lists", REAL, d * (int64_t)rows, &length, 1);
    }
    return !call_failed();
}

static const char *by_lists(const char *name, direction way, cv_dtype dtype, float *x,
                            const float *lists, partner other, const SizeND *x_shape,
                            const SizeND *block_shape, size_t rows, size_t rank) {
    call_begin(name);
    const cv_array *whole = cudamat_array(x, "x", dtype, extents_read(x_shape->s, DIMS, "x_shape"));
    extents shape = extents_read(block_shape->s, DIMS, "block_shape");
    const cv_array *by_axis[DIMS] = {NULL};
    if (!argument_within("rank", (int64_t)rank, 0, DIMS) ||
        !lists_read(by_axis, lists, shape, rows, (int)rank) || extents_size(shape) == 0)
        return cudamat_end();
    if (array_size(whole) == 0) {
        fail(CV_SHAPE_ERROR, "x is empty, but the block is not");
        return cudamat_end();
    }
    /* No memory bounds the block of a constant, and one turn around x writes all that more would.
     */
    for (int axis = 0; axis < DIMS && !other.name; axis++)
        if (!by_axis[axis])
            shape.of[axis] = min64(shape.of[axis], whole->shape[axis]);
    const cv_array *offsets = cyclic_offsets(whole, shape, by_axis);
    const cv_array *values = partner_array(other, dtype, offsets);
    if (way == READ)
        return cudamat_store(values, array_gather(array_span(whole), offsets));
    array_scatter(whole, offsets, values, false);
    return cudamat_end();
}

#define BY_LISTS(name, way, dtype)                                                                 \
    const char *name(float *x, float *lists, float *block, SizeND x_shape, SizeND block_shape,     \
                     size_t rows, size_t rank) {                                                   \
        return by_lists(__func__, way, dtype, x, lists, (partner){"block", block, 0, 0}, &x_shape, \
                        &block_shape, rows, rank);                                                 \
    }
#define CONSTANT_BY_LISTS(name, dtype)                                                       \
    const char *name(float *x, float *lists, float k_re, float k_im, SizeND x_shape,         \
                     SizeND block_shape, size_t rows, size_t rank) {                         \
        return by_lists(__func__, WRITE, dtype, x, lists, (partner){.re = k_re, .im = k_im}, \
                        &x_shape, &block_shape, rows, rank);                                 \
    }

BY_LISTS(CUDAarr_subsrefND_ind, READ, REAL)
BY_LISTS(CUDAcarr_subsrefND_ind, READ, COMPLEX)
BY_LISTS(CUDAarr_subsasgnND_ind, WRITE, REAL)
BY_LISTS(CUDAcarr_subsasgnND_ind, WRITE, COMPLEX)
CONSTANT_BY_LISTS(CUDAarr_subsasgnND_Cconst_ind, REAL)
CONSTANT_BY_LISTS(CUDAcarr_subsasgnND_const_ind, COMPLEX)

const char *CUDAarr_subsasgnND_const_ind(float *x, float *lists, float k, SizeND x_shape,
                                         SizeND block_shape, size_t rows, size_t rank) {
    return by_lists(__func__, WRITE, REAL, x, lists, (partner){.re = k}, &x_shape, &block_shape,
                    rows, rank);
}
