#include "core/operations.h"

#include <math.h>

const operation_row operation_rows[OP_COUNT] = {
#define EXPORTED(name, arity, result, a, b, c, classes, rule) \
    {#name, arity, SLOT_##result, {SLOT_##a, SLOT_##b, SLOT_##c}, CLASSES_##classes, RULE_##rule},
#define INTERNAL EXPORTED
#include "core/operations.def"
#undef EXPORTED
#undef INTERNAL
};

scalar operation_identity(operation op, cv_dtype dtype) {
    if ((op == OP_fmax || op == OP_fmin) && dtype_is_inexact(dtype))
        return scalar_cast((scalar){.f64 = NAN}, CV_FLOAT64, dtype);
    if (op == OP_maximum || op == OP_fmax || op == OP_logaddexp)
        return scalar_lowest(dtype);
    if (op == OP_minimum || op == OP_fmin)
        return scalar_highest(dtype);
    const bool multiplies = op == OP_mul || op == OP_mul_significands || op == OP_logical_and;
    return scalar_cast((scalar){.i32 = multiplies}, CV_BOOL, dtype);
}

scalar operation_exact_identity(operation op, cv_dtype dtype) {
    if (operation_adds(op) && dtype_is_inexact(dtype))
        return scalar_cast((scalar){.c128 = {-0.0, -0.0}}, CV_COMPLEX128, dtype);
    return operation_identity(op, dtype);
}

/* Whether the values of one type are values of another in the same class. */
static bool fits_unchanged(cv_dtype from, cv_dtype to) {
    if (dtype_class(from) != dtype_class(to))
        return false;
    return from == to || from == CV_BOOL || to == dtype_widened(to) ||
           (from == CV_INT8 && to == CV_INT16) ||
           (from == CV_UINT8 && (to == CV_INT16 || to == CV_UINT16));
}

int cast_steps(cast_step steps[2], cv_dtype from, cv_dtype to) {
    static const operation conversions[DTYPE_COUNT] = {
        [CV_BOOL] = OP_to_bool,       [CV_INT8] = OP_to_int8,         [CV_INT16] = OP_to_int16,
        [CV_INT32] = OP_to_i32,       [CV_INT64] = OP_to_i64,         [CV_UINT8] = OP_to_uint8,
        [CV_UINT16] = OP_to_uint16,   [CV_UINT32] = OP_to_u32,        [CV_UINT64] = OP_to_u64,
        [CV_FLOAT16] = OP_to_float16, [CV_BFLOAT16] = OP_to_bfloat16, [CV_FLOAT32] = OP_to_f32,
        [CV_FLOAT64] = OP_to_f64,     [CV_COMPLEX64] = OP_to_c64,     [CV_COMPLEX128] = OP_to_c128,
    };
    int count = 0;
    if (dtype_is_complex(from) && !dtype_is_complex(to) && to != CV_BOOL) {
        steps[count++] = (cast_step){OP_real, dtype_class(from)};
        from = dtype_real(from);
    }
    if (!fits_unchanged(from, to))
        steps[count++] = (cast_step){conversions[to], dtype_class(from)};
    return count;
}
