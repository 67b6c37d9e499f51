/* The advice on when to collect, for a host whose garbage is the harness's handles. */
#include "support.h"

static cv_gc_policy *policy;

static void policy_renew(int64_t heap) {
    cv_gc_free(policy);
    CHECK_OK(cv_gc_new(&policy));
    CHECK_INT(cv_gc_done(policy, CV_GC_FULL, 0, heap), CV_GC_NONE);
}

static cv_array *empty(int64_t bytes) {
    return evaluated(NEW(cv_empty, DIMS(bytes), CV_UINT8, CV_ROW_MAJOR, HERE));
}

/* For a host with no young collection: how many arrays it makes before a full one is due. */
static int64_t arrays_until_full(int64_t bytes, int64_t heap) {
    for (int64_t count = 1; count <= 100; count++) {
        cv_gc_kind due = cv_gc_due(policy, empty(bytes), 0);
        if (due == CV_GC_YOUNG)
            due = cv_gc_done(policy, CV_GC_NONE, 0, heap);
        if (due == CV_GC_FULL)
            return count;
    }
    return -1;
}

static void the_allowance_follows_the_device_and_the_heap(void) {
    const int64_t bytes = check_on_gpu() ? 32 * MIB : MIB, heap = check_on_gpu() ? MIB : MIB / 2;
    policy_renew(0);
    CHECK_INT(arrays_until_full(bytes, 0), 9);
    /* What survives a collection is not counted again. */
    cv_gc_done(policy, CV_GC_FULL, 0, heap);
    CHECK_INT(arrays_until_full(bytes, heap), 17);
    /* Finalizers may run after the report, as on a thread of their own. */
    cv_gc_done(policy, CV_GC_FULL, 0, 0);
    release_kept();
    CHECK_INT(arrays_until_full(bytes, 0), 10);
}

static void half_of_what_the_limit_left_is_enough(void) {
    policy_renew(1000 * MIB);
    CHECK_OK(cv_set_memory_limit(HERE, 6 * MIB));
    CHECK_INT(arrays_until_full(MIB, 1000 * MIB), 4);
    CHECK_OK(cv_set_memory_limit(HERE, 0));
}

static void a_young_collection_that_frees_enough_ends_it(void) {
    policy_renew(MIB);
    for (int round = 0; round < 20; round++) {
        CHECK_INT(cv_gc_due(policy, empty(4 * MIB), 0), CV_GC_NONE);
        CHECK_INT(cv_gc_due(policy, empty(MIB), 0), CV_GC_YOUNG);
        release_kept();
        CHECK_INT(cv_gc_done(policy, CV_GC_YOUNG, 0, MIB), CV_GC_NONE);
    }
    CHECK_INT(cv_gc_done(policy, CV_GC_YOUNG, 0, 3 * MIB), CV_GC_FULL);
}

static void handles_count_without_any_memory(void) {
    policy_renew(0);
    CHECK_INT(cv_gc_due(policy, NULL, 128), CV_GC_NONE);
    CHECK_INT(cv_gc_due(policy, number(1), 129), CV_GC_YOUNG);
    CHECK_INT(cv_gc_done(policy, CV_GC_NONE, 129, 0), CV_GC_NONE);
    CHECK_INT(cv_gc_due(policy, NULL, 257), CV_GC_FULL);
    CHECK_INT(cv_gc_done(policy, CV_GC_FULL, 257, 0), CV_GC_NONE);
    CHECK_INT(cv_gc_due(policy, NULL, 300), CV_GC_NONE);
}

int main(void) {
    TEST(the_allowance_follows_the_device_and_the_heap);
    TEST(half_of_what_the_limit_left_is_enough);
    TEST(a_young_collection_that_frees_enough_ends_it);
    TEST(handles_count_without_any_memory);
    cv_gc_free(policy);
    return check_summary();
}
