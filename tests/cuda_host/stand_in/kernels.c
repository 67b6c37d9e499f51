/* Images and launches. Machine code is an ELF file, whose section .nv.info.NAME lists a kernel's
 * parameters and its launch bound, and whose section .nv.shared.NAME is its shared memory. */
#include "calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 64, MOST_THREADS = 1024, PLAIN_SHARED_BYTES = 48 << 10 };
enum { FORMAT_SIZED = 4, ATTRIBUTE_MOST_THREADS = 0x05, ATTRIBUTE_PARAMETER = 0x17 };

struct CUkern_st {
    cudaKernel_t next;
    cudaLibrary_t library;
    char name[256];
    size_t most_threads, static_shared, dynamic_limit;
    struct {
        size_t offset, bytes;
    } parameters[MOST_PARAMETERS];
};

struct CUlib_st {
    cudaKernel_t kernels;
    bool ptx;
    int architecture;
    char image[];
};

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

static bool kernel_describe(cudaKernel_t kernel) {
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

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                enum cudaJitOption *jitOptions, void **jitOptionsValues,
                                unsigned numJitOptions, enum cudaLibraryOption *libraryOptions,
                                void **libraryOptionValues, unsigned numLibraryOptions) {
    (void)jitOptions, (void)jitOptionsValues, (void)libraryOptions, (void)libraryOptionValues;
    ARRIVE();
    REQUIRE(numJitOptions == 0 && numLibraryOptions == 0);
    const char *image = code;
    const bool ptx = strncmp(image, "\177ELF", 4) != 0;
    const char *target = ptx ? strstr(image, ".target sm_") : NULL;
    REQUIRE(!ptx || target);
    const int architecture =
        ptx ? (int)strtol(target + strlen(".target sm_"), NULL, 10) : (int)number_at(image + 49, 1);
    const int capability = stand_in()->capability;
    REQUIRE(architecture <= capability && (ptx || architecture / 10 == capability / 10));
    const size_t bytes =
        ptx ? strlen(image) + 1 : (size_t)(section_header(image, number_at(image + 60, 2)) - image);
    if (!(*library = malloc(sizeof **library + bytes)))
        return refuse(cudaErrorMemoryAllocation);
    **library = (struct CUlib_st){NULL, ptx, architecture};
    memcpy((*library)->image, image, bytes);
    stand_in()->libraries++;
    return cudaSuccess;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *pKernel, cudaLibrary_t library, const char *name) {
    ARRIVE();
    cudaKernel_t kernel = malloc(sizeof *kernel);
    if (!kernel)
        return refuse(cudaErrorMemoryAllocation);
    *kernel = (struct CUkern_st){library->kernels, library, .most_threads = MOST_THREADS};
    library->kernels = kernel;
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    if (!kernel_describe(kernel))
        return refuse(cudaErrorSymbolNotFound);
    if (kernel->static_shared < PLAIN_SHARED_BYTES)
        kernel->dynamic_limit = PLAIN_SHARED_BYTES - kernel->static_shared;
    *pKernel = kernel;
    return cudaSuccess;
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
    REQUIRE(library);
    while (library->kernels) {
        cudaKernel_t kernel = library->kernels;
        library->kernels = kernel->next;
        free(kernel);
    }
    free(library);
    stand_in()->libraries--;
    return call_arrives(__func__);
}

/* Those of sm_75 and sm_90. The GPUs between them have more than the first. */
static size_t most_shared_bytes(void) {
    return stand_in()->capability == 90 ? 227 << 10 : 64 << 10;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    const struct CUkern_st *kernel = func;
    ARRIVE();
    *attr = (struct cudaFuncAttributes){.ptxVersion = kernel->library->architecture};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value) {
    cudaKernel_t kernel = (cudaKernel_t)func;
    ARRIVE();
    if (attr != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;
    if (value < 0 || kernel->static_shared + (size_t)value > most_shared_bytes())
        return refuse(cudaErrorInvalidValue);
    kernel->dynamic_limit = (size_t)value;
    return cudaSuccess;
}

/* Reading each parameter whole lets AddressSanitizer see one that the host made too small. */
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
    const dim3 gridDim = config->gridDim, blockDim = config->blockDim;
    const size_t sharedMem = config->dynamicSmemBytes;
    const struct CUkern_st *kernel = func;
    const size_t threads = (size_t)blockDim.x * blockDim.y * blockDim.z;
    ARRIVE();
    REQUIRE(gridDim.x > 0 && gridDim.y > 0 && gridDim.z > 0);
    REQUIRE(gridDim.x <= INT32_MAX && gridDim.y <= UINT16_MAX && gridDim.z <= UINT16_MAX);
    REQUIRE(threads > 0 && threads <= kernel->most_threads && blockDim.z <= 64);
    REQUIRE(sharedMem <= kernel->dynamic_limit);
    /* Older code has no instruction with which to wait for the kernel before it. */
    REQUIRE(config->numAttrs == 0 || kernel->library->architecture >= 90);
    recorded_launch *last = &stand_in()->last;
    *last = (recorded_launch){.grid = gridDim,
                              .block = blockDim,
                              .shared_bytes = sharedMem,
                              .stream = config->stream,
                              .starts_early = config->numAttrs > 0,
                              .device = current_device(),
                              .from_ptx = kernel->library->ptx,
                              .architecture = kernel->library->architecture};
    memcpy(last->name, kernel->name, sizeof last->name);
    for (size_t i = 0; i < MOST_PARAMETERS && kernel->parameters[i].bytes > 0; i++) {
        last->parameter_bytes = kernel->parameters[i].offset + kernel->parameters[i].bytes;
        REQUIRE(args[i] && last->parameter_bytes <= sizeof last->parameters);
        memcpy(last->parameters + kernel->parameters[i].offset, args[i],
               kernel->parameters[i].bytes);
    }
    stand_in()->launches++;
    return cudaSuccess;
}
