/* Distances between all pairs of two sets of points. */
#include "ops/elementwise/differences.h"

static bool points_match(const cv_array *x1, const cv_array *x2) {
    bool match = x1->shape[x1->ndim - 1] == x2->shape[x2->ndim - 1];
    for (int i = x1->ndim - 3, j = x2->ndim - 3; i >= 0 && j >= 0; i--, j--)
        match = match && (x1->shape[i] == x2->shape[j] || x1->shape[i] == 1 || x2->shape[j] == 1);
    return match ||
           fail(CV_SHAPE_ERROR,
                "shapes %s and %s need the same last extent, and batches that broadcast",
                shape_text(x1->shape, x1->ndim).text, shape_text(x2->shape, x2->ndim).text);
}

/* With an axis for the other set, `before_end` axes from the end. */
static cv_array *points_spread(const cv_array *x, int before_end) {
    return array_insert_axis(array_named(x, NULL), x->ndim - before_end, 1);
}

/* The norm of each difference. Expanding the square into a matrix product would be faster for long
 * rows, but would lose the digits of a small distance. */
cv_status cv_cdist(cv_array **result, const cv_array *x1, const cv_array *x2, double p) {
    call_begin(__func__);
    cv_dtype dtype;
    if (!array_with_axes(x1, "x1", 2) || !array_with_axes(x2, "x2", 2) || !points_match(x1, x2) ||
        !operands_agree(&dtype, NULL, (const cv_array *[]){x1, x2}, 2))
        return call_end();
    if (!(p >= 0)) {
        fail(CV_INVALID_ARGUMENT, "p must be 0 or more, not %g", p);
        return call_end();
    }
    dtype = dtype_inexact(dtype);
    const cv_array *gaps = array_difference(points_spread(x1, 1), points_spread(x2, 2));
    if (!gaps)
        return call_end();
    const uint32_t last = axis_bit(gaps->ndim - 1);
    const cv_array *distances = array_cast(array_norm(gaps, last, p), dtype_real(dtype));
    return call_return(result, array_drop_axes(distances, last));
}
