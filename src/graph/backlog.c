/* Pending arrays that must not stay so for long.
 *
 * A heavy one holds much more memory than it would take. It is stored once a bounded amount has
 * been allocated since it was made, which does not depend on the host's collector, and at once when
 * memory is short. An owed one comes from a reduction or a join, and graph_complete() stores it. */
#include "graph/evaluation.h"
#include "graph/records.h"

enum {
    HEAVY_RATIO = 16,
    OWED_RATIO = 2, /* for one that nothing has consumed, and so is wanted for itself */
    MOST_GRACE = 64 << 20,
    GRACE_SHARE = 16,  /* of the memory limit, if that is less */
    RESERVE_SHARE = 32 /* of it, within which memory is short */
};

typedef struct queue {
    graph_node *oldest, *newest;
    int64_t count;
} queue;

typedef struct backlog {
    queue queues[QUEUES];
    uint64_t allocated;
} backlog;

static backlog *backlog_of(const device *where) {
    static backlog backlogs[1 + MAX_GPUS];
    return &backlogs[where->id + 1];
}

static void queue_enter(graph_node *self, queue_kind kind) {
    queue *own = &backlog_of(self->storage->device)->queues[kind];
    self->links[kind] = (queue_link){own->newest, NULL};
    *(own->newest ? &own->newest->links[kind].newer : &own->oldest) = self;
    own->newest = self;
    own->count++;
    self->queued |= 1 << kind;
}

void backlog_leave(graph_node *self, queue_kind kind) {
    if (!(self->queued >> kind & 1))
        return;
    queue *own = &backlog_of(self->storage->device)->queues[kind];
    const queue_link link = self->links[kind];
    *(link.older ? &link.older->links[kind].newer : &own->oldest) = link.newer;
    *(link.newer ? &link.newer->links[kind].older : &own->newest) = link.older;
    own->count--;
    self->queued &= ~(1 << kind);
}

/* ---- Heavy ---- */

static bool is_heavy(const graph_node *self) {
    return self->size.bytes / (self->owed && !self->computed ? OWED_RATIO : HEAVY_RATIO) >=
           self->storage->bytes;
}

static bool make_room(device *where, int64_t bytes, bool refused);

static void heavy_consider(graph_node *self) {
    if (self->queued >> QUEUE_HEAVY & 1 || !is_heavy(self) || self->storage->recorded)
        return;
    device *where = self->storage->device;
    queue_enter(self, QUEUE_HEAVY);
    self->queued_at = (int64_t)backlog_of(where)->allocated;
    where->make_room = make_room;
}

/* It never waits, since its caller may be in the way of others. */
static bool heavy_store(graph_node *self) {
    if (self->filling || !node_measure(&self->size, NULL, self) || !is_heavy(self))
        return false;
    evaluation *work = evaluation_begin(self->storage->device);
    if (work)
        evaluation_ask(work, self->storage);
    const bool done = evaluation_plan(work) && evaluation_run(work, NULL, NULL);
    evaluation_end(work);
    return done;
}

/* Those that have waited for `grace` bytes. One that cannot be stored now waits again. */
static bool heavies_store(backlog *own, uint64_t now, int64_t grace) {
    static _Thread_local bool under_way;
    if (under_way || call_failed())
        return false;
    under_way = true;
    bool any = false;
    const queue *heavies = &own->queues[QUEUE_HEAVY];
    for (int64_t left = heavies->count; left > 0 && heavies->oldest && !call_failed(); left--) {
        graph_node *self = heavies->oldest;
        if (grace > 0 && (int64_t)(now - (uint64_t)self->queued_at) < grace)
            break;
        storage *store = storage_retain(self->storage);
        backlog_leave(self, QUEUE_HEAVY);
        any |= heavy_store(self);
        if (store->pending)
            heavy_consider(store->pending);
        storage_release(store);
    }
    under_way = false;
    call_recover();
    return any;
}

static bool make_room(device *where, int64_t bytes, bool refused) {
    backlog *own = backlog_of(where);
    const uint64_t before = own->allocated;
    own->allocated += refused ? 0 : (uint64_t)min64(bytes, MOST_GRACE);
    if (!own->queues[QUEUE_HEAVY].oldest)
        return false;
    const bool is_short =
        refused || bytes > where->limit - where->limit / RESERVE_SHARE - where->in_use;
    return heavies_store(own, before, is_short ? 0 : min64(MOST_GRACE, where->limit / GRACE_SHARE));
}

void graph_trim(device *where) {
    if (where && !recording_now())
        heavies_store(backlog_of(where), 0, 0);
    evaluations_trim();
    records_trim();
}

static void readers_weigh(const storage *store, int64_t bytes) {
    for (const edge *link = store->readers; link; link = link->next) {
        graph_node *above = link->reader;
        if (above->size.bytes >= bytes)
            continue;
        above->size.bytes = bytes;
        if (above->storage->exposed)
            heavy_consider(above);
        readers_weigh(above->storage, bytes);
    }
}

void backlog_weigh_readers(const storage *store) { readers_weigh(store, store->bytes); }

void backlog_enter(graph_node *self) {
    heavy_consider(self);
    if (self->owed && !self->storage->recorded)
        queue_enter(self, QUEUE_OWED);
}

/* ---- Owed ---- */

/* From the newest down, since storing one consumes those beneath it. */
static bool owed_store(device *where, uint64_t since) {
    evaluation *work = evaluation_begin(where);
    graph_node *self = backlog_of(where)->queues[QUEUE_OWED].newest;
    for (; work && self && !evaluation_is_full(work); self = self->links[QUEUE_OWED].older)
        if (self->born < since && !evaluation_has(work, self->storage))
            evaluation_ask(work, self->storage);
    const bool any = work && work->graph.node_count > 0;
    if (any && evaluation_plan(work))
        evaluation_run(work, NULL, NULL);
    if (evaluation_end(work) && !call_failed())
        usage_wait_to_read();
    return any && !call_failed();
}

bool graph_complete(device *where) {
    const uint64_t since = serial_next();
    while (!recording_now() && backlog_of(where)->queues[QUEUE_OWED].oldest &&
           owed_store(where, since))
        continue;
    return !call_failed();
}
