/* A user's whole kernel: learning its parameters, and launching it. */
#include "cuda/requests.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_SIGNATURES = 256, MOST_THREADS = 1024 };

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

/* Whether a word that gives static storage begins something other than a function. */
static bool may_keep_state(const char *source) {
    static const char *const words[] = {"__device__", "__managed__", "static"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (const char *at = source; (at = strstr(at, words[i]));) {
            at += strlen(words[i]);
            if (*at == '_')
                continue;
            at += strcspn(at, ";=[{(");
            if (*at != '(' || !strncmp(at - 6, "lignas", 6) || !strncmp(at - 6, "lign__", 6))
                return true;
        }
    }
    return false;
}

static bool signature_ask(device *gpu, const char *source, const user_kernel *kernel,
                          user_signature *signature) {
    const dim3 one = {1, 1, 1};
    void *answer = device_scratch(gpu, sizeof *signature);
    if (!answer || !cuda_zero(gpu, answer, sizeof *signature) ||
        !cuda_launch_source(gpu, source, "cudavec_signature", one, one, 0, &(void *){&answer}) ||
        !cuda_copy(gpu, signature, answer, sizeof *signature, true))
        return false;
    const module_entry *entry = source_entry(gpu, source, kernel->name);
    if (entry)
        memcpy(signature->needs.cluster, entry->cluster, sizeof entry->cluster);
    signature->needs.keeps_state =
        may_keep_state(kernel->source) && !strstr(kernel->source, "__block_size__");
    return entry != NULL;
}

static bool signature_find(device *gpu, const text *whole, const user_kernel *kernel,
                           user_signature *signature) {
    const uint64_t hash = hash_bytes(HASH_START, whole->bytes, whole->length);
    for (uint64_t i = 0; i < KEPT_SIGNATURES && i < kept_count; i++) {
        if (kept[i].hash == hash) {
            *signature = kept[i].signature;
            return true;
        }
    }
    if (!signature_ask(gpu, whole->bytes, kernel, signature))
        return false;
    kept[kept_count++ % KEPT_SIGNATURES] = (struct kept_signature){hash, *signature};
    return true;
}

bool cuda_user_signature(device *gpu, const user_kernel *kernel, user_signature *signature) {
    text whole = {0};
    const bool found =
        source_write(&whole, kernel) && signature_find(gpu, &whole, kernel, signature);
    free(whole.bytes);
    return found;
}

static dim3 extents_of(const int64_t extents[3]) {
    return (dim3){(unsigned)extents[0], (unsigned)extents[1], (unsigned)extents[2]};
}

/* The gate is the last parameter. If the user bounds registers, so that a block fits, we must too.
 */
static bool gated_source_write(text *whole, const user_kernel *kernel) {
    const char *const include = "#include \"user_gate.cuh\"\n";
    text_print(whole, "%s#line 1\n%s\n\n%s", include, kernel->source, include);
    text_print(whole, "extern \"C\" __global__ void ");
    if (kernel->needs.cluster[0] > 0)
        text_print(whole, "__cluster_dims__(%d, %d, %d) ", kernel->needs.cluster[0],
                   kernel->needs.cluster[1], kernel->needs.cluster[2]);
    if (strstr(kernel->source, "launch_bounds") || strstr(kernel->source, "maxnreg"))
        text_print(whole, "__launch_bounds__(%d) ",
                   kernel->needs.keeps_state ? MOST_THREADS : (int)shape_size(kernel->block, 3));
    text_print(whole, "cudavec_gated(");
    for (int i = 0; i < kernel->argument_count; i++)
        text_print(whole, "cudavec_parameter<decltype(%s), %d>::cudavec_type cudavec_%d, ",
                   kernel->name, i, i);
    text_print(whole, "const long long *cudavec_gate) { if (!cudavec_gate || !*cudavec_gate) %s(",
               kernel->name);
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
    /* All launches of a kernel that keeps state must be of one form. */
    const bool gated = kernel->gate || kernel->needs.keeps_state;
    text whole = {0};
    const bool queued = (gated ? gated_source_write : source_write)(&whole, kernel) &&
                        cuda_launch_source(gpu, whole.bytes, gated ? "cudavec_gated" : kernel->name,
                                           extents_of(kernel->grid), extents_of(kernel->block),
                                           (size_t)kernel->shared_bytes, arguments);
    free(whole.bytes);
    return queued;
}
