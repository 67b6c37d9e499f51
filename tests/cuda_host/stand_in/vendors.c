/* A stand-in for cuBLAS, cuSOLVER and cuFFT at once, which computes nothing. Like them it wants
 * memory of its own to start, and calls the lack of it an internal error. */
#include "vendors.h"

#include "stand_in.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>

vendors_record *vendors(void) {
    static vendors_record record;
    return &record;
}

static bool has_room(void) {
    return stand_in()->memory - stand_in()->bytes >= vendors()->wanted_bytes;
}

static bool runs(void) {
    vendors()->runs++;
    return !vendors()->fails_to_run;
}

/* NOLINTBEGIN(misc-unused-parameters): they have the vendors' prototypes. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (!has_room())
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = (cublasHandle_t)vendors();
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status) { return "the stand-in's status"; }

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *A, cudaDataType Atype, int64_t lda, long long strideA,
    const void *B, cudaDataType Btype, int64_t ldb, long long strideB, const void *beta, void *C,
    cudaDataType Ctype, int64_t ldc, long long strideC, int64_t batchCount,
    cublasComputeType_t computeType, cublasGemmAlgo_t algo) {
    vendors()->product_type = (int)Atype;
    if (Atype == CUDA_R_16BF && stand_in()->capability < 80)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    return runs() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle) {
    if (!has_room())
        return CUSOLVER_STATUS_INTERNAL_ERROR;
    *handle = (cusolverDnHandle_t)vendors();
    return CUSOLVER_STATUS_SUCCESS;
}

/* What cuSOLVER 12.0 asks for, for 4 x 4 matrices. */
static size_t eigen_bytes(int64_t count) { return (size_t)count * (537 << 10); }

cusolverStatus_t cusolverDnXsyevBatched_bufferSize(
    cusolverDnHandle_t handle, cusolverDnParams_t params, cusolverEigMode_t jobz,
    cublasFillMode_t uplo, int64_t n, cudaDataType dataTypeA, const void *A, int64_t lda,
    cudaDataType dataTypeW, const void *W, cudaDataType computeType,
    size_t *workspaceInBytesOnDevice, size_t *workspaceInBytesOnHost, int64_t batchSize) {
    *workspaceInBytesOnDevice = eigen_bytes(batchSize);
    *workspaceInBytesOnHost = 0;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXsyevBatched(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                        cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n,
                                        cudaDataType dataTypeA, void *A, int64_t lda,
                                        cudaDataType dataTypeW, void *W, cudaDataType computeType,
                                        void *bufferOnDevice, size_t workspaceInBytesOnDevice,
                                        void *bufferOnHost, size_t workspaceInBytesOnHost,
                                        int *info, int64_t batchSize) {
    if (workspaceInBytesOnDevice < eigen_bytes(batchSize))
        return CUSOLVER_STATUS_INVALID_WORKSPACE;
    vendors()->matrices += batchSize;
    return runs() ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_EXECUTION_FAILED;
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, long long *onembed,
                                long long ostride, long long odist, cufftType type, long long batch,
                                size_t *workSize) {
    *workSize = 0;
    return has_room() ? CUFFT_SUCCESS : CUFFT_INTERNAL_ERROR;
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata,
                         int direction) {
    return runs() ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

/* NOLINTEND(misc-unused-parameters) */
