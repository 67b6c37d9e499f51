#ifndef CUDAVEC_TESTS_FUZZ_DECLARATIONS_H
#define CUDAVEC_TESTS_FUZZ_DECLARATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Parses any bytes, and aborts if the outcome is unsound. True if they were accepted. */
bool fuzz_declarations(const char *text, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
