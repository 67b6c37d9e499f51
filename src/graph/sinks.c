/* Primitives that run at once, and take pending inputs straight into their loads. */
#include "graph/evaluation.h"
#include "graph/watch.h"

typedef struct scan_job {
    reducer how;
    int axis;
} scan_job;

static bool scan_finish(void *context, task *work, device *where) {
    const scan_job *job = context;
    task_group(work, axis_bit(job->axis));
    return device_submit(where, &(command){COMMAND_SCAN, .scan = {work, job->how}});
}

bool array_scan_into(const cv_array *const *outputs, operation op, const cv_array *const *values,
                     int count, int axis) {
    if (call_failed() || array_size(values[0]) == 0)
        return !call_failed();
    scan_job job = {{op, operation_exact_identity(op, values[0]->dtype)}, axis};
    return sink_run(values[0], values, outputs, count, scan_finish, &job);
}

static bool rewrite_finish(void *context, task *work, device *where) {
    task_group(work, *(const uint32_t *)context);
    work->mode = WRITE_SOME_ROWS;
    return device_submit(where, &(command){COMMAND_MAP, .maps = {&work, 1}});
}

bool array_rewrite_rows(const cv_array *target, const cv_array *value, const cv_array *flags,
                        uint32_t axes) {
    return !call_failed() && sink_run(target, (const cv_array *[]){value, flags},
                                      (const cv_array *[]){target, NULL}, 2, rewrite_finish, &axes);
}

static bool compact_finish(void *context, task *work, device *where) {
    cv_array *result = context;
    task_merge(work);
    command order = {COMMAND_COMPACT, .compact = {work}};
    if (!device_submit(where, &order))
        return false;
    result->shape[0] = order.compact.count;
    result->storage->data = order.compact.block;
    result->storage->bytes = order.compact.count * dtype_size(result->dtype);
    return true;
}

cv_array *array_compact(const cv_array *x, const cv_array *mask) {
    const cv_array *values[] = {x, array_cast(mask, CV_BOOL)};
    device *where = NULL;
    if (!operands_agree(NULL, &where, values, 2) || !array_broadcasts_to(mask, x->shape, x->ndim))
        return NULL;
    cv_array *result = array_unfilled(&(int64_t){0}, 1, x->dtype, CV_ROW_MAJOR, where);
    if (!result || array_size(x) == 0)
        return result;
    values[0] = array_operand(x, x->dtype, where);
    watcher_pause(1);
    const bool done = values[0] && sink_run(values[0], values, NULL, 2, compact_finish, result);
    watcher_pause(-1);
    return done && (!watcher_now() || watcher_now()->compacted(x, values[1], result)) ? result
                                                                                      : NULL;
}

static bool tally_finish(void *context, task *work, device *where) {
    const cv_array *totals = context;
    task_merge(work);
    return device_submit(
        where, &(command){COMMAND_TALLY, .tally = {work, array_address(totals), totals->shape[0]}});
}

bool array_tally(const cv_array *totals, const cv_array *bins, const cv_array *weights) {
    if (!totals)
        return false;
    const cv_array *values[] = {array_cast(bins, CV_INT64),
                                weights ? array_operand(weights, CV_FLOAT64, totals->device)
                                        : NULL};
    return !call_failed() &&
           (array_size(bins) == 0 ||
            sink_run(values[0], values, NULL, weights ? 2 : 1, tally_finish, (void *)totals));
}

/* The first result only stands for the function's. */
static bool user_finish(void *context, task *work, device *where) {
    user_function *function = context;
    for (int i = 0; i < function->operand_count; i++)
        function->operands[i] = work->results[i + 1];
    work->user = function;
    work->output_count = 1;
    work->results[0] = (uint16_t)task_append(
        work, (term){TERM_USER, (uint8_t)dtype_class(work->outputs[0].dtype)});
    return task_run(work, where);
}

bool array_fill_by_user(const cv_array *target, const char *source, const cv_array *const *values,
                        int count) {
    const cv_array *results[1 + MAX_USER_OPERANDS] = {weak_bool(false)};
    const cv_array *outputs[1 + MAX_USER_OPERANDS] = {target};
    for (int i = 0; i < count; i++)
        results[i + 1] = values[i];
    user_function function = {.text = source, .operand_count = count};
    return results[0] && sink_run(target, results, outputs, count + 1, user_finish, &function);
}
