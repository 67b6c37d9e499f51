/* The eigen-decomposition of a symmetric matrix at each pixel, and its inverse. */
#include "compat/cudamat/adapter.h"
#include "ops/linalg/linalg.h"

/* Each array has a row for each component. In 2-D only the first vector is kept. */
typedef struct pixels {
    const cv_array *matrices, *values, *vectors;
} pixels;

static cv_array *planes(const float *pointer, const char *name, int count, size_t n) {
    extents shape = extents_read((size_t[]){n, (size_t)count}, 2, name);
    return pointer_array(pointer, name, REAL, 0, &shape.of[axis_of(1)], 2);
}

static pixels pixels_read(int size, float *matrices, float *values, float *vectors, size_t n) {
    pixels all;
    all.matrices = planes(matrices, "matrices", size * (size + 1) / 2, n);
    all.values = planes(values, "values", size, n);
    all.vectors = planes(vectors, "vectors", size == 2 ? 2 : 9, n);
    return all;
}

static float *plane_data(const cv_array *x, int plane) {
    return (float *)array_data(x) + plane * x->shape[1];
}

static const char *decompose(const char *name, int size, float *matrices, float *values,
                             float *vectors, size_t n) {
    call_begin(name);
    pixels all = pixels_read(size, matrices, values, vectors, n);
    if (call_failed() || n == 0)
        return cudamat_end();
    small_eigen work = {.count = (int64_t)n,
                        .entry_step = 1,
                        .value_step = 1,
                        .vector_step = 1,
                        .negligible = 1e-15,
                        .size = size,
                        .dtype = REAL};
    for (int plane = 0; plane < all.matrices->shape[0]; plane++)
        work.entries[plane] = plane_data(all.matrices, plane);
    /* The engine's values ascend, and CudaMat's descend in 2-D. */
    for (int j = 0; j < size; j++)
        work.values[size == 2 ? 1 - j : j] = plane_data(all.values, j);
    for (int plane = 0; plane < all.vectors->shape[0]; plane++)
        work.vectors[size == 2 ? 1 : plane / 3][plane % 3] = plane_data(all.vectors, plane);
    small_eigen_run(all.matrices->device, &work);
    return cudamat_end();
}

static cv_array *plane_in_double(const cv_array *x, int plane) {
    return array_cast(array_select(x, 0, plane), CV_FLOAT64);
}

/* Component r of vector j. In 2-D the second vector is the first, turned by a right angle. */
static cv_array *component(const pixels *all, int size, int j, int r) {
    if (size == 3 || j == 0)
        return plane_in_double(all->vectors, 3 * j + r);
    return r == 0 ? apply1(OP_neg, plane_in_double(all->vectors, 1))
                  : plane_in_double(all->vectors, 0);
}

static cv_array *matrix_entry(const pixels *all, int size, int r, int s) {
    cv_array *sum = weak_float(0);
    for (int j = 0; j < size; j++) {
        const cv_array *weight =
            apply2(OP_mul, component(all, size, j, r), component(all, size, j, s));
        sum = apply2(OP_add, sum, apply2(OP_mul, plane_in_double(all->values, j), weight));
    }
    return sum;
}

static const char *recompose(const char *name, int size, float *matrices, float *values,
                             float *vectors, size_t n) {
    call_begin(name);
    pixels all = pixels_read(size, matrices, values, vectors, n);
    int plane = 0;
    for (int r = 0; r < size && !call_failed(); r++)
        for (int s = r; s < size; s++)
            pointer_store(array_select(all.matrices, 0, plane++), matrix_entry(&all, size, r, s));
    return cudamat_end();
}

#define PER_PIXEL(name, how, size)                                               \
    const char *name(float *matrices, float *values, float *vectors, size_t n) { \
        return how(__func__, size, matrices, values, vectors, n);                \
    }

PER_PIXEL(CUDAsvd2D_last, decompose, 2)
PER_PIXEL(CUDAsvd3D_last, decompose, 3)
PER_PIXEL(CUDAsvd2D_recomp, recompose, 2)
PER_PIXEL(CUDAsvd3D_recomp, recompose, 3)
