/* A child of fork() computes, or on a GPU that its parent has used gets an error. It never hangs.
 */
#define _POSIX_C_SOURCE 200809L
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Large enough for the CPU's worker threads. */
enum { COUNT = 1 << 19, PATIENCE_SECONDS = 120 };

static cv_array *inherited;
static bool on_gpu;
static atomic_bool stopping;

static void in_child(void (*test)(void)) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        test();
        int status = check_summary();
        fflush(stdout);
        _exit(status);
    }
    int status = -1;
    CHECK_INT(waitpid(child, &status, 0), child);
    CHECK_INT(status, 0);
}

static void compute_on(cv_device device) {
    cv_array *ones = evaluated(NEW(cv_ones, DIMS(COUNT), CV_FLOAT32, CV_ROW_MAJOR, device));
    CHECK_VALUES(sum_of(ones), COUNT);
    drop(ones);
}

static void compute(void) { compute_on(HERE); }

static void use_inherited(void) {
    if (on_gpu) {
        cv_array *sum = NULL;
        double value = 0;
        CHECK(cv_sum(&sum, inherited, ALL_AXES, false, CV_DTYPE_AUTO) != CV_OK ||
              cv_item_float(&value, sum) != CV_OK);
        CHECK_ERROR("fork");
        cv_release(sum);
        CHECK(cv_sync(HERE) != CV_OK);
        CHECK_ERROR("fork");
    } else {
        CHECK_VALUES(NEW(cv_amax, inherited, ALL_AXES, false), COUNT - 1);
    }
    compute_on(CV_DEVICE_CPU);
    release_kept();
}

static void load_fork_compute(void) {
    CHECK(*cv_version());
    in_child(compute);
}

static void compute_fork_compute(void) {
    on_gpu = check_on_gpu();
    inherited = counting(DIMS(COUNT), CV_FLOAT32);
    compute_on(CV_DEVICE_CPU);
    in_child(use_inherited);
    compute();
}

static void *compute_until_stopped(void *unused) {
    while (!stopping) {
        compute();
        release_kept();
    }
    return unused;
}

/* The sanitizers' own allocators can be locked at the moment of a fork. */
static void fork_while_a_thread_computes(void) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    const int forks = 20;
#else
    const int forks = 0;
#endif
    pthread_t thread;
    inherited = counting(DIMS(COUNT), CV_FLOAT32);
    CHECK_INT(pthread_create(&thread, NULL, compute_until_stopped, NULL), 0);
    for (int i = 0; i < forks; i++)
        in_child(use_inherited);
    stopping = true;
    pthread_join(thread, NULL);
}

int main(void) {
    RUN(load_fork_compute);
    TEST(compute_fork_compute);
    TEST(fork_while_a_thread_computes);
    return check_summary();
}
