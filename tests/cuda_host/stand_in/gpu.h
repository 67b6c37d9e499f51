/* The GPU behind the stand-in: inert.c, or the emulator of tests/emulated/. */
#ifndef CUDAVEC_TESTS_STAND_IN_GPU_H
#define CUDAVEC_TESTS_STAND_IN_GPU_H

#include "calls.h"

enum { MOST_PARAMETERS = 64, MOST_THREADS = 1024 };

struct CUlib_st {
    cudaKernel_t kernels;
    bool ptx;
    int architecture;
    void *image;
};

struct CUkern_st {
    cudaKernel_t next;
    cudaLibrary_t library;
    char name[256];
    size_t most_threads, static_shared, dynamic_limit;
    struct {
        size_t offset, bytes;
    } parameters[MOST_PARAMETERS];
    const void *code;
};

cudaError_t image_load(cudaLibrary_t library, const void *code);
void image_unload(cudaLibrary_t library);
/* Fills in a kernel that has its library and its name. False if the image lacks it. */
bool kernel_describe(cudaKernel_t kernel);
cudaError_t kernel_run(const struct CUkern_st *kernel, const cudaLaunchConfig_t *config,
                       void **arguments);
/* Is given each new block, which holds zeros. */
void block_prepare(void *data, size_t bytes);

/* A copy, or with no `from` a filling. */
typedef struct memory_move {
    void *to;
    const void *from;
    int value;
    size_t bytes;
} memory_move;

cudaError_t move_run(memory_move move);
cudaError_t kernel_launch(const cudaLaunchConfig_t *config, const void *func, void **args);
/* Each gives whether its stream has taken it into a graph. */
bool move_is_captured(cudaStream_t stream, memory_move move);
bool launch_is_captured(const cudaLaunchConfig_t *config, const void *kernel, void **arguments);

typedef struct span {
    uintptr_t start;
    size_t bytes;
} span;

/* For the GPU: the live block that holds an address, or else the nearest. Empty if there is none.
 */
span block_near(uintptr_t address);

#endif
