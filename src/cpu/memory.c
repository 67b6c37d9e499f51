/* Host memory for arrays. A fresh page costs a fault and a clearing, which is more than most
 * operations spend on it, and an aligned malloc() costs more than a small operation. So released
 * blocks are kept for the next arrays of their size. */
#include "cpu/cpu.h"
#include "platform/platform.h"

#include <string.h>

enum { MAX_SHELVES = 32 };

#ifdef __SANITIZE_ADDRESS__
enum { MAX_SPARE_BYTES = 0 }; /* Reuse would hide stale pointers from the sanitizer. */
#else
enum { MAX_SPARE_BYTES = 256 << 20 };
#endif

typedef struct spare {
    struct spare *next;
} spare;

/* The spare blocks of one size, latest first. It is never empty. */
typedef struct shelf {
    spare *first;
    int64_t bytes;
} shelf;

/* Oldest first. */
static shelf shelves[MAX_SHELVES];
static int shelf_count;
static int64_t spare_bytes;

static int shelf_find(int64_t bytes) {
    int index = shelf_count - 1;
    while (index >= 0 && shelves[index].bytes != bytes)
        index--;
    return index;
}

static void *shelf_take(int index) {
    spare *taken = shelves[index].first;
    spare_bytes -= shelves[index].bytes;
    shelves[index].first = taken->next;
    if (!taken->next)
        for (shelf_count--; index < shelf_count; index++)
            shelves[index] = shelves[index + 1];
    return taken;
}

/* Blocks are aligned to 256 bytes, so none takes less. */
static int64_t block_bytes(int64_t bytes) {
    return bytes < 256 && MAX_SPARE_BYTES > 0 ? 256 : bytes;
}

bool cpu_trim(device *self) {
    (void)self;
    while (shelf_count)
        pages_release(shelf_take(0));
    return true;
}

void *cpu_allocate(device *self, int64_t bytes) {
    bytes = block_bytes(bytes);
    const int index = shelf_find(bytes);
    if (index >= 0)
        return shelf_take(index);
    void *block = pages_allocate((size_t)bytes);
    if (!block && shelf_count && cpu_trim(self))
        block = pages_allocate((size_t)bytes);
    return block;
}

void *cpu_working_memory(int64_t bytes) {
    void *block = cpu_allocate(NULL, bytes);
    if (!block)
        fail(CV_OUT_OF_MEMORY, "out of host memory for %lld bytes", (long long)bytes);
    return block;
}

void cpu_release(device *self, void *block, int64_t bytes) {
    (void)self;
    bytes = block_bytes(bytes);
    if (bytes >= MAX_SPARE_BYTES) {
        pages_release(block);
        return;
    }
    while (spare_bytes + bytes > MAX_SPARE_BYTES)
        pages_release(shelf_take(0));
    int index = shelf_find(bytes);
    if (index < 0) {
        while (shelf_count == MAX_SHELVES)
            pages_release(shelf_take(0));
        index = shelf_count++;
        shelves[index] = (shelf){NULL, bytes};
    }
    spare *kept = block;
    kept->next = shelves[index].first;
    shelves[index].first = kept;
    spare_bytes += bytes;
}
