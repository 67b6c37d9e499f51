/* Sorting, selecting and searching: the choice of kernels by the number and length of the rows. */
#include "cuda/order.h"

enum {
    THREADS = 256,
    /* Up to here, comparing each element with the whole row is the least work. */
    SHORT_ROW = 96,
    MOST_SETTINGS = 8
};

/* The key_rows of kernels/keys.cuh. */
typedef struct kernel_rows {
    const void *data;
    int64_t count, length;
    uint64_t flip;
} kernel_rows;

static kernel_rows kernel_rows_of(const key_rows *rows) {
    return (kernel_rows){rows->data, rows->count, rows->length, key_rule_of(rows).flip};
}

/* A file of kernels, with the settings that it needs beyond those of keys.cuh. */
typedef struct key_kernels {
    const char *file;
    const key_rows *rows;
    int threads;
    setting settings[MOST_SETTINGS];
} key_kernels;

static bool launch_keys(device *gpu, key_kernels kernels, const char *entry, int64_t blocks,
                        const void *arguments) {
    static const char *const elements[] = {
        [1] = "element_uint8", [2] = "element_uint16", [4] = "u32", [8] = "u64"};
    setting *settings = kernels.settings;
    size_t count = 0;
    while (settings[count].name)
        count++;
    settings[count++] = (setting){"THREADS", NULL, kernels.threads};
    settings[count++] = (setting){"BITS", elements[dtype_size(kernels.rows->dtype)], 0};
    settings[count++] =
        (setting){"INFINITY_BITS", NULL, (int64_t)key_rule_of(kernels.rows).infinity};
    return cuda_launch(gpu, &(kernel_request){kernels.file, entry, settings, count, NULL},
                       &(launch){blocks, kernels.threads, 0, arguments});
}

/* For blocks that take as many whole rows as fit in `room` elements. */
static int64_t blocks_of_rows(const key_rows *rows, int64_t room) {
    return divide_up(rows->count, room / rows->length);
}

/* ---- Sorting ---- */

enum { TILE_ITEMS = 16, TILE = THREADS * TILE_ITEMS, DIGITS = 256, PASS_THREADS = 512 };

typedef struct sort_arguments {
    kernel_rows rows;
    void *values;
    int64_t *positions, origin;
} sort_arguments;

typedef struct pass_arguments {
    kernel_rows rows;
    const void *from_positions;
    void *to_values, *to_positions, *counts;
    int64_t tiles, origin, kept, stride;
    int shift;
} pass_arguments;

static bool sort_in_passes(device *gpu, const sorting *work) {
    const key_rows *rows = &work->rows;
    const int64_t size = dtype_size(rows->dtype), place_size = sort_position_size(rows->length);
    const bool wide = place_size == 8;
    const int threads = PASS_THREADS, items = size == 8 || wide ? 8 : 16;
    const key_kernels kernels = {"sort_passes.cu",
                                 rows,
                                 threads,
                                 {{"ITEMS", NULL, items},
                                  {"BLOCKS", NULL, 2},
                                  {"POSITIONS", NULL, work->positions != NULL},
                                  {"PLACE", wide ? "u64" : "u32", 0}}};
    const int64_t tiles = divide_up(rows->length, (int64_t)threads * items);
    const int64_t blocks = rows->count * tiles;
    void *counts = device_scratch(gpu, blocks * DIGITS * place_size);
    sort_pass passes[8];
    if (!counts || !sort_plan(passes, work, gpu))
        return false;
    for (int i = 0; i < size; i++) {
        const sort_pass *pass = &passes[i];
        pass_arguments a = {kernel_rows_of(rows),
                            pass->from_positions,
                            pass->to_values,
                            pass->to_positions,
                            counts,
                            tiles,
                            work->origin,
                            pass->kept,
                            pass->stride,
                            8 * i};
        a.rows.data = pass->from_values;
        if (!launch_keys(gpu, kernels, "sort_count", blocks, &a) ||
            !cuda_scan_in_place(gpu, counts, NULL, wide ? CV_INT64 : CV_UINT32, rows->count,
                                DIGITS * tiles, &(reducer){.op = OP_add}) ||
            !launch_keys(gpu, kernels, "sort_move", blocks, &a))
            return false;
    }
    return true;
}

bool cuda_sort(device *gpu, const sorting *work) {
    const key_rows *rows = &work->rows;
    _Static_assert((int)TILE <= (int)LONG_SORT, "long rows are sorted in passes");
    if (rows->length > TILE)
        return sort_in_passes(gpu, work);
    const key_kernels kernels = {"sort_rows.cu", rows, THREADS, {{"ITEMS", NULL, TILE_ITEMS}}};
    const sort_arguments a = {kernel_rows_of(rows), work->values, work->positions, work->origin};
    if (rows->length <= SHORT_ROW)
        return launch_keys(gpu, kernels, "sort_short", blocks_of_rows(rows, THREADS), &a);
    return launch_keys(gpu, kernels, "sort_tiles", blocks_of_rows(rows, TILE), &a);
}

/* ---- Selecting ---- */

enum {
    WARP = 32,
    WARP_ROW = 2048, /* the longest row that is left to one warp */
    SPAN_THREADS = 512,
    LEAST_SPAN = 1 << 15,
    LONGEST_SPAN = 1 << 30,
    WIDE_DIGIT = 11
};

typedef struct select_arguments {
    kernel_rows rows;
    void *values;
    int64_t *positions, origin, rank;
    void *records, *span_bins;
    int64_t spans, span_length;
    int rule, pass;
} select_arguments;

static key_kernels select_kernels(const key_rows *rows, int threads, int digit_bits, bool whole) {
    return (key_kernels){"select.cu",
                         rows,
                         threads,
                         {{"DIGIT_BITS", NULL, digit_bits}, {"WHOLE_ROWS", NULL, whole}}};
}

static bool select_in_spans(device *gpu, const key_rows *rows, select_arguments *a) {
    const int64_t size = dtype_size(rows->dtype), blocks = rows->count * a->spans;
    const int digit_bits = size > 2 ? WIDE_DIGIT : 8;
    const int64_t bins = INT64_C(1) << digit_bits, passes = divide_up(8 * size, digit_bits);
    const key_kernels kernels =
        select_kernels(rows, (int)min64(SPAN_THREADS, bins), digit_bits, false);
    const int64_t record_size = 8 * (4 + bins + 1);
    a->records = cuda_zeroed_scratch(gpu, rows->count * passes * record_size);
    a->span_bins = device_scratch(gpu, blocks * bins * 4);
    if (call_failed())
        return false;
    for (a->pass = 0; a->pass < passes; a->pass++)
        if (!launch_keys(gpu, kernels, "select_count", blocks, a))
            return false;
    return launch_keys(gpu, kernels, "select_finish", rows->count, a);
}

typedef struct leading_arguments {
    kernel_rows rows;
    int64_t *positions, origin;
    void *lists;
    uint32_t count, spans, span_length;
} leading_arguments;

bool cuda_selects(const selection *work) {
    return !work->leading || work->rows.length <= INT32_MAX;
}

/* Each list costs about as much to fill as LEAST_SHARE elements to read, so a row has only as many
 * warps as it takes to keep the GPU busy. */
static bool leading_select(device *gpu, const selection *work) {
    enum { WARPS = THREADS / WARP, LEAST_SHARE = 2048, ENTRY_BYTES = 16 };
    const key_rows *rows = &work->rows;
    const int64_t count = work->rank + 1;
    const int64_t wanted =
        divide_up(gpu->processors * gpu->processor_threads / WARP / 4, rows->count);
    const int64_t warps = max64(min64(wanted, rows->length / LEAST_SHARE), 1);
    const int team = warps >= WARPS ? WARPS
                     : warps > 2    ? 4
                                    : (int)warps,
              threads = team > 1 ? team * WARP : THREADS;
    const int64_t span_length = divide_up(rows->length, max64(warps / team, 1));
    const int64_t spans = divide_up(rows->length, span_length);
    const leading_arguments a = {
        kernel_rows_of(rows),
        work->positions,
        work->origin,
        spans > 1 ? device_scratch(gpu, rows->count * spans * count * ENTRY_BYTES) : NULL,
        (uint32_t)count,
        (uint32_t)spans,
        (uint32_t)span_length};
    const key_kernels kernels = {"leading.cu",
                                 rows,
                                 threads,
                                 {{"SLOTS", NULL, divide_up(count, WARP)}, {"TEAM", NULL, team}}};
    return !call_failed() &&
           launch_keys(gpu, kernels, "leading_find",
                       divide_up(rows->count * spans * team, threads / WARP), &a) &&
           (spans == 1 ||
            launch_keys(gpu, kernels, "leading_join", divide_up(rows->count, threads / WARP), &a));
}

bool cuda_select(device *gpu, const selection *work) {
    const key_rows *rows = &work->rows;
    if (work->leading)
        return leading_select(gpu, work);
    const int64_t resident = cuda_resident_blocks(gpu, SPAN_THREADS, 4 << WIDE_DIGIT);
    const int64_t wanted = divide_up(resident * gpu->processors, rows->count);
    const int64_t span_length =
        min64(max64(divide_up(rows->length, wanted), LEAST_SPAN), LONGEST_SPAN);
    select_arguments a = {.rows = kernel_rows_of(rows),
                          .values = work->values,
                          .positions = work->positions,
                          .origin = work->origin,
                          .rank = work->rank,
                          .spans = divide_up(rows->length, span_length),
                          .span_length = span_length,
                          .rule = work->rule};
    if (a.spans > 1)
        return select_in_spans(gpu, rows, &a);
    if (rows->length > SHORT_ROW && rows->length <= WARP_ROW)
        return launch_keys(gpu, select_kernels(rows, WARP, 8, true), "select_rows", rows->count,
                           &a);
    const int digit_bits = dtype_size(rows->dtype) > 2 ? WIDE_DIGIT : 8;
    const key_kernels kernels = select_kernels(rows, THREADS, digit_bits, true);
    if (rows->length <= SHORT_ROW)
        return launch_keys(gpu, kernels, "select_short", blocks_of_rows(rows, THREADS), &a);
    return launch_keys(gpu, kernels, "select_rows", rows->count, &a);
}

/* ---- Searching ---- */

typedef struct search_arguments {
    kernel_rows rows;
    const void *values;
    int64_t *positions, origin, queries;
    int right;
} search_arguments;

bool cuda_search(device *gpu, const searching *work) {
    const search_arguments a = {kernel_rows_of(&work->rows),
                                work->values,
                                work->positions,
                                work->origin,
                                work->queries,
                                work->right};
    const key_kernels kernels = {.file = "search.cu", .rows = &work->rows, .threads = THREADS};
    return launch_keys(gpu, kernels, "search", divide_up(work->rows.count * work->queries, THREADS),
                       &a);
}
