/* Making the nodes of expressions, and cutting them where one kernel would not do. */
#include "graph/expression.h"

#include "graph/records.h"

#include <string.h>

enum {
    /* A new node is cut here. The rest of a task's terms is for what a primitive adds. */
    TERM_LIMIT = 128,
    TASK_TERM_LIMIT = MAX_TERMS - 16,
    /* An expression may hold this many storages whatever their size, or else this share of the
     * memory limit. */
    FREE_STORAGES = 3,
    MEMORY_SHARE = 4
};

uint64_t serial_next(void) {
    static uint64_t serial;
    return ++serial;
}

cv_dtype expression_operand_dtype(const expression *node, int index) {
    switch (node->kind) {
    case EXPRESSION_APPLY:
        return slot_dtype(operation_rows[node->op].operands[index], node->runs_in);
    case EXPRESSION_CAST: return node->dtype;
    default: return node->operands[index].array->dtype;
    }
}

bool expression_narrows(const expression *node) {
    const operation_row *row = &operation_rows[node->op];
    return node->kind == EXPRESSION_APPLY && row->rule != RULE_EXACT && row->result != SLOT_B &&
           node->dtype != dtype_widened(node->dtype);
}

/* The node's own terms, at most: the operation, its rounding, and its scalars and casts. */
static int64_t own_terms(const expression *node) {
    int64_t terms = (node->kind != EXPRESSION_CAST) + expression_narrows(node);
    for (int i = 0; i < node->operand_count; i++) {
        const cv_array *x = node->operands[i].array;
        if (x->form == FORM_CONSTANT)
            terms += 1;
        else if (x->dtype != expression_operand_dtype(node, i))
            terms += 2;
    }
    return max64(terms, 1);
}

/* Whether a pending array is its expression's own layout, and not some view of it. */
static bool is_whole(const cv_array *x, const expression *node) {
    if (x->offset != 0 || x->dtype != node->dtype || !array_is_contiguous(x, node->order))
        return false;
    for (int i = 1; i <= x->ndim || i <= node->ndim; i++)
        if ((i <= x->ndim ? x->shape[x->ndim - i] : 1) !=
            (i <= node->ndim ? node->shape[node->ndim - i] : 1))
            return false;
    return true;
}

/* A node that one kernel has computed is stored for the next. The exception is a node below one
 * that the same kernel computed: storing the upper node serves both. */
static bool can_inline(const cv_array *x, int64_t size, uint64_t parent_kernel) {
    const expression *node = x->storage->pending;
    return (node->kernel == 0 || node->kernel == parent_kernel) && array_size(x) == size &&
           is_whole(x, node);
}

typedef struct walk {
    uint64_t serial;
    int64_t elements;
    expression_size size;
    int storages;
    storage *obstacle; /* must be stored first */
    int loaded;
    const cv_array **loads;
} walk;

/* A gather's source is an input of its own, even if it is also loaded. */
static void walk_input(walk *state, const cv_array *x, bool gathered) {
    for (int i = 0; !gathered && i < state->loaded; i++)
        if (arrays_coincide(state->loads[i], x))
            return;
    if (!gathered && state->loaded < MAX_INPUTS)
        state->loads[state->loaded++] = x;
    state->size.inputs++;
    state->size.terms++;
    if (x->storage && x->storage->visit != state->serial) {
        x->storage->visit = state->serial;
        state->storages++;
        add_checked(&state->size.bytes, state->size.bytes, x->storage->bytes);
    }
}

static void walk_value(walk *state, const cv_array *x, uint64_t parent_kernel);

static void walk_operands(walk *state, const expression *node) {
    for (int i = 0; i < node->operand_count; i++) {
        if (node->kind == EXPRESSION_GATHER && i == 1)
            walk_input(state, node->operands[i].array, true);
        else
            walk_value(state, node->operands[i].array, node->kernel);
    }
}

static void walk_value(walk *state, const cv_array *x, uint64_t parent_kernel) {
    if (state->obstacle || x->form == FORM_CONSTANT)
        return;
    if (!array_is_pending(x)) {
        walk_input(state, x, false);
        return;
    }
    expression *node = x->storage->pending;
    if (!can_inline(x, state->elements, parent_kernel)) {
        state->obstacle = x->storage;
    } else if (node->visit != state->serial) {
        node->visit = state->serial;
        state->size.terms += node->own_terms;
        walk_operands(state, node);
    }
}

static storage *heaviest(const cv_array *const *values, int count) {
    storage *found = NULL;
    for (int i = 0; i < count; i++)
        if (array_is_pending(values[i]) &&
            (!found || values[i]->storage->pending->size.terms > found->pending->size.terms))
            found = values[i]->storage;
    return found;
}

typedef struct limits {
    int64_t terms, bytes;
} limits;

static bool within(expression_size size, int64_t storages, limits limit) {
    return size.terms <= limit.terms && size.inputs <= MAX_INPUTS &&
           (size.bytes <= limit.bytes || storages <= FREE_STORAGES);
}

/* The values are the operands of `parent`, if there is one. */
static bool settle(expression_size *size, const expression *parent, const cv_array *const *values,
                   int count, int64_t elements, limits limit) {
    for (;;) {
        const cv_array *loads[MAX_INPUTS];
        walk state = {.serial = serial_next(), .elements = elements, .loads = loads};
        if (parent)
            walk_operands(&state, parent);
        for (int i = 0; !parent && i < count; i++)
            walk_value(&state, values[i], 0);
        if (!state.obstacle && !within(state.size, state.storages, limit))
            state.obstacle = heaviest(values, count);
        *size = state.size;
        if (!state.obstacle)
            return true;
        if (!storage_evaluate(state.obstacle))
            return false;
    }
}

static const limits task_limits = {TASK_TERM_LIMIT, INT64_MAX};

bool values_settle(const cv_array *const *values, int count, int64_t size) {
    expression_size found;
    return settle(&found, NULL, values, count, size, task_limits);
}

static bool operands_settle(expression_size *size, const expression *node, limits limit) {
    const cv_array *operands[MAX_ARITY];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = node->operands[i].array;
    return settle(size, node, operands, node->operand_count, shape_size(node->shape, node->ndim),
                  limit);
}

bool expression_settle(const expression *node) {
    expression_size found;
    return operands_settle(&found, node, task_limits);
}

/* Adding up the operands' sizes is enough for most nodes, and spares a walk for each. */
static bool expression_fit(expression *node) {
    const int64_t elements = shape_size(node->shape, node->ndim);
    const limits limit = {TERM_LIMIT, node->storage->device->limit / MEMORY_SHARE};
    expression_size size = {0};
    bool inlines = true;
    for (int i = 0; i < node->operand_count; i++) {
        const cv_array *x = node->operands[i].array;
        expression_size part = {0};
        if (array_is_pending(x)) {
            inlines = inlines && can_inline(x, elements, 0);
            part = x->storage->pending->size;
        } else if (x->form != FORM_CONSTANT) {
            part = (expression_size){1, 1, x->storage ? x->storage->bytes : 0};
        }
        size.terms += part.terms;
        size.inputs += part.inputs;
        add_checked(&size.bytes, size.bytes, part.bytes);
    }
    if (!(inlines && within(size, size.inputs, limit)) && !operands_settle(&size, node, limit))
        return false;
    node->size = size;
    node->own_terms = own_terms(node);
    node->size.terms += node->own_terms;
    return true;
}

static bool reads_borrowed(const cv_array *x) {
    return x->storage && (storage_is_borrowed(x->storage) ||
                          (x->storage->pending && x->storage->pending->reads_borrowed));
}

cv_array *expression_new(const recipe *wanted) {
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS] = {0};
    int ndim = 0;
    const int shaping = wanted->kind == EXPRESSION_GATHER ? 1 : wanted->operand_count;
    for (int i = 0; i < shaping; i++)
        if (!shape_broadcast(shape, names, &ndim, wanted->operands[i]))
            return NULL;
    cv_array *result = array_unfilled(shape, ndim, wanted->dtype, wanted->order, wanted->device);
    if (!result)
        return NULL;
    memcpy(result->names, names, sizeof names);
    if (result->storage->bytes == 0)
        return result;

    expression *node = record_allocate(RECORD_EXPRESSION);
    if (!node)
        return NULL;
    node->kind = wanted->kind;
    node->op = wanted->op;
    node->runs_in = wanted->runs_in;
    node->dtype = wanted->dtype;
    node->operand_count = wanted->operand_count;
    node->storage = result->storage;
    node->reads_borrowed = false;
    node->kernel = node->visit = node->spent = 0;
    node->order = wanted->order;
    node->ndim = ndim;
    for (int d = 0; d < ndim; d++)
        node->shape[d] = shape[d];
    result->storage->pending = node;
    for (int i = 0; i < node->operand_count; i++) {
        node->operands[i].reader = node;
        edge_attach(&node->operands[i], (cv_array *)wanted->operands[i]);
        node->reads_borrowed = node->reads_borrowed || reads_borrowed(wanted->operands[i]);
    }
    return expression_fit(node) ? result : NULL;
}
