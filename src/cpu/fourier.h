/* Forward transforms of one length, in double precision, on a few lines at once. */
#ifndef CPU_FOURIER_H
#define CPU_FOURIER_H

#include "core/call.h"

/* Complex numbers with their parts apart, so that loops over them vectorise. Exchanging the parts
 * on the way in and out makes a forward transform a backward one. */
typedef struct split {
    double *re, *im;
} split;

typedef struct line_plan {
    int64_t length;
    int64_t room;        /* the length that the butterflies run at */
    split roots;         /* exp(-2 pi i k / room) */
    split chirp, filter; /* if the two lengths differ: for Bluestein's convolution */
    double *memory;      /* for free() */
} line_plan;

bool line_plan_make(line_plan *plan, int64_t length);

/* Entry k of line j is at k * lines + j. Both buffers hold room * lines numbers, and are
 * overwritten. Gives the one that holds the result. */
split lines_transform(const line_plan *plan, split data, split spare, int64_t lines);

#endif
