/* The stand-in's GPU that runs kernels: it loads the images of compiler/, and runs each launch's
 * blocks one after another, before the launch returns. */
#define _GNU_SOURCE
#include "emulator.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct loaded_image {
    void *handle;
    const emulated_image *contents;
    span extent;
    size_t shared_bytes;
} loaded_image;

_Alignas(1024) char emulated_dynamic_shared[MOST_SHARED_BYTES];

void block_prepare(void *data, size_t bytes) { memset(data, POISON, bytes); }

/* The loader takes only files, and knows one by its name even once it has been removed. */
static void *object_open(const void *code, size_t bytes) {
    static unsigned count;
    const char *temporary = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cudavec-emulated-%u-XXXXXX",
             temporary && *temporary ? temporary : "/tmp", count++);
    const int file = mkstemp(path);
    if (file < 0) {
        perror(path);
        return NULL;
    }
    const bool written = write(file, code, bytes) == (ssize_t)bytes;
    void *handle = close(file) == 0 && written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (written && !handle)
        fprintf(stderr, "%s\n", dlerror());
    unlink(path);
    return handle;
}

static bool image_describe(loaded_image *image, const Elf64_Ehdr *header) {
    struct link_map *map = NULL;
    image->contents = dlsym(image->handle, "emulated_contents");
    if (!image->contents || dlinfo(image->handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return false;
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    for (const Elf64_Phdr *part = segments; part < segments + header->e_phnum; part++) {
        if (part->p_type == PT_LOAD)
            image->extent = (span){map->l_addr, part->p_vaddr + part->p_memsz};
        if (part->p_type == PT_TLS)
            image->shared_bytes = part->p_memsz;
    }
    return true;
}

cudaError_t image_load(cudaLibrary_t library, const void *code) {
    const Elf64_Ehdr *header = code;
    if (strncmp(code, ELFMAG, SELFMAG) != 0 || header->e_type != ET_DYN)
        return misuse("the emulator", "an image from its own NVRTC, and no pack");
    loaded_image *image = calloc(1, sizeof *image);
    if (!image)
        return refuse(cudaErrorMemoryAllocation);
    library->image = image;
    image->handle = object_open(code, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
    if (!image->handle || !image_describe(image, header)) {
        image_unload(library);
        return misuse("the emulator", "an image that the host can load");
    }
    library->architecture = image->contents->architecture;
    return cudaSuccess;
}

void image_unload(cudaLibrary_t library) {
    loaded_image *image = library->image;
    if (image->handle)
        dlclose(image->handle);
    free(image);
}

bool kernel_describe(cudaKernel_t kernel) {
    const loaded_image *image = kernel->library->image;
    const emulated_kernel *found = image->contents->kernels;
    while (found->name && strcmp(found->name, kernel->name) != 0)
        found++;
    kernel->code = found;
    kernel->most_threads = (size_t)found->most_threads;
    for (int i = 0; found->name && found->parameter_bytes[i] > 0; i++)
        kernel->parameters[i].bytes = found->parameter_bytes[i];
    return found->name != NULL;
}

cudaError_t kernel_run(const struct CUkern_st *kernel, const cudaLaunchConfig_t *config,
                       void **arguments) {
    const loaded_image *image = kernel->library->image;
    void *shared = NULL;
    image->contents->touch_shared();
    REQUIRE(dlinfo(image->handle, RTLD_DI_TLS_DATA, (void *)&shared) == 0 && shared);
    accesses_allow(image->extent, (span){(uintptr_t)shared, image->shared_bytes},
                   (span){(uintptr_t)emulated_dynamic_shared, config->dynamicSmemBytes});

    const dim3 grid = config->gridDim;
    const uint64_t count = (uint64_t)grid.x * grid.y * grid.z;
    const uint64_t step = scrambling_step(count);
    emulated_here.grid_extents = grid;
    emulated_here.block_extents = config->blockDim;
    /* Scrambled, block 0 is not the first, and from three blocks on the highest is not the last. */
    for (uint64_t done = 0, at = count / 2; done < count; done++) {
        emulated_here.block = (uint3){(unsigned)(at % grid.x), (unsigned)(at / grid.x % grid.y),
                                      (unsigned)(at / grid.x / grid.y)};
        memset(shared, POISON, image->shared_bytes);
        memset(emulated_dynamic_shared, POISON, config->dynamicSmemBytes);
        const char *fault = block_run(kernel->code, arguments, at);
        if (fault) {
            fprintf(stderr, "stand-in: in block %llu of %s, %s\n", (unsigned long long)at,
                    kernel->name, fault);
            stand_in()->misuses++;
            return refuse(cudaErrorLaunchFailure);
        }
        at = (at + step) % count;
    }
    return cudaSuccess;
}
