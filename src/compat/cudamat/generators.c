/* Coordinate generators. They work in double, so that a coordinate that should be 0 is 0. */
#include "compat/cudamat/adapter.h"

/* From the coordinates of each dimension, in shapes that are 1 along the others. */
typedef cv_array *formula(const cv_array *const *t);

static cv_array *coordinate_sum(const cv_array *const *t) {
    cv_array *sum = apply2(OP_add, t[0], t[1]);
    for (int d = 2; d < DIMS; d++)
        sum = apply2(OP_add, sum, t[d]);
    return sum;
}

static cv_array *radius(const cv_array *const *t) {
    const cv_array *squares[DIMS];
    for (int d = 0; d < DIMS; d++)
        squares[d] = apply1(OP_square, t[d]);
    return apply1(OP_sqrt, coordinate_sum(squares));
}

static cv_array *angle(const cv_array *const *t) { return apply2(OP_atan2, t[0], t[1]); }

static cv_array *coordinates(const cv_array *out, int axis, double first, double end) {
    extents line = {{1, 1, 1, 1, 1}};
    int64_t extent = line.of[axis] = out->shape[axis];
    if (extent == 1)
        return array_constant((scalar){.f64 = first}, CV_FLOAT64, out->device);
    const cv_array *p = axis_counter(line.of, DIMS, axis, 0, 1, CV_INT64, out->device);
    const cv_array *scaled = apply2(OP_mul, array_cast(p, CV_FLOAT64), weak_float(end - first));
    return apply2(OP_add, weak_float(first), apply2(OP_div, scaled, weak_float((double)extent)));
}

static const char *generate(const char *name, formula *compute, float *out, const VecND *first,
                            const VecND *end, const SizeND *shape, size_t n) {
    call_begin(name);
    const cv_array *target =
        cudamat_array(out, "out", REAL, extents_counted(shape->s, DIMS, "shape", n));
    if (!target || n == 0)
        return cudamat_end();
    const cv_array *t[DIMS];
    for (int d = 0; d < DIMS; d++)
        t[d] = coordinates(target, axis_of(d), first->s[d], end->s[d]);
    return cudamat_store(target, compute(t));
}

#define GENERATOR(name, compute)                                                   \
    const char *name(float *out, VecND first, VecND end, SizeND shape, size_t n) { \
        return generate(__func__, compute, out, &first, &end, &shape, n);          \
    }

GENERATOR(CUDAarr_xyz_2vec, coordinate_sum)
GENERATOR(CUDAarr_rr_2vec, radius)
GENERATOR(CUDAarr_phiphi_2vec, angle)
