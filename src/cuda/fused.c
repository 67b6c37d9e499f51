/* Planning a task's accesses, and its key and arguments. */
#include "cuda/fused.h"

#include <string.h>

/* With room for the positions that a last block computes past the end. */
#define NARROW_LIMIT (INT32_MAX - (1 << 24))

static int64_t widest_size(const operand *operands, int count) {
    int64_t widest = 1;
    for (int i = 0; i < count; i++)
        if (operands[i].data)
            widest = max64(widest, dtype_size(operands[i].dtype));
    return widest;
}

int fused_input_lanes(const task *work) {
    return (int)(16 / widest_size(work->inputs, work->input_count));
}

int fused_natural_lanes(const task *work) {
    return (int)min64(fused_input_lanes(work), 16 / widest_size(work->outputs, work->output_count));
}

/* A VECTOR counter runs past the end of a short lane, so it must lead to no gather. */
static bool gains_by_aligned_counters(const task *work) {
    bool draws = false;
    for (const term *step = work->terms; step < work->terms + work->term_count; step++) {
        if (step->kind == TERM_GATHER || step->kind == TERM_USER)
            return false;
        draws |= step->kind == TERM_APPLY && step->source >= OP_random_bits &&
                 step->source <= OP_random_normal;
    }
    return draws;
}

access_pattern fused_pattern(const task *work, const operand *x, int lanes) {
    const int last = work->ndim - 1;
    if (x->strides[last] != 1)
        return x->strides[last] == 0 ? ACCESS_BROADCAST : ACCESS_STRIDED;
    const int64_t size = x->data ? dtype_size(x->dtype) : 1;
    uint64_t bits = x->data ? (uintptr_t)x->data : (uint64_t)x->start;
    for (int d = 0; d < last; d++)
        bits |= (uint64_t)(x->strides[d] * size);
    const bool aligned = (bits & (uint64_t)(min64(size * lanes, 16) - 1)) == 0;
    return aligned && (x->data || gains_by_aligned_counters(work)) ? ACCESS_VECTOR : ACCESS_UNIT;
}

static bool reaches_far(const task *work, const operand *x) {
    int64_t span = 0;
    for (int d = 0; x->data && d < work->ndim; d++)
        span += abs64(x->strides[d]) * (work->shape[d] - 1);
    return span > NARROW_LIMIT;
}

void fused_keep_moved_bits(task *work) {
    const int result = work->results[0];
    term *moved = &work->terms[result];
    const cv_dtype dtype = work->outputs[0].dtype;
    if ((dtype != CV_FLOAT16 && dtype != CV_BFLOAT16) || work->mode == WRITE_SCATTER_ADD ||
        (moved->kind != TERM_LOAD && moved->kind != TERM_GATHER) ||
        work->inputs[moved->source].dtype != dtype ||
        (work->output_count > 1 && work->results[1] == result))
        return;
    for (const term *other = work->terms; other < work->terms + work->term_count; other++) {
        if (other != moved && other->kind == moved->kind && other->source == moved->source)
            return;
        for (int i = 0; other->kind == TERM_APPLY && i < operation_rows[other->source].arity; i++)
            if (other->operands[i] == result)
                return;
    }
    work->inputs[moved->source].dtype = work->outputs[0].dtype = CV_UINT16;
    moved->result = (uint8_t)dtype_class(CV_UINT16);
}

void fused_plan(fused *plan, const task *work, int lanes) {
    *plan = (fused){work, lanes, .wide = task_size(work) > NARROW_LIMIT};
    for (int i = 0; i < work->input_count; i++) {
        plan->inputs[i] = (uint8_t)fused_pattern(work, &work->inputs[i], lanes);
        plan->wide |= reaches_far(work, &work->inputs[i]);
    }
    for (int i = 0; i < work->output_count; i++) {
        plan->outputs[i] = (uint8_t)fused_pattern(work, &work->outputs[i], lanes);
        plan->wide |= reaches_far(work, &work->outputs[i]);
    }
}

int64_t fused_count(const fused *plan, int first, int end) {
    const task *work = plan->work;
    int64_t count = 1;
    for (int d = first; d < end; d++)
        count *= d == work->ndim - 1 ? divide_up(work->shape[d], plan->lanes) : work->shape[d];
    return count;
}

size_t fused_key(uint8_t key[FUSED_KEY_BYTES], const fused *plan) {
    const task *work = plan->work;
    const int counts[] = {plan->lanes,       plan->wide,         work->ndim,
                          work->input_count, work->output_count, work->scalar_count,
                          work->term_count};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        key[length++] = (uint8_t)counts[i];
    for (int i = 0; i < work->input_count; i++) {
        key[length++] = (uint8_t)work->inputs[i].dtype;
        key[length++] = plan->inputs[i];
    }
    for (int i = 0; i < work->output_count; i++) {
        key[length++] = (uint8_t)work->outputs[i].dtype;
        key[length++] = output_is_stored(work, i) ? plan->outputs[i] : UINT8_MAX;
        key[length++] = work->results[i];
    }
    const size_t term_bytes = (size_t)work->term_count * sizeof(term);
    memcpy(key + length, work->terms, term_bytes);
    return length + term_bytes;
}

/* The magic number in the low half, and the shift in the high half. */
static uint64_t divisor_for(int64_t count) {
    const int shift = bits_to_count(count);
    const uint64_t magic = (((UINT64_C(1) << shift) - (uint64_t)count) << 32) / (uint64_t)count + 1;
    return magic | (uint64_t)shift << 32;
}

static uint64_t *operands_write(uint64_t *words, const operand *operands, int count, int ndim) {
    for (const operand *x = operands; x < operands + count; x++) {
        *words++ = x->data ? (uintptr_t)x->data : (uint64_t)x->start;
        for (int d = 0; d < ndim; d++)
            *words++ = (uint64_t)x->strides[d];
    }
    return words;
}

void fused_arguments(uint64_t words[FUSED_ARGUMENT_WORDS], const fused *plan) {
    const task *work = plan->work;
    for (int d = 0; d < work->ndim; d++) {
        const int64_t count = fused_count(plan, d, d + 1);
        *words++ = (uint64_t)work->shape[d];
        *words++ = (uint64_t)count;
        *words++ = plan->wide || d == 0 ? 0 : divisor_for(count);
    }
    words = operands_write(words, work->inputs, work->input_count, work->ndim);
    words = operands_write(words, work->outputs, work->output_count, work->ndim);
    const size_t scalar_bytes = (size_t)work->scalar_count * sizeof(scalar);
    memcpy(words, work->scalars, scalar_bytes);
    memset((char *)words + scalar_bytes, 0, sizeof(scalar));
}
