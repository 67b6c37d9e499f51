/* The internal forms of the operations, for composing others. Like the engine's functions they pass
 * a NULL array on. They trust their axes, which count from 0, and their positions: an export checks
 * its caller's with the functions in the first part. */
#ifndef OPS_OPS_H
#define OPS_OPS_H

#include "graph/shadow.h"
#include "trace/tape.h"

/* ---- A caller's arguments ---- */

/* x, or a host scalar as a 0-d array on the default device. NULL fails with "NAME is NULL". */
cv_array *array_argument(const cv_array *x, const char *name);
/* The same, if x has at least `ndim` axes. */
cv_array *array_with_axes(const cv_array *x, const char *name, int ndim);
/* x if it has memory to write, which a host scalar lacks. */
cv_array *array_destination(const cv_array *x, const char *name);
/* Fails if a recording or a tape would lose sight of what happens to x at its address. */
bool array_may_be_lent(const cv_array *x);
/* A host scalar, or an array on any device, as a value of that type on that device. */
cv_array *array_source(const cv_array *x, cv_dtype dtype, device *where);
/* x if it has exactly 0, 1 or 2 axes, and x if it is a host scalar or 0-d. */
cv_array *array_of_ndim(const cv_array *x, const char *name, int ndim);
cv_array *scalar_argument(const cv_array *x, const char *name);
/* x if it is not complex, and x if it holds integers. */
cv_array *array_real_only(const cv_array *x);
cv_array *array_integer_only(const cv_array *x, const char *name);
/* A pointer and its length, from 0 to `limit`. An empty list may be NULL. */
bool list_check(const void *list, int64_t count, int64_t limit, const char *name);
bool arrays_check(const cv_array *const *arrays, int64_t count, const char *name);
/* Fails if arithmetic on the strides of a checked shape could overflow. */
bool strides_check(const int64_t *shape, const int64_t *strides, int ndim, cv_dtype dtype);
/* Replaces CV_DTYPE_AUTO, and checks any other value. */
bool dtype_choose(cv_dtype *dtype, cv_dtype automatic);
bool dtype_inexact_check(cv_dtype dtype);
bool origin_check(int32_t origin);
/* Fails past CV_MAX_DIMS. */
bool ndim_check(int64_t ndim);
/* One of `ndim` axes, which may count from the end. */
bool axis_check(int *result, int64_t axis, int ndim);
/* Distinct axes, or all for a count of CV_ALL_AXES, as a bit set. */
bool axes_check(uint32_t *set, const int64_t *axes, int64_t count, int ndim);
/* A position counted from `origin` or from the end, as one from 0. */
bool position_check(int64_t *result, int64_t position, int64_t extent, int32_t origin);
/* The same for an integer array. The result is pending, and `dtype` is int32 or int64 and holds the
 * extent. It waits for the device. */
cv_array *positions_check(const cv_array *positions, int64_t extent, int32_t origin,
                          cv_dtype dtype);
typedef struct position_range {
    int64_t extent;
    int32_t origin;
    bool from_end;
} position_range;
/* Fails with "NOUN 7 is out of range" where the mask is set, which is nowhere in the range. It may
 * wait for the device, but in a recorded function it passes, and the program fails at its end. */
bool positions_require(const cv_array *positions, const cv_array *outside, position_range range,
                       const char *noun);
/* The same for any other fault in an argument's values. */
bool values_check(const cv_array *faults, const char *complaint);

/* call_return() for two results, and for a caller's list of them. */
cv_status call_return_pair(cv_array **first_result, const cv_array *first, cv_array **second_result,
                           const cv_array *second);
cv_status call_return_list(cv_array **results, const cv_array *const *arrays, int64_t count);

/* ---- Sets of axes, and counting along them ---- */

/* The product of their extents. */
int64_t axes_size(const cv_array *x, uint32_t axes);
/* int32 if it holds `largest`, else int64. */
static inline cv_dtype counter_dtype(int64_t largest) {
    return largest <= INT32_MAX ? CV_INT32 : CV_INT64;
}
/* A counter of x's shape that runs through these axes in row-major order, from `start`. */
cv_array *array_positions(const cv_array *x, uint32_t axes, int64_t start, cv_dtype dtype);
/* A counter of this shape: start + step * (the position along one axis). */
cv_array *axis_counter(const int64_t *shape, int ndim, int axis, int64_t start, int64_t step,
                       cv_dtype dtype, device *where);
/* An int32 or int64 constant. It wraps, as the partial sums of an offset may. */
cv_array *offset_constant(int64_t value, cv_dtype dtype, device *where);
/* offsets + positions * stride, in the type of the offsets. */
cv_array *offsets_add(const cv_array *offsets, const cv_array *positions, int64_t stride);

/* ---- Views. They keep the names of the axes that stay. ---- */

/* To build a view axis by axis: x's first element, then a new last axis, or x's axes from `first`
 * up to `end`. These fail past CV_MAX_DIMS. */
cv_array *view_without_axes(const cv_array *x);
bool view_add_axis(cv_array *view, int64_t extent, int64_t stride, axis_name name);
bool view_copy_axes(cv_array *view, const cv_array *x, int first, int end);

cv_array *array_narrow(const cv_array *x, int axis, int64_t start, int64_t length);
/* `length` entries, `step` apart. */
cv_array *array_slice(const cv_array *x, int axis, int64_t start, int64_t length, int64_t step);
cv_array *array_select(const cv_array *x, int axis, int64_t position);
/* Without these axes, of which it keeps the first entry: a reduction's result, without keepdim. */
cv_array *array_drop_axes(const cv_array *x, uint32_t axes);
/* With a new axis that repeats x `extent` times. It fails past CV_MAX_DIMS. */
cv_array *array_insert_axis(const cv_array *x, int axis, int64_t extent);
cv_array *array_transpose(const cv_array *x, int axis1, int axis2);
cv_array *array_movedim(const cv_array *x, int from, int to);
cv_array *array_reversed_axes(const cv_array *x);
cv_array *array_flip(const cv_array *x, uint32_t axes);
cv_array *array_diagonal(const cv_array *x, int64_t offset, int axis1, int axis2);
/* With these `x->ndim` names, or with none for NULL. */
cv_array *array_named(const cv_array *x, const axis_name *names);
/* Row-major, to a shape of the same size, without names: a view where the strides allow, else a
 * pending copy. */
cv_array *array_reshape(const cv_array *x, const int64_t *shape, int ndim);
cv_array *array_ravel(const cv_array *x);
/* x with a broadcast axis of others[d] before or after each axis d, less all extents of 1. `others`
 * has `ndim` entries, and x gains leading axes to match. */
cv_array *array_interleaved(const cv_array *x, const int64_t *others, int ndim, bool others_first);
/* Whether array_reshape() is a view, and if so its strides. */
bool reshape_strides(int64_t *strides, const cv_array *x, const int64_t *shape, int ndim);

/* ---- Channels last, which a result keeps if it is made between these two ---- */

/* With the second of `ndim` axes last, once it is broadcast to as many. */
cv_array *channels_to_end(const cv_array *x, int ndim);
cv_array *channels_from_end(const cv_array *x);
/* The same, if x has them last; and otherwise these give their first argument. */
static inline const cv_array *channels_enter(const cv_array *x) {
    return x && array_is_channels_last(x) ? channels_to_end(x, x->ndim) : x;
}
static inline const cv_array *channels_leave(const cv_array *result, const cv_array *x) {
    return x && array_is_channels_last(x) ? channels_from_end(result) : result;
}
/* x packed with its channels last: a view if it is so, else a pending copy. */
cv_array *array_channels_last(const cv_array *x);
/* array_apply(), with the channels last if an operand has them so. */
cv_array *array_apply_alike(operation op, const cv_array *const *operands);

/* ---- New values, pending unless they say otherwise ---- */

/* `value`, a host scalar or an array, broadcast and cast. This checks the shape. */
cv_array *array_full(const int64_t *shape, int64_t ndim, const cv_array *value, cv_dtype dtype,
                     cv_order order, device *where);
/* The stream's next numbers, in float32 or float64. */
cv_array *array_uniform(const int64_t *shape, int ndim, cv_dtype dtype, device *where);
cv_array *array_normal(const int64_t *shape, int ndim, cv_dtype dtype, device *where);
cv_array *array_lerp(const cv_array *a, const cv_array *b, const cv_array *weight);
/* As cv_isclose(), with its checks. */
cv_array *array_isclose(const cv_array *a, const cv_array *b, double rtol, double atol,
                        bool equal_nan);
cv_array *array_eye(int64_t rows, int64_t columns, int64_t offset, cv_dtype dtype, device *where);
/* The upper or the lower triangle of the last two axes, from the diagonal `offset`. */
cv_array *array_triangle(const cv_array *x, int64_t offset, bool upper);
/* `shifts` has an entry, of any size or sign, for each of x's axes. */
cv_array *array_roll(const cv_array *x, const int64_t *shifts);
/* So have `before` and `after`; a negative width crops. A NULL `value` is 0. This checks the
 * widths.
 */
cv_array *array_pad(const cv_array *x, const int64_t *before, const int64_t *after,
                    cv_pad_mode mode, const cv_array *value);
/* This checks the shapes, and promotes. */
cv_array *array_cat(const cv_array *const *arrays, int64_t count, int axis);
/* x[..., positions, ...] along `axis`. `positions` are int32 or int64, in range, and have x's
 * number of axes; the result has their shape, and on the other axes they are no longer than x. */
cv_array *array_take_along(const cv_array *x, int axis, const cv_array *positions);
/* The same for a vector of positions, which serves every position of the other axes. */
cv_array *array_take(const cv_array *x, int axis, const cv_array *positions);

/* ---- Reductions, which leave their axes in with extent 1, and products ---- */

/* What sums and products give by default: 64 bits for bool and integers. */
cv_dtype dtype_summed(cv_dtype dtype);
/* Of x cast to `dtype`. Narrow types are added in their class, and rounded once. */
cv_array *array_sum(const cv_array *x, uint32_t axes, cv_dtype dtype);
/* The same, but it overflows only if the result does. */
cv_array *array_guarded_sum(const cv_array *x, uint32_t axes, cv_dtype dtype);
cv_array *array_count_nonzero(const cv_array *x, uint32_t axes);
/* With the same arguments as cv_logsumexp() and cv_norm(). */
cv_array *array_logsumexp(const cv_array *x, uint32_t axes);
cv_array *array_norm(const cv_array *x, uint32_t axes, double p);
/* Of a real float x. */
cv_array *array_softmax(const cv_array *x, int axis, bool logarithm);
/* What log_softmax takes from x, in two parts: the largest value, and a logarithm. */
bool array_log_sum(const cv_array **peak, const cv_array **logarithm, const cv_array *x, int axis);
/* Whether any element is not 0. It waits for the device. */
bool array_any(bool *answer, const cv_array *x);
/* The sum along `axis`, which goes, of a broadcast product that is never stored. */
cv_array *array_sum_of_products(const cv_array *a, const cv_array *b, int axis, cv_dtype dtype);
/* The same, but it overflows only if the result does. */
cv_array *array_dot(const cv_array *a, const cv_array *b, int axis, cv_dtype dtype);
/* As cv_matmul(), with its checks. */
cv_array *array_matmul(const cv_array *a, const cv_array *b);
/* With `due`, which gets the product's own type, one of 16-bit floats stays in float32. */
cv_array *array_unrounded_matmul(cv_dtype *due, const cv_array *a, const cv_array *b);
/* activation(a b + bias) in one kernel, for a matrix b and a vector, all of one type. NULL, and no
 * failure, if the device has none. */
cv_array *array_biased_product(const cv_array *a, const cv_array *b, const cv_array *bias,
                               cv_activation activation);

#endif
