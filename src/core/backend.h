/* What a back end offers. Every function runs under the library's lock, is never given empty work,
 * and may return before the device has finished. The caller counts the launch. */
#ifndef CORE_BACKEND_H
#define CORE_BACKEND_H

#include "core/factorisation.h"
#include "core/fourier.h"
#include "core/keys.h"
#include "core/task.h"

typedef struct device device;

/* out[p] is the sum over q of mask[q] * in[p + q - origin], for each of `batch` packed, row-major
 * volumes. Outside the input, `in` is 0 or wraps around. The type is float32, float64, complex64 or
 * complex128. An infinity or NaN reaches only the sums that contain it. */
typedef struct stencil {
    cv_dtype dtype;
    const void *input, *mask;
    void *output;
    int64_t batch;
    int64_t input_shape[3], mask_shape[3], output_shape[3], origin[3];
    bool wrap;
} stencil;

/* Element (i, j) of matrix k is data[k * step + i * lead + j], or with i and j exchanged if it is
 * transposed. `lead` is at least the length of a stored row, and `step` is not negative. */
typedef struct matrix {
    const void *data;
    int64_t lead, step;
    bool transposed;
} matrix;

/* `batch` packed, row-major products of a (rows x inner) and b (inner x columns). */
typedef struct product {
    cv_dtype dtype;
    int64_t batch, rows, columns, inner;
    matrix a, b;
    void *output;
} product;

/* With s the log of the sum of exp(x) along a row: exp(x - s), x - s, or s alone. */
typedef enum normal_form { NORMAL_SOFTMAX, NORMAL_LOG_SOFTMAX, NORMAL_LOGSUMEXP } normal_form;

typedef struct backend {
    /* Fills in the device's name and properties. */
    bool (*open)(device *self);
    /* Gives back threads, kernels, vendor handles and spare memory; a later call starts up again.
     */
    void (*shutdown)(device *self);
    /* In the child of a fork, where no other thread exists. */
    void (*forked)(device *self);
    bool (*sync)(device *self);

    /* Blocks are aligned to 256 bytes, and may be released while queued work still uses them. */
    void *(*allocate)(device *self, int64_t bytes);
    void (*release)(device *self, void *block, int64_t bytes);
    bool (*trim)(device *self);
    bool (*free_memory)(device *self, int64_t *bytes);
    bool (*zero)(device *self, void *data, int64_t bytes);
    /* Between any two of this device and the host, or another GPU. With `host`, one side may be
     * host memory, which is ready to read or reuse on return. */
    bool (*copy)(device *self, void *to, const void *from, int64_t bytes, bool host);
    /* Whether kernels can use the memory at this address. */
    bool (*reaches)(device *self, const void *address);
    /* Orders the default stream after a host's stream, or with `signal` that stream after it. */
    bool (*order)(device *self, void *stream, bool signal);

    /* These may rearrange the task. map gets it from task_simplify(), and reduce from task_group().
     */
    bool (*map)(device *self, task *work);
    bool (*reduce)(device *self, task *work, const reducer *how);
    /* After task_merge(): packs result 0, in the type of output 0, wherever result 1 (a bool) is
     * set, into a block from device_allocate(). No elements give NULL. */
    bool (*compact)(device *self, task *work, void **block, int64_t *count);
    /* After task_group() of one axis: stores the running fold of result 0 along it, with add, mul,
     * maximum, minimum or logaddexp. With two outputs, result 1 is an i64 position that goes with
     * the maximum or minimum so far: a NaN wins, and of equals the latest. Outputs are packed
     * alike. */
    bool (*scan)(device *self, task *work, const reducer *how);
    /* Along the last axis of result 0, an f32 or f64. A logsumexp's output has stride 0 there. NULL
     * where reductions do as well. */
    bool (*normalise)(device *self, task *work, normal_form form);
    /* After task_merge(): counts result 0, an i64 below `bins`, into int64 totals, unless it is
     * negative. If there is a result 1, an f64, it adds that to float64 totals instead. */
    bool (*tally)(device *self, task *work, void *totals, int64_t bins);
    bool (*sort)(device *self, const sorting *work);
    bool (*select)(device *self, const selection *work);
    bool (*search)(device *self, const searching *work);
    bool (*stencil)(device *self, const stencil *work);
    /* Whether multiply() takes this work. If not, the caller reduces a broadcast product. */
    bool (*multiplies)(device *self, const product *work);
    bool (*multiply)(device *self, const product *work);
    bool (*factorise)(device *self, factorisation *work);
    bool (*small_eigen)(device *self, const small_eigen *work);
    /* NULL on a CPU whose build leaves it out. */
    bool (*fourier)(device *self, const fourier *work);
    /* Only on a GPU. The first needs just the kernel's source and name. */
    bool (*user_signature)(device *self, const user_kernel *kernel, user_signature *signature);
    bool (*user_launch)(device *self, const user_kernel *kernel);
} backend;

extern const backend cpu_backend;

/* Absent from a build without the CUDA headers. */
extern const backend cuda_backend;
/* How many GPUs there are. With none, `reason` says why. It never fails the call. */
int cuda_device_count(char *reason, size_t size);
/* cpu_backend, or while kernels are collected for a pack one that also learns a GPU's. */
const backend *cuda_cpu_backend(void);
/* Page-locked host memory. */
void *cuda_pinned_allocate(device *gpu, int64_t bytes);
void cuda_pinned_release(void *block);

#endif
