/* A caller's raw pointers as arrays on the default device: what the drop-in interfaces share. */
#ifndef COMPAT_POINTERS_H
#define COMPAT_POINTERS_H

#include "compat/blocks.h"
#include "ops/ops.h"

/* Fails unless the `bytes` that begin `skip` bytes past the pointer lie in its block, if it has
 * one. `holder` is from block_find(). */
bool range_check(const memory_block *holder, const void *pointer, const char *name, int64_t skip,
                 int64_t bytes);
/* Fails unless the default device can use the address, and gives that device. */
device *pointer_device(const memory_block *holder, const void *pointer, const char *name);

/* The packed, row-major array that starts `skip` elements past the pointer, after every check of
 * the shape and the pointer. An empty array may have any pointer. */
cv_array *pointer_array(const void *pointer, const char *name, cv_dtype dtype, int64_t skip,
                        const int64_t *shape, int ndim);
cv_array *pointer_vector(const void *pointer, const char *name, cv_dtype dtype, int64_t length);
/* How many elements lie from the pointer to the end of its block; `otherwise` outside any. */
int64_t pointer_room(const void *pointer, cv_dtype dtype, int64_t otherwise);

/* Casts and broadcasts `value` into `out` with one kernel and no scratch memory, so it can run on a
 * caller's stream. Unlike array_assign() it does not look for overlap: the drop-in interfaces allow
 * only an input that is `out` itself. `out` may repeat an element, and then one value wins. */
bool pointer_store(const cv_array *out, const cv_array *value);
bool pointer_store_on(void *stream, const cv_array *out, const cv_array *value);

/* The back end's stencil, straight into `out`, over the last three axes of packed arrays that are
 * not empty. Fewer axes count as leading ones, and more as a batch. */
bool pointer_correlate(const cv_array *out, const cv_array *input, const cv_array *mask,
                       const int64_t origin[3], bool wrap);

#endif
