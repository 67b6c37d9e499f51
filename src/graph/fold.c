/* Reductions and compaction, which take pending inputs straight into their loads. */
#include "graph/expression.h"

#include <math.h>
#include <string.h>

static scalar identity_of(operation op, cv_dtype dtype) {
    if ((op == OP_fmax || op == OP_fmin) && dtype_is_inexact(dtype))
        return scalar_cast((scalar){.f64 = NAN}, CV_FLOAT64, dtype);
    if (op == OP_maximum || op == OP_fmax || op == OP_logaddexp)
        return scalar_lowest(dtype);
    if (op == OP_minimum || op == OP_fmin)
        return scalar_highest(dtype);
    return scalar_cast((scalar){.i32 = op == OP_mul || op == OP_logical_and}, CV_BOOL, dtype);
}

static cv_array *with_names(cv_array *result, const cv_array *x) {
    if (result)
        memcpy(result->names, x->names, sizeof x->names);
    return result;
}

/* values[1], if there is one, holds the positions. */
static bool fold(cv_array **results, operation op, const cv_array *const *values, int count,
                 uint32_t axes) {
    const cv_array *x = values[0];
    device *where = NULL;
    if (!operands_agree(NULL, &where, values, count))
        return false;
    if (!(operation_rows[op].classes >> dtype_class(x->dtype) & 1))
        return fail(CV_TYPE_ERROR, "%s is not defined for %s", operation_rows[op].name,
                    dtype_name(x->dtype));
    int64_t shape[CV_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        shape[d] = axes >> d & 1 ? 1 : x->shape[d];

    for (int i = 0; i < count; i++) {
        const cv_dtype dtype = values[i]->dtype;
        if (array_size(x) == 0) {
            const cv_array *identity = array_constant(identity_of(op, dtype), dtype, where);
            results[i] = array_clone(array_expand(identity, shape, x->ndim), CV_ROW_MAJOR);
        } else {
            results[i] = array_new(shape, x->ndim, dtype, CV_ROW_MAJOR, where);
        }
        if (!with_names(results[i], x))
            return false;
    }
    if (array_size(x) == 0)
        return true;

    task work;
    if (!task_lower(&work, values, (const cv_array *const *)results, count))
        return false;
    const reducer how = {op, identity_of(op, x->dtype), task_group(&work, axes)};
    counter_add(CV_COUNTER_LAUNCHES, 1);
    return where->backend->reduce(where, &work, &how);
}

cv_array *array_reduce(operation op, const cv_array *x, uint32_t axes) {
    cv_array *result = NULL;
    return fold(&result, op, &x, 1, axes) ? result : NULL;
}

cv_array *array_reduce_at(cv_array **winners, operation op, const cv_array *x,
                          const cv_array *positions, uint32_t axes) {
    cv_array *results[2] = {NULL, NULL};
    const bool done = fold(results, op, (const cv_array *[]){x, positions}, 2, axes);
    *winners = done ? results[1] : NULL;
    return done ? results[0] : NULL;
}

cv_array *array_compact(const cv_array *x, const cv_array *mask) {
    const cv_array *values[] = {x, array_cast(mask, CV_BOOL)};
    device *where = NULL;
    if (!operands_agree(NULL, &where, values, 2) || !array_broadcasts_to(mask, x->shape, x->ndim))
        return NULL;
    cv_array *result = array_unfilled(&(int64_t){0}, 1, x->dtype, CV_ROW_MAJOR, where);
    if (!result || array_size(x) == 0)
        return result;

    task work;
    void *block = NULL;
    int64_t count = 0;
    if (!task_lower(&work, values, NULL, 2))
        return NULL;
    task_merge(&work);
    counter_add(CV_COUNTER_LAUNCHES, 1);
    if (!where->backend->compact(where, &work, &block, &count))
        return NULL;
    result->shape[0] = count;
    result->storage->data = block;
    result->storage->bytes = count * dtype_size(x->dtype);
    return result;
}
