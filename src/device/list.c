/* The devices, and the choice of the default one. */
#include "device/device.h"

#include "cpu/backend.h"
#include "platform/platform.h"

#ifdef CUDAVEC_WITH_CUDA
#include "cuda/backend.h"
#endif

#include <stdlib.h>
#include <string.h>

/* The CPU, then the GPUs. One is open once it has a back end. */
static device devices[1 + MAX_GPUS];
static device *default_device;

static bool gpus_counted;
static int gpu_count, first_gpu; /* that can be used */
static char no_gpu_reason[1024];

int device_gpu_count(void) {
    if (gpus_counted)
        return gpu_count;
#ifdef CUDAVEC_WITH_CUDA
    gpu_count = cuda_device_count(&first_gpu, no_gpu_reason, sizeof no_gpu_reason);
#else
    snprintf(no_gpu_reason, sizeof no_gpu_reason, "this build has no CUDA back end");
#endif
    gpus_counted = true;
    return gpu_count;
}

static const backend *backend_for(cv_device id) {
    if (id == CV_DEVICE_CPU)
        return &cpu_backend;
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
    if (!where->default_limit)
        where->default_limit = where->total_memory;
    where->limit = where->default_limit;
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

static device *first_gpu_open(void) { return device_open(device_gpu_count() > 0 ? first_gpu : 0); }

static device *first_default(void) {
    char forced[PATH_BYTES];
    if (!environment_read(forced, "CUDAVEC_DEVICE"))
        return device_gpu_count() > 0 ? first_gpu_open() : device_open(CV_DEVICE_CPU);
    if (strcmp(forced, "cuda") == 0)
        return first_gpu_open();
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

int64_t device_bytes_in_use(cv_device id) {
    return id >= CV_DEVICE_CPU && id < MAX_GPUS ? devices[id + 1].in_use : 0;
}

/* Any GPU serves, so this avoids one that is not in use. */
static device *gpu_for_pinning(void) {
#ifdef CUDAVEC_WITH_CUDA
    for (int id = 0; id < gpu_count; id++)
        if (devices[id + 1].backend && cuda_was_entered(&devices[id + 1]))
            return &devices[id + 1];
#endif
    device *where = device_get(CV_DEVICE_DEFAULT);
    return !where || device_is_gpu(where) ? where : first_gpu_open();
}

void *pinned_allocate(int64_t bytes) {
    device *gpu = gpu_for_pinning();
#ifdef CUDAVEC_WITH_CUDA
    return gpu ? cuda_pinned_allocate(gpu, bytes) : NULL;
#else
    (void)bytes;
    return gpu;
#endif
}

void pinned_release(void *block) {
#ifdef CUDAVEC_WITH_CUDA
    cuda_pinned_release(gpu_for_pinning(), block);
#else
    (void)block;
#endif
}
