/* A user's whole kernel: learning its parameters, and launching it. */
#include "cuda/requests.h"

#include <stdlib.h>
#include <string.h>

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

static bool signature_ask(device *gpu, const char *source, const char *name,
                          user_signature *signature) {
    const dim3 one = {1, 1, 1};
    void *answer = device_scratch(gpu, sizeof *signature);
    if (!answer || !cuda_zero(gpu, answer, sizeof *signature) ||
        !cuda_launch_source(gpu, source, "cudavec_signature", one, one, 0, &(void *){&answer}) ||
        !cuda_copy(gpu, signature, answer, sizeof *signature, true))
        return false;
    const module_entry *entry = source_entry(gpu, source, name);
    if (entry)
        memcpy(signature->cluster, entry->cluster, sizeof entry->cluster);
    return entry != NULL;
}

static bool signature_find(device *gpu, const text *whole, const char *name,
                           user_signature *signature) {
    const uint64_t hash = hash_bytes(HASH_START, whole->bytes, whole->length);
    for (uint64_t i = 0; i < KEPT_SIGNATURES && i < kept_count; i++) {
        if (kept[i].hash == hash) {
            *signature = kept[i].signature;
            return true;
        }
    }
    if (!signature_ask(gpu, whole->bytes, name, signature))
        return false;
    kept[kept_count++ % KEPT_SIGNATURES] = (struct kept_signature){hash, *signature};
    return true;
}

bool cuda_user_signature(device *gpu, const user_kernel *kernel, user_signature *signature) {
    text whole = {0};
    const bool found =
        source_write(&whole, kernel) && signature_find(gpu, &whole, kernel->name, signature);
    free(whole.bytes);
    return found;
}

static dim3 extents_of(const int64_t extents[3]) {
    return (dim3){(unsigned)extents[0], (unsigned)extents[1], (unsigned)extents[2]};
}

/* The gate is the last parameter. The bound leaves the block its registers, as the user's would. */
static bool gated_source_write(text *whole, const user_kernel *kernel) {
    const char *const include = "#include \"user_gate.cuh\"\n";
    text_print(whole, "%s#line 1\n%s\n\n%s", include, kernel->source, include);
    text_print(whole, "extern \"C\" __global__ void ");
    if (kernel->cluster[0] > 0)
        text_print(whole, "__cluster_dims__(%d, %d, %d) ", kernel->cluster[0], kernel->cluster[1],
                   kernel->cluster[2]);
    text_print(whole, "__launch_bounds__(%d) cudavec_gated(", (int)shape_size(kernel->block, 3));
    for (int i = 0; i < kernel->argument_count; i++)
        text_print(whole, "cudavec_parameter<decltype(%s), %d>::type cudavec_%d, ", kernel->name, i,
                   i);
    text_print(whole, "const long long *cudavec_gate) { if (!*cudavec_gate) %s(", kernel->name);
    for (int i = 0; i < kernel->argument_count; i++)
        text_print(whole, "%scudavec_%d", i ? ", " : "", i);
    text_print(whole, "); }\n");
    return !call_failed();
}

bool cuda_user_launch(device *gpu, const user_kernel *kernel) {
    void *arguments[MAX_USER_ARGUMENTS + 1];
    for (int i = 0; i < kernel->argument_count; i++)
        arguments[i] = kernel->arguments[i];
    arguments[kernel->argument_count] = (void *)&kernel->gate;
    text whole = {0};
    const bool queued =
        (kernel->gate ? gated_source_write : source_write)(&whole, kernel) &&
        cuda_launch_source(gpu, whole.bytes, kernel->gate ? "cudavec_gated" : kernel->name,
                           extents_of(kernel->grid), extents_of(kernel->block),
                           (size_t)kernel->shared_bytes, arguments);
    free(whole.bytes);
    return queued;
}
