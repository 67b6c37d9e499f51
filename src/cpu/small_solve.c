/* Many small systems of equations, on threads. */
#include "cpu/cpu.h"

#define MOST_EQUATIONS SMALL_SYSTEM
#define MOST_SIDES SMALL_SYSTEM
#define T f32
#define OWN(name) name##_f32
#include "small_solve.h"
#define T f64
#define OWN(name) name##_f64
#include "small_solve.h"

enum { SYSTEMS_A_JOB = 1024 };

static inline void systems_solve(const small_solve *work, int64_t item, int size, int sides) {
    const int64_t end = min64(work->count, (item + 1) * SYSTEMS_A_JOB);
    for (int64_t k = item * SYSTEMS_A_JOB; k < end; k++)
        if (work->dtype == CV_FLOAT64)
            system_solve_f64(work, k, size, 0, sides);
        else
            system_solve_f32(work, k, size, 0, sides);
}

/* With constant sizes the loops unroll, and the smallest systems stay in registers. */
#ifdef __GNUC__
__attribute__((flatten))
#endif
static void
solve_job(void *context, int64_t item, int worker) {
    const small_solve *work = context;
    (void)worker;
    switch (work->columns == 1 ? work->size : 0) {
    case 2: systems_solve(work, item, 2, 1); break;
    case 3: systems_solve(work, item, 3, 1); break;
    case 4: systems_solve(work, item, 4, 1); break;
    default: systems_solve(work, item, work->size, work->columns);
    }
}

void cpu_small_solve(const small_solve *work) {
    small_solve shared = *work;
    const int64_t steps = (int64_t)work->size * work->size * (work->size + work->columns);
    cpu_parallel(solve_job, &shared, divide_up(work->count, SYSTEMS_A_JOB),
                 cpu_workers(4 * steps * work->count));
}
