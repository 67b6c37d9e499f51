#include "ops/index/subscripts.h"

static int subscript_axes(const cv_subscript *subscript) {
    if (subscript->kind == CV_SUBSCRIPT_ARRAY)
        return index_array_axes(subscript->array);
    return subscript->kind != CV_SUBSCRIPT_NEW_AXIS && subscript->kind != CV_SUBSCRIPT_ELLIPSIS;
}

static bool subscript_check(const cv_subscript *subscript) {
    switch (subscript->kind) {
    case CV_SUBSCRIPT_ALL:
    case CV_SUBSCRIPT_POSITION:
    case CV_SUBSCRIPT_NEW_AXIS:
    case CV_SUBSCRIPT_ELLIPSIS: return true;
    case CV_SUBSCRIPT_RANGE:
    case CV_SUBSCRIPT_SLICE:
        return subscript->step != 0 || fail(CV_INVALID_ARGUMENT, "the step is 0");
    case CV_SUBSCRIPT_ARRAY:
        return require(subscript->array, "an index array") &&
               (!dtype_is_inexact(subscript->array->dtype) ||
                fail(CV_TYPE_ERROR, "an index array must have an integer type or bool, not %s",
                     dtype_name(subscript->array->dtype)));
    }
    return fail(CV_INVALID_ARGUMENT, "%d is not a kind of subscript", (int)subscript->kind);
}

/* `spare` is the number of axes that the subscripts leave for an ellipsis. */
static bool subscripts_check(int *spare, const cv_subscript *subscripts, int64_t count, int ndim) {
    if (!list_check(subscripts, count, MAX_SUBSCRIPTS, "subscripts"))
        return false;
    int used = 0, ellipses = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!subscript_check(&subscripts[i]))
            return false;
        used += subscript_axes(&subscripts[i]);
        ellipses += subscripts[i].kind == CV_SUBSCRIPT_ELLIPSIS;
    }
    *spare = ndim - used;
    if (ellipses > 1)
        return fail(CV_INDEX_ERROR, "there is more than one ellipsis");
    return used <= ndim ||
           fail(CV_INDEX_ERROR, "the subscripts take %d axes, but x has %d", used, ndim);
}

typedef struct run {
    int64_t start, length;
} run;

/* From `first` to `last`, which are positions or just outside the axis. */
static run run_between(int64_t first, int64_t last, int64_t step) {
    bool empty = step > 0 ? first > last : first < last;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): subscript_check() refuses a step of 0 */
    return (run){first, empty ? 0 : (last - first) / step + 1};
}

static bool range_resolve(run *entries, const cv_subscript *range, int64_t extent, int32_t origin) {
    int64_t first = range->start < 0 ? range->start + extent : range->start - origin;
    int64_t last = range->stop < 0 ? range->stop + extent : range->stop - origin;
    *entries = (run){0, 0};
    if (range->step > 0 ? first > last : first < last)
        return true;
    if (!position_check(&first, range->start, extent, origin) ||
        !position_check(&last, range->stop, extent, origin))
        return false;
    *entries = run_between(first, last, range->step);
    return true;
}

static run slice_resolve(const cv_subscript *slice, int64_t extent) {
    int64_t ends[] = {slice->start, slice->stop}, back = slice->step < 0;
    for (int i = 0; i < 2; i++)
        ends[i] = ends[i] < 0 ? max64(ends[i] + extent, -back) : min64(ends[i], extent - back);
    return run_between(ends[0], ends[1] + (back ? 1 : -1), slice->step);
}

static bool view_add_run(cv_array *view, const cv_array *x, int axis, run entries, int64_t step) {
    view->offset += entries.length > 0 ? entries.start * x->strides[axis] : 0;
    return view_add_axis(view, entries.length, x->strides[axis] * (entries.length > 1 ? step : 1),
                         x->names[axis]);
}

static bool selection_add_array(subscripted *chosen, const cv_array *x, int axis,
                                const cv_array *array) {
    int count = index_array_axes(array), first = chosen->view->ndim;
    const int64_t *extents = x->shape + axis;
    /* An extent of 0 fits any axis, and selects none of it. */
    for (int d = 0; x && array_is_mask(array) && d < count; d++) {
        if (array->shape[d] == 0)
            x = array_narrow(x, axis + d, 0, 0);
        else if (array->shape[d] != x->shape[axis + d])
            return fail(CV_INDEX_ERROR, "a mask of shape %s does not match axes of shape %s",
                        shape_text(array->shape, count).text, shape_text(extents, count).text);
    }
    if (!x)
        return false;
    array = array_source(array, array->dtype, x->device);
    if (!array || !view_copy_axes(chosen->view, x, axis, axis + count))
        return false;
    chosen->arrays[chosen->count++] = (index_array){array, first};
    chosen->axes |= all_axes(first + count) & ~all_axes(first);
    return true;
}

/* Applies one subscript to x's axes from `axis` up to `end`. */
static bool selection_add(subscripted *chosen, const cv_array *x, int axis, int end,
                          const cv_subscript *subscript) {
    run entries;
    switch (subscript->kind) {
    case CV_SUBSCRIPT_POSITION:
        if (!position_check(&entries.start, subscript->start, x->shape[axis], chosen->origin))
            return false;
        chosen->view->offset += entries.start * x->strides[axis];
        return true;
    case CV_SUBSCRIPT_RANGE:
        return range_resolve(&entries, subscript, x->shape[axis], chosen->origin) &&
               view_add_run(chosen->view, x, axis, entries, subscript->step);
    case CV_SUBSCRIPT_SLICE:
        entries = slice_resolve(subscript, x->shape[axis]);
        return view_add_run(chosen->view, x, axis, entries, subscript->step);
    case CV_SUBSCRIPT_ARRAY: return selection_add_array(chosen, x, axis, subscript->array);
    case CV_SUBSCRIPT_NEW_AXIS: return view_add_axis(chosen->view, 1, 0, 0);
    default: return view_copy_axes(chosen->view, x, axis, end);
    }
}

bool selection_resolve(subscripted *chosen, const cv_array *x, const cv_subscript *subscripts,
                       int64_t count, int32_t origin) {
    int spare = 0, axis = 0;
    if (!x || !origin_check(origin) || !subscripts_check(&spare, subscripts, count, x->ndim) ||
        !(chosen->view = view_without_axes(x)))
        return false;
    chosen->count = 0;
    chosen->axes = 0;
    chosen->origin = origin;
    for (const cv_subscript *each = subscripts; count-- > 0; each++) {
        int end = axis + (each->kind == CV_SUBSCRIPT_ELLIPSIS ? spare : subscript_axes(each));
        if (!selection_add(chosen, x, axis, end, each))
            return false;
        axis = end;
    }
    return view_copy_axes(chosen->view, x, axis, x->ndim);
}
