#include "check.h"
#include "cudavec/flat.h"
#include "guarded.h"
#include "sums.h"
#include <stdlib.h>

typedef struct shape {
    uint32_t rows, cols, inner;
} shape;

static void check_sums(shape s, filling kind, const double *a, const double *b, const double *c) {
    for (size_t i = 0; i < s.rows; i++)
        for (size_t j = 0; j < s.cols; j++) {
            sum expected = {0};
            for (size_t k = 0; k < s.inner; k++)
                sum_add_product(&expected, a[i * s.inner + k], b[k * s.cols + j]);
            double actual = c[i * s.cols + j];
            if (!CHECK_THAT(sum_allows(expected, kind, actual),
                            "%u x %u by %u x %u: (%zu, %zu) is %.17g, not %.17g", s.rows, s.inner,
                            s.inner, s.cols, i, j, actual, (double)expected.value))
                return;
        }
}

/* Each pointer starts in its guard zone, and the offset leads from there to the data. */
static void check_product(shape s, filling kind, uint32_t offset) {
    size_t counts[] = {(size_t)s.rows * s.inner, (size_t)s.inner * s.cols, (size_t)s.rows * s.cols};
    uint32_t offsets[] = {offset, 2 * offset, 3 * offset};
    double *values[3], *pointers[3];
    guarded buffers[3];
    for (int i = 0; i < 3; i++) {
        values[i] = matrix_random(counts[i], kind);
        buffers[i] = guarded_create(i < 2 ? values[i] : NULL, counts[i] * sizeof(double),
                                    offsets[i] * sizeof(double));
        pointers[i] = (double *)buffers[i].data - offsets[i];
    }
    Cuda_Matmul(offset * 700, s.inner + 1, pointers[0], pointers[1], pointers[2], s.rows, s.cols,
                s.inner, offsets[0], offsets[1], offsets[2]);
    guarded_read(buffers[2], values[2]);
    check_sums(s, kind, values[0], values[1], values[2]);
    for (int i = 0; i < 3; i++) {
        CHECK(guarded_holds(buffers[i], values[i]));
        guarded_free(buffers[i]);
        free(values[i]);
    }
    CHECK_NO_ERROR();
}

static void the_example_holds(void) {
    double *a = block_create((double[]){9, 1, 2, 3, 4, 5, 6}, 7 * sizeof(double));
    double *b = block_create((double[]){1, 0, -1}, 3 * sizeof(double));
    guarded c = guarded_create(NULL, 2 * sizeof(double), 0);
    Cuda_Matmul(32, 0, a, b, c.data, 2, 1, 3, 1, 0, 0);
    CHECK(guarded_holds(c, (double[]){-2, -2}));
    CudaFree(a);
    CudaFree(b);
    guarded_free(c);
    CHECK_NO_ERROR();
}

static void every_shape_is_written_whole(void) {
    static const shape shapes[] = {{1, 1, 1},    {1, 1, 3001}, {1, 257, 5},    {257, 1, 5},
                                   {40, 50, 1},  {2, 3, 4},    {32, 32, 32},   {33, 31, 65},
                                   {3, 1000, 7}, {1000, 3, 7}, {130, 70, 300}, {129, 260, 17}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_product(shapes[i], WHOLE_NUMBERS, 0);
        check_product(shapes[i], FRACTIONS, 1 + i % 3);
    }
}

/* Some of these meet a 0, which a loop must not skip. */
static void infinities_reach_only_their_own_sums(void) {
    for (uint32_t side = 1; side < 40; side += 6)
        check_product((shape){side + 2, side + 1, side}, NOT_ALL_FINITE, 0);
}

static void an_empty_inner_axis_gives_zeros(void) {
    guarded c = guarded_create(NULL, 6 * sizeof(double), 8);
    double seen[6];
    Cuda_Matmul(0, 0, NULL, NULL, c.data, 2, 3, 0, 5, 5, 0);
    guarded_read(c, seen);
    for (int i = 0; i < 6; i++)
        CHECK(seen[i] == 0);
    guarded_free(c);
    Cuda_Matmul(0, 0, NULL, NULL, NULL, 0, 3, 4, 1, 1, 1);
    Cuda_Matmul(0, 0, NULL, NULL, NULL, 3, 0, 4, 1, 1, 1);
    CHECK_NO_ERROR();
    Cuda_Matmul(0, 0, NULL, NULL, NULL, 2, 3, 0, 0, 0, 0);
    CHECK_ERROR("Cuda_Matmul");
}

static void sizes_and_offsets_do_not_wrap(void) {
    static const uint32_t calls[][6] = {{2, 2, 2, 1, 0, 0},
                                        {2, 2, 2, 0, 1, 0},
                                        {2, 2, 2, 0, 0, 1},
                                        {2, 2, 2, 32, 0, 0},
                                        {2, 2, 2, UINT32_MAX, 0, 0},
                                        {2, 2, 2, 0, 1U << 29, 0},
                                        {2, 2, 2, 0, 0, 1U << 31},
                                        {65536, 65536, 65536, 0, 0, 0},
                                        {1U << 31, 1U << 30, 0, 0, 0, 0},
                                        {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0, 0, 0}};
    double values[] = {1, 2, 3, 4}, seen[4];
    double *a = block_create(values, sizeof values), *c = block_create(values, sizeof values);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const uint32_t *n = calls[i];
        Cuda_Matmul(0, 0, a, a, c, n[0], n[1], n[2], n[3], n[4], n[5]);
        CHECK_THAT(CHECK_ERROR("Cuda_Matmul"), "call %zu", i);
    }
    CudaMemcpy(seen, c, sizeof seen, DEVICE_TO_HOST);
    for (int i = 0; i < 4; i++)
        CHECK(seen[i] == values[i]);
    CudaFree(a);
    CudaFree(c);
}

static void openblas_is_out_of_reach(void) {
    const char *path = NULL;
    CHECK_INT(cv_dependency_path(&path, "openblas"), CV_MISSING_LIBRARY);
}

int main(void) {
    if (getenv("CUDAVEC_TEST_HIDE"))
        RUN(openblas_is_out_of_reach);
    RUN(the_example_holds);
    RUN(every_shape_is_written_whole);
    RUN(infinities_reach_only_their_own_sums);
    RUN(an_empty_inner_axis_gives_zeros);
    RUN(sizes_and_offsets_do_not_wrap);
    return check_summary();
}
