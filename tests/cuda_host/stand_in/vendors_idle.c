/* The vendors' other functions that the library binds. Each succeeds, whatever it is given. */
#define IDLE(name)  \
    int name(void); \
    int name(void) { return 0; }

/* clang-format off */
IDLE(cublasDestroy_v2) IDLE(cublasSetMathMode) IDLE(cublasSetStream_v2) IDLE(cublasSetWorkspace_v2)
IDLE(cublasSgetrfBatched) IDLE(cublasSgetrsBatched) IDLE(cublasSgeqrfBatched)

IDLE(cusolverDnDestroy) IDLE(cusolverDnCreateParams) IDLE(cusolverDnDestroyParams)
IDLE(cusolverDnCreateGesvdjInfo) IDLE(cusolverDnDestroyGesvdjInfo)
IDLE(cusolverDnXpotrf_bufferSize) IDLE(cusolverDnXpotrf) IDLE(cusolverDnSpotrfBatched)
IDLE(cusolverDnXsyevd_bufferSize) IDLE(cusolverDnXsyevd)
IDLE(cusolverDnXgesvd_bufferSize) IDLE(cusolverDnXgesvd)
IDLE(cusolverDnXgeev_bufferSize) IDLE(cusolverDnXgeev)
IDLE(cusolverDnSgetrf_bufferSize) IDLE(cusolverDnSgetrf) IDLE(cusolverDnSgetrs)
IDLE(cusolverDnSgeqrf_bufferSize) IDLE(cusolverDnSgeqrf)
IDLE(cusolverDnSorgqr_bufferSize) IDLE(cusolverDnSorgqr)
IDLE(cusolverDnSgesvdjBatched_bufferSize) IDLE(cusolverDnSgesvdjBatched)

IDLE(cublasLtMatmulDescInit_internal) IDLE(cublasLtMatmulDescSetAttribute)
IDLE(cublasLtMatrixLayoutInit_internal) IDLE(cublasLtMatmulPreferenceInit_internal)
IDLE(cublasLtMatmulPreferenceSetAttribute)

IDLE(cudnnDestroy) IDLE(cudnnSetStream) IDLE(cudnnBackendFinalize)

IDLE(cufftCreate) IDLE(cufftDestroy) IDLE(cufftSetAutoAllocation) IDLE(cufftSetWorkArea)
IDLE(cufftExecR2C) IDLE(cufftExecC2R) IDLE(cufftExecZ2Z) IDLE(cufftExecD2Z) IDLE(cufftExecZ2D)
    /* clang-format on */
