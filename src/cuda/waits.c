/* Waiting for GPUs, and ordering their streams. */
#include "cuda/graph.h"

static cudaEvent_t ordering_events[MAX_GPUS], awaited_events[MAX_GPUS];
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

/* It spins, as CUDA's own waits do. With no event it is for the whole stream. */
static cudaError_t poll_until(double deadline, cudaEvent_t event, cudaStream_t stream) {
    cudaError_t result = cudaSuccess;
    do
        result = event ? cudart.cudaEventQuery(event) : cudart.cudaStreamQuery(stream);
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
        (cudaError_t)UNLOCKED(poll_until(machine_seconds() + seconds, awaited, NULL));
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

void *cuda_marked_stream(const device *gpu) { return marked_streams[gpu->id]; }

bool cuda_wait_for_mark(device *gpu, double seconds, bool *reached) {
    cudaStream_t stream = marked_streams[gpu->id];
    if (!cuda_enter(gpu))
        return false;
    const cudaError_t result =
        (cudaError_t)UNLOCKED(poll_until(machine_seconds() + seconds, NULL, stream));
    *reached = result != cudaErrorNotReady;
    return !*reached || cuda_check(result, "running queued work");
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
