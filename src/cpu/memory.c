/* Host memory for arrays. A fresh page costs a fault and a clearing, which is more than most
 * operations spend on it, so a few released blocks are kept for the next arrays of their size. */
#include "cpu/cpu.h"
#include "platform/platform.h"

#include <string.h>

enum {
    MAX_SPARES = 16,
    MAX_SPARE_BYTES = 256 << 20,
    /* malloc() recycles smaller blocks well enough. */
    LEAST_SPARE_BYTES = 64 << 10,
    PIECE_BYTES = 256 << 10
};

typedef struct spare {
    void *block;
    int64_t bytes;
} spare;

/* Oldest first. */
static spare spares[MAX_SPARES];
static int spare_count;
static int64_t spare_bytes;

static void *spare_take(int index) {
    const spare taken = spares[index];
    spare_count--;
    spare_bytes -= taken.bytes;
    memmove(spares + index, spares + index + 1, (size_t)(spare_count - index) * sizeof *spares);
    return taken.block;
}

bool cpu_trim(device *self) {
    (void)self;
    while (spare_count)
        pages_release(spare_take(0));
    return true;
}

void *cpu_allocate(device *self, int64_t bytes) {
    for (int i = spare_count - 1; i >= 0; i--)
        if (spares[i].bytes == bytes)
            return spare_take(i);
    void *block = pages_allocate((size_t)bytes);
    if (!block && spare_count && cpu_trim(self))
        block = pages_allocate((size_t)bytes);
    return block;
}

void cpu_release(device *self, void *block, int64_t bytes) {
    (void)self;
    if (bytes < LEAST_SPARE_BYTES || bytes > MAX_SPARE_BYTES) {
        pages_release(block);
        return;
    }
    while (spare_count == MAX_SPARES || spare_bytes + bytes > MAX_SPARE_BYTES)
        pages_release(spare_take(0));
    spares[spare_count++] = (spare){block, bytes};
    spare_bytes += bytes;
}

typedef struct transfer {
    char *to;
    const char *from; /* NULL for zeros */
    int64_t bytes;
} transfer;

static void transfer_piece(void *context, int64_t item, int worker) {
    (void)worker;
    const transfer *self = context;
    const int64_t first = item * PIECE_BYTES;
    const size_t bytes = (size_t)min64(PIECE_BYTES, self->bytes - first);
    if (self->from)
        memmove(self->to + first, self->from + first, bytes);
    else
        memset(self->to + first, 0, bytes);
}

bool cpu_copy(device *self, void *to, const void *from, int64_t bytes, bool host) {
    (void)self, (void)host;
    transfer work = {to, from, bytes};
    cpu_parallel(transfer_piece, &work, divide_up(bytes, PIECE_BYTES), cpu_workers(bytes / 4));
    return true;
}

bool cpu_zero(device *self, void *data, int64_t bytes) {
    return cpu_copy(self, data, NULL, bytes, false);
}
