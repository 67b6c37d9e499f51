/* The operations that vectorise only with help. Each value is what the scalar function gives. */
#include "cpu/loops/vectors.h"

#include <immintrin.h>

/* ---- Random numbers. Compilers do not find the instruction for a 32 by 32-bit product. ---- */

#ifdef __AVX512F__
typedef u64 words __attribute__((vector_size(64)));
#define WORD_PRODUCTS(a, factor) (words) _mm512_mul_epu32((__m512i)(a), _mm512_set1_epi64(factor))
#else
typedef u64 words __attribute__((vector_size(32)));
#define WORD_PRODUCTS(a, factor) (words) _mm256_mul_epu32((__m256i)(a), _mm256_set1_epi64x(factor))
#endif

enum { WORD_LANES = sizeof(words) / sizeof(u64), BLOCK_BATCH = 128 };

typedef struct block_batch {
    u64 low[BLOCK_BATCH], high[BLOCK_BATCH];
} block_batch;

/* A word is the lower half of its lane. The upper half holds leftovers, which products ignore. */
static void philox_batch(block_batch *blocks, const u64 *counters, const u64 *keys, int64_t count) {
    int64_t i = 0;
    for (; i + WORD_LANES <= count; i += WORD_LANES) {
        words a, key_low, c = {0}, d = {0};
        memcpy(&a, counters + i, sizeof a);
        memcpy(&key_low, keys + i, sizeof key_low);
        words b = a >> 32, key_high = key_low >> 32;
        SCALAR_UNROLL
        for (int step = 0; step < 10; step++) {
            const words first = WORD_PRODUCTS(a, PHILOX_FACTOR_0);
            const words second = WORD_PRODUCTS(c, PHILOX_FACTOR_1);
            a = second >> 32 ^ b ^ key_low;
            c = first >> 32 ^ d ^ key_high;
            b = second;
            d = first;
            key_low += PHILOX_KEY_STEP_0;
            key_high += PHILOX_KEY_STEP_1;
        }
        const words low = b << 32 | (a & UINT32_MAX), high = d << 32 | (c & UINT32_MAX);
        memcpy(blocks->low + i, &low, sizeof low);
        memcpy(blocks->high + i, &high, sizeof high);
    }
    for (; i < count; i++) {
        const philox_block block = philox(counters[i], keys[i]);
        blocks->low[i] = block.low;
        blocks->high[i] = block.high;
    }
}

SPECIALISED void store_random(operation op, value_class runs_in, void *out, int64_t i,
                              philox_block block, u32 position) {
    const bool normal = op == OP_random_normal;
    if (op == OP_random_bits)
        ((u64 *)out)[i] = philox_share(block, position, 8);
    else if (runs_in == CLASS_f32)
        ((f32 *)out)[i] = normal ? normal_of_f32(block, position) : uniform_of_f32(block, position);
    else
        ((f64 *)out)[i] = normal ? normal_of_f64(block, position) : uniform_of_f64(block, position);
}

SPECIALISED void draw(operation op, value_class runs_in, void *out, const u64 *positions,
                      const u64 *firsts, const u64 *keys, int64_t count) {
    block_batch blocks;
    u64 counters[BLOCK_BATCH];
    for (int64_t done = 0; done < count; done += BLOCK_BATCH) {
        const int64_t length = min64(BLOCK_BATCH, count - done);
        FOR_EACH (i, length)
            counters[i] =
                philox_counter(positions[done + i], firsts[done + i], runs_in == CLASS_f32 ? 4 : 8);
        philox_batch(&blocks, counters, keys + done, length);
        FOR_EACH (i, length)
            store_random(op, runs_in, out, done + i, (philox_block){blocks.low[i], blocks.high[i]},
                         (u32)positions[done + i]);
    }
}

/* ---- Circular functions, which vectorise if no angle needs the C library ---- */

#define MODEST_ANGLES(class, unused)                                                  \
    SPECIALISED bool modest_angles_##class(operation op, class out[], const class *x, \
                                           int64_t count) {                           \
        i32 modest = 1;                                                               \
        for (int64_t i = 0; i < count; i++)                                           \
            modest &= is_modest_angle_##class(x[i]);                                  \
        if (modest)                                                                   \
            FOR_EACH (i, count)                                                       \
                out[i] = op == OP_sin   ? modest_sin_##class(x[i])                    \
                         : op == OP_cos ? modest_cos_##class(x[i])                    \
                                        : modest_tan_##class(x[i]);                   \
        return modest;                                                                \
    }
EACH_FLOAT(MODEST_ANGLES, 0)

/* ---- Complex products, which vectorise if no term can overflow ---- */

#define MODEST_PRODUCTS(class, part, limit)                                               \
    SPECIALISED bool modest_products_##class(class out[], const class *a, const class *b, \
                                             int64_t count) {                             \
        i32 large = 0;                                                                    \
        for (int64_t i = 0; i < 2 * count; i++)                                           \
            large |= (i32)(abs_##part(((const part *)a)[i]) > (limit)) |                  \
                     (i32)(abs_##part(((const part *)b)[i]) > (limit));                   \
        if (!large)                                                                       \
            FOR_EACH (i, count)                                                           \
                out[i] = plain_mul_##class(a[i], b[i]);                                   \
        return !large;                                                                    \
    }
MODEST_PRODUCTS(c64, f32, 0x1p63F)
MODEST_PRODUCTS(c128, f64, 0x1p511)

SPECIALISED bool took_products(value_class runs_in, void *out, const void *a, const void *b,
                               int64_t count) {
    return runs_in == CLASS_c64 ? modest_products_c64(out, a, b, count)
                                : runs_in == CLASS_c128 && modest_products_c128(out, a, b, count);
}

/* ---- The rest ---- */

static inline bool rounded_to_halves(f32 *out, const f32 *x, int64_t count) {
    FOR_EACH_FROM (i, halves_round(out, x, count), count)
        out[i] = to_float16_f32(x[i]);
    return true;
}

SPECIALISED bool took_extremes(bool largest, f32 *out, const f32 *a, const f32 *b, int64_t count) {
    FOR_EACH_FROM (i, extremes_start_f32(largest, out, a, b, count), count)
        out[i] = largest ? maximum_f32(a[i], b[i]) : minimum_f32(a[i], b[i]);
    return true;
}

/* Before AVX-512 only the conversion to 32 bits vectorises. */
static inline bool took_modest_integers(i64 *out, const f32 *x, int64_t count) {
    i32 modest = 1;
    for (int64_t i = 0; i < count; i++)
        modest &= abs_f32(x[i]) < 0x1p31F;
    if (modest)
        FOR_EACH (i, count)
            out[i] = (i32)x[i];
    return modest;
}

/* In two loops, since compilers turn the two choices together into branches. */
SPECIALISED bool took_clamps(value_class runs_in, void *out, const void *x, const void *low,
                             const void *high, int64_t count) {
    enum { BATCH = 256 };
    for (int64_t done = 0; done < count; done += BATCH) {
        const int64_t length = min64(BATCH, count - done);
        if (runs_in == CLASS_f32) {
            f32 raised[BATCH];
            took_extremes(true, raised, (const f32 *)x + done, (const f32 *)low + done, length);
            took_extremes(false, (f32 *)out + done, raised, (const f32 *)high + done, length);
        } else {
            f64 raised[BATCH];
            FOR_EACH (i, length)
                raised[i] = maximum_f64(((const f64 *)x)[done + i], ((const f64 *)low)[done + i]);
            FOR_EACH (i, length)
                ((f64 *)out)[done + i] = minimum_f64(raised[i], ((const f64 *)high)[done + i]);
        }
    }
    return true;
}

SPECIALISED bool took_shortcut(operation op, value_class runs_in, void *out, const void *a,
                               const void *b, const void *c, int64_t count) {
    switch (op) {
    case OP_random_bits:
    case OP_random_uniform:
    case OP_random_normal: draw(op, runs_in, out, a, b, c, count); return true;
    case OP_maximum:
    case OP_minimum:
        return runs_in == CLASS_f32 && took_extremes(op == OP_maximum, out, a, b, count);
    case OP_clamp: return CLASSES_FLOAT >> runs_in & 1 && took_clamps(runs_in, out, a, b, c, count);
    case OP_mul: return took_products(runs_in, out, a, b, count);
    case OP_square: return took_products(runs_in, out, a, a, count);
    case OP_to_i64: return runs_in == CLASS_f32 && took_modest_integers(out, a, count);
    case OP_to_float16: return runs_in == CLASS_f32 && rounded_to_halves(out, a, count);
    case OP_fast_sin: return runs_in == CLASS_f32 && modest_angles_f32(OP_sin, out, a, count);
    case OP_fast_cos: return runs_in == CLASS_f32 && modest_angles_f32(OP_cos, out, a, count);
    case OP_sin:
    case OP_cos:
    case OP_tan:
        return runs_in == CLASS_f32 ? modest_angles_f32(op, out, a, count)
                                    : modest_angles_f64(op, out, a, count);
    default: return false;
    }
}
