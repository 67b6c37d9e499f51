/* A task is what a back end runs as one kernel: a program, evaluated at each position of a shape,
 * with the strided memory that it reads and writes.
 *
 * A task may fold over its last axes. A row is then one position of the other axes. A fold's total
 * is a term like any other, so later terms and later folds may use it. */
#ifndef CORE_TASK_H
#define CORE_TASK_H

#include "core/bend.h"
#include "core/operations.h"
#include "core/shape.h"
#include "core/user.h"

enum {
    MAX_TERMS = 2048,
    MAX_SCALARS = 512,
    MAX_INPUTS = 96,
    MAX_OUTPUTS = 32,
    MAX_BENDS = 64,
    MAX_FOLDS = 16,
    /* The most folds that may lie one upon another. */
    MAX_STAGES = 7,
    /* Room for the axes that task_group() adds. */
    TASK_DIMS = CV_MAX_DIMS + 2
};

typedef enum term_kind {
    TERM_LOAD,    /* the element of inputs[source] at this position */
    TERM_COUNTER, /* the offset that such a load would have, from `start`, as an i32 or i64 */
    TERM_SCALAR,  /* scalars[operands[0]] */
    TERM_GATHER,  /* element operands[0] (an i32 or i64) of inputs[source], or 0 if that is < 0 */
    TERM_USER,    /* the task's `user` function, which only a GPU runs */
    TERM_APPLY,   /* the operation `source`, run in the class `runs_in` on `operands` */
    /* operands[1] folded over the row by the operation `source`, whose identity is the scalar term
     * operands[0]. Where order matters, neighbours are combined in pairs, then neighbouring pairs,
     * and so on; a last one without a partner waits for the next round. A fold by add_unbounded
     * has its terms a second time in operands[2], as unbounded numbers. */
    TERM_FOLD,
    /* The same for maximum or minimum, but it gives the winner's operands[2], an i32 or i64. A NaN
     * beats any number, and of equals the lowest operands[2] wins. */
    TERM_CONTEST,
    TERM_WINNER /* the value that won the TERM_CONTEST operands[0] */
} term_kind;

/* Operands are earlier terms. Fields that a kind does not use are 0, so terms compare as bytes. */
typedef struct term {
    uint8_t kind;
    uint8_t result; /* a value_class */
    uint8_t runs_in;
    uint8_t source;
    uint16_t operands[MAX_ARITY];
} term;

/* How many of its operands are terms. A TERM_USER's are in its function. */
int term_arity(const term *step);
static inline bool term_reads_memory(const term *step) {
    return step->kind == TERM_LOAD || step->kind == TERM_GATHER;
}
static inline bool term_folds(const term *step) {
    return step->kind == TERM_FOLD || step->kind == TERM_CONTEST;
}
static inline bool term_is_guarded(const term *step) {
    return step->kind == TERM_FOLD && operation_is_guarded(step->source);
}
static inline bool term_has_unbounded_terms(const term *step) {
    return step->kind == TERM_FOLD && step->source == OP_add_unbounded;
}
static inline bool term_is_rescued(const term *step) {
    return step->kind == TERM_APPLY && step->source == OP_rescued;
}
/* Whether the order of a fold changes its bits. */
bool term_is_ordered(const term *step);

/* Adds stride * bent(shift + step * the position along `axis`) to an input's offset. Positions that
 * wrap or reflect stay within one extent of the axis. */
typedef struct bend {
    int64_t shift, step, extent, stride;
    int32_t axis;
    int32_t kind; /* a bend_kind */
} bend;

typedef struct operand {
    char *data;    /* at offset 0; NULL for a counter, and for an output that is not stored */
    int64_t start; /* a counter's first value */
    int64_t reach; /* how many elements a gather or a scatter may touch; 0 for the others */
    cv_dtype dtype;
    int32_t buffer; /* in a plan, what `data` and `start` count from */
    uint8_t first_bend, bend_count;
    bool per_row;               /* an output that has one element for each row */
    int64_t strides[TASK_DIMS]; /* in elements; all 0 for a gather or a scatter */
} operand;

typedef enum write_mode {
    WRITE_PLAIN,      /* each result goes to its output at this position */
    WRITE_SOME_ROWS,  /* so does result 0, in the rows for which result 1 is true all along */
    WRITE_SCATTER,    /* result 0 goes to element `result 1` of output 0, unless that is < 0 */
    WRITE_SCATTER_ADD /* the same, added to what is there; for bool, or-ed */
} write_mode;

typedef struct task {
    int ndim;
    int folded; /* how many of the last axes */
    int term_count, input_count, scalar_count, output_count, bend_count;
    write_mode mode;
    /* Or 0, as in any copy. Tasks with the same number differ only in their addresses, their
     * counters' starts and their scalars. */
    uint64_t number;
    const user_function *user;     /* or NULL */
    uint16_t results[MAX_OUTPUTS]; /* the term behind each output, in the class of its type */
    operand *inputs, *outputs;
    bend *bends;
    term *terms;
    scalar *scalars;
    int64_t shape[TASK_DIMS];
} task;

static inline int64_t task_size(const task *work) { return shape_size(work->shape, work->ndim); }
static inline int64_t task_rows(const task *work) {
    return shape_size(work->shape, work->ndim - work->folded);
}

/* ---- Copies. Each has room for TASK_SPARE_TERMS more terms. ---- */

enum { TASK_SPARE_TERMS = 2 };

size_t task_bytes(const task *work);
task *task_copy_into(void *memory, const task *work);
/* It lasts until the call ends. */
task *task_copy(const task *work);
int task_append(task *work, term next);
/* The term that applies an operation. */
term term_applying(operation op, value_class runs_in, const int *operands);

/* Merges the terms that are the same now that the integer scalars have their values. If that saves
 * no operation, the task stays as it was. */
void task_share_terms(task *work);

/* A task that gives each of one or two inputs to the output of the same number, over one or two
 * axes. It lasts until the call ends. */
task *task_of_moves(const int64_t *shape, int ndim, const operand *inputs, const operand *outputs,
                    int count);

/* The least and the greatest offset that an operand may have. */
void operand_extent(int64_t *lowest, int64_t *highest, const task *work, const operand *x);
/* How far an operand moves for a step along an axis, away from the corners of its bends. */
int64_t operand_step(const task *work, const operand *x, int axis);
bool operand_bends_along(const task *work, const operand *x, int axis);

/* ---- Arranging the axes. These drop extents of 1, and merge axes where every operand allows. --
 */

/* Sorts the axes by the first output's strides, largest first. At least one axis remains. */
void task_simplify(task *work);
/* Keeps the row-major order of positions. At least one axis remains. */
void task_merge(task *work);
/* Two groups of at least one axis each: the rows, sorted by the operands' strides, and then the bit
 * set `axes` in its own order, which become the folded axes. */
void task_group(task *work, uint64_t axes);
/* Whether, after task_group(), memory runs from one row to the next rather than along a row. */
bool task_runs_across(const task *work);
/* Moves the first `count` axes to the end. */
void task_rotate(task *work, int count);
/* Axis d becomes the old axis order[d]. An entry of -1 makes a new one, of extent 1. */
void task_choose_axes(task *work, const int *order, int count);
void task_permute(task *work, const int *order);

/* A rescuer is an applied term that is needed only where a term OP_rescued has a first operand that
 * is not finite. This gives that term for each rescuer, and 0 for the others. */
void task_rescuers_find(int16_t served[MAX_TERMS + TASK_SPARE_TERMS], const task *work);

/* ---- Folds ---- */

/* The passes that a task makes over each row. Pass p folds the terms of stage p, and one of them
 * stores the outputs that have an element at each position. */
typedef struct task_passes {
    int stages;                                  /* the passes that fold */
    int count;                                   /* one more than that, if the last only stores */
    int storing;                                 /* or -1 */
    uint8_t stage[MAX_TERMS + TASK_SPARE_TERMS]; /* how many passes must end before each term */
} task_passes;

void task_passes_find(task_passes *passes, const task *work);

/* How a scan folds. */
typedef struct reducer {
    operation op;
    scalar identity; /* in the class of result 0 */
} reducer;

#endif
