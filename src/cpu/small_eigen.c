/* Many 2 x 2 or 3 x 3 symmetric eigenproblems, on threads. */
#include "cpu/cpu.h"

#include "small_eigen.h"

enum { PROBLEMS_A_JOB = 1024, STEPS_A_PROBLEM = 400 };

static void eigen_job(void *context, int64_t item, int worker) {
    const small_eigen *work = context;
    int64_t end = min64(work->count, (item + 1) * PROBLEMS_A_JOB);
    (void)worker;
    for (int64_t k = item * PROBLEMS_A_JOB; k < end; k++) {
        if (work->size == 2)
            small_eigen_solve(work, k, 2, work->dtype == CV_FLOAT64);
        else
            small_eigen_solve(work, k, 3, work->dtype == CV_FLOAT64);
    }
}

bool cpu_small_eigen(device *self, const small_eigen *work) {
    (void)self;
    small_eigen shared = *work;
    cpu_parallel(eigen_job, &shared, divide_up(work->count, PROBLEMS_A_JOB),
                 cpu_workers(work->count * STEPS_A_PROBLEM));
    return true;
}
