#include "ops/elementwise/differences.h"

cv_array *array_difference(const cv_array *a, const cv_array *b) {
    cv_dtype dtype;
    device *where;
    if (!operands_agree(&dtype, &where, (const cv_array *[]){a, b}, 2))
        return NULL;
    if (!dtype_is_long_integer(dtype)) {
        dtype = dtype_widened(dtype_inexact(dtype));
        return apply2(OP_sub, array_operand(a, dtype, where), array_operand(b, dtype, where));
    }
    const cv_array *gap = array_cast(formula("maximum(a, b) - minimum(a, b)", a, b), CV_UINT64);
    return formula("where(a < b, -g, g)", a, b, array_widened(gap));
}

cv_array *array_first(const cv_array *x, uint32_t axes) {
    for (int d = 0; x && d < x->ndim; d++)
        x = axes & axis_bit(d) ? array_narrow(x, d, 0, 1) : x;
    return (cv_array *)x;
}

cv_array *array_rebased(const cv_array *x, uint32_t axes) {
    if (!x || !dtype_is_long_integer(x->dtype) || array_size(x) == 0)
        return (cv_array *)x;
    return array_difference(x, array_first(x, axes));
}
