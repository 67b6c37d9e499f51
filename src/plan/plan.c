/* Finding a snapshot's plan: in the cache, or by attempts until one holds. */
#include "core/table.h"
#include "plan/planner.h"

#include <stdlib.h>

enum {
    /* A kernel computes this many uses, and loads this many, unless its task then passes a limit.
     */
    MOST_COMPUTED = 800,
    MOST_OPEN = MAX_INPUTS - 8,
    MOST_CACHED_BYTES = 16 << 20
};

static table cache;
static size_t cached_bytes;

void plan_release(plan *done) {
    if (!done || --done->references > 0)
        return;
    for (int i = 0; i < done->kernel_count; i++)
        free(done->kernels[i].work);
    free(done);
}

static void cached_release(void *value) { plan_release(*(plan **)value); }

void plans_trim(void) {
    table_clear(&cache, cached_release);
    cached_bytes = 0;
}

/* With no room at all each node is a kernel of its own, which a task can always hold. */
static plan *attempts_run(planner *p) {
    for (;;) {
        uses_find(p);
        if (p->restarts && !call_failed())
            continue;
        plan *made = planner_stopped(p) ? NULL : planner_lower(p);
        if (made || call_failed())
            return made;
        if (p->most_computed == 0) {
            fail(CV_UNSUPPORTED, "an operation is too large for one kernel");
            return NULL;
        }
        p->most_computed /= 2;
        p->most_open /= 2;
        p->hint_count = 0;
    }
}

static plan *plan_make(const snapshot *graph) {
    planner p = {graph, host_allocate((size_t)graph->node_count * sizeof(facts)),
                 .most_computed = MOST_COMPUTED, .most_open = MOST_OPEN};
    plan *made = p.facts ? attempts_run(&p) : NULL;
    free(p.facts);
    free(p.kernels);
    free(p.uses);
    free(p.outputs);
    free(p.links);
    free(p.words);
    return made;
}

plan *plan_find(const snapshot *graph) {
    const key_piece key[] = {{graph->nodes, (size_t)graph->node_count * sizeof *graph->nodes},
                             {graph->operands, (size_t)graph->operand_count * sizeof(int32_t)},
                             {graph->numbers, (size_t)graph->number_count * sizeof(int64_t)},
                             {&graph->node_count, 2 * sizeof graph->node_count}};
    plan **cached = table_find(&cache, key, COUNT_OF(key));
    if (!cached) {
        plan *made = plan_make(graph);
        if (cached_bytes > MOST_CACHED_BYTES)
            plans_trim();
        if (!made || !(cached = table_add(&cache, key, COUNT_OF(key), sizeof made))) {
            plan_release(made);
            return NULL;
        }
        static uint64_t numbered;
        made->first_number = numbered + 1;
        numbered += (uint64_t)made->kernel_count;
        *cached = made;
        cached_bytes += 2 * key[0].length + key[1].length + key[2].length;
        for (int i = 0; i < made->kernel_count; i++)
            cached_bytes += task_bytes(made->kernels[i].work);
    }
    (*cached)->references++;
    return *cached;
}
