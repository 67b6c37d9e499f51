/* Matrix products of integers and of bool, which cuBLAS lacks: kernels/product.cu. */
#include "cuda/cuda.h"

enum { SIDE = 16, THREADS = SIDE * SIDE, SMALL_TILE = 64, LARGE_TILE = 128 };

typedef struct factor {
    const void *data;
    int64_t lines, matrix_stride, line_stride, inner_stride;
} factor;

typedef struct product_arguments {
    factor a, b;
    void *output;
    int64_t inner;
} product_arguments;

static int64_t tile_count(const product *work, int tile) {
    return work->batch * divide_up(work->rows, tile) * divide_up(work->columns, tile);
}

/* A reduction is faster where tiles would be mostly empty, or too few for long sums. */
bool cuda_multiplies_integers(const device *gpu, const product *work) {
    enum { LEAST_SIDE = 16, SHORT_SUM = 1024, MOST_IDLE = 8 };
    const int64_t tiles = tile_count(work, SMALL_TILE);
    return min64(work->rows, work->columns) >= LEAST_SIDE && tiles <= INT32_MAX &&
           (work->inner <= SHORT_SUM || tiles * MOST_IDLE >= gpu->processors);
}

static factor factor_of(const matrix *x, int64_t lines, bool packed_inward) {
    return (factor){x->data, lines, x->step, packed_inward ? x->lead : 1,
                    packed_inward ? 1 : x->lead};
}

bool cuda_multiply_integers(device *gpu, const product *work) {
    const bool wide = dtype_size(work->dtype) == 8;
    const bool large = !wide && min64(work->rows, work->columns) > SMALL_TILE &&
                       tile_count(work, LARGE_TILE) >= gpu->processors;
    const int tile = large ? LARGE_TILE : SMALL_TILE;
    const setting settings[] = {{"TYPE", dtype_name(work->dtype), 0},
                                {"SUM", wide ? "u64" : "u32", 0},
                                {"LOGICAL", NULL, work->dtype == CV_BOOL},
                                {"EACH", NULL, tile / SIDE}};
    const product_arguments arguments = {factor_of(&work->a, work->rows, !work->a.transposed),
                                         factor_of(&work->b, work->columns, work->b.transposed),
                                         work->output, work->inner};
    return cuda_launch(gpu,
                       &(kernel_request){"product.cu", "product", settings, COUNT_OF(settings)},
                       &(launch){tile_count(work, tile), THREADS, 0, &arguments});
}
