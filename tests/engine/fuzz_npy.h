/* The fuzz target of the .npy reader. For a long run under libFuzzer:
 *
 *     CC=clang cmake -S . -B build-fuzz -DCUDAVEC_SANITIZE=address,undefined,fuzzer-no-link
 *     cmake --build build-fuzz --target fuzz_npy && build-fuzz/bin/fuzz_npy FOLDER_OF_NPY_FILES */
#ifndef CUDAVEC_TESTS_FUZZ_NPY_H
#define CUDAVEC_TESTS_FUZZ_NPY_H

#include <stddef.h>
#include <stdint.h>

/* Loads the bytes as a .npy file, through a file in the working folder. It aborts if the reader
 * breaks a promise, and gives 0 as libFuzzer requires. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* How many inputs were arrays. */
extern int fuzz_npy_accepted;

#endif
