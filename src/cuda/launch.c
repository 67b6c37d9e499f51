/* Finding a kernel by its structure, so that a hit builds no text, and launching it. */
#include "cuda/fused.h"
#include "cuda/modules.h"
#include "cuda/pack.h"
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

enum { LARGE_THREADS = 1 << 16, USUAL_ARGUMENT_WORDS = 512 };
/* As in kernels/task_arguments.cuh. */
enum { MOST_WORDS_BEFORE_SM_70 = 480 };

/* It starts with a 0 byte, which no user's source does. */
typedef struct request_key {
    module_key whole;
    struct {
        uint64_t setting_count;
        const char *file;
    } head;
    uint8_t fused[FUSED_KEY_BYTES];
} request_key;

static void key_write(request_key *key, const kernel_request *request) {
    const task *work = request->fused ? request->fused->work : NULL;
    key_piece *piece = key->whole.pieces;
    key->head.setting_count = request->setting_count << 8;
    key->head.file = request->file;
    *piece++ = (key_piece){&key->head, sizeof key->head};
    *piece++ = (key_piece){request->settings, request->setting_count * sizeof(setting)};
    if (work) {
        *piece++ = (key_piece){key->fused, fused_key(key->fused, request->fused)};
        *piece++ = (key_piece){work->terms, (size_t)work->term_count * sizeof(term)};
    }
    if (work && work->user)
        *piece++ = (key_piece){work->user->text, strlen(work->user->text)};
    key->whole.count = (int)(piece - key->whole.pieces);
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

static const char *request_name(const kernel_request *request) {
    return request->fused && request->fused->work->user ? "the expression" : request->file;
}

/* The caller frees both texts. */
static kernel_source request_source(text *source, text *program, const kernel_request *request) {
    source_write(source, request, request->file);
    if (request->fused)
        fused_program(program, request->fused);
    return (kernel_source){request_name(request), source->bytes,
                           request->fused ? program->bytes : "", false, false};
}

/* ---- For a pack ---- */

/* Their keys, since a run meets the same kernels again and again. */
static table collected;

void cuda_collected_forget(void) { table_clear(&collected, NULL); }

static bool form_collect(const kernel_request *request) {
    request_key key;
    key_write(&key, request);
    if (table_find(&collected, key.whole.pieces, key.whole.count))
        return true;
    text source = {0}, program = {0};
    const kernel_source whole = request_source(&source, &program, request);
    const bool added = !call_failed() && collection_add(&whole) &&
                       table_add(&collected, key.whole.pieces, key.whole.count, 0);
    free(source.bytes);
    free(program.bytes);
    return added;
}

static bool request_collect(const kernel_request *request) {
    const unsigned forms = collection_forms();
    if (request->form)
        return !(forms & request->form) || form_collect(request);
    general_request general;
    request_generalise(&general, request);
    return (!(forms & FORM_TUNED) || form_collect(request)) &&
           (!(forms & FORM_GENERAL) || form_collect(&general.request));
}

/* ---- Finding ---- */

/* A pack takes no drafts, so neither does a run that collects for one. */
static bool drafts_allowed(void) {
    char value[PATH_BYTES];
    return !collection_forms() &&
           (!environment_read(value, "CUDAVEC_DRAFTS") || strcmp(value, "0") != 0);
}

static module *request_load(device *gpu, const module_key *key, const kernel_request *request,
                            const kernel_draft *quick) {
    if (module_is_absent(gpu, key)) {
        fail_without_image(request_name(request), (int)gpu->capability);
        return NULL;
    }
    text source = {0}, draft = {0}, program = {0};
    kernel_source whole = request_source(&source, &program, request);
    if (quick && !call_failed() && drafts_allowed() && image_needs_compile(&whole, gpu)) {
        source_write(&draft, request, quick->file);
        whole = (kernel_source){quick->file, draft.bytes, whole.program, .draft = true};
    }
    module *loaded = call_failed() ? NULL : module_load(gpu, key, &whole, request->entry);
    free(source.bytes);
    free(draft.bytes);
    free(program.bytes);
    return loaded;
}

static module_entry *request_entry(device *gpu, const kernel_request *request,
                                   const kernel_draft *draft, const launch *how) {
    request_key key;
    key_write(&key, request);
    module *loaded = module_find(gpu, &key.whole);
    if (!loaded)
        loaded = request_load(gpu, &key.whole, request, draft);
    module_entry *entry = loaded ? module_entry_find(loaded, request->entry) : NULL;
    if (!entry || !entry->draft ||
        (draft && (how->manner.is_loaded || draft->blocks * how->threads <= LARGE_THREADS)))
        return entry;
    if (draft && !entry->ran_large) {
        entry->ran_large = true;
        return entry;
    }
    loaded = request_load(gpu, &key.whole, request, NULL);
    return loaded ? module_entry_find(loaded, request->entry) : NULL;
}

/* ---- Launching ---- */

static bool entry_launch(device *gpu, module_entry *entry, cudaLaunchConfig_t config,
                         void **arguments, bool starts_early, int cluster) {
    const size_t shared_bytes = config.dynamicSmemBytes;
    if (shared_bytes > entry->shared_limit) {
        if (!cuda_check(cudart.cudaFuncSetAttribute(entry->kernel,
                                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                    (int)shared_bytes),
                        "asking for shared memory"))
            return false;
        entry->shared_limit = shared_bytes;
    }
    const dim3 grid = config.gridDim, block = config.blockDim;
    if (log_enabled())
        log_line("launching %s on %s: %u blocks of %u threads", entry->name, gpu->label,
                 grid.x * grid.y * grid.z, block.x * block.y * block.z);
    cudaLaunchAttribute attributes[2];
    config.attrs = attributes;
    if (starts_early)
        attributes[config.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                  .val.programmaticStreamSerializationAllowed = 1};
    if (cluster)
        attributes[config.numAttrs++] = (cudaLaunchAttribute){
            .id = cudaLaunchAttributeClusterDimension, .val.clusterDim = {(unsigned)cluster, 1, 1}};
    cudaKernel_t kernel = entry->kernel;
    /* A launch waits when the device's queue is full. */
    cudaError_t result = cudaSuccess;
    CALL_WITH_ROOM(result, gpu, cudart.cudaLaunchKernelExC(&config, kernel, arguments));
    /* A small GPU, or a slice of one, may lack the multiprocessors for a cluster. */
    if (cluster &&
        (result == cudaErrorInvalidClusterSize || result == cudaErrorLaunchOutOfResources))
        gpu->has_clusters = false;
    if (!cuda_check(result, "launching a kernel"))
        return false;
    cuda_count_launch();
    return true;
}

/* The kernel takes the address of its task's arguments. */
static bool launch_by_reference(device *gpu, module_entry *entry, cudaLaunchConfig_t config,
                                const uint64_t *words, int64_t bytes, const void *own) {
    void *block = cuda_allocate(gpu, bytes);
    if (!block)
        return fail(CV_OUT_OF_MEMORY, "out of memory on %s", gpu->label);
    void *arguments[] = {(void *)&block, (void *)own};
    const bool queued = cuda_copy(gpu, block, words, bytes, false) &&
                        entry_launch(gpu, entry, config, arguments, false, 0);
    cuda_release(gpu, block, bytes);
    return queued;
}

static bool request_launch(device *gpu, const kernel_request *kernel, const launch *how,
                           const kernel_draft *draft) {
    module_entry *entry = request_entry(gpu, kernel, draft, how);
    if (!entry)
        return false;
    /* In a pack's code for an older GPU, await_earlier_work() does not wait, nor are there
     * clusters. */
    const bool can_await = entry->architecture >= 90;
    if (how->cluster && !can_await)
        return fail(CV_MISSING_LIBRARY, "the pack has %s only for older GPUs", kernel->file);
    const int64_t word_count = kernel->fused ? fused_argument_words(kernel->fused) : 0;
    uint64_t usual[USUAL_ARGUMENT_WORDS];
    uint64_t *words =
        word_count <= USUAL_ARGUMENT_WORDS ? usual : call_scratch(word_count, sizeof *words);
    if (!words || how->manner.only_loads)
        return words != NULL;
    const int64_t written = kernel->fused ? fused_arguments(words, kernel->fused) : 0;
    void *arguments[] = {words, (void *)how->arguments};
    const int64_t blocks = draft && entry->draft ? draft->blocks : how->blocks;
    const cudaLaunchConfig_t config = {{(unsigned)blocks, 1, 1},
                                       {(unsigned)how->threads, 1, 1},
                                       how->shared_bytes,
                                       how->manner.stream};
    if (written > MOST_WORDS_BEFORE_SM_70 && entry->architecture < 70)
        return launch_by_reference(gpu, entry, config, words, 8 * written, how->arguments);
    return entry_launch(gpu, entry, config, arguments + !kernel->fused, kernel->fused && can_await,
                        how->cluster);
}

bool cuda_launch_drafted(device *gpu, const kernel_request *kernel, const launch *how,
                         const kernel_draft *draft) {
    if (how->blocks > INT32_MAX || kernel->setting_count > MAX_SETTINGS)
        return fail(CV_UNSUPPORTED, "the work is too large for one launch of %s", kernel->entry);
    if (collection_forms() && !request_collect(kernel))
        return false;
    if (!cuda_is_real(gpu))
        return true;
    if (cuda_enter(gpu) && request_launch(gpu, kernel, how, draft))
        return true;
    if (kernel->form || call_status() != CV_MISSING_LIBRARY)
        return false;
    call_recover();
    general_request general;
    request_generalise(&general, kernel);
    return request_launch(gpu, &general.request, how, NULL);
}

bool cuda_launch(device *gpu, const kernel_request *kernel, const launch *how) {
    return cuda_launch_drafted(gpu, kernel, how, NULL);
}

bool cuda_launch_source(device *gpu, const char *source, const char *name, dim3 grid, dim3 block,
                        size_t shared_bytes, void **arguments) {
    const kernel_source whole = {"the kernel", source, "", .contracts = true};
    if (!cuda_enter(gpu) || (collection_forms() && !collection_add(&whole)))
        return false;
    const module_key key = {1, {{source, strlen(source)}}};
    module *loaded = module_find(gpu, &key);
    if (!loaded)
        loaded = module_load(gpu, &key, &whole, name);
    module_entry *entry = loaded ? module_entry_find(loaded, name) : NULL;
    return entry && entry_launch(gpu, entry, (cudaLaunchConfig_t){grid, block, shared_bytes},
                                 arguments, false, 0);
}
