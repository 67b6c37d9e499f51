/* Device memory for tests: CudaMalloc blocks with a guard zone on either side of the data. */
#ifndef CUDAVEC_TESTS_GUARDED_H
#define CUDAVEC_TESTS_GUARDED_H

#include <stdbool.h>
#include <stddef.h>

enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, INFER_DIRECTION };

/* Fills the guard zones, and data that was given no values. As a float or a double it is a NaN, so
 * a stray read spoils a sum. */
enum { GUARD_BYTE = 0xff };

typedef struct guarded {
    void *data; /* a device address */
    size_t bytes;
    size_t lead; /* the bytes before `data` in its block */
} guarded;

/* A copy of `values`, which may be NULL, that starts `shift` bytes past a multiple of 256. */
guarded guarded_create(const void *values, size_t bytes, size_t shift);
/* Checks the guard zones, and copies the data to `values` unless that is NULL. */
void guarded_read(guarded buffer, void *values);
/* Whether the data is `values`, or as created without values if that is NULL. */
bool guarded_holds(guarded buffer, const void *values);
/* Checks the guard zones and frees the block. */
void guarded_free(guarded buffer);

/* A CudaMalloc block that holds `values` and nothing more. */
void *block_create(const void *values, size_t bytes);

/* Zeroed host memory for free(). Without it the test ends. */
void *host_allocate(size_t bytes);

#endif
