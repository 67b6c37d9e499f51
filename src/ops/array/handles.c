/* Types, handles, host scalars, queries and axis names. A query reads only what a handle never
 * changes, so it needs no lock. */
#include "ops/ops.h"

#include <inttypes.h>
#include <string.h>

static bool is_dtype(cv_dtype dtype) { return dtype >= CV_BOOL && dtype <= CV_COMPLEX128; }

const char *cv_dtype_name(cv_dtype dtype) { return is_dtype(dtype) ? dtype_name(dtype) : NULL; }
int64_t cv_dtype_size(cv_dtype dtype) { return is_dtype(dtype) ? dtype_size(dtype) : 0; }
cv_kind cv_dtype_kind(cv_dtype dtype) { return is_dtype(dtype) ? dtype_kind(dtype) : CV_KIND_NONE; }

bool cv_can_cast(cv_dtype from, cv_dtype to) {
    return is_dtype(from) && is_dtype(to) && dtype_rank(from) <= dtype_rank(to);
}

static bool dtype_parse(cv_dtype *dtype, const char *name) {
    for (cv_dtype each = CV_BOOL; each <= CV_COMPLEX128; each++)
        if (name[0] == dtype_name(each)[0] && strcmp(name, dtype_name(each)) == 0) {
            *dtype = each;
            return true;
        }
    return fail(CV_TYPE_ERROR,
                "\"%.64s\" is not a type; the types are bool, int8 to int64, uint8 to uint64, "
                "float16, bfloat16, float32, float64, complex64 and complex128",
                name);
}

cv_status cv_parse_dtype(cv_dtype *dtype, const char *name) {
    call_begin(__func__);
    if (require(dtype, "dtype") && require(name, "name"))
        dtype_parse(dtype, name);
    return call_end();
}

cv_status cv_promote_types(cv_dtype *dtype, cv_dtype a, cv_dtype b) {
    call_begin(__func__);
    cv_dtype promoted;
    if (require(dtype, "dtype") && dtype_check(a) && dtype_check(b) &&
        dtype_promote(&promoted, a, b))
        *dtype = promoted;
    return call_end();
}

cv_status cv_result_type(cv_dtype *dtype, const cv_array *const *operands, int64_t count) {
    call_begin(__func__);
    cv_dtype promoted;
    if (count == 0)
        fail(CV_INVALID_ARGUMENT, "there are no operands");
    else if (require(dtype, "dtype") && arrays_check(operands, count, "operands") &&
             operands_agree(&promoted, NULL, operands, count))
        *dtype = promoted;
    return call_end();
}

void cv_retain(cv_array *x) {
    if (!x)
        return;
    call_begin(__func__);
    scope_count_owners(array_retain(x), 1);
    call_end();
}

void cv_release(cv_array *x) {
    if (!x)
        return;
    call_begin(__func__);
    array_take_back(x);
    call_end();
}

void cv_release_all(cv_array *const *arrays, int64_t count) {
    call_begin(__func__);
    for (int64_t i = 0; arrays && i < count; i++)
        if (arrays[i])
            array_take_back(arrays[i]);
    call_end();
}

cv_status cv_scalar_bool(cv_array **result, bool value) {
    call_begin(__func__);
    return call_return(result, weak_bool(value));
}

cv_status cv_scalar_int(cv_array **result, int64_t value) {
    call_begin(__func__);
    return call_return(result, weak_int(value));
}

cv_status cv_scalar_uint(cv_array **result, uint64_t value) {
    call_begin(__func__);
    return call_return(result, weak_uint(value));
}

cv_status cv_scalar_float(cv_array **result, double value) {
    call_begin(__func__);
    return call_return(result, weak_float(value));
}

cv_status cv_scalar_complex(cv_array **result, double real, double imag) {
    call_begin(__func__);
    return call_return(result, weak_complex(real, imag));
}

int64_t cv_ndim(const cv_array *x) { return x ? x->ndim : -1; }
int64_t cv_numel(const cv_array *x) { return x ? array_size(x) : -1; }
const int64_t *cv_shape(const cv_array *x) { return x ? x->shape : NULL; }
const int64_t *cv_strides(const cv_array *x) { return x ? x->strides : NULL; }
int64_t cv_storage_offset(const cv_array *x) { return x ? x->offset : -1; }
cv_dtype cv_dtype_of(const cv_array *x) { return x ? x->dtype : CV_DTYPE_AUTO; }

cv_device cv_device_of(const cv_array *x) {
    return x && x->device ? x->device->id : CV_DEVICE_DEFAULT;
}

bool cv_is_contiguous(const cv_array *x, cv_order order) {
    return x && (order == CV_ROW_MAJOR || order == CV_COLUMN_MAJOR) &&
           array_is_contiguous(x, order);
}

/* These three take the lock, since any thread may evaluate an array, or end its scope. */
bool cv_shares_storage(const cv_array *a, const cv_array *b) {
    call_begin(__func__);
    bool shared = a && b && a->storage && a->storage == b->storage;
    call_end();
    return shared;
}

bool cv_is_pinned(const cv_array *x) {
    call_begin(__func__);
    bool pinned = x && x->storage && x->storage->pinned;
    call_end();
    return pinned;
}

bool cv_is_pending(const cv_array *x) {
    call_begin(__func__);
    bool pending = x && array_is_pending(x);
    call_end();
    return pending;
}

static cv_array *rename_axes(const cv_array *x, const char *const *texts, int64_t count) {
    if (!x || !list_check(texts, count, CV_MAX_DIMS, "names"))
        return NULL;
    if (count != 0 && count != x->ndim)
        fail(CV_INVALID_ARGUMENT, "%" PRId64 " names are given for %d axes", count, x->ndim);
    cv_array *view = array_view(x);
    if (!view)
        return NULL;
    names_clear(view);
    for (int d = 0; d < count && !call_failed() && name_set(view, d, texts[d]); d++)
        for (int earlier = 0; earlier < d; earlier++)
            if (view->names[d] && view->names[d] == view->names[earlier])
                fail(CV_INVALID_ARGUMENT, "two axes are named \"%s\"", texts[d]);
    return call_failed() ? NULL : view;
}

cv_status cv_rename(cv_array **result, const cv_array *x, const char *const *names, int64_t count) {
    call_begin(__func__);
    return call_return(result, rename_axes(array_argument(x, "x"), names, count));
}

const char *cv_axis_name(const cv_array *x, int64_t axis) {
    if (!x || axis < -x->ndim || axis >= x->ndim)
        return NULL;
    call_begin(__func__);
    const char *name = name_text(x->names[axis < 0 ? axis + x->ndim : axis]);
    call_end();
    return name;
}

static bool axis_find(int64_t *axis, const cv_array *x, const char *name) {
    for (int d = 0; d < x->ndim; d++)
        if (x->names[d] && strcmp(name_text(x->names[d]), name) == 0) {
            *axis = d;
            return true;
        }
    return fail(CV_INDEX_ERROR, "no axis is named \"%.64s\"", name);
}

cv_status cv_find_axis(int64_t *axis, const cv_array *x, const char *name) {
    call_begin(__func__);
    if (require(axis, "axis") && array_require(x, "x") && require(name, "name"))
        axis_find(axis, x, name);
    return call_end();
}
