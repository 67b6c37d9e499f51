/* A task's results, stored at each position.
 *
 * Settings: THREADS, and UNROLL, the lanes that a thread has in flight. SCATTER, if it is defined,
 * is the type that result 0 is written as, at the offset in result 1; ACCUMULATE adds it there,
 * which for bool is an or. */
#include "task.cuh"

#ifdef SCATTER
#include "scatter.cuh"
#endif

extern "C" __global__ void __launch_bounds__(THREADS) map(const task_arguments t, const i64 lanes) {
    await_earlier_work();
    const index_t first = (index_t)blockIdx.x * (THREADS * UNROLL) + threadIdx.x;
    if (first >= (index_t)lanes)
        return;
    /* Past the end a thread repeats its own first lane, which no other thread writes. */
    position p[UNROLL];
#pragma unroll
    for (int n = 0; n < UNROLL; n++)
        locate<0, DIMS>(t, p[n],
                        first + n * THREADS < (index_t)lanes ? first + n * THREADS : first);
    lane_inputs in[UNROLL];
    task_load_all(t, in, p);
    lane_results results[UNROLL];
#pragma unroll
    for (int n = 0; n < UNROLL; n++)
        task_compute(t, in[n], results[n]);
#pragma unroll
    for (int n = 0; n < UNROLL; n++) {
        if (first + n * THREADS >= (index_t)lanes)
            break;
#ifdef SCATTER
        scatter(t.operands[INPUT_COUNT].data, results[n].second[0], results[n].first[0]);
#else
        task_store_lane(t, results[n], p[n]);
#endif
    }
}
