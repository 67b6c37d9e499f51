/* The devices, the choice of the default one, and the accounts of their memory. */
#ifndef CORE_DEVICE_H
#define CORE_DEVICE_H

#include "core/backend.h"

/* The last number is that of the GPU in src/cuda/rehearsal.c, and no real one's. */
enum { MAX_GPUS = 65, REHEARSAL_GPU = MAX_GPUS - 1 };

struct device {
    cv_device id;
    const backend *backend;
    char label[16]; /* "cpu" or "cuda:N" */
    char name[256];
    int64_t total_memory, processors, capability;
    _Atomic int64_t in_use; /* written under the lock, and read without it */
    int64_t peak, limit;
    /* The CUDA stream for launches: NULL, but while the packed interface sets a caller's. */
    void *stream;
};

/* Opens a device at its first use. CV_DEVICE_DEFAULT gives the default one. */
device *device_get(cv_device id);
static inline bool device_is_gpu(const device *where) { return where->id >= 0; }
bool device_set_default(cv_device id);
bool device_parse(cv_device *id, const char *text);
int device_gpu_count(void);
const char *device_cpu_reason(void);
/* For each device that has been opened. */
void devices_shutdown(void);
void devices_forked(void);

/* The one function here that needs no lock. It gives 0 unless `id` names an open device. */
int64_t device_bytes_in_use(cv_device id);
/* Counted against the device's limit. `bytes` is above 0. */
void *device_allocate(device *where, int64_t bytes);
void device_release(device *where, void *block, int64_t bytes);
/* Device memory that lasts until the call ends. */
void *device_scratch(device *where, int64_t bytes);
void device_scratch_release(void);
/* Copies between any two devices, and counts the copy. A CPU side is ready on return. */
bool device_copy(device *to, void *target, device *from, const void *source, int64_t bytes);

/* Page-locked host memory, which needs a GPU. */
void *pinned_allocate(int64_t bytes);
void pinned_release(void *block);

#endif
