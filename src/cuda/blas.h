/* cuBLAS, for the files that call it. */
#ifndef CUDA_BLAS_H
#define CUDA_BLAS_H

#include "cuda/cuda.h"

#include <cublas_v2.h>

/* A GPU's one handle, which is cuBLASLt's too, and the workspace that both use. */
typedef struct blas_state {
    cublasHandle_t handle;
    cudaStream_t stream;
    void *workspace;
    size_t workspace_bytes;
} blas_state;

/* Enters the GPU, makes these at first use, and sets the stream of the command under way. */
const blas_state *cuda_blas_open(device *gpu);
static inline cublasHandle_t cuda_blas_handle(device *gpu) {
    const blas_state *state = cuda_blas_open(gpu);
    return state ? state->handle : NULL;
}

cudaDataType cuda_blas_type(cv_dtype dtype);
cublasComputeType_t cuda_blas_arithmetic(const product *work);

/* ---- product_with_bias.c ---- */

/* Whether cuBLASLt has a kernel for it. */
bool biased_product_is_possible(device *gpu, const product *work);
bool biased_product_run(device *gpu, const product *work);
void biased_products_forget(const device *gpu);

/* Makes the call in a pause. */
#define cuda_blas_check(call) cuda_blas_succeeded((cublasStatus_t)UNLOCKED(call))
bool cuda_blas_succeeded(cublasStatus_t status);

#endif
