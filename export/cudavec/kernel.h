/* The caller's own CUDA C. A text is compiled at its first use and then cached, in memory and on
 * disk, like the library's kernels. A failed compile is CV_COMPILE_ERROR, with the compiler's
 * message in cv_last_error(). On the CPU these calls give CV_UNSUPPORTED. Each text is
 * at most 1 MiB. */
#ifndef CUDAVEC_KERNEL_H
#define CUDAVEC_KERNEL_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The value of the expression `code` at each position of 1 to 16 broadcast operands, which it calls
 * by their `names`. `preamble`, which may be NULL, can define functions for it. The result has the
 * type `dtype`, by default the one that the operands promote to.
 *
 * In the expression an array keeps its type, but bool and narrow integers are int, and 16-bit
 * floats are float. A host scalar has the promoted type. Complex values are the structs c64 and
 * c128, with the members re and im, and the four arithmetic operators. @raw */
cv_status cv_elementwise_kernel(cv_array **result, const char *code,
                                const char *preamble /* = NULL */, const cv_array *const *operands,
                                int64_t count, const char *const *names, cv_dtype dtype);

/* Queues the `extern "C" __global__` function `name` of `source`. `grid` and `block` have 1 to 3
 * extents each, x first, and `shared_bytes` is its dynamic shared memory.
 *
 * Up to 64 arguments are checked against the kernel's parameters. A host scalar is converted for a
 * number. An array goes to a pointer to its type, to void or to a struct, as its row-major
 * elements. Unless the pointer is to const, the kernel may write the array, which must then be
 * packed already; earlier results keep their values. The first use of a kernel waits for the
 * device. Nothing checks the kernel's accesses. @waits */
cv_status cv_raw_kernel(const char *source, const char *name, const cv_array *const *arguments,
                        int64_t count, const int64_t *grid, int64_t grid_count,
                        const int64_t *block, int64_t block_count, int64_t shared_bytes);

#ifdef __cplusplus
}
#endif

#endif
