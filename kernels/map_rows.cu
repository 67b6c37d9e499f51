/* A task that writes only some of its rows, and mostly none. Each thread looks at the flag of one
 * piece of a row, and its warp then writes the flagged pieces together. A lane is one element.
 *
 * Settings: THREADS; BORDER, the first axis of a row; and PIECE, the elements in one. */
#include "task.cuh"

struct piece_arguments {
    i64 rows, length, pieces; /* in each row */
};

__device__ __forceinline__ lane_results results_at(position &p, const task_arguments &t,
                                                   index_t row, index_t along) {
    locate<0, BORDER>(t, p, row);
    locate<BORDER, DIMS>(t, p, along);
    lane_inputs in;
    lane_results results;
    task_load<true>(t, in, p, LANES);
    task_compute(t, in, results);
    return results;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    map_rows(const task_arguments t, const piece_arguments a) {
    await_earlier_work();
    const index_t own = (index_t)blockIdx.x * THREADS + threadIdx.x, pieces = (index_t)a.pieces;
    position p;
    const bool is_flagged =
        own / pieces < (index_t)a.rows && results_at(p, t, own / pieces, 0).second[0];
#pragma unroll 1
    for (u32 flagged = __ballot_sync(0xffffffff, is_flagged); flagged; flagged &= flagged - 1) {
        const index_t piece = own - threadIdx.x % 32 + (__ffs(flagged) - 1);
        const index_t first = piece % pieces * PIECE, end = min(first + PIECE, (index_t)a.length);
#pragma unroll 1
        for (index_t along = first + threadIdx.x % 32; along < end; along += 32) {
            const lane_results results = results_at(p, t, piece / pieces, along);
            task_store<true>(t, results, p, LANES);
        }
    }
}
