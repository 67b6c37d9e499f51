/* What CudaMat's families share. Its column-major arrays become row-major ones of five axes, in
 * reverse order. Once a call has failed, each function here gives NULL, false or empty extents. */
#ifndef COMPAT_CUDAMAT_ADAPTER_H
#define COMPAT_CUDAMAT_ADAPTER_H

#include "compat/pointers.h"
#include "cudavec/cudamat.h"

#include <inttypes.h>

#define REAL CV_FLOAT32
#define COMPLEX CV_COMPLEX64

enum { DIMS = CUDA_MAXDIM };

static inline int axis_of(int dimension) { return DIMS - 1 - dimension; }

/* A shape, by axis. */
typedef struct extents {
    int64_t of[DIMS];
} extents;

/* The first `count` of a caller's sizes, and 1 for the other dimensions. */
extents extents_read(const size_t *sizes, int count, const char *name);
/* The same, if their product is n. */
extents extents_counted(const size_t *sizes, int count, const char *name, size_t n);
static inline int64_t extents_size(extents shape) { return shape_size(shape.of, DIMS); }
bool argument_within(const char *name, int64_t value, int least, int most);

cv_array *cudamat_array(const float *pointer, const char *name, cv_dtype dtype, extents shape);
cv_array *cudamat_vector(const float *pointer, const char *name, cv_dtype dtype, size_t n);
/* A constant in the shape of `like`. A real one ignores `im`. */
cv_array *cudamat_constant(float re, float im, cv_dtype dtype, const cv_array *like);
/* op(part, r) for each part of z, so that an infinity in one does not spoil the other. */
cv_array *by_parts(operation op, const cv_array *z, const cv_array *r);

/* For each position of `shape`, the offset in array_span(x) of the element that it selects. Along
 * axis a that is lists[a] at that position, or where the list is NULL the position itself; both
 * wrap around. Lists are vectors of floats. Neither x nor the shape is empty. */
cv_array *cyclic_offsets(const cv_array *x, extents shape, const cv_array *const *lists);
/* x cut or repeated to fill a shape. */
cv_array *array_tiled(const cv_array *x, extents shape);

/* Ends the call, and gives NULL or its error. */
const char *cudamat_end(void);
/* Ends the call after writing `value` to `out`. */
const char *cudamat_store(const cv_array *out, const cv_array *value);

/* What GetMaxThreads() gives, and the event that GetCurrentRedSize() reports. */
int properties_max_threads(void);
void properties_note_reduction(void);

#endif
