#ifndef CUDAVEC_TESTS_EMULATED_TRANSLATE_H
#define CUDAVEC_TESTS_EMULATED_TRANSLATE_H

#include <stdbool.h>
#include <stdio.h>

/* Writes preprocessed CUDA C as C++ for the prelude. False if memory runs out. */
bool translate(FILE *out, const char *source, int architecture);

#endif
