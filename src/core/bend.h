/* Bends: the rules by which a position outside an axis stands for one inside it. */
#ifndef CORE_BEND_H
#define CORE_BEND_H

#include "core/call.h"

/* kernels/task_arguments.cuh mirrors these. */
typedef enum bend_kind { BEND_CLAMP, BEND_REFLECT, BEND_WRAP } bend_kind;

/* A stretch of positions, from one of them on, over which the bent position steps evenly. */
typedef struct bend_stretch {
    int64_t position;      /* bent */
    int64_t slope;         /* -1, 0 or 1 */
    int64_t behind, ahead; /* how many more positions it has on each side */
} bend_stretch;

bend_stretch bend_follow(bend_kind kind, int64_t position, int64_t extent);

#endif
