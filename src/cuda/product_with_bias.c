/* A matrix product, a bias and an activation in one kernel, through cuBLASLt. */
#include "core/table.h"
#include "cuda/blas.h"

#include <cublasLt.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(cublasLtMatmulDescInit_internal) X(cublasLtMatmulDescSetAttribute)                           \
    X(cublasLtMatrixLayoutInit_internal) X(cublasLtMatmulPreferenceInit_internal)                  \
    X(cublasLtMatmulPreferenceSetAttribute) X(cublasLtMatmulAlgoGetHeuristic) X(cublasLtMatmul)
/* clang-format on */

static struct { FUNCTIONS(DEPENDENCY_POINTER) } api;

enum { MOST_KEPT = 4096 };
/* cuBLASLt is column-major, and the transpose of a product is that of b times that of a. */
enum { FIRST, SECOND, RESULT, MATRICES };

typedef struct recipe {
    cublasLtMatmulDescOpaque_t operation;
    cublasLtMatrixLayoutOpaque_t layouts[MATRICES];
    cublasLtMatmulHeuristicResult_t chosen;
    int found;
} recipe;

/* Choosing a kernel takes longer than a small product. */
static table recipes[MAX_GPUS];

void biased_products_forget(const device *gpu) { table_clear(&recipes[gpu->id], NULL); }

#define SET(function, object, attribute, value) \
    cuda_blas_succeeded(api.function(object, attribute, (const void *)&(value), sizeof(value)))
#define OPERATION_SET(own, name, value) \
    SET(cublasLtMatmulDescSetAttribute, &(own)->operation, CUBLASLT_MATMUL_DESC_##name, value)
#define PREFER(wishes, name, value) \
    SET(cublasLtMatmulPreferenceSetAttribute, wishes, CUBLASLT_MATMUL_PREF_##name, value)

static bool layout_make(cublasLtMatrixLayoutOpaque_t *layout, cv_dtype dtype, const matrix *x,
                        int64_t rows, int64_t columns) {
    return cuda_blas_succeeded(api.cublasLtMatrixLayoutInit_internal(
        layout, sizeof *layout, cuda_blas_type(dtype), (uint64_t)(x->transposed ? rows : columns),
        (uint64_t)(x->transposed ? columns : rows), x->lead));
}

static bool recipe_describe(recipe *own, const product *work) {
    const cublasOperation_t first = work->b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasOperation_t second = work->a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasLtEpilogue_t end = work->activation == CV_ACTIVATION_NONE ? CUBLASLT_EPILOGUE_BIAS
                                   : work->activation == CV_ACTIVATION_RELU
                                       ? CUBLASLT_EPILOGUE_RELU_BIAS
                                       : CUBLASLT_EPILOGUE_GELU_BIAS;
    return cuda_blas_succeeded(api.cublasLtMatmulDescInit_internal(
               &own->operation, sizeof own->operation, cuda_blas_arithmetic(work), CUDA_R_32F)) &&
           OPERATION_SET(own, TRANSA, first) && OPERATION_SET(own, TRANSB, second) &&
           OPERATION_SET(own, EPILOGUE, end) && OPERATION_SET(own, BIAS_POINTER, work->bias) &&
           layout_make(&own->layouts[FIRST], work->dtype, &work->b, work->inner, work->columns) &&
           layout_make(&own->layouts[SECOND], work->dtype, &work->a, work->rows, work->inner) &&
           layout_make(&own->layouts[RESULT], work->dtype, &(matrix){.lead = work->columns},
                       work->rows, work->columns);
}

/* Partial sums stay in float32. */
static bool kernel_choose(recipe *own, const blas_state *state, uint32_t alignment) {
    const uint32_t joins = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    const uint64_t bytes = state->workspace_bytes;
    cublasLtMatmulPreferenceOpaque_t wishes;
    if (!cuda_blas_succeeded(api.cublasLtMatmulPreferenceInit_internal(&wishes, sizeof wishes)) ||
        !PREFER(&wishes, MAX_WORKSPACE_BYTES, bytes) ||
        !PREFER(&wishes, REDUCTION_SCHEME_MASK, joins) ||
        !PREFER(&wishes, MIN_ALIGNMENT_A_BYTES, alignment) ||
        !PREFER(&wishes, MIN_ALIGNMENT_B_BYTES, alignment) ||
        !PREFER(&wishes, MIN_ALIGNMENT_C_BYTES, alignment) ||
        !PREFER(&wishes, MIN_ALIGNMENT_D_BYTES, alignment))
        return false;
    const cublasStatus_t status = (cublasStatus_t)UNLOCKED(api.cublasLtMatmulAlgoGetHeuristic(
        (cublasLtHandle_t)state->handle, &own->operation, &own->layouts[FIRST],
        &own->layouts[SECOND], &own->layouts[RESULT], &own->layouts[RESULT], &wishes, 1,
        &own->chosen, &own->found));
    return status == CUBLAS_STATUS_NOT_SUPPORTED || cuda_blas_succeeded(status);
}

static recipe *recipe_find(const device *gpu, const blas_state *state, const product *work) {
    static const char *const names[] = {FUNCTIONS(DEPENDENCY_SYMBOL)};
    const void *addresses[] = {work->a.data, work->b.data, work->output, work->bias};
    uint32_t alignment = 16;
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        alignment = (uint32_t)min64(alignment, alignment_of(addresses[i]));
    const int64_t form[] = {work->dtype,        work->rows,       work->columns, work->inner,
                            work->a.lead,       work->b.lead,     work->tf32,    work->a.transposed,
                            work->b.transposed, work->activation, alignment};
    const key_piece key = {form, sizeof form};
    recipe made = {0}, *kept = table_find(&recipes[gpu->id], &key, 1);
    if (kept || !dependency_bind(DEPENDENCY_CUBLASLT, &api, names, COUNT_OF(names)) ||
        !recipe_describe(&made, work) || !kernel_choose(&made, state, alignment))
        return kept;
    if (recipes[gpu->id].count == MOST_KEPT)
        biased_products_forget(gpu);
    if ((kept = table_add(&recipes[gpu->id], &key, 1, sizeof made)))
        *kept = made;
    return kept;
}

bool biased_product_is_possible(device *gpu, const product *work) {
    const bool has_type = dtype_widened(work->dtype) == CV_FLOAT32;
    const blas_state *state =
        has_type && dependency_present(DEPENDENCY_CUBLASLT) ? cuda_blas_open(gpu) : NULL;
    const recipe *own = state ? recipe_find(gpu, state, work) : NULL;
    return own && own->found;
}

bool biased_product_run(device *gpu, const product *work) {
    const float one = 1, zero = 0;
    const blas_state *state = cuda_blas_open(gpu);
    recipe *own = state ? recipe_find(gpu, state, work) : NULL;
    if (own && !own->found)
        return fail(CV_UNSUPPORTED, "cuBLASLt has no kernel for arrays that are so aligned");
    return own && OPERATION_SET(own, BIAS_POINTER, work->bias) &&
           IF_REAL(gpu, cuda_blas_check(api.cublasLtMatmul(
                            (cublasLtHandle_t)state->handle, &own->operation, &one, work->b.data,
                            &own->layouts[FIRST], work->a.data, &own->layouts[SECOND], &zero,
                            work->output, &own->layouts[RESULT], work->output,
                            &own->layouts[RESULT], &own->chosen.algo, state->workspace,
                            state->workspace_bytes, state->stream)));
}
