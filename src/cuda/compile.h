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

bool sources_equal(const kernel_source *a, const kernel_source *b);

/* A source, and what it is compiled for. */
typedef struct build {
    kernel_source source;
    /* NULL for a pack, which takes machine code for exactly `capability`, and may take its PTX. */
    const device *gpu;
    int capability;
    bool with_ptx;
} build;

/* It starts as zeros, and the caller frees both. `image` is what cudaLibraryLoadData() takes. */
typedef struct built {
    text image, ptx;
} built;

/* ---- compile.c ---- */

/* On this thread, from the cache if it is there. It sets `compiled` if it is not. */
bool build_run(built *result, bool *compiled, const build *wanted);
bool build_is_cached(const build *wanted);
/* From now on an exit waits for the compiles that are running, and no other begins. */
void builds_guard_exit(void);
/* A hash of the files of kernels/. */
uint64_t cuda_kernels_hash(void);

/* ---- compile_queue.c: builds on other threads ---- */

/* Starts one that is not cached, unless it is started. If that fails, build_finish() will say so.
 */
void build_start(const build *wanted);
bool build_is_under_way(const build *wanted);
/* Waits for it if another thread is at it, and otherwise runs it. */
bool build_finish(built *result, const build *wanted);
/* How many have ended on other threads. */
int64_t builds_ended(void);
/* Forgets all but those that are running. */
void builds_cancel(void);

#endif
