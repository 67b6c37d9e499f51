/* What an emulated image and the emulator know of each other. It is both C11 and C++. */
#ifndef CUDAVEC_TESTS_EMULATED_INTERFACE_H
#define CUDAVEC_TESTS_EMULATED_INTERFACE_H

#ifndef __cplusplus
#include <stddef.h>
#include <vector_types.h>
#endif

typedef struct emulated_kernel {
    const char *name;
    void (*run)(void **arguments); /* one thread */
    int most_threads;
    const unsigned *parameter_bytes; /* up to a 0 */
} emulated_kernel;

/* An image exports one of these, as `emulated_contents`. */
typedef struct emulated_image {
    int architecture;
    /* Static shared memory is the image's thread-local storage, which this makes exist. */
    void (*touch_shared)(void);
    const emulated_kernel *kernels; /* up to one with no name */
} emulated_image;

typedef struct emulated_position {
    uint3 thread, block;
    dim3 block_extents, grid_extents;
} emulated_position;

/* Of the thread that runs. */
extern emulated_position emulated_here;
extern char emulated_dynamic_shared[];

typedef enum emulated_exchange {
    EMULATED_SYNC,
    EMULATED_SHUFFLE, /* gives the value of lane `source` */
    EMULATED_BALLOT,  /* gives the lanes whose value is not 0 */
    EMULATED_MATCH    /* gives the lanes that have the same value */
} emulated_exchange;

/* Both wait for the other threads that have not exited. The barrier counts its true votes. */
int emulated_barrier(int vote, const char *file, int line);
unsigned long long emulated_warp(emulated_exchange kind, unsigned mask, unsigned long long value,
                                 unsigned source);
/* memcpy(), with both sides checked. */
void *emulated_copy(void *to, const void *from, size_t bytes);

#endif
