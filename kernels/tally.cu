/* Counting, or adding weights, into bins. Atomics on one address take turns, so skewed data is
 * gathered on the chip first: a thread merges runs of one bin, and a block has slots in shared
 * memory. Few bins have several slots each; with CACHED, many bins compete for them, and the first
 * to come keeps one.
 *
 * Settings: THREADS, SLOTS, WEIGHTED and CACHED. */
#include "task.cuh"

#if WEIGHTED
typedef f64 amount_t;
typedef f64 total_t;
#else
typedef u32 amount_t;
typedef u64 total_t;
#endif

constexpr int ITEMS = 4;

struct tally_arguments {
    total_t *totals;
    i64 bins, lanes;
    int copy_bits;
};

struct tally_slots {
    amount_t amounts[SLOTS];
    u32 owners[CACHED ? SLOTS : 1]; /* bin / SLOTS + 1, or 0 */
};

__device__ __forceinline__ void slots_add(tally_slots &slots, const tally_arguments &a, i64 bin,
                                          amount_t amount) {
    if (bin < 0)
        return;
    u32 slot = ((u32)bin << a.copy_bits) + (threadIdx.x & ((1 << a.copy_bits) - 1));
    if (CACHED) {
        /* Adding the owner parts bins that are a multiple of SLOTS apart. */
        const u32 owner = (u32)((u64)bin / SLOTS) + 1;
        slot = ((u32)bin + owner) % SLOTS;
        const u32 held = atomicCAS(&slots.owners[slot], 0U, owner);
        if (held != 0 && held != owner) {
            atomicAdd(&a.totals[bin], (total_t)amount);
            return;
        }
    }
    atomicAdd(&slots.amounts[slot], amount);
}

__device__ __forceinline__ void slots_flush(const tally_slots &slots, const tally_arguments &a) {
    for (u32 first = threadIdx.x; first < (CACHED ? SLOTS : (u32)a.bins); first += THREADS) {
        total_t sum = 0;
        for (int copy = 0; copy < 1 << a.copy_bits; copy++)
            sum += slots.amounts[(first << a.copy_bits) + copy];
        const u32 owner = slots.owners[CACHED ? first : 0];
        const i64 bin = CACHED ? (owner - 1LL) * SLOTS + (first - owner) % SLOTS : first;
        if (sum != 0)
            atomicAdd(&a.totals[bin], sum);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    tally(const task_arguments t, const tally_arguments a) {
    await_earlier_work();
    __shared__ tally_slots slots;
    for (int slot = threadIdx.x; slot < SLOTS; slot += THREADS) {
        slots.amounts[slot] = 0;
        if (CACHED || slot == 0)
            slots.owners[slot] = 0;
    }
    __syncthreads();

    i64 run_bin = -1;
    amount_t run = 0;
    for (i64 first = (i64)blockIdx.x * THREADS * ITEMS + threadIdx.x; first < a.lanes;
         first += (i64)gridDim.x * THREADS * ITEMS) {
        position p[ITEMS];
        lane_inputs in[ITEMS];
#pragma unroll
        for (int n = 0; n < ITEMS; n++)
            locate<0, DIMS>(t, p[n], (index_t)min(first + n * THREADS, a.lanes - 1));
        task_load_all(t, in, p);
#pragma unroll
        for (int n = 0; n < ITEMS; n++) {
            lane_results lane;
            task_compute(t, in[n], lane);
            const int length = first + n * THREADS < a.lanes ? lane_length(t, p[n]) : 0;
#pragma unroll
            for (int k = 0; k < LANES; k++) {
                if (k < length && lane.first[k] != run_bin) {
                    slots_add(slots, a, run_bin, run);
                    run_bin = lane.first[k];
                    run = 0;
                }
                run += k >= length ? 0 : WEIGHTED ? (amount_t)lane.second[k] : 1;
            }
        }
    }
    slots_add(slots, a, run_bin, run);
    __syncthreads();
    slots_flush(slots, a);
}
