/* The CPU back end's table. Its work is done by the time each function returns. */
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

static void cpu_forked(device *self) {
    (void)self;
    cpu_threads_forked();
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

const backend cpu_backend = {
    .open = cpu_open,
    .shutdown = cpu_shutdown,
    .forked = cpu_forked,
    .sync = cpu_sync,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .trim = cpu_trim_all,
    .free_memory = cpu_free_memory,
    .zero = cpu_zero,
    .copy = cpu_copy,
    .reaches = cpu_reaches,
    .order = cpu_order,
    .map = cpu_map,
    .reduce = cpu_reduce,
    .compact = cpu_compact,
    .scan = cpu_scan,
    .tally = cpu_tally,
    .sort = cpu_sort,
    .select = cpu_select,
    .search = cpu_search,
    .stencil = cpu_stencil,
    .multiplies = cpu_multiplies,
    .multiply = cpu_multiply,
    .factorise = cpu_factorise,
    .small_eigen = cpu_small_eigen,
#ifdef CUDAVEC_WITH_CPU_FFT
    .fourier = cpu_fourier,
#endif
};
