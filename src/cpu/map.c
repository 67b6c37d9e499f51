/* Element-wise tasks and scatters. */
#include "cpu/evaluator.h"

enum { PATCHES_PER_ITEM = 16, TILE_COLUMNS = 16, MOST_LONE_COST = 1 << 16 };

typedef struct mapping {
    const task *work;
    evaluator *values;
    tiling tiles;
    int workers;
} mapping;

static void write_patch(const mapping *self, int worker, const patch *here) {
    const task *work = self->work;
    void *target = work->output_count == 1 ? patch_target(here, work->outputs, work->ndim) : NULL;
    const void *results[MAX_OUTPUTS];
    evaluator_run(self->values, worker, here, target, results);
    for (int k = 0; k < work->output_count; k++)
        patch_write(here, &work->outputs[k], work->ndim, results[k]);
}

static void scatter_patch(const mapping *self, int worker, const patch *here) {
    const operand *output = &self->work->outputs[0];
    cpu_loop *scatter = self->work->mode == WRITE_SCATTER
                            ? cpu_moves(dtype_size(output->dtype))->scatter
                            : cpu_loops()->types[output->dtype].scatter_add;
    const void *results[MAX_OUTPUTS];
    evaluator_run(self->values, worker, here, NULL, results);
    scatter(output->data, results[0], results[1], NULL, patch_size(here));
}

static void map_item(void *context, int64_t item, int worker) {
    const mapping *self = context;
    const int64_t first = item * PATCHES_PER_ITEM;
    patch here;
    tiling_seek(&self->tiles, &here, first);
    for (int64_t left = min64(PATCHES_PER_ITEM, self->tiles.count - first); left; left--) {
        (self->work->mode == WRITE_PLAIN ? write_patch : scatter_patch)(self, worker, &here);
        tiling_next(&self->tiles, &here);
    }
}

static void move_axis(task *work, int axis, int place) {
    int order[TASK_DIMS];
    for (int d = 0; d < work->ndim; d++)
        order[d] = d == place ? axis : d >= axis && d < place ? d + 1 : d;
    task_permute(work, order);
}

/* An axis along which some input is closer in memory than along the last one, or -1. */
static int transposed_axis(const task *work) {
    const int last = work->ndim - 1;
    for (int i = 0; i < work->input_count; i++) {
        const operand *input = &work->inputs[i];
        if (!input->data || abs64(input->strides[last]) < 16)
            continue;
        for (int d = last - 1; d >= 0; d--)
            if (input->strides[d] && abs64(input->strides[d]) < 8 && work->shape[d] >= 4)
                return d;
    }
    return -1;
}

/* Chooses the axis of the patches' rows, and gives their columns. */
static int64_t arrange(task *work) {
    const int row = work->ndim - 2;
    const int across = work->mode == WRITE_PLAIN ? transposed_axis(work) : -1;
    if (across >= 0) {
        /* A tile uses whole cache lines in both directions. */
        move_axis(work, across, row);
        return max64(TILE_COLUMNS, PATCH_SIZE / work->shape[row]);
    }
    const int64_t length = work->shape[row + 1];
    if (work->mode == WRITE_PLAIN && row > 0 && work->shape[row] * length < 32) {
        int longest = row;
        for (int d = 0; d < row; d++)
            longest = work->shape[d] > work->shape[longest] ? d : longest;
        move_axis(work, longest, row);
    }
    return PATCH_SIZE;
}

static bool is_packed_class(const operand *x) {
    return x->data && x->strides[0] == 1 && !x->bend_count && x->dtype == dtype_widened(x->dtype);
}

/* A lone operation on packed vectors needs no schedule, which takes longer than a small one. */
static bool run_lone_operation(const task *work) {
    const term *last = &work->terms[work->term_count - 1];
    const operand *output = &work->outputs[0];
    if (work->ndim != 1 || work->mode != WRITE_PLAIN || work->output_count != 1 ||
        work->results[0] != work->term_count - 1 || last->kind != TERM_APPLY ||
        !is_packed_class(output) || task_cost(work) > MOST_LONE_COST)
        return false;
    const operand *inputs[MAX_ARITY];
    for (int k = 0; k < MAX_ARITY; k++) {
        const term *source =
            &work->terms[last->operands[k < operation_rows[last->source].arity ? k : 0]];
        if (source->kind != TERM_LOAD || !is_packed_class(&work->inputs[source->source]))
            return false;
        inputs[k] = &work->inputs[source->source];
    }
    cpu_loop *loop = cpu_loop_of(last->source, last->runs_in);
    for (int64_t at = 0; at < work->shape[0]; at += PATCH_SIZE)
        loop(output->data + at * dtype_size(output->dtype),
             inputs[0]->data + at * dtype_size(inputs[0]->dtype),
             inputs[1]->data + at * dtype_size(inputs[1]->dtype),
             inputs[2]->data + at * dtype_size(inputs[2]->dtype),
             min64(PATCH_SIZE, work->shape[0] - at));
    return true;
}

static bool mapping_open(mapping *self, task *work) {
    wanted_result results[MAX_OUTPUTS];
    for (int k = 0; k < work->output_count; k++)
        results[k] = wanted_output(work, k, FORM_ELEMENT);
    if (work->mode != WRITE_PLAIN)
        results[1].form = FORM_OFFSET;
    if (work->mode == WRITE_SCATTER_ADD)
        results[0].form = FORM_CLASS;
    const int64_t columns = arrange(work);
    self->work = work;
    self->tiles = tiling_make(work, PATCH_SIZE, columns, 0, work->ndim);
    /* Two positions of a scatter may name one element. */
    self->workers = work->mode == WRITE_PLAIN ? cpu_workers(task_cost(work)) : 1;
    self->values =
        evaluator_open_as(&(program){work, results, work->output_count, NULL}, self->workers, 0);
    return self->values != NULL;
}

/* All that can fail comes before the first one runs. */
bool cpu_maps(task *const *tasks, int count) {
    if (tasks[0]->mode == WRITE_SOME_ROWS)
        return cpu_some_rows(tasks[0]);
    if (count == 1 && run_lone_operation(tasks[0]))
        return true;
    mapping one, *all = count == 1 ? &one : call_scratch(count, sizeof *all);
    int opened = 0;
    while (all && opened < count && mapping_open(&all[opened], tasks[opened]))
        opened++;
    for (int i = 0; i < opened; i++) {
        if (opened == count)
            cpu_parallel(map_item, &all[i], divide_up(all[i].tiles.count, PATCHES_PER_ITEM),
                         all[i].workers);
        evaluator_close(all[i].values);
    }
    return opened == count;
}
