/* Turning commands into launches: on a GPU, or only to learn which kernels they take. */
#include "cuda/backend.h"
#include "cuda/graph.h"
#include "cuda/order.h"
#include "cuda/pack.h"
#include "cuda/survey.h"

static _Thread_local int64_t *launch_count;

void cuda_count_launch(void) {
    if (launch_count)
        ++*launch_count;
}

/* Of several, all are loaded before the first is launched. */
static bool maps_run(device *gpu, const command *order) {
    if (order->maps.count > 1 && cuda_is_real(gpu) && !graph_is_being_made() &&
        !cuda_prepare(gpu, &order, 1, &(int64_t){0}))
        return false;
    for (int i = 0; i < order->maps.count; i++)
        if (!cuda_map(gpu, order->maps.tasks[i], order->stream))
            return false;
    return true;
}

static bool command_run(device *gpu, command *order) {
    switch (order->kind) {
    case COMMAND_ZERO:
        cuda_count_launch();
        return cuda_zero(gpu, order->move.to, order->move.bytes);
    case COMMAND_COPY:
        if (order->move.after_mark)
            return cuda_copy_after_mark(gpu, order->move.to, order->move.from, order->move.bytes);
        return cuda_copy(gpu, order->move.to, order->move.from, order->move.bytes,
                         order->move.host);
    case COMMAND_MAP: return maps_run(gpu, order);
    case COMMAND_REDUCE: return cuda_reduce(gpu, order->reduce);
    case COMMAND_SCAN: return cuda_scan(gpu, order->scan.work, &order->scan.how);
    case COMMAND_COMPACT:
        return cuda_compact(gpu, order->compact.work, &order->compact.block, &order->compact.count);
    case COMMAND_TALLY:
        return cuda_tally(gpu, order->tally.work, order->tally.totals, order->tally.bins);
    case COMMAND_SORT: return cuda_sort(gpu, order->sort);
    case COMMAND_SELECT: return cuda_select(gpu, order->select);
    case COMMAND_SEARCH: return cuda_search(gpu, order->search);
    case COMMAND_STENCIL: return cuda_stencil(gpu, order->stencil);
    case COMMAND_SMALL_EIGEN: return cuda_small_eigen(gpu, order->small_eigen);
    case COMMAND_SMALL_SOLVE: return cuda_small_solve(gpu, order->small_solve);
    case COMMAND_ATTEND: return cuda_attend(gpu, order->attend);
    case COMMAND_USER: return cuda_user_launch(gpu, order->user);
    default:
        if (order->kind == COMMAND_MULTIPLY && !dtype_is_inexact(order->multiply->dtype))
            return cuda_multiply_integers(gpu, order->multiply);
        return gpu == cuda_imagined_gpu() || cuda_vendor_run(gpu, order);
    }
}

/* Making room for one command may run another. */
bool cuda_run(device *gpu, command *order, int64_t *launches) {
    int64_t *outer = launch_count;
    launch_count = launches;
    cuda_has_queued = true;
    const bool queued = command_run(gpu, order);
    launch_count = outer;
    return queued;
}

device *cuda_imagined_gpu(void) {
    static device imagined = {.label = "a GPU",
                              .processors = 128,
                              .capability = 90,
                              .processor_threads = 2048,
                              .processor_shared_bytes = 228 << 10,
                              .has_clusters = true};
    return &imagined;
}

/* It works on a copy, since a back end may rearrange its tasks. */
bool cuda_plan_only(device *unreal, const command *order) {
    void *memory = call_scratch((int64_t)command_bytes(order), 1);
    return memory && cuda_run(unreal, command_copy_into(memory, order), NULL);
}

bool cuda_collect(const command *order) {
    return !collection_forms() || cuda_plan_only(cuda_imagined_gpu(), order);
}
