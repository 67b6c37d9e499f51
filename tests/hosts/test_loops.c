/* Loops whose dead temporaries stay alive, as they do until a collector runs. */
#include "support.h"

#include <string.h>

enum { STEPS = 1000, SIDE = 48 };

static void check_accumulation(int steps_between_sums) {
    cv_array *b = counting(DIMS(100), CV_FLOAT64);
    start_measuring();
    for (int i = 1; i <= STEPS; i++) {
        b = NEW(cv_add, b, integer(i));
        if (i % steps_between_sums == 0)
            CHECK(item(sum_of(b)) == 4950 + 50.0 * i * (i + 1));
    }
    CHECK_AT_MOST(measured().kernels, 10);
}

static void summing_at_each_step_needs_few_kernels(void) { check_accumulation(1); }
static void summing_now_and_then_needs_few_kernels(void) { check_accumulation(10); }
static void summing_at_the_end_needs_few_kernels(void) { check_accumulation(STEPS); }

static void step_on_the_host(double grid[SIDE][SIDE]) {
    static double old[SIDE][SIDE];
    memcpy(old, grid, sizeof old);
    for (int i = 1; i < SIDE - 1; i++)
        for (int j = 1; j < SIDE - 1; j++)
            grid[i][j] =
                (old[i][j] + old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) * 0.2;
}

static void step_stencil(cv_array *grid) {
    static const int offsets[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    cv_array *sum = block(grid, 1, -2, 1, -2);
    for (int i = 0; i < 4; i++) {
        int down = offsets[i][0], right = offsets[i][1];
        sum = NEW(cv_add, sum, block(grid, 1 + down, down - 2, 1 + right, right - 2));
    }
    CHECK_OK(cv_assign(block(grid, 1, -2, 1, -2), NEW(cv_mul, sum, number(0.2))));
}

static void a_stencil_takes_three_launches_a_step(void) {
    static double expected[SIDE][SIDE];
    cv_array *grid = uniform(DIMS(SIDE, SIDE), CV_FLOAT64);
    CHECK_OK(cv_to_host(expected, sizeof expected, grid, CV_ROW_MAJOR));
    start_measuring();
    for (int i = 0; i < STEPS; i++) {
        step_stencil(grid);
        step_on_the_host(expected);
    }
    CHECK_AT_MOST(measured().steps, INT64_C(3) * STEPS);
    CHECK_AT_MOST(measured().kernels, 10);
    CHECK(digest(grid) == digest(NEW(cv_from_host, expected, sizeof expected, DIMS(SIDE, SIDE),
                                     CV_FLOAT64, CV_ROW_MAJOR, HERE)));
}

static void set_edges(cv_array *grid) {
    cv_array *inner = NEW(cv_mul, block(grid, 1, 1, 0, -1), number(2));
    CHECK_OK(cv_assign(block(grid, 0, 0, 0, -1), NEW(cv_sub, inner, block(grid, 2, 2, 0, -1))));
    CHECK_OK(cv_assign(block(grid, -1, -1, 0, -1), block(grid, -2, -2, 0, -1)));
    CHECK_OK(cv_assign(block(grid, 0, -1, 0, 0), NEW(cv_neg, block(grid, 0, -1, 1, 1))));
    CHECK_OK(cv_assign(block(grid, 0, -1, -1, -1), block(grid, 0, -1, -2, -2)));
}

static void setting_edges_moves_only_edges(void) {
    const int64_t side = 400, edge_bytes = side * 8;
    cv_array *grid = uniform(DIMS(side, side), CV_FLOAT64);
    for (int i = 0; i < 20; i++) {
        step_stencil(grid);
        start_measuring();
        set_edges(grid);
        CHECK_AT_MOST(measured().bytes_written, 12 * edge_bytes);
        CHECK_AT_MOST(measured().peak, 12 * edge_bytes);
    }
    CHECK(digest(block(grid, 0, -1, 0, 0)) == digest(NEW(cv_neg, block(grid, 0, -1, 1, 1))));
}

int main(void) {
    TEST(summing_at_each_step_needs_few_kernels);
    TEST(summing_now_and_then_needs_few_kernels);
    TEST(summing_at_the_end_needs_few_kernels);
    TEST(a_stencil_takes_three_launches_a_step);
    TEST(setting_edges_moves_only_edges);
    return check_summary();
}
