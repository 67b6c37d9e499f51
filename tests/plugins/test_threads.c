/* Threads load the same plugins and call them, all at once. */
#include "fixtures.h"
#include "platform/thread.h"

enum { THREADS = 6, ROUNDS = 50 };

typedef struct worker {
    thread runner;
    int number;
    const cv_plugin *probe;
} worker;

static void load_and_call(void *argument) {
    worker *self = argument;
    const file_name file = fixture("probe"), faulty = fixture("duplicate");
    const cv_plugin *example = loaded(getenv("EXAMPLE_PLUGIN")), *none = NULL;
    self->probe = loaded(file.text);
    for (int round = 0; round < ROUNDS; round++) {
        cv_array *x = VECTOR(CV_FLOAT64, 1, 2), *outputs[2];
        CHECK_VALUES(NEW(cv_plugin_call, 1, example, "saxpy",
                         ARRAYS(integer(self->number), x, integer(round))),
                     self->number + round, 2 * self->number + round);
        if (self->number % 2) {
            CHECK_INT(cv_plugin_call(outputs, 2, self->probe, "gives_up", ARRAYS(x)),
                      CV_LINALG_ERROR);
            CHECK_ERROR("gives_up: 100%s beyond me");
        } else {
            CHECK_INT(cv_load_plugin(&none, faulty.text), CV_INVALID_ARGUMENT);
            CHECK_ERROR("negate is defined twice");
        }
        release_kept();
    }
}

static void run_side_by_side(worker workers[THREADS], void (*run)(void *)) {
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){{.run = run, .argument = &workers[i]}, i, NULL};
        if (!CHECK(thread_start(&workers[i].runner)))
            exit(check_summary());
    }
    for (int i = 0; i < THREADS; i++)
        thread_join(&workers[i].runner);
}

static void threads_share_plugins(void) {
    worker workers[THREADS];
    run_side_by_side(workers, load_and_call);
    for (int i = 1; i < THREADS; i++)
        CHECK(workers[i].probe == workers[0].probe);
    CHECK_VALUES(NEW(cv_plugin_call, 1, workers[0].probe, "count_loads", NULL, 0), 1);
}

static void load_in_vain(void *argument) {
    (void)argument;
    const file_name file = fixture("refuses");
    const cv_plugin *none = NULL;
    for (int round = 0; round < 4 * ROUNDS; round++) {
        CHECK_INT(cv_load_plugin(&none, file.text), CV_MISSING_LIBRARY);
        CHECK_ERROR("the camera is unplugged");
    }
}

static void a_refused_plugin_is_unloaded_before_the_next_try(void) {
    worker workers[THREADS];
    run_side_by_side(workers, load_in_vain);
}

int main(void) {
    TEST(threads_share_plugins);
    TEST(a_refused_plugin_is_unloaded_before_the_next_try);
    return check_summary();
}
