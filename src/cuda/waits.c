/* Waiting for GPUs, and ordering their streams. */
#include "cuda/graph.h"

static cudaEvent_t ordering_events[MAX_GPUS], awaited_events[MAX_GPUS];
/* Each follows the default stream up to its latest mark. */
static cudaStream_t marked_streams[MAX_GPUS];
_Thread_local bool cuda_has_queued;

bool cuda_sync(device *gpu) {
    if (!cuda_enter(gpu))
        return false;
    captures_bar(gpu, true);
    const bool done = cuda_check(UNLOCKED(cudart.cudaDeviceSynchronize()), "running queued work");
    captures_bar(gpu, false);
    return done;
}

static bool event_record(cudaEvent_t *event, void *stream) {
    return (*event || cuda_check(cudart.cudaEventCreateWithFlags(event, cudaEventDisableTiming),
                                 "making an event")) &&
           cuda_check(cudart.cudaEventRecord(*event, stream), "ordering streams");
}

/* It spins, as CUDA's own waits do. With no event it is for the whole queue. */
static cudaError_t poll_until(double deadline, cudaEvent_t event) {
    cudaError_t result = cudaSuccess;
    do
        result = event ? cudart.cudaEventQuery(event) : cudart.cudaStreamQuery(NULL);
    while (result == cudaErrorNotReady && machine_seconds() < deadline);
    return result;
}

/* A wait that is repeated is for the work up to an event, which other threads cannot put off. */
bool cuda_wait(device *gpu, double seconds, bool *idle) {
    static _Thread_local const device *unfinished;
    cudaEvent_t *event = &awaited_events[gpu->id];
    cudaEvent_t awaited = unfinished == gpu && !cuda_has_queued ? *event : NULL;
    if (!cuda_enter(gpu))
        return false;
    const cudaError_t result =
        (cudaError_t)UNLOCKED(poll_until(machine_seconds() + seconds, awaited));
    *idle = result != cudaErrorNotReady;
    unfinished = *idle ? NULL : gpu;
    cuda_has_queued = false;
    return *idle ? cuda_check(result, "running queued work") : awaited || event_record(event, NULL);
}

bool cuda_order(device *gpu, void *stream, bool signal) {
    cudaEvent_t *event = &ordering_events[gpu->id];
    return cuda_enter(gpu) && event_record(event, signal ? NULL : stream) &&
           cuda_check(cudart.cudaStreamWaitEvent(signal ? stream : NULL, *event, 0),
                      "ordering streams");
}

bool cuda_mark(device *gpu) {
    cudaStream_t *stream = &marked_streams[gpu->id];
    return cuda_enter(gpu) &&
           (*stream || cuda_check(cudart.cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking),
                                  "making a stream")) &&
           cuda_order(gpu, *stream, true);
}

bool cuda_copy_after_mark(device *gpu, void *to, const void *from, int64_t bytes) {
    cudaStream_t stream = marked_streams[gpu->id];
    return cuda_enter(gpu) &&
           cuda_check(
               UNLOCKED(cudart.cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream)),
               "copying") &&
           cuda_check(UNLOCKED(cudart.cudaStreamSynchronize(stream)), "running queued work");
}

void cuda_waits_shutdown(device *gpu) {
    if (marked_streams[gpu->id])
        cudart.cudaStreamDestroy(marked_streams[gpu->id]);
    marked_streams[gpu->id] = NULL;
    cudaEvent_t *events[] = {&ordering_events[gpu->id], &awaited_events[gpu->id]};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (*events[i])
            cudart.cudaEventDestroy(*events[i]);
        *events[i] = NULL;
    }
}
