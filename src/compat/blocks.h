/* The live CudaMalloc blocks, found by any address inside them. */
#ifndef COMPAT_BLOCKS_H
#define COMPAT_BLOCKS_H

#include "device/device.h"

typedef struct memory_block {
    struct memory_block *children[2];
    char *start;
    int64_t bytes;
    device *device;
    void *stream; /* the last stream of a caller's that used it, or NULL */
} memory_block;

/* Zeroed, on the default stream. */
memory_block *block_create(device *where, int64_t bytes);
bool block_destroy(memory_block *dead);
/* NULL if the address is in none. */
memory_block *block_find(const void *address);
/* Before work on a caller's stream, which waits neither for the zeroing nor before a release. */
bool block_share(memory_block *used, void *stream);

/* The bytes from an address in the block to its end. */
static inline int64_t block_room(const memory_block *holder, const void *address) {
    return holder->bytes - ((const char *)address - holder->start);
}

#endif
