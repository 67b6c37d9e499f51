/* Waiting for GPUs, moving their memory, and the back end's table. */
#include "cuda/backend.h"
#include "cuda/solver.h"

static cudaEvent_t ordering_events[MAX_GPUS];

bool cuda_check(cudaError_t result, const char *what) {
    if (result == cudaSuccess)
        return true;
    /* A host that shares cudart must not find our error in it. */
    cudart.cudaGetLastError();
    return fail(result == cudaErrorMemoryAllocation ? CV_OUT_OF_MEMORY : CV_DEVICE_ERROR, "%s: %s",
                what, cudart.cudaGetErrorString(result));
}

static bool cuda_sync(device *gpu) {
    return cuda_enter(gpu) &&
           cuda_check(UNLOCKED(cudart.cudaDeviceSynchronize()), "running queued work");
}

static void cuda_shutdown(device *gpu) {
    if (!cuda_usable() || !cuda_was_entered(gpu) || !cuda_sync(gpu))
        return;
    cuda_fourier_shutdown(gpu);
    cuda_solver_shutdown(gpu);
    cuda_blas_shutdown(gpu);
    cuda_kernels_shutdown(gpu);
    cuda_collected_forget();
    cuda_tickets_shutdown(gpu);
    cuda_trim(gpu);
    if (ordering_events[gpu->id])
        cudart.cudaEventDestroy(ordering_events[gpu->id]);
    ordering_events[gpu->id] = NULL;
}

bool cuda_free_memory(device *gpu, int64_t *bytes) {
    size_t available = 0, total = 0;
    if (!cuda_enter(gpu) ||
        !cuda_check(cudart.cudaMemGetInfo(&available, &total), "reading the free memory"))
        return false;
    *bytes = (int64_t)available;
    return true;
}

bool cuda_zero(device *gpu, void *data, int64_t bytes) {
    return !cuda_is_real(gpu) ||
           (cuda_enter(gpu) &&
            cuda_check(UNLOCKED(cudart.cudaMemsetAsync(data, 0, (size_t)bytes, NULL)), "zeroing"));
}

bool cuda_copy(device *gpu, void *to, const void *from, int64_t bytes, bool host) {
    return !cuda_is_real(gpu) ||
           (cuda_enter(gpu) &&
            cuda_check(
                UNLOCKED(cudart.cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, NULL)),
                "copying") &&
            (!host ||
             cuda_check(UNLOCKED(cudart.cudaStreamSynchronize(NULL)), "running queued work")));
}

static bool cuda_reaches(device *gpu, const void *address) {
    /* CUDA 13's is longer than CUDA 12's. */
    union {
        struct cudaPointerAttributes own;
        char room[256];
    } found = {.room = {0}};
    return cuda_enter(gpu) &&
           cuda_check(cudart.cudaPointerGetAttributes(&found.own, address),
                      "looking up an address") &&
           found.own.type != cudaMemoryTypeUnregistered && found.own.devicePointer == address;
}

static bool cuda_order(device *gpu, void *stream, bool signal) {
    cudaEvent_t *event = &ordering_events[gpu->id];
    return cuda_enter(gpu) &&
           (*event || cuda_check(cudart.cudaEventCreateWithFlags(event, cudaEventDisableTiming),
                                 "making an event")) &&
           cuda_check(cudart.cudaEventRecord(*event, signal ? NULL : stream), "ordering streams") &&
           cuda_check(cudart.cudaStreamWaitEvent(signal ? stream : NULL, *event, 0),
                      "ordering streams");
}

static bool cuda_accepts(device *gpu, const command *order) {
    return order->kind != COMMAND_MULTIPLY || cuda_multiplies(gpu, order->multiply);
}

const backend cuda_backend = {
    .open = cuda_open,
    .shutdown = cuda_shutdown,
    .sync = cuda_sync,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .trim = cuda_trim,
    .free_memory = cuda_free_memory,
    .reaches = cuda_reaches,
    .order = cuda_order,
    .accepts = cuda_accepts,
    .batches = solver_batches,
    .run = cuda_run,
    .user_signature = cuda_user_signature,
};
