/* Compaction, in two passes: count what each part keeps, and then pack it at its place. */
#include "cpu/evaluator.h"

#include <string.h>

enum { MAX_PARTS = 256, LEAST_PART = 16 };

typedef struct compaction {
    evaluator *values;
    tiling tiles;
    int64_t part_length, element_bytes;
    char *block;
    int64_t starts[MAX_PARTS + 1];
} compaction;

static int64_t part_seek(const compaction *self, patch *here, int64_t part) {
    tiling_seek(&self->tiles, here, part * self->part_length);
    return min64(self->part_length, self->tiles.count - part * self->part_length);
}

static void count_part(void *context, int64_t part, int worker) {
    compaction *self = context;
    patch here;
    int64_t count = 0;
    for (int64_t left = part_seek(self, &here, part); left; left--) {
        const void *results[2];
        evaluator_run(self->values, worker, &here, NULL, results);
        count += cpu_loops()->count_flags(results[1], patch_size(&here));
        tiling_next(&self->tiles, &here);
    }
    self->starts[part + 1] = count;
}

static void pack_part(void *context, int64_t part, int worker) {
    const compaction *self = context;
    const move_loops *moves = cpu_moves(self->element_bytes);
    void *packed = evaluator_room(self->values, worker);
    const int64_t end = self->starts[part + 1];
    int64_t next = self->starts[part];
    patch here;
    for (int64_t left = part_seek(self, &here, part); left && next < end; left--) {
        const void *results[2];
        evaluator_run(self->values, worker, &here, NULL, results);
        /* A host that changes a borrowed mask between the passes must not cause a stray write. */
        const int64_t count =
            min64(moves->keep(packed, results[0], results[1], patch_size(&here)), end - next);
        memcpy(self->block + next * self->element_bytes, packed,
               (size_t)(count * self->element_bytes));
        next += count;
        tiling_next(&self->tiles, &here);
    }
}

static bool run_pass(compaction *self, const task *work, cpu_job *job, result_form values) {
    const int workers = cpu_workers(task_cost(work));
    const wanted_result results[] = {wanted_output(work, 0, values),
                                     wanted_output(work, 1, FORM_CLASS)};
    self->values = evaluator_open_as(&(program){work, results, COUNT_OF(results), NULL}, workers,
                                     PATCH_SIZE * self->element_bytes);
    if (!self->values)
        return false;
    cpu_parallel(job, self, divide_up(self->tiles.count, self->part_length), workers);
    evaluator_close(self->values);
    return true;
}

bool cpu_compact(device *self, task *work, void **block, int64_t *count) {
    compaction job = {.tiles = tiling_make(work, PATCH_SIZE, PATCH_SIZE, 0, work->ndim),
                      .element_bytes = dtype_size(work->outputs[0].dtype)};
    job.part_length = max64(LEAST_PART, divide_up(job.tiles.count, MAX_PARTS));
    if (!run_pass(&job, work, count_part, FORM_NONE))
        return false;
    for (int part = 0; part < MAX_PARTS; part++)
        job.starts[part + 1] += job.starts[part];
    const int64_t total = job.starts[MAX_PARTS];
    if (total) {
        job.block = device_allocate(self, total * job.element_bytes);
        if (!job.block)
            return false;
        if (!run_pass(&job, work, pack_part, FORM_ELEMENT)) {
            device_release(self, job.block, total * job.element_bytes);
            return false;
        }
    }
    *block = job.block;
    *count = total;
    return true;
}
