/* Views, and copies that rearrange elements. */
#ifndef CUDAVEC_SHAPE_H
#define CUDAVEC_SHAPE_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Views, which share their input's storage and keep it alive. @view ---- */

/* A view where the strides allow, else a copy. Elements are read and placed in `order`. One extent
 * may be -1, to be inferred. */
cv_status cv_reshape(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim,
                     cv_order order);
/* The same in row-major order, but an error where it would be a copy. */
cv_status cv_view(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim);
/* Merges the axes `first` to `last`, as cv_reshape() would. */
cv_status cv_flatten(cv_array **result, const cv_array *x, int64_t first /* axis = 0 */,
                     int64_t last /* axis = -1 */);
/* Splits one axis; one of `sizes` may be -1. */
cv_status cv_unflatten(cv_array **result, const cv_array *x, int64_t axis, const int64_t *sizes,
                       int64_t count);
/* Broadcasts to `shape`, where -1 keeps an extent. */
cv_status cv_expand(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim);
/* Axis i of the result is axis `axes[i]` of x. */
cv_status cv_permute(cv_array **result, const cv_array *x, const int64_t *axes /* required */,
                     int64_t count);
/* Exchanges two axes. */
cv_status cv_transpose(cv_array **result, const cv_array *x, int64_t axis1, int64_t axis2);
/* Moves one axis, and keeps the order of the others. */
cv_status cv_movedim(cv_array **result, const cv_array *x, int64_t from /* axis */,
                     int64_t to /* axis */);
/* The last two axes exchanged. For a complex x it is conjugated too, and so no view. */
cv_status cv_adjoint(cv_array **result, const cv_array *x);
/* Drops those of the listed axes (or CV_ALL_AXES) that have extent 1. */
cv_status cv_squeeze(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count);
/* Inserts an axis of extent 1. */
cv_status cv_unsqueeze(cv_array **result, const cv_array *x, int64_t axis /* of result */);
/* `length` entries along an axis, from `start`. */
cv_status cv_narrow(cv_array **result, const cv_array *x, int64_t axis, int64_t start,
                    int64_t length, int32_t origin);
/* One entry along an axis, which is dropped. */
cv_status cv_select(cv_array **result, const cv_array *x, int64_t axis, int64_t position,
                    int32_t origin);
/* Drops both axes and appends their diagonal, `offset` above the main one. */
cv_status cv_diagonal(cv_array **result, const cv_array *x, int64_t offset /* = 0 */,
                      int64_t axis1 /* = 0 */, int64_t axis2 /* = 1 */);
/* Any `ndim` strides, from `offset` elements into x's storage, which the view must not leave. */
cv_status cv_as_strided(cv_array **result, const cv_array *x, const int64_t *shape, int64_t ndim,
                        const int64_t *strides, int64_t offset);
/* `count` pieces along an axis, of `sizes` that add up to its extent. */
cv_status cv_split(cv_array **results, const cv_array *x, const int64_t *sizes, int64_t count,
                   int64_t axis /* = 0 */);

/* ---- Resizing ---- */

/* Makes this handle a row-major view of `shape`, from its first element on. Where its storage is
 * too small it moves to a larger copy, whose new elements are uninitialised, and other views keep
 * the old. No other thread may use the handle meanwhile. @operation */
cv_status cv_resize(cv_array *x, const int64_t *shape, int64_t ndim);

/* ---- New values ---- */

/* Joins arrays along an axis that they have, and along a new one. */
cv_status cv_cat(cv_array **result, const cv_array *const *arrays, int64_t count,
                 int64_t axis /* = 0 */);
cv_status cv_stack(cv_array **result, const cv_array *const *arrays, int64_t count,
                   int64_t axis /* of result = 0 */);
/* Reverses the listed axes, or CV_ALL_AXES. A range with step -1 gives the same as a view. */
cv_status cv_flip(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count);
/* One shift for each axis. With CV_ALL_AXES, one shift of the flattened array. */
cv_status cv_roll(cv_array **result, const cv_array *x, const int64_t *shifts, int64_t shift_count,
                  const int64_t *axes, int64_t count);

/* Second differences over the listed axes, or CV_ALL_AXES. With Di half of (next - previous) along
 * the i-th of them, wrapping around, a new first axis holds Dj Di x for the pairs (0, 0), (0, 1),
 * ..., (1, 1), ... Integers give float64. */
cv_status cv_cyclic_hessian(cv_array **result, const cv_array *x, const int64_t *axes,
                            int64_t count);

typedef enum cv_pad_mode {
    CV_PAD_CONSTANT = 0,
    CV_PAD_EDGE = 1,
    CV_PAD_REFLECT = 2, /* about the edge element, which is not repeated */
    CV_PAD_WRAP = 3
} cv_pad_mode;

/* `widths` holds pairs (before, after), the last axis first, as in PyTorch. A negative width crops.
 * `value` is the scalar for CV_PAD_CONSTANT, and NULL means 0. */
cv_status cv_pad(cv_array **result, const cv_array *x, const int64_t *widths, int64_t count,
                 cv_pad_mode mode, const cv_array *value /* = NULL */);
/* Tiles x `repeats[i]` times along axis i. The shorter of the two lists gains leading ones. */
cv_status cv_repeat(cv_array **result, const cv_array *x, const int64_t *repeats, int64_t count);
/* Repeats each entry along an axis. `repeats` is one integer, or a vector with one for each.
 * @waits */
cv_status cv_repeat_interleave(cv_array **result, const cv_array *x, const cv_array *repeats,
                               int64_t axis);
/* Zeros above, or below, the diagonal `offset` of the last two axes. @in_place */
cv_status cv_tril(cv_array **result, const cv_array *x, int64_t offset /* = 0 */);
cv_status cv_triu(cv_array **result, const cv_array *x, int64_t offset /* = 0 */);
/* Zeros, but for x's last axis on the diagonal that cv_diagonal() would take from the result. */
cv_status cv_diag_embed(cv_array **result, const cv_array *x, int64_t offset /* = 0 */,
                        int64_t axis1 /* of result = -2 */, int64_t axis2 /* of result = -1 */);
/* A matrix with the flattened x on its diagonal `offset`. */
cv_status cv_diagflat(cv_array **result, const cv_array *x, int64_t offset /* = 0 */);

/* Writes a scalar along the main diagonal of x. With `wrap`, a tall matrix starts it again after
 * each gap of one row. @operation */
cv_status cv_fill_diagonal(cv_array *x, const cv_array *value, bool wrap);

#ifdef __cplusplus
}
#endif

#endif
