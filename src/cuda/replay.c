/* Running a sequence, from its second run on mostly as CUDA graphs. Where an address or a random
 * counter has changed, our own kernels get new arguments in their graph. Other work cannot, so it
 * runs between two graphs for as long as it keeps changing. */
#include "cuda/compile.h"
#include "cuda/graph.h"

#include <stdlib.h>

/* One launch of a graph costs the host about as much as one of a kernel. */
enum { LEAST_LAUNCHES = 2, FIRST_PATIENCE = 2 };

typedef struct member {
    findings found;
    int first_node;
    bool is_apart; /* from any graph */
    /* One that is apart joins a graph when it has not changed for `patience` runs, which then
     * doubles. So graphs are made a number of times that grows with the logarithm of the runs. */
    int64_t last_change, patience;
    /* For the first of a part, which is a graph or else runs command by command. */
    int part_end;
    graph part;
} member;

typedef struct replay {
    struct replay *next, **link;
    const device *gpu;
    int count;
    int64_t runs, builds_seen;
    bool has_parts;
    member members[];
} replay;

static replay *replays;

static void parts_drop(replay *self) {
    for (int i = 0; i < self->count; i++)
        graph_clear(&self->members[i].part);
    self->has_parts = false;
}

/* A first run also makes what the vendors' libraries and our kernels keep, outside any capture. */
void graphs_drop(const device *gpu) {
    for (replay *each = replays; each; each = each->next) {
        if (each->gpu == gpu) {
            parts_drop(each);
            each->runs = 0;
        }
    }
}

void cuda_replay_forget(device *gpu, void *kept) {
    replay *self = kept;
    const bool failed_before = call_failed();
    if (self->has_parts && !cuda_enter(gpu) && !failed_before)
        call_recover();
    parts_drop(self);
    *self->link = self->next;
    if (self->next)
        self->next->link = self->link;
    free(self);
}

/* NULL, and no failure, if there is no memory for it. */
static replay *replay_new(const device *gpu, int count) {
    replay *self = calloc(1, sizeof *self + (size_t)count * sizeof(member));
    if (!self)
        return NULL;
    *self = (replay){replays, &replays, gpu, count};
    if (replays)
        replays->link = &self->next;
    return replays = self;
}

/* ---- Parts ---- */

/* Gives whether any has moved into a graph or out of one. */
static bool members_sort(replay *self, const bool *changed) {
    bool moved = false;
    for (int i = 0; i < self->count; i++) {
        member *each = &self->members[i];
        if (changed[i] && self->runs > 0)
            each->last_change = self->runs;
        const bool is_apart = each->found.fit == FIT_NONE ||
                              (each->found.fit == FIT_FIXED && each->last_change > 0 &&
                               self->runs - each->last_change <= each->patience + FIRST_PATIENCE);
        if (each->is_apart && !is_apart) {
            each->patience = 2 * each->patience + FIRST_PATIENCE;
            each->last_change = 0;
        }
        moved |= is_apart != each->is_apart;
        each->is_apart = is_apart;
    }
    return moved;
}

/* A part that cannot be a graph runs without. */
static void part_capture(replay *self, device *gpu, const sequence *work, int first) {
    graph *made = &self->members[first].part;
    if (capture_begin(made, gpu)) {
        for (int i = first; i < self->members[first].part_end && !call_failed(); i++) {
            member *each = &self->members[i];
            findings found;
            each->first_node = made->node_count;
            if (capture_run(&found, gpu, work, i, made, 0))
                each->found = found;
            self->builds_seen = min64(self->builds_seen, found.builds_seen);
        }
        capture_end(made, gpu);
    }
    if (call_failed())
        log_line("no graph for %d commands: %s", self->members[first].part_end - first,
                 call_failure());
    call_recover();
}

static void parts_make(replay *self, device *gpu, const sequence *work) {
    member *members = self->members;
    self->builds_seen = INT64_MAX;
    for (int first = 0, end = 0; first < self->count; first = end) {
        int64_t launches = 0;
        for (; end < self->count && members[end].is_apart == members[first].is_apart; end++)
            launches += members[end].found.launches;
        members[first].part_end = end;
        if (!members[first].is_apart && launches >= LEAST_LAUNCHES && captures_are_possible(gpu))
            part_capture(self, gpu, work, first);
    }
    self->has_parts = true;
}

/* Gives whether the graph is up to date. */
static bool part_change(replay *self, device *gpu, const sequence *work, int first) {
    for (int i = first; i < self->members[first].part_end; i++) {
        const member *each = &self->members[i];
        findings found;
        if (work->changed[i] &&
            (!capture_run(&found, gpu, work, i, &self->members[first].part, each->first_node) ||
             found.launches != each->found.launches)) {
            call_recover();
            return false;
        }
    }
    return true;
}

/* ---- Running ---- */

static bool commands_run(replay *self, device *gpu, const sequence *work, int first, int end,
                         int64_t *launches) {
    for (int i = first; i < end; i++) {
        findings found;
        const bool done = capture_run(&found, gpu, work, i, NULL, 0);
        *launches += found.launches;
        if (!done)
            return false;
        if (self)
            self->members[i].found = found;
    }
    return true;
}

static bool part_launch(const replay *self, device *gpu, int first, int64_t *launches) {
    const member *head = &self->members[first];
    cudaError_t result = cudaSuccess;
    log_line("launching a graph of %d commands on %s", head->part_end - first, gpu->label);
    cuda_has_queued = true;
    if (!cuda_enter(gpu))
        return false;
    CALL_WITH_ROOM(result, gpu, cudart.cudaGraphLaunch(head->part.ready, NULL));
    for (int i = first; result == cudaSuccess && i < head->part_end; i++)
        *launches += self->members[i].found.launches;
    return cuda_check(result, "launching a graph");
}

static bool parts_run(replay *self, device *gpu, const sequence *work, bool are_new,
                      int64_t *launches) {
    bool done = true, stale = false;
    for (int first = 0; done && first < self->count; first = self->members[first].part_end) {
        const member *head = &self->members[first];
        const bool launchable =
            head->part.ready && (are_new || part_change(self, gpu, work, first));
        stale |= head->part.ready && !launchable;
        done = launchable ? part_launch(self, gpu, first, launches)
                          : commands_run(self, gpu, work, first, head->part_end, launches);
    }
    if (stale || !done)
        parts_drop(self);
    return done;
}

bool cuda_replay(device *gpu, const sequence *work, int64_t *launches) {
    if (work->kept && !*work->kept)
        *work->kept = replay_new(gpu, work->count);
    replay *self = work->kept ? *work->kept : NULL;
    if (self && (members_sort(self, work->changed) || self->builds_seen < builds_ended()) &&
        self->has_parts && cuda_enter(gpu))
        parts_drop(self);
    const bool is_new = self && self->runs > 0 && !self->has_parts && captures_are_possible(gpu);
    if (call_failed())
        return false;
    if (is_new)
        parts_make(self, gpu, work);
    const bool done = self && self->has_parts
                          ? parts_run(self, gpu, work, is_new, launches)
                          : commands_run(self, gpu, work, 0, work->count, launches);
    if (self)
        self->runs += done;
    return done;
}
