/* Matrix products through cuBLAS. */
#include "cuda/blas.h"

#define BLAS_FUNCTIONS(X) \
    X(cublasCreate)       \
    X(cublasDestroy) X(cublasSetMathMode) X(cublasGetStatusString) X(cublasGemmStridedBatchedEx_64)

static struct { BLAS_FUNCTIONS(DEPENDENCY_POINTER) } blas;
static cublasHandle_t handles[MAX_GPUS];

bool cuda_blas_succeeded(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(status == CUBLAS_STATUS_ALLOC_FAILED ? CV_OUT_OF_MEMORY : CV_DEVICE_ERROR,
                "cuBLAS failed: %s", blas.cublasGetStatusString(status));
}

cublasHandle_t cuda_blas_handle(device *gpu) {
    static const char *const names[] = {BLAS_FUNCTIONS(DEPENDENCY_SYMBOL)};
    if (!cuda_enter(gpu) || !dependency_bind(DEPENDENCY_CUBLAS, &blas, names, COUNT_OF(names)))
        return NULL;
    cublasHandle_t made = NULL;
    if (!handles[gpu->id] && cuda_blas_check(blas.cublasCreate(&made))) {
        handles[gpu->id] = made;
        /* Sums of 16-bit products stay in float32 to the end. */
        cuda_blas_check(
            blas.cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    }
    return call_failed() ? NULL : handles[gpu->id];
}

void cuda_blas_shutdown(device *gpu) {
    if (handles[gpu->id])
        blas.cublasDestroy(handles[gpu->id]);
    handles[gpu->id] = NULL;
}

static bool is_aligned(const void *address, cv_dtype dtype) {
    return (uintptr_t)address % (uintptr_t)dtype_size(dtype) == 0;
}

bool cuda_multiplies(device *gpu, const product *work) {
    const cv_dtype dtype = work->dtype;
    if (!dtype_is_inexact(dtype))
        return cuda_multiplies_integers(gpu, work);
    return (dtype != CV_BFLOAT16 || gpu->capability >= 80) && is_aligned(work->a.data, dtype) &&
           is_aligned(work->b.data, dtype) && is_aligned(work->output, dtype);
}

static cublasOperation_t operation_of(const matrix *x) {
    return x->transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

bool cuda_multiply(device *gpu, const product *work) {
    static const cudaDataType types[DTYPE_COUNT] = {
        [CV_FLOAT16] = CUDA_R_16F, [CV_BFLOAT16] = CUDA_R_16BF, [CV_FLOAT32] = CUDA_R_32F,
        [CV_FLOAT64] = CUDA_R_64F, [CV_COMPLEX64] = CUDA_C_32F, [CV_COMPLEX128] = CUDA_C_64F};
    cublasHandle_t handle = cuda_blas_handle(gpu);
    const cudaDataType type = types[work->dtype];
    const bool doubles = dtype_real(work->dtype) == CV_FLOAT64;
    _Alignas(16) const scalar one = doubles ? (scalar){.c128 = {1, 0}} : (scalar){.c64 = {1, 0}};
    _Alignas(16) const scalar zero = {.c128 = {0, 0}};
    const matrix *a = &work->a, *b = &work->b;
    /* cuBLAS is column-major, and the transpose of a product is that of b times that of a. */
    return handle &&
           cuda_blas_check(blas.cublasGemmStridedBatchedEx_64(
               handle, operation_of(b), operation_of(a), work->columns, work->rows, work->inner,
               &one, b->data, type, b->lead, b->step, a->data, type, a->lead, a->step, &zero,
               work->output, type, work->columns, work->rows * work->columns, work->batch,
               doubles ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}
