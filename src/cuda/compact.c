/* The two passes of kernels/compact.cu, between which the host learns the result's size. */
#include "cuda/cuda.h"

enum { THREADS = 256, TILE_LANES = 4 * THREADS };

typedef struct compact_arguments {
    int64_t lanes;
    uint32_t *block_counts, *group_counts;
    void *output;
} compact_arguments;

static bool groups_total(int64_t *total, device *gpu, const uint32_t *group_counts,
                         int64_t groups) {
    uint32_t *counts = call_scratch(groups, sizeof *counts);
    if (!counts || !cuda_copy(gpu, counts, group_counts, groups * (int64_t)sizeof *counts, true))
        return false;
    *total = 0;
    for (int64_t i = 0; i < groups; i++)
        *total += counts[i];
    return true;
}

bool cuda_compact(device *gpu, task *work, void **block, int64_t *count) {
    fused_keep_moved_bits(work);
    const cv_dtype dtype = work->outputs[0].dtype;
    fused plan;
    fused_plan(&plan, work, (int)min64(min64(fused_input_lanes(work), 8), 16 / dtype_size(dtype)));
    compact_arguments a = {.lanes = fused_count(&plan, 0, work->ndim)};
    const int64_t blocks = divide_up(a.lanes, TILE_LANES), groups = divide_up(blocks, THREADS);
    a.group_counts = cuda_zeroed_scratch(gpu, (groups + blocks) * (int64_t)sizeof(uint32_t));
    if (!a.group_counts)
        return false;
    a.block_counts = a.group_counts + groups;

    const setting settings[] = {{"THREADS", NULL, THREADS}, {"TYPE", dtype_name(dtype), 0}};
    kernel_request kernel = {"compact.cu", "compact_count", settings, COUNT_OF(settings), &plan};
    const launch how = {blocks, THREADS, 0, &a};
    *block = NULL;
    *count = 0;
    if (!cuda_launch(gpu, &kernel, &how) ||
        (cuda_is_real(gpu) && !groups_total(count, gpu, a.group_counts, groups)))
        return false;
    if (*count == 0)
        return true;
    const int64_t bytes = *count * dtype_size(dtype);
    a.output = device_allocate(gpu, bytes);
    kernel.entry = "compact_write";
    if (a.output && cuda_launch(gpu, &kernel, &how))
        *block = a.output;
    else if (a.output)
        device_release(gpu, a.output, bytes);
    return *block != NULL;
}
