/* Discrete Fourier transforms of any length, with the meanings that they have in NumPy. Bool and
 * integers give double precision, and 16-bit floats single. */
#ifndef CUDAVEC_FFT_H
#define CUDAVEC_FFT_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which direction is divided by the length. CV_FFT_ORTHO divides both by its root. */
typedef enum cv_fft_norm { CV_FFT_BACKWARD = 0, CV_FFT_ORTHO = 1, CV_FFT_FORWARD = 2 } cv_fft_norm;

/* Along one axis, which is first cut or padded with zeros to `length`; -1 keeps its extent. */
cv_status cv_fft(cv_array **result, const cv_array *x, int64_t length /* = -1 */,
                 int64_t axis /* = -1 */, cv_fft_norm norm);
cv_status cv_ifft(cv_array **result, const cv_array *x, int64_t length /* = -1 */,
                  int64_t axis /* = -1 */, cv_fft_norm norm);
/* The first length / 2 + 1 frequencies of a real x. */
cv_status cv_rfft(cv_array **result, const cv_array *x, int64_t length /* = -1 */,
                  int64_t axis /* = -1 */, cv_fft_norm norm);
/* `length` real values from those frequencies; -1 means 2 * (extent - 1). */
cv_status cv_irfft(cv_array **result, const cv_array *x, int64_t length /* = -1 */,
                   int64_t axis /* = -1 */, cv_fft_norm norm);
/* The real spectrum of a Hermitian signal that is given by its first half, with `length` as in
 * cv_irfft(), and the way back. */
cv_status cv_hfft(cv_array **result, const cv_array *x, int64_t length /* = -1 */,
                  int64_t axis /* = -1 */, cv_fft_norm norm);
cv_status cv_ihfft(cv_array **result, const cv_array *x, int64_t length /* = -1 */,
                   int64_t axis /* = -1 */, cv_fft_norm norm);

/* The first four over `count` axes, of which the real forms halve the last listed. There is a
 * length for each axis, or none at all. CV_ALL_AXES means the last `length_count` axes, or with no
 * lengths all. */
cv_status cv_fftn(cv_array **result, const cv_array *x, const int64_t *lengths /* = {} */,
                  int64_t length_count, const int64_t *axes, int64_t count, cv_fft_norm norm);
cv_status cv_ifftn(cv_array **result, const cv_array *x, const int64_t *lengths /* = {} */,
                   int64_t length_count, const int64_t *axes, int64_t count, cv_fft_norm norm);
cv_status cv_rfftn(cv_array **result, const cv_array *x, const int64_t *lengths /* = {} */,
                   int64_t length_count, const int64_t *axes, int64_t count, cv_fft_norm norm);
cv_status cv_irfftn(cv_array **result, const cv_array *x, const int64_t *lengths /* = {} */,
                    int64_t length_count, const int64_t *axes, int64_t count, cv_fft_norm norm);

/* Move frequency 0 to the centre of the listed axes, or of CV_ALL_AXES, and back. */
cv_status cv_fftshift(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count);
cv_status cv_ifftshift(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count);

/* The frequencies in cv_fft() and cv_rfft() of `length` samples that lie `spacing` apart. */
cv_status cv_fftfreq(cv_array **result, int64_t length, double spacing /* = 1 */, cv_dtype dtype,
                     cv_device device);
cv_status cv_rfftfreq(cv_array **result, int64_t length, double spacing /* = 1 */, cv_dtype dtype,
                      cv_device device);

#ifdef __cplusplus
}
#endif

#endif
