/* Systems of SIZE equations in the class VALUE. A thread takes one right side of one system. */
#include "scalar/types.h"

/* As in src/core/factorisation.h. */
struct small_solve {
    const void *a, *b;
    void *x;
    i32 *singular;
    i64 count, a_strides[3], b_strides[3];
    i32 size, columns, dtype;
};

#define MOST_EQUATIONS SIZE
#define MOST_SIDES 1
#define T VALUE
#define OWN(name) name
#include "small_solve.h"

extern "C" __global__ void small_solve_each(const small_solve work) {
    const u64 side = (u64)blockIdx.x * blockDim.x + threadIdx.x;
    const i64 k = side / (u32)work.columns;
    if (k < work.count)
        system_solve(&work, k, SIZE, (int)(side - k * work.columns), 1);
}
