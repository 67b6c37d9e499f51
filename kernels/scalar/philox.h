/* Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw. */
#ifndef SCALAR_PHILOX_H
#define SCALAR_PHILOX_H

#include "scalar/types.h"

#define PHILOX_FACTOR_0 0xD2511F53
#define PHILOX_FACTOR_1 0xCD9E8D57
#define PHILOX_KEY_STEP_0 0x9E3779B9
#define PHILOX_KEY_STEP_1 0xBB67AE85

/* Words 0 and 1, and words 2 and 3. */
typedef struct philox_block {
    u64 low, high;
} philox_block;

SCALAR philox_block philox(u64 counter, u64 key) {
    u32 a = (u32)counter, b = (u32)(counter >> 32), c = 0, d = 0;
    u32 key_low = (u32)key, key_high = (u32)(key >> 32);
    SCALAR_UNROLL
    for (int step = 0; step < 10; step++) {
        const u64 first = (u64)PHILOX_FACTOR_0 * a, second = (u64)PHILOX_FACTOR_1 * c;
        a = (u32)(second >> 32) ^ b ^ key_low;
        b = (u32)second;
        c = (u32)(first >> 32) ^ d ^ key_high;
        d = (u32)first;
        key_low += PHILOX_KEY_STEP_0;
        key_high += PHILOX_KEY_STEP_1;
    }
    const philox_block block = {(u64)b << 32 | a, (u64)d << 32 | c};
    return block;
}

/* For elements that take `bytes`, 4 or 8, of a stream that starts at the counter `first`. */
SCALAR u64 philox_counter(u64 position, u64 first, u64 bytes) {
    return first + position / (16 / bytes);
}

/* The element's bits, at the top of the result. */
SCALAR u64 philox_share(philox_block block, u32 position, u64 bytes) {
    if (bytes == 8)
        return position & 1 ? block.high : block.low;
    const u64 half = position & 2 ? block.high : block.low;
    return position & 1 ? half & 0xffffffff00000000 : half << 32;
}

#endif
