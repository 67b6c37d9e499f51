/* A kernel's axes: matching them with a shape, changing them, and folding some. */
#include "plan/planner.h"

enum {
    /* The longest rows that a block can hold in its registers, or its threads' columns. */
    HELD_ROW = 1 << 15,
    HELD_COLUMN = 1 << 10,
    /* Longer rows are held by several blocks or read again, if there are enough to give each block
       its own. */
    CACHED_ROW = 1 << 18,
    ENOUGH_ROWS = 128
};

axis_set kernel_axes(const kernel *host) {
    axis_set axes = 0;
    for (int a = 0; a < host->axis_count; a++)
        axes |= (axis_set)(host->axes[a].extent > 1) << a;
    return axes;
}

int64_t kernel_size(const kernel *host, axis_set axes) {
    int64_t size = 1;
    for (int a = 0; a < host->axis_count; a++)
        size *= axes >> a & 1 ? host->axes[a].extent : 1;
    return size;
}

axis_set use_span(const planner *p, const use *wanted) {
    const kernel *host = &p->kernels[wanted->kernel];
    return kernel_axes(host) &
           (map_axes(p, wanted->map) & host->inner ? ~(axis_set)0 : ~host->inner);
}

/* ---- Hints ---- */

static bool hint_give(planner *p, const kernel *host, int axis, int64_t inner, int parts) {
    if (host->role == KERNEL_SINK || host->axes[axis].parts > 1 || p->hint_count == MOST_HINTS ||
        p->restarts || p->unbroken)
        return false;
    p->hints[p->hint_count++] = (hint){host->founder, host->piece, axis, inner, parts};
    return p->restarts = true;
}

bool kernel_refine(planner *p, int host, int axis, int64_t inner) {
    const kernel *self = &p->kernels[host];
    const int64_t extent = self->axes[axis].extent;
    return inner > 1 && inner < extent && extent % inner == 0 && self->axis_count < CV_MAX_DIMS &&
           hint_give(p, self, axis, inner, 1);
}

bool kernel_split(planner *p, int host, int axis, int64_t parts) {
    const kernel *self = &p->kernels[host];
    return !(self->inner >> axis & 1) && self->outputs * parts <= MAX_OUTPUTS &&
           self->open * parts <= p->most_open && hint_give(p, self, axis, 0, (int)parts);
}

/* ---- Matching ---- */

static int part_along(const kernel *host, int axis, int part) {
    for (int a = host->axis_count - 1; a > axis; a--)
        part /= host->axes[a].parts;
    return part % host->axes[axis].parts;
}

bool kernel_match(int *positions, planner *p, int host, axis_set axes, const int64_t *shape,
                  uint32_t chosen, int part, bool refines) {
    const kernel *self = &p->kernels[host];
    int a = self->axis_count - 1;
    for (int d = CV_MAX_DIMS - 1; d >= 0; d--) {
        if (!(chosen & axis_bit(d)))
            continue;
        position at = {0};
        for (int64_t covered = 1; covered < shape[d]; a--) {
            if (a < 0)
                return false;
            if (!(axes >> a & 1))
                continue;
            const kernel_axis axis = self->axes[a];
            const int64_t left = shape[d] / covered;
            if (left % (axis.extent * axis.parts) != 0) {
                if (refines)
                    kernel_refine(p, host, a, left);
                return false;
            }
            const position step = {
                axis.extent * part_along(self, a, part), axis.extent > 1, {a}, {1}};
            if (!position_add(&at, &step, covered))
                return false;
            covered *= axis.extent * axis.parts;
        }
        positions[d] = position_keep(p, &at);
    }
    return a < 0 || !(axes & (((axis_set)2 << a) - 1));
}

/* ---- Folding ---- */

/* Whether a kernel that comes back to its rows is faster than one kernel for each pass. */
static bool suits_stages(const planner *p, int fold) {
    const int64_t length = fold_length(p, fold), rows = p->facts[fold].size;
    if (rows * length < LARGE_WORK && length <= HELD_COLUMN)
        return true;
    if (node_at(p, fold)->flags & NODE_ACROSS)
        return length <= HELD_COLUMN;
    return length <= (rows >= ENOUGH_ROWS ? CACHED_ROW : HELD_ROW);
}

bool kernel_takes_fold(planner *p, const use *wanted, int fold, bool commits) {
    kernel *host = &p->kernels[wanted->kernel];
    const axis_set own = map_axes(p, wanted->map);
    const axis_set inner = host->inner ? host->inner : kernel_axes(host) & ~own;
    const bool across = node_at(p, fold)->flags & NODE_ACROSS;
    const int source = node_operand(p, fold, 0);
    if (!inner || inner & own || kernel_size(host, inner) != fold_length(p, fold) ||
        host->role == KERNEL_SINK || (host->role == KERNEL_WRITES && p->writes > 1) ||
        host->folds == MAX_FOLDS || wanted->depth >= MAX_STAGES ||
        (wanted->depth > 0 && !suits_stages(p, fold)) || (host->inner && host->across != across))
        return false;
    /* Only a map can read one way through memory and write the other. */
    if (!host->inner && p->facts[source].size >= LARGE_WORK &&
        (host->crosses || host->column_major || p->facts[source].crosses))
        return false;
    int positions[CV_MAX_DIMS];
    int64_t shape[CV_MAX_DIMS];
    operand_shape(shape, p, fold, 0);
    for (int a = 0; a < host->axis_count; a++)
        if (inner >> a & 1 && host->axes[a].parts > 1)
            return false;
    if (!kernel_match(positions, p, wanted->kernel, inner, shape,
                      (uint32_t)node_details(p, fold)[0], 0, true))
        return false;
    if (commits) {
        host->inner = inner;
        host->across = across;
    }
    return true;
}
