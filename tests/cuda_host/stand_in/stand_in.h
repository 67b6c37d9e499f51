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
    int device, cluster;
    bool from_ptx, starts_early;
    int architecture;                /* that the image was compiled for */
    unsigned char parameters[32768]; /* as the kernel would see them; not known for PTX */
    size_t parameter_bytes;
} recorded_launch;

/* The limits of a multiprocessor, and of a block. */
typedef struct stand_in_card {
    const char *name;
    int capability, processors, threads, shared_kib, block_shared_kib;
} stand_in_card;

typedef struct stand_in_record {
    /* The machine. At first it has two GPUs like $STAND_IN_CARD, or of compute capability
     * $STAND_IN_CAPABILITY or 90. That of the first is $STAND_IN_FIRST_CAPABILITY if it is set. */
    int gpus, capability, first_capability;
    stand_in_card card;
    int64_t memory;
    int driver; /* its CUDA version, or 0 for none: $STAND_IN_DRIVER, or 13000 */
    int largest_cluster;
    bool has_pools, pages; /* the latter as WDDM does */
    /* What a query finds, though a wait returns at once. The first starts as $STAND_IN_BUSY. */
    bool is_busy, events_are_reached;
    /* With $STAND_IN_EXACT_CODE, as on a Jetson, machine code must be for the GPU's own
     * architecture. The value names the function that finds that out. */
    const char *exact_code;

    /* The call that comes after `calls_to_failure` more gives `failure`, once. With `failing`, only
     * calls of that function count. */
    cudaError_t failure;
    const char *failing;
    int64_t calls_to_failure;

    int64_t calls, launches, waits, downloads, allocations;
    int64_t blocks, bytes, pinned_blocks, libraries, events, graphs; /* that exist now */
    int64_t graphs_made, graph_launches, nodes_changed;
    void *recorded_stream, *waiting_stream; /* of the latest event */
    void *awaited_stream;
    unsigned contexts; /* a bit for each GPU whose primary context has been made */
    int64_t calls_in_hosts_context, trims;
    recorded_launch last;
    int64_t misuses; /* each is also printed */
} stand_in_record;

stand_in_record *stand_in(void);
/* Waits and copies to the host so far, for a test that is not in C. */
int64_t stand_in_stalls(void);

/* What a host does through the driver: it has a context of its own on each GPU. */
typedef struct CUctx_st *stand_in_context;
stand_in_context stand_in_hosts_context(int device);
/* The place of this thread's current one. */
stand_in_context *stand_in_current(void);

#endif
