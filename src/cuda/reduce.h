/* What the launches of a fold and of its draft share. */
#ifndef CUDA_REDUCE_H
#define CUDA_REDUCE_H

#include "cuda/fused.h"

/* As in kernels/reduce.cu. */
typedef struct reduce_arguments {
    int64_t kept, folded, run;
    void *partials;
    uint32_t *tickets;
    uint32_t parts, blocks, block_tickets, teams, team, shift;
} reduce_arguments;

/* The most that a draft's parts make, and so the tickets that it needs. */
enum { DRAFT_BLOCKS = 2048 };

/* With many rows it has none, and compiles sooner without their code. */
bool fold_draft_has_parts(const fused *plan, const reduce_arguments *tuned);
/* As cuda_launch(), but with a draft where there can be one. */
bool fold_launch_drafted(device *gpu, const kernel_request *kernel, const launch *how);

#endif
