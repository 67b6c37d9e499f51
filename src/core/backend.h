/* What a back end offers. Only src/device/ calls these. Each is entered with the lock held, pauses
 * for whatever takes long, and may return before the device has finished. */
#ifndef CORE_BACKEND_H
#define CORE_BACKEND_H

#include "core/command.h"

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

    /* Whether it can run a COMMAND_MULTIPLY or a COMMAND_FOURIER. It can run all the others. */
    bool (*accepts)(device *self, const command *order);
    /* Whether it has a routine for the whole batch, whose GESVD gives V. It may be NULL. */
    bool (*batches)(const factorisation *work);
    /* Adds to `launches` those that the command took. */
    bool (*run)(device *self, command *order, int64_t *launches);
    /* Only on a GPU. It needs just the kernel's source and name. */
    bool (*user_signature)(device *self, const user_kernel *kernel, user_signature *signature);
} backend;

#endif
