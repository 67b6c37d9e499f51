/* The packed interface, a drop-in for the vector and matrix functions of the crate cumath.
 * A vector is `len` contiguous elements in device memory, and the output may be one of the inputs.
 * Work is queued on `stream`. Integers wrap; floats round after each step as written, and fma()
 * once. A call that fails does nothing and leaves its cause in cv_last_error(). */
#ifndef CUDAVEC_PACKED_H
#define CUDAVEC_PACKED_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* C11 and C++ allow this beside the same typedef in CUDA's headers. */
typedef struct CUstream_st *cudaStream_t;

/* out = value */
void VectorPacked_init_i32(int32_t *out, int32_t value, int32_t len, cudaStream_t stream);
void VectorPacked_init_f32(float *out, float value, int32_t len, cudaStream_t stream);
/* out = x + value */
void VectorPacked_addValue_i32(const int32_t *x, int32_t value, int32_t *out, int32_t len,
                               cudaStream_t stream);
void VectorPacked_addValue_f32(const float *x, float value, float *out, int32_t len,
                               cudaStream_t stream);
/* out = x * value */
void VectorPacked_scl_i32(const int32_t *x, int32_t value, int32_t *out, int32_t len,
                          cudaStream_t stream);
void VectorPacked_scl_f32(const float *x, float value, float *out, int32_t len,
                          cudaStream_t stream);
/* out = left + right */
void VectorPacked_add_i32(const int32_t *left, const int32_t *right, int32_t *out, int32_t len,
                          cudaStream_t stream);
void VectorPacked_add_f32(const float *left, const float *right, float *out, int32_t len,
                          cudaStream_t stream);
/* out = left - right */
void VectorPacked_sub_i32(const int32_t *left, const int32_t *right, int32_t *out, int32_t len,
                          cudaStream_t stream);
void VectorPacked_sub_f32(const float *left, const float *right, float *out, int32_t len,
                          cudaStream_t stream);
/* out = left * right */
void VectorPacked_mult_i32(const int32_t *left, const int32_t *right, int32_t *out, int32_t len,
                           cudaStream_t stream);
void VectorPacked_mult_f32(const float *left, const float *right, float *out, int32_t len,
                           cudaStream_t stream);
/* out = x * x */
void VectorPacked_square_i32(const int32_t *x, int32_t *out, int32_t len, cudaStream_t stream);
void VectorPacked_square_f32(const float *x, float *out, int32_t len, cudaStream_t stream);
/* out = 1 if x > threshold, else 0 */
void VectorPacked_binarize_i32(const int32_t *x, int32_t threshold, int32_t *out, int32_t len,
                               cudaStream_t stream);
void VectorPacked_binarize_f32(const float *x, float threshold, float *out, int32_t len,
                               cudaStream_t stream);
/* y = fma(a, y, b) */
void VectorPacked_aypb_i32(int32_t a, int32_t *y, int32_t b, int32_t len, cudaStream_t stream);
void VectorPacked_aypb_f32(float a, float *y, float b, int32_t len, cudaStream_t stream);
/* y = y * fma(a, x, b) */
void VectorPacked_axpb_y_i32(int32_t a, const int32_t *x, int32_t b, int32_t *y, int32_t len,
                             cudaStream_t stream);
void VectorPacked_axpb_y_f32(float a, const float *x, float b, float *y, int32_t len,
                             cudaStream_t stream);
/* y = fma(x, v, y) */
void VectorPacked_xvpy_i32(const int32_t *x, const int32_t *v, int32_t *y, int32_t len,
                           cudaStream_t stream);
void VectorPacked_xvpy_f32(const float *x, const float *v, float *y, int32_t len,
                           cudaStream_t stream);
/* y = fma(x, fma(a, v, b), y) */
void VectorPacked_x_avpb_py_i32(const int32_t *x, int32_t a, const int32_t *v, int32_t b,
                                int32_t *y, int32_t len, cudaStream_t stream);
void VectorPacked_x_avpb_py_f32(const float *x, float a, const float *v, float b, float *y,
                                int32_t len, cudaStream_t stream);

/* Rational curves, not the usual functions. With d = 1 + abs(x), in order: 0.5 - 0.5 x / d,
 * -0.5 / d^2, x / d and 1 / d^2. All but the second work in double. */
void VectorPacked_sigmoid_f32(const float *x, float *out, int32_t len, cudaStream_t stream);
void VectorPacked_sigmoidDeriv_f32(const float *x, float *out, int32_t len, cudaStream_t stream);
void VectorPacked_tanh_f32(const float *x, float *out, int32_t len, cudaStream_t stream);
void VectorPacked_tanhDeriv_f32(const float *x, float *out, int32_t len, cudaStream_t stream);
/* out = x if x > 0, else 0; and 1 if x > 0, else 0 */
void VectorPacked_relu_f32(const float *x, float *out, int32_t len, cudaStream_t stream);
void VectorPacked_reluDeriv_f32(const float *x, float *out, int32_t len, cudaStream_t stream);

/* Where ideal > threshold, out = 1 - x, times scale_false_off if x < threshold. Elsewhere
 * out = x * x, times scale_false_on if x > threshold. */
void VectorPacked_customErrorCalc_f32(const float *x, const float *ideal, float threshold,
                                      float scale_false_off, float scale_false_on, float *out,
                                      int32_t len, cudaStream_t stream);

/* ---- Matrices ----
 *
 * They are column-major: element (r, c) is at r + c * ld, and `ld` is at least the rows. The
 * elements between columns are never touched. VectorFragment_NAME has the formula of
 * VectorPacked_NAME. */

void VectorFragment_init_i32(int32_t *out, int32_t out_ld, int32_t value, int32_t rows,
                             int32_t cols, cudaStream_t stream);
void VectorFragment_init_f32(float *out, int32_t out_ld, float value, int32_t rows, int32_t cols,
                             cudaStream_t stream);
void VectorFragment_addValue_i32(const int32_t *x, int32_t x_ld, int32_t value, int32_t *out,
                                 int32_t out_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_addValue_f32(const float *x, int32_t x_ld, float value, float *out,
                                 int32_t out_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_scl_i32(const int32_t *x, int32_t x_ld, int32_t value, int32_t *out,
                            int32_t out_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_scl_f32(const float *x, int32_t x_ld, float value, float *out, int32_t out_ld,
                            int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_add_i32(const int32_t *left, int32_t left_ld, const int32_t *right,
                            int32_t right_ld, int32_t *out, int32_t out_ld, int32_t rows,
                            int32_t cols, cudaStream_t stream);
void VectorFragment_add_f32(const float *left, int32_t left_ld, const float *right,
                            int32_t right_ld, float *out, int32_t out_ld, int32_t rows,
                            int32_t cols, cudaStream_t stream);
void VectorFragment_sub_i32(const int32_t *left, int32_t left_ld, const int32_t *right,
                            int32_t right_ld, int32_t *out, int32_t out_ld, int32_t rows,
                            int32_t cols, cudaStream_t stream);
void VectorFragment_sub_f32(const float *left, int32_t left_ld, const float *right,
                            int32_t right_ld, float *out, int32_t out_ld, int32_t rows,
                            int32_t cols, cudaStream_t stream);
void VectorFragment_mult_i32(const int32_t *left, int32_t left_ld, const int32_t *right,
                             int32_t right_ld, int32_t *out, int32_t out_ld, int32_t rows,
                             int32_t cols, cudaStream_t stream);
void VectorFragment_mult_f32(const float *left, int32_t left_ld, const float *right,
                             int32_t right_ld, float *out, int32_t out_ld, int32_t rows,
                             int32_t cols, cudaStream_t stream);
void VectorFragment_square_i32(const int32_t *x, int32_t x_ld, int32_t *out, int32_t out_ld,
                               int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_square_f32(const float *x, int32_t x_ld, float *out, int32_t out_ld,
                               int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_binarize_i32(const int32_t *x, int32_t x_ld, int32_t threshold, int32_t *out,
                                 int32_t out_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_binarize_f32(const float *x, int32_t x_ld, float threshold, float *out,
                                 int32_t out_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_aypb_i32(int32_t a, int32_t *y, int32_t y_ld, int32_t b, int32_t rows,
                             int32_t cols, cudaStream_t stream);
void VectorFragment_aypb_f32(float a, float *y, int32_t y_ld, float b, int32_t rows, int32_t cols,
                             cudaStream_t stream);
void VectorFragment_axpb_y_i32(int32_t a, const int32_t *x, int32_t x_ld, int32_t b, int32_t *y,
                               int32_t y_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_axpb_y_f32(float a, const float *x, int32_t x_ld, float b, float *y,
                               int32_t y_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_xvpy_i32(const int32_t *x, int32_t x_ld, const int32_t *v, int32_t v_ld,
                             int32_t *y, int32_t y_ld, int32_t rows, int32_t cols,
                             cudaStream_t stream);
void VectorFragment_xvpy_f32(const float *x, int32_t x_ld, const float *v, int32_t v_ld, float *y,
                             int32_t y_ld, int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_x_avpb_py_i32(const int32_t *x, int32_t x_ld, int32_t a, const int32_t *v,
                                  int32_t v_ld, int32_t b, int32_t *y, int32_t y_ld, int32_t rows,
                                  int32_t cols, cudaStream_t stream);
void VectorFragment_x_avpb_py_f32(const float *x, int32_t x_ld, float a, const float *v,
                                  int32_t v_ld, float b, float *y, int32_t y_ld, int32_t rows,
                                  int32_t cols, cudaStream_t stream);
void VectorFragment_sigmoid_f32(const float *x, int32_t x_ld, float *out, int32_t out_ld,
                                int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_sigmoidDeriv_f32(const float *x, int32_t x_ld, float *out, int32_t out_ld,
                                     int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_tanh_f32(const float *x, int32_t x_ld, float *out, int32_t out_ld, int32_t rows,
                             int32_t cols, cudaStream_t stream);
void VectorFragment_tanhDeriv_f32(const float *x, int32_t x_ld, float *out, int32_t out_ld,
                                  int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_relu_f32(const float *x, int32_t x_ld, float *out, int32_t out_ld, int32_t rows,
                             int32_t cols, cudaStream_t stream);
void VectorFragment_reluDeriv_f32(const float *x, int32_t x_ld, float *out, int32_t out_ld,
                                  int32_t rows, int32_t cols, cudaStream_t stream);
void VectorFragment_customErrorCalc_f32(const float *x, int32_t x_ld, const float *ideal,
                                        int32_t ideal_ld, float threshold, float scale_false_off,
                                        float scale_false_on, float *out, int32_t out_ld,
                                        int32_t rows, int32_t cols, cudaStream_t stream);

/* out(r, c) = the sum of mask(i, j) * in(r * row_step + i, c * col_step + j), for each (r, c) whose
 * window fits. A step is at least 1. */
void Matrix_convolution(const float *in, int32_t in_rows, int32_t in_cols, int32_t in_ld,
                        const float *mask, int32_t mask_rows, int32_t mask_cols, int32_t mask_ld,
                        int32_t row_step, int32_t col_step, float *out, int32_t out_ld,
                        cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
