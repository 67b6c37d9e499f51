/* What each node costs and reads, found from the leaves up. These are estimates: a node that is
 * reached in two ways may count twice. */
#include "plan/planner.h"

enum {
    DIVISION_COST = 8,
    FUNCTION_COST = 16,
    GATHER_COST = 12,
    MOST_COST = 400,
    MOST_COUNT = 1 << 14,
    /* Up to this length a fold is unrolled where that saves a kernel, whatever it reads. */
    SHORT_FOLD = 8,
    LONGEST_UNROLLED = 32
};

void operand_shape(int64_t *shape, const planner *p, int reader, int index) {
    const int source = node_operand(p, reader, index), ndim = node_ndim(p, reader);
    for (int d = 0, own = node_ndim(p, source) - ndim; d < ndim; d++, own++)
        shape[d] = own < 0 ? 1 : node_shape(p, source)[own];
}

void node_strides(int64_t *strides, const planner *p, int node) {
    const snapshot_node *self = node_at(p, node);
    if (self->kind < NODE_VIEW) {
        shape_strides(strides, node_shape(p, node), node_ndim(p, node),
                      self->flags & NODE_COLUMN_MAJOR ? CV_COLUMN_MAJOR : CV_ROW_MAJOR);
        return;
    }
    for (int d = 0; d < node_ndim(p, node); d++)
        strides[d] = node_details(p, node)[1 + d];
}

/* ---- Sources ---- */

bool sources_meet(source_set a, source_set b) {
    return a.bits & b.bits && a.first <= b.last && b.first <= a.last;
}

source_set sources_join(source_set a, source_set b) {
    if (!a.bits || !b.bits)
        return a.bits ? a : b;
    return (source_set){a.bits | b.bits, (int)min64(a.first, b.first), (int)max64(a.last, b.last)};
}

static source_set source_new(planner *p, int *count, double bytes) {
    const int number = (*count)++;
    p->source_bytes[number % 64] = bytes;
    return (source_set){UINT64_C(1) << number % 64, number, number};
}

double node_reads(const planner *p, int node) {
    double bytes = 0;
    int bit = 0;
    for (uint64_t bits = p->facts[node].sources.bits; bits; bits >>= 1, bit++)
        bytes += bits & 1 ? p->source_bytes[bit] : 0;
    return bytes;
}

/* ---- Folds ---- */

int64_t fold_length(const planner *p, int fold) {
    return p->facts[node_operand(p, fold, 0)].size / p->facts[fold].size;
}

/* Otherwise neighbouring threads would each read a stretch of their own, a few bytes at a time. */
static bool unrolled_loads_coalesce(const planner *p, int fold) {
    const int source = node_operand(p, fold, 0);
    const double bytes =
        (double)p->facts[source].size * (double)dtype_size(node_at(p, fold)->dtype);
    return node_at(p, fold)->flags & NODE_ACROSS || 2 * node_reads(p, source) <= bytes;
}

bool fold_unrolls(const planner *p, int fold) {
    const int64_t length = fold_length(p, fold);
    const facts *source = &p->facts[node_operand(p, fold, 0)];
    if (length == 1)
        return true;
    return node_at(p, fold)->kind == NODE_FOLD && !(node_at(p, fold)->flags & NODE_UNBROKEN) &&
           length <= (unrolled_loads_coalesce(p, fold) ? LONGEST_UNROLLED : SHORT_FOLD) &&
           length * source->loads <= p->most_open && length * source->nodes <= p->most_computed;
}

bool fold_prefers_unrolling(const planner *p, int fold) {
    const int64_t length = fold_length(p, fold);
    return length == 1 ||
           (fold_unrolls(p, fold) && p->facts[fold].size * length >= LARGE_WORK &&
            length <= (unrolled_loads_coalesce(p, fold) ? LONGEST_UNROLLED : SHORT_FOLD) / 2);
}

/* ---- Leaves and views ---- */

/* Gives the number of distinct elements. */
static double strides_survey(planner *p, int node) {
    facts *own = &p->facts[node];
    const int64_t *shape = node_shape(p, node), *strides = node_details(p, node) + 1;
    double elements = 1, span = 0, next = 0;
    int64_t innermost = -1;
    own->flat = true;
    for (int d = node_ndim(p, node) - 1; d >= 0; d--) {
        if (shape[d] == 1)
            continue;
        own->flat &= innermost < 0 || (double)strides[d] == next;
        own->crosses |= strides[d] != 0 && abs64(strides[d]) < innermost;
        innermost = innermost < 0 ? abs64(strides[d]) : innermost;
        next = (double)strides[d] * (double)shape[d];
        elements *= strides[d] ? (double)shape[d] : 1;
        span += (double)abs64(strides[d]) * (double)shape[d];
    }
    /* With room for a sum of two offsets. */
    p->wide |= span > INT32_MAX / 2;
    return elements;
}

static void leaf_survey(planner *p, int node, int *source_count) {
    facts *own = &p->facts[node];
    const double elements = strides_survey(p, node);
    own->cost = LOAD_COST;
    own->loads = 1;
    if (node_at(p, node)->kind == NODE_COUNTER) {
        own->crosses = false;
        return;
    }
    const int first = (int)node_details(p, node)[0];
    own->sources =
        first < node
            ? p->facts[first].sources
            : source_new(p, source_count, elements * (double)dtype_size(node_at(p, node)->dtype));
}

static void view_survey(planner *p, int node) {
    facts *own = &p->facts[node];
    const int base = node_operand(p, node, 0);
    const int64_t size = own->size;
    *own = p->facts[base];
    own->size = size;
    own->crosses = false;
    const double elements = strides_survey(p, node);
    own->crosses |= p->facts[base].crosses;
    if (size != p->facts[base].size || elements != (double)size)
        own->fold = -1;
    if (kind_folds(node_at(p, base)->kind) && !fold_unrolls(p, base))
        own->cost = LOAD_COST;
    /* What it repeats is stored, unless that is cheap. */
    if (2 * elements <= (double)size && own->cost > CHEAP_COST)
        *own = (facts){size, LOAD_COST, 0, 1, own->sources, -1, own->flat, own->crosses};
}

/* ---- The other nodes ---- */

static int own_cost(const snapshot_node *self) {
    if (self->kind != NODE_APPLY)
        return self->kind == NODE_GATHER ? GATHER_COST : self->kind == NODE_CAST;
    const int width = dtype_is_complex((cv_dtype)self->runs_in) ? 4 : 1;
    switch (self->op) {
    case OP_div:
    case OP_reciprocal:
    case OP_sqrt:
    case OP_rsqrt:
    case OP_pow_half: return width * DIVISION_COST;
    case OP_floor_divide:
    case OP_trunc_divide:
    case OP_remainder:
    case OP_fmod:
    case OP_pow:
    case OP_gcd:
    case OP_lcm:
    case OP_random_bits:
    case OP_random_uniform:
    case OP_random_normal: return width * 2 * FUNCTION_COST;
    case OP_complex: return 1;
    default: return width * (operation_rows[self->op].rule == RULE_FUNCTION ? FUNCTION_COST : 1);
    }
}

static bool is_repeat(const planner *p, int node, int index) {
    for (int earlier = 0; earlier < index; earlier++)
        if (node_operand(p, node, earlier) == node_operand(p, node, index))
            return true;
    return false;
}

static bool is_broadcast(const planner *p, int node, int source) {
    const int kind = node_at(p, node)->kind;
    const bool broadcasts = kind == NODE_APPLY || kind == NODE_CAST || kind >= NODE_WRITE;
    return broadcasts && p->facts[source].size < p->facts[node].size;
}

static void operand_count_in(planner *p, int node, int source) {
    facts *own = &p->facts[node];
    const facts *below = &p->facts[source];
    const snapshot_node *self = node_at(p, source);
    const bool is_loaded = self->flags & NODE_ASKED ||
                           (kind_folds(self->kind) && !fold_unrolls(p, source)) ||
                           (is_broadcast(p, node, source) && below->cost > CHEAP_COST);
    own->cost += is_loaded ? LOAD_COST : below->cost;
    own->nodes += is_loaded ? 0 : below->nodes;
    own->loads += is_loaded ? 1 : below->loads;
    if (is_broadcast(p, node, source)) {
        own->flat &= below->size == 1;
        return;
    }
    own->sources = sources_join(own->sources, below->sources);
    own->flat &= below->flat;
    own->crosses |= below->crosses;
    if (below->fold >= 0 && !(self->flags & NODE_ASKED) &&
        (own->fold < 0 || fold_length(p, below->fold) > fold_length(p, own->fold)))
        own->fold = below->fold;
}

static void node_survey(planner *p, int node, int *source_count) {
    const snapshot_node *self = node_at(p, node);
    facts *own = &p->facts[node];
    const bool elementwise =
        self->kind == NODE_APPLY || self->kind == NODE_CAST || self->kind == NODE_WRITE;
    own->cost = own_cost(self);
    own->nodes = 1;
    own->flat = elementwise && !(self->flags & NODE_COLUMN_MAJOR);
    double small_reads = 0;
    for (int i = 0; i < self->operand_count; i++) {
        const int source = node_operand(p, node, i);
        if (source < 0 || is_repeat(p, node, i))
            continue;
        operand_count_in(p, node, source);
        if (is_broadcast(p, node, source))
            small_reads +=
                (double)p->facts[source].size * (double)dtype_size(node_at(p, source)->dtype);
    }
    if (!own->sources.bits)
        own->sources = source_new(p, source_count, small_reads);
    if (!elementwise)
        own->fold = kind_folds(self->kind) ? node : -1;
    const int64_t length = kind_folds(self->kind) ? min64(fold_length(p, node), MOST_COST) : 1;
    own->crosses &= !kind_folds(self->kind);
    own->cost = (int)min64(own->cost * length + length - 1, MOST_COST);
    own->nodes = (int)min64(own->nodes * length, MOST_COUNT);
    own->loads = (int)min64(own->loads * length, MOST_COUNT);
}

void facts_find(planner *p) {
    int source_count = 0;
    p->writes = 0;
    for (int node = 0; node < p->graph->node_count; node++) {
        const int kind = node_at(p, node)->kind;
        facts *own = &p->facts[node];
        *own = (facts){.size = shape_size(node_shape(p, node), node_ndim(p, node)), .fold = -1};
        p->wide |= own->size > INT32_MAX / 2;
        p->writes += kind == NODE_WRITE;
        p->unbroken |= (node_at(p, node)->flags & NODE_UNBROKEN) != 0;
        if (kind == NODE_STORED || kind == NODE_COUNTER)
            leaf_survey(p, node, &source_count);
        else if (kind == NODE_VIEW)
            view_survey(p, node);
        else
            node_survey(p, node, &source_count);
        own->first_use = own->buffer = -1;
    }
}
