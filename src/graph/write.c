/* Writing into arrays that exist. */
#include "graph/readers.h"

#include <string.h>

/* The task's shape is the target's, to which the value broadcasts. */
static bool write_lower(task *work, const cv_array *target, const cv_array *value) {
    if (!array_same_shape(value, target))
        value = array_expand(value, target->shape, target->ndim);
    return value && task_lower(work, &value, &target, 1);
}

bool array_fill(const cv_array *target, const cv_array *value) {
    task work;
    return write_lower(&work, target, value) && task_run(&work, target->device);
}

static bool destination_check(const cv_array *destination) {
    if (!require(destination, "destination"))
        return false;
    if (!destination->storage)
        return fail(CV_INVALID_ARGUMENT, "the destination is a host scalar");
    if (destination->storage->read_only)
        return fail(CV_INVALID_ARGUMENT, "the destination is read-only");
    if (array_repeats(destination))
        return fail(CV_INVALID_ARGUMENT,
                    "the destination repeats elements, as a broadcast view does: its shape is %s "
                    "and its strides are %s",
                    shape_text(destination->shape, destination->ndim).text,
                    shape_text(destination->strides, destination->ndim).text);
    return true;
}

/* Checks shapes and names. A source may have more axes, if those at the front have extent 1. */
static const cv_array *source_fit(const cv_array *value, const cv_array *destination) {
    int extra = 0;
    while (value->ndim - extra > destination->ndim && value->shape[extra] == 1)
        extra++;
    if (extra > 0) {
        cv_array *view = array_view(value);
        if (!view)
            return NULL;
        view->ndim -= extra;
        for (int d = 0; d < value->ndim; d++) {
            view->shape[d] = d < view->ndim ? value->shape[d + extra] : 0;
            view->strides[d] = d < view->ndim ? value->strides[d + extra] : 0;
            view->names[d] = d < view->ndim ? value->names[d + extra] : 0;
        }
        value = view;
    }
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS];
    int ndim = destination->ndim;
    memcpy(shape, destination->shape, (size_t)ndim * sizeof *shape);
    memcpy(names, destination->names, sizeof names);
    return array_broadcasts_to(value, shape, ndim) && shape_broadcast(shape, names, &ndim, value)
               ? value
               : NULL;
}

/* Whether the write may leave the old block to its readers, and take a new one. */
static bool can_replace(const cv_array *destination) {
    const storage *store = destination->storage;
    return !storage_is_borrowed(store) && !store->pinned &&
           array_size(destination) * dtype_size(destination->dtype) == store->bytes;
}

/* The destination's layout over a new block. */
static const cv_array *replacement(const cv_array *destination) {
    const storage *store = destination->storage;
    const cv_array *block = array_new(&store->bytes, 1, CV_UINT8, CV_ROW_MAJOR, store->device);
    return block ? array_transplant(destination, block->storage) : NULL;
}

static bool write_replacing(const cv_array *destination, const cv_array *value) {
    const cv_array *target = replacement(destination);
    return target && array_fill(target, value) &&
           readers_exchange(destination->storage, target->storage);
}

static bool write_in_place(const cv_array *destination, const cv_array *value) {
    device *where = destination->device;
    task work;
    if (!write_lower(&work, destination, value))
        return false;
    if (!task_has_hazard(&work))
        return task_run(&work, where);
    const bool replaces = can_replace(destination);
    const cv_array *staged = replaces ? replacement(destination)
                                      : array_new(destination->shape, destination->ndim,
                                                  destination->dtype, CV_ROW_MAJOR, where);
    if (!staged)
        return false;
    operand_describe(&work.outputs[0], staged, work.ndim);
    return task_run(&work, where) &&
           (replaces ? readers_exchange(destination->storage, staged->storage)
                     : array_fill(destination, staged));
}

static bool copies_across(const cv_array *destination, const cv_array *value) {
    return value->storage && value->device != destination->device &&
           value->dtype == destination->dtype && array_size(value) == array_size(destination) &&
           array_is_contiguous(value, CV_ROW_MAJOR) &&
           array_is_contiguous(destination, CV_ROW_MAJOR);
}

bool array_assign(const cv_array *destination, const cv_array *value, const cv_array *moved) {
    if (!destination_check(destination) || !require(value, "source") ||
        !(value = source_fit(value, destination)))
        return false;
    device *where = destination->device;
    if (copies_across(destination, value))
        return array_stored(value) && array_make_writable(destination) &&
               device_copy(where, array_data(destination), value->device, array_data(value),
                           array_size(value) * dtype_size(value->dtype));
    value = array_operand(array_is_weak(value) ? value : array_moved(value, where),
                          destination->dtype, where);
    if (!value || array_size(destination) == 0)
        return value != NULL;

    storage *store = destination->storage;
    const uint64_t write = serial_next();
    readers_spend(value, moved, write);
    if (can_replace(destination) &&
        (store->pending || readers_need(destination, write) >= store->bytes))
        return write_replacing(destination, value);
    return storage_evaluate(store) && readers_detach(destination, write) &&
           write_in_place(destination, value);
}

bool array_make_writable(const cv_array *x) {
    return x && storage_evaluate(x->storage) && readers_detach(x, serial_next());
}

static bool scatter_lower(task *work, const cv_array *span, const cv_array *offsets,
                          const cv_array *value) {
    if (!offsets || !value || !task_lower(work, (const cv_array *[]){offsets, value}, NULL, 2))
        return false;
    const uint8_t offset = work->results[0];
    work->results[0] = work->results[1];
    work->results[1] = offset;
    work->outputs[0] =
        (operand){.data = array_data(span), .reach = span->shape[0], .dtype = span->dtype};
    work->outputs[1].dtype = offsets->dtype;
    return true;
}

bool array_scatter(const cv_array *destination, const cv_array *offsets, const cv_array *value,
                   bool accumulate) {
    if (!destination_check(destination) || !offsets || !require(value, "source") ||
        !(value = source_fit(value, offsets)))
        return false;
    device *where = destination->device;
    value = array_operand(array_is_weak(value) ? value : array_moved(value, where),
                          destination->dtype, where);
    offsets = array_operand(offsets, offsets->dtype, where);
    const cv_array *span = array_span(array_stored(destination));
    if (!value || !offsets || !span)
        return false;
    if (array_size(offsets) == 0 || array_size(destination) == 0)
        return true;

    const uint64_t write = serial_next();
    readers_spend(offsets, NULL, write);
    readers_spend(value, NULL, write);
    task work;
    if (!readers_detach(destination, write) || !scatter_lower(&work, span, offsets, value))
        return false;
    if (task_has_hazard(&work) &&
        !scatter_lower(&work, span, array_stored(array_clone(offsets, CV_ROW_MAJOR)),
                       array_stored(array_clone(value, CV_ROW_MAJOR))))
        return false;
    work.mode = accumulate ? WRITE_SCATTER_ADD : WRITE_SCATTER;
    return task_run(&work, where);
}
