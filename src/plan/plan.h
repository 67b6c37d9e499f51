/* A plan is the kernels that compute a snapshot, as tasks whose memory is not yet known. Making one
 * allocates nothing on a device and launches nothing. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "core/text.h"
#include "plan/snapshot.h"

/* Why a node's values go to memory. */
typedef enum store_reason {
    STORE_NOT,
    STORE_ASKED,
    STORE_USED_AGAIN,
    STORE_BROADCAST,
    STORE_SHARED,
    STORE_FOLD,
    STORE_VIEW,
    STORE_JOIN,
    STORE_SIZE,
    STORE_TOTAL, /* it costs little, and spares the fold from being run again */
    STORE_REASONS
} store_reason;

/* The memory of one of the snapshot's nodes, or a counter. Kernels are numbered in their order. */
typedef struct plan_buffer {
    int node;
    int first_write, last_write; /* -1 unless the plan computes it */
    int last_use;
    store_reason reason;
    bool kept; /* whether the node keeps it, or it is released after its last use */
} plan_buffer;

typedef enum kernel_role { KERNEL_STORES, KERNEL_WRITES, KERNEL_SINK } kernel_role;

typedef struct plan_kernel {
    /* An operand's `start` counts from its buffer, if it has one. `data` tells only whether it is
     * in memory. A sink keeps its node's axes, and any other task is arranged for its command. */
    task *work;
    int32_t *constants; /* for each scalar, the snapshot's constant that replaces it, or -1 */
    kernel_role role;
} plan_kernel;

/* Kernels that write come last, as does a sink. Of several writes, each is a map. */
typedef struct plan {
    int references;
    uint64_t first_number;    /* of its kernels' tasks */
    const void *prepared_for; /* the latest device that was told of all its kernels */
    int kernel_count, buffer_count;
    plan_kernel *kernels;
    plan_buffer *buffers;
} plan;

/* From the cache if it is there. Release it after use. */
plan *plan_find(const snapshot *graph);
void plan_release(plan *done);
/* Empties the cache. */
void plans_trim(void);

/* For people. `asked` has the nodes that the caller knows as results 1, 2 and so on, or -1. */
void plan_describe(text *out, const plan *made, const snapshot *graph, const int *asked,
                   int asked_count, int kernels_before);

#endif
