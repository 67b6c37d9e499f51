/* Tasks that write only some of their rows, and mostly none. */
#include "cpu/evaluator.h"

/* A task with one position for each row, whose one result is the row's flag. */
static task *flags_task(const task *work) {
    task *flags = task_copy(work);
    if (!flags)
        return NULL;
    for (int d = work->ndim - work->folded; d < work->ndim; d++)
        flags->shape[d] = 1;
    flags->folded = 0;
    flags->results[0] = work->results[1];
    flags->output_count = 1;
    task_merge(flags);
    return flags;
}

static void row_write(const task *work, evaluator *values, int64_t row) {
    const int kept = work->ndim - work->folded;
    const int64_t length = task_size(work) / task_rows(work);
    patch here;
    patch_locate(&here, work, 0, kept, row);
    for (int64_t at = 0; at < length; at += patch_size(&here)) {
        const void *elements;
        patch_from(&here, work, kept, at, length - at);
        evaluator_run(values, 0, &here, NULL, &elements);
        patch_write(&here, &work->outputs[0], work->ndim, elements);
    }
}

bool cpu_some_rows(const task *work) {
    const wanted_result wanted = wanted_output(work, 0, FORM_ELEMENT);
    const task *of_rows = flags_task(work);
    evaluator *flags = of_rows ? evaluator_open(of_rows, 1) : NULL;
    evaluator *values = flags ? evaluator_open_as(&(program){work, &wanted, 1, NULL}, 1, 0) : NULL;
    const int64_t rows = values ? task_rows(work) : 0;
    for (int64_t first = 0; first < rows; first += PATCH_SIZE) {
        int32_t flagged[PATCH_SIZE];
        const int64_t count = min64(PATCH_SIZE, rows - first);
        evaluator_read(flags, 0, first, count, (void *[]){flagged, NULL});
        for (int64_t i = 0; i < count; i++)
            if (flagged[i])
                row_write(work, values, first + i);
    }
    evaluator_close(flags);
    evaluator_close(values);
    return values != NULL;
}
