/* Single values on the host, converted by the functions that kernels use. */
#include "core/operations.h"

#include "scalar/c128.h"
#include "scalar/c64.h"
#include "scalar/f32.h"
#include "scalar/f64.h"
#include "scalar/i32.h"
#include "scalar/i64.h"
#include "scalar/u32.h"
#include "scalar/u64.h"

#include <math.h>
#include <string.h>

/* A scalar, with the complex members as the kernels' types. */
typedef union classed {
    scalar plain;
    i32 i32;
    u32 u32;
    i64 i64;
    u64 u64;
    f32 f32;
    f64 f64;
    c64 c64;
    c128 c128;
} classed;

/* clang-format off */
#define REAL_DTYPES(X)                                                                             \
    X(CV_INT8, int8, i32, int8) X(CV_INT16, int16, i32, int16) X(CV_INT32, int32, i32, i32)        \
    X(CV_INT64, int64, i64, i64) X(CV_UINT8, uint8, i32, uint8) X(CV_UINT16, uint16, i32, uint16)  \
    X(CV_UINT32, uint32, u32, u32) X(CV_UINT64, uint64, u64, u64)                                  \
    X(CV_FLOAT16, float16, f32, float16) X(CV_BFLOAT16, bfloat16, f32, bfloat16)                   \
    X(CV_FLOAT32, float32, f32, f32) X(CV_FLOAT64, float64, f64, f64)
#define COMPLEX_DTYPES(X) X(CV_COMPLEX64, complex64, c64, c64) X(CV_COMPLEX128, complex128, c128, c128)
/* clang-format on */

/* Every real value is exact in one of i64, u64 and f64, so a cast through it rounds once. */
static classed cast_real(classed value, value_class from, cv_dtype to) {
    if (from == CLASS_i32 || from == CLASS_u32) {
        value.i64 = from == CLASS_i32 ? (i64)value.i32 : (i64)value.u32;
        from = CLASS_i64;
    } else if (from == CLASS_f32) {
        value.f64 = value.f32;
    }
    classed result = {.c128 = {0, 0}};
    switch (to) {
#define CONVERT(dtype, type, member, conversion)                                \
    case dtype:                                                                 \
        result.member = from == CLASS_i64   ? to_##conversion##_i64(value.i64)  \
                        : from == CLASS_u64 ? to_##conversion##_u64(value.u64)  \
                                            : to_##conversion##_f64(value.f64); \
        break;
        REAL_DTYPES(CONVERT)
        COMPLEX_DTYPES(CONVERT)
    default: result.i32 = from == CLASS_i64 || from == CLASS_u64 ? value.u64 != 0 : value.f64 != 0;
    }
    return result;
}

scalar scalar_cast(scalar value, cv_dtype from, cv_dtype to) {
    if (from == to)
        return value;
    classed given = {.plain = value};
    if (!dtype_is_complex(from))
        return cast_real(given, dtype_class(from), to).plain;
    const c128 z = from == CV_COMPLEX64 ? to_c128_c64(given.c64) : given.c128;
    classed result = {.c128 = z};
    if (to == CV_COMPLEX64)
        result.c64 = to_c64_c128(z);
    else if (to == CV_BOOL)
        result.i32 = to_bool_c128(z);
    else if (to != CV_COMPLEX128)
        result = cast_real((classed){.f64 = z.re}, CLASS_f64, to);
    return result.plain;
}

scalar scalar_load(const void *element, cv_dtype dtype) {
    classed result = {.c128 = {0, 0}};
    switch (dtype) {
#define LOAD(dtype, type, member, conversion)    \
    case dtype: {                                \
        element_##type stored;                   \
        memcpy(&stored, element, sizeof stored); \
        result.member = load_##type(stored);     \
        break;                                   \
    }
        REAL_DTYPES(LOAD)
        COMPLEX_DTYPES(LOAD)
    default: result.i32 = *(const unsigned char *)element != 0;
    }
    return result.plain;
}

void scalar_store(void *element, scalar value, cv_dtype dtype) {
    const classed given = {.plain = value};
    switch (dtype) {
#define STORE(dtype, type, member, conversion)                    \
    case dtype: {                                                 \
        const element_##type stored = store_##type(given.member); \
        memcpy(element, &stored, sizeof stored);                  \
        break;                                                    \
    }
        REAL_DTYPES(STORE)
        COMPLEX_DTYPES(STORE)
    default: *(unsigned char *)element = (unsigned char)given.i32;
    }
}

/* Casts saturate, so the infinities give the ends of an integer type. */
scalar scalar_lowest(cv_dtype dtype) {
    return scalar_cast((scalar){.f64 = dtype == CV_BOOL ? 0 : -INFINITY}, CV_FLOAT64, dtype);
}

scalar scalar_highest(cv_dtype dtype) {
    return scalar_cast((scalar){.f64 = INFINITY}, CV_FLOAT64, dtype);
}
