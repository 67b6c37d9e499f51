/* An evaluation takes a snapshot of what some results need, finds its plan, and runs that.
 *
 * Begin one, add its roots, plan it, run it and end it. Nothing may pause before the run. If
 * another call is in the way, the plan is refused with no failure and `busy` is set: wait, and
 * begin again. */
#ifndef GRAPH_EVALUATION_H
#define GRAPH_EVALUATION_H

#include "graph/node.h"
#include "plan/plan.h"

/* What an entry must give back. */
typedef enum entry_hold {
    HOLDS_NOTHING,
    HOLDS_STORAGE, /* a reference */
    HOLDS_BLOCK,   /* `data`, once that is set */
    HOLDS_FILLING  /* both, and the node's mark */
} entry_hold;

/* What stands behind a node of the snapshot. */
typedef struct entry {
    storage *store;        /* or NULL */
    const cv_array *array; /* of a leaf or a view; it may go once the run begins */
    int next;              /* another leaf or view of the same storage, or another counter, or -1 */
    int reads;
    uint8_t least_computed; /* among its readers */
    bool endangered;        /* a destination that its write cannot run in place in */
    entry_hold hold;
    char *data;
    int64_t bytes, start;
} entry;

typedef struct evaluation {
    struct evaluation *next_spare;
    device *device;
    uint64_t serial;
    bool failed, busy;
    bool needs_kernel; /* even for a plain copy */
    void *stream;      /* for its writes */
    snapshot graph;
    entry *entries;
    scalar *constants;
    int first_counter, last_shape;
    plan *made;
    char *tasks;
    int node_room, entry_room, operand_room, number_room, constant_room, task_room;
} evaluation;

/* ---- capture.c. The functions that add roots give a node of the snapshot. ---- */

evaluation *evaluation_begin(device *where);
/* Of a pending storage. */
int evaluation_ask(evaluation *self, storage *store);
/* The node is the destination's. That is stored, and the value broadcasts to it. */
int evaluation_write(evaluation *self, const cv_array *destination, const cv_array *value);
/* outputs[i] is a stored array or NULL, as `outputs` may be. All broadcast to `like`. */
int evaluation_sink(evaluation *self, const cv_array *like, const cv_array *const *values,
                    const cv_array *const *outputs, int count);
static inline bool evaluation_has(const evaluation *self, const storage *store) {
    return store->visit == self->serial;
}
/* Whether more roots had better wait for another evaluation. */
bool evaluation_is_full(const evaluation *self);
/* Whether its last root comes of arrays_evaluate_alone(). */
bool evaluation_only_looks(const evaluation *self);
bool evaluation_plan(evaluation *self);
/* Gives `busy`. */
bool evaluation_end(evaluation *self);
void evaluations_trim(void);

/* ---- evaluate.c ---- */

/* Submits a sink's task, which it may change. */
typedef bool sink_finisher(void *context, task *work, device *where);

/* After a failure no destination has changed. */
bool evaluation_run(evaluation *self, sink_finisher *finish, void *context);
/* Sets `endangered`, and gives whether any is. */
bool evaluation_has_hazards(evaluation *self);

/* Stores those that are pending, and waits for other calls if it must. */
bool storages_evaluate(storage *const *stores, int64_t count);
/* Asks for as many as suit one evaluation, from the first, which is pending. Gives how many. */
int64_t evaluation_ask_some(evaluation *self, storage *const *stores, int64_t count);
/* Evaluates a sink, which is not empty. */
bool sink_run(const cv_array *like, const cv_array *const *values, const cv_array *const *outputs,
              int count, sink_finisher *finish, void *context);
/* Simplifies an element-wise task, and submits it. */
bool task_run(task *work, device *where);

#endif
