/* Writes, overlap, sizes, NaN and bad positions: where array libraries give wrong answers. */
#include "support.h"

#include "cudavec/flat.h"
#include <math.h>

#define BY(index) SUBSCRIPTS({.kind = CV_SUBSCRIPT_ARRAY, .array = (index)})

static void write_directly(cv_array *a) { CHECK_OK(cv_assign(a, number(9))); }
static void write_in_place(cv_array *a) { CHECK_OK(cv_assign_move(a, take(NEW(cv_add, a, a)))); }
static void write_by_view(cv_array *a) { write_directly(block(a, 1, 1, 0, 1)); }
static void write_diagonal(cv_array *a) { CHECK_OK(cv_fill_diagonal(a, number(9), false)); }

static void write_by_mask(cv_array *a) {
    CHECK_OK(cv_index_assign(a, BY(NEW(cv_gt, a, number(1))), number(9), false, 0));
}

static void write_by_positions(cv_array *a) {
    CHECK_OK(cv_index_assign(a, BY(VECTOR(CV_INT64, 1)), number(9), true, 0));
}

static void write_by_address(cv_array *a) {
    void *address = NULL;
    CHECK_OK(cv_borrow(&address, a));
    Cuda_Add_Scalar(0, 4, address, 9, address);
    CHECK_OK(cv_unborrow(a));
}

static void a_write_changes_no_earlier_value(void) {
    void (*const writes[])(cv_array *) = {write_directly,  write_in_place, write_by_view,
                                          write_diagonal,  write_by_mask,  write_by_positions,
                                          write_by_address};
    for (size_t i = 0; i < 2 * COUNT_OF(writes); i++) {
        cv_array *a = counting(DIMS(2, 2), CV_FLOAT64);
        if (i % 2)
            a = NEW(cv_abs, a);
        cv_array *b = NEW(cv_add, a, number(1)), *deeper = NEW(cv_mul, b, a);
        cv_array *copy = NEW(cv_clone, a, CV_ROW_MAJOR), *cast = NEW(cv_cast, a, CV_FLOAT64);
        cv_array *flipped = NEW(cv_flip, a, ALL_AXES), *row = NEW(cv_select, b, 0, 1, 0);
        writes[i / 2](a);
        CHECK(item(block(a, 1, 1, 1, 1)) > 3);
        CHECK_VALUES(deeper, 0, 2, 6, 12);
        CHECK_VALUES(row, 3, 4);
        CHECK_VALUES(b, 1, 2, 3, 4);
        CHECK_VALUES(copy, 0, 1, 2, 3);
        CHECK_VALUES(cast, 0, 1, 2, 3);
        CHECK_VALUES(flipped, 3, 2, 1, 0);
    }
}

static void overlap_reads_first(void) {
    for (int64_t side = 3; side < 1000; side *= 16) {
        cv_array *x = counting(DIMS(side, side), CV_INT32);
        cv_array *others[] = {NEW(cv_transpose, x, 0, 1), block(x, 0, 0, 0, -1),
                              block(x, 1, 1, 1, 1), NEW(cv_diagonal, x, 0, 0, 1)};
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            uint64_t expected = digest(NEW(cv_add, x, others[i]));
            CHECK_OK(cv_assign_move(x, take(NEW(cv_add, x, others[i]))));
            CHECK(digest(x) == expected);
        }
        uint64_t shifted = digest(block(x, 0, -2, 0, -2));
        CHECK_OK(cv_assign(block(x, 1, -1, 1, -1), block(x, 0, -2, 0, -2)));
        CHECK(digest(block(x, 1, -1, 1, -1)) == shifted);
    }
}

#define CHECK_REFUSED(function, ...) \
    (CHECK(function(&result, __VA_ARGS__) != CV_OK && !result), CHECK_ERROR(#function))

static void sizes_that_overflow_are_refused_at_once(void) {
    const int64_t big = INT64_C(1) << 32;
    cv_array *result = NULL, *one = VECTOR(CV_INT8, 1);
    cv_array *column = NEW(cv_expand, one, DIMS(big, 1)), *row = NEW(cv_expand, one, DIMS(big));
    cv_array *longest = NEW(cv_expand, one, DIMS(big << 30));
    start_measuring();
    CHECK_REFUSED(cv_zeros, DIMS(big, big), CV_INT8, CV_ROW_MAJOR, HERE);
    CHECK_REFUSED(cv_ones, DIMS(big << 29), CV_FLOAT64, CV_ROW_MAJOR, HERE);
    CHECK_REFUSED(cv_rand, DIMS(big, 3, big), CV_FLOAT32, HERE);
    CHECK_REFUSED(cv_eye, big, big, 0, CV_INT8, HERE);
    CHECK_REFUSED(cv_arange, integer(INT64_MIN), integer(INT64_MAX), integer(1), CV_INT64, HERE);
    CHECK_REFUSED(cv_empty_strided, DIMS(big, 2), (int64_t[]){big, 1}, CV_INT8, HERE);
    CHECK_REFUSED(cv_expand, one, DIMS(big, big));
    CHECK_REFUSED(cv_reshape, row, DIMS(big, big + 1), CV_ROW_MAJOR);
    CHECK_REFUSED(cv_add, column, row);
    CHECK_REFUSED(cv_cast, longest, CV_FLOAT64);
    CHECK_REFUSED(cv_outer, row, row);
    CHECK_REFUSED(cv_kron, row, row);
    CHECK_REFUSED(cv_matmul, column, NEW(cv_unsqueeze, row, 0));
    CHECK_REFUSED(cv_repeat, row, DIMS(big));
    CHECK_REFUSED(cv_repeat_interleave, row, integer(big), 0);
    CHECK_REFUSED(cv_cat, ARRAYS(longest, longest, longest, longest), 0);
    CHECK_REFUSED(cv_pad, one, DIMS(INT64_MAX, INT64_MAX), CV_PAD_CONSTANT, NULL);
    CHECK_REFUSED(cv_diagflat, row, 0);
    CHECK_INT(measured().steps + measured().allocations, 0);
}

static void nan_wins_and_infinities_count(void) {
    for (cv_dtype dtype = CV_FLOAT16; dtype <= CV_FLOAT64; dtype++) {
        cv_array *x = VECTOR(dtype, 3, NAN, 1, 5), *low = VECTOR(dtype, -INFINITY, -INFINITY);
        CHECK_VALUES(NEW(cv_amax, x, ALL_AXES, false), NAN);
        CHECK_VALUES(NEW(cv_amin, x, ALL_AXES, false), NAN);
        CHECK_VALUES(NEW(cv_argmax, x, ALL_AXES, false, 0), 1);
        CHECK_VALUES(NEW(cv_argmin, x, ALL_AXES, false, 0), 1);
        CHECK_VALUES(NEW(cv_maximum, x, number(4)), 4, NAN, 4, 5);
        CHECK_VALUES(NEW(cv_amax, low, ALL_AXES, false), -INFINITY);
        CHECK_VALUES(NEW(cv_argmax, low, ALL_AXES, false, 0), 0);
    }
}

static void a_bad_position_leaves_the_device_working(void) {
    static const double bad[] = {7, 3, -4, 0x1p40};
    cv_array *x = VECTOR(CV_FLOAT32, 1, 2, 3), *result = NULL;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        cv_array *positions = VECTOR(CV_INT64, 0, bad[i]);
        CHECK_INT(cv_select(&result, x, 0, (int64_t)bad[i], 0), CV_INDEX_ERROR);
        CHECK_INT(cv_index(&result, x, BY(positions), 0), CV_INDEX_ERROR);
        CHECK_INT(cv_index_select(&result, x, 0, positions, 0), CV_INDEX_ERROR);
        CHECK_INT(cv_gather(&result, x, 0, positions, 0), CV_INDEX_ERROR);
        CHECK_INT(cv_one_hot(&result, positions, 3, CV_DTYPE_AUTO, 0), CV_INDEX_ERROR);
        CHECK_INT(cv_index_assign(x, BY(positions), number(9), false, 0), CV_INDEX_ERROR);
        CHECK_INT(cv_scatter_assign(x, 0, positions, number(9), true, 0), CV_INDEX_ERROR);
        CHECK_VALUES(NEW(cv_add, x, x), 2, 4, 6);
    }
    CHECK(result == NULL);
}

int main(void) {
    TEST(a_write_changes_no_earlier_value);
    TEST(overlap_reads_first);
    TEST(sizes_that_overflow_are_refused_at_once);
    TEST(nan_wins_and_infinities_count);
    TEST(a_bad_position_leaves_the_device_working);
    return check_summary();
}
