/* Taking a snapshot of the graph. */
#include "graph/evaluation.h"

#include <stdlib.h>
#include <string.h>

enum {
    FULL_NODES = 2048,
    /* Up to this many nodes are stored at their second use. More are a loop's history, which a few
     * results may each compute again. */
    FEW_REUSED = 8
};

static evaluation *spares;

evaluation *evaluation_begin(device *where) {
    evaluation *self = spares;
    if (self)
        spares = self->next_spare;
    else if ((self = host_allocate(sizeof *self)))
        *self = (evaluation){0};
    else
        return NULL;
    self->device = where;
    self->serial = serial_next();
    self->failed = self->busy = self->needs_kernel = false;
    self->stream = NULL;
    self->graph.node_count = self->graph.operand_count = 0;
    self->graph.number_count = self->graph.constant_count = 0;
    self->first_counter = self->last_shape = -1;
    self->made = NULL;
    return self;
}

bool evaluation_end(evaluation *self) {
    if (!self)
        return false;
    plan_release(self->made);
    self->next_spare = spares;
    spares = self;
    return self->busy;
}

void evaluations_trim(void) {
    while (spares) {
        evaluation *self = spares;
        spares = self->next_spare;
        free(self->graph.nodes);
        free(self->graph.operands);
        free(self->graph.numbers);
        free(self->entries);
        free(self->constants);
        free(self->tasks);
        free(self);
    }
    plans_trim();
}

bool evaluation_is_full(const evaluation *self) { return self->graph.node_count >= FULL_NODES; }

/* ---- Adding nodes. After a failure the numbers that these give mean nothing. ---- */

static int capture_fail(evaluation *self) {
    self->failed = true;
    return -1;
}

static void number_add(evaluation *self, int64_t number) {
    self->graph.numbers[self->graph.number_count++] = number;
}

static bool shape_is_at(const evaluation *self, int at, const int64_t *shape, int ndim) {
    return at >= 0 && self->graph.numbers[at] == ndim &&
           extents_equal(&self->graph.numbers[at + 1], shape, ndim);
}

/* Where it can, a node shares the shape of the one before it or of an operand. */
static int shape_add(evaluation *self, const int64_t *shape, int ndim, const int32_t *operands,
                     int count) {
    for (int i = 0; i < count; i++)
        if (operands[i] >= 0 &&
            shape_is_at(self, self->graph.nodes[operands[i]].shape, shape, ndim))
            return self->graph.nodes[operands[i]].shape;
    if (shape_is_at(self, self->last_shape, shape, ndim))
        return self->last_shape;
    self->last_shape = self->graph.number_count;
    number_add(self, ndim);
    for (int d = 0; d < ndim; d++)
        number_add(self, shape[d]);
    return self->last_shape;
}

/* Its details follow. -1 after a failure. */
static int node_add(evaluation *self, snapshot_node made, const int64_t *shape, int ndim,
                    const int32_t *operands, storage *store) {
    snapshot *graph = &self->graph;
    if (self->failed || !LIST_RESERVE(graph->nodes, self->node_room, graph->node_count + 1) ||
        !LIST_RESERVE(self->entries, self->entry_room, graph->node_count + 1) ||
        !LIST_RESERVE(graph->operands, self->operand_room, graph->operand_count + MAX_PIECES) ||
        !LIST_RESERVE(graph->numbers, self->number_room,
                      graph->number_count + 1 + CV_MAX_DIMS + 2 * MAX_PIECES))
        return capture_fail(self);
    const uint8_t computed = made.kind < NODE_VIEW ? store->pending->computed : 0;
    snapshot_node *added = &graph->nodes[graph->node_count];
    *added = made;
    added->operands = graph->operand_count;
    added->shape = shape_add(self, shape, ndim, operands, made.operand_count);
    added->details = graph->number_count;
    for (int i = 0; i < made.operand_count; i++) {
        graph->operands[graph->operand_count++] = operands[i];
        if (operands[i] < 0 || made.kind == NODE_VIEW)
            continue;
        const snapshot_node *below = &graph->nodes[operands[i]];
        entry *read = &self->entries[below->kind == NODE_VIEW ? graph->operands[below->operands]
                                                              : operands[i]];
        read->reads += made.kind < NODE_VIEW;
        read->least_computed = computed < read->least_computed ? computed : read->least_computed;
    }
    self->entries[graph->node_count] = (entry){store, .next = -1, .least_computed = OFTEN};
    return graph->node_count++;
}

static int layout_add(evaluation *self, node_kind kind, const cv_array *x, int64_t detail,
                      int32_t base) {
    /* Only a drop-in interface reads foreign memory that has no handle. */
    const bool is_raw = kind == NODE_STORED && x->storage->foreign && !x->storage->exposed;
    const snapshot_node made = {(uint8_t)kind, .dtype = (uint8_t)x->dtype,
                                .flags = is_raw ? NODE_UNBROKEN : 0,
                                .operand_count = kind == NODE_VIEW};
    const int added = node_add(self, made, x->shape, x->ndim, &base, x->storage);
    if (added < 0)
        return added;
    self->entries[added].array = x;
    number_add(self, detail);
    for (int d = 0; d < x->ndim; d++)
        number_add(self, x->shape[d] > 1 ? x->strides[d] : 0);
    return added;
}

/* Two with equal values stay apart, so that a kernel's structure does not depend on them. */
static int counter_capture(evaluation *self, const cv_array *x) {
    for (int at = self->first_counter; at >= 0; at = self->entries[at].next)
        if (self->entries[at].array == x)
            return at;
    const int added = layout_add(self, NODE_COUNTER, x, 0, 0);
    if (added >= 0) {
        self->entries[added].next = self->first_counter;
        self->first_counter = added;
    }
    return added;
}

static void storage_meet(evaluation *self, storage *store, int slot) {
    store->visit = self->serial;
    store->slot = slot;
    if (lock_has_paused_calls())
        self->busy |= usage_is_written_elsewhere(&store->usage);
}

/* A leaf, or a view of a pending storage. The storage has been met. */
static int alias_capture(evaluation *self, const cv_array *x) {
    const int first = x->storage->slot;
    const bool pending = x->storage->pending != NULL;
    for (int at = first; at >= 0; at = self->entries[at].next)
        if (self->entries[at].array && arrays_coincide(self->entries[at].array, x))
            return at;
    const int added = first < 0 ? -1
                                : layout_add(self, pending ? NODE_VIEW : NODE_STORED, x,
                                             pending ? x->offset : first, first);
    if (added >= 0) {
        self->entries[added].next = self->entries[first].next;
        self->entries[first].next = added;
    }
    return added;
}

static int constant_capture(evaluation *self, const cv_array *x, cv_dtype dtype) {
    const int number = self->graph.constant_count;
    if (!LIST_RESERVE(self->constants, self->constant_room, number + 1))
        return capture_fail(self);
    self->constants[number] = x->dtype == dtype ? x->value : scalar_cast(x->value, x->dtype, dtype);
    self->graph.constant_count++;
    return ~number;
}

static int node_capture(evaluation *self, storage *store);

/* `dtype` is for a constant. */
static int value_capture(evaluation *self, const cv_array *x, cv_dtype dtype, bool gathered) {
    if (!x->storage)
        return x->form == FORM_CONSTANT ? constant_capture(self, x, dtype)
                                        : counter_capture(self, x);
    if (x->storage->pending) {
        const int base = node_capture(self, x->storage);
        return !gathered && array_is_whole(x) ? base : alias_capture(self, x);
    }
    if (evaluation_has(self, x->storage))
        return alias_capture(self, x);
    storage_meet(self, x->storage, layout_add(self, NODE_STORED, x, self->graph.node_count, 0));
    return x->storage->slot;
}

/* The limit on a node's size bounds this recursion. */
static int node_capture(evaluation *self, storage *store) {
    if (evaluation_has(self, store))
        return store->slot;
    const graph_node *own = store->pending;
    const snapshot_node made = {own->kind,
                                own->op,
                                own->runs_in,
                                own->dtype,
                                own->flags | (store->exposed ? NODE_VISIBLE : 0),
                                (uint16_t)own->operand_count};
    int32_t operands[MAX_PIECES];
    for (int i = 0; i < own->operand_count; i++) {
        const cv_array *x = own->operands[i].array;
        operands[i] =
            value_capture(self, x, x->storage ? x->dtype : operand_dtype(&made, i, x->dtype),
                          own->kind == NODE_GATHER && i == 1);
    }
    const int added = node_add(self, made, own->shape, own->ndim, operands, store);
    if (added >= 0 && own->kind >= NODE_PAD)
        number_add(self, own->detail);
    for (int d = 0; added >= 0 && own->shifts && d < own->ndim; d++)
        number_add(self, own->shifts[d]);
    self->busy |= own->filling;
    storage_meet(self, store, added);
    return added;
}

/* ---- Roots ---- */

static int root_capture(evaluation *self, storage *store) {
    const int root = node_capture(self, store);
    if (root >= 0)
        self->graph.nodes[root].flags |= NODE_ASKED;
    return root;
}

int evaluation_ask(evaluation *self, storage *store) {
    const graph_node *partner = store->pending->partner;
    const bool follows = partner && partner->born < store->pending->born;
    if (follows)
        root_capture(self, partner->storage);
    const int root = root_capture(self, store);
    if (partner && !follows)
        root_capture(self, partner->storage);
    return root;
}

int evaluation_write(evaluation *self, const cv_array *destination, const cv_array *value) {
    const int32_t source = value_capture(self, value, destination->dtype, false);
    const int place = value_capture(self, destination, destination->dtype, false);
    const snapshot_node made = {NODE_WRITE, .dtype = (uint8_t)destination->dtype,
                                .operand_count = 1};
    if (node_add(self, made, destination->shape, destination->ndim, &source, NULL) >= 0)
        number_add(self, place);
    return place;
}

int evaluation_sink(evaluation *self, const cv_array *like, const cv_array *const *values,
                    const cv_array *const *outputs, int count) {
    int32_t operands[MAX_PIECES] = {0};
    int places[MAX_PIECES];
    cv_dtype dtypes[MAX_PIECES];
    for (int i = 0; i < count; i++) {
        const cv_array *output = outputs ? outputs[i] : NULL;
        dtypes[i] = (output ? output : values[i])->dtype;
        operands[i] = value_capture(self, values[i], dtypes[i], false);
        places[i] = output ? value_capture(self, output, dtypes[i], false) : -1;
    }
    const snapshot_node made = {NODE_SINK, .operand_count = (uint16_t)count};
    const int added = node_add(self, made, like->shape, like->ndim, operands, NULL);
    for (int i = 0; added >= 0 && i < count; i++) {
        number_add(self, dtypes[i]);
        number_add(self, places[i]);
    }
    return added;
}

/* A node is used again if a reader has been computed less often. Otherwise storing that one serves
 * both. */
static void history_flag(evaluation *self) {
    int reused = 0;
    for (int pass = 0; pass == 0 || (pass == 1 && reused > 0); pass++) {
        for (int i = 0; i < self->graph.node_count; i++) {
            snapshot_node *each = &self->graph.nodes[i];
            if (each->kind >= NODE_VIEW || each->flags & NODE_ASKED)
                continue;
            const entry *own = &self->entries[i];
            const graph_node *node = own->store->pending;
            if (node->readers_made > own->reads)
                each->flags |= NODE_READ_ELSEWHERE;
            if (node->computed <= own->least_computed)
                continue;
            if (pass == 0)
                reused++;
            else if (reused <= FEW_REUSED || node->computed == OFTEN)
                each->flags |= NODE_USED;
        }
    }
}

bool evaluation_only_looks(const evaluation *self) {
    const int last = self->graph.node_count - 1;
    return last >= 0 && self->graph.nodes[last].kind < NODE_VIEW &&
           self->entries[last].store->pending->only_looks;
}

bool evaluation_plan(evaluation *self) {
    if (!self || self->busy || call_failed())
        return false;
    if (!evaluation_only_looks(self))
        history_flag(self);
    self->made = plan_find(&self->graph);
    return self->made != NULL;
}
