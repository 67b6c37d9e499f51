/* A masked maximum in which a NaN wins from the first place that takes part, and is skipped in any
 * other. That takes two folds, which travel as the bits of one c128 so that one pass serves both.
 *
 *   re  the value's rank, and then its position inverted: the greatest is the first maximum
 *   im  the position inverted, then 1 and whether it is NaN: the greatest is the first that takes
 * part
 *
 * Both are 0 for an element that takes no part. */
#ifndef SCALAR_CONTEST_H
#define SCALAR_CONTEST_H

#include "scalar/types.h"

SCALAR c128 contender_f32(f32 x, u32 position, i32 takes_part) {
    /* The addition makes -0 into 0. */
    const u32 bits = bits_of_f32(x + 0), early = ~position;
    const u32 rank = x != x ? 0 : bits ^ ((0 - (bits >> 31)) | 0x80000000);
    const u64 best = (u64)rank << 32 | early, first = (u64)(2 | (x != x)) | (u64)early << 32;
    return make_c128(from_bits_f64(takes_part ? best : 0), from_bits_f64(takes_part ? first : 0));
}

SCALAR f64 greater_bits(f64 a, f64 b) {
    return from_bits_f64(bits_of_f64(a) > bits_of_f64(b) ? bits_of_f64(a) : bits_of_f64(b));
}

SCALAR c128 contest_c128(c128 a, c128 b) {
    return make_c128(greater_bits(a.re, b.re), greater_bits(a.im, b.im));
}

/* Its position, or -1 if none took part. */
SCALAR i64 winner_c128(c128 z) {
    const u64 first = bits_of_f64(z.im);
    return first == 0 ? -1 : (i64)(u32) ~(first & 1 ? first >> 32 : bits_of_f64(z.re));
}

#endif
