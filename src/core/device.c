#include "core/device.h"

#include "core/recording.h"

#include <stdatomic.h>

/* The lock orders the writers, so none needs a fence. */
static void use_add(device *where, int64_t bytes) {
    atomic_store_explicit(&where->in_use, where->in_use + bytes, memory_order_relaxed);
}

static bool fits(const device *where, int64_t bytes) {
    return bytes <= where->limit - where->in_use;
}

/* The bytes count from the start, since a back end may pause. */
static void *block_obtain(device *where, int64_t bytes) {
    if (!fits(where, bytes))
        return NULL;
    use_add(where, bytes);
    void *block = where->backend->allocate(where, bytes);
    if (!block)
        use_add(where, -bytes);
    return block;
}

void *device_allocate(device *where, int64_t bytes) {
    if (recording_now())
        return recording_allocate(recording_now(), where, bytes);
    if (where->make_room)
        where->make_room(where, bytes, false);
    void *block = block_obtain(where, bytes);
    if (!block && where->make_room && where->make_room(where, bytes, true))
        block = block_obtain(where, bytes);
    if (block) {
        where->peak = max64(where->peak, where->in_use);
        counter_add(CV_COUNTER_ALLOCATIONS, 1);
    } else if (fits(where, bytes)) {
        fail(CV_OUT_OF_MEMORY, "out of memory on %s: %lld bytes are needed and %lld are in use",
             where->label, (long long)bytes, (long long)where->in_use);
    } else {
        fail(CV_OUT_OF_MEMORY,
             "out of memory on %s: %lld bytes are needed, %lld are in use and the limit is %lld",
             where->label, (long long)bytes, (long long)where->in_use, (long long)where->limit);
    }
    return block;
}

void device_release(device *where, void *block, int64_t bytes) {
    if (address_is_recorded(block))
        return;
    where->backend->release(where, block, bytes);
    use_add(where, -bytes);
}

typedef struct scratch {
    struct scratch *next;
    device *where;
    void *block;
    int64_t bytes;
} scratch;

static _Thread_local scratch *scratches;
static _Thread_local reserve *reserved;

void device_scratch_from(reserve *set_aside) { reserved = set_aside; }

void *device_scratch(device *where, int64_t bytes) {
    enum { ALIGNMENT = 256 };
    /* An address that is only passed on. */
    static _Alignas(ALIGNMENT) char nowhere[1];
    bytes = max64(bytes, 1);
    const int64_t aligned = divide_up(bytes, ALIGNMENT) * ALIGNMENT;
    if (!where->backend) {
        use_add(where, min64(aligned, INT64_MAX - where->in_use));
        return nowhere;
    }
    if (reserved && reserved->where == where && aligned <= reserved->bytes) {
        reserved->bytes -= aligned;
        return reserved->block + reserved->bytes;
    }
    if (reserved && reserved->is_all) {
        fail(CV_UNSUPPORTED, "the work takes more scratch than was set aside");
        return NULL;
    }
    scratch *record = call_scratch(1, sizeof *record);
    void *block = record ? device_allocate(where, bytes) : NULL;
    if (block) {
        *record = (scratch){scratches, where, block, bytes};
        scratches = record;
    }
    return block;
}

scratch_mark device_scratch_now(void) { return scratches; }

void device_scratch_release(scratch_mark mark) {
    for (; scratches != mark; scratches = scratches->next)
        device_release(scratches->where, scratches->block, scratches->bytes);
}
