/* Learning which kernels some work takes, with no GPU: the CUDA back end plans it as ever, for a
 * device that has no memory and runs nothing. */
#include "cuda/pack.h"

#include <string.h>

/* Every block of that device. The host's code only passes its address on. */
static _Alignas(256) char nowhere[1];
static device stage;

static void *stage_allocate(device *self, int64_t bytes) {
    (void)self, (void)bytes;
    return nowhere;
}

static void stage_release(device *self, void *block, int64_t bytes) {
    (void)self, (void)block, (void)bytes;
}

static bool stage_zero(device *self, void *data, int64_t bytes) {
    (void)self, (void)data, (void)bytes;
    return true;
}

/* What a plan reads back from its scratch memory is 0. */
static bool stage_copy(device *self, void *to, const void *from, int64_t bytes, bool host) {
    (void)self;
    if (host && from == nowhere)
        memset(to, 0, (size_t)bytes);
    return true;
}

static bool stage_sync(device *self) {
    (void)self;
    return true;
}

static cudaError_t stage_attribute(const void *kernel, enum cudaFuncAttribute which, int value) {
    (void)kernel, (void)which, (void)value;
    return cudaSuccess;
}

static cudaError_t stage_launch(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments) {
    (void)config, (void)kernel, (void)arguments;
    return cudaSuccess;
}

/* From stage_open() to stage_close() launches go nowhere. The library's lock is held throughout. */
static cudart_functions real;
static int depth;

static device *stage_open(void) {
    static backend functions;
    if (!stage.backend) {
        functions = cuda_backend;
        functions.allocate = stage_allocate;
        functions.release = stage_release;
        functions.zero = stage_zero;
        functions.copy = stage_copy;
        functions.sync = stage_sync;
        stage = (device){.id = REHEARSAL_GPU,
                         .backend = &functions,
                         .label = "the rehearsal",
                         .processors = 128,
                         .capability = 90,
                         .limit = INT64_MAX};
    }
    if (depth++ == 0)
        real = cudart;
    cudart.cudaFuncSetAttribute = stage_attribute;
    cudart.cudaLaunchKernelExC = stage_launch;
    return &stage;
}

static bool stage_close(bool outcome) {
    if (--depth == 0) {
        cudart.cudaFuncSetAttribute = real.cudaFuncSetAttribute;
        cudart.cudaLaunchKernelExC = real.cudaLaunchKernelExC;
    }
    return outcome;
}

#define REHEARSED(entry, ...) stage_close(cuda_backend.entry(stage_open(), __VA_ARGS__))

bool rehearse_general_map(const task *work) {
    return stage_close(general_map_collect(stage_open(), work));
}

/* A back end may rearrange its task, so the rehearsal gets a copy. */
static task *spare(const task *work) {
    static task copy;
    copy = *work;
    return &copy;
}

static bool rehearse_map(device *cpu, task *work) {
    return REHEARSED(map, spare(work)) && cpu_backend.map(cpu, work);
}

static bool rehearse_reduce(device *cpu, task *work, const reducer *how) {
    return REHEARSED(reduce, spare(work), how) && cpu_backend.reduce(cpu, work, how);
}

static bool rehearse_scan(device *cpu, task *work, const reducer *how) {
    return REHEARSED(scan, spare(work), how) && cpu_backend.scan(cpu, work, how);
}

static bool rehearse_compact(device *cpu, task *work, void **block, int64_t *count) {
    return REHEARSED(compact, spare(work), block, count) &&
           cpu_backend.compact(cpu, work, block, count);
}

static bool rehearse_tally(device *cpu, task *work, void *totals, int64_t bins) {
    return REHEARSED(tally, spare(work), totals, bins) &&
           cpu_backend.tally(cpu, work, totals, bins);
}

static bool rehearse_sort(device *cpu, const sorting *work) {
    return REHEARSED(sort, work) && cpu_backend.sort(cpu, work);
}

static bool rehearse_select(device *cpu, const selection *work) {
    return REHEARSED(select, work) && cpu_backend.select(cpu, work);
}

static bool rehearse_search(device *cpu, const searching *work) {
    return REHEARSED(search, work) && cpu_backend.search(cpu, work);
}

static bool rehearse_stencil(device *cpu, const stencil *work) {
    return REHEARSED(stencil, work) && cpu_backend.stencil(cpu, work);
}

static bool rehearse_small_eigen(device *cpu, const small_eigen *work) {
    return REHEARSED(small_eigen, work) && cpu_backend.small_eigen(cpu, work);
}

const backend *cuda_cpu_backend(void) {
    static backend functions;
    if (!collection_forms())
        return &cpu_backend;
    if (functions.open)
        return &functions;
    functions = cpu_backend;
    functions.map = rehearse_map;
    functions.reduce = rehearse_reduce;
    functions.scan = rehearse_scan;
    functions.compact = rehearse_compact;
    functions.tally = rehearse_tally;
    functions.sort = rehearse_sort;
    functions.select = rehearse_select;
    functions.search = rehearse_search;
    functions.stencil = rehearse_stencil;
    functions.small_eigen = rehearse_small_eigen;
    return &functions;
}
