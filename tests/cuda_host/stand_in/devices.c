/* Errors, contexts, streams and events. */
#include "calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local cudaError_t last_error;

cudaError_t refuse(cudaError_t error) { return last_error = error; }

cudaError_t misuse(const char *function, const char *what) {
    fprintf(stderr, "stand-in: %s requires %s\n", function, what);
    stand_in()->misuses++;
    return refuse(cudaErrorInvalidValue);
}

cudaError_t query_arrives(const char *function) {
    stand_in_record *record = stand_in();
    const cudaError_t failure = record->failure;
    record->calls++;
    if (failure == cudaSuccess || (record->failing && strcmp(record->failing, function) != 0) ||
        record->calls_to_failure-- > 0)
        return cudaSuccess;
    record->failure = cudaSuccess;
    return refuse(failure);
}

static struct CUctx_st {
    int device;
    bool is_hosts;
} primaries[MOST_GPUS], hosts[MOST_GPUS];
static _Thread_local stand_in_context current;

stand_in_context *stand_in_current(void) { return &current; }

stand_in_context stand_in_hosts_context(int device) {
    hosts[device] = (struct CUctx_st){device, true};
    return &hosts[device];
}

static stand_in_context primary_make(int device) {
    stand_in()->contexts |= 1U << device;
    primaries[device].device = device;
    return &primaries[device];
}

int current_device(void) {
    if (!current)
        current = primary_make(0);
    return current->device;
}

cudaError_t call_arrives(const char *function) {
    current_device();
    stand_in()->calls_in_hosts_context += current->is_hosts;
    return query_arrives(function);
}

cudaError_t cudaGetDevice(int *device) {
    ASK();
    *device = current ? current->device : 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    ASK();
    REQUIRE(device >= 0 && device < stand_in()->gpus);
    current = primary_make(device);
    return cudaSuccess;
}

static cudaError_t cuDeviceGet(int *handle, int ordinal) {
    ASK();
    REQUIRE(ordinal >= 0 && ordinal < stand_in()->gpus);
    *handle = ordinal;
    return cudaSuccess;
}

static cudaError_t cuDevicePrimaryCtxRetain(stand_in_context *context, int handle) {
    ASK();
    *context = primary_make(handle);
    return cudaSuccess;
}

static cudaError_t cuCtxGetCurrent(stand_in_context *context) {
    ASK();
    *context = current;
    return cudaSuccess;
}

static cudaError_t cuCtxSetCurrent(stand_in_context context) {
    current = context;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr,
                                             unsigned cudaVersion, unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *driverStatus) {
    typedef void (*function)(void);
    static const struct {
        const char *name;
        function address;
    } known[] = {{"cuDeviceGet", (function)cuDeviceGet},
                 {"cuDevicePrimaryCtxRetain", (function)cuDevicePrimaryCtxRetain},
                 {"cuCtxGetCurrent", (function)cuCtxGetCurrent},
                 {"cuCtxSetCurrent", (function)cuCtxSetCurrent},
                 {"cuStreamGetCaptureInfo", (function)capture_describe}};
    ASK();
    REQUIRE((int)cudaVersion <= stand_in()->driver && flags == cudaEnableDefault);
    *funcPtr = NULL;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(known[i].name, symbol) == 0)
            memcpy((void *)funcPtr, (const void *)&known[i].address, sizeof *funcPtr);
    *driverStatus = *funcPtr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
}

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

cudaError_t cudaDeviceSynchronize(void) {
    ARRIVE();
    REQUIRE(!any_stream_captures());
    stand_in()->waits++;
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    (void)stream;
    ARRIVE();
    stand_in()->waits++;
    return stand_in()->is_busy ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    ARRIVE();
    stand_in()->awaited_stream = stream;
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
    **event = (struct CUevent_st){current_device(), NULL};
    stand_in()->events++;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    ARRIVE();
    REQUIRE(event && event->device == current_device());
    event->stream = stream;
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    ARRIVE();
    REQUIRE(event);
    return stand_in()->is_busy && !stand_in()->events_are_reached ? cudaErrorNotReady : cudaSuccess;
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
