/* Runs a schedule on patches. */
#include "cpu/evaluator.h"

#include <string.h>

enum { SIZE_STEP = 16 << 10 };

/* What one worker changes. Its slots and its room follow it in memory. */
typedef struct workspace {
    /* The patch that the column phase last ran for. No rows: nothing has run yet. */
    int64_t column, rows, columns;
    const void *values[];
} workspace;

struct evaluator {
    const task *work;
    const totals_room *totals;
    int result_count;
    char *workspaces;
    int64_t capacity; /* of a slot, in elements */
    int64_t slot_bytes, slots_offset, room_offset, workspace_bytes, all_bytes, own_bytes;
    schedule plan; /* its lists follow */
};

static int64_t whole_lines(int64_t bytes) { return divide_up(bytes, CACHE_LINE) * CACHE_LINE; }

static workspace *workspace_of(const evaluator *self, int worker) {
    return (workspace *)(void *)(self->workspaces + worker * self->workspace_bytes);
}

/* Few distinct sizes, so that spare blocks serve again. */
static int64_t whole_steps(int64_t bytes) { return divide_up(bytes, SIZE_STEP) * SIZE_STEP; }

evaluator *evaluator_open_as(const program *wanted, int workers, int64_t room) {
    const task *work = wanted->work;
    const int64_t own_bytes = whole_steps((int64_t)sizeof(evaluator) + schedule_bytes(wanted));
    evaluator *self = cpu_working_memory(own_bytes);
    if (!self)
        return NULL;
    schedule_make(&self->plan, self + 1, wanted);
    self->own_bytes = own_bytes;
    self->work = work;
    self->totals = wanted->totals;
    self->result_count = wanted->result_count;
    self->capacity = min64(task_size(work), PATCH_SIZE);
    self->slot_bytes = whole_lines(self->capacity * self->plan.widest);
    self->slots_offset =
        whole_lines((int64_t)(sizeof(workspace) + (self->plan.count + 1) * sizeof(void *)));
    self->room_offset = self->slots_offset + self->plan.slot_count * self->slot_bytes;
    self->workspace_bytes = self->room_offset + whole_lines(room);
    self->all_bytes = whole_steps(workers * self->workspace_bytes);
    self->workspaces = cpu_working_memory(self->all_bytes);
    if (!self->workspaces) {
        cpu_release(NULL, self, self->own_bytes);
        return NULL;
    }
    for (int worker = 0; worker < workers; worker++)
        memset(workspace_of(self, worker), 0, sizeof(workspace) + sizeof(void *));
    return self;
}

evaluator *evaluator_open(const task *work, int workers) {
    const wanted_result results[] = {wanted_output(work, 0, FORM_CLASS),
                                     wanted_output(work, work->output_count - 1, FORM_CLASS)};
    return evaluator_open_as(&(program){work, results, work->output_count, NULL}, workers, 0);
}

void evaluator_close(evaluator *self) {
    if (!self)
        return;
    cpu_release(NULL, self->workspaces, self->all_bytes);
    cpu_release(NULL, self, self->own_bytes);
}

void *evaluator_room(evaluator *self, int worker) {
    return (char *)workspace_of(self, worker) + self->room_offset;
}

void evaluator_forget(evaluator *self, int worker) { workspace_of(self, worker)->columns = 0; }

static void input_read(const instruction *next, void *memory, int64_t offset, const window *place) {
    const operand *input = next->source;
    if (next->kind == INSTRUCTION_LOAD)
        next->run.read(memory, input->data + offset * next->element_bytes, place);
    else
        next->run.counter(memory, (int64_t)((uint64_t)input->start + (uint64_t)offset), place);
}

/* Piece by piece: as many rows and columns at a time as step evenly. */
static void bent_input_read(const instruction *next, char *memory, const patch *here,
                            const task *work) {
    const int column = work->ndim - 1, row = column - 1;
    const int64_t row_bytes = here->columns * next->element_bytes;
    patch rest = *here;
    while (rest.rows > 0) {
        window place;
        const int64_t offset = patch_bent_window(&place, &rest, next->source, work);
        char *to = memory + (here->rows - rest.rows) * row_bytes +
                   (here->columns - rest.columns) * next->element_bytes;
        const window run = {1, place.columns, 0, place.column_stride};
        if (place.columns == here->columns)
            input_read(next, to, offset, &place);
        for (int64_t i = 0; place.columns < here->columns && i < place.rows; i++)
            input_read(next, to + i * row_bytes, offset + i * place.row_stride, &run);
        rest.at[column] += place.columns;
        if ((rest.columns -= place.columns) > 0)
            continue;
        rest.at[column] = here->at[column];
        rest.columns = here->columns;
        if ((rest.rows -= place.rows) > 0)
            rest.at[row] += place.rows;
    }
}

static const void *input_fetch(const instruction *next, void *memory, const patch *here,
                               const task *work) {
    const operand *input = next->source;
    window place;
    const int64_t offset = input->bend_count ? patch_bent_window(&place, here, input, work)
                                             : patch_window(&place, here, input, work->ndim);
    if (place.rows < here->rows || place.columns < here->columns)
        bent_input_read(next, memory, here, work);
    else if (next->kind == INSTRUCTION_LOAD && !next->copies && window_is_packed(&place))
        return input->data + offset * next->element_bytes;
    else
        input_read(next, memory, offset, &place);
    return memory;
}

/* The sum in the counter's type, which wraps. */
static int64_t offset_sum(const operand *counter, int64_t a, int64_t b) {
    const uint64_t sum = (uint64_t)a + (uint64_t)b;
    return counter->dtype == CV_INT32 ? (int32_t)sum : (int64_t)sum;
}

/* As in any gather, a negative offset gives 0. */
static void rows_gather(const instruction *next, char *memory, const int64_t *row_offsets,
                        const patch *here, int ndim) {
    const operand *counter = next->counter;
    const char *data = ((const operand *)next->source)->data;
    const int64_t size = next->element_bytes;
    window place;
    const int64_t start =
        offset_sum(counter, counter->start, patch_window(&place, here, counter, ndim));
    const int64_t reach = (here->columns - 1) * place.column_stride;
    for (int64_t i = 0; i < here->rows; i++) {
        const int64_t first = offset_sum(counter, start + i * place.row_stride, row_offsets[i]);
        const bool whole = first >= 0 && offset_sum(counter, first, reach) >= 0;
        const window run = {1, whole ? here->columns : 1, 0, place.column_stride};
        for (int64_t j = 0; j < here->columns; j += run.columns, memory += run.columns * size) {
            const int64_t offset = offset_sum(counter, first, j * place.column_stride);
            if (offset < 0)
                memset(memory, 0, (size_t)size);
            else
                next->run.read(memory, data + offset * size, &run);
        }
    }
}

/* Runs an instruction that applies no operation, and gives where its value is. */
static const void *fetch(const evaluator *self, int worker, const instruction *next, void *memory,
                         const void *first_operand, const patch *here) {
    window place = {here->rows, here->columns, next->kind == INSTRUCTION_SPREAD, 0};
    switch (next->kind) {
    case INSTRUCTION_LOAD:
    case INSTRUCTION_COUNTER: return input_fetch(next, memory, here, self->work);
    case INSTRUCTION_GATHER:
        next->run.loop(memory, ((const operand *)next->source)->data, first_operand, NULL,
                       patch_size(here));
        break;
    case INSTRUCTION_GATHER_ROWS:
        rows_gather(next, memory, first_operand, here, self->work->ndim);
        break;
    case INSTRUCTION_FILL: next->run.read(memory, next->source, &place); break;
    case INSTRUCTION_TOTAL:
        place.column_stride = self->totals->across;
        next->run.read(memory, (const char *)next->source + worker * self->totals->worker_bytes,
                       &place);
        break;
    default: next->run.read(memory, first_operand, &place);
    }
    return memory;
}

/* The latest plain value that a rescuer has looked at. */
typedef struct verdict {
    int plain;
    bool fails;
} verdict;

static bool is_needed(verdict *latest, const instruction *next, const void *const *values,
                      int64_t count) {
    if (next->plain != latest->plain)
        *latest = (verdict){
            next->plain, !cpu_loops()->all_finite[next->plain_class](values[next->plain], count)};
    return latest->fails;
}

static void run_phase(const evaluator *self, int worker, phase stage, const patch *here,
                      void *target) {
    const schedule *plan = &self->plan;
    workspace *space = workspace_of(self, worker);
    const void **values = space->values;
    const int64_t count = patch_size(here), slot_bytes = self->slot_bytes;
    /* Read once, since a compiler must assume that any loop changes them. */
    const instruction *instructions = plan->instructions;
    char *slots = (char *)space + self->slots_offset;
    const int first_result = plan->results[0];
    verdict latest = {0};
    const int16_t *end = plan->order + plan->phase_ends[stage];
    for (const int16_t *place = plan->order + (stage ? plan->phase_ends[stage - 1] : 0);
         place < end; place++) {
        const int value = *place;
        const instruction *next = &instructions[value];
        void *memory = target && value == first_result ? target : slots + next->slot * slot_bytes;
        if (next->kind == INSTRUCTION_APPLY) {
            if (!next->plain || is_needed(&latest, next, values, count))
                next->run.loop(memory, values[next->operands[0]], values[next->operands[1]],
                               values[next->operands[2]], count);
            values[value] = memory;
        } else {
            values[value] = fetch(self, worker, next, memory, values[next->operands[0]], here);
        }
    }
}

static void run_reshaped(const evaluator *self, int worker, phase stage, const patch *here,
                         int64_t rows, int64_t columns) {
    patch reshaped = *here;
    reshaped.rows = rows;
    reshaped.columns = columns;
    run_phase(self, worker, stage, &reshaped, NULL);
}

void evaluator_run(evaluator *self, int worker, const patch *here, void *target,
                   const void **results) {
    workspace *space = workspace_of(self, worker);
    const int *ends = self->plan.phase_ends;
    const int64_t column = here->at[self->work->ndim - 1];
    if (!space->rows && ends[PHASE_CONSTANT])
        run_reshaped(self, worker, PHASE_CONSTANT, here, 1, self->capacity);
    if (space->column != column || space->rows < here->rows || space->columns != here->columns) {
        run_phase(self, worker, PHASE_COLUMN, here, NULL);
        space->column = column;
        space->rows = here->rows;
        space->columns = here->columns;
    }
    if (ends[PHASE_ROW] > ends[PHASE_COLUMN])
        run_reshaped(self, worker, PHASE_ROW, here, here->rows, 1);
    run_phase(self, worker, PHASE_FULL, here, target);
    for (int output = 0; output < self->result_count; output++)
        results[output] = space->values[self->plan.results[output]];
}

void evaluator_read(evaluator *self, int worker, int64_t first, int64_t count,
                    void *const buffers[2]) {
    patch here = {0};
    for (int64_t done = 0; done < count; done += patch_size(&here)) {
        char *targets[2] = {NULL};
        int64_t sizes[2] = {0};
        for (int output = 0; output < self->result_count; output++) {
            sizes[output] = self->plan.instructions[self->plan.results[output]].element_bytes;
            targets[output] =
                buffers[output] ? (char *)buffers[output] + done * sizes[output] : NULL;
        }
        const void *results[2];
        patch_from(&here, self->work, 0, first + done, count - done);
        evaluator_run(self, worker, &here, targets[1] ? NULL : targets[0], results);
        for (int output = 0; output < self->result_count; output++)
            if (targets[output] && targets[output] != results[output])
                memmove(targets[output], results[output],
                        (size_t)(patch_size(&here) * sizes[output]));
    }
}

int64_t task_cost(const task *work) {
    int16_t served[MAX_TERMS + TASK_SPARE_TERMS];
    task_rescuers_find(served, work);
    int64_t steps = 1;
    for (int i = 0; i < work->term_count; i++) {
        const term *next = &work->terms[i];
        const bool is_function = next->kind == TERM_APPLY && next->source != OP_div &&
                                 operation_rows[next->source].rule == RULE_FUNCTION;
        steps += served[i] ? 0 : is_function ? 8 : next->kind != TERM_SCALAR;
    }
    return min64(task_size(work), INT32_MAX) * steps;
}
