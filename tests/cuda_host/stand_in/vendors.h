/* The record of the stand-in for cuBLAS, cuSOLVER and cuFFT. */
#ifndef CUDAVEC_TESTS_VENDORS_H
#define CUDAVEC_TESTS_VENDORS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct vendors_record {
    int64_t wanted_bytes; /* free, to make a handle or a plan */
    bool fails_to_run;
    int64_t runs, matrices;
    int product_type; /* a cudaDataType */
} vendors_record;

vendors_record *vendors(void);

#endif
