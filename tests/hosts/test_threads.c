/* Arrays that cross threads, and threads that share arrays. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, ROUNDS = 20, COLUMNS = 20000, COUNT = THREADS * COLUMNS };

static cv_array *shared, *pending[ROUNDS], *handed[THREADS];

static void on_threads(void *(*run)(void *)) {
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        CHECK_INT(pthread_create(&threads[i], NULL, run, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *finish(void) {
    release_kept();
    return NULL;
}

static void *make(void *argument) {
    int id = *(int *)argument;
    handed[id] = take(NEW(cv_add, counting(DIMS(3), CV_FLOAT64), integer(id)));
    return finish();
}

static void *use(void *argument) {
    int id = (*(int *)argument + 1) % THREADS;
    CHECK_VALUES(handed[id], id, id + 1, id + 2);
    return finish();
}

static void *release(void *argument) {
    cv_release(handed[(*(int *)argument + 2) % THREADS]);
    return NULL;
}

static void arrays_pass_between_threads(void) {
    on_threads(make);
    on_threads(use);
    on_threads(release);
}

static void *compute(void *argument) {
    int id = *(int *)argument;
    for (int round = 0; round < ROUNDS; round++) {
        cv_retain(shared);
        cv_array *mine = NEW(cv_sub, NEW(cv_add, pending[round], integer(id)), keep(shared));
        CHECK(item(sum_of(mine)) == (double)COUNT * (id + round));
        cv_array *part = block(shared, 0, 1, 0, 1);
        CHECK(item(block(NEW(cv_mm, part, part), 0, 0, 0, 0)) == COLUMNS);
        if (round == id)
            CHECK_OK(cv_trim_memory(HERE));
        release_kept();
    }
    return NULL;
}

static void threads_share_stored_and_pending_inputs(void) {
    shared = counting(DIMS(THREADS, COLUMNS), CV_FLOAT64);
    for (int round = 0; round < ROUNDS; round++)
        pending[round] = NEW(cv_add, shared, integer(round));
    on_threads(compute);
}

static void *write_own_row(void *argument) {
    int id = *(int *)argument;
    cv_array *row = block(shared, id, id, 0, -1);
    for (int round = 0; round < ROUNDS; round++) {
        cv_array *earlier = NEW(cv_neg, row);
        CHECK_OK(cv_assign_move(row, take(NEW(cv_add, row, integer(1)))));
        CHECK(item(sum_of(earlier)) == -round * COLUMNS);
    }
    return finish();
}

static void threads_write_parts_of_one_array(void) {
    shared = NEW(cv_zeros, DIMS(THREADS, COLUMNS), CV_FLOAT64, CV_ROW_MAJOR, HERE);
    cv_array *earlier = NEW(cv_add, shared, integer(1));
    on_threads(write_own_row);
    CHECK_VALUES(sum_of(shared), COUNT * ROUNDS);
    CHECK_VALUES(sum_of(earlier), COUNT);
}

/* Each write keeps the two equal, so no reader may see them differ. */
static void *write_or_compare(void *argument) {
    for (int round = 0; round < ROUNDS; round++) {
        cv_array *next = NEW(cv_add, NEW(cv_roll, handed[0], DIMS(1), DIMS(0)), integer(1));
        cv_array *gap = NEW(cv_sub, handed[0], handed[1]);
        if (*(int *)argument % 2)
            CHECK_OK(cv_assign_all(handed, ARRAYS(next, next)));
        else
            CHECK_OK(cv_sync(HERE));
        CHECK_VALUES(NEW(cv_count_nonzero, gap, ALL_AXES, false), 0);
        release_kept();
    }
    return NULL;
}

static void several_writes_are_one_step_for_other_threads(void) {
    for (int i = 0; i < 2; i++)
        handed[i] = counting(DIMS(COUNT), CV_FLOAT64);
    on_threads(write_or_compare);
}

static void *sort_shared(void *argument) {
    (void)argument;
    NEW(cv_sorted, shared, 0, false);
    return finish();
}

/* The sort has allocated its result and is not yet counted, so its call is under way. */
static void small_calls_go_on_during_a_long_one(void) {
    shared = NEW(cv_to_device, uniform(DIMS(1 << 20), CV_FLOAT64), CV_DEVICE_CPU);
    cv_array *small = NEW(cv_to_device, VECTOR(CV_FLOAT64, 1, 2, 3), CV_DEVICE_CPU);
    CHECK_OK(cv_eval(ARRAYS(shared, small)));
    bool seen = false;
    for (int round = 0; round < ROUNDS && !seen; round++) {
        const int64_t allocations = cv_read_counter(CV_COUNTER_ALLOCATIONS);
        const int64_t launches = cv_read_counter(CV_COUNTER_LAUNCHES);
        pthread_t thread;
        CHECK_INT(pthread_create(&thread, NULL, sort_shared, NULL), 0);
        while (cv_read_counter(CV_COUNTER_ALLOCATIONS) == allocations)
            continue;
        CHECK(item(sum_of(small)) == 6);
        seen = cv_read_counter(CV_COUNTER_LAUNCHES) == launches + 1;
        pthread_join(thread, NULL);
    }
    CHECK(seen);
}

static void *fail(void *argument) {
    char name[32];
    snprintf(name, sizeof name, "type%d", *(int *)argument);
    CHECK_NO_ERROR();
    for (int round = 0; round < ROUNDS; round++) {
        cv_dtype dtype;
        CHECK(cv_parse_dtype(&dtype, name) != CV_OK);
        CHECK_ERROR(name);
    }
    return NULL;
}

static void errors_stay_on_their_thread(void) {
    on_threads(fail);
    CHECK_NO_ERROR();
}

static void *draw(void *argument) {
    handed[*(int *)argument] = take(NEW(cv_randint, 0, 1 << 30, DIMS(100), CV_INT64, HERE));
    return finish();
}

static void threads_draw_different_parts_of_the_stream(void) {
    cv_manual_seed(1);
    double expected = 0;
    for (int i = 0; i < THREADS; i++)
        expected += item(sum_of(NEW(cv_randint, 0, 1 << 30, DIMS(100), CV_INT64, HERE)));
    cv_manual_seed(1);
    on_threads(draw);
    for (int i = 0; i < THREADS; i++)
        expected -= item(sum_of(keep(handed[i])));
    CHECK(expected == 0);
}

static void *compute_and_shut_down(void *argument) {
    for (int round = 0; round < 4; round++) {
        CHECK_VALUES(NEW(cv_amax, NEW(cv_neg, shared), ALL_AXES, false), 0);
        if (*(int *)argument == round)
            CHECK_OK(cv_shutdown());
    }
    return finish();
}

static void a_shutdown_does_not_disturb_other_threads(void) {
    shared = counting(DIMS(THREADS, COLUMNS), CV_FLOAT64);
    on_threads(compute_and_shut_down);
}

int main(void) {
    /* First, so that the threads also race to start the library. */
    TEST(arrays_pass_between_threads);
    TEST(threads_share_stored_and_pending_inputs);
    TEST(threads_write_parts_of_one_array);
    TEST(several_writes_are_one_step_for_other_threads);
    TEST(small_calls_go_on_during_a_long_one);
    TEST(errors_stay_on_their_thread);
    TEST(threads_draw_different_parts_of_the_stream);
    TEST(a_shutdown_does_not_disturb_other_threads);
    return check_summary();
}
