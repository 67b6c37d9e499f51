/* A storage with many readers has a treap of them: a search tree by their first byte, and a heap by
 * a hash. Each subtree knows its bounds, both in the storage and within a row of it, which tells
 * columns apart. */
#include "graph/reader_index.h"

#include <stdlib.h>

enum { FEW_READERS = 16, IN_STORAGE = 0, IN_ROW = 1 };

typedef struct bounds {
    int64_t first[2], last[2]; /* bytes */
} bounds;

typedef struct listing {
    edge *link;
    struct listing *children[2];
    bounds own, all;
} listing;

typedef struct reader_index {
    listing *root;
    int64_t row; /* bytes */
} reader_index;

static bounds bounds_of(const cv_array *x, int64_t row) {
    const int64_t size = dtype_size(x->dtype);
    int64_t lowest = 0, highest = 0, width = size;
    array_extent(x, &lowest, &highest);
    for (int d = 0; d < x->ndim; d++)
        if (x->shape[d] > 1 && x->strides[d] * size % row != 0)
            width += (x->shape[d] - 1) * abs64(x->strides[d]) * size;
    const int64_t first = (x->offset + lowest) * size, along = first % row;
    const bool wraps = along + width > row;
    return (bounds){{first, wraps ? 0 : along},
                    {(x->offset + highest + 1) * size - 1, (wraps ? row : along + width) - 1}};
}

static bool bounds_meet(const bounds *a, const bounds *b) {
    for (int i = IN_STORAGE; i <= IN_ROW; i++)
        if (a->last[i] < b->first[i] || b->last[i] < a->first[i])
            return false;
    return true;
}

static listing *refreshed(listing *self) {
    self->all = self->own;
    for (int side = 0; side < 2; side++) {
        for (int i = IN_STORAGE; self->children[side] && i <= IN_ROW; i++) {
            self->all.first[i] = min64(self->all.first[i], self->children[side]->all.first[i]);
            self->all.last[i] = max64(self->all.last[i], self->children[side]->all.last[i]);
        }
    }
    return self;
}

static uint64_t priority(const listing *self) {
    const uint64_t bits = (uintptr_t)self * UINT64_C(0x9e3779b97f4a7c15);
    return (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static int side_of(const listing *self, const listing *other) {
    const int64_t own = self->own.first[IN_STORAGE], first = other->own.first[IN_STORAGE];
    return first == own ? (uintptr_t)other > (uintptr_t)self : first > own;
}

static listing *tree_with(listing *root, listing *fresh) {
    if (!root)
        return fresh;
    const int side = side_of(root, fresh);
    listing *child = root->children[side] = tree_with(root->children[side], fresh);
    if (priority(child) <= priority(root))
        return refreshed(root);
    root->children[side] = child->children[!side];
    child->children[!side] = refreshed(root);
    return refreshed(child);
}

static listing *trees_joined(listing *low, listing *high) {
    if (!low || !high)
        return low ? low : high;
    if (priority(low) > priority(high)) {
        low->children[1] = trees_joined(low->children[1], high);
        return refreshed(low);
    }
    high->children[0] = trees_joined(low, high->children[0]);
    return refreshed(high);
}

static listing *tree_without(listing *root, const listing *dead) {
    if (root == dead)
        return trees_joined(root->children[0], root->children[1]);
    const int side = side_of(root, dead);
    root->children[side] = tree_without(root->children[side], dead);
    return refreshed(root);
}

static void index_close_if_empty(storage *store) {
    if (!store->index->root) {
        free(store->index);
        store->index = NULL;
    }
}

void reader_index_remove(edge *link) {
    storage *store = link->array->storage;
    store->index->root = tree_without(store->index->root, link->listing);
    free(link->listing);
    link->listing = NULL;
    index_close_if_empty(store);
}

/* A row is the longest step of the write or of the newest reader. */
static bool index_open(const cv_array *written) {
    storage *store = written->storage;
    if (!(store->index = host_allocate(sizeof *store->index)))
        return false;
    *store->index = (reader_index){NULL, 1};
    for (int i = 0; i < 2; i++) {
        const cv_array *x = i ? written : store->readers->array;
        for (int d = 0; d < x->ndim; d++)
            if (x->shape[d] > 1)
                store->index->row =
                    max64(store->index->row, abs64(x->strides[d]) * dtype_size(x->dtype));
    }
    return true;
}

/* Lists the readers up to `last`, from the oldest, so that those without a listing stay first. */
static bool index_extend(const cv_array *written, edge *last) {
    storage *store = written->storage;
    if (!store->index && !index_open(written))
        return false;
    for (edge *link = last;; link = (edge *)((char *)link->link - offsetof(edge, next))) {
        listing *fresh = link->listing = host_allocate(sizeof *fresh);
        if (!fresh) {
            index_close_if_empty(store);
            return false;
        }
        *fresh = (listing){link, .own = bounds_of(link->array, store->index->row)};
        store->index->root = tree_with(store->index->root, refreshed(fresh));
        if (link == store->readers)
            return true;
    }
}

typedef struct search {
    const cv_array *written;
    bounds wanted;
    reader_visitor *visit;
    void *context;
} search;

static bool edge_try(const search *self, edge *link) {
    return !arrays_overlap(link->array, self->written) || self->visit(self->context, link);
}

static bool tree_visit(const search *self, const listing *root) {
    return !root || !bounds_meet(&root->all, &self->wanted) ||
           (tree_visit(self, root->children[0]) &&
            (!bounds_meet(&root->own, &self->wanted) || edge_try(self, root->link)) &&
            tree_visit(self, root->children[1]));
}

bool readers_visit(const cv_array *written, reader_visitor *visit, void *context) {
    const storage *store = written->storage;
    int64_t unlisted = 0;
    edge *last = NULL;
    for (edge *link = store->readers; link && !link->listing; link = link->next, unlisted++)
        last = link;
    /* A write of most of the storage meets most readers anyway. */
    const bool is_part = array_size(written) * dtype_size(written->dtype) < store->bytes / 2;
    if (unlisted > FEW_READERS && is_part && !index_extend(written, last))
        return false;
    search self = {written, .visit = visit, .context = context};
    for (edge *link = store->readers; link && !link->listing; link = link->next)
        if (!edge_try(&self, link))
            return false;
    if (store->index)
        self.wanted = bounds_of(written, store->index->row);
    return !store->index || tree_visit(&self, store->index->root);
}
