/* Attention and its gradients, with no score in memory. A block keeps 64 rows of one side in shared
 * memory, and the other side's pass through, 64 at a time. For the output and the query's gradient
 * its own rows are queries. For the other two they are keys, so that no sum is shared between
 * blocks, and the bits never vary.
 *
 * Settings: BLOCKS, that should share a multiprocessor; and GIVES, a bit for each part that it
 * writes. */
#include "attention.cuh"
#include "occupancy.cuh"

constexpr bool gives(int part) { return GIVES >> part & 1; }
constexpr bool FORWARD = gives(OUTPUT), OF_KEYS = !FORWARD && !gives(QUERY_GRADIENT);
constexpr bool NEEDS_SLOPES = gives(QUERY_GRADIENT) || gives(KEY_GRADIENT);
/* Two tiles, and then its own rows. A tile has two operands' panels, and for keys then the queries'
 * logarithms and deltas. Panels are aligned to 1 KiB. */
constexpr int ROWS_BYTES = PANELS * PANEL_BYTES, NUMBERS = 2 * ROWS_BYTES;
constexpr int TILE_BYTES = NUMBERS + (OF_KEYS ? 1024 : 0);
constexpr int SHARED_BYTES = 2 * TILE_BYTES + (FORWARD ? 1 : 2) * ROWS_BYTES;

struct place {
    u32 first; /* of the block's rows */
    u32 row;   /* the thread's upper one */
    u32 column;
};

/* ---- A block's own rows ---- */

__device__ __forceinline__ void own_write(const head &h, int part, const sums (&from)[PANELS],
                                          f32 upper_times, f32 lower_times, const place &me,
                                          u32 count) {
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
        const u32 row = me.row + 8 * lower;
        const f32 times = lower ? lower_times : upper_times;
        half_bits *to = h.rows(part) + row * h.step(part);
#pragma unroll
        for (int j = 0; j < 8 * PANELS; j++) {
            const f32 *pair = from[j / 8].at + j % 8 * 4 + 2 * lower;
            pair_write(to, 8 * j + me.column, row < count ? h.a.width : 0,
                       pair_of(pair[0] * times, pair[1] * times));
        }
    }
}

/* Over the four threads that share a row. */
__device__ __forceinline__ f32 row_sum(f32 x) {
    x += __shfl_xor_sync(WHOLE_WARP, x, 1);
    return x + __shfl_xor_sync(WHOLE_WARP, x, 2);
}

__device__ __forceinline__ f32 row_largest(f32 x) {
    x = fmaxf(x, __shfl_xor_sync(WHOLE_WARP, x, 1));
    return fmaxf(x, __shfl_xor_sync(WHOLE_WARP, x, 2));
}

/* ---- Rows on their way to shared memory ---- */

constexpr int PIECES = 8 * PANELS, ROWS_AT_ONCE = TILE_THREADS / PIECES;

/* A thread fetches one piece of some rows of an operand, tile after tile. */
template <int PART> struct stream {
    const half_bits *next;

    __device__ __forceinline__ stream(const head &h, u32 first)
        : next(h.rows(PART) + (first + threadIdx.x / PIECES) * h.step(PART) +
               threadIdx.x % PIECES * 8) {}

    /* `count` rows are left. */
    __device__ __forceinline__ void fetch(char *panels, const head &h, u32 count) {
        const u32 piece = threadIdx.x % PIECES, top = threadIdx.x / PIECES;
        char *to = panels + piece / 8 * PANEL_BYTES + piece_place(top, piece % 8);
#pragma unroll
        for (int row = 0; row < SIDE; row += ROWS_AT_ONCE, to += ROWS_AT_ONCE * 128) {
            const bool exists = top + row < count && 8 * piece < h.a.width;
            if (ALIGNED)
                piece_fetch(to, next, exists);
#pragma unroll
            for (int k = 0; !ALIGNED && k < 4; k++)
                ((u32 *)to)[k] = pair_read(next, 2 * k, exists ? h.a.width - 8 * piece : 0);
            next += ROWS_AT_ONCE * h.step(PART);
        }
    }
};

/* ---- A tile ---- */

/* Own rows times the transposes of the tile's, of the first operand or the second. */
__device__ __forceinline__ void rows_meet(sums &into, const char *own, const char *tile, int side) {
#pragma unroll
    for (int p = side * PANELS; p < (side + 1) * PANELS; p++)
        panels_multiply(into, own + p * PANEL_BYTES, tile + p * PANEL_BYTES, p % PANELS > 0);
}

__device__ __forceinline__ void rows_mix(sums (&into)[PANELS], const factor &weights,
                                         const char *tile, int side) {
#pragma unroll
    for (int p = 0; p < PANELS; p++)
        factor_multiply(into[p], weights, tile + (side * PANELS + p) * PANEL_BYTES);
}

__device__ __forceinline__ void all_pin(sums (&all)[PANELS]) {
#pragma unroll
    for (int p = 0; p < PANELS; p++)
        sums_pin(all[p]);
}

/* Its own rows past the end are never stored, so they may meet anything. */
__device__ __forceinline__ void scores_mask(sums &s, const head &h, const place &me, u32 first) {
    const bool is_diagonal = CAUSAL && first == me.first;
    if (!MASK && !is_diagonal && first + SIDE <= (OF_KEYS ? h.a.queries : h.a.keys))
        return;
    const i64 mask_start = h.start(MASKS);
#pragma unroll
    for (int i = 0; i < 32; i++) {
        const u32 own = me.row + i / 2 % 2 * 8, other = first + i / 4 * 8 + me.column + i % 2;
        s.at[i] = h.score(s.at[i], OF_KEYS ? other : own, OF_KEYS ? own : other, mask_start);
    }
}

/* A row's largest score so far, and the thread's share of its sum of exponentials. */
struct running {
    f32 largest, total;
};

/* Turns scores into exponentials, and brings the earlier sums to the same scale. */
__device__ __forceinline__ void softmax_step(sums &s, sums (&mixed)[PANELS], running (&rows)[2],
                                             f32 rate) {
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
        running &row = rows[lower];
        f32 *own = s.at + 2 * lower, largest = row.largest, total = 0;
#pragma unroll
        for (int j = 0; j < 8; j++)
            largest = fmaxf(largest, fmaxf(own[4 * j], own[4 * j + 1]));
        largest = row_largest(largest);
        const f32 base = largest == -INFINITE ? 0 : largest;
        const f32 shrink = quick_exp2((row.largest - base) * rate);
#pragma unroll
        for (int i = 0; i < 16; i++) {
            f32 &x = own[i / 2 * 4 + i % 2];
            total += x = quick_exp2((x - base) * rate);
        }
        row = {largest, fmaf(row.total, shrink, total)};
#pragma unroll
        for (int i = 0; i < 16 * PANELS; i++)
            mixed[i / 16].at[i % 16 / 2 * 4 + 2 * lower + i % 2] *= shrink;
    }
}

/* Turns scores into chances, and their gradients `d` into those of the scores, but for the scale.
 * The numbers are the logarithm and the delta of each row, or in shared memory of each column. */
__device__ __forceinline__ void chances_find(sums &s, sums &d, const f32 (&own)[2][2],
                                             const f32 *columns, f32 rate) {
#pragma unroll
    for (int i = 0; i < 32; i++) {
        const int column = i / 4 * 8 + i % 2;
        const f32 logarithm = OF_KEYS ? columns[column] : own[0][i / 2 % 2];
        s.at[i] =
            quick_exp2(MASK == 2 ? (s.at[i] - logarithm) * rate : fmaf(s.at[i], rate, -logarithm));
        if (NEEDS_SLOPES)
            d.at[i] = s.at[i] * (d.at[i] - (OF_KEYS ? columns[SIDE + column] : own[1][i / 2 % 2]));
    }
}

/* A delta is the product of a row of the output with its gradient. */
__device__ __forceinline__ void numbers_find(f32 (&numbers)[2][2], const head &h, const place &me,
                                             i64 start) {
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
        const u32 row = me.row + 8 * lower, width = row < h.a.queries ? h.a.width : 0;
        const half_bits *output = h.rows(OUTPUT) + row * h.step(OUTPUT);
        const half_bits *gradient = h.rows(OUTPUT_GRADIENT) + row * h.step(OUTPUT_GRADIENT);
        f32 delta = 0;
#pragma unroll
        for (int j = 0; j < PIECES; j++) {
            const u32 x = pair_read(output, 8 * j + me.column, width),
                      g = pair_read(gradient, 8 * j + me.column, width);
            delta = fmaf(pair_first(x), pair_first(g), fmaf(pair_second(x), pair_second(g), delta));
        }
        numbers[0][lower] = h.a.logarithms[start + row];
        numbers[1][lower] = row_sum(delta);
        if (me.column == 0)
            h.a.deltas[start + row] = numbers[1][lower];
    }
}

/* A row that sees nothing gives 0. With a mask of terms the logarithm is natural, since such scores
 * may be too large to scale. */
__device__ __forceinline__ void output_write(const head &h, const sums (&mixed)[PANELS],
                                             const running (&rows)[2], const place &me, i64 start) {
    f32 times[2];
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
        const f32 total = row_sum(rows[lower].total), largest = rows[lower].largest;
        const bool is_blind = total == 0 || me.row + 8 * lower >= h.a.queries;
        times[lower] = is_blind ? 0 : 1 / total;
        if (h.a.logarithms && me.column == 0)
            h.a.logarithms[start + me.row + 8 * lower] =
                is_blind    ? INFINITE
                : MASK == 2 ? largest + logf(total)
                            : fmaf(largest, h.rate(), log2f(total));
    }
    own_write(h, OUTPUT, mixed, times[0], times[1], me, h.a.queries);
}

extern "C" __global__ void __launch_bounds__(TILE_THREADS,
                                             blocks_that_fit(BLOCKS, TILE_THREADS, SHARED_BYTES))
    attend(const attention_arguments a) {
    extern __shared__ __align__(1024) char tiles[];
    char *own = tiles + 2 * TILE_BYTES;
    const u32 own_count = OF_KEYS ? a.keys : a.queries, other_count = OF_KEYS ? a.queries : a.keys;
    const u32 blocks = (own_count - 1) / SIDE + 1;
    /* A head's blocks are neighbours, for the cache. With CAUSAL the longest start first. */
    const head h = {a, blockIdx.x / blocks};
    const u32 top = (OF_KEYS ? blockIdx.x % blocks : blocks - 1 - blockIdx.x % blocks) * SIDE;
    const place me = {top, top + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4, threadIdx.x % 4 * 2};
    const u32 begin = CAUSAL && OF_KEYS ? top : 0;
    const u32 end = CAUSAL && !OF_KEYS ? min(other_count, top + SIDE) : other_count;
    const i64 start = (i64)h.number * ((a.queries + SIDE - 1) / SIDE * SIDE);

    stream<OF_KEYS ? QUERY : KEY> firsts(h, begin);
    stream<OF_KEYS ? OUTPUT_GRADIENT : VALUE> seconds(h, begin);
    const auto tile_fetch = [&](char *tile, u32 first) {
        firsts.fetch(tile, h, other_count - first);
        seconds.fetch(tile + ROWS_BYTES, h, other_count - first);
        if (OF_KEYS && threadIdx.x < 32)
            piece_fetch(tile + NUMBERS + 16 * threadIdx.x,
                        (threadIdx.x < 16 ? a.logarithms : a.deltas) + start + first +
                            threadIdx.x % 16 * 4,
                        true);
    };
    if (begin < end) {
        stream<OF_KEYS ? KEY : QUERY>(h, top).fetch(own, h, own_count - top);
        if (NEEDS_SLOPES)
            stream<OF_KEYS ? VALUE : OUTPUT_GRADIENT>(h, top).fetch(own + ROWS_BYTES, h,
                                                                    own_count - top);
        tile_fetch(tiles, begin);
    }

    sums mixed[PANELS] = {}, for_values[PANELS] = {};
    running rows[2] = {{-INFINITE, 0}, {-INFINITE, 0}};
    f32 numbers[2][2] = {};
    if (gives(QUERY_GRADIENT))
        numbers_find(numbers, h, me, start);
    const auto results_pin = [&] {
        if (FORWARD || NEEDS_SLOPES)
            all_pin(mixed);
        if (gives(VALUE_GRADIENT))
            all_pin(for_values);
    };

#pragma unroll 1
    for (u32 first = begin, now = 0; first < end; first += SIDE, now ^= 1) {
        const char *tile = tiles + now * TILE_BYTES;
        sums s, d;
        fetches_await();
        products_begin();
        rows_meet(s, own, tile, 0);
        if (NEEDS_SLOPES)
            rows_meet(d, own, tile, 1);
        products_end();
        if (first + SIDE < end)
            tile_fetch(tiles + (now ^ 1) * TILE_BYTES, first + SIDE);
        products_await();
        sums_pin(s);
        if (NEEDS_SLOPES)
            sums_pin(d);
        scores_mask(s, h, me, first);
        if (FORWARD)
            softmax_step(s, mixed, rows, h.rate());
        else
            chances_find(s, d, numbers, (const f32 *)(tile + NUMBERS) + me.column, h.rate());
        const factor chances = factor_of(s), slopes = NEEDS_SLOPES ? factor_of(d) : chances;
        results_pin();
        products_begin();
        if (FORWARD || NEEDS_SLOPES)
            rows_mix(mixed, slopes, tile, FORWARD);
        if (gives(VALUE_GRADIENT))
            rows_mix(for_values, chances, tile, 1);
        products_end();
        products_await();
        results_pin();
    }

    if (FORWARD)
        output_write(h, mixed, rows, me, start);
    if (NEEDS_SLOPES)
        own_write(h, OF_KEYS ? KEY_GRADIENT : QUERY_GRADIENT, mixed, a.scale, a.scale, me,
                  own_count);
    if (gives(VALUE_GRADIENT))
        own_write(h, VALUE_GRADIENT, for_values, 1, 1, me, own_count);
}
