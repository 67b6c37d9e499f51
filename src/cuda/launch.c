/* Finding a kernel by its structure, so that a hit builds no text, and launching it. */
#include "cuda/fused.h"
#include "cuda/modules.h"
#include "cuda/pack.h"
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SETTINGS = 16, LARGE_THREADS = 1 << 16 };

/* It starts with a 0 byte, which no user's source does. */
typedef struct request_key {
    uint64_t setting_count;
    const char *file;
    uint8_t rest[MAX_SETTINGS * sizeof(setting) + FUSED_KEY_BYTES + sizeof(uint64_t)];
} request_key;

static size_t key_write(request_key *key, const kernel_request *request) {
    key->setting_count = request->setting_count << 8;
    key->file = request->file;
    size_t length = request->setting_count * sizeof(setting);
    if (length > 0)
        memcpy(key->rest, request->settings, length);
    if (request->fused)
        length += fused_key(key->rest + length, request->fused);
    while (length % sizeof(uint64_t) != 0)
        key->rest[length++] = 0;
    return offsetof(request_key, rest) + length;
}

/* A user's function is part of the program, and of any length. */
static const void *key_with_user(const request_key *key, size_t *length, const char *function) {
    const size_t extra = strlen(function);
    char *whole = call_scratch((int64_t)(*length + extra + 1), 1);
    if (whole) {
        memcpy(whole, key, *length);
        memcpy(whole + *length, function, extra + 1);
        *length += extra;
    }
    return whole;
}

static void source_write(text *source, const kernel_request *request, const char *file) {
    for (size_t i = 0; i < request->setting_count; i++) {
        const setting *macro = &request->settings[i];
        if (macro->word)
            text_print(source, "#define %s %s\n", macro->name, macro->word);
        else
            text_print(source, "#define %s %lld\n", macro->name, (long long)macro->number);
    }
    text_print(source, "#include \"%s\"\n", file);
}

/* A pack takes no drafts, so neither does a run that collects for one. */
static bool drafts_allowed(const device *gpu) {
    char value[PATH_BYTES];
    return gpu->id != REHEARSAL_GPU && !collection_forms() &&
           (!environment_read(value, "CUDAVEC_DRAFTS") || strcmp(value, "0") != 0);
}

static module *request_load(device *gpu, const void *key, size_t length,
                            const kernel_request *request, const kernel_draft *quick) {
    text source = {0}, draft = {0}, program = {0};
    source_write(&source, request, request->file);
    if (request->fused)
        fused_program(&program, request->fused);
    const char *name =
        request->fused && request->fused->work->user ? "the expression" : request->file;
    kernel_source whole = {name, source.bytes, request->fused ? program.bytes : "", false, false};
    if (quick && !call_failed() && drafts_allowed(gpu) &&
        image_needs_compile(&whole, (int)gpu->capability)) {
        source_write(&draft, request, quick->file);
        whole = (kernel_source){quick->file, draft.bytes, whole.program, .draft = true};
    }
    module *loaded = call_failed() ? NULL : module_load(gpu, key, length, &whole);
    free(source.bytes);
    free(draft.bytes);
    free(program.bytes);
    return loaded;
}

static module_entry *request_entry(device *gpu, const void *key, size_t length,
                                   const kernel_request *request, const kernel_draft *draft,
                                   int threads) {
    module *loaded = module_find(gpu, key, length);
    if (!loaded)
        loaded = request_load(gpu, key, length, request, draft);
    module_entry *entry = loaded ? module_entry_find(loaded, request->entry) : NULL;
    if (!entry || !entry->draft || (draft && draft->blocks * threads <= LARGE_THREADS))
        return entry;
    if (draft && !entry->ran_large) {
        entry->ran_large = true;
        return entry;
    }
    loaded = request_load(gpu, key, length, request, NULL);
    return loaded ? module_entry_find(loaded, request->entry) : NULL;
}

static bool entry_launch(device *gpu, module_entry *entry, dim3 grid, dim3 block,
                         size_t shared_bytes, void **arguments, bool starts_early) {
    if (shared_bytes > entry->shared_limit) {
        if (!cuda_check(cudart.cudaFuncSetAttribute(entry->kernel,
                                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                    (int)shared_bytes),
                        "asking for shared memory"))
            return false;
        entry->shared_limit = shared_bytes;
    }
    if (log_enabled())
        log_line("launching %s on %s: %u blocks of %u threads", entry->name, gpu->label,
                 grid.x * grid.y * grid.z, block.x * block.y * block.z);
    cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                 .val.programmaticStreamSerializationAllowed = 1};
    const cudaLaunchConfig_t config = {grid,        block,  shared_bytes,
                                       gpu->stream, &early, starts_early};
    return cuda_check(cudart.cudaLaunchKernelExC(&config, entry->kernel, arguments),
                      "launching a kernel");
}

bool cuda_launch_drafted(device *gpu, const kernel_request *kernel, const launch *how,
                         const kernel_draft *draft) {
    if (how->blocks > INT32_MAX || kernel->setting_count > MAX_SETTINGS)
        return fail(CV_UNSUPPORTED, "the work is too large for one launch of %s", kernel->entry);
    if (!cuda_enter(gpu))
        return false;
    /* Static, as both are large; the library's lock guards them. */
    static request_key structure;
    static uint64_t task_words[FUSED_ARGUMENT_WORDS];
    size_t length = key_write(&structure, kernel);
    const user_function *user = kernel->fused ? kernel->fused->work->user : NULL;
    const void *key = user ? key_with_user(&structure, &length, user->text) : &structure;
    module_entry *entry = key ? request_entry(gpu, key, length, kernel, draft, how->threads) : NULL;
    if (!entry)
        return false;
    if (kernel->fused)
        fused_arguments(task_words, kernel->fused);
    void *arguments[] = {task_words, (void *)how->arguments};
    const int64_t blocks = draft && entry->draft ? draft->blocks : how->blocks;
    return entry_launch(gpu, entry, (dim3){(unsigned)blocks, 1, 1},
                        (dim3){(unsigned)how->threads, 1, 1}, how->shared_bytes,
                        arguments + !kernel->fused, kernel->fused && entry->can_await);
}

bool cuda_launch(device *gpu, const kernel_request *kernel, const launch *how) {
    return cuda_launch_drafted(gpu, kernel, how, NULL);
}

static module_entry *source_entry(device *gpu, const char *source, const char *name) {
    if (!cuda_enter(gpu))
        return NULL;
    const size_t length = strlen(source);
    module *loaded = module_find(gpu, source, length);
    if (!loaded)
        loaded = module_load(gpu, source, length,
                             &(kernel_source){"the kernel", source, "", .contracts = true});
    return loaded ? module_entry_find(loaded, name) : NULL;
}

bool cuda_launch_source(device *gpu, const char *source, const char *name, dim3 grid, dim3 block,
                        size_t shared_bytes, void **arguments) {
    module_entry *entry = source_entry(gpu, source, name);
    return entry && entry_launch(gpu, entry, grid, block, shared_bytes, arguments, false);
}
