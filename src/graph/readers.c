#include "graph/readers.h"

#include "graph/reader_index.h"

#include <stdlib.h>

void readers_spend(const cv_array *value, const cv_array *moved, uint64_t write) {
    if (!array_is_pending(value) || value->storage->references > 1)
        return;
    graph_node *node = value->storage->pending;
    int64_t holders = value->references - value->temporary - (value == moved);
    for (const edge *link = value->storage->readers; link; link = link->next)
        holders -= link->reader->spent == write;
    if (holders > 0 || node->spent == write)
        return;
    node->spent = write;
    for (int i = 0; i < node->operand_count; i++)
        readers_spend(node->operands[i].array, moved, write);
}

static void view_move(cv_array *view, storage *store) {
    storage_retain(store);
    storage_release(view->storage);
    view->storage = store;
}

cv_array *array_transplant(const cv_array *x, storage *store) {
    cv_array *view = array_view(x);
    if (view)
        view_move(view, store);
    return view;
}

/* Without the repeats of its broadcast axes. */
static int64_t distinct_elements(const cv_array *x) {
    int64_t elements = 1;
    for (int d = 0; d < x->ndim; d++)
        elements *= x->strides[d] == 0 ? 1 : x->shape[d];
    return elements;
}

/* ---- Small nodes ---- */

typedef struct climb {
    storage_list *small;
    uint64_t write, serial;
    int64_t elements; /* that the lowest node reads */
} climb;

static bool climb_to(climb *state, const graph_node *node) {
    storage *store = node->storage;
    if (node->spent == state->write || store->visit == state->serial)
        return true;
    store->visit = state->serial;
    if (store->exposed && node_elements(node) <= state->elements / 2)
        return storage_list_add(state->small, store);
    for (const edge *link = store->readers; link; link = link->next)
        if (!climb_to(state, link->reader))
            return false;
    return true;
}

static bool climb_from(void *context, edge *link) {
    climb *state = context;
    state->elements = distinct_elements(link->array);
    return state->elements == 1 || climb_to(state, link->reader);
}

bool readers_list_small(storage_list *small, const cv_array *written, uint64_t write) {
    return !written->storage->readers ||
           readers_visit(written, climb_from, &(climb){small, write, serial_next()});
}

/* ---- Copies of the old contents ---- */

/* Past this many, one copy of the stretch that they lie in takes less time. */
enum { MOST_REGIONS = 64 };

typedef struct survey {
    uint64_t write;
    int count; /* of the regions that outlive it */
    int64_t bytes;
    const cv_array *regions[MOST_REGIONS];
} survey;

static bool region_note(void *context, edge *link) {
    survey *self = context;
    const cv_array *x = link->array;
    if (link->reader->spent == self->write)
        return true;
    for (int i = 0; i < self->count && i < MOST_REGIONS; i++)
        if (arrays_coincide(self->regions[i], x))
            return true;
    if (self->count < MOST_REGIONS)
        self->regions[self->count] = x;
    self->count += self->count <= MOST_REGIONS;
    self->bytes += min64(distinct_elements(x) * dtype_size(x->dtype), x->storage->bytes);
    return self->bytes < x->storage->bytes;
}

/* It stops once the regions have as many bytes as the storage. */
static void survey_take(survey *self, const cv_array *written, uint64_t write) {
    self->write = write;
    self->count = 0;
    self->bytes = 0;
    if (written->storage->readers)
        readers_visit(written, region_note, self);
}

bool readers_need_all(const cv_array *written, uint64_t write) {
    survey found;
    survey_take(&found, written, write);
    return found.bytes >= written->storage->bytes;
}

/* Valid until the next pause. */
typedef struct edge_list {
    edge **items;
    int count, room;
} edge_list;

static bool edge_note(void *context, edge *link) {
    edge_list *list = context;
    if (list->count == list->room &&
        !list_reserve((void *)&list->items, &list->room, list->count + 1, sizeof(edge *)))
        return false;
    list->items[list->count++] = link;
    return true;
}

static void edge_repoint(edge *link, cv_array *array) {
    edge_detach(link);
    edge_attach(link, array);
}

static cv_array *region_copy(const cv_array *x) {
    cv_array *part = array_view(x);
    for (int d = 0; part && d < x->ndim; d++)
        if (x->strides[d] == 0)
            part->shape[d] = 1;
    const cv_array *copy =
        part ? array_new(part->shape, x->ndim, x->dtype, CV_ROW_MAJOR, x->device) : NULL;
    return copy && array_assign(copy, part, NULL) ? array_expand(copy, x->shape, x->ndim) : NULL;
}

static bool region_detach(const cv_array *written, const cv_array *region) {
    cv_array *copy = region_copy(region);
    edge_list edges = {0};
    const bool listed = copy && readers_visit(written, edge_note, &edges);
    for (int i = 0; listed && i < edges.count; i++)
        if (arrays_coincide(edges.items[i]->array, region))
            edge_repoint(edges.items[i], copy);
    free((void *)edges.items);
    return listed;
}

typedef struct stretch {
    int64_t first, end; /* bytes */
} stretch;

static bool stretch_widen(void *context, edge *link) {
    enum { ALIGNMENT = 256 };
    stretch *self = context;
    const cv_array *x = link->array;
    int64_t lowest = 0, highest = 0;
    array_extent(x, &lowest, &highest);
    const int64_t first = (x->offset + lowest) * dtype_size(x->dtype);
    /* An argument may lie nearer the start of its storage in another call. */
    self->first = min64(self->first, x->storage->is_shadow ? first : first - first % ALIGNMENT);
    self->end = max64(self->end, (x->offset + highest + 1) * dtype_size(x->dtype));
    return true;
}

/* The spent readers move too, since the write then has no overlap left to work around. */
static bool stretch_detach(const cv_array *written) {
    storage *store = written->storage;
    stretch read = {INT64_MAX, 0};
    if (!readers_visit(written, stretch_widen, &read))
        return false;
    const int64_t bytes = read.end - read.first;
    const cv_array *copy = array_new(&bytes, 1, CV_UINT8, CV_ROW_MAJOR, store->device);
    edge_list edges = {0};
    bool done = copy &&
                device_copy(store->device, array_address(copy), store->device,
                            store->data + read.first, bytes) &&
                readers_visit(written, edge_note, &edges);
    for (int i = 0; done && i < edges.count; i++) {
        cv_array *moved = array_transplant(edges.items[i]->array, copy->storage);
        if ((done = moved != NULL)) {
            moved->offset -= read.first / dtype_size(moved->dtype);
            edge_repoint(edges.items[i], moved);
        }
    }
    free((void *)edges.items);
    return done;
}

bool readers_detach(const cv_array *written, uint64_t write) {
    survey found;
    survey_take(&found, written, write);
    if (call_failed() || found.count == 0)
        return !call_failed();
    if (found.count > MOST_REGIONS || found.bytes >= written->storage->bytes)
        return stretch_detach(written);
    /* A reader may go while a copy is made. */
    for (int i = 0; i < found.count; i++)
        if (!(found.regions[i] = array_view(found.regions[i])))
            return false;
    for (int i = 0; i < found.count; i++)
        if (!region_detach(written, found.regions[i]))
            return false;
    return true;
}

/* ---- Exchanging the contents ---- */

/* Gives an edge a handle that nothing else holds beyond this call. */
static bool edge_own_handle(edge *link) {
    if (link->array->references == 1)
        return true;
    cv_array *own = array_retain(array_view(link->array));
    if (!own)
        return false;
    array_release(link->array);
    link->array = own;
    return true;
}

bool readers_prepare_exchange(storage *store) {
    for (edge *link = store->readers; link; link = link->next)
        if (!edge_own_handle(link))
            return false;
    return true;
}

void readers_exchange(storage *store, storage *fresh) {
    for (edge *link = store->readers; link; link = link->next)
        view_move(link->array, fresh);
    char *data = fresh->data;
    fresh->data = store->data;
    fresh->pending = store->pending;
    fresh->readers = store->readers;
    fresh->index = store->index;
    if (fresh->pending) {
        fresh->pending->storage = fresh;
        backlog_leave(fresh->pending, QUEUE_OWED);
    }
    if (fresh->readers)
        fresh->readers->link = &fresh->readers;
    fresh->exposed = store->exposed;
    fresh->family = store->family;
    store->data = data;
    store->pending = NULL;
    store->readers = NULL;
    store->index = NULL;
    store->family = 0;
}

bool array_unshare(cv_array *x) {
    x->original = false;
    for (edge *link = x->storage ? x->storage->readers : NULL; link && x->references > 1;
         link = link->next)
        if (link->array == x && !edge_own_handle(link))
            return false;
    return true;
}
