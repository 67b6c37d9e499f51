/* The flat interface's product and convolution. The back end writes straight into the output. */
#include "compat/pointers.h"
#include "cudavec/flat.h"

static cv_array *flat_matrix(const double *pointer, const char *name, int64_t offset, int64_t rows,
                             int64_t columns) {
    return pointer_array(pointer, name, CV_FLOAT64, offset, (int64_t[]){rows, columns}, 2);
}

static bool multiply_into(const cv_array *c, const cv_array *a, const cv_array *b) {
    int64_t rows = c->shape[0], columns = c->shape[1], inner = a->shape[1];
    if (inner == 0)
        return pointer_store(c, weak_float(0));
    device *where = c->device;
    product work = {.dtype = CV_FLOAT64,
                    .batch = 1,
                    .rows = rows,
                    .columns = columns,
                    .inner = inner,
                    .a = {.data = array_data(a), .lead = inner},
                    .b = {.data = array_data(b), .lead = columns},
                    .output = array_data(c)};
    command order = {COMMAND_MULTIPLY, .multiply = &work};
    return device_accepts(where, &order) ? device_submit(where, &order)
                                         : pointer_store(c, array_matmul(a, b));
}

void Cuda_Matmul(uint32_t threads, uint32_t unused, double *a, double *b, double *c, uint32_t rows,
                 uint32_t cols, uint32_t inner, uint32_t a_offset, uint32_t b_offset,
                 uint32_t c_offset) {
    (void)threads, (void)unused;
    if (rows == 0 || cols == 0)
        return;
    call_begin(__func__);
    const cv_array *left = flat_matrix(a, "a", a_offset, rows, inner);
    const cv_array *right = flat_matrix(b, "b", b_offset, inner, cols);
    const cv_array *result = flat_matrix(c, "c", c_offset, rows, cols);
    if (result)
        multiply_into(result, left, right);
    call_end();
}

void Cuda_Conv2d(uint32_t threads, uint32_t rows, uint32_t cols, uint32_t mask_rows,
                 uint32_t mask_cols, double *data, double *mask, double *out) {
    (void)threads;
    if (rows == 0 || cols == 0)
        return;
    call_begin(__func__);
    if (mask_rows > rows || mask_cols > cols)
        fail(CV_SHAPE_ERROR, "the mask %s is larger than the data %s",
             shape_text((int64_t[]){mask_rows, mask_cols}, 2).text,
             shape_text((int64_t[]){rows, cols}, 2).text);
    const cv_array *input = flat_matrix(data, "data", 0, rows, cols);
    const cv_array *weights = flat_matrix(mask, "mask", 0, mask_rows, mask_cols);
    const cv_array *result =
        flat_matrix(out, "out", 0, (int64_t)rows - mask_rows + 1, (int64_t)cols - mask_cols + 1);
    if (mask_rows == 0 || mask_cols == 0)
        pointer_store(result, weak_float(0));
    else
        pointer_correlate(result, input, weights, (int64_t[3]){0}, false);
    call_end();
}
