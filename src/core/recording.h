/* While a thread records a function, nothing is allocated and nothing runs. Its blocks get
 * addresses that no machine has, which tell the block and the place in it, and its commands are
 * kept. src/trace/ makes a program of them. */
#ifndef CORE_RECORDING_H
#define CORE_RECORDING_H

#include "core/device.h"

typedef struct recorded_block {
    device *where;
    int64_t bytes;
} recorded_block;

typedef struct recorded_command {
    device *where;
    command *order; /* or NULL: the checks so far are read here, from the block `status` */
    const void *status;
} recorded_command;

typedef struct recording {
    uint64_t serial;
    recorded_block *blocks;
    recorded_command *commands;
    int block_count, block_room, command_count, command_room;
    uint64_t drawn;    /* counters of the random stream */
    char refusal[256]; /* the first, which fails the whole, since some exports have no status */
} recording;

/* How many threads record a function or have a tape open. While it is 0, no call looks further. */
extern int watched_threads;

recording *recording_of_thread(void);
static inline recording *recording_now(void) {
    return watched_threads > 0 ? recording_of_thread() : NULL;
}
/* Makes it this thread's, or with NULL lets real work go on. Gives the one before. */
recording *recording_switch(recording *next);
void recording_clear(recording *self);
/* Fails with "`deed` is not possible in a compiled function" if this thread records one. */
bool recording_allows(const char *deed);

void *recording_allocate(recording *self, device *where, int64_t bytes);
bool recording_add(recording *self, device *where, const command *order);
bool recording_add_wait(recording *self, device *where, const void *status);

/* ---- Recorded addresses: a mark, the block, and the offset from the middle of its range ---- */

enum { RECORDED_OFFSET_BITS = 40, RECORDED_BLOCK_BITS = 21 };

static inline bool address_is_recorded(const void *address) {
    return (uint64_t)(uintptr_t)address >> (RECORDED_OFFSET_BITS + RECORDED_BLOCK_BITS) == 2;
}
static inline int recorded_block_of(const void *address) {
    return (int)((uint64_t)(uintptr_t)address >> RECORDED_OFFSET_BITS &
                 ((1 << RECORDED_BLOCK_BITS) - 1));
}
static inline int64_t recorded_offset_of(const void *address) {
    const int64_t middle = INT64_C(1) << (RECORDED_OFFSET_BITS - 1);
    return ((int64_t)(uintptr_t)address & (2 * middle - 1)) - middle;
}

#endif
