/* Turns a task's terms into instructions, orders them by phase and gives their values slots. */
#include "cpu/narrow.h"

#include <string.h>

enum { SCALAR_BITS = 6 };

typedef struct builder {
    schedule *out;
    const task *work;
    const totals_room *totals;
    const narrowing *narrow;
    const int16_t *served; /* by each term that is a rescuer */
    /* Each term's value, as it is in memory, in its class, and as bytes; 0 until made. */
    int16_t *raw, *value, *bytes;
    int16_t *spread;                   /* of each value, along rows; likewise */
    int16_t scalars[1 << SCALAR_BITS]; /* the latest value of each hash */
} builder;

/* A term is at most a conversion of its offset, a read, and its class and its bytes, each with a
 * spreading. */
static int64_t most_instructions(const program *wanted) {
    return 6 * (wanted->work->term_count + wanted->result_count) + 1;
}

int64_t schedule_bytes(const program *wanted) {
    return most_instructions(wanted) * (int64_t)(sizeof(instruction) + 3 * sizeof(int16_t));
}

static int emit(builder *self, instruction next, int64_t element_bytes) {
    schedule *out = self->out;
    next.element_bytes = (uint8_t)element_bytes;
    out->widest = (int)max64(out->widest, element_bytes);
    out->instructions[++out->count] = next;
    self->spread[out->count] = 0;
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
    if (self->spread[value])
        return self->spread[value];
    const int64_t bytes = self->out->instructions[value].element_bytes;
    const instruction next = {.kind = INSTRUCTION_SPREAD,
                              .phase = PHASE_FULL,
                              .operands = {(int16_t)value},
                              .run.read = cpu_moves(bytes)->read};
    return self->spread[value] = (int16_t)emit(self, next, bytes);
}

static phase operand_phase(const task *work, const operand *input) {
    unsigned bits = PHASE_CONSTANT;
    for (int d = 0; d < work->ndim; d++)
        if (input->strides[d] || operand_bends_along(work, input, d))
            bits |= d == work->ndim - 1 ? PHASE_COLUMN : PHASE_ROW;
    return work->ndim == 1 && bits ? PHASE_FULL : (phase)bits;
}

static int term_value(builder *self, int index);
static int term_bytes(builder *self, int index);

static int emit_apply(builder *self, int index, bool in_bytes) {
    const term *terms = self->work->terms, *source = &terms[index];
    const int served = self->served[index];
    const int plain = served ? term_value(self, terms[served].operands[0]) : 0;
    const int arity = operation_rows[source->source].arity;
    instruction next = {.kind = INSTRUCTION_APPLY,
                        .link = in_bytes                   ? LINK_NONE
                                : source->source == OP_add ? LINK_ADD
                                : source->source == OP_sub ? LINK_SUB
                                : source->source == OP_mul ? LINK_MUL
                                                           : LINK_NONE,
                        .runs_in = source->runs_in,
                        .run.loop = in_bytes ? cpu_loops()->bytes[source->source]
                                             : cpu_loop_of(source->source, source->runs_in)};
    for (int k = 0; k < arity; k++) {
        next.operands[k] = (int16_t)(in_bytes ? term_bytes : term_value)(self, source->operands[k]);
        next.phase |= phase_of(self, next.operands[k]);
    }
    for (int k = 0; k < arity && next.phase == PHASE_FULL; k++)
        next.operands[k] = (int16_t)emit_spread(self, next.operands[k]);
    if (plain && phase_of(self, plain) == next.phase) {
        next.plain = (int16_t)plain;
        next.plain_class = terms[served].runs_in;
    }
    return emit(self, next, in_bytes ? 1 : class_size(source->result));
}

/* The counter in a gather's offsets, if they are its sum with the term `rest` and rows are long. */
static const operand *row_counter(const task *work, const term *offsets, int *rest) {
    enum { LEAST_COLUMNS = 8 };
    if (offsets->kind != TERM_APPLY || offsets->source != OP_add || work->ndim < 2 ||
        work->shape[work->ndim - 1] < LEAST_COLUMNS)
        return NULL;
    const term *first = &work->terms[offsets->operands[0]];
    *rest = offsets->operands[1];
    return first->kind == TERM_COUNTER && !work->inputs[first->source].bend_count
               ? &work->inputs[first->source]
               : NULL;
}

static int emit_input(builder *self, const term *source) {
    const operand *input = &self->work->inputs[source->source];
    instruction next = {.phase = (uint8_t)operand_phase(self->work, input), .source = input};
    if (source->kind == TERM_COUNTER) {
        next.kind = INSTRUCTION_COUNTER;
        next.run.counter = cpu_loops()->counters[source->result];
        return emit(self, next, class_size(source->result));
    }
    const move_loops *moves = cpu_moves(dtype_size(input->dtype));
    int rest = 0;
    if (source->kind == TERM_LOAD) {
        next.kind = INSTRUCTION_LOAD;
        next.run.read = moves->read;
    } else if ((next.counter =
                    row_counter(self->work, &self->work->terms[source->operands[0]], &rest)) &&
               phase_of(self, term_value(self, rest)) == PHASE_ROW) {
        next.kind = INSTRUCTION_GATHER_ROWS;
        next.phase = PHASE_FULL;
        next.run.read = moves->read;
        next.operands[0] =
            (int16_t)emit_offset(self, term_value(self, rest), self->work->terms[rest].result);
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

static int term_raw(builder *self, int index) {
    if (!self->raw[index])
        self->raw[index] = (int16_t)emit_input(self, &self->work->terms[index]);
    return self->raw[index];
}

static int emit_total(builder *self, int index) {
    const term *terms = self->work->terms, *source = &terms[index];
    const int fold = source->kind == TERM_WINNER ? source->operands[0] : index;
    int64_t slot = source->kind == TERM_CONTEST;
    for (int i = 0; i < fold; i++)
        slot += 2 * term_folds(&terms[i]);
    const instruction next = {.kind = INSTRUCTION_TOTAL,
                              .phase = self->totals->across ? PHASE_COLUMN : PHASE_ROW,
                              .run.read = cpu_moves(class_size(source->result))->read,
                              .source = self->totals->first + slot * self->totals->slot_bytes};
    return emit(self, next, class_size(source->result));
}

/* Equal scalars share a slot, which leaves more of the cache for the rest. */
static int emit_scalar(builder *self, const scalar *value, int64_t bytes) {
    uint64_t bits = 0;
    memcpy(&bits, value, sizeof bits);
    bits = bytes <= 4 ? (uint32_t)bits : bits;
    int16_t *known = &self->scalars[bits * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SCALAR_BITS)];
    const instruction *same = &self->out->instructions[*known];
    if (*known && same->element_bytes == bytes && memcmp(same->source, value, (size_t)bytes) == 0)
        return *known;
    const instruction next = {
        .kind = INSTRUCTION_FILL, .run.read = cpu_moves(bytes)->read, .source = value};
    return *known = (int16_t)emit(self, next, bytes);
}

static bool is_total(const term *source) { return source->kind >= TERM_FOLD; }

static int emit_bytes(builder *self, int index) {
    const term *source = &self->work->terms[index];
    if (source->kind == TERM_SCALAR)
        return emit_scalar(self, &self->work->scalars[source->operands[0]], 1);
    if (source->kind == TERM_APPLY)
        return term_bits_kept(source) == 8 ? term_bytes(self, source->operands[0])
                                           : emit_apply(self, index, true);
    /* In memory, any byte but 0 is true. */
    const bool is_bool = self->work->inputs[source->source].dtype == CV_BOOL;
    return emit_conversion(self, is_bool ? cpu_loops()->bytes[OP_to_bool] : NULL,
                           term_raw(self, index), 1);
}

static int term_bytes(builder *self, int index) {
    if (!self->bytes[index])
        self->bytes[index] = (int16_t)emit_bytes(self, index);
    return self->bytes[index];
}

static int emit_term(builder *self, int index) {
    const term *source = &self->work->terms[index];
    const int64_t bytes = class_size(source->result);
    const int form = self->narrow->forms[index], bits_kept = term_bits_kept(source);
    if (form && source->kind == TERM_APPLY) {
        cpu_loop *widen = cpu_loops()->types[form == BYTE_SIGNED ? CV_INT8 : CV_UINT8].widen;
        return emit_conversion(self, widen, term_bytes(self, index), bytes);
    }
    if (bits_kept < 32 && self->narrow->bits_read[index] <= bits_kept)
        return term_value(self, source->operands[0]);
    if (source->kind == TERM_APPLY)
        return emit_apply(self, index, false);
    if (source->kind == TERM_COUNTER)
        return emit_input(self, source);
    if (is_total(source))
        return emit_total(self, index);
    if (term_reads_memory(source)) {
        cpu_loop *widen = cpu_loops()->types[self->work->inputs[source->source].dtype].widen;
        return emit_conversion(self, widen, term_raw(self, index), bytes);
    }
    return emit_scalar(self, &self->work->scalars[source->operands[0]], bytes);
}

static int term_value(builder *self, int index) {
    if (!self->value[index])
        self->value[index] = (int16_t)emit_term(self, index);
    return self->value[index];
}

/* Only the terms that a wanted result needs become instructions. They are made in their order, so
 * that a long program takes no deep recursion. */
static void emit_operands(builder *self, const program *wanted) {
    enum { RESULT = 1, OPERAND = 2 };
    uint8_t needed[MAX_TERMS + TASK_SPARE_TERMS] = {0};
    for (int i = 0; i < wanted->result_count; i++)
        if (wanted->results[i].form != FORM_NONE)
            needed[wanted->results[i].term] = RESULT;
    for (int i = self->work->term_count - 1; i >= 0; i--) {
        const term *source = &self->work->terms[i];
        int rest = 0;
        /* Such a gather may do without the sum, and else makes it itself. */
        if (needed[i] && source->kind == TERM_GATHER &&
            row_counter(self->work, &self->work->terms[source->operands[0]], &rest)) {
            needed[rest] = OPERAND;
            continue;
        }
        for (int k = 0; needed[i] && !is_total(source) && k < term_arity(source); k++)
            needed[source->operands[k]] = OPERAND;
    }
    /* What may be bytes is widened only for a reader that needs it. */
    for (int i = 0; i < self->work->term_count; i++) {
        if (needed[i] == OPERAND && !self->narrow->forms[i])
            term_value(self, i);
        else if (needed[i] == OPERAND && self->work->terms[i].kind == TERM_APPLY)
            term_bytes(self, i);
        else if (needed[i] == OPERAND && self->work->terms[i].kind == TERM_GATHER)
            term_raw(self, i);
    }
}

static int emit_result(builder *self, wanted_result wanted) {
    const int index = wanted.term;
    const result_form form = wanted.form;
    const term *source = &self->work->terms[index];
    const cv_dtype dtype = wanted.dtype;
    if (form == FORM_CLASS)
        return term_value(self, index);
    if (form == FORM_OFFSET)
        return emit_offset(self, term_value(self, index), source->result);
    if (self->narrow->forms[index] && dtype_size(dtype) == 1)
        return term_bytes(self, index);
    if (term_reads_memory(source) && self->work->inputs[source->source].dtype == dtype)
        return term_raw(self, index);
    return emit_conversion(self, cpu_loops()->types[dtype].narrow, term_value(self, index),
                           dtype_size(dtype));
}

/* A step of arithmetic that only one other reads joins that one, and then has no phase. */
static void chains_form(schedule *self, int result_count, int16_t *readers) {
    const loop_table *loops = cpu_loops();
    memset(readers, 0, (size_t)(self->count + 1) * sizeof *readers);
    for (int value = 1; value <= self->count; value++)
        for (int k = 0; k < MAX_ARITY && self->instructions[value].operands[k]; k++)
            readers[self->instructions[value].operands[k]]++;
    for (int i = 0; i < result_count; i++)
        readers[self->results[i]]++;
    for (instruction *next = self->instructions + 1; next <= self->instructions + self->count;
         next++) {
        for (int k = 0; next->link && k < 2; k++) {
            instruction *first = &self->instructions[next->operands[k]];
            const int second = k == 1 && next->link == LINK_SUB ? LINK_SUB_FROM : next->link;
            cpu_loop *both = loops->chains[next->runs_in][first->link][second];
            if (!both || readers[next->operands[k]] > 1 || first->phase != next->phase ||
                first->runs_in != next->runs_in)
                continue;
            next->operands[2] = next->operands[1 - k];
            next->operands[0] = first->operands[0];
            next->operands[1] = first->operands[1];
            next->run.loop = both;
            next->link = LINK_NONE;
            first->phase = PHASE_COUNT;
        }
    }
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
static void find_last_readers(schedule *self, int result_count) {
    for (int place = 0; place < self->phase_ends[PHASE_FULL]; place++) {
        const instruction *reader = &self->instructions[self->order[place]];
        for (int k = 0; k < MAX_ARITY && reader->operands[k]; k++) {
            instruction *read = &self->instructions[reader->operands[k]];
            const bool lasts = read->phase < PHASE_ROW && read->phase != reader->phase;
            read->last_reader = (int16_t)(lasts ? INT16_MAX : place);
        }
    }
    for (int i = 0; i < result_count; i++)
        self->instructions[self->results[i]].last_reader = INT16_MAX;
}

/* The slot freed last is taken first, while it is still in the cache. */
static void assign_slots(schedule *self, int16_t *unused) {
    int unused_count = 0;
    for (int place = 0; place < self->phase_ends[PHASE_FULL]; place++) {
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

void schedule_make(schedule *self, void *memory, const program *wanted) {
    const int64_t most = most_instructions(wanted), terms = wanted->work->term_count;
    self->instructions = memory;
    self->order = (int16_t *)(self->instructions + most);
    self->count = self->slot_count = self->widest = 0;
    int16_t *unused = self->order + most, *values = unused + most;
    memset(values, 0, (size_t)(3 * terms) * sizeof *values);
    narrowing narrow;
    narrowing_find(&narrow, wanted);
    int16_t served[MAX_TERMS + TASK_SPARE_TERMS];
    task_rescuers_find(served, wanted->work);
    /* The order is made later, and lends its memory until then. */
    builder build = {self,   wanted->work,   wanted->totals,     &narrow,    served,
                     values, values + terms, values + 2 * terms, self->order};
    emit_operands(&build, wanted);
    for (int i = 0; i < wanted->result_count; i++) {
        const wanted_result result = wanted->results[i];
        self->results[i] = result.form ? emit_spread(&build, emit_result(&build, result)) : 0;
        /* Writing one result must not change another. */
        if (result.form == FORM_ELEMENT && wanted->result_count > 1)
            self->instructions[self->results[i]].copies = true;
    }
    chains_form(self, wanted->result_count, unused);
    order_by_phase(self);
    find_last_readers(self, wanted->result_count);
    assign_slots(self, unused);
}
