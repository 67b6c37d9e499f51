/* Living within a memory limit, and giving memory back. */
#include "support.h"

#include <stdio.h>

static int64_t limit;

/* Float32 ones that take up `percent` of the limit. */
static cv_array *ones(int64_t percent) {
    return NEW(cv_ones, DIMS(limit / 4 * percent / 100), CV_FLOAT32, CV_ROW_MAJOR, HERE);
}

/* In one kernel, since a second would store a pending x. */
static void check_all(const cv_array *x, double value) {
    cv_array *same = NEW(cv_eq, x, number(value));
    CHECK_VALUES(NEW(cv_all, same, ALL_AXES, false), 1);
    drop(same);
}

static void a_pending_expression_does_not_hoard_its_inputs(void) {
    CHECK_OK(cv_set_memory_limit(HERE, limit));
    cv_array *sum = ones(10);
    for (int i = 0; i < 100; i++) {
        cv_array *fresh = evaluated(ones(10)), *next = NEW(cv_add, sum, fresh);
        drop(fresh);
        drop(sum);
        sum = next;
    }
    check_all(sum, 101);
}

static void in_place_needs_no_second_buffer(void) {
    CHECK_OK(cv_set_memory_limit(HERE, limit));
    cv_array *x = evaluated(ones(60));
    CHECK_OK(cv_assign_move(x, take(NEW(cv_mul, x, number(2)))));
    CHECK_OK(cv_assign_move(x, take(NEW(cv_fma, x, x, x))));
    const cv_subscript reversed = {CV_SUBSCRIPT_RANGE, -1, 0, -1, NULL};
    cv_array *view = NEW(cv_index, x, &reversed, 1, 0);
    CHECK_OK(cv_assign_move(view, take(NEW(cv_neg, view))));
    check_all(x, -6);
}

static void check_error_gives(int64_t bytes) {
    char text[32];
    snprintf(text, sizeof text, "%lld", (long long)bytes);
    CHECK_CONTAINS(cv_last_error(), text);
}

static void past_the_limit_every_array_stays_intact(void) {
    CHECK_OK(cv_set_memory_limit(HERE, limit));
    cv_array *spare = evaluated(ones(50)), *x = evaluated(ones(40)), *result = NULL;
    cv_array *pending = NEW(cv_add, x, x);
    CHECK_INT(cv_eval(ARRAYS(pending)), CV_OUT_OF_MEMORY);
    check_error_gives(bytes_of(x));
    check_error_gives(limit);
    CHECK_INT(cv_assign(x, number(5)), CV_OUT_OF_MEMORY);
    CHECK_INT(cv_empty(&result, DIMS(limit), CV_INT8, CV_ROW_MAJOR, HERE), CV_OUT_OF_MEMORY);
    CHECK(result == NULL);
    check_all(x, 1);
    drop(spare);
    CHECK_OK(cv_assign(x, number(5)));
    check_all(pending, 2);
    check_all(x, 5);
}

static void past_the_device_the_next_call_works(void) {
    const int64_t bytes = INT64_C(1) << 50;
    cv_array *x = VECTOR(CV_FLOAT32, 1, 2), *result = NULL;
    /* First the library's own limit refuses, then the driver or the system. */
    for (int lifted = 0; lifted < 2; lifted++) {
        CHECK_OK(cv_set_memory_limit(HERE, lifted ? INT64_MAX : 0));
        CHECK_INT(cv_empty(&result, &bytes, 1, CV_INT8, CV_ROW_MAJOR, HERE), CV_OUT_OF_MEMORY);
        check_error_gives(bytes);
        CHECK_VALUES(NEW(cv_add, x, x), 2, 4);
    }
}

static int64_t free_memory(void) {
    int64_t bytes = 0;
    CHECK_OK(cv_device_property(&bytes, HERE, CV_PROPERTY_FREE_MEMORY));
    return bytes;
}

/* Other processes allocate too, so a GPU gets several tries to show its gain. The system's figure
 * is too rough for that, and test_unload.py watches the process itself. */
static void trimming_gives_memory_back_to_the_driver(void) {
    bool seen = false;
    for (int attempt = 0; attempt < 10 && !seen; attempt++) {
        for (int i = 0; i < 8; i++)
            evaluated(ones(25));
        CHECK_OK(cv_sync(HERE));
        int64_t before = free_memory();
        release_kept();
        CHECK_OK(cv_trim_memory(HERE));
        seen = free_memory() - before > limit * 3 / 2;
    }
    CHECK(seen);
}

int main(void) {
    limit = check_on_gpu() ? 1024 * MIB : 16 * MIB;
    TEST(a_pending_expression_does_not_hoard_its_inputs);
    TEST(in_place_needs_no_second_buffer);
    TEST(past_the_limit_every_array_stays_intact);
    TEST(past_the_device_the_next_call_works);
    if (check_on_gpu())
        TEST(trimming_gives_memory_back_to_the_driver);
    return check_summary();
}
