/* Binding cudart, and finding which GPUs it serves and what their limits are. */
#include "cuda/backend.h"
#include "cuda/cuda.h"

#include <stdlib.h>
#include <string.h>

cudart_functions cudart;

static bool attribute_read(int64_t *value, enum cudaDeviceAttr attribute, int id) {
    int number = 0;
    const cudaError_t result = cudart.cudaDeviceGetAttribute(&number, attribute, id);
    *value = number;
    return cuda_check(result, "reading the device's properties");
}

static bool flag_read(bool *flag, enum cudaDeviceAttr attribute, int id) {
    int64_t value = 0;
    const bool known = attribute_read(&value, attribute, id);
    *flag = value != 0;
    return known;
}

/* Fails with the reason if the GPU cannot be used. */
static bool capability_read(int64_t *capability, int id) {
    const int major = dependency_cuda_major();
    int64_t tens = 0, units = 0, mode = 0;
    if (!attribute_read(&tens, cudaDevAttrComputeCapabilityMajor, id) ||
        !attribute_read(&units, cudaDevAttrComputeCapabilityMinor, id) ||
        !attribute_read(&mode, cudaDevAttrComputeMode, id))
        return false;
    *capability = 10 * tens + units;
    if (*capability < toolkit_oldest_capability(OLDER_CUDA))
        return fail(CV_DEVICE_ERROR,
                    "cuda:%d is too old: its compute capability is %d.%d, and the least is 6.0", id,
                    (int)tens, (int)units);
    if (*capability < toolkit_oldest_capability(major))
        return fail(CV_DEVICE_ERROR,
                    "cuda:%d needs CUDA 12: CUDA %d cannot compile for compute capability %d.%d",
                    id, major, (int)tens, (int)units);
    return mode != cudaComputeModeProhibited ||
           fail(CV_DEVICE_ERROR, "the compute mode of cuda:%d prohibits its use", id);
}

static bool gpus_count(int *count) {
    const cudaError_t result = cudart.cudaGetDeviceCount(count);
    if (result != cudaErrorInsufficientDriver)
        return cuda_check(result, "CUDA finds no GPU") &&
               (*count > 0 || fail(CV_DEVICE_ERROR, "CUDA finds no GPU"));
    int version = 0;
    cudart.cudaDriverGetVersion(&version);
    cudart.cudaGetLastError();
    if (version == 0)
        return fail(CV_DEVICE_ERROR, "there is no NVIDIA driver");
    return fail(CV_DEVICE_ERROR, "the NVIDIA driver is for CUDA %d.%d, and too old for CUDA %d",
                version / 1000, version % 1000 / 10, dependency_cuda_major());
}

int cuda_device_count(int *first, char *reason, size_t size) {
    static const char *const names[] = {CUDART_FUNCTIONS(DEPENDENCY_SYMBOL)};
    int count = 0;
    if (dependency_bind(DEPENDENCY_CUDART, &cudart, names, COUNT_OF(names)) && gpus_count(&count)) {
        /* Counting the GPUs starts CUDA, even if none is opened. */
        toolkit_note_start();
        count = (int)min64(count, MAX_GPUS);
        for (int id = 0; id < count; id++) {
            int64_t capability = 0;
            call_recover();
            if (capability_read(&capability, id)) {
                *first = id;
                return count;
            }
        }
    }
    snprintf(reason, size, "%s", call_failure());
    call_recover();
    return 0;
}

/* ---- cudaDeviceProp, whose layout is the same in CUDA 12 and 13 only up to maxGridSize ---- */

#define FIELD(name, attribute) \
    { offsetof(struct cudaDeviceProp, name), sizeof(((struct cudaDeviceProp *)0)->name), attribute }

static const struct {
    size_t offset, bytes; /* of an int or a size_t */
    enum cudaDeviceAttr attribute;
} later_fields[] = {FIELD(totalConstMem, cudaDevAttrTotalConstantMemory),
                    FIELD(major, cudaDevAttrComputeCapabilityMajor),
                    FIELD(minor, cudaDevAttrComputeCapabilityMinor),
                    FIELD(multiProcessorCount, cudaDevAttrMultiProcessorCount),
                    FIELD(integrated, cudaDevAttrIntegrated),
                    FIELD(canMapHostMemory, cudaDevAttrCanMapHostMemory),
                    FIELD(concurrentKernels, cudaDevAttrConcurrentKernels),
                    FIELD(ECCEnabled, cudaDevAttrEccEnabled),
                    FIELD(pciBusID, cudaDevAttrPciBusId),
                    FIELD(pciDeviceID, cudaDevAttrPciDeviceId),
                    FIELD(pciDomainID, cudaDevAttrPciDomainId),
                    FIELD(tccDriver, cudaDevAttrTccDriver),
                    FIELD(asyncEngineCount, cudaDevAttrAsyncEngineCount),
                    FIELD(unifiedAddressing, cudaDevAttrUnifiedAddressing),
                    FIELD(memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth),
                    FIELD(l2CacheSize, cudaDevAttrL2CacheSize),
                    FIELD(maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor),
                    FIELD(sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor),
                    FIELD(regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor),
                    FIELD(managedMemory, cudaDevAttrManagedMemory),
                    FIELD(sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin),
                    FIELD(maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor)};

bool cuda_properties(struct cudaDeviceProp *properties, const device *gpu) {
    static cudaError_t (*query)(struct cudaDeviceProp *, int);
    const int major = dependency_cuda_major();
    const char *name =
        major == OLDER_CUDA ? "cudaGetDeviceProperties_v2" : "cudaGetDeviceProperties";
    union {
        struct cudaDeviceProp own;
        char room[4096];
    } answer;
    memset(&answer, 0, sizeof answer);
    if (!cuda_usable())
        return fail_after_fork();
    if (!dependency_bind(DEPENDENCY_CUDART, (void *)&query, &name, 1) ||
        !cuda_check(query(&answer.own, gpu->id), "reading the device's properties"))
        return false;
    *properties = answer.own;
    if (major == CUDART_VERSION / 1000)
        return true;
    const size_t same =
        offsetof(struct cudaDeviceProp, maxGridSize) + sizeof answer.own.maxGridSize;
    memset((char *)properties + same, 0, sizeof *properties - same);
    for (size_t i = 0; i < COUNT_OF(later_fields); i++) {
        int64_t value = 0;
        if (!attribute_read(&value, later_fields[i].attribute, gpu->id))
            return false;
        /* CUDA runs only where the low bytes come first. */
        memcpy((char *)properties + later_fields[i].offset, &value, later_fields[i].bytes);
    }
    return true;
}

/* ---- Opening ---- */

static bool ptx_capability_read(device *gpu) {
    char value[PATH_BYTES], *end = NULL;
    if (!environment_read(value, "CUDAVEC_PTX"))
        return true;
    const int oldest = toolkit_oldest_capability(dependency_cuda_major());
    gpu->ptx_capability = strtol(value, &end, 10);
    gpu->has_clusters &= gpu->ptx_capability >= 90;
    return (!*end && gpu->ptx_capability >= oldest && gpu->ptx_capability <= gpu->capability) ||
           fail(CV_DEVICE_ERROR, "CUDAVEC_PTX is \"%.80s\"; on %s use a number from %d to %d",
                value, gpu->label, oldest, (int)gpu->capability);
}

/* WDDM, under Windows and WSL, pages memory out rather than refuse more. What gives it away on both
 * is that managed memory is limited. */
static bool default_limit_read(device *gpu) {
    bool concurrent = false, tcc = false, integrated = false;
    return flag_read(&concurrent, cudaDevAttrConcurrentManagedAccess, gpu->id) &&
           flag_read(&tcc, cudaDevAttrTccDriver, gpu->id) &&
           flag_read(&integrated, cudaDevAttrIntegrated, gpu->id) &&
           (concurrent || tcc || integrated || cuda_free_memory(gpu, &gpu->default_limit));
}

bool cuda_open(device *gpu) {
    struct cudaDeviceProp properties;
    const int id = gpu->id;
    if (!cuda_properties(&properties, gpu) || !capability_read(&gpu->capability, id))
        return false;
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    gpu->total_memory = (int64_t)properties.totalGlobalMem;
    gpu->processors = properties.multiProcessorCount;
    gpu->processor_threads = properties.maxThreadsPerMultiProcessor;
    gpu->processor_shared_bytes = (int64_t)properties.sharedMemPerMultiprocessor;
    return attribute_read(&gpu->reserved_shared_bytes, cudaDevAttrReservedSharedMemoryPerBlock,
                          id) &&
           flag_read(&gpu->has_clusters, cudaDevAttrClusterLaunch, id) &&
           flag_read(&gpu->has_pools, cudaDevAttrMemoryPoolsSupported, id) &&
           ptx_capability_read(gpu) && default_limit_read(gpu);
}
