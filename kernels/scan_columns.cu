/* A scan along axis 0, where a thread walks down one lane of columns. Where there are too few of
 * those to fill the GPU, the axis is cut into chunks: scan_totals folds each, the host has those
 * totals scanned, and scan_columns starts each chunk from the one before.
 *
 * Settings: THREADS, and ITEMS, the rows that a thread loads at once. */
#include "scan.cuh"

/* Folding this many rows apart from what came before keeps long sums accurate. */
constexpr int RUN = 32;
/* With none asked for, the compiler would spare a guarded sum's registers by loading in two turns.
 */
constexpr int LEAST_BLOCKS = GUARDED;

struct column_arguments {
    i64 lanes, chunks, chunk_length;
    u64 identity[2];
    /* A row of chunks for each column; and if GUARDED, as many again for shrunken sums. */
    result0_t *totals;
    i64 *total_positions;
};

struct column_walk {
    position p;
    index_t lane, chunk, end;
    running before[LANES];
    bool again, fails;
};

__device__ __forceinline__ bool walk_begin(column_walk &walk, const task_arguments &t,
                                           const column_arguments &a, bool again) {
    walk.again = again;
    walk.fails = false;
    const index_t thread = (index_t)blockIdx.x * THREADS + threadIdx.x;
    walk.chunk = thread / (index_t)a.lanes;
    walk.lane = thread % (index_t)a.lanes;
    locate<1, DIMS>(t, walk.p, walk.lane);
    walk.p.at[0] = walk.chunk * (index_t)a.chunk_length;
    walk.end = min(walk.p.at[0] + (index_t)a.chunk_length, (index_t)t.axes[0].extent);
#pragma unroll
    for (int k = 0; k < LANES; k++)
        walk.before[k] = identity_from(a.identity);
    return walk.chunk < (index_t)a.chunks;
}

__device__ __forceinline__ i64 total_index(const column_walk &walk, const column_arguments &a,
                                           int k, bool shrunken = false) {
    return (((shrunken ? a.lanes : 0) + walk.lane) * LANES + k) * a.chunks + walk.chunk;
}

template <bool STORES_RESULTS>
__device__ __forceinline__ void walk_items(running (&run)[LANES], column_walk &walk,
                                           const task_arguments &t, index_t first) {
    position p[ITEMS];
    lane_inputs in[ITEMS];
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        p[n] = walk.p;
        p[n].at[0] = min(first + n, walk.end - 1);
    }
    task_load_all(t, in, p);
    const int length = lane_length(t, walk.p);
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        lane_results lane;
        task_compute(t, in[n], lane);
        const bool exists = first + n < walk.end;
#pragma unroll
        for (int k = 0; k < LANES; k++) {
            run[k] = combine(run[k], shrunken_if(walk.again, lane_get(lane, k)));
            lane_set(lane, k, combine(walk.before[k], run[k]));
        }
        if (STORES_RESULTS)
            walk.fails |= lane_write(lane, t, p[n], exists ? length : 0, walk.again);
    }
}

/* Leaves the chunk's total in walk.before, but for the last chunk, whose total nothing needs. */
template <bool STORES_RESULTS>
__device__ __forceinline__ void walk_chunk(column_walk &walk, const task_arguments &t,
                                           const column_arguments &a) {
    for (index_t start = walk.p.at[0]; start < walk.end; start += RUN) {
        running run[LANES];
#pragma unroll
        for (int k = 0; k < LANES; k++)
            run[k] = identity_from(a.identity);
#pragma unroll 1
        for (index_t first = start; first < min(start + RUN, walk.end); first += ITEMS)
            walk_items<STORES_RESULTS>(run, walk, t, first);
#pragma unroll
        for (int k = 0; k < LANES; k++)
            walk.before[k] = combine(walk.before[k], run[k]);
    }
}

/* Both give whether a sum has failed. */
__device__ __forceinline__ bool chunk_fold(const task_arguments &t, const column_arguments &a,
                                           bool again) {
    column_walk walk;
    if (!walk_begin(walk, t, a, again))
        return false;
    walk_chunk<false>(walk, t, a);
#pragma unroll
    for (int k = 0; k < LANES; k++) {
        a.totals[total_index(walk, a, k, again)] = walk.before[k].value;
#if POSITIONS
        a.total_positions[total_index(walk, a, k)] = walk.before[k].position;
#endif
        if (GUARDED && !again)
            a.totals[total_index(walk, a, k, true)] = shrunken_if(true, walk.before[k]).value;
        walk.fails |= has_failed(walk.before[k]);
    }
    return walk.fails;
}

__device__ __forceinline__ bool chunk_scan(const task_arguments &t, const column_arguments &a,
                                           bool again) {
    column_walk walk;
    if (!walk_begin(walk, t, a, again))
        return false;
    if (walk.chunk > 0) {
#pragma unroll
        for (int k = 0; k < LANES; k++) {
            walk.before[k].value = a.totals[total_index(walk, a, k, again) - 1];
#if POSITIONS
            walk.before[k].position = a.total_positions[total_index(walk, a, k) - 1];
#endif
        }
    }
    walk_chunk<true>(walk, t, a);
    return walk.fails;
}

extern "C" __global__ void __launch_bounds__(THREADS, LEAST_BLOCKS)
    scan_totals(const task_arguments t, const column_arguments a) {
    await_earlier_work();
    const bool fails = chunk_fold(t, a, false);
    if constexpr (GUARDED)
        if (__builtin_expect(fails, 0))
            chunk_fold(t, a, true);
}

extern "C" __global__ void __launch_bounds__(THREADS, LEAST_BLOCKS)
    scan_columns(const task_arguments t, const column_arguments a) {
    await_earlier_work();
    const bool fails = chunk_scan(t, a, false);
    if constexpr (GUARDED)
        if (__builtin_expect(fails, 0))
            chunk_scan(t, a, true);
}
