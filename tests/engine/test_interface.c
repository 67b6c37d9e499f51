/* The parts of the C interface that the Lua module does not reach. */
#include "support.h"

#include <math.h>
#include <string.h>

static cv_array *slice(const cv_array *x, int64_t start, int64_t stop, int64_t step) {
    return NEW(cv_index, x, SUBSCRIPTS({CV_SUBSCRIPT_SLICE, start, stop, step, NULL}), 0);
}

static void slices_are_pythons(void) {
    cv_array *x = counting(DIMS(6), CV_INT32);
    CHECK_VALUES(slice(x, 1, 4, 1), 1, 2, 3);
    CHECK_VALUES(slice(x, -99, 99, 2), 0, 2, 4);
    CHECK_VALUES(slice(x, -2, 0, -2), 4, 2);
    CHECK_VALUES(slice(x, INT64_MAX, INT64_MIN, -1), 5, 4, 3, 2, 1, 0);
    CHECK_VALUES(slice(x, 1, INT64_MAX, INT64_MAX), 1);
    CHECK_VALUES(slice(x, -1, INT64_MIN, INT64_MIN), 5);
    CHECK_INT(cv_numel(slice(x, 4, 2, 1)), 0);
    CHECK_INT(cv_numel(slice(x, 9, 12, 1)), 0);
}

static void positions_count_from_the_origin(void) {
    cv_array *x = VECTOR(CV_FLOAT32, 5, 0, 9), *result = NULL;
    for (int32_t origin = 0; origin < 2; origin++) {
        cv_array *positions = VECTOR(CV_INT64, 2 + origin, origin, -2);
        CHECK_VALUES(NEW(cv_index_select, x, 0, positions, origin), 9, 5, 0);
        CHECK_VALUES(NEW(cv_gather, x, 0, positions, origin), 9, 5, 0);
        CHECK_VALUES(NEW(cv_narrow, x, 0, origin + 1, 2, origin), 0, 9);
        CHECK_VALUES(NEW(cv_argmax, x, ALL_AXES, false, origin), 2 + origin);
        CHECK_VALUES(NEW(cv_nonzero, x, origin), origin, 2 + origin);
        CHECK_VALUES(NEW(cv_one_hot, VECTOR(CV_INT8, origin + 1), -1, CV_DTYPE_AUTO, origin), 0, 1);
        CHECK_INT(cv_select(&result, x, 0, 3 + origin, origin), CV_INDEX_ERROR);
        CHECK_ERROR(origin ? "4" : "3");
    }
}

static void scalars_are_weak_and_items_convert(void) {
    cv_array *largest = NEW(cv_scalar_uint, UINT64_MAX), *z = NEW(cv_scalar_complex, -2.5, 4);
    CHECK_INT(cv_device_of(largest), CV_DEVICE_DEFAULT);
    uint64_t natural = 0;
    CHECK_OK(cv_item_uint(&natural, NEW(cv_sub, largest, VECTOR(CV_UINT64, 1))));
    CHECK(natural == UINT64_MAX - 1);
    int64_t whole = 0;
    CHECK_OK(cv_item_int(&whole, z));
    CHECK_INT(whole, -2);
    CHECK_OK(cv_item_int(&whole, VECTOR(CV_FLOAT32, INFINITY)));
    CHECK_INT(whole, INT64_MAX);
    bool truth = false;
    CHECK_OK(cv_item_bool(&truth, VECTOR(CV_FLOAT16, 0.25)));
    CHECK(truth);
    double real = 0, imag = 0;
    cv_array *product = NEW(cv_mul, z, VECTOR(CV_FLOAT32, 2));
    CHECK_INT(cv_dtype_of(product), CV_COMPLEX64);
    CHECK_OK(cv_item_complex(&real, &imag, product));
    CHECK(real == -5 && imag == 8);
}

static void types_have_names_sizes_and_kinds(void) {
    static const int sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
    static const char kinds[] = "022221111333344";
    for (cv_dtype dtype = CV_BOOL; dtype <= CV_COMPLEX128; dtype++) {
        cv_dtype parsed = CV_DTYPE_AUTO;
        CHECK_OK(cv_parse_dtype(&parsed, cv_dtype_name(dtype)));
        CHECK_INT(parsed, dtype);
        CHECK_INT(cv_dtype_size(dtype), sizes[dtype]);
        CHECK_INT(cv_dtype_kind(dtype), kinds[dtype] - '0');
    }
}

static void the_table_runs_the_operation_that_it_names(void) {
    int64_t found = 0;
    for (int64_t row = 0; cv_elementwise_name(row); row++) {
        CHECK(cv_elementwise_arity(row) >= 1 && cv_elementwise_arity(row) <= 3);
        CHECK_CONTAINS(cv_declarations(), cv_elementwise_name(row));
        if (strcmp(cv_elementwise_name(row), "sub") == 0)
            found += CHECK_VALUES(NEW(cv_elementwise, row, ARRAYS(integer(5), integer(3))), 2);
    }
    CHECK_INT(found, 1);
}

static void a_success_leaves_the_last_error(void) {
    cv_array *result = NULL;
    CHECK_INT(cv_load(&result, "no such file.npy", HERE), CV_FILE_ERROR);
    CHECK_VALUES(NEW(cv_neg, integer(1)), -1);
    CHECK_ERROR("no such file.npy");
    CHECK_NO_ERROR();
}

static void arrays_outlive_a_shutdown(void) {
    cv_array *x = counting(DIMS(512, 512), CV_FLOAT64), *pending = NEW(cv_neg, x);
    cv_array *eye = NEW(cv_eye, 512, 512, 0, CV_FLOAT64, HERE);
    for (int i = 0; i < 2; i++) {
        CHECK_OK(cv_shutdown());
        CHECK(item(sum_of(NEW(cv_abs, NEW(cv_add, NEW(cv_mm, x, eye), pending)))) == 0);
    }
}

int main(void) {
    TEST(slices_are_pythons);
    TEST(positions_count_from_the_origin);
    TEST(scalars_are_weak_and_items_convert);
    TEST(types_have_names_sizes_and_kinds);
    TEST(the_table_runs_the_operation_that_it_names);
    TEST(a_success_leaves_the_last_error);
    TEST(arrays_outlive_a_shutdown);
    return check_summary();
}
