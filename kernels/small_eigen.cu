/* Symmetric eigenproblems of SIZE 2 or 3, a thread each. DOUBLES is 1 for float64 arrays. */
#include "scalar/types.h"

/* As in src/core/factorisation.h. */
struct small_eigen {
    const void *entries[6];
    void *values[3];
    void *vectors[3][3];
    i64 count, entry_step, value_step, vector_step;
    f64 negligible;
    i32 size, dtype;
};

#include "small_eigen.h"

extern "C" __global__ void small_eigen_each(const small_eigen work) {
    const i64 k = (i64)blockIdx.x * blockDim.x + threadIdx.x;
    if (k < work.count)
        small_eigen_solve(&work, k, SIZE, DOUBLES);
}
