/* Reductions as pending arrays. */
#include "graph/evaluation.h"

#include <string.h>

static bool repeats_along_an_axis(const cv_array *x) {
    for (int d = 0; d < x->ndim; d++)
        if (x->shape[d] > 1 && x->strides[d] == 0)
            return true;
    return false;
}

/* The array whose strides tell how the memory behind x runs: the first of its size that it is
 * computed from, element by element. */
static const cv_array *leading_array(const cv_array *x) {
    if (!array_is_pending(x) || x->storage->pending->kind > NODE_CAST || !array_is_whole(x))
        return x;
    const graph_node *node = x->storage->pending;
    for (int i = 0; i < node->operand_count; i++) {
        const cv_array *below = node->operands[i].array;
        if (below->storage && array_same_shape(below, x) && !repeats_along_an_axis(below))
            return leading_array(below);
    }
    return x;
}

/* Puts the folded axes in the order of memory, which thereby is the order of the fold. Gives
 * whether any has moved. */
static bool axes_order(int *order, const cv_array *leading, uint32_t axes) {
    bool moved = false;
    for (int d = 0; d < leading->ndim; d++) {
        order[d] = d;
        if (leading->shape[d] == 1 || leading->strides[d] == 0)
            axes &= ~axis_bit(d);
        for (int e = d - 1, later = d; e >= 0 && axes & axis_bit(d); e--) {
            if (!(axes & axis_bit(e)))
                continue;
            if (abs64(leading->strides[order[e]]) >= abs64(leading->strides[d]))
                break;
            order[later] = order[e];
            order[later = e] = d;
            moved = true;
        }
    }
    return moved;
}

static bool runs_across(const cv_array *leading, uint32_t axes) {
    int innermost = -1;
    for (int d = 0; d < leading->ndim; d++)
        if (leading->shape[d] > 1 && leading->strides[d] != 0 &&
            (innermost < 0 || abs64(leading->strides[d]) <= abs64(leading->strides[innermost])))
            innermost = d;
    return innermost >= 0 && !(axes & axis_bit(innermost));
}

static cv_array *fold_of_nothing(operation op, cv_dtype dtype, device *where, const int64_t *shape,
                                 int ndim) {
    const cv_array *identity = array_constant(operation_identity(op, dtype), dtype, where);
    return array_clone(array_expand(identity, shape, ndim), CV_ROW_MAJOR);
}

/* values[1], if there is one, holds the positions. */
static bool fold(cv_array **results, operation op, const cv_array *const *values, int count,
                 uint32_t axes) {
    const cv_array *x = values[0], *operands[2];
    recipe wanted = {.op = op, .operands = operands, .operand_count = count, .detail = axes};
    if (!operands_agree(NULL, &wanted.device, values, count))
        return false;
    const cv_dtype runs_in = op == OP_add_unbounded ? dtype_real(x->dtype) : x->dtype;
    if (!(operation_rows[op].classes >> dtype_class(runs_in) & 1))
        return fail(CV_TYPE_ERROR, "%s is not defined for %s", operation_rows[op].name,
                    dtype_name(x->dtype));
    int64_t shape[CV_MAX_DIMS];
    int order[CV_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        shape[d] = axes & axis_bit(d) ? 1 : x->shape[d];
    wanted.detail &= all_axes(x->ndim);
    const cv_array *leading = x->storage ? leading_array(x) : NULL;
    const bool permutes = leading && axes_order(order, leading, axes);
    wanted.flags = leading && runs_across(leading, axes) ? NODE_ACROSS : 0;
    for (int i = 0; i < count; i++) {
        operands[i] =
            values[i]->form == FORM_CONSTANT ? array_clone(values[i], CV_ROW_MAJOR) : values[i];
        if (permutes)
            operands[i] = array_permute(array_expand(operands[i], x->shape, x->ndim), order);
        if (!operands[i])
            return false;
    }
    for (int i = 0; i < count; i++) {
        wanted.kind = count == 1 ? NODE_FOLD : i == 0 ? NODE_WINNER : NODE_CONTEST;
        wanted.dtype = i == 0 ? runs_in : values[i]->dtype;
        results[i] = array_size(x) > 0
                         ? node_new(&wanted, shape, x->ndim)
                         : fold_of_nothing(op, wanted.dtype, wanted.device, shape, x->ndim);
        if (!results[i])
            return false;
        memcpy(results[i]->names, x->names, sizeof x->names);
    }
    return true;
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

/* Lists the folds that have none beneath them. Gives whether the storage has any. */
static bool lowest_folds_list(storage_list *folds, storage *store, uint64_t serial) {
    graph_node *node = store ? store->pending : NULL;
    if (!node || !node->owed || store->visit == serial)
        return node && node->owed && store->slot;
    store->visit = serial;
    store->slot = false;
    for (int i = 0; i < node->operand_count; i++)
        store->slot |= lowest_folds_list(folds, node->operands[i].array->storage, serial);
    if (!store->slot && kind_folds(node->kind)) {
        node->flags |= NODE_UNBROKEN;
        store->slot = storage_list_add(folds, store);
    }
    return store->slot;
}

cv_array *array_folds_stored(const cv_array *x) {
    for (bool any = x != NULL; any && !call_failed();) {
        storage_list folds = {0};
        any = lowest_folds_list(&folds, x->storage, serial_next()) && !call_failed() &&
              storages_evaluate(folds.items, folds.count);
        storage_list_clear(&folds);
    }
    return call_failed() ? NULL : (cv_array *)x;
}
