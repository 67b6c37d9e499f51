#include "compat/pointers.h"

#include <inttypes.h>

bool range_check(const memory_block *holder, const void *pointer, const char *name, int64_t skip,
                 int64_t bytes) {
    if (!holder || bytes <= block_room(holder, pointer) - skip)
        return true;
    return fail(CV_INVALID_ARGUMENT,
                "%s needs %" PRId64 " bytes from byte %" PRId64 " of a CudaMalloc block of %" PRId64
                " bytes",
                name, bytes, (const char *)pointer - holder->start + skip, holder->bytes);
}

device *pointer_device(const memory_block *holder, const void *pointer, const char *name) {
    device *where = device_get(CV_DEVICE_DEFAULT);
    if (!where || (holder ? holder->device == where : device_reaches(where, pointer)))
        return where;
    fail(CV_INVALID_ARGUMENT, "%s (%p) is not in the memory of %s", name, pointer, where->label);
    return NULL;
}

cv_array *pointer_array(const void *pointer, const char *name, cv_dtype dtype, int64_t skip,
                        const int64_t *shape, int ndim) {
    if (call_failed() || !shape_check(shape, ndim, dtype))
        return NULL;
    int64_t size = dtype_size(dtype), bytes = shape_size(shape, ndim) * size;
    if (bytes == 0) {
        device *where = device_get(CV_DEVICE_DEFAULT);
        return where ? array_new(shape, ndim, dtype, CV_ROW_MAJOR, where) : NULL;
    }
    if (!require(pointer, name))
        return NULL;
    if ((uintptr_t)pointer & (uintptr_t)(size - 1)) {
        fail(CV_INVALID_ARGUMENT, "%s (%p) is not aligned to %d bytes", name, pointer, (int)size);
        return NULL;
    }
    const memory_block *holder = block_find(pointer);
    device *where = pointer_device(holder, pointer, name);
    if (!where || !range_check(holder, pointer, name, skip * size, bytes))
        return NULL;
    return array_wrap((char *)pointer + skip * size, shape, ndim, NULL, dtype, where);
}

cv_array *pointer_vector(const void *pointer, const char *name, cv_dtype dtype, int64_t length) {
    return pointer_array(pointer, name, dtype, 0, &length, 1);
}

int64_t pointer_room(const void *pointer, cv_dtype dtype, int64_t otherwise) {
    const memory_block *holder = block_find(pointer);
    return holder ? block_room(holder, pointer) / dtype_size(dtype) : otherwise;
}

bool pointer_store_on(void *stream, const cv_array *out, const cv_array *value) {
    if (call_failed() || array_size(out) == 0)
        return !call_failed();
    value = array_cast(value, out->dtype);
    return value && array_broadcasts_to(value, out->shape, out->ndim) &&
           array_assign_unchecked(out, value, stream);
}

bool pointer_store(const cv_array *out, const cv_array *value) {
    return pointer_store_on(NULL, out, value);
}

static void volume_shape(int64_t shape[3], const cv_array *x) {
    for (int d = 0, axis = x->ndim - 3; d < 3; d++, axis++)
        shape[d] = axis < 0 ? 1 : x->shape[axis];
}

bool pointer_correlate(const cv_array *out, const cv_array *input, const cv_array *mask,
                       const int64_t origin[3], bool wrap) {
    if (call_failed())
        return false;
    stencil work = {.dtype = out->dtype,
                    .input = array_data(input),
                    .mask = array_data(mask),
                    .output = array_data(out),
                    .origin = {origin[0], origin[1], origin[2]},
                    .wrap = wrap};
    volume_shape(work.input_shape, input);
    volume_shape(work.mask_shape, mask);
    volume_shape(work.output_shape, out);
    work.batch = array_size(out) / shape_size(work.output_shape, 3);
    return device_submit(out->device, &(command){COMMAND_STENCIL, .stencil = &work});
}
