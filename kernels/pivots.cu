/* LAPACK's row swaps, as one permutation that is applied to each column of a matrix.
 *
 * Settings: THREADS, and TYPE, the type of an element. */
#include "scalar/types.h"

struct pivot_arguments {
    const i32 *pivots; /* counted from 1 */
    i32 *sources;
    const TYPE *from;
    TYPE *to;
    u32 rows, elements;
};

/* Each thread follows a row back through the swaps, to where it began. */
extern "C" __global__ void __launch_bounds__(THREADS) pivots_trace(const pivot_arguments a) {
    const u32 row = blockIdx.x * THREADS + threadIdx.x;
    if (row >= a.rows)
        return;
    i32 source = row;
#pragma unroll 16
    for (i32 step = a.rows - 1; step >= 0; step--) {
        const i32 other = a.pivots[step] - 1;
        source = source == step ? other : source == other ? step : source;
    }
    /* A matrix with NaN may leave pivots that mean nothing. */
    a.sources[row] = (u32)source < a.rows ? source : row;
}

extern "C" __global__ void __launch_bounds__(THREADS) pivots_apply(const pivot_arguments a) {
    const u32 at = blockIdx.x * THREADS + threadIdx.x, row = at % a.rows;
    if (at < a.elements)
        a.to[at] = a.from[at - row + a.sources[row]];
}
