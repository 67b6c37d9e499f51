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

/* The task gets `count` axes. An entry of -1 makes a new one, of extent 1. */
static void axes_choose(task *work, const int *order, int count) {
    axis_lists lists;
    lists_gather(&lists, work);
    for (int i = 0; i < lists.count; i++) {
        int64_t old[TASK_DIMS];
        memcpy(old, lists.of[i], (size_t)work->ndim * sizeof *old);
        for (int d = 0; d < count; d++)
            lists.of[i][d] = order[d] < 0 ? i == 0 : old[order[d]];
    }
    work->ndim = count;
}

void task_permute(task *work, const int *order) { axes_choose(work, order, work->ndim); }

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

/* Whether axis a belongs inside axis b, by the first of the operands that moves along both. */
static bool lies_inside(const operand *operands, int count, int a, int b) {
    for (int i = 0; i < count; i++) {
        const int64_t along_a = abs64(operands[i].strides[a]);
        const int64_t along_b = abs64(operands[i].strides[b]);
        if (operands[i].data && along_a && along_b && along_a != along_b)
            return along_a < along_b;
    }
    return false;
}

static void axes_sort(int *order, int count, const operand *operands, int operand_count) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && lies_inside(operands, operand_count, order[j - 1], order[j]);
             j--) {
            const int inner = order[j - 1];
            order[j - 1] = order[j];
            order[j] = inner;
        }
}

/* Merges neighbours, but not across `border`, whose new place is the result. */
static int axes_merge(task *work, int border) {
    axis_lists lists;
    lists_gather(&lists, work);
    int last = 0, new_border = 0;
    for (int d = 1; d < work->ndim; d++) {
        bool merges = d != border;
        for (int i = 1; merges && i < lists.count; i++)
            merges = lists.of[i][last] == lists.of[i][d] * work->shape[d];
        const int64_t extent = merges ? work->shape[last] * work->shape[d] : work->shape[d];
        last += !merges;
        for (int i = 1; i < lists.count; i++)
            lists.of[i][last] = lists.of[i][d];
        work->shape[last] = extent;
        if (d == border)
            new_border = last;
    }
    work->ndim = last + 1;
    return new_border;
}

static void arrange(task *work, const operand *by, int operand_count) {
    if (work->ndim == 1 && work->shape[0] != 1)
        return;
    int order[TASK_DIMS];
    const int count = axes_list(order, work, UINT64_MAX);
    axes_sort(order, count, by, operand_count);
    axes_choose(work, order, count);
    axes_merge(work, 0);
}

void task_simplify(task *work) { arrange(work, work->outputs, 1); }

void task_merge(task *work) { arrange(work, NULL, 0); }

int task_group(task *work, uint32_t axes) {
    int order[TASK_DIMS];
    const int first = axes_list(order, work, ~(uint64_t)axes);
    const int second = axes_list(order + first, work, axes);
    axes_sort(order, first, work->inputs, work->input_count);
    axes_sort(order + first, second, work->inputs, work->input_count);
    axes_choose(work, order, first + second);
    return axes_merge(work, first);
}

bool task_runs_across(const task *work, int first_group) {
    const int kept = first_group - 1, folded = work->ndim - 1;
    if (work->shape[kept] == 1 || work->shape[folded] == 1)
        return work->shape[kept] > 1;
    if (lies_inside(work->inputs, work->input_count, kept, folded))
        return true;
    if (lies_inside(work->inputs, work->input_count, folded, kept))
        return false;
    return work->shape[kept] > work->shape[folded];
}
