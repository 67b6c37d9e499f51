#include "check.h"

#include "cudavec/runtime.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* A broken loop would otherwise bury the first failure, which says the most. */
enum { MOST_FAILURES_PRINTED = 50 };

static atomic_int checks;
static atomic_int failures;

bool check_that(const char *file, int line, bool passed, const char *format, ...) {
    /* Relaxed, so that checks order nothing and hide no race from ThreadSanitizer. */
    atomic_fetch_add_explicit(&checks, 1, memory_order_relaxed);
    if (passed || atomic_fetch_add(&failures, 1) >= MOST_FAILURES_PRINTED)
        return passed;
    char reason[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    printf("%s:%d: FAILED: %s\n", file, line, reason);
    fflush(stdout);
    return false;
}

bool check_int(const char *file, int line, const char *source, int64_t actual, int64_t expected) {
    return check_that(file, line, actual == expected, "%s is %" PRId64 ", not %" PRId64, source,
                      actual, expected);
}

bool check_contains(const char *file, int line, const char *text, const char *part) {
    return check_that(file, line, text && strstr(text, part), "\"%s\" lacks \"%s\"",
                      text ? text : "(null)", part);
}

bool check_ok(const char *file, int line, const char *source, int status) {
    return check_that(file, line, status == CV_OK, "%s gave status %d: %s", source, status,
                      cv_last_error());
}

bool check_error(const char *file, int line, const char *part) {
    const char *error = cv_last_error();
    bool passed = part ? check_that(file, line, *error, "no error, where \"%s\" was due", part) &&
                             check_contains(file, line, error, part)
                       : check_that(file, line, !*error, "unexpected error: %s", error);
    cv_clear_error();
    return passed;
}

void check_run(void (*test)(void), const char *name) {
    int before = failures;
    cv_clear_error();
    test();
    printf("%s %s\n", failures == before ? "ok    " : "FAILED", name);
    fflush(stdout);
}

int check_summary(void) {
    printf("%d checks, %d failed\n", (int)checks, (int)failures);
    return checks == 0 || failures > 0;
}

bool check_on_gpu(void) {
    cv_device device = CV_DEVICE_CPU;
    CHECK_OK(cv_default_device(&device));
    return device != CV_DEVICE_CPU;
}

/* SplitMix64. */
uint64_t check_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}
