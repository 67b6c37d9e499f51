/* Reductions. Patches are combined element by element, pairwise, with the operation's own loop, and
 * the last patch standing is folded in halves. Where the work is cut, and so the order of every
 * combination, follows from the shape and the layout alone. */
#include "cpu/evaluator.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* So many patches are combined one after another, before the pairwise combining starts. */
    RUN_LENGTH = 8,
    /* A reduction with few groups of outputs is cut into parts, for the threads to share. */
    WANTED_ITEMS = 64,
    LEAST_PART = 64,
    /* Shorter rows than this are reduced many at a time, as columns. */
    SHORT_ROW = 128
};

/* Packed values, each with its position if the reduction finds one. */
typedef struct partial {
    char *values, *positions;
    int64_t count;
} partial;

/* A group is the outputs that one patch has a column for each of, or else a single output. */
typedef struct reduction {
    const task *work;
    evaluator *values;
    cpu_loop *combine;
    contest_loop *contest;
    screening_loop *screen; /* spares most patches of a long search their contest */
    int64_t value_bytes, position_bytes;
    bool across; /* whether the patches' columns are outputs */
    tiling groups, terms;
    int64_t widest_group, parts, part_length;
    int64_t level_size;
    char *part_results;
} reduction;

static partial partial_at(const reduction *self, char *memory, int64_t index, int64_t capacity) {
    char *values = memory + index * capacity * (self->value_bytes + self->position_bytes);
    return (partial){values, values + capacity * self->value_bytes, 0};
}

static partial partial_slice(const reduction *self, partial whole, int64_t first, int64_t count) {
    return (partial){whole.values + first * self->value_bytes,
                     self->contest ? whole.positions + first * self->position_bytes : NULL, count};
}

/* Combines the elements that both have, and takes over those that only `from` has. */
static void partial_absorb(const reduction *self, partial *into, partial from) {
    const int64_t shared = min64(into->count, from.count);
    if (self->contest)
        self->contest(into->values, into->positions, from.values, from.positions, shared);
    else
        self->combine(into->values, into->values, from.values, NULL, shared);
    if (shared == from.count)
        return;
    const partial rest = partial_slice(self, from, shared, from.count - shared);
    const partial room = partial_slice(self, *into, shared, rest.count);
    memcpy(room.values, rest.values, (size_t)(rest.count * self->value_bytes));
    if (self->contest)
        memcpy(room.positions, rest.positions, (size_t)(rest.count * self->position_bytes));
    into->count = from.count;
}

/* Folds rows of `width` elements down to one. */
static void partial_fold(const reduction *self, partial *whole, int64_t width) {
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): work is never empty */
    for (int64_t rows = whole->count / width; rows > 1; rows -= rows / 2) {
        whole->count = (rows - rows / 2) * width;
        partial_absorb(self, whole, partial_slice(self, *whole, whole->count, rows / 2 * width));
    }
}

static int64_t group_width(const reduction *self, const patch *here) {
    return self->across ? here->columns : 1;
}

/* The totals of runs wait on a stack, and two that cover as many runs as each other are merged. */
static partial reduce_part(const reduction *self, int worker, patch *here, int64_t part) {
    const int64_t first = part * self->part_length;
    const int64_t length = min64(self->part_length, self->terms.count - first);
    char *room = evaluator_room(self->values, worker);
    partial stack[64];
    int depth = 0;
    scalar bar;
    tiling_seek(&self->terms, here, first);
    for (int64_t done = 0, runs = 1; done < length; runs++) {
        stack[depth] = partial_at(self, room, depth, self->level_size);
        for (const int64_t end = min64(length, done + RUN_LENGTH); done < end; done++) {
            const void *results[MAX_OUTPUTS];
            evaluator_run(self->values, worker, here, NULL, results);
            const partial next = {(char *)results[0], (char *)results[1], patch_size(here)};
            if (self->screen && done == 0)
                memcpy(&bar, next.values, (size_t)self->value_bytes);
            if (!self->screen || self->screen(&bar, next.values, next.count))
                partial_absorb(self, &stack[depth], next);
            tiling_next(&self->terms, here);
        }
        for (int64_t bits = runs; depth && (bits % 2 == 0 || done == length); bits /= 2, depth--)
            partial_absorb(self, &stack[depth - 1], stack[depth]);
        depth++;
    }
    partial_fold(self, &stack[0], group_width(self, here));
    return stack[0];
}

static void store_output(const reduction *self, int output, const patch *here, const void *values,
                         int64_t count) {
    const operand *target = &self->work->outputs[output];
    if (!target->data)
        return;
    uint16_t narrowed[PATCH_SIZE];
    cpu_loop *narrow = cpu_loops()->types[target->dtype].narrow;
    if (narrow)
        narrow(narrowed, values, NULL, NULL, count);
    const int64_t size = dtype_size(target->dtype);
    window place;
    char *first = target->data + patch_window(&place, here, target, self->work->ndim) * size;
    place.rows = 1;
    place.columns = count;
    cpu_moves(size)->write(first, narrow ? narrowed : values, &place);
}

static void store_group(const reduction *self, const patch *here, partial total) {
    store_output(self, 0, here, total.values, total.count);
    if (self->contest)
        store_output(self, 1, here, total.positions, total.count);
}

/* With the outputs along the columns, their other axes come first and the reduced ones between. */
static void group_seek(const reduction *self, patch *here, int64_t group) {
    const int last = self->work->ndim - 1;
    if (self->across) {
        const int64_t count = divide_up(self->work->shape[last], self->widest_group);
        here->at[last] = group % count * self->widest_group;
        here->columns = min64(self->widest_group, self->work->shape[last] - here->at[last]);
        group /= count;
    }
    tiling_seek(&self->groups, here, group);
}

/* Even, so that positions that follow the values are aligned. */
static int64_t parts_size(const reduction *self) {
    return divide_up(self->parts * self->widest_group, 2) * 2;
}

static partial parts_of_group(const reduction *self, int64_t group) {
    return partial_at(self, self->part_results, group, parts_size(self));
}

static void reduce_item(void *context, int64_t item, int worker) {
    const reduction *self = context;
    const int64_t group = item / self->parts, part = item % self->parts;
    patch here;
    group_seek(self, &here, group);
    const partial total = reduce_part(self, worker, &here, part);
    if (self->parts == 1) {
        store_group(self, &here, total);
    } else {
        partial kept = partial_slice(self, parts_of_group(self, group), part * total.count, 0);
        partial_absorb(self, &kept, total);
    }
}

static void finish_group(const reduction *self, int64_t group) {
    patch here = {0};
    group_seek(self, &here, group);
    partial total = parts_of_group(self, group);
    total.count = self->parts * group_width(self, &here);
    partial_fold(self, &total, group_width(self, &here));
    store_group(self, &here, total);
}

/* Gives the number of groups. */
static int64_t arrange(reduction *self, task *work, int kept) {
    const int last = work->ndim - 1;
    const int64_t outputs = work->shape[kept - 1];
    int64_t length = 1;
    for (int d = kept; d <= last; d++)
        length *= work->shape[d];
    const bool outputs_inside = task_runs_across(work, kept);
    self->across = outputs > 1 && (outputs_inside || length < SHORT_ROW);
    self->widest_group = 1;
    if (!self->across) {
        self->terms = tiling_make(work, PATCH_SIZE, PATCH_SIZE, kept, work->ndim);
        self->groups = tiling_make(work, 1, 1, 0, kept);
        return self->groups.count;
    }
    int order[TASK_DIMS];
    for (int d = 0; d <= last; d++)
        order[d] = d < kept - 1 ? d : d < last ? d + 1 : kept - 1;
    task_permute(work, order);
    const int64_t columns =
        outputs_inside ? PATCH_SIZE : max64(32, PATCH_SIZE / work->shape[last - 1]);
    self->widest_group = min64(columns, outputs);
    self->terms = tiling_make(work, PATCH_SIZE, columns, kept - 1, last);
    self->groups = tiling_make(work, 1, 1, 0, kept - 1);
    return self->groups.count * divide_up(outputs, columns);
}

static void choose_loops(reduction *self, const task *work, operation op) {
    const value_class runs_in = work->terms[work->results[0]].result;
    self->combine = cpu_loop_of(op, runs_in);
    self->value_bytes = class_size(runs_in);
    if (work->output_count > 1) {
        self->position_bytes = class_size(work->terms[work->results[1]].result);
        self->contest = cpu_loops()->contests[runs_in][op == OP_maximum][self->position_bytes == 8];
        if (!self->across && self->terms.count >= RUN_LENGTH)
            self->screen = cpu_loops()->screenings[runs_in][op == OP_maximum];
    }
}

bool cpu_reduce(device *self, task *work, const reducer *how) {
    (void)self;
    reduction job = {.work = work};
    const int64_t groups = arrange(&job, work, how->kept);
    choose_loops(&job, work, how->op);
    job.part_length =
        max64(LEAST_PART, divide_up(job.terms.count, divide_up(WANTED_ITEMS, groups)));
    job.parts = divide_up(job.terms.count, job.part_length);
    job.level_size = min64(PATCH_SIZE, divide_up(task_size(work), 16) * 16);

    int levels = 1;
    for (int64_t runs = divide_up(min64(job.part_length, job.terms.count), RUN_LENGTH); runs > 1;
         runs /= 2)
        levels++;
    const int64_t bytes = job.value_bytes + job.position_bytes;
    const int workers = cpu_workers(task_cost(work));
    const result_form forms[] = {FORM_CLASS, job.contest ? FORM_CLASS : FORM_NONE};
    job.values = evaluator_open_as(work, forms, workers, levels * job.level_size * bytes);
    if (job.values && job.parts > 1)
        job.part_results = host_allocate((size_t)(groups * parts_size(&job) * bytes));
    const bool ready = job.values && (job.parts == 1 || job.part_results);
    if (ready) {
        cpu_parallel(reduce_item, &job, groups * job.parts, workers);
        for (int64_t group = 0; group < groups && job.parts > 1; group++)
            finish_group(&job, group);
    }
    free(job.part_results);
    evaluator_close(job.values);
    return ready;
}
