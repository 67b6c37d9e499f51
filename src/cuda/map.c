/* Choosing the shape of an element-wise kernel. */
#include "cuda/pack.h"

enum {
    THREADS = 256,
    MOST_UNROLL = 8,
    /* The bytes that a thread may have on their way from memory, which wait in registers. */
    MOST_IN_FLIGHT = 320,
    /* For up to this many elements, the launch costs more than a draft's work. */
    MOST_QUICKLY_DRAFTED = 1 << 16,
    /* A map with up to this many axes has one general form. */
    GENERAL_AXES = 6,
    /* A transposing tile, and the most that the elements of its inputs may add up to. */
    TILE_BYTES = 16 << 10,
    MOST_TILED_BYTES = 16,
    LEAST_TILE_COLUMNS = 16
};

/* Whether a thread that takes this many elements has the registers, and a program of a size that
 * compiles in good time. */
static bool thread_takes(const task *work, int64_t elements) {
    int64_t bytes = 0;
    for (int i = 0; i < work->input_count; i++)
        if (work->inputs[i].data && operand_step(work, &work->inputs[i], work->ndim - 1) != 0)
            bytes += dtype_size(work->inputs[i].dtype);
    return elements * bytes <= MOST_IN_FLIGHT && elements * work->term_count <= 2 * MAX_TERMS;
}

/* A warp's stores must be contiguous, so an output that is not aligned takes narrower lanes. */
static int lanes_for(const task *work) {
    int lanes = work->mode == WRITE_PLAIN ? fused_natural_lanes(work) : 1;
    for (int i = 0; i < work->output_count; i++)
        while (lanes > 1 && fused_pattern(work, &work->outputs[i], lanes) != ACCESS_VECTOR)
            lanes /= 2;
    while (lanes > 1 && !thread_takes(work, lanes))
        lanes /= 2;
    return lanes;
}

/* The axis along which an input is contiguous, if that is not the last, where it is strided. */
static int crossing_axis(const task *work, const operand *input) {
    const int last = work->ndim - 1;
    if (!input->data || input->bend_count || abs64(input->strides[last]) <= 1)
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

static bool launch_tiles(device *gpu, const task *work, void *stream) {
    const int last = work->ndim - 1;
    int64_t tiled_bytes = 0;
    bool tiled[MAX_INPUTS] = {false};
    for (int i = 0; i < work->input_count; i++) {
        const int64_t size = dtype_size(work->inputs[i].dtype);
        if (crossing_axis(work, &work->inputs[i]) == last - 1 &&
            tiled_bytes + size <= MOST_TILED_BYTES) {
            tiled[i] = true;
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
        if (tiled[i])
            plan.inputs[i].pattern = ACCESS_TILED;

    const setting settings[] = {
        {"THREADS", NULL, THREADS}, {"ROWS", NULL, rows}, {"COLUMNS", NULL, columns}};
    const kernel_request kernel = {"transpose.cu",     "transpose", settings,
                                   COUNT_OF(settings), &plan,       FORM_TUNED};
    const int64_t row_tiles = divide_up(work->shape[last - 1], rows);
    const int64_t column_tiles = divide_up(work->shape[last], columns);
    const uint32_t arguments[] = {(uint32_t)row_tiles, (uint32_t)column_tiles};
    const int64_t blocks = fused_count(&plan, 0, last - 1) * row_tiles * column_tiles;
    return cuda_launch(gpu, &kernel, &(launch){blocks, THREADS, 0, arguments, stream});
}

/* Enough lanes that each thread has 16 bytes on their way from memory. */
static int64_t unroll_for(const task *work, int lanes) {
    int64_t bytes = 0;
    for (int i = 0; i < work->input_count; i++)
        if (work->inputs[i].data)
            bytes = max64(bytes, dtype_size(work->inputs[i].dtype) * lanes);
    if (bytes == 0)
        bytes = dtype_size(work->outputs[0].dtype) * lanes;
    /* A gather waits twice: for its offset, and for its element. */
    bool gathers = false;
    for (int i = 0; i < work->input_count; i++)
        gathers |= work->inputs[i].reach > 0;
    int64_t unroll = max64(1 + gathers, min64(min64(16 / bytes, MOST_UNROLL), 32 / lanes));
    while (unroll > 1 && !thread_takes(work, 2 * unroll * lanes))
        unroll /= 2;
    return unroll;
}

static bool launch_lanes(device *gpu, const task *work, void *stream, bool general) {
    fused plan;
    fused_plan(&plan, work, general ? 1 : lanes_for(work));
    if (general)
        fused_generalise(&plan);
    /* The code for short lanes costs registers, most of all beside bends. */
    plan.whole_lanes =
        work->bend_count > 0 && plan.lanes > 1 && work->shape[work->ndim - 1] % plan.lanes == 0;
    const int64_t unroll = general ? 1 : unroll_for(work, plan.lanes);
    const int64_t lanes = fused_count(&plan, 0, work->ndim);
    const cv_dtype written = work->outputs[0].dtype;
    const setting settings[] = {{"THREADS", NULL, THREADS},
                                {"UNROLL", NULL, unroll},
                                {"SCATTER", dtype_name(written), 0},
                                {"ACCUMULATE", NULL, work->mode == WRITE_SCATTER_ADD}};
    const kernel_request kernel = {"map.cu", "map",
                                   settings, work->mode == WRITE_PLAIN ? 2 : COUNT_OF(settings),
                                   &plan,    general ? FORM_GENERAL : FORM_TUNED};
    const launch how = {
        divide_up(lanes, THREADS * unroll), THREADS, 0, &lanes, stream, .repeats = !general};
    const bool is_large = lanes * plan.lanes > MOST_QUICKLY_DRAFTED;
    const kernel_draft draft = {
        "map_draft.cu",
        {divide_up(lanes * plan.lanes, THREADS), THREADS, 0, &lanes, stream, .repeats = !is_large},
        is_large};
    const bool drafts = work->mode == WRITE_PLAIN && !plan.wide && !work->user && !general;
    return cuda_launch_drafted(gpu, &kernel, &how, drafts ? &draft : NULL);
}

static bool map_tuned(device *gpu, task *work, void *stream) {
    return arrange_for_tiles(work) ? launch_tiles(gpu, work, stream)
                                   : launch_lanes(gpu, work, stream, false);
}

/* Axes of extent 1 come first. */
static bool map_general(device *gpu, task *work, void *stream) {
    const int count = (int)max64(work->ndim, GENERAL_AXES);
    int order[TASK_DIMS];
    for (int d = 0; d < count; d++)
        order[d] = d - (count - work->ndim);
    task_choose_axes(work, order, count);
    return launch_lanes(gpu, work, stream, true);
}

static bool map_some_rows(device *gpu, const task *work, void *stream) {
    enum { PIECE = 256 };
    const int64_t rows = task_rows(work), length = task_size(work) / rows;
    const int64_t arguments[] = {rows, length, divide_up(length, PIECE)};
    fused plan;
    fused_plan(&plan, work, 1);
    const setting settings[] = {{"THREADS", NULL, THREADS},
                                {"BORDER", NULL, work->ndim - work->folded},
                                {"PIECE", NULL, PIECE}};
    return cuda_launch(
        gpu, &(kernel_request){"map_rows.cu", "map_rows", settings, COUNT_OF(settings), &plan},
        &(launch){divide_up(rows * arguments[2], THREADS), THREADS, 0, arguments, stream});
}

bool cuda_map(device *gpu, task *work, void *stream) {
    if (work->mode == WRITE_SOME_ROWS)
        return map_some_rows(gpu, work, stream);
    fused_keep_moved_bits(work);
    bool queued = false;
    return cuda_launch_again(&queued, gpu, work, stream)
               ? queued
               : cuda_launch_in_any_form(gpu, work, stream, map_tuned, map_general);
}
