/* The packed interface's correlation. Only element-wise kernels run on a caller's stream, so it
 * adds shifted views of the input to the output, a few taps of the mask in each pass. */
#include "compat/columns.h"
#include "cudavec/packed.h"

/* Every pass has this many, so all share one program, and a 3 x 3 mask takes one. */
enum { PASS_TAPS = 9 };

typedef struct correlation {
    const cv_array *input, *mask;
    int64_t steps[2]; /* from one window to the next, in elements */
    void *stream;
} correlation;

/* A tap counts through the mask in the order of its memory. Each gets storage of its own, so the
 * planner never finds two alike. */
static cv_array *tap_view(const correlation *self, const cv_array *x, int64_t tap,
                          const int64_t *shape, int ndim) {
    const int64_t rows = self->mask->shape[1];
    float *first = (float *)(void *)array_data(x) + tap / rows * x->strides[0] + tap % rows;
    return array_wrap(first, shape, ndim, self->steps, CV_FLOAT32, x->device);
}

static cv_array *zero_unless(bool wanted, const cv_array *x) {
    return apply3(OP_where, weak_bool(wanted), x, weak_float(0));
}

static bool correlate_into(const correlation *self, const cv_array *out) {
    const int64_t taps = array_size(self->mask);
    const temporaries_mark mark = temporaries_now();
    for (int64_t first = 0; first < taps && !call_failed(); first += PASS_TAPS) {
        const cv_array *sum = zero_unless(first > 0, out);
        for (int64_t k = first; k < first + PASS_TAPS; k++) {
            const cv_array *weight = tap_view(self, self->mask, k % taps, NULL, 0);
            const cv_array *shifted = tap_view(self, self->input, k % taps, out->shape, 2);
            sum = apply2(OP_add, sum, zero_unless(k < taps, apply2(OP_mul, weight, shifted)));
        }
        pointer_store_on(self->stream, out, sum);
        temporaries_release(mark, NULL);
    }
    return !call_failed();
}

/* For an output that is also an input. The library's memory is handed out and taken back in the
 * order of the default stream. */
static bool correlate_through_scratch(const correlation *self, const cv_array *out) {
    device *where = out->device;
    const cv_array *sums = array_new(out->shape, 2, CV_FLOAT32, CV_ROW_MAJOR, where);
    if (!sums || (self->stream && !device_order(where, self->stream, true)))
        return false;
    const bool done = correlate_into(self, sums) && pointer_store_on(self->stream, out, sums);
    return (!self->stream || device_order(where, self->stream, false)) && done;
}

static int32_t window_count(int32_t extent, int32_t mask, int32_t step) {
    return mask > 0 && mask <= extent ? (extent - mask) / step + 1 : 0;
}

void Matrix_convolution(const float *in, int32_t in_rows, int32_t in_cols, int32_t in_ld,
                        const float *mask, int32_t mask_rows, int32_t mask_cols, int32_t mask_ld,
                        int32_t row_step, int32_t col_step, float *out, int32_t out_ld,
                        cudaStream_t stream) {
    call_begin(__func__);
    const bool valid =
        number_check(in_rows, "in_rows", 0) && number_check(in_cols, "in_cols", 0) &&
        number_check(mask_rows, "mask_rows", 0) && number_check(mask_cols, "mask_cols", 0) &&
        number_check(row_step, "row_step", 1) && number_check(col_step, "col_step", 1);
    const int32_t rows = valid ? window_count(in_rows, mask_rows, row_step) : 0;
    const int32_t cols = valid ? window_count(in_cols, mask_cols, col_step) : 0;
    if (rows > 0 && cols > 0) {
        /* A step that is never taken may be of any size. */
        correlation work = {
            .steps = {cols > 1 ? (int64_t)col_step * in_ld : 0, rows > 1 ? row_step : 1},
            .stream = stream};
        work.input =
            columns_array(&(columns){in, "in", in_ld}, CV_FLOAT32, in_rows, in_cols, stream);
        work.mask = columns_array(&(columns){mask, "mask", mask_ld}, CV_FLOAT32, mask_rows,
                                  mask_cols, stream);
        const cv_array *result =
            columns_array(&(columns){out, "out", out_ld}, CV_FLOAT32, rows, cols, stream);
        if (result && (out == in || out == mask))
            correlate_through_scratch(&work, result);
        else if (result)
            correlate_into(&work, result);
    }
    call_end();
}
