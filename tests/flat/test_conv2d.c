#include "check.h"
#include "cudavec/flat.h"
#include "guarded.h"
#include "sums.h"
#include <stdlib.h>

typedef struct shape {
    uint32_t out_rows, out_cols, mask_rows, mask_cols;
} shape;

static void check_sums(shape s, filling kind, const double *data, const double *mask,
                       const double *out) {
    size_t cols = s.out_cols + s.mask_cols - 1;
    for (size_t i = 0; i < s.out_rows; i++)
        for (size_t j = 0; j < s.out_cols; j++) {
            sum expected = {0};
            for (size_t p = 0; p < s.mask_rows; p++)
                for (size_t q = 0; q < s.mask_cols; q++)
                    sum_add_product(&expected, data[(i + p) * cols + j + q],
                                    mask[p * s.mask_cols + q]);
            double actual = out[i * s.out_cols + j];
            if (!CHECK_THAT(sum_allows(expected, kind, actual),
                            "mask %u x %u, output %u x %u: (%zu, %zu) is %.17g, not %.17g",
                            s.mask_rows, s.mask_cols, s.out_rows, s.out_cols, i, j, actual,
                            (double)expected.value))
                return;
        }
}

static void check_convolution(shape s, filling data_kind, filling mask_kind, uint32_t shift) {
    uint32_t rows = s.out_rows + s.mask_rows - 1, cols = s.out_cols + s.mask_cols - 1;
    size_t counts[] = {(size_t)rows * cols, (size_t)s.mask_rows * s.mask_cols,
                       (size_t)s.out_rows * s.out_cols};
    double *values[3];
    guarded buffers[3];
    for (int i = 0; i < 3; i++) {
        values[i] = matrix_random(counts[i], i == 1 ? mask_kind : data_kind);
        buffers[i] = guarded_create(i < 2 ? values[i] : NULL, counts[i] * sizeof(double),
                                    shift * sizeof(double));
    }
    Cuda_Conv2d(shift * 2000, rows, cols, s.mask_rows, s.mask_cols, buffers[0].data,
                buffers[1].data, buffers[2].data);
    guarded_read(buffers[2], values[2]);
    check_sums(s, data_kind, values[0], values[1], values[2]);
    for (int i = 0; i < 3; i++) {
        CHECK(guarded_holds(buffers[i], values[i]));
        guarded_free(buffers[i]);
        free(values[i]);
    }
    CHECK_NO_ERROR();
}

static void check_shapes(const shape *shapes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        check_convolution(shapes[i], WHOLE_NUMBERS, WHOLE_NUMBERS, 0);
        check_convolution(shapes[i], FRACTIONS, FRACTIONS, 1);
    }
}

static void the_example_holds(void) {
    double counting[36];
    for (int i = 0; i < 36; i++)
        counting[i] = i + 1;
    static const double expected[] = {861,  924,  987,  1050, 1113, 1176, 1239,
                                      1428, 1491, 1554, 1617, 1680, 1743, 1806};
    double *data = block_create(counting, sizeof counting);
    guarded out = guarded_create(NULL, sizeof expected, 0);
    Cuda_Conv2d(32, 4, 9, 3, 3, data, data + 2, out.data);
    CHECK(guarded_holds(out, expected));
    CudaFree(data);
    guarded_free(out);
    CHECK_NO_ERROR();
}

/* The outputs span several tiles each way, and end inside one. */
static void small_masks(void) {
    static const shape shapes[] = {{67, 131, 1, 1},  {67, 131, 2, 2},  {67, 131, 3, 3},
                                   {67, 131, 4, 5},  {67, 131, 5, 2},  {67, 131, 7, 7},
                                   {67, 131, 1, 9},  {131, 67, 9, 1},  {67, 70, 15, 15},
                                   {35, 70, 16, 17}, {128, 256, 3, 3}, {301, 515, 3, 3}};
    check_shapes(shapes, COUNT_OF(shapes));
}

/* Some of these masks are larger than a GPU's shared memory. */
static void large_masks(void) {
    static const shape shapes[] = {{20, 37, 31, 33}, {5, 35, 64, 64},  {3, 5, 200, 190},
                                   {3, 140, 1, 700}, {70, 3, 700, 1},  {1, 9, 1, 40000},
                                   {9, 1, 40000, 1}, {17, 18, 2, 300}, {18, 17, 300, 2}};
    check_shapes(shapes, COUNT_OF(shapes));
}

/* The tallest has more tiles than a grid's second dimension could count, were they small. */
static void thin_outputs(void) {
    static const shape shapes[] = {{1, 1, 1, 1},     {1, 1, 3, 3},     {1, 1, 7, 7},
                                   {1, 500, 3, 3},   {500, 1, 3, 3},   {2, 3, 15, 15},
                                   {1, 70001, 1, 9}, {600001, 1, 1, 1}};
    check_shapes(shapes, COUNT_OF(shapes));
}

/* A mask padded with zeros, or data padded to a tile, would spread them. */
static void infinities_reach_only_their_own_sums(void) {
    static const shape shapes[] = {
        {40, 70, 3, 3}, {40, 70, 4, 5}, {20, 37, 31, 33}, {3, 140, 1, 700}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        check_convolution(shapes[i], NOT_ALL_FINITE, WHOLE_NUMBERS, 0);
    check_convolution((shape){9, 9, 1, 1}, WHOLE_NUMBERS, NOT_ALL_FINITE, 0);
}

static void an_empty_mask_gives_zeros(void) {
    static const uint32_t masks[][2] = {{0, 0}, {0, 2}, {3, 0}};
    double *values = matrix_random(20, FRACTIONS),
           *data = block_create(values, 12 * sizeof(double));
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        size_t count = (size_t)(3 - masks[i][0] + 1) * (4 - masks[i][1] + 1);
        guarded out = guarded_create(NULL, count * sizeof(double), 0);
        Cuda_Conv2d(0, 3, 4, masks[i][0], masks[i][1], data, data, out.data);
        guarded_read(out, values);
        for (size_t j = 0; j < count; j++)
            CHECK(values[j] == 0);
        guarded_free(out);
    }
    CudaFree(data);
    free(values);
    CHECK_NO_ERROR();
}

static void bad_sizes_are_refused(void) {
    static const uint32_t calls[][4] = {{3, 4, 4, 1},
                                        {3, 4, 1, 5},
                                        {3, 4, 4, 0},
                                        {3, 4, UINT32_MAX, UINT32_MAX},
                                        {65536, 65536, 1, 1},
                                        {65536, 65536, 65536, 65536},
                                        {UINT32_MAX, UINT32_MAX, 0, 0}};
    double *data = CudaMalloc(64 * sizeof(double));
    guarded out = guarded_create(NULL, 64 * sizeof(double), 0);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        Cuda_Conv2d(0, calls[i][0], calls[i][1], calls[i][2], calls[i][3], data, data, out.data);
        CHECK_THAT(CHECK_ERROR("Cuda_Conv2d"), "call %zu", i);
    }
    Cuda_Conv2d(0, 0, 4, 9, 9, data, data, out.data);
    Cuda_Conv2d(0, 4, 0, 0, 0, data, data, out.data);
    CHECK(guarded_holds(out, NULL));
    CudaFree(data);
    guarded_free(out);
    CHECK_NO_ERROR();
}

int main(void) {
    RUN(the_example_holds);
    RUN(small_masks);
    RUN(large_masks);
    RUN(thin_outputs);
    RUN(infinities_reach_only_their_own_sums);
    RUN(an_empty_mask_gives_zeros);
    RUN(bad_sizes_are_refused);
    return check_summary();
}
