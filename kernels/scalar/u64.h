/* The scalar functions of uint64. */
#ifndef SCALAR_U64_H
#define SCALAR_U64_H

#include "scalar/philox.h"

#define T u64
#define UNSIGNED u64
#define OWN(name) name##_u64
#include "scalar/integer_template.h"

SCALAR u64 random_bits_u64(u64 position, u64 first, u64 key) {
    return philox_share(philox(philox_counter(position, first, 8), key), (u32)position, 8);
}

SCALAR u64 multiply_high_u64(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
    return __umul64hi(a, b);
#else
    const u64 a_low = (u32)a, a_high = a >> 32, b_low = (u32)b, b_high = b >> 32;
    const u64 middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (u32)middle) >> 32);
#endif
}

#endif
