/* The CUDA back end's own interface: cudart, and kernels from kernels/. */
#ifndef CUDA_CUDA_H
#define CUDA_CUDA_H

#include "core/dependency.h"
#include "core/device.h"
#include "core/text.h"
#include "core/toolkit.h"

#include <cuda_runtime_api.h>

/* clang-format off */
#define CUDART_FUNCTIONS(X)                                                                        \
    X(cudaGetDeviceCount) X(cudaDeviceGetAttribute) X(cudaDriverGetVersion)                        \
    X(cudaGetDriverEntryPointByVersion) X(cudaMalloc) X(cudaFree)                                  \
    X(cudaDeviceSynchronize) X(cudaGetErrorString) X(cudaGetLastError) X(cudaMemGetInfo)           \
    X(cudaMemPoolCreate) X(cudaMemPoolSetAttribute) X(cudaMemPoolTrimTo)                           \
    X(cudaMallocFromPoolAsync) X(cudaFreeAsync) X(cudaHostAlloc) X(cudaFreeHost)                   \
    X(cudaMemsetAsync) X(cudaMemcpyAsync) X(cudaPointerGetAttributes)                              \
    X(cudaStreamSynchronize) X(cudaStreamQuery) X(cudaStreamWaitEvent)                             \
    X(cudaEventCreateWithFlags) X(cudaEventRecord) X(cudaEventQuery) X(cudaEventDestroy)           \
    X(cudaStreamCreateWithFlags) X(cudaStreamDestroy) X(cudaStreamBeginCapture)                    \
    X(cudaStreamEndCapture) X(cudaGraphInstantiateWithFlags) X(cudaGraphLaunch)                    \
    X(cudaGraphExecKernelNodeSetParams) X(cudaGraphExecDestroy) X(cudaGraphDestroy)                \
    X(cudaLibraryLoadData) X(cudaLibraryGetKernel) X(cudaLibraryUnload)                            \
    X(cudaFuncGetAttributes) X(cudaFuncSetAttribute) X(cudaLaunchKernelExC)
/* clang-format on */

typedef struct cudart_functions {
    CUDART_FUNCTIONS(DEPENDENCY_POINTER)
} cudart_functions;
extern cudart_functions cudart;

/* A GPU that is only planned for, to learn which kernels some work takes. It is not real, nor is a
 * survey's: launches, clearings and copies do nothing there. */
device *cuda_imagined_gpu(void);
static inline bool cuda_is_real(const device *gpu) { return gpu->backend != NULL; }
#define IF_REAL(gpu, succeeds) (!cuda_is_real(gpu) || (succeeds))

/* Makes the GPU's primary context current until the call ends. Call it before a vendor library, and
 * before any function of cudart that is not given the GPU's number. */
bool cuda_enter(device *gpu);
/* Sets the pointer at `slot` to a function of the driver, in the form that it has in CUDA 12.3. */
bool cuda_driver_find(void *slot, const char *name);
/* False in the child of a fork. */
static inline bool cuda_usable(void) { return !toolkit_is_forked; }
static inline bool fail_after_fork(void) {
    return fail(CV_DEVICE_ERROR, "CUDA cannot be used after a fork; start a new process");
}
/* Fails with "WHAT: the cause" unless the result is cudaSuccess. */
bool cuda_check(cudaError_t result, const char *what);
/* If the result is a lack of memory, gives the spare memory back, and says to repeat the call. */
bool cuda_made_room(device *gpu, cudaError_t result);
/* Sets `result` by a call that has no effect when it fails. */
#define CALL_WITH_ROOM(result, gpu, call)                           \
    do {                                                            \
        (result) = (cudaError_t)UNLOCKED(call);                     \
        if ((result) != cudaSuccess && cuda_made_room(gpu, result)) \
            (result) = (cudaError_t)UNLOCKED(call);                 \
    } while (0)

/* Fills in a GPU's name and limits, and makes no context on it but to learn its free memory. */
bool cuda_open(device *gpu);
/* In the layout of the build's headers, whichever cudart is in use. */
bool cuda_properties(struct cudaDeviceProp *properties, const device *gpu);
bool cuda_free_memory(device *gpu, int64_t *bytes);

/* CUDA 13's is longer than CUDA 12's. */
typedef union cuda_address {
    struct cudaPointerAttributes own;
    char room[256];
} cuda_address;
bool cuda_address_find(cuda_address *found, const void *address);

/* How many blocks like this a multiprocessor holds at once, if registers allow. */
static inline int64_t cuda_resident_blocks(const device *gpu, int threads, int64_t shared_bytes) {
    const int64_t taken = max64(shared_bytes + gpu->reserved_shared_bytes, 1);
    return max64(min64(gpu->processor_threads / threads, gpu->processor_shared_bytes / taken), 1);
}

/* ---- Kernels ---- */

/* A macro that a kernel's file is compiled with: `word` if it is set, else `number`. */
typedef struct setting {
    const char *name, *word;
    int64_t number;
} setting;

enum { MAX_SETTINGS = 16 };
/* A pack may have each kernel in two forms; see general.c. */
enum { FORM_TUNED = 1, FORM_GENERAL = 2 };

/* The strings must be constants, since their addresses serve as the key in memory. A file is
 * compiled once for all of its entries that use the same settings. */
typedef struct kernel_request {
    const char *file, *entry;
    const setting *settings;
    size_t setting_count;
    const struct fused *fused; /* the task behind task.cuh, or NULL */
    /* 0 if its general form takes the same launch, and differs only in its access patterns and in
     * having 0 for the settings in the bit set `tuning`. Else the form that this request is. */
    unsigned form, tuning;
} kernel_request;

typedef struct launch {
    int64_t blocks; /* under 2^31 */
    int threads;
    size_t shared_bytes; /* dynamic; above 48 KiB too */
    /* The kernel's one struct, by value. With a fused task it follows the task's arguments. */
    const void *arguments;
    void *stream; /* a caller's, or NULL */
    int cluster;  /* blocks, or 0 */
    bool repeats; /* cuda_launch_again() may. Its struct is then one int64 */
} launch;

/* Finds or compiles the kernel, and queues it. Floating-point contraction is off, so
 * a kernel that wants fma() writes it. */
bool cuda_launch(device *gpu, const kernel_request *kernel, const launch *how);

/* A file with a kernel's entry and settings, which gives the same bits but compiles sooner. A
 * kernel that must be compiled starts as its draft. The second launch that is slower for that has
 * the kernel itself compiled, on another thread. */
typedef struct kernel_draft {
    const char *file;
    launch how;
    bool is_slower;
} kernel_draft;

/* `draft` may be NULL. */
bool cuda_launch_drafted(device *gpu, const kernel_request *kernel, const launch *how,
                         const kernel_draft *draft);

/* Launches a map as the last with its task's number was, if that is remembered, and gives whether
 * it was. That spares a small call the choices and the search for its kernel. */
bool cuda_launch_again(bool *queued, device *gpu, const task *work, void *stream);
/* When a module is unloaded, or one is loaded that may hide another. */
void cuda_launches_forget(void);

/* A user's own text, which may include the files of kernels/, and in which contraction is on. It is
 * compiled once for all of its entries. */
bool cuda_launch_source(device *gpu, const char *source, const char *name, dim3 grid, dim3 block,
                        size_t shared_bytes, void **arguments);

/* The largest power of two, up to 256, that an address is a multiple of. */
static inline uint32_t alignment_of(const void *address) {
    const uint32_t bits = (uint32_t)(uintptr_t)address | 256;
    return bits & (0 - bits);
}

/* As the commands of those names, within another. */
bool cuda_zero(device *gpu, void *data, int64_t bytes);
bool cuda_copy(device *gpu, void *to, const void *from, int64_t bytes, bool host);

static inline void *cuda_zeroed_scratch(device *gpu, int64_t bytes) {
    void *block = device_scratch(gpu, bytes);
    return block && cuda_zero(gpu, block, bytes) ? block : NULL;
}

/* Counters that are 0, for a kernel that leaves them so. */
uint32_t *cuda_tickets(device *gpu, int64_t count);
/* For the command under way. */
void cuda_count_launch(void);

/* ---- A task in a kernel; kernels/task.cuh is the other side ---- */

typedef enum access_pattern {
    ACCESS_VECTOR,    /* a lane is one aligned access */
    ACCESS_UNIT,      /* stride 1, but not aligned */
    ACCESS_BROADCAST, /* stride 0 */
    ACCESS_STRIDED,
    ACCESS_TILED,   /* the transposing map reads it through shared memory */
    ACCESS_BENT,    /* a bend may lie along the lane */
    ACCESS_BENT_RUN /* one does, and away from its corners the stride is 1 */
} access_pattern;

typedef struct access {
    uint8_t pattern;
    uint8_t twin; /* the first operand with the same strides, counting inputs and then outputs */
    bool per_row; /* an input of a task that folds, which is loaded once for each row */
} access;

/* A thread works on lanes: `lanes` neighbours along the task's last axis. */
typedef struct fused {
    const task *work;
    int lanes;
    bool wide;        /* positions or offsets need 64 bits */
    bool whole_lanes; /* the kernel may take it that no lane is short */
    bool general;
    bool folds, across, held; /* as in kernels/reduce.cu */
    access inputs[MAX_INPUTS], outputs[MAX_OUTPUTS];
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
/* Makes it serve any strides. */
void fused_generalise(fused *plan);
/* Sets each input's `per_row`, by the plan's task, `across` and `general`. */
void fused_find_row_inputs(fused *plan);
/* The number of lanes in the axes from `first` up to `end`; only the last axis has fewer lanes than
 * elements. */
int64_t fused_count(const fused *plan, int first, int end);

/* ---- The back end's entries ---- */

bool cuda_sync(device *gpu);
bool cuda_wait(device *gpu, double seconds, bool *idle);
/* This thread has more for a later cuda_wait() to await. */
extern _Thread_local bool cuda_has_queued;
bool cuda_order(device *gpu, void *stream, bool signal);
bool cuda_mark(device *gpu);
bool cuda_wait_for_mark(device *gpu, double seconds, bool *reached);
/* It follows the default stream up to the latest mark. */
void *cuda_marked_stream(const device *gpu);
bool cuda_copy_after_mark(device *gpu, void *to, const void *from, int64_t bytes);

bool cuda_run(device *gpu, command *order, int64_t *launches);
bool cuda_map(device *gpu, task *work, void *stream);
bool cuda_reduce(device *gpu, task *work);
bool cuda_compact(device *gpu, task *work, void **block, int64_t *count);
bool cuda_stencil(device *gpu, const stencil *work);
bool cuda_multiplies(device *gpu, const product *work);
bool cuda_convolves(device *gpu, const convolution_layer *work);
bool cuda_convolve(device *gpu, const convolution_layer *work);
bool cuda_attends(const device *gpu, const attention_layer *work);
bool cuda_attend(device *gpu, const attention_layer *work);
bool cuda_multiply(device *gpu, const product *work);
bool cuda_multiplies_integers(const device *gpu, const product *work);
bool cuda_multiply_integers(device *gpu, const product *work);
/* Each of these two does what comes before the operands are touched, and so may be repeated. */
bool cuda_solver_prepare(device *gpu, const factorisation *work);
bool cuda_fourier_prepare(device *gpu, const fourier *work);
/* These two take a command of cuBLAS, cuDNN, cuSOLVER or cuFFT. */
bool cuda_vendor_accepts(device *gpu, const command *order);
bool cuda_vendor_run(device *gpu, command *order);
bool cuda_factorise(device *gpu, factorisation *work);
bool cuda_small_eigen(device *gpu, const small_eigen *work);
bool cuda_small_solve(device *gpu, const small_solve *work);
bool cuda_fourier(device *gpu, const fourier *work);
bool cuda_user_signature(device *gpu, const user_kernel *kernel, user_signature *signature);
bool cuda_user_launch(device *gpu, const user_kernel *kernel);

void *cuda_allocate(device *gpu, int64_t bytes);
void cuda_release(device *gpu, void *block, int64_t bytes);
bool cuda_trim(device *gpu);
/* Gives back the buffers that large transfers go through. */
void cuda_transfers_trim(device *gpu);

void cuda_waits_shutdown(device *gpu);
void cuda_tickets_shutdown(device *gpu);
void cuda_collected_forget(void);
void cuda_kernels_shutdown(device *gpu);
void cuda_blas_shutdown(device *gpu);
void cuda_convolution_shutdown(device *gpu);
void cuda_solver_shutdown(device *gpu);
void cuda_fourier_shutdown(device *gpu);

#endif
