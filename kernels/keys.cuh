/* Packed rows of elements, and their keys in the order that src/core/keys.h defines.
 *
 * Settings: THREADS; BITS, the unsigned type of an element's size; and INFINITY_BITS. */
#pragma once
#include "scalar/types.h"

typedef BITS element;
typedef decltype(element() + 0U) key_bits;

constexpr u32 EVERY_THREAD = 0xffffffff;
constexpr int WARPS = THREADS / 32, KEY_WIDTH = 8 * sizeof(element);
constexpr key_bits LAST_KEY = (element)~0ULL, SIGN_BIT = LAST_KEY ^ LAST_KEY >> 1;

struct key_rows {
    const element *data;
    i64 count, length;
    u64 flip;
};

__device__ __forceinline__ key_bits key_of(key_bits bits, const key_rows &rows) {
#if defined __CUDA_ARCH__ && INFINITY_BITS == 0x7f800000
    /* Sorting is short of integer units. This addition makes -0 into 0 and any NaN 0x7fffffff. */
    bits = bits_of_f32(__fadd_rn(from_bits_f32(bits), 0));
    bits ^= (u32)((i32)bits >> 31) | SIGN_BIT;
#elif INFINITY_BITS != 0
    const key_bits size = bits & ~SIGN_BIT;
    const key_bits number = bits & SIGN_BIT ? SIGN_BIT - size : SIGN_BIT + size;
    bits = size > (key_bits)INFINITY_BITS ? LAST_KEY : number;
#endif
    return bits ^ (key_bits)rows.flip;
}

/* Visits `length` keys in any order, shared among `members` threads, with 16-byte loads. */
template <class Visit>
__device__ __forceinline__ void each_key(const key_rows &rows, const element *first, u32 length,
                                         u32 member, u32 members, Visit visit) {
    constexpr u32 EACH = 16 / sizeof(element), IN_FLIGHT = 4;
    struct alignas(16) pack {
        element at[EACH];
    };
    const u32 head = min((u32)(-(u64)first % 16 / sizeof(element)), length);
    const u32 packs = (length - head) / EACH, loose = length - packs * EACH;
    for (u32 i = member; i < loose; i += members)
        visit(key_of(first[i < head ? i : i + packs * EACH], rows));
    for (u32 i = member; i < packs; i += IN_FLIGHT * members) {
        pack loaded[IN_FLIGHT];
#pragma unroll
        for (u32 n = 0; n < IN_FLIGHT; n++)
            loaded[n] = ((const pack *)(first + head))[min(i + n * members, packs - 1)];
#pragma unroll
        for (u32 n = 0; n < IN_FLIGHT; n++) {
            if (i + n * members < packs) {
#pragma unroll
                for (u32 k = 0; k < EACH; k++)
                    visit(key_of(loaded[n].at[k], rows));
            }
        }
    }
}

/* The sum over the block's earlier threads. Two calls need a barrier between them. */
template <class Count> __device__ __forceinline__ Count sum_before(Count own) {
    __shared__ Count warp_sums[WARPS];
    Count through = own;
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const Count earlier = __shfl_up_sync(EVERY_THREAD, through, distance);
        through += threadIdx.x % 32 >= distance ? earlier : 0;
    }
    if (threadIdx.x % 32 == 31)
        warp_sums[threadIdx.x / 32] = through;
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < WARPS - 1; warp++)
        through += warp < threadIdx.x / 32 ? warp_sums[warp] : 0;
    return through - own;
}

/* In rows of up to THREADS elements, a thread finds its element's place by comparing it with all.
 */
struct short_place {
    i64 row;
    element bits;
    u32 position, rank, nans;
};

/* False for a thread that has no element. Every element of the block's rows has been read. */
__device__ __forceinline__ bool short_place_of(short_place &place, const key_rows &rows) {
    __shared__ key_bits keys[THREADS];
    const u32 length = (u32)rows.length, rows_each = THREADS / length, row = threadIdx.x / length;
    place = {(i64)blockIdx.x * rows_each + row, 0, threadIdx.x - row * length, 0, 0};
    const bool exists = row < rows_each && place.row < rows.count;
    if (exists)
        place.bits = rows.data[place.row * length + place.position];
    const key_bits own = keys[threadIdx.x] = key_of(place.bits, rows);
    __syncthreads();
    for (u32 i = 0; exists && i < length; i++) {
        const key_bits other = keys[row * length + i];
        place.rank += i < place.position ? other <= own : other < own;
        place.nans += other == LAST_KEY;
    }
    return exists;
}
