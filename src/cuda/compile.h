/* From CUDA C to machine code, through the cache on disk and NVRTC. */
#ifndef CUDA_COMPILE_H
#define CUDA_COMPILE_H

#include "cuda/cuda.h"

/* Text that may include the files of kernels/. */
typedef struct kernel_source {
    const char *name; /* for messages */
    const char *text;
    const char *program; /* "program.cuh", or "" */
    bool contracts;      /* whether a * b + c may round once */
    bool draft;          /* whether a quick compile matters more than quick code */
} kernel_source;

/* Appends to an empty text what cudaLibraryLoadData() takes. */
bool cuda_image(text *image, const kernel_source *source, const device *gpu);
/* Whether cuda_image() would find it in the cache. */
bool cuda_image_is_cached(const kernel_source *source, const device *gpu);

/* Machine code for exactly that capability, and its PTX unless `ptx` is NULL. */
bool cuda_compile(text *image, text *ptx, const kernel_source *source, int capability);
/* A hash of the files of kernels/. */
uint64_t cuda_kernels_hash(void);

#endif
