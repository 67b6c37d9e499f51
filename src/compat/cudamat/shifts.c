/* Differences, shifts and permutations, and the scaled shifts for FFTs. */
#include "compat/cudamat/adapter.h"

static const char *difference(const char *name, cv_dtype dtype, const float *x, float *out,
                              float stride, const SizeND *x_shape, const SizeND *out_shape,
                              size_t n) {
    call_begin(name);
    const cv_array *whole = cudamat_array(x, "x", dtype, extents_read(x_shape->s, DIMS, "x_shape"));
    extents shape = extents_counted(out_shape->s, DIMS, "out_shape", n);
    const cv_array *target = cudamat_array(out, "out", dtype, shape);
    cv_array *near = target && n > 0 ? array_view(whole) : NULL;
    if (!near)
        return cudamat_end();
    int64_t room = array_size(whole);
    for (int axis = 0; axis < DIMS && room > 0; axis++) {
        near->shape[axis] = min64(near->shape[axis], shape.of[axis]);
        room -= (near->shape[axis] - 1) * near->strides[axis];
    }
    cv_array *far = array_view(near);
    if (!(stride >= 1 && stride < (double)room))
        fail(CV_INDEX_ERROR, "stride is %g, and must be at least 1 and below %" PRId64, stride,
             room);
    else if (far)
        far->offset += (int64_t)stride;
    return cudamat_store(target, array_tiled(apply2(OP_sub, far, near), shape));
}

static const char *shifted(const char *name, cv_dtype dtype, const float *x, const size_t *shift,
                           float *out, const size_t *sizes, size_t n) {
    call_begin(name);
    extents shape = extents_counted(sizes, DIMS, "shape", n);
    int64_t shifts[DIMS] = {0};
    for (int d = 0; d < DIMS && require(shift, "shift"); d++)
        shifts[axis_of(d)] = (int64_t)shift[d];
    const cv_array *value = array_roll(cudamat_array(x, "x", dtype, shape), shifts);
    return cudamat_store(cudamat_array(out, "out", dtype, shape), value);
}

static cv_array *permuted_view(const cv_array *x, const size_t *order) {
    cv_array *view = x && require(order, "order") ? array_view(x) : NULL;
    bool named[DIMS] = {false};
    for (int d = 0; d < DIMS && view; d++) {
        view->shape[axis_of(d)] = 1;
        if (order[d] >= DIMS)
            continue;
        int from = (int)order[d];
        if (named[from])
            fail(CV_INVALID_ARGUMENT, "order names dimension %d twice", from);
        named[from] = true;
        view->shape[axis_of(d)] = x->shape[axis_of(from)];
        view->strides[axis_of(d)] = x->strides[axis_of(from)];
    }
    for (int d = 0; d < DIMS && view; d++)
        if (!named[d] && x->shape[axis_of(d)] > 1)
            fail(CV_INVALID_ARGUMENT, "order leaves out dimension %d, whose extent is %" PRId64, d,
                 x->shape[axis_of(d)]);
    return call_failed() ? NULL : view;
}

static const char *permuted(const char *name, cv_dtype dtype, const float *x, const size_t *order,
                            float *out, const size_t *shape, size_t n) {
    call_begin(name);
    const cv_array *view = permuted_view(
        cudamat_array(x, "x", dtype, extents_counted(shape, DIMS, "shape", n)), order);
    if (!view || n == 0)
        return cudamat_end();
    return cudamat_store(pointer_array(out, "out", dtype, 0, view->shape, DIMS), view);
}

#define DIFFERENCE(name, dtype)                                                            \
    const char *name(float *x, float *out, float stride, SizeND x_shape, SizeND out_shape, \
                     size_t n) {                                                           \
        return difference(__func__, dtype, x, out, stride, &x_shape, &out_shape, n);       \
    }
#define REARRANGED(name, how, dtype, list)                                              \
    const char *name(float *x, size_t list[5], float *out, size_t shape[5], size_t n) { \
        return how(__func__, dtype, x, list, out, shape, n);                            \
    }

DIFFERENCE(CUDAdiff_arrSizeConst, REAL)
DIFFERENCE(CUDAdiff_carrSizeConst, COMPLEX)
REARRANGED(CUDAarr_circshift_vec, shifted, REAL, shift)
REARRANGED(CUDAcarr_circshift_vec, shifted, COMPLEX, shift)
REARRANGED(CUDAarr_permute_vec, permuted, REAL, order)
REARRANGED(CUDAcarr_permute_vec, permuted, COMPLEX, order)

/* ---- Scaled shifts ---- */

/* Congruent to turns * floor(extent / 2), which could overflow: two turns move by 0 or -1. */
static int64_t half_turns(int64_t turns, int64_t extent) {
    return turns % 2 * (extent / 2) - turns / 2 * (extent % 2);
}

/* `out` may be x, which array_assign() reads first. */
static bool store_turned(cv_dtype dtype, const float *x, float k, float *out, extents shape,
                         const size_t *turn, int rank, int direction) {
    int64_t shifts[DIMS] = {0};
    for (int d = 0; d < rank && !call_failed(); d++)
        shifts[axis_of(d)] = direction * half_turns((int64_t)turn[d], shape.of[axis_of(d)]);
    const cv_array *turned = array_roll(cudamat_array(x, "x", dtype, shape), shifts);
    const cv_array *target = cudamat_array(out, "out", dtype, shape);
    return array_assign(target, by_parts(OP_mul, turned, weak_float(k)), NULL);
}

int CUDAarr_times_const_rotate(float *x, float k, float *out, SizeND shape, SizeND turn, int rank,
                               int is_complex, int direction) {
    call_begin(__func__);
    int threads = properties_max_threads();
    if (argument_within("rank", rank, 0, DIMS) && argument_within("direction", direction, -1, 1))
        store_turned(is_complex ? COMPLEX : REAL, x, k, out, extents_read(shape.s, rank, "shape"),
                     turn.s, rank, direction);
    return cudamat_end() ? -1 : threads;
}

static extents volume_extents(const size_t *shape, int rank) {
    if (rank < 1)
        fail(CV_INVALID_ARGUMENT, "rank is %d, and must be at least 1", rank);
    return extents_read(shape, rank < 3 ? rank : 3, "shape");
}

int CUDAarr_times_const_scramble(float *x, float k, float *out, size_t *shape, int rank) {
    call_begin(__func__);
    store_turned(COMPLEX, x, k, out, volume_extents(shape, rank), Size5DOnes.s, DIMS, 1);
    return cudamat_end() ? -1 : 0;
}

int CUDAarr_times_const_checkerboard(float *x, float k, float *out, size_t *shape, int rank) {
    call_begin(__func__);
    extents volume = volume_extents(shape, rank);
    const cv_array *input = cudamat_array(x, "x", COMPLEX, volume);
    const cv_array *target = cudamat_array(out, "out", COMPLEX, volume);
    if (target) {
        const int64_t strides[DIMS] = {0, 0, volume.of[axis_of(1)] % 2, 1, 1};
        const cv_array *sum = array_counter(volume.of, DIMS, strides, 0,
                                            counter_dtype(array_size(input)), input->device);
        const cv_array *factor = apply3(OP_where, apply2(OP_bitwise_and, sum, weak_int(1)),
                                        cudamat_constant(-k, 0, REAL, input), weak_float(k));
        pointer_store(target, by_parts(OP_mul, input, factor));
    }
    return cudamat_end() ? -1 : 0;
}
