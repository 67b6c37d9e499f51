/* The CPU back end's table. Its work is done by the time each function returns. */
#include "cpu/backend.h"
#include "cpu/cpu.h"
#include "platform/platform.h"

static bool cpu_open(device *self) {
    snprintf(self->name, sizeof self->name, "CPU");
    self->total_memory = machine_total_memory();
    self->processors = machine_processors();
    return cpu_threads_open();
}

static bool cpu_trim_all(device *self) {
#ifdef CUDAVEC_WITH_CPU_FFT
    cpu_fourier_trim();
#endif
    return cpu_trim(self);
}

static void cpu_shutdown(device *self) {
    cpu_threads_stop();
    cpu_trim_all(self);
}

static bool cpu_sync(device *self) {
    (void)self;
    return true;
}

static bool cpu_free_memory(device *self, int64_t *bytes) {
    (void)self;
    *bytes = machine_free_memory();
    return true;
}

static bool cpu_reaches(device *self, const void *address) {
    (void)self, (void)address;
    return true;
}

static bool cpu_order(device *self, void *stream, bool signal) {
    (void)self, (void)stream, (void)signal;
    return true;
}

static bool cpu_accepts(device *self, const command *order) {
#ifndef CUDAVEC_WITH_CPU_FFT
    if (order->kind == COMMAND_FOURIER)
        return false;
#endif
    if (order->kind == COMMAND_MULTIPLY)
        return !order->multiply->bias && cpu_multiplies(self, order->multiply);
    return order->kind != COMMAND_CONVOLVE && order->kind != COMMAND_ATTEND;
}

static bool command_run(device *self, command *order) {
    switch (order->kind) {
    case COMMAND_ZERO:
    case COMMAND_COPY: cpu_copy(order->move.to, order->move.from, order->move.bytes); return true;
    case COMMAND_MAP: return cpu_maps(order->maps.tasks, order->maps.count);
    case COMMAND_REDUCE: return cpu_reduce(order->reduce);
    case COMMAND_SCAN: return cpu_scan(self, order->scan.work, &order->scan.how);
    case COMMAND_COMPACT:
        return cpu_compact(self, order->compact.work, &order->compact.block, &order->compact.count);
    case COMMAND_TALLY:
        return cpu_tally(self, order->tally.work, order->tally.totals, order->tally.bins);
    case COMMAND_SORT: return cpu_sort(self, order->sort);
    case COMMAND_SELECT: return cpu_select(self, order->select);
    case COMMAND_SEARCH: return cpu_search(self, order->search);
    case COMMAND_STENCIL: return cpu_stencil(self, order->stencil);
    case COMMAND_MULTIPLY: return cpu_multiply(self, order->multiply);
    case COMMAND_FACTORISE: return cpu_factorise(self, order->factorise);
    case COMMAND_SMALL_EIGEN: return cpu_small_eigen(self, order->small_eigen);
    case COMMAND_SMALL_SOLVE: cpu_small_solve(order->small_solve); return true;
#ifdef CUDAVEC_WITH_CPU_FFT
    case COMMAND_FOURIER: return cpu_fourier(self, order->fourier);
#endif
    default: return fail(CV_UNSUPPORTED, "the CPU cannot run a %s", command_name(order));
    }
}

static bool cpu_run(device *self, command *order, int64_t *launches) {
    if (!command_run(self, order))
        return false;
    *launches += order->kind == COMMAND_MAP ? order->maps.count : order->kind != COMMAND_COPY;
    return true;
}

const backend cpu_backend = {
    .open = cpu_open,
    .shutdown = cpu_shutdown,
    .sync = cpu_sync,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .trim = cpu_trim_all,
    .free_memory = cpu_free_memory,
    .reaches = cpu_reaches,
    .order = cpu_order,
    .accepts = cpu_accepts,
    .run = cpu_run,
};
