/* Correlations and the cyclic Hessian. */
#include "compat/cudamat/adapter.h"
#include "ops/signal/hessian.h"

static cv_array *array_like(const cv_array *x) {
    return array_new(x->shape, x->ndim, x->dtype, CV_ROW_MAJOR, x->device);
}

/* The back end's stencil has three dimensions. A kernel with more is a sum of its volumes' results,
 * each shifted along the other two. */
static bool correlate_cyclic(const cv_array *out, const cv_array *image, const cv_array *kernel) {
    kernel = array_packed(kernel, CV_ROW_MAJOR);
    if (!out || !kernel)
        return false;
    const int64_t *sizes = kernel->shape, origin[] = {sizes[2] / 2, sizes[3] / 2, sizes[4] / 2};
    if (sizes[0] * sizes[1] == 1)
        return pointer_correlate(out, image, kernel, origin, true);
    const cv_array *part = array_like(out);
    pointer_store(out, weak_float(0));
    for (int64_t q = 0; q < sizes[0] * sizes[1] && !call_failed(); q++) {
        temporaries_mark mark = temporaries_now();
        int64_t outer = q / sizes[1], inner = q % sizes[1];
        const int64_t shifts[DIMS] = {sizes[0] / 2 - outer, sizes[1] / 2 - inner};
        pointer_correlate(part, image, array_select(array_select(kernel, 0, outer), 0, inner),
                          origin, true);
        pointer_store(out, apply2(OP_add, out, array_roll(part, shifts)));
        temporaries_release(mark, NULL);
    }
    return !call_failed();
}

static cv_array *correlated_part(operation part, const cv_array *image, const cv_array *kernel) {
    cv_array *result = array_like(image);
    return correlate_cyclic(result, image, apply1(part, kernel)) ? result : NULL;
}

static const char *correlation(const char *name, cv_dtype dtype, const float *kernel,
                               const float *image, float *out, const SizeND *kernel_shape,
                               const SizeND *image_shape, size_t rank) {
    call_begin(name);
    argument_within("rank", (int64_t)rank, 0, DIMS);
    const cv_array *weights =
        cudamat_array(kernel, "kernel", dtype, extents_read(kernel_shape->s, DIMS, "kernel_shape"));
    extents shape = extents_read(image_shape->s, DIMS, "image_shape");
    const cv_array *input = cudamat_array(image, "image", REAL, shape);
    const cv_array *target = cudamat_array(out, "out", dtype, shape);
    if (!target || array_size(target) == 0 || array_size(weights) == 0)
        return cudamat_store(target, weak_float(0));
    /* Past the rank, all of a kernel's entries meet the same element. */
    uint32_t unmoved = all_axes(DIMS - (int)rank);
    if (axes_size(weights, unmoved) > 1)
        weights = array_sum(weights, unmoved, dtype);
    if (dtype == COMPLEX) {
        const cv_array *re = correlated_part(OP_real, input, weights);
        return cudamat_store(target,
                             apply2(OP_complex, re, correlated_part(OP_imag, input, weights)));
    }
    correlate_cyclic(target, input, weights);
    return cudamat_end();
}

#define CORRELATION(name, dtype)                                                             \
    const char *name(float *kernel, float *image, float *out, SizeND kernel_shape,           \
                     SizeND image_shape, size_t ignored, size_t rank) {                      \
        (void)ignored;                                                                       \
        return correlation(__func__, dtype, kernel, image, out, &kernel_shape, &image_shape, \
                           rank);                                                            \
    }

CORRELATION(CUDAarr_conv_arr, REAL)
CORRELATION(CUDAcarr_conv_arr, COMPLEX)

const char *CUDA3DConv(float *image, float *kernel, float *out, SizeND shape) {
    call_begin(__func__);
    extents volume = extents_read(shape.s, 3, "shape");
    if (extents_size(volume) == 0)
        return cudamat_end();
    const cv_array *input = cudamat_array(image, "image", REAL, volume);
    const cv_array *weights = cudamat_array(kernel, "kernel", REAL, (extents){{1, 1, 3, 3, 3}});
    pointer_correlate(cudamat_array(out, "out", REAL, volume), input, weights, (int64_t[]){1, 1, 1},
                      false);
    return cudamat_end();
}

const char *CUDAHessianCyc(float *x, float *out, SizeND shape, SizeND ignored, size_t n,
                           size_t rank) {
    (void)ignored;
    call_begin(__func__);
    int axes[DIMS], count = argument_within("rank", (int64_t)rank, 1, DIMS - 1) ? (int)rank : 0;
    for (int d = 0; d < count; d++)
        axes[d] = axis_of(d);
    const cv_array *input = cudamat_array(x, "x", REAL, extents_counted(shape.s, DIMS, "shape", n));
    const cv_array *planes = array_insert_axis(input, 0, hessian_planes(count));
    if (planes)
        hessian_write(pointer_array(out, "out", REAL, 0, planes->shape, planes->ndim), input, axes,
                      count);
    return cudamat_end();
}
