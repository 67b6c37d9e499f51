/* What the tests of Cuda_Matmul and Cuda_Conv2d share: their inputs, and the bound on a sum. */
#ifndef CUDAVEC_TESTS_SUMS_H
#define CUDAVEC_TESTS_SUMS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum filling {
    WHOLE_NUMBERS, /* small ones, whose sums are exact */
    FRACTIONS,
    NOT_ALL_FINITE /* whole numbers, with an infinity and a NaN or two among them */
} filling;

/* Random values, for free(). */
double *matrix_random(size_t count, filling);

typedef struct sum {
    long double value, magnitude;
    size_t terms;
} sum;

void sum_add_product(sum *, double a, double b);
bool sum_allows(sum, filling, double actual);

#endif
