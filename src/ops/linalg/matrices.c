/* Batches of matrices on their way to a back end's factorisations, and back. */
#include "ops/linalg/linalg.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

/* ---- Arguments and results ---- */

static cv_array *first_names(const cv_array *value, const axis_name *names, int count) {
    axis_name kept[CV_MAX_DIMS] = {0};
    memcpy(kept, names, (size_t)count * sizeof *kept);
    return array_named(value, kept);
}

bool matrix_shape_check(int64_t rows, int64_t columns) {
    if (rows <= INT32_MAX && columns <= INT32_MAX && rows * columns <= INT32_MAX)
        return true;
    return fail(CV_SHAPE_ERROR,
                "a matrix of %" PRId64 " x %" PRId64 " is past the limit of 2^31 - 1 elements",
                rows, columns);
}

cv_array *matrices_argument(const cv_array *x, const char *name) {
    x = array_with_axes(x, name, 2);
    if (!x || !matrix_shape_check(row_count(x), column_count(x)))
        return NULL;
    if (batch_size(x) > INT32_MAX) {
        fail(CV_SHAPE_ERROR, "%s, of shape %s, is past the limit of 2^31 - 1 matrices", name,
             shape_text(x->shape, x->ndim).text);
        return NULL;
    }
    return first_names(x, x->names, row_axis(x));
}

cv_array *square_argument(const cv_array *x, const char *name) {
    cv_array *matrices = matrices_argument(x, name);
    if (!matrices || row_count(matrices) == column_count(matrices))
        return matrices;
    fail(CV_SHAPE_ERROR, "%s must hold square matrices, but has the shape %s", name,
         shape_text(x->shape, x->ndim).text);
    return NULL;
}

cv_array *matrices_result(const cv_array *value, const cv_array *x) {
    if (!value || !x)
        return NULL;
    if (dtype_kind(value->dtype) == CV_KIND_FLOAT)
        value = array_cast(value, dtype_real(dtype_inexact(x->dtype)));
    /* A view of part of the factors would keep the whole of them alive. */
    if (value && (!value->storage || !array_is_contiguous(value, CV_ROW_MAJOR) ||
                  value->storage->bytes > array_size(value) * dtype_size(value->dtype)))
        value = array_clone(value, CV_ROW_MAJOR);
    return first_names(value, x->names, row_axis(x));
}

static bool fault_report(const cv_array *faults, int64_t index, int32_t origin,
                         const char *complaint) {
    if (faults->ndim == 0)
        return fail(CV_LINALG_ERROR, "the matrix %s", complaint);
    int64_t position[CV_MAX_DIMS];
    for (int d = faults->ndim - 1; d >= 0; d--) {
        position[d] = index % faults->shape[d] + origin;
        index /= faults->shape[d];
    }
    return fail(CV_LINALG_ERROR, "matrix %s of the batch %s",
                shape_text(position, faults->ndim).text, complaint);
}

static bool deferred_fault_report(const check_report *report, int64_t index) {
    cv_array batch = {.ndim = (int)report->numbers[1]};
    memcpy(batch.shape, report->numbers + 2, sizeof batch.shape);
    return fault_report(&batch, index, (int32_t)report->numbers[0], report->text);
}

static bool faults_defer(const cv_array *faults, int32_t origin, const char *complaint) {
    check_report report = {deferred_fault_report, .text = complaint,
                           .numbers = {origin, faults->ndim}};
    memcpy(report.numbers + 2, faults->shape, (size_t)faults->ndim * sizeof *faults->shape);
    const uint32_t all = all_axes(faults->ndim);
    const cv_array *none = weak_int(array_size(faults));
    const cv_array *first = array_reduce(
        OP_minimum, apply3(OP_where, faults, array_positions(faults, all, 0, CV_INT64), none), all);
    return check_defer(apply2(OP_lt, first, none), first, report);
}

bool faults_check(const cv_array *faults, int32_t origin, const char *complaint) {
    enum { CHEAP_DOWNLOAD = 4096 };
    if (!faults)
        return false;
    int64_t count = array_size(faults);
    bool found = count > 0;
    if (found && recording_now())
        return faults_defer(faults, origin, complaint);
    if (count > CHEAP_DOWNLOAD && !array_any(&found, faults))
        return false;
    if (!found)
        return true;
    int32_t *codes = call_scratch(count, sizeof *codes);
    if (!codes || !array_download(codes, array_cast(faults, CV_INT32), CV_ROW_MAJOR))
        return false;
    for (int64_t k = 0; k < count; k++)
        if (codes[k] != 0)
            return fault_report(faults, k, origin, complaint);
    return true;
}

cv_array *matrices_finite(const cv_array *x) {
    return x ? array_reduce(OP_logical_and, apply1(OP_isfinite, x), matrix_axes(x)) : NULL;
}

cv_array *matrices_finite_only(const cv_array *x, int32_t origin) {
    cv_array *values = x ? array_cast(array_stored(x), factor_dtype(x->dtype)) : NULL;
    if (!values)
        return NULL;
    const cv_array *finite = matrices_finite(values);
    if (!faults_check(apply1(OP_logical_not, array_drop_axes(finite, matrix_axes(x))), origin,
                      "holds an infinity or NaN"))
        return NULL;
    /* A recorded function goes on after a failed check, and a library might never return. */
    return recording_now() ? array_stored(apply3(OP_where, finite, values, weak_int(0))) : values;
}

static bool holds_vectors(const cv_array *b, const cv_array *a) {
    return b->ndim == 1 || (b->ndim == a->ndim - 1 &&
                            memcmp(b->shape, a->shape, (size_t)b->ndim * sizeof *b->shape) == 0);
}

/* An array with the shape and names of x's batch, even if the matrices are empty. */
static cv_array *batch_outline(const cv_array *x) {
    cv_array *point = array_constant((scalar){0}, CV_BOOL, x->device);
    return first_names(array_expand(point, x->shape, row_axis(x)), x->names, row_axis(x));
}

static cv_array *broadcast_right_side(const cv_array *b, const cv_array *a) {
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS] = {0};
    int ndim = 0;
    cv_array *left = batch_outline(a), *right = batch_outline(b);
    if (!left || !right || !shape_broadcast(shape, names, &ndim, left) ||
        !shape_broadcast(shape, names, &ndim, right))
        return NULL;
    shape[ndim] = row_count(b);
    shape[ndim + 1] = column_count(b);
    if (!shape_check(shape, ndim + 2, CV_COMPLEX128))
        return NULL;
    return matrices_argument(first_names(array_expand(b, shape, ndim + 2), names, ndim), "b");
}

bool system_arguments(linear_system *sides, const cv_array *a, const cv_array *b) {
    cv_dtype dtype;
    if (!a || !(b = array_with_axes(b, "b", 1)) ||
        !operands_agree(&dtype, NULL, (const cv_array *[]){a, b}, 2))
        return false;
    sides->vectors = holds_vectors(b, a);
    cv_array *right = matrices_argument(sides->vectors ? array_insert_axis(b, b->ndim, 1) : b, "b");
    if (!right)
        return false;
    if (row_count(right) != row_count(a))
        return fail(CV_SHAPE_ERROR, "a, of shape %s, and b, of shape %s, differ in their rows",
                    shape_text(a->shape, a->ndim).text, shape_text(b->shape, b->ndim).text);
    sides->a = array_cast(a, dtype);
    sides->b = array_cast(broadcast_right_side(right, a), dtype);
    return !call_failed();
}

cv_array *system_result(const linear_system *sides, const cv_array *value) {
    if (value && sides->vectors)
        value = array_select(value, column_axis(value), 0);
    return matrices_result(value, sides->b);
}

/* ---- Building ---- */

cv_array *matrices_transposed(const cv_array *x) {
    return x ? array_transpose(x, row_axis(x), column_axis(x)) : NULL;
}

cv_array *matrices_adjoint(const cv_array *x) {
    return matrices_transposed(x && dtype_is_complex(x->dtype) ? apply1(OP_conj, x) : x);
}

cv_array *matrices_diagonal(const cv_array *x) {
    return x ? array_diagonal(x, 0, row_axis(x), column_axis(x)) : NULL;
}

static void batch_shape_with(int64_t *shape, const cv_array *x, int64_t rows, int64_t columns) {
    memcpy(shape, x->shape, (size_t)row_axis(x) * sizeof *shape);
    shape[row_axis(x)] = rows;
    shape[column_axis(x)] = columns;
}

cv_array *matrices_identity(const cv_array *x, int64_t rows, int64_t columns) {
    int64_t shape[CV_MAX_DIMS];
    if (!x)
        return NULL;
    batch_shape_with(shape, x, rows, columns);
    if (!shape_check(shape, x->ndim, x->dtype))
        return NULL;
    return array_expand(array_eye(rows, columns, 0, x->dtype, x->device), shape, x->ndim);
}

/* ---- Keeping within range ---- */

int64_t top_exponent(const cv_array *x) {
    return dtype_real(factor_dtype(x->dtype)) == CV_FLOAT32 ? FLT_MAX_EXP : DBL_MAX_EXP;
}

cv_array *largest_exponent(const cv_array *x, uint32_t axes) {
    const cv_array *sizes = apply1(OP_abs, apply1(OP_real, x));
    if (dtype_is_complex(x->dtype))
        sizes = apply2(OP_maximum, sizes, apply1(OP_abs, apply1(OP_imag, x)));
    return apply1(OP_exponent, array_reduce(OP_maximum, sizes, axes));
}

cv_array *doublings_into(const cv_array *x, uint32_t axes, int64_t least, int64_t most) {
    const cv_array *now = largest_exponent(x, axes);
    const cv_array *wanted =
        apply2(OP_minimum, apply2(OP_maximum, now, weak_int(least)), weak_int(most));
    return array_stored(apply2(OP_sub, wanted, now));
}

cv_array *moderating_doublings(const cv_array *x, uint32_t axes) {
    return doublings_into(x, axes, -top_exponent(x) / 3, top_exponent(x) / 3);
}

/* cuBLAS squares complex entries, which leaves them half of the range. */
cv_array *column_doublings(const cv_array *x, int64_t least) {
    const int64_t most = top_exponent(x) / (dtype_is_complex(x->dtype) ? 2 : 1) - GROWTH_BITS;
    return doublings_into(x, axis_bit(row_axis(x)), least, most);
}

/* ---- Running a factorisation ---- */

cv_array *matrices_copy(const cv_array *x) {
    if (!x)
        return NULL;
    cv_array *columns = array_cast(matrices_transposed(x), factor_dtype(x->dtype));
    return matrices_transposed(array_stored(array_clone(columns, CV_ROW_MAJOR)));
}

cv_array *matrices_new(const cv_array *x, int64_t rows, int64_t columns) {
    int64_t shape[CV_MAX_DIMS];
    if (!x || !matrix_shape_check(rows, columns))
        return NULL;
    batch_shape_with(shape, x, columns, rows);
    return matrices_transposed(array_new(shape, x->ndim, x->dtype, CV_ROW_MAJOR, x->device));
}

cv_array *vectors_new(const cv_array *x, int64_t length, cv_dtype dtype) {
    int64_t shape[CV_MAX_DIMS];
    if (!x)
        return NULL;
    batch_shape_with(shape, x, length, 1);
    return array_new(shape, x->ndim - 1, dtype, CV_ROW_MAJOR, x->device);
}

cv_array *matrices_factorise(const cv_array *matrices, factorisation *work) {
    if (call_failed())
        return NULL;
    device *where = matrices->device;
    cv_array *info = array_new(matrices->shape, row_axis(matrices), CV_INT32, CV_ROW_MAJOR, where);
    if (!info || array_size(info) == 0)
        return info;
    if (!device_zero(where, array_data(info), info->storage->bytes))
        return NULL;
    if (array_size(matrices) == 0)
        return info;
    work->dtype = matrices->dtype;
    work->batch = (int)batch_size(matrices);
    work->rows = (int)row_count(matrices);
    work->columns = (int)column_count(matrices);
    work->matrix = array_data(matrices);
    work->info = (int32_t *)array_data(info);
    return device_submit(where, &(command){COMMAND_FACTORISE, .factorise = work}) ? info : NULL;
}
