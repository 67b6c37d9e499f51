/* Every element-wise function of the flat and packed interfaces, behind one way of calling it and
 * beside its definition in plain C. */
#ifndef CUDAVEC_TESTS_FUNCTIONS_H
#define CUDAVEC_TESTS_FUNCTIONS_H

#include "cudavec/packed.h"
#include <stddef.h>

typedef enum element_type { F64, F32, I32 } element_type;

/* The arrays of a call: up to two inputs and the output, which some functions also read. */
enum { X, V, OUT, ARRAY_COUNT };

typedef struct call {
    void *arrays[ARRAY_COUNT];
    double scalars[3]; /* each must fit the element type */
    int64_t n;
    uint32_t threads;
    cudaStream_t stream;
} call;

/* A result may differ from `value` by `tolerance`; if that is 0 it must have the same bits. */
typedef struct expectation {
    double value;
    double tolerance;
    bool may_overflow; /* the tolerance reaches past the largest float */
} expectation;

typedef struct function {
    const char *name;
    element_type type; /* F64 in the flat interface, else in the packed one */
    int inputs;        /* how many of X and V it reads */
    void (*run)(const call *);
    expectation (*expect)(const double elements[ARRAY_COUNT], const double scalars[3]);
} function;

extern const function functions[];
extern const size_t function_count;

const function *function_named(const char *name);
bool function_uses(const function *, int array);

size_t element_size(element_type);
double element_get(element_type, const void *array, size_t index);
void element_set(element_type, void *array, size_t index, double value);
/* Half are of everyday size, and half are any bits at all. */
double element_random(element_type, uint64_t *state);

bool expectation_met(expectation, double actual);

#endif
