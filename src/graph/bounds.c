/* The least and the greatest of an array of integers. Storage remembers its own until it is
 * written, and they carry through pending sums and casts, so that positions are checked once. */
#include "graph/node.h"

enum { MOST_DEPTH = 6 };

static bool bounds_fit(integer_bounds found, cv_dtype dtype) {
    const bool is_signed = dtype_kind(dtype) == CV_KIND_SIGNED;
    const int64_t largest = dtype_size(dtype) == 8
                                ? INT64_MAX
                                : (INT64_C(1) << (8 * dtype_size(dtype) - is_signed)) - 1;
    return found.greatest <= largest && found.least >= (is_signed ? -largest - 1 : 0);
}

static bool bounds_known(integer_bounds *found, const cv_array *x, int depth);

static bool node_bounds(integer_bounds *found, const graph_node *node, int depth) {
    integer_bounds a, b;
    const bool sums = node->kind == NODE_APPLY && (node->op == OP_add || node->op == OP_sub);
    if (depth == MOST_DEPTH || !(sums || node->kind == NODE_CAST) ||
        !bounds_known(&a, node->operands[0].array, depth + 1) ||
        !bounds_fit(*found = a, (cv_dtype)node->dtype))
        return false;
    if (!sums)
        return true;
    if (!bounds_known(&b, node->operands[1].array, depth + 1) || b.least == INT64_MIN ||
        !bounds_fit(b, (cv_dtype)node->dtype))
        return false;
    if (node->op == OP_sub)
        b = (integer_bounds){-b.greatest, -b.least};
    return add_checked(&found->least, a.least, b.least) &&
           add_checked(&found->greatest, a.greatest, b.greatest) &&
           bounds_fit(*found, (cv_dtype)node->dtype);
}

/* Those of a view are its storage's, and so may be too wide. */
static bool bounds_known(integer_bounds *found, const cv_array *x, int depth) {
    const storage *store = x->storage;
    if (!dtype_is_integer(x->dtype) || x->form == FORM_COUNTER)
        return false;
    if (!store) {
        found->least = found->greatest = scalar_cast(x->value, x->dtype, CV_INT64).i64;
        return found->least >= 0 || dtype_kind(x->dtype) == CV_KIND_SIGNED;
    }
    if (store->bounded == x->dtype + 1 && !storage_is_borrowed(store)) {
        *found = store->bounds;
        return true;
    }
    return store->pending && store->pending->dtype == x->dtype &&
           node_bounds(found, store->pending, depth);
}

bool array_bounds_known(integer_bounds *found, const cv_array *x) {
    return !recording_now() && bounds_known(found, x, 0);
}

static bool ends_read(int64_t ends[2], const cv_array *x) {
    const cv_array *both[] = {array_reduce(OP_minimum, x, all_axes(x->ndim)),
                              array_reduce(OP_maximum, x, all_axes(x->ndim))};
    cv_array *pair = call_failed() ? NULL : array_joined(both, 2, 0, CV_INT64);
    return pair && arrays_evaluate_alone((const cv_array *[]){pair}, 1) &&
           array_download(ends, pair, CV_ROW_MAJOR);
}

bool array_bounds_find(integer_bounds *found, const cv_array *x) {
    int64_t ends[2];
    storage *store = x->storage;
    const bool is_whole = store && array_fills_storage(x) && !storage_is_borrowed(store);
    if (is_whole && store->bounded == x->dtype + 1 && !recording_now()) {
        *found = store->bounds;
        return true;
    }
    /* A write during the wait would change this. */
    if (is_whole)
        store->bounded = BOUNDS_SOUGHT;
    cv_array *rows = array_nameless(x);
    if (rows && rows->ndim == 0) {
        rows->ndim = 1;
        rows->shape[0] = rows->strides[0] = 1;
    }
    if (!rows || !ends_read(ends, rows))
        return false;
    *found = (integer_bounds){ends[0], ends[1]};
    if (is_whole && store->bounded == BOUNDS_SOUGHT && !usage_is_written_elsewhere(&store->usage)) {
        store->bounded = (int8_t)(x->dtype + 1);
        store->bounds = *found;
    }
    return true;
}
