#include "graph/shadow.h"

#include "graph/readers.h"
#include "graph/watch.h"

shadow *shadow_find(const storage *store) {
    const recorder *self = recorder_now();
    for (int i = self ? self->shadow_count - 1 : -1; i >= 0; i--)
        if (self->shadows[i].real->storage == store || self->shadows[i].stand_in == store)
            return &self->shadows[i];
    return NULL;
}

int shadow_for(recorder *self, const cv_array *x) {
    storage *real = x->storage;
    const shadow *known = shadow_find(real);
    if (known)
        return (int)(known - self->shadows);
    const cv_array *block = LIST_RESERVE(self->shadows, self->shadow_room, self->shadow_count + 1)
                                ? array_new(&real->bytes, 1, CV_UINT8, CV_ROW_MAJOR, real->device)
                                : NULL;
    const cv_array *whole = array_over_storage(x);
    if (!block || !whole)
        return -1;
    block->storage->is_shadow = block->storage->exposed = true;
    block->storage->read_only = real->read_only;
    self->shadows[self->shadow_count] =
        (shadow){array_retain(whole), storage_retain(block->storage)};
    return self->shadow_count++;
}

const cv_array *array_shadowed(const cv_array *x, bool written) {
    recorder *self = x && x->storage ? recorder_now() : NULL;
    if (!self || (x->storage->recorded && !(written && x->storage->is_shadow)))
        return x;
    const int place = shadow_for(self, x);
    if (place < 0)
        return NULL;
    shadow *own = &self->shadows[place];
    own->written |= written;
    if (x->storage->recorded)
        return x;
    own->closed_over = own->placed = true;
    return array_transplant(x, own->stand_in);
}

void shadow_place(const cv_array *x) {
    shadow *own = x->storage && x->storage->is_shadow ? shadow_find(x->storage) : NULL;
    if (own)
        own->placed = true;
}

/* ---- Checks ---- */

/* The one element of x as a vector of int64, or with no axes. */
static cv_array *element(const cv_array *x, int ndim) {
    cv_array *view = array_nameless(x);
    if (view) {
        view->ndim = ndim;
        view->shape[0] = view->strides[0] = 1;
    }
    return array_cast(view, CV_INT64);
}

static cv_array *all_is_well(const cv_array *status) {
    return apply2(OP_eq, element(status, 0), weak_int(0));
}

bool checks_await(recorder *self) {
    const cv_array *status = self->status;
    if (status && !self->status_is_awaited)
        self->status_is_awaited =
            array_stored(status) &&
            recording_add_wait(&self->commands, status->device, array_address(status));
    return !status || self->status_is_awaited;
}

bool checks_gate(const cv_array **status, const device *where) {
    recorder *self = recorder_now();
    *status = NULL;
    if (!self || !self->status)
        return true;
    return self->status->device == where ? (*status = array_stored(self->status)) != NULL
                                         : checks_await(self);
}

bool check_defer(const cv_array *failed, const cv_array *detail, check_report report) {
    recorder *self = recorder_now();
    const bool continues = failed && self->status && self->status->device == failed->device;
    if (!failed || !detail || (!continues && !checks_await(self)) ||
        !LIST_RESERVE(self->checks, self->check_room, self->check_count + 1))
        return false;
    const cv_array *pair[] = {apply2(OP_mul, element(failed, 1), weak_int(self->check_count + 1)),
                              element(detail, 1)};
    const cv_array *status = call_failed() ? NULL : array_joined(pair, 2, 0, CV_INT64);
    if (continues)
        status = apply3(OP_where, all_is_well(self->status), status, self->status);
    if (!status)
        return false;
    array_release(self->status);
    self->status = array_retain(status);
    self->status_is_awaited = false;
    report.call = call_name();
    self->checks[self->check_count++] = report;
    return true;
}

const cv_array *shadow_guarded(const cv_array *destination, const cv_array *value,
                               const cv_array *otherwise) {
    const cv_array *status = NULL;
    if (destination->storage->is_shadow && !checks_gate(&status, destination->device))
        return NULL;
    return status ? apply3(OP_where, all_is_well(status), value, otherwise) : value;
}
