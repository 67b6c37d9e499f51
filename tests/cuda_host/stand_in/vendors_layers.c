/* cuBLASLt and cuDNN, which compute nothing. cuDNN offers the engines of the record, in order. */
#include "vendors.h"

#include "stand_in.h"

#include <cublasLt.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-unused-parameters): they have the vendors' prototypes. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
    vendors()->choices++;
    *returnAlgoCount = !vendors()->has_no_kernel;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
    vendors()->biased_products++;
    return CUBLAS_STATUS_SUCCESS;
}

/* A descriptor holds the place of the engine that it stands for. */
enum { RESULTS = 202, ENGINE = 300, CONFIGURATION = 401, WORKSPACE = 402, NUMERICS = 1303 };

size_t cudnnGetCudartVersion(void) { return vendors()->dnn_is_older ? 12090 : 13000; }
const char *cudnnGetErrorString(int status) { return "the stand-in's status"; }

int cudnnCreate(void **handle) {
    *handle = vendors();
    return 0;
}

int cudnnBackendCreateDescriptor(int kind, int **descriptor) {
    vendors()->descriptors++;
    return !(*descriptor = calloc(1, sizeof **descriptor));
}

int cudnnBackendDestroyDescriptor(int *descriptor) {
    vendors()->descriptors--;
    free(descriptor);
    return 0;
}

int cudnnBackendSetAttribute(int *descriptor, int name, int type, int64_t count, void *values) {
    if (name == CONFIGURATION)
        *descriptor = **(int **)values;
    return 0;
}

int cudnnBackendGetAttribute(const int *descriptor, int name, int type, int64_t room,
                             int64_t *count, void *values) {
    const int *note = &vendors()->engine_notes[*descriptor];
    *count = name == RESULTS    ? (vendors()->has_no_kernel ? 0 : ENGINES)
             : name == NUMERICS ? *note != 0
                                : name == ENGINE || name == WORKSPACE;
    vendors()->choices += name == RESULTS;
    for (int i = 0; name == RESULTS && i < *count; i++)
        *((int **)values)[i] = i;
    if (name == ENGINE)
        **(int **)values = *descriptor;
    if (name == NUMERICS)
        *(int *)values = *note - 1;
    if (name == WORKSPACE)
        *(int64_t *)values = vendors()->engine_workspaces[*descriptor];
    return 0;
}

int cudnnBackendExecute(void *handle, const int *plan, void *arguments) {
    vendors()->convolutions++;
    vendors()->engine = *plan;
    return 0;
}

/* NOLINTEND(misc-unused-parameters) */
