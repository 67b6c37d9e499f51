/* Running cuBLAS, cuDNN, cuSOLVER and cuFFT, which allocate memory of their own, and report the
 * lack of it under many names. */
#include "cuda/graph.h"

/* With less free, a failure of theirs is put down to memory. Loading their kernels takes as much.
 */
enum { SHORT_OF_MEMORY = 256 << 20, CAUSE_BYTES = 512 };

/* Of a product or a convolution this is all, since it leaves its factors as they were. */
static bool repeatable_part(device *gpu, const command *order) {
    return order->kind == COMMAND_MULTIPLY    ? cuda_multiply(gpu, order->multiply)
           : order->kind == COMMAND_CONVOLVE  ? cuda_convolve(gpu, order->convolve)
           : order->kind == COMMAND_FACTORISE ? cuda_solver_prepare(gpu, order->factorise)
                                              : cuda_fourier_prepare(gpu, order->fourier);
}

static bool remaining_part(device *gpu, command *order) {
    return order->kind == COMMAND_MULTIPLY || order->kind == COMMAND_CONVOLVE ||
           (order->kind == COMMAND_FACTORISE ? cuda_factorise(gpu, order->factorise)
                                             : cuda_fourier(gpu, order->fourier));
}

static bool may_lack_memory(void) {
    return cuda_usable() && (call_status() == CV_OUT_OF_MEMORY || call_status() == CV_DEVICE_ERROR);
}

/* Gives the spare memory back, so that the host can repeat its call, and says if it should. */
static void failure_settle(device *gpu) {
    char cause[CAUSE_BYTES];
    const cv_status status = call_status();
    int64_t available = 0;
    snprintf(cause, sizeof cause, "%s", call_failure());
    call_recover();
    if (!cuda_free_memory(gpu, &available) || !cuda_trim(gpu))
        return;
    if (status == CV_DEVICE_ERROR && available < SHORT_OF_MEMORY)
        fail(CV_OUT_OF_MEMORY, "out of memory on %s: %s, with %lld bytes free", gpu->label, cause,
             (long long)available);
    else
        fail(status, "%s", cause);
}

/* A vendor's handles and plans serve one call at a time. */
static bool taken[MAX_GPUS];

/* Its work counts as one launch. cuSOLVER may wait, and cuFFT's plans come and go. In a
 * survey, their libraries open while the kernels compile, and they take their scratch. */
bool cuda_vendor_run(device *gpu, command *order) {
    if ((order->kind == COMMAND_FACTORISE || order->kind == COMMAND_FOURIER) && cuda_is_real(gpu) &&
        !graph_goes_without())
        return false;
    turn_take(&taken[gpu->id]);
    bool queued = repeatable_part(gpu, order);
    if (!queued && may_lack_memory()) {
        call_recover();
        queued = cuda_trim(gpu) && repeatable_part(gpu, order);
    }
    queued = queued && remaining_part(gpu, order);
    if (queued)
        cuda_count_launch();
    else if (may_lack_memory())
        failure_settle(gpu);
    turn_give(&taken[gpu->id]);
    return queued;
}

/* A plain product's answer needs no library. */
bool cuda_vendor_accepts(device *gpu, const command *order) {
    if (order->kind == COMMAND_MULTIPLY && !order->multiply->bias)
        return cuda_multiplies(gpu, order->multiply);
    turn_take(&taken[gpu->id]);
    const bool accepts = order->kind == COMMAND_MULTIPLY ? cuda_multiplies(gpu, order->multiply)
                                                         : cuda_convolves(gpu, order->convolve);
    turn_give(&taken[gpu->id]);
    if (call_failed())
        log_line("a %s goes another way: %s", command_name(order), call_failure());
    call_recover();
    return accepts;
}
