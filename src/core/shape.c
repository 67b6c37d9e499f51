#include "core/shape.h"

#include <stdio.h>

shape_words shape_text(const int64_t *shape, int64_t ndim) {
    shape_words words = {"("};
    size_t used = 1;
    for (int d = 0; d < ndim && d < CV_MAX_DIMS; d++)
        used += (size_t)snprintf(words.text + used, sizeof words.text - used, d ? ", %lld" : "%lld",
                                 (long long)shape[d]);
    words.text[used] = ')';
    return words;
}

bool shape_check(const int64_t *shape, int64_t ndim, cv_dtype dtype) {
    if (ndim < 0 || ndim > CV_MAX_DIMS)
        return fail(CV_SHAPE_ERROR, "an array has 0 to %d axes, not %lld", CV_MAX_DIMS,
                    (long long)ndim);
    if (!dtype_check(dtype) || (ndim > 0 && !require(shape, "shape")))
        return false;
    /* Empty axes count as 1, so that the strides cannot overflow either. */
    int64_t bytes = dtype_size(dtype);
    for (int d = 0; d < ndim; d++) {
        if (shape[d] < 0)
            return fail(CV_SHAPE_ERROR, "shape %s has a negative extent",
                        shape_text(shape, ndim).text);
        if (!multiply_checked(&bytes, bytes, max64(shape[d], 1)))
            return fail(CV_SHAPE_ERROR,
                        "shape %s of %s is too large: its size overflows 2^63 bytes",
                        shape_text(shape, ndim).text, dtype_name(dtype));
    }
    return true;
}

bool order_check(cv_order order) {
    return order == CV_ROW_MAJOR || order == CV_COLUMN_MAJOR ||
           fail(CV_INVALID_ARGUMENT, "%d is not an order", (int)order);
}

void shape_strides(int64_t *strides, const int64_t *shape, int ndim, cv_order order) {
    int64_t stride = 1;
    for (int i = 0; i < ndim; i++) {
        const int d = order == CV_ROW_MAJOR ? ndim - 1 - i : i;
        strides[d] = stride;
        stride *= max64(shape[d], 1);
    }
}
