#include "compat/cudamat/adapter.h"
#include "ops/index/take.h"

/* Leaves room for the bytes of complex elements, and for the planes of a Hessian. */
#define MOST_ELEMENTS (INT64_MAX / 128)

extents extents_read(const size_t *sizes, int count, const char *name) {
    extents shape = {{1, 1, 1, 1, 1}};
    int64_t room = MOST_ELEMENTS;
    for (int d = 0; d < count && require(sizes, name); d++) {
        if (sizes[d] > (uint64_t)room) {
            fail(CV_SHAPE_ERROR, "%s is too large, with an extent of %" PRIu64, name,
                 (uint64_t)sizes[d]);
            break;
        }
        shape.of[axis_of(d)] = (int64_t)sizes[d];
        room /= max64((int64_t)sizes[d], 1);
    }
    return call_failed() ? (extents){{0}} : shape;
}

extents extents_counted(const size_t *sizes, int count, const char *name, size_t n) {
    extents shape = extents_read(sizes, count, name);
    if ((uint64_t)extents_size(shape) == n)
        return shape;
    fail(CV_SHAPE_ERROR, "%s has %" PRId64 " elements, but n is %" PRIu64, name,
         extents_size(shape), (uint64_t)n);
    return (extents){{0}};
}

bool argument_within(const char *name, int64_t value, int least, int most) {
    if (value < least || value > most)
        fail(CV_INVALID_ARGUMENT, "%s is %" PRId64 ", and must be %d to %d", name, value, least,
             most);
    return !call_failed();
}

cv_array *cudamat_array(const float *pointer, const char *name, cv_dtype dtype, extents shape) {
    return pointer_array(pointer, name, dtype, 0, shape.of, DIMS);
}

cv_array *cudamat_vector(const float *pointer, const char *name, cv_dtype dtype, size_t n) {
    return pointer_vector(pointer, name, dtype, extents_size(extents_read(&n, 1, name)));
}

cv_array *cudamat_constant(float re, float im, cv_dtype dtype, const cv_array *like) {
    if (call_failed())
        return NULL;
    scalar value = dtype == COMPLEX ? (scalar){.c64 = {re, im}} : (scalar){.f32 = re};
    return array_expand(array_constant(value, dtype, like->device), like->shape, like->ndim);
}

cv_array *by_parts(operation op, const cv_array *z, const cv_array *r) {
    if (!z || z->dtype != COMPLEX)
        return apply2(op, z, r);
    return apply2(OP_complex, apply2(op, apply1(OP_real, z), r), apply2(op, apply1(OP_imag, z), r));
}

/* The offsets that one axis adds, in a shape that is 1 along the others. */
static cv_array *axis_offsets(const cv_array *x, int axis, int64_t length, const cv_array *list) {
    extents line = {{1, 1, 1, 1, 1}};
    line.of[axis] = length;
    const cv_array *positions = list ? array_cast(array_reshape(list, line.of, DIMS), CV_INT64)
                                     : axis_counter(line.of, DIMS, axis, 0, 1, CV_INT64, x->device);
    positions = positions_bounded(positions, x->shape[axis], CV_BOUNDS_WRAP, 0, CV_INT64);
    return apply2(OP_mul, positions, weak_int(x->strides[axis]));
}

/* So that few kernels serve every shape, the last one reads two stored terms at most: that of the
 * longest axis, and the sum of the others'. A lone term stays pending. */
cv_array *cyclic_offsets(const cv_array *x, extents shape, const cv_array *const *lists) {
    int64_t start, strides[DIMS];
    cv_dtype dtype = array_offsets(&start, x);
    const cv_array *longest = NULL, *others = NULL;
    for (int a = 0; a < DIMS && !call_failed(); a++) {
        bool wraps = x->shape[a] > 1 && (lists[a] || shape.of[a] > x->shape[a]);
        strides[a] = wraps || x->shape[a] == 1 ? 0 : x->strides[a];
        const cv_array *part =
            wraps ? array_cast(axis_offsets(x, a, shape.of[a], lists[a]), dtype) : NULL;
        if (part && longest) {
            const bool longer = array_size(part) > array_size(longest);
            const cv_array *shorter = array_stored(longer ? longest : part);
            longest = array_stored(longer ? part : longest);
            others = others ? array_stored(apply2(OP_add, others, shorter)) : shorter;
        } else if (part) {
            longest = part;
        }
    }
    cv_array *offsets = array_counter(shape.of, DIMS, strides, start, dtype, x->device);
    if (longest)
        offsets = apply2(OP_add, offsets, longest);
    if (others)
        offsets = apply2(OP_add, offsets, others);
    return call_failed() ? NULL : offsets;
}

cv_array *array_tiled(const cv_array *x, extents shape) {
    bool wraps = false;
    for (int a = 0; a < DIMS && x; a++) {
        wraps |= x->shape[a] > 1 && shape.of[a] > x->shape[a];
        x = array_narrow(x, a, 0, min64(x->shape[a], shape.of[a]));
    }
    if (!x || !wraps)
        return array_expand(x, shape.of, DIMS);
    return array_gather(array_span(x), cyclic_offsets(x, shape, (const cv_array *[DIMS]){NULL}));
}

const char *cudamat_end(void) { return call_end() == CV_OK ? NULL : cv_last_error(); }

const char *cudamat_store(const cv_array *out, const cv_array *value) {
    pointer_store(out, value);
    return cudamat_end();
}
