/* Choosing the kernels of attention. */
#include "cuda/cuda.h"

#include <float.h>
#include <string.h>

enum {
    TILE_THREADS = 128,
    PANEL_BYTES = ATTENTION_TILE * ATTENTION_TILE * 2,
    MOST_PANELS = 2,
    FEW_QUERIES = 4,
    FEW_THREADS = 512,
    MOST_ROWS = 1 << 30
};

/* The attention_arguments of kernels/attention.cuh. */
typedef struct arguments {
    struct {
        void *data;
        int64_t strides[ATTENTION_DIMS];
    } parts[ATTENTION_PARTS];
    float *logarithms, *deltas;
    uint32_t batch[ATTENTION_BATCH_DIMS], queries, keys, width;
    float scale;
} arguments;

static int64_t head_count(const attention_layer *work) {
    return shape_size(work->batch, ATTENTION_BATCH_DIMS);
}

/* The largest product must be the largest score. */
bool cuda_attends(const device *gpu, const attention_layer *work) {
    const int64_t rows = max64(work->queries, work->keys);
    return gpu->capability >= 80 && !(gpu->ptx_capability && gpu->ptx_capability < 80) &&
           work->width <= (int64_t)MOST_PANELS * ATTENTION_TILE && work->scale >= FLT_MIN &&
           work->scale <= FLT_MAX / 2 && rows <= MOST_ROWS &&
           head_count(work) <= INT32_MAX / max64(divide_up(rows, ATTENTION_TILE), FEW_QUERIES);
}

static bool is_aligned(const attention_layer *work) {
    int64_t elements = work->width;
    for (attention_part part = 0; part < ATTENTION_PARTS; part++) {
        for (int d = 0; part != AT_MASK && d < ATTENTION_DIMS - 1; d++)
            elements |= work->parts[part].strides[d];
        if (part != AT_MASK && alignment_of(work->parts[part].data) < 16)
            return false;
    }
    return elements % 8 == 0;
}

/* `own` has the settings of that file alone. */
static bool kernel_launch(device *gpu, const attention_layer *work, const char *file,
                          const setting *own, size_t own_count, const launch *how) {
    const int masks = !work->parts[AT_MASK].data ? 0 : work->mask_dtype == CV_BOOL ? 1 : 2;
    setting settings[MAX_SETTINGS] = {{"BRAIN", NULL, work->dtype == CV_BFLOAT16},
                                      {"PANELS", NULL, divide_up(work->width, ATTENTION_TILE)},
                                      {"CAUSAL", NULL, work->causal},
                                      {"MASK", NULL, masks},
                                      {"ALIGNED", NULL, is_aligned(work)}};
    enum { SHARED_SETTINGS = 5, ALIGNED = 1 << 4 };
    for (size_t i = 0; i < own_count; i++)
        settings[SHARED_SETTINGS + i] = own[i];
    const kernel_request kernel = {file, "attend", settings, SHARED_SETTINGS + own_count,
                                   .tuning = ALIGNED};
    return cuda_launch(gpu, &kernel, how);
}

/* `parts` has a bit for each that it writes. The sums' registers decide how many blocks fit. */
static bool tiles_launch(device *gpu, const attention_layer *work, const arguments *a, int parts) {
    const bool forward = parts == 1 << AT_OUTPUT, of_keys = parts >= 1 << AT_KEY_GRADIENT;
    const int64_t panels = divide_up(work->width, ATTENTION_TILE);
    const int blocks = panels > 1 ? 2 : of_keys ? 3 : 4;
    const setting settings[] = {{"BLOCKS", NULL, blocks}, {"GIVES", NULL, parts}};
    const int64_t rows = of_keys ? work->keys : work->queries;
    const int64_t shared_bytes = (forward ? 5 : 6) * panels * PANEL_BYTES + (of_keys ? 2048 : 0);
    const launch how = {head_count(work) * divide_up(rows, ATTENTION_TILE), TILE_THREADS,
                        (size_t)shared_bytes, a};
    return kernel_launch(gpu, work, "attention.cu", settings, COUNT_OF(settings), &how);
}

bool cuda_attend(device *gpu, const attention_layer *work) {
    arguments a = {.logarithms = work->logarithms,
                   .queries = (uint32_t)work->queries,
                   .keys = (uint32_t)work->keys,
                   .width = (uint32_t)work->width,
                   .scale = (float)work->scale};
    _Static_assert(sizeof a.parts == sizeof work->parts, "the parts are copied whole");
    memcpy(a.parts, work->parts, sizeof a.parts);
    for (int d = 0; d < ATTENTION_BATCH_DIMS; d++)
        a.batch[d] = (uint32_t)work->batch[d];
    if (!work->logarithms && work->queries <= FEW_QUERIES)
        return kernel_launch(gpu, work, "attention_few.cu",
                             &(setting){"THREADS", NULL, FEW_THREADS}, 1,
                             &(launch){head_count(work) * work->queries, FEW_THREADS, 0, &a});
    if (!work->parts[AT_OUTPUT_GRADIENT].data)
        return tiles_launch(gpu, work, &a, 1 << AT_OUTPUT);
    a.deltas = device_scratch(gpu, attention_logarithm_count(work) * (int64_t)sizeof(float));
    if (!a.deltas || !tiles_launch(gpu, work, &a, 1 << AT_QUERY_GRADIENT))
        return false;
    /* Wide rows leave no registers for two sums. */
    if (work->width > ATTENTION_TILE)
        return tiles_launch(gpu, work, &a, 1 << AT_KEY_GRADIENT) &&
               tiles_launch(gpu, work, &a, 1 << AT_VALUE_GRADIENT);
    return tiles_launch(gpu, work, &a, 1 << AT_KEY_GRADIENT | 1 << AT_VALUE_GRADIENT);
}
