/* The layers of neural networks, with the names, arguments and meanings of torch.nn.functional.
 * Pictures and signals are (batch, channels, ...), where the batch may be left out unless a layer
 * normalises or resamples. A list with an entry for each axis may have one for them all. */
#ifndef CUDAVEC_LAYERS_H
#define CUDAVEC_LAYERS_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Activations. @in_place ---- */

/* x * sigmoid(x) */
cv_status cv_silu(cv_array **result, const cv_array *x);
/* x where it is positive, else x times the slope. */
cv_status cv_leaky_relu(cv_array **result, const cv_array *x, double negative_slope /* = 0.01 */);
/* log(1 + exp(beta x)) / beta, and x where beta x is past the threshold. */
cv_status cv_softplus(cv_array **result, const cv_array *x, double beta /* = 1 */,
                      double threshold /* = 20 */);
/* While training, zeros with probability p, and the rest divided by 1 - p. */
cv_status cv_dropout(cv_array **result, const cv_array *x, double p /* = 0.5 */,
                     bool training /* = true */);

/* ---- Dense layers ---- */

typedef enum cv_activation {
    CV_ACTIVATION_NONE = 0,
    CV_ACTIVATION_RELU = 1,
    CV_ACTIVATION_GELU = 2,
    CV_ACTIVATION_GELU_TANH = 3,
    CV_ACTIVATION_SILU = 4,
    CV_ACTIVATION_SIGMOID = 5,
    CV_ACTIVATION_TANH = 6
} cv_activation;

/* activation(input weight^T + bias), where `weight` is (outputs, inputs). */
cv_status cv_linear(cv_array **result, const cv_array *input, const cv_array *weight,
                    const cv_array *bias /* = NULL */, cv_activation activation);
/* The row of `weight` for each id. The row `padding_idx` gets no gradient. @waits */
cv_status cv_embedding(cv_array **result, const cv_array *input, const cv_array *weight,
                       const cv_array *padding_idx /* = NULL */, int32_t origin);
/* softmax(scale query key^T + attn_mask) value, over the last two axes. A bool mask is true where a
 * query may look, and `is_causal` lets query i see the keys up to i. A query that sees none gives
 * 0. `scale` is by default 1 / sqrt(the last extent). With `enable_gqa`, neighbouring heads of the
 * query, on the third axis from the end, share one of the key and the value. */
cv_status cv_scaled_dot_product_attention(cv_array **result, const cv_array *query,
                                          const cv_array *key, const cv_array *value,
                                          const cv_array *attn_mask /* = NULL */,
                                          double dropout_p /* = 0 */, bool is_causal,
                                          const cv_array *scale /* = NULL */, bool enable_gqa);

/* ---- Normalisation. 16-bit floats are computed in float32. ---- */

/* To a mean of 0 and a variance of 1 over the last axes, which have that shape. */
cv_status cv_layer_norm(cv_array **result, const cv_array *input, const int64_t *normalized_shape,
                        int64_t count, const cv_array *weight /* = NULL */,
                        const cv_array *bias /* = NULL */, double eps /* = 1e-5 */);
/* To a mean square of 1. By default `eps` is the precision of the type that it is computed in. */
cv_status cv_rms_norm(cv_array **result, const cv_array *input, const int64_t *normalized_shape,
                      int64_t count, const cv_array *weight /* = NULL */,
                      const cv_array *eps /* = NULL */);
/* Over each group of channels of each sample. */
cv_status cv_group_norm(cv_array **result, const cv_array *input, int64_t num_groups,
                        const cv_array *weight /* = NULL */, const cv_array *bias /* = NULL */,
                        double eps /* = 1e-5 */);
/* Each channel by the running statistics. While training it is by those of the batch, and the
 * running ones, unless NULL, are moved towards them in place. */
cv_status cv_batch_norm(cv_array **result, const cv_array *input,
                        const cv_array *running_mean /* = NULL */,
                        const cv_array *running_var /* = NULL */,
                        const cv_array *weight /* = NULL */, const cv_array *bias /* = NULL */,
                        bool training, double momentum /* = 0.1 */, double eps /* = 1e-5 */);

/* ---- Losses ---- */

typedef enum cv_reduction {
    CV_REDUCTION_MEAN = 0,
    CV_REDUCTION_SUM = 1,
    CV_REDUCTION_NONE = 2
} cv_reduction;

/* Of logits whose classes are on the second axis, or the only one. `target` holds labels, or
 * probabilities of the logits' shape, and `weight` one number for each class. @waits */
cv_status cv_cross_entropy(cv_array **result, const cv_array *input, const cv_array *target,
                           const cv_array *weight /* = NULL */, int64_t ignore_index /* = -100 */,
                           cv_reduction reduction, double label_smoothing /* = 0 */,
                           int32_t origin);
/* Of the squared differences. The two have one shape, or the target is a scalar. */
cv_status cv_mse_loss(cv_array **result, const cv_array *input, const cv_array *target,
                      cv_reduction reduction);

/* ---- Convolution ---- */

/* A copy of x, which is (batch, channels, ...), with the channels side by side in memory, as a
 * GPU's tensor cores want them. Convolutions, pooling, cv_batch_norm(), casts, activations and
 * element-wise operations then give results in that layout too. */
cv_status cv_channels_last(cv_array **result, const cv_array *x);

/* As cv_conv2d(), along one axis and along three. */
cv_status cv_conv1d(cv_array **result, const cv_array *x, const cv_array *weight,
                    const cv_array *bias /* = NULL */, const int64_t *stride /* = {1} */,
                    int64_t stride_count, const int64_t *padding /* = {0} */, int64_t padding_count,
                    const int64_t *dilation /* = {1} */, int64_t dilation_count,
                    int64_t groups /* = 1 */);
cv_status cv_conv3d(cv_array **result, const cv_array *x, const cv_array *weight,
                    const cv_array *bias /* = NULL */, const int64_t *stride /* = {1} */,
                    int64_t stride_count, const int64_t *padding /* = {0} */, int64_t padding_count,
                    const int64_t *dilation /* = {1} */, int64_t dilation_count,
                    int64_t groups /* = 1 */);

/* The transposes of those. `weight` is (channels, outputs / groups, ...). */
cv_status cv_conv_transpose1d(cv_array **result, const cv_array *input, const cv_array *weight,
                              const cv_array *bias /* = NULL */, const int64_t *stride /* = {1} */,
                              int64_t stride_count, const int64_t *padding /* = {0} */,
                              int64_t padding_count, const int64_t *output_padding /* = {0} */,
                              int64_t output_padding_count, int64_t groups /* = 1 */,
                              const int64_t *dilation /* = {1} */, int64_t dilation_count);
cv_status cv_conv_transpose2d(cv_array **result, const cv_array *input, const cv_array *weight,
                              const cv_array *bias /* = NULL */, const int64_t *stride /* = {1} */,
                              int64_t stride_count, const int64_t *padding /* = {0} */,
                              int64_t padding_count, const int64_t *output_padding /* = {0} */,
                              int64_t output_padding_count, int64_t groups /* = 1 */,
                              const int64_t *dilation /* = {1} */, int64_t dilation_count);
cv_status cv_conv_transpose3d(cv_array **result, const cv_array *input, const cv_array *weight,
                              const cv_array *bias /* = NULL */, const int64_t *stride /* = {1} */,
                              int64_t stride_count, const int64_t *padding /* = {0} */,
                              int64_t padding_count, const int64_t *output_padding /* = {0} */,
                              int64_t output_padding_count, int64_t groups /* = 1 */,
                              const int64_t *dilation /* = {1} */, int64_t dilation_count);

/* ---- Pooling. With no `stride` it is the size of the window. ---- */

/* The largest of each window. */
cv_status cv_max_pool1d(cv_array **result, const cv_array *input, const int64_t *kernel_size,
                        int64_t kernel_count, const int64_t *stride /* = {} */,
                        int64_t stride_count, const int64_t *padding /* = {0} */,
                        int64_t padding_count, const int64_t *dilation /* = {1} */,
                        int64_t dilation_count, bool ceil_mode);
cv_status cv_max_pool2d(cv_array **result, const cv_array *input, const int64_t *kernel_size,
                        int64_t kernel_count, const int64_t *stride /* = {} */,
                        int64_t stride_count, const int64_t *padding /* = {0} */,
                        int64_t padding_count, const int64_t *dilation /* = {1} */,
                        int64_t dilation_count, bool ceil_mode);
cv_status cv_max_pool3d(cv_array **result, const cv_array *input, const int64_t *kernel_size,
                        int64_t kernel_count, const int64_t *stride /* = {} */,
                        int64_t stride_count, const int64_t *padding /* = {0} */,
                        int64_t padding_count, const int64_t *dilation /* = {1} */,
                        int64_t dilation_count, bool ceil_mode);
/* The mean of each window. */
cv_status cv_avg_pool1d(cv_array **result, const cv_array *input, const int64_t *kernel_size,
                        int64_t kernel_count, const int64_t *stride /* = {} */,
                        int64_t stride_count, const int64_t *padding /* = {0} */,
                        int64_t padding_count, bool ceil_mode, bool count_include_pad /* = true */);
cv_status cv_avg_pool2d(cv_array **result, const cv_array *input, const int64_t *kernel_size,
                        int64_t kernel_count, const int64_t *stride /* = {} */,
                        int64_t stride_count, const int64_t *padding /* = {0} */,
                        int64_t padding_count, bool ceil_mode, bool count_include_pad /* = true */);
cv_status cv_avg_pool3d(cv_array **result, const cv_array *input, const int64_t *kernel_size,
                        int64_t kernel_count, const int64_t *stride /* = {} */,
                        int64_t stride_count, const int64_t *padding /* = {0} */,
                        int64_t padding_count, bool ceil_mode, bool count_include_pad /* = true */);
/* The same over windows that give a result of that size. */
cv_status cv_adaptive_max_pool1d(cv_array **result, const cv_array *input,
                                 const int64_t *output_size, int64_t count);
cv_status cv_adaptive_max_pool2d(cv_array **result, const cv_array *input,
                                 const int64_t *output_size, int64_t count);
cv_status cv_adaptive_max_pool3d(cv_array **result, const cv_array *input,
                                 const int64_t *output_size, int64_t count);
cv_status cv_adaptive_avg_pool1d(cv_array **result, const cv_array *input,
                                 const int64_t *output_size, int64_t count);
cv_status cv_adaptive_avg_pool2d(cv_array **result, const cv_array *input,
                                 const int64_t *output_size, int64_t count);
cv_status cv_adaptive_avg_pool3d(cv_array **result, const cv_array *input,
                                 const int64_t *output_size, int64_t count);

/* ---- Resampling ---- */

/* The three linear modes are one, for any number of axes, and so is bicubic. */
typedef enum cv_resampling {
    CV_RESAMPLING_NEAREST = 0,
    CV_RESAMPLING_NEAREST_EXACT = 1,
    CV_RESAMPLING_LINEAR = 2,
    CV_RESAMPLING_BILINEAR = 3,
    CV_RESAMPLING_TRILINEAR = 4,
    CV_RESAMPLING_BICUBIC = 5,
    CV_RESAMPLING_AREA = 6
} cv_resampling;

/* What lies outside a picture. */
typedef enum cv_outside {
    CV_OUTSIDE_ZEROS = 0,
    CV_OUTSIDE_BORDER = 1,
    CV_OUTSIDE_REFLECTION = 2
} cv_outside;

/* Resizes the axes after the channels, to `size` or by `scale_factor`. `antialias` widens a linear
 * or cubic filter where it shrinks, as picture editors do. */
cv_status cv_interpolate(cv_array **result, const cv_array *input, const int64_t *size /* = {} */,
                         int64_t size_count, const double *scale_factor /* = {} */,
                         int64_t scale_count, cv_resampling mode, bool align_corners,
                         bool antialias);
/* Samples at the points of `grid`, which is (batch, ..., 2) for pictures or (batch, ..., 3) for
 * volumes, with x first and from -1 to 1. The mode is nearest, linear or bicubic. */
cv_status cv_grid_sample(cv_array **result, const cv_array *input, const cv_array *grid,
                         cv_resampling mode /* = CV_RESAMPLING_BILINEAR */, cv_outside padding_mode,
                         bool align_corners);

#ifdef __cplusplus
}
#endif

#endif
