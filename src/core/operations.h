/* The table of element-wise operations, made from operations.def. */
#ifndef CORE_OPERATIONS_H
#define CORE_OPERATIONS_H

#include "core/dtype.h"

typedef enum operation {
#define EXPORTED(name, ...) OP_##name,
#define INTERNAL EXPORTED
#include "core/operations.def"
#undef EXPORTED
#undef INTERNAL
    OP_COUNT
} operation;

/* The classes that an operation runs in, as bits. */
enum {
    CLASSES_I32 = 1 << CLASS_i32,
    CLASSES_U64 = 1 << CLASS_u64,
    CLASSES_F32 = 1 << CLASS_f32,
    CLASSES_C128 = 1 << CLASS_c128,
    CLASSES_INTEGER = CLASSES_I32 | 1 << CLASS_u32 | 1 << CLASS_i64 | CLASSES_U64,
    CLASSES_FLOAT = CLASSES_F32 | 1 << CLASS_f64,
    CLASSES_COMPLEX = 1 << CLASS_c64 | 1 << CLASS_c128,
    CLASSES_REAL = CLASSES_INTEGER | CLASSES_FLOAT,
    CLASSES_INEXACT = CLASSES_FLOAT | CLASSES_COMPLEX,
    CLASSES_ALL = CLASSES_REAL | CLASSES_COMPLEX
};

/* How the operands' promoted type becomes the type that an operation runs in. A result of a type
 * narrower than its class is rounded to that type, unless the rule says that it need not be. */
typedef enum type_rule {
    RULE_ANY,       /* as it is */
    RULE_EXACT,     /* as it is, and the result needs no rounding */
    RULE_NUMBER,    /* as it is, but bool is an error */
    RULE_FUNCTION,  /* bool and integers become float64 */
    RULE_COMPARISON /* as it is, widened for a host integer that it cannot hold */
} type_rule;

typedef enum type_slot {
    SLOT_i32 = CLASS_i32,
    SLOT_u32,
    SLOT_i64,
    SLOT_u64,
    SLOT_f32,
    SLOT_f64,
    SLOT_c64,
    SLOT_c128,
    SLOT_T,
    SLOT_B,
    SLOT_R,
    SLOT_C,
    SLOT_X
} type_slot;

enum { MAX_ARITY = 3 };

typedef struct operation_row {
    const char *name;
    int arity;
    type_slot result;
    type_slot operands[MAX_ARITY];
    unsigned classes;
    type_rule rule;
} operation_row;

extern const operation_row operation_rows[OP_COUNT];

/* The type that fills a slot, for an operation that runs in `dtype`. */
static inline cv_dtype slot_dtype(type_slot place, cv_dtype dtype) {
    if (place == SLOT_T || place == SLOT_X)
        return dtype;
    switch (place) {
    case SLOT_B: return CV_BOOL;
    case SLOT_R: return dtype_real(dtype);
    case SLOT_C: return dtype_complex(dtype);
    default: return class_rows[place].dtype;
    }
}

static inline bool operation_is_guarded(operation op) {
    return op == OP_add_guarded || op == OP_add_unbounded;
}
/* What a fold or a scan combines its values with, until that fails. */
static inline operation operation_unguarded(operation op) {
    return operation_is_guarded(op) ? OP_add : op;
}
static inline bool operation_adds(operation op) { return operation_unguarded(op) == OP_add; }

/* What folding nothing gives. */
scalar operation_identity(operation op, cv_dtype dtype);
/* What a fold starts from: the same, but -0 for a sum, since only that leaves every sum as it is.
 */
scalar operation_exact_identity(operation op, cv_dtype dtype);

typedef struct cast_step {
    operation op;
    value_class runs_in;
} cast_step;

/* The operations, none to two, that turn a value of one type into another. Gives their number. */
int cast_steps(cast_step steps[2], cv_dtype from, cv_dtype to);

#endif
