/* What the planner's files share.
 *
 * The planner visits the nodes from the results down. A kernel has axes, and each of its uses of a
 * node has a map: a position along each of the node's axes, in terms of the kernel's. At a node all
 * its uses are known. It is then either computed at each of them, which makes uses of its operands,
 * or stored by one kernel and loaded by the rest. */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "plan/plan.h"

enum {
    /* Smaller work is bound by its launch, so it takes whichever kernel serves the most sizes. */
    LARGE_WORK = 1 << 16,
    MOST_HINTS = 64,
    WORD_BUCKETS = 256,
    NO_MAP = -1
};

typedef uint64_t axis_set; /* of a kernel's axes */

/* ---- What is known of a node from those below it ---- */

/* Arrays that are read at about their full size, or nodes that read none. Sharing one is what makes
 * it worth computing two nodes in one kernel. They are numbered, and `bits` has each modulo 64. */
typedef struct source_set {
    uint64_t bits;
    int first, last;
} source_set;

typedef struct facts {
    int64_t size;
    int cost;         /* the instructions for one element, were all below it computed for it */
    int nodes, loads; /* that this would take */
    source_set sources;
    int fold;     /* the longest that it has an element for each total of, or -1 */
    bool flat;    /* whether a position may run past the end of its last axis into the next row */
    bool crosses; /* whether it reads memory that runs along another axis than its last */
    /* From those above it. */
    bool visible, needs_memory;
    int first_use;
    store_reason reason;
    int buffer;
} facts;

/* ---- Kernels ---- */

/* With several parts, the kernel does the work of each at every one of its positions. */
typedef struct kernel_axis {
    int64_t extent; /* of a part */
    int parts;
} kernel_axis;

/* A change to the axes of the kernel that a node founds. It holds for all later attempts. */
typedef struct hint {
    int founder, piece, axis;
    int64_t inner; /* the extent of a new axis to cut from its inside, or 0 */
    int parts;
} hint;

typedef struct kernel {
    kernel_role role;
    int founder, piece;
    int axis_count;
    kernel_axis axes[CV_MAX_DIMS];
    axis_set inner; /* those that it folds */
    bool across, column_major, crosses;
    source_set sources;
    int computed, open, outputs, folds; /* `open` uses are loads, or may yet be */
    int first_later, first_earlier;     /* links to the kernels that must follow or precede it */
    int mark, place;
} kernel;

typedef enum use_form { USE_OPEN, USE_LOAD, USE_COMPUTED, USE_FOLDED } use_form;

typedef struct use {
    int node, kernel, map;
    int next;     /* of the same node, or -1 */
    int depth;    /* the passes over a row that must follow it */
    double share; /* of the kernel's positions at which its value matters */
    use_form form;
    int operands; /* where its own uses start in `links`: -1 for a constant, or one that is not
                     needed */
    int term;
} use;

typedef struct output {
    int kernel, use;
    int node, map; /* where it goes */
    bool per_row;
} output;

typedef struct planner {
    const snapshot *graph;
    facts *facts;
    double source_bytes[64];
    bool wide;                    /* whether positions need 64 bits */
    bool unbroken;                /* whether any node is */
    int writes;                   /* how many nodes write */
    int most_computed, most_open; /* in a kernel */
    hint hints[MOST_HINTS];
    int hint_count;
    bool restarts;  /* a new hint has ended this attempt */
    bool overflows; /* a kernel without room has */
    kernel *kernels;
    use *uses;
    output *outputs;
    int *links;
    int64_t *words;
    int kernel_count, use_count, output_count, link_count, word_count;
    int kernel_room, use_room, output_room, link_room, word_room;
    int marks;
    int buckets[WORD_BUCKETS];
} planner;

static inline const snapshot_node *node_at(const planner *p, int node) {
    return &p->graph->nodes[node];
}
static inline int node_operand(const planner *p, int node, int index) {
    return p->graph->operands[node_at(p, node)->operands + index];
}
static inline int node_ndim(const planner *p, int node) {
    return (int)p->graph->numbers[node_at(p, node)->shape];
}
static inline const int64_t *node_shape(const planner *p, int node) {
    return &p->graph->numbers[node_at(p, node)->shape + 1];
}
static inline const int64_t *node_details(const planner *p, int node) {
    return &p->graph->numbers[node_at(p, node)->details];
}
static inline bool planner_stopped(const planner *p) {
    return p->restarts || p->overflows || call_failed();
}

/* ---- facts.c ---- */

enum { LOAD_COST = 2, CHEAP_COST = LOAD_COST + 4 };

void facts_find(planner *p);
/* An operand's extents, along the axes of its reader. */
void operand_shape(int64_t *shape, const planner *p, int reader, int index);
/* Of its memory, or of a view's. */
void node_strides(int64_t *strides, const planner *p, int node);
int64_t fold_length(const planner *p, int fold);
/* The memory that computing all of a node reads. */
double node_reads(const planner *p, int node);
/* Whether a fold can be a plain expression at little loss, and whether that is the better way. */
bool fold_unrolls(const planner *p, int fold);
bool fold_prefers_unrolling(const planner *p, int fold);
bool sources_meet(source_set a, source_set b);
source_set sources_join(source_set a, source_set b);

/* ---- positions.c ---- */

/* A variable is one of the kernel's axes, or from FIRST_DERIVED on one of these. */
enum { FIRST_DERIVED = 64, MOST_VARIABLES = 12 };
typedef enum derived_kind { DERIVED_BEND, DERIVED_DIGIT, DERIVED_VALUE } derived_kind;

/* It lies from 0 up to `extent`. */
typedef struct derived {
    derived_kind kind;
    int from; /* a position to bend or to divide, or the use whose value it is */
    int64_t extent;
    int64_t how; /* a bend_kind, or the divisor */
    axis_set axes;
} derived;

/* offset + the sum of factors[i] * variables[i], which ascend. */
typedef struct position {
    int64_t offset;
    int count;
    int variables[MOST_VARIABLES];
    int64_t factors[MOST_VARIABLES];
} position;

/* Positions, maps and derived variables are kept once each, and known by their numbers. */
bool words_reset(planner *p);
int position_keep(planner *p, const position *at);
position position_at(const planner *p, int number);
int map_keep(planner *p, const int *positions, int ndim);
int map_position(const planner *p, int map, int axis);
axis_set map_axes(const planner *p, int map);
bool map_has_values(const planner *p, int map);
/* The position that is just this variable. */
int position_derive(planner *p, derived variable);
derived derived_at(const planner *p, int variable);
/* Two words of the lowering's own, which start as -1. */
int64_t *derived_memo(planner *p, int variable);

int64_t variable_extent(const planner *p, const kernel *host, int variable);
void position_range(int64_t *lowest, int64_t *highest, const planner *p, const kernel *host,
                    const position *at);
/* False if the sum has too many variables. */
bool position_add(position *sum, const position *added, int64_t factor);
/* The sum of a map's positions, each times a stride. */
bool map_flatten(position *flat, const planner *p, int map, const int64_t *strides, int ndim);

/* ---- maps.c: from a node's map to its operands' ---- */

int map_for_operand(planner *p, const int *positions, int ndim, int source);
int map_broadcast(planner *p, int map, int reader, int source);
/* NO_MAP if the view is better read from memory. It may give a hint instead. */
int map_through_view(planner *p, const use *of_view);
int map_through_pad(planner *p, const use *of_pad);
/* The first and the last of a join's pieces that a use may reach. */
void join_reach(int *first, int *last, const planner *p, const use *of_join);
int64_t piece_start(const planner *p, int join, int piece);
int map_into_piece(planner *p, const use *of_join, int piece);

/* ---- kernels.c ---- */

axis_set kernel_axes(const kernel *host);
int64_t kernel_size(const kernel *host, axis_set axes);
/* The axes along which a use is computed afresh. */
axis_set use_span(const planner *p, const use *wanted);
/* Gives each of the extents in the bit set `chosen` a position, so that they count through `axes`
 * in row-major order, at one of the kernel's parts. With `refines`, a failure may give a hint. */
bool kernel_match(int *positions, planner *p, int host, axis_set axes, const int64_t *shape,
                  uint32_t chosen, int part, bool refines);
/* Both give whether they have made a hint. */
bool kernel_refine(planner *p, int host, int axis, int64_t inner);
bool kernel_split(planner *p, int host, int axis, int64_t parts);
/* Whether the use's kernel can have `fold` in a pass over its rows, where the use has an element
 * for each total. If so, and `commits`, the kernel folds those axes from now on. */
bool kernel_takes_fold(planner *p, const use *wanted, int fold, bool commits);

/* ---- stores.c ---- */

/* Has kernels store a node or run a write, and turns its other uses into loads. */
void node_store(planner *p, int node, store_reason reason);
/* The same, but only if a kernel that computes all of it anyway can. */
void node_store_in_passing(planner *p, int node, store_reason reason);

/* ---- uses.c ---- */

/* -1 after a failure. */
int use_add(planner *p, int node, int host, int map, int depth, double share);
/* Whether the use's kernel can compute the node, if that is a fold or a join. */
bool use_is_computable(planner *p, const use *wanted);
/* One attempt. */
void uses_find(planner *p);

/* ---- lower.c ---- */

/* The plan of the attempt. NULL with no failure if a kernel passes the limits of a task. */
plan *planner_lower(planner *p);

#endif
