/* Scopes. The harness holds every handle until a test ends, as a collector would. */
#include "support.h"

static int64_t begin(void) {
    int64_t scope = 0;
    CHECK_OK(cv_scope_begin(&scope));
    return scope;
}

static bool is_released(const cv_array *x) {
    return cv_eval(&x, 1) == CV_INVALID_ARGUMENT && CHECK_ERROR("released at the end of its scope");
}

static void all_but_the_kept_are_released(void) {
    cv_array *earlier = VECTOR(CV_FLOAT64, 1, 2);
    const int64_t before = memory_in_use(), scope = begin();
    cv_array *lost = evaluated(NEW(cv_add, earlier, earlier)), *scalar = number(3);
    cv_array *view = NEW(cv_flip, earlier, DIMS(0)), *kept = evaluated(NEW(cv_mul, lost, scalar));
    CHECK_OK(cv_scope_keep(scope, ARRAYS(kept, kept, earlier, scalar)));
    CHECK_OK(cv_scope_end(scope));
    CHECK_INT(memory_in_use() - before, bytes_of(kept));
    CHECK(is_released(lost) && is_released(view));
    CHECK(cv_numel(lost) == 2 && cv_dtype_of(lost) == CV_FLOAT64 && !cv_is_pending(lost));
    CHECK_VALUES(kept, 6, 12);
    CHECK_VALUES(NEW(cv_mul, earlier, scalar), 3, 6);
}

static void what_is_kept_still_reads_what_is_released(void) {
    const int64_t scope = begin();
    cv_array *x = VECTOR(CV_FLOAT64, 1, 2), *pending = NEW(cv_add, x, x);
    cv_array *result = NEW(cv_mul, pending, pending), *view = NEW(cv_flip, x, DIMS(0));
    CHECK_OK(cv_scope_keep(scope, ARRAYS(result, view)));
    cv_retain(x);
    keep(x);
    drop(pending);
    start_measuring();
    CHECK_OK(cv_scope_end(scope));
    CHECK(measured().steps == 0 && is_released(x));
    CHECK_VALUES(view, 2, 1);
    CHECK_OK(cv_assign(view, number(0)));
    CHECK_VALUES(result, 4, 16);
}

static void a_handle_that_only_a_pending_array_holds_stays_whole(void) {
    const int64_t scope = begin();
    cv_array *x = VECTOR(CV_FLOAT64, 1, 2), *target = VECTOR(CV_FLOAT64, 0, 0);
    cv_array *moved = NEW(cv_neg, x), *result = NEW(cv_neg, moved);
    CHECK_OK(cv_assign_move(target, take(moved)));
    CHECK_OK(cv_scope_keep(scope, ARRAYS(result, target)));
    drop(x);
    CHECK_OK(cv_scope_end(scope));
    CHECK_VALUES(result, 1, 2);
    CHECK_VALUES(target, -1, -2);
}

static void a_scope_delays_no_release(void) {
    const int64_t scope = begin();
    cv_array *arrays[3];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = VECTOR(CV_FLOAT64, 1, 2);
    const int64_t before = memory_in_use();
    drop(arrays[1]);
    CHECK_INT(before - memory_in_use(), 16);
    CHECK_OK(cv_scope_end(scope));
    CHECK(memory_in_use() == 0 && is_released(arrays[0]) && is_released(arrays[2]));
}

static void scopes_nest(void) {
    const int64_t outer = begin(), inner = begin();
    cv_array *arrays[4];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = VECTOR(CV_FLOAT64, 1);
    CHECK_OK(cv_scope_keep(inner, ARRAYS(arrays[1], arrays[1])));
    CHECK_OK(cv_scope_keep(outer, ARRAYS(arrays[2])));
    CHECK_OK(cv_scope_keep(CV_ALL_SCOPES, ARRAYS(arrays[3])));
    CHECK_OK(cv_scope_end(inner));
    CHECK(is_released(arrays[0]) && !is_released(arrays[1]));
    CHECK_OK(cv_scope_end(outer));
    CHECK(is_released(arrays[1]) && !is_released(arrays[2]) && !is_released(arrays[3]));
}

static void an_end_takes_the_scopes_inside_with_it(void) {
    const int64_t outer = begin(), inner = begin();
    cv_array *x = VECTOR(CV_FLOAT64, 1);
    CHECK_OK(cv_scope_end(outer));
    const int64_t later = begin();
    cv_array *y = VECTOR(CV_FLOAT64, 1);
    CHECK_INT(cv_scope_end(inner), CV_INVALID_ARGUMENT);
    CHECK_ERROR("is not open");
    CHECK_INT(cv_scope_keep(outer, ARRAYS(y)), CV_INVALID_ARGUMENT);
    CHECK_ERROR("is not open");
    CHECK(is_released(x) && !is_released(y));
    CHECK_OK(cv_scope_end(later));
    CHECK(is_released(y));
}

static void borrowed_memory_stays(void) {
    const int64_t outer = begin(), inner = begin();
    cv_array *x = VECTOR(CV_FLOAT64, 1, 2);
    void *address = NULL;
    CHECK_OK(cv_borrow(&address, x));
    CHECK_OK(cv_scope_end(inner));
    CHECK_VALUES(x, 1, 2);
    CHECK_OK(cv_unborrow(x));
    CHECK_OK(cv_scope_end(outer));
    CHECK(is_released(x));
}

static void count_deletion(void *count) { ++*(int *)count; }

static void a_deleter_runs_once_at_the_end(void) {
    int deletions = 0;
    double data[2] = {0};
    const int64_t scope = begin();
    cv_array *x =
        NEW(cv_wrap, data, DIMS(2), NULL, CV_FLOAT64, CV_DEVICE_CPU, count_deletion, &deletions);
    CHECK_OK(cv_scope_end(scope));
    CHECK_INT(deletions, 1);
    drop(x);
    CHECK_INT(deletions, 1);
}

int main(void) {
    TEST(all_but_the_kept_are_released);
    TEST(what_is_kept_still_reads_what_is_released);
    TEST(a_handle_that_only_a_pending_array_holds_stays_whole);
    TEST(a_scope_delays_no_release);
    TEST(scopes_nest);
    TEST(an_end_takes_the_scopes_inside_with_it);
    TEST(borrowed_memory_stays);
    TEST(a_deleter_runs_once_at_the_end);
    return check_summary();
}
