/* What src/device/ sees of the CUDA back end, which a build without the CUDA headers lacks. */
#ifndef CUDA_BACKEND_H
#define CUDA_BACKEND_H

#include "core/backend.h"

extern const backend cuda_backend;

/* How many GPUs there are. With none, `reason` says why. It never fails the call. */
int cuda_device_count(char *reason, size_t size);
/* While kernels are collected for a pack, adds those that a GPU would run for this command. */
bool cuda_collect(const command *order);

/* Page-locked host memory. */
void *cuda_pinned_allocate(device *gpu, int64_t bytes);
void cuda_pinned_release(void *block);

#endif
