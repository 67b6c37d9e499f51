/* The internal forms of the Fourier transforms. */
#ifndef OPS_FFT_H
#define OPS_FFT_H

#include "ops/ops.h"

/* Transforms x over `count` distinct axes, of the given lengths, each at least 1. The real kinds
 * halve the last listed, and FOURIER_FROM_REAL needs a real x. The result keeps x's names. */
cv_array *array_fourier(const cv_array *x, fourier_kind kind, const int *axes,
                        const int64_t *lengths, int count, cv_fft_norm norm);

/* Conjugating a transform's complex side reverses its direction. */
static inline cv_fft_norm norm_reversed(cv_fft_norm norm) {
    return norm == CV_FFT_BACKWARD  ? CV_FFT_FORWARD
           : norm == CV_FFT_FORWARD ? CV_FFT_BACKWARD
                                    : norm;
}

#endif
