#include "graph/readers.h"

void readers_spend(const cv_array *value, const cv_array *moved, uint64_t write) {
    if (!array_is_pending(value) || value->storage->references > 1)
        return;
    expression *node = value->storage->pending;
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
    store->references++;
    storage_release(view->storage);
    view->storage = store;
}

cv_array *array_transplant(const cv_array *x, storage *store) {
    cv_array *view = array_view(x);
    if (view)
        view_move(view, store);
    return view;
}

static bool edge_repoint(edge *link, cv_array *array) {
    if (!array)
        return false;
    edge_detach(link);
    edge_attach(link, array);
    return true;
}

/* x without the repeats of its broadcast axes. */
static cv_array *distinct_part(const cv_array *x) {
    cv_array *part = array_view(x);
    for (int d = 0; part && d < x->ndim; d++)
        if (x->strides[d] == 0)
            part->shape[d] = 1;
    return part;
}

static int64_t distinct_bytes(const cv_array *x) {
    int64_t bytes = dtype_size(x->dtype);
    for (int d = 0; d < x->ndim; d++)
        bytes *= x->strides[d] == 0 ? 1 : x->shape[d];
    return bytes;
}

static cv_array *region_copy(const cv_array *x) {
    const cv_array *part = distinct_part(x);
    cv_array *copy =
        part ? array_new(part->shape, x->ndim, x->dtype, CV_ROW_MAJOR, x->device) : NULL;
    return copy && array_fill(copy, part) ? array_expand(copy, x->shape, x->ndim) : NULL;
}

static bool needs_old_contents(const edge *link, const cv_array *written, uint64_t write) {
    return link->reader->spent != write && arrays_overlap(link->array, written);
}

static bool detach_regions(const cv_array *written, uint64_t write) {
    edge **next = &written->storage->readers;
    while (*next) {
        if (!needs_old_contents(*next, written, write)) {
            next = &(*next)->next;
            continue;
        }
        const cv_array *region = array_view((*next)->array);
        cv_array *copy = region ? region_copy(region) : NULL;
        if (!copy)
            return false;
        for (edge *link = *next, *after = NULL; link; link = after) {
            after = link->next;
            if (arrays_coincide(link->array, region))
                edge_repoint(link, copy);
        }
    }
    return true;
}

/* The spent readers move too, since the write then has no overlap left to work around. */
static bool detach_whole(const cv_array *written) {
    storage *store = written->storage;
    const cv_array *copy = array_new(&store->bytes, 1, CV_UINT8, CV_ROW_MAJOR, store->device);
    if (!copy ||
        !device_copy(store->device, array_data(copy), store->device, store->data, store->bytes))
        return false;
    for (edge *link = store->readers, *after = NULL; link; link = after) {
        after = link->next;
        if (arrays_overlap(link->array, written) &&
            !edge_repoint(link, array_transplant(link->array, copy->storage)))
            return false;
    }
    return true;
}

int64_t readers_need(const cv_array *written, uint64_t write) {
    const storage *store = written->storage;
    int64_t bytes = 0;
    const cv_array *previous = NULL;
    for (const edge *link = store->readers; link && bytes < store->bytes; link = link->next) {
        if ((previous && arrays_coincide(link->array, previous)) ||
            !needs_old_contents(link, written, write))
            continue;
        previous = link->array;
        bytes += min64(distinct_bytes(previous), store->bytes);
    }
    return bytes;
}

bool readers_detach(const cv_array *written, uint64_t write) {
    const int64_t bytes = readers_need(written, write);
    if (bytes == 0)
        return true;
    return bytes < written->storage->bytes ? detach_regions(written, write) : detach_whole(written);
}

/* Gives an edge a handle that nothing else holds beyond this call. */
static bool edge_own_handle(edge *link) {
    cv_array *own = array_retain(array_view(link->array));
    if (!own)
        return false;
    array_release(link->array);
    link->array = own;
    return true;
}

bool readers_exchange(storage *store, storage *fresh) {
    /* Everything that can fail comes before the first change. */
    for (edge *link = store->readers; link; link = link->next)
        if (!edge_own_handle(link))
            return false;
    for (edge *link = store->readers; link; link = link->next)
        view_move(link->array, fresh);
    char *data = fresh->data;
    fresh->data = store->data;
    fresh->pending = store->pending;
    fresh->readers = store->readers;
    if (fresh->pending)
        fresh->pending->storage = fresh;
    if (fresh->readers)
        fresh->readers->link = &fresh->readers;
    store->data = data;
    store->pending = NULL;
    store->readers = NULL;
    return true;
}

bool array_unshare(cv_array *x) {
    for (edge *link = x->storage ? x->storage->readers : NULL; link; link = link->next)
        if (link->array == x && !edge_own_handle(link))
            return false;
    return true;
}
