/* The CUDA back end's own interface: cudart, and kernels from kernels/. */
#ifndef CUDA_CUDA_H
#define CUDA_CUDA_H

#include "core/dependency.h"
#include "core/device.h"
#include "core/text.h"

#include <cuda_runtime_api.h>

/* clang-format off */
#define CUDART_FUNCTIONS(X)                                                                        \
    X(cudaGetDeviceCount) X(cudaGetDevice) X(cudaSetDevice) X(cudaGetDeviceProperties)             \
    X(cudaDeviceSynchronize) X(cudaGetErrorString) X(cudaGetLastError) X(cudaMemGetInfo)           \
    X(cudaMemPoolCreate) X(cudaMemPoolSetAttribute) X(cudaMemPoolTrimTo)                           \
    X(cudaMallocFromPoolAsync) X(cudaFreeAsync) X(cudaHostAlloc) X(cudaFreeHost)                   \
    X(cudaMemsetAsync) X(cudaMemcpyAsync) X(cudaPointerGetAttributes)                              \
    X(cudaStreamSynchronize) X(cudaStreamWaitEvent)                                                \
    X(cudaEventCreateWithFlags) X(cudaEventRecord) X(cudaEventDestroy)                             \
    X(cudaLibraryLoadData) X(cudaLibraryGetKernel) X(cudaLibraryUnload)                            \
    X(cudaFuncGetAttributes) X(cudaFuncSetAttribute) X(cudaLaunchKernelExC)
/* clang-format on */

typedef struct cudart_functions {
    CUDART_FUNCTIONS(DEPENDENCY_POINTER)
} cudart_functions;
extern cudart_functions cudart;

/* Makes the GPU current until the call ends. Call it before cudart or a vendor library. */
bool cuda_enter(device *gpu);
/* False in the child of a fork. */
bool cuda_usable(void);
/* Fails with "WHAT: the cause" unless the result is cudaSuccess. */
bool cuda_check(cudaError_t result, const char *what);

/* ---- Kernels ---- */

/* A macro that a kernel's file is compiled with: `word` if it is set, else `number`. */
typedef struct setting {
    const char *name, *word;
    int64_t number;
} setting;

/* The strings must be constants, since their addresses serve as the key in memory. A file is
 * compiled once for all of its entries that use the same settings. */
typedef struct kernel_request {
    const char *file, *entry;
    const setting *settings;
    size_t setting_count;
    const struct fused *fused; /* the task behind task.cuh, or NULL */
} kernel_request;

typedef struct launch {
    int64_t blocks; /* under 2^31 */
    int threads;
    size_t shared_bytes; /* dynamic; above 48 KiB too */
    /* The kernel's one struct, by value. With a fused task it follows the task's arguments. */
    const void *arguments;
} launch;

/* Finds or compiles the kernel, and queues it on gpu->stream. Floating-point contraction is off, so
 * a kernel that wants fma() writes it. */
bool cuda_launch(device *gpu, const kernel_request *kernel, const launch *how);

/* A file with a kernel's entry, settings and arguments, which gives the same bits but compiles
 * sooner and runs slower. A kernel that must be compiled starts as its draft. Small launches take
 * no longer for that, so only a second large one has the kernel itself compiled. */
typedef struct kernel_draft {
    const char *file;
    int64_t blocks;
} kernel_draft;

/* `draft` may be NULL. */
bool cuda_launch_drafted(device *gpu, const kernel_request *kernel, const launch *how,
                         const kernel_draft *draft);

/* A user's own text, which may include the files of kernels/, and in which contraction is on. It is
 * compiled once for all of its entries. */
bool cuda_launch_source(device *gpu, const char *source, const char *name, dim3 grid, dim3 block,
                        size_t shared_bytes, void **arguments);

/* The least b for which 2^b is at least `count`. */
static inline int bits_to_count(int64_t count) {
    int bits = 0;
    while ((count - 1) >> bits > 0)
        bits++;
    return bits;
}

static inline void *cuda_zeroed_scratch(device *gpu, int64_t bytes) {
    void *block = device_scratch(gpu, bytes);
    return block && gpu->backend->zero(gpu, block, bytes) ? block : NULL;
}

/* ---- A task in a kernel; kernels/task.cuh is the other side ---- */

typedef enum access_pattern {
    ACCESS_VECTOR,    /* a lane is one aligned access */
    ACCESS_UNIT,      /* stride 1, but not aligned */
    ACCESS_BROADCAST, /* stride 0 */
    ACCESS_STRIDED,
    ACCESS_TILED /* the transposing map reads it through shared memory */
} access_pattern;

/* A thread works on lanes: `lanes` neighbours along the task's last axis. */
typedef struct fused {
    const task *work;
    int lanes;
    bool wide;                                        /* positions or offsets need 64 bits */
    uint8_t inputs[MAX_INPUTS], outputs[MAX_OUTPUTS]; /* access patterns */
} fused;

/* How many elements of the task's widest stored operand fill 16 bytes. */
int fused_natural_lanes(const task *work);
/* The same for its inputs alone. */
int fused_input_lanes(const task *work);
access_pattern fused_pattern(const task *work, const operand *x, int lanes);
/* Widening a 16-bit float changes the bits of a NaN, so one that only moves goes as an integer. */
void fused_keep_moved_bits(task *work);
/* `lanes` is a power of two up to 16. Alignment picks the patterns, and never the order of work. */
void fused_plan(fused *plan, const task *work, int lanes);
/* The number of lanes in the axes from `first` up to `end`; only the last axis has fewer lanes than
 * elements. */
int64_t fused_count(const fused *plan, int first, int end);

/* ---- The back end's entries ---- */

bool cuda_map(device *gpu, task *work);
bool cuda_reduce(device *gpu, task *work, const reducer *how);
bool cuda_compact(device *gpu, task *work, void **block, int64_t *count);
bool cuda_stencil(device *gpu, const stencil *work);
bool cuda_multiplies(device *gpu, const product *work);
bool cuda_multiply(device *gpu, const product *work);
bool cuda_factorise(device *gpu, factorisation *work);
bool cuda_small_eigen(device *gpu, const small_eigen *work);
bool cuda_fourier(device *gpu, const fourier *work);
bool cuda_user_signature(device *gpu, const user_kernel *kernel, user_signature *signature);
bool cuda_user_launch(device *gpu, const user_kernel *kernel);

void *cuda_allocate(device *gpu, int64_t bytes);
void cuda_release(device *gpu, void *block, int64_t bytes);
bool cuda_trim(device *gpu);

void cuda_kernels_shutdown(device *gpu);
void cuda_blas_shutdown(device *gpu);
void cuda_solver_shutdown(device *gpu);
void cuda_fourier_shutdown(device *gpu);

#endif
