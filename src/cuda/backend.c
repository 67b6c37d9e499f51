/* Binding cudart, opening GPUs, moving their memory, and the back end's table. */
#include "cuda/backend.h"
#include "cuda/cuda.h"
#include "platform/thread.h"

cudart_functions cudart;

/* CUDA does not survive a fork. */
static bool in_forked_child;
static cudaEvent_t ordering_events[MAX_GPUS];

static bool gpus_count(int *count) {
    const cudaError_t result = cudart.cudaGetDeviceCount(count);
    return cuda_check(result, result == cudaErrorInsufficientDriver
                                  ? "there is no NVIDIA driver, or it is older than 580"
                                  : "CUDA finds no GPU");
}

static void after_fork_in_child(void) { in_forked_child = true; }

int cuda_device_count(char *reason, size_t size) {
    static const char *const names[] = {CUDART_FUNCTIONS(DEPENDENCY_SYMBOL)};
    int count = 0;
    if (dependency_bind(DEPENDENCY_CUDART, &cudart, names, COUNT_OF(names)) && gpus_count(&count) &&
        count > 0) {
        /* Counting the GPUs starts CUDA, even if none is opened. */
        fork_handlers_add(NULL, NULL, after_fork_in_child);
        return count;
    }
    snprintf(reason, size, "%s", call_failed() ? call_failure() : "CUDA finds no GPU");
    call_recover();
    return 0;
}

bool cuda_check(cudaError_t result, const char *what) {
    if (result == cudaSuccess)
        return true;
    /* A host that shares cudart must not find our error in it. */
    cudart.cudaGetLastError();
    return fail(result == cudaErrorMemoryAllocation ? CV_OUT_OF_MEMORY : CV_DEVICE_ERROR, "%s: %s",
                what, cudart.cudaGetErrorString(result));
}

/* The host's current device, while a call works on another. */
static _Thread_local struct {
    deferred restore;
    int id;
    bool saved;
} hosts_device;

static void hosts_device_restore(deferred *self) {
    (void)self;
    hosts_device.saved = false;
    cudart.cudaSetDevice(hosts_device.id);
}

bool cuda_usable(void) { return !in_forked_child; }

bool cuda_enter(device *gpu) {
    if (in_forked_child)
        return fail(CV_DEVICE_ERROR, "CUDA cannot be used after a fork; start a new process");
    int current = 0;
    if (!cuda_check(cudart.cudaGetDevice(&current), "finding the current device"))
        return false;
    if (current == gpu->id)
        return true;
    if (!hosts_device.saved) {
        hosts_device.restore.run = hosts_device_restore;
        hosts_device.id = current;
        hosts_device.saved = true;
        call_defer(&hosts_device.restore);
    }
    return cuda_check(cudart.cudaSetDevice(gpu->id), "selecting the device");
}

static bool cuda_open(device *gpu) {
    struct cudaDeviceProp properties;
    if (!cuda_enter(gpu) || !cuda_check(cudart.cudaGetDeviceProperties(&properties, gpu->id),
                                        "reading the device's properties"))
        return false;
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    gpu->total_memory = (int64_t)properties.totalGlobalMem;
    gpu->processors = properties.multiProcessorCount;
    gpu->has_clusters = properties.clusterLaunch;
    gpu->capability = 10 * properties.major + properties.minor;
    return true;
}

static bool cuda_sync(device *gpu) {
    return cuda_enter(gpu) &&
           cuda_check(UNLOCKED(cudart.cudaDeviceSynchronize()), "running queued work");
}

static void cuda_shutdown(device *gpu) {
    if (in_forked_child || !cuda_sync(gpu))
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

static bool cuda_free_memory(device *gpu, int64_t *bytes) {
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
    struct cudaPointerAttributes found;
    return cuda_enter(gpu) &&
           cuda_check(cudart.cudaPointerGetAttributes(&found, address), "looking up an address") &&
           found.type != cudaMemoryTypeUnregistered && found.devicePointer == address;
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
    .run = cuda_run,
    .user_signature = cuda_user_signature,
};
