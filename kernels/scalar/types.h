/* The classes that values are computed in, and the forms that they take in memory.
 *
 * Everything in this folder is both C11 and CUDA C without system headers. CLASS.h defines
 * OP_CLASS, such as add_f32, for each row of src/core/operations.def that runs in that class. */
#ifndef SCALAR_TYPES_H
#define SCALAR_TYPES_H

#ifdef __CUDACC__
#ifndef SCALAR
#define SCALAR __device__ inline
#endif
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
#else
#include <math.h>
#include <stdint.h>
#include <string.h>
#ifndef SCALAR
#define SCALAR static inline
#endif
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
#endif

#ifdef __CUDACC__
#define SCALAR_UNROLL _Pragma("unroll")
#elif defined __GNUC__
#define SCALAR_UNROLL _Pragma("GCC unroll 32")
#else
#define SCALAR_UNROLL
#endif

#define SCALAR_INFINITY from_bits_f32(0x7f800000)
/* A sum that has overflowed is added again, of its terms times this. */
#define SCALAR_SHRINKING 0x1p-40
/* For a sum of products, each factor is multiplied by that of its class. */
#define SCALAR_SHRINKING_F32 0x1p-84F
#define SCALAR_SHRINKING_F64 0x1p-532

typedef float f32;
typedef double f64;
typedef struct c64 {
    f32 re, im;
} c64;
typedef struct c128 {
    f64 re, im;
} c128;

#define REINTERPRET(name, To, From)    \
    SCALAR To name(From x) {           \
        To result;                     \
        memcpy(&result, &x, sizeof x); \
        return result;                 \
    }
REINTERPRET(bits_of_f32, u32, f32)
REINTERPRET(bits_of_f64, u64, f64)
REINTERPRET(from_bits_f32, f32, u32)
REINTERPRET(from_bits_f64, f64, u64)
#undef REINTERPRET

#define ELEMENT(name, Element, Class)                        \
    typedef Element element_##name;                          \
    SCALAR Class load_##name(element_##name x) { return x; } \
    SCALAR element_##name store_##name(Class x) { return x; }
ELEMENT(int32, i32, i32)
ELEMENT(uint32, u32, u32)
ELEMENT(int64, i64, i64)
ELEMENT(uint64, u64, u64)
ELEMENT(float32, f32, f32)
ELEMENT(float64, f64, f64)
ELEMENT(complex64, c64, c64)
ELEMENT(complex128, c128, c128)
#undef ELEMENT

#define NARROW_ELEMENT(name, Element)                           \
    typedef Element element_##name;                             \
    SCALAR i32 load_##name(element_##name x) { return (i32)x; } \
    SCALAR element_##name store_##name(i32 x) { return (element_##name)x; }
NARROW_ELEMENT(int8, signed char)
NARROW_ELEMENT(uint8, unsigned char)
NARROW_ELEMENT(int16, short)
NARROW_ELEMENT(uint16, unsigned short)
#undef NARROW_ELEMENT

/* Foreign memory may hold any byte for true. */
typedef unsigned char element_bool;
SCALAR i32 load_bool(element_bool x) { return x != 0; }
SCALAR element_bool store_bool(i32 x) { return (element_bool)x; }

/* The 16-bit floats are held as their bits. Storing rounds to nearest, and ties to even. */
typedef unsigned short element_float16;
typedef unsigned short element_bfloat16;

SCALAR f32 load_bfloat16(element_bfloat16 x) { return from_bits_f32((u32)x << 16); }

SCALAR element_bfloat16 store_bfloat16(f32 x) {
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 800
    element_bfloat16 result;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result) : "f"(x));
    return result;
#else
    const u32 bits = bits_of_f32(x);
    return (element_bfloat16)((x != x ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
#endif
}

#ifdef __CUDA_ARCH__
SCALAR f32 load_float16(element_float16 x) {
    f32 result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x));
    return result;
}

SCALAR element_float16 store_float16(f32 x) {
    element_float16 result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    return result;
}
#else
/* Both compute every case and then select, so that loops over them vectorise. */
SCALAR f32 load_float16(element_float16 x) {
    const u32 size = x & 0x7fffU, sign = (x & 0x8000U) << 16;
    const u32 subnormal = bits_of_f32((f32)(i32)size * 0x1p-24F);
    const u32 normal = (size << 13) + (size >= 0x7c00 ? 0x70000000U : 0x38000000U);
    return from_bits_f32(sign | (size < 0x400 ? subnormal : normal));
}

SCALAR element_float16 store_float16(f32 x) {
    const u32 size = bits_of_f32(x) & 0x7fffffff, sign = bits_of_f32(x) >> 16 & 0x8000;
    /* Floats next to 0.5 are 2^-24 apart, as subnormals are, so the addition does the rounding. */
    const u32 subnormal = bits_of_f32(from_bits_f32(size) + 0.5F) - 0x3f000000;
    const u32 normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
    const u32 finite = size < 0x38800000 ? subnormal : normal;
    const u32 beyond = size > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (element_float16)(sign | (size >= 0x47800000 ? beyond : finite));
}
#endif

#if defined __MINGW32__ && !defined __FMA__
/* MinGW's own round twice. The product is exact in a type of over twice the digits, and rounding
 * the sum there to odd, by the error that Knuth's two-sum finds, makes the last rounding the right
 * one.
 */
#define EXACT_FMA(name, T, Wide, Bits)                                              \
    SCALAR T name(T a, T b, T c) {                                                  \
        const Wide both = (Wide)a * b;                                              \
        Wide sum = both + c;                                                        \
        const Wide taken = sum - both, lost = (both - (sum - taken)) + (c - taken); \
        Bits bits;                                                                  \
        memcpy(&bits, &sum, sizeof bits);                                           \
        if (lost < 0 || lost > 0)                                                   \
            bits = (bits - ((lost < 0) != (sum < 0))) | 1;                          \
        memcpy(&sum, &bits, sizeof bits);                                           \
        return (T)sum;                                                              \
    }
__extension__ typedef __float128 f128;
__extension__ typedef unsigned __int128 u128;
EXACT_FMA(exact_fmaf, f32, f64, u64)
EXACT_FMA(exact_fma, f64, f128, u128)
#undef EXACT_FMA
#define SCALAR_FMA_f32 exact_fmaf
#define SCALAR_FMA_f64 exact_fma
#else
#define SCALAR_FMA_f32 fmaf
#define SCALAR_FMA_f64 fma
#endif

SCALAR c64 make_c64(f32 re, f32 im) {
    const c64 z = {re, im};
    return z;
}

SCALAR c128 make_c128(f64 re, f64 im) {
    const c128 z = {re, im};
    return z;
}

/* Rounds towards 0 and sets the last bit if that lost anything. Rounding the result to a shorter
 * float then gives what rounding x would have. */
SCALAR f32 round_to_odd(f64 x) {
    const f32 nearest = (f32)x;
    const u32 truncated = bits_of_f32(nearest) - (fabs((f64)nearest) > fabs(x));
    return from_bits_f32(truncated | ((f64)nearest != x));
}

#endif
