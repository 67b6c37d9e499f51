/* The default device's properties, as CUDA reports them. */
#include "compat/cudamat/adapter.h"

#include <string.h>

#ifdef CUDAVEC_WITH_CUDA
#include "cuda/cuda.h"
#else
/* The size and alignment of CUDA 13.0's struct. Such a build has no GPU, so all of it is 0. */
struct cudaDeviceProp {
    _Alignas(8) int maxThreadsPerBlock;
    int maxThreadsDim[3], maxGridSize[3];
    char others[1008 - 7 * sizeof(int)];
};

static bool cuda_properties(struct cudaDeviceProp *properties, const device *gpu) {
    (void)properties, (void)gpu;
    return true;
}
#endif

enum { REDUCE_THREADS = 512, REDUCTION_SIZE = 65536 };

/* The query takes milliseconds, so its answer is kept. */
static struct cudaDeviceProp known;
static const device *known_device;
static bool reduced;

static const struct cudaDeviceProp *properties_get(void) {
    device *where = device_get(CV_DEVICE_DEFAULT);
    if (where != known_device) {
        bool queried = where && device_is_gpu(where) && cuda_properties(&known, where);
        if (!queried)
            memset(&known, 0, sizeof known);
        known_device = call_failed() ? NULL : where;
    }
    return &known;
}

static struct cudaDeviceProp properties_copy(const char *name) {
    call_begin(name);
    struct cudaDeviceProp copy = *properties_get();
    call_end();
    return copy;
}

int properties_max_threads(void) { return properties_get()->maxThreadsPerBlock; }

void properties_note_reduction(void) { reduced = true; }

const char *SetDeviceProperties(void) {
    call_begin(__func__);
    known_device = NULL;
    properties_get();
    return cudamat_end();
}

struct cudaDeviceProp GetDeviceProp(void) {
    return properties_copy(__func__);
}

int GetMaxThreads(void) { return properties_copy(__func__).maxThreadsPerBlock; }

long GetMaxBlocksX(void) { return properties_copy(__func__).maxGridSize[0]; }

size_t CUDAmaxSize(void) {
    struct cudaDeviceProp limits = properties_copy(__func__);
    return (size_t)limits.maxGridSize[0] * (size_t)limits.maxGridSize[1] *
           (size_t)limits.maxThreadsDim[0];
}

int ReduceThreadsDef(void) {
    return properties_copy(__func__).maxThreadsPerBlock > 0 ? REDUCE_THREADS : 0;
}

size_t GetCurrentRedSize(void) {
    call_begin(__func__);
    size_t size = reduced && properties_max_threads() > 0 ? REDUCTION_SIZE : 0;
    call_end();
    return size;
}
