/* Copying tasks, and questions about their terms and operands. */
#include "core/task.h"

#include <string.h>

int term_arity(const term *step) {
    static const int arities[] = {
        [TERM_GATHER] = 1, [TERM_FOLD] = 2, [TERM_CONTEST] = 3, [TERM_WINNER] = 1};
    return step->kind == TERM_APPLY ? operation_rows[step->source].arity
                                    : arities[step->kind] + term_has_unbounded_terms(step);
}

bool term_is_ordered(const term *step) {
    return step->kind == TERM_FOLD &&
           (operation_adds(step->source) || step->source == OP_mul_significands) &&
           CLASSES_INEXACT >> step->runs_in & 1;
}

term term_applying(operation op, value_class runs_in, const int *operands) {
    _Static_assert(OP_COUNT <= UINT8_MAX, "an operation fits a term");
    const operation_row *row = &operation_rows[op];
    term applied = {TERM_APPLY,
                    (uint8_t)dtype_class(slot_dtype(row->result, class_rows[runs_in].dtype)),
                    (uint8_t)runs_in, (uint8_t)op};
    for (int i = 0; i < row->arity; i++)
        applied.operands[i] = (uint16_t)operands[i];
    return applied;
}

int task_append(task *work, term next) {
    work->terms[work->term_count] = next;
    return work->term_count++;
}

size_t task_bytes(const task *work) {
    const size_t bytes =
        sizeof *work + (size_t)(work->input_count + work->output_count) * sizeof(operand) +
        (size_t)work->bend_count * sizeof(bend) + (size_t)work->scalar_count * sizeof(scalar) +
        (size_t)(work->term_count + TASK_SPARE_TERMS) * sizeof(term);
    return (bytes + 15) & ~(size_t)15;
}

/* The long lists of strides are set only as far as they are used. */
static void operands_copy(operand *to, const operand *from, int count, int ndim) {
    for (int i = 0; i < count; i++) {
        memcpy(&to[i], &from[i], offsetof(operand, strides));
        for (int d = 0; d < ndim; d++)
            to[i].strides[d] = from[i].strides[d];
    }
}

task *task_copy_into(void *memory, const task *work) {
    task *copy = memory;
    memcpy(copy, work, offsetof(task, shape));
    copy->number = 0;
    for (int d = 0; d < work->ndim; d++)
        copy->shape[d] = work->shape[d];
    copy->inputs = (operand *)(copy + 1);
    copy->outputs = copy->inputs + work->input_count;
    copy->bends = (bend *)(copy->outputs + work->output_count);
    copy->scalars = (scalar *)(copy->bends + work->bend_count);
    copy->terms = (term *)(copy->scalars + work->scalar_count);
    operands_copy(copy->inputs, work->inputs, work->input_count, work->ndim);
    operands_copy(copy->outputs, work->outputs, work->output_count, work->ndim);
    for (int i = 0; i < work->bend_count; i++)
        copy->bends[i] = work->bends[i];
    for (int i = 0; i < work->scalar_count; i++)
        copy->scalars[i] = work->scalars[i];
    memcpy(copy->terms, work->terms, (size_t)work->term_count * sizeof(term));
    return copy;
}

task *task_copy(const task *work) {
    void *memory = call_scratch(1, task_bytes(work));
    return memory ? task_copy_into(memory, work) : NULL;
}

static bool terms_agree(const task *work, const term *a, const term *b) {
    const cv_dtype dtype = class_rows[a->result].dtype;
    if (a->kind != TERM_SCALAR || b->kind != TERM_SCALAR || !dtype_is_integer(dtype))
        return memcmp(a, b, sizeof *a) == 0;
    return a->result == b->result &&
           memcmp(&work->scalars[a->operands[0]], &work->scalars[b->operands[0]],
                  (size_t)dtype_size(dtype)) == 0;
}

void task_share_terms(task *work) {
    term kept[MAX_TERMS + TASK_SPARE_TERMS];
    uint16_t places[MAX_TERMS + TASK_SPARE_TERMS];
    int count = 0;
    bool saves = false;
    for (int i = 0; !work->user && i < work->term_count; i++) {
        term *own = &kept[count];
        *own = work->terms[i];
        for (int k = 0; k < term_arity(own); k++)
            own->operands[k] = places[own->operands[k]];
        places[i] = 0;
        while (!terms_agree(work, &kept[places[i]], own))
            places[i]++;
        saves |= places[i] < count && own->kind != TERM_SCALAR;
        count += places[i] == count;
    }
    if (!saves)
        return;
    memcpy(work->terms, kept, (size_t)count * sizeof *kept);
    work->term_count = count;
    for (int i = 0; i < work->output_count; i++)
        work->results[i] = places[work->results[i]];
}

task *task_of_moves(const int64_t *shape, int ndim, const operand *inputs, const operand *outputs,
                    int count) {
    term terms[2];
    task work = {.ndim = ndim,
                 .input_count = count,
                 .output_count = count,
                 .results = {0, 1},
                 .inputs = (operand *)inputs,
                 .outputs = (operand *)outputs,
                 .terms = terms};
    memcpy(work.shape, shape, (size_t)ndim * sizeof *shape);
    for (int i = 0; i < count; i++)
        task_append(&work, (term){inputs[i].data ? TERM_LOAD : TERM_COUNTER,
                                  (uint8_t)dtype_class(inputs[i].dtype), 0, (uint8_t)i});
    return task_copy(&work);
}

void operand_extent(int64_t *lowest, int64_t *highest, const task *work, const operand *x) {
    *lowest = 0;
    *highest = max64(x->reach - 1, 0);
    for (int d = 0; d < work->ndim; d++)
        *(x->strides[d] < 0 ? lowest : highest) += (work->shape[d] - 1) * x->strides[d];
    for (int i = x->first_bend; i < x->first_bend + x->bend_count; i++) {
        const bend *turn = &work->bends[i];
        *(turn->stride < 0 ? lowest : highest) += (turn->extent - 1) * turn->stride;
    }
}

int64_t operand_step(const task *work, const operand *x, int axis) {
    int64_t step = x->strides[axis];
    for (int i = x->first_bend; i < x->first_bend + x->bend_count; i++)
        step += work->bends[i].axis == axis ? work->bends[i].step * work->bends[i].stride : 0;
    return step;
}

bool operand_bends_along(const task *work, const operand *x, int axis) {
    for (int i = x->first_bend; i < x->first_bend + x->bend_count; i++)
        if (work->bends[i].axis == axis)
            return true;
    return false;
}

void task_rescuers_find(int16_t served[MAX_TERMS + TASK_SPARE_TERMS], const task *work) {
    enum { UNREAD = -1 };
    memset(served, work->user ? 0 : UNREAD, (size_t)work->term_count * sizeof *served);
    for (int i = 0; i < work->output_count; i++)
        served[work->results[i]] = 0;
    for (int i = work->term_count - 1; i >= 0; i--) {
        const term *step = &work->terms[i];
        if (served[i] == UNREAD || step->kind != TERM_APPLY)
            served[i] = 0;
        for (int k = 0; k < term_arity(step); k++) {
            const int reason = !served[i] && k == 1 && term_is_rescued(step) ? i : served[i];
            int16_t *own = &served[step->operands[k]];
            *own = (int16_t)(*own == UNREAD || *own == reason ? reason : 0);
        }
    }
}

void task_passes_find(task_passes *passes, const task *work) {
    passes->stages = 0;
    passes->storing = -1;
    for (int i = 0; i < work->term_count; i++) {
        const term *step = &work->terms[i];
        int64_t stage = 0;
        for (int k = 0; k < term_arity(step); k++)
            stage = max64(stage, passes->stage[step->operands[k]]);
        passes->stage[i] = (uint8_t)(stage + term_folds(step));
        passes->stages = (int)max64(passes->stages, passes->stage[i]);
    }
    for (int i = 0; i < work->output_count; i++)
        if (!work->outputs[i].per_row)
            passes->storing = (int)max64(passes->storing, passes->stage[work->results[i]]);
    passes->count = (int)max64(passes->stages, passes->storing + 1);
}
