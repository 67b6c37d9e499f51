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
    char *workspaces;
    int64_t capacity; /* of a slot, in elements */
    int64_t slot_bytes, slots_offset, room_offset, workspace_bytes, all_bytes;
    schedule plan;
};

static int64_t whole_lines(int64_t bytes) { return divide_up(bytes, CACHE_LINE) * CACHE_LINE; }

static workspace *workspace_of(const evaluator *self, int worker) {
    return (workspace *)(void *)(self->workspaces + worker * self->workspace_bytes);
}

static void *working_memory(int64_t bytes) {
    void *block = cpu_allocate(NULL, bytes);
    if (!block)
        fail(CV_OUT_OF_MEMORY, "out of host memory for %lld bytes", (long long)bytes);
    return block;
}

evaluator *evaluator_open_as(const task *work, const result_form forms[MAX_OUTPUTS], int workers,
                             int64_t room) {
    evaluator *self = working_memory(sizeof *self);
    if (!self)
        return NULL;
    schedule_make(&self->plan, work, forms);
    self->work = work;
    self->capacity = min64(task_size(work), PATCH_SIZE);
    self->slot_bytes = whole_lines(self->capacity * self->plan.widest);
    self->slots_offset =
        whole_lines((int64_t)(sizeof(workspace) + (self->plan.count + 1) * sizeof(void *)));
    self->room_offset = self->slots_offset + self->plan.slot_count * self->slot_bytes;
    self->workspace_bytes = self->room_offset + whole_lines(room);
    /* Few distinct sizes, so that spare blocks serve again. */
    self->all_bytes = divide_up(workers * self->workspace_bytes, SIZE_STEP) * SIZE_STEP;
    self->workspaces = working_memory(self->all_bytes);
    if (!self->workspaces) {
        cpu_release(NULL, self, sizeof *self);
        return NULL;
    }
    for (int worker = 0; worker < workers; worker++)
        memset(workspace_of(self, worker), 0, sizeof(workspace) + sizeof(void *));
    return self;
}

evaluator *evaluator_open(const task *work, int workers) {
    const result_form forms[] = {FORM_CLASS, work->output_count > 1 ? FORM_CLASS : FORM_NONE};
    return evaluator_open_as(work, forms, workers, 0);
}

void evaluator_close(evaluator *self) {
    if (!self)
        return;
    cpu_release(NULL, self->workspaces, self->all_bytes);
    cpu_release(NULL, self, sizeof *self);
}

void *evaluator_room(evaluator *self, int worker) {
    return (char *)workspace_of(self, worker) + self->room_offset;
}

/* Runs an instruction that is not an INSTRUCTION_APPLY, and gives where its value is. */
static const void *fetch(const instruction *next, void *memory, const void *first_operand,
                         const patch *here, int ndim) {
    const operand *input = next->source;
    window place = {here->rows, here->columns, next->kind == INSTRUCTION_SPREAD, 0};
    switch (next->kind) {
    case INSTRUCTION_LOAD: {
        const char *first =
            input->data + patch_window(&place, here, input, ndim) * next->element_bytes;
        if (window_is_packed(&place))
            return first;
        next->run.read(memory, first, &place);
        break;
    }
    case INSTRUCTION_COUNTER: {
        const uint64_t offset = (uint64_t)patch_window(&place, here, input, ndim);
        next->run.counter(memory, (int64_t)((uint64_t)input->start + offset), &place);
        break;
    }
    case INSTRUCTION_GATHER:
        next->run.loop(memory, input->data, first_operand, NULL, patch_size(here));
        break;
    case INSTRUCTION_FILL: next->run.read(memory, next->source, &place); break;
    default: next->run.read(memory, first_operand, &place);
    }
    return memory;
}

static void run_phase(const evaluator *self, workspace *space, phase stage, const patch *here,
                      void *target) {
    const schedule *plan = &self->plan;
    const void **values = space->values;
    const int64_t count = patch_size(here);
    for (int place = stage ? plan->phase_ends[stage - 1] : 0; place < plan->phase_ends[stage];
         place++) {
        const int value = plan->order[place];
        const instruction *next = &plan->instructions[value];
        void *memory = (char *)space + self->slots_offset + next->slot * self->slot_bytes;
        if (target && value == plan->results[0])
            memory = target;
        if (next->kind == INSTRUCTION_APPLY) {
            next->run.loop(memory, values[next->operands[0]], values[next->operands[1]],
                           values[next->operands[2]], count);
            values[value] = memory;
        } else {
            values[value] = fetch(next, memory, values[next->operands[0]], here, self->work->ndim);
        }
    }
}

static void run_reshaped(const evaluator *self, workspace *space, phase stage, const patch *here,
                         int64_t rows, int64_t columns) {
    patch reshaped = *here;
    reshaped.rows = rows;
    reshaped.columns = columns;
    run_phase(self, space, stage, &reshaped, NULL);
}

void evaluator_run(evaluator *self, int worker, const patch *here, void *target,
                   const void *results[MAX_OUTPUTS]) {
    workspace *space = workspace_of(self, worker);
    const int *ends = self->plan.phase_ends;
    const int64_t column = here->at[self->work->ndim - 1];
    if (!space->rows && ends[PHASE_CONSTANT])
        run_reshaped(self, space, PHASE_CONSTANT, here, 1, self->capacity);
    if (space->column != column || space->rows < here->rows || space->columns != here->columns) {
        run_phase(self, space, PHASE_COLUMN, here, NULL);
        space->column = column;
        space->rows = here->rows;
        space->columns = here->columns;
    }
    if (ends[PHASE_ROW] > ends[PHASE_COLUMN])
        run_reshaped(self, space, PHASE_ROW, here, here->rows, 1);
    run_phase(self, space, PHASE_FULL, here, target);
    for (int output = 0; output < MAX_OUTPUTS; output++)
        results[output] = space->values[self->plan.results[output]];
}

/* The largest patch that starts at a row-major position and keeps to that order. */
static void patch_from(patch *here, const task *work, int64_t first, int64_t count) {
    const int last = work->ndim - 1;
    for (int d = last; d > 0; d--) {
        here->at[d] = first % work->shape[d];
        first /= work->shape[d];
    }
    here->at[0] = first;
    count = min64(count, PATCH_SIZE);
    here->columns = min64(count, work->shape[last] - here->at[last]);
    here->rows = 1;
    if (last > 0 && here->columns == work->shape[last])
        here->rows = min64(count / here->columns, work->shape[last - 1] - here->at[last - 1]);
}

void evaluator_read(evaluator *self, int worker, int64_t first, int64_t count,
                    void *const buffers[MAX_OUTPUTS]) {
    patch here = {0};
    for (int64_t done = 0; done < count; done += patch_size(&here)) {
        char *targets[MAX_OUTPUTS] = {NULL};
        int64_t sizes[MAX_OUTPUTS] = {0};
        for (int output = 0; output < self->work->output_count; output++) {
            sizes[output] = self->plan.instructions[self->plan.results[output]].element_bytes;
            targets[output] =
                buffers[output] ? (char *)buffers[output] + done * sizes[output] : NULL;
        }
        const void *results[MAX_OUTPUTS];
        patch_from(&here, self->work, first + done, count - done);
        evaluator_run(self, worker, &here, targets[1] ? NULL : targets[0], results);
        for (int output = 0; output < MAX_OUTPUTS; output++)
            if (targets[output] && targets[output] != results[output])
                memmove(targets[output], results[output],
                        (size_t)(patch_size(&here) * sizes[output]));
    }
}

int64_t task_cost(const task *work) {
    int64_t steps = 1;
    for (int i = 0; i < work->term_count; i++) {
        const term *next = &work->terms[i];
        const bool is_function = next->kind == TERM_APPLY && next->source != OP_div &&
                                 operation_rows[next->source].rule == RULE_FUNCTION;
        steps += is_function ? 8 : next->kind != TERM_SCALAR;
    }
    return min64(task_size(work), INT32_MAX) * steps;
}
