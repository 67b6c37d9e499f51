/* Matrix_convolution, to the bit. */
#include "check.h"
#include "cudavec/flat.h"
#include "cudavec/packed.h"
#include "guarded.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { IN, MASK, OUT, MATRICES };

typedef struct problem {
    int32_t in_rows, in_cols, mask_rows, mask_cols, row_step, col_step;
    int32_t ld[MATRICES];
} problem;

static uint64_t seed = 1;

static void convolve(const problem *p, void *const at[MATRICES]) {
    Matrix_convolution(at[IN], p->in_rows, p->in_cols, p->ld[IN], at[MASK], p->mask_rows,
                       p->mask_cols, p->ld[MASK], p->row_step, p->col_step, at[OUT], p->ld[OUT],
                       NULL);
}

/* Random values, with NaN between the columns, and no gap after the last. */
static float *matrix_draw(size_t *count, int64_t rows, int64_t cols, int64_t ld) {
    *count = (size_t)((cols - 1) * ld + rows);
    float *values = host_allocate(*count * sizeof *values);
    for (size_t i = 0; i < *count; i++)
        values[i] =
            (int64_t)i % ld < rows ? (float)(check_random(&seed) >> 40) * 0x1p-22F - 2 : NAN;
    return values;
}

static float window_sum(const problem *p, const float *corner, const float *mask) {
    float sum = 0;
    for (int64_t j = 0; j < p->mask_cols; j++)
        for (int64_t i = 0; i < p->mask_rows; i++) {
            const volatile float product = mask[i + j * p->ld[MASK]] * corner[i + j * p->ld[IN]];
            sum += product;
        }
    return sum;
}

/* `target` is the matrix that takes the result. The input's first element is `first`. */
static void check_problem(const problem *p, size_t shift, int target, float first) {
    const int64_t rows = (p->in_rows - p->mask_rows) / p->row_step + 1,
                  cols = (p->in_cols - p->mask_cols) / p->col_step + 1;
    size_t counts[MATRICES];
    float *values[MATRICES];
    values[IN] = matrix_draw(&counts[IN], p->in_rows, p->in_cols, p->ld[IN]);
    values[MASK] = matrix_draw(&counts[MASK], p->mask_rows, p->mask_cols, p->ld[MASK]);
    values[OUT] = matrix_draw(&counts[OUT], rows, cols, p->ld[OUT]);
    values[IN][0] = first;
    values[OUT][0] = NAN;
    guarded buffers[MATRICES];
    for (int m = 0; m < MATRICES; m++)
        buffers[m] = guarded_create(values[m], counts[m] * sizeof(float), shift * sizeof(float));
    convolve(p, (void *[]){buffers[IN].data, buffers[MASK].data, buffers[target].data});
    CHECK_NO_ERROR();

    const size_t bytes = buffers[target].bytes;
    float *expected = memcpy(host_allocate(bytes), values[target], bytes);
    for (int64_t c = 0; c < cols; c++)
        for (int64_t r = 0; r < rows; r++)
            expected[r + c * p->ld[OUT]] = window_sum(
                p, values[IN] + r * p->row_step + c * p->col_step * p->ld[IN], values[MASK]);
    for (int m = 0; m < MATRICES; m++)
        CHECK_THAT(guarded_holds(buffers[m], m == target ? expected : values[m]),
                   "matrix %d is wrong after %d x %d under %d x %d, by steps of %d and %d", m,
                   p->in_rows, p->in_cols, p->mask_rows, p->mask_cols, p->row_step, p->col_step);
    for (int m = 0; m < MATRICES; m++) {
        guarded_free(buffers[m]);
        free(values[m]);
    }
    free(expected);
}

static void shapes_steps_and_gaps(void) {
    static const problem problems[] = {
        {1, 1, 1, 1, 1, 1, {1, 1, 1}},         {9, 7, 1, 1, 1, 1, {9, 1, 9}},
        {34, 20, 3, 3, 1, 1, {36, 3, 32}},     {33, 21, 2, 4, 1, 1, {35, 3, 33}},
        {40, 31, 5, 2, 2, 3, {41, 7, 19}},     {23, 23, 5, 5, 7, 6, {23, 5, 3}},
        {300, 1, 19, 1, 1, 1, {300, 19, 282}}, {1, 300, 1, 10, 1, 2, {2, 3, 1}},
        {12, 11, 12, 11, 1, 1, {13, 12, 1}},   {8, 8, 3, 3, INT32_MAX, INT32_MAX, {8, 3, 1}},
        {200, 70, 2, 2, 66, 1, {200, 2, 4}}};
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        check_problem(&problems[i], i % 2, OUT, 1);
}

static void a_large_picture(void) {
    check_problem(&(problem){602, 500, 3, 3, 1, 1, {604, 3, 608}}, 0, OUT, 1);
}

static void an_infinity_reaches_only_its_own_sum(void) {
    check_problem(&(problem){9, 7, 2, 2, 1, 1, {9, 2, 8}}, 0, OUT, INFINITY);
}

static void the_output_may_be_an_input(void) {
    check_problem(&(problem){34, 20, 3, 4, 1, 1, {36, 3, 36}}, 0, IN, 1);
    check_problem(&(problem){7, 7, 4, 4, 1, 1, {7, 5, 5}}, 0, MASK, 1);
}

/* Each of the three matrices is 3 x 3, or at the start of that much. */
enum { BYTES = 9 * sizeof(float) };
static const problem good = {3, 3, 2, 2, 1, 1, {3, 3, 3}};

/* With `bad` for matrix number `which`, unless that is -1. A NULL cause expects no error. */
static void check_no_effect(const problem *p, int which, void *bad, const char *cause) {
    static const float filling[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    guarded buffers[MATRICES];
    void *at[MATRICES];
    for (int m = 0; m < MATRICES; m++) {
        buffers[m] = guarded_create(filling, BYTES, 0);
        at[m] = m == which ? bad : buffers[m].data;
    }
    convolve(p, at);
    CHECK(!cause || strstr(cv_last_error(), "Matrix_convolution"));
    CHECK_ERROR(cause);
    CHECK(guarded_holds(buffers[OUT], filling));
    for (int m = 0; m < MATRICES; m++)
        guarded_free(buffers[m]);
}

static void bad_matrices_are_refused(void) {
    char *block = CudaMalloc(BYTES);
    float host[9] = {0};
    for (int m = 0; m < MATRICES; m++) {
        check_no_effect(&good, m, NULL, "is NULL");
        check_no_effect(&good, m, block + 1, "aligned");
        check_no_effect(&good, m, block + (m == IN ? 1 : 5) * sizeof(float), "CudaMalloc block");
        if (check_on_gpu())
            check_no_effect(&good, m, host, "not in the memory");
        problem p = good;
        p.ld[m] = m == IN ? 2 : 1;
        check_no_effect(&p, -1, NULL, "_ld is");
        p.ld[m] = INT32_MAX;
        check_no_effect(&p, -1, NULL, "CudaMalloc block");
    }
    CudaFree(block);
}

static void bad_numbers_are_refused(void) {
    check_no_effect(&(problem){-3, 3, 2, 2, 1, 1, {3, 3, 3}}, -1, NULL, "in_rows is -3");
    check_no_effect(&(problem){3, -3, 2, 2, 1, 1, {3, 3, 3}}, -1, NULL, "in_cols is -3");
    check_no_effect(&(problem){3, 3, -2, 2, 1, 1, {3, 3, 3}}, -1, NULL, "mask_rows is -2");
    check_no_effect(&(problem){3, 3, 2, -2, 1, 1, {3, 3, 3}}, -1, NULL, "mask_cols is -2");
    check_no_effect(&(problem){3, 3, 2, 2, 0, 1, {3, 3, 3}}, -1, NULL, "row_step is 0");
    check_no_effect(&(problem){3, 3, 2, 2, 1, -1, {3, 3, 3}}, -1, NULL, "col_step is -1");
}

static void without_a_window_nothing_happens(void) {
    check_no_effect(&(problem){2, 3, 3, 2, 2, 2, {3, 3, 3}}, -1, NULL, NULL);
    check_no_effect(&(problem){3, 2, 2, 3, 2, 2, {3, 3, 3}}, -1, NULL, NULL);
    check_no_effect(&(problem){0, 3, 2, 2, 1, 1, {0, 3, 3}}, IN, NULL, NULL);
    check_no_effect(&(problem){3, 3, 2, 0, 1, 1, {3, 3, 3}}, MASK, NULL, NULL);
}

int main(void) {
    RUN(shapes_steps_and_gaps);
    RUN(a_large_picture);
    RUN(an_infinity_reaches_only_its_own_sum);
    RUN(the_output_may_be_an_input);
    RUN(bad_matrices_are_refused);
    RUN(bad_numbers_are_refused);
    RUN(without_a_window_nothing_happens);
    return check_summary();
}
