#include "ops/signal/hessian.h"

#include "ops/elementwise/differences.h"
#include "ops/elementwise/rescue.h"

/* x one step ahead (1) or behind (-1) along each of two axes, which may be the same. */
static cv_array *neighbour(const cv_array *x, int axis1, int step1, int axis2, int step2) {
    int64_t shifts[CV_MAX_DIMS] = {0};
    shifts[axis1] -= step1;
    shifts[axis2] -= step2;
    return array_roll(x, shifts);
}

/* Neighbours are subtracted first, so that a large constant part costs no digits. */
static cv_array *second_difference(const cv_array *x, int i, int j) {
    const cv_array *ahead = apply2(OP_sub, neighbour(x, i, 1, j, 1), neighbour(x, i, -1, j, 1));
    const cv_array *behind = apply2(OP_sub, neighbour(x, i, 1, j, -1), neighbour(x, i, -1, j, -1));
    return apply2(OP_mul, apply2(OP_sub, ahead, behind), weak_float(0.25));
}

static cv_array *guarded_difference(const cv_array *x, int i, int j) {
    return array_rescued(second_difference(x, i, j), second_difference(array_shrunken(x, 2), i, j),
                         2);
}

bool hessian_write(const cv_array *out, const cv_array *x, const int *axes, int count) {
    x = out ? array_stored(array_cast(x, dtype_widened(out->dtype))) : NULL;
    int64_t plane = 0;
    for (int i = 0; i < count && x; i++)
        for (int j = i; j < count; j++)
            if (!array_assign(array_select(out, 0, plane++),
                              guarded_difference(x, axes[i], axes[j]), NULL))
                return false;
    return x != NULL;
}

static cv_array *hessian(const cv_array *x, const int64_t *axes, int64_t count) {
    uint32_t set;
    if (!x || !axes_check(&set, axes, count, x->ndim))
        return NULL;
    int order[CV_MAX_DIMS], length = count == CV_ALL_AXES ? x->ndim : (int)count;
    for (int i = 0; i < length; i++)
        axis_check(&order[i], count == CV_ALL_AXES ? i : axes[i], x->ndim);
    const cv_array *like = array_insert_axis(x, 0, hessian_planes(length));
    const cv_array *result =
        like ? array_new(like->shape, like->ndim, dtype_inexact(x->dtype), CV_ROW_MAJOR, x->device)
             : NULL;
    return like && hessian_write(result, array_rebased(x, set), order, length)
               ? array_named(result, like->names)
               : NULL;
}

cv_status cv_cyclic_hessian(cv_array **result, const cv_array *x, const int64_t *axes,
                            int64_t count) {
    call_begin(__func__);
    return call_return(result, hessian(array_argument(x, "x"), axes, count));
}
