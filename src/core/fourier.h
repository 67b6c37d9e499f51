/* The Fourier transforms that a back end offers. */
#ifndef CORE_FOURIER_H
#define CORE_FOURIER_H

#include "core/dtype.h"

typedef enum fourier_kind {
    FOURIER_FORWARD,
    FOURIER_BACKWARD,
    FOURIER_FROM_REAL, /* forward; the output's last axis has extent / 2 + 1 entries */
    FOURIER_TO_REAL    /* backward, from such a Hermitian input, which it may overwrite */
} fourier_kind;

/* `batch` unscaled transforms over `rank` axes, 1 to 3. Both sides are packed and row-major, do not
 * overlap, and are aligned as `dtype` is. The batch is their first axis, or their last if it is
 * interleaved. */
typedef struct fourier {
    cv_dtype dtype; /* complex64 or complex128 */
    fourier_kind kind;
    int rank;
    bool interleaved;
    int64_t batch, extents[3];
    void *input, *output;
} fourier;

/* The first length from `least` on with no prime factor above 5. */
int64_t fourier_fast_length(int64_t least);

#endif
