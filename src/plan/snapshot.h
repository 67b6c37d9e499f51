/* A snapshot is a piece of the graph as the planner sees it: numbers alone, with no addresses and
 * no values. Equal snapshots have the same plan. */
#ifndef PLAN_SNAPSHOT_H
#define PLAN_SNAPSHOT_H

#include "core/task.h"

enum { MAX_PIECES = MAX_OUTPUTS };

/* Operands broadcast to the node's shape, unless the kind says otherwise. */
typedef enum node_kind {
    NODE_APPLY,  /* `op`, run in the type `runs_in` */
    NODE_CAST,   /* operand 0 */
    NODE_GATHER, /* the elements of operand 1, a packed vector, at the offsets of operand 0 */
    /* Operand 0, of another shape, at positions that are shifted and then bent. Where they were
     * outside, it has operand 1 if there is one. Details: a bend_kind, and each axis's shift. */
    NODE_PAD,
    NODE_JOIN, /* its operands, one after another. Details: the axis */
    /* Operand 0 folded by `op` over some axes, where the node has extent 1. Details: their bit set
     */
    NODE_FOLD,
    NODE_CONTEST, /* the same for maximum or minimum, but it has the winner's entry in operand 1 */
    NODE_WINNER,  /* the winner itself, of the same contest */
    /* The rest are only in snapshots. */
    NODE_VIEW,    /* of operand 0's future storage. Details: the offset, and the strides */
    NODE_STORED,  /* Details: the first node that has the same storage, and the strides */
    NODE_COUNTER, /* Details: nothing, and the strides */
    NODE_WRITE,   /* operand 0, into a NODE_STORED. Details: that node */
    /* The operands, as results of a task that the caller finishes. Details: for each its type, and
     * the NODE_STORED that is its output or -1. */
    NODE_SINK
} node_kind;

static inline bool kind_folds(int kind) { return kind >= NODE_FOLD && kind <= NODE_WINNER; }

enum {
    NODE_ASKED = 1,          /* its values are wanted in its storage */
    NODE_USED = 2,           /* an earlier plan has computed it without storing it */
    NODE_VISIBLE = 4,        /* the host has had a handle of it */
    NODE_READ_ELSEWHERE = 8, /* by a node that is not in the snapshot */
    NODE_COLUMN_MAJOR = 16,
    NODE_ACROSS = 32, /* a fold whose input's memory runs along an axis that stays */
    /* With one such node, no kernel's program depends on short extents, so a pack can have them
       all. */
    NODE_UNBROKEN = 64
};

/* Its operands come before it. */
typedef struct snapshot_node {
    uint8_t kind, op, runs_in, dtype;
    uint16_t flags, operand_count;
    int32_t operands; /* where they start */
    int32_t shape;    /* in `numbers`: how many axes, and their extents */
    int32_t details;  /* in `numbers` */
} snapshot_node;

typedef struct snapshot {
    snapshot_node *nodes;
    int32_t *operands; /* nodes, or ~c for constant number c, which has the operand's type */
    int64_t *numbers;
    int node_count, operand_count, number_count, constant_count;
} snapshot;

/* The type that a node takes an operand in, if that has the type `own`. */
static inline cv_dtype operand_dtype(const snapshot_node *reader, int index, cv_dtype own) {
    if (reader->kind == NODE_APPLY)
        return slot_dtype(operation_rows[reader->op].operands[index], (cv_dtype)reader->runs_in);
    const bool converts = reader->kind == NODE_CAST || reader->kind == NODE_PAD ||
                          reader->kind == NODE_JOIN || reader->kind == NODE_WRITE;
    return converts ? (cv_dtype)reader->dtype : own;
}

#endif
