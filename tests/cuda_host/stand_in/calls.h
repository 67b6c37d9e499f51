/* What the stand-in's files share. */
#ifndef CUDAVEC_TESTS_STAND_IN_CALLS_H
#define CUDAVEC_TESTS_STAND_IN_CALLS_H

#include "stand_in.h"

/* Counts a call, and gives the failure that is due, or cudaSuccess. A query needs no context. */
cudaError_t call_arrives(const char *function);
cudaError_t query_arrives(const char *function);
/* Both keep the error for cudaGetLastError(), and give it. */
cudaError_t refuse(cudaError_t error);
cudaError_t misuse(const char *function, const char *what);
/* That of the current context. With none, cudart makes the first GPU's. */
int current_device(void);
int capability_of(int device);

bool any_stream_captures(void);
/* The driver's cuStreamGetCaptureInfo. */
cudaError_t capture_describe(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                             unsigned long long *id, cudaGraph_t *graph,
                             const cudaGraphNode_t **last, const cudaGraphEdgeData **edges,
                             size_t *last_count);

/* The version of CUDA that this build stands in for. */
#ifndef STAND_IN_MAJOR
#define STAND_IN_MAJOR 13
#endif
enum { MOST_GPUS = 16 };

#define UNLESS_FAILING(arrival)          \
    do {                                 \
        const cudaError_t due = arrival; \
        if (due != cudaSuccess)          \
            return due;                  \
    } while (0)
#define ARRIVE() UNLESS_FAILING(call_arrives(__func__))
#define ASK() UNLESS_FAILING(query_arrives(__func__))

#define REQUIRE(condition)                       \
    do {                                         \
        if (!(condition))                        \
            return misuse(__func__, #condition); \
    } while (0)

#endif
