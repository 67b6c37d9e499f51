/* A caller's subscripts, resolved against an array. */
#ifndef OPS_SUBSCRIPTS_H
#define OPS_SUBSCRIPTS_H

#include "ops/ops.h"

enum { MAX_SUBSCRIPTS = 2 * CV_MAX_DIMS + 1 };

/* Positions for one axis of the view, or a mask for as many as it has from that one on. */
typedef struct index_array {
    const cv_array *array;
    int axis;
} index_array;

typedef struct subscripted {
    cv_array *view; /* after positions, ranges and new axes; whole where an array applies */
    index_array arrays[MAX_SUBSCRIPTS];
    int count;
    uint32_t axes; /* those of the view that arrays apply to */
    int32_t origin;
} subscripted;

/* The index arrays come out on x's device. Their values are not checked yet. */
bool selection_resolve(subscripted *chosen, const cv_array *x, const cv_subscript *subscripts,
                       int64_t count, int32_t origin);

static inline bool array_is_mask(const cv_array *x) { return x->dtype == CV_BOOL; }
static inline int index_array_axes(const cv_array *x) { return array_is_mask(x) ? x->ndim : 1; }

#endif
