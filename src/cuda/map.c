/* Choosing the shape of an element-wise kernel. */
#include "cuda/cuda.h"

enum {
    THREADS = 256,
    MOST_UNROLL = 8,
    /* A transposing tile, and the most that the elements of its inputs may add up to. */
    TILE_BYTES = 16 << 10,
    MOST_TILED_BYTES = 16,
    LEAST_TILE_COLUMNS = 16
};

/* A warp's stores must be contiguous, so an output that is not aligned takes narrower lanes. */
static int lanes_for(const task *work) {
    int lanes = work->mode == WRITE_PLAIN ? fused_natural_lanes(work) : 1;
    while (lanes > 1 && fused_pattern(work, &work->outputs[0], lanes) != ACCESS_VECTOR)
        lanes /= 2;
    return lanes;
}

/* The axis along which an input is contiguous, if that is not the last, where it is strided. */
static int crossing_axis(const task *work, const operand *input) {
    const int last = work->ndim - 1;
    if (!input->data || abs64(input->strides[last]) <= 1)
        return -1;
    for (int d = 0; d < last; d++)
        if (abs64(input->strides[d]) == 1)
            return d;
    return -1;
}

/* If the task gains by tiles, this makes their rows its last axis but one. */
static bool arrange_for_tiles(task *work) {
    const int last = work->ndim - 1;
    int axis = -1;
    for (int i = 0; axis < 0 && i < work->input_count; i++)
        axis = crossing_axis(work, &work->inputs[i]);
    if (axis < 0 || work->mode != WRITE_PLAIN || work->shape[last] < LEAST_TILE_COLUMNS)
        return false;
    int order[TASK_DIMS];
    for (int d = 0; d <= last; d++)
        order[d] = d;
    order[axis] = last - 1;
    order[last - 1] = axis;
    task_permute(work, order);
    return true;
}

static bool launch_tiles(device *gpu, const task *work) {
    const int last = work->ndim - 1;
    int64_t tiled_bytes = 0;
    uint32_t tiled = 0;
    for (int i = 0; i < work->input_count; i++) {
        const int64_t size = dtype_size(work->inputs[i].dtype);
        if (crossing_axis(work, &work->inputs[i]) == last - 1 &&
            tiled_bytes + size <= MOST_TILED_BYTES) {
            tiled |= 1U << i;
            tiled_bytes += size;
        }
    }
    const int64_t elements = TILE_BYTES >> bits_to_count(max64(tiled_bytes, 4));
    const int64_t rows =
        min64(INT64_C(1) << bits_to_count(work->shape[last - 1]), elements >= 4096 ? 64 : 32);
    const int64_t columns = elements / rows;
    fused plan;
    fused_plan(&plan, work, (int)min64(lanes_for(work), elements / THREADS));
    for (int i = 0; i < work->input_count; i++)
        if (tiled >> i & 1)
            plan.inputs[i] = ACCESS_TILED;

    const setting settings[] = {
        {"THREADS", NULL, THREADS}, {"ROWS", NULL, rows}, {"COLUMNS", NULL, columns}};
    const kernel_request kernel = {"transpose.cu", "transpose", settings, COUNT_OF(settings),
                                   &plan};
    const int64_t row_tiles = divide_up(work->shape[last - 1], rows);
    const int64_t column_tiles = divide_up(work->shape[last], columns);
    const uint32_t arguments[] = {(uint32_t)row_tiles, (uint32_t)column_tiles};
    const int64_t blocks = fused_count(&plan, 0, last - 1) * row_tiles * column_tiles;
    return cuda_launch(gpu, &kernel, &(launch){blocks, THREADS, 0, arguments});
}

/* Enough lanes that each thread has 16 bytes on their way from memory. */
static int64_t unroll_for(const task *work, int lanes) {
    int64_t bytes = 0;
    for (int i = 0; i < work->input_count; i++)
        if (work->inputs[i].data)
            bytes = max64(bytes, dtype_size(work->inputs[i].dtype) * lanes);
    if (bytes == 0)
        bytes = dtype_size(work->outputs[0].dtype) * lanes;
    return max64(1, min64(min64(16 / bytes, MOST_UNROLL), 32 / lanes));
}

bool cuda_map(device *gpu, task *work) {
    fused_keep_moved_bits(work);
    if (arrange_for_tiles(work))
        return launch_tiles(gpu, work);
    fused plan;
    fused_plan(&plan, work, lanes_for(work));
    const int64_t unroll = unroll_for(work, plan.lanes), lanes = fused_count(&plan, 0, work->ndim);
    const cv_dtype written = work->outputs[0].dtype;
    const setting settings[] = {{"THREADS", NULL, THREADS},
                                {"UNROLL", NULL, unroll},
                                {"SCATTER", dtype_name(written), 0},
                                {"ACCUMULATE", NULL, work->mode == WRITE_SCATTER_ADD},
                                {"LOGICAL", NULL, written == CV_BOOL}};
    const kernel_request kernel = {"map.cu", "map", settings,
                                   work->mode == WRITE_PLAIN ? 2 : COUNT_OF(settings), &plan};
    const launch how = {divide_up(lanes, THREADS * unroll), THREADS, 0, &lanes};
    const kernel_draft draft = {"map_draft.cu", divide_up(lanes * plan.lanes, THREADS)};
    const bool drafts = work->mode == WRITE_PLAIN && !plan.wide && !work->user;
    return cuda_launch_drafted(gpu, &kernel, &how, drafts ? &draft : NULL);
}
