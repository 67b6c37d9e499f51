/* The arguments of the packed interface. A vector is a matrix of one column. */
#ifndef COMPAT_COLUMNS_H
#define COMPAT_COLUMNS_H

#include "compat/pointers.h"

/* A column-major matrix, as the caller gave it. */
typedef struct columns {
    const void *pointer;
    const char *name;
    int32_t ld;
} columns;

bool number_check(int32_t value, const char *name, int32_t least);
/* The array of shape {cols, rows}, which is not empty, checked and ready for work on the stream. */
cv_array *columns_array(const columns *given, cv_dtype dtype, int32_t rows, int32_t cols,
                        void *stream);

#endif
