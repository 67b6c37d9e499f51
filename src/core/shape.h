/* Shapes and their strides. */
#ifndef CORE_SHAPE_H
#define CORE_SHAPE_H

#include "core/dtype.h"

/* Checks a caller's shape: the list, its length, its signs, and that its bytes fit in 63 bits. */
bool shape_check(const int64_t *shape, int64_t ndim, cv_dtype dtype);
bool order_check(cv_order order);
void shape_strides(int64_t *strides, const int64_t *shape, int ndim, cv_order order);

static inline int64_t shape_size(const int64_t *shape, int ndim) {
    int64_t size = 1;
    for (int d = 0; d < ndim; d++)
        size *= shape[d];
    return size;
}

/* Without memcmp(), since most lists have one or two entries. */
static inline bool extents_equal(const int64_t *a, const int64_t *b, int count) {
    for (int d = 0; d < count; d++)
        if (a[d] != b[d])
            return false;
    return true;
}

static inline uint32_t axis_bit(int axis) { return UINT32_C(1) << axis; }
static inline uint32_t all_axes(int ndim) { return (uint32_t)((UINT64_C(1) << ndim) - 1); }

/* "(2, 3)", for messages: shape_text(x->shape, x->ndim).text */
typedef struct shape_words {
    char text[CV_MAX_DIMS * 22 + 4];
} shape_words;
shape_words shape_text(const int64_t *shape, int64_t ndim);

#endif
