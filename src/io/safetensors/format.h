/* A safetensors file: the length of a header in 8 bytes, the header as a JSON object with each
 * tensor's type, shape and range of bytes, and the tensors end to end. */
#ifndef IO_SAFETENSORS_FORMAT_H
#define IO_SAFETENSORS_FORMAT_H

#include "core/dtype.h"

#define METADATA_KEY "__metadata__"
enum { LENGTH_BYTES = 8, MOST_HEADER_BYTES = 100000000, MOST_ENTRIES = 1 << 20 };

/* NULL for complex128, which the format lacks. */
static inline const char *safetensors_type(cv_dtype dtype) {
    static const char *const names[DTYPE_COUNT] = {
        [CV_BOOL] = "BOOL",     [CV_INT8] = "I8",      [CV_INT16] = "I16",   [CV_INT32] = "I32",
        [CV_INT64] = "I64",     [CV_UINT8] = "U8",     [CV_UINT16] = "U16",  [CV_UINT32] = "U32",
        [CV_UINT64] = "U64",    [CV_FLOAT16] = "F16",  [CV_FLOAT32] = "F32", [CV_FLOAT64] = "F64",
        [CV_BFLOAT16] = "BF16", [CV_COMPLEX64] = "C64"};
    return names[dtype];
}

/* Sorts records that start with their name, and gives a name that two of them have, or NULL. */
const char *names_sort(void *records, int64_t count, size_t record_bytes);
/* The record of that name among sorted ones, or NULL. */
const void *names_find(const void *records, int64_t count, size_t record_bytes, const char *name);

#endif
