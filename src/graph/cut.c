/* The limits on a pending array, and where the graph is cut when one is passed. */
#include "graph/evaluation.h"

#include <stdlib.h>

enum {
    MOST_NODES = 400,
    MOST_STORAGES = 24,
    /* A node may hold this many storages whatever their size, or else this share of the memory
     * limit. */
    FREE_STORAGES = 3,
    MEMORY_SHARE = 4
};

static bool is_within_limits(graph_size size, const device *where) {
    return size.nodes <= MOST_NODES && size.storages <= MOST_STORAGES &&
           (size.storages <= FREE_STORAGES || size.bytes <= where->limit / MEMORY_SHARE);
}

static graph_size size_of(const storage *store) {
    return store->pending ? store->pending->size : (graph_size){0, 1, store->bytes};
}

static void size_add(graph_size *total, graph_size part) {
    total->nodes += part.nodes;
    total->storages += part.storages;
    add_checked(&total->bytes, total->bytes, part.bytes);
}

/* ---- Counting. A sum over the operands counts shared nodes again and again. So a walk founds a
 * family, whose size covers all that it met and all that is built on them from then on. ---- */

typedef struct family {
    uint64_t number;
    graph_size size;
} family;

static family families[16];

static family *family_of(const storage *store) {
    family *found = &families[store->family % COUNT_OF(families)];
    return store->family && found->number == store->family ? found : NULL;
}

typedef struct walk {
    uint64_t serial;
    family *founded;
    storage_list *beneath;
} walk;

static bool walk_down(const walk *state, storage *store) {
    if (!store || store->visit == state->serial)
        return true;
    store->visit = state->serial;
    store->family = state->founded->number;
    const graph_node *self = store->pending;
    size_add(&state->founded->size, self ? (graph_size){.nodes = 1} : size_of(store));
    for (int i = 0; self && i < self->operand_count; i++)
        if (!walk_down(state, self->operands[i].array->storage))
            return false;
    return !self || !state->beneath || storage_list_add(state->beneath, store);
}

bool node_measure(graph_size *size, storage_list *beneath, const graph_node *self) {
    static uint64_t founded;
    const walk state = {serial_next(), &families[++founded % COUNT_OF(families)], beneath};
    *state.founded = (family){founded};
    if (!walk_down(&state, self->storage)) {
        state.founded->number = 0;
        return false;
    }
    *size = state.founded->size;
    return true;
}

static graph_size size_estimate(const graph_node *self) {
    graph_size sum = {.nodes = 1};
    family *kin = NULL;
    for (int i = 0; i < self->operand_count; i++) {
        const storage *store = self->operands[i].array->storage;
        if (store)
            size_add(&sum, size_of(store));
        if (store && store->pending && !kin)
            kin = family_of(store);
    }
    if (!kin)
        return sum;
    kin->size.nodes++;
    self->storage->family = kin->number;
    for (int i = 0; i < self->operand_count; i++) {
        storage *store = self->operands[i].array->storage;
        if (store && store->family != kin->number) {
            size_add(&kin->size, size_of(store));
            store->family = kin->number;
        }
    }
    return (graph_size){min64(sum.nodes, kin->size.nodes), min64(sum.storages, kin->size.storages),
                        min64(sum.bytes, kin->size.bytes)};
}

/* ---- Cutting. A node crosses a cut if it is older, and a newer one has read it. ---- */

static int by_birth(const void *a, const void *b) {
    const uint64_t first = (*(storage *const *)a)->pending->born;
    const uint64_t second = (*(storage *const *)b)->pending->born;
    return (first > second) - (first < second);
}

/* How many of the sorted nodes had been made when this one was last read. */
static int count_at_last_read(const storage_list *nodes, const graph_node *self) {
    int low = 0, high = nodes->count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (nodes->items[middle]->pending->born <= self->last_read)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The number of nodes before the latest cut that the fewest bytes cross. The newest quarter stays,
 * since it shows which of the rest are still in use. 0 after a failure. */
static int narrowest_cut(const storage_list *nodes) {
    const int count = nodes->count, first = (int)max64(count / 4, 1);
    double *changes = call_scratch(count + 1, sizeof *changes), crossing = 0, least = 0;
    for (int i = 0; changes && i <= count; i++)
        changes[i] = 0;
    int best = 0;
    for (int cut = 1; changes && cut <= count - first; cut++) {
        const storage *passed = nodes->items[cut - 1];
        changes[count_at_last_read(nodes, passed->pending)] -= (double)passed->bytes;
        crossing += (double)passed->bytes + changes[cut];
        if (cut == first || (cut > first && crossing <= least)) {
            least = crossing;
            best = cut;
        }
    }
    return best;
}

/* Other chains that hang on the old nodes cross too, such as a loop's running totals. Left pending,
 * each would compute those nodes again. */
static bool side_chains_add(storage_list *old, uint64_t cut, uint64_t serial) {
    const int most = old->count + MOST_NODES;
    int64_t largest = 0;
    for (int i = 0; i < old->count; i++)
        if (old->items[i]->pending->last_read >= cut)
            largest = max64(largest, old->items[i]->bytes);
    for (int i = 0; i < old->count; i++) {
        for (const edge *link = old->items[i]->readers; link && old->count < most;
             link = link->next) {
            storage *above = link->reader->storage;
            if (above->visit == serial || link->reader->born >= cut || above->bytes / 4 > largest)
                continue;
            above->visit = serial;
            if (!storage_list_add(old, above))
                return false;
        }
    }
    return true;
}

/* Replaces a walk's nodes with those that cross the best cut. */
static bool crossing_find(storage_list *nodes) {
    qsort((void *)nodes->items, (size_t)nodes->count, sizeof(storage *), by_birth);
    const int old = narrowest_cut(nodes);
    const uint64_t cut = nodes->items[old]->pending->born, serial = nodes->items[old]->visit;
    while (nodes->count > old)
        storage_release(nodes->items[--nodes->count]);
    if (old == 0 || !side_chains_add(nodes, cut, serial))
        return false;
    int kept = 0;
    for (int i = 0; i < nodes->count; i++) {
        storage *each = nodes->items[i];
        if (each->pending->last_read >= cut && (i < old || each->exposed))
            nodes->items[kept++] = each;
        else
            storage_release(each);
    }
    nodes->count = kept;
    return true;
}

bool node_fit(graph_node *self) {
    storage *store = self->storage;
    self->size = size_estimate(self);
    while (store->pending && !is_within_limits(self->size, store->device)) {
        if (!node_measure(&self->size, NULL, self))
            return false;
        if (self->size.nodes == 1 || is_within_limits(self->size, store->device))
            return true;
        storage_list nodes = {0};
        const bool cut = node_measure(&self->size, &nodes, self) && crossing_find(&nodes) &&
                         storages_evaluate(nodes.items, nodes.count);
        storage_list_clear(&nodes);
        if (!cut)
            return false;
    }
    return true;
}
