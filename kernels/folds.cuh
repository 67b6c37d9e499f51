/* Combining a fold's values in pairs of neighbours: in a thread, a warp and a block. The threads
 * that take part all get the same bits. */
#pragma once
#include "joins.cuh"
#include "task.cuh"

/* Of COUNT values that lie APART from each other. */
template <class Fold, int COUNT, int APART = 1>
__device__ __forceinline__ typename Fold::value thread_total(const typename Fold::value *values) {
    if constexpr (COUNT == 1) {
        return values[0];
    } else {
        constexpr int HALF = COUNT > 16 ? 16 : COUNT > 8 ? 8 : COUNT > 4 ? 4 : COUNT > 2 ? 2 : 1;
        static_assert(COUNT <= 32);
        return Fold::join(thread_total<Fold, HALF, APART>(values),
                          thread_total<Fold, COUNT - HALF, APART>(values + HALF * APART));
    }
}

template <class Value> __device__ __forceinline__ Value exchanged(Value x, int distance) {
    u32 words[sizeof x / 4];
    memcpy(words, &x, sizeof x);
#pragma unroll
    for (int i = 0; i < (int)(sizeof x / 4); i++)
        words[i] = __shfl_xor_sync(0xffffffff, words[i], distance);
    memcpy(&x, words, sizeof x);
    return x;
}

/* Over the threads of a warp that are from `first` up to `end` apart, both powers of two. */
template <class Fold>
__device__ __forceinline__ typename Fold::value warp_total(typename Fold::value x, int first,
                                                           int end) {
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2)
        if (distance >= first && distance < end)
            x = Fold::join(x, exchanged(x, distance));
    return x;
}

/* Of COUNT values in each thread of a warp, where values[n] of thread m is number 32 n + m. At each
 * step two threads divide their values between them, so this takes about COUNT + 4 shuffles rather
 * than 5 COUNT. The threads' low bits then tell which value each has. */
template <class Fold, int COUNT, int DISTANCE = 1>
__device__ __forceinline__ typename Fold::value tile_total(const typename Fold::value *values,
                                                           typename Fold::value identity) {
    typedef typename Fold::value value;
    if constexpr (COUNT == 1) {
        return warp_total<Fold>(warp_total<Fold>(values[0], DISTANCE, 32), 1, DISTANCE);
    } else {
        value halves[(COUNT + 1) / 2];
        const bool upper = threadIdx.x & DISTANCE;
#pragma unroll
        for (int n = 0; n < COUNT; n += 2) {
            const value even = values[n], odd = n + 1 < COUNT ? values[n + 1] : identity;
            halves[n / 2] = Fold::join(upper ? odd : even, exchanged(upper ? even : odd, DISTANCE));
        }
        return tile_total<Fold, (COUNT + 1) / 2, 2 * DISTANCE>(halves, identity);
    }
}

/* Of the warps' totals. Each fold has memory of its own, by NUMBER, so one barrier does. */
template <class Fold, int NUMBER>
__device__ __forceinline__ typename Fold::value block_total(typename Fold::value x,
                                                            typename Fold::value identity) {
    __shared__ typename Fold::value totals[THREADS / 32];
    if (threadIdx.x % 32 == 0)
        totals[threadIdx.x / 32] = x;
    __syncthreads();
    const u32 warp = threadIdx.x % (THREADS / 32);
    return warp_total<Fold>(warp < blockDim.x / 32 ? totals[warp] : identity, 1, THREADS / 32);
}

/* A thread that `publishes` has written shared memory for the others. The barrier's own fence would
 * wait for all of global memory. */
__device__ __forceinline__ void cluster_sync(bool publishes) {
#if __CUDA_ARCH__ >= 900
    if (publishes) {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1208
        asm volatile("fence.acq_rel.cluster;" ::: "memory");
#else
        asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
#endif
    }
    asm volatile("barrier.cluster.arrive.relaxed;\n\tbarrier.cluster.wait;" ::: "memory");
#endif
}

constexpr int LARGEST_CLUSTER = 8;

/* Of the totals of a cluster's `count` blocks. */
template <class Fold, int NUMBER>
__device__ __forceinline__ typename Fold::value cluster_total(typename Fold::value x, u32 count,
                                                              typename Fold::value identity) {
    __shared__ typename Fold::value total;
    if (threadIdx.x == 0)
        total = x;
    cluster_sync(threadIdx.x == 0);
    const u32 block = threadIdx.x % LARGEST_CLUSTER;
    const typename Fold::value *place = &total;
#if __CUDA_ARCH__ >= 900
    asm volatile("mapa.u64 %0, %0, %1;" : "+l"(place) : "r"(min(block, count - 1)));
#endif
    return warp_total<Fold>(block < count ? *place : identity, 1, LARGEST_CLUSTER);
}

/* Folds of one type share this. */
template <class Value, int COUNT> __device__ __forceinline__ Value *column_memory() {
    __shared__ Value memory[COUNT * THREADS];
    return memory;
}

/* Each of COUNT values, over the block's threads that are `spacing` apart. */
template <class Fold, int COUNT>
__device__ __forceinline__ void column_totals(typename Fold::value (&x)[COUNT], u32 spacing,
                                              typename Fold::value identity) {
    typedef typename Fold::value value;
    value *shared = column_memory<value, COUNT>();
    const u32 apart = max(spacing, 32U), own = threadIdx.x & (apart - 1);
    const u32 threads = HELD ? blockDim.x : THREADS;
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        x[k] = warp_total<Fold>(x[k], spacing, 32);
    if (apart == threads)
        return;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        shared[k * THREADS + threadIdx.x] = x[k];
    __syncthreads();
    /* One thread for each total. */
#pragma unroll 1
    for (u32 k = threadIdx.x / apart; k < COUNT; k += threads / apart) {
        value all[THREADS / 32];
#pragma unroll
        for (int n = 0; n < THREADS / 32; n++)
            all[n] = n * apart < threads ? shared[k * THREADS + n * apart + own] : identity;
        shared[k * THREADS + own] = thread_total<Fold, THREADS / 32>(all);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        x[k] = shared[k * THREADS + own];
}

/* Adds the totals of step number `step` to those of the steps before it, which wait as the digits
 * of a binary counter do: NEAR of them in registers, and the rest, which few steps reach, in local
 * memory. The last step leaves the total of all in x. */
template <class Fold, int NEAR_LEVELS, int FAR_LEVELS, int COUNT>
__device__ __forceinline__ void
steps_join(typename Fold::value (&x)[COUNT], typename Fold::value (&near)[NEAR_LEVELS][COUNT],
           typename Fold::value (&far)[FAR_LEVELS][COUNT], u32 step, bool last) {
    const auto meet = [&](typename Fold::value(&waiting)[COUNT], bool is_there) {
#pragma unroll
        for (int k = 0; k < COUNT; k++) {
            if (is_there)
                x[k] = Fold::join(waiting[k], x[k]);
            else if (!last)
                waiting[k] = x[k];
        }
        return is_there || last;
    };
    bool carries = true;
#pragma unroll
    for (int level = 0; level < NEAR_LEVELS; level++)
        if (carries)
            carries = meet(near[level], step >> level & 1);
    if constexpr (FAR_LEVELS > 1) {
        step >>= NEAR_LEVELS;
#pragma unroll 1
        for (int level = 0; carries && (step || !last); level++, step >>= 1)
            carries = meet(far[level], step & 1);
    }
}
