/* Clearing and copying memory. A GPU reads and writes only page-locked host memory, and the driver
 * copies any other through its own buffers on one thread. A large transfer here goes through two of
 * ours in turn, which the CPU's threads fill or empty while the other is on its way. */
#include "core/threads.h"
#include "cuda/backend.h"
#include "cuda/graph.h"

enum { PIECE_BYTES = 8 << 20, LEAST_STAGED_BYTES = 2 * PIECE_BYTES };

static char *buffers; /* both */
static bool buffers_taken;

void cuda_transfers_trim(device *gpu) {
    if (buffers_taken || !buffers)
        return;
    cuda_pinned_release(gpu, buffers);
    buffers = NULL;
}

bool cuda_zero(device *gpu, void *data, int64_t bytes) {
    return IF_REAL(gpu, cuda_enter(gpu) && cuda_check(UNLOCKED(cudart.cudaMemsetAsync(
                                                          data, 0, (size_t)bytes, graph_stream())),
                                                      "zeroing"));
}

static bool copy_queue(void *to, const void *from, int64_t bytes, void *stream) {
    return cuda_check(
        UNLOCKED(cudart.cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream)),
        "copying");
}

static bool queue_finish(void *stream) {
    return cuda_check(UNLOCKED(cudart.cudaStreamSynchronize(stream)), "running queued work");
}

static char *buffer_for(int64_t first) { return buffers + first % (2 * (int64_t)PIECE_BYTES); }

static bool upload(char *to, const char *from, int64_t bytes) {
    for (int64_t first = 0; first < bytes; first += PIECE_BYTES) {
        const int64_t length = min64(bytes - first, PIECE_BYTES);
        cpu_copy(buffer_for(first), from + first, length);
        if (!queue_finish(NULL) || !copy_queue(to + first, buffer_for(first), length, NULL))
            return false;
    }
    return queue_finish(NULL);
}

static bool download(char *to, const char *from, int64_t bytes) {
    /* If earlier work has failed, `to` must keep its values. */
    if (!copy_queue(buffers, from, PIECE_BYTES, NULL) || !queue_finish(NULL))
        return false;
    cpu_touch(to, bytes);
    for (int64_t first = 0; first < bytes; first += PIECE_BYTES) {
        const int64_t next = first + PIECE_BYTES;
        if (!queue_finish(NULL) ||
            (next < bytes &&
             !copy_queue(buffer_for(next), from + next, min64(bytes - next, PIECE_BYTES), NULL)))
            return false;
        cpu_copy(to + first, buffer_for(first), min64(bytes - first, PIECE_BYTES));
    }
    return true;
}

static bool is_pageable(const void *address) {
    cuda_address found;
    return cuda_address_find(&found, address) && found.own.type == cudaMemoryTypeUnregistered;
}

/* Without them, the driver's way still works. */
static bool buffers_take(device *gpu) {
    if (!buffers && !(buffers = cuda_pinned_allocate(gpu, 2 * (int64_t)PIECE_BYTES)))
        call_recover();
    return buffers && !buffers_taken && (buffers_taken = true);
}

bool cuda_copy(device *gpu, void *to, const void *from, int64_t bytes, bool host) {
    if (!cuda_is_real(gpu))
        return true;
    if (!cuda_enter(gpu))
        return false;
    const bool is_large = host && bytes >= LEAST_STAGED_BYTES;
    const bool uploads = is_large && is_pageable(from), downloads = is_large && is_pageable(to);
    if (call_failed())
        return false;
    if (uploads == downloads || !buffers_take(gpu))
        return copy_queue(to, from, bytes, graph_stream()) && (!host || queue_finish(NULL));
    const bool done = uploads ? upload(to, from, bytes) : download(to, from, bytes);
    buffers_taken = false;
    return done;
}

bool cuda_copy_after_mark(device *gpu, void *to, const void *from, int64_t bytes) {
    void *stream = cuda_marked_stream(gpu);
    return cuda_enter(gpu) && copy_queue(to, from, bytes, stream) && queue_finish(stream);
}
