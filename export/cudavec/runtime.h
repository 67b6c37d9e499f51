/* Errors, versions, devices, memory and counters. */
#ifndef CUDAVEC_RUNTIME_H
#define CUDAVEC_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cv_status {
    CV_OK = 0,
    CV_INVALID_ARGUMENT = 1,
    CV_SHAPE_ERROR = 2,
    CV_TYPE_ERROR = 3,
    CV_INDEX_ERROR = 4,   /* a position or an axis is out of range */
    CV_OUT_OF_MEMORY = 5, /* the call had no effect: release arrays and repeat it */
    CV_DEVICE_ERROR = 6,
    CV_MISSING_LIBRARY = 7,
    CV_COMPILE_ERROR = 8,
    CV_FILE_ERROR = 9,
    CV_LINALG_ERROR = 10, /* a singular or indefinite matrix, or no convergence */
    CV_UNSUPPORTED = 11   /* not on this device */
} cv_status;

/* The calling thread's latest error, or "". A success does not clear it. */
const char *cv_last_error(void);
/* The errno behind that error, if it is a CV_FILE_ERROR that the system gave; otherwise 0. */
int32_t cv_last_errno(void);
/* Makes cv_last_error() give "". */
void cv_clear_error(void);

/* "major.minor.patch" */
const char *cv_version(void);

/* Every public header as preprocessed C, for LuaJIT's ffi.cdef, Python's cffi and the loader. */
const char *cv_declarations(void);
/* The same as JSON, with each function's summary and its parameters' roles and defaults, from which
 * bindings are generated. The library owns the text. */
const char *cv_describe(void);

/* ---- Devices ---- */

/* A GPU's CUDA ordinal, or one of the two values below. */
typedef int32_t cv_device;
enum { CV_DEVICE_DEFAULT = -2, CV_DEVICE_CPU = -1 };

/* How many GPUs there are, or 0 if none can be used, as without a driver or cudart. One that is too
 * old keeps its number, and using it fails. */
int32_t cv_gpu_count(void);

/* The device behind CV_DEVICE_DEFAULT and the drop-in interfaces, for all threads. At first it is
 * the one that CUDAVEC_DEVICE names, else the first GPU that can be used, else the CPU. */
cv_status cv_default_device(cv_device *device);
cv_status cv_set_default_device(cv_device device);

/* Why the first default device is the CPU, or "" when it is a GPU. */
const char *cv_cpu_reason(void);

/* Reads "cpu", "cuda" or "cuda:N". */
cv_status cv_parse_device(cv_device *device, const char *text);

/* A name for people, such as "NVIDIA H100 80GB HBM3". The library owns it. */
cv_status cv_device_name(const char **name, cv_device device);

typedef enum cv_property {
    CV_PROPERTY_TOTAL_MEMORY = 0,      /* bytes */
    CV_PROPERTY_FREE_MEMORY = 1,       /* bytes, as the driver or the system sees them */
    CV_PROPERTY_PROCESSORS = 2,        /* multiprocessors, or CPU threads */
    CV_PROPERTY_COMPUTE_CAPABILITY = 3 /* 90 for sm_90; 0 on the CPU */
} cv_property;

cv_status cv_device_property(int64_t *value, cv_device device, cv_property property);

/* The libraries that are opened at first use: "cudart", "nvrtc", "cublas" and so on, and NULL past
 * the last. cv_dependency_path() opens one and gives its file, or CV_MISSING_LIBRARY. */
const char *cv_dependency_name(int64_t index);
cv_status cv_dependency_path(const char **path, const char *name);
/* Another folder to look for them in, by its absolute path: after the library's own and those added
 * earlier, and before the system's. There is room for 16. Add them before the first use of a
 * device.
 */
cv_status cv_add_dependency_folder(const char *path);

/* The folder of the kernel cache, or "" when the environment names none. */
const char *cv_cache_directory(void);

/* Waits for all queued work on the device. First it evaluates the pending results of reductions and
 * joins that no evaluated array has consumed, but no other pending arrays. @waits */
cv_status cv_sync(cv_device device);
/* The same, for at most `seconds`, and gives whether the work is done. @waits */
cv_status cv_sync_for(bool *done, cv_device device, double seconds);

/* Order the library's work with a host's cudaStream_t, without blocking the caller. After
 * cv_stream_wait(), later library work waits for what `stream` holds now. After cv_stream_signal(),
 * later work on `stream` waits for what the library has queued. Both do nothing on the CPU. */
cv_status cv_stream_wait(cv_device device, void *stream);
cv_status cv_stream_signal(cv_device device, void *stream);

/* ---- Memory, in bytes ---- */

/* Held by arrays and CudaMalloc blocks: now, and at most since the last reset. */
cv_status cv_memory_in_use(int64_t *bytes, cv_device device);
cv_status cv_memory_peak(int64_t *bytes, cv_device device);
cv_status cv_reset_memory_peak(cv_device device);

/* The most that may be in use. Setting 0 restores the default: the device's total memory, or under
 * WDDM what was free at its first use. */
cv_status cv_memory_limit(int64_t *bytes, cv_device device);
cv_status cv_set_memory_limit(cv_device device, int64_t bytes);

/* Gives freed memory that the library keeps for reuse back to the driver or the system. */
cv_status cv_trim_memory(cv_device device);

/* ---- Control ---- */

/* With fusion off, each operation runs at once. CUDAVEC_FUSION=0 starts with it off. */
bool cv_fusion_enabled(void);
void cv_set_fusion(bool enabled);

/* Whether float32 matrix products and convolutions may round their factors to TF32's 11 bits, for
 * the tensor cores of sm_80 and later. Sums stay in float32. It starts as false. */
bool cv_tf32_enabled(void);
void cv_set_tf32(bool enabled);

typedef enum cv_counter {
    CV_COUNTER_LAUNCHES = 0,     /* kernels and vendor-library calls, on any device */
    CV_COUNTER_COPIES = 1,       /* plain copies of memory */
    CV_COUNTER_COMPILES = 2,     /* runs of the compiler */
    CV_COUNTER_KERNELS = 3,      /* GPU kernels loaded, whether compiled or found in the cache */
    CV_COUNTER_ALLOCATIONS = 4,  /* blocks of device memory */
    CV_COUNTER_BYTES_WRITTEN = 5 /* by copies, and by fused kernels at each position */
} cv_counter;

/* A total since the library was loaded, or -1 for an unknown counter. */
int64_t cv_read_counter(cv_counter counter);

/* Stops the worker threads and gives back kernels, vendor handles and spare memory. Live arrays
 * stay valid, and a later call starts up again. @waits */
cv_status cv_shutdown(void);

#ifdef __cplusplus
}
#endif

#endif
