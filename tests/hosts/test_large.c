/* Positions and offsets past 32 bits. */
#include "support.h"

#include <stdlib.h>

#define COUNT ((INT64_C(1) << 31) + 11)

static int64_t whole(const cv_array *x) {
    int64_t value = -1;
    CHECK_OK(cv_item_int(&value, x));
    return value;
}

/* Bytes that are 0, but for a 9 at the end. */
static void check_bytes(cv_array *x) {
    CHECK_OK(cv_assign(NEW(cv_select, x, 0, -1, 0), integer(9)));
    CHECK_INT(whole(NEW(cv_argmax, x, ALL_AXES, false, 0)), INT64_C(2147483658));
    CHECK_VALUES(NEW(cv_index_select, x, 0, VECTOR(CV_INT64, COUNT - 1, 10), 0), 9, 0);
    cv_array *ends = NEW(cv_as_strided, x, DIMS(2), (int64_t[]){1 - COUNT}, COUNT - 1);
    CHECK_VALUES(NEW(cv_add, ends, integer(1)), 10, 1);
}

/* Pages that are only read take up no memory, so this runs on a small machine. */
static void on_the_cpu(void) {
    void *zeros = calloc(COUNT, 1);
    check_bytes(NEW(cv_wrap, zeros, DIMS(COUNT), NULL, CV_UINT8, HERE, free, zeros));
}

static void on_a_gpu(void) {
    cv_array *x = evaluated(NEW(cv_zeros, DIMS(COUNT), CV_UINT8, CV_ROW_MAJOR, HERE));
    check_bytes(x);
    CHECK_INT(whole(NEW(cv_nonzero, x, 0)), COUNT - 1);
    CHECK_INT(whole(sum_of(evaluated(NEW(cv_add, x, integer(3))))), 3 * COUNT + 9);
    CHECK_INT(whole(NEW(cv_argmax, evaluated(NEW(cv_flip, x, ALL_AXES)), ALL_AXES, false, 0)), 0);

    cv_array *twice = evaluated(NEW(cv_stack, ARRAYS(x, x), 0));
    CHECK_VALUES(sum_of(twice), 18);
    CHECK_VALUES(NEW(cv_argmax, twice, DIMS(1), false, 0), COUNT - 1, COUNT - 1);
    drop(twice);
    const int64_t side = 46341;
    cv_array *square = NEW(cv_zeros, DIMS(side, side), CV_UINT8, CV_ROW_MAJOR, HERE);
    CHECK_OK(cv_assign(block(square, -1, -1, -2, -2), integer(1)));
    cv_array *turned = NEW(cv_clone, NEW(cv_transpose, square, 0, 1), CV_ROW_MAJOR);
    CHECK_INT(whole(NEW(cv_argmax, evaluated(turned), ALL_AXES, false, 0)), side * (side - 1) - 1);
    CHECK_INT(whole(sum_of(NEW(cv_argmax, square, DIMS(0), false, 0))), side - 1);
}

/* Between its passes, a sort keeps these positions in 32 unsigned bits. */
static void check_sort(cv_dtype dtype) {
    cv_array *x = evaluated(NEW(cv_zeros, DIMS(COUNT), dtype, CV_ROW_MAJOR, HERE));
    CHECK_OK(cv_assign(NEW(cv_select, x, 0, -2, 0), integer(9)));
    cv_array *order = NEW(cv_argsort, x, 0, true, 0);
    cv_array *places = VECTOR(CV_INT64, 0, 1, COUNT - 2, COUNT - 1);
    CHECK_VALUES(NEW(cv_index_select, order, 0, places, 0), COUNT - 2, 0, COUNT - 3, COUNT - 1);
    CHECK_INT(whole(sum_of(order)), COUNT * (COUNT - 1) / 2);
}

static void sorting_one_byte(void) { check_sort(CV_UINT8); }

static void sorting_two_bytes(void) { check_sort(CV_INT16); }

int main(void) {
    if (!check_on_gpu()) {
        TEST(on_the_cpu);
        return check_summary();
    }
    TEST(on_a_gpu);
    int64_t memory = 0;
    CHECK_OK(cv_memory_limit(&memory, HERE));
    if (memory >= 16 * COUNT) {
        TEST(sorting_one_byte);
        TEST(sorting_two_bytes);
    }
    return check_summary();
}
