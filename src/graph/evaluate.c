/* Running a plan: each kernel gets its memory and its constants, and becomes a command. Other calls
 * may change the graph between kernels, so a run holds all that it needs. */
#include "graph/evaluation.h"

#include <string.h>

static entry *entry_of(const evaluation *self, int buffer) {
    return &self->entries[self->made->buffers[buffer].node];
}

/* ---- What a run holds ---- */

static void buffer_hold(entry *own, const plan_buffer *buffer) {
    if (!own->store) {
        own->start = own->array->offset;
        return;
    }
    own->bytes = own->store->bytes;
    own->hold = buffer->first_write < 0 ? HOLDS_STORAGE
                : buffer->kept          ? HOLDS_FILLING
                                        : HOLDS_BLOCK;
    if (own->hold == HOLDS_BLOCK)
        return;
    usage_mark(&storage_retain(own->store)->usage);
    if (own->hold == HOLDS_STORAGE)
        own->data = array_address(own->array);
    else
        own->store->pending->filling = true;
}

static void buffers_hold(evaluation *self) {
    for (int i = 0; i < self->made->buffer_count; i++)
        buffer_hold(entry_of(self, i), &self->made->buffers[i]);
    const bool counts = !evaluation_only_looks(self);
    for (int i = 0; i < self->graph.node_count; i++) {
        if (self->graph.nodes[i].kind >= NODE_VIEW || self->entries[i].hold == HOLDS_FILLING)
            continue;
        graph_node *node = self->entries[i].store->pending;
        node->computed += counts && node->computed < OFTEN;
        backlog_leave(node, QUEUE_OWED);
    }
}

static void entry_commit(entry *own) {
    storage *store = own->store;
    store->data = own->data;
    store->family = 0;
    own->hold = HOLDS_STORAGE;
    node_drop(store->pending);
    backlog_weigh_readers(store);
    lock_announce();
}

static void entry_let_go(const evaluation *self, entry *own) {
    if (own->hold >= HOLDS_BLOCK && own->data)
        device_release(self->device, own->data, own->bytes);
    if (own->hold == HOLDS_FILLING) {
        own->store->pending->filling = false;
        lock_announce();
    }
    if (own->hold == HOLDS_STORAGE || own->hold == HOLDS_FILLING)
        storage_release(own->store);
    own->hold = HOLDS_NOTHING;
}

/* ---- Kernels ---- */

static char *operand_address(const evaluation *self, const operand *x) {
    /* For a buffer that has no memory yet, an address of the alignment that it will have. */
    static _Alignas(256) char future[1];
    char *data = entry_of(self, x->buffer)->data;
    return (data ? data : future) + x->start * dtype_size(x->dtype);
}

static void operands_bind(const evaluation *self, operand *operands, int count) {
    for (operand *x = operands; x < operands + count; x++) {
        if (x->data) {
            x->data = operand_address(self, x);
            x->start = 0;
        } else if (x->buffer >= 0) {
            x->start += entry_of(self, x->buffer)->start;
        }
    }
}

static task *kernel_bind(const evaluation *self, const plan_kernel *kernel, void *memory) {
    task *work = task_copy_into(memory, kernel->work);
    operands_bind(self, work->inputs, work->input_count);
    operands_bind(self, work->outputs, work->output_count);
    for (int i = 0; i < work->scalar_count; i++)
        if (kernel->constants[i] >= 0)
            work->scalars[i] = self->constants[kernel->constants[i]];
    return work;
}

/* Whether the task is one term of a kind, written to one packed run. */
static bool is_packed_run_of(const task *work, term_kind kind) {
    return work->term_count == 1 && work->terms[0].kind == kind && work->mode == WRITE_PLAIN &&
           work->output_count == 1 && work->bend_count == 0 && work->ndim == 1 &&
           (work->shape[0] == 1 || work->outputs[0].strides[0] == 1);
}

static bool is_plain_copy(const task *work) {
    const operand *input = &work->inputs[0], *output = &work->outputs[0];
    return is_packed_run_of(work, TERM_LOAD) && input->dtype == output->dtype &&
           input->strides[0] == output->strides[0];
}

static bool is_zeros(const task *work) {
    static const unsigned char zeros[sizeof(scalar)];
    const int64_t bytes = dtype_size(dtype_widened(work->outputs[0].dtype));
    return is_packed_run_of(work, TERM_SCALAR) &&
           memcmp(&work->scalars[0], zeros, (size_t)bytes) == 0;
}

/* Plain copies and zeros need no kernel, and so no compiler. */
static bool map_submit(task *work, device *where) {
    const operand *input = &work->inputs[0], *output = &work->outputs[0];
    const int64_t bytes = work->shape[0] * dtype_size(output->dtype);
    if (is_plain_copy(work))
        return input->data == output->data ||
               device_copy(where, output->data, where, input->data, bytes);
    if (is_zeros(work))
        return device_zero(where, output->data, bytes);
    return device_submit(where, &(command){COMMAND_MAP, .maps = {&work, 1}});
}

bool task_run(task *work, device *where) {
    task_simplify(work);
    return map_submit(work, where);
}

static bool outputs_allocate(const evaluation *self, const task *work) {
    for (const operand *x = work->outputs; x < work->outputs + work->output_count; x++) {
        entry *own = x->data ? entry_of(self, x->buffer) : NULL;
        if (own && !own->data && !(own->data = device_allocate(self->device, own->bytes)))
            return false;
    }
    return true;
}

static void operands_finish(const evaluation *self, const operand *operands, int count, int place) {
    for (const operand *x = operands; x < operands + count; x++) {
        if (!x->data)
            continue;
        const plan_buffer *buffer = &self->made->buffers[x->buffer];
        entry *own = &self->entries[buffer->node];
        if (own->hold == HOLDS_FILLING && buffer->last_write == place)
            entry_commit(own);
        if (buffer->last_use == place)
            entry_let_go(self, own);
    }
}

static bool kernel_run(evaluation *self, int place, sink_finisher *finish, void *context) {
    const plan_kernel *kernel = &self->made->kernels[place];
    if (!LIST_RESERVE(self->tasks, self->task_room, (int64_t)task_bytes(kernel->work)) ||
        !outputs_allocate(self, kernel->work))
        return false;
    task *work = kernel_bind(self, kernel, self->tasks);
    work->number = kernel->role == KERNEL_SINK ? 0 : self->made->first_number + (uint64_t)place;
    bool done = false;
    if (finish && kernel->role == KERNEL_SINK)
        done = finish(context, work, self->device);
    else if (work->folded)
        done = device_submit(self->device, &(command){COMMAND_REDUCE, .reduce = work});
    else if (self->needs_kernel)
        done =
            device_submit(self->device, &(command){COMMAND_MAP, self->stream, .maps = {&work, 1}});
    else
        done = map_submit(work, self->device);
    if (done) {
        operands_finish(self, kernel->work->outputs, kernel->work->output_count, place);
        operands_finish(self, kernel->work->inputs, kernel->work->input_count, place);
    }
    return done;
}

/* As one command, so that all happen or none. */
static bool writes_run(evaluation *self, int first) {
    const plan_kernel *kernels = self->made->kernels + first;
    const int count = self->made->kernel_count - first;
    int64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += (int64_t)task_bytes(kernels[i].work);
    task **tasks = call_scratch(count, sizeof(task *));
    if (!tasks || !LIST_RESERVE(self->tasks, self->task_room, bytes))
        return false;
    char *memory = self->tasks;
    for (int i = 0; i < count; memory += task_bytes(kernels[i++].work))
        tasks[i] = kernel_bind(self, &kernels[i], memory);
    return device_submit(self->device, &(command){COMMAND_MAP, .maps = {tasks, count}});
}

/* So that its kernels compile side by side. A sink's task is not yet in its last form. */
static bool plan_prepare(const evaluation *self) {
    plan *made = self->made;
    const command **orders = call_scratch(made->kernel_count, sizeof(command *));
    int count = 0;
    made->prepared_for = self->device;
    for (int i = 0; orders && i < made->kernel_count && made->kernels[i].role != KERNEL_SINK; i++) {
        struct {
            command order;
            task *work;
        } *own = call_scratch(1, sizeof *own);
        void *memory = call_scratch((int64_t)task_bytes(made->kernels[i].work), 1);
        if (!own || !memory)
            return false;
        task *work = own->work = kernel_bind(self, &made->kernels[i], memory);
        own->order = work->folded ? (command){COMMAND_REDUCE, .reduce = work}
                                  : (command){COMMAND_MAP, .maps = {&own->work, 1}};
        if (work->folded || !(is_plain_copy(work) || is_zeros(work)))
            orders[count++] = &own->order;
    }
    return orders && (count < 2 || device_prepare(self->device, orders, count, NULL));
}

bool evaluation_run(evaluation *self, sink_finisher *finish, void *context) {
    const plan *made = self->made;
    buffers_hold(self);
    bool done = made->kernel_count < 2 || made->prepared_for == self->device ||
                !device_is_gpu(self->device) || recording_now() || plan_prepare(self);
    for (int place = 0; done && place < made->kernel_count; place++) {
        if (made->kernels[place].role == KERNEL_WRITES && place + 1 < made->kernel_count) {
            done = writes_run(self, place);
            break;
        }
        done = kernel_run(self, place, finish, context);
    }
    for (int i = 0; i < made->buffer_count; i++)
        entry_let_go(self, entry_of(self, i));
    return done;
}

/* ---- Hazards ---- */

static const cv_array *leaf_of(const evaluation *self, int buffer) {
    const int node = self->made->buffers[buffer].node;
    return self->graph.nodes[node].kind == NODE_STORED ? self->entries[node].array : NULL;
}

static bool may_share_memory(const cv_array *a, const cv_array *b) {
    return a && (a->storage == b->storage || a->storage->foreign || b->storage->foreign);
}

static bool output_is_endangered(const evaluation *self, int place, const operand *output) {
    const task *work = self->made->kernels[place].work;
    const cv_array *destination = leaf_of(self, output->buffer);
    const char *written = array_address(destination) + output->start * dtype_size(output->dtype);
    for (const operand *x = work->inputs; x < work->inputs + work->input_count; x++) {
        const cv_array *source = x->data ? leaf_of(self, x->buffer) : NULL;
        if (may_share_memory(source, destination) &&
            operands_clash(work, x, array_address(source) + x->start * dtype_size(x->dtype), output,
                           written))
            return true;
    }
    for (int i = 0; place + 1 < self->made->kernel_count && i < self->made->buffer_count; i++)
        if (self->made->buffers[i].last_use > place &&
            may_share_memory(leaf_of(self, i), destination) &&
            arrays_overlap(leaf_of(self, i), destination))
            return true;
    return false;
}

bool evaluation_has_hazards(evaluation *self) {
    bool any = false;
    for (int place = 0; place < self->made->kernel_count; place++) {
        const plan_kernel *kernel = &self->made->kernels[place];
        for (int i = 0; kernel->role == KERNEL_WRITES && i < kernel->work->output_count; i++) {
            const operand *output = &kernel->work->outputs[i];
            if (output_is_endangered(self, place, output))
                any = entry_of(self, output->buffer)->endangered = true;
        }
    }
    return any;
}

/* ---- Whole evaluations ---- */

int64_t evaluation_ask_some(evaluation *self, storage *const *stores, int64_t count) {
    int64_t taken = 0;
    for (; taken < count && !evaluation_is_full(self); taken++) {
        if (!stores[taken]->pending)
            continue;
        if (stores[taken]->device != self->device)
            break;
        evaluation_ask(self, stores[taken]);
    }
    return taken;
}

bool storages_evaluate(storage *const *stores, int64_t count) {
    for (int64_t first = 0; first < count;) {
        if (!stores[first]->pending) {
            first++;
            continue;
        }
        evaluation *self = evaluation_begin(stores[first]->device);
        if (self)
            evaluation_ask_some(self, stores + first, count - first);
        const bool done = self && evaluation_plan(self) && evaluation_run(self, NULL, NULL);
        if (evaluation_end(self) && !call_failed())
            usage_wait_to_read();
        else if (!done)
            return false;
    }
    return true;
}

bool sink_run(const cv_array *like, const cv_array *const *values, const cv_array *const *outputs,
              int count, sink_finisher *finish, void *context) {
    const cv_array *seen[1 + MAX_USER_OPERANDS];
    for (int i = 0; i < count; i++)
        if (!(seen[i] = watched_threads > 0 ? watch_read(values[i]) : values[i]))
            return false;
    for (;;) {
        evaluation *self = evaluation_begin(like->device);
        if (self)
            evaluation_sink(self, like, seen, outputs, count);
        const bool done = self && evaluation_plan(self) && evaluation_run(self, finish, context);
        if (!evaluation_end(self) || call_failed())
            return done;
        usage_wait_to_read();
    }
}
