/* What the files over cuSOLVER share. */
#ifndef CUDA_SOLVER_H
#define CUDA_SOLVER_H

#include "cuda/cuda.h"

#include <cusolverDn.h>

/* cuSOLVER and cuBLAS name some routines by type. The four forms take the same arguments, but for
 * what their pointers point to, so each is called by the prototype of its complex128 form. */
enum { SOLVER_TYPES = CV_COMPLEX128 - CV_FLOAT32 + 1 };
static inline int solver_type(cv_dtype dtype) { return dtype - CV_FLOAT32; }

static inline cudaDataType solver_data_type(cv_dtype dtype) {
    static const cudaDataType types[SOLVER_TYPES] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                                     CUDA_C_64F};
    return types[solver_type(dtype)];
}

static inline cusolverEigMode_t solver_job(const factorisation *work) {
    return work->vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

/* One GPU's handles, each made at its first use. */
typedef struct solver {
    device *gpu; /* of the command under way, which may be a survey's */
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    gesvdjInfo_t jacobi;
} solver;

/* Workspace, which lasts until the command ends. */
typedef struct solver_space {
    int elements;      /* what the routines named by type ask for */
    size_t bytes;      /* what the others ask for on the device */
    size_t host_bytes; /* and on the host */
    void *memory, *host;
} solver_space;

/* Makes the call in a pause. */
#define solver_check(call) solver_succeeded((cusolverStatus_t)UNLOCKED(call))
bool solver_succeeded(cusolverStatus_t status);
/* Makes the workspace that has been asked for. */
bool solver_space_open(solver_space *space, const solver *self, cv_dtype dtype);

/* Whether the work is many small matrices, for a batched routine. */
bool solver_batches(const factorisation *work);
bool solver_run_batched(solver *self, factorisation *work);
void solver_batched_shutdown(solver *self);

/* Whether the work is a GETRS with many right sides, for cuBLAS's triangular solves. */
bool solver_substitutes(const factorisation *work);
bool solver_substitute(device *gpu, const factorisation *work);

#endif
