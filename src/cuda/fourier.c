/* Transforms through cuFFT. Plans are kept, but their workspace comes from the pool at each use. */
#include "cuda/cuda.h"

#include <cufft.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(cufftCreate) X(cufftDestroy) X(cufftSetAutoAllocation) X(cufftMakePlanMany64)                \
    X(cufftSetWorkArea) X(cufftExecC2C) X(cufftExecR2C) X(cufftExecC2R)                            \
    X(cufftExecZ2Z) X(cufftExecD2Z) X(cufftExecZ2D)
/* clang-format on */

static struct { FUNCTIONS(DEPENDENCY_POINTER) } api;
static const char *const names[] = {FUNCTIONS(DEPENDENCY_SYMBOL)};

enum { KEPT_PLANS = 32 };

/* Of one type throughout, so that it has no padding and compares as bytes. */
typedef struct plan_key {
    long long type, rank, interleaved, batch, extents[3];
} plan_key;

typedef struct kept_plan {
    plan_key key;
    uint64_t last_use; /* 0 for a free place */
    cufftHandle handle;
    size_t work_bytes;
} kept_plan;

static kept_plan plans[MAX_GPUS][KEPT_PLANS];
static uint64_t uses;

/* Makes the call in a pause. */
#define fft_check(call) fft_succeeded((cufftResult)UNLOCKED(call))

static const char *status_text(cufftResult status) {
    /* By number, since each version's header lacks some. */
    static const char *const texts[] = {[1] = "an invalid plan",
                                        [3] = "an invalid type",
                                        [4] = "an invalid value",
                                        [5] = "an internal error",
                                        [6] = "its kernel did not run",
                                        [7] = "it could not start",
                                        [9] = "unaligned data",
                                        [10] = "missing parameters",
                                        [11] = "the plan is for another device",
                                        [12] = "a parse error",
                                        [13] = "no workspace",
                                        [14] = "not implemented",
                                        [17] = "a library that it needs is missing",
                                        [18] = "NVRTC failed",
                                        [19] = "nvJitLink failed"};
    return (size_t)status < COUNT_OF(texts) && texts[status] ? texts[status] : "an unknown error";
}

static bool fft_succeeded(cufftResult status) {
    if (status == CUFFT_SUCCESS)
        return true;
    if (status == CUFFT_ALLOC_FAILED)
        return fail(CV_OUT_OF_MEMORY, "cuFFT is out of memory");
    if (status == CUFFT_INVALID_SIZE || status == CUFFT_NOT_SUPPORTED)
        return fail(CV_UNSUPPORTED, "cuFFT does not take a transform of this size");
    return fail(CV_DEVICE_ERROR, "cuFFT failed: %s (status %d)", status_text(status), (int)status);
}

static plan_key key_of(const fourier *work) {
    static const cufftType types[][2] = {[FOURIER_FORWARD] = {CUFFT_C2C, CUFFT_Z2Z},
                                         [FOURIER_BACKWARD] = {CUFFT_C2C, CUFFT_Z2Z},
                                         [FOURIER_FROM_REAL] = {CUFFT_R2C, CUFFT_D2Z},
                                         [FOURIER_TO_REAL] = {CUFFT_C2R, CUFFT_Z2D}};
    plan_key key = {.type = types[work->kind][work->dtype == CV_COMPLEX128],
                    .rank = work->rank,
                    .interleaved = work->interleaved,
                    .batch = work->batch};
    for (int d = 0; d < work->rank; d++)
        key.extents[d] = work->extents[d];
    return key;
}

static void plan_drop(kept_plan *plan) {
    if (plan->last_use)
        api.cufftDestroy(plan->handle);
    plan->last_use = 0;
}

static cufftResult plan_describe(kept_plan *plan, fourier_kind kind) {
    plan_key key = plan->key, input = key, output = key;
    if (!key.interleaved)
        return api.cufftMakePlanMany64(plan->handle, (int)key.rank, key.extents, NULL, 1, 0, NULL,
                                       1, 0, (cufftType)key.type, key.batch, &plan->work_bytes);
    if (kind == FOURIER_FROM_REAL || kind == FOURIER_TO_REAL)
        (kind == FOURIER_TO_REAL ? &input : &output)->extents[key.rank - 1] =
            key.extents[key.rank - 1] / 2 + 1;
    return api.cufftMakePlanMany64(plan->handle, (int)key.rank, key.extents, input.extents,
                                   key.batch, 1, output.extents, key.batch, 1, (cufftType)key.type,
                                   key.batch, &plan->work_bytes);
}

/* A kept plan, or a new one in the place of the one that has gone unused for longest. */
static kept_plan *plan_find(device *gpu, const fourier *work) {
    plan_key key = key_of(work);
    kept_plan *oldest = plans[gpu->id];
    for (kept_plan *plan = oldest; plan < plans[gpu->id] + KEPT_PLANS; plan++) {
        if (plan->last_use && memcmp(&plan->key, &key, sizeof key) == 0) {
            plan->last_use = ++uses;
            return plan;
        }
        oldest = plan->last_use < oldest->last_use ? plan : oldest;
    }
    plan_drop(oldest);
    if (!fft_check(api.cufftCreate(&oldest->handle)))
        return NULL;
    oldest->key = key;
    oldest->last_use = ++uses;
    if (fft_check(api.cufftSetAutoAllocation(oldest->handle, 0)) &&
        fft_check(plan_describe(oldest, work->kind)))
        return oldest;
    plan_drop(oldest);
    return NULL;
}

static cufftResult plan_run(const kept_plan *plan, const fourier *work) {
    int direction = work->kind == FOURIER_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE;
    switch (plan->key.type) {
    case CUFFT_C2C: return api.cufftExecC2C(plan->handle, work->input, work->output, direction);
    case CUFFT_Z2Z: return api.cufftExecZ2Z(plan->handle, work->input, work->output, direction);
    case CUFFT_R2C: return api.cufftExecR2C(plan->handle, work->input, work->output);
    case CUFFT_D2Z: return api.cufftExecD2Z(plan->handle, work->input, work->output);
    case CUFFT_C2R: return api.cufftExecC2R(plan->handle, work->input, work->output);
    default: return api.cufftExecZ2D(plan->handle, work->input, work->output);
    }
}

bool cuda_fourier_prepare(device *gpu, const fourier *work) {
    return cuda_enter(gpu) && dependency_bind(DEPENDENCY_CUFFT, &api, names, COUNT_OF(names)) &&
           plan_find(gpu, work);
}

/* cuFFT reads real numbers in pairs, which must be aligned. */
static bool input_align(device *gpu, fourier *work) {
    const int64_t size = dtype_size(work->dtype);
    if (alignment_of(work->input) >= size)
        return true;
    const int64_t bytes = work->batch * shape_size(work->extents, work->rank) * size / 2;
    const void *given = work->input;
    return (work->input = device_scratch(gpu, bytes)) &&
           cuda_copy(gpu, work->input, given, bytes, false);
}

bool cuda_fourier(device *gpu, const fourier *work) {
    const kept_plan *plan = plan_find(gpu, work);
    fourier aligned = *work;
    void *area = plan && plan->work_bytes ? device_scratch(gpu, (int64_t)plan->work_bytes) : NULL;
    return plan && !call_failed() && input_align(gpu, &aligned) &&
           IF_REAL(gpu, (!area || fft_check(api.cufftSetWorkArea(plan->handle, area))) &&
                            fft_check(plan_run(plan, &aligned)));
}

void cuda_fourier_shutdown(device *gpu) {
    for (int i = 0; i < KEPT_PLANS; i++)
        plan_drop(&plans[gpu->id][i]);
}
