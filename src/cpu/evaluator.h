/* The interpreter. It runs a task's program on a patch of positions at a time, each instruction as
 * one loop over the patch, so that the values between instructions stay in the first-level cache.
 */
#ifndef CPU_EVALUATOR_H
#define CPU_EVALUATOR_H

#include "cpu/loops.h"

enum { PATCH_SIZE = 1024, MAX_RESULTS = MAX_OUTPUTS + 2 * MAX_FOLDS };

/* ---- Patches ---- */

/* Positions from `at` on: columns along the last axis, and rows along the one before it. */
typedef struct patch {
    int64_t at[TASK_DIMS];
    int64_t rows, columns;
} patch;

/* A cover of the axes from `first_axis` up to `end_axis` with patches, in row-major order. */
typedef struct tiling {
    int first_axis, end_axis, ndim;
    const int64_t *shape;
    int64_t steps[TASK_DIMS];
    int64_t count;
} tiling;

/* Patches of up to `columns` columns, and up to `rows` rows if those fit. With PATCH_SIZE columns,
 * their positions come in row-major order. */
tiling tiling_make(const task *work, int64_t rows, int64_t columns, int first_axis, int end_axis);
/* Both move the patch along the tiling's axes alone. */
void tiling_seek(const tiling *self, patch *here, int64_t index);
void tiling_next(const tiling *self, patch *here);

/* Sets the axes from `first_axis` up to `end_axis` from a row-major count of their positions. */
void patch_locate(patch *here, const task *work, int first_axis, int end_axis, int64_t index);
/* The largest patch of up to `count` positions that starts at such a count, over the axes from
 * `first_axis` on, and keeps to that order. */
void patch_from(patch *here, const task *work, int first_axis, int64_t index, int64_t count);

static inline int64_t patch_size(const patch *here) { return here->rows * here->columns; }

/* Where an operand's part of a patch lies, but for its bends. Gives its first element's offset. */
static inline int64_t patch_window(window *place, const patch *here, const operand *of, int ndim) {
    int64_t offset = 0;
    for (int d = 0; d < ndim; d++)
        offset += here->at[d] * of->strides[d];
    *place = (window){here->rows, here->columns, ndim > 1 ? of->strides[ndim - 2] : 0,
                      of->strides[ndim - 1]};
    return offset;
}

/* The same with its bends, for as many of the rows and columns as step evenly from the first. */
int64_t patch_bent_window(window *place, const patch *here, const operand *of, const task *work);

static inline bool window_is_packed(const window *place) {
    return (place->columns == 1 || place->column_stride == 1) &&
           (place->rows == 1 || place->row_stride == place->columns);
}

/* An output's part of a patch, if that is packed; or else NULL. */
void *patch_target(const patch *here, const operand *output, int ndim);
/* Writes packed elements to an output's part of a patch, unless they are there already. */
void patch_write(const patch *here, const operand *output, int ndim, const void *elements);

/* ---- Programs ---- */

/* What an instruction's value depends on, as bits, and so how often it runs. */
typedef enum phase {
    PHASE_CONSTANT = 0, /* once */
    PHASE_COLUMN = 1,   /* the last axis alone: when the patch moves along it, or changes shape */
    PHASE_ROW = 2,      /* the other axes alone: for one value of each row */
    PHASE_FULL = 3,
    PHASE_COUNT
} phase;

typedef enum instruction_kind {
    INSTRUCTION_APPLY,
    INSTRUCTION_LOAD,
    INSTRUCTION_COUNTER,
    INSTRUCTION_GATHER,
    INSTRUCTION_GATHER_ROWS, /* at a counter plus an offset for each row */
    INSTRUCTION_FILL,        /* repeats a scalar */
    INSTRUCTION_SPREAD,      /* repeats each row's value along the row */
    INSTRUCTION_TOTAL        /* repeats what an earlier pass has folded */
} instruction_kind;

/* Values are numbered as the instructions that make them, from 1. Value 0 is NULL. */
typedef struct instruction {
    uint8_t kind, phase, element_bytes;
    uint8_t link, runs_in; /* a chain_link and its class, while it may yet be part of a chain */
    bool copies;           /* a load whose value may not be left in the input's memory */
    uint8_t plain_class;
    int16_t operands[MAX_ARITY];
    int16_t plain; /* or 0. A rescuer runs only if this value, of its phase, is not all finite */
    int16_t last_reader; /* its place in the order */
    int16_t slot;
    union {
        cpu_loop *loop;
        window_loop *read;
        counter_loop *counter;
    } run;
    const void *source; /* an operand, a scalar, or the first worker's totals */
    const operand *counter;
} instruction;

/* How a caller wants a result. */
typedef enum result_form {
    FORM_NONE,
    FORM_CLASS,
    FORM_ELEMENT, /* as memory holds its type */
    FORM_OFFSET   /* as an i64 */
} result_form;

typedef struct wanted_result {
    int term;
    result_form form;
    cv_dtype dtype;
} wanted_result;

static inline wanted_result wanted_output(const task *work, int output, result_form form) {
    return (wanted_result){work->results[output], form, work->outputs[output].dtype};
}

/* Where each worker has the totals of a task's folds, for the rows that it is at. Fold f, in the
 * order of the terms, has its values in slot 2f and any positions in slot 2f + 1. */
typedef struct totals_room {
    char *first;
    int64_t slot_bytes, worker_bytes;
    bool across; /* whether a patch has a column for each row of the task, or lies within one */
} totals_room;

/* What an evaluator is to compute. The task must have at least one axis, and stay as it is. */
typedef struct program {
    const task *work;
    const wanted_result *results;
    int result_count;
    const totals_room *totals; /* if the task folds */
} program;

typedef struct schedule {
    int count, slot_count, widest;
    int results[MAX_RESULTS];
    int phase_ends[PHASE_COUNT];
    int16_t *order;
    instruction *instructions;
} schedule;

/* The memory that a schedule needs beside its own. */
int64_t schedule_bytes(const program *wanted);
void schedule_make(schedule *self, void *memory, const program *wanted);

/* ---- Running ---- */

/* evaluator_open() with a choice of results, and `room` bytes for each worker's own use. */
evaluator *evaluator_open_as(const program *wanted, int workers, int64_t room);
void *evaluator_room(evaluator *self, int worker);
/* Points at the patch's packed results, which last until this worker's next run. Result 0 may be
 * computed straight into `target`, if that is not NULL. */
void evaluator_run(evaluator *self, int worker, const patch *here, void *target,
                   const void **results);
/* After the worker's totals have changed. */
void evaluator_forget(evaluator *self, int worker);
/* About how many simple steps all of a task takes, for cpu_workers(). */
int64_t task_cost(const task *work);

#endif
