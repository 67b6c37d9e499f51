/* The loops again. The build gives this file the flags for AVX2, FMA and F16C, which came before
 * both. */
#include "cpu/loops.h"

#ifdef CUDAVEC_WITH_AVX
#include "cpu/loops/elementary.h"

#define OPERATION_TABLE avx2_operations
#define LOOP_TABLE avx2_loops
#include "cpu/loops/table.h"
#endif
