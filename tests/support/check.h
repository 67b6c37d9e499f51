/* The harness of the C tests. A failed check prints where and why, and the test goes on.
 *
 *     static void sums_add_up(void) { CHECK_INT(1 + 1, 2); }
 *     int main(void) {
 *         RUN(sums_add_up);
 *         return check_summary();
 *     }
 *
 * Any thread may make checks. Each check is true when it passes. */
#ifndef CUDAVEC_TESTS_CHECK_H
#define CUDAVEC_TESTS_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status that CTest reports as "skipped". */
enum { CHECK_SKIPPED = 77 };

#define RUN(test) check_run(test, #test)
#define CHECK(condition) check_that(__FILE__, __LINE__, (condition), "%s", #condition)
/* CHECK_THAT(condition, format, ...) explains a failure as printf() would. */
#define CHECK_THAT(...) check_that(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK_INT(actual, expected) check_int(__FILE__, __LINE__, #actual, (actual), (expected))
#define CHECK_CONTAINS(text, part) check_contains(__FILE__, __LINE__, (text), (part))
/* A call returns CV_OK. */
#define CHECK_OK(call) check_ok(__FILE__, __LINE__, #call, (call))
/* cv_last_error() contains `part`, or is empty. Both then clear it. */
#define CHECK_ERROR(part) check_error(__FILE__, __LINE__, (part))
#define CHECK_NO_ERROR() check_error(__FILE__, __LINE__, NULL)

void check_run(void (*test)(void), const char *name);
/* The exit status: 0 if checks were made and none failed. */
int check_summary(void);

/* Whether the default device is a GPU. */
bool check_on_gpu(void);

/* The next of a fixed sequence of 64 random bits, which `state` seeds and tracks. */
uint64_t check_random(uint64_t *state);

#ifndef _WIN32 /* where the compiler would expect the formats of the oldest C runtime */
__attribute__((format(printf, 4, 5)))
#endif
bool check_that(const char *file, int line, bool passed, const char *format, ...);
bool check_int(const char *file, int line, const char *source, int64_t actual, int64_t expected);
bool check_contains(const char *file, int line, const char *text, const char *part);
bool check_ok(const char *file, int line, const char *source, int status);
bool check_error(const char *file, int line, const char *part);

#endif
