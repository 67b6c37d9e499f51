/* Sharing out a fold's draft, kernels/reduce_draft.cu. */
#include "cuda/reduce.h"

enum { THREADS = 128, LEAST_RUN = 8, MOST_ELEMENTS = 1 << 29 };

typedef struct draft_arguments {
    uint32_t kept, folded, run, parts, team_bits, block_bits;
    void *partials;
    uint32_t *tickets;
} draft_arguments;

static int64_t rows_of(const fused *plan, const reduce_arguments *tuned) {
    return tuned->kept * (plan->across ? plan->lanes : 1);
}

bool fold_draft_has_parts(const fused *plan, const reduce_arguments *tuned) {
    return rows_of(plan, tuned) <= DRAFT_BLOCKS / 2;
}

/* Its parts are no more than the tuned kernel's, whose scratch it uses. */
bool fold_launch_drafted(device *gpu, const kernel_request *kernel, const launch *how) {
    const fused *plan = kernel->fused;
    const reduce_arguments *tuned = how->arguments;
    if (plan->general || plan->wide || plan->work->user || task_size(plan->work) > MOST_ELEMENTS)
        return cuda_launch(gpu, kernel, how);
    const int64_t rows = rows_of(plan, tuned);
    const int64_t length = tuned->folded * (plan->across ? 1 : plan->lanes);
    const int64_t team = min64(power_of_two_from(divide_up(length, LEAST_RUN)), THREADS);
    const int64_t most_parts = tuned->partials && fold_draft_has_parts(plan, tuned)
                                   ? min64(tuned->parts, DRAFT_BLOCKS / rows)
                                   : 1;
    const int64_t run = power_of_two_from(divide_up(length, team * most_parts));
    const int64_t parts = divide_up(length, team * run), blocks = divide_up(rows, THREADS / team);
    const draft_arguments own = {(uint32_t)tuned->kept,
                                 (uint32_t)tuned->folded,
                                 (uint32_t)run,
                                 (uint32_t)parts,
                                 (uint32_t)bits_to_count(team),
                                 (uint32_t)bits_to_count(blocks),
                                 tuned->partials,
                                 tuned->tickets};
    const kernel_draft draft = {
        "reduce_draft.cu", {((parts - 1) << own.block_bits) + blocks, THREADS, 0, &own}, true};
    return cuda_launch_drafted(gpu, kernel, how, &draft);
}
