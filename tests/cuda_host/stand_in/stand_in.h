/* A stand-in for cudart, built under cudart's own file name. It has GPUs whose memory is the host's
 * and starts as zeros. It runs no kernel, but reads each image and refuses a call that a GPU would
 * refuse, or that would be unsound there. A test links to it, and reads and sets this record.
 * tests/emulated/ builds it with a GPU that does run kernels. */
#ifndef CUDAVEC_TESTS_STAND_IN_H
#define CUDAVEC_TESTS_STAND_IN_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct recorded_launch {
    char name[256];
    dim3 grid, block;
    size_t shared_bytes;
    void *stream;
    int device;
    bool from_ptx, starts_early;
    int architecture;                /* that the image was compiled for */
    unsigned char parameters[32768]; /* as the kernel would see them; not known for PTX */
    size_t parameter_bytes;
} recorded_launch;

typedef struct stand_in_record {
    /* The machine. At first it has two GPUs, of compute capability $STAND_IN_CAPABILITY or 90. */
    int gpus, capability;
    int64_t memory;

    /* The call that comes after `calls_to_failure` more gives `failure`, once. With `failing`, only
     * calls of that function count. */
    cudaError_t failure;
    const char *failing;
    int64_t calls_to_failure;

    int64_t calls, launches, waits, allocations;
    int64_t blocks, bytes, pinned_blocks, libraries, events; /* that exist now */
    void *recorded_stream, *waiting_stream;                  /* of the latest event */
    recorded_launch last;
    int64_t misuses; /* each is also printed */
} stand_in_record;

stand_in_record *stand_in(void);

#endif
