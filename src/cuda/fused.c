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

/* A wide element that is not aligned costs less to place alone than to test. */
static access_pattern bent_pattern(const task *work, const operand *x, int lanes) {
    const int last = work->ndim - 1;
    const bend *only = NULL;
    for (int i = x->first_bend; i < x->first_bend + x->bend_count; i++) {
        if (work->bends[i].axis == last && only)
            return ACCESS_BENT;
        only = work->bends[i].axis == last ? &work->bends[i] : only;
    }
    const bool runs = only && x->data && lanes > 1 && x->strides[last] == 0 && only->step == 1 &&
                      only->stride == 1;
    return runs && (dtype_size(x->dtype) < 4 || only->shift % lanes == 0) ? ACCESS_BENT_RUN
                                                                          : ACCESS_BENT;
}

access_pattern fused_pattern(const task *work, const operand *x, int lanes) {
    const int last = work->ndim - 1;
    if (x->bend_count && (!x->data || operand_bends_along(work, x, last)))
        return bent_pattern(work, x, lanes);
    if (x->strides[last] != 1)
        return x->strides[last] == 0 ? ACCESS_BROADCAST : ACCESS_STRIDED;
    const int64_t size = x->data ? dtype_size(x->dtype) : 1;
    uint64_t bits = x->data ? (uintptr_t)x->data : (uint64_t)x->start;
    for (int d = 0; d < last; d++)
        bits |= (uint64_t)(x->strides[d] * size);
    for (int i = x->first_bend; i < x->first_bend + x->bend_count; i++)
        bits |= (uint64_t)(work->bends[i].stride * size);
    const bool aligned = (bits & (uint64_t)(min64(size * lanes, 16) - 1)) == 0;
    return aligned && (x->data || gains_by_aligned_counters(work)) ? ACCESS_VECTOR : ACCESS_UNIT;
}

static bool reaches_far(const task *work, const operand *x) {
    int64_t span = 0;
    for (int d = 0; x->data && d < work->ndim; d++)
        span += abs64(x->strides[d]) * (work->shape[d] - 1);
    for (int i = x->first_bend; i < x->first_bend + x->bend_count; i++) {
        const bend *turn = &work->bends[i];
        span += abs64(turn->stride) * turn->extent;
        /* The positions that it bends, and those an extent further on. */
        if (abs64(turn->shift) + abs64(turn->step) * work->shape[turn->axis] >
            NARROW_LIMIT - turn->extent)
            return true;
    }
    return span > NARROW_LIMIT;
}

static bool is_choice(const term *step) {
    return step->kind == TERM_APPLY && step->source == OP_where;
}

/* Marks a result, the terms that it is chosen from, and other reads of their inputs. Gives whether
 * those are all elements of that type or scalars. */
static bool moves_mark(bool *moves, const task *work, int result, cv_dtype dtype) {
    bool inputs[MAX_INPUTS] = {false};
    memset(moves, 0, (size_t)work->term_count);
    moves[result] = true;
    for (int i = result; i >= 0; i--) {
        const term *step = &work->terms[i];
        if (!moves[i] || step->kind == TERM_SCALAR)
            continue;
        if (is_choice(step))
            moves[step->operands[1]] = moves[step->operands[2]] = true;
        else if (term_reads_memory(step) && work->inputs[step->source].dtype == dtype)
            inputs[step->source] = true;
        else
            return false;
    }
    for (int i = 0; i < work->term_count; i++)
        moves[i] |= term_reads_memory(&work->terms[i]) && inputs[work->terms[i].source];
    return true;
}

static bool are_only_moved(const bool *moves, const task *work, cv_dtype dtype) {
    for (int i = 0; i < work->output_count; i++)
        if (moves[work->results[i]] && work->outputs[i].dtype != dtype)
            return false;
    for (int i = 0; i < work->term_count; i++)
        for (int k = 0; !moves[i] && k < term_arity(&work->terms[i]); k++)
            if (moves[work->terms[i].operands[k]])
                return false;
    return true;
}

static void move_as_bits(task *work, term *step, cv_dtype dtype) {
    step->result = CLASS_i32;
    if (is_choice(step)) {
        step->runs_in = CLASS_i32;
    } else if (term_reads_memory(step)) {
        work->inputs[step->source].dtype = CV_UINT16;
    } else {
        uint16_t bits;
        scalar_store(&bits, work->scalars[step->operands[0]], dtype);
        work->scalars[step->operands[0]] = (scalar){.i32 = bits};
    }
}

void fused_keep_moved_bits(task *work) {
    bool moves[MAX_TERMS + TASK_SPARE_TERMS];
    for (int i = 0; i < work->output_count && work->mode != WRITE_SCATTER_ADD; i++) {
        const cv_dtype dtype = work->outputs[i].dtype;
        if ((dtype != CV_FLOAT16 && dtype != CV_BFLOAT16) || work->user ||
            !moves_mark(moves, work, work->results[i], dtype) ||
            !are_only_moved(moves, work, dtype))
            continue;
        for (int k = 0; k < work->term_count; k++)
            if (moves[k])
                move_as_bits(work, &work->terms[k], dtype);
        for (int k = 0; k < work->output_count; k++)
            if (moves[work->results[k]])
                work->outputs[k].dtype = CV_UINT16;
    }
}

static const operand *operand_at(const task *work, int index) {
    return index < work->input_count ? &work->inputs[index]
                                     : &work->outputs[index - work->input_count];
}

/* With one axis there is no arithmetic to share. */
static int twin_find(const task *work, int index) {
    const int64_t *strides = operand_at(work, index)->strides;
    int twin = work->ndim > 1 ? 0 : index;
    while (twin < index && !extents_equal(operand_at(work, twin)->strides, strides, work->ndim))
        twin++;
    return twin;
}

void fused_plan(fused *plan, const task *work, int lanes) {
    memset(plan, 0, offsetof(fused, inputs));
    plan->work = work;
    plan->lanes = lanes;
    plan->wide = task_size(work) > NARROW_LIMIT;
    for (int i = 0; i < work->input_count + work->output_count; i++) {
        const operand *x = operand_at(work, i);
        *(i < work->input_count ? &plan->inputs[i] : &plan->outputs[i - work->input_count]) =
            (access){(uint8_t)fused_pattern(work, x, lanes), (uint8_t)twin_find(work, i), false};
        plan->wide |= reaches_far(work, x);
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
    const int flags = plan->wide | plan->whole_lanes << 1 | plan->general << 2 | plan->held << 3;
    const int counts[] = {plan->lanes,        flags,           work->ndim, work->input_count,
                          work->output_count, work->bend_count};
    uint8_t *next = key;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *next++ = (uint8_t)counts[i];
    for (int i = 0; i < work->input_count; i++) {
        *next++ = (uint8_t)work->inputs[i].dtype;
        *next++ = (uint8_t)(plan->inputs[i].pattern << 1 | plan->inputs[i].per_row);
        *next++ = plan->inputs[i].twin;
        *next++ = work->inputs[i].bend_count;
    }
    for (int i = 0; i < work->output_count; i++) {
        *next++ = (uint8_t)work->outputs[i].dtype;
        *next++ = output_is_stored(work, i)
                      ? (uint8_t)(plan->outputs[i].pattern << 1 | work->outputs[i].per_row)
                      : UINT8_MAX;
        *next++ = plan->outputs[i].twin;
        *next++ = (uint8_t)work->results[i];
        *next++ = (uint8_t)(work->results[i] >> 8);
    }
    for (int i = 0; i < work->bend_count; i++)
        *next++ = (uint8_t)((plan->general ? 0 : work->bends[i].axis) << 2 | work->bends[i].kind);
    return (size_t)(next - key);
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

int64_t fused_argument_words(const fused *plan) {
    const task *work = plan->work;
    return 3 * work->ndim + (work->input_count + work->output_count) * (1 + work->ndim) +
           work->bend_count * (int64_t)(sizeof(bend) / 8) + 2 * work->scalar_count + 2;
}

int64_t fused_arguments(uint64_t *words, const fused *plan) {
    const uint64_t *first = words;
    const task *work = plan->work;
    for (int d = 0; d < work->ndim; d++) {
        const int64_t count = fused_count(plan, d, d + 1);
        *words++ = (uint64_t)work->shape[d];
        *words++ = (uint64_t)count;
        *words++ = plan->wide || d == 0 ? 0 : divisor_for(count);
    }
    words = operands_write(words, work->inputs, work->input_count, work->ndim);
    words = operands_write(words, work->outputs, work->output_count, work->ndim);
    if (work->bend_count > 0)
        memcpy(words, work->bends, (size_t)work->bend_count * sizeof(bend));
    words += (size_t)work->bend_count * sizeof(bend) / 8;
    for (const term *step = work->terms; step < work->terms + work->term_count; step++) {
        if (step->kind == TERM_SCALAR) {
            memcpy(words, &work->scalars[step->operands[0]], sizeof(scalar));
            words += scalar_words(step);
        }
    }
    *words++ = 0;
    return words - first;
}
