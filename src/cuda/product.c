/* Matrix products through cuBLAS. */
#include "cuda/blas.h"
#include "cuda/graph.h"

/* clang-format off */
#define BLAS_FUNCTIONS(X)                                                                          \
    X(cublasCreate) X(cublasDestroy) X(cublasSetMathMode) X(cublasSetStream)                       \
    X(cublasSetWorkspace) X(cublasGetStatusString) X(cublasGemmStridedBatchedEx_64)
/* clang-format on */

static struct { BLAS_FUNCTIONS(DEPENDENCY_POINTER) } blas;
static blas_state states[MAX_GPUS];

bool cuda_blas_succeeded(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(status == CUBLAS_STATUS_ALLOC_FAILED ? CV_OUT_OF_MEMORY : CV_DEVICE_ERROR,
                "cuBLAS failed: %s", blas.cublasGetStatusString(status));
}

/* Setting a stream forgets the workspace. */
static bool stream_set(blas_state *state, cudaStream_t stream) {
    if (cuda_blas_succeeded(blas.cublasSetStream(state->handle, stream)) &&
        cuda_blas_succeeded(
            blas.cublasSetWorkspace(state->handle, state->workspace, state->workspace_bytes)))
        state->stream = stream;
    return !call_failed();
}

/* In a graph cuBLAS would allocate for each product, unless it has a workspace of ours. These sizes
 * are the ones that it takes itself. Sums of 16-bit products stay in float32 to the end. */
static bool state_make(blas_state *state, device *gpu) {
    blas_state made = {.workspace_bytes = gpu->capability >= 90 ? 32 << 20 : 4 << 20};
    if (!cuda_blas_check(blas.cublasCreate(&made.handle)))
        return false;
    if (!(made.workspace = cuda_allocate(gpu, (int64_t)made.workspace_bytes)))
        (void)fail(CV_OUT_OF_MEMORY, "out of memory on %s, for cuBLAS", gpu->label);
    else if (cuda_blas_succeeded(blas.cublasSetMathMode(
                 made.handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)))
        stream_set(&made, NULL);
    *state = made;
    if (call_failed())
        cuda_blas_shutdown(gpu);
    return !call_failed();
}

const blas_state *cuda_blas_open(device *gpu) {
    static const char *const names[] = {BLAS_FUNCTIONS(DEPENDENCY_SYMBOL)};
    blas_state *state = &states[gpu->id];
    cudaStream_t stream = graph_stream();
    return cuda_enter(gpu) && dependency_bind(DEPENDENCY_CUBLAS, &blas, names, COUNT_OF(names)) &&
                   (state->handle || state_make(state, gpu)) &&
                   ((!stream && !state->stream) || stream_set(state, stream))
               ? state
               : NULL;
}

void cuda_blas_shutdown(device *gpu) {
    blas_state *state = &states[gpu->id];
    biased_products_forget(gpu);
    if (state->handle)
        blas.cublasDestroy(state->handle);
    if (state->workspace)
        cuda_release(gpu, state->workspace, (int64_t)state->workspace_bytes);
    *state = (blas_state){0};
}

cudaDataType cuda_blas_type(cv_dtype dtype) {
    static const cudaDataType types[DTYPE_COUNT] = {
        [CV_FLOAT16] = CUDA_R_16F, [CV_BFLOAT16] = CUDA_R_16BF, [CV_FLOAT32] = CUDA_R_32F,
        [CV_FLOAT64] = CUDA_R_64F, [CV_COMPLEX64] = CUDA_C_32F, [CV_COMPLEX128] = CUDA_C_64F};
    return types[dtype];
}

cublasComputeType_t cuda_blas_arithmetic(const product *work) {
    return dtype_real(work->dtype) == CV_FLOAT64 ? CUBLAS_COMPUTE_64F
           : work->tf32                          ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                 : CUBLAS_COMPUTE_32F;
}

static bool is_aligned(const void *address, cv_dtype dtype) {
    return (uintptr_t)address % (uintptr_t)dtype_size(dtype) == 0;
}

bool cuda_multiplies(device *gpu, const product *work) {
    const cv_dtype dtype = work->dtype;
    if (!dtype_is_inexact(dtype))
        return cuda_multiplies_integers(gpu, work);
    return (dtype != CV_BFLOAT16 || gpu->capability >= 80) && is_aligned(work->a.data, dtype) &&
           is_aligned(work->b.data, dtype) && is_aligned(work->output, dtype) &&
           (!work->bias || biased_product_is_possible(gpu, work));
}

static cublasOperation_t operation_of(const matrix *x) {
    return x->transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

bool cuda_multiply(device *gpu, const product *work) {
    if (work->bias)
        return biased_product_run(gpu, work);
    cublasHandle_t handle = cuda_blas_handle(gpu);
    const cudaDataType type = cuda_blas_type(work->dtype);
    const bool doubles = dtype_real(work->dtype) == CV_FLOAT64;
    _Alignas(16) const scalar one = doubles ? (scalar){.c128 = {1, 0}} : (scalar){.c64 = {1, 0}};
    _Alignas(16) const scalar zero = {.c128 = {0, 0}};
    const matrix *a = &work->a, *b = &work->b;
    /* cuBLAS is column-major, and the transpose of a product is that of b times that of a. */
    return handle && IF_REAL(gpu, cuda_blas_check(blas.cublasGemmStridedBatchedEx_64(
                                      handle, operation_of(b), operation_of(a), work->columns,
                                      work->rows, work->inner, &one, b->data, type, b->lead,
                                      b->step, a->data, type, a->lead, a->step, &zero, work->output,
                                      cuda_blas_type(product_dtype(work)), work->columns,
                                      work->rows * work->columns, work->batch,
                                      cuda_blas_arithmetic(work), CUBLAS_GEMM_DEFAULT)));
}
