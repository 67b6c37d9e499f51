/* Correlation with a mask, in up to three dimensions after a batch. The settings are
 *
 *   VALUE, VALUE_HEADER    f32, f64, c64 or c128, and the file of its functions
 *   TEAM                   for stencil_direct: how many threads share one sum; or else
 *   RUN                    the outputs that a thread keeps in registers
 *   COLUMNS, BANDS         for stencil_tiles: a block's threads across and down
 *   LAYERED                for stencil_tiles: whether the mask has several planes. Looping over
 *                          them costs registers, in which the tile's addresses are kept
 *   THREADS                for stencil_rows: a block's threads
 *   MASK_ROWS, MASK_COLUMNS  the mask's extents, or 0 for one above CHUNK, which goes in chunks
 *
 * A chunk is never padded with zeros, which would turn an infinity beside it into NaN. */
#include "stencil_rescue.cuh"

#ifdef TEAM

enum { DIRECT_THREADS = 256 };

/* For outputs too narrow to fill a tile. A team is one thread, or the whole block. */
extern "C" __global__ void __launch_bounds__(DIRECT_THREADS)
    stencil_direct(const stencil_arguments s) {
    const i64 index = ((i64)blockIdx.x * DIRECT_THREADS + threadIdx.x) / TEAM;
    i64 volume = index;
    const i64 x = split_off(volume, s.x.output), y = split_off(volume, s.y.output);
    const i64 z = split_off(volume, s.z.output);
    if (volume >= s.batch.output)
        return;

    /* A team spreads along the mask's rows as far as they reach, and then down. */
    const int member = threadIdx.x % TEAM;
    int across = TEAM;
    while (across > 1 && across / 2 >= s.x.mask)
        across /= 2;
    value sum = {};
    for (i64 layer = 0; layer < s.z.mask; layer++) {
        const i64 plane = descend(volume, s.z, z + layer, s.wrap);
        for (i64 p = member / across; p < s.y.mask; p += TEAM / across) {
            const i64 row = descend(plane, s.y, y + p, s.wrap);
            const value *weights = s.mask + (layer * s.y.mask + p) * s.x.mask;
            for (i64 q = member % across; q < s.x.mask; q += across) {
                const i64 offset = descend(row, s.x, x + q, s.wrap);
                multiply_add(sum, weights[q], offset < 0 ? value() : s.input[offset]);
            }
        }
    }

    __shared__ value parts[TEAM];
    for (int half = TEAM / 2; half > 0; half /= 2) {
        if (member >= half && member < 2 * half)
            parts[member] = sum;
        __syncthreads();
        if (member < half)
            sum = OWN(add)(sum, parts[member + half]);
    }
    if (member == 0)
        s.output[index] = sum;
    const auto any_member = [](bool vote) { return TEAM > 1 ? __syncthreads_or(vote) : vote; };
    if (__builtin_expect(any_member(!OWN(isfinite)(sum)), 0) &&
        any_member(finds_large<1>(s, {volume, z, y, x, 1, 1}, member, TEAM)) && member == 0)
        output_rescue(s, index, volume, z, y, x);
}

#else

/* sums[r] += weights[p] * line[(r + p) * STEP] for p < count, which is at most TAPS. Each value
 * comes from shared memory once for up to TAPS products. */
template <int TAPS, int STEP>
__device__ __forceinline__ void slide(value (&sums)[RUN], const value *line, const value *weights,
                                      int count) {
    value window[RUN + TAPS - 1];
#pragma unroll
    for (int r = 0; r < RUN - 1; r++)
        window[r] = line[r * STEP];
#pragma unroll
    for (int p = 0; p < TAPS; p++) {
        if (p >= count)
            break;
        const value weight = weights[p];
        window[RUN - 1 + p] = line[(RUN - 1 + p) * STEP];
#pragma unroll
        for (int r = 0; r < RUN; r++)
            multiply_add(sums[r], weight, window[r + p]);
    }
}

/* Starts a copy to shared memory. From sm_80 on it passes through no register, so a thread can have
 * all of its loads in flight. */
__device__ __forceinline__ void fetch(value *shared, const value *global) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], %2;" ::"r"((u32)__cvta_generic_to_shared(shared)),
        "l"(global), "n"(sizeof(value))
        : "memory");
#else
    *shared = *global;
#endif
}

__device__ __forceinline__ void fetch_or_zero(value *shared, const value *row, i64 at,
                                              bool exists) {
    if (exists)
        fetch(shared, row + at);
    else
        *shared = value();
}

/* Waits for the copies of the whole block. */
__device__ __forceinline__ void fetch_finish() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

__device__ __forceinline__ int at_most(i64 count, int limit) {
    return count < limit ? (int)count : limit;
}

#endif

#ifdef COLUMNS

enum {
    TILE_THREADS = COLUMNS * BANDS,
    ROWS = BANDS * RUN,
    TAPS_DOWN = MASK_ROWS ? MASK_ROWS : CHUNK,
    TAPS_ACROSS = MASK_COLUMNS ? MASK_COLUMNS : CHUNK,
    HEIGHT = ROWS + TAPS_DOWN - 1,
    WIDTH = COLUMNS + TAPS_ACROSS - 1
};

enum { PIECES = (WIDTH + WARP - 1) / WARP, WARPS = TILE_THREADS / WARP };

/* Most tiles lie wholly inside the input, and need no test of a position. */
__device__ __forceinline__ void load_inner_tile(value *tile, const value *corner, i64 stride) {
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    const value *from = corner + warp * stride + lane;
    value *to = tile + warp * WIDTH + lane;
#pragma unroll
    for (int r = 0; r < HEIGHT; r += WARPS, from += WARPS * stride) {
#pragma unroll
        for (int k = 0; k < WIDTH; k += WARP)
            if ((r + WARPS <= HEIGHT || r + warp < HEIGHT) &&
                (k + WARP <= WIDTH || k + lane < WIDTH))
                fetch(to + r * WIDTH + k, from + k);
    }
}

/* Loads the inputs that the outputs from (y, x) on meet with the mask's first element. */
__device__ __forceinline__ void load_tile(const stencil_arguments &s, value *tile, i64 plane, i64 y,
                                          i64 x) {
    const i64 top = y - s.y.origin, left = x - s.x.origin;
    if ((plane | top | left) >= 0 && top + HEIGHT <= s.y.input && left + WIDTH <= s.x.input) {
        load_inner_tile(tile, s.input + (plane * s.y.input + top) * s.x.input + left, s.x.input);
        return;
    }
    const int lane = threadIdx.x % WARP;
    i64 columns[PIECES];
#pragma unroll
    for (int k = 0; k < PIECES; k++)
        columns[k] = descend(0, s.x, x + k * WARP + lane, s.wrap);
#pragma unroll 2
    for (int r = threadIdx.x / WARP; r < HEIGHT; r += WARPS) {
        const i64 row = descend(plane, s.y, y + r, s.wrap);
#pragma unroll
        for (int k = 0; k < PIECES; k++)
            if (k * WARP + lane < WIDTH)
                fetch_or_zero(tile + r * WIDTH + k * WARP + lane, s.input + row * s.x.input,
                              columns[k], (row | columns[k]) >= 0);
    }
}

/* A block makes ROWS x COLUMNS outputs of one plane. A thread has RUN of them, one below the other,
 * so a warp reads neighbours from shared memory and writes neighbours to global memory. */
extern "C" __global__ void __launch_bounds__(TILE_THREADS)
    stencil_tiles(const stencil_arguments s) {
    alignas(16) __shared__ value tile[HEIGHT * WIDTH];
    alignas(16) __shared__ value weights[TAPS_ACROSS][(TAPS_DOWN + 3) / 4 * 4];
    u32 volume = blockIdx.x;
    const i64 x = (i64)split_off(volume, (u32)((s.x.output + COLUMNS - 1) / COLUMNS)) * COLUMNS;
    const i64 y = (i64)split_off(volume, (u32)((s.y.output + ROWS - 1) / ROWS)) * ROWS;
    const i64 z = split_off(volume, (u32)s.z.output);
    const int column = threadIdx.x % COLUMNS, row = threadIdx.x / COLUMNS * RUN;
    const i64 mask_rows = MASK_ROWS ? MASK_ROWS : s.y.mask;
    const i64 mask_columns = MASK_COLUMNS ? MASK_COLUMNS : s.x.mask;

    value sums[RUN] = {};
    for (i64 layer = 0; layer < (LAYERED ? s.z.mask : 1); layer++) {
        const i64 plane = descend(volume, s.z, z + layer, s.wrap);
        for (i64 p = 0; p < mask_rows; p += TAPS_DOWN) {
            for (i64 q = 0; q < mask_columns; q += TAPS_ACROSS) {
                const int down = at_most(mask_rows - p, TAPS_DOWN);
                const int across = at_most(mask_columns - q, TAPS_ACROSS);
                const value *chunk = s.mask + (layer * mask_rows + p) * mask_columns + q;
                __syncthreads();
                load_tile(s, tile, plane, y + p, x + q);
                for (int i = threadIdx.x; i < down * TAPS_ACROSS; i += TILE_THREADS)
                    if (i % TAPS_ACROSS < across)
                        fetch(&weights[i % TAPS_ACROSS][i / TAPS_ACROSS],
                              chunk + i / TAPS_ACROSS * mask_columns + i % TAPS_ACROSS);
                fetch_finish();
#pragma unroll 1
                for (int k = 0; k < across; k++)
                    slide<TAPS_DOWN, WIDTH>(sums, tile + row * WIDTH + column + k, weights[k],
                                            down);
            }
        }
    }

    const int count = x + column < s.x.output ? at_most(s.y.output - y - row, RUN) : 0;
    const i64 first = ((volume * s.z.output + z) * s.y.output + y + row) * s.x.output + x + column;
#pragma unroll
    for (int r = 0; r < RUN; r++)
        if (r < count)
            s.output[first + r * s.x.output] = sums[r];
    const int lane = threadIdx.x % WARP;
    const output_box of_warp = {volume, z, y + row, x + column - lane, RUN, WARP};
    if (__builtin_expect(!__any_sync(0xffffffff, any_failed(sums)), 1) ||
        !__any_sync(0xffffffff, finds_large<3>(s, of_warp, lane, WARP)))
        return;
#pragma unroll 1
    for (int r = 0; r < count; r++)
        output_rescue(s, first + r * s.x.output, volume, z, y + row + r, x + column);
}

#endif

#ifdef THREADS

enum {
    LENGTH = THREADS * RUN,
    TAPS = MASK_COLUMNS ? MASK_COLUMNS : CHUNK,
    /* The taps that one load of the line serves. */
    SPAN = MASK_COLUMNS ? MASK_COLUMNS : 16 * CHUNK,
    LINE = LENGTH + SPAN - 1
};

__device__ __forceinline__ void load_line(const stencil_arguments &s, value *line, i64 row, i64 x) {
    const i64 left = x - s.x.origin;
    if ((row | left) >= 0 && left + LINE <= s.x.input) {
        const value *first = s.input + row * s.x.input + left;
#pragma unroll
        for (int i = 0; i < LINE; i += THREADS)
            if (i + threadIdx.x < LINE)
                fetch(line + i + threadIdx.x, first + i + threadIdx.x);
        return;
    }
#pragma unroll 1
    for (int i = threadIdx.x; i < LINE; i += THREADS) {
        const i64 offset = descend(row, s.x, x + i, s.wrap);
        fetch_or_zero(line + i, s.input, offset, offset >= 0);
    }
}

/* A block makes LENGTH outputs of one row, and a thread RUN neighbours. RUN is odd, so that the
 * threads of a warp meet in no bank of shared memory. */
extern "C" __global__ void __launch_bounds__(THREADS) stencil_rows(const stencil_arguments s) {
    alignas(16) __shared__ value line[LINE];
    alignas(16) __shared__ value weights[SPAN];
    const u32 pieces = (u32)((s.x.output + LENGTH - 1) / LENGTH);
    u32 volume = blockIdx.x;
    const i64 x = (i64)split_off(volume, pieces) * LENGTH;
    const i64 y = split_off(volume, (u32)s.y.output), z = split_off(volume, (u32)s.z.output);
    const i64 mask_columns = MASK_COLUMNS ? MASK_COLUMNS : s.x.mask;

    value sums[RUN] = {};
    for (i64 layer = 0; layer < s.z.mask; layer++) {
        const i64 plane = descend(volume, s.z, z + layer, s.wrap);
        for (i64 p = 0; p < s.y.mask; p++) {
            const i64 row = descend(plane, s.y, y + p, s.wrap);
            for (i64 q = 0; q < mask_columns; q += SPAN) {
                const int count = at_most(mask_columns - q, SPAN);
                load_line(s, line, row, x + q);
                for (int i = threadIdx.x; i < count; i += THREADS)
                    fetch(weights + i, s.mask + (layer * s.y.mask + p) * mask_columns + q + i);
                fetch_finish();
#pragma unroll 1
                for (int k = 0; k < count; k += TAPS)
                    slide<TAPS, 1>(sums, line + threadIdx.x * RUN + k, weights + k, count - k);
                __syncthreads();
            }
        }
    }

#pragma unroll
    for (int r = 0; r < RUN; r++)
        line[threadIdx.x * RUN + r] = sums[r];
    const bool fails = __syncthreads_or(any_failed(sums));
    value *first = s.output + blockIdx.x / pieces * s.x.output + x;
    const int count = at_most(s.x.output - x, LENGTH);
#pragma unroll
    for (int r = 0; r < RUN; r++)
        if (r * THREADS + (int)threadIdx.x < count)
            first[r * THREADS + threadIdx.x] = line[r * THREADS + threadIdx.x];
    if (__builtin_expect(!fails, 1) ||
        !__syncthreads_or(finds_large<1>(s, {volume, z, y, x, 1, count}, threadIdx.x, THREADS)))
        return;
#pragma unroll 1
    for (int k = threadIdx.x; k < count; k += THREADS)
        output_rescue(s, first + k - s.output, volume, z, y, x + k);
}

#endif
