/* Factorisations through cuSOLVER, one matrix at a time. */
#include "cuda/solver.h"

#include "cuda/blas.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(cusolverDnCreate) X(cusolverDnDestroy) X(cusolverDnCreateParams) X(cusolverDnDestroyParams)  \
    X(cusolverDnXpotrf_bufferSize) X(cusolverDnXpotrf)                                             \
    X(cusolverDnXsyevd_bufferSize) X(cusolverDnXsyevd)                                             \
    X(cusolverDnXgesvd_bufferSize) X(cusolverDnXgesvd)                                             \
    X(cusolverDnXgeev_bufferSize) X(cusolverDnXgeev)
#define TYPED_NAMES(type, orgqr) {                                                                 \
    "cusolverDn" type "getrf_bufferSize", "cusolverDn" type "getrf", "cusolverDn" type "getrs",    \
    "cusolverDn" type "geqrf_bufferSize", "cusolverDn" type "geqrf",                               \
    "cusolverDn" type orgqr "_bufferSize", "cusolverDn" type orgqr}
/* clang-format on */

static struct { FUNCTIONS(DEPENDENCY_POINTER) } api;
static const char *const names[] = {FUNCTIONS(DEPENDENCY_SYMBOL)};

static struct typed_routines {
    __typeof__(cusolverDnZgetrf_bufferSize) *getrf_space;
    __typeof__(cusolverDnZgetrf) *getrf;
    __typeof__(cusolverDnZgetrs) *getrs;
    __typeof__(cusolverDnZgeqrf_bufferSize) *geqrf_space;
    __typeof__(cusolverDnZgeqrf) *geqrf;
    __typeof__(cusolverDnZungqr_bufferSize) *orgqr_space;
    __typeof__(cusolverDnZungqr) *orgqr;
} typed[SOLVER_TYPES];
static const char *const typed_names[][sizeof *typed / sizeof(library_function)] = {
    TYPED_NAMES("S", "orgqr"), TYPED_NAMES("D", "orgqr"), TYPED_NAMES("C", "ungqr"),
    TYPED_NAMES("Z", "ungqr")};

static solver solvers[MAX_GPUS];

static const char *status_text(cusolverStatus_t status) {
    switch (status) {
    case CUSOLVER_STATUS_NOT_INITIALIZED: return "it could not start";
    case CUSOLVER_STATUS_INVALID_VALUE: return "an invalid value";
    case CUSOLVER_STATUS_ARCH_MISMATCH: return "the GPU lacks a feature";
    case CUSOLVER_STATUS_MAPPING_ERROR: return "it could not reach the GPU's memory";
    case CUSOLVER_STATUS_EXECUTION_FAILED: return "its kernel did not run";
    case CUSOLVER_STATUS_INTERNAL_ERROR: return "an internal error";
    case CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED:
    case CUSOLVER_STATUS_NOT_SUPPORTED: return "not supported";
    case CUSOLVER_STATUS_INVALID_WORKSPACE: return "an invalid workspace";
    default: return "an unknown error";
    }
}

bool solver_succeeded(cusolverStatus_t status) {
    if (status == CUSOLVER_STATUS_SUCCESS)
        return true;
    if (status == CUSOLVER_STATUS_ALLOC_FAILED)
        return fail(CV_OUT_OF_MEMORY, "cuSOLVER is out of memory");
    return fail(CV_DEVICE_ERROR, "cuSOLVER failed: %s (status %d)", status_text(status),
                (int)status);
}

bool solver_space_open(solver_space *space, const solver *self, cv_dtype dtype) {
    if (space->elements < 0)
        return fail(CV_UNSUPPORTED, "the matrix needs more workspace than cuSOLVER can address");
    int64_t bytes = (int64_t)space->bytes + space->elements * dtype_size(dtype);
    space->memory = device_scratch(self->gpu, max64(bytes, 1));
    space->host = call_scratch(max64((int64_t)space->host_bytes, 1), 1);
    return space->memory && space->host;
}

static solver *solver_open(device *gpu, cv_dtype dtype) {
    solver *self = &solvers[gpu->id];
    int type = solver_type(dtype);
    if (!cuda_enter(gpu) || !dependency_bind(DEPENDENCY_CUSOLVER, &api, names, COUNT_OF(names)) ||
        !dependency_bind(DEPENDENCY_CUSOLVER, &typed[type], typed_names[type],
                         COUNT_OF(typed_names[type])))
        return NULL;
    cusolverDnHandle_t handle = self->handle;
    if (!handle && !solver_check(api.cusolverDnCreate(&handle)))
        return NULL;
    self->handle = handle;
    return self->params || solver_check(api.cusolverDnCreateParams(&self->params)) ? self : NULL;
}

bool cuda_solver_prepare(device *gpu, const factorisation *work) {
    return solver_open(gpu, work->dtype) &&
           (!(solver_batches(work) || solver_substitutes(work)) || cuda_blas_handle(gpu));
}

void cuda_solver_shutdown(device *gpu) {
    solver *self = &solvers[gpu->id];
    solver_batched_shutdown(self);
    if (self->params)
        api.cusolverDnDestroyParams(self->params);
    if (self->handle)
        api.cusolverDnDestroy(self->handle);
    *self = (solver){0};
}

/* ---- Each of these asks for its workspace if `w` has no memory yet, and otherwise runs. ---- */

typedef cusolverStatus_t routine(const solver *s, const factorisation *f, solver_space *w);

static cusolverStatus_t getrf(const solver *s, const factorisation *f, solver_space *w) {
    const struct typed_routines *t = &typed[solver_type(f->dtype)];
    void *a = f->matrix;
    if (!w->memory)
        return t->getrf_space(s->handle, f->rows, f->rows, a, f->rows, &w->elements);
    return t->getrf(s->handle, f->rows, f->rows, a, f->rows, w->memory, f->pivots, f->info);
}

static cusolverStatus_t getrs(const solver *s, const factorisation *f, solver_space *w) {
    void *a = f->matrix, *b = f->left;
    if (!w->memory)
        return CUSOLVER_STATUS_SUCCESS;
    return typed[solver_type(f->dtype)].getrs(s->handle, CUBLAS_OP_N, f->rows, f->left_columns, a,
                                              f->rows, f->pivots, b, f->rows, f->info);
}

static cusolverStatus_t potrf(const solver *s, const factorisation *f, solver_space *w) {
    cudaDataType type = solver_data_type(f->dtype);
    if (!w->memory)
        return api.cusolverDnXpotrf_bufferSize(s->handle, s->params, CUBLAS_FILL_MODE_LOWER,
                                               f->rows, type, f->matrix, f->rows, type, &w->bytes,
                                               &w->host_bytes);
    return api.cusolverDnXpotrf(s->handle, s->params, CUBLAS_FILL_MODE_LOWER, f->rows, type,
                                f->matrix, f->rows, type, w->memory, w->bytes, w->host,
                                w->host_bytes, f->info);
}

static cusolverStatus_t geqrf(const solver *s, const factorisation *f, solver_space *w) {
    const struct typed_routines *t = &typed[solver_type(f->dtype)];
    void *a = f->matrix, *tau = f->values;
    if (!w->memory)
        return t->geqrf_space(s->handle, f->rows, f->columns, a, f->rows, &w->elements);
    return t->geqrf(s->handle, f->rows, f->columns, a, f->rows, tau, w->memory, w->elements,
                    f->info);
}

static cusolverStatus_t orgqr(const solver *s, const factorisation *f, solver_space *w) {
    const struct typed_routines *t = &typed[solver_type(f->dtype)];
    void *a = f->matrix, *tau = f->values;
    if (!w->memory)
        return t->orgqr_space(s->handle, f->rows, f->columns, f->reflectors, a, f->rows, tau,
                              &w->elements);
    return t->orgqr(s->handle, f->rows, f->columns, f->reflectors, a, f->rows, tau, w->memory,
                    w->elements, f->info);
}

static cusolverStatus_t syevd(const solver *s, const factorisation *f, solver_space *w) {
    cudaDataType type = solver_data_type(f->dtype), real = solver_data_type(dtype_real(f->dtype));
    if (!w->memory)
        return api.cusolverDnXsyevd_bufferSize(
            s->handle, s->params, solver_job(f), CUBLAS_FILL_MODE_LOWER, f->rows, type, f->matrix,
            f->rows, real, f->values, type, &w->bytes, &w->host_bytes);
    return api.cusolverDnXsyevd(s->handle, s->params, solver_job(f), CUBLAS_FILL_MODE_LOWER,
                                f->rows, type, f->matrix, f->rows, real, f->values, type, w->memory,
                                w->bytes, w->host, w->host_bytes, f->info);
}

static cusolverStatus_t gesvd(const solver *s, const factorisation *f, solver_space *w) {
    cudaDataType type = solver_data_type(f->dtype), real = solver_data_type(dtype_real(f->dtype));
    signed char right = f->vectors ? 'S' : 'N';
    signed char left = (signed char)(f->vectors && f->left_columns > f->columns ? 'A' : right);
    if (!w->memory)
        return api.cusolverDnXgesvd_bufferSize(s->handle, s->params, left, right, f->rows,
                                               f->columns, type, f->matrix, f->rows, real,
                                               f->values, type, f->left, f->rows, type, f->right,
                                               f->columns, type, &w->bytes, &w->host_bytes);
    return api.cusolverDnXgesvd(s->handle, s->params, left, right, f->rows, f->columns, type,
                                f->matrix, f->rows, real, f->values, type, f->left, f->rows, type,
                                f->right, f->columns, type, w->memory, w->bytes, w->host,
                                w->host_bytes, f->info);
}

static cusolverStatus_t geev(const solver *s, const factorisation *f, solver_space *w) {
    cudaDataType type = solver_data_type(f->dtype);
    int64_t n = f->rows;
    if (!w->memory)
        return api.cusolverDnXgeev_bufferSize(
            s->handle, s->params, CUSOLVER_EIG_MODE_NOVECTOR, solver_job(f), n, type, f->matrix, n,
            type, f->values, type, NULL, n, type, f->right, n, type, &w->bytes, &w->host_bytes);
    return api.cusolverDnXgeev(s->handle, s->params, CUSOLVER_EIG_MODE_NOVECTOR, solver_job(f), n,
                               type, f->matrix, n, type, f->values, type, NULL, n, type, f->right,
                               n, type, w->memory, w->bytes, w->host, w->host_bytes, f->info);
}

bool cuda_factorise(device *gpu, factorisation *work) {
    static routine *const routines[FACTOR_COUNT] = {
        [FACTOR_GETRF] = getrf, [FACTOR_GETRS] = getrs, [FACTOR_POTRF] = potrf,
        [FACTOR_GEQRF] = geqrf, [FACTOR_ORGQR] = orgqr, [FACTOR_SYEVD] = syevd,
        [FACTOR_GESVD] = gesvd, [FACTOR_GEEV] = geev};
    solver *self = &solvers[gpu->id];
    self->gpu = gpu;
    if (solver_batches(work))
        return solver_run_batched(self, work);
    if (solver_substitutes(work))
        return solver_substitute(gpu, work);
    routine *run = routines[work->kind];
    solver_space space = {0};
    if (!solver_check(run(self, work, &space)) || !solver_space_open(&space, self, work->dtype))
        return false;
    for (int k = 0; k < work->batch && cuda_is_real(gpu); k++) {
        factorisation one = factorisation_at(work, k);
        if (!solver_check(run(self, &one, &space)))
            return false;
    }
    return true;
}
