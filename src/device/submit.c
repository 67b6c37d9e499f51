/* Giving a device its work. */
#include "device/device.h"

#ifdef CUDAVEC_WITH_CUDA
#include "cuda/backend.h"
#endif

/* ---- Order on the CPU, where a command runs on its caller's thread while others go on ---- */

typedef struct flight {
    struct flight *next;
    const command *order;
} flight;

static flight *flights;
/* A command that makes room for another touches none of that one's memory, and must not wait. */
static _Thread_local bool in_flight;

typedef struct comparison {
    const command *other;
    memory_span own;
    bool clashes;
} comparison;

static void compare_pair(void *context, memory_span other) {
    comparison *self = context;
    const uintptr_t mine = (uintptr_t)self->own.first, theirs = (uintptr_t)other.first;
    self->clashes |= (self->own.written || other.written) && mine < theirs + (size_t)other.bytes &&
                     theirs < mine + (size_t)self->own.bytes;
}

static void compare_with_other(void *context, memory_span own) {
    comparison *self = context;
    self->own = own;
    command_visit_buffers(self->other, compare_pair, self);
}

static bool must_wait(const command *order) {
    comparison found = {0};
    for (const flight *each = flights; each && !found.clashes; each = each->next) {
        found.other = each->order;
        command_visit_buffers(order, compare_with_other, &found);
    }
    return found.clashes;
}

static bool run_in_order(device *cpu, command *order, int64_t *launches) {
    if (in_flight)
        return cpu->backend->run(cpu, order, launches);
    while (must_wait(order))
        lock_wait();
    flight own = {flights, order};
    flights = &own;
    in_flight = true;
    const bool done = cpu->backend->run(cpu, order, launches);
    in_flight = false;
    flight **link = &flights;
    while (*link != &own)
        link = &(*link)->next;
    *link = own.next;
    lock_announce();
    return done;
}

/* ---- Counters and the log ---- */

static int64_t elements_written(const task *work) {
    int64_t bytes = 0;
    for (int i = 0; i < work->output_count && work->mode != WRITE_SOME_ROWS; i++)
        if (work->outputs[i].data && !work->outputs[i].per_row)
            bytes += dtype_size(work->outputs[i].dtype);
    return bytes * task_size(work);
}

static int64_t bytes_written(const command *order) {
    if (order->kind == COMMAND_ZERO || order->kind == COMMAND_COPY)
        return order->move.bytes;
    int64_t bytes = order->kind == COMMAND_REDUCE ? elements_written(order->reduce) : 0;
    for (int i = 0; order->kind == COMMAND_MAP && i < order->maps.count; i++)
        bytes += elements_written(order->maps.tasks[i]);
    return bytes;
}

static void buffer_add(void *context, memory_span touched) {
    ((int64_t *)context)[touched.written] += touched.bytes;
}

static void command_log(const device *where, const command *order) {
    int64_t bytes[2] = {0, 0};
    command_visit_buffers(order, buffer_add, bytes);
    log_line("%s on %s: reads within %lld bytes and writes within %lld", command_name(order),
             where->label, (long long)bytes[0], (long long)bytes[1]);
}

void tallies_add(tallies *sum, const command *order) {
    sum->copies += order->kind == COMMAND_COPY;
    sum->bytes_written += bytes_written(order);
}

static void counters_add(int64_t launches, tallies others) {
    counter_add(CV_COUNTER_LAUNCHES, launches);
    counter_add(CV_COUNTER_COPIES, others.copies);
    counter_add(CV_COUNTER_BYTES_WRITTEN, others.bytes_written);
}

bool device_submit(device *where, command *order) {
    if (recording_now())
        return recording_add(recording_now(), where, order);
#ifdef CUDAVEC_WITH_CUDA
    if (!device_is_gpu(where) && !cuda_collect(order))
        return false;
#endif
    if (log_enabled())
        command_log(where, order);
    scratch_mark mark = device_scratch_now();
    int64_t launches = 0;
    const bool done = device_is_gpu(where) ? where->backend->run(where, order, &launches)
                                           : run_in_order(where, order, &launches);
    device_scratch_release(mark);
    tallies others = {0};
    if (done)
        tallies_add(&others, order);
    counters_add(launches, others);
    return done;
}

bool device_replay(device *gpu, const sequence *work, tallies each_run) {
    for (int i = 0; log_enabled() && i < work->count; i++)
        command_log(gpu, work->command_at(work->context, i));
    int64_t launches = 0;
    const bool done = gpu->backend->replay(gpu, work, &launches);
    counters_add(launches, done ? each_run : (tallies){0});
    return done;
}

void device_forget(device *gpu, void *kept) {
    if (kept)
        gpu->backend->forget(gpu, kept);
}

bool device_zero(device *where, void *data, int64_t bytes) {
    return bytes == 0 ||
           device_submit(where, &(command){COMMAND_ZERO, .move = {.to = data, .bytes = bytes}});
}

bool device_copy(device *to, void *target, device *from, const void *source, int64_t bytes) {
    if (bytes == 0)
        return true;
    if (to != from && device_is_gpu(to) && device_is_gpu(from) && !device_sync(to))
        return false;
    return device_submit(device_is_gpu(from) ? from : to,
                         &(command){COMMAND_COPY, .move = {target, source, bytes, to != from}});
}

bool device_read_after_mark(device *gpu, void *target, const void *source, int64_t bytes) {
    return device_submit(gpu,
                         &(command){COMMAND_COPY, .move = {target, source, bytes, true, true}});
}

bool device_kernels_are_packed(void) {
#ifdef CUDAVEC_WITH_CUDA
    return cuda_uses_packs();
#else
    return false;
#endif
}

bool device_accepts(device *where, const command *order) {
    return !call_failed() && where->backend->accepts(where, order);
}

bool device_gives_v(device *where, const factorisation *work) {
    return work->kind == FACTOR_GESVD && where->backend->batches && where->backend->batches(work);
}

bool device_sync(device *where) { return where->backend->sync(where); }

bool device_mark(device *gpu) { return gpu->backend->mark(gpu); }

static bool seconds_check(double seconds) {
    return seconds >= 0 || fail(CV_INVALID_ARGUMENT, "seconds must be 0 or more, not %g", seconds);
}

bool device_wait(device *where, double seconds, bool *idle) {
    *idle = true;
    return seconds_check(seconds) &&
           (!device_is_gpu(where) || where->backend->wait(where, seconds, idle));
}

bool device_wait_for_mark(device *gpu, double seconds, bool *reached) {
    return seconds_check(seconds) && gpu->backend->wait_for_mark(gpu, seconds, reached);
}

bool device_prepare(device *where, const command *const *orders, int count,
                    int64_t *scratch_bytes) {
    return !device_is_gpu(where) || where->backend->prepare(where, orders, count, scratch_bytes);
}

bool device_trim(device *where) { return where->backend->trim(where); }

bool device_free_memory(device *where, int64_t *bytes) {
    return where->backend->free_memory(where, bytes);
}

bool device_reaches(device *where, const void *address) {
    return where->backend->reaches(where, address);
}

bool device_order(device *where, void *stream, bool signal) {
    return where->backend->order(where, stream, signal);
}

bool device_user_signature(device *gpu, const user_kernel *kernel, user_signature *signature) {
    /* The device is asked now, even while a function is recorded. */
    recording *recorded = recording_switch(NULL);
    scratch_mark mark = device_scratch_now();
    const bool found = gpu->backend->user_signature(gpu, kernel, signature);
    device_scratch_release(mark);
    recording_switch(recorded);
    return found;
}
