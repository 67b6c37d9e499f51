/* Factorisations through the LAPACK in OpenBLAS, one matrix at a time. */
#include "core/dependency.h"
#include "cpu/cpu.h"

#include <string.h>

/* Fortran takes every argument by address, and then the length of each text. The complex routines
 * have the prototypes of the real ones, but for those that also take real workspace. */
typedef const int *in;
typedef void getrf_routine(in m, in n, void *a, in lda, int *pivots, int *info);
typedef void getrs_routine(const char *trans, in n, in nrhs, void *a, in lda, int *pivots, void *b,
                           in ldb, int *info, size_t);
typedef void potrf_routine(const char *uplo, in n, void *a, in lda, int *info, size_t);
typedef void geqrf_routine(in m, in n, void *a, in lda, void *tau, void *work, in lwork, int *info);
typedef void orgqr_routine(in m, in n, in k, void *a, in lda, void *tau, void *work, in lwork,
                           int *info);
typedef void syevd_routine(const char *job, const char *uplo, in n, void *a, in lda, void *w,
                           void *work, in lwork, int *iwork, in liwork, int *info, size_t, size_t);
typedef void heevd_routine(const char *job, const char *uplo, in n, void *a, in lda, void *w,
                           void *work, in lwork, void *rwork, in lrwork, int *iwork, in liwork,
                           int *info, size_t, size_t);
typedef void spevd_routine(const char *job, const char *uplo, in n, void *triangle, void *w,
                           void *z, in ldz, void *work, in lwork, int *iwork, in liwork, int *info,
                           size_t, size_t);
typedef void hpevd_routine(const char *job, const char *uplo, in n, void *triangle, void *w,
                           void *z, in ldz, void *work, in lwork, void *rwork, in lrwork,
                           int *iwork, in liwork, int *info, size_t, size_t);
typedef void real_gesdd_routine(const char *job, in m, in n, void *a, in lda, void *s, void *u,
                                in ldu, void *vt, in ldvt, void *work, in lwork, int *iwork,
                                int *info, size_t);
typedef void complex_gesdd_routine(const char *job, in m, in n, void *a, in lda, void *s, void *u,
                                   in ldu, void *vt, in ldvt, void *work, in lwork, void *rwork,
                                   int *iwork, int *info, size_t);
typedef void real_geev_routine(const char *jobl, const char *jobr, in n, void *a, in lda, void *wr,
                               void *wi, void *vl, in ldvl, void *vr, in ldvr, void *work, in lwork,
                               int *info, size_t, size_t);
typedef void complex_geev_routine(const char *jobl, const char *jobr, in n, void *a, in lda,
                                  void *w, void *vl, in ldvl, void *vr, in ldvr, void *work,
                                  in lwork, void *rwork, int *info, size_t, size_t);

enum { TYPE_COUNT = CV_COMPLEX128 - CV_FLOAT32 + 1 };
enum { SPEVD = FACTOR_COUNT, ROUTINE_COUNT };

/* By type from float32 on, then by factorisation_kind, and last SPEVD. */
static const char *const routine_names[TYPE_COUNT][ROUTINE_COUNT] = {
    {"sgetrf_", "sgetrs_", "spotrf_", "sgeqrf_", "sorgqr_", "ssyevd_", "sgesdd_", "sgeev_",
     "sspevd_"},
    {"dgetrf_", "dgetrs_", "dpotrf_", "dgeqrf_", "dorgqr_", "dsyevd_", "dgesdd_", "dgeev_",
     "dspevd_"},
    {"cgetrf_", "cgetrs_", "cpotrf_", "cgeqrf_", "cungqr_", "cheevd_", "cgesdd_", "cgeev_",
     "chpevd_"},
    {"zgetrf_", "zgetrs_", "zpotrf_", "zgeqrf_", "zungqr_", "zheevd_", "zgesdd_", "zgeev_",
     "zhpevd_"}};
static library_function routines[TYPE_COUNT][ROUTINE_COUNT];

/* With a length of -1, a routine only writes the length that it wants into `work`. */
typedef struct workspace {
    void *work, *reals, *triangle;
    int *integers;
    int length, real_length, integer_length;
} workspace;

/* OpenBLAS wakes its threads for each column of syevd's matrix, which takes longer than a small
 * one's arithmetic. It does not for spevd, the same method on a packed triangle. */
static bool packs_triangle(const factorisation *f) {
    return f->kind == FACTOR_SYEVD && f->rows <= 2 * SMALL_MATRIX;
}

static void triangle_pack(char *to, const factorisation *f) {
    const size_t n = (size_t)f->rows, size = (size_t)dtype_size(f->dtype);
    for (size_t k = 0; k < n; k++) {
        memcpy(to, f->matrix + k * (n + 1) * size, (n - k) * size);
        to += (n - k) * size;
    }
}

static void run_spevd(library_function routine, const factorisation *f, const workspace *w) {
    const char *job = f->vectors ? "V" : "N";
    in n = &f->rows;
    if (dtype_is_complex(f->dtype))
        ((hpevd_routine *)routine)(job, "L", n, w->triangle, f->values, f->matrix, n, w->work,
                                   &w->length, w->reals, &w->real_length, w->integers,
                                   &w->integer_length, f->info, 1, 1);
    else
        ((spevd_routine *)routine)(job, "L", n, w->triangle, f->values, f->matrix, n, w->work,
                                   &w->length, w->integers, &w->integer_length, f->info, 1, 1);
}

static void run_syevd(library_function routine, const factorisation *f, const workspace *w) {
    const char *job = f->vectors ? "V" : "N";
    in n = &f->rows;
    if (dtype_is_complex(f->dtype))
        ((heevd_routine *)routine)(job, "L", n, f->matrix, n, f->values, w->work, &w->length,
                                   w->reals, &w->real_length, w->integers, &w->integer_length,
                                   f->info, 1, 1);
    else
        ((syevd_routine *)routine)(job, "L", n, f->matrix, n, f->values, w->work, &w->length,
                                   w->integers, &w->integer_length, f->info, 1, 1);
}

static void run_gesdd(library_function routine, const factorisation *f, const workspace *w) {
    const char *job = !f->vectors ? "N" : f->left_columns > f->columns ? "A" : "S";
    in m = &f->rows, n = &f->columns;
    if (dtype_is_complex(f->dtype))
        ((complex_gesdd_routine *)routine)(job, m, n, f->matrix, m, f->values, f->left, m, f->right,
                                           n, w->work, &w->length, w->reals, w->integers, f->info,
                                           1);
    else
        ((real_gesdd_routine *)routine)(job, m, n, f->matrix, m, f->values, f->left, m, f->right, n,
                                        w->work, &w->length, w->integers, f->info, 1);
}

static void run_geev(library_function routine, const factorisation *f, const workspace *w) {
    const char *job = f->vectors ? "V" : "N";
    in n = &f->rows;
    if (dtype_is_complex(f->dtype))
        ((complex_geev_routine *)routine)("N", job, n, f->matrix, n, f->values, NULL, n, f->right,
                                          n, w->work, &w->length, w->reals, f->info, 1, 1);
    else
        ((real_geev_routine *)routine)("N", job, n, f->matrix, n, f->values,
                                       f->values + *n * dtype_size(f->dtype), NULL, n, f->right, n,
                                       w->work, &w->length, f->info, 1, 1);
}

static void run(library_function routine, const factorisation *f, const workspace *w) {
    in m = &f->rows, n = &f->columns;
    switch (f->kind) {
    case FACTOR_GETRF: ((getrf_routine *)routine)(m, n, f->matrix, m, f->pivots, f->info); break;
    case FACTOR_GETRS:
        ((getrs_routine *)routine)("N", n, &f->left_columns, f->matrix, n, f->pivots, f->left, n,
                                   f->info, 1);
        break;
    case FACTOR_POTRF: ((potrf_routine *)routine)("L", n, f->matrix, n, f->info, 1); break;
    case FACTOR_GEQRF:
        ((geqrf_routine *)routine)(m, n, f->matrix, m, f->values, w->work, &w->length, f->info);
        break;
    case FACTOR_ORGQR:
        ((orgqr_routine *)routine)(m, n, &f->reflectors, f->matrix, m, f->values, w->work,
                                   &w->length, f->info);
        break;
    case FACTOR_SYEVD: (packs_triangle(f) ? run_spevd : run_syevd)(routine, f, w); break;
    case FACTOR_GESVD: run_gesdd(routine, f, w); break;
    default: run_geev(routine, f, w); break;
    }
}

/* The routines' own formulas, rounded up, since they cannot all be asked for this. */
static int64_t real_length(const factorisation *f) {
    int64_t m = f->rows, n = f->columns;
    if (!f->vectors || f->kind == FACTOR_GEEV)
        return 7 * n;
    if (f->kind == FACTOR_SYEVD)
        return 2 * n * n + 6 * n + 1;
    return n * max64(5 * n + 7, 2 * m + 2 * n + 1);
}

static bool too_large(const factorisation *f) {
    return fail(CV_UNSUPPORTED, "a matrix of %d x %d needs more workspace than LAPACK can address",
                f->rows, f->columns);
}

static bool workspace_open(workspace *w, library_function routine, const factorisation *f) {
    /* A length that comes back as a float32 may have been rounded down. */
    const double margin = 1 + 0x1p-22;
    scalar wanted = {0}, real_wanted;
    int integers_wanted;
    int64_t reals = real_length(f);
    if (reals > INT32_MAX)
        return too_large(f);
    run(routine, f, &(workspace){&wanted, &real_wanted, NULL, &integers_wanted, -1, -1, -1});
    double length = margin * (dtype_real(f->dtype) == CV_FLOAT32 ? wanted.f32 : wanted.f64) + 1;
    if (length < 1 || length > INT32_MAX)
        return too_large(f);
    w->length = (int)length;
    w->real_length = dtype_is_complex(f->dtype) ? (int)reals : 1;
    w->integer_length = 8 * (int)min64(f->rows, f->columns) + 3;
    w->work = call_scratch(w->length, (size_t)dtype_size(f->dtype));
    w->reals = call_scratch(w->real_length, (size_t)dtype_size(dtype_real(f->dtype)));
    w->integers = call_scratch(w->integer_length, sizeof *w->integers);
    if (packs_triangle(f))
        w->triangle = call_scratch(f->rows * (f->rows + 1) / 2, (size_t)dtype_size(f->dtype));
    return !call_failed();
}

bool cpu_factorise(device *self, factorisation *work) {
    (void)self;
    int type = work->dtype - CV_FLOAT32;
    workspace space = {0};
    if (cpu_small_lu(work))
        return true;
    if (!dependency_bind(DEPENDENCY_OPENBLAS, routines[type], routine_names[type], ROUTINE_COUNT))
        return false;
    library_function routine = routines[type][packs_triangle(work) ? SPEVD : (int)work->kind];
    if (work->kind >= FACTOR_GEQRF && !workspace_open(&space, routine, work))
        return false;
    lock_pause();
    for (int k = 0; k < work->batch; k++) {
        factorisation one = factorisation_at(work, k);
        if (space.triangle)
            triangle_pack(space.triangle, &one);
        run(routine, &one, &space);
    }
    lock_resume();
    return true;
}
