/* The record, the driver and the cards. */
#include "calls.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the table of compute capabilities in CUDA's programming guide. */
static const stand_in_card cards[] = {{"GTX 1080", 61, 20, 2048, 96, 48},
                                      {"T4", 75, 40, 1024, 64, 64},
                                      {"RTX 4090", 89, 128, 1536, 100, 99},
                                      {"H100", 90, 132, 2048, 228, 227}};

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value && *value ? (int)strtol(value, NULL, 10) : otherwise;
}

static stand_in_card card_named(const char *name) {
    for (size_t i = 0; name && i < sizeof cards / sizeof *cards; i++)
        if (strcmp(cards[i].name, name) == 0)
            return cards[i];
    const int capability = setting("STAND_IN_CAPABILITY", 90);
    return capability == 90 ? (stand_in_card){"", 90, 40, 2048, 228, 227}
                            : (stand_in_card){"", capability, 40, 1024, 64, 64};
}

stand_in_record *stand_in(void) {
    static stand_in_record record;
    if (!record.capability) {
        record.card = card_named(getenv("STAND_IN_CARD"));
        record.capability = record.card.capability;
        record.first_capability = setting("STAND_IN_FIRST_CAPABILITY", 0);
        record.gpus = setting("STAND_IN_GPUS", 2);
        record.memory = INT64_C(16) << 30;
        record.driver = setting("STAND_IN_DRIVER", 13000);
        record.largest_cluster = 8;
        record.has_pools = true;
        record.is_busy = setting("STAND_IN_BUSY", 0);
        record.exact_code = getenv("STAND_IN_EXACT_CODE");
    }
    return &record;
}

int capability_of(int device) {
    const stand_in_record *record = stand_in();
    return device == 0 && record->first_capability ? record->first_capability : record->capability;
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    *driverVersion = stand_in()->driver;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    ASK();
    if (stand_in()->driver < 1000 * STAND_IN_MAJOR)
        return refuse(cudaErrorInsufficientDriver);
    *count = stand_in()->gpus;
    return *count > 0 ? cudaSuccess : refuse(cudaErrorNoDevice);
}

static int attribute_of(enum cudaDeviceAttr attribute, int device) {
    const stand_in_record *record = stand_in();
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return capability_of(device) / 10;
    case cudaDevAttrComputeCapabilityMinor: return capability_of(device) % 10;
    case cudaDevAttrMultiProcessorCount: return record->card.processors;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return record->card.threads;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return record->card.shared_kib << 10;
    case cudaDevAttrReservedSharedMemoryPerBlock: return capability_of(device) >= 80 ? 1024 : 0;
    case cudaDevAttrMemoryPoolsSupported: return record->has_pools;
    case cudaDevAttrConcurrentManagedAccess: return !record->pages;
#ifndef ONE_BLOCK_AT_A_TIME
    case cudaDevAttrClusterLaunch: return capability_of(device) >= 90;
#endif
    default: return 0;
    }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    ASK();
    REQUIRE(device >= 0 && device < stand_in()->gpus);
    *value = attribute_of(attr, device);
    return cudaSuccess;
}

#undef cudaGetDeviceProperties
#if STAND_IN_MAJOR == 12
#define cudaGetDeviceProperties cudaGetDeviceProperties_v2
#endif
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device); /* NOLINT */

/* Where the headers are of the other version, the part whose layout differs is rubbish. */
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    ASK();
    REQUIRE(device >= 0 && device < stand_in()->gpus);
    memset(prop, STAND_IN_MAJOR == CUDART_VERSION / 1000 ? 0 : 0x55,
           STAND_IN_MAJOR == 12 ? 1032 : 1008);
    memset(prop, 0, offsetof(struct cudaDeviceProp, maxGridSize) + sizeof prop->maxGridSize);
    snprintf(prop->name, sizeof prop->name, "Stand-in");
    prop->totalGlobalMem = (size_t)stand_in()->memory;
    if (STAND_IN_MAJOR != CUDART_VERSION / 1000)
        return cudaSuccess;
    prop->major = capability_of(device) / 10;
    prop->minor = capability_of(device) % 10;
    prop->multiProcessorCount = stand_in()->card.processors;
    prop->maxThreadsPerMultiProcessor = stand_in()->card.threads;
    prop->sharedMemPerMultiprocessor = (size_t)stand_in()->card.shared_kib << 10;
    return cudaSuccess;
}
