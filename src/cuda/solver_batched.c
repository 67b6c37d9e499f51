/* Factorisations of many small matrices, through the batched routines of cuBLAS and cuSOLVER. */
#include "cuda/blas.h"
#include "cuda/solver.h"

/* clang-format off */
#define SOLVER_FUNCTIONS(X)                                                                        \
    X(cusolverDnCreateGesvdjInfo) X(cusolverDnDestroyGesvdjInfo)                                   \
    X(cusolverDnXsyevBatched_bufferSize) X(cusolverDnXsyevBatched)
#define SOLVER_NAMES(type) {SOLVER_FUNCTIONS(DEPENDENCY_SYMBOL) "cusolverDn" type "potrfBatched",  \
    "cusolverDn" type "gesvdjBatched_bufferSize", "cusolverDn" type "gesvdjBatched"}
#define BLAS_NAMES(type)                                                                           \
    {"cublas" type "getrfBatched", "cublas" type "getrsBatched", "cublas" type "geqrfBatched"}
/* clang-format on */

/* The routines for the type in hand. */
static struct {
    SOLVER_FUNCTIONS(DEPENDENCY_POINTER)
    __typeof__(cusolverDnZpotrfBatched) *potrf;
    __typeof__(cusolverDnZgesvdjBatched_bufferSize) *gesvdj_space;
    __typeof__(cusolverDnZgesvdjBatched) *gesvdj;
} solver_routines[SOLVER_TYPES], *api;
static const char *const solver_names[][sizeof *api / sizeof(library_function)] = {
    SOLVER_NAMES("S"), SOLVER_NAMES("D"), SOLVER_NAMES("C"), SOLVER_NAMES("Z")};

static struct {
    __typeof__(cublasZgetrfBatched) *getrf;
    __typeof__(cublasZgetrsBatched) *getrs;
    __typeof__(cublasZgeqrfBatched) *geqrf;
} blas_routines[SOLVER_TYPES], *blas;
static const char *const blas_names[][sizeof *blas / sizeof(library_function)] = {
    BLAS_NAMES("S"), BLAS_NAMES("D"), BLAS_NAMES("C"), BLAS_NAMES("Z")};

static bool batched_open(solver *self, int type) {
    if (!dependency_bind(DEPENDENCY_CUSOLVER, &solver_routines[type], solver_names[type],
                         COUNT_OF(solver_names[type])) ||
        !dependency_bind(DEPENDENCY_CUBLAS, &blas_routines[type], blas_names[type],
                         COUNT_OF(blas_names[type])))
        return false;
    api = &solver_routines[type];
    blas = &blas_routines[type];
    return self->jacobi || solver_check(api->cusolverDnCreateGesvdjInfo(&self->jacobi));
}

void solver_batched_shutdown(solver *self) {
    if (self->jacobi)
        api->cusolverDnDestroyGesvdjInfo(self->jacobi);
}

/* What serves every part of a batch. The first part is the longest, and makes the workspace. */
typedef struct batch_run {
    solver *self;
    cublasHandle_t blas;
    void *lists[2]; /* of addresses, on the device */
    solver_space space;
    void *spare_vectors;
} batch_run;

/* Fills a list with the addresses of the part's matrices, which lie `elements` apart. */
static void *address_list(batch_run *run, int list, const factorisation *f, const char *first,
                          int64_t elements) {
    device *gpu = run->self->gpu;
    int64_t count = f->batch;
    if (!run->lists[list] &&
        !(run->lists[list] = device_scratch(gpu, count * dtype_size(CV_INT64))))
        return NULL;
    operand addresses = {.start = (int64_t)(intptr_t)first,
                         .dtype = CV_INT64,
                         .strides = {elements * dtype_size(f->dtype)}};
    const operand list_of = {.data = run->lists[list], .dtype = CV_INT64, .strides = {1}};
    task *work = task_of_moves(&count, 1, &addresses, &list_of, 1);
    return work && cuda_map(gpu, work, NULL) ? run->lists[list] : NULL;
}

static void *matrix_list(batch_run *run, const factorisation *f) {
    return address_list(run, 0, f, f->matrix, (int64_t)f->rows * f->columns);
}

static bool getrf(batch_run *run, const factorisation *f) {
    void *a = matrix_list(run, f);
    return a && IF_REAL(run->self->gpu, cuda_blas_check(blas->getrf(run->blas, f->rows, a, f->rows,
                                                                    f->pivots, f->info, f->batch)));
}

static bool getrs(batch_run *run, const factorisation *f) {
    void *a = matrix_list(run, f);
    void *b = address_list(run, 1, f, f->left, (int64_t)f->rows * f->left_columns);
    int bad_argument = 0;
    return a && b &&
           IF_REAL(run->self->gpu, cuda_blas_check(blas->getrs(
                                       run->blas, CUBLAS_OP_N, f->rows, f->left_columns, a, f->rows,
                                       f->pivots, b, f->rows, &bad_argument, f->batch)));
}

static bool potrf(batch_run *run, const factorisation *f) {
    void *a = matrix_list(run, f);
    return a && IF_REAL(run->self->gpu,
                        solver_check(api->potrf(run->self->handle, CUBLAS_FILL_MODE_LOWER, f->rows,
                                                a, f->rows, f->info, f->batch)));
}

static bool geqrf(batch_run *run, const factorisation *f) {
    void *a = matrix_list(run, f);
    void *tau = address_list(run, 1, f, f->values, min64(f->rows, f->columns));
    int bad_argument = 0;
    return a && tau &&
           IF_REAL(run->self->gpu,
                   cuda_blas_check(blas->geqrf(run->blas, f->rows, f->columns, a, f->rows, tau,
                                               &bad_argument, f->batch)));
}

static bool syevd_space(solver_space *w, const solver *s, const factorisation *f, int64_t count) {
    cudaDataType type = solver_data_type(f->dtype), real = solver_data_type(dtype_real(f->dtype));
    return solver_check(api->cusolverDnXsyevBatched_bufferSize(
        s->handle, s->params, solver_job(f), CUBLAS_FILL_MODE_LOWER, f->rows, type, f->matrix,
        f->rows, real, f->values, type, &w->bytes, &w->host_bytes, count));
}

/* It wants half a MiB for each matrix however small, so parts shrink until their workspace is in
 * proportion to the whole batch, or until that no longer helps. */
static bool syevd_part_fit(int64_t *part, const solver *s, const factorisation *f) {
    enum { LEAST_BYTES = 32 << 20, TIMES_THE_INPUT = 8 };
    const int64_t input_bytes = dtype_size(f->dtype) * f->rows * f->rows * f->batch;
    const size_t most = (size_t)max64(LEAST_BYTES, TIMES_THE_INPUT * input_bytes);
    solver_space whole = {0}, half = {0};
    if (!syevd_space(&whole, s, f, *part))
        return false;
    for (; whole.bytes > most && *part > 2; whole = half) {
        if (!syevd_space(&half, s, f, divide_up(*part, 2)))
            return false;
        if (half.bytes > whole.bytes - whole.bytes / 4)
            break;
        *part = divide_up(*part, 2);
    }
    return true;
}

static bool syevd(batch_run *run, const factorisation *f) {
    const solver *s = run->self;
    solver_space *w = &run->space;
    cudaDataType type = solver_data_type(f->dtype), real = solver_data_type(dtype_real(f->dtype));
    if (!w->memory && !(syevd_space(w, s, f, f->batch) && solver_space_open(w, s, f->dtype)))
        return false;
    return IF_REAL(run->self->gpu,
                   solver_check(api->cusolverDnXsyevBatched(
                       s->handle, s->params, solver_job(f), CUBLAS_FILL_MODE_LOWER, f->rows, type,
                       f->matrix, f->rows, real, f->values, type, w->memory, w->bytes, w->host,
                       w->host_bytes, f->info, f->batch)));
}

static bool gesvd(batch_run *run, const factorisation *f) {
    const solver *s = run->self;
    solver_space *w = &run->space;
    void *a = f->matrix, *values = f->values, *u = f->left, *v = f->right;
    int m = f->rows, n = f->columns;
    if (!f->vectors) {
        /* It wants room for vectors even when it gives none. */
        int64_t bytes = (int64_t)f->batch * m * m * dtype_size(f->dtype);
        if (!run->spare_vectors && !(run->spare_vectors = device_scratch(s->gpu, 2 * bytes)))
            return false;
        u = run->spare_vectors;
        v = (char *)u + bytes;
    }
    if (!w->memory &&
        !(solver_check(api->gesvdj_space(s->handle, solver_job(f), m, n, a, m, values, u, m, v, n,
                                         &w->elements, s->jacobi, f->batch)) &&
          solver_space_open(w, s, f->dtype)))
        return false;
    return IF_REAL(run->self->gpu, solver_check(api->gesvdj(
                                       s->handle, solver_job(f), m, n, a, m, values, u, m, v, n,
                                       w->memory, w->elements, f->info, s->jacobi, f->batch)));
}

static const struct {
    bool (*run)(batch_run *run, const factorisation *f);
    int longest_side;
    int part; /* the most matrices in one call, which bounds its grid and its workspace */
} routines[FACTOR_COUNT] = {
    [FACTOR_GETRF] = {getrf, 512, 65535}, [FACTOR_GETRS] = {getrs, 512, 65535},
    [FACTOR_POTRF] = {potrf, 512, 65535}, [FACTOR_GEQRF] = {geqrf, 256, 65535},
    [FACTOR_SYEVD] = {syevd, 512, 1024},  [FACTOR_GESVD] = {gesvd, SMALL_MATRIX, 32768}};

bool solver_batches(const factorisation *work) {
    int64_t side = max64(work->rows, work->columns);
    /* A batched routine gives a matrix about one block, so larger matrices need to be many. */
    return work->batch > 1 && side <= routines[work->kind].longest_side &&
           side <= (int64_t)work->batch * SMALL_MATRIX / 2;
}

bool solver_run_batched(solver *self, factorisation *work) {
    batch_run run = {.self = self, .blas = cuda_blas_handle(self->gpu)};
    int64_t most = min64(routines[work->kind].part, work->batch);
    if (!run.blas || !batched_open(self, solver_type(work->dtype)) ||
        (work->kind == FACTOR_SYEVD && !syevd_part_fit(&most, self, work)))
        return false;
    for (int64_t first = 0; first < work->batch; first += most) {
        factorisation part = factorisation_at(work, first);
        part.batch = (int)min64(most, work->batch - first);
        if (!routines[work->kind].run(&run, &part))
            return false;
    }
    return true;
}
