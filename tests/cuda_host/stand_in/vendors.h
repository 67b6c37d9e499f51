/* The record of the stand-in for the vendors' libraries. */
#ifndef CUDAVEC_TESTS_VENDORS_H
#define CUDAVEC_TESTS_VENDORS_H

#include <stdbool.h>
#include <stdint.h>

enum { ENGINES = 4 };

typedef struct vendors_record {
    int64_t wanted_bytes; /* free, to make a handle or a plan */
    bool fails_to_run;
    int64_t runs, matrices;
    int product_type; /* a cudaDataType */

    /* Of cuBLASLt and cuDNN. A note is 0 for none, or one more than cuDNN's number for it. */
    bool has_no_kernel, dnn_is_older;
    int engine_notes[ENGINES], engine;
    int64_t engine_workspaces[ENGINES];
    int64_t choices, biased_products, convolutions, descriptors;
} vendors_record;

vendors_record *vendors(void);

#endif
