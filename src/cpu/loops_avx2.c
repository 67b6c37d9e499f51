/* The loops again. The build gives this file the flags for AVX2 and FMA. */
#include "cpu/loops.h"

#ifdef CUDAVEC_WITH_AVX2
/* A loop vectorises only if everything that it calls is inlined. */
#define SCALAR static inline __attribute__((always_inline))
#include "cpu/loops/elementary.h"

#define LOOP_TABLE avx2_loops
#include "cpu/loops/table.h"
#endif
