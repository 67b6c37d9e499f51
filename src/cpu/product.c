/* Matrix products, by OpenBLAS. */
#include "core/dependency.h"
#include "cpu/cpu.h"

/* CBLAS's own values and prototypes, so that the build needs no header. */
enum { ROW_MAJOR = 101, AS_STORED = 111, TRANSPOSED = 112 };

#define GEMM(Factor)                                                                     \
    (int layout, int a_form, int b_form, int rows, int columns, int inner, Factor alpha, \
     const void *a, int a_lead, const void *b, int b_lead, Factor beta, void *c, int c_lead)

static struct {
    void(*sgemm) GEMM(float);
    void(*dgemm) GEMM(double);
    void(*cgemm) GEMM(const void *);
    void(*zgemm) GEMM(const void *);
} blas;

static const char *const names[] = {"cblas_sgemm", "cblas_dgemm", "cblas_cgemm", "cblas_zgemm"};

bool cpu_multiplies(device *self, const product *work) {
    (void)self;
    const int64_t largest = max64(max64(max64(work->rows, work->columns), work->inner),
                                  max64(work->a.lead, work->b.lead));
    return work->dtype >= CV_FLOAT32 && largest <= INT32_MAX &&
           dependency_present(DEPENDENCY_OPENBLAS);
}

static void multiply_pair(const product *work, const void *a, const void *b, void *c) {
    static const scalar one_c64 = {.c64 = {1, 0}}, one_c128 = {.c128 = {1, 0}},
                        zero = {.c128 = {0}};
#define ARGUMENTS(alpha, beta)                                                            \
    ROW_MAJOR, work->a.transposed ? TRANSPOSED : AS_STORED,                               \
        work->b.transposed ? TRANSPOSED : AS_STORED, (int)work->rows, (int)work->columns, \
        (int)work->inner, alpha, a, (int)work->a.lead, b, (int)work->b.lead, beta, c,     \
        (int)work->columns
    switch (work->dtype) {
    case CV_FLOAT32: blas.sgemm(ARGUMENTS(1, 0)); break;
    case CV_FLOAT64: blas.dgemm(ARGUMENTS(1, 0)); break;
    case CV_COMPLEX64: blas.cgemm(ARGUMENTS(&one_c64, &zero)); break;
    default: blas.zgemm(ARGUMENTS(&one_c128, &zero));
    }
#undef ARGUMENTS
}

bool cpu_multiply(device *self, const product *work) {
    (void)self;
    if (!dependency_bind(DEPENDENCY_OPENBLAS, &blas, names, COUNT_OF(names)))
        return false;
    const int64_t size = dtype_size(work->dtype);
    lock_pause();
    for (int64_t k = 0; k < work->batch; k++)
        multiply_pair(work, (const char *)work->a.data + k * work->a.step * size,
                      (const char *)work->b.data + k * work->b.step * size,
                      (char *)work->output + k * work->rows * work->columns * size);
    lock_resume();
    return true;
}
