/* The flat interface's blocks and copies. */
#include "compat/pointers.h"
#include "cudavec/flat.h"

#include <inttypes.h>

enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, INFERRED };

void *CudaMalloc(uint32_t bytes) {
    if (bytes == 0)
        return NULL;
    call_begin(__func__);
    device *where = device_get(CV_DEVICE_DEFAULT);
    const memory_block *fresh = where ? block_create(where, bytes) : NULL;
    void *start = fresh ? fresh->start : NULL;
    call_end();
    return start;
}

void CudaFree(void *start) {
    if (!start)
        return;
    call_begin(__func__);
    memory_block *holder = block_find(start);
    if (holder && holder->start == start)
        block_destroy(holder);
    else
        fail(CV_INVALID_ARGUMENT, "%p is not the start of a live CudaMalloc block", start);
    call_end();
}

void CudaDeviceSynchronize(void) {
    call_begin(__func__);
    device *where = device_get(CV_DEVICE_DEFAULT);
    if (where)
        device_sync(where);
    call_end();
}

/* One side of a copy. Gives the device that can move it: a block's own, else the default one. */
static device *side_check(const void *pointer, const char *name, int64_t shift, int64_t bytes,
                          bool on_device) {
    const memory_block *holder = block_find(pointer);
    if (!require(pointer, name) || !range_check(holder, pointer, name, shift, bytes))
        return NULL;
    if (holder)
        return holder->device;
    return on_device ? pointer_device(NULL, pointer, name) : device_get(CV_DEVICE_DEFAULT);
}

static bool copy_bytes(char *dst, const char *src, int64_t bytes, int64_t shift, uint32_t kind) {
    if (kind > INFERRED)
        return fail(CV_INVALID_ARGUMENT, "kind is %" PRIu32 ", and must be 0 to 4", kind);
    if (bytes == 0)
        return true;
    bool within = kind == DEVICE_TO_DEVICE;
    int64_t dst_shift = kind == HOST_TO_DEVICE ? shift : 0;
    int64_t src_shift = kind == DEVICE_TO_HOST ? shift : 0;
    device *to = side_check(dst, "dst", dst_shift, bytes, within || kind == HOST_TO_DEVICE);
    device *from = side_check(src, "src", src_shift, bytes, within || kind == DEVICE_TO_HOST);
    if (!to || !from)
        return false;
    /* Memory that is not ours may be the host's even where a GPU reaches it. */
    bool host = to != from || !(within || (block_find(dst) && block_find(src)));
    return device_submit(
        device_is_gpu(from) ? from : to,
        &(command){COMMAND_COPY, .move = {dst + dst_shift, src + src_shift, bytes, host}});
}

void CudaMemcpy(void *dst, void *src, uint32_t bytes, uint32_t kind) {
    call_begin(__func__);
    copy_bytes(dst, src, bytes, 0, kind);
    call_end();
}

void CudaMemcpyShift(void *dst, void *src, uint32_t bytes, uint32_t shift, uint32_t kind) {
    call_begin(__func__);
    copy_bytes(dst, src, bytes, shift, kind);
    call_end();
}
