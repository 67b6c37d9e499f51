#include "core/recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int watched_threads;
static _Thread_local recording *current;

recording *recording_of_thread(void) { return current; }

recording *recording_switch(recording *next) {
    recording *before = current;
    watched_threads += (next != NULL) - (before != NULL);
    current = next;
    return before;
}

void recording_clear(recording *self) {
    for (int i = 0; i < self->command_count; i++)
        free(self->commands[i].order);
    free(self->commands);
    free(self->blocks);
    *self = (recording){0};
}

bool recording_allows(const char *deed) {
    recording *self = recording_now();
    if (!self)
        return true;
    fail(CV_UNSUPPORTED, "%s is not possible in a compiled function", deed);
    if (!self->refusal[0])
        snprintf(self->refusal, sizeof self->refusal, "%s: %.180s", call_name(), call_failure());
    return false;
}

void *recording_allocate(recording *self, device *where, int64_t bytes) {
    const uint64_t middle = UINT64_C(1) << (RECORDED_OFFSET_BITS - 1);
    if ((uint64_t)bytes > middle / 2)
        fail(CV_OUT_OF_MEMORY, "out of memory on %s: %lld bytes are needed", where->label,
             (long long)bytes);
    else if (self->block_count == 1 << RECORDED_BLOCK_BITS)
        fail(CV_UNSUPPORTED, "a compiled function is past the limit of 2^21 arrays in memory");
    if (call_failed() || !LIST_RESERVE(self->blocks, self->block_room, self->block_count + 1))
        return NULL;
    self->blocks[self->block_count] = (recorded_block){where, bytes};
    const uint64_t block = (UINT64_C(2) << RECORDED_BLOCK_BITS) + (uint64_t)self->block_count++;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)(uintptr_t)((block << RECORDED_OFFSET_BITS) + middle);
}

static void *address_check(void *all_recorded, const void *address) {
    *(bool *)all_recorded &= address_is_recorded(address);
    return (void *)address;
}

bool recording_add(recording *self, device *where, const command *order) {
    if (order->kind == COMMAND_COMPACT)
        return recording_allows("a result whose size depends on values");
    command *copy = LIST_RESERVE(self->commands, self->command_room, self->command_count + 1)
                        ? host_allocate(command_bytes(order))
                        : NULL;
    if (!copy)
        return false;
    bool all_recorded = true;
    command_map_addresses(command_copy_into(copy, order), address_check, &all_recorded);
    if (!all_recorded) {
        free(copy);
        return recording_allows("using the host's own memory");
    }
    self->commands[self->command_count++] = (recorded_command){where, copy};
    return true;
}

bool recording_add_wait(recording *self, device *where, const void *status) {
    if (!LIST_RESERVE(self->commands, self->command_room, self->command_count + 1))
        return false;
    self->commands[self->command_count++] = (recorded_command){where, NULL, status};
    return true;
}
