/* A caller's integers, which may be int64s or uint64s. */
#ifndef OPS_WHOLE_H
#define OPS_WHOLE_H

#include "ops/ops.h"

typedef struct whole {
    bool negative;
    uint64_t bits;
} whole;

static inline whole whole_of(int64_t value) { return (whole){value < 0, (uint64_t)value}; }

static inline bool whole_read(whole *number, const cv_array *x) {
    scalar value = {0};
    if (!x || !array_item(&value, x, CV_INT64))
        return false;
    *number = (whole){value.i64 < 0 && x->dtype != CV_UINT64, value.u64};
    return true;
}

static inline bool whole_is_less(whole a, whole b) {
    return a.negative != b.negative ? a.negative : a.bits < b.bits;
}

/* Whether a cast to the type keeps its value. */
static inline bool whole_fits(whole value, cv_dtype dtype) {
    const cv_dtype own = value.negative ? CV_INT64 : CV_UINT64;
    const scalar held = scalar_cast((scalar){.u64 = value.bits}, own, dtype);
    return scalar_cast(held, dtype, own).u64 == value.bits &&
           (scalar_cast(held, dtype, CV_FLOAT64).f64 < 0) == value.negative;
}

#endif
