/* The inner loops. Those in loops/ are compiled once for any processor, and once more for x86-64
 * with AVX2 and FMA. Arithmetic on floats is also compiled for AVX-512, which gives AVX2's bits. */
#ifndef CPU_LOOPS_H
#define CPU_LOOPS_H

#include "cpu/cpu.h"

/* Elements are 1, 2, 4, 8 or 16 bytes. */
enum { SIZE_COUNT = 5, MAX_ELEMENT_BYTES = 16 };

/* Rows of elements in strided memory. The strides count elements. */
typedef struct window {
    int64_t rows, columns, row_stride, column_stride;
} window;

typedef void window_loop(void *to, const void *from, const window *place);
typedef void counter_loop(void *to, int64_t first, const window *place);
/* Replaces each best value and its position with the challenger's, where that wins. */
typedef void contest_loop(void *best, void *best_at, const void *value, const void *value_at,
                          int64_t count);
/* Row i of `out`, which may be `in`, combines rows 2i and 2i + 1. It may go on with further rounds
 * that leave no row over, and gives the rows that it has made. */
typedef int64_t pair_loop(void *out, const void *in, int64_t rows, int64_t width);
/* Whether any value could win against `bar`. If so, the best number among them becomes the bar. */
typedef bool screening_loop(void *bar, const void *values, int64_t count);
/* sums[i] += the sum over q of mask[q] * input[i + q] */
typedef void correlation_loop(void *sums, const void *input, const void *mask, int64_t width,
                              int64_t count);
typedef void key_loop(uint64_t *keys, const void *elements, key_rule rule, int64_t count);

/* These copy bytes, so one serves every type of a size. Offsets are i64s and flags are i32s. */
typedef struct move_loops {
    window_loop *read;  /* from the window to packed elements */
    window_loop *write; /* from packed elements to the window */
    cpu_loop *gather;   /* out[i] = a[b[i]], or 0 for a negative offset */
    cpu_loop *scatter;  /* out[b[i]] = a[i], but for a negative offset */
    /* Packs the flagged elements and gives their number. `to` needs room for all `count`. */
    int64_t (*keep)(void *to, const void *from, const int32_t *flags, int64_t count);
    key_loop *keys; /* NULL for elements of 16 bytes */
} move_loops;

typedef struct type_loops {
    cpu_loop *widen, *narrow; /* to the type's class and back; NULL if it fills its class */
    cpu_loop *scatter_add;    /* out[b[i]] += a[i], with `a` in the class */
} type_loops;

/* A step of a chain. The last subtracts the first step's result from its own operand. */
typedef enum chain_link {
    LINK_NONE,
    LINK_ADD,
    LINK_SUB,
    LINK_MUL,
    LINK_SUB_FROM,
    LINKS
} chain_link;

/* X(operation, arity) for the operations of i32 that also run on bytes. The low bits of a modular
 * one follow from its operands' low bits alone. A bitwise one, and a choice, gives an unsigned byte
 * if its operands are such. */
/* clang-format off */
#define EACH_BITWISE(X) X(bitwise_and, 2) X(bitwise_or, 2) X(bitwise_xor, 2)
#define EACH_MODULAR(X)                                                                            \
    X(add, 2) X(sub, 2) X(mul, 2) X(neg, 1) X(square, 1) X(bitwise_not, 1) EACH_BITWISE(X)
#define EACH_CHOICE(X)                                                                             \
    X(eq, 2) X(ne, 2) X(lt, 2) X(le, 2) X(gt, 2) X(ge, 2) X(maximum, 2) X(minimum, 2) X(clamp, 3)  \
    X(where, 3) X(to_bool, 1) X(logical_not, 1) X(logical_and, 2) X(logical_or, 2) X(logical_xor, 2)
/* clang-format on */

typedef struct loop_table {
    move_loops moves[SIZE_COUNT];
    type_loops types[DTYPE_COUNT];
    counter_loop *counters[CLASS_COUNT];
    /* By whether the largest wins, and whether positions are i64s. */
    contest_loop *contests[CLASS_COUNT][2][2];
    pair_loop *pairs[CLASS_COUNT][2]; /* by whether they multiply */
    pair_loop *unbounded_pairs[CLASS_COUNT];
    bool (*all_finite[CLASS_COUNT])(const void *values, int64_t count);
    screening_loop *screenings[CLASS_COUNT][2];
    correlation_loop *correlations[CLASS_COUNT];
    cpu_loop *chains[CLASS_COUNT][LINKS][LINKS]; /* second(first(a, b), c), or NULL */
    cpu_loop *bytes[OP_COUNT];
    int64_t (*count_flags)(const int32_t *flags, int64_t count);
} loop_table;

typedef cpu_loop *operation_table[OP_COUNT][CLASS_COUNT];

extern const operation_table portable_operations, avx2_operations, avx512_operations;
extern const loop_table portable_loops, avx2_loops;

/* The table for this processor. */
const loop_table *cpu_loops(void);
const move_loops *cpu_moves(int64_t element_bytes);

static inline int64_t class_size(value_class which) { return dtype_size(class_rows[which].dtype); }

#endif
