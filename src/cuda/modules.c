#include "cuda/modules.h"

#include "cuda/pack.h"

#include <stdlib.h>
#include <string.h>

/* A host that makes new programs without end would otherwise fill the GPU with their code. */
enum { MOST_MODULES = 8192, BUCKET_BITS = 12 };

struct module {
    module *next;
    const device *gpu;
    cudaLibrary_t library; /* NULL in a rehearsal */
    module_entry *entries;
    unsigned collected; /* its forms that have been, for a pack */
    bool draft;
    /* The name of a kernel that the pack lacks. Each launch of a map's general form asks for the
     * tuned one first, and must not search the pack again. */
    const char *missing;
    size_t length;
    char key[];
};

static module *buckets[1 << BUCKET_BITS];
static int module_counts[MAX_GPUS];

/* A word at a time, since every launch pays for it. */
static module **bucket_for(const char *key, size_t length) {
    uint64_t hash = length, word = 0;
    for (size_t at = 0; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, key + at, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return &buckets[hash >> (64 - BUCKET_BITS)];
}

module *module_find(const device *gpu, const void *key, size_t length) {
    module *found = *bucket_for(key, length);
    while (found &&
           (found->gpu != gpu || found->length != length || memcmp(found->key, key, length) != 0))
        found = found->next;
    if (found && found->missing && !pack_stands_alone())
        return NULL;
    /* One that a pack has yet to collect is loaded again, from its source. */
    return found && (collection_forms() & ~found->collected) == 0 ? found : NULL;
}

static void module_unload(module *loaded) {
    if (loaded->library)
        cudart.cudaLibraryUnload(loaded->library);
    while (loaded->entries) {
        module_entry *entry = loaded->entries;
        loaded->entries = entry->next;
        free(entry);
    }
    free(loaded);
}

void cuda_kernels_shutdown(device *gpu) {
    for (size_t i = 0; i < COUNT_OF(buckets); i++) {
        for (module **link = &buckets[i]; *link;) {
            module *loaded = *link;
            if (loaded->gpu == gpu) {
                *link = loaded->next;
                module_unload(loaded);
            } else {
                link = &loaded->next;
            }
        }
    }
    module_counts[gpu->id] = 0;
}

static bool library_load(cudaLibrary_t *library, const device *gpu, const kernel_source *source) {
    if (!collection_add(source) || gpu->id == REHEARSAL_GPU)
        return !call_failed();
    text image = {0};
    const bool loaded =
        image_obtain(&image, source, (int)gpu->capability) &&
        cuda_check(cudart.cudaLibraryLoadData(library, image.bytes, NULL, NULL, 0, NULL, NULL, 0),
                   "loading a kernel");
    free(image.bytes);
    return loaded;
}

module *module_load(device *gpu, const void *key, size_t length, const kernel_source *source) {
    if (module_counts[gpu->id] == MOST_MODULES) {
        if (!gpu->backend->sync(gpu))
            return NULL;
        cuda_kernels_shutdown(gpu);
    }
    module *loaded = host_allocate(sizeof *loaded + length);
    cudaLibrary_t library = NULL;
    const char *missing = NULL;
    if (!loaded || !library_load(&library, gpu, source)) {
        if (!loaded || call_status() != CV_MISSING_LIBRARY || !pack_stands_alone()) {
            free(loaded);
            return NULL;
        }
        call_recover();
        missing = source->name;
    }
    module **bucket = bucket_for(key, length);
    *loaded =
        (module){*bucket, gpu, library, NULL, collection_forms(), source->draft, missing, length};
    memcpy(loaded->key, key, length);
    *bucket = loaded;
    module_counts[gpu->id]++;
    counter_add(CV_COUNTER_KERNELS, library != NULL);
    return loaded;
}

module_entry *module_entry_find(module *loaded, const char *name) {
    for (module_entry *entry = loaded->entries; entry; entry = entry->next)
        if (strcmp(entry->name, name) == 0)
            return entry;
    if (loaded->missing) {
        fail_without_image(loaded->missing, (int)loaded->gpu->capability);
        return NULL;
    }
    cudaKernel_t kernel = NULL;
    struct cudaFuncAttributes compiled = {0};
    cudaError_t result =
        loaded->library ? cudart.cudaLibraryGetKernel(&kernel, loaded->library, name) : cudaSuccess;
    if (loaded->library && result == cudaSuccess)
        result = cudart.cudaFuncGetAttributes(&compiled, kernel);
    if (result == cudaErrorSymbolNotFound)
        fail(CV_COMPILE_ERROR, "the source has no extern \"C\" __global__ function %.200s", name);
    module_entry *entry = cuda_check(result, "finding a kernel")
                              ? host_allocate(sizeof *entry + strlen(name) + 1)
                              : NULL;
    if (!entry)
        return NULL;
    *entry =
        (module_entry){loaded->entries, kernel, 0, compiled.ptxVersion >= 90, loaded->draft, false};
    memcpy(entry->name, name, strlen(name) + 1);
    loaded->entries = entry;
    return entry;
}
