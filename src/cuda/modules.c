#include "cuda/modules.h"

#include "cuda/graph.h"
#include "cuda/pack.h"

#include <stdlib.h>
#include <string.h>

/* A host that makes new programs without end would otherwise fill the GPU with their code. */
enum { MOST_MODULES = 8192 };

struct module {
    cudaLibrary_t library;
    module_entry *entries;
    bool draft;
};

/* Each launch of a general form asks for the tuned one first, and must not search the pack again.
 */
static table modules[MAX_GPUS], absent[MAX_GPUS];

module *module_find(const device *gpu, const module_key *key) {
    return table_find(&modules[gpu->id], key->pieces, key->count);
}

bool module_is_absent(const device *gpu, const module_key *key) {
    return absent[gpu->id].count > 0 && table_find(&absent[gpu->id], key->pieces, key->count) &&
           pack_stands_alone();
}

static void module_unload(void *value) {
    module *loaded = value;
    cudart.cudaLibraryUnload(loaded->library);
    while (loaded->entries) {
        module_entry *entry = loaded->entries;
        loaded->entries = entry->next;
        free(entry);
    }
}

void cuda_kernels_shutdown(device *gpu) {
    graphs_drop(gpu);
    cuda_launches_forget();
    table_clear(&modules[gpu->id], module_unload);
    table_clear(&absent[gpu->id], NULL);
}

/* A paused call may be about to launch one of them, and queued work may still need them. */
static bool modules_bound(device *gpu) {
    if (modules[gpu->id].count + absent[gpu->id].count < MOST_MODULES || lock_has_paused_calls())
        return true;
    if (!cuda_check(cudart.cudaDeviceSynchronize(), "running queued work"))
        return false;
    cuda_kernels_shutdown(gpu);
    return true;
}

/* The driver loads lazily, so it may refuse an image only when asked about a kernel. A name that
 * the image lacks is left for module_entry_find() to report. */
static cudaError_t library_try(cudaLibrary_t *library, const text *image, const char *entry) {
    cudaKernel_t kernel = NULL;
    struct cudaFuncAttributes compiled = {0};
    cudaError_t result =
        cudart.cudaLibraryLoadData(library, image->bytes, NULL, NULL, 0, NULL, NULL, 0);
    if (result != cudaSuccess)
        return result;
    result = cudart.cudaLibraryGetKernel(&kernel, *library, entry);
    if (result == cudaSuccess)
        result = cudart.cudaFuncGetAttributes(&compiled, kernel);
    if (result == cudaSuccess || result == cudaErrorSymbolNotFound)
        return cudaSuccess;
    cudart.cudaLibraryUnload(*library);
    return result;
}

static bool library_load(cudaLibrary_t *library, bool *packed, device *gpu,
                         const kernel_source *source, const char *entry) {
    text image = {0};
    cudaError_t result = cudaSuccess;
    const bool obtained = image_obtain(&image, packed, source, gpu);
    if (obtained)
        CALL_WITH_ROOM(result, gpu, library_try(library, &image, entry));
    free(image.bytes);
    return obtained && cuda_check(result, "loading a kernel");
}

module *module_load(device *gpu, const module_key *key, const kernel_source *source,
                    const char *entry) {
    cudaLibrary_t library = NULL;
    bool packed = true;
    if (!modules_bound(gpu))
        return NULL;
    bool loaded = library_load(&library, &packed, gpu, source, entry);
    /* Not every GPU takes the code of its elders, nor every driver that of a newer CUDA. */
    if (!loaded && packed && call_status() == CV_DEVICE_ERROR) {
        log_line("the driver refuses the pack's %s: %s", source->name, call_failure());
        call_recover();
        packed = false;
        loaded = library_load(&library, &packed, gpu, source, entry);
    }
    if (call_status() == CV_MISSING_LIBRARY && pack_stands_alone())
        table_add(&absent[gpu->id], key->pieces, key->count, 0);
    module *made =
        loaded ? table_add(&modules[gpu->id], key->pieces, key->count, sizeof *made) : NULL;
    if (made) {
        *made = (module){library, NULL, source->draft};
        cuda_launches_forget();
        counter_add(CV_COUNTER_KERNELS, 1);
    } else if (loaded) {
        cudart.cudaLibraryUnload(library);
    }
    return made;
}

module_entry *module_entry_find(module *loaded, const char *name) {
    for (module_entry *entry = loaded->entries; entry; entry = entry->next)
        if (strcmp(entry->name, name) == 0)
            return entry;
    cudaKernel_t kernel = NULL;
    struct cudaFuncAttributes compiled = {0};
    cudaError_t result = cudart.cudaLibraryGetKernel(&kernel, loaded->library, name);
    if (result == cudaSuccess)
        result = cudart.cudaFuncGetAttributes(&compiled, kernel);
    if (result == cudaErrorSymbolNotFound)
        fail(CV_COMPILE_ERROR, "the source has no extern \"C\" __global__ function %.200s", name);
    module_entry *entry = cuda_check(result, "finding a kernel")
                              ? host_allocate(sizeof *entry + strlen(name) + 1)
                              : NULL;
    if (!entry)
        return NULL;
    *entry =
        (module_entry){loaded->entries,
                       kernel,
                       0,
                       compiled.ptxVersion,
                       loaded->draft ? DRAFT_NEW : NO_DRAFT,
                       .cluster = {compiled.requiredClusterWidth, compiled.requiredClusterHeight,
                                   compiled.requiredClusterDepth}};
    memcpy(entry->name, name, strlen(name) + 1);
    loaded->entries = entry;
    return entry;
}
