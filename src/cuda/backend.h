/* What src/device/ sees of the CUDA back end, which a build without the CUDA headers lacks. */
#ifndef CUDA_BACKEND_H
#define CUDA_BACKEND_H

#include "core/backend.h"

extern const backend cuda_backend;

/* How many GPUs there are, and the first that can be used. If none can, it gives 0 and `reason`
 * says why. It never fails the call. */
int cuda_device_count(int *first, char *reason, size_t size);
/* Whether the library has a context on the GPU. */
bool cuda_was_entered(const device *gpu);
/* While kernels are collected for a pack, adds those that a GPU would run for this command. */
bool cuda_collect(const command *order);
bool cuda_uses_packs(void);

/* Page-locked host memory. */
void *cuda_pinned_allocate(device *gpu, int64_t bytes);
void cuda_pinned_release(device *gpu, void *block);

#endif
