#include "plan/builder.h"

#include <string.h>

void builder_begin(builder *self) {
    self->work = (task){.inputs = self->inputs,
                        .outputs = self->outputs,
                        .bends = self->bends,
                        .terms = self->terms,
                        .scalars = self->scalars};
    memset(self->buckets, -1, sizeof self->buckets);
}

static int overflow(builder *self) {
    self->overflows = true;
    return 0;
}

int term_add(builder *self, term wanted) {
    int16_t *bucket = &self->buckets[hash_bytes(HASH_START, &wanted, sizeof wanted) % TERM_BUCKETS];
    for (int i = *bucket; i >= 0; i = self->next_terms[i])
        if (memcmp(&self->terms[i], &wanted, sizeof wanted) == 0)
            return i;
    if (self->work.term_count == MAX_TERMS - TASK_SPARE_TERMS)
        return overflow(self);
    self->next_terms[self->work.term_count] = *bucket;
    return *bucket = (int16_t)task_append(&self->work, wanted);
}

int term_apply(builder *self, operation op, cv_dtype dtype, int a, int b, int c) {
    return term_add(self, term_applying(op, dtype_class(dtype), (const int[]){a, b, c}));
}

int term_cast(builder *self, int value, cv_dtype from, cv_dtype to) {
    cast_step steps[2];
    const int count = from == to ? 0 : cast_steps(steps, from, to);
    for (int i = 0; i < count; i++)
        value = term_apply(self, steps[i].op, class_rows[steps[i].runs_in].dtype, value, 0, 0);
    return value;
}

static int scalar_term(builder *self, int index, cv_dtype dtype) {
    return term_add(
        self, (term){TERM_SCALAR, (uint8_t)dtype_class(dtype), .operands = {(uint16_t)index}});
}

static int scalar_add(builder *self, scalar value, int constant, cv_dtype dtype) {
    if (self->work.scalar_count == MAX_SCALARS)
        return overflow(self);
    self->scalars[self->work.scalar_count] = value;
    self->constants[self->work.scalar_count] = constant;
    return scalar_term(self, self->work.scalar_count++, dtype);
}

int term_literal(builder *self, scalar value, cv_dtype dtype) {
    return scalar_add(self, value, -1, dtype);
}

int term_constant(builder *self, int number, cv_dtype dtype) {
    for (int i = 0; i < self->work.scalar_count; i++)
        if (self->constants[i] == number)
            return scalar_term(self, i, dtype);
    return scalar_add(self, (scalar){.c128 = {0, 0}}, number, dtype);
}

static bool inputs_equal(const builder *self, const operand *have, const operand *input,
                         const bend *bends) {
    return have->buffer == input->buffer && have->start == input->start &&
           have->reach == input->reach && have->dtype == input->dtype &&
           have->bend_count == input->bend_count &&
           extents_equal(have->strides, input->strides, self->work.ndim) &&
           (!have->bend_count ||
            memcmp(&self->bends[have->first_bend], bends, have->bend_count * sizeof *bends) == 0);
}

int term_input(builder *self, term_kind kind, const operand *input, const bend *bends, int offset) {
    task *work = &self->work;
    int i = 0;
    while (i < work->input_count && !inputs_equal(self, &self->inputs[i], input, bends))
        i++;
    if (i == work->input_count) {
        if (i == MAX_INPUTS || work->bend_count + input->bend_count > MAX_BENDS)
            return overflow(self);
        self->inputs[work->input_count++] = *input;
        self->inputs[i].first_bend = (uint8_t)work->bend_count;
        for (int k = 0; k < input->bend_count; k++)
            self->bends[work->bend_count++] = bends[k];
    }
    return term_add(
        self,
        (term){
            (uint8_t)kind, (uint8_t)dtype_class(input->dtype), 0, (uint8_t)i, {(uint16_t)offset}});
}
