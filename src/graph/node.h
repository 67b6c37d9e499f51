/* The nodes of the graph, and what the files of this layer share about them. */
#ifndef GRAPH_NODE_H
#define GRAPH_NODE_H

#include "graph/graph.h"
#include "plan/snapshot.h"

#include <string.h>

/* A node's hold on one operand. It is listed among the readers of that storage. */
typedef struct edge {
    cv_array *array;
    struct graph_node *reader;
    struct edge *next, **link;
    struct listing *listing; /* in the storage's index, or NULL */
} edge;

/* A node with all that is pending beneath it, and the stored arrays that they hold. */
typedef struct graph_size {
    int64_t nodes, storages, bytes;
} graph_size;

typedef enum queue_kind { QUEUE_HEAVY, QUEUE_OWED, QUEUES } queue_kind;

typedef struct queue_link {
    struct graph_node *older, *newer;
} queue_link;

/* What computes the whole of a storage that has no data yet. */
typedef struct graph_node {
    storage *storage;
    uint8_t kind, op, runs_in, dtype; /* as in a snapshot_node */
    uint16_t flags;
    uint8_t computed; /* by how many plans, on the way to something else; it stops at OFTEN */
    uint8_t queued;   /* a bit for each queue */
    bool reads_borrowed;
    bool owed;       /* it is a fold or a join, or has one beneath it that the host has not seen */
    bool only_looks; /* its evaluation stores nothing for later, and counts as no use */
    bool filling;    /* a paused call is about to store it */
    int operand_count;
    edge *operands;
    uint64_t born, last_read; /* serials: its own, and its newest reader's, even if that is gone */
    int64_t readers_made;
    uint64_t spent;             /* the write after which nothing can read it, or 0 */
    graph_size size;            /* at most */
    struct graph_node *partner; /* the other result of its call, which is stored with it */
    int64_t detail;             /* the first of a snapshot_node's */
    int64_t *shifts;            /* of a NODE_PAD */
    edge few[MAX_ARITY];
    int ndim;
    int64_t shape[CV_MAX_DIMS]; /* set only as far as it is used */
    queue_link links[QUEUES];   /* set only while it is queued, as is the next */
    int64_t queued_at;
} graph_node;

enum { OFTEN = 3 };

static inline int64_t node_elements(const graph_node *self) {
    return shape_size(self->shape, self->ndim);
}

/* A number that no earlier node, walk or write has had. */
uint64_t serial_next(void);

/* Starts as zeros. It holds a reference to each. */
typedef struct storage_list {
    storage **items;
    int count, room;
} storage_list;

bool storage_list_add(storage_list *list, storage *store);
void storage_list_clear(storage_list *list);

/* ---- node.c ---- */

typedef struct recipe {
    node_kind kind;
    operation op;
    cv_dtype runs_in, dtype;
    int flags;
    device *device;
    const cv_array *const *operands;
    int operand_count;
    int64_t detail;
    const int64_t *shifts;
} recipe;

/* A pending array, unless it is empty. This checks the shape. */
cv_array *node_new(const recipe *wanted, const int64_t *shape, int ndim);
/* The same, unwatched. */
cv_array *node_make(const recipe *wanted, const int64_t *shape, int ndim);
/* The same with the shape and the names of an array. */
cv_array *node_like(const recipe *wanted, const cv_array *like);
static inline bool arrays_align(const cv_array *a, const cv_array *b) {
    return array_same_shape(a, b) && memcmp(a->names, b->names, sizeof a->names) == 0;
}
/* The same with the shape and the names that the first `count` operands broadcast to. */
cv_array *node_broadcast(const recipe *wanted, int count);
/* Takes it from its storage, and lets go of its operands. */
void node_drop(graph_node *self);
void edge_attach(edge *link, cv_array *array);
void edge_detach(edge *link);
/* Whether a pending array has its node's own layout, and is not some view of it. */
bool view_is_whole(const cv_array *x);
static inline bool array_is_whole(const cv_array *x) { return x->original || view_is_whole(x); }

/* ---- cut.c ---- */

/* Sets a new node's size, and stores what lies far beneath it if that passes a limit. */
bool node_fit(graph_node *self);
/* The exact size. `beneath` may be NULL, or gets the pending storages, with the node's own. */
bool node_measure(graph_size *size, storage_list *beneath, const graph_node *self);

/* ---- backlog.c ---- */

/* The host gets its first handle of a node. */
void backlog_enter(graph_node *self);
void backlog_leave(graph_node *self, queue_kind queue);
/* The nodes above a storage that has just got its data now hold that. */
void backlog_weigh_readers(const storage *store);

/* ---- overlap.c ---- */

/* Whether two arrays are the same elements in the same places. */
bool arrays_coincide(const cv_array *a, const cv_array *b);
/* Whether one thread may read from the input what another writes to the output, were they at these
 * addresses. */
bool operands_clash(const task *work, const operand *input, const char *read, const operand *output,
                    const char *written);

#endif
