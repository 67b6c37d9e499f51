/* Types, handles, queries, writes, and data in and out. */
#ifndef CUDAVEC_ARRAY_H
#define CUDAVEC_ARRAY_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Types ---- */

typedef enum cv_dtype {
    CV_DTYPE_AUTO = -1, /* as an option: the operation's own choice */
    CV_BOOL = 0,
    CV_INT8 = 1,
    CV_INT16 = 2,
    CV_INT32 = 3,
    CV_INT64 = 4,
    CV_UINT8 = 5,
    CV_UINT16 = 6,
    CV_UINT32 = 7,
    CV_UINT64 = 8,
    CV_FLOAT16 = 9,
    CV_BFLOAT16 = 10,
    CV_FLOAT32 = 11,
    CV_FLOAT64 = 12,
    CV_COMPLEX64 = 13,
    CV_COMPLEX128 = 14
} cv_dtype;

typedef enum cv_kind {
    CV_KIND_NONE = -1, /* not a type */
    CV_KIND_BOOL = 0,
    CV_KIND_UNSIGNED = 1,
    CV_KIND_SIGNED = 2,
    CV_KIND_FLOAT = 3,
    CV_KIND_COMPLEX = 4
} cv_kind;

/* For a value that is no type these give NULL, 0 and CV_KIND_NONE. */
const char *cv_dtype_name(cv_dtype dtype);
int64_t cv_dtype_size(cv_dtype dtype);
cv_kind cv_dtype_kind(cv_dtype dtype);

/* Reads a name such as "float32". */
cv_status cv_parse_dtype(cv_dtype *dtype, const char *name);

/* The promotion table. uint64 with a signed integer is an error. */
cv_status cv_promote_types(cv_dtype *dtype, cv_dtype a, cv_dtype b);

/* Whether an in-place operation may put a `from` result into a `to` array: it may not go down the
 * order bool, integer, float, complex. */
bool cv_can_cast(cv_dtype from, cv_dtype to);

/* ---- Handles ---- */

/* A view of storage: a type, up to CV_MAX_DIMS extents, and strides of any sign. */
typedef struct cv_array cv_array;
enum { CV_MAX_DIMS = 32 };

typedef enum cv_order { CV_ROW_MAJOR = 0, CV_COLUMN_MAJOR = 1 } cv_order;

/* Handles are counted. Both accept NULL. @raw */
void cv_retain(cv_array *x);
void cv_release(cv_array *x);
/* Releases each, for less than as many calls would cost. Entries may be NULL. @raw */
void cv_release_all(cv_array *const *arrays, int64_t count);

/* Host scalars, to pass wherever an array is read. They are weakly typed: beside an array they take
 * its device, and its type if that is of their kind or above. Alone they act as 0-d arrays of bool,
 * int64, uint64, float64 and complex128 on the default device. @raw */
cv_status cv_scalar_bool(cv_array **result, bool value);
cv_status cv_scalar_int(cv_array **result, int64_t value);
cv_status cv_scalar_uint(cv_array **result, uint64_t value);
cv_status cv_scalar_float(cv_array **result, double value);
cv_status cv_scalar_complex(cv_array **result, double real, double imag);

/* The type that operands, arrays and scalars alike, promote to. */
cv_status cv_result_type(cv_dtype *dtype, const cv_array *const *operands, int64_t count);

/* ---- Queries. For NULL they give -1, NULL, false, CV_DTYPE_AUTO or CV_DEVICE_DEFAULT. ---- */

/* The number of axes, and of elements. */
int64_t cv_ndim(const cv_array *x);
int64_t cv_numel(const cv_array *x);
/* cv_ndim() entries each, valid until the handle is released or resized. Strides count elements. */
const int64_t *cv_shape(const cv_array *x);
const int64_t *cv_strides(const cv_array *x);
/* Elements from the start of the storage to the array's first. */
int64_t cv_storage_offset(const cv_array *x);
/* The type of the elements. */
cv_dtype cv_dtype_of(const cv_array *x);
/* CV_DEVICE_DEFAULT for a host scalar. */
cv_device cv_device_of(const cv_array *x);
/* Whether the elements are packed in that order. */
bool cv_is_contiguous(const cv_array *x, cv_order order);
/* Whether the values have yet to be computed. */
bool cv_is_pending(const cv_array *x);
/* Whether the memory is page-locked. */
bool cv_is_pinned(const cv_array *x);
/* Whether the two are views of one storage. */
bool cv_shares_storage(const cv_array *a, const cv_array *b);

/* ---- Evaluation and writes ---- */

/* Plans those arrays that are pending together, and queues their kernels. It does not wait. */
cv_status cv_eval(const cv_array *const *arrays, int64_t count);
/* Waits at most `seconds` for the work that is queued on x's device, and gives whether it is done.
 * With `evaluate`, that includes x. A host calls it in a loop ahead of a function that waits, to
 * stay awake to a signal or a window. @waits */
cv_status cv_wait_for(bool *done, const cv_array *x, double seconds, bool evaluate);

/* What cv_eval() would do, without doing it: each kernel, what it reads and writes, and why. The
 * text is for people, and its wording may change. Free it with cv_free_text(). */
cv_status cv_explain(char **text, const cv_array *const *arrays, int64_t count);

/* Writes `source`, broadcast and cast, into `destination`, from any device. Overlap gives the
 * result of reading first, and earlier results keep their values. A destination that repeats an
 * element, such as a broadcast view, is an error. @operation */
cv_status cv_assign(cv_array *destination, const cv_array *source);

/* The same, and on success it releases `source`, which then needs no copy of the old contents. An
 * in-place operation is the operation followed by this call. @raw */
cv_status cv_assign_move(cv_array *destination, cv_array *source);

/* Several assignments as one, as if every source were read first. Up to 4,096 destinations are on
 * one device, and do not overlap. @operation */
cv_status cv_assign_all(cv_array *const *destinations, const cv_array *const *sources,
                        int64_t count);

/* ---- Copies. Each result is independent of its input unless it says otherwise. ---- */

/* A copy, packed in that order. */
cv_status cv_clone(cv_array **result, const cv_array *x, cv_order order);
/* A view of x if it is already packed in that order, else a clone. @view */
cv_status cv_contiguous(cv_array **result, const cv_array *x, cv_order order);
/* Floats become integers by truncation: NaN gives 0, and values past the type's range its nearest
 * end. Integers wrap. A complex value becomes real by dropping its imaginary part. */
cv_status cv_cast(cv_array **result, const cv_array *x, cv_dtype dtype /* required */);
/* A copy on that device. @waits */
cv_status cv_to_device(cv_array **result, const cv_array *x, cv_device device /* required */);
/* A CPU copy in page-locked memory, which a GPU reads and writes faster. It needs a GPU. @waits */
cv_status cv_pin_memory(cv_array **result, const cv_array *x);

/* ---- Host data ---- */

/* `bytes` must be the array's exact size. Both are done with `data` when they return. @waits */
cv_status cv_from_host(cv_array **result, const void *data, int64_t bytes, const int64_t *shape,
                       int64_t ndim, cv_dtype dtype, cv_order order, cv_device device);
cv_status cv_to_host(void *data, int64_t bytes, const cv_array *x, cv_order order);

/* The value of an array of one element, converted as by cv_cast(). @waits */
cv_status cv_item_bool(bool *value, const cv_array *x);
cv_status cv_item_int(int64_t *value, const cv_array *x);
cv_status cv_item_uint(uint64_t *value, const cv_array *x);
cv_status cv_item_float(double *value, const cv_array *x);
cv_status cv_item_complex(double *real, double *imag, const cv_array *x);

/* Rows of values, then the shape, type and device. Past 1,000 elements each axis shows only its
 * ends, and only those are downloaded. Free the text with cv_free_text(). */
cv_status cv_to_text(char **text, const cv_array *x); /* @waits */
void cv_free_text(char *text);

/* NumPy's .npy files; paths are UTF-8. A save puts a new file in an older one's place, so a failure
 * leaves that whole, and its other hard links keep the old values. bfloat16, which the format
 * lacks, is refused. @waits */
cv_status cv_save(const char *path, const cv_array *x);
cv_status cv_load(cv_array **result, const char *path, cv_device device);

/* ---- Sharing memory ---- */

/* Lends the address of x's first element, on x's device, until the matching cv_unborrow(). The
 * borrower may read and write x's elements there, in order with the default stream. Meanwhile
 * operations that read x run at once. Keep a handle of x for as long as the address is in use. */
cv_status cv_borrow(void **address, cv_array *x);
cv_status cv_unborrow(cv_array *x);

typedef void (*cv_deleter)(void *context);

/* An array over the caller's memory on `device`, which counts as borrowed for good. NULL strides
 * mean row-major. When the last view goes, `deleter` (which may be NULL) is called with `context`,
 * on whichever thread released it; after a failure it is not called. */
cv_status cv_wrap(cv_array **result, void *data, const int64_t *shape, int64_t ndim,
                  const int64_t *strides /* = NULL */, cv_dtype dtype, cv_device device,
                  cv_deleter deleter, void *context);

/* ---- Named axes ---- */

/* A view of x whose axes have these names, one for each axis; NULL or "" leaves one unnamed, and a
 * count of 0 all of them. Names are at most 63 bytes and must differ. They follow their axes
 * through element-wise operations, views, scans and reductions. @view */
cv_status cv_rename(cv_array **result, const cv_array *x, const char *const *names, int64_t count);
/* The name of an axis, or NULL. The library owns it, and keeps it while any array has that name. */
const char *cv_axis_name(const cv_array *x, int64_t axis);
/* The number of the axis with that name. */
cv_status cv_find_axis(int64_t *axis, const cv_array *x, const char *name);

#ifdef __cplusplus
}
#endif

#endif
