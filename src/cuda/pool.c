/* Device memory, from a stream-ordered pool of the library's own where the GPU has pools, and
 * page-locked host memory. */
#include "cuda/backend.h"
#include "cuda/cuda.h"

#include <stdlib.h>

/* A trip to the driver's pool and back costs half as much as a launch, so small blocks are kept
 * here by size. One stream uses them all, so a block can be handed out again at once. */
enum { SHELF_BITS = 6, LARGEST_SPARE = 1 << 20, MOST_SPARE_BYTES = 64 << 20 };
/* So are a few large ones. The pool would cut a small block from one, and then take a millisecond
 * to map the large one afresh. A block goes back when one of a like size or more is wanted. */
enum { LARGE_SPARES = 8, LIKE_SIZE = 8 };
enum { KEPT_TICKETS = 1 << 14 };

typedef struct shelf {
    int64_t bytes; /* of each block */
    void **blocks;
    size_t count, capacity;
} shelf;

typedef struct spare {
    void *block;
    int64_t bytes;
} spare;

typedef struct pool {
    cudaMemPool_t handle;
    int64_t spare_bytes;
    shelf shelves[1 << SHELF_BITS];
    spare large[LARGE_SPARES]; /* newest last */
    int large_count;
    uint32_t *tickets; /* KEPT_TICKETS zeros, or NULL */
} pool;

static pool pools[MAX_GPUS];

static shelf *shelf_for(pool *own, int64_t bytes) {
    return &own->shelves[(uint64_t)bytes * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SHELF_BITS)];
}

/* Releasing has no way to fail, and must not fail the call that it happens in. cudaFree() waits for
 * the queued work. */
static void block_free(device *gpu, void *block) {
    const bool failed_before = call_failed();
    if (cuda_enter(gpu))
        cuda_check(gpu->has_pools ? cudart.cudaFreeAsync(block, NULL) : cudart.cudaFree(block),
                   "freeing memory");
    if (!failed_before)
        call_recover();
}

static void shelf_clear(device *gpu, shelf *place) {
    pools[gpu->id].spare_bytes -= (int64_t)place->count * place->bytes;
    while (place->count > 0)
        block_free(gpu, place->blocks[--place->count]);
}

static bool shelf_keep(device *gpu, void *block, int64_t bytes) {
    pool *own = &pools[gpu->id];
    shelf *place = shelf_for(own, bytes);
    if (place->bytes != bytes)
        shelf_clear(gpu, place);
    place->bytes = bytes;
    if (own->spare_bytes + bytes > MOST_SPARE_BYTES)
        return false;
    if (place->count == place->capacity) {
        const size_t capacity = 2 * place->capacity + 16;
        void **larger = (void **)realloc((void *)place->blocks, capacity * sizeof *larger);
        if (!larger)
            return false;
        place->blocks = larger;
        place->capacity = capacity;
    }
    place->blocks[place->count++] = block;
    own->spare_bytes += bytes;
    return true;
}

static void *large_remove(pool *own, int index) {
    void *block = own->large[index].block;
    for (own->large_count--; index < own->large_count; index++)
        own->large[index] = own->large[index + 1];
    return block;
}

static void large_clear(device *gpu, int64_t up_to) {
    pool *own = &pools[gpu->id];
    for (int i = own->large_count - 1; i >= 0; i--)
        if (own->large[i].bytes / LIKE_SIZE <= up_to)
            block_free(gpu, large_remove(own, i));
}

static void *large_take(device *gpu, int64_t bytes) {
    pool *own = &pools[gpu->id];
    for (int i = own->large_count - 1; i >= 0; i--)
        if (own->large[i].bytes == bytes)
            return large_remove(own, i);
    large_clear(gpu, bytes);
    return NULL;
}

void cuda_release(device *gpu, void *block, int64_t bytes) {
    pool *own = &pools[gpu->id];
    if (!cuda_usable() || (bytes <= LARGEST_SPARE && shelf_keep(gpu, block, bytes)))
        return;
    if (bytes <= LARGEST_SPARE) {
        block_free(gpu, block);
        return;
    }
    if (own->large_count == LARGE_SPARES)
        block_free(gpu, large_remove(own, 0));
    own->large[own->large_count++] = (spare){block, bytes};
}

bool cuda_trim(device *gpu) {
    pool *own = &pools[gpu->id];
    for (size_t i = 0; i < COUNT_OF(own->shelves); i++) {
        shelf_clear(gpu, &own->shelves[i]);
        free((void *)own->shelves[i].blocks);
        own->shelves[i] = (shelf){0};
    }
    large_clear(gpu, INT64_MAX);
    cuda_transfers_trim(gpu);
    return !own->handle ||
           (cuda_enter(gpu) &&
            cuda_check(UNLOCKED(cudart.cudaStreamSynchronize(NULL)), "running queued work") &&
            cuda_check(cudart.cudaMemPoolTrimTo(own->handle, 0), "trimming the memory pool"));
}

bool cuda_made_room(device *gpu, cudaError_t result) {
    if (result != cudaErrorMemoryAllocation)
        return false;
    cudart.cudaGetLastError();
    return cuda_trim(gpu);
}

static bool pool_open(pool *own, const device *gpu) {
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = gpu->id}};
    /* By default the pool would give its memory back at each wait. */
    uint64_t keep_all = UINT64_MAX;
    return cuda_check(cudart.cudaMemPoolCreate(&own->handle, &properties),
                      "making a memory pool") &&
           cuda_check(cudart.cudaMemPoolSetAttribute(own->handle, cudaMemPoolAttrReleaseThreshold,
                                                     &keep_all),
                      "making a memory pool");
}

void *cuda_allocate(device *gpu, int64_t bytes) {
    pool *own = &pools[gpu->id];
    shelf *place = shelf_for(own, bytes);
    if (place->bytes == bytes && place->count > 0 && cuda_usable()) {
        own->spare_bytes -= bytes;
        return place->blocks[--place->count];
    }
    void *kept = bytes > LARGEST_SPARE && cuda_usable() ? large_take(gpu, bytes) : NULL;
    if (kept)
        return kept;
    if (!cuda_enter(gpu) || (gpu->has_pools && !own->handle && !pool_open(own, gpu)))
        return NULL;
    /* Whole words, since an unaligned lane of a narrow type is read as the words around it. */
    const size_t rounded = ((size_t)bytes + 3) & ~(size_t)3;
    for (int attempt = 0; attempt < 2; attempt++) {
        void *block = NULL;
        const cudaError_t result =
            gpu->has_pools ? cudart.cudaMallocFromPoolAsync(&block, rounded, own->handle, NULL)
                           : cudart.cudaMalloc(&block, rounded);
        if (result != cudaErrorMemoryAllocation)
            return cuda_check(result, "allocating memory") ? block : NULL;
        if (!cuda_made_room(gpu, result))
            break;
    }
    return NULL;
}

/* Kernels run one after another, so they share these, and need no clearing of their own. */
uint32_t *cuda_tickets(device *gpu, int64_t count) {
    if (count > KEPT_TICKETS || !cuda_is_real(gpu))
        return cuda_zeroed_scratch(gpu, count * (int64_t)sizeof(uint32_t));
    pool *own = &pools[gpu->id];
    if (own->tickets)
        return own->tickets;
    const int64_t bytes = KEPT_TICKETS * sizeof(uint32_t);
    void *block = cuda_allocate(gpu, bytes);
    if (!block)
        fail(CV_OUT_OF_MEMORY, "out of memory on %s", gpu->label);
    else if (cuda_zero(gpu, block, bytes) && !own->tickets)
        own->tickets = block;
    else
        block_free(gpu, block);
    return call_failed() ? NULL : own->tickets;
}

void cuda_tickets_shutdown(device *gpu) {
    if (pools[gpu->id].tickets)
        block_free(gpu, pools[gpu->id].tickets);
    pools[gpu->id].tickets = NULL;
}

void *cuda_pinned_allocate(device *gpu, int64_t bytes) {
    void *block = NULL;
    return cuda_enter(gpu) &&
                   cuda_check(cudart.cudaHostAlloc(&block, (size_t)bytes, cudaHostAllocPortable),
                              "allocating page-locked memory")
               ? block
               : NULL;
}

void cuda_pinned_release(device *gpu, void *block) {
    const bool failed_before = call_failed();
    if (cuda_enter(gpu))
        cuda_check(cudart.cudaFreeHost(block), "freeing page-locked memory");
    if (!failed_before)
        call_recover();
}
