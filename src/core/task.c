/* Building tasks. */
#include "core/task.h"

#include "core/device.h"

#include <string.h>

void task_begin(task *work, const int64_t *shape, int ndim) {
    work->ndim = ndim;
    work->term_count = work->input_count = work->scalar_count = work->output_count = 0;
    work->mode = WRITE_PLAIN;
    work->user = NULL;
    for (int d = 0; d < ndim; d++)
        work->shape[d] = shape[d];
}

/* Fills the place after the last term, which joins the task when term_count passes it. */
static term *term_draft(task *work, term_kind kind, value_class result, int source) {
    term *next = &work->terms[work->term_count];
    *next = (term){.kind = (uint8_t)kind, .result = (uint8_t)result, .source = (uint8_t)source};
    return next;
}

/* Adds the draft, unless the task has the same pure term. */
static int term_share(task *work) {
    const term *wanted = &work->terms[work->term_count];
    for (int i = 0; i < work->term_count; i++)
        if (work->terms[i].source == wanted->source &&
            work->terms[i].operands[0] == wanted->operands[0] &&
            work->terms[i].kind == wanted->kind &&
            memcmp(&work->terms[i], wanted, sizeof *wanted) == 0)
            return i;
    return work->term_count++;
}

static void operand_copy(operand *to, const operand *from, int ndim) {
    memcpy(to, from, offsetof(operand, strides) + (size_t)ndim * sizeof(int64_t));
}

static uint8_t input_share(task *work, const operand *input) {
    int i = 0;
    for (; i < work->input_count; i++) {
        const operand *have = &work->inputs[i];
        if (have->data == input->data && have->start == input->start &&
            have->reach == input->reach && have->dtype == input->dtype &&
            memcmp(have->strides, input->strides, (size_t)work->ndim * sizeof(int64_t)) == 0)
            return (uint8_t)i;
    }
    operand_copy(&work->inputs[work->input_count++], input, work->ndim);
    return (uint8_t)i;
}

int task_load(task *work, const operand *input) {
    term_draft(work, input->data ? TERM_LOAD : TERM_COUNTER, dtype_class(input->dtype),
               input_share(work, input));
    return term_share(work);
}

int task_gather(task *work, const operand *input, int offset) {
    term *gathered =
        term_draft(work, TERM_GATHER, dtype_class(input->dtype), input_share(work, input));
    gathered->operands[0] = (uint8_t)offset;
    return term_share(work);
}

/* Equal scalars stay apart, so that a kernel's structure does not depend on their values. */
int task_scalar(task *work, scalar value, value_class result) {
    work->scalars[work->scalar_count] = value;
    term_draft(work, TERM_SCALAR, result, work->scalar_count++);
    return work->term_count++;
}

int task_user(task *work, const user_function *function, value_class result) {
    work->user = function;
    term_draft(work, TERM_USER, result, 0);
    return work->term_count++;
}

int task_apply(task *work, operation op, value_class runs_in, const int *operands) {
    _Static_assert(OP_COUNT <= UINT8_MAX, "an operation fits a term");
    const operation_row *row = &operation_rows[op];
    term *applied = term_draft(work, TERM_APPLY,
                               dtype_class(slot_dtype(row->result, class_rows[runs_in].dtype)), op);
    applied->runs_in = (uint8_t)runs_in;
    for (int i = 0; i < row->arity; i++)
        applied->operands[i] = (uint8_t)operands[i];
    return term_share(work);
}

int task_cast(task *work, int value, cv_dtype from, cv_dtype to) {
    if (from == to)
        return value;
    cast_step steps[2];
    const int count = cast_steps(steps, from, to);
    for (int i = 0; i < count; i++)
        value = task_apply(work, steps[i].op, steps[i].runs_in, (const int[MAX_ARITY]){value});
    return value;
}

void task_output(task *work, const operand *output, int value) {
    work->results[work->output_count] = (uint8_t)value;
    operand_copy(&work->outputs[work->output_count++], output, work->ndim);
}

int64_t task_size(const task *work) {
    int64_t size = 1;
    for (int d = 0; d < work->ndim; d++)
        size *= work->shape[d];
    return size;
}

bool task_split(task *work, task *rest, device *where, int kept, int64_t parts) {
    task_begin(rest, work->shape, kept);
    const int64_t outputs = task_size(rest);
    rest->shape[rest->ndim++] = parts;
    for (int i = 0; i < work->output_count; i++) {
        operand *output = &work->outputs[i];
        operand partial = {.dtype = dtype_widened(output->dtype)};
        partial.data = device_scratch(where, outputs * parts * dtype_size(partial.dtype));
        if (!partial.data)
            return false;
        int64_t stride = 1;
        for (int d = kept - 1; d >= 0; stride *= work->shape[d--])
            partial.strides[d] = stride;
        partial.strides[kept] = outputs;
        task_output(rest, output, task_load(rest, &partial));
        partial.strides[kept] = 0;
        *output = partial;
    }
    return true;
}
