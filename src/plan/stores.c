/* Choosing the kernel that stores a node: one that computes all of it anyway, else one over the
 * same axes that reads the same memory, else a new one. */
#include "plan/planner.h"

#include <string.h>

/* ---- The order among kernels. A link is a kernel, and the next link. ---- */

static void link_add(planner *p, int *first, int other) {
    p->links[p->link_count] = other;
    p->links[p->link_count + 1] = *first;
    *first = p->link_count;
    p->link_count += 2;
}

static bool precedes(const planner *p, int earlier, int later) {
    for (int at = p->kernels[earlier].first_later; at >= 0; at = p->links[at + 1])
        if (p->links[at] == later)
            return true;
    return false;
}

static void order_add(planner *p, int earlier, int later) {
    if (precedes(p, earlier, later) || !LIST_RESERVE(p->links, p->link_room, p->link_count + 4))
        return;
    link_add(p, &p->kernels[earlier].first_later, later);
    link_add(p, &p->kernels[later].first_earlier, earlier);
}

static void later_mark(planner *p, int host) {
    for (int at = p->kernels[host].first_later; at >= 0; at = p->links[at + 1]) {
        if (p->kernels[p->links[at]].mark != p->marks) {
            p->kernels[p->links[at]].mark = p->marks;
            later_mark(p, p->links[at]);
        }
    }
}

/* A kernel that follows one of the node's users is too late to store it. */
static void too_late_mark(planner *p, int node) {
    p->marks++;
    for (int u = p->facts[node].first_use; u >= 0; u = p->uses[u].next)
        later_mark(p, p->uses[u].kernel);
}

static bool is_too_late(const planner *p, int host) { return p->kernels[host].mark == p->marks; }

static void output_add(planner *p, int value, int node, int map, bool per_row) {
    if (value < 0 || !LIST_RESERVE(p->outputs, p->output_room, p->output_count + 1))
        return;
    use *computed = &p->uses[value];
    computed->depth = (int)max64(computed->depth, !per_row);
    p->kernels[computed->kernel].outputs++;
    p->outputs[p->output_count++] = (output){computed->kernel, value, node, map, per_row};
}

/* ---- A kernel that computes all of it ---- */

/* Whether the offsets are distinct, and follow the kernel's axes through memory. */
static bool is_in_order(const kernel *host, const position *flat, int64_t parts, int64_t apart) {
    int64_t span = 0;
    for (int n = 0; n <= flat->count; n++) {
        const int i = host->column_major ? n : flat->count - 1 - n;
        const int64_t factor = n < flat->count ? abs64(flat->factors[i]) : INT64_MAX;
        if (parts > 1 && apart < factor) {
            if (apart <= span)
                return false;
            span += apart * (parts - 1);
            parts = 1;
        }
        if (n == flat->count)
            break;
        if (flat->variables[i] >= FIRST_DERIVED || factor <= span)
            return false;
        span += factor * (host->axes[flat->variables[i]].extent - 1);
    }
    return true;
}

/* Whether a kernel's uses of a node, together, have each of its elements once. */
static bool computes_all(planner *p, int node, int host) {
    const kernel *self = &p->kernels[host];
    int64_t strides[CV_MAX_DIMS], offsets[MAX_OUTPUTS], count = 0;
    node_strides(strides, p, node);
    position first = {0}, flat;
    axis_set span = 0;
    for (int u = p->facts[node].first_use; u >= 0; u = p->uses[u].next) {
        const use *each = &p->uses[u];
        if (each->kernel != host)
            continue;
        if (each->map == NO_MAP || self->outputs + count == MAX_OUTPUTS ||
            !map_flatten(&flat, p, each->map, strides, node_ndim(p, node)) ||
            !use_is_computable(p, each))
            return false;
        int64_t at = count++;
        for (; at > 0 && offsets[at - 1] > flat.offset; at--)
            offsets[at] = offsets[at - 1];
        offsets[at] = flat.offset;
        flat.offset = 0;
        first = count == 1 ? flat : first;
        span = use_span(p, each);
        if (map_axes(p, each->map) != span || position_keep(p, &flat) != position_keep(p, &first))
            return false;
    }
    for (int i = 2; i < count; i++)
        if (offsets[i] - offsets[i - 1] != offsets[1] - offsets[0])
            return false;
    return count * kernel_size(self, span) == p->facts[node].size &&
           (axis_set)p->words[position_keep(p, &first)] == span &&
           is_in_order(self, &first, count, count > 1 ? offsets[1] - offsets[0] : 0);
}

static bool has_room(const planner *p, const kernel *host, int node, int times) {
    return host->computed + times <= p->most_computed &&
           host->open + times * node_at(p, node)->operand_count <= p->most_open;
}

static int host_among_users(planner *p, int node) {
    for (int u = p->facts[node].first_use, tried = -1; u >= 0; u = p->uses[u].next) {
        const int host = p->uses[u].kernel;
        if (host != tried && p->kernels[host].role == KERNEL_STORES && !is_too_late(p, host) &&
            has_room(p, &p->kernels[host], node, 1) && computes_all(p, node, host))
            return host;
        tried = host;
    }
    return -1;
}

static void users_store(planner *p, int node, int host) {
    const axis_set inner = p->kernels[host].inner;
    for (int u = p->facts[node].first_use; u >= 0; u = p->uses[u].next)
        if (p->uses[u].kernel == host)
            output_add(p, u, node, p->uses[u].map, inner && !(map_axes(p, p->uses[u].map) & inner));
}

/* ---- A kernel that takes it on ---- */

/* Values to be stored: all of a node, or one piece of a join. */
typedef struct job {
    int node, piece, value;
    kernel_role role;
    /* The axes that a kernel runs over for it. With a fold, the value has an element for each row.
     */
    int ndim;
    int64_t shape[CV_MAX_DIMS];
    uint32_t folded;
    bool across, column_major, crosses;
} job;

static bool has_same_extents(const planner *p, int a, int b) {
    const int64_t *first = node_shape(p, a), *second = node_shape(p, b);
    for (int i = 0, j = 0;; i++, j++) {
        while (i < node_ndim(p, a) && first[i] == 1)
            i++;
        while (j < node_ndim(p, b) && second[j] == 1)
            j++;
        if (i == node_ndim(p, a) || j == node_ndim(p, b) || first[i] != second[j])
            return i == node_ndim(p, a) && j == node_ndim(p, b);
    }
}

static job job_describe(const planner *p, int node, int piece) {
    const int kind = node_at(p, node)->kind;
    const int value = piece < 0 ? node : node_operand(p, node, piece), fold = p->facts[value].fold;
    job self = {node,
                piece,
                value,
                kind == NODE_WRITE  ? KERNEL_WRITES
                : kind == NODE_SINK ? KERNEL_SINK
                                    : KERNEL_STORES,
                .column_major = node_at(p, node)->flags & NODE_COLUMN_MAJOR,
                .crosses = p->facts[value].crosses};
    if (fold >= 0 && !fold_prefers_unrolling(p, fold) && has_same_extents(p, value, fold) &&
        (self.role == KERNEL_STORES || p->writes == 1)) {
        self.ndim = node_ndim(p, fold);
        operand_shape(self.shape, p, fold, 0);
        self.folded = (uint32_t)node_details(p, fold)[0];
        self.across = node_at(p, fold)->flags & NODE_ACROSS;
        self.crosses = p->facts[node_operand(p, fold, 0)].crosses;
    } else {
        self.ndim = node_ndim(p, value);
        memcpy(self.shape, node_shape(p, value), (size_t)self.ndim * sizeof *self.shape);
    }
    return self;
}

static int parts_of(const kernel *host) {
    int parts = 1;
    for (int a = 0; a < host->axis_count; a++)
        parts *= host->axes[a].parts;
    return parts;
}

/* Whether the kernel's axes count through the job's. It gives those that the job folds. */
static bool axes_match(axis_set *inner, planner *p, const job *wanted, int host) {
    int positions[CV_MAX_DIMS];
    if (!kernel_match(positions, p, host, ~(axis_set)0, wanted->shape, all_axes(wanted->ndim), 0,
                      false))
        return false;
    *inner = 0;
    for (int d = 0; d < wanted->ndim; d++)
        *inner |= wanted->folded & axis_bit(d) ? (axis_set)p->words[positions[d]] : 0;
    int64_t length = 1;
    for (int d = 0; d < wanted->ndim; d++)
        length *= wanted->folded & axis_bit(d) ? wanted->shape[d] : 1;
    return kernel_size(&p->kernels[host], *inner) == length;
}

static bool is_user(const planner *p, int node, int host) {
    for (int u = p->facts[node].first_use; u >= 0; u = p->uses[u].next)
        if (p->uses[u].kernel == host)
            return true;
    return false;
}

/* Folds that one kernel waits for save a launch together, even if they read different memory. */
static bool is_related(const planner *p, const job *wanted, int host) {
    const kernel *self = &p->kernels[host];
    if (sources_meet(self->sources, p->facts[wanted->value].sources) ||
        self->founder == wanted->node)
        return true;
    for (int u = p->facts[wanted->node].first_use; wanted->folded && u >= 0; u = p->uses[u].next)
        if (self->inner && precedes(p, host, p->uses[u].kernel))
            return true;
    return false;
}

static bool takes_job(axis_set *inner, planner *p, const job *wanted, int host) {
    const kernel *self = &p->kernels[host];
    const facts *value = &p->facts[wanted->value];
    const int parts = parts_of(self);
    if (self->role != wanted->role || !is_related(p, wanted, host) || is_too_late(p, host) ||
        is_user(p, wanted->node, host) || self->outputs + parts > MAX_OUTPUTS ||
        self->column_major != wanted->column_major ||
        !has_room(p, self, wanted->value, 2 * parts) || !axes_match(inner, p, wanted, host))
        return false;
    if (wanted->folded && self->inner)
        return *inner == self->inner && self->across == wanted->across &&
               self->outputs + parts <= MAX_FOLDS;
    /* Only a map can read one way through memory and write the other. */
    const bool crosses = self->crosses || wanted->crosses || self->column_major;
    return !(wanted->folded || self->inner) || !crosses ||
           max64(value->size, kernel_size(self, kernel_axes(self))) < LARGE_WORK;
}

static void hint_apply(kernel *self, const hint *given) {
    kernel_axis *axis = &self->axes[given->axis];
    if (given->axis >= self->axis_count || axis->parts > 1 ||
        axis->extent % (given->inner ? given->inner : given->parts) != 0)
        return;
    if (given->inner) {
        memmove(axis + 1, axis, (size_t)(self->axis_count++ - given->axis) * sizeof *axis);
        axis[0].extent /= given->inner;
        axis[1].extent = given->inner;
    } else {
        *axis = (kernel_axis){axis->extent / given->parts, given->parts};
    }
}

static int kernel_found(axis_set *inner, planner *p, const job *wanted) {
    if (!LIST_RESERVE(p->kernels, p->kernel_room, p->kernel_count + 1))
        return -1;
    kernel *self = &p->kernels[p->kernel_count];
    *self = (kernel){wanted->role,      wanted->node,
                     wanted->piece,     .column_major = wanted->column_major,
                     .first_later = -1, .first_earlier = -1};
    for (int d = 0; d < wanted->ndim; d++)
        if (wanted->shape[d] > 1)
            self->axes[self->axis_count++] = (kernel_axis){wanted->shape[d], 1};
    for (const hint *given = p->hints; given < p->hints + p->hint_count; given++)
        if (given->founder == wanted->node && given->piece == wanted->piece)
            hint_apply(self, given);
    axes_match(inner, p, wanted, p->kernel_count);
    return p->kernel_count++;
}

/* Where a value's element goes in the memory of the job's node. */
static int target_map(planner *p, const job *wanted, int value_map) {
    if (wanted->piece < 0)
        return value_map;
    int positions[CV_MAX_DIMS];
    const int ndim = node_ndim(p, wanted->node), axis = (int)node_details(p, wanted->node)[0];
    for (int d = 0, own = node_ndim(p, wanted->value) - ndim; d < ndim; d++, own++)
        positions[d] = own < 0 ? 0 : map_position(p, value_map, own);
    position along = position_at(p, positions[axis]);
    along.offset += piece_start(p, wanted->node, wanted->piece);
    positions[axis] = position_keep(p, &along);
    return map_keep(p, positions, ndim);
}

static int job_place(planner *p, int node, int piece) {
    const job wanted = job_describe(p, node, piece);
    axis_set inner = 0;
    int host = p->kernel_count - 1;
    while (host >= 0 && !takes_job(&inner, p, &wanted, host))
        host--;
    if (host < 0 && (host = kernel_found(&inner, p, &wanted)) < 0)
        return -1;
    kernel *self = &p->kernels[host];
    self->sources = sources_join(self->sources, p->facts[wanted.value].sources);
    self->crosses |= wanted.crosses;
    if (wanted.folded) {
        self->inner = inner;
        self->across = wanted.across;
    }
    /* Across a very short axis, a thread takes all of it. */
    enum { VERY_SHORT = 3 };
    const int last = self->axis_count - 1;
    if (wanted.folded && wanted.across && !(inner >> last & 1) && self->axes[last].extent > 1 &&
        self->axes[last].extent <= VERY_SHORT && kernel_size(self, inner) >= LARGE_WORK)
        kernel_split(p, host, last, self->axes[last].extent);
    const int ndim = node_ndim(p, wanted.value);
    for (int part = 0; part < parts_of(self); part++) {
        int positions[CV_MAX_DIMS] = {0};
        kernel_match(positions, p, host, wanted.folded ? ~inner : ~(axis_set)0,
                     node_shape(p, wanted.value), all_axes(ndim), part, false);
        const int map = map_keep(p, positions, ndim);
        output_add(p, use_add(p, wanted.value, host, map, 0, 1), node, target_map(p, &wanted, map),
                   wanted.folded != 0);
    }
    return host;
}

/* ---- Storing ---- */

static void others_load(planner *p, int node, int host) {
    for (int u = p->facts[node].first_use; host >= 0 && u >= 0; u = p->uses[u].next) {
        if (p->uses[u].kernel != host) {
            p->uses[u].form = USE_LOAD;
            order_add(p, host, p->uses[u].kernel);
        }
    }
}

/* Pieces of one shape share a kernel that way. Others take one each, which small ones are not worth
 * unless they are plain copies, nor those that share the sectors of memory with their neighbours.
 */
static bool stores_piece_by_piece(const planner *p, int join) {
    enum { FEW_PIECES = 4, SMALL_JOIN = 1 << 20, SECTOR = 32, LONG_RUN = 2048 };
    const int count = node_at(p, join)->operand_count;
    const int64_t runs = shape_size(node_shape(p, join), (int)node_details(p, join)[0]);
    bool equal = true, copies = true, ragged = false;
    for (int i = 0; i < count; i++) {
        const int piece = node_operand(p, join, i);
        equal &= p->facts[piece].size * count == p->facts[join].size;
        copies &= node_at(p, piece)->kind == NODE_STORED;
        const int64_t run = p->facts[piece].size / runs * dtype_size(node_at(p, join)->dtype);
        ragged |= runs > 1 && run % SECTOR != 0;
    }
    if (equal || count > FEW_PIECES)
        return true;
    if (ragged && p->facts[join].size / runs < LONG_RUN)
        return false;
    return copies || p->facts[join].size > SMALL_JOIN;
}

void node_store(planner *p, int node, store_reason reason) {
    p->facts[node].reason = reason;
    too_late_mark(p, node);
    int host = host_among_users(p, node);
    if (host >= 0) {
        users_store(p, node, host);
    } else if (node_at(p, node)->kind == NODE_JOIN && stores_piece_by_piece(p, node)) {
        for (int piece = 0; piece < node_at(p, node)->operand_count; piece++)
            others_load(p, node, job_place(p, node, piece));
    } else {
        host = job_place(p, node, -1);
    }
    others_load(p, node, host);
}

void node_store_in_passing(planner *p, int node, store_reason reason) {
    too_late_mark(p, node);
    const int host = host_among_users(p, node);
    if (host < 0)
        return;
    p->facts[node].reason = reason;
    users_store(p, node, host);
    others_load(p, node, host);
}
