/* A formula that may overflow on the way is written a second time, of values that are shrunken by a
 * power of two. Back ends compute the second only where the first is not finite. */
#ifndef OPS_RESCUE_H
#define OPS_RESCUE_H

#include "ops/formula.h"

/* The bits by which the terms of a sum are shrunken. */
enum { SUM_HEADROOM = 40 };

/* x / 2^bits, in the class of x's inexact type. */
static inline cv_array *array_shrunken(const cv_array *x, int bits) {
    return apply2(OP_scaled, weak_int(-bits), array_widened(x));
}

/* `plain`; or where that is not finite, `shrunken` * 2^bits. Gradients take the plain way. */
static inline cv_array *array_rescued(const cv_array *plain, const cv_array *shrunken, int bits) {
    return plain ? apply2(OP_rescued, plain,
                          array_cast(array_shrunken(shrunken, -bits), plain->dtype))
                 : NULL;
}

#endif
