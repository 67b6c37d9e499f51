/* Defines every loop, and their tables under the names OPERATION_TABLE and LOOP_TABLE. */
#include "cpu/loops/bytes.h"
#include "cpu/loops/chains.h"
#include "cpu/loops/keys.h"
#include "cpu/loops/moves.h"
#include "cpu/loops/operations.h"
#include "cpu/loops/values.h"

/* Eight vectors of sums hide the latency of two multiply-add units. */
enum { CORRELATION_BYTES = 256 };

#define T f32
#define OWN(name) name##_f32
#include "cpu/loops/correlation.h"
#define T f64
#define OWN(name) name##_f64
#include "cpu/loops/correlation.h"
#define T c64
#define OWN(name) name##_c64
#include "cpu/loops/correlation.h"
#define T c128
#define OWN(name) name##_c128
#include "cpu/loops/correlation.h"

#define BY_CLASS(class, prefix) [CLASS_##class] = prefix##_##class,
#define MOVES(size, keys) \
    { read_##size, write_##size, gather_##size, scatter_##size, keep_##size, keys }
#define NARROW_TYPE(TYPE, type, ...) [CV_##TYPE] = {widen_##type, narrow_##type, NULL},
#define FULL_TYPE(TYPE, type, ...) [CV_##TYPE] = {NULL, NULL, scatter_add_##type},
#define CONTESTS(class, prefix)                                                \
    [CLASS_##class] = {{prefix##_lt_##class##_i32, prefix##_lt_##class##_i64}, \
                       {prefix##_gt_##class##_i32, prefix##_gt_##class##_i64}},

#define PAIRS(class, prefix) \
    [CLASS_##class] = {prefix##_add_##class, prefix##_mul_significands_##class},
#define SCREENINGS(class, prefix) [CLASS_##class] = {prefix##_lt_##class, prefix##_gt_##class},

const loop_table LOOP_TABLE = {
    .moves = {MOVES(1, keys_1), MOVES(2, keys_2), MOVES(4, keys_4), MOVES(8, keys_8),
              MOVES(16, NULL)},
    .types = {[CV_BOOL] = {widen_bool, narrow_bool, scatter_add_bool},
              EACH_NARROW_TYPE(NARROW_TYPE) EACH_FULL_TYPE(FULL_TYPE)},
    .counters = {[CLASS_i32] = count_32_bits, [CLASS_i64] = count_64_bits},
    .contests = {EACH_REAL(CONTESTS, contest)},
    .pairs = {EACH_FLOAT(PAIRS, pairs) EACH_COMPLEX(PAIRS, pairs)},
    .unbounded_pairs =
        {[CLASS_f32] = pairs_add_unbounded_c64, [CLASS_f64] = pairs_add_unbounded_c128},
    .all_finite = {EACH_FLOAT(BY_CLASS, all_finite) EACH_COMPLEX(BY_CLASS, all_finite)},
    .screenings = {EACH_REAL(SCREENINGS, screen)},
    .correlations = {EACH_FLOAT(BY_CLASS, correlate) EACH_COMPLEX(BY_CLASS, correlate)},
    .chains = {EACH_CHAIN(CHAIN_ENTRY)},
    .bytes = {EACH_MODULAR(BYTE_ENTRY) EACH_CHOICE(BYTE_ENTRY)},
    .count_flags = count_flags,
};
