/* The starts of loops, in instructions that compilers do not find. Each gives how many elements it
 * has done, with the bits of the plain loop, and that does the rest. */
#ifndef CPU_LOOPS_VECTORS_H
#define CPU_LOOPS_VECTORS_H

#include "cpu/loops/common.h"

#ifdef __AVX2__
#include <immintrin.h>

/* As store_float16() does, it keeps only the sign of a NaN. */
static inline __m128i halves_of(__m256 x) {
    const __m256 payload = _mm256_castsi256_ps(_mm256_set1_epi32(0x3fffff));
    const __m256 quiet = _mm256_castsi256_ps(_mm256_set1_epi32(0x400000));
    const __m256 nan = _mm256_cmp_ps(x, x, _CMP_UNORD_Q);
    x = _mm256_or_ps(_mm256_andnot_ps(_mm256_and_ps(nan, payload), x), _mm256_and_ps(nan, quiet));
    return _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
}

SPECIALISED int64_t widen_start(cv_dtype dtype, void *out, const void *in, int64_t count) {
    int64_t i = 0;
    for (; dtype == CV_FLOAT16 && i + 8 <= count; i += 8)
        _mm256_storeu_ps((f32 *)out + i, _mm256_cvtph_ps(_mm_loadu_si128(
                                             (const __m128i *)((const element_float16 *)in + i))));
    for (; (dtype == CV_UINT8 || dtype == CV_INT8) && i + 8 <= count; i += 8) {
        const __m128i bytes = _mm_loadl_epi64((const __m128i *)((const char *)in + i));
        _mm256_storeu_si256((__m256i *)((i32 *)out + i), dtype == CV_UINT8
                                                             ? _mm256_cvtepu8_epi32(bytes)
                                                             : _mm256_cvtepi8_epi32(bytes));
    }
    return i;
}

SPECIALISED int64_t narrow_start(cv_dtype dtype, void *out, const void *in, int64_t count) {
    int64_t i = 0;
    for (; dtype == CV_FLOAT16 && i + 8 <= count; i += 8)
        _mm_storeu_si128((__m128i *)((element_float16 *)out + i),
                         halves_of(_mm256_loadu_ps((const f32 *)in + i)));
    return i;
}

static inline int64_t halves_round(f32 *out, const f32 *x, int64_t count) {
    int64_t i = 0;
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps(out + i, _mm256_cvtph_ps(halves_of(_mm256_loadu_ps(x + i))));
    return i;
}

/* The instruction gives its second operand for zeros and NaNs, so it is asked both ways round. */
SPECIALISED int64_t extremes_start_f32(bool largest, f32 *out, const f32 *a, const f32 *b,
                                       int64_t count) {
    int64_t i = 0;
    for (; i + 8 <= count; i += 8) {
        const __m256 x = _mm256_loadu_ps(a + i), y = _mm256_loadu_ps(b + i);
        const __m256 nan = _mm256_cmp_ps(y, y, _CMP_UNORD_Q);
        const __m256 either =
            largest ? _mm256_and_ps(_mm256_max_ps(x, y), _mm256_or_ps(_mm256_max_ps(y, x), nan))
                    : _mm256_or_ps(_mm256_min_ps(x, y), _mm256_andnot_ps(nan, _mm256_min_ps(y, x)));
        _mm256_storeu_ps(out + i, _mm256_blendv_ps(either, x, _mm256_cmp_ps(x, x, _CMP_UNORD_Q)));
    }
    return i;
}

/* The sums of the neighbours in a, and then in b, within each half of the vectors. */
static inline __m256 neighbours_f32(__m256 a, __m256 b) {
    return _mm256_add_ps(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xdd));
}

static inline __m256 quarters_f32(const f32 *x) {
    return neighbours_f32(neighbours_f32(_mm256_loadu_ps(x), _mm256_loadu_ps(x + 8)),
                          neighbours_f32(_mm256_loadu_ps(x + 16), _mm256_loadu_ps(x + 24)));
}

/* out[i] is the sum, in pairs, of the eight from x[8 * i] on. */
static inline int64_t eights_add_f32(f32 *out, const f32 *x, int64_t count) {
    int64_t i = 0;
    for (; i + 8 <= count; i += 8, x += 64) {
        const __m256 a = quarters_f32(x), b = quarters_f32(x + 32);
        _mm256_storeu_ps(out + i, _mm256_add_ps(_mm256_permute2f128_ps(a, b, 0x20),
                                                _mm256_permute2f128_ps(a, b, 0x31)));
    }
    return i;
}

/* The sums of the four from x on, and from 8, 16 and 24 elements further. */
static inline __m256d quarters_f64(const f64 *x) {
    const __m256d a = _mm256_hadd_pd(_mm256_loadu_pd(x), _mm256_loadu_pd(x + 8));
    const __m256d b = _mm256_hadd_pd(_mm256_loadu_pd(x + 16), _mm256_loadu_pd(x + 24));
    return _mm256_add_pd(_mm256_permute2f128_pd(a, b, 0x20), _mm256_permute2f128_pd(a, b, 0x31));
}

static inline int64_t eights_add_f64(f64 *out, const f64 *x, int64_t count) {
    int64_t i = 0;
    for (; i + 4 <= count; i += 4, x += 32)
        _mm256_storeu_pd(out + i, _mm256_add_pd(quarters_f64(x), quarters_f64(x + 4)));
    return i;
}

SPECIALISED int64_t eights_start(operation op, value_class runs_in, void *out, const void *in,
                                 int64_t count) {
    if (op == OP_add && runs_in == CLASS_f32)
        return eights_add_f32(out, in, count);
    return op == OP_add && runs_in == CLASS_f64 ? eights_add_f64(out, in, count) : 0;
}
#else
#define widen_start(dtype, out, in, count) 0
#define narrow_start(dtype, out, in, count) 0
#define eights_start(op, runs_in, out, in, count) 0
#endif

#endif
