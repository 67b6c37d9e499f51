/* The layers that a GPU has kernels for. */
#ifndef CORE_LAYERS_H
#define CORE_LAYERS_H

#include "core/dtype.h"

enum { CONVOLUTION_DIMS = 5 };
typedef enum convolution_part {
    PART_INPUT,
    PART_WEIGHT,
    PART_OUTPUT,
    CONVOLUTION_PARTS
} convolution_part;

/* The output of a convolution layer, or from its gradient that of the input or of the weight. */
typedef struct convolution_layer {
    cv_dtype dtype;
    convolution_part written; /* the other two are read */
    int rank;                 /* 2 or 3 */
    bool channels_last, tf32;
    /* (batch, channels, ...), and (outputs, the inputs of a group, ...). All are packed: row-major,
     * or with the second axis moved last. */
    int64_t shapes[CONVOLUTION_PARTS][CONVOLUTION_DIMS];
    int64_t padding[3], stride[3], dilation[3];
    void *data[CONVOLUTION_PARTS];
} convolution_layer;

enum { ATTENTION_BATCH_DIMS = 3, ATTENTION_DIMS = ATTENTION_BATCH_DIMS + 2, ATTENTION_TILE = 64 };
typedef enum attention_part {
    AT_QUERY,
    AT_KEY,
    AT_VALUE,
    AT_MASK, /* (..., queries, keys); it may be missing */
    AT_OUTPUT,
    AT_OUTPUT_GRADIENT, /* with this the output is read, and the next three are written */
    AT_QUERY_GRADIENT,
    AT_KEY_GRADIENT,
    AT_VALUE_GRADIENT,
    ATTENTION_PARTS
} attention_part;

/* Attention in a 16-bit float, or its gradients. All but the mask have rows of `width` neighbours.
 */
typedef struct attention_layer {
    cv_dtype dtype, mask_dtype; /* the latter is bool, or the same */
    bool causal;
    double scale;
    int64_t batch[ATTENTION_BATCH_DIMS], queries, keys, width;
    struct {
        void *data;
        int64_t strides[ATTENTION_DIMS];
    } parts[ATTENTION_PARTS];
    /* For the gradients: a logarithm of each row's sum of exponentials, in a float32
     * for each of the batch's queries, rounded up to whole tiles. The output alone can do without.
     */
    float *logarithms;
} attention_layer;

static inline int64_t attention_rows(const attention_layer *work, attention_part part) {
    const bool of_keys = part == AT_KEY || part == AT_VALUE || part >= AT_KEY_GRADIENT;
    return of_keys ? work->keys : work->queries;
}

static inline int64_t attention_logarithm_count(const attention_layer *work) {
    return work->batch[0] * work->batch[1] * work->batch[2] *
           divide_up(work->queries, ATTENTION_TILE) * ATTENTION_TILE;
}

#endif
