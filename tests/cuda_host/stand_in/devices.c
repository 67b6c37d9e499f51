/* The record, errors, devices, streams and events. */
#include "calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local cudaError_t last_error;
static _Thread_local int current;

stand_in_record *stand_in(void) {
    static stand_in_record record;
    if (!record.capability) {
        const char *capability = getenv("STAND_IN_CAPABILITY");
        record.capability = capability ? (int)strtol(capability, NULL, 10) : 90;
        record.gpus = 2;
        record.memory = INT64_C(16) << 30;
    }
    return &record;
}

cudaError_t refuse(cudaError_t error) { return last_error = error; }

cudaError_t misuse(const char *function, const char *what) {
    fprintf(stderr, "stand-in: %s requires %s\n", function, what);
    stand_in()->misuses++;
    return refuse(cudaErrorInvalidValue);
}

cudaError_t call_arrives(const char *function) {
    stand_in_record *record = stand_in();
    const cudaError_t failure = record->failure;
    record->calls++;
    if (failure == cudaSuccess || (record->failing && strcmp(record->failing, function) != 0) ||
        record->calls_to_failure-- > 0)
        return cudaSuccess;
    record->failure = cudaSuccess;
    return refuse(failure);
}

int current_device(void) { return current; }

cudaError_t cudaGetLastError(void) {
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error) {
    static _Thread_local char text[64];
    snprintf(text, sizeof text, "the stand-in's error %d", (int)error);
    return text;
}

cudaError_t cudaGetDeviceCount(int *count) {
    ARRIVE();
    *count = stand_in()->gpus;
    return *count > 0 ? cudaSuccess : refuse(cudaErrorNoDevice);
}

cudaError_t cudaGetDevice(int *device) {
    ARRIVE();
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    ARRIVE();
    REQUIRE(device >= 0 && device < stand_in()->gpus);
    current = device;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    ARRIVE();
    REQUIRE(device >= 0 && device < stand_in()->gpus);
    *prop = (struct cudaDeviceProp){.name = "Stand-in",
                                    .totalGlobalMem = (size_t)stand_in()->memory,
                                    .multiProcessorCount = 40,
                                    .major = stand_in()->capability / 10,
                                    .minor = stand_in()->capability % 10};
#ifndef ONE_BLOCK_AT_A_TIME
    prop->clusterLaunch = prop->major >= 9;
#endif
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    ARRIVE();
    stand_in()->waits++;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    (void)stream;
    ARRIVE();
    stand_in()->waits++;
    return cudaSuccess;
}

struct CUevent_st {
    int device;
    void *stream;
};

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    (void)flags;
    ARRIVE();
    if (!(*event = malloc(sizeof **event)))
        return refuse(cudaErrorMemoryAllocation);
    **event = (struct CUevent_st){current, NULL};
    stand_in()->events++;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    ARRIVE();
    REQUIRE(event && event->device == current);
    event->stream = stream;
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    ARRIVE();
    REQUIRE(event && flags == 0);
    stand_in()->recorded_stream = event->stream;
    stand_in()->waiting_stream = stream;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    REQUIRE(event);
    free(event);
    stand_in()->events--;
    return call_arrives(__func__);
}
