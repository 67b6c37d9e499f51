/* Making and releasing handles and storage. */
#include "graph/array.h"

#include "graph/records.h"
#include "graph/watch.h"

#include <stdlib.h>
#include <string.h>

/* The call's temporaries are a list, which starts at lock_local. */
static cv_array *handle_new(array_form form, cv_dtype dtype, device *where) {
    cv_array *x = record_allocate(RECORD_HANDLE);
    if (!x)
        return NULL;
    /* Field by field, since compilers clear this much with an instruction that is slow to start.
     * The long lists of extents and strides are set only as far as they are used. */
    memset(x->names, 0, sizeof x->names);
    memset(&x->value, 0, sizeof x->value);
    x->storage = NULL;
    x->ndim = 0;
    x->variable = 0;
    x->offset = 0;
    x->references = 1;
    x->temporary = true;
    x->original = false;
    x->holds_names = x->channels_last = false;
    x->life = LIFE_FREE;
    x->next_temporary = lock_local;
    x->form = form;
    x->dtype = dtype;
    x->device = where;
    lock_local = x;
    return x;
}

static cv_array *handle_shaped(array_form form, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                               device *where) {
    cv_array *x = where && shape_check(shape, ndim, dtype) ? handle_new(form, dtype, where) : NULL;
    if (!x)
        return NULL;
    x->ndim = (int)ndim;
    for (int d = 0; d < x->ndim; d++)
        x->shape[d] = shape[d];
    return x;
}

static void strides_set(cv_array *x, const int64_t *strides) {
    if (strides)
        memcpy(x->strides, strides, (size_t)x->ndim * sizeof *strides);
    else
        shape_strides(x->strides, x->shape, x->ndim, CV_ROW_MAJOR);
}

static cv_array *with_storage(cv_array *x, int64_t bytes) {
    storage *store = x->storage = record_allocate(RECORD_STORAGE);
    if (!store)
        return NULL;
    store->references = 1;
    store->device = x->device;
    store->bytes = bytes;
    /* In two parts, for the reason that handle_new() gives. */
    memset(&store->data, 0, offsetof(storage, usage) - offsetof(storage, data));
    memset(&store->usage, 0, sizeof *store - offsetof(storage, usage));
    if (recording_now())
        store->recorded = recording_now()->serial;
    return x;
}

cv_array *array_unfilled(const int64_t *shape, int64_t ndim, cv_dtype dtype, cv_order order,
                         device *where) {
    cv_array *x = order_check(order) ? handle_shaped(FORM_STORED, shape, ndim, dtype, where) : NULL;
    if (!x)
        return NULL;
    shape_strides(x->strides, x->shape, x->ndim, order);
    return with_storage(x, array_size(x) * dtype_size(dtype));
}

cv_array *array_new(const int64_t *shape, int64_t ndim, cv_dtype dtype, cv_order order,
                    device *where) {
    cv_array *x = array_unfilled(shape, ndim, dtype, order, where);
    if (!x || x->storage->bytes == 0)
        return x;
    x->storage->data = device_allocate(where, x->storage->bytes);
    return x->storage->data ? x : NULL;
}

/* The bytes from the lowest element to the end of the highest, unless that overflows. */
static bool span_bytes(int64_t *bytes, const cv_array *x) {
    int64_t span = 1;
    for (int d = 0; d < x->ndim; d++) {
        int64_t reach = 0;
        if (x->strides[d] == INT64_MIN ||
            !multiply_checked(&reach, x->shape[d] - 1, abs64(x->strides[d])) ||
            !add_checked(&span, span, reach))
            return false;
    }
    return multiply_checked(bytes, span, dtype_size(x->dtype));
}

cv_array *array_wrap(void *data, const int64_t *shape, int64_t ndim, const int64_t *strides,
                     cv_dtype dtype, device *where) {
    cv_array *x = handle_shaped(FORM_STORED, shape, ndim, dtype, where);
    if (!x || !recording_allows("using memory by its address"))
        return NULL;
    strides_set(x, strides);
    int64_t bytes = 0, lowest = 0, highest = 0;
    if (array_size(x) > 0) {
        if (!span_bytes(&bytes, x)) {
            fail(CV_SHAPE_ERROR, "strides %s with shape %s overflow 2^63 bytes",
                 shape_text(x->strides, ndim).text, shape_text(shape, ndim).text);
            return NULL;
        }
        array_extent(x, &lowest, &highest);
    }
    if (!with_storage(x, bytes))
        return NULL;
    x->offset = -lowest;
    x->storage->data = lowest ? (char *)data + lowest * dtype_size(dtype) : data;
    x->storage->foreign = true;
    return x;
}

cv_array *array_view(const cv_array *x) {
    cv_array *view = x ? handle_new(x->form, x->dtype, x->device) : NULL;
    if (!view)
        return NULL;
    view->storage = x->storage;
    if (view->storage)
        view->storage->references++;
    view->value = x->value;
    view->variable = x->variable;
    view->channels_last = x->channels_last;
    view->ndim = x->ndim;
    view->offset = x->offset;
    memcpy(view->names, x->names, sizeof x->names);
    memcpy(view->shape, x->shape, (size_t)x->ndim * sizeof *x->shape);
    strides_set(view, x->strides);
    return view;
}

cv_array *array_nameless(const cv_array *x) {
    cv_array *view = array_view(x);
    if (view)
        names_clear(view);
    return view;
}

cv_array *array_over_storage(const cv_array *x) {
    cv_array *view = array_nameless(x);
    if (view) {
        view->ndim = 1;
        view->shape[0] = x->storage->bytes / dtype_size(x->dtype);
        view->strides[0] = 1;
        view->offset = 0;
        view->variable = 0;
    }
    return view;
}

static cv_array *constant_new(scalar value, cv_dtype dtype, device *where) {
    cv_array *x = handle_new(FORM_CONSTANT, dtype, where);
    if (x)
        x->value = value;
    return x;
}

cv_array *array_constant(scalar value, cv_dtype dtype, device *where) {
    return where ? constant_new(value, dtype, where) : NULL;
}

cv_array *weak_bool(bool value) { return constant_new((scalar){.i32 = value}, CV_BOOL, NULL); }
cv_array *weak_int(int64_t value) { return constant_new((scalar){.i64 = value}, CV_INT64, NULL); }
cv_array *weak_uint(uint64_t value) {
    return constant_new((scalar){.u64 = value}, CV_UINT64, NULL);
}
cv_array *weak_float(double value) {
    return constant_new((scalar){.f64 = value}, CV_FLOAT64, NULL);
}

cv_array *weak_complex(double real, double imag) {
    return constant_new((scalar){.c128 = {real, imag}}, CV_COMPLEX128, NULL);
}

cv_array *array_counter(const int64_t *shape, int64_t ndim, const int64_t *strides, int64_t start,
                        cv_dtype dtype, device *where) {
    cv_array *x = handle_shaped(FORM_COUNTER, shape, ndim, dtype, where);
    if (x) {
        strides_set(x, strides);
        x->offset = start;
    }
    return x;
}

static void call_deleter(deferred *self) {
    storage *store = (storage *)self;
    store->deleter(store->context);
    free(store);
}

void storage_release(storage *store) {
    if (--store->references > 0)
        return;
    if (store->pending)
        node_drop(store->pending);
    if (store->deleter) {
        store->deletion.run = call_deleter;
        call_defer(&store->deletion);
        return;
    }
    if (store->data && store->pinned)
        pinned_release(store->data);
    else if (store->data && !store->foreign)
        device_release(store->device, store->data, store->bytes);
    record_release(RECORD_STORAGE, store);
}

void array_release(cv_array *x) {
    if (!x || --x->references > 0)
        return;
    if (x->storage)
        storage_release(x->storage);
    if (x->holds_names)
        names_clear(x);
    record_release(RECORD_HANDLE, x);
}

temporaries_mark temporaries_now(void) { return lock_local; }

void temporaries_keep(temporaries_mark mark, const cv_array *const *kept, int count) {
    cv_array *first = lock_local, **link = &first;
    while (*link != mark) {
        cv_array *x = *link;
        int i = 0;
        while (i < count && kept[i] != x)
            i++;
        if (i < count) {
            link = &x->next_temporary;
            continue;
        }
        *link = x->next_temporary;
        x->temporary = false;
        if (x->references > 1 && !x->holds_names)
            names_hold(x);
        array_release(x);
    }
    lock_local = first;
}

cv_array *temporaries_release(temporaries_mark mark, const cv_array *keep) {
    temporaries_keep(mark, &keep, 1);
    return (cv_array *)keep;
}

cv_status call_end(void) {
    if (watched_threads > 0)
        watch_call_end();
    temporaries_keep(NULL, NULL, 0);
    return call_leave();
}
