/* The back end's table. */
#include "cuda/backend.h"
#include "cuda/compile.h"
#include "cuda/graph.h"
#include "cuda/order.h"
#include "cuda/solver.h"
#include "cuda/survey.h"

bool cuda_check(cudaError_t result, const char *what) {
    if (result == cudaSuccess)
        return true;
    /* A host that shares cudart must not find our error in it. */
    cudart.cudaGetLastError();
    return fail(result == cudaErrorMemoryAllocation ? CV_OUT_OF_MEMORY : CV_DEVICE_ERROR, "%s: %s",
                what, cudart.cudaGetErrorString(result));
}

static void cuda_shutdown(device *gpu) {
    builds_cancel();
    if (!cuda_usable() || !cuda_was_entered(gpu) || !cuda_sync(gpu))
        return;
    graphs_drop(gpu);
    cuda_convolution_shutdown(gpu);
    cuda_fourier_shutdown(gpu);
    cuda_solver_shutdown(gpu);
    cuda_blas_shutdown(gpu);
    cuda_kernels_shutdown(gpu);
    cuda_collected_forget();
    cuda_tickets_shutdown(gpu);
    cuda_trim(gpu);
    cuda_waits_shutdown(gpu);
}

bool cuda_free_memory(device *gpu, int64_t *bytes) {
    size_t available = 0, total = 0;
    if (!cuda_enter(gpu) ||
        !cuda_check(cudart.cudaMemGetInfo(&available, &total), "reading the free memory"))
        return false;
    *bytes = (int64_t)available;
    return true;
}

bool cuda_address_find(cuda_address *found, const void *address) {
    *found = (cuda_address){.room = {0}};
    return cuda_check(cudart.cudaPointerGetAttributes(&found->own, address),
                      "looking up an address");
}

static bool cuda_reaches(device *gpu, const void *address) {
    cuda_address found;
    return cuda_enter(gpu) && cuda_address_find(&found, address) &&
           found.own.type != cudaMemoryTypeUnregistered && found.own.devicePointer == address;
}

static bool cuda_accepts(device *gpu, const command *order) {
    switch (order->kind) {
    case COMMAND_MULTIPLY:
    case COMMAND_CONVOLVE: return cuda_vendor_accepts(gpu, order);
    case COMMAND_ATTEND: return cuda_attends(gpu, order->attend);
    case COMMAND_SELECT: return cuda_selects(order->select);
    default: return true;
    }
}

const backend cuda_backend = {
    .open = cuda_open,
    .shutdown = cuda_shutdown,
    .sync = cuda_sync,
    .wait = cuda_wait,
    .mark = cuda_mark,
    .wait_for_mark = cuda_wait_for_mark,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .trim = cuda_trim,
    .free_memory = cuda_free_memory,
    .reaches = cuda_reaches,
    .order = cuda_order,
    .accepts = cuda_accepts,
    .batches = solver_batches,
    .run = cuda_run,
    .prepare = cuda_prepare,
    .replay = cuda_replay,
    .forget = cuda_replay_forget,
    .user_signature = cuda_user_signature,
};
