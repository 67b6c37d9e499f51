/* When a host should run its collector. */
#include "graph/array.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A collection takes time in proportion to the host's heap, so the garbage that is allowed between
 * two grows with the heap too. A GPU makes garbage far faster than a CPU, and on a CPU reuse keeps
 * results in the cache. */
enum { GPU_BYTES = 256 << 20, GPU_HEAPS = 256, CPU_BYTES = 8 << 20, CPU_HEAPS = 16 };

/* Views and pending arrays hold host memory alone, which neither the host nor the gauges count. Few
 * enough of them stay in the processor's cache, which saves more than the collections cost. */
enum { SPARE_HANDLES = 128, HEAP_BYTES_PER_SPARE_HANDLE = 512 };

/* A generational collector frees what died young at little cost. So a young collection comes early
 * and often, and a full one only where that was not enough. But it reads the whole of each old
 * list that was written since the last. So on a large heap they come further apart, or they would
 * take quadratic time. */
enum { YOUNG_BYTES = 4 << 20, HEAP_BYTES_PER_YOUNG_HANDLE = 4096 };

/* The least memory in use on a device since the last full collection, and since the last of any. */
typedef struct gauge {
    _Atomic int64_t full, young;
} gauge;

/* Threads may race on these, which at worst moves a collection. */
struct cv_gc_policy {
    _Atomic int64_t heap, least_heap;            /* the latter since the last full collection */
    _Atomic int64_t young_handles, full_handles; /* past which each kind is due */
    const device *_Atomic device;                /* of the latest array that made one due */
    gauge gauges[1 + MAX_GPUS];
};

#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

cv_status cv_gc_new(cv_gc_policy **policy) {
    call_begin(__func__);
    cv_gc_policy *fresh = require(policy, "policy") ? host_allocate(sizeof *fresh) : NULL;
    if (fresh) {
        *policy = memset(fresh, 0, sizeof *fresh);
        SET(fresh->young_handles, SPARE_HANDLES);
        SET(fresh->full_handles, INT64_C(2) * SPARE_HANDLES);
    }
    return call_end();
}

void cv_gc_free(cv_gc_policy *policy) { free(policy); }

static gauge *gauge_of(cv_gc_policy *policy, const device *where) {
    return &policy->gauges[where->id - CV_DEVICE_CPU];
}

/* How far the use has risen above a least one, which it lowers if need be. */
static int64_t growth_over(_Atomic int64_t *least, int64_t used) {
    const int64_t growth = used - *least;
    if (growth < 0)
        SET(*least, used);
    return growth;
}

static cv_gc_kind memory_asks(cv_gc_policy *policy, const device *where) {
    gauge *least = gauge_of(policy, where);
    const int64_t used = where->in_use, growth = growth_over(&least->full, used);
    const int64_t young_growth = growth_over(&least->young, used);
    if (young_growth > YOUNG_BYTES && young_growth > policy->least_heap)
        return CV_GC_YOUNG;
    if (growth <= 0)
        return CV_GC_NONE;
    const int64_t allowed = device_is_gpu(where) ? GPU_BYTES + GPU_HEAPS * policy->heap
                                                 : CPU_BYTES + CPU_HEAPS * policy->heap;
    return growth > allowed || growth > where->limit - used ? CV_GC_FULL : CV_GC_NONE;
}

cv_gc_kind cv_gc_due(cv_gc_policy *policy, const cv_array *x, int64_t handles) {
    if (!policy)
        return CV_GC_NONE;
    const device *where = x ? x->device : NULL;
    const cv_gc_kind due = handles > policy->young_handles  ? CV_GC_YOUNG
                           : handles > policy->full_handles ? CV_GC_FULL
                           : where                          ? memory_asks(policy, where)
                                                            : CV_GC_NONE;
    if (due != CV_GC_NONE && where)
        SET(policy->device, where);
    return due;
}

/* Within these bounds no sum or product above overflows. */
static int64_t bounded(int64_t count) { return min64(max64(count, 0), INT64_C(1) << 50); }

cv_gc_kind cv_gc_done(cv_gc_policy *policy, cv_gc_kind kind, int64_t handles, int64_t heap_bytes) {
    if (!policy)
        return CV_GC_NONE;
    const device *where = policy->device;
    handles = bounded(handles);
    heap_bytes = bounded(heap_bytes);
    SET(policy->heap, heap_bytes);
    if (kind == CV_GC_FULL || heap_bytes < policy->least_heap)
        SET(policy->least_heap, heap_bytes);
    SET(policy->young_handles,
        handles + max64(SPARE_HANDLES, policy->least_heap / HEAP_BYTES_PER_YOUNG_HANDLE));
    if (where)
        SET(gauge_of(policy, where)->young, where->in_use);
    if (kind == CV_GC_FULL) {
        SET(policy->full_handles,
            2 * (handles + SPARE_HANDLES) + heap_bytes / HEAP_BYTES_PER_SPARE_HANDLE);
        if (where)
            SET(gauge_of(policy, where)->full, where->in_use);
        return CV_GC_NONE;
    }
    /* Young collections that are asked for may keep a host from starting a full one of its own. */
    const bool heap_doubled = kind == CV_GC_YOUNG && heap_bytes > 2 * policy->least_heap;
    return heap_doubled || handles > policy->full_handles ||
                   (where && memory_asks(policy, where) == CV_GC_FULL)
               ? CV_GC_FULL
               : CV_GC_NONE;
}
