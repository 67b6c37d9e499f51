/* The compiled files that are loaded, found by keys of bytes. */
#ifndef CUDA_MODULES_H
#define CUDA_MODULES_H

#include "core/table.h"
#include "cuda/compile.h"

typedef struct module module;

/* A draft goes down this list, but for the last, which follows a failure. */
typedef enum draft_stage {
    NO_DRAFT,
    DRAFT_NEW,
    DRAFT_RAN_SLOWER,
    DRAFT_AWAITS,
    DRAFT_STAYS
} draft_stage;

typedef struct module_entry {
    struct module_entry *next;
    cudaKernel_t kernel;
    size_t shared_limit; /* the most dynamic shared memory that has been asked for */
    int architecture;    /* that it was compiled for */
    draft_stage stage;
    int64_t builds_seen; /* builds_ended(), when a draft last looked for its tuned kernel */
    int32_t cluster[3];  /* the extents that its source asks for, or zeros */
    char name[];
} module_entry;

typedef struct module_key {
    int count;
    key_piece pieces[5];
} module_key;

/* NULL, and no failure, if there is none. */
module *module_find(const device *gpu, const module_key *key);
/* Loading one hides any other of its key, and may unload all the others. `entry` is the kernel that
 * is wanted first. */
module *module_load(device *gpu, const module_key *key, const kernel_source *source,
                    const char *entry);
/* Whether loading it has failed for want of both NVRTC and an image, and would again. */
bool module_is_absent(const device *gpu, const module_key *key);
module_entry *module_entry_find(module *loaded, const char *name);

#endif
