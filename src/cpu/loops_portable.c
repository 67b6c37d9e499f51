/* The loops for any processor, and the choice between the tables. */
#define LOOP_TABLE portable_loops
#include "cpu/loops/table.h"

const loop_table *cpu_loops(void) {
#ifdef CUDAVEC_WITH_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &avx2_loops;
#endif
    return &portable_loops;
}

cpu_loop *cpu_loop_of(operation op, value_class runs_in) {
    cpu_loop *fastest = cpu_loops()->operations[op][runs_in];
    return fastest ? fastest : portable_loops.operations[op][runs_in];
}

const move_loops *cpu_moves(int64_t element_bytes) {
    int index = 0;
    while (element_bytes >>= 1)
        index++;
    return &cpu_loops()->moves[index];
}
