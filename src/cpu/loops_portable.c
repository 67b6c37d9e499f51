/* The loops for any processor, and the choice between the tables. */
#define OPERATION_TABLE portable_operations
#define LOOP_TABLE portable_loops
#include "cpu/loops/table.h"

#ifdef CUDAVEC_WITH_AVX
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
    return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

const loop_table *cpu_loops(void) { return has_avx2() ? &avx2_loops : &portable_loops; }

cpu_loop *cpu_loop_of(operation op, value_class runs_in) {
    if (has_avx512() && avx512_operations[op][runs_in])
        return avx512_operations[op][runs_in];
    if (has_avx2() && avx2_operations[op][runs_in])
        return avx2_operations[op][runs_in];
    return portable_operations[op][runs_in];
}
#else
const loop_table *cpu_loops(void) { return &portable_loops; }

cpu_loop *cpu_loop_of(operation op, value_class runs_in) {
    return portable_operations[op][runs_in];
}
#endif

const move_loops *cpu_moves(int64_t element_bytes) {
    int index = 0;
    while (element_bytes >>= 1)
        index++;
    return &cpu_loops()->moves[index];
}
