/* The flat double interface, a drop-in for the C functions of java-cuda-array.
 * Arrays are dense, row-major and in device memory. `threads` is ignored. Calls are queued in order
 * on the default stream. A call that fails does nothing and leaves its cause in cv_last_error(). */
#ifndef CUDAVEC_FLAT_H
#define CUDAVEC_FLAT_H

#include "runtime.h"
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Memory ---- */

/* A zeroed block, aligned to 256 bytes; NULL for 0 bytes or on failure. */
void *CudaMalloc(uint32_t bytes);
void CudaFree(void *block);
/* `kind` is 1 for host to device, 2 for device to host, 3 for device to device, and 0 or 4 to infer
 * it. `shift` is in bytes, and moves the device side of kinds 1 and 2. */
void CudaMemcpy(void *dst, void *src, uint32_t bytes, uint32_t kind);
void CudaMemcpyShift(void *dst, void *src, uint32_t bytes, uint32_t shift, uint32_t kind);
void CudaDeviceSynchronize(void);

/* ---- Element-wise, over n elements. `out` may be one of the inputs. ---- */

void Cuda_Add(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_Sub(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_Mul(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_Div(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_Add_Scalar(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_Sub_Scalar(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_Mul_Scalar(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_Div_Scalar(uint32_t threads, uint32_t n, double *a, double s, double *out);

void Cuda_Neg(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda_Ceil(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda_Floor(uint32_t threads, uint32_t n, double *a, double *out);
/* Halves go away from 0. */
void Cuda_Round(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda_Dsqrt_rn(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda_Log(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda_Pow(uint32_t threads, uint32_t n, double *a, double exponent, double *out);

/* Comparisons write 1.0 or 0.0. */
void Cuda_GE(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_GT(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_LE(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_LT(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_EQ(uint32_t threads, uint32_t n, double *a, double s, double *out);
void Cuda_BGE(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_BGT(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_BLE(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_BLT(uint32_t threads, uint32_t n, double *a, double *b, double *out);
void Cuda_BEQ(uint32_t threads, uint32_t n, double *a, double *b, double *out);

/* These work in float, the last three through the GPU's intrinsics of the same names. */
void Cuda_Erff(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda___logf(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda___log2f(uint32_t threads, uint32_t n, double *a, double *out);
void Cuda___powf(uint32_t threads, uint32_t n, double *a, double exponent, double *out);

/* ---- Matrices ---- */

/* c (rows x cols) = a (rows x inner) times b (inner x cols). Offsets count elements. */
void Cuda_Matmul(uint32_t threads, uint32_t unused, double *a, double *b, double *c, uint32_t rows,
                 uint32_t cols, uint32_t inner, uint32_t a_offset, uint32_t b_offset,
                 uint32_t c_offset);

/* out[i][j] is the sum of data[i + p][j + q] * mask[p][q], wherever the mask fits in the data. */
void Cuda_Conv2d(uint32_t threads, uint32_t rows, uint32_t cols, uint32_t mask_rows,
                 uint32_t mask_cols, double *data, double *mask, double *out);

/* ---- Slices ----
 * They copy between a dense slice of n elements and a part of `parent`. The three tables are in
 * device memory, with `rank` entries each. Dividing i by each of `slice_strides` in turn gives the
 * coordinates c, and element i pairs with the sum of (start + c) * parent_strides, modulo 2^32. An
 * offset outside the parent's block is an error that skips only its own element. */

void Cuda_Get_Slice(uint32_t threads, uint32_t n, size_t rank, uint32_t *start,
                    uint32_t *slice_strides, uint32_t *parent_strides, double *slice,
                    double *parent);
void Cuda_Set_Slice(uint32_t threads, uint32_t n, size_t rank, uint32_t *start,
                    uint32_t *slice_strides, uint32_t *parent_strides, double *parent,
                    double *slice);

#ifdef __cplusplus
}
#endif

#endif
