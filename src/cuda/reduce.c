/* Sharing out a reduction. Nothing here depends on alignment or on the GPU's size, so that the
 * order of the fold does not. */
#include "cuda/cuda.h"

enum {
    THREAD_BITS = 8,
    THREADS = 1 << THREAD_BITS,
    /* A thread folds its steps one after another, so few of them keep a sum accurate. */
    MOST_STEPS = 64,
    LEAST_STEPS = 16,
    /* Parts get shorter until there are this many blocks. */
    ENOUGH_BLOCKS = 8192,
    /* Smaller work is not worth a kernel with narrower lanes, nor are the totals of parts. */
    LARGE_WORK = 1 << 16,
    SHORT_PROGRAM = 24
};

typedef struct reduce_arguments {
    scalar identity;
    int64_t kept, folded, part_length, part_stride;
    uint32_t blocks_per_part;
    int32_t team_bits;
} reduce_arguments;

static int lanes_for(const task *work, int64_t extent, bool across, bool narrows) {
    /* Across, each element of a lane has a total of its own, in registers. */
    const int64_t total_size = dtype_size(dtype_widened(work->outputs[0].dtype));
    int64_t lanes = min64(fused_input_lanes(work), across ? 64 / total_size : 16);
    if (work->input_count == 0 || !work->inputs[0].data)
        lanes = min64(lanes, 4);
    while (narrows && lanes >= 2 * extent)
        lanes /= 2;
    return (int)lanes;
}

/* Teams are as large as leaves each member a few steps. Across, a warp still reads one run. */
static int team_bits_for(const reduce_arguments *a, bool across) {
    const int by_length = bits_to_count(a->folded + 1) - 1 - (across ? 3 : 2);
    const int64_t most = THREAD_BITS - (across ? min64(bits_to_count(a->kept), 5) : 0);
    return (int)max64(0, min64(by_length, most));
}

static int64_t parts_for(reduce_arguments *a, int64_t blocks) {
    const int64_t team = INT64_C(1) << a->team_bits;
    int64_t steps = MOST_STEPS;
    while (steps > LEAST_STEPS && blocks * divide_up(a->folded, team * steps) < ENOUGH_BLOCKS &&
           blocks < ENOUGH_BLOCKS / 8)
        steps /= 2;
    a->part_length = team * steps;
    return divide_up(a->folded, a->part_length);
}

static const char *fold_name(const task *work, operation op) {
    if (work->output_count == 2)
        op = op == OP_maximum ? OP_gt : OP_lt;
    return operation_rows[op].name;
}

static bool launch_parts(device *gpu, const fused *plan, const reducer *how, bool across,
                         const reduce_arguments *a, int64_t blocks) {
    const task *work = plan->work;
    const int64_t unroll = work->term_count > SHORT_PROGRAM           ? 1
                           : work->input_count > 2 || plan->lanes > 8 ? 2
                                                                      : 4;
    const setting settings[] = {{"THREADS", NULL, THREADS},
                                {"UNROLL", NULL, unroll},
                                {"BORDER", NULL, across ? work->ndim - how->kept : how->kept},
                                {"ACROSS", NULL, across},
                                {"OPERATION", fold_name(work, how->op), 0}};
    const kernel_request kernel = {"reduce.cu", "reduce", settings, COUNT_OF(settings), plan};
    return cuda_launch(gpu, &kernel, &(launch){blocks, THREADS, 0, a});
}

static bool reduce_in_parts(device *gpu, task *work, const reducer *how, bool narrows) {
    const int kept = how->kept;
    const bool across = task_runs_across(work, kept);
    const int lane_axis = across ? kept - 1 : work->ndim - 1;
    const int lanes = lanes_for(work, work->shape[lane_axis], across, narrows);
    reduce_arguments a = {how->identity, .kept = 1, .folded = 1, .part_stride = 1};
    for (int d = 0; d < work->ndim; d++) {
        *(d < kept ? &a.kept : &a.folded) *= divide_up(work->shape[d], d == lane_axis ? lanes : 1);
        a.part_stride *= d < kept ? work->shape[d] : 1;
    }
    a.team_bits = team_bits_for(&a, across);
    const int64_t blocks = divide_up(a.kept, THREADS >> a.team_bits), parts = parts_for(&a, blocks);
    a.blocks_per_part = (uint32_t)blocks;

    task *rest = parts > 1 ? call_scratch(1, sizeof *rest) : NULL;
    if (parts > 1 && (!rest || !task_split(work, rest, gpu, kept, parts)))
        return false;
    if (across)
        task_rotate(work, kept);
    fused plan;
    fused_plan(&plan, work, lanes);
    for (int i = 0; rest && i < MAX_OUTPUTS; i++)
        if (plan.outputs[i] == ACCESS_VECTOR && a.part_stride % lanes != 0)
            plan.outputs[i] = ACCESS_UNIT;
    return launch_parts(gpu, &plan, how, across, &a, blocks * parts) &&
           (!rest || reduce_in_parts(gpu, rest, how, false));
}

bool cuda_reduce(device *gpu, task *work, const reducer *how) {
    return reduce_in_parts(gpu, work, how, task_size(work) >= LARGE_WORK);
}
