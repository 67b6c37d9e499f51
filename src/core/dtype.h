/* Element types, the classes that they are computed in, and promotion. */
#ifndef CORE_DTYPE_H
#define CORE_DTYPE_H

#include "core/call.h"

enum { DTYPE_COUNT = CV_COMPLEX128 + 1 };

/* bool and integers under 32 bits are computed as i32, and 16-bit floats as f32. A value in its
 * class is always one that its type can hold. */
typedef enum value_class {
    CLASS_i32,
    CLASS_u32,
    CLASS_i64,
    CLASS_u64,
    CLASS_f32,
    CLASS_f64,
    CLASS_c64,
    CLASS_c128,
    CLASS_COUNT
} value_class;

/* One value, in the member of its class. */
typedef union scalar {
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    float c64[2];
    double c128[2];
} scalar;

typedef struct dtype_row {
    const char *name;
    int size;
    cv_kind kind;
    value_class computed_in;
} dtype_row;

typedef struct class_row {
    const char *name; /* the C type in kernels/scalar/types.h, and its functions' suffix */
    cv_dtype dtype;   /* the type that fills it */
} class_row;

extern const dtype_row dtype_rows[DTYPE_COUNT];
extern const class_row class_rows[CLASS_COUNT];

static inline const char *dtype_name(cv_dtype dtype) { return dtype_rows[dtype].name; }
static inline int64_t dtype_size(cv_dtype dtype) { return dtype_rows[dtype].size; }
static inline cv_kind dtype_kind(cv_dtype dtype) { return dtype_rows[dtype].kind; }
static inline value_class dtype_class(cv_dtype dtype) { return dtype_rows[dtype].computed_in; }
/* The type that fills the class: float32 for float16. */
static inline cv_dtype dtype_widened(cv_dtype dtype) {
    return class_rows[dtype_class(dtype)].dtype;
}
static inline bool dtype_is_integer(cv_dtype dtype) {
    return dtype_kind(dtype) == CV_KIND_SIGNED || dtype_kind(dtype) == CV_KIND_UNSIGNED;
}
static inline bool dtype_is_complex(cv_dtype dtype) { return dtype_kind(dtype) == CV_KIND_COMPLEX; }
/* Float or complex. */
static inline bool dtype_is_inexact(cv_dtype dtype) { return dtype_kind(dtype) >= CV_KIND_FLOAT; }

/* What creation gives where no type is asked for and a float is meant. */
extern cv_dtype default_dtype;
extern bool tf32_enabled;

/* Fails unless a caller's value is a type. */
bool dtype_check(cv_dtype dtype);
/* The type of a complex type's parts; any other type itself. */
cv_dtype dtype_real(cv_dtype dtype);
/* The complex type that holds a float or complex type. */
cv_dtype dtype_complex(cv_dtype dtype);
/* float64 for bool and integers; any other type itself. */
cv_dtype dtype_inexact(cv_dtype dtype);
/* 0 to 3 for bool, integer, float and complex. */
int dtype_rank(cv_dtype dtype);
/* The promotion table. It fails for uint64 with a signed integer. */
bool dtype_promote(cv_dtype *result, cv_dtype a, cv_dtype b);
/* An array's type beside a host scalar's. */
cv_dtype dtype_promote_weak(cv_dtype array, cv_dtype weak);

/* Converts as a cast in a kernel does. */
scalar scalar_cast(scalar value, cv_dtype from, cv_dtype to);
/* Reads and writes an element in host memory. */
scalar scalar_load(const void *element, cv_dtype dtype);
void scalar_store(void *element, scalar value, cv_dtype dtype);
/* The ends of a real type's range: infinities for floats. */
scalar scalar_lowest(cv_dtype dtype);
scalar scalar_highest(cv_dtype dtype);

#endif
