/* A device, and the accounts of its memory. src/device/ has the list of them. */
#ifndef CORE_DEVICE_H
#define CORE_DEVICE_H

#include "core/backend.h"

enum { MAX_GPUS = 64 };

struct device {
    cv_device id;
    const backend *backend; /* NULL for one that is only planned for, and has no memory */
    char label[16];         /* "cpu" or "cuda:N" */
    char name[256];
    int64_t total_memory, processors, capability;
    /* The most that the blocks on a GPU's multiprocessor may have together, and the shared memory
     * that the driver takes for each of them. */
    int64_t processor_threads, processor_shared_bytes, reserved_shared_bytes;
    int64_t ptx_capability; /* that CUDAVEC_PTX names, or 0 */
    bool has_clusters;      /* of blocks, which share their memory */
    bool has_pools;
    _Atomic int64_t in_use, limit; /* written under the lock, and read without it */
    int64_t peak, default_limit;
    /* If set, it is told of each allocation beforehand, and again with `refused` if there is no
     * room. It may run commands, and gives whether it has. */
    bool (*make_room)(device *self, int64_t bytes, bool refused);
};

static inline bool device_is_gpu(const device *where) { return where->id >= 0; }

/* Counted against the device's limit. `bytes` is above 0. */
void *device_allocate(device *where, int64_t bytes);
void device_release(device *where, void *block, int64_t bytes);

/* Device memory that lasts until the command ends. */
void *device_scratch(device *where, int64_t bytes);
/* Memory that was set aside for a command's scratch. */
typedef struct reserve {
    device *where;
    char *block;
    int64_t bytes;
    bool is_all; /* so that asking for more fails */
} reserve;
/* This thread's scratch comes from there first, until it says NULL. */
void device_scratch_from(reserve *set_aside);
/* Releases what this thread has taken since the mark. */
typedef struct scratch *scratch_mark;
scratch_mark device_scratch_now(void);
void device_scratch_release(scratch_mark mark);

#endif
