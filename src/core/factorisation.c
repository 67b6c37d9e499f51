#include "core/factorisation.h"

static char *advanced(char *data, int64_t bytes) { return data ? data + bytes : NULL; }

static int64_t value_bytes(const factorisation *work) {
    int64_t real = dtype_size(dtype_real(work->dtype)), count = min64(work->rows, work->columns);
    switch (work->kind) {
    case FACTOR_GEQRF: return count * dtype_size(work->dtype);
    case FACTOR_ORGQR: return work->reflectors * dtype_size(work->dtype);
    case FACTOR_GEEV: return count * 2 * real;
    default: return count * real;
    }
}

factorisation factorisation_at(const factorisation *work, int64_t k) {
    int64_t size = dtype_size(work->dtype);
    factorisation one = *work;
    one.batch = 1;
    one.matrix = advanced(work->matrix, k * size * work->rows * work->columns);
    one.values = advanced(work->values, k * value_bytes(work));
    one.left = advanced(work->left, k * size * work->rows * work->left_columns);
    one.right = advanced(work->right, k * size * work->columns * work->columns);
    one.pivots = work->pivots ? work->pivots + k * work->rows : NULL;
    one.info = work->info + k;
    return one;
}
