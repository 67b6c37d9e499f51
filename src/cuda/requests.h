/* From a request to a kernel that is loaded. */
#ifndef CUDA_REQUESTS_H
#define CUDA_REQUESTS_H

#include "cuda/modules.h"

/* Adds the forms of it that are being collected for a pack. */
bool request_collect(const kernel_request *request);
/* Has it compiled on another thread if it must be. Gives whether it is loaded already. */
bool request_start(device *gpu, const kernel_request *request, const kernel_draft *draft);
/* It may be the draft's. `launches` says whether a launch follows. */
module_entry *request_entry(device *gpu, const kernel_request *request, const kernel_draft *draft,
                            bool launches);

/* The same two for a user's own text. */
bool source_start(device *gpu, const char *source);
module_entry *source_entry(device *gpu, const char *source, const char *name);

#endif
