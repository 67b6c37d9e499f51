/* Packing result 0 wherever result 1 is set, in two passes over the same tiles. The first counts,
 * by block and by group of THREADS blocks, which is few enough for each block of the second to add
 * up what lies before it.
 *
 * Settings: THREADS, and TYPE, the type that is written. */
#include "task.cuh"

typedef OF_TYPE(element_, TYPE) packed_t;

/* A thread's counts for its lanes share one 64-bit word. */
constexpr int UNROLL = 4, FIELD_BITS = 16, WARPS = THREADS / 32;

struct compact_arguments {
    i64 lanes;
    u32 *block_counts, *group_counts;
    packed_t *output;
};

__device__ __forceinline__ u32 field(u64 counts, int n) {
    return (u32)(counts >> FIELD_BITS * n) & ((1 << FIELD_BITS) - 1);
}

__device__ __forceinline__ u32 fields_sum(u64 counts) {
    return field(counts, 0) + field(counts, 1) + field(counts, 2) + field(counts, 3);
}

/* Computes the thread's lanes, clears result 1 where they do not exist, and counts the rest. */
__device__ __forceinline__ u64 tile_compute(lane_results (&lanes)[UNROLL], const task_arguments &t,
                                            const compact_arguments &a) {
    const index_t first = (index_t)blockIdx.x * (THREADS * UNROLL) + threadIdx.x;
    position p[UNROLL];
#pragma unroll
    for (int n = 0; n < UNROLL; n++)
        locate<0, DIMS>(t, p[n], min(first + n * THREADS, (index_t)a.lanes - 1));
    lane_inputs in[UNROLL];
    task_load_all(t, in, p);
    u64 counts = 0;
#pragma unroll
    for (int n = 0; n < UNROLL; n++) {
        task_compute(t, in[n], lanes[n]);
        const int length = first + n * THREADS < (index_t)a.lanes ? lane_length(t, p[n]) : 0;
        u32 count = 0;
#pragma unroll
        for (int k = 0; k < LANES; k++) {
            lanes[n].second[k] &= k < length;
            count += lanes[n].second[k];
        }
        counts |= (u64)count << FIELD_BITS * n;
    }
    return counts;
}

/* The sum over the threads before this one, and over all. */
__device__ __forceinline__ u64 block_scan(u64 own, u64 &total, u64 (&warp_totals)[WARPS]) {
    u64 sum = own;
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const u64 earlier = __shfl_up_sync(0xffffffff, sum, distance);
        sum += threadIdx.x % 32 >= distance ? earlier : 0;
    }
    if (threadIdx.x % 32 == 31)
        warp_totals[threadIdx.x / 32] = sum;
    __syncthreads();
    total = 0;
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++) {
        sum += warp < threadIdx.x / 32 ? warp_totals[warp] : 0;
        total += warp_totals[warp];
    }
    return sum - own;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    compact_count(const task_arguments t, const compact_arguments a) {
    await_earlier_work();
    __shared__ u64 warp_totals[WARPS];
    lane_results lanes[UNROLL];
    u64 totals;
    block_scan(tile_compute(lanes, t, a), totals, warp_totals);
    if (threadIdx.x == 0) {
        a.block_counts[blockIdx.x] = fields_sum(totals);
        atomicAdd(&a.group_counts[blockIdx.x / THREADS], fields_sum(totals));
    }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    compact_write(const task_arguments t, const compact_arguments a) {
    await_earlier_work();
    __shared__ u64 warp_totals[2][WARPS];
    /* Gathering them here first makes the stores to memory contiguous. */
    __shared__ packed_t kept[THREADS * UNROLL * LANES];
    const u32 group = blockIdx.x / THREADS;
    u64 earlier =
        threadIdx.x < blockIdx.x % THREADS ? a.block_counts[group * THREADS + threadIdx.x] : 0;
    for (u32 other = threadIdx.x; other < group; other += THREADS)
        earlier += a.group_counts[other];

    lane_results lanes[UNROLL];
    u64 totals, start;
    const u64 before = block_scan(tile_compute(lanes, t, a), totals, warp_totals[0]);
    u32 count = 0;
#pragma unroll
    for (int n = 0; n < UNROLL; n++) {
        u32 next = count + field(before, n);
#pragma unroll
        for (int k = 0; k < LANES; k++)
            if (lanes[n].second[k])
                kept[next++] = OF_TYPE(store_, TYPE)(lanes[n].first[k]);
        count += field(totals, n);
    }
    /* Its barrier also completes `kept`. */
    block_scan(earlier, start, warp_totals[1]);
    for (u32 i = threadIdx.x; i < count; i += THREADS)
        a.output[start + i] = kept[i];
}
