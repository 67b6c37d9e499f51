/* Integers under 32 bits are i32s in a task. This finds where less will do. */
#ifndef CPU_NARROW_H
#define CPU_NARROW_H

#include "cpu/evaluator.h"

/* What a byte holds of a term that can be computed in bytes. */
typedef enum byte_form {
    BYTE_NONE,
    BYTE_LOW, /* its low bits. Of an operation, no others are read. */
    BYTE_SIGNED,
    BYTE_UNSIGNED
} byte_form;

typedef struct narrowing {
    uint8_t bits_read[MAX_TERMS + TASK_SPARE_TERMS]; /* the low bits that make a difference */
    uint8_t forms[MAX_TERMS + TASK_SPARE_TERMS];
} narrowing;

void narrowing_find(narrowing *self, const program *wanted);

/* The bits that a term's result is cut to, if it wraps an i32 into a narrower type, or else 32. */
int term_bits_kept(const term *source);

#endif
