/* LU factors of many small matrices, on threads. LAPACK spends longer on each call than on its
 * arithmetic, and may wake its own threads for each. */
#include "cpu/cpu.h"

#include "scalar/c128.h"
#include "scalar/c64.h"

#define SIZE(x) OWN(abs)(x)
#define TIMES(a, b) OWN(mul)(a, b)
#define T f32
#define OWN(name) name##_f32
#include "cpu/small_lu_template.h"
#define T f64
#define OWN(name) name##_f64
#include "cpu/small_lu_template.h"
#undef SIZE
#undef TIMES

#define SIZE(z) (fabs((f64)(z).re) + fabs((f64)(z).im))
#define TIMES(a, b) OWN(plain_mul)(a, b)
#define T c64
#define OWN(name) name##_c64
#include "cpu/small_lu_template.h"
#define T c128
#define OWN(name) name##_c128
#include "cpu/small_lu_template.h"

enum { MATRICES_A_JOB = 64 };

static void lu_job(void *context, int64_t item, int worker) {
    /* By type from float32 on. */
    static void (*const routines[][2])(const factorisation *) = {
        {lu_factorise_f32, lu_solve_f32},
        {lu_factorise_f64, lu_solve_f64},
        {lu_factorise_c64, lu_solve_c64},
        {lu_factorise_c128, lu_solve_c128}};
    const factorisation *work = context;
    const int64_t end = min64(work->batch, (item + 1) * MATRICES_A_JOB);
    (void)worker;
    for (int64_t k = item * MATRICES_A_JOB; k < end; k++) {
        const factorisation one = factorisation_at(work, k);
        routines[work->dtype - CV_FLOAT32][work->kind == FACTOR_GETRS](&one);
    }
}

bool cpu_small_lu(factorisation *work) {
    if ((work->kind != FACTOR_GETRF && work->kind != FACTOR_GETRS) || work->batch < 2 ||
        max64(work->rows, work->left_columns) > SMALL_MATRIX)
        return false;
    const int64_t steps = (int64_t)work->rows * work->rows * (work->rows + work->left_columns);
    cpu_parallel(lu_job, work, divide_up(work->batch, MATRICES_A_JOB),
                 cpu_workers(4 * steps * work->batch));
    return true;
}
