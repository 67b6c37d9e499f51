/* Turning expressions into tasks, and running the element-wise ones. */
#include "graph/expression.h"

#include <string.h>

void operand_describe(operand *described, const cv_array *x, int ndim) {
    described->data = x->storage ? array_data(x) : NULL;
    described->start = x->storage ? 0 : x->offset;
    described->reach = 0;
    described->dtype = x->dtype;
    for (int d = 0; d < ndim; d++) {
        const int own = d - ndim + x->ndim;
        described->strides[d] = own >= 0 && x->shape[own] != 1 ? x->strides[own] : 0;
    }
}

static int lower_input(task *work, const cv_array *x) {
    operand input;
    operand_describe(&input, x, work->ndim);
    return task_load(work, &input);
}

static int lower_gather(task *work, const cv_array *span, int offset) {
    const operand input = {.data = array_data(span), .reach = span->shape[0], .dtype = span->dtype};
    return task_gather(work, &input, offset);
}

static int lower_value(task *work, uint64_t kernel, const cv_array *x, cv_dtype dtype);

static int lower_expression(task *work, uint64_t kernel, const expression *node) {
    int operands[MAX_ARITY] = {0};
    const int count = node->kind == EXPRESSION_GATHER ? 1 : node->operand_count;
    for (int i = 0; i < count; i++)
        operands[i] =
            lower_value(work, kernel, node->operands[i].array, expression_operand_dtype(node, i));
    if (node->kind == EXPRESSION_CAST)
        return operands[0];
    if (node->kind == EXPRESSION_GATHER)
        return lower_gather(work, node->operands[1].array, operands[0]);
    const int value = task_apply(work, node->op, dtype_class(node->runs_in), operands);
    if (!expression_narrows(node))
        return value;
    return task_cast(work, value, dtype_widened(node->dtype), node->dtype);
}

static int lower_value(task *work, uint64_t kernel, const cv_array *x, cv_dtype dtype) {
    if (x->form == FORM_CONSTANT)
        return task_scalar(work, scalar_cast(x->value, x->dtype, dtype), dtype_class(dtype));
    if (!array_is_pending(x))
        return task_cast(work, lower_input(work, x), x->dtype, dtype);
    expression *node = x->storage->pending;
    if (node->kernel != kernel) {
        node->term = lower_expression(work, kernel, node);
        node->kernel = kernel;
    }
    return task_cast(work, node->term, x->dtype, dtype);
}

bool task_lower(task *work, const cv_array *const *values, const cv_array *const *outputs,
                int count) {
    if (!values_settle(values, count, array_size(values[0])))
        return false;
    const uint64_t kernel = serial_next();
    task_begin(work, values[0]->shape, values[0]->ndim);
    for (int i = 0; i < count; i++) {
        operand output = {.dtype = values[i]->dtype};
        if (outputs && outputs[i])
            operand_describe(&output, outputs[i], work->ndim);
        task_output(work, &output, lower_value(work, kernel, values[i], output.dtype));
    }
    return true;
}

/* Whether the task is one term of a kind, written to one packed run. */
static bool is_packed_run_of(const task *work, term_kind kind) {
    return work->mode == WRITE_PLAIN && work->output_count == 1 && work->term_count == 1 &&
           work->terms[0].kind == kind && work->ndim == 1 &&
           (work->shape[0] == 1 || work->outputs[0].strides[0] == 1);
}

bool task_run(task *work, device *where) {
    static const unsigned char zeros[sizeof(scalar)];
    task_simplify(work);
    const operand *input = &work->inputs[0], *output = &work->outputs[0];
    const int64_t bytes = task_size(work) * dtype_size(output->dtype);
    /* Plain copies and zeros need no kernel, and so no compiler. */
    if (is_packed_run_of(work, TERM_LOAD) && input->dtype == output->dtype &&
        input->strides[0] == output->strides[0])
        return input->data == output->data ||
               device_copy(where, output->data, where, input->data, bytes);
    counter_add(CV_COUNTER_LAUNCHES, 1);
    counter_add(CV_COUNTER_BYTES_WRITTEN, bytes);
    if (is_packed_run_of(work, TERM_SCALAR) &&
        memcmp(&work->scalars[0], zeros, (size_t)dtype_size(dtype_widened(output->dtype))) == 0)
        return where->backend->zero(where, output->data, bytes);
    return where->backend->map(where, work);
}

bool array_fill_by_user(const cv_array *target, const char *text, const cv_array *const *values,
                        int count) {
    if (!values_settle(values, count, array_size(target)))
        return false;
    const uint64_t kernel = serial_next();
    user_function function = {.text = text, .operand_count = count};
    task work;
    operand output;
    task_begin(&work, target->shape, target->ndim);
    for (int i = 0; i < count; i++)
        function.operands[i] = (uint8_t)lower_value(&work, kernel, values[i], values[i]->dtype);
    operand_describe(&output, target, target->ndim);
    task_output(&work, &output, task_user(&work, &function, dtype_class(target->dtype)));
    return task_run(&work, target->device);
}

static bool expression_run(const expression *node, char *data) {
    /* Static, since evaluation recurses, though never between here and the launch. */
    static task work;
    operand output = {.data = data, .dtype = node->dtype};
    shape_strides(output.strides, node->shape, node->ndim, node->order);
    task_begin(&work, node->shape, node->ndim);
    task_output(&work, &output, lower_expression(&work, serial_next(), node));
    return task_run(&work, node->storage->device);
}

bool storage_evaluate(storage *store) {
    if (!store->pending)
        return true;
    char *data =
        expression_settle(store->pending) ? device_allocate(store->device, store->bytes) : NULL;
    if (!data)
        return false;
    if (!expression_run(store->pending, data)) {
        device_release(store->device, data, store->bytes);
        return false;
    }
    store->data = data;
    storage_drop_expression(store);
    return true;
}
