/* What the layers share. */
#ifndef OPS_LAYERS_H
#define OPS_LAYERS_H

#include "ops/formula.h"

enum { BATCH, CHANNEL, SPACE, MOST_RANK = 3 };

/* How a window moves over the last `rank` axes. */
typedef struct sliding {
    int rank;
    int64_t taps[MOST_RANK], stride[MOST_RANK], dilation[MOST_RANK];
    int64_t before[MOST_RANK], after[MOST_RANK]; /* the padding; a negative width crops */
    int64_t places[MOST_RANK];
    int later; /* 1 if the channels come after those axes */
} sliding;

/* A caller's list, with an entry for each axis or one for all. None gives `least`. */
bool each_axis_read(int64_t *each, int rank, const int64_t *list, int64_t count, int64_t least,
                    const char *name);
/* Sets `places` for x, and fails if the window does not fit. */
bool sliding_measure(sliding *how, const cv_array *x);
/* x with the padding. A NULL fill is 0. */
cv_array *sliding_padded(const sliding *how, const cv_array *x, const cv_array *fill);
/* A view of a padded x as (..., the taps' axes, the places' axes). */
cv_array *sliding_windows(const sliding *how, const cv_array *padded);

/* A caller's real array, without names and in a float type. */
cv_array *layer_argument(const cv_array *x, const char *name);
/* The same, if it has that many axes after the channels, with a batch axis or without. */
cv_array *picture_argument(const cv_array *x, int rank);
/* NULL for NULL, and otherwise a caller's array of that shape, in like's type and on its device. */
cv_array *parameter_argument(const cv_array *x, const char *name, const int64_t *shape, int ndim,
                             const cv_array *like);
/* A vector as a view that runs along one of `ndim` axes. It passes NULL on. */
cv_array *along_axis(const cv_array *vector, int axis, int ndim);

/* One part from the other two, in either layout. Of the one that is written only the shape, the
 * type and the device count. NULL, and no failure, if the device has no kernel or a tape follows.
 */
cv_array *convolution_by_kernel(const sliding *how, const cv_array *const *parts,
                                convolution_part written);

/* `of` goes up to AT_MASK, and its query has the whole batch. Gives whether the device has a
 * kernel. */
bool attention_describe(attention_layer *work, const cv_array *const *of, double scale,
                        bool causal);
/* `logarithms` may be NULL. The step of the second has those two as its outputs. */
bool attention_by_kernel(const cv_array **output, const cv_array **logarithms, attention_layer work,
                         const cv_array *const *of);
void attention_gradients_by_kernel(const backward *step, attention_layer work);

cv_array *array_dropout(const cv_array *x, double p);
cv_array *adaptive_pool(const cv_array *x, const int64_t *sizes, int rank, operation op);

#endif
