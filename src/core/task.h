/* A task is what a back end runs: a program, evaluated at each position of a shape, with the
 * strided memory that it reads and writes. */
#ifndef CORE_TASK_H
#define CORE_TASK_H

#include "core/operations.h"
#include "core/user.h"

enum {
    MAX_TERMS = 255,
    MAX_INPUTS = 24,
    MAX_OUTPUTS = 2,
    /* Room for the axes that task_group() and a reduction's parts add. */
    TASK_DIMS = CV_MAX_DIMS + 2
};

typedef enum term_kind {
    TERM_LOAD,    /* the element of inputs[source] at this position */
    TERM_COUNTER, /* start + position . strides of inputs[source], as an i32 or i64 */
    TERM_SCALAR,  /* scalars[source] */
    TERM_GATHER,  /* element operands[0] (an i32 or i64) of inputs[source], or 0 if that is < 0 */
    TERM_USER,    /* the task's `user` function, which only a GPU runs */
    TERM_APPLY    /* the operation `source`, run in the class `runs_in` on `operands` */
} term_kind;

/* Operands are earlier terms. Fields that a kind does not use are 0, so terms compare as bytes. */
typedef struct term {
    uint8_t kind;
    uint8_t result; /* a value_class */
    uint8_t runs_in;
    uint8_t source;
    uint8_t operands[MAX_ARITY];
} term;

typedef struct operand {
    char *data;    /* at position 0; NULL for a counter, and for an output that is not stored */
    int64_t start; /* a counter's first value */
    int64_t reach; /* how many elements a gather or a scatter may touch; 0 for the others */
    cv_dtype dtype;
    int64_t strides[TASK_DIMS]; /* in elements; all 0 for a gather or a scatter */
} operand;

typedef enum write_mode {
    WRITE_PLAIN,      /* each result goes to its output at this position */
    WRITE_SCATTER,    /* result 0 goes to element `result 1` of output 0, unless that is < 0 */
    WRITE_SCATTER_ADD /* the same, added to what is there; for bool, or-ed */
} write_mode;

typedef struct task {
    int ndim;
    int term_count, input_count, scalar_count, output_count;
    write_mode mode;
    const user_function *user; /* or NULL */
    int64_t shape[TASK_DIMS];
    uint8_t results[MAX_OUTPUTS]; /* the term behind each output, in the class of its type */
    operand outputs[MAX_OUTPUTS];
    operand inputs[MAX_INPUTS];
    term terms[MAX_TERMS + 1]; /* the last is room for a draft */
    scalar scalars[MAX_TERMS];
} task;

/* ---- Building. The caller keeps within the limits. Each of these gives its term. ---- */

void task_begin(task *work, const int64_t *shape, int ndim);
/* A TERM_LOAD, or a TERM_COUNTER if `input` has no data. An input is listed and read only once. */
int task_load(task *work, const operand *input);
int task_gather(task *work, const operand *input, int offset);
int task_scalar(task *work, scalar value, value_class result);
int task_apply(task *work, operation op, value_class runs_in, const int *operands);
int task_user(task *work, const user_function *function, value_class result);
int task_cast(task *work, int value, cv_dtype from, cv_dtype to);
void task_output(task *work, const operand *output, int value);

/* ---- Arranging the axes. These drop extents of 1, and merge axes that every operand allows. ----
 */

int64_t task_size(const task *work);
/* Sorts the axes by the first output's strides, largest first. At least one axis remains. */
void task_simplify(task *work);
/* Keeps the row-major order of positions. At least one axis remains. */
void task_merge(task *work);
/* Two groups of at least one axis each: those not in the bit set `axes`, then those in it, each
 * sorted by the inputs' strides. Gives the size of the first group. */
int task_group(task *work, uint32_t axes);
/* Whether, after task_group(), the inputs' innermost axis in memory is in the first group. */
bool task_runs_across(const task *work, int first_group);
/* Moves the first `count` axes to the end. */
void task_rotate(task *work, int count);
/* Axis d becomes the old axis order[d]. */
void task_permute(task *work, const int *order);

/* ---- Reductions ---- */

/* Folds result 0 over the axes from `kept` on, where the outputs' strides are 0.
 *
 * With two outputs, result 1 is a position (an i32 or i64), `op` is OP_maximum or OP_minimum, and
 * the outputs get the winner and its position: a NaN beats any number, and of equals the lowest
 * position wins. */
typedef struct reducer {
    operation op;
    scalar identity; /* in the class of result 0 */
    int kept;
} reducer;

/* A reduction in two passes. This points the task's outputs at scratch memory, in which part k of
 * each is k * (the product of the kept extents) elements further on, and makes `rest` the task that
 * folds the parts into the real outputs, with the same reducer. The scratch lasts for the call. */
struct device;
bool task_split(task *work, task *rest, struct device *where, int kept, int64_t parts);

#endif
