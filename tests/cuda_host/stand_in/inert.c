/* The GPU that runs nothing, and takes NVRTC's own images. Machine code is an ELF file, whose
 * section .nv.info.NAME lists a kernel's parameters and its launch bound, and whose section
 * .nv.shared.NAME is its shared memory. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_SIZED = 4, ATTRIBUTE_MOST_THREADS = 0x05, ATTRIBUTE_PARAMETER = 0x17 };

static size_t number_at(const char *place, size_t bytes) {
    uint64_t number = 0;
    memcpy(&number, place, bytes);
    return (size_t)number;
}

static const char *section_header(const char *elf, size_t index) {
    return elf + number_at(elf + 40, 8) + index * number_at(elf + 58, 2);
}

static const char *section_data(const char *elf, const char *header) {
    return elf + number_at(header + 24, 8);
}

static size_t section_bytes(const char *header) { return header ? number_at(header + 32, 8) : 0; }

static const char *section_find(const char *elf, const char *prefix, const char *name) {
    const char *names = section_data(elf, section_header(elf, number_at(elf + 62, 2)));
    for (size_t i = 0; i < number_at(elf + 60, 2); i++) {
        const char *own = names + number_at(section_header(elf, i), 4);
        if (strncmp(own, prefix, strlen(prefix)) == 0 && strcmp(own + strlen(prefix), name) == 0)
            return section_header(elf, i);
    }
    return NULL;
}

bool kernel_describe(cudaKernel_t kernel) {
    const char *image = kernel->library->image;
    if (kernel->library->ptx) {
        char declaration[300];
        snprintf(declaration, sizeof declaration, ".entry %s(", kernel->name);
        return strstr(image, declaration) != NULL;
    }
    const char *info = section_find(image, ".nv.info.", kernel->name);
    for (size_t at = 0; at < section_bytes(info); at += 4) {
        const char *attribute = section_data(image, info) + at, *value = attribute + 4;
        if (attribute[0] != FORMAT_SIZED)
            continue;
        at += number_at(attribute + 2, 2);
        if (attribute[1] == ATTRIBUTE_MOST_THREADS)
            kernel->most_threads = number_at(value, 4);
        if (attribute[1] == ATTRIBUTE_PARAMETER) {
            const size_t ordinal = number_at(value + 4, 2) % MOST_PARAMETERS;
            kernel->parameters[ordinal].offset = number_at(value + 6, 2);
            kernel->parameters[ordinal].bytes = number_at(value + 8, 4) >> 18;
        }
    }
    kernel->static_shared = section_bytes(section_find(image, ".nv.shared.", kernel->name));
    return info != NULL;
}

cudaError_t image_load(cudaLibrary_t library, const void *code) {
    const char *image = code;
    const bool ptx = strncmp(image, "\177ELF", 4) != 0;
    const char *target = ptx ? strstr(image, ".target sm_") : NULL;
    REQUIRE(!ptx || target);
    /* From version 8 of the ELF ABI on, the architecture is the flags' second byte. */
    const int architecture = ptx ? (int)strtol(target + strlen(".target sm_"), NULL, 10)
                                 : (int)number_at(image + (image[8] < 8 ? 48 : 49), 1);
    const int capability = capability_of(current_device());
    REQUIRE(architecture <= capability && (ptx || architecture / 10 == capability / 10));
    const size_t bytes =
        ptx ? strlen(image) + 1 : (size_t)(section_header(image, number_at(image + 60, 2)) - image);
    *library = (struct CUlib_st){NULL, ptx, architecture, malloc(bytes)};
    if (!library->image)
        return refuse(cudaErrorMemoryAllocation);
    memcpy(library->image, image, bytes);
    return cudaSuccess;
}

void image_unload(cudaLibrary_t library) { free(library->image); }

cudaError_t kernel_run(const struct CUkern_st *kernel, const cudaLaunchConfig_t *config,
                       void **arguments) {
    (void)kernel, (void)config, (void)arguments;
    return cudaSuccess;
}

void block_prepare(void *data, size_t bytes) { (void)data, (void)bytes; }
