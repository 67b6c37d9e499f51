/* Libraries and launches. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLAIN_SHARED_BYTES = 48 << 10, PARAMETER_BYTES_BEFORE_SM_70 = 4096 };

static bool is_refused(const struct CUlib_st *library, const char *function) {
    const char *finder = stand_in()->exact_code;
    return finder && strcmp(finder, function) == 0 && !library->ptx &&
           library->architecture != capability_of(current_device());
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                enum cudaJitOption *jitOptions, void **jitOptionsValues,
                                unsigned numJitOptions, enum cudaLibraryOption *libraryOptions,
                                void **libraryOptionValues, unsigned numLibraryOptions) {
    (void)jitOptions, (void)jitOptionsValues, (void)libraryOptions, (void)libraryOptionValues;
    ARRIVE();
    REQUIRE(numJitOptions == 0 && numLibraryOptions == 0);
    cudaLibrary_t made = calloc(1, sizeof *made);
    if (!made)
        return refuse(cudaErrorMemoryAllocation);
    const cudaError_t result = image_load(made, code);
    if (result != cudaSuccess) {
        free(made);
        return result;
    }
    stand_in()->libraries++;
    if (is_refused(made, __func__)) {
        cudaLibraryUnload(made);
        return refuse(cudaErrorNoKernelImageForDevice);
    }
    *library = made;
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
    image_unload(library);
    free(library);
    stand_in()->libraries--;
    return call_arrives(__func__);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    const struct CUkern_st *kernel = func;
    ARRIVE();
    if (is_refused(kernel->library, __func__))
        return refuse(cudaErrorNoKernelImageForDevice);
    *attr = (struct cudaFuncAttributes){.ptxVersion = kernel->library->architecture};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value) {
    cudaKernel_t kernel = (cudaKernel_t)func;
    ARRIVE();
    if (attr != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;
    if (value < 0 ||
        kernel->static_shared + (size_t)value > (size_t)stand_in()->card.block_shared_kib << 10)
        return refuse(cudaErrorInvalidValue);
    kernel->dynamic_limit = (size_t)value;
    return cudaSuccess;
}

/* Reading each parameter whole lets AddressSanitizer see one that the host made too small. */
cudaError_t kernel_launch(const cudaLaunchConfig_t *config, const void *func, void **args) {
    const dim3 gridDim = config->gridDim, blockDim = config->blockDim;
    const size_t sharedMem = config->dynamicSmemBytes;
    const struct CUkern_st *kernel = func;
    const size_t threads = (size_t)blockDim.x * blockDim.y * blockDim.z;
    REQUIRE(gridDim.x > 0 && gridDim.y > 0 && gridDim.z > 0);
    REQUIRE(gridDim.x <= INT32_MAX && gridDim.y <= UINT16_MAX && gridDim.z <= UINT16_MAX);
    REQUIRE(threads > 0 && threads <= kernel->most_threads && blockDim.z <= 64);
    REQUIRE(sharedMem <= kernel->dynamic_limit);
    /* Older code has no instruction with which to wait for the kernel before it. */
    REQUIRE(config->numAttrs == 0 || kernel->library->architecture >= 90);
    REQUIRE(kernel->static_shared + sharedMem <= (size_t)stand_in()->card.block_shared_kib << 10);
    int cluster = 0;
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            cluster = (int)config->attrs[i].val.clusterDim.x;
    if (cluster > stand_in()->largest_cluster)
        return refuse(cudaErrorInvalidClusterSize);
    recorded_launch *last = &stand_in()->last;
    *last = (recorded_launch){.grid = gridDim,
                              .block = blockDim,
                              .shared_bytes = sharedMem,
                              .stream = config->stream,
                              .starts_early = config->numAttrs > 0,
                              .device = current_device(),
                              .cluster = cluster,
                              .from_ptx = kernel->library->ptx,
                              .architecture = kernel->library->architecture};
    memcpy(last->name, kernel->name, sizeof last->name);
    for (size_t i = 0; i < MOST_PARAMETERS && kernel->parameters[i].bytes > 0; i++) {
        last->parameter_bytes = kernel->parameters[i].offset + kernel->parameters[i].bytes;
        REQUIRE(args[i] && last->parameter_bytes <= sizeof last->parameters);
        memcpy(last->parameters + kernel->parameters[i].offset, args[i],
               kernel->parameters[i].bytes);
    }
    REQUIRE(kernel->library->architecture >= 70 ||
            last->parameter_bytes <= PARAMETER_BYTES_BEFORE_SM_70);
    stand_in()->launches++;
    return kernel_run(kernel, config, args);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
    ARRIVE();
    return launch_is_captured(config, func, args) ? cudaSuccess : kernel_launch(config, func, args);
}
