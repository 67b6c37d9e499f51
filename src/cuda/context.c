/* Working in a GPU's primary context, whichever context the host has current. cudart knows only
 * ordinals, and makes a context on each GPU that it selects, so this goes through the driver. */
#include "cuda/backend.h"
#include "cuda/cuda.h"

#include <string.h>

/* The driver's CUcontext. Its CUdevice is an int, and its errors have cudart's numbers. */
typedef struct CUctx_st *context;

static struct {
    cudaError_t (*device_get)(int *handle, int ordinal);
    cudaError_t (*primary_retain)(context *primary, int handle);
    cudaError_t (*set_current)(context wanted);
    cudaError_t (*get_current)(context *current); /* which is filled last */
} driver;

enum { DRIVER_VERSION = 12030 };

static context primaries[MAX_GPUS];

bool cuda_driver_find(void *slot, const char *name) {
    void *function = NULL;
    enum cudaDriverEntryPointQueryResult found = cudaDriverEntryPointSuccess;
    if (!cuda_check(cudart.cudaGetDriverEntryPointByVersion(name, &function, DRIVER_VERSION,
                                                            cudaEnableDefault, &found),
                    "finding the driver's functions"))
        return false;
    memcpy(slot, (const void *)&function, sizeof function);
    return function || fail(CV_DEVICE_ERROR, "the NVIDIA driver lacks the function %s", name);
}

static bool primary_retain(const device *gpu) {
    int handle = 0;
    context primary = NULL;
    if (!driver.get_current &&
        !(cuda_driver_find((void *)&driver.device_get, "cuDeviceGet") &&
          cuda_driver_find((void *)&driver.primary_retain, "cuDevicePrimaryCtxRetain") &&
          cuda_driver_find((void *)&driver.set_current, "cuCtxSetCurrent") &&
          cuda_driver_find((void *)&driver.get_current, "cuCtxGetCurrent")))
        return false;
    if (!cuda_check(driver.device_get(&handle, gpu->id), "selecting the device") ||
        !cuda_check(driver.primary_retain(&primary, handle), "making a context on the device"))
        return false;
    primaries[gpu->id] = primary;
    return true;
}

/* The host's context, which may be none, while a call works in another. */
static _Thread_local struct {
    deferred restore;
    context own;
    bool saved;
} host;

static void host_restore(deferred *self) {
    (void)self;
    host.saved = false;
    driver.set_current(host.own);
}

bool cuda_was_entered(const device *gpu) { return primaries[gpu->id] != NULL; }

bool cuda_enter(device *gpu) {
    if (!cuda_usable())
        return fail_after_fork();
    context current = NULL;
    if ((!primaries[gpu->id] && !primary_retain(gpu)) ||
        !cuda_check(driver.get_current(&current), "finding the current context"))
        return false;
    if (current == primaries[gpu->id])
        return true;
    /* To cudart no context means that of GPU 0, so that one can stay, and later calls are quick. */
    if (!host.saved && (current || gpu->id != 0)) {
        host.restore.run = host_restore;
        host.own = current;
        host.saved = true;
        call_defer(&host.restore);
    }
    return cuda_check(driver.set_current(primaries[gpu->id]), "selecting the device");
}
