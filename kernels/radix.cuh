/* One step of a stable radix sort within a block. A tile is ITEMS elements for each thread, and
 * each warp holds a stretch of it. There are at least as many threads as digits. */
#pragma once
#include "keys.cuh"

constexpr u32 DIGITS = 256, TILE = THREADS * ITEMS;

__device__ __forceinline__ u32 slot_of(int item) {
    return (threadIdx.x / 32 * ITEMS + item) * 32 + threadIdx.x % 32;
}

__device__ __forceinline__ u32 digit_of(key_bits key, int shift) {
    return sizeof key == 4 ? __byte_perm((u32)key, 0, 0x4440 + shift / 8)
                           : (u32)(key >> shift) % DIGITS;
}

/* The warp's threads that agree with this one on a bit of the digit. */
__device__ __forceinline__ u32 alike_in(u32 digit, u32 bit) {
#ifdef __CUDA_ARCH__
    /* Written so, one instruction tests all the bits, and the idle multiplier inverts: it is given
     * a -1 that the compiler cannot see. */
    u32 alike;
    asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                 "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p mad.lo.s32 %0, %0, %3, %3; }"
                 : "=r"(alike)
                 : "r"(digit), "r"(bit), "r"(-gridDim.y));
    return alike;
#else
    return __ballot_sync(EVERY_THREAD, digit & bit) ^ (digit & bit ? 0 : EVERY_THREAD);
#endif
}

__device__ __forceinline__ u32 all_of(u32 a, u32 b, u32 c) {
#ifdef __CUDA_ARCH__
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
    return a;
#else
    return a & b & c;
#endif
}

/* The warp's threads that have this digit. Votes take the same time whatever the data. */
__device__ __forceinline__ u32 peers_of(u32 digit) {
    u32 peers = EVERY_THREAD;
#pragma unroll
    for (u32 bit = 1; bit < DIGITS; bit *= 4) {
        const u32 alike = alike_in(digit, bit);
        peers = all_of(peers, alike, alike_in(digit, 2 * bit));
    }
    return peers;
}

/* Replaces each item's digit with its slot in the sorted tile. Thread d gets the first slot of
 * digit d. Two calls need a barrier between them. */
__device__ __forceinline__ u32 digits_to_slots(u32 (&items)[ITEMS]) {
    __shared__ unsigned short counts[WARPS][DIGITS];
    unsigned short *own = counts[threadIdx.x / 32];
    const u32 lane = threadIdx.x % 32, lower_lanes = (1U << lane) - 1;
#pragma unroll
    for (u32 digit = 0; digit < DIGITS; digit += 32)
        own[digit + lane] = 0;
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        const u32 digit = items[n], peers = peers_of(digit);
        __syncwarp();
        const u32 rank = own[digit] + __popc(peers & lower_lanes);
        __syncwarp();
        if (peers >> lane == 1)
            own[digit] = (unsigned short)(rank + 1);
        items[n] = digit << 16 | rank;
    }
    __syncthreads();

    u32 total = 0;
    if (threadIdx.x < DIGITS) {
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            total += counts[warp][threadIdx.x];
    }
    const u32 first = sum_before(total);
    if (threadIdx.x < DIGITS) {
        u32 next = first;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            const u32 count = counts[warp][threadIdx.x];
            counts[warp][threadIdx.x] = (unsigned short)next;
            next += count;
        }
    }
    __syncthreads();
#pragma unroll
    for (int n = 0; n < ITEMS; n++)
        items[n] = own[items[n] >> 16] + (items[n] & 0xffff);
    return first;
}
