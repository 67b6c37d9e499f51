/* GETRS for many right sides. cuSOLVER swaps their rows one after another, which takes over half as
 * long as the two triangular solves; here they move in one pass. */
#include "cuda/blas.h"
#include "cuda/solver.h"

enum { THREADS = 256, LEAST_SIDE = 512 };

typedef struct pivot_arguments {
    const int32_t *pivots;
    void *sources;
    const void *from;
    void *to;
    uint32_t rows, elements;
} pivot_arguments;

bool solver_substitutes(const factorisation *work) {
    return work->kind == FACTOR_GETRS && min64(work->rows, work->left_columns) >= LEAST_SIDE;
}

static bool rows_swap(device *gpu, const factorisation *f, void *sources, void *spare) {
    const int64_t elements = (int64_t)f->rows * f->left_columns;
    const pivot_arguments a = {f->pivots, sources,           spare,
                               f->left,   (uint32_t)f->rows, (uint32_t)elements};
    const setting settings[] = {{"THREADS", NULL, THREADS},
                                {"TYPE", class_rows[dtype_class(f->dtype)].name, 0}};
    const kernel_request trace = {"pivots.cu", "pivots_trace", settings, COUNT_OF(settings), NULL};
    const kernel_request apply = {"pivots.cu", "pivots_apply", settings, COUNT_OF(settings), NULL};
    return cuda_copy(gpu, spare, f->left, elements * dtype_size(f->dtype), false) &&
           cuda_launch(gpu, &trace, &(launch){divide_up(f->rows, THREADS), THREADS, 0, &a}) &&
           cuda_launch(gpu, &apply, &(launch){divide_up(elements, THREADS), THREADS, 0, &a});
}

static bool triangle_solve(device *gpu, const factorisation *f, cublasFillMode_t half) {
    static const char *const names[SOLVER_TYPES] = {"cublasStrsm_v2", "cublasDtrsm_v2",
                                                    "cublasCtrsm_v2", "cublasZtrsm_v2"};
    static __typeof__(cublasZtrsm) *trsm[SOLVER_TYPES];
    const int type = solver_type(f->dtype);
    cublasHandle_t handle = cuda_blas_handle(gpu);
    _Alignas(16) const scalar one =
        dtype_real(f->dtype) == CV_FLOAT64 ? (scalar){.c128 = {1, 0}} : (scalar){.c64 = {1, 0}};
    const cublasDiagType_t diagonal =
        half == CUBLAS_FILL_MODE_LOWER ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    return handle && dependency_bind(DEPENDENCY_CUBLAS, (void *)&trsm[type], &names[type], 1) &&
           IF_REAL(gpu, cuda_blas_check(trsm[type](handle, CUBLAS_SIDE_LEFT, half, CUBLAS_OP_N,
                                                   diagonal, f->rows, f->left_columns,
                                                   (const void *)&one, (void *)f->matrix, f->rows,
                                                   (void *)f->left, f->rows)));
}

bool solver_substitute(device *gpu, const factorisation *work) {
    void *sources = device_scratch(gpu, work->rows * dtype_size(CV_INT32));
    void *spare = device_scratch(gpu, dtype_size(work->dtype) * work->rows * work->left_columns);
    for (int k = 0; k < work->batch && !call_failed(); k++) {
        const factorisation one = factorisation_at(work, k);
        if (rows_swap(gpu, &one, sources, spare) &&
            triangle_solve(gpu, &one, CUBLAS_FILL_MODE_LOWER))
            triangle_solve(gpu, &one, CUBLAS_FILL_MODE_UPPER);
    }
    return !call_failed();
}
