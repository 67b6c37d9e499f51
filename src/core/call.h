/* The frame of every export. A call's error and scratch memory are its thread's own.
 *
 * Internal functions report a failure with fail() and give false or NULL. They also pass a NULL
 * array on, so a chain of them needs one check, at its end. */
#ifndef CORE_CALL_H
#define CORE_CALL_H

#include "core/lock.h"
#include "cudavec.h"

#include <stddef.h>

#if defined(__MINGW32__)
#define PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#else
#define PRINTF_LIKE(text, first)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Room for a compiler's message about a user's kernel. */
enum { MESSAGE_BYTES = 4096 };

/* Takes the lock. `name` starts each message. Calls do not nest: no export calls another. */
void call_begin(const char *name);
/* Releases the lock, runs what was deferred, and gives the first failure. Exports end with
 * call_end() of graph/array.h, which comes here. */
cv_status call_leave(void);
/* The failure of this thread's latest call that had one. */
char *call_last_error(void);
int call_last_errno(void);

/* Records the call's failure, unless it has one already, and gives false. */
bool fail(cv_status status, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for a CV_FILE_ERROR that the system gave, as that value of errno. */
bool fail_system(int cause, const char *format, ...) PRINTF_LIKE(2, 3);
#ifdef __clang_analyzer__ /* which sees one file at a time */
#define fail(...) (fail(__VA_ARGS__) && false)
#define fail_system(...) (fail_system(__VA_ARGS__) && false)
#endif
cv_status call_status(void);
/* How many threads' calls have failed. While it is 0, none need look up its own state. */
extern _Atomic int failing_threads;
static inline bool call_failed(void) { return failing_threads > 0 && call_status() != CV_OK; }
const char *call_name(void);
/* Gives the name before. */
const char *call_rename(const char *name);
/* The cause of the failure, without the function's name. */
const char *call_failure(void);
/* Forgets the failure. */
void call_recover(void);
/* Fails with "NAME is NULL" unless the pointer is set. */
static inline bool require(const void *pointer, const char *name) {
    return pointer || fail(CV_INVALID_ARGUMENT, "%s is NULL", name);
}

/* malloc() that fails with CV_OUT_OF_MEMORY. */
void *host_allocate(size_t bytes);
/* Makes room in a list from malloc() for `count` items. It is unchanged after a failure. */
bool list_reserve(void *list_address, int *capacity, int64_t count, size_t item_bytes);
#define LIST_RESERVE(list, capacity, count) \
    ((count) <= (capacity) || list_reserve((void *)&(list), &(capacity), count, sizeof *(list)))
/* Host memory for `count` items, which lasts until the call ends. */
void *call_scratch(int64_t count, size_t item_bytes);

/* Work for after the lock is released, such as a host's deleter. The record must last until run. */
typedef struct deferred {
    void (*run)(struct deferred *self);
    struct deferred *next;
} deferred;
void call_defer(deferred *work);

/* Prints a line to stderr under CUDAVEC_LOG=1. */
bool log_enabled(void);
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);

void counter_add(cv_counter counter, int64_t amount);
int64_t counter_read(cv_counter counter);

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t abs64(int64_t a) { return a < 0 ? -a : a; }
/* For a >= 0 and b > 0. */
static inline int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }

/* The least b for which 2^b is at least `count`. */
static inline int bits_to_count(int64_t count) {
    int bits = 0;
    while ((count - 1) >> bits > 0)
        bits++;
    return bits;
}

static inline int64_t power_of_two_from(int64_t least) {
    return INT64_C(1) << bits_to_count(least);
}

/* Both give false on overflow. */
static inline bool add_checked(int64_t *sum, int64_t a, int64_t b) {
    if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b)
        return false;
    *sum = a + b;
    return true;
}

static inline bool multiply_checked(int64_t *result, int64_t a, int64_t b) {
    const uint64_t x = a < 0 ? 0 - (uint64_t)a : (uint64_t)a;
    const uint64_t y = b < 0 ? 0 - (uint64_t)b : (uint64_t)b;
    /* Small factors, the usual case, need no division. */
    if ((x | y) >> 31 && y && x > INT64_MAX / y)
        return false;
    *result = a * b;
    return true;
}

#endif
