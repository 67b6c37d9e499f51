#include "guarded.h"

#include "check.h"
#include "cudavec/flat.h"
#include <stdlib.h>
#include <string.h>

enum { GUARD_SIZE = 256 };

void *host_allocate(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    if (!memory)
        abort();
    return memory;
}

void *block_create(const void *values, size_t bytes) {
    void *block = CudaMalloc((uint32_t)bytes);
    CHECK_THAT(block || !bytes, "no block of %zu bytes: %s", bytes, cv_last_error());
    CudaMemcpy(block, (void *)values, (uint32_t)bytes, HOST_TO_DEVICE);
    return block;
}

static bool is_guard(const unsigned char *bytes, size_t count) {
    return count == 0 || (bytes[0] == GUARD_BYTE && memcmp(bytes, bytes + 1, count - 1) == 0);
}

guarded guarded_create(const void *values, size_t bytes, size_t shift) {
    size_t lead = GUARD_SIZE + shift, total = lead + bytes + GUARD_SIZE;
    char *image = memset(host_allocate(total), GUARD_BYTE, total);
    if (values)
        memcpy(image + lead, values, bytes);
    char *block = block_create(image, total);
    free(image);
    return (guarded){block + lead, bytes, lead};
}

void guarded_read(guarded buffer, void *values) {
    size_t total = buffer.lead + buffer.bytes + GUARD_SIZE;
    unsigned char *image = host_allocate(total);
    CudaMemcpy(image, (char *)buffer.data - buffer.lead, (uint32_t)total, DEVICE_TO_HOST);
    CHECK_THAT(is_guard(image, buffer.lead), "a write before %zu bytes of data", buffer.bytes);
    CHECK_THAT(is_guard(image + total - GUARD_SIZE, GUARD_SIZE), "a write after %zu bytes of data",
               buffer.bytes);
    if (values)
        memcpy(values, image + buffer.lead, buffer.bytes);
    free(image);
}

bool guarded_holds(guarded buffer, const void *values) {
    unsigned char *data = host_allocate(buffer.bytes);
    guarded_read(buffer, data);
    bool holds = values ? memcmp(data, values, buffer.bytes) == 0 : is_guard(data, buffer.bytes);
    free(data);
    return holds;
}

void guarded_free(guarded buffer) {
    guarded_read(buffer, NULL);
    CudaFree((char *)buffer.data - buffer.lead);
}
