/* Deciding for each node whether it is stored or computed at each of its uses. This weighs the
 * bytes that storing moves against the work that computing repeats. */
#include "plan/planner.h"

enum {
    /* About how many instructions a GPU runs in the time that it moves a byte. */
    BYTE_COST = 8,
    /* What padding adds to each read of an element. */
    PAD_COST = 5,
    /* A kernel does this many positions of its own at once, to share a value among them. */
    MOST_SHARING_PARTS = 4,
    /* A join whose piece depends on the position computes them all. */
    MOST_CHOSEN_PIECES = 8,
    MOST_WASTED_COST = 128,
    /* A shorter fold's totals would add much to its kernel's traffic. */
    LEAST_KEPT_FOLD = 16
};

int use_add(planner *p, int node, int host, int map, int depth, double share) {
    int u = p->facts[node].first_use;
    while (u >= 0 && (p->uses[u].kernel != host || p->uses[u].map != map))
        u = p->uses[u].next;
    if (u >= 0) {
        p->uses[u].depth = (int)max64(p->uses[u].depth, depth);
        p->uses[u].share = share > p->uses[u].share ? share : p->uses[u].share;
        return u;
    }
    if (!LIST_RESERVE(p->uses, p->use_room, p->use_count + 1))
        return -1;
    p->uses[p->use_count] =
        (use){node, host, map, p->facts[node].first_use, depth, share, USE_OPEN, -1, -1};
    p->kernels[host].open++;
    return p->facts[node].first_use = p->use_count++;
}

/* ---- Folds and joins, which not every kernel can compute ---- */

static bool can_unroll(const planner *p, const use *wanted) {
    const kernel *host = &p->kernels[wanted->kernel];
    const int64_t length = fold_length(p, wanted->node);
    const facts *source = &p->facts[node_operand(p, wanted->node, 0)];
    /* A kernel that ran out of room would store the fold's input, which is far larger. */
    return length == 1 || (fold_unrolls(p, wanted->node) &&
                           host->open - 1 + length * source->loads <= p->most_open &&
                           host->computed + length * source->nodes <= p->most_computed);
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Parts of the kernel's axis that each lie within one piece. */
static bool join_split(planner *p, const use *wanted, int first, int last) {
    const int join = wanted->node;
    const position at = position_at(p, map_position(p, wanted->map, (int)node_details(p, join)[0]));
    if (at.count != 1 || at.variables[0] >= FIRST_DERIVED || at.factors[0] != 1)
        return false;
    const int64_t extent = p->kernels[wanted->kernel].axes[at.variables[0]].extent;
    int64_t length = extent;
    for (int piece = first + 1; piece <= last; piece++)
        length = common_divisor(length, piece_start(p, join, piece) - at.offset);
    return extent / length <= max64(last - first + 1, MOST_SHARING_PARTS) &&
           kernel_split(p, wanted->kernel, at.variables[0], extent / length);
}

static bool join_is_computable(planner *p, const use *wanted) {
    int first = 0, last = 0;
    join_reach(&first, &last, p, wanted);
    if (first == last || join_split(p, wanted, first, last))
        return true;
    const facts *own = &p->facts[wanted->node];
    return last - first < MOST_CHOSEN_PIECES &&
           (own->size < LARGE_WORK || (last - first) * own->cost <= MOST_WASTED_COST);
}

bool use_is_computable(planner *p, const use *wanted) {
    const int kind = node_at(p, wanted->node)->kind;
    if (kind_folds(kind))
        return kernel_takes_fold(p, wanted, wanted->node, false) || can_unroll(p, wanted);
    return kind != NODE_JOIN || join_is_computable(p, wanted);
}

/* ---- Whether to store ---- */

/* A use that stays the same along some of its kernel's axes need not be computed at each position
 * along them: they may be the kernel's rows, or be so short that a thread takes them all. */
static void broadcast_absorb(planner *p, const use *wanted) {
    const facts *own = &p->facts[wanted->node];
    const kernel *host = &p->kernels[wanted->kernel];
    const axis_set missing = use_span(p, wanted) & ~map_axes(p, wanted->map);
    if (!missing ||
        (!host->inner && own->fold >= 0 && kernel_takes_fold(p, wanted, own->fold, true)))
        return;
    const int64_t repeats = kernel_size(host, missing);
    if (own->cost <= CHEAP_COST || missing & host->inner ||
        repeats > (host->inner ? 2 * MOST_SHARING_PARTS : MOST_SHARING_PARTS) ||
        (own->fold >= 0 && !fold_unrolls(p, own->fold)))
        return;
    int axis = 0;
    while (!(missing >> axis & 1))
        axis++;
    kernel_split(p, wanted->kernel, axis, host->axes[axis].extent);
}

static int uses_in(const planner *p, int node, int host) {
    int count = 0;
    for (int u = p->facts[node].first_use; u >= 0; u = p->uses[u].next)
        count += p->uses[u].kernel == host;
    return count;
}

static bool kernels_have_room(const planner *p, int node) {
    int operands = 0;
    for (int i = 0; i < node_at(p, node)->operand_count; i++)
        operands += node_operand(p, node, i) >= 0;
    if (node_at(p, node)->kind == NODE_JOIN)
        operands = 2;
    for (int u = p->facts[node].first_use, tried = -1; u >= 0; u = p->uses[u].next) {
        if (p->uses[u].kernel == tried)
            continue;
        const kernel *host = &p->kernels[tried = p->uses[u].kernel];
        const int count = uses_in(p, node, tried);
        if (host->computed + count > p->most_computed ||
            host->open + count * (operands - 1) > p->most_open ||
            (kind_folds(node_at(p, node)->kind) && host->inner && host->folds + count > MAX_FOLDS &&
             !fold_unrolls(p, node)))
            return false;
    }
    return true;
}

static double element_bytes(const planner *p, int node) {
    return (double)dtype_size(node_at(p, node)->dtype);
}

static store_reason repeats_weigh(planner *p, int node) {
    const facts *own = &p->facts[node];
    double repeats = 0;
    int kernels = 0;
    bool broadcast = false;
    p->marks++;
    for (int u = own->first_use; u >= 0; u = p->uses[u].next) {
        const use *each = &p->uses[u];
        kernel *host = &p->kernels[each->kernel];
        const axis_set span = use_span(p, each), own_axes = map_axes(p, each->map);
        /* A little work hides behind the loads of the larger array that it is broadcast to. */
        const axis_set counted = own->cost <= CHEAP_COST ? span & own_axes : span;
        repeats += each->share * (double)kernel_size(host, counted) / (double)own->size;
        broadcast |= (span & ~own_axes) != 0;
        kernels += host->mark != p->marks;
        host->mark = p->marks;
    }
    if (p->unbroken && broadcast)
        return STORE_BROADCAST;
    if (repeats <= 1.1)
        return STORE_NOT;
    const double rereads = (repeats < kernels ? repeats : kernels) - 1;
    /* Small work is bound by its launches instead. */
    const int padding =
        node_at(p, node)->kind == NODE_PAD && own->size >= LARGE_WORK ? PAD_COST : 0;
    const double computing = (repeats - 1) * (own->cost + padding - LOAD_COST) +
                             BYTE_COST * rereads * node_reads(p, node) / (double)own->size;
    /* Narrow elements are loaded at no less cost than others. */
    const double bytes = element_bytes(p, node) < 4 ? 4 : element_bytes(p, node);
    if (computing <= BYTE_COST * bytes * (double)max64(kernels, 2))
        return STORE_NOT;
    return broadcast ? STORE_BROADCAST : STORE_SHARED;
}

/* Storing it keeps a loop from computing an ever longer chain. The exception is one that is cheap,
 * and far larger than what it reads. */
static bool is_worth_keeping(const planner *p, int node) {
    const facts *own = &p->facts[node];
    const double reads = node_reads(p, node);
    return reads == 0 || 4 * reads >= (double)own->size * element_bytes(p, node) ||
           own->cost > 4 * BYTE_COST;
}

static store_reason reason_find(planner *p, int node) {
    const snapshot_node *self = node_at(p, node);
    const facts *own = &p->facts[node];
    if (own->needs_memory)
        return self->flags & NODE_ASKED ? STORE_ASKED : STORE_VIEW;
    for (int u = own->first_use; u >= 0; u = p->uses[u].next)
        broadcast_absorb(p, &p->uses[u]);
    if (self->flags & NODE_ASKED || self->kind >= NODE_WRITE)
        return STORE_ASKED;
    if (self->flags & NODE_USED && is_worth_keeping(p, node))
        return STORE_USED_AGAIN;
    for (int u = own->first_use; u >= 0; u = p->uses[u].next)
        if (!use_is_computable(p, &p->uses[u]))
            return self->kind == NODE_JOIN ? STORE_JOIN : STORE_FOLD;
    return kernels_have_room(p, node) ? repeats_weigh(p, node) : STORE_SIZE;
}

/* ---- Computing ---- */

static void link_add(planner *p, int u) { p->links[p->link_count++] = u; }

static void operand_use(planner *p, const use *reader, int index, int map) {
    link_add(p, use_add(p, node_operand(p, reader->node, index), reader->kernel, map, reader->depth,
                        reader->share));
}

static void operands_use(planner *p, const use *reader, int first, int end) {
    for (int i = first; i < end; i++) {
        const int source = node_operand(p, reader->node, i);
        if (source < 0)
            link_add(p, -1);
        else
            operand_use(p, reader, i, map_broadcast(p, reader->map, reader->node, source));
    }
}

static void view_expand(planner *p, const use *reader) {
    const int map = map_through_view(p, reader);
    p->facts[node_operand(p, reader->node, 0)].needs_memory |= map == NO_MAP;
    operand_use(p, reader, 0, map);
}

static void gather_expand(planner *p, const use *reader) {
    operands_use(p, reader, 0, 1);
    const int offsets = p->links[p->link_count - 1], span = node_operand(p, reader->node, 1);
    const int at = position_derive(
        p, (derived){DERIVED_VALUE, offsets, p->facts[span].size, 0, map_axes(p, reader->map)});
    operand_use(p, reader, 1, map_for_operand(p, &at, 1, span));
}

static void join_expand(planner *p, const use *reader) {
    int first = 0, last = 0;
    join_reach(&first, &last, p, reader);
    use piece_reader = *reader;
    piece_reader.share /= last - first + 1;
    for (int i = 0; i < node_at(p, reader->node)->operand_count; i++) {
        if (i < first || i > last)
            link_add(p, -1);
        else
            operand_use(p, &piece_reader, i, map_into_piece(p, reader, i));
    }
}

static void fold_operands_use(planner *p, const use *reader, const int *positions) {
    for (int i = 0; i < node_at(p, reader->node)->operand_count; i++)
        operand_use(p, reader, i,
                    map_for_operand(p, positions, node_ndim(p, reader->node),
                                    node_operand(p, reader->node, i)));
}

static use_form fold_expand(planner *p, use reader) {
    const int fold = reader.node, ndim = node_ndim(p, fold);
    const uint32_t axes = (uint32_t)node_details(p, fold)[0];
    int positions[CV_MAX_DIMS];
    int64_t shape[CV_MAX_DIMS];
    operand_shape(shape, p, fold, 0);
    for (int d = 0; d < ndim; d++)
        positions[d] = map_position(p, reader.map, d);
    if (kernel_takes_fold(p, &reader, fold, true)) {
        kernel_match(positions, p, reader.kernel, p->kernels[reader.kernel].inner, shape, axes, 0,
                     false);
        p->kernels[reader.kernel].folds++;
        reader.depth++;
        fold_operands_use(p, &reader, positions);
        return USE_FOLDED;
    }
    if (!fold_unrolls(p, fold))
        p->overflows = true;
    for (int64_t k = 0; k < fold_length(p, fold) && !planner_stopped(p); k++) {
        int64_t rest = k;
        for (int d = ndim - 1; d >= 0 && d < CV_MAX_DIMS; d--) {
            if (axes & axis_bit(d)) {
                positions[d] = position_keep(p, &(position){rest % shape[d]});
                rest /= shape[d];
            }
        }
        fold_operands_use(p, &reader, positions);
    }
    return USE_COMPUTED;
}

static void use_expand(planner *p, int u) {
    const use reader = p->uses[u];
    const snapshot_node *self = node_at(p, reader.node);
    if (!LIST_RESERVE(p->links, p->link_room, p->link_count + 2 * MAX_PIECES))
        return;
    p->kernels[reader.kernel].open--;
    p->kernels[reader.kernel].computed += self->kind != NODE_VIEW;
    p->uses[u].operands = p->link_count;
    use_form form = USE_COMPUTED;
    if (kind_folds(self->kind)) {
        form = fold_expand(p, reader);
    } else if (self->kind == NODE_VIEW) {
        view_expand(p, &reader);
    } else if (self->kind == NODE_GATHER) {
        gather_expand(p, &reader);
    } else if (self->kind == NODE_JOIN) {
        join_expand(p, &reader);
    } else if (self->kind == NODE_PAD) {
        operand_use(p, &reader, 0, map_through_pad(p, &reader));
        operands_use(p, &reader, 1, self->operand_count);
    } else {
        operands_use(p, &reader, 0, self->operand_count);
    }
    p->uses[u].form = form;
}

/* A node that the host has seen stands for the fold that it is made from, until one is stored. */
static void visibility_pass_down(planner *p, int node) {
    for (int i = 0; i < node_at(p, node)->operand_count; i++) {
        const int source = node_operand(p, node, i);
        if (source >= 0 && p->facts[source].size == p->facts[node].size)
            p->facts[source].visible = true;
    }
}

static void node_visit(planner *p, int node) {
    const snapshot_node *self = node_at(p, node);
    facts *own = &p->facts[node];
    own->visible |= (self->flags & NODE_VISIBLE) != 0;
    const store_reason reason = self->kind == NODE_VIEW ? STORE_NOT : reason_find(p, node);
    if (planner_stopped(p))
        return;
    if (reason)
        node_store(p, node, reason);
    else if (kind_folds(self->kind) && own->visible && fold_length(p, node) >= LEAST_KEPT_FOLD &&
             kernel_takes_fold(p, &p->uses[own->first_use], node, false))
        node_store_in_passing(p, node, STORE_TOTAL);
    if (own->visible && !own->reason)
        visibility_pass_down(p, node);
    for (int u = own->first_use; u >= 0 && !planner_stopped(p); u = p->uses[u].next)
        if (p->uses[u].form == USE_OPEN)
            use_expand(p, u);
}

void uses_find(planner *p) {
    p->kernel_count = p->use_count = p->output_count = p->link_count = 0;
    p->restarts = p->overflows = false;
    if (!words_reset(p))
        return;
    facts_find(p);
    for (int node = p->graph->node_count - 1; node >= 0 && !planner_stopped(p); node--) {
        const snapshot_node *self = node_at(p, node);
        const bool wanted =
            p->facts[node].first_use >= 0 || self->flags & NODE_ASKED || self->kind >= NODE_WRITE;
        if (wanted && self->kind != NODE_STORED && self->kind != NODE_COUNTER)
            node_visit(p, node);
    }
}
