/* Arranging a task's axes, so that a back end sees few of them, in the order of memory. */
#include "core/task.h"

#include <string.h>

enum { MAX_LISTS = 1 + MAX_INPUTS + MAX_OUTPUTS };

/* Every list with an entry for each axis: the shape, then the strides. */
typedef struct axis_lists {
    int count;
    int64_t *of[MAX_LISTS];
} axis_lists;

static void lists_gather(axis_lists *lists, task *work) {
    lists->count = 0;
    lists->of[lists->count++] = work->shape;
    for (int i = 0; i < work->output_count; i++)
        lists->of[lists->count++] = work->outputs[i].strides;
    for (int i = 0; i < work->input_count; i++)
        lists->of[lists->count++] = work->inputs[i].strides;
}

/* No bend is on an axis of extent 1, so each finds its axis again. */
void task_choose_axes(task *work, const int *order, int count) {
    axis_lists lists;
    lists_gather(&lists, work);
    for (int i = 0; i < lists.count; i++) {
        int64_t old[TASK_DIMS];
        memcpy(old, lists.of[i], (size_t)work->ndim * sizeof *old);
        for (int d = 0; d < count; d++)
            lists.of[i][d] = order[d] < 0 ? i == 0 : old[order[d]];
    }
    for (int i = 0; i < work->bend_count; i++) {
        int d = 0;
        while (d < count && order[d] != work->bends[i].axis)
            d++;
        work->bends[i].axis = d;
    }
    work->ndim = count;
}

void task_permute(task *work, const int *order) { task_choose_axes(work, order, work->ndim); }

void task_rotate(task *work, int count) {
    int order[TASK_DIMS];
    for (int d = 0; d < work->ndim; d++)
        order[d] = (d + count) % work->ndim;
    task_permute(work, order);
}

/* Lists the axes of a set that have more than one position, or else -1. Gives how many. */
static int axes_list(int *order, const task *work, uint64_t set) {
    int count = 0;
    for (int d = 0; d < work->ndim; d++)
        if (set >> d & 1 && work->shape[d] != 1)
            order[count++] = d;
    if (count == 0)
        order[count++] = -1;
    return count;
}

/* Above 0 if axis a belongs inside axis b, and below 0 if outside it, by the first of the operands
 * that moves along both. */
static int lies_inside(const task *work, const operand *operands, int count, int a, int b) {
    for (int i = 0; i < count; i++) {
        const int64_t along_a = abs64(operand_step(work, &operands[i], a));
        const int64_t along_b = abs64(operand_step(work, &operands[i], b));
        if (operands[i].data && along_a && along_b && along_a != along_b)
            return along_a < along_b ? 1 : -1;
    }
    return 0;
}

typedef int axis_comparison(const task *work, int a, int b);

static int inside_by_output(const task *work, int a, int b) {
    return lies_inside(work, work->outputs, 1, a, b);
}

static int inside_by_inputs(const task *work, int a, int b) {
    return lies_inside(work, work->inputs, work->input_count, a, b);
}

static void axes_sort(int *order, int count, const task *work, axis_comparison *inside) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && inside(work, order[j - 1], order[j]) > 0; j--) {
            const int inner = order[j - 1];
            order[j - 1] = order[j];
            order[j] = inner;
        }
}

/* Merges neighbours, but not across `border`, whose new place is the result. */
static int axes_merge(task *work, int border) {
    axis_lists lists;
    lists_gather(&lists, work);
    uint64_t bent = 0;
    for (int i = 0; i < work->bend_count; i++)
        bent |= UINT64_C(1) << work->bends[i].axis;
    int last = 0, places[TASK_DIMS] = {0};
    for (int d = 1; d < work->ndim; d++) {
        bool merges = d != border && !(bent >> (d - 1) & 3);
        for (int i = 1; merges && i < lists.count; i++)
            merges = lists.of[i][last] == lists.of[i][d] * work->shape[d];
        const int64_t extent = merges ? work->shape[last] * work->shape[d] : work->shape[d];
        places[d] = last += !merges;
        for (int i = 1; i < lists.count; i++)
            lists.of[i][last] = lists.of[i][d];
        work->shape[last] = extent;
    }
    for (int i = 0; i < work->bend_count; i++)
        work->bends[i].axis = places[work->bends[i].axis];
    work->ndim = last + 1;
    return places[border];
}

static void arrange(task *work, axis_comparison *inside) {
    if (work->ndim == 1 && work->shape[0] != 1)
        return;
    int order[TASK_DIMS];
    const int count = axes_list(order, work, UINT64_MAX);
    if (inside)
        axes_sort(order, count, work, inside);
    task_choose_axes(work, order, count);
    axes_merge(work, 0);
}

void task_simplify(task *work) { arrange(work, inside_by_output); }

void task_merge(task *work) { arrange(work, NULL); }

void task_group(task *work, uint64_t axes) {
    int order[TASK_DIMS];
    const int first = axes_list(order, work, ~axes);
    const int second = axes_list(order + first, work, axes);
    axes_sort(order, first, work, inside_by_inputs);
    task_choose_axes(work, order, first + second);
    const int kept = axes_merge(work, first);
    work->folded = work->ndim - kept;
}

bool task_runs_across(const task *work) {
    enum { WARP = 32 };
    const int kept = work->ndim - work->folded - 1, folded = work->ndim - 1;
    if (work->shape[kept] == 1 || work->shape[folded] == 1)
        return work->shape[kept] > 1;
    const int inside = inside_by_inputs(work, kept, folded);
    if (inside)
        return inside > 0;
    /* No input moves along both, as with all pairs of two lists. Neighbouring rows then read the
     * same elements, unless they have their own to write. */
    const int written = lies_inside(work, work->outputs, work->output_count, kept, folded);
    return written ? written > 0 : work->shape[kept] > min64(work->shape[folded], WARP - 1);
}
