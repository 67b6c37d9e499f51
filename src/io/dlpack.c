/* DLPack, both ways. */
#include "io/dlpack.h"

#include "ops/ops.h"

#include <stdlib.h>

static uint8_t dlpack_code(cv_dtype dtype) {
    static const uint8_t codes[] = {[CV_KIND_BOOL] = DLPACK_BOOL,
                                    [CV_KIND_UNSIGNED] = DLPACK_UINT,
                                    [CV_KIND_SIGNED] = DLPACK_INT,
                                    [CV_KIND_FLOAT] = DLPACK_FLOAT,
                                    [CV_KIND_COMPLEX] = DLPACK_COMPLEX};
    return dtype == CV_BFLOAT16 ? DLPACK_BFLOAT : codes[dtype_kind(dtype)];
}

/* Before memory changes hands for good: its new user's streams are not ordered with the old one's.
 * A deleter has nobody to report to, and at exit the driver may be gone. */
static void wait_quietly(device *where) {
    if (device_is_gpu(where) && !device_sync(where))
        call_recover();
}

/* ---- Lending ---- */

/* Both forms of one tensor, of which the consumer is given one. */
typedef struct loan {
    versioned_tensor versioned;
    unversioned_tensor unversioned;
    cv_array *array; /* a handle of its own, which also holds the shape and strides */
    bool other_stream;
} loan;

static void loan_end(loan *lent) {
    call_begin("DLPack's deleter");
    if (lent->other_stream)
        wait_quietly(lent->array->device);
    lent->array->storage->borrows--;
    array_release(lent->array);
    free(lent);
    call_end();
}

static void versioned_loan_end(versioned_tensor *tensor) { loan_end(tensor->context); }
static void unversioned_loan_end(unversioned_tensor *tensor) { loan_end(tensor->context); }

static dlpack_layout layout_of(cv_array *x) {
    bool gpu = device_is_gpu(x->device);
    return (dlpack_layout){.data = array_size(x) ? array_data(x) : NULL,
                           .device_type = gpu ? DLPACK_CUDA : DLPACK_CPU,
                           .device_id = gpu ? x->device->id : 0,
                           .ndim = x->ndim,
                           .code = dlpack_code(x->dtype),
                           .bits = (uint8_t)(8 * dtype_size(x->dtype)),
                           .lanes = 1,
                           .shape = x->shape,
                           .strides = x->strides};
}

static loan *loan_begin(const cv_array *x, bool copy, void *stream) {
    if (!array_require(x, "x") || !array_may_be_lent(x))
        return NULL;
    cv_array *view = array_view(array_stored(copy ? array_clone(x, CV_ROW_MAJOR) : x));
    if (!view || !array_make_writable(view))
        return NULL;
    device *where = view->device;
    bool other_stream = stream && device_is_gpu(where);
    if (other_stream && !device_order(where, stream, true))
        return NULL;
    loan *lent = host_allocate(sizeof *lent);
    if (!lent)
        return NULL;
    bool read_only = view->storage->read_only || array_repeats(view);
    uint64_t flags = (read_only ? DLPACK_READ_ONLY : 0U) | (copy ? DLPACK_IS_COPIED : 0U);
    dlpack_layout layout = layout_of(view);
    view->storage->borrows++;
    *lent = (loan){{DLPACK_MAJOR, DLPACK_MINOR, lent, versioned_loan_end, flags, layout},
                   {layout, lent, unversioned_loan_end},
                   array_retain(view),
                   other_stream};
    return lent;
}

cv_status cv_to_dlpack(versioned_tensor **tensor, cv_array *x, bool copy, void *stream) {
    call_begin(__func__);
    loan *lent = require(tensor, "tensor") ? loan_begin(x, copy, stream) : NULL;
    if (lent)
        *tensor = &lent->versioned;
    return call_end();
}

static bool is_read_only(const cv_array *x) { return x && x->storage && x->storage->read_only; }

cv_status cv_to_dlpack_unversioned(unversioned_tensor **tensor, cv_array *x, bool copy,
                                   void *stream) {
    call_begin(__func__);
    if (!copy && is_read_only(x)) {
        fail(CV_INVALID_ARGUMENT, "x is read-only, which only DLPack 1.0 and later can say");
        return call_end();
    }
    loan *lent = require(tensor, "tensor") ? loan_begin(x, copy, stream) : NULL;
    if (lent)
        *tensor = &lent->unversioned;
    return call_end();
}

/* ---- Borrowing ---- */

static bool layout_dtype(cv_dtype *dtype, const dlpack_layout *layout) {
    for (int row = 0; row < DTYPE_COUNT; row++) {
        *dtype = (cv_dtype)row;
        if (layout->code == dlpack_code(*dtype) && layout->bits == 8 * dtype_size(*dtype) &&
            layout->lanes == 1)
            return true;
    }
    return fail(CV_TYPE_ERROR, "no type matches DLPack's code %d with %d bits and %d lanes",
                layout->code, layout->bits, layout->lanes);
}

static device *layout_device(const dlpack_layout *layout) {
    int32_t type = layout->device_type;
    if (type == DLPACK_CPU || type == DLPACK_CUDA_HOST)
        return device_get(CV_DEVICE_CPU);
    if ((type == DLPACK_CUDA || type == DLPACK_CUDA_MANAGED) && layout->device_id >= 0)
        return device_get(layout->device_id);
    fail(CV_UNSUPPORTED, "DLPack's device (%d, %d) is neither the CPU nor a CUDA GPU", (int)type,
         (int)layout->device_id);
    return NULL;
}

/* A GPU loads a complex number whole, and the CPU by its parts. */
static bool address_check(const char *data, const cv_array *x) {
    int64_t alignment = dtype_size(device_is_gpu(x->device) ? x->dtype : dtype_real(x->dtype));
    if (!require(data, "the tensor's data"))
        return false;
    return (uintptr_t)data % (uintptr_t)alignment == 0 ||
           fail(CV_INVALID_ARGUMENT, "the tensor's data is not aligned to %d bytes",
                (int)alignment);
}

static cv_array *layout_wrap(const dlpack_layout *layout) {
    cv_dtype dtype = CV_DTYPE_AUTO;
    device *where = layout_dtype(&dtype, layout) ? layout_device(layout) : NULL;
    if (!where)
        return NULL;
    char *data = layout->data ? (char *)layout->data + layout->byte_offset : NULL;
    cv_array *x = array_wrap(data, layout->shape, layout->ndim, layout->strides, dtype, where);
    return x && (array_size(x) == 0 || address_check(data, x)) ? x : NULL;
}

/* The producer's memory may be reused at once, on any stream. */
static void layout_finish(const dlpack_layout *layout) {
    call_begin("DLPack's deleter");
    device *where = layout_device(layout);
    if (where)
        wait_quietly(where);
    call_end();
}

static void versioned_give_back(void *context) {
    versioned_tensor *tensor = context;
    layout_finish(&tensor->layout);
    if (tensor->deleter)
        tensor->deleter(tensor);
}

static void unversioned_give_back(void *context) {
    unversioned_tensor *tensor = context;
    layout_finish(&tensor->layout);
    if (tensor->deleter)
        tensor->deleter(tensor);
}

/* Ends the call. The storage takes the deleter only once nothing can fail. */
static cv_status return_wrapped(cv_array **result, cv_array *x, cv_deleter deleter, void *tensor) {
    if (x && require(result, "result")) {
        x->storage->deleter = deleter;
        x->storage->context = tensor;
        *result = array_hand_over(x);
    }
    return call_end();
}

static bool version_check(const versioned_tensor *tensor) {
    return tensor->major == DLPACK_MAJOR ||
           fail(CV_UNSUPPORTED, "the tensor is of DLPack %u.%u, and only 1.x is understood",
                (unsigned)tensor->major, (unsigned)tensor->minor);
}

cv_status cv_from_dlpack(cv_array **result, versioned_tensor *tensor) {
    call_begin(__func__);
    bool readable = require(tensor, "tensor") && version_check(tensor);
    cv_array *x = readable ? layout_wrap(&tensor->layout) : NULL;
    if (x)
        x->storage->read_only = tensor->flags & DLPACK_READ_ONLY;
    return return_wrapped(result, x, versioned_give_back, tensor);
}

cv_status cv_from_dlpack_unversioned(cv_array **result, unversioned_tensor *tensor) {
    call_begin(__func__);
    cv_array *x = require(tensor, "tensor") ? layout_wrap(&tensor->layout) : NULL;
    return return_wrapped(result, x, unversioned_give_back, tensor);
}

/* ---- Read-only memory ---- */

cv_status cv_make_read_only(cv_array *x) {
    call_begin(__func__);
    if (x && !x->storage)
        fail(CV_INVALID_ARGUMENT, "x is a host scalar, which has no storage");
    else if (array_require(x, "x"))
        x->storage->read_only = true;
    return call_end();
}

bool cv_is_read_only(const cv_array *x) {
    call_begin(__func__);
    bool read_only = is_read_only(x);
    call_end();
    return read_only;
}
