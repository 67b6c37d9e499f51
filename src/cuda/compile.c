#include "cuda/compile.h"

#include "core/cache.h"
#include "platform/thread.h"

#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)  \
    X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcDestroyProgram)                            \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog)                                                \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
/* clang-format on */

static struct { NVRTC_FUNCTIONS(DEPENDENCY_POINTER) } nvrtc;

static const struct {
    const char *name, *text;
} embedded[] = {
#include "kernels.inc"
};

enum { HEADER_COUNT = COUNT_OF(embedded) + 1, MOST_OPTIONS = 10, STACK_BYTES = 32 << 20 };

/* Machine code, or PTX for a GPU that the compiler does not know. */
typedef struct target {
    bool ptx;
    char architecture[32], threads[64], shared_bytes[64];
    int major, minor; /* NVRTC's */
    int option_count;
    const char *options[MOST_OPTIONS];
} target;

static bool nvrtc_check(nvrtcResult result) {
    return result == NVRTC_SUCCESS ||
           fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? CV_OUT_OF_MEMORY : CV_COMPILE_ERROR,
                "NVRTC failed: %s", nvrtc.nvrtcGetErrorString(result));
}

static bool fail_to_target(int capability) {
    const bool is_dropped = capability >= toolkit_oldest_capability(OLDER_CUDA) &&
                            capability < toolkit_oldest_capability(dependency_cuda_major());
    fail(CV_UNSUPPORTED, "NVRTC cannot compile for compute capability %d.%d%s", capability / 10,
         capability % 10, is_dropped ? "; use CUDA 12's, with CUDAVEC_CUDA_VERSION=12" : "");
    return false;
}

static void option_add(target *chosen, const char *option, bool wanted) {
    if (wanted)
        chosen->options[chosen->option_count++] = option;
}

static void options_choose(target *chosen, const kernel_source *source) {
    const bool is_before_12_9 = chosen->major == OLDER_CUDA && chosen->minor < 9;
    option_add(chosen, chosen->architecture, true);
    option_add(chosen, "-std=c++17", true);
    option_add(chosen, "-default-device", true);
    option_add(chosen, "-no-source-include", true);
    /* NVRTC's own cache would repeat ours. */
    option_add(chosen, "-no-cache", !is_before_12_9);
    option_add(chosen, "-fmad=false", !source->contracts);
    /* It leaves out textures and the device's runtime, which take a while to declare. */
    option_add(chosen, "-minimal", !source->contracts);
    option_add(chosen, "-Ofc=mid", source->draft && !is_before_12_9);
}

static bool target_choose(target *chosen, const build *wanted, int capability, bool wants_ptx) {
    int count = 0, best = 0;
    int *known = nvrtc_check(nvrtc.nvrtcGetNumSupportedArchs(&count))
                     ? call_scratch(count, sizeof *known)
                     : NULL;
    if (!known || !nvrtc_check(nvrtc.nvrtcGetSupportedArchs(known)))
        return false;
    for (int i = 0; i < count; i++)
        if (known[i] <= capability && known[i] > best)
            best = known[i];
    if (best < toolkit_oldest_capability(OLDER_CUDA))
        return fail_to_target(capability);
    *chosen = (target){.ptx = wants_ptx || best != capability};
    /* sm_90's matrix instructions are its own, so a pack, whose PTX serves later GPUs, has none. */
    const bool is_specific = best == 90 && !chosen->ptx && wanted->gpu;
    snprintf(chosen->architecture, sizeof chosen->architecture, "-arch=%s_%d%s",
             chosen->ptx ? "compute" : "sm", best, is_specific ? "a" : "");
    if (!nvrtc_check(nvrtc.nvrtcVersion(&chosen->major, &chosen->minor)))
        return false;
    options_choose(chosen, &wanted->source);
    return true;
}

bool sources_equal(const kernel_source *a, const kernel_source *b) {
    return a->contracts == b->contracts && strcmp(a->text, b->text) == 0 &&
           strcmp(a->program, b->program) == 0;
}

uint64_t cuda_kernels_hash(void) {
    static uint64_t hash;
    if (!hash) {
        hash = HASH_START;
        for (size_t i = 0; i < COUNT_OF(embedded); i++)
            hash = hash_bytes(hash, embedded[i].text, strlen(embedded[i].text) + 1);
    }
    return hash;
}

static bool key_write(text *key, const kernel_source *source, const target *chosen) {
    text_print(key, "NVRTC %d.%d, kernels %016llx,", chosen->major, chosen->minor,
               (unsigned long long)cuda_kernels_hash());
    for (int i = 0; i < chosen->option_count; i++)
        text_print(key, " %s", chosen->options[i]);
    text_print(key, "\n%s%c%s", source->program, '\0', source->text);
    return !call_failed();
}

static bool fail_with_log(nvrtcProgram program, const kernel_source *source) {
    size_t size = 0;
    char *log = nvrtc_check(nvrtc.nvrtcGetProgramLogSize(program, &size))
                    ? call_scratch((int64_t)size + 1, 1)
                    : NULL;
    return log && nvrtc_check(nvrtc.nvrtcGetProgramLog(program, log)) &&
           fail(CV_COMPILE_ERROR, "%s does not compile:\n%.*s", source->name, (int)size, log);
}

static bool image_take(text *image, nvrtcProgram program, bool ptx) {
    size_t size = 0;
    if (!nvrtc_check((ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &size)))
        return false;
    free(image->bytes);
    *image = (text){host_allocate(size), size, size};
    return image->bytes &&
           nvrtc_check((ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, image->bytes));
}

/* ---- Exit, which would destroy NVRTC's objects under any call of it. The thread that exits may
 * hold the library's lock, so this has its own. ---- */

static mutex exit_lock = MUTEX_INITIALIZER;
static condition user_left = CONDITION_INITIALIZER;
static int users; /* the threads that are using NVRTC */
static _Thread_local bool is_user, is_exiting;
static bool process_exits;

/* This thread is a user itself if a signal's handler has called exit(). */
static void before_exit(void) {
    mutex_lock(&exit_lock);
    process_exits = is_exiting = true;
    while (users > is_user)
        condition_wait(&user_left, &exit_lock);
    mutex_unlock(&exit_lock);
}

void builds_guard_exit(void) { exit_handler_set(before_exit); }

/* The host's own exit handlers may still need kernels. */
static bool compile_begin(void) {
    mutex_lock(&exit_lock);
    is_user = !process_exits || is_exiting;
    users += is_user;
    mutex_unlock(&exit_lock);
    return is_user || fail(CV_COMPILE_ERROR, "the process is exiting");
}

static void users_add(int change) {
    mutex_lock(&exit_lock);
    users += change;
    mutex_unlock(&exit_lock);
    condition_wake_all(&user_left);
}

static void compile_end(void) {
    users_add(-1);
    is_user = false;
}

/* ---- Compiling ---- */

/* glibc hands freed memory back to the system, and NVRTC then faults it in again, for a tenth of a
 * draft's time. Once one large block has been freed, glibc keeps up to twice that much. */
static void keep_heap_warm(void) {
    void *volatile block = malloc(16 << 20);
    free(block);
}

typedef struct compilation {
    nvrtcProgram program;
    const target *chosen;
    nvrtcResult result;
} compilation;

static void compilation_run(void *argument) {
    compilation *self = argument;
    self->result =
        nvrtc.nvrtcCompileProgram(self->program, self->chosen->option_count, self->chosen->options);
    users_add(-1);
}

/* On a thread that takes no signals, so that no handler of the host's runs inside NVRTC. */
static nvrtcResult program_compile(nvrtcProgram program, const target *chosen) {
    compilation work = {program, chosen};
    thread helper = {.run = compilation_run, .argument = &work, .stack_bytes = STACK_BYTES};
    keep_heap_warm();
    users_add(1);
    if (thread_start(&helper))
        thread_join(&helper);
    else
        compilation_run(&work);
    return work.result;
}

static bool compile(text *image, text *ptx, const kernel_source *source, const target *chosen) {
    const char *names[HEADER_COUNT] = {"program.cuh"}, *texts[HEADER_COUNT] = {source->program};
    for (size_t i = 0; i < COUNT_OF(embedded); i++) {
        names[i + 1] = embedded[i].name;
        texts[i + 1] = embedded[i].text;
    }
    nvrtcProgram program = NULL;
    if (!nvrtc_check(
            nvrtc.nvrtcCreateProgram(&program, source->text, "kernel", HEADER_COUNT, texts, names)))
        return false;
    log_line("compiling %s with %s", source->name, chosen->architecture);
    const nvrtcResult result = program_compile(program, chosen);
    const bool done = result == NVRTC_ERROR_COMPILATION
                          ? fail_with_log(program, source)
                          : nvrtc_check(result) && image_take(image, program, chosen->ptx) &&
                                (!ptx || image_take(ptx, program, true));
    nvrtc.nvrtcDestroyProgram(&program);
    return done;
}

/* ---- The cache ---- */

/* A GPU's limits are for kernels/occupancy.cuh. As options they leave a kernel's source the same on
 * all GPUs, which a pack relies on. */
static bool target_find(target *chosen, const build *wanted) {
    static const char *const names[] = {NVRTC_FUNCTIONS(DEPENDENCY_SYMBOL)};
    const device *gpu = wanted->gpu;
    const bool as_ptx = gpu && gpu->ptx_capability;
    const int capability = !gpu     ? wanted->capability
                           : as_ptx ? (int)gpu->ptx_capability
                                    : (int)gpu->capability;
    if (!dependency_bind(DEPENDENCY_NVRTC, &nvrtc, names, COUNT_OF(names)) || !compile_begin())
        return false;
    const bool found = target_choose(chosen, wanted, capability, as_ptx);
    compile_end();
    if (!found)
        return false;
    if (!gpu)
        return !chosen->ptx || fail_to_target(capability);
    snprintf(chosen->threads, sizeof chosen->threads, "-DPROCESSOR_THREADS=%d",
             (int)gpu->processor_threads);
    snprintf(chosen->shared_bytes, sizeof chosen->shared_bytes, "-DPROCESSOR_SHARED_BYTES=%d",
             (int)gpu->processor_shared_bytes);
    option_add(chosen, chosen->threads, !wanted->source.contracts);
    option_add(chosen, chosen->shared_bytes, !wanted->source.contracts);
    return true;
}

typedef struct cache_keys {
    text image, ptx;
} cache_keys;

static bool keys_write(cache_keys *keys, target *chosen, const build *wanted) {
    if (target_find(chosen, wanted) && key_write(&keys->image, &wanted->source, chosen) &&
        wanted->with_ptx) {
        text_append(&keys->ptx, keys->image.bytes, keys->image.length + 1);
        text_print(&keys->ptx, "its PTX");
    }
    cache_folder(); /* which is chosen under the lock */
    return !call_failed();
}

static bool cached_read(built *result, const cache_keys *keys) {
    return cache_read(&result->image, &keys->image) &&
           (!keys->ptx.bytes || cache_read(&result->ptx, &keys->ptx));
}

bool build_run(built *result, bool *compiled, const build *wanted) {
    target chosen;
    cache_keys keys = {0};
    if (keys_write(&keys, &chosen, wanted)) {
        builds_guard_exit();
        lock_pause();
        *compiled = !cached_read(result, &keys) && compile_begin();
        text *ptx = wanted->with_ptx ? &result->ptx : NULL;
        if (*compiled && compile(&result->image, ptx, &wanted->source, &chosen)) {
            cache_write(&keys.image, &result->image);
            if (ptx)
                cache_write(&keys.ptx, ptx);
        }
        if (*compiled)
            compile_end();
        lock_resume();
    }
    free(keys.image.bytes);
    free(keys.ptx.bytes);
    return !call_failed();
}

bool build_is_cached(const build *wanted) {
    target chosen;
    cache_keys keys = {0};
    built result = {0};
    const bool found = keys_write(&keys, &chosen, wanted) && UNLOCKED(cached_read(&result, &keys));
    free(keys.image.bytes);
    free(keys.ptx.bytes);
    free(result.image.bytes);
    free(result.ptx.bytes);
    return found;
}
