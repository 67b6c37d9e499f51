/* A loop for each row of operations.def, in each of its classes, and their table, under the name
 * OPERATION_TABLE. The includer may leave some out with IS_WANTED(op, rule, class). */
#include "cpu/loops/common.h"

/* The C type in a slot, for an operation that runs in a class. */
#define TYPE_T(class) class
#define TYPE_B(class) i32
#define TYPE_R(class) real_##class##_t
#define TYPE_C(class) complex_##class##_t
#define TYPE_i32(class) i32
#define TYPE_u32(class) u32
#define TYPE_i64(class) i64
#define TYPE_u64(class) u64
#define TYPE_f32(class) f32
#define TYPE_f64(class) f64
#define TYPE_c64(class) c64
#define TYPE_c128(class) c128

typedef i32 real_i32_t;
typedef u32 real_u32_t;
typedef i64 real_i64_t;
typedef u64 real_u64_t;
typedef f32 real_f32_t, real_c64_t;
typedef f64 real_f64_t, real_c128_t;
typedef c64 complex_f32_t;
typedef c128 complex_f64_t;

#define ELEMENT(values, slot, class) ((const TYPE_##slot(class) *)(values))[i]
#define OPERANDS_1(class, A, B, C) ELEMENT(a, A, class)
#define OPERANDS_2(class, A, B, C) ELEMENT(a, A, class), ELEMENT(b, B, class)
#define OPERANDS_3(class, A, B, C) ELEMENT(a, A, class), ELEMENT(b, B, class), ELEMENT(c, C, class)

#ifdef CPU_LOOPS_ELEMENTARY_H
#include "cpu/loops/shortcuts.h"
/* The complex functions are long and do not vectorise, so only the portable table has them. */
#define EACH_INEXACT EACH_FLOAT
#else
#define took_shortcut(...) false
#define EACH_INEXACT(X, ...) EACH_FLOAT(X, __VA_ARGS__) EACH_COMPLEX(X, __VA_ARGS__)
#endif

#ifdef __AVX2__
#define IS_BRIEF(op, class)                                                                   \
    (((op) == OP_add || (op) == OP_sub || (op) == OP_mul || (op) == OP_eq || (op) == OP_lt || \
      (op) == OP_where || (op) == OP_bitwise_and || (op) == OP_bitwise_or) &&                 \
     ((class) == CLASS_i32 || (class) == CLASS_f32 || (class) == CLASS_f64))
#else
#define IS_BRIEF(op, class) false
#endif

#define EVERY_ELEMENT(class, name, arity, result, A, B, C) \
    FOR_EACH (i, count)                                    \
    ((TYPE_##result(class) *)out)[i] = name##_##class(OPERANDS_##arity(class, A, B, C))
#define OPERATION_LOOP(class, name, arity, result, A, B, C)                         \
    LOOP(loop_##name##_##class) {                                                   \
        (void)b, (void)c;                                                           \
        if (IS_BRIEF(OP_##name, CLASS_##class)) {                                   \
            UNROLLED EVERY_ELEMENT(class, name, arity, result, A, B, C);            \
        } else if (!took_shortcut(OP_##name, CLASS_##class, out, a, b, c, count)) { \
            EVERY_ELEMENT(class, name, arity, result, A, B, C);                     \
        }                                                                           \
    }
#define EXPORTED(name, arity, result, A, B, C, classes, rule) \
    EACH_##classes(OPERATION_LOOP, name, arity, result, A, B, C)
#define INTERNAL EXPORTED
#include "core/operations.def"
#undef EXPORTED
#undef INTERNAL

#ifndef IS_WANTED
#define IS_WANTED(op, rule, class) true
#endif
#define ENTRY(class, name, rule) \
    [CLASS_##class] =            \
        IS_WANTED(OP_##name, RULE_##rule, CLASS_##class) ? loop_##name##_##class : NULL,
#define EXPORTED(name, arity, result, A, B, C, classes, rule) \
    [OP_##name] = {EACH_##classes(ENTRY, name, rule)},
#define INTERNAL EXPORTED
const operation_table OPERATION_TABLE = {
#include "core/operations.def"
};
