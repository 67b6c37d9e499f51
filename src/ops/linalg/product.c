/* Products of vectors and matrices. */
#include "ops/linalg/linalg.h"
#include "ops/reduce/ranged.h"

/* A product of matrices up to this size is a plain expression, since BLAS would leave most of each
 * tile idle. On a GPU one such factor is enough. */
enum { SMALL_FACTOR = 8 };

cv_array *array_sum_of_products(const cv_array *a, const cv_array *b, int axis, cv_dtype dtype) {
    cv_dtype wide = dtype == CV_BOOL ? dtype : dtype_widened(dtype);
    cv_array *terms = apply2(OP_mul, array_cast(a, wide), array_cast(b, wide));
    return array_cast(array_drop_axes(array_sum(terms, axis_bit(axis), wide), axis_bit(axis)),
                      dtype);
}

cv_array *array_dot(const cv_array *a, const cv_array *b, int axis, cv_dtype dtype) {
    if (dtype_has_headroom(dtype))
        return array_sum_of_products(a, b, axis, dtype);
    const cv_dtype wide = dtype_widened(dtype);
    const cv_array *sum =
        array_guarded_dot(array_cast(a, wide), array_cast(b, wide), axis_bit(axis));
    return array_cast(array_drop_axes(sum, axis_bit(axis)), dtype);
}

/* Whether BLAS can read these stored matrices, of shape (batch, rows, columns), in place. */
static bool matrix_describe(matrix *form, const cv_array *x) {
    for (int along = 2; along > 0; along--) {
        int across = 3 - along;
        int64_t length = x->shape[along], lead = x->shape[across] > 1 ? x->strides[across] : length;
        *form = (matrix){array_data(x), lead, x->shape[0] > 1 ? x->strides[0] : 0, along == 1};
        if ((length == 1 || x->strides[along] == 1) && lead >= length && form->step >= 0)
            return true;
    }
    return false;
}

static bool matrix_prepare(matrix *form, const cv_array *x) {
    if (!(x = array_stored(x)))
        return false;
    if (matrix_describe(form, x))
        return true;
    if (x->strides[0] == 0)
        x = array_narrow(x, 0, 0, 1);
    return (x = array_packed(x, CV_ROW_MAJOR)) && matrix_describe(form, x);
}

/* (batch, rows, inner) times (batch, inner, columns), of one type and on one device. `dtype` is
 * theirs, or float32 for 16-bit floats. */
static cv_array *multiply_batches(const cv_array *a, const cv_array *b, cv_dtype dtype) {
    if (!a || !b)
        return NULL;
    device *where = a->device;
    const int64_t shape[] = {a->shape[0], a->shape[1], b->shape[2]};
    if (array_size(a) == 0 || array_size(b) == 0)
        return array_full(shape, 3, weak_int(0), dtype, CV_ROW_MAJOR, where);
    product work = {.dtype = a->dtype,
                    .batch = shape[0],
                    .rows = shape[1],
                    .columns = shape[2],
                    .inner = a->shape[2],
                    .tf32 = tf32_enabled && a->dtype == CV_FLOAT32,
                    .wide = dtype != a->dtype};
    command order = {COMMAND_MULTIPLY, .multiply = &work};
    const int64_t outer = (device_is_gpu(where) ? min64 : max64)(work.rows, work.columns);
    const bool are_vectors = work.rows == 1 && work.columns == 1;
    const bool for_blas =
        (dtype_is_inexact(a->dtype) || (device_is_gpu(where) && device_accepts(where, &order))) &&
        !are_vectors && max64(outer, work.inner) > SMALL_FACTOR;
    if (for_blas && (!matrix_prepare(&work.a, a) || !matrix_prepare(&work.b, b)))
        return NULL;
    if (!for_blas || !device_accepts(where, &order))
        return (are_vectors ? array_dot : array_sum_of_products)(
            array_insert_axis(a, 3, 1), array_insert_axis(b, 1, 1), 2, dtype);
    cv_array *result = array_new(shape, 3, dtype, CV_ROW_MAJOR, where);
    if (!result)
        return NULL;
    work.output = array_data(result);
    return device_submit(where, &order) ? result : NULL;
}

/* x's matrices, broadcast over a batch of `ndim` axes, as one batch axis. `shape` has room for two
 * more extents. */
static cv_array *matrices_of(const cv_array *x, int64_t *shape, int ndim) {
    int64_t rows = shape[ndim] = x->shape[x->ndim - 2];
    int64_t columns = shape[ndim + 1] = x->shape[x->ndim - 1];
    if (!shape_check(shape, ndim + 2, x->dtype))
        return NULL;
    return array_reshape(array_expand(x, shape, ndim + 2),
                         (int64_t[]){shape_size(shape, ndim), rows, columns}, 3);
}

/* Many matrices times one are a single tall product, if their rows step evenly. */
static void batch_fold(const cv_array **a, const cv_array **b) {
    int64_t strides[3];
    if (!*a || !*b || (*a)->shape[0] < 2 || (*b)->strides[0] != 0)
        return;
    const int64_t tall[] = {1, (*a)->shape[0] * (*a)->shape[1], (*a)->shape[2]};
    if (reshape_strides(strides, *a, tall, 3)) {
        *a = array_reshape(*a, tall, 3);
        *b = array_narrow(*b, 0, 0, 1);
    }
}

/* cuBLAS has no bfloat16 before sm_80, and OpenBLAS no 16 bits at all. On the CPU a wide copy pays
 * only if each element is used many times. The sums are in float32 either way. */
static bool is_widened_for_blas(const cv_array *a, const cv_array *b) {
    if (device_is_gpu(a->device))
        return a->dtype == CV_BFLOAT16 && a->device->capability < 80;
    const int64_t rows = row_count(a) * (b->ndim == 2 ? batch_size(a) : 1);
    return (a->dtype == CV_FLOAT16 || a->dtype == CV_BFLOAT16) &&
           min64(rows, column_count(b)) > SMALL_FACTOR;
}

static cv_array *batches_multiplied(const cv_array *a, const cv_array *b, cv_dtype dtype) {
    if (!a || !b)
        return NULL;
    if (is_widened_for_blas(a, b))
        return array_cast(
            batches_multiplied(array_cast(a, CV_FLOAT32), array_cast(b, CV_FLOAT32), CV_FLOAT32),
            dtype);
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS] = {0};
    int ndim = 0;
    for (int i = 0; i < 2; i++) {
        const cv_array *x = i == 0 ? a : b, *batch = array_drop_axes(x, ~all_axes(x->ndim - 2));
        if (!batch || !shape_broadcast(shape, names, &ndim, batch))
            return NULL;
    }
    const cv_array *left = matrices_of(a, shape, ndim), *right = matrices_of(b, shape, ndim);
    shape[ndim] = a->shape[a->ndim - 2];
    if (!shape_check(shape, ndim + 2, dtype))
        return NULL;
    batch_fold(&left, &right);
    return array_reshape(multiply_batches(left, right, dtype), shape, ndim + 2);
}

static cv_array *as_one_matrix(const cv_array *x) {
    return array_reshape(x, (int64_t[]){batch_size(x) * row_count(x), column_count(x)}, 2);
}

static cv_array *product_in(const cv_array *a, const cv_array *b, cv_dtype dtype);

static cv_array *matrix_product(const cv_array *a, const cv_array *b) {
    return a ? product_in(a, b, a->dtype) : NULL;
}

static void matrix_product_rule(const backward *step) {
    const cv_array *a = step->inputs[0], *b = step->inputs[1];
    const cv_array *g = array_cast(step->gradients[0], a->dtype);
    if (!g)
        return;
    if (step->wanted[0])
        step->results[0] = matrix_product(g, matrices_adjoint(b));
    /* One product then sums over the batch too, and it gives the layout that b has. */
    if (step->wanted[1] && b->ndim == 2 && b->storage &&
        abs64(b->strides[0]) < abs64(b->strides[1]))
        step->results[1] =
            matrices_adjoint(matrix_product(matrices_adjoint(as_one_matrix(g)), as_one_matrix(a)));
    else if (step->wanted[1] && b->ndim == 2)
        step->results[1] = matrix_product(matrices_adjoint(as_one_matrix(a)), as_one_matrix(g));
    else if (step->wanted[1])
        step->results[1] = matrix_product(matrices_adjoint(a), g);
}

static cv_array *product_in(const cv_array *a, const cv_array *b, cv_dtype dtype) {
    const uint32_t keeps = keep_factors(a, b);
    const bool taped = tape_pause(INPUTS(a, b));
    cv_array *y = batches_multiplied(a, b, dtype);
    return taped ? tape_resume(y, (taping){matrix_product_rule, keeps, INPUTS(a, b)}) : y;
}

/* ---- With a bias ---- */

static cv_array *biased_run(const cv_array *a, const cv_array *b, const cv_array *bias,
                            cv_activation activation) {
    cv_array layout = *a;
    layout.shape[a->ndim - 1] = b->shape[1];
    product work = {a->dtype,
                    1,
                    array_size(a) / b->shape[0],
                    b->shape[1],
                    b->shape[0],
                    .activation = activation,
                    .tf32 = tf32_enabled && a->dtype == CV_FLOAT32};
    command order = {COMMAND_MULTIPLY, .multiply = &work};
    if (!matrix_prepare(&work.a, array_reshape(a, (int64_t[]){1, work.rows, work.inner}, 3)) ||
        !matrix_prepare(&work.b, array_insert_axis(b, 0, 1)) ||
        !(bias = array_packed(bias, CV_ROW_MAJOR)))
        return NULL;
    work.bias = array_data(bias);
    cv_array *result = device_accepts(a->device, &order)
                           ? array_new(layout.shape, a->ndim, a->dtype, CV_ROW_MAJOR, a->device)
                           : NULL;
    work.output = result ? array_data(result) : NULL;
    return result && device_submit(a->device, &order) ? result : NULL;
}

static void biased_rule(const backward *step) {
    const cv_array *g = step->gradients[0];
    if (*(const cv_activation *)step->options == CV_ACTIVATION_RELU)
        g = apply3(OP_where, apply2(OP_le, step->outputs[0], weak_int(0)), weak_int(0), g);
    backward plain = *step;
    plain.gradients = &g;
    matrix_product_rule(&plain);
    step->results[2] = g;
}

cv_array *array_biased_product(const cv_array *a, const cv_array *b, const cv_array *bias,
                               cv_activation activation) {
    if (!a || !b || !bias || !device_is_gpu(a->device) || a->ndim < 2 || array_size(a) == 0 ||
        max64(b->shape[0], b->shape[1]) <= SMALL_FACTOR || array_size(b) == 0 ||
        is_widened_for_blas(a, b))
        return NULL;
    const uint32_t keeps =
        keep_factors(a, b) | (activation == CV_ACTIVATION_RELU ? KEEP_OUTPUTS : 0);
    const bool taped = tape_pause(INPUTS(a, b, bias));
    cv_array *y = biased_run(a, b, bias, activation);
    if (taped && !y)
        tape_unpause();
    return taped && y ? tape_resume(y, (taping){biased_rule, keeps, INPUTS(a, b, bias),
                                                OPTIONS(activation)})
                      : y;
}

/* ---- The exports ---- */

/* Casts both to the type that they promote to. */
static bool factors_agree(const cv_array **a, const cv_array **b) {
    cv_dtype dtype;
    device *where;
    return *a && *b && operands_agree(&dtype, &where, (const cv_array *[]){*a, *b}, 2) &&
           (*a = array_operand(*a, dtype, where)) && (*b = array_operand(*b, dtype, where));
}

cv_array *array_unrounded_matmul(cv_dtype *due, const cv_array *a, const cv_array *b) {
    if (!array_with_axes(a, "a", 1) || !array_with_axes(b, "b", 1) || !factors_agree(&a, &b))
        return NULL;
    if (a->shape[a->ndim - 1] != b->shape[b->ndim > 1 ? b->ndim - 2 : 0]) {
        fail(CV_SHAPE_ERROR, "shapes %s and %s do not multiply", shape_text(a->shape, a->ndim).text,
             shape_text(b->shape, b->ndim).text);
        return NULL;
    }
    if (due)
        *due = a->dtype;
    const cv_dtype dtype = due && dtype_is_inexact(a->dtype) ? dtype_widened(a->dtype) : a->dtype;
    if (a->ndim == 1 && b->ndim == 1)
        return array_dot(array_named(a, NULL), array_named(b, NULL), 0, dtype);
    cv_array *result = product_in(a->ndim == 1 ? array_insert_axis(a, 0, 1) : a,
                                  b->ndim == 1 ? array_insert_axis(b, 1, 1) : b, dtype);
    if (result && (a->ndim == 1 || b->ndim == 1))
        return array_select(result, result->ndim - (a->ndim == 1 ? 2 : 1), 0);
    return result;
}

cv_array *array_matmul(const cv_array *a, const cv_array *b) {
    return array_unrounded_matmul(NULL, a, b);
}

cv_status cv_matmul(cv_array **result, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    return call_return(result, array_matmul(a, b));
}

cv_status cv_mm(cv_array **result, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    return call_return(result, array_matmul(array_of_ndim(a, "a", 2), array_of_ndim(b, "b", 2)));
}

cv_status cv_bmm(cv_array **result, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    if (array_require(a, "a") && array_require(b, "b") &&
        (a->ndim != 3 || b->ndim != 3 || a->shape[0] != b->shape[0]))
        fail(CV_SHAPE_ERROR, "shapes %s and %s are not two batches of matrices, of one length",
             shape_text(a->shape, a->ndim).text, shape_text(b->shape, b->ndim).text);
    return call_return(result, call_failed() ? NULL : array_matmul(a, b));
}

static cv_array *times(const cv_array *x, double factor) {
    const bool whole = factor >= INT32_MIN && factor <= INT32_MAX && factor == (int32_t)factor;
    return factor == 1 ? (cv_array *)x
                       : apply2(OP_mul, x, whole ? weak_int((int64_t)factor) : weak_float(factor));
}

static cv_array *scaled_sum(const cv_array *x, const cv_array *y, double beta, double alpha) {
    return beta == 0 ? times(y, alpha) : apply2(OP_add, times(x, beta), times(y, alpha));
}

cv_status cv_addmm(cv_array **result, const cv_array *x, const cv_array *a, const cv_array *b,
                   double beta, double alpha) {
    call_begin(__func__);
    cv_dtype due;
    const cv_array *y =
        array_require(x, "x")
            ? array_unrounded_matmul(&due, array_of_ndim(a, "a", 2), array_of_ndim(b, "b", 2))
            : NULL;
    if (!y || !array_broadcasts_to(x, y->shape, 2))
        return call_end();
    /* The result has the type of the plain formula. */
    const cv_array *plain = scaled_sum(x, array_cast(y, due), beta, alpha);
    if (!plain || y->dtype == due)
        return call_return(result, plain);
    x = beta == 0 ? x : array_operand(x, dtype_widened(plain->dtype), y->device);
    return call_return(result, array_cast(scaled_sum(x, y, beta, alpha), plain->dtype));
}

cv_status cv_mv(cv_array **result, const cv_array *a, const cv_array *vector) {
    call_begin(__func__);
    return call_return(
        result, array_matmul(array_of_ndim(a, "matrix", 2), array_of_ndim(vector, "vector", 1)));
}

cv_status cv_dot(cv_array **result, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    return call_return(result, array_matmul(array_of_ndim(a, "a", 1), array_of_ndim(b, "b", 1)));
}

cv_status cv_vdot(cv_array **result, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    if ((a = array_of_ndim(a, "a", 1)) && dtype_is_complex(a->dtype))
        a = apply1(OP_conj, a);
    return call_return(result, array_matmul(a, array_of_ndim(b, "b", 1)));
}

cv_status cv_outer(cv_array **result, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    cv_array *column = array_insert_axis(array_named(array_of_ndim(a, "a", 1), NULL), 1, 1);
    return call_return(result, apply2(OP_mul, column, array_named(array_of_ndim(b, "b", 1), NULL)));
}

static cv_array *kron(const cv_array *a, const cv_array *b) {
    if (!array_require(a, "a") || !array_require(b, "b") || !factors_agree(&a, &b))
        return NULL;
    while (a && b && a->ndim != b->ndim)
        if (a->ndim < b->ndim)
            a = array_insert_axis(a, 0, 1);
        else
            b = array_insert_axis(b, 0, 1);
    if (!a || !b)
        return NULL;
    cv_array *blocks = apply2(OP_mul, array_interleaved(a, b->shape, a->ndim, false),
                              array_interleaved(b, a->shape, a->ndim, true));
    int64_t shape[CV_MAX_DIMS];
    for (int d = 0; blocks && d < a->ndim; d++)
        shape[d] = a->shape[d] * b->shape[d];
    return blocks ? array_reshape(blocks, shape, a->ndim) : NULL;
}

cv_status cv_kron(cv_array **result, const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    return call_return(result, kron(a, b));
}
