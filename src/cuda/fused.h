/* The three forms of a planned task that a launch needs. */
#ifndef CUDA_FUSED_H
#define CUDA_FUSED_H

#include "cuda/cuda.h"

enum {
    FUSED_KEY_BYTES = 16 + 2 * MAX_INPUTS + 3 * MAX_OUTPUTS + MAX_TERMS * sizeof(term),
    FUSED_ARGUMENT_WORDS =
        3 * TASK_DIMS + (MAX_INPUTS + MAX_OUTPUTS) * (1 + TASK_DIMS) + 2 * MAX_TERMS + 2
};

/* Writes all that its program's text depends on, and gives the length. */
size_t fused_key(uint8_t key[FUSED_KEY_BYTES], const fused *plan);
/* The text of "program.cuh". */
void fused_program(text *out, const fused *plan);
/* A task_arguments of kernels/task_arguments.cuh. */
void fused_arguments(uint64_t words[FUSED_ARGUMENT_WORDS], const fused *plan);

/* Whether a kernel stores the output at each position. */
static inline bool output_is_stored(const task *work, int index) {
    return work->mode == WRITE_PLAIN && work->outputs[index].data;
}

#endif
