/* Diagonals and triangles. */
#include "ops/ops.h"

/* The column less the row, compared with `offset`. */
static cv_array *diagonal_test(operation op, const int64_t *shape, int ndim, int rows, int columns,
                               int64_t offset, device *where) {
    int64_t strides[CV_MAX_DIMS] = {0};
    strides[rows] = -1;
    strides[columns] = 1;
    cv_dtype dtype = counter_dtype(max64(shape[rows], shape[columns]));
    return apply2(op, array_counter(shape, ndim, strides, 0, dtype, where),
                  weak_int(max64(min64(offset, shape[columns]), -shape[rows])));
}

cv_array *array_eye(int64_t rows, int64_t columns, int64_t offset, cv_dtype dtype, device *where) {
    const int64_t shape[] = {rows, columns};
    if (!where || !shape_check(shape, 2, dtype))
        return NULL;
    return array_cast(diagonal_test(OP_eq, shape, 2, 0, 1, offset, where), dtype);
}

cv_status cv_eye(cv_array **result, int64_t rows, int64_t columns, int64_t offset, cv_dtype dtype,
                 cv_device id) {
    call_begin(__func__);
    device *where = dtype_choose(&dtype, CV_FLOAT64) ? device_get(id) : NULL;
    return call_return(result, array_eye(rows, columns, offset, dtype, where));
}

cv_array *array_triangle(const cv_array *x, int64_t offset, bool upper) {
    if (!x)
        return NULL;
    cv_array *kept = diagonal_test(upper ? OP_ge : OP_le, x->shape, x->ndim, x->ndim - 2,
                                   x->ndim - 1, offset, x->device);
    return apply3(OP_where, kept, x, weak_bool(false));
}

cv_status cv_tril(cv_array **result, const cv_array *x, int64_t offset) {
    call_begin(__func__);
    return call_return(result, array_triangle(array_with_axes(x, "x", 2), offset, false));
}

cv_status cv_triu(cv_array **result, const cv_array *x, int64_t offset) {
    call_begin(__func__);
    return call_return(result, array_triangle(array_with_axes(x, "x", 2), offset, true));
}

static bool plane_check(int *rows, int *columns, int64_t axis1, int64_t axis2, int ndim) {
    return axis_check(rows, axis1, ndim) && axis_check(columns, axis2, ndim) &&
           (*rows != *columns || fail(CV_INVALID_ARGUMENT, "a diagonal needs two different axes"));
}

cv_status cv_diagonal(cv_array **result, const cv_array *x, int64_t offset, int64_t axis1,
                      int64_t axis2) {
    call_begin(__func__);
    int rows, columns;
    bool valid =
        (x = array_argument(x, "x")) && plane_check(&rows, &columns, axis1, axis2, x->ndim);
    return call_return(result, valid ? array_diagonal(x, offset, rows, columns) : NULL);
}

static cv_array *diag_embed(const cv_array *x, int64_t offset, int64_t axis1, int64_t axis2) {
    int rows, columns;
    int64_t side, shape[CV_MAX_DIMS];
    if (!x || !ndim_check(x->ndim + 1) || !plane_check(&rows, &columns, axis1, axis2, x->ndim + 1))
        return NULL;
    if (offset == INT64_MIN || !add_checked(&side, x->shape[x->ndim - 1], abs64(offset))) {
        fail(CV_SHAPE_ERROR, "the offset is too large");
        return NULL;
    }
    for (int d = 0, own = 0; d <= x->ndim; d++)
        shape[d] = d == rows || d == columns ? side : x->shape[own++];
    cv_array *zeros =
        array_full(shape, x->ndim + 1, weak_int(0), x->dtype, CV_ROW_MAJOR, x->device);
    return array_assign(array_diagonal(zeros, offset, rows, columns), x, NULL) ? zeros : NULL;
}

cv_status cv_diag_embed(cv_array **result, const cv_array *x, int64_t offset, int64_t axis1,
                        int64_t axis2) {
    call_begin(__func__);
    return call_return(result, diag_embed(array_with_axes(x, "x", 1), offset, axis1, axis2));
}

cv_status cv_diagflat(cv_array **result, const cv_array *x, int64_t offset) {
    call_begin(__func__);
    return call_return(result, diag_embed(array_ravel(array_argument(x, "x")), offset, 0, 1));
}

/* A tall matrix has a diagonal in each whole or partial block of columns + 1 rows. One write of the
 * whole matrix covers them all, and so cannot fail half done. */
static bool fill_wrapped_diagonal(const cv_array *x, const cv_array *value) {
    cv_dtype dtype = counter_dtype(x->shape[0]);
    cv_array *row = array_positions(x, axis_bit(0), 0, dtype);
    cv_array *on_diagonal = apply2(OP_eq, apply2(OP_remainder, row, weak_int(x->shape[1] + 1)),
                                   array_positions(x, axis_bit(1), 0, dtype));
    value = array_source(value, x->dtype, x->device);
    return array_assign(x, apply3(OP_where, on_diagonal, value, x), NULL);
}

static bool fill_diagonal(const cv_array *x, const cv_array *value, bool wrap) {
    if (!x || !scalar_argument(value, "value"))
        return false;
    if (x->ndim == 2 && wrap && x->shape[0] > x->shape[1])
        return fill_wrapped_diagonal(x, value);
    for (int d = 1; x->ndim > 2 && d < x->ndim; d++)
        if (x->shape[d] != x->shape[0])
            return fail(CV_SHAPE_ERROR, "with more than 2 axes the extents must be equal, not %s",
                        shape_text(x->shape, x->ndim).text);
    while (x && x->ndim > 1)
        x = array_diagonal(x, 0, 0, 1);
    return array_assign(x, value, NULL);
}

cv_status cv_fill_diagonal(cv_array *x, const cv_array *value, bool wrap) {
    call_begin(__func__);
    fill_diagonal(array_with_axes(x, "x", 2), value, wrap);
    return call_end();
}
