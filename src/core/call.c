#include "core/call.h"

#include "platform/platform.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { COUNTERS = CV_COUNTER_BYTES_WRITTEN + 1 };

_Atomic int failing_threads;
static bool started, logging;
static int64_t counters[COUNTERS];

static _Thread_local struct {
    const char *name;
    cv_status status;
    int cause, last_cause; /* values of errno, or 0 */
    deferred *deferred;
    char message[MESSAGE_BYTES], last_error[MESSAGE_BYTES];
} call;

static void start(void) {
    char value[PATH_BYTES];
    logging = environment_read(value, "CUDAVEC_LOG") && strcmp(value, "0") != 0;
    started = true;
}

void call_begin(const char *name) {
    lock_enter();
    if (!started)
        start();
    call.name = name;
    call_recover();
}

static void run_deferred(deferred *work) {
    while (work) {
        deferred *next = work->next;
        work->run(work);
        work = next;
    }
}

cv_status call_leave(void) {
    const cv_status status = call.status;
    if (status != CV_OK) {
        memcpy(call.last_error, call.message, strlen(call.message) + 1);
        call.last_cause = call.cause;
        log_line("%s", call.message);
        call_recover();
    }
    deferred *work = call.deferred;
    call.deferred = NULL;
    lock_leave();
    run_deferred(work);
    return status;
}

void call_defer(deferred *work) {
    work->next = call.deferred;
    call.deferred = work;
}

PRINTF_LIKE(3, 0)
static void failure_record(cv_status status, int cause, const char *format, va_list arguments) {
    if (call.status != CV_OK)
        return;
    call.status = status;
    failing_threads++;
    call.cause = cause;
    const size_t used = (size_t)snprintf(call.message, MESSAGE_BYTES, "%s: ", call.name);
    vsnprintf(call.message + used, MESSAGE_BYTES - used, format, arguments);
}

bool(fail)(cv_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    failure_record(status, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool(fail_system)(int cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    failure_record(CV_FILE_ERROR, cause, format, arguments);
    va_end(arguments);
    return false;
}

cv_status call_status(void) { return call.status; }

const char *call_name(void) { return call.name; }

const char *call_rename(const char *name) {
    const char *before = call.name;
    call.name = name;
    return before;
}

const char *call_failure(void) { return call.message + strlen(call.name) + 2; }

void call_recover(void) {
    if (call.status != CV_OK)
        failing_threads--;
    call.status = CV_OK;
}

char *call_last_error(void) { return call.last_error; }

int call_last_errno(void) { return call.last_error[0] ? call.last_cause : 0; }

void *host_allocate(size_t bytes) {
    void *block = malloc(bytes ? bytes : 1);
    if (!block)
        fail(CV_OUT_OF_MEMORY, "out of host memory for %zu bytes", bytes);
    return block;
}

bool list_reserve(void *list_address, int *capacity, int64_t count, size_t item_bytes) {
    void *items = NULL;
    memcpy(&items, list_address, sizeof items);
    count = 2 * count + 16;
    if (count > INT32_MAX || !(items = realloc(items, (size_t)count * item_bytes)))
        return fail(CV_OUT_OF_MEMORY, "out of host memory for %lld items", (long long)count);
    memcpy(list_address, &items, sizeof items);
    *capacity = (int)count;
    return true;
}

static void free_scratch(deferred *self) { free(self); }

void *call_scratch(int64_t count, size_t item_bytes) {
    _Static_assert(sizeof(deferred) % 16 == 0, "the items stay aligned");
    int64_t bytes = 0;
    if (count < 0 || !multiply_checked(&bytes, count, (int64_t)item_bytes)) {
        fail(CV_OUT_OF_MEMORY, "out of host memory for %lld items", (long long)count);
        return NULL;
    }
    deferred *block = host_allocate(sizeof *block + (size_t)bytes);
    if (!block)
        return NULL;
    block->run = free_scratch;
    call_defer(block);
    return block + 1;
}

bool log_enabled(void) { return logging; }

void log_line(const char *format, ...) {
    if (!logging)
        return;
    char line[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "cudavec: %s\n", line);
}

void counter_add(cv_counter counter, int64_t amount) { counters[counter] += amount; }

int64_t counter_read(cv_counter counter) {
    return (unsigned)counter < COUNTERS ? counters[counter] : -1;
}
