/* What a write costs its pending readers, and how borrowed and wrapped memory behaves. */
#include "support.h"

#include "cudavec/flat.h"

enum { SIDE = 256, ROW_BYTES = SIDE * 8, GRID_BYTES = SIDE * ROW_BYTES };

static double corner(const cv_array *x) { return item(block(x, 0, 0, 0, 0)); }

static void a_write_ignores_readers_that_it_does_not_touch(void) {
    cv_array *grid = counting(DIMS(SIDE, SIDE), CV_FLOAT64);
    cv_array *below = NEW(cv_neg, block(grid, 1, -1, 0, -1));
    cv_array *beside = NEW(cv_neg, block(grid, 1, -1, 1, -1));
    start_measuring();
    CHECK_OK(cv_assign(block(grid, 0, 0, 0, -1), number(7)));
    CHECK_INT(measured().steps, 1);
    CHECK(corner(below) == -SIDE);
    start_measuring();
    CHECK_OK(cv_assign(block(grid, 0, -1, 0, 0), number(7)));
    CHECK_INT(measured().steps, 1);
    CHECK_INT(measured().allocations, 0);
    CHECK(cv_is_pending(beside) && corner(beside) == -SIDE - 1);
}

static void a_small_reader_gets_only_its_region(void) {
    cv_array *grid = counting(DIMS(SIDE, SIDE), CV_FLOAT64);
    cv_array *column = NEW(cv_neg, block(grid, 0, -1, 5, 5));
    start_measuring();
    CHECK_OK(cv_assign(grid, number(7)));
    CHECK_AT_MOST(measured().peak, ROW_BYTES);
    CHECK(corner(column) == -5 && corner(grid) == 7);
}

static void a_whole_array_takes_its_own_transpose_in_one_kernel(void) {
    cv_array *grid = counting(DIMS(SIDE, SIDE), CV_FLOAT64), *row = block(grid, 0, 0, 1, 1);
    start_measuring();
    CHECK_OK(cv_assign(grid, NEW(cv_transpose, grid, 0, 1)));
    CHECK_INT(measured().steps, 1);
    CHECK(item(row) == SIDE);
}

static void many_readers_share_one_copy(void) {
    cv_array *grid = counting(DIMS(SIDE, SIDE), CV_FLOAT64), *readers[20];
    for (int i = 0; i < 20; i++)
        readers[i] = NEW(cv_neg, block(grid, 0, -1, i, -1));
    start_measuring();
    CHECK_OK(cv_assign(block(grid, 0, 9, 0, -1), number(7)));
    CHECK_AT_MOST(measured().steps, 2);
    CHECK_AT_MOST(measured().peak, GRID_BYTES);
    for (int i = 0; i < 20; i++)
        CHECK(corner(readers[i]) == -i);
}

static void assign_keeps_its_source_and_assign_move_needs_no_copy(void) {
    cv_array *x = VECTOR(CV_FLOAT32, 1, 2, 3), *doubled = NEW(cv_add, x, x);
    CHECK_OK(cv_assign(x, doubled));
    start_measuring();
    CHECK_OK(cv_assign_move(x, take(NEW(cv_add, x, x))));
    CHECK_INT(measured().steps, 1);
    CHECK_INT(measured().allocations, 0);
    CHECK_VALUES(x, 4, 8, 12);
    CHECK_VALUES(doubled, 2, 4, 6);
}

static void assign_move_spares_a_source_that_is_held_elsewhere(void) {
    cv_array *x = VECTOR(CV_FLOAT32, 1, 2), *retained = NEW(cv_add, x, x);
    cv_retain(retained);
    CHECK_OK(cv_assign_move(x, retained));
    cv_array *viewed = NEW(cv_add, x, x), *view = NEW(cv_unsqueeze, viewed, 0);
    CHECK_OK(cv_assign_move(x, take(viewed)));
    cv_array *read = NEW(cv_add, x, x), *reader = NEW(cv_neg, read);
    CHECK_OK(cv_assign_move(x, take(read)));
    CHECK_VALUES(retained, 2, 4);
    CHECK_VALUES(view, 4, 8);
    CHECK_VALUES(reader, -8, -16);
    CHECK_VALUES(x, 8, 16);

    cv_array *wrong = VECTOR(CV_FLOAT32, 1, 2, 3);
    CHECK_INT(cv_assign_move(x, wrong), CV_SHAPE_ERROR);
    CHECK_VALUES(wrong, 1, 2, 3);
}

static void borrowed_memory_is_read_at_once(void) {
    cv_array *x = NEW(cv_square, VECTOR(CV_FLOAT64, 1, 2, 3)), *before = NEW(cv_neg, x);
    void *address = NULL;
    CHECK_OK(cv_borrow(&address, x));
    CHECK(!cv_is_pending(x));
    cv_array *during = NEW(cv_neg, NEW(cv_narrow, x, 0, 1, 2, 0));
    CHECK(!cv_is_pending(during));
    Cuda_Add_Scalar(0, 3, address, 10, address);
    CHECK_OK(cv_unborrow(x));
    CHECK(cv_is_pending(NEW(cv_neg, x)));
    CHECK_VALUES(before, -1, -4, -9);
    CHECK_VALUES(during, -4, -9);
    CHECK_VALUES(x, 11, 14, 19);
}

static void borrows_nest_and_keep_their_address(void) {
    cv_array *x = counting(DIMS(4), CV_FLOAT64), *tail = NEW(cv_narrow, x, 0, 1, 3, 0);
    void *first = NULL, *second = NULL;
    CHECK_OK(cv_borrow(&first, x));
    CHECK_OK(cv_assign(x, NEW(cv_flip, x, ALL_AXES)));
    CHECK_OK(cv_assign_move(x, take(NEW(cv_add, x, x))));
    CHECK_OK(cv_borrow(&second, tail));
    CHECK((char *)second == (char *)first + 8);
    CHECK_OK(cv_unborrow(x));
    CHECK(!cv_is_pending(NEW(cv_neg, x)));
    double seen[3] = {0};
    CudaMemcpy(seen, second, sizeof seen, 2);
    CHECK(seen[0] == 4 && seen[1] == 2 && seen[2] == 0);
    CHECK_OK(cv_unborrow(tail));
    CHECK_INT(cv_unborrow(x), CV_INVALID_ARGUMENT);
    CHECK_ERROR("cv_unborrow");
}

static int deletions;

static void delete_block(void *context) {
    deletions++;
    CudaFree(context);
}

static void wrapped_memory_goes_back_with_its_last_view(void) {
    double values[] = {1, 2, 3, 4};
    double *memory = CudaMalloc(sizeof values);
    CudaMemcpy(memory, values, sizeof values, 1);
    cv_array *x = NULL;
    CHECK(cv_wrap(&x, memory, DIMS(-4), NULL, CV_FLOAT64, HERE, delete_block, memory) != CV_OK);
    x = NEW(cv_wrap, memory + 3, DIMS(4), (int64_t[]){-1}, CV_FLOAT64, HERE, delete_block, memory);
    cv_array *negated = NEW(cv_neg, x), *view = NEW(cv_narrow, x, 0, 2, 2, 0);
    Cuda_Mul_Scalar(0, 4, memory, 10, memory);
    drop(x);
    CHECK_VALUES(view, 20, 10);
    CHECK_INT(deletions, 0);
    drop(view);
    CHECK_INT(deletions, 1);
    CHECK_VALUES(negated, -4, -3, -2, -1);
}

static void two_wraps_of_one_block_overlap(void) {
    cv_array *x = counting(DIMS(SIDE, SIDE), CV_FLOAT64);
    uint64_t expected = digest(NEW(cv_transpose, x, 0, 1));
    void *address = NULL;
    CHECK_OK(cv_borrow(&address, x));
    const int64_t turned[] = {1, SIDE};
    CHECK_OK(cv_assign(
        x, NEW(cv_wrap, address, DIMS(SIDE, SIDE), turned, CV_FLOAT64, HERE, NULL, NULL)));
    CHECK_OK(cv_unborrow(x));
    CHECK(digest(x) == expected);
}

static void many_are_released_in_one_call(void) {
    cv_array *x = VECTOR(CV_FLOAT32, 1, 2);
    const int64_t before = memory_in_use();
    cv_retain(x);
    cv_array *all[] = {take(VECTOR(CV_FLOAT32, 3)), NULL, x, take(VECTOR(CV_FLOAT32, 4))};
    CHECK(memory_in_use() > before);
    cv_release_all(all, COUNT_OF(all));
    CHECK_INT(memory_in_use(), before);
    CHECK_VALUES(x, 1, 2);
}

int main(void) {
    TEST(many_are_released_in_one_call);
    TEST(a_write_ignores_readers_that_it_does_not_touch);
    TEST(a_small_reader_gets_only_its_region);
    TEST(a_whole_array_takes_its_own_transpose_in_one_kernel);
    TEST(many_readers_share_one_copy);
    TEST(assign_keeps_its_source_and_assign_move_needs_no_copy);
    TEST(assign_move_spares_a_source_that_is_held_elsewhere);
    TEST(borrowed_memory_is_read_at_once);
    TEST(borrows_nest_and_keep_their_address);
    TEST(wrapped_memory_goes_back_with_its_last_view);
    TEST(two_wraps_of_one_block_overlap);
    return check_summary();
}
