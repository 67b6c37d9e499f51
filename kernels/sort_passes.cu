/* A radix pass over rows of several tiles. sort_count counts each tile's digits, the host has the
 * counts summed, and sort_move sorts each tile on the chip so that it leaves in runs.
 *
 * Settings: ITEMS; BLOCKS, how many should share a multiprocessor; POSITIONS; and PLACE, the type
 * of a position within a row. */
#include "occupancy.cuh"
#include "radix.cuh"

typedef PLACE place_t;

struct pass_arguments {
    key_rows rows;
    const place_t *from_positions; /* NULL in the first pass */
    element *to_values;
    void *to_positions;
    place_t *counts; /* by row, digit and tile */
    i64 tiles, origin;
    i64 kept, stride; /* as in a sort_pass of src/core/keys.h */
    int shift;
};

struct tile_place {
    i64 row_start;
    place_t start;
    u32 filled;
    i64 count_index; /* of this thread's digit */
};

__device__ __forceinline__ tile_place tile_place_of(const pass_arguments &a, u32 block) {
    const i64 row = block / (u32)a.tiles, tile = block % (u32)a.tiles;
    return {row * a.rows.length, (place_t)(tile * TILE),
            (u32)min(a.rows.length - tile * TILE, (i64)TILE),
            (row * DIGITS + threadIdx.x) * a.tiles + tile};
}

extern "C" __global__ void __launch_bounds__(THREADS) sort_count(const pass_arguments a) {
    __shared__ u32 counts[DIGITS];
    const tile_place tile = tile_place_of(a, blockIdx.x);
    if (threadIdx.x < DIGITS)
        counts[threadIdx.x] = 0;
    __syncthreads();
    each_key(a.rows, a.rows.data + tile.row_start + tile.start, tile.filled, threadIdx.x, THREADS,
             [&](key_bits key) { atomicAdd(&counts[digit_of(key, a.shift)], 1U); });
    __syncthreads();
    if (threadIdx.x < DIGITS)
        a.counts[tile.count_index] = counts[threadIdx.x];
}

struct move_stage {
    union {
        element values[TILE];
        place_t positions[POSITIONS ? TILE : 1];
    };
    place_t offsets[DIGITS]; /* from a slot to its place in the row */
};

template <bool FULL>
__device__ __forceinline__ void move_positions(move_stage &stage, const pass_arguments &a,
                                               const tile_place &tile, const u32 (&slots)[ITEMS],
                                               const place_t (&targets)[ITEMS]) {
    __syncthreads();
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        const place_t at = tile.start + (FULL ? slot_of(n) : min(slot_of(n), tile.filled - 1));
        stage.positions[slots[n]] = a.from_positions ? a.from_positions[tile.row_start + at] : at;
    }
    __syncthreads();
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        const u32 slot = n * THREADS + threadIdx.x;
        if (!FULL && slot >= tile.filled)
            break;
        const i64 target = tile.row_start + targets[n];
        if (!a.kept)
            ((place_t *)a.to_positions)[target] = stage.positions[slot];
        else if (sizeof(element) > 2)
            ((i64 *)a.to_positions)[target] = a.origin + stage.positions[slot];
        else if (target < a.kept)
            ((i64 *)a.to_positions)[target * a.stride] = a.origin + stage.positions[slot];
    }
}

/* Empty slots have the last digit, and so stay last. */
template <bool FULL>
__device__ __forceinline__ void move_tile(move_stage &stage, const pass_arguments &a,
                                          const tile_place &tile) {
    const element *from = a.rows.data + tile.row_start + tile.start;
    element bits[ITEMS];
    u32 slots[ITEMS];
#pragma unroll
    for (int n = 0; n < ITEMS; n++)
        bits[n] = from[FULL ? slot_of(n) : min(slot_of(n), tile.filled - 1)];
    const bool follows = threadIdx.x < DIGITS && (threadIdx.x > 0 || tile.start > 0);
    const place_t before = follows ? a.counts[tile.count_index - 1] : 0;
#pragma unroll
    for (int n = 0; n < ITEMS; n++)
        slots[n] = FULL || slot_of(n) < tile.filled ? digit_of(key_of(bits[n], a.rows), a.shift)
                                                    : DIGITS - 1;
    const u32 first_slot = digits_to_slots(slots);
    if (threadIdx.x < DIGITS)
        stage.offsets[threadIdx.x] = before - first_slot;
#pragma unroll
    for (int n = 0; n < ITEMS; n++)
        stage.values[slots[n]] = bits[n];
    __syncthreads();

    element *to = a.to_values ? a.to_values + tile.row_start : nullptr;
    place_t targets[ITEMS];
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        const u32 slot = n * THREADS + threadIdx.x;
        const element value = stage.values[slot];
        targets[n] = stage.offsets[digit_of(key_of(value, a.rows), a.shift)] + slot;
        if ((FULL || slot < tile.filled) && (!POSITIONS || to))
            to[targets[n]] = value;
    }
    if (POSITIONS)
        move_positions<FULL>(stage, a, tile, slots, targets);
}

/* Beside the stage, the ranking has 16 bits for each warp and digit. */
constexpr int RESIDENT = blocks_that_fit(BLOCKS, THREADS, sizeof(move_stage) + WARPS * DIGITS * 2);

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT) sort_move(const pass_arguments a) {
    __shared__ move_stage stage;
    /* Backwards, since the tiles that were counted last are still in the cache. */
    const tile_place tile = tile_place_of(a, gridDim.x - 1 - blockIdx.x);
    if (tile.filled == TILE)
        move_tile<true>(stage, a, tile);
    else
        move_tile<false>(stage, a, tile);
}
