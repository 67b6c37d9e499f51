/* Launching kernels, or in a survey only getting them ready. */
#include "cuda/fused.h"
#include "cuda/graph.h"
#include "cuda/pack.h"
#include "cuda/requests.h"
#include "cuda/survey.h"

#include <string.h>

enum { USUAL_ARGUMENT_WORDS = 512 };
/* As in kernels/task_arguments.cuh. */
enum { MOST_WORDS_BEFORE_SM_70 = 480 };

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
    if (entry->stage == DRAFT_AWAITS)
        graph_note_draft(entry->builds_seen);
    /* A launch waits when the device's queue is full. */
    cudaError_t result = cudaSuccess;
    CALL_WITH_ROOM(result, gpu, graph_launch(&config, kernel, arguments));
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
    void *block = graph_goes_without() ? cuda_allocate(gpu, bytes) : NULL;
    if (!block)
        return fail(CV_OUT_OF_MEMORY, "out of memory on %s", gpu->label);
    void *arguments[] = {(void *)&block, (void *)own};
    const bool queued = cuda_copy(gpu, block, words, bytes, false) &&
                        entry_launch(gpu, entry, config, arguments, false, 0);
    cuda_release(gpu, block, bytes);
    return queued;
}

/* ---- Launches that repeat ---- */

typedef struct repeat {
    uint64_t number;
    const device *gpu;
    module_entry *entry;
    int64_t blocks, argument;
    int threads, lanes;
} repeat;

static repeat repeats[64];

void cuda_launches_forget(void) { memset(repeats, 0, sizeof repeats); }

static bool are_aligned(const operand *operands, int count) {
    uint64_t bits = 0;
    for (const operand *x = operands; x < operands + count; x++)
        bits |= x->data ? (uintptr_t)x->data : (uint64_t)x->start;
    return bits % 16 == 0;
}

/* Alignment is all that a numbered task's choices could differ by. */
static repeat *repeat_place(const task *work) {
    return work->number && are_aligned(work->inputs, work->input_count) &&
                   are_aligned(work->outputs, work->output_count) && !collection_forms()
               ? &repeats[work->number % COUNT_OF(repeats)]
               : NULL;
}

static void repeat_note(const device *gpu, module_entry *entry, const fused *plan,
                        const launch *how) {
    repeat *place = repeat_place(plan->work);
    if (place && !plan->wide && fused_argument_words(plan) <= MOST_WORDS_BEFORE_SM_70)
        *place = (repeat){
            plan->work->number, gpu,        entry, how->blocks, *(const int64_t *)how->arguments,
            how->threads,       plan->lanes};
}

bool cuda_launch_again(bool *queued, device *gpu, const task *work, void *stream) {
    const repeat *place = repeat_place(work);
    if (!place || place->number != work->number || place->gpu != gpu)
        return false;
    repeat last = *place;
    fused plan;
    plan.work = work;
    plan.lanes = last.lanes;
    plan.wide = false;
    uint64_t words[MOST_WORDS_BEFORE_SM_70];
    fused_arguments(words, &plan);
    const cudaLaunchConfig_t config = {
        {(unsigned)last.blocks, 1, 1}, {(unsigned)last.threads, 1, 1}, 0, stream};
    *queued =
        cuda_enter(gpu) && entry_launch(gpu, last.entry, config, (void *[]){words, &last.argument},
                                        last.entry->architecture >= 90, 0);
    return true;
}

/* ---- Requests ---- */

static bool request_launch(device *gpu, const kernel_request *kernel, const launch *how,
                           const kernel_draft *draft) {
    module_entry *entry = request_entry(survey_subject(gpu), kernel, draft, cuda_is_real(gpu));
    if (!entry)
        return false;
    if (draft && entry->stage != NO_DRAFT)
        how = &draft->how;
    /* In a pack's code for an older GPU, await_earlier_work() does not wait, nor are there
     * clusters. */
    const bool can_await = entry->architecture >= 90;
    if (how->cluster && !can_await)
        return fail(CV_MISSING_LIBRARY, "the pack has %s only for older GPUs", kernel->file);
    const int64_t word_count = kernel->fused ? fused_argument_words(kernel->fused) : 0;
    uint64_t usual[USUAL_ARGUMENT_WORDS];
    uint64_t *words =
        word_count <= USUAL_ARGUMENT_WORDS ? usual : call_scratch(word_count, sizeof *words);
    if (!words || !cuda_is_real(gpu))
        return words != NULL;
    if (how->repeats)
        repeat_note(gpu, entry, kernel->fused, how);
    const int64_t written = kernel->fused ? fused_arguments(words, kernel->fused) : 0;
    void *arguments[] = {words, (void *)how->arguments};
    const cudaLaunchConfig_t config = {{(unsigned)how->blocks, 1, 1},
                                       {(unsigned)how->threads, 1, 1},
                                       how->shared_bytes,
                                       how->stream};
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
    if (gpu == cuda_imagined_gpu())
        return true;
    if (survey_only_starts(gpu))
        return survey_note(gpu, request_start(survey_subject(gpu), kernel, draft));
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
    if (survey_only_starts(gpu))
        return survey_note(gpu, source_start(survey_subject(gpu), source));
    module_entry *entry = cuda_enter(gpu) ? source_entry(survey_subject(gpu), source, name) : NULL;
    return entry &&
           IF_REAL(gpu, entry_launch(gpu, entry, (cudaLaunchConfig_t){grid, block, shared_bytes},
                                     arguments, false, 0));
}
