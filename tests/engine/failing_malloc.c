#include "failing_malloc.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

/* Negative when no failure is due. */
static atomic_int countdown = -1;
static atomic_int live;

void malloc_fail_after(int count) { countdown = count; }
bool malloc_stop_failing(void) { return atomic_exchange(&countdown, -1) < 0; }
int malloc_live_blocks(void) { return live; }

static bool fails(void) {
    if (countdown < 0 || atomic_fetch_sub(&countdown, 1) != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    live += block != NULL;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker dictates these names. */
void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t bytes), *__wrap_realloc(void *block, size_t bytes);
int __real_posix_memalign(void **block, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes);
void __real_free(void *block), __wrap_free(void *block);

void *__wrap_malloc(size_t bytes) { return fails() ? NULL : counted(__real_malloc(bytes)); }

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t bytes) {
    if (fails())
        return NULL;
    return block ? __real_realloc(block, bytes) : counted(__real_realloc(block, bytes));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    int error = fails() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    live += error == 0;
    return error;
}

void __wrap_free(void *block) {
    live -= block != NULL;
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier) */
