/* Turning each kernel's uses into a task, and the kernels into a plan. */
#include "plan/builder.h"

#include <stdlib.h>
#include <string.h>

/* ---- Terms ---- */

static int linked(const builder *self, const use *reader, int index) {
    return self->p->links[reader->operands + index];
}

static cv_dtype use_dtype(const builder *self, int u) {
    return (cv_dtype)node_at(self->p, self->p->uses[u].node)->dtype;
}

static int operand_term_as(builder *self, const use *reader, int index, cv_dtype dtype) {
    const int source = node_operand(self->p, reader->node, index);
    if (source < 0)
        return term_constant(self, ~source, dtype);
    const int u = linked(self, reader, index);
    return term_cast(self, term_of_use(self, u), use_dtype(self, u), dtype);
}

static int operand_term(builder *self, const use *reader, int index) {
    const int source = node_operand(self->p, reader->node, index);
    const cv_dtype own = source < 0 ? CV_DTYPE_AUTO : (cv_dtype)node_at(self->p, source)->dtype;
    return operand_term_as(self, reader, index,
                           operand_dtype(node_at(self->p, reader->node), index, own));
}

static int apply_term(builder *self, const use *reader) {
    const snapshot_node *node = node_at(self->p, reader->node);
    const operation_row *row = &operation_rows[node->op];
    int operands[MAX_ARITY] = {0};
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = operand_term(self, reader, i);
    const int value =
        term_apply(self, node->op, node->runs_in, operands[0], operands[1], operands[2]);
    if (row->rule == RULE_EXACT || row->result == SLOT_B)
        return value;
    return term_cast(self, value, dtype_widened(node->dtype), node->dtype);
}

static bool is_in_memory(const builder *self, int u) {
    const use *wanted = &self->p->uses[u];
    const int kind = node_at(self->p, wanted->node)->kind;
    return kind == NODE_VIEW ? is_in_memory(self, linked(self, wanted, 0))
                             : kind == NODE_STORED || wanted->form == USE_LOAD;
}

static int gather_term(builder *self, const use *reader) {
    const int offsets = linked(self, reader, 0), span = linked(self, reader, 1);
    const int offset = term_of_use(self, offsets);
    if (is_in_memory(self, span)) {
        operand memory = operand_of(self, self->p->uses[span].node, false);
        memory.reach = self->p->facts[self->p->uses[span].node].size;
        return term_input(self, TERM_GATHER, &memory, NULL, offset);
    }
    const cv_dtype dtype = use_dtype(self, span);
    const int skipped = term_apply(self, OP_signbit, use_dtype(self, offsets), offset, 0, 0);
    const int value = term_of_use(self, span);
    term read = self->terms[value];
    if (read.kind != TERM_GATHER)
        return term_apply(self, OP_where, dtype, skipped,
                          term_literal(self, (scalar){.c128 = {0, 0}}, dtype), value);
    /* A gather of a plain copy still only moves bits. */
    const cv_dtype index_dtype = class_rows[self->terms[read.operands[0]].result].dtype;
    const scalar nowhere = scalar_cast((scalar){.i32 = -1}, CV_INT32, index_dtype);
    read.operands[0] =
        (uint16_t)term_apply(self, OP_where, index_dtype, skipped,
                             term_literal(self, nowhere, index_dtype), read.operands[0]);
    return term_add(self, read);
}

static position position_of(const builder *self, const use *reader, int64_t axis) {
    return position_at(self->p, map_position(self->p, reader->map, (int)axis));
}

/* -1 if every position is. */
static int pad_inside_term(builder *self, const use *reader) {
    int64_t shape[CV_MAX_DIMS];
    operand_shape(shape, self->p, reader->node, 0);
    int inside = -1;
    for (int d = 0; d < node_ndim(self->p, reader->node); d++) {
        position at = position_of(self, reader, d);
        at.offset += node_details(self->p, reader->node)[1 + d];
        const int within = term_is_below(self, at, shape[d], true);
        if (within >= 0)
            inside =
                inside < 0 ? within : term_apply(self, OP_logical_and, CV_BOOL, inside, within, 0);
    }
    return inside;
}

static int pad_term(builder *self, const use *reader) {
    const snapshot_node *node = node_at(self->p, reader->node);
    const int value = operand_term(self, reader, 0);
    const int inside = node->operand_count > 1 ? pad_inside_term(self, reader) : -1;
    return inside < 0 ? value
                      : term_apply(self, OP_where, node->dtype, inside, value,
                                   operand_term(self, reader, 1));
}

static int join_term(builder *self, const use *reader) {
    const int join = reader->node;
    int value = -1;
    for (int i = node_at(self->p, join)->operand_count - 1; i >= 0; i--) {
        if (linked(self, reader, i) < 0)
            continue;
        const int piece = operand_term(self, reader, i);
        const int within =
            value < 0
                ? -1
                : term_is_below(self, position_of(self, reader, node_details(self->p, join)[0]),
                                piece_start(self->p, join, i + 1), false);
        value = within < 0 ? piece
                           : term_apply(self, OP_where, node_at(self->p, join)->dtype, within,
                                        piece, value);
    }
    return value;
}

/* Terms of one sign overflow only if their sum does. */
static bool is_never_negative(const builder *self, int index, int depth) {
    const term *step = &self->terms[index];
    const uint16_t *operands = step->operands;
    if (step->kind != TERM_APPLY || depth == 0)
        return false;
    switch (step->source) {
    case OP_abs:
    case OP_square:
    case OP_sqrt:
    case OP_exp:
    case OP_relu: return true;
    case OP_to_bfloat16: return is_never_negative(self, operands[0], depth - 1);
    case OP_add:
    case OP_mul:
        return (step->source == OP_mul && operands[0] == operands[1]) ||
               (is_never_negative(self, operands[0], depth - 1) &&
                is_never_negative(self, operands[1], depth - 1));
    default: return false;
    }
}

/* The value of an unbounded number, by plain arithmetic. */
static int bounded_term(builder *self, int pair, cv_dtype dtype) {
    const term step = self->terms[pair];
    const int a = step.operands[0], b = step.operands[1];
    if (step.kind == TERM_APPLY && step.source == OP_unbounded_product)
        return term_apply(self, OP_mul, dtype, a, b, 0);
    if (step.kind != TERM_APPLY || step.source != OP_add_unbounded)
        return term_apply(self, OP_real, dtype_complex(dtype), pair, 0, 0);
    const int first = bounded_term(self, a, dtype);
    return term_apply(self, OP_add, dtype, first, bounded_term(self, b, dtype), 0);
}

/* What a fold takes as its value number i: as it is, or as an unbounded number. */
static int folded_term(builder *self, const use *reader, int i, bool unbounded) {
    const snapshot_node *node = node_at(self->p, reader->node);
    const int value = term_of_use(self, linked(self, reader, i));
    if (unbounded == (node->op == OP_add_unbounded))
        return value;
    return unbounded ? term_apply(self, OP_unbounded, node->dtype, value, 0, 0)
                     : bounded_term(self, value, node->dtype);
}

/* The operation of a fold, but for a guard that the use's values have no need of. */
static operation fold_operation(builder *self, const use *reader, int count) {
    enum { DEPTH = 4 };
    const operation op = node_at(self->p, reader->node)->op;
    for (int i = 0; operation_is_guarded(op) && i < count; i++)
        if (!is_never_negative(self, folded_term(self, reader, i, false), DEPTH))
            return op;
    return operation_unguarded(op);
}

/* In the order of a TERM_FOLD. */
static int pairs_term(builder *self, const use *reader, operation op, int first, int count) {
    if (count == 1)
        return folded_term(self, reader, first, op == OP_add_unbounded);
    int half = 1;
    while (2 * half < count)
        half *= 2;
    const int earlier = pairs_term(self, reader, op, first, half);
    return term_apply(self, op, node_at(self->p, reader->node)->dtype, earlier,
                      pairs_term(self, reader, op, first + half, count - half), 0);
}

static int unrolled_term(builder *self, const use *reader) {
    const snapshot_node *node = node_at(self->p, reader->node);
    const int count = (int)fold_length(self->p, reader->node);
    const int plain = pairs_term(self, reader, operation_unguarded(node->op), 0, count);
    const operation op = fold_operation(self, reader, count);
    if (!operation_is_guarded(op) || (op == OP_add_guarded && count <= 2))
        return plain;
    const int again = pairs_term(self, reader, OP_add_unbounded, 0, count);
    return term_apply(self, OP_rescued, node->dtype, plain,
                      term_apply(self, OP_real, dtype_complex(node->dtype), again, 0, 0), 0);
}

static int fold_term(builder *self, const use *reader) {
    const snapshot_node *node = node_at(self->p, reader->node);
    const cv_dtype dtype =
        node->kind == NODE_FOLD ? node->dtype : use_dtype(self, linked(self, reader, 0));
    if (reader->form != USE_FOLDED)
        return node->kind == NODE_CONTEST ? operand_term_as(self, reader, 1, node->dtype)
                                          : unrolled_term(self, reader);
    term fold = {TERM_FOLD, (uint8_t)dtype_class(dtype), (uint8_t)dtype_class(dtype),
                 (uint8_t)fold_operation(self, reader, 1)};
    fold.operands[1] = (uint16_t)folded_term(self, reader, 0, false);
    if (term_has_unbounded_terms(&fold))
        fold.operands[2] = (uint16_t)folded_term(self, reader, 0, true);
    if (node->kind != NODE_FOLD) {
        fold.kind = TERM_CONTEST;
        fold.result = (uint8_t)dtype_class(use_dtype(self, linked(self, reader, 1)));
        fold.operands[2] = (uint16_t)operand_term(self, reader, 1);
    }
    /* The same fold again shares the first one's identity, and so becomes the same term. */
    int total = 0;
    for (; total < self->work.term_count; total++) {
        fold.operands[0] = self->terms[total].operands[0];
        if (memcmp(&self->terms[total], &fold, sizeof fold) == 0)
            break;
    }
    if (total == self->work.term_count) {
        fold.operands[0] =
            (uint16_t)term_literal(self, operation_exact_identity(node->op, dtype), dtype);
        total = term_add(self, fold);
    }
    if (node->kind == NODE_WINNER)
        return term_add(self, (term){TERM_WINNER, fold.runs_in, .operands = {(uint16_t)total}});
    return node->kind == NODE_FOLD
               ? total
               : term_cast(self, total, class_rows[fold.result].dtype, node->dtype);
}

static int use_lower(builder *self, int u) {
    const use *reader = &self->p->uses[u];
    const int kind = node_at(self->p, reader->node)->kind;
    if (kind == NODE_COUNTER || is_in_memory(self, u))
        return term_load(self, reader->node, reader->map);
    if (kind_folds(kind))
        return fold_term(self, reader);
    switch (kind) {
    case NODE_APPLY: return apply_term(self, reader);
    case NODE_GATHER: return gather_term(self, reader);
    case NODE_PAD: return pad_term(self, reader);
    case NODE_JOIN: return join_term(self, reader);
    default: return operand_term(self, reader, 0);
    }
}

int term_of_use(builder *self, int u) {
    if (self->p->uses[u].term < 0)
        self->p->uses[u].term = use_lower(self, u);
    return self->p->uses[u].term;
}

/* ---- Tasks ---- */

static void result_add(builder *self, operand target, int value) {
    self->work.results[self->work.output_count] = (uint16_t)value;
    self->outputs[self->work.output_count++] = target;
}

static void sink_lower(builder *self, const output *wanted) {
    const use *sink = &self->p->uses[wanted->use];
    const int64_t *details = node_details(self->p, wanted->node);
    for (int i = 0; i < node_at(self->p, wanted->node)->operand_count; i++) {
        const int place = (int)details[2 * i + 1];
        operand target = {.dtype = (cv_dtype)details[2 * i], .buffer = -1};
        if (place >= 0)
            target =
                operand_placed(self, place, map_broadcast(self->p, sink->map, sink->node, place));
        result_add(self, target, operand_term_as(self, sink, i, target.dtype));
    }
}

static void output_lower(builder *self, const output *wanted) {
    const snapshot_node *node = node_at(self->p, wanted->node);
    const int value =
        term_cast(self, term_of_use(self, wanted->use), use_dtype(self, wanted->use), node->dtype);
    const int place =
        node->kind == NODE_WRITE ? (int)node_details(self->p, wanted->node)[0] : wanted->node;
    operand target = operand_placed(self, place, wanted->map);
    target.per_row = wanted->per_row;
    result_add(self, target, value);
}

static void axes_lower(builder *self) {
    task *work = &self->work;
    const kernel *host = self->host;
    if (host->role == KERNEL_SINK) {
        for (int a = 0; work->ndim < node_ndim(self->p, host->founder); work->ndim++)
            if ((work->shape[work->ndim] = node_shape(self->p, host->founder)[work->ndim]) > 1)
                self->places[a++] = work->ndim;
        return;
    }
    for (int a = 0; a < host->axis_count; a++)
        work->shape[self->places[a] = work->ndim++] = host->axes[a].extent;
}

/* A kernel that was meant to fold may have been left with nothing to. */
static void task_arrange(builder *self) {
    task *work = &self->work;
    int folds = 0, row_outputs = 0;
    for (int i = 0; i < work->term_count; i++)
        folds += term_folds(&work->terms[i]);
    for (int i = 0; i < work->output_count; i++)
        row_outputs += work->outputs[i].per_row;
    if (folds > 0 || (row_outputs > 0 && row_outputs < work->output_count)) {
        task_group(work, self->host->inner);
        return;
    }
    for (int a = 0; row_outputs > 0 && a < work->ndim; a++)
        work->shape[a] = self->host->inner >> a & 1 ? 1 : work->shape[a];
    for (int i = 0; i < work->output_count; i++)
        work->outputs[i].per_row = false;
    task_simplify(work);
}

static bool kernel_lower(builder *self, int number) {
    /* A kernel's arguments must fit in 32 KiB. */
    enum { MOST_OPERAND_WORDS = 2500 };
    const planner *p = self->p;
    self->number = number;
    self->host = &p->kernels[number];
    builder_begin(self);
    axes_lower(self);
    /* In the order of their nodes, which is that of the caller's results. */
    for (const output *each = p->outputs + p->output_count; each-- > p->outputs;)
        if (each->kernel == number)
            (self->host->role == KERNEL_SINK ? sink_lower : output_lower)(self, each);
    const task *work = &self->work;
    if (self->overflows ||
        (work->input_count + work->output_count) * (1 + work->ndim) > MOST_OPERAND_WORDS)
        return false;
    if (self->host->role != KERNEL_SINK)
        task_arrange(self);
    const size_t bytes = task_bytes(work),
                 constant_bytes = (size_t)work->scalar_count * sizeof(int32_t);
    char *memory = host_allocate(bytes + constant_bytes);
    if (!memory)
        return false;
    self->made->kernels[self->made->kernel_count++] =
        (plan_kernel){task_copy_into(memory, work),
                      memcpy(memory + bytes, self->constants, constant_bytes), self->host->role};
    return true;
}

/* ---- The plan ---- */

/* Each comes just before the first kernel that needs it, so that little waits in memory. */
static void kernel_place(planner *p, int number, int *order, int *count) {
    kernel *self = &p->kernels[number];
    if (self->mark == p->marks)
        return;
    self->mark = p->marks;
    for (int at = self->first_earlier; at >= 0; at = p->links[at + 1])
        kernel_place(p, p->links[at], order, count);
    if (self->role == KERNEL_STORES)
        order[self->place = (*count)++] = number;
}

static void kernels_order(planner *p, int *order) {
    int count = 0;
    p->marks++;
    for (int number = p->kernel_count - 1; number >= 0; number--)
        if (p->kernels[number].first_later < 0)
            kernel_place(p, number, order, &count);
    for (int number = p->kernel_count - 1; number >= 0; number--)
        if (p->kernels[number].role != KERNEL_STORES)
            order[p->kernels[number].place = count++] = number;
}

/* A host's collector may be slow to let go of a node, so one in the middle of a chain keeps
 * nothing. It keeps what is small, what others read, and what the last kernels need anyway. */
static void buffers_settle(const planner *p, plan *made, const int *order) {
    for (plan_buffer *each = made->buffers; each < made->buffers + made->buffer_count; each++) {
        const kernel *last = &p->kernels[order[each->last_use]];
        each->kept = each->reason == STORE_ASKED || each->reason == STORE_USED_AGAIN ||
                     node_at(p, each->node)->flags & NODE_READ_ELSEWHERE || last->first_later < 0 ||
                     kind_folds(node_at(p, each->node)->kind) ||
                     2 * p->facts[each->node].size <= kernel_size(last, kernel_axes(last));
    }
}

plan *planner_lower(planner *p) {
    const size_t kernels = (size_t)p->kernel_count, nodes = (size_t)p->graph->node_count;
    builder *self = host_allocate(sizeof *self + kernels * sizeof(int));
    plan *made =
        host_allocate(sizeof *made + kernels * sizeof(plan_kernel) + nodes * sizeof(plan_buffer));
    if (!self || !made) {
        free(self);
        free(made);
        return NULL;
    }
    *made = (plan){.references = 1, .kernels = (plan_kernel *)(made + 1)};
    made->buffers = (plan_buffer *)(made->kernels + kernels);
    self->p = p;
    self->made = made;
    self->overflows = false;
    self->index_dtype = p->wide ? CV_INT64 : CV_INT32;
    int *order = (int *)(self + 1);
    kernels_order(p, order);
    bool whole = true;
    for (int i = 0; whole && i < p->kernel_count; i++)
        whole = kernel_lower(self, order[i]) && !call_failed();
    if (whole)
        buffers_settle(p, made, order);
    else
        plan_release(made);
    free(self);
    return whole ? made : NULL;
}
