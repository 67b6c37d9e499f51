/* A survey goes through commands as if to run them, on a copy of a GPU that is not real. */
#ifndef CUDA_SURVEY_H
#define CUDA_SURVEY_H

#include "cuda/cuda.h"

/* The back end's `prepare`. */
bool cuda_prepare(device *gpu, const command *const *orders, int count, int64_t *scratch_bytes);
/* Runs a copy of the command on a GPU that is not real. */
bool cuda_plan_only(device *unreal, const command *order);

/* These take a real GPU or a survey's. */

/* The real one. */
device *survey_subject(device *gpu);
/* Whether this is the first round, in which kernels start to compile. The second loads them. */
bool survey_only_starts(const device *gpu);
/* Of a kernel in the first round. It gives whether the call is still sound. */
bool survey_note(device *surveyed, bool is_loaded);

#endif
