/* The checks that g++'s sanitizers put into an image. Each access through a pointer comes here, and
 * must lie wholly in the thread's stack, a live block, shared memory or the image. */
#include "emulator.h"

#include <inttypes.h>
#include <string.h>

/* A thread that reaches beyond its stack so often without a wait is taken to be spinning. */
enum { MOST_ACCESSES = 1 << 27, IMAGE = 0, STATIC_SHARED, DYNAMIC_SHARED, FIRST_BLOCK, SPANS = 64 };

/* After the fixed ones come the blocks that this launch has touched. */
static span spans[SPANS];
static size_t span_count;
static int accesses;

void accesses_allow(span image, span static_shared, span dynamic_shared) {
    spans[IMAGE] = image;
    spans[STATIC_SHARED] = static_shared;
    spans[DYNAMIC_SHARED] = dynamic_shared;
    span_count = FIRST_BLOCK;
}

void accesses_count_anew(void) { accesses = 0; }

static bool holds(span whole, uintptr_t address, size_t bytes) {
    return address - whole.start < whole.bytes && bytes <= whole.bytes - (address - whole.start);
}

static _Noreturn void stray(span near, uintptr_t address, size_t bytes, const char *verb) {
    enum { REACH = 1 << 16 };
    const char *what = "a block";
    for (int i = STATIC_SHARED; i <= DYNAMIC_SHARED; i++) {
        if (address - spans[i].start < spans[i].bytes + (i == DYNAMIC_SHARED ? REACH : 256)) {
            near = spans[i];
            what = "shared memory";
        }
    }
    thread_fault("%s %zu bytes out of bounds, at offset %" PRIdPTR " of %s of %zu bytes", verb,
                 bytes, (intptr_t)(address - near.start), what, near.bytes);
}

__attribute__((noinline)) static void check_further(uintptr_t address, size_t bytes,
                                                    const char *verb) {
    if (++accesses > MOST_ACCESSES)
        thread_fault("seems to wait for ever, for a write that no earlier block has made");
    for (size_t i = 0; i < span_count; i++)
        if (holds(spans[i], address, bytes))
            return;
    const span near = block_near(address);
    if (!holds(near, address, bytes))
        stray(near, address, bytes, verb);
    if (span_count == SPANS)
        span_count = FIRST_BLOCK;
    spans[span_count++] = near;
}

static void check(uintptr_t address, size_t bytes, const char *verb) {
    if (!holds(fibre_stack, address, bytes))
        check_further(address, bytes, verb);
}

void *emulated_copy(void *to, const void *from, size_t bytes) {
    if (bytes > 0) {
        check((uintptr_t)from, bytes, "reads");
        check((uintptr_t)to, bytes, "writes");
    }
    return memcpy(to, from, bytes);
}

#define HOOK(name, ...)     \
    void name(__VA_ARGS__); \
    void name(__VA_ARGS__)

/* clang-format off */
#define SIZED_HOOKS(bytes)                                                                       \
    HOOK(__asan_load##bytes##_noabort, uintptr_t address) { check(address, bytes, "reads"); }    \
    HOOK(__asan_store##bytes##_noabort, uintptr_t address) { check(address, bytes, "writes"); }
SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)
SIZED_HOOKS(16)
HOOK(__asan_loadN_noabort, uintptr_t address, size_t bytes) { check(address, bytes, "reads"); }
HOOK(__asan_storeN_noabort, uintptr_t address, size_t bytes) { check(address, bytes, "writes"); }
HOOK(__asan_handle_no_return, void) {}
HOOK(__asan_before_dynamic_init, void) {}
HOOK(__asan_after_dynamic_init, void) {}
/* clang-format on */

/* How each of UBSan's descriptions starts. */
typedef struct site {
    const char *file;
    uint32_t line;
} site;

HOOK(__ubsan_handle_type_mismatch_v1, const site *at) {
    thread_fault("uses a misaligned address at %s:%u", at->file, at->line);
}

HOOK(__ubsan_handle_out_of_bounds, const site *at) {
    thread_fault("indexes an array out of bounds at %s:%u", at->file, at->line);
}

/* A GPU carries on after these two, but not with the value that the host would get. */
HOOK(__ubsan_handle_divrem_overflow, const site *at) {
    thread_fault("divides an integer by 0 at %s:%u", at->file, at->line);
}

HOOK(__ubsan_handle_shift_out_of_bounds, const site *at) {
    thread_fault("shifts by a count outside its type's width at %s:%u", at->file, at->line);
}
