#include "compat/columns.h"

#include <inttypes.h>

bool number_check(int32_t value, const char *name, int32_t least) {
    return value >= least || fail(CV_INVALID_ARGUMENT, "%s is %" PRId32 ", and must %s", name,
                                  value, least ? "be at least 1" : "not be negative");
}

cv_array *columns_array(const columns *given, cv_dtype dtype, int32_t rows, int32_t cols,
                        void *stream) {
    if (given->ld < rows)
        fail(CV_INVALID_ARGUMENT, "%s_ld is %" PRId32 ", but %s has %" PRId32 " rows", given->name,
             given->ld, given->name, rows);
    const int64_t span = (int64_t)(cols - 1) * given->ld + rows;
    cv_array *x = pointer_vector(given->pointer, given->name, dtype, span);
    memory_block *holder = x && stream ? block_find(given->pointer) : NULL;
    if (!x || (holder && !block_share(holder, stream)))
        return NULL;
    x->ndim = 2;
    x->shape[0] = cols;
    x->shape[1] = rows;
    x->strides[0] = given->ld;
    x->strides[1] = 1;
    return x;
}
