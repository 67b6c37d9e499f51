/* Attention for a few queries, as in writing text, where a tile would be nearly empty. A block
 * takes one query. Its teams take a key each at a time, with a piece of 16 bytes to a thread.
 *
 * Settings: THREADS. */
#include "attention.cuh"

constexpr int TEAM = 8 * PANELS, TEAMS = THREADS / TEAM, WARPS = THREADS / 32, IN_FLIGHT = 8;

struct alignas(16) piece {
    u32 pairs[4];
    __device__ __forceinline__ f32 operator[](int i) const {
        return i % 2 ? pair_second(pairs[i / 2]) : pair_first(pairs[i / 2]);
    }
};

__device__ __forceinline__ piece piece_read(const half_bits *row, u32 width) {
    const u32 column = threadIdx.x % TEAM * 8;
    piece read = {};
    if (ALIGNED && column < width)
        read = *(const piece *)(row + column);
#pragma unroll
    for (int k = 0; !ALIGNED && k < 4; k++)
        read.pairs[k] = pair_read(row, column + 2 * k, width);
    return read;
}

/* Sums of exponentials, and of values times them, both divided by that of the largest score. */
struct partial {
    f32 largest, total, mixed[8];

    /* Gives what scores are now measured from. */
    __device__ __forceinline__ f32 raise(f32 to, f32 rate) {
        const f32 base = to == -INFINITE ? 0 : to, shrink = quick_exp2((largest - base) * rate);
        largest = to;
        total *= shrink;
#pragma unroll
        for (int i = 0; i < 8; i++)
            mixed[i] *= shrink;
        return base;
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) attend(const attention_arguments a) {
    __shared__ f32 largests[WARPS], totals[WARPS], mixes[WARPS][8 * TEAM];
    const head h = {a, blockIdx.x / a.queries};
    const u32 query = blockIdx.x % a.queries, end = CAUSAL ? min(a.keys, query + 1) : a.keys;
    const half_bits *keys = h.rows(KEY), *values = h.rows(VALUE);
    const i64 mask_start = h.start(MASKS);
    const piece q = piece_read(h.rows(QUERY) + query * h.step(QUERY), a.width);
    partial own = {-INFINITE};
#pragma unroll 1
    for (u32 first = 0; first < end; first += IN_FLIGHT * TEAMS) {
        piece k[IN_FLIGHT], v[IN_FLIGHT];
        f32 scores[IN_FLIGHT], largest = own.largest;
#pragma unroll
        for (int n = 0; n < IN_FLIGHT; n++) {
            const u32 key = first + n * TEAMS + threadIdx.x / TEAM;
            k[n] = piece_read(keys + key * h.step(KEY), key < end ? a.width : 0);
            v[n] = piece_read(values + key * h.step(VALUE), key < end ? a.width : 0);
            scores[n] = h.score(0, query, key, mask_start);
        }
#pragma unroll
        for (int n = 0; n < IN_FLIGHT; n++) {
            f32 product = 0;
#pragma unroll
            for (int i = 0; i < 8; i++)
                product = fmaf(q[i], k[n][i], product);
#pragma unroll
            for (int apart = 1; apart < TEAM; apart *= 2)
                product += __shfl_xor_sync(WHOLE_WARP, product, apart);
            if (scores[n] != -INFINITE)
                scores[n] = MASK == 2 ? fmaf(product, a.scale, scores[n]) : product;
            largest = fmaxf(largest, scores[n]);
        }
        const f32 base = own.raise(largest, h.rate());
#pragma unroll
        for (int n = 0; n < IN_FLIGHT; n++) {
            const f32 weight = quick_exp2((scores[n] - base) * h.rate());
            own.total += weight;
#pragma unroll
            for (int i = 0; i < 8; i++)
                own.mixed[i] = fmaf(weight, v[n][i], own.mixed[i]);
        }
    }

    f32 largest = own.largest;
#pragma unroll
    for (int apart = TEAM; apart < 32; apart *= 2)
        largest = fmaxf(largest, __shfl_xor_sync(WHOLE_WARP, largest, apart));
    own.raise(largest, h.rate());
#pragma unroll
    for (int apart = TEAM; apart < 32; apart *= 2) {
        own.total += __shfl_xor_sync(WHOLE_WARP, own.total, apart);
#pragma unroll
        for (int i = 0; i < 8; i++)
            own.mixed[i] += __shfl_xor_sync(WHOLE_WARP, own.mixed[i], apart);
    }
    const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (lane == 0) {
        largests[warp] = largest;
        totals[warp] = own.total;
    }
#pragma unroll
    for (int i = 0; i < 8 && lane < TEAM; i++)
        mixes[warp][8 * lane + i] = own.mixed[i];
    __syncthreads();
    if (threadIdx.x >= a.width)
        return;
#pragma unroll
    for (int w = 0; w < WARPS; w++)
        largest = fmaxf(largest, largests[w]);
    f32 total = 0, mixed = 0;
#pragma unroll
    for (int w = 0; w < WARPS; w++) {
        const f32 share =
            quick_exp2((largests[w] - (largest == -INFINITE ? 0 : largest)) * h.rate());
        total = fmaf(totals[w], share, total);
        mixed = fmaf(mixes[w][threadIdx.x], share, mixed);
    }
    h.rows(OUTPUT)[query * h.step(OUTPUT) + threadIdx.x] =
        store_half(total == 0 ? 0 : mixed / total);
}
