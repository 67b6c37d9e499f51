/* Turns a task's terms into instructions, orders them by phase and gives their values slots. */
#include "cpu/evaluator.h"

typedef struct builder {
    schedule *out;
    const task *work;
    /* Each term's value, as it is in memory, in its class, and spread along rows; 0 until made. */
    int16_t raw[MAX_TERMS], value[MAX_TERMS], spread[MAX_TERMS];
} builder;

static int emit(builder *self, instruction next, int64_t element_bytes) {
    schedule *out = self->out;
    next.element_bytes = (uint8_t)element_bytes;
    out->widest = (int)max64(out->widest, element_bytes);
    out->instructions[++out->count] = next;
    return out->count;
}

static phase phase_of(const builder *self, int value) {
    return (phase)self->out->instructions[value].phase;
}

static int emit_conversion(builder *self, cpu_loop *loop, int value, int64_t element_bytes) {
    if (!loop)
        return value;
    const instruction next = {
        .phase = (uint8_t)phase_of(self, value), .operands = {(int16_t)value}, .run.loop = loop};
    return emit(self, next, element_bytes);
}

static int emit_offset(builder *self, int value, value_class from) {
    return emit_conversion(self, from == CLASS_i64 ? NULL : cpu_loop_of(OP_to_i64, from), value, 8);
}

/* Makes a value that is computed once a row fit to use at every position. */
static int emit_spread(builder *self, int value) {
    if (phase_of(self, value) != PHASE_ROW)
        return value;
    const int64_t bytes = self->out->instructions[value].element_bytes;
    const instruction next = {.kind = INSTRUCTION_SPREAD,
                              .phase = PHASE_FULL,
                              .operands = {(int16_t)value},
                              .run.read = cpu_moves(bytes)->read};
    return emit(self, next, bytes);
}

static phase operand_phase(const operand *input, int ndim) {
    unsigned bits = input->strides[ndim - 1] ? PHASE_COLUMN : PHASE_CONSTANT;
    for (int d = 0; d < ndim - 1; d++)
        bits |= input->strides[d] ? PHASE_ROW : PHASE_CONSTANT;
    return ndim == 1 && bits ? PHASE_FULL : (phase)bits;
}

static int term_value(builder *self, int index);

static int emit_apply(builder *self, const term *source) {
    const int arity = operation_rows[source->source].arity;
    instruction next = {.run.loop = cpu_loop_of(source->source, source->runs_in)};
    for (int k = 0; k < arity; k++) {
        next.operands[k] = (int16_t)term_value(self, source->operands[k]);
        next.phase |= phase_of(self, next.operands[k]);
    }
    for (int k = 0; k < arity && next.phase == PHASE_FULL; k++) {
        int16_t *spread = &self->spread[source->operands[k]];
        if (!*spread)
            *spread = (int16_t)emit_spread(self, next.operands[k]);
        next.operands[k] = *spread;
    }
    return emit(self, next, class_size(source->result));
}

static int emit_input(builder *self, const term *source) {
    const operand *input = &self->work->inputs[source->source];
    instruction next = {.phase = (uint8_t)operand_phase(input, self->work->ndim), .source = input};
    if (source->kind == TERM_COUNTER) {
        next.kind = INSTRUCTION_COUNTER;
        next.run.counter = cpu_loops()->counters[source->result];
        return emit(self, next, class_size(source->result));
    }
    const move_loops *moves = cpu_moves(dtype_size(input->dtype));
    if (source->kind == TERM_LOAD) {
        next.kind = INSTRUCTION_LOAD;
        next.run.read = moves->read;
    } else {
        const int offset = source->operands[0];
        next.kind = INSTRUCTION_GATHER;
        next.run.loop = moves->gather;
        next.operands[0] =
            (int16_t)emit_offset(self, term_value(self, offset), self->work->terms[offset].result);
        next.phase = (uint8_t)phase_of(self, next.operands[0]);
    }
    return emit(self, next, dtype_size(input->dtype));
}

static bool reads_memory(const term *source) {
    return source->kind == TERM_LOAD || source->kind == TERM_GATHER;
}

static int term_raw(builder *self, int index) {
    if (!self->raw[index])
        self->raw[index] = (int16_t)emit_input(self, &self->work->terms[index]);
    return self->raw[index];
}

static int emit_term(builder *self, int index) {
    const term *source = &self->work->terms[index];
    const int64_t bytes = class_size(source->result);
    if (source->kind == TERM_APPLY)
        return emit_apply(self, source);
    if (source->kind == TERM_COUNTER)
        return emit_input(self, source);
    if (reads_memory(source)) {
        cpu_loop *widen = cpu_loops()->types[self->work->inputs[source->source].dtype].widen;
        return emit_conversion(self, widen, term_raw(self, index), bytes);
    }
    const instruction next = {.kind = INSTRUCTION_FILL,
                              .run.read = cpu_moves(bytes)->read,
                              .source = &self->work->scalars[source->source]};
    return emit(self, next, bytes);
}

/* Only the terms that a wanted result needs become instructions. */
static int term_value(builder *self, int index) {
    if (!self->value[index])
        self->value[index] = (int16_t)emit_term(self, index);
    return self->value[index];
}

static int emit_result(builder *self, int output, result_form form) {
    const int index = self->work->results[output];
    const term *source = &self->work->terms[index];
    const cv_dtype dtype = self->work->outputs[output].dtype;
    if (form == FORM_CLASS)
        return term_value(self, index);
    if (form == FORM_OFFSET)
        return emit_offset(self, term_value(self, index), source->result);
    if (reads_memory(source) && self->work->inputs[source->source].dtype == dtype &&
        dtype != CV_BOOL)
        return term_raw(self, index);
    return emit_conversion(self, cpu_loops()->types[dtype].narrow, term_value(self, index),
                           dtype_size(dtype));
}

static void order_by_phase(schedule *self) {
    int placed = 0;
    for (int stage = 0; stage < PHASE_COUNT; stage++) {
        for (int value = 1; value <= self->count; value++)
            if (self->instructions[value].phase == stage)
                self->order[placed++] = (int16_t)value;
        self->phase_ends[stage] = placed;
    }
}

/* A value that later patches use again, and a result, is never done with. */
static void find_last_readers(schedule *self) {
    for (int place = 0; place < self->count; place++) {
        const instruction *reader = &self->instructions[self->order[place]];
        for (int k = 0; k < MAX_ARITY && reader->operands[k]; k++) {
            instruction *read = &self->instructions[reader->operands[k]];
            const bool lasts = read->phase < PHASE_ROW && read->phase != reader->phase;
            read->last_reader = (int16_t)(lasts ? MAX_INSTRUCTIONS : place);
        }
    }
    for (int output = 0; output < MAX_OUTPUTS; output++)
        self->instructions[self->results[output]].last_reader = MAX_INSTRUCTIONS;
}

/* The slot freed last is taken first, while it is still in the cache. */
static void assign_slots(schedule *self) {
    int16_t unused[MAX_INSTRUCTIONS];
    int unused_count = 0;
    for (int place = 0; place < self->count; place++) {
        instruction *next = &self->instructions[self->order[place]];
        next->slot = (int16_t)(unused_count ? unused[--unused_count] : self->slot_count++);
        for (int k = 0; k < MAX_ARITY && next->operands[k]; k++) {
            instruction *read = &self->instructions[next->operands[k]];
            if (read->last_reader == place) {
                unused[unused_count++] = read->slot;
                read->last_reader = -1;
            }
        }
    }
}

void schedule_make(schedule *self, const task *work, const result_form forms[MAX_OUTPUTS]) {
    builder build = {.out = self, .work = work};
    self->count = self->slot_count = self->widest = 0;
    for (int output = 0; output < MAX_OUTPUTS; output++)
        self->results[output] =
            forms[output] ? emit_spread(&build, emit_result(&build, output, forms[output])) : 0;
    order_by_phase(self);
    find_last_readers(self);
    assign_slots(self);
}
