#include "cuda/compile.h"

#include "core/cache.h"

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

enum { HEADER_COUNT = COUNT_OF(embedded) + 1, MOST_OPTIONS = 10 };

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

static bool target_choose(target *chosen, const kernel_source *source, int capability,
                          bool wants_ptx) {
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
    snprintf(chosen->architecture, sizeof chosen->architecture, "-arch=%s_%d",
             chosen->ptx ? "compute" : "sm", best);
    if (!nvrtc_check(nvrtc.nvrtcVersion(&chosen->major, &chosen->minor)))
        return false;
    options_choose(chosen, source);
    return true;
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

/* glibc hands freed memory back to the system, and NVRTC then faults it in again, for a tenth of a
 * draft's time. Once one large block has been freed, glibc keeps up to twice that much. */
static void keep_heap_warm(void) {
    void *volatile block = malloc(16 << 20);
    free(block);
}

static bool compile(text *image, text *ptx, const kernel_source *source, const target *chosen) {
    const char *names[HEADER_COUNT] = {"program.cuh"}, *texts[HEADER_COUNT] = {source->program};
    for (size_t i = 0; i < COUNT_OF(embedded); i++) {
        names[i + 1] = embedded[i].name;
        texts[i + 1] = embedded[i].text;
    }
    keep_heap_warm();
    nvrtcProgram program = NULL;
    if (!nvrtc_check(
            nvrtc.nvrtcCreateProgram(&program, source->text, "kernel", HEADER_COUNT, texts, names)))
        return false;
    log_line("compiling %s with %s", source->name, chosen->architecture);
    const nvrtcResult result =
        nvrtc.nvrtcCompileProgram(program, chosen->option_count, chosen->options);
    const bool done = result == NVRTC_ERROR_COMPILATION
                          ? fail_with_log(program, source)
                          : nvrtc_check(result) && image_take(image, program, chosen->ptx) &&
                                (!ptx || image_take(ptx, program, true));
    nvrtc.nvrtcDestroyProgram(&program);
    return done;
}

static bool target_find(target *chosen, const kernel_source *source, int capability, bool ptx) {
    static const char *const names[] = {NVRTC_FUNCTIONS(DEPENDENCY_SYMBOL)};
    return dependency_bind(DEPENDENCY_NVRTC, &nvrtc, names, COUNT_OF(names)) &&
           target_choose(chosen, source, capability, ptx);
}

/* The limits are for kernels/occupancy.cuh. As options they leave a kernel's source the same on all
 * GPUs, which a pack relies on. */
static bool target_of(target *chosen, const kernel_source *source, const device *gpu) {
    const int64_t capability = gpu->ptx_capability ? gpu->ptx_capability : gpu->capability;
    if (!target_find(chosen, source, (int)capability, gpu->ptx_capability != 0))
        return false;
    snprintf(chosen->threads, sizeof chosen->threads, "-DPROCESSOR_THREADS=%d",
             (int)gpu->processor_threads);
    snprintf(chosen->shared_bytes, sizeof chosen->shared_bytes, "-DPROCESSOR_SHARED_BYTES=%d",
             (int)gpu->processor_shared_bytes);
    option_add(chosen, chosen->threads, !source->contracts);
    option_add(chosen, chosen->shared_bytes, !source->contracts);
    return true;
}

static bool image_make(text *image, text *ptx, const kernel_source *source, const target *chosen) {
    text key = {0}, ptx_key = {0};
    if (key_write(&key, source, chosen) && ptx) {
        text_append(&ptx_key, key.bytes, key.length + 1);
        text_print(&ptx_key, "its PTX");
    }
    cache_folder(); /* which is chosen under the lock */
    lock_pause();
    const bool compiles =
        !call_failed() && !(cache_read(image, &key) && (!ptx || cache_read(ptx, &ptx_key)));
    if (compiles && compile(image, ptx, source, chosen)) {
        cache_write(&key, image);
        if (ptx)
            cache_write(&ptx_key, ptx);
    }
    lock_resume();
    counter_add(CV_COUNTER_COMPILES, compiles);
    free(key.bytes);
    free(ptx_key.bytes);
    return !call_failed();
}

bool cuda_image(text *image, const kernel_source *source, const device *gpu) {
    target chosen;
    return target_of(&chosen, source, gpu) && image_make(image, NULL, source, &chosen);
}

bool cuda_image_is_cached(const kernel_source *source, const device *gpu) {
    target chosen;
    text key = {0}, image = {0};
    const bool found = target_of(&chosen, source, gpu) && key_write(&key, source, &chosen) &&
                       cache_folder()[0] && UNLOCKED(cache_read(&image, &key));
    free(key.bytes);
    free(image.bytes);
    return found;
}

bool cuda_compile(text *image, text *ptx, const kernel_source *source, int capability) {
    target chosen;
    return target_find(&chosen, source, capability, false) &&
           (chosen.ptx ? fail_to_target(capability) : image_make(image, ptx, source, &chosen));
}
