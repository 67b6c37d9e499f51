/* Following a map down through broadcasts, views, padding and joins. */
#include "plan/planner.h"

int map_for_operand(planner *p, const int *positions, int ndim, int source) {
    int own[CV_MAX_DIMS];
    const int own_ndim = node_ndim(p, source);
    for (int d = 0; d < own_ndim; d++)
        own[d] = node_shape(p, source)[d] == 1 ? 0 : positions[d + ndim - own_ndim];
    return map_keep(p, own, own_ndim);
}

static int positions_read(int *positions, const planner *p, int map, int node) {
    for (int d = 0; d < node_ndim(p, node); d++)
        positions[d] = map_position(p, map, d);
    return node_ndim(p, node);
}

int map_broadcast(planner *p, int map, int reader, int source) {
    if (node_at(p, reader)->shape == node_at(p, source)->shape)
        return map;
    int positions[CV_MAX_DIMS];
    const int ndim = positions_read(positions, p, map, reader);
    return map_for_operand(p, positions, ndim, source);
}

/* ---- Views. Each gives an offset in its base, which these turn back into positions. ---- */

typedef struct base {
    int node, ndim;
    const int64_t *shape;
    int64_t strides[CV_MAX_DIMS];
} base;

static int64_t digit_of(const base *of, int axis, int64_t offset) {
    return offset / of->strides[axis] % of->shape[axis];
}

/* Where a step of each variable is the same step along each axis, and never carries into another.
 */
static int map_by_steps(planner *p, const kernel *host, const base *of, const position *flat) {
    int positions[CV_MAX_DIMS];
    int64_t lowest = 0, highest = 0;
    position_range(&lowest, &highest, p, host, flat);
    if (lowest < 0 || highest >= p->facts[of->node].size)
        return NO_MAP;
    for (int d = 0; d < of->ndim; d++) {
        position along = {digit_of(of, d, flat->offset)};
        for (int i = 0; i < flat->count; i++) {
            const int64_t step = digit_of(of, d, flat->offset + flat->factors[i]) - along.offset;
            along.variables[along.count] = flat->variables[i];
            along.factors[along.count] = step;
            along.count += step != 0;
        }
        position_range(&lowest, &highest, p, host, &along);
        if (lowest < 0 || highest >= of->shape[d])
            return NO_MAP;
        positions[d] = position_keep(p, &along);
    }
    return map_keep(p, positions, of->ndim);
}

static int map_along_last_axis(planner *p, const base *of, const position *flat) {
    int positions[CV_MAX_DIMS] = {0}, last = of->ndim - 1;
    while (last > 0 && of->shape[last] == 1)
        last--;
    positions[last] = position_keep(p, flat);
    return map_keep(p, positions, of->ndim);
}

/* A kernel's axis that runs over several of the base's is cut where they meet. */
static bool axis_refine(planner *p, int host, const base *of, const position *flat) {
    for (int i = 0; i < flat->count && flat->variables[i] < FIRST_DERIVED; i++)
        for (int d = 0; d < of->ndim; d++)
            if (flat->factors[i] > 0 && of->strides[d] % flat->factors[i] == 0 &&
                flat->offset % of->strides[d] == 0 &&
                kernel_refine(p, host, flat->variables[i], of->strides[d] / flat->factors[i]))
                return true;
    return false;
}

static int map_by_division(planner *p, const base *of, const position *flat) {
    int positions[CV_MAX_DIMS];
    const int whole = position_keep(p, flat);
    for (int d = 0; d < of->ndim; d++)
        positions[d] =
            of->shape[d] == 1
                ? 0
                : position_derive(p, (derived){DERIVED_DIGIT, whole, of->shape[d], of->strides[d]});
    return map_keep(p, positions, of->ndim);
}

int map_through_view(planner *p, const use *of_view) {
    const int view = of_view->node, node = node_operand(p, view, 0);
    const kernel *host = &p->kernels[of_view->kernel];
    const facts *below = &p->facts[node];
    base of = {node, node_ndim(p, node), node_shape(p, node)};
    node_strides(of.strides, p, node);
    position flat;
    if (p->unbroken || node_at(p, view)->dtype != node_at(p, node)->dtype ||
        !map_flatten(&flat, p, of_view->map, node_details(p, view) + 1, node_ndim(p, view)))
        return NO_MAP;
    flat.offset += node_details(p, view)[0];
    /* Each scattered load fetches a whole sector, so it must be spared more than once. */
    const double reads = (double)kernel_size(host, use_span(p, of_view));
    if (map_has_values(p, of_view->map) && reads * below->loads > (double)below->size &&
        below->size >= LARGE_WORK && below->loads > 1)
        return NO_MAP;
    const int map = map_by_steps(p, host, &of, &flat);
    if (map != NO_MAP)
        return map;
    if (below->flat)
        return map_along_last_axis(p, &of, &flat);
    if (axis_refine(p, of_view->kernel, &of, &flat))
        return NO_MAP;
    /* Divisions cost more than a trip through memory, unless few elements are wanted. */
    return 4 * reads <= (double)below->size || below->size < LARGE_WORK
               ? map_by_division(p, &of, &flat)
               : NO_MAP;
}

/* ---- Bends ---- */

/* Where all that the position may be lies on one stretch, that needs no variable. */
static int position_bend(planner *p, const kernel *host, position at, bend_kind kind,
                         int64_t extent) {
    int64_t lowest = 0, highest = 0;
    position_range(&lowest, &highest, p, host, &at);
    const bend_stretch stretch = bend_follow(kind, lowest, extent);
    if (highest - lowest > stretch.ahead)
        return position_derive(p, (derived){DERIVED_BEND, position_keep(p, &at), extent, kind});
    position straight = {stretch.position - stretch.slope * lowest};
    position_add(&straight, &at, stretch.slope);
    return position_keep(p, &straight);
}

int map_through_pad(planner *p, const use *of_pad) {
    const int pad = of_pad->node;
    const int64_t *details = node_details(p, pad);
    int positions[CV_MAX_DIMS];
    int64_t shape[CV_MAX_DIMS];
    const int ndim = positions_read(positions, p, of_pad->map, pad);
    operand_shape(shape, p, pad, 0);
    for (int d = 0; d < ndim; d++) {
        if (details[1 + d] == 0 && shape[d] == node_shape(p, pad)[d])
            continue;
        position at = position_at(p, positions[d]);
        at.offset += details[1 + d];
        positions[d] =
            position_bend(p, &p->kernels[of_pad->kernel], at, (bend_kind)details[0], shape[d]);
    }
    return map_for_operand(p, positions, ndim, node_operand(p, pad, 0));
}

/* ---- Joins ---- */

static int64_t piece_length(const planner *p, int join, int piece) {
    int64_t shape[CV_MAX_DIMS];
    operand_shape(shape, p, join, piece);
    return shape[node_details(p, join)[0]];
}

int64_t piece_start(const planner *p, int join, int piece) {
    int64_t start = 0;
    for (int i = 0; i < piece; i++)
        start += piece_length(p, join, i);
    return start;
}

void join_reach(int *first, int *last, const planner *p, const use *of_join) {
    const int join = of_join->node;
    const position at =
        position_at(p, map_position(p, of_join->map, (int)node_details(p, join)[0]));
    int64_t lowest = 0, highest = 0, end = 0;
    position_range(&lowest, &highest, p, &p->kernels[of_join->kernel], &at);
    *first = *last = 0;
    for (int i = 0; i + 1 < node_at(p, join)->operand_count; i++) {
        end += piece_length(p, join, i);
        *first += lowest >= end;
        *last += highest >= end;
    }
}

/* Outside the piece it stays at an end, so that whatever is computed there has real inputs. */
int map_into_piece(planner *p, const use *of_join, int piece) {
    const int join = of_join->node, axis = (int)node_details(p, join)[0];
    int positions[CV_MAX_DIMS] = {0};
    const int ndim = positions_read(positions, p, of_join->map, join);
    position at = position_at(p, positions[axis]);
    at.offset -= piece_start(p, join, piece);
    positions[axis] = position_bend(p, &p->kernels[of_join->kernel], at, BEND_CLAMP,
                                    piece_length(p, join, piece));
    return map_for_operand(p, positions, ndim, node_operand(p, join, piece));
}
