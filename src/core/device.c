#include "core/device.h"

#include "platform/platform.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The CPU, then the GPUs. One is open once it has a back end. */
static device devices[1 + MAX_GPUS];
static device *default_device;

static bool gpus_counted;
static int gpu_count;
static char no_gpu_reason[1024];

int device_gpu_count(void) {
    if (gpus_counted)
        return gpu_count;
#ifdef CUDAVEC_WITH_CUDA
    gpu_count = (int)min64(cuda_device_count(no_gpu_reason, sizeof no_gpu_reason), REHEARSAL_GPU);
#else
    snprintf(no_gpu_reason, sizeof no_gpu_reason, "this build has no CUDA back end");
#endif
    gpus_counted = true;
    return gpu_count;
}

static const backend *backend_for(cv_device id) {
    if (id == CV_DEVICE_CPU)
#ifdef CUDAVEC_WITH_CUDA
        return cuda_cpu_backend();
#else
        return &cpu_backend;
#endif
    if (id < 0)
        fail(CV_INVALID_ARGUMENT, "%d is not a device", id);
    else if (device_gpu_count() == 0)
        fail(CV_DEVICE_ERROR, "there is no device cuda:%d: %s", id, no_gpu_reason);
    else if (id >= gpu_count)
        fail(CV_DEVICE_ERROR, "there is no device cuda:%d: the last is cuda:%d", id, gpu_count - 1);
#ifdef CUDAVEC_WITH_CUDA
    else
        return &cuda_backend;
#endif
    return NULL;
}

static device *device_open(cv_device id) {
    const backend *functions = backend_for(id);
    if (!functions)
        return NULL;
    device *where = &devices[id + 1];
    if (where->backend)
        return where;
    where->id = id;
    if (id == CV_DEVICE_CPU)
        snprintf(where->label, sizeof where->label, "cpu");
    else
        snprintf(where->label, sizeof where->label, "cuda:%d", id);
    if (!functions->open(where))
        return NULL;
    where->backend = functions;
    where->limit = where->total_memory;
    return where;
}

static bool device_read(cv_device *id, const char *text) {
    if (strcmp(text, "cpu") == 0 || strcmp(text, "cuda") == 0) {
        *id = text[1] == 'p' ? CV_DEVICE_CPU : 0;
        return true;
    }
    if (strncmp(text, "cuda:", 5) != 0)
        return false;
    const size_t digits = strspn(text + 5, "0123456789");
    if (digits == 0 || digits > 9 || text[5 + digits])
        return false;
    *id = (cv_device)strtol(text + 5, NULL, 10);
    return true;
}

bool device_parse(cv_device *id, const char *text) {
    return device_read(id, text) ||
           fail(CV_INVALID_ARGUMENT, "\"%.80s\" is not a device; use cpu, cuda or cuda:N", text);
}

static device *first_default(void) {
    char forced[PATH_BYTES];
    if (!environment_read(forced, "CUDAVEC_DEVICE"))
        return device_open(device_gpu_count() > 0 ? 0 : CV_DEVICE_CPU);
    cv_device id = CV_DEVICE_CPU;
    if (device_read(&id, forced))
        return device_open(id);
    fail(CV_DEVICE_ERROR, "CUDAVEC_DEVICE is \"%.80s\"; use cpu, cuda or cuda:N", forced);
    return NULL;
}

device *device_get(cv_device id) {
    if (id != CV_DEVICE_DEFAULT)
        return device_open(id);
    if (!default_device)
        default_device = first_default();
    return default_device;
}

bool device_set_default(cv_device id) {
    device *where = device_get(id);
    if (where)
        default_device = where;
    return where != NULL;
}

const char *device_cpu_reason(void) {
    char forced[PATH_BYTES];
    if (environment_read(forced, "CUDAVEC_DEVICE"))
        return strcmp(forced, "cpu") == 0 ? "CUDAVEC_DEVICE is cpu" : "";
    return device_gpu_count() > 0 ? "" : no_gpu_reason;
}

void devices_shutdown(void) {
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (devices[i].backend)
            devices[i].backend->shutdown(&devices[i]);
}

void devices_forked(void) {
    if (devices[0].backend)
        cpu_backend.forked(&devices[0]);
#ifdef CUDAVEC_WITH_CUDA
    /* Counting the GPUs starts CUDA, even if none has been opened. */
    if (gpu_count > 0)
        cuda_backend.forked(NULL);
#endif
}

int64_t device_bytes_in_use(cv_device id) {
    return id >= CV_DEVICE_CPU && id < MAX_GPUS ? devices[id + 1].in_use : 0;
}

/* The lock orders the writers, so none needs a fence. */
static void use_add(device *where, int64_t bytes) {
    atomic_store_explicit(&where->in_use, where->in_use + bytes, memory_order_relaxed);
}

void *device_allocate(device *where, int64_t bytes) {
    if (bytes > where->limit - where->in_use) {
        fail(CV_OUT_OF_MEMORY,
             "out of memory on %s: %lld bytes are needed, %lld are in use and the limit is %lld",
             where->label, (long long)bytes, (long long)where->in_use, (long long)where->limit);
        return NULL;
    }
    void *block = where->backend->allocate(where, bytes);
    if (!block) {
        fail(CV_OUT_OF_MEMORY, "out of memory on %s: %lld bytes are needed and %lld are in use",
             where->label, (long long)bytes, (long long)where->in_use);
        return NULL;
    }
    use_add(where, bytes);
    where->peak = max64(where->peak, where->in_use);
    counter_add(CV_COUNTER_ALLOCATIONS, 1);
    return block;
}

void device_release(device *where, void *block, int64_t bytes) {
    where->backend->release(where, block, bytes);
    use_add(where, -bytes);
}

typedef struct scratch {
    struct scratch *next;
    device *where;
    void *block;
    int64_t bytes;
} scratch;

static scratch *scratches;

void *device_scratch(device *where, int64_t bytes) {
    bytes = max64(bytes, 1);
    scratch *record = call_scratch(1, sizeof *record);
    void *block = record ? device_allocate(where, bytes) : NULL;
    if (block) {
        *record = (scratch){scratches, where, block, bytes};
        scratches = record;
    }
    return block;
}

void device_scratch_release(void) {
    for (; scratches; scratches = scratches->next)
        device_release(scratches->where, scratches->block, scratches->bytes);
}

bool device_copy(device *to, void *target, device *from, const void *source, int64_t bytes) {
    if (bytes == 0)
        return true;
    counter_add(CV_COUNTER_COPIES, 1);
    counter_add(CV_COUNTER_BYTES_WRITTEN, bytes);
    if (to != from && device_is_gpu(to) && device_is_gpu(from) && !to->backend->sync(to))
        return false;
    device *worker = device_is_gpu(from) ? from : to;
    return worker->backend->copy(worker, target, source, bytes, to != from);
}

void *pinned_allocate(int64_t bytes) {
    device *gpu = default_device && device_is_gpu(default_device) ? default_device : device_open(0);
#ifdef CUDAVEC_WITH_CUDA
    return gpu ? cuda_pinned_allocate(gpu, bytes) : NULL;
#else
    (void)bytes;
    return gpu;
#endif
}

void pinned_release(void *block) {
#ifdef CUDAVEC_WITH_CUDA
    cuda_pinned_release(block);
#else
    (void)block;
#endif
}
