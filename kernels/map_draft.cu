/* The draft of map.cu: the same results from a thread for each element. It does not scatter.
 *
 * Settings: THREADS. */
#include "draft.cuh"

/* clang-format off */
extern "C" __global__ void map(const task_arguments t, const i64 lanes) {
    await_earlier_work();
    const u32 first = blockIdx.x * (THREADS / LANES) + threadIdx.x / LANES;
    u32 lane = first;
    AXES(LOCATE, lane, threadIdx.x % LANES)
    if (first >= (u32)lanes AXES(PAST_END, ))
        return;
    struct { LOADS(LOAD_MEMBER) COUNTERS(COUNTER_MEMBER) } in;
    struct { RESULTS(RESULT_MEMBER) } r;
    enum { k };
    LOADS(READ) COUNTERS(COUNT) SCALARS PROGRAM STORES(WRITE)
}
