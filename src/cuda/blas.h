/* cuBLAS, for the files that call it. */
#ifndef CUDA_BLAS_H
#define CUDA_BLAS_H

#include "cuda/cuda.h"

#include <cublas_v2.h>

/* Enters the GPU, and gives its one handle, which is made at first use. */
cublasHandle_t cuda_blas_handle(device *gpu);
/* Makes the call in a pause. */
#define cuda_blas_check(call) cuda_blas_succeeded((cublasStatus_t)UNLOCKED(call))
bool cuda_blas_succeeded(cublasStatus_t status);

#endif
