/* Matrix products of integers. A block makes a square tile of the result, and each thread EACH x
 * EACH of its sums, in runs of 4 so that it reads shared memory 16 bytes at a time.
 *
 * Settings: TYPE; SUM, u32 or u64, in which sums wrap; LOGICAL, for bool; and EACH. */
#include "scalar/types.h"

#define PASTED(a, b) a##b
#define ELEMENT(type) PASTED(element_, type)
typedef ELEMENT(TYPE) element;

constexpr int SIDE = 16, THREADS = SIDE * SIDE, TILE = SIDE * EACH, DEPTH = 16;
constexpr int FETCHED = TILE * DEPTH / THREADS;

/* A line is a row of the left factor, or a column of the right one. */
struct factor {
    const element *data;
    i64 lines, matrix_stride, line_stride, inner_stride;
};

struct product_arguments {
    factor a, b;
    element *output;
    i64 inner;
};

struct alignas(16) run {
    SUM at[4];
};

/* The extra run keeps threads that write down a column in different banks. */
typedef run panel[DEPTH][TILE / 4 + 1];

/* A thread's share of each panel of a factor. Neighbours read along whichever axis is packed. */
struct fetcher {
    const element *next;
    i64 apart, onward;
    int line, depth, line_step, depth_step, lines_left;
    SUM held[FETCHED];

    __device__ __forceinline__ fetcher(const factor &x, u32 matrix, i64 first_line) {
        const bool inward = x.inner_stride == 1;
        line = inward ? threadIdx.x / DEPTH : threadIdx.x % TILE;
        depth = inward ? threadIdx.x % DEPTH : threadIdx.x / TILE;
        line_step = inward ? THREADS / DEPTH : 0;
        depth_step = inward ? 0 : THREADS / TILE;
        lines_left = (int)min(x.lines - first_line, (i64)TILE) - line;
        next = x.data + matrix * x.matrix_stride + (first_line + line) * x.line_stride +
               depth * x.inner_stride;
        apart = line_step * x.line_stride + depth_step * x.inner_stride;
        onward = DEPTH * x.inner_stride;
    }

    __device__ __forceinline__ void fetch(i64 inner_left) {
        const int depth_left = (int)min(inner_left, (i64)DEPTH) - depth;
        const element *place = next;
#pragma unroll
        for (int n = 0; n < FETCHED; n++, place += apart) {
            const element value =
                n * line_step < lines_left && n * depth_step < depth_left ? *place : 0;
            held[n] = LOGICAL ? value != 0 : (SUM)value;
        }
        next += onward;
    }

    __device__ __forceinline__ void put(panel &to) const {
        SUM *place = (SUM *)to[depth] + line;
        const int step = line_step + depth_step * (TILE + 4);
#pragma unroll
        for (int n = 0; n < FETCHED; n++)
            place[n * step] = held[n];
    }
};

__device__ __forceinline__ void panels_multiply(SUM (&sums)[EACH][EACH], const panel &a,
                                                const panel &b, int y, int x) {
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
        run left[EACH / 4], right[EACH / 4];
#pragma unroll
        for (int n = 0; n < EACH / 4; n++) {
            left[n] = a[k][n * SIDE + y];
            right[n] = b[k][n * SIDE + x];
        }
#pragma unroll
        for (int i = 0; i < EACH; i++)
#pragma unroll
            for (int j = 0; j < EACH; j++) {
                const SUM p = left[i / 4].at[i % 4], q = right[j / 4].at[j % 4];
                sums[i][j] = LOGICAL ? sums[i][j] | (p & q) : sums[i][j] + p * q;
            }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 2) product(const product_arguments work) {
    __shared__ panel a_panel, b_panel;
    const u32 across = (u32)((work.b.lines + TILE - 1) / TILE),
              down = (u32)((work.a.lines + TILE - 1) / TILE);
    const u32 matrix = blockIdx.x / (across * down), tile = blockIdx.x % (across * down);
    const i64 top = (i64)(tile / across) * TILE, left = (i64)(tile % across) * TILE;
    const int y = threadIdx.x / SIDE, x = threadIdx.x % SIDE;
    fetcher a(work.a, matrix, top), b(work.b, matrix, left);
    SUM sums[EACH][EACH] = {};
    a.fetch(work.inner);
    b.fetch(work.inner);
#pragma unroll 1
    for (i64 remaining = work.inner; remaining > 0; remaining -= DEPTH) {
        a.put(a_panel);
        b.put(b_panel);
        __syncthreads();
        a.fetch(remaining - DEPTH);
        b.fetch(remaining - DEPTH);
        panels_multiply(sums, a_panel, b_panel, y, x);
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        const i64 row = top + (i / 4 * SIDE + y) * 4 + i % 4;
        element *line = work.output + (matrix * work.a.lines + row) * work.b.lines;
#pragma unroll
        for (int j = 0; j < EACH; j++) {
            const i64 column = left + (j / 4 * SIDE + x) * 4 + j % 4;
            if (row < work.a.lines && column < work.b.lines)
                line[column] = (element)sums[i][j];
        }
    }
}
