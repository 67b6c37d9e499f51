/* The loops, other than operations, that depend on a type or a class. */
#include "cpu/loops/vectors.h"

/* X(TYPE, type, class), for the numbers that are narrower than their class and the rest. */
/* clang-format off */
#define EACH_NARROW_TYPE(X)                                                                        \
    X(INT8, int8, i32) X(INT16, int16, i32) X(UINT8, uint8, i32) X(UINT16, uint16, i32)            \
    X(FLOAT16, float16, f32) X(BFLOAT16, bfloat16, f32)
#define EACH_FULL_TYPE(X)                                                                          \
    X(INT32, int32, i32) X(INT64, int64, i64) X(UINT32, uint32, u32) X(UINT64, uint64, u64)        \
    X(FLOAT32, float32, f32) X(FLOAT64, float64, f64)                                              \
    X(COMPLEX64, complex64, c64) X(COMPLEX128, complex128, c128)
/* clang-format on */

#define CONVERSION_LOOPS(TYPE, type, class)                                   \
    LOOP(widen_##type) {                                                      \
        (void)b, (void)c;                                                     \
        FOR_EACH_FROM (i, widen_start(CV_##TYPE, out, a, count), count)       \
            ((class *)out)[i] = load_##type(((const element_##type *)a)[i]);  \
    }                                                                         \
    LOOP(narrow_##type) {                                                     \
        (void)b, (void)c;                                                     \
        FOR_EACH_FROM (i, narrow_start(CV_##TYPE, out, a, count), count)      \
            ((element_##type *)out)[i] = store_##type(((const class *)a)[i]); \
    }
CONVERSION_LOOPS(BOOL, bool, i32)
EACH_NARROW_TYPE(CONVERSION_LOOPS)

#define SCATTER_LOOP(type, class, add)                                                            \
    LOOP(scatter_add_##type) {                                                                    \
        (void)c;                                                                                  \
        element_##type *sums = out;                                                               \
        const i64 *at = b;                                                                        \
        for (int64_t i = 0; i < count; i++)                                                       \
            if (at[i] >= 0)                                                                       \
                sums[at[i]] =                                                                     \
                    store_##type(add##_##class(load_##type(sums[at[i]]), ((const class *)a)[i])); \
    }
#define SCATTER_ADD_LOOP(TYPE, type, class) SCATTER_LOOP(type, class, add)
SCATTER_LOOP(bool, i32, logical_or)
EACH_FULL_TYPE(SCATTER_ADD_LOOP)

#define COUNTER_LOOP(name, Unsigned)                                                 \
    static void name(void *to, int64_t first, const window *place) {                 \
        const window at = *place;                                                    \
        for (int64_t i = 0; i < at.rows; i++) {                                      \
            Unsigned next = (Unsigned)first + (Unsigned)i * (Unsigned)at.row_stride; \
            UNROLLED for (int64_t j = 0; j < at.columns;                             \
                          j++, next += (Unsigned)at.column_stride) {                 \
                ((Unsigned *)to)[i * at.columns + j] = next;                         \
            }                                                                        \
        }                                                                            \
    }
COUNTER_LOOP(count_32_bits, u32)
COUNTER_LOOP(count_64_bits, u64)

#define PAIRED(class, op, x) op##_##class((x)[0], (x)[1])
#define PAIRED_TWICE(class, op, x) op##_##class(PAIRED(class, op, x), PAIRED(class, op, (x) + 2))
#define PAIR_LOOP(class, op)                                                                      \
    static int64_t pairs_##op##_##class(void *out, const void *in, int64_t rows, int64_t width) { \
        const class *x = in;                                                                      \
        if (width == 1 && rows % 8 == 0) {                                                        \
            FOR_EACH_FROM (i, eights_start(OP_##op, CLASS_##class, out, in, rows / 8), rows / 8)  \
                ((class *)out)[i] = op##_##class(PAIRED_TWICE(class, op, x + 8 * i),              \
                                                 PAIRED_TWICE(class, op, x + 8 * i + 4));         \
            return rows / 8;                                                                      \
        }                                                                                         \
        if (width == 1) {                                                                         \
            FOR_EACH (i, rows / 2)                                                                \
                ((class *)out)[i] = PAIRED(class, op, x + 2 * i);                                 \
            return rows / 2;                                                                      \
        }                                                                                         \
        for (int64_t i = 0; i < rows / 2; i++, x += 2 * width)                                    \
            FOR_EACH (j, width)                                                                   \
                ((class *)out)[i * width + j] = op##_##class(x[j], x[width + j]);                 \
        return rows / 2;                                                                          \
    }
EACH_FLOAT(PAIR_LOOP, add)
EACH_FLOAT(PAIR_LOOP, mul_significands)
EACH_COMPLEX(PAIR_LOOP, add)
EACH_COMPLEX(PAIR_LOOP, mul_significands)
#define add_unbounded_c64 add_unbounded_f32
#define add_unbounded_c128 add_unbounded_f64
EACH_COMPLEX(PAIR_LOOP, add_unbounded)

#define FINITE_LOOP(class, name)                                    \
    static bool name##_##class(const void *values, int64_t count) { \
        i32 all = 1;                                                \
        UNROLLED for (int64_t i = 0; i < count; i++) {              \
            all &= isfinite_##class(((const class *)values)[i]);    \
        }                                                           \
        return all;                                                 \
    }
EACH_FLOAT(FINITE_LOOP, all_finite)
EACH_COMPLEX(FINITE_LOOP, all_finite)

/* A NaN beats any number, and of equals the lowest position wins. */
#define CONTEST_LOOP(class, beats, Position)                                                   \
    static void contest_##beats##_##class##_##Position(                                        \
        void *best, void *best_at, const void *value, const void *value_at, int64_t count) {   \
        FOR_EACH (i, count) {                                                                  \
            const class old = ((class *)best)[i], new = ((const class *)value)[i];             \
            const Position old_at = ((Position *)best_at)[i];                                  \
            const Position new_at = ((const Position *)value_at)[i];                           \
            const i32 gains = beats##_##class(new, old) | (isnan_##class(new) & (old == old)); \
            const i32 ties = (new == old) | (isnan_##class(new) & isnan_##class(old));         \
            const i32 wins = gains | (ties & (new_at < old_at));                               \
            ((class *)best)[i] = wins ? new : old;                                             \
            ((Position *)best_at)[i] = wins ? new_at : old_at;                                 \
        }                                                                                      \
    }
EACH_REAL(CONTEST_LOOP, lt, i32)
EACH_REAL(CONTEST_LOOP, lt, i64)
EACH_REAL(CONTEST_LOOP, gt, i32)
EACH_REAL(CONTEST_LOOP, gt, i64)

/* Any of the values is a sound bar, so the few past the last whole set of lanes are left out. */
#define SCREENING_LOOP(class, beats)                                                            \
    static bool screen_##beats##_##class(void *bar, const void *values, int64_t count) {        \
        enum { LANES = 32 };                                                                    \
        const class *x = values;                                                                \
        class best = *(class *)bar, lanes[LANES];                                               \
        i32 losers = 0;                                                                         \
        UNROLLED for (int64_t i = 0; i < count; i++) { losers += beats##_##class(best, x[i]); } \
        if (losers == count)                                                                    \
            return false;                                                                       \
        for (int k = 0; k < LANES; k++)                                                         \
            lanes[k] = best;                                                                    \
        for (; count >= LANES; count -= LANES, x += LANES)                                      \
            FOR_EACH (k, LANES)                                                                 \
                lanes[k] = beats##_##class(x[k], lanes[k]) ? x[k] : lanes[k];                   \
        for (int k = 0; k < LANES; k++)                                                         \
            best = beats##_##class(lanes[k], best) ? lanes[k] : best;                           \
        *(class *)bar = best;                                                                   \
        return true;                                                                            \
    }
EACH_REAL(SCREENING_LOOP, lt)
EACH_REAL(SCREENING_LOOP, gt)
