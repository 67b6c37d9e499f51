/* Scans. How the work is cut depends on shapes alone, so the bits do too. */
#include "cuda/order.h"

enum {
    ROW_THREADS = 256,
    COLUMN_THREADS = 128,
    /* Columns in this many lanes keep the memory busy by themselves. */
    MANY_LANES = 1 << 14,
    CHUNK_THREADS = 1 << 16,
    CHUNK_STEP = 32 /* the RUN of scan_columns.cu */
};

/* ---- Rows; kernels/rows.cuh is the other side ---- */

typedef struct row_layout {
    int64_t rows, tiles;
    int group_bits;
} row_layout;

/* Rows that are no multiple of a lane would make most lanes straddle memory's sectors. */
static void plan_lanes(fused *plan, const task *work, int most) {
    const int lanes = (int)min64(fused_natural_lanes(work), most);
    const int64_t length = work->shape[work->ndim - 1];
    fused_plan(plan, work, length % lanes == 0 || length == task_size(work) ? lanes : 1);
}

static int64_t lanes_in_row(const fused *plan) {
    return fused_count(plan, plan->work->ndim - 1, plan->work->ndim);
}

static row_layout row_layout_of(const fused *plan, int threads, int items) {
    const int64_t wanted = divide_up(lanes_in_row(plan), items);
    return (row_layout){fused_count(plan, 0, plan->work->ndim - 1), divide_up(wanted, threads),
                        bits_to_count(min64(wanted, threads))};
}

static int64_t row_blocks(const row_layout *layout, int threads) {
    return divide_up(layout->rows, threads >> layout->group_bits);
}

/* ---- Scans ---- */

typedef struct scan_arguments {
    row_layout layout;
    scalar identity;
    void *tree, *started;
    int levels;
} scan_arguments;

typedef struct column_arguments {
    int64_t lanes, chunks, chunk_length;
    scalar identity;
    void *totals;
    int64_t *total_positions;
} column_arguments;

static bool has_positions(const task *work) { return work->output_count > 1; }

/* A guarded sum keeps its totals a second time, shrunken. */
static int copies_of_totals(const reducer *how) { return how->op == OP_add_guarded ? 2 : 1; }

/* What a kernel needs to carry one. Exponents, and positions that it loads, may be of any size. */
static int position_bytes(const task *work, operation op) {
    if (!has_positions(work))
        return 0;
    const bool are_counted = work->terms[work->results[1]].kind == TERM_COUNTER;
    return op != OP_mul && are_counted && task_size(work) < INT32_MAX ? 4 : 8;
}

/* Long code or wide values for each step leave room for fewer of them. */
static int most_items(const task *work, operation op) {
    return op == OP_logaddexp || has_positions(work) ? 4 : 8;
}

/* What a thread takes on; only scan_rows.cu has rounds. */
typedef struct thread_share {
    int items, rounds, blocks;
} thread_share;

static bool launch_scan(device *gpu, const char *file, const char *entry, const fused *plan,
                        operation op, thread_share share, const launch *how) {
    const int positions = position_bytes(plan->work, op);
    const int exponents = !positions || op != OP_mul ? 0 : plan->work->outputs[1].data ? 1 : 2;
    if (positions && !exponents)
        op = op == OP_maximum ? OP_ge : OP_le;
    const setting settings[] = {{"THREADS", NULL, how->threads},
                                {"ITEMS", NULL, share.items},
                                {"ROUNDS", NULL, share.rounds},
                                {"BLOCKS", NULL, share.blocks},
                                {"OPERATION", operation_rows[op].name, 0},
                                {"POSITIONS", NULL, positions},
                                {"EXPONENTS", NULL, exponents},
                                {"GUARDED", NULL, op == OP_add_guarded}};
    return cuda_launch(gpu, &(kernel_request){file, entry, settings, COUNT_OF(settings), plan},
                       how);
}

/* Light work on long rows fits in so few registers that the most blocks share a multiprocessor. The
 * kernel lowers that to what the GPU holds. A tile's size is the same on all, since the bits
 * follow. */
static thread_share row_share(const fused *plan, operation op, int64_t value_size) {
    const task *work = plan->work;
    const int64_t lane_size = plan->lanes * (value_size + position_bytes(work, op));
    const int64_t lanes_each = divide_up(lanes_in_row(plan), ROW_THREADS);
    if (lanes_each <= 4)
        return (thread_share){4, 1, 1};
    const bool light = op != OP_logaddexp && lane_size == 16 && value_size == 4 &&
                       work->input_count == 1 && work->term_count <= 4 && !plan->wide;
    const int items = light ? 2 : lane_size <= 4 ? 8 : 4;
    const int64_t parked = (light ? 24 << 10 : 32 << 10) / (ROW_THREADS * items * lane_size);
    return (thread_share){items, (int)min64(divide_up(lanes_each, items), 1 + parked),
                          light ? 8 : 4};
}

static bool scan_rows(device *gpu, const task *work, const reducer *how) {
    fused plan;
    plan_lanes(&plan, work, 4);
    const int threads = ROW_THREADS;
    const int64_t value_size = dtype_size(dtype_widened(work->outputs[0].dtype));
    const thread_share share = row_share(&plan, how->op, value_size);
    scan_arguments a = {row_layout_of(&plan, threads, share.items * share.rounds), how->identity,
                        NULL, NULL, 0};
    if (a.layout.tiles > 1) {
        const int64_t node_size = 2 * (has_positions(work) ? 16 : value_size);
        a.levels = (int)divide_up(bits_to_count(a.layout.tiles), 5);
        const int64_t tree_bytes =
            copies_of_totals(how) * a.layout.rows * 2 * a.layout.tiles * node_size;
        if (!(a.tree = cuda_zeroed_scratch(gpu, tree_bytes)))
            return false;
        /* No level of the tree reaches its last node. */
        a.started = cuda_is_real(gpu) ? (char *)a.tree + tree_bytes - node_size : NULL;
    }
    const int64_t blocks = row_blocks(&a.layout, threads) * a.layout.tiles;
    return launch_scan(gpu, "scan_rows.cu", "scan_rows", &plan, how->op, share,
                       &(launch){blocks, threads, 0, &a});
}

bool cuda_scan_in_place(device *gpu, void *values, int64_t *positions, cv_dtype dtype, int64_t rows,
                        int64_t length, const reducer *how) {
    const operand arrays[] = {
        {.data = values, .dtype = dtype, .strides = {length, 1}},
        {.data = (char *)positions, .dtype = CV_INT64, .strides = {length, 1}}};
    const task *work =
        task_of_moves((int64_t[]){rows, length}, 2, arrays, arrays, positions ? 2 : 1);
    return work && scan_rows(gpu, work, how);
}

static bool scan_columns(device *gpu, const task *work, const reducer *how) {
    fused plan;
    plan_lanes(&plan, work, 4);
    const int64_t length = work->shape[0], lanes = fused_count(&plan, 1, work->ndim);
    const int64_t wanted =
        lanes >= MANY_LANES || length <= 2 * CHUNK_STEP ? 1 : CHUNK_THREADS / lanes;
    const int64_t chunk_length = divide_up(length, wanted * CHUNK_STEP) * CHUNK_STEP;
    column_arguments a = {lanes, divide_up(length, chunk_length), chunk_length, how->identity, NULL,
                          NULL};
    const thread_share share = {.items = most_items(work, how->op)};
    const launch walk = {divide_up(lanes * a.chunks, COLUMN_THREADS), COLUMN_THREADS, 0, &a};
    if (a.chunks > 1) {
        const cv_dtype dtype = dtype_widened(work->outputs[0].dtype);
        const int64_t columns = copies_of_totals(how) * lanes * plan.lanes;
        const reducer plain = {operation_unguarded(how->op), how->identity};
        a.totals = device_scratch(gpu, columns * a.chunks * dtype_size(dtype));
        a.total_positions =
            has_positions(work) ? device_scratch(gpu, columns * a.chunks * 8) : NULL;
        if (call_failed() ||
            !launch_scan(gpu, "scan_columns.cu", "scan_totals", &plan, how->op, share, &walk) ||
            !cuda_scan_in_place(gpu, a.totals, a.total_positions, dtype, columns, a.chunks, &plain))
            return false;
    }
    return launch_scan(gpu, "scan_columns.cu", "scan_columns", &plan, how->op, share, &walk);
}

bool cuda_scan(device *gpu, task *work, const reducer *how) {
    if (work->outputs[0].strides[work->ndim - 1] <= 1)
        return scan_rows(gpu, work, how);
    task_rotate(work, work->ndim - 1);
    return scan_columns(gpu, work, how);
}
