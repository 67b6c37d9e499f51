/* A scan along the innermost axis, in one pass.
 *
 * The tiles of a long row learn what came before them from a tree with 32 branches, whose nodes are
 * published by the last tile under each. A tile combines the earlier siblings of its ancestors, so
 * the order is the same on every run, sums are pairwise, and there is no chain of waits. A block
 * takes the next tile when it starts, so those that it waits for have started too.
 *
 * Settings: BLOCKS, how many should share a multiprocessor. */
#include "occupancy.cuh"
#include "rows.cuh"
#include "scan.cuh"

constexpr int WORDS = sizeof(running) / 4, MAX_LEVELS = 7;

/* Each word comes with a flag in the same access, so no fence is needed. They start as 0. */
struct tree_node {
    u64 words[WORDS];
};

struct scan_arguments {
    row_layout layout;
    u64 identity[2];
    tree_node *tree; /* 2 * tiles for each row; and if GUARDED, as many again for shrunken sums */
    u32 *started;    /* blocks, if there is a tree */
    int levels;
};

template <class Shuffle>
__device__ __forceinline__ running shuffled(running value, Shuffle shuffle) {
    u32 words[WORDS];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int w = 0; w < WORDS; w++)
        words[w] = shuffle(words[w]);
    memcpy(&value, words, sizeof value);
    return value;
}

__device__ __forceinline__ running from_earlier(const running &value, int distance) {
    return shuffled(value, [=](u32 word) { return __shfl_up_sync(EVERY_THREAD, word, distance); });
}

__device__ __forceinline__ running from_thread(const running &value, int thread) {
    return shuffled(value, [=](u32 word) { return __shfl_sync(EVERY_THREAD, word, thread); });
}

/* Inclusive, over runs of threads in which this one is number `member`. */
__device__ __forceinline__ running warp_scan(running value, int member) {
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const running earlier = from_earlier(value, distance);
        if (member >= distance)
            value = combine(earlier, value);
    }
    return value;
}

__device__ __forceinline__ void node_publish(volatile tree_node *node, const running &value) {
    u32 words[WORDS];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int w = 0; w < WORDS; w++)
        node->words[w] = 1ULL << 32 | words[w];
}

__device__ __forceinline__ running node_await(const volatile tree_node *node) {
    u32 words[WORDS];
    for (u32 ready = 0; !ready;) {
        ready = 1;
#pragma unroll
        for (int w = 0; w < WORDS; w++) {
            const u64 flagged = node->words[w];
            words[w] = (u32)flagged;
            ready &= (u32)(flagged >> 32);
        }
    }
    running value;
    memcpy(&value, words, sizeof value);
    return value;
}

/* The fold of the row's tiles before this one, whose own warps have these totals. A tile that
 * publishes a sum which has failed runs again, and then publishes it shrunken in the second tree.
 */
__device__ __forceinline__ running look_back(const scan_arguments &a, u32 row, u32 tile,
                                             const running *warp_totals, bool again, bool &fails) {
    __shared__ running siblings[MAX_LEVELS];
    const running identity = identity_from(a.identity);
    const i64 nodes = 2 * a.layout.tiles;
    const auto ancestor = [&](int level) {
        return a.tree + (row + 1) * nodes - (nodes >> level) + (tile >> 5 * level);
    };
    const auto branch = [&](int level) { return (int)(tile >> 5 * level & 31); };
    const int thread = threadIdx.x & 31;
    const i64 second_tree = again ? a.layout.rows * nodes : 0;
    const auto publish = [&](int level, const running &total) {
        node_publish(ancestor(level) + second_tree, total);
        fails |= has_failed(total);
    };

    running under = identity;
    if (threadIdx.x == 0) {
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            under = combine(under, warp_totals[warp]);
        publish(0, under);
    }
    for (int level = threadIdx.x / 32; level < a.levels; level += WARPS) {
        const int count = branch(level);
        running sibling = identity;
        if (thread < count) {
            const tree_node *node = ancestor(level) - count + thread;
            sibling = node_await(node);
            if (again)
                sibling = has_failed(sibling) ? node_await(node + second_tree)
                                              : shrunken_if(true, sibling);
        }
        sibling = from_thread(warp_scan(sibling, thread), max(count - 1, 0));
        if (thread == 0)
            siblings[level] = sibling;
        /* Many running tiles wait for this node, so it must not wait for the levels above. */
        if (threadIdx.x == 0 && level == 0 && count == 31)
            publish(1, under = combine(sibling, under));
    }
    __syncthreads();
    if (threadIdx.x == 0 && branch(0) == 31)
        for (int level = 1; level + 1 < a.levels && branch(level) == 31; level++)
            publish(level + 1, under = combine(siblings[level], under));

    running before = identity;
#pragma unroll 1
    for (int level = 0; level < a.levels; level++)
        if (branch(level) > 0)
            before = combine(siblings[level], before);
    return before;
}

/* Scans the warp's items, which follow `total`, and gives the new total. Whatever lies past a row's
 * end comes after all that counts. */
__device__ __forceinline__ running scan_items(lane_results (&items)[ITEMS], const row_place &place,
                                              running total, bool again) {
    const int member = place.member & 31, last = (threadIdx.x & 31) | (place.width - 1);
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        lane_set(items[n], 0, shrunken_if(again, lane_get(items[n], 0)));
#pragma unroll
        for (int k = 1; k < LANES; k++)
            lane_set(items[n], k,
                     combine(lane_get(items[n], k - 1), shrunken_if(again, lane_get(items[n], k))));
        const running through = combine(total, warp_scan(lane_get(items[n], LANES - 1), member));
        const running earlier = from_earlier(through, 1);
        lane_follow(items[n], member > 0 ? earlier : total);
        total = from_thread(through, last);
    }
    return total;
}

/* Blocks spend most of their time waiting, so the speed follows how much the chip holds meanwhile.
 * All rounds but the last wait in shared memory, where each thread has places of its own. */
template <class Value>
__device__ __forceinline__ void park(Value (&lane)[LANES], lane_of<Value> &place, bool leaving) {
    if (leaving)
        aligned_read(lane, &place);
    else
        aligned_write(&place, lane);
}

__device__ __forceinline__ void round_park(lane_results (&items)[ITEMS], int round, bool leaving) {
#if ROUNDS > 1
    __shared__ lane_of<result0_t> values[ROUNDS - 1][ITEMS][THREADS];
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        park(items[n].first, values[round][n][threadIdx.x], leaving);
#if POSITIONS
        __shared__ lane_of<position_t> positions[ROUNDS - 1][ITEMS][THREADS];
        position_t own[LANES];
#pragma unroll
        for (int k = 0; k < LANES; k++)
            own[k] = (position_t)items[n].second[k];
        park(own, positions[round][n][threadIdx.x], leaving);
#pragma unroll
        for (int k = 0; k < LANES; k++)
            items[n].second[k] = own[k];
#endif
    }
#endif
}

__device__ __forceinline__ u32 turn_take(const scan_arguments &a) {
    __shared__ u32 turn;
    if (a.levels == 0)
        return blockIdx.x;
    if (threadIdx.x == 0)
        turn = atomicAdd(a.started, 1U);
    __syncthreads();
    /* This tells the compiler that a warp shares it, which spares a register in each thread. */
    return __shfl_sync(EVERY_THREAD, turn, 0);
}

constexpr int PARKED_BYTES =
    (ROUNDS - 1) * ITEMS * THREADS * LANES * (sizeof(result0_t) + POSITIONS);
constexpr int RESIDENT = blocks_that_fit(BLOCKS, THREADS, PARKED_BYTES);

/* Gives whether any of the thread's sums has failed. */
__device__ __forceinline__ bool tile_scan(const task_arguments &t, const scan_arguments &a,
                                          u32 turn, bool again) {
    __shared__ running warp_totals[WARPS];
    const u32 block = turn / (u32)a.layout.tiles, tile = turn % (u32)a.layout.tiles;
    const row_place place = row_place_of(t, a.layout, block);
    running start = identity_from(a.identity), total = start;
    lane_results items[ITEMS];
#pragma unroll 1
    for (int round = 0; round < ROUNDS; round++) {
        tile_load(items, t, place, tile, round);
        total = scan_items(items, place, total, again);
        if (round < ROUNDS - 1)
            round_park(items, round, false);
    }

    bool fails = false;
    if (place.group > 32) {
        const int warp = threadIdx.x / 32;
        if (threadIdx.x % 32 == 0)
            warp_totals[warp] = total;
        __syncthreads();
#pragma unroll 1
        for (int earlier = warp - place.member / 32; earlier < warp; earlier++)
            start = combine(start, warp_totals[earlier]);
        if (a.levels > 0)
            start = combine(look_back(a, block, tile, warp_totals, again, fails), start);
    }
#pragma unroll 1
    for (int round = ROUNDS - 1; round >= 0; round--) {
        if (round < ROUNDS - 1)
            round_park(items, round, true);
#pragma unroll
        for (int n = 0; n < ITEMS; n++) {
            lane_follow(items[n], start);
            position p;
            const int length = item_locate(p, t, place, tile, round * ITEMS + n);
            fails |= lane_write(items[n], t, p, place.exists ? length : 0, again);
        }
    }
    return fails;
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    scan_rows(const task_arguments t, const scan_arguments a) {
    await_earlier_work();
    const u32 turn = turn_take(a);
    /* A loop would compile sooner, but slow the first run by 3%. */
    const bool fails = tile_scan(t, a, turn, false);
    if constexpr (GUARDED)
        if (__builtin_expect(__syncthreads_or(fails), 0))
            tile_scan(t, a, turn, true);
}
