/* Pools, blocks and copies. A release that is made to fail still releases. */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

/* The gap keeps an access that just misses one block out of the next. */
enum { ALIGNMENT = 256, GAP = 4096, PINNED = -1 };

typedef struct block {
    struct block *next;
    char *data;
    size_t bytes;
    int device; /* or PINNED */
} block;

static block *blocks;
static struct CUmemPoolHandle_st { int device; } pools[MOST_GPUS];

static block **link_to(const void *address) {
    block **link = &blocks;
    while (*link && (uintptr_t)address - (uintptr_t)(*link)->data >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

span block_near(uintptr_t address) {
    span nearest = {0, 0};
    uintptr_t least = UINTPTR_MAX;
    for (const block *other = blocks; other && least > 0; other = other->next) {
        const uintptr_t first = (uintptr_t)other->data, last = first + other->bytes - 1;
        const uintptr_t distance = address < first  ? first - address
                                   : address > last ? address - last
                                                    : 0;
        if (distance < least) {
            least = distance;
            nearest = (span){first, other->bytes};
        }
    }
    return nearest;
}

static void block_count(const block *counted, int64_t change) {
    if (counted->device == PINNED) {
        stand_in()->pinned_blocks += change;
    } else {
        stand_in()->blocks += change;
        stand_in()->bytes += change * (int64_t)counted->bytes;
    }
}

static cudaError_t block_make(void **data, size_t bytes, int device) {
    block *made = bytes <= (size_t)(stand_in()->memory - stand_in()->bytes)
                      ? calloc(1, sizeof *made + GAP + ALIGNMENT + bytes)
                      : NULL;
    if (!made)
        return refuse(cudaErrorMemoryAllocation);
    char *start = (char *)(made + 1) + GAP;
    *made = (block){blocks, start + ALIGNMENT - (uintptr_t)start % ALIGNMENT, bytes, device};
    blocks = made;
    block_prepare(made->data, bytes);
    block_count(made, 1);
    stand_in()->allocations++;
    *data = made->data;
    return cudaSuccess;
}

static cudaError_t block_free(void *data, int device, const char *function) {
    block **link = link_to(data), *found = *link;
    if (!found || found->data != data || found->device != device)
        return misuse(function, "a live block of the current device");
    *link = found->next;
    block_count(found, -1);
    free(found);
    return call_arrives(function);
}

/* True too for the host's own memory, whose extent is unknown. */
static bool stays_inside(const void *address, size_t bytes) {
    const block *found = *link_to(address);
    return !found || bytes <= found->bytes - (size_t)((const char *)address - found->data);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps) {
    ARRIVE();
    if (!stand_in()->has_pools)
        return refuse(cudaErrorNotSupported);
    const int device = poolProps->location.id;
    REQUIRE(poolProps->location.type == cudaMemLocationTypeDevice && device < MOST_GPUS);
    pools[device].device = device;
    *memPool = &pools[device];
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value) {
    (void)attr;
    ARRIVE();
    REQUIRE(memPool && value);
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep) {
    (void)minBytesToKeep;
    ARRIVE();
    REQUIRE(memPool);
    stand_in()->trims++;
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream) {
    (void)stream;
    ARRIVE();
    REQUIRE(size > 0 && memPool && memPool->device == current_device());
    return block_make(ptr, size, memPool->device);
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream) {
    (void)hStream;
    REQUIRE(stand_in()->has_pools);
    return block_free(devPtr, current_device(), __func__);
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    ARRIVE();
    return block_make(devPtr, size, current_device());
}

cudaError_t cudaFree(void *devPtr) { return block_free(devPtr, current_device(), __func__); }

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
    (void)flags;
    ARRIVE();
    return block_make(pHost, size, PINNED);
}

cudaError_t cudaFreeHost(void *ptr) { return block_free(ptr, PINNED, __func__); }

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    ARRIVE();
    *total = (size_t)stand_in()->memory;
    *free = *total - (size_t)stand_in()->bytes;
    return cudaSuccess;
}

cudaError_t move_run(memory_move move) {
    const uintptr_t to = (uintptr_t)move.to, from = (uintptr_t)move.from;
    REQUIRE(stays_inside(move.to, move.bytes));
    if (!move.from) {
        REQUIRE(*link_to(move.to));
        memset(move.to, move.value, move.bytes);
        return cudaSuccess;
    }
    REQUIRE(stays_inside(move.from, move.bytes));
    REQUIRE(to - from >= move.bytes && from - to >= move.bytes);
    stand_in()->downloads += *link_to(move.from) && !*link_to(move.to);
    memcpy(move.to, move.from, move.bytes);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    const memory_move move = {devPtr, NULL, value, count};
    ARRIVE();
    return move_is_captured(stream, move) ? cudaSuccess : move_run(move);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    const memory_move move = {dst, src, 0, count};
    (void)kind;
    ARRIVE();
    return move_is_captured(stream, move) ? cudaSuccess : move_run(move);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr) {
    ARRIVE();
    const block *found = *link_to(ptr);
    memset(attributes, 0, STAND_IN_MAJOR == 12 ? 24 : 88);
    attributes->type = cudaMemoryTypeUnregistered;
    if (found) {
        attributes->type = found->device == PINNED ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
        attributes->device = found->device == PINNED ? 0 : found->device;
        attributes->devicePointer = (void *)ptr;
    }
    return cudaSuccess;
}

int64_t stand_in_stalls(void) { return stand_in()->waits + stand_in()->downloads; }
