#include "cpu/narrow.h"

#include <string.h>

static bool applies_to_i32(const term *source) {
    return source->kind == TERM_APPLY && source->runs_in == CLASS_i32;
}

int term_bits_kept(const term *source) {
    const int op = applies_to_i32(source) ? source->source : -1;
    return op == OP_to_int8 || op == OP_to_uint8     ? 8
           : op == OP_to_int16 || op == OP_to_uint16 ? 16
                                                     : 32;
}

#define IS_OPERATION(name, arity) || source->source == OP_##name

static bool is_modular(const term *source) {
    return applies_to_i32(source) && (false EACH_MODULAR(IS_OPERATION));
}

static bool stays_in_a_byte(const term *source) {
    return applies_to_i32(source) && (false EACH_BITWISE(IS_OPERATION) EACH_CHOICE(IS_OPERATION));
}

/* A chain of modular operations in a narrow type needs to wrap only at its end. */
static void find_bits_read(uint8_t *bits_read, const program *wanted) {
    const task *work = wanted->work;
    memset(bits_read, 0, (size_t)work->term_count);
    for (int i = 0; i < wanted->result_count; i++)
        if (wanted->results[i].form != FORM_NONE)
            bits_read[wanted->results[i].term] = 32;
    for (int i = work->term_count - 1; i >= 0; i--) {
        const term *source = &work->terms[i];
        const int bits = is_modular(source) ? bits_read[i] : term_bits_kept(source);
        for (int k = 0; k < term_arity(source); k++)
            if (bits_read[source->operands[k]] < bits)
                bits_read[source->operands[k]] = (uint8_t)bits;
    }
}

static byte_form form_of(const narrowing *self, const task *work, int index) {
    const term *source = &work->terms[index];
    if (source->result != CLASS_i32)
        return BYTE_NONE;
    if (source->kind == TERM_SCALAR)
        return (uint32_t)work->scalars[source->operands[0]].i32 <= UINT8_MAX ? BYTE_UNSIGNED
                                                                             : BYTE_LOW;
    if (term_reads_memory(source)) {
        const cv_dtype dtype = work->inputs[source->source].dtype;
        return dtype == CV_INT8 ? BYTE_SIGNED : dtype_size(dtype) == 1 ? BYTE_UNSIGNED : BYTE_NONE;
    }
    int least = BYTE_UNSIGNED;
    for (int k = 0; k < term_arity(source); k++)
        least = (int)min64(least, self->forms[source->operands[k]]);
    if (least == BYTE_NONE)
        return BYTE_NONE;
    if (term_bits_kept(source) == 8)
        return source->source == OP_to_int8 ? BYTE_SIGNED : BYTE_UNSIGNED;
    if (least == BYTE_UNSIGNED && stays_in_a_byte(source))
        return BYTE_UNSIGNED;
    return is_modular(source) && self->bits_read[index] <= 8 ? BYTE_LOW : BYTE_NONE;
}

void narrowing_find(narrowing *self, const program *wanted) {
    find_bits_read(self->bits_read, wanted);
    for (int i = 0; i < wanted->work->term_count; i++)
        self->forms[i] = (uint8_t)form_of(self, wanted->work, i);
}
