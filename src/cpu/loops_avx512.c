/* The loops that arithmetic limits, rather than memory. The build gives this file AVX-512's flags.
 */
#include "cpu/loops.h"

#ifdef CUDAVEC_WITH_AVX
#include "cpu/loops/elementary.h"

#define IS_WANTED(op, rule, class)                                                     \
    ((1 << (class) & CLASSES_FLOAT) &&                                                 \
     ((rule) == RULE_FUNCTION || (op) == OP_add || (op) == OP_sub || (op) == OP_mul || \
      (op) == OP_pow || (op) == OP_random_uniform))
#define OPERATION_TABLE avx512_operations
#include "cpu/loops/operations.h"
#endif
