/* The interpreter. It runs a task's program on a patch of positions at a time, each instruction as
 * one loop over the patch, so that the values between instructions stay in the first-level cache.
 */
#ifndef CPU_EVALUATOR_H
#define CPU_EVALUATOR_H

#include "cpu/loops.h"

enum {
    PATCH_SIZE = 512,
    /* A term is at most a conversion of its offset, a read, a widening and a spreading. */
    MAX_INSTRUCTIONS = 4 * MAX_TERMS + 4 * MAX_OUTPUTS
};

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

static inline int64_t patch_size(const patch *here) { return here->rows * here->columns; }

/* Where an operand's part of a patch lies. Gives its first element's offset. */
static inline int64_t patch_window(window *place, const patch *here, const operand *of, int ndim) {
    int64_t offset = 0;
    for (int d = 0; d < ndim; d++)
        offset += here->at[d] * of->strides[d];
    *place = (window){here->rows, here->columns, ndim > 1 ? of->strides[ndim - 2] : 0,
                      of->strides[ndim - 1]};
    return offset;
}

static inline bool window_is_packed(const window *place) {
    return (place->columns == 1 || place->column_stride == 1) &&
           (place->rows == 1 || place->row_stride == place->columns);
}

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
    INSTRUCTION_FILL,  /* repeats a scalar */
    INSTRUCTION_SPREAD /* repeats each row's value along the row */
} instruction_kind;

/* Values are numbered as the instructions that make them, from 1. Value 0 is NULL. */
typedef struct instruction {
    uint8_t kind, phase, element_bytes;
    int16_t operands[MAX_ARITY];
    int16_t last_reader; /* its place in the order */
    int16_t slot;
    union {
        cpu_loop *loop;
        window_loop *read;
        counter_loop *counter;
    } run;
    const void *source; /* an operand, or a scalar */
} instruction;

/* How a caller wants a result. */
typedef enum result_form {
    FORM_NONE,
    FORM_CLASS,
    FORM_ELEMENT, /* as output 0 or 1 holds it in memory */
    FORM_OFFSET   /* as an i64 */
} result_form;

typedef struct schedule {
    int count, slot_count, widest;
    int results[MAX_OUTPUTS];
    int phase_ends[PHASE_COUNT];
    int16_t order[MAX_INSTRUCTIONS];
    instruction instructions[MAX_INSTRUCTIONS + 1];
} schedule;

void schedule_make(schedule *self, const task *work, const result_form forms[MAX_OUTPUTS]);

/* ---- Running ---- */

/* evaluator_open() with a choice of forms, and `room` bytes for each worker's own use. */
evaluator *evaluator_open_as(const task *work, const result_form forms[MAX_OUTPUTS], int workers,
                             int64_t room);
void *evaluator_room(evaluator *self, int worker);
/* Points at the patch's packed results, which last until this worker's next run. Result 0 may be
 * computed straight into `target`, if that is not NULL. */
void evaluator_run(evaluator *self, int worker, const patch *here, void *target,
                   const void *results[MAX_OUTPUTS]);
/* About how many simple steps all of a task takes, for cpu_workers(). */
int64_t task_cost(const task *work);

#endif
