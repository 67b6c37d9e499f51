/* Scopes beside other threads, which make, use and finalise arrays meanwhile. */
#include "support.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { ROUNDS = 200, HANDLES = 64, LENGTH = 100000 };

static int64_t scope;
static cv_array *handles[HANDLES];
static atomic_bool started;
static cv_gc_policy *policy;

static pthread_t start(void *(*run)(void *)) {
    pthread_t thread;
    started = false;
    CHECK_INT(pthread_create(&thread, NULL, run, NULL), 0);
    return thread;
}

static void *make_one(void *unused) {
    CHECK_INT(cv_scope_end(scope), CV_INVALID_ARGUMENT);
    CHECK_ERROR("not open on this thread");
    handles[0] = take(VECTOR(CV_FLOAT64, 1, 2));
    release_kept();
    return unused;
}

static void a_scope_is_its_threads_own(void) {
    CHECK_OK(cv_scope_begin(&scope));
    pthread_join(start(make_one), NULL);
    CHECK_OK(cv_scope_end(scope));
    CHECK_VALUES(keep(handles[0]), 1, 2);
}

static void *finalise(void *unused) {
    started = true;
    for (int i = 0; i < HANDLES; i++) {
        cv_gc_done(policy, cv_gc_due(policy, handles[i], i), i, 0);
        cv_release(handles[i]);
    }
    return unused;
}

static void a_collector_may_run_as_a_scope_ends(void) {
    CHECK_OK(cv_gc_new(&policy));
    cv_array *x = VECTOR(CV_FLOAT64, 1, 2);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(cv_scope_begin(&scope));
        for (int i = 0; i < HANDLES; i++)
            handles[i] = take(NEW(cv_add, i % 4 ? handles[i - 1] : x, x));
        cv_array *kept = NEW(cv_neg, handles[HANDLES - 1]);
        CHECK_OK(cv_scope_keep(scope, ARRAYS(kept)));
        const pthread_t collector = start(finalise);
        while (!started)
            sched_yield();
        CHECK_OK(cv_scope_end(scope));
        cv_gc_done(policy, cv_gc_due(policy, kept, round), round, 0);
        CHECK_VALUES(kept, -5, -10);
        pthread_join(collector, NULL);
    }
    cv_gc_free(policy);
}

/* Each write is whole, or is refused. */
static void *write_on(void *unused) {
    cv_array *one = number(1);
    for (int turn = 0; turn < 8; turn++) {
        cv_array *sum = NULL;
        started = true;
        if (cv_assign(handles[0], one) != CV_OK ||
            cv_sum(&sum, handles[0], ALL_AXES, false, CV_DTYPE_AUTO) != CV_OK)
            CHECK_ERROR("released at the end of its scope");
        else
            CHECK_VALUES(keep(sum), LENGTH);
    }
    release_kept();
    return unused;
}

static void a_call_in_progress_keeps_its_arrays(void) {
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(cv_scope_begin(&scope));
        handles[0] = counting(DIMS(LENGTH), CV_FLOAT64);
        const pthread_t writer = start(write_on);
        while (!started)
            sched_yield();
        CHECK_OK(cv_scope_end(scope));
        pthread_join(writer, NULL);
        release_kept();
    }
}

int main(void) {
    TEST(a_scope_is_its_threads_own);
    TEST(a_collector_may_run_as_a_scope_ends);
    TEST(a_call_in_progress_keeps_its_arrays);
    return check_summary();
}
