/* A user's whole kernel: learning its parameters, and launching it. */
#include "cuda/cuda.h"

#include <stdlib.h>

enum { KEPT_SIGNATURES = 256 };

/* Asking the device takes a wait, so answers are kept, by the hash of the text. */
static struct kept_signature {
    uint64_t hash;
    user_signature signature;
} kept[KEPT_SIGNATURES];
static uint64_t kept_count;

/* The user's source comes first, so that the compiler's messages have its line numbers. */
static bool source_write(text *whole, const user_kernel *kernel) {
    text_print(whole, "%s\n\n#define CUDAVEC_KERNEL %s\n#include \"user_signature.cuh\"\n",
               kernel->source, kernel->name);
    return !call_failed();
}

static bool signature_ask(device *gpu, const char *source, user_signature *signature) {
    const dim3 one = {1, 1, 1};
    void *answer = device_scratch(gpu, sizeof *signature);
    return answer && cuda_zero(gpu, answer, sizeof *signature) &&
           cuda_launch_source(gpu, source, "cudavec_signature", one, one, 0, &(void *){&answer}) &&
           cuda_copy(gpu, signature, answer, sizeof *signature, true);
}

static bool signature_find(device *gpu, const text *whole, user_signature *signature) {
    const uint64_t hash = hash_bytes(HASH_START, whole->bytes, whole->length);
    for (uint64_t i = 0; i < KEPT_SIGNATURES && i < kept_count; i++) {
        if (kept[i].hash == hash) {
            *signature = kept[i].signature;
            return true;
        }
    }
    if (!signature_ask(gpu, whole->bytes, signature))
        return false;
    kept[kept_count++ % KEPT_SIGNATURES] = (struct kept_signature){hash, *signature};
    return true;
}

bool cuda_user_signature(device *gpu, const user_kernel *kernel, user_signature *signature) {
    text whole = {0};
    const bool found = source_write(&whole, kernel) && signature_find(gpu, &whole, signature);
    free(whole.bytes);
    return found;
}

static dim3 extents_of(const int64_t extents[3]) {
    return (dim3){(unsigned)extents[0], (unsigned)extents[1], (unsigned)extents[2]};
}

bool cuda_user_launch(device *gpu, const user_kernel *kernel) {
    text whole = {0};
    const bool queued = source_write(&whole, kernel) &&
                        cuda_launch_source(gpu, whole.bytes, kernel->name, extents_of(kernel->grid),
                                           extents_of(kernel->block), (size_t)kernel->shared_bytes,
                                           kernel->arguments);
    free(whole.bytes);
    return queued;
}
