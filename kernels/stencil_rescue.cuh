/* Adding a stencil's sums again where they are not finite, from memory and of shrunken factors.
 * This seldom runs, so it is written to take few registers and little code. */
#pragma once
#include "stencil.cuh"

typedef decltype(OWN(real)(value())) real;

/* A shrunken factor brings any sum of products within range, and none overflows without a large
 * one. */
constexpr int SHRUNKEN_BITS = sizeof(real) == sizeof(f32) ? 84 : 532;

__device__ __forceinline__ bool is_large(value x) {
    constexpr real LARGE = (real)(sizeof(real) == sizeof(f32) ? 0x1p43 : 0x1p491);
    const real size = fmax(fabs(OWN(real)(x)), fabs(OWN(imag)(x)));
    return (size >= LARGE) & (size < SCALAR_INFINITY);
}

/* It says yes near overflow too, since it reads the top of a float64 as a float32. That leaves the
 * units for float64 to the sums. */
template <int COUNT> __device__ __forceinline__ bool any_failed(const value (&sums)[COUNT]) {
    f32 words[sizeof sums / sizeof(f32)], zero = 0;
    memcpy(words, sums, sizeof sums);
#pragma unroll
    for (int n = 1; n <= (int)(sizeof sums / sizeof(real)); n++)
        zero = fmaf(words[n * sizeof(real) / sizeof(f32) - 1], 0, zero);
    return zero != 0;
}

/* Outputs in one plane. */
struct output_box {
    i64 volume, z, y, x;
    int rows, columns;
};

/* Whether this member of a team finds a large factor in the box's sums. If none does, those that
 * are not finite have a term that is not. That keeps data with NaNs quick. It loads
 * IN_FLIGHT rows at a time. */
template <int IN_FLIGHT>
__device__ __forceinline__ bool finds_large(const stencil_arguments &s, const output_box &box,
                                            int member, int team) {
    bool found = false;
#pragma unroll 1
    for (i64 n = member; n < s.z.mask * s.y.mask * s.x.mask; n += team)
        found |= is_large(s.mask[n]);
#pragma unroll 1
    for (i64 layer = 0; layer < s.z.mask; layer++) {
        const i64 plane = descend(box.volume, s.z, box.z + layer, s.wrap);
#pragma unroll 1
        for (i64 q = member; q < box.columns + s.x.mask - 1; q += team) {
            const i64 column = descend(0, s.x, box.x + q, s.wrap);
#pragma unroll 1
            for (i64 p = 0; p < box.rows + s.y.mask - 1; p += IN_FLIGHT) {
                value inputs[IN_FLIGHT];
#pragma unroll
                for (int k = 0; k < IN_FLIGHT; k++) {
                    const i64 row = descend(plane, s.y, box.y + p + k, s.wrap);
                    inputs[k] = (row | column) < 0 ? value() : s.input[row * s.x.input + column];
                }
#pragma unroll
                for (int k = 0; k < IN_FLIGHT; k++)
                    found |= is_large(inputs[k]);
            }
        }
    }
    return found;
}

/* Of the output that this thread has stored at `index`. */
__device__ __forceinline__ void output_rescue(const stencil_arguments &s, i64 index, i64 volume,
                                              i64 z, i64 y, i64 x) {
    if (OWN(isfinite)(s.output[index]))
        return;
    value sum = {};
    const value *weight = s.mask;
#pragma unroll 1
    for (i64 layer = 0; layer < s.z.mask; layer++) {
#pragma unroll 1
        for (i64 p = 0; p < s.y.mask; p++) {
            const i64 row = descend(descend(volume, s.z, z + layer, s.wrap), s.y, y + p, s.wrap);
#pragma unroll 1
            for (i64 q = 0; q < s.x.mask; q++) {
                const i64 offset = descend(row, s.x, x + q, s.wrap);
                const value factor = offset < 0 ? value() : s.input[offset];
                sum = OWN(add)(sum, OWN(mul)(OWN(scaled)(-SHRUNKEN_BITS, *weight++),
                                             OWN(scaled)(-SHRUNKEN_BITS, factor)));
                if (OWN(isnan)(sum))
                    return;
            }
        }
    }
    s.output[index] = OWN(rescued)(s.output[index], OWN(scaled)(2 * SHRUNKEN_BITS, sum));
}
