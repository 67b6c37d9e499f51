/* The list of devices, and all that the layers above ask of one. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "core/recording.h"

/* ---- The list ---- */

/* Opens a device at its first use. CV_DEVICE_DEFAULT gives the default one. */
device *device_get(cv_device id);
bool device_set_default(cv_device id);
bool device_parse(cv_device *id, const char *text);
int device_gpu_count(void);
const char *device_cpu_reason(void);
/* For each device that has been opened. No other call may be under way. */
void devices_shutdown(void);
/* The one function here that needs no lock. It gives 0 unless `id` names an open device. */
int64_t device_bytes_in_use(cv_device id);

/* Page-locked host memory, which needs a GPU. */
void *pinned_allocate(int64_t bytes);
void pinned_release(void *block);

/* ---- Commands ---- */

/* The one way to give a device work. Commands never run at the same time if one writes what the
 * other touches. Counters, the log and the collection for a pack all see them here. */
bool device_submit(device *where, command *order);

/* The same for a GPU's sequence, whose commands add that much to the counters beside launches. */
typedef struct tallies {
    int64_t copies, bytes_written;
} tallies;
void tallies_add(tallies *sum, const command *order);
bool device_replay(device *gpu, const sequence *work, tallies each_run);
void device_forget(device *gpu, void *kept);

/* These submit a command, unless there are no bytes. */
bool device_zero(device *where, void *data, int64_t bytes);
/* Between any two devices. A CPU side is ready on return. */
bool device_copy(device *to, void *target, device *from, const void *source, int64_t bytes);
/* To the host, once the work before the GPU's latest mark is done. */
bool device_read_after_mark(device *gpu, void *target, const void *source, int64_t bytes);

/* Whether a pack is in use or is being collected for. A kernel's text must then not depend on
 * values. */
bool device_kernels_are_packed(void);

/* ---- As core/backend.h describes them ---- */

bool device_accepts(device *where, const command *order);
/* Whether this is a GESVD that leaves V in `right`, rather than V^H. */
bool device_gives_v(device *where, const factorisation *work);
bool device_sync(device *where);
bool device_mark(device *gpu);
bool device_wait_for_mark(device *gpu, double seconds, bool *reached);
/* These two have nothing to do on the CPU. */
bool device_wait(device *where, double seconds, bool *idle);
bool device_prepare(device *where, const command *const *orders, int count, int64_t *scratch_bytes);
bool device_trim(device *where);
bool device_free_memory(device *where, int64_t *bytes);
bool device_reaches(device *where, const void *address);
bool device_order(device *where, void *stream, bool signal);
bool device_user_signature(device *gpu, const user_kernel *kernel, user_signature *signature);

#endif
