/* Getting values into memory: on their own device, on another, or on the host. */
#include "graph/evaluation.h"
#include "graph/shadow.h"
#include "graph/watch.h"

#include <string.h>

static bool any_is_written_elsewhere(storage *const *stores, int64_t count) {
    for (int64_t i = 0; lock_has_paused_calls() && i < count; i++)
        if (usage_is_written_elsewhere(&stores[i]->usage))
            return true;
    return false;
}

bool arrays_evaluate(const cv_array *const *arrays, int64_t count) {
    storage *few[8];
    storage **stores =
        count <= (int64_t)COUNT_OF(few) ? few : call_scratch(count, sizeof(storage *));
    int64_t backed = 0;
    for (int64_t i = 0; stores && i < count; i++) {
        const cv_array *x = watched_threads > 0 ? array_shadowed(arrays[i], false) : arrays[i];
        if (!x)
            return false;
        if (x->storage)
            stores[backed++] = x->storage;
    }
    if (!stores || !storages_evaluate(stores, backed))
        return false;
    while (any_is_written_elsewhere(stores, backed))
        usage_wait_to_read();
    for (int64_t i = 0; i < backed; i++)
        usage_mark(&stores[i]->usage);
    return true;
}

cv_array *array_stored(const cv_array *x) {
    return (x = array_backed(x)) && arrays_evaluate(&x, 1) ? (cv_array *)x : NULL;
}

bool arrays_evaluate_alone(const cv_array *const *arrays, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (array_is_pending(arrays[i]))
            arrays[i]->storage->pending->only_looks = true;
    return arrays_evaluate(arrays, count);
}

cv_array *array_packed(const cv_array *x, cv_order order) {
    if (!x || !order_check(order))
        return NULL;
    return array_stored(x->storage && array_is_contiguous(x, order) ? x : array_clone(x, order));
}

static int64_t packed_bytes(const cv_array *x) { return array_size(x) * dtype_size(x->dtype); }

cv_array *array_moved(const cv_array *x, device *where) {
    if (!x || !where || x->device == where)
        return where ? (cv_array *)x : NULL;
    if (x->form != FORM_STORED) {
        cv_array *moved = array_view(x);
        if (moved)
            moved->device = where;
        return moved;
    }
    const cv_array *packed = array_shadowed(array_packed(x, CV_ROW_MAJOR), false);
    cv_array *copy = packed ? array_new(x->shape, x->ndim, x->dtype, CV_ROW_MAJOR, where) : NULL;
    if (!copy ||
        !device_copy(where, array_address(copy), x->device, array_address(packed), packed_bytes(x)))
        return NULL;
    memcpy(copy->names, x->names, sizeof x->names);
    return !watcher_now() || watcher_now()->moved(packed, copy) ? copy : NULL;
}

cv_array *array_upload(const void *data, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                       cv_order order, device *where) {
    /* A recorded function closes over the values, and each run starts from a copy of them. */
    recording *recorded = recording_now() ? recording_switch(NULL) : NULL;
    device *host = device_get(CV_DEVICE_CPU);
    cv_array *x = host ? array_new(shape, ndim, dtype, order, where) : NULL;
    if (x && !device_copy(where, array_address(x), host, data, packed_bytes(x)))
        x = NULL;
    if (!recorded)
        return x;
    recording_switch(recorded);
    return array_clone(x, order);
}

bool array_download(void *data, const cv_array *x, cv_order order) {
    device *host =
        recording_allows("reading a value to the host") ? device_get(CV_DEVICE_CPU) : NULL;
    if (x && x->form != FORM_STORED)
        x = array_moved(x, host);
    x = host ? array_packed(x, order) : NULL;
    return x && device_copy(host, data, x->device, array_data(x), packed_bytes(x));
}

bool array_item(scalar *value, const cv_array *x, cv_dtype dtype) {
    if (!x)
        return false;
    if (array_size(x) != 1)
        return fail(CV_SHAPE_ERROR, "the array must have one element, but its shape is %s",
                    shape_text(x->shape, x->ndim).text);
    scalar own = x->value, element;
    if (x->form != FORM_CONSTANT) {
        if (!array_download(&element, x, CV_ROW_MAJOR))
            return false;
        own = scalar_load(&element, x->dtype);
    }
    *value = scalar_cast(own, x->dtype, dtype);
    return true;
}
