/* Making and dropping nodes. */
#include "graph/node.h"

#include "graph/reader_index.h"
#include "graph/records.h"
#include "graph/watch.h"

#include <stdlib.h>
#include <string.h>

uint64_t serial_next(void) {
    static uint64_t serial;
    return ++serial;
}

bool storage_list_add(storage_list *list, storage *store) {
    if (list->count == list->room &&
        !list_reserve((void *)&list->items, &list->room, list->count + 1, sizeof(storage *)))
        return false;
    list->items[list->count++] = storage_retain(store);
    return true;
}

void storage_list_clear(storage_list *list) {
    for (int i = 0; i < list->count; i++)
        storage_release(list->items[i]);
    free((void *)list->items);
    *list = (storage_list){0};
}

void edge_attach(edge *link, cv_array *array) {
    link->array = array_retain(array);
    link->link = NULL;
    link->listing = NULL;
    if (!array->storage)
        return;
    link->link = &array->storage->readers;
    link->next = array->storage->readers;
    if (link->next)
        link->next->link = &link->next;
    array->storage->readers = link;
}

void edge_detach(edge *link) {
    if (link->listing)
        reader_index_remove(link);
    if (link->link) {
        *link->link = link->next;
        if (link->next)
            link->next->link = link->link;
    }
    array_release(link->array);
}

/* The limit on a node's size bounds this recursion. */
void node_drop(graph_node *self) {
    self->storage->pending = NULL;
    for (int queue = 0; self->queued; queue++)
        backlog_leave(self, (queue_kind)queue);
    if (self->partner)
        self->partner->partner = NULL;
    for (int i = 0; i < self->operand_count; i++)
        edge_detach(&self->operands[i]);
    if (self->operands != self->few)
        free(self->operands);
    if (self->shifts)
        free(self->shifts);
    record_release(RECORD_NODE, self);
}

bool view_is_whole(const cv_array *x) {
    const graph_node *self = x->storage->pending;
    if (x->offset != 0 || x->dtype != self->dtype)
        return false;
    for (int i = 1; i <= x->ndim || i <= self->ndim; i++)
        if ((i <= x->ndim ? x->shape[x->ndim - i] : 1) !=
            (i <= self->ndim ? self->shape[self->ndim - i] : 1))
            return false;
    return array_is_contiguous(x, self->flags & NODE_COLUMN_MAJOR ? CV_COLUMN_MAJOR : CV_ROW_MAJOR);
}

/* A write gives its destination's readers the old contents, so none may come while it runs. */
static void writes_await(const recipe *wanted) {
    for (int i = 0; i < wanted->operand_count; i++) {
        const storage *store = wanted->operands[i]->storage;
        if (store && usage_is_written_elsewhere(&store->usage)) {
            usage_wait_to_read();
            i = -1;
        }
    }
}

static graph_node *node_allocate(const recipe *wanted, int ndim) {
    graph_node *self = record_allocate(RECORD_NODE);
    if (!self)
        return NULL;
    self->operands = wanted->operand_count <= MAX_ARITY
                         ? self->few
                         : host_allocate((size_t)wanted->operand_count * sizeof(edge));
    self->shifts = NULL;
    if (self->operands && !wanted->shifts)
        return self;
    if (self->operands && (self->shifts = host_allocate((size_t)ndim * sizeof(int64_t)))) {
        memcpy(self->shifts, wanted->shifts, (size_t)ndim * sizeof(int64_t));
        return self;
    }
    record_release(RECORD_NODE, self);
    return NULL;
}

static void operand_attach(graph_node *self, edge *link, const cv_array *x) {
    link->reader = self;
    edge_attach(link, (cv_array *)x);
    if (!x->storage)
        return;
    graph_node *below = x->storage->pending;
    self->reads_borrowed |= below ? below->reads_borrowed : storage_is_borrowed(x->storage);
    if (below) {
        self->owed |= below->owed && !x->storage->exposed;
        below->last_read = self->born;
        below->readers_made++;
    }
}

cv_array *node_make(const recipe *wanted, const int64_t *shape, int ndim) {
    const cv_order order = wanted->flags & NODE_COLUMN_MAJOR ? CV_COLUMN_MAJOR : CV_ROW_MAJOR;
    cv_array *result = array_unfilled(shape, ndim, wanted->dtype, order, wanted->device);
    if (!result || result->storage->bytes == 0)
        return result;
    if (lock_has_paused_calls())
        writes_await(wanted);
    graph_node *self = result->storage->pending = node_allocate(wanted, ndim);
    if (!self)
        return NULL;
    result->original = true;
    self->storage = result->storage;
    self->kind = (uint8_t)wanted->kind;
    self->op = (uint8_t)wanted->op;
    self->runs_in = (uint8_t)wanted->runs_in;
    self->dtype = (uint8_t)wanted->dtype;
    self->flags = (uint16_t)wanted->flags;
    self->computed = self->queued = 0;
    self->reads_borrowed = self->only_looks = self->filling = false;
    self->owed = kind_folds(wanted->kind) || wanted->kind == NODE_JOIN;
    self->operand_count = wanted->operand_count;
    self->born = self->last_read = serial_next();
    self->readers_made = 0;
    self->spent = 0;
    self->partner = NULL;
    self->detail = wanted->detail;
    self->ndim = ndim;
    for (int d = 0; d < ndim; d++)
        self->shape[d] = shape[d];
    for (int i = 0; i < self->operand_count; i++)
        operand_attach(self, &self->operands[i], wanted->operands[i]);
    return node_fit(self) ? result : NULL;
}

cv_array *node_new(const recipe *wanted, const int64_t *shape, int ndim) {
    return watched_threads > 0 ? watch_node(wanted, shape, ndim) : node_make(wanted, shape, ndim);
}

/* The usual case: the others have the shape and names of one operand, or no axes. */
static bool operand_shapes(const cv_array **like, const recipe *wanted, int count) {
    const cv_array *found = wanted->operands[0];
    for (int i = 1; i < count; i++) {
        const cv_array *x = wanted->operands[i];
        if (found->ndim == 0)
            found = x;
        else if (x->ndim > 0 && !arrays_align(x, found))
            return false;
    }
    *like = found;
    return true;
}

static cv_array *node_named(const recipe *wanted, const int64_t *shape, int ndim,
                            const axis_name *names) {
    cv_array *result = node_new(wanted, shape, ndim);
    if (result)
        memcpy(result->names, names, sizeof result->names);
    return result;
}

cv_array *node_like(const recipe *wanted, const cv_array *like) {
    return node_named(wanted, like->shape, like->ndim, like->names);
}

cv_array *node_broadcast(const recipe *wanted, int count) {
    const cv_array *like;
    if (operand_shapes(&like, wanted, count))
        return node_like(wanted, like);
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS] = {0};
    int ndim = 0;
    for (int i = 0; i < count; i++)
        if (!shape_broadcast(shape, names, &ndim, wanted->operands[i]))
            return NULL;
    return node_named(wanted, shape, ndim, names);
}
