/* The scalar functions of float32, which also serve float16 and bfloat16. */
#ifndef SCALAR_F32_H
#define SCALAR_F32_H

#include "scalar/philox.h"
#include "scalar/special.h"

/* The top bits, as a number from 0 up to 1. */
SCALAR f32 fraction_of_f32(u64 bits) { return (f32)(i32)(bits >> 40) * 0x1p-24F; }
/* Above 0 and at most 1, with small values as fine as the bits allow. */
SCALAR f32 open_fraction_of_f32(u64 bits) { return ((f32)(i32)(bits >> 33) + 0.5F) * 0x1p-31F; }

#define T f32
#define COMPLEX c64
#define DIGITS 24
#define BITS u32
#define BIAS 127
#define SHRINKING SCALAR_SHRINKING_F32
#define OWN(name) name##_f32
#define MATH(name) name##f
#include "scalar/float_template.h"

/* The bits of the 16-bit float after a, which has the bits `from`, in the direction of b. */
SCALAR unsigned short step_16_bits(u32 from, f32 a, f32 b) {
    return (unsigned short)(a == 0               ? (b < 0 ? 0x8001 : 1)
                            : (a < b) == (a > 0) ? from + 1
                                                 : from - 1);
}

SCALAR f32 nextafter_float16_f32(f32 a, f32 b) {
    return a < b || a > b ? load_float16(step_16_bits(store_float16(a), a, b)) : a != a ? a : b;
}

SCALAR f32 nextafter_bfloat16_f32(f32 a, f32 b) {
    return a < b || a > b ? load_bfloat16(step_16_bits(store_bfloat16(a), a, b)) : a != a ? a : b;
}

#endif
