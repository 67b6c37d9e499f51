/* Tasks that fold. A worker takes a group of rows through all of the task's passes, while the group
 * is in its cache. A group is the rows that one patch has a column for each of, or a single row. */
#include "cpu/folding.h"

#include <string.h>

enum {
    /* A task with one pass and few groups is cut into parts, for the threads to share. */
    WANTED_ITEMS = 64,
    LEAST_PART = 64, /* in blocks */
    /* Shorter rows than this are folded many at a time, as columns. */
    SHORT_ROW = 128,
    LONG_ROW = 8 * PATCH_SIZE
};

/* Its evaluator gives two results for each of its folds, and then the outputs that it stores. */
typedef struct pass {
    evaluator *values;
    evaluator *unbounded; /* or NULL. It gives each fold's unbounded terms, if it has such */
    int fold_count, output_count;
    uint8_t folds[MAX_FOLDS], outputs[MAX_OUTPUTS];
} pass;

typedef struct reduction {
    const task *work;
    int first_folded; /* across, the rows' last axis comes after the folded ones */
    int64_t length, widest_group, groups;
    int64_t block;    /* positions along a row that a patch may have: a power of two */
    int64_t capacity; /* of a patch */
    int64_t parts, part_length;
    int fold_count, pass_count;
    fold folds[MAX_FOLDS];
    fold careful[MAX_FOLDS];       /* the same, but unbounded for a guarded sum */
    int64_t widening_room;         /* for a patch of unbounded numbers */
    int64_t fold_rooms[MAX_FOLDS]; /* in a worker's memory, after its totals */
    pass passes[MAX_STAGES + 2];   /* the one after the last stores the rows' outputs */
    totals_room totals;
    char *part_totals;
} reduction;

/* ---- Running ---- */

static void group_seek(const reduction *self, patch *here, int64_t group) {
    const task *work = self->work;
    const int last = work->ndim - 1;
    here->columns = 1;
    if (self->totals.across) {
        const int64_t count = divide_up(work->shape[last], self->widest_group);
        here->at[last] = group % count * self->widest_group;
        here->columns = min64(self->widest_group, work->shape[last] - here->at[last]);
        group /= count;
    }
    if (self->first_folded > 0)
        patch_locate(here, work, 0, self->first_folded, group);
}

/* Moves the patch to a position along the group's rows, and gives how many it covers there. */
static int64_t row_seek(const reduction *self, patch *here, int64_t position, int64_t most) {
    const task *work = self->work;
    if (!self->totals.across) {
        patch_from(here, work, self->first_folded, position, most);
        return patch_size(here);
    }
    const int axis = work->ndim - 2;
    patch_locate(here, work, self->first_folded, axis + 1, position);
    return here->rows = min64(most, work->shape[axis] - here->at[axis]);
}

/* A fold's slots in memory that is laid out as a totals_room is, `first` elements on. */
static partial slots_of(const reduction *self, char *memory, int64_t slot_bytes, int index,
                        int64_t first) {
    char *values = memory + 2 * index * slot_bytes;
    return (partial){values + first * self->folds[index].value_bytes,
                     values + slot_bytes + first * self->folds[index].position_bytes, 0};
}

static partial worker_totals(const reduction *self, int worker, int index) {
    return slots_of(self, self->totals.first + worker * self->totals.worker_bytes,
                    self->totals.slot_bytes, index, 0);
}

static partial part_totals(const reduction *self, int64_t group, int index, int64_t first) {
    const int64_t slot_bytes = self->parts * self->totals.slot_bytes;
    return slots_of(self, self->part_totals + group * 2 * self->fold_count * slot_bytes, slot_bytes,
                    index, first);
}

static void totals_copy(const fold *how, partial to, partial from) {
    memcpy(to.values, from.values, (size_t)(from.count * how->value_bytes));
    if (how->contest)
        memcpy(to.positions, from.positions, (size_t)(from.count * how->position_bytes));
}

static void patch_run(const reduction *self, const pass *stage, int worker, const patch *here,
                      folding *states) {
    const task *work = self->work;
    void *target = stage->fold_count == 0 && stage->output_count == 1
                       ? patch_target(here, &work->outputs[stage->outputs[0]], work->ndim)
                       : NULL;
    const void *results[MAX_RESULTS];
    evaluator_run(stage->values, worker, here, target, results);
    for (int i = 0; i < stage->fold_count; i++)
        folding_feed(&states[i], (partial){(char *)results[2 * i], (char *)results[2 * i + 1],
                                           patch_size(here)});
    for (int i = 0; i < stage->output_count; i++)
        patch_write(here, &work->outputs[stage->outputs[i]], work->ndim,
                    results[2 * stage->fold_count + i]);
}

/* Moves the patch on through a part of its group's rows, unless `at` has reached the part's end. */
static bool part_next(const reduction *self, patch *here, int64_t *at, int64_t part) {
    const int64_t left = min64((part + 1) * self->part_length, self->length) - *at;
    if (left > 0)
        *at += row_seek(self, here, *at, min64(self->block - (*at & (self->block - 1)), left));
    return left > 0;
}

static char *worker_room(const reduction *self, int worker, int64_t offset) {
    return self->totals.first + worker * self->totals.worker_bytes + offset;
}

/* The unbounded totals of the pass's guarded sum number i. Its inputs are as they were, since a
 * task that writes over one does so after its last fold. */
static partial sum_again(const reduction *self, const pass *stage, int i, int worker, int64_t group,
                         int64_t part) {
    const fold *how = &self->careful[stage->folds[i]];
    patch here;
    group_seek(self, &here, group);
    folding state;
    folding_start(&state, how, worker_room(self, worker, self->fold_rooms[stage->folds[i]]),
                  self->capacity, here.columns, self->block * here.columns);
    const bool are_given = term_has_unbounded_terms(how->step);
    if (are_given)
        evaluator_forget(stage->unbounded, worker);
    for (int64_t at = part * self->part_length; part_next(self, &here, &at, part);) {
        const void *results[MAX_RESULTS];
        evaluator_run(are_given ? stage->unbounded : stage->values, worker, &here, NULL, results);
        const partial terms = {(char *)results[are_given ? i : 2 * i], NULL, patch_size(&here)};
        char *room = worker_room(self, worker, self->widening_room);
        folding_feed(&state, are_given ? terms : partial_unbounded(how, room, terms));
    }
    return folding_finish(&state);
}

static bool has_failed(const fold *how, partial totals) {
    return term_is_guarded(how->step) &&
           !cpu_loops()->all_finite[how->step->runs_in](totals.values, totals.count);
}

/* A guarded sum's parts keep their totals a second time, in the slot for positions. */
static char *unbounded_totals(const reduction *self, int64_t group, int index, int64_t first) {
    return part_totals(self, group, index, 0).positions + first * self->careful[index].value_bytes;
}

static void pass_run(const reduction *self, const pass *stage, int worker, int64_t group,
                     int64_t part) {
    patch here;
    group_seek(self, &here, group);
    const int64_t width = here.columns;
    folding states[MAX_FOLDS];
    for (int i = 0; i < stage->fold_count; i++)
        folding_start(&states[i], &self->folds[stage->folds[i]],
                      worker_room(self, worker, self->fold_rooms[stage->folds[i]]), self->capacity,
                      width, self->block * width);
    if (stage > self->passes)
        evaluator_forget(stage->values, worker);
    for (int64_t at = part * self->part_length; part_next(self, &here, &at, part);)
        patch_run(self, stage, worker, &here, states);
    for (int i = 0; i < stage->fold_count; i++) {
        const int index = stage->folds[i];
        const fold *how = &self->careful[index];
        const partial total = folding_finish(&states[i]);
        totals_copy(states[i].how,
                    self->parts > 1 ? part_totals(self, group, index, part * width)
                                    : worker_totals(self, worker, index),
                    total);
        if (has_failed(how, total)) {
            const partial again = sum_again(self, stage, i, worker, group, part);
            if (self->parts > 1)
                memcpy(unbounded_totals(self, group, index, part * width), again.values,
                       (size_t)(width * how->value_bytes));
            else
                partial_bounded(how, worker_totals(self, worker, index).values, again);
        } else if (self->parts > 1 && term_is_guarded(how->step)) {
            partial_unbounded(how, unbounded_totals(self, group, index, part * width), total);
        }
    }
}

static void rows_store(const reduction *self, int worker, int64_t group) {
    const pass *last = &self->passes[self->pass_count];
    if (last->output_count == 0)
        return;
    patch here;
    group_seek(self, &here, group);
    row_seek(self, &here, 0, 1);
    evaluator_forget(last->values, worker);
    patch_run(self, last, worker, &here, NULL);
}

static void reduce_item(void *context, int64_t item, int worker) {
    const reduction *self = context;
    for (int i = 0; i < self->pass_count; i++)
        pass_run(self, &self->passes[i], worker, item / self->parts, item % self->parts);
    if (self->parts == 1)
        rows_store(self, worker, item);
}

static void group_finish(void *context, int64_t group, int worker) {
    const reduction *self = context;
    patch here;
    group_seek(self, &here, group);
    for (int i = 0; i < self->fold_count; i++) {
        partial total = part_totals(self, group, i, 0);
        total.count = self->parts * here.columns;
        partial_fold(&self->folds[i], &total, here.columns);
        totals_copy(&self->folds[i], worker_totals(self, worker, i), total);
        if (!has_failed(&self->folds[i], total))
            continue;
        partial again = {unbounded_totals(self, group, i, 0), NULL, self->parts * here.columns};
        partial_fold(&self->careful[i], &again, here.columns);
        partial_bounded(&self->careful[i], worker_totals(self, worker, i).values, again);
    }
    rows_store(self, worker, group);
}

/* ---- Preparing ---- */

static int64_t power_of_two_within(int64_t most) {
    int64_t power = 1;
    while (2 * power <= most)
        power *= 2;
    return power;
}

static void arrange(reduction *self, task *work) {
    const int last = work->ndim - 1, kept = work->ndim - work->folded;
    const int64_t rows = task_rows(work), neighbours = work->shape[kept - 1];
    const bool rows_inside = task_runs_across(work);
    self->length = task_size(work) / rows;
    self->totals.across = neighbours > 1 && (rows_inside || self->length < SHORT_ROW);
    self->first_folded = kept - self->totals.across;
    self->widest_group = 1;
    self->groups = rows;
    if (self->totals.across) {
        int order[TASK_DIMS];
        for (int d = 0; d <= last; d++)
            order[d] = d < kept - 1 ? d : d < last ? d + 1 : kept - 1;
        task_permute(work, order);
        const int64_t rounded = power_of_two_from(work->shape[last - 1]);
        self->widest_group =
            min64(rows_inside ? PATCH_SIZE : max64(32, PATCH_SIZE / rounded), neighbours);
        self->groups = rows / neighbours * divide_up(neighbours, self->widest_group);
    }
    self->block = power_of_two_within(PATCH_SIZE / self->widest_group);
    /* Even, so that positions that follow the values are aligned. */
    self->capacity = min64(PATCH_SIZE, divide_up(task_size(work), 2) * 2);
}

static void parts_choose(reduction *self) {
    const int64_t wanted = self->pass_count > 1 ? 1 : divide_up(WANTED_ITEMS, self->groups);
    self->part_length = LEAST_PART * self->block;
    while (self->part_length < divide_up(self->length, wanted))
        self->part_length *= 2;
    self->parts = divide_up(self->length, self->part_length);
}

static void passes_fill(reduction *self) {
    const task *work = self->work;
    task_passes found;
    task_passes_find(&found, work);
    self->pass_count = found.count;
    for (int i = 0; i < work->term_count; i++) {
        if (!term_folds(&work->terms[i]))
            continue;
        pass *stage = &self->passes[found.stage[i] - 1];
        stage->folds[stage->fold_count++] = (uint8_t)self->fold_count;
        const term *step = &work->terms[i];
        const fold how =
            fold_describe(work, step, !self->totals.across && self->length >= LONG_ROW);
        self->careful[self->fold_count] = term_is_guarded(step) ? fold_unbounded(step) : how;
        self->folds[self->fold_count++] = how;
    }
    for (int i = 0; i < work->output_count; i++) {
        pass *stage = &self->passes[work->outputs[i].per_row ? found.count : found.storing];
        stage->outputs[stage->output_count++] = (uint8_t)i;
    }
}

static bool unbounded_open(const reduction *self, pass *stage, int workers) {
    wanted_result results[MAX_FOLDS];
    bool any = false;
    for (int i = 0; i < stage->fold_count; i++) {
        const term *step = self->folds[stage->folds[i]].step;
        const result_form form = term_has_unbounded_terms(step) ? FORM_CLASS : FORM_NONE;
        results[i] = (wanted_result){step->operands[2], form, CV_DTYPE_AUTO};
        any |= form != FORM_NONE;
    }
    return !any ||
           (stage->unbounded = evaluator_open_as(
                &(program){self->work, results, stage->fold_count, &self->totals}, workers, 0));
}

static bool pass_open(const reduction *self, pass *stage, int workers) {
    wanted_result results[MAX_RESULTS];
    int count = 0;
    for (int i = 0; i < stage->fold_count; i++) {
        const fold *how = &self->folds[stage->folds[i]];
        results[count++] = (wanted_result){how->step->operands[1], FORM_CLASS, CV_DTYPE_AUTO};
        results[count++] = (wanted_result){how->step->operands[2],
                                           how->contest ? FORM_CLASS : FORM_NONE, CV_DTYPE_AUTO};
    }
    for (int i = 0; i < stage->output_count; i++)
        results[count++] = wanted_output(self->work, stage->outputs[i], FORM_ELEMENT);
    stage->values =
        evaluator_open_as(&(program){self->work, results, count, &self->totals}, workers, 0);
    return stage->values && unbounded_open(self, stage, workers);
}

/* Gives the bytes of all workers' memory, and of the parts' totals after it. */
static int64_t rooms_lay_out(reduction *self, int workers) {
    totals_room *totals = &self->totals;
    totals->slot_bytes = self->widest_group * MAX_ELEMENT_BYTES;
    const int64_t slots = 2 * self->fold_count * totals->slot_bytes;
    totals->worker_bytes = (slots / CACHE_LINE + 1) * CACHE_LINE;
    for (int i = 0; i < self->fold_count; i++) {
        self->fold_rooms[i] = totals->worker_bytes;
        totals->worker_bytes += folding_bytes(&self->careful[i], self->capacity, self->widest_group,
                                              self->part_length / self->block);
    }
    self->widening_room = totals->worker_bytes;
    totals->worker_bytes += divide_up(self->capacity * MAX_ELEMENT_BYTES, CACHE_LINE) * CACHE_LINE;
    return workers * totals->worker_bytes +
           (self->parts > 1 ? self->groups * self->parts * slots : 0);
}

bool cpu_reduce(task *work) {
    reduction job = {.work = work};
    arrange(&job, work);
    passes_fill(&job);
    parts_choose(&job);
    const int workers = cpu_workers(task_cost(work));
    const int64_t bytes = rooms_lay_out(&job, workers);
    bool ready = (job.totals.first = cpu_working_memory(bytes)) != NULL;
    for (int i = 0; ready && i <= job.pass_count; i++)
        ready = pass_open(&job, &job.passes[i], workers);
    if (ready) {
        job.part_totals = job.totals.first + workers * job.totals.worker_bytes;
        cpu_parallel(reduce_item, &job, job.groups * job.parts, workers);
        if (job.parts > 1)
            cpu_parallel(group_finish, &job, job.groups, 1);
    }
    for (int i = 0; i <= job.pass_count; i++) {
        evaluator_close(job.passes[i].values);
        evaluator_close(job.passes[i].unbounded);
    }
    if (job.totals.first)
        cpu_release(NULL, job.totals.first, bytes);
    return ready;
}
