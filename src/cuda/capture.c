/* Making and changing a CUDA graph. It is captured on a stream of its own, which orders nothing
 * else, so that other threads' work on the default stream goes on. */
#include "cuda/graph.h"

#include <stdlib.h>
#include <string.h>

typedef struct diversion {
    findings *found;
    graph *into;
    int next_node;
} diversion;

static _Thread_local diversion *current;
static _Thread_local cudaStream_t capturing;
static struct {
    bool taken;
    int bars;
} captures[MAX_GPUS];

/* cudart's own has other names and forms in CUDA 12 and 13. */
static cudaError_t (*capture_info)(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                   unsigned long long *id, cudaGraph_t *graph,
                                   const cudaGraphNode_t **last, const cudaGraphEdgeData **edges,
                                   size_t *last_count);

/* ---- What a command queues ---- */

static cudaError_t node_add(graph *made, cudaLaunchConfig_t config, cudaKernel_t kernel,
                            void **arguments) {
    enum cudaStreamCaptureStatus status;
    const cudaGraphNode_t *last = NULL;
    const cudaGraphEdgeData *edges = NULL;
    size_t count = 0;
    config.stream = capturing;
    cudaError_t result = cudart.cudaLaunchKernelExC(&config, kernel, arguments);
    if (result == cudaSuccess)
        result = capture_info(capturing, &status, NULL, NULL, &last, &edges, &count);
    if (result != cudaSuccess)
        return result;
    if (count != 1 || !LIST_RESERVE(made->nodes, made->node_room, made->node_count + 1))
        return cudaErrorStreamCaptureInvalidated;
    made->nodes[made->node_count++] = (graph_node){last[0], kernel};
    return cudaSuccess;
}

/* Another kernel may want other attributes, which a change cannot give it. */
static cudaError_t node_change(const graph *old, int place, const cudaLaunchConfig_t *config,
                               cudaKernel_t kernel, void **arguments) {
    if (place >= old->node_count || old->nodes[place].kernel != kernel)
        return cudaErrorGraphExecUpdateFailure;
    const struct cudaKernelNodeParams changed = {kernel, config->gridDim, config->blockDim,
                                                 (unsigned)config->dynamicSmemBytes, arguments};
    return cudart.cudaGraphExecKernelNodeSetParams(old->ready, old->nodes[place].handle, &changed);
}

cudaError_t graph_launch(const cudaLaunchConfig_t *config, cudaKernel_t kernel, void **arguments) {
    diversion *self = current;
    if (!self || !self->into)
        return cudart.cudaLaunchKernelExC(config, kernel, arguments);
    return self->into->ready ? node_change(self->into, self->next_node++, config, kernel, arguments)
                             : node_add(self->into, *config, kernel, arguments);
}

static void fit_lower(graph_fit fit) {
    if (current && fit > current->found->fit)
        current->found->fit = fit;
}

cudaStream_t graph_stream(void) {
    fit_lower(FIT_FIXED);
    return capturing;
}

bool graph_is_being_made(void) { return current && current->into; }

bool graph_goes_without(void) {
    fit_lower(FIT_NONE);
    return !graph_is_being_made() || fail(CV_UNSUPPORTED, "a graph cannot hold this work");
}

void graph_note_draft(int64_t builds_seen) {
    if (current)
        current->found->builds_seen = min64(current->found->builds_seen, builds_seen);
}

bool capture_run(findings *found, device *gpu, const sequence *work, int place, graph *into,
                 int first_node) {
    diversion self = {found, into, first_node};
    reserve scratch = {gpu, work->scratch, work->scratch_bytes, .is_all = into != NULL};
    scratch_mark mark = device_scratch_now();
    *found = (findings){FIT_CHANGEABLE, 0, INT64_MAX};
    current = &self;
    device_scratch_from(&scratch);
    const bool done = cuda_run(gpu, work->command_at(work->context, place), &found->launches);
    device_scratch_from(NULL);
    if (device_scratch_now() != mark)
        fit_lower(FIT_NONE);
    current = NULL;
    device_scratch_release(mark);
    return done;
}

/* ---- Captures ---- */

void captures_bar(const device *gpu, bool barred) {
    while (barred && captures[gpu->id].taken)
        lock_wait();
    captures[gpu->id].bars += barred ? 1 : -1;
}

bool captures_are_possible(const device *gpu) {
    return !captures[gpu->id].taken && captures[gpu->id].bars == 0;
}

static void stream_close(const device *gpu) {
    cudart.cudaStreamDestroy(capturing);
    capturing = NULL;
    turn_give(&captures[gpu->id].taken);
}

bool capture_begin(graph *made, device *gpu) {
    *made = (graph){0};
    if (!cuda_enter(gpu) ||
        (!capture_info && !cuda_driver_find((void *)&capture_info, "cuStreamGetCaptureInfo")) ||
        !cuda_check(cudart.cudaStreamCreateWithFlags(&capturing, cudaStreamNonBlocking),
                    "making a stream"))
        return false;
    captures[gpu->id].taken = true;
    if (cuda_check(cudart.cudaStreamBeginCapture(capturing, cudaStreamCaptureModeRelaxed),
                   "making a graph"))
        return true;
    stream_close(gpu);
    return false;
}

bool capture_end(graph *made, device *gpu) {
    cuda_check(cudart.cudaStreamEndCapture(capturing, &made->definition), "making a graph");
    stream_close(gpu);
    cudaGraphExec_t ready = NULL;
    if (!call_failed() &&
        cuda_check(UNLOCKED(cudart.cudaGraphInstantiateWithFlags(&ready, made->definition, 0)),
                   "making a graph"))
        made->ready = ready;
    else
        graph_clear(made);
    return made->ready != NULL;
}

void graph_clear(graph *self) {
    if (self->ready && cuda_usable())
        cudart.cudaGraphExecDestroy(self->ready);
    if (self->definition && cuda_usable())
        cudart.cudaGraphDestroy(self->definition);
    free(self->nodes);
    *self = (graph){0};
}
