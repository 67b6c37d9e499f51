/* Attention and its gradients, with no score in memory. A group keeps 64 rows of one side in its
 * registers, and the other side's pass through shared memory, 64 at a time. For the output and the
 * query's gradient its own rows are queries. For the other two they are keys, so that no sum is
 * shared between blocks, and the bits never vary.
 *
 * Settings: GROUPS, in a block; STAGES, the tiles in shared memory; BLOCKS, that should share a
 * multiprocessor; and GIVES, a bit for each part that it writes. */
#include "attention.cuh"
#include "occupancy.cuh"

constexpr bool gives(int part) { return GIVES >> part & 1; }
constexpr bool FORWARD = gives(OUTPUT), OF_KEYS = !FORWARD && !gives(QUERY_GRADIENT);
constexpr int THREADS = GROUPS * GROUP_THREADS;
/* Two operands' panels; for keys also the queries' logarithms and deltas. Panels need 1 KiB. */
constexpr int NUMBERS = 2 * PANELS * PANEL_BYTES, STAGE_BYTES = NUMBERS + (OF_KEYS ? 1024 : 0);

struct place {
    u32 first; /* of the group's rows */
    u32 row;   /* the thread's upper one */
    u32 column;
};

/* ---- A group's own rows ---- */

__device__ __forceinline__ void own_read(factor (&into)[PANELS], const head &h, int part,
                                         const place &me, u32 count) {
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
        const u32 row = me.row + 8 * lower;
        const half_bits *from = h.rows(part) + row * h.step(part);
#pragma unroll
        for (int j = 0; j < 8 * PANELS; j++)
            into[j / 8].at[j % 8 * 2 + lower] =
                pair_read(from, 8 * j + me.column, row < count ? h.a.width : 0);
    }
}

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

/* ---- The other side's ---- */

constexpr int PIECES = 8 * PANELS, ROWS_AT_ONCE = THREADS / PIECES;

/* A thread fetches one piece of some rows of two operands, tile after tile. */
struct stream {
    const half_bits *next[2];
    const f32 *numbers;
    i32 rows_left; /* from the thread's first */

    __device__ __forceinline__ stream(const head &h, u32 begin, u32 count, i64 start) {
        const u32 piece = threadIdx.x % PIECES, row = begin + threadIdx.x / PIECES;
#pragma unroll
        for (int side = 0; side < 2; side++)
            next[side] = h.rows(part_of(side)) + row * h.step(part_of(side)) + 8 * piece;
        if (OF_KEYS)
            numbers = (threadIdx.x < 16 ? h.a.logarithms : h.a.deltas) + start + begin +
                      threadIdx.x % 16 * 4;
        rows_left = 8 * piece < h.a.width ? (i32)count - (i32)row : 0;
    }

    __device__ static constexpr int part_of(int side) {
        return OF_KEYS ? (side ? OUTPUT_GRADIENT : QUERY) : (side ? VALUE : KEY);
    }

    __device__ __forceinline__ void fetch(char *stage, const head &h) {
        const u32 piece = threadIdx.x % PIECES;
        char *first =
            stage + piece / 8 * PANEL_BYTES + piece_place(threadIdx.x / PIECES, piece % 8);
#pragma unroll
        for (int i = 0; i < 2 * SIDE / ROWS_AT_ONCE; i++) {
            const int side = i % 2, row = i / 2 * ROWS_AT_ONCE;
            char *to = first + side * PANELS * PANEL_BYTES + row * 128;
            if (ALIGNED)
                piece_fetch(to, next[side], row < rows_left);
#pragma unroll
            for (int k = 0; !ALIGNED && k < 4; k++)
                ((u32 *)to)[k] =
                    pair_read(next[side], 2 * k, row < rows_left ? h.a.width - 8 * piece : 0);
            next[side] += ROWS_AT_ONCE * h.step(part_of(side));
        }
        rows_left -= SIDE;
        if (OF_KEYS && threadIdx.x < 32) {
            piece_fetch(stage + NUMBERS + 16 * threadIdx.x, numbers, true);
            numbers += SIDE;
        }
    }
};

/* ---- A tile ---- */

/* Own rows times the transposes of a side's. */
__device__ __forceinline__ void rows_meet(sums &into, const factor (&own)[PANELS],
                                          const char *stage, int side) {
#pragma unroll
    for (int p = 0; p < PANELS; p++)
        multiply<true>(into, own[p], stage + (side * PANELS + p) * PANEL_BYTES, p > 0);
}

__device__ __forceinline__ void rows_mix(sums (&into)[PANELS], const factor &weights,
                                         const char *stage, int side) {
#pragma unroll
    for (int p = 0; p < PANELS; p++)
        multiply<false>(into[p], weights, stage + (side * PANELS + p) * PANEL_BYTES, true);
}

__device__ __forceinline__ void all_pin(sums (&all)[PANELS]) {
#pragma unroll
    for (int p = 0; p < PANELS; p++)
        sums_pin(all[p]);
}

/* A group's own rows past the end are never stored, so they may meet anything. */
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
#if XFMA
            total += x = quick_exp2(fmaf(x, rate, -base * rate));
#else
            total += x = quick_exp2((x - base) * rate);
#endif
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
        if (!gives(VALUE_GRADIENT) || gives(KEY_GRADIENT))
            d.at[i] = s.at[i] * (d.at[i] - (OF_KEYS ? columns[SIDE + column] : own[1][i / 2 % 2]));
    }
}

/* A delta is the product of a row of the output with its gradient. */
__device__ __forceinline__ void numbers_find(f32 (&numbers)[2][2], const head &h,
                                             const factor (&gradient)[PANELS], const place &me,
                                             i64 start) {
    factor output[PANELS];
    own_read(output, h, OUTPUT, me, h.a.queries);
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
        f32 delta = 0;
#pragma unroll
        for (int j = 0; j < 8 * PANELS; j++) {
            const u32 x = output[j / 8].at[j % 8 * 2 + lower],
                      g = gradient[j / 8].at[j % 8 * 2 + lower];
            delta = fmaf(pair_first(x), pair_first(g), fmaf(pair_second(x), pair_second(g), delta));
        }
        numbers[1][lower] = row_sum(delta);
        if (me.first < h.a.queries) {
            numbers[0][lower] = h.a.logarithms[start + me.row + 8 * lower];
            if (me.column == 0)
                h.a.deltas[start + me.row + 8 * lower] = numbers[1][lower];
        }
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
        if (h.a.logarithms && me.first < h.a.queries && me.column == 0)
            h.a.logarithms[start + me.row + 8 * lower] =
                is_blind    ? INFINITE
                : MASK == 2 ? largest + logf(total)
                            : fmaf(largest, h.rate(), log2f(total));
    }
    own_write(h, OUTPUT, mixed, times[0], times[1], me, h.a.queries);
}

extern "C" __global__ void __launch_bounds__(THREADS,
                                             blocks_that_fit(BLOCKS, THREADS, STAGES *STAGE_BYTES))
    attend(const attention_arguments a) {
    extern __shared__ __align__(1024) char stages[];
    const u32 own_count = OF_KEYS ? a.keys : a.queries, other_count = OF_KEYS ? a.queries : a.keys;
    const u32 blocks = (own_count - 1) / (GROUPS * SIDE) + 1;
    /* A head's blocks are neighbours, for the cache. With CAUSAL the longest start first. */
    const head h = {a, blockIdx.x / blocks};
    const u32 top =
        (OF_KEYS ? blockIdx.x % blocks : blocks - 1 - blockIdx.x % blocks) * GROUPS * SIDE;
    const u32 group = __shfl_sync(WHOLE_WARP, threadIdx.x / GROUP_THREADS, 0);
    const place me = {top + group * SIDE, top + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4,
                      threadIdx.x % 4 * 2};
    const u32 begin = CAUSAL && OF_KEYS ? top : 0;
    const u32 end = CAUSAL && !OF_KEYS ? min(other_count, top + GROUPS * SIDE) : other_count;
    const i64 start = (i64)h.number * ((a.queries + SIDE - 1) / SIDE * SIDE);

    stream others(h, begin, other_count, start);
#pragma unroll
    for (int i = 0; i < STAGES - 1; i++) {
        if (begin + i * SIDE < end)
            others.fetch(stages + i * STAGE_BYTES, h);
        batch_end();
    }

    constexpr bool NEEDS_SCORES_GRADIENT = gives(QUERY_GRADIENT) || gives(KEY_GRADIENT);
    factor own[PANELS], second[PANELS];
    sums mixed[PANELS] = {}, for_values[PANELS] = {};
    running rows[2] = {{-INFINITE, 0}, {-INFINITE, 0}};
    f32 numbers[2][2] = {};
    own_read(own, h, OF_KEYS ? KEY : QUERY, me, own_count);
    if (NEEDS_SCORES_GRADIENT)
        own_read(second, h, OF_KEYS ? VALUE : OUTPUT_GRADIENT, me, own_count);
    if (gives(QUERY_GRADIENT))
        numbers_find(numbers, h, second, me, start);

#pragma unroll 1
    for (u32 first = begin, now = 0; first < end; first += SIDE, now = (now + 1) % STAGES) {
        batches_await<STAGES - 2>();
        if (first + (STAGES - 1) * SIDE < end)
            others.fetch(stages + (now + STAGES - 1) % STAGES * STAGE_BYTES, h);
        batch_end();
        if (me.first >= own_count || (CAUSAL && (OF_KEYS ? first < me.first : first > me.first)))
            continue;
        const char *stage = stages + now * STAGE_BYTES;
        sums s, d;
        products_begin();
        rows_meet(s, own, stage, 0);
        if (NEEDS_SCORES_GRADIENT)
            rows_meet(d, second, stage, 1);
        products_end();
        sums_pin(s);
        if (NEEDS_SCORES_GRADIENT)
            sums_pin(d);
        scores_mask(s, h, me, first);
        if (FORWARD)
            softmax_step(s, mixed, rows, h.rate());
        else
            chances_find(s, d, numbers, (const f32 *)(stage + NUMBERS) + me.column, h.rate());
        const factor chances = factor_of(s),
                     slopes = NEEDS_SCORES_GRADIENT ? factor_of(d) : chances;
        if (FORWARD || NEEDS_SCORES_GRADIENT)
            all_pin(mixed);
        if (gives(VALUE_GRADIENT))
            all_pin(for_values);
        products_begin();
        if (FORWARD || NEEDS_SCORES_GRADIENT)
            rows_mix(mixed, slopes, stage, FORWARD);
        if (gives(VALUE_GRADIENT))
            rows_mix(for_values, chances, stage, 1);
        products_end();
        if (FORWARD || NEEDS_SCORES_GRADIENT)
            all_pin(mixed);
        if (gives(VALUE_GRADIENT))
            all_pin(for_values);
    }

    if (FORWARD)
        output_write(h, mixed, rows, me, start);
    if (NEEDS_SCORES_GRADIENT)
        own_write(h, OF_KEYS ? KEY_GRADIENT : QUERY_GRADIENT, mixed, a.scale, a.scale, me,
                  own_count);
    if (gives(VALUE_GRADIENT))
        own_write(h, VALUE_GRADIENT, for_values, 1, 1, me, own_count);
}
