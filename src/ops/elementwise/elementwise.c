/* The exports that are rows of operations.def, and the table of them for bindings. */
#include "ops/ops.h"

static cv_status apply_and_return(cv_array **result, operation op,
                                  const cv_array *const *operands) {
    static const char *const names[MAX_ARITY] = {"operand 1", "operand 2", "operand 3"};
    bool follows = false;
    for (int i = 0; i < operation_rows[op].arity; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): there are `arity` operands */
        if (!require(operands[i], names[i]))
            return call_end();
        follows |= operands[i]->channels_last;
    }
    return call_return(result, (follows ? array_apply_alike : array_apply)(op, operands));
}

#define PARAMETERS_1 const cv_array *a
#define PARAMETERS_2 PARAMETERS_1, const cv_array *b
#define PARAMETERS_3 PARAMETERS_2, const cv_array *c
#define OPERANDS_1 a
#define OPERANDS_2 a, b
#define OPERANDS_3 a, b, c

#define INTERNAL(...)
#define EXPORTED(name, arity, ...)                                                \
    cv_status cv_##name(cv_array **result, PARAMETERS_##arity) {                  \
        call_begin(__func__);                                                     \
        return apply_and_return(result, OP_##name,                                \
                                (const cv_array *[MAX_ARITY]){OPERANDS_##arity}); \
    }
#include "core/operations.def"
#undef EXPORTED

static const struct {
    const char *export_name;
    operation op;
} exported[] = {
#define EXPORTED(name, ...) {"cv_" #name, OP_##name},
#include "core/operations.def"
#undef EXPORTED
};

static bool row_exists(int64_t row) { return row >= 0 && row < (int64_t)COUNT_OF(exported); }

const char *cv_elementwise_name(int64_t row) {
    return row_exists(row) ? operation_rows[exported[row].op].name : NULL;
}

int64_t cv_elementwise_arity(int64_t row) {
    return row_exists(row) ? operation_rows[exported[row].op].arity : 0;
}

cv_status cv_elementwise(cv_array **result, int64_t row, const cv_array *const *operands,
                         int64_t count) {
    call_begin(row_exists(row) ? exported[row].export_name : __func__);
    if (!row_exists(row))
        fail(CV_INVALID_ARGUMENT, "there is no row %lld", (long long)row);
    else if (count != cv_elementwise_arity(row))
        fail(CV_INVALID_ARGUMENT, "it takes %d operands, not %lld", (int)cv_elementwise_arity(row),
             (long long)count);
    else if (require(operands, "operands"))
        return apply_and_return(result, exported[row].op, operands);
    return call_end();
}
