/* Block copies and diagonals: a box is a strided view. */
#include "compat/cudamat/adapter.h"

/* One side of a copy. `start` and `step` have `rank` entries, and a NULL `step` means ones. */
typedef struct side {
    const float *pointer;
    cv_dtype dtype;
    const size_t *shape, *start, *step;
} side;

typedef struct side_names {
    const char *array, *shape, *start;
} side_names;

static const side_names source_names = {"src", "src_shape", "src_start"};
static const side_names target_names = {"dst", "dst_shape", "dst_start"};
static const side_names vector_names = {"vec", "vec_shape", "vec_start"};

static bool run_fits(uint64_t start, int64_t count, int64_t step, int64_t extent) {
    if (start >= (uint64_t)extent)
        return false;
    uint64_t room = step < 0 ? start : (uint64_t)extent - 1 - start;
    uint64_t size = step < 0 ? -(uint64_t)step : (uint64_t)step;
    return count == 1 || size <= room / (uint64_t)(count - 1);
}

/* The elements at start + q step for q in `count`. */
static cv_array *side_box(side of, const side_names *names, int rank, extents count) {
    extents shape = extents_read(of.shape, rank, names->shape);
    const cv_array *whole = cudamat_array(of.pointer, names->array, of.dtype, shape);
    if (!whole || !require(of.start, names->start))
        return NULL;
    if (extents_size(count) == 0)
        return cudamat_array(NULL, names->array, of.dtype, count);
    cv_array *box = array_view(whole);
    for (int d = 0; d < rank && box; d++) {
        int axis = axis_of(d);
        int64_t length = count.of[axis], step = of.step ? (int64_t)of.step[d] : 1;
        if (!run_fits(of.start[d], length, step, shape.of[axis])) {
            fail(CV_INDEX_ERROR,
                 "in dimension %d, %" PRId64 " elements from %" PRId64 " in steps of %" PRId64
                 " leave %s, whose extent is %" PRId64,
                 d, length, (int64_t)of.start[d], step, names->array, shape.of[axis]);
            return NULL;
        }
        box->offset += (int64_t)of.start[d] * box->strides[axis];
        box->strides[axis] *= length > 1 ? step : 1;
        box->shape[axis] = length;
    }
    return box;
}

/* Any one write wins where the destination's step is 0, so only one is made. */
static const char *box_store(const cv_array *box, const cv_array *source, bool conjugate) {
    for (int axis = 0; axis < DIMS && !call_failed(); axis++)
        if (box->strides[axis] == 0 && box->shape[axis] > 1) {
            box = array_narrow(box, axis, 0, 1);
            source = array_narrow(source, axis, 0, 1);
        }
    return cudamat_store(box, conjugate ? apply1(OP_conj, source) : source);
}

typedef enum copy_form { PLAIN, TRANSPOSED, ADJOINT } copy_form;

static const char *block_copy(const char *name, copy_form form, int rank, side from, side to,
                              const size_t *sizes) {
    call_begin(name);
    extents count = extents_read(sizes, rank, "count");
    const cv_array *source = side_box(from, &source_names, rank, count);
    if (source && form != PLAIN) {
        source = array_transpose(source, axis_of(0), axis_of(1));
        for (int axis = 0; axis < DIMS && source; axis++)
            count.of[axis] = source->shape[axis];
    }
    return box_store(side_box(to, &target_names, rank, count), source, form == ADJOINT);
}

static const char *block_fill(const char *name, float re, float im, int rank, side to,
                              const size_t *count) {
    call_begin(name);
    const cv_array *box = side_box(to, &target_names, rank, extents_read(count, rank, "count"));
    return box_store(box, cudamat_constant(re, im, to.dtype, box), false);
}

static const char *block_repeat(const char *name, cv_dtype dtype, int rank, const float *src,
                                float *dst, const size_t *src_shape, const size_t *dst_shape) {
    call_begin(name);
    const cv_array *source =
        cudamat_array(src, "src", dtype, extents_read(src_shape, rank, "src_shape"));
    extents shape = extents_read(dst_shape, rank, "dst_shape");
    const cv_array *target = cudamat_array(dst, "dst", dtype, shape);
    if (!target || array_size(target) == 0)
        return cudamat_end();
    if (array_size(source) == 0)
        fail(CV_SHAPE_ERROR, "src is empty, and cannot fill dst");
    return cudamat_store(target, array_tiled(source, shape));
}

/* The partners in `mat` of a box in the vector, whose offsets are the elements' linear indices. */
static cv_array *diagonal_box(const cv_array *box, const float *mat, const size_t *mat_shape,
                              const long long *start) {
    extents shape = extents_read(mat_shape, 2, "mat_shape");
    const cv_array *whole = box ? cudamat_array(mat, "mat", box->dtype, shape) : NULL;
    if (!whole || !require(start, "mat_start"))
        return NULL;
    if (array_size(box) == 0)
        return array_view(box);
    int64_t lowest, highest, rows = shape.of[axis_of(0)];
    array_extent(box, &lowest, &highest);
    int64_t first = box->offset, last = first + highest;
    for (int d = 0; d < 2; d++)
        if (start[d] < -first || start[d] >= shape.of[axis_of(d)] - last) {
            fail(CV_INDEX_ERROR,
                 "elements %" PRId64 " to %" PRId64 " of vec, moved by mat_start[%d] = %" PRId64
                 ", leave mat, whose extent is %" PRId64,
                 first, last, d, (int64_t)start[d], shape.of[axis_of(d)]);
            return NULL;
        }
    cv_array *partners = array_view(whole);
    for (int axis = 0; axis < DIMS && partners; axis++) {
        partners->shape[axis] = box->shape[axis];
        partners->strides[axis] = box->shape[axis] > 1 ? box->strides[axis] * (rows + 1) : 1;
        partners->offset = first + start[0] + (first + start[1]) * rows;
    }
    return partners;
}

typedef enum diagonal_way { TO_MATRIX, TO_VECTOR } diagonal_way;

static const char *diagonal_copy(const char *name, diagonal_way way, side vector, const float *mat,
                                 const size_t *mat_shape, const size_t *count,
                                 const long long *mat_start) {
    call_begin(name);
    const cv_array *box = side_box(vector, &vector_names, 3, extents_read(count, 3, "count"));
    const cv_array *partners = diagonal_box(box, mat, mat_shape, mat_start);
    return way == TO_MATRIX ? cudamat_store(partners, box) : cudamat_store(box, partners);
}

#define COPY_3D(name, from, form, to)                                                           \
    const char *name(float *src, float *dst, size_t src_shape[3], size_t dst_shape[3],          \
                     size_t src_start[3], size_t count[3], long long dst_start[3]) {            \
        size_t start[3];                                                                        \
        return block_copy(__func__, form, 3, (side){src, from, src_shape, src_start, NULL},     \
                          (side){dst, to, dst_shape, as_sizes(start, dst_start), NULL}, count); \
    }
#define COPY_5D(name, from, form, to)                                                              \
    const char *name(float *src, float *dst, Size5D src_shape, Size5D dst_shape, Size5D src_start, \
                     Size5D count, Size5D dst_start, Size5D src_step, Size5D dst_step) {           \
        return block_copy(__func__, form, 5,                                                       \
                          (side){src, from, src_shape.s, src_start.s, src_step.s},                 \
                          (side){dst, to, dst_shape.s, dst_start.s, dst_step.s}, count.s);         \
    }
#define FILL_3D(name, to)                                                                       \
    const char *name(float *dst, float k_re, float k_im, size_t dst_shape[3], size_t count[3],  \
                     size_t dst_start[3]) {                                                     \
        return block_fill(__func__, k_re, k_im, 3, (side){dst, to, dst_shape, dst_start, NULL}, \
                          count);                                                               \
    }
#define FILL_5D(name, to)                                                                  \
    const char *name(float *dst, float k_re, float k_im, Size5D dst_shape, Size5D count,   \
                     Size5D dst_start, Size5D dst_step) {                                  \
        return block_fill(__func__, k_re, k_im, 5,                                         \
                          (side){dst, to, dst_shape.s, dst_start.s, dst_step.s}, count.s); \
    }
#define REPEAT(name, dtype, rank)                                                              \
    const char *name(float *src, float *dst, size_t src_shape[rank], size_t dst_shape[rank]) { \
        return block_repeat(__func__, dtype, rank, src, dst, src_shape, dst_shape);            \
    }
#define DIAGONAL(name, dtype, way)                                                               \
    const char *name(float *vec, float *mat, size_t vec_shape[3], size_t mat_shape[3],           \
                     size_t vec_start[3], size_t count[3], long long mat_start[3]) {             \
        return diagonal_copy(__func__, way, (side){vec, dtype, vec_shape, vec_start, NULL}, mat, \
                             mat_shape, count, mat_start);                                       \
    }

static const size_t *as_sizes(size_t sizes[3], const long long *values) {
    for (int d = 0; d < 3 && values; d++)
        sizes[d] = (size_t)values[d];
    return values ? sizes : NULL;
}

COPY_3D(CUDAarr_3dsubcpy_arr, REAL, PLAIN, REAL)
COPY_3D(CUDAarr_3dsubcpy_carr, REAL, PLAIN, COMPLEX)
COPY_3D(CUDAcarr_3dsubcpy_carr, COMPLEX, PLAIN, COMPLEX)
COPY_3D(CUDAarr_3dsubcpyT_arr, REAL, TRANSPOSED, REAL)
COPY_3D(CUDAcarr_3dsubcpyT_carr, COMPLEX, TRANSPOSED, COMPLEX)
COPY_3D(CUDAcarr_3dsubcpyCT_carr, COMPLEX, ADJOINT, COMPLEX)
COPY_5D(CUDAarr_5dsubcpy_arr, REAL, PLAIN, REAL)
COPY_5D(CUDAarr_5dsubcpy_carr, REAL, PLAIN, COMPLEX)
COPY_5D(CUDAcarr_5dsubcpy_carr, COMPLEX, PLAIN, COMPLEX)
COPY_5D(CUDAarr_5dsubcpyT_arr, REAL, TRANSPOSED, REAL)
COPY_5D(CUDAcarr_5dsubcpyT_carr, COMPLEX, TRANSPOSED, COMPLEX)
COPY_5D(CUDAcarr_5dsubcpyCT_carr, COMPLEX, ADJOINT, COMPLEX)
FILL_3D(CUDAconst_3dsubcpy_arr, REAL)
FILL_3D(CUDAcconst_3dsubcpy_carr, COMPLEX)
FILL_5D(CUDAconst_5dsubcpy_arr, REAL)
FILL_5D(CUDAcconst_5dsubcpy_carr, COMPLEX)
REPEAT(CUDAarr_3drepcpy_arr, REAL, 3)
REPEAT(CUDAcarr_3drepcpy_carr, COMPLEX, 3)
REPEAT(CUDAarr_5drepcpy_arr, REAL, 5)
REPEAT(CUDAcarr_5drepcpy_carr, COMPLEX, 5)
DIAGONAL(CUDAarr_diag_set, REAL, TO_MATRIX)
DIAGONAL(CUDAarr_diag_get, REAL, TO_VECTOR)
DIAGONAL(CUDAcarr_diag_set, COMPLEX, TO_MATRIX)
DIAGONAL(CUDAcarr_diag_get, COMPLEX, TO_VECTOR)
