/* Evaluation, writes, copies, host data and shared memory. */
#include "ops/ops.h"

#include <inttypes.h>
#include <stdlib.h>

cv_status cv_eval(const cv_array *const *arrays, int64_t count) {
    call_begin(__func__);
    if (arrays_check(arrays, count, "arrays"))
        arrays_evaluate(arrays, count);
    return call_end();
}

cv_status cv_wait_for(bool *done, const cv_array *x, double seconds, bool evaluate) {
    call_begin(__func__);
    bool idle = true;
    if (require(done, "done") && array_require(x, "x") &&
        (array_is_weak(x) || recording_now() ||
         ((!evaluate || arrays_evaluate(&x, 1)) && device_wait(x->device, seconds, &idle))))
        *done = idle;
    return call_end();
}

cv_status cv_explain(char **result, const cv_array *const *arrays, int64_t count) {
    call_begin(__func__);
    text out = {0};
    if (require(result, "text") && arrays_check(arrays, count, "arrays") &&
        arrays_explain(&out, arrays, (int)count))
        *result = out.bytes;
    else
        free(out.bytes);
    return call_end();
}

cv_status cv_assign(cv_array *destination, const cv_array *source) {
    call_begin(__func__);
    if (array_destination(destination, "destination") && array_require(source, "source"))
        array_assign(destination, source, NULL);
    return call_end();
}

cv_status cv_assign_move(cv_array *destination, cv_array *source) {
    call_begin(__func__);
    if (array_destination(destination, "destination") && array_require(source, "source") &&
        array_assign(destination, source, source))
        array_take_back(source);
    return call_end();
}

cv_status cv_assign_all(cv_array *const *destinations, const cv_array *const *sources,
                        int64_t count) {
    enum { MOST_DESTINATIONS = 4096 };
    call_begin(__func__);
    const cv_array *const *targets = (const cv_array *const *)destinations;
    if (list_check(targets, count, MOST_DESTINATIONS, "destinations") &&
        arrays_check(targets, count, "destinations") && arrays_check(sources, count, "sources"))
        array_assign_all(targets, sources, (int)count);
    return call_end();
}

cv_status cv_clone(cv_array **result, const cv_array *x, cv_order order) {
    call_begin(__func__);
    return call_return(result,
                       order_check(order) ? array_clone(array_argument(x, "x"), order) : NULL);
}

cv_status cv_contiguous(cv_array **result, const cv_array *x, cv_order order) {
    call_begin(__func__);
    if (!order_check(order) || !(x = array_argument(x, "x")))
        return call_end();
    return call_return(result, array_is_contiguous(x, order) ? x : array_clone(x, order));
}

cv_status cv_cast(cv_array **result, const cv_array *x, cv_dtype dtype) {
    call_begin(__func__);
    if (!dtype_check(dtype) || !(x = array_argument(x, "x")))
        return call_end();
    const cv_array *rows = channels_enter(x);
    return call_return(result, channels_leave(dtype == x->dtype ? array_clone(rows, CV_ROW_MAJOR)
                                                                : array_cast(rows, dtype),
                                              x));
}

cv_status cv_to_device(cv_array **result, const cv_array *x, cv_device id) {
    call_begin(__func__);
    device *where = array_require(x, "x") ? device_get(id) : NULL;
    if (!where)
        return call_end();
    if (array_is_weak(x) || x->device == where)
        return call_return(result, array_clone(array_operand(x, x->dtype, where), CV_ROW_MAJOR));
    return call_return(result, array_named(array_moved(x, where), x->names));
}

static cv_array *pin_memory(const cv_array *x) {
    device *cpu = x && recording_allows("pinning memory") ? device_get(CV_DEVICE_CPU) : NULL;
    cv_array *copy = cpu ? array_unfilled(x->shape, x->ndim, x->dtype, CV_ROW_MAJOR, cpu) : NULL;
    if (!copy || !(copy->storage->data = pinned_allocate(max64(copy->storage->bytes, 1))))
        return NULL;
    copy->storage->pinned = true;
    return array_assign(copy, x, NULL) ? array_named(copy, x->names) : NULL;
}

cv_status cv_pin_memory(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    return call_return(result, pin_memory(array_argument(x, "x")));
}

static bool buffer_check(const void *data, int64_t bytes, const int64_t *shape, int ndim,
                         cv_dtype dtype) {
    int64_t needed = shape_size(shape, ndim) * dtype_size(dtype);
    if (bytes != needed)
        return fail(CV_INVALID_ARGUMENT, "shape %s of %s takes %" PRId64 " bytes, not %" PRId64,
                    shape_text(shape, ndim).text, dtype_name(dtype), needed, bytes);
    return bytes == 0 || require(data, "data");
}

cv_status cv_from_host(cv_array **result, const void *data, int64_t bytes, const int64_t *shape,
                       int64_t ndim, cv_dtype dtype, cv_order order, cv_device id) {
    call_begin(__func__);
    bool valid = dtype_choose(&dtype, CV_FLOAT64) && order_check(order) &&
                 shape_check(shape, ndim, dtype) &&
                 buffer_check(data, bytes, shape, (int)ndim, dtype);
    device *where = valid ? device_get(id) : NULL;
    return call_return(result, where ? array_upload(data, shape, ndim, dtype, order, where) : NULL);
}

cv_status cv_to_host(void *data, int64_t bytes, const cv_array *x, cv_order order) {
    call_begin(__func__);
    if ((x = array_argument(x, "x")) && order_check(order) &&
        buffer_check(data, bytes, x->shape, x->ndim, x->dtype))
        array_download(data, x, order);
    return call_end();
}

static bool item_read(scalar *item, const void *target, const cv_array *x, cv_dtype dtype) {
    if (!require(target, "the result") || !array_require(x, "x"))
        return false;
    if (array_size(x) != 1)
        return fail(CV_SHAPE_ERROR, "x must have one element, but shape %s has %" PRId64,
                    shape_text(x->shape, x->ndim).text, array_size(x));
    return array_item(item, x, dtype);
}

cv_status cv_item_bool(bool *value, const cv_array *x) {
    call_begin(__func__);
    scalar item = {0};
    if (item_read(&item, value, x, CV_BOOL))
        *value = item.i32 != 0;
    return call_end();
}

cv_status cv_item_int(int64_t *value, const cv_array *x) {
    call_begin(__func__);
    scalar item = {0};
    if (item_read(&item, value, x, CV_INT64))
        *value = item.i64;
    return call_end();
}

cv_status cv_item_uint(uint64_t *value, const cv_array *x) {
    call_begin(__func__);
    scalar item = {0};
    if (item_read(&item, value, x, CV_UINT64))
        *value = item.u64;
    return call_end();
}

cv_status cv_item_float(double *value, const cv_array *x) {
    call_begin(__func__);
    scalar item = {0};
    if (item_read(&item, value, x, CV_FLOAT64))
        *value = item.f64;
    return call_end();
}

cv_status cv_item_complex(double *real, double *imag, const cv_array *x) {
    call_begin(__func__);
    scalar item = {0};
    if (item_read(&item, &item, x, CV_COMPLEX128)) {
        if (real)
            *real = item.c128[0];
        if (imag)
            *imag = item.c128[1];
    }
    return call_end();
}

cv_status cv_borrow(void **address, cv_array *x) {
    call_begin(__func__);
    if (require(address, "address") && array_destination(x, "x") && array_may_be_lent(x) &&
        array_make_writable(x)) {
        x->storage->borrows++;
        *address = array_data(x);
    }
    return call_end();
}

cv_status cv_unborrow(cv_array *x) {
    call_begin(__func__);
    if (array_destination(x, "x") &&
        (x->storage->borrows > 0 || fail(CV_INVALID_ARGUMENT, "x is not borrowed")))
        x->storage->borrows--;
    return call_end();
}

/* A misaligned or foreign address would stop every later kernel of the process. */
static bool address_check(const void *data, cv_dtype dtype, device *where) {
    int64_t alignment = dtype_size(device_is_gpu(where) ? dtype : dtype_real(dtype));
    if (!require(data, "data"))
        return false;
    if ((uintptr_t)data % (uintptr_t)alignment != 0)
        return fail(CV_INVALID_ARGUMENT, "data of type %s must be aligned to %" PRId64 " bytes",
                    dtype_name(dtype), alignment);
    return device_reaches(where, data) ||
           fail(CV_INVALID_ARGUMENT, "data is not memory that %s can use", where->label);
}

cv_status cv_wrap(cv_array **result, void *data, const int64_t *shape, int64_t ndim,
                  const int64_t *strides, cv_dtype dtype, cv_device id, cv_deleter deleter,
                  void *context) {
    call_begin(__func__);
    bool valid = require(result, "result") && dtype_choose(&dtype, CV_FLOAT64) &&
                 shape_check(shape, ndim, dtype) &&
                 (!strides || strides_check(shape, strides, (int)ndim, dtype));
    device *where = valid ? device_get(id) : NULL;
    if (!where || (shape_size(shape, (int)ndim) > 0 && !address_check(data, dtype, where)))
        return call_end();
    cv_array *x = array_wrap(data, shape, ndim, strides, dtype, where);
    if (x) {
        x->storage->deleter = deleter;
        x->storage->context = context;
    }
    return call_return(result, x);
}
