/* Pictures whose channels lie side by side, as tensor cores want them. Every pending array is
 * row-major, so an operation keeps that layout by working with the channels as its last axis. */
#include "ops/layers/layers.h"

cv_array *channels_to_end(const cv_array *x, int ndim) {
    while (x && x->ndim > 0 && x->ndim < ndim)
        x = array_insert_axis(x, 0, 1);
    cv_array *moved = x && x->ndim > 0 ? array_movedim(x, CHANNEL, ndim - 1) : array_view(x);
    if (moved)
        moved->channels_last = false;
    return moved;
}

cv_array *channels_from_end(const cv_array *x) {
    cv_array *moved = x ? array_movedim(array_backed(x), x->ndim - 1, CHANNEL) : NULL;
    if (moved)
        moved->channels_last = true;
    return moved;
}

cv_array *array_channels_last(const cv_array *x) {
    const cv_array *moved = x ? channels_to_end(x, x->ndim) : NULL;
    const bool is_packed = moved && moved->storage && array_is_contiguous(moved, CV_ROW_MAJOR);
    return channels_from_end(is_packed ? moved : array_clone(moved, CV_ROW_MAJOR));
}

cv_array *array_apply_alike(operation op, const cv_array *const *operands) {
    const int arity = operation_rows[op].arity;
    const cv_array *moved[MAX_ARITY] = {NULL};
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS] = {0};
    int ndim = 0, following = 0;
    for (int i = 0; i < arity; i++) {
        if (!operands[i] || !array_require(operands[i], "an operand") ||
            !shape_broadcast(shape, names, &ndim, operands[i]))
            return NULL;
        if (array_is_channels_last(operands[i]))
            following = (int)max64(following, operands[i]->ndim);
    }
    if (following < ndim || following == 0)
        return array_apply(op, operands);
    for (int i = 0; i < arity; i++)
        moved[i] = channels_to_end(operands[i], ndim);
    return channels_from_end(array_apply(op, moved));
}

cv_status cv_channels_last(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    if (!(x = array_with_axes(x, "x", SPACE)))
        return call_end();
    return call_return(result,
                       channels_from_end(array_clone(channels_to_end(x, x->ndim), CV_ROW_MAJOR)));
}
