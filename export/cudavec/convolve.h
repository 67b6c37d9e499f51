/* Convolution. Types promote, and bool and integers give float64. */
#ifndef CUDAVEC_CONVOLVE_H
#define CUDAVEC_CONVOLVE_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The extent of the result along an axis of n values, for a mask of m. */
typedef enum cv_convolve_mode {
    CV_CONVOLVE_FULL = 0, /* n + m - 1 */
    CV_CONVOLVE_SAME = 1, /* n: the full result from position (m - 1) / 2, counted from 0 */
    CV_CONVOLVE_VALID = 2 /* n - m + 1 */
} cv_convolve_mode;

/* What lies outside the input. */
typedef enum cv_boundary { CV_BOUNDARY_ZERO = 0, CV_BOUNDARY_WRAP = 1 } cv_boundary;

typedef enum cv_convolve_method {
    /* FFT where a large mask makes it faster. That waits for the device, and gives way to the
     * direct sums unless the whole result is finite. */
    CV_METHOD_AUTO = 0,
    CV_METHOD_DIRECT = 1, /* an infinity or NaN reaches only the sums that contain it */
    CV_METHOD_FFT = 2     /* errors are relative to the largest values, and NaN spreads */
} cv_convolve_method;

/* As in scipy.signal. The mask has 1 to 3 axes and moves along the last axes of x; any before them
 * are a batch. cv_correlate() conjugates the mask, and cv_convolve() reverses it. @waits */
cv_status cv_correlate(cv_array **result, const cv_array *x, const cv_array *mask,
                       cv_convolve_mode mode, cv_boundary boundary, cv_convolve_method method);
cv_status cv_convolve(cv_array **result, const cv_array *x, const cv_array *mask,
                      cv_convolve_mode mode, cv_boundary boundary, cv_convolve_method method);

/* As the only entry of `padding`: what keeps the size, for a stride of 1. */
enum { CV_PADDING_SAME = -65536 };

/* As in PyTorch: x is (batch, channels, height, width), where the batch may be left out, `weight`
 * is (outputs, channels / groups, height, width), and `bias` is (outputs) or NULL. Each list has
 * two entries, or one for both axes, or none for a stride of 1, no padding and a dilation of 1. */
cv_status cv_conv2d(cv_array **result, const cv_array *x, const cv_array *weight,
                    const cv_array *bias /* = NULL */, const int64_t *stride /* = {1} */,
                    int64_t stride_count, const int64_t *padding /* = {0} */, int64_t padding_count,
                    const int64_t *dilation /* = {1} */, int64_t dilation_count,
                    int64_t groups /* = 1 */);

#ifdef __cplusplus
}
#endif

#endif
