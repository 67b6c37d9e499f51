/* Turning positions into operands. A kernel's own axes become strides, and a bend of one of them a
 * bend of the operand. Any other variable is computed, and makes the load a gather. */
#include "plan/builder.h"

enum { MOST_OWN_BENDS = 6, MOST_COMPUTED = 2 * CV_MAX_DIMS };

/* `straight.start` + its strides and bends + the sum of the computed variables times factors. */
typedef struct address {
    operand straight;
    bend bends[MOST_OWN_BENDS];
    int count;
    int variables[MOST_COMPUTED];
    int64_t factors[MOST_COMPUTED];
} address;

/* A kernel wraps or reflects a position only within one extent of the axis. */
static bool bend_add(builder *self, address *sum, derived variable, int64_t stride) {
    if (variable.kind != DERIVED_BEND || sum->straight.bend_count == MOST_OWN_BENDS)
        return false;
    const position from = position_at(self->p, variable.from);
    int64_t lowest = 0, highest = 0;
    position_range(&lowest, &highest, self->p, self->host, &from);
    const bool near = lowest > -variable.extent && highest < 2 * variable.extent - 1;
    if (from.count != 1 || from.variables[0] >= FIRST_DERIVED ||
        !(near || variable.how == BEND_CLAMP))
        return false;
    sum->bends[sum->straight.bend_count++] = (bend){from.offset,
                                                    from.factors[0],
                                                    variable.extent,
                                                    stride,
                                                    self->places[from.variables[0]],
                                                    (int32_t)variable.how};
    return true;
}

static void address_add(builder *self, address *sum, const position *at, int64_t stride) {
    sum->straight.start += at->offset * stride;
    for (int i = 0; stride != 0 && i < at->count; i++) {
        const int variable = at->variables[i];
        const int64_t factor = at->factors[i] * stride;
        if (variable < FIRST_DERIVED) {
            sum->straight.strides[self->places[variable]] += factor;
        } else if (bend_add(self, sum, derived_at(self->p, variable), factor)) {
            continue;
        } else if (sum->count == MOST_COMPUTED) {
            self->overflows = true;
        } else {
            sum->variables[sum->count] = variable;
            sum->factors[sum->count++] = factor;
        }
    }
}

static void address_follow(builder *self, address *sum, int node, int map) {
    int64_t strides[CV_MAX_DIMS];
    node_strides(strides, self->p, node);
    for (int d = 0; d < node_ndim(self->p, node); d++) {
        const position along = position_at(self->p, map_position(self->p, map, d));
        address_add(self, sum, &along, strides[d]);
    }
}

/* ---- Computing ---- */

static int index_literal(builder *self, int64_t value, cv_dtype dtype) {
    return term_literal(self, scalar_cast((scalar){.i64 = value}, CV_INT64, dtype), dtype);
}

static int variable_term(builder *self, int variable);

/* The address as a number, from a counter of its straight part unless that is 0. */
static int address_term(builder *self, const address *sum) {
    const operand *counter = &sum->straight;
    const cv_dtype dtype = counter->dtype;
    bool counts =
        sum->count == 0 || counter->start != 0 || counter->bend_count || counter->buffer >= 0;
    for (int d = 0; d < self->work.ndim; d++)
        counts |= counter->strides[d] != 0;
    int total = counts ? term_input(self, TERM_COUNTER, counter, sum->bends, 0) : -1;
    for (int i = 0; i < sum->count; i++) {
        int part =
            term_cast(self, variable_term(self, sum->variables[i]), self->index_dtype, dtype);
        if (sum->factors[i] != 1)
            part = term_apply(self, OP_mul, dtype, part,
                              index_literal(self, sum->factors[i], dtype), 0);
        total = total < 0 ? part : term_apply(self, OP_add, dtype, total, part, 0);
    }
    return total;
}

static int position_term(builder *self, const position *at) {
    address sum = {{.dtype = self->index_dtype, .buffer = -1}};
    address_add(self, &sum, at, 1);
    return address_term(self, &sum);
}

static int bent_term(builder *self, int value, bend_kind kind, int64_t extent) {
    const cv_dtype dtype = self->index_dtype;
    if (kind == BEND_CLAMP) {
        value = term_apply(self, OP_relu, dtype, value, 0, 0);
        return term_apply(self, OP_minimum, dtype, value, index_literal(self, extent - 1, dtype),
                          0);
    }
    const int period = index_literal(self, kind == BEND_WRAP ? extent : 2 * (extent - 1), dtype);
    value = term_apply(self, OP_remainder, dtype, value, period, 0);
    if (kind == BEND_WRAP)
        return value;
    return term_apply(self, OP_minimum, dtype, value,
                      term_apply(self, OP_sub, dtype, period, value, 0), 0);
}

static int derived_term(builder *self, derived variable) {
    const cv_dtype dtype = self->index_dtype;
    if (variable.kind == DERIVED_VALUE) {
        /* A negative offset reads the first element, which the gather then drops. */
        const cv_dtype own = (cv_dtype)node_at(self->p, self->p->uses[variable.from].node)->dtype;
        return term_cast(self,
                         term_apply(self, OP_relu, own, term_of_use(self, variable.from), 0, 0),
                         own, dtype);
    }
    const position from = position_at(self->p, variable.from);
    int value = position_term(self, &from);
    if (variable.kind == DERIVED_BEND)
        return bent_term(self, value, (bend_kind)variable.how, variable.extent);
    if (variable.how > 1)
        value = term_apply(self, OP_trunc_divide, dtype, value,
                           index_literal(self, variable.how, dtype), 0);
    return term_apply(self, OP_fmod, dtype, value, index_literal(self, variable.extent, dtype), 0);
}

static int variable_term(builder *self, int variable) {
    if (derived_memo(self->p, variable)[0] != self->number) {
        const int value = derived_term(self, derived_at(self->p, variable));
        derived_memo(self->p, variable)[0] = self->number;
        derived_memo(self->p, variable)[1] = value;
    }
    return (int)derived_memo(self->p, variable)[1];
}

int term_is_below(builder *self, position at, int64_t end, bool from_0) {
    int64_t lowest = 0, highest = 0;
    position_range(&lowest, &highest, self->p, self->host, &at);
    if (highest < end && (!from_0 || lowest >= 0))
        return -1;
    /* As unsigned numbers, the negative ones are past the end too. */
    const cv_dtype signed_dtype = self->index_dtype;
    const cv_dtype dtype = !from_0                    ? signed_dtype
                           : signed_dtype == CV_INT32 ? CV_UINT32
                                                      : CV_UINT64;
    const int value = term_cast(self, position_term(self, &at), signed_dtype, dtype);
    return term_apply(self, OP_lt, dtype, value, index_literal(self, end, dtype), 0);
}

/* ---- Memory ---- */

operand operand_of(builder *self, int node, bool written) {
    /* It stands for an address until the plan is run. */
    static char somewhere[1];
    const snapshot_node *own = node_at(self->p, node);
    const bool is_view = own->kind == NODE_VIEW;
    const int owner = is_view ? node_operand(self->p, node, 0) : node;
    facts *known = &self->p->facts[owner];
    if (known->buffer < 0) {
        known->buffer = self->made->buffer_count++;
        self->made->buffers[known->buffer] = (plan_buffer){owner, -1, -1, .reason = known->reason};
    }
    plan_buffer *buffer = &self->made->buffers[known->buffer];
    buffer->last_use = self->host->place;
    if (written && own->kind != NODE_STORED) {
        buffer->first_write = buffer->first_write < 0 ? self->host->place : buffer->first_write;
        buffer->last_write = self->host->place;
    }
    return (operand){.data = own->kind == NODE_COUNTER ? NULL : somewhere,
                     .start = is_view ? node_details(self->p, node)[0] : 0,
                     .dtype = (cv_dtype)own->dtype,
                     .buffer = known->buffer};
}

operand operand_placed(builder *self, int node, int map) {
    address sum = {operand_of(self, node, true)};
    address_follow(self, &sum, node, map);
    return sum.straight;
}

int term_load(builder *self, int node, int map) {
    address sum = {operand_of(self, node, false)};
    operand memory = sum.straight;
    address_follow(self, &sum, node, map);
    if (!memory.data)
        return address_term(self, &sum);
    if (sum.count == 0)
        return term_input(self, TERM_LOAD, &sum.straight, sum.bends, 0);
    /* A gather counts from the lowest element. */
    int64_t strides[CV_MAX_DIMS];
    node_strides(strides, self->p, node);
    memory.reach = 1;
    for (int d = 0; d < node_ndim(self->p, node); d++) {
        const int64_t far = (node_shape(self->p, node)[d] - 1) * strides[d];
        memory.start += min64(far, 0);
        memory.reach += abs64(far);
    }
    sum.straight.data = NULL;
    sum.straight.start -= memory.start;
    sum.straight.dtype = self->index_dtype;
    sum.straight.buffer = -1;
    return term_input(self, TERM_GATHER, &memory, NULL, address_term(self, &sum));
}
