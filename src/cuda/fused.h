/* The three forms of a planned task that a launch needs. */
#ifndef CUDA_FUSED_H
#define CUDA_FUSED_H

#include "cuda/cuda.h"

enum { FUSED_KEY_BYTES = 8 + 4 * MAX_INPUTS + 5 * MAX_OUTPUTS + MAX_BENDS };

/* Writes all that its program's text depends on but the terms, and gives the length. */
size_t fused_key(uint8_t key[FUSED_KEY_BYTES], const fused *plan);
/* The text of "program.cuh". */
void fused_program(text *out, const fused *plan);
/* A task_arguments of kernels/task_arguments.cuh, which needs room for that many words. Writing it
 * gives the number that it has. */
int64_t fused_argument_words(const fused *plan);
int64_t fused_arguments(uint64_t *words, const fused *plan);

/* Whether a kernel stores the output. */
static inline bool output_is_stored(const task *work, int index) {
    return work->mode < WRITE_SCATTER && work->outputs[index].data;
}

/* The words that a scalar takes among the arguments. */
static inline int scalar_words(const term *step) { return step->result == CLASS_c128 ? 2 : 1; }

/* ---- Where the terms of a task that folds are computed ---- */

/* A bit for each pass, and from ROW_PASS on for the statements before each, which run once a row.
 */
enum { ROW_PASS = 1 << (MAX_STAGES + 1) };

typedef struct placement {
    task_passes passes;
    uint32_t computed[MAX_TERMS], used[MAX_TERMS];
} placement;

void placement_find(placement *self, const fused *plan);

#endif
