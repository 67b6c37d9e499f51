/* Exchange with other array libraries through DLPack 1.x, without a copy. The structs are only
 * named here, so DLPack's own header may be included before or after this one. */
#ifndef CUDAVEC_DLPACK_H
#define CUDAVEC_DLPACK_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensorVersioned;
struct DLManagedTensor; /* from before DLPack 1.0 */

/* Lends x's memory, as cv_borrow() does, until the tensor's deleter is called, on any thread. The
 * tensor keeps the memory alive. With `copy` it has a packed copy to itself. It is marked read-only
 * if x is, or if x repeats an element. The unversioned form has no such mark, and refuses a
 * read-only x.
 *
 * `stream` is the cudaStream_t that will use the tensor, or NULL for the default stream. Any other
 * is ordered after the library's work, and the deleter then waits for the device. */
cv_status cv_to_dlpack(struct DLManagedTensorVersioned **tensor, cv_array *x, bool copy,
                       void *stream);
cv_status cv_to_dlpack_unversioned(struct DLManagedTensor **tensor, cv_array *x, bool copy,
                                   void *stream);

/* An array over a tensor's memory, as from cv_wrap(). The tensor must be ready on the default
 * stream; see cv_stream_wait(). When the last view goes, the library waits for the device and calls
 * the tensor's deleter. After a failure the tensor is still the caller's. */
cv_status cv_from_dlpack(cv_array **result, struct DLManagedTensorVersioned *tensor);
cv_status cv_from_dlpack_unversioned(cv_array **result, struct DLManagedTensor *tensor);

/* ---- Read-only memory ---- */

/* From now on every write to x's storage, through any view, is an error, and those who borrow it
 * may only read. cv_from_dlpack() does this for a tensor that is marked read-only. */
cv_status cv_make_read_only(cv_array *x);
/* False for NULL. */
bool cv_is_read_only(const cv_array *x);

#ifdef __cplusplus
}
#endif

#endif
