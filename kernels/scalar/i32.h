/* The scalar functions of int32, which also serve bool and the narrower integers. */
#ifndef SCALAR_I32_H
#define SCALAR_I32_H

#include "scalar/types.h"

#define T i32
#define UNSIGNED u32
#define OWN(name) name##_i32
#include "scalar/integer_template.h"

SCALAR i32 logical_not_i32(i32 x) { return x ^ 1; }
SCALAR i32 logical_and_i32(i32 a, i32 b) { return a & b; }
SCALAR i32 logical_or_i32(i32 a, i32 b) { return a | b; }
SCALAR i32 logical_xor_i32(i32 a, i32 b) { return a ^ b; }

#endif
