/* What a back end offers. Only src/device/ calls these. Each is entered with the lock held, pauses
 * for whatever takes long, and may return before the device has finished. */
#ifndef CORE_BACKEND_H
#define CORE_BACKEND_H

#include "core/sequence.h"

typedef struct device device;

typedef struct backend {
    /* Fills in the device's name and properties. */
    bool (*open)(device *self);
    /* Gives back threads, kernels, vendor handles and spare memory; a later call starts up again.
     */
    void (*shutdown)(device *self);
    bool (*sync)(device *self);

    /* Blocks are aligned to 256 bytes, and may be released while queued work still uses them.
     * Releasing does not pause. */
    void *(*allocate)(device *self, int64_t bytes);
    void (*release)(device *self, void *block, int64_t bytes);
    bool (*trim)(device *self);
    bool (*free_memory)(device *self, int64_t *bytes);
    /* Whether kernels can use the memory at this address. */
    bool (*reaches)(device *self, const void *address);
    /* Orders the default stream after a host's stream, or with `signal` that stream after it. */
    bool (*order)(device *self, void *stream, bool signal);

    /* Whether it can run a product, a transform, a layer, or a selection of leading ranks. It can
     * run all the others. It never fails the call. */
    bool (*accepts)(device *self, const command *order);
    /* Whether it has a routine for the whole batch, whose GESVD gives V. It may be NULL. */
    bool (*batches)(const factorisation *work);
    /* Adds to `launches` those that the command took. */
    bool (*run)(device *self, command *order, int64_t *launches);

    /* ---- Only on a GPU ---- */

    /* Waits at most that long for the queued work. */
    bool (*wait)(device *self, double seconds, bool *idle);
    /* Notes how far the queue reaches now, for a copy that need not wait for later work. */
    bool (*mark)(device *self);
    bool (*wait_for_mark)(device *self, double seconds, bool *reached);
    /* Has the commands' kernels compiled side by side. Their addresses need only the alignment that
     * they will have. With `scratch_bytes` it waits for that, does all else that can fail ahead of
     * a launch, and gives the most scratch that one takes. */
    bool (*prepare)(device *self, const command *const *orders, int count, int64_t *scratch_bytes);
    bool (*replay)(device *self, const sequence *work, int64_t *launches);
    /* Frees what `replay` has kept. */
    void (*forget)(device *self, void *kept);
    /* It needs just the kernel's source and name. */
    bool (*user_signature)(device *self, const user_kernel *kernel, user_signature *signature);
} backend;

#endif
