/* Sharing out the rows along a task's last axis. A group of threads, a power of two, holds a tile
 * of one row in registers, ITEMS lanes each. A warp's lanes are neighbours, so that it can scan
 * them.
 *
 * Settings: THREADS, ITEMS, and ROUNDS, for a tile that passes through the registers in that many
 * parts. */
#pragma once
#include "task.cuh"

constexpr u32 EVERY_THREAD = 0xffffffff;
constexpr int WARPS = THREADS / 32;

struct row_layout {
    i64 rows, tiles; /* several tiles only where a group is the whole block */
    int group_bits;
};

struct row_place {
    position start;
    bool exists;      /* a thread past the last row shadows it, and stores nothing */
    int group, width; /* threads in the group, and those of them in this warp */
    int member;
};

__device__ __forceinline__ row_place row_place_of(const task_arguments &t, const row_layout &layout,
                                                  u32 block) {
    row_place place;
    place.group = 1 << layout.group_bits;
    place.width = min(place.group, 32);
    place.member = threadIdx.x & (place.group - 1);
    const index_t row =
        (index_t)block * (THREADS >> layout.group_bits) + (threadIdx.x >> layout.group_bits);
    place.exists = row < (index_t)layout.rows;
    locate<0, DIMS - 1>(t, place.start, place.exists ? row : (index_t)layout.rows - 1);
    place.start.at[DIMS - 1] = 0;
    return place;
}

/* Where an item is, and how many of its elements exist. One past the end has the row's start. */
__device__ __forceinline__ int item_locate(position &p, const task_arguments &t,
                                           const row_place &place, index_t tile, int item) {
    const index_t lane = (tile * place.group + (place.member & ~31)) * (ROUNDS * ITEMS) +
                         item * place.width + (place.member & 31);
    const bool exists = lane < (index_t)t.axes[DIMS - 1].count;
    p = place.start;
    p.at[DIMS - 1] = exists ? lane * LANES : 0;
    return exists ? lane_length(t, p) : 0;
}

__device__ __forceinline__ void tile_load(lane_results (&items)[ITEMS], const task_arguments &t,
                                          const row_place &place, index_t tile, int round = 0) {
    position p[ITEMS];
    lane_inputs in[ITEMS];
#pragma unroll
    for (int n = 0; n < ITEMS; n++)
        item_locate(p[n], t, place, tile, round * ITEMS + n);
    task_load_all(t, in, p);
#pragma unroll
    for (int n = 0; n < ITEMS; n++)
        task_compute(t, in[n], items[n]);
}
