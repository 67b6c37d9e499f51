/* What the stand-in's files share. */
#ifndef CUDAVEC_TESTS_STAND_IN_CALLS_H
#define CUDAVEC_TESTS_STAND_IN_CALLS_H

#include "stand_in.h"

/* Counts a call, and gives the failure that is due, or cudaSuccess. */
cudaError_t call_arrives(const char *function);
/* Both keep the error for cudaGetLastError(), and give it. */
cudaError_t refuse(cudaError_t error);
cudaError_t misuse(const char *function, const char *what);
int current_device(void);

#define ARRIVE()                                        \
    do {                                                \
        const cudaError_t due = call_arrives(__func__); \
        if (due != cudaSuccess)                         \
            return due;                                 \
    } while (0)

#define REQUIRE(condition)                       \
    do {                                         \
        if (!(condition))                        \
            return misuse(__func__, #condition); \
    } while (0)

#endif
