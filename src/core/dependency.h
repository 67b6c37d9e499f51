/* The libraries that are opened at first use. */
#ifndef CORE_DEPENDENCY_H
#define CORE_DEPENDENCY_H

#include "core/call.h"
#include "platform/platform.h"

typedef enum dependency {
    DEPENDENCY_CUDART,
    DEPENDENCY_NVRTC,
    DEPENDENCY_CUBLAS,
    DEPENDENCY_CUSOLVER,
    DEPENDENCY_CUFFT,
    DEPENDENCY_CUBLASLT,
    DEPENDENCY_CUDNN,
    DEPENDENCY_OPENBLAS, /* the first that is not NVIDIA's */
    DEPENDENCY_PNG,
    DEPENDENCY_JPEG,
    DEPENDENCY_COUNT
} dependency;

/* The version of CUDA whose libraries are opened: 12 or 13, or 0 until one has been found. */
int dependency_cuda_major(void);
/* For toolkit.c: opens one of NVIDIA's libraries, without choosing its version. It pauses. */
void *dependency_try(dependency which, int major);

const char *dependency_name(dependency which);
/* The name of the file that is looked for. */
const char *dependency_file(dependency which);
/* Opens it, and gives its file. It fails with CV_MISSING_LIBRARY, naming what was looked for. */
const char *dependency_path(dependency which);
/* The same question, without a failure. */
bool dependency_present(dependency which);

/* Fills a struct that holds only function pointers, one for each name, unless it is filled already.
 *
 *   #define FUNCTIONS(X) X(cublasCreate) X(cublasDestroy)
 *   static struct { FUNCTIONS(DEPENDENCY_POINTER) } blas;
 *   static const char *const names[] = {FUNCTIONS(DEPENDENCY_SYMBOL)};
 *   dependency_bind(DEPENDENCY_CUBLAS, &blas, names, COUNT_OF(names)) */
bool dependency_bind(dependency which, void *table, const char *const *names, size_t count);

/* The vendors' headers rename functions with macros, which both of these follow. */
#define DEPENDENCY_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define DEPENDENCY_QUOTE(name) #name
#define DEPENDENCY_SYMBOL(name) DEPENDENCY_QUOTE(name),

#endif
