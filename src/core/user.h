/* A user's own CUDA C, as a back end gets it. */
#ifndef CORE_USER_H
#define CORE_USER_H

#include "core/dtype.h"

enum { MAX_USER_OPERANDS = 16, MAX_USER_ARGUMENTS = 64 };

/* What a task's TERM_USER computes. */
typedef struct user_function {
    const char *text; /* defines user::cudavec_value(), which takes the operands in their classes */
    int operand_count;
    uint16_t operands[MAX_USER_OPERANDS]; /* terms */
} user_function;

/* kernels/user_signature.cuh mirrors these three. */
typedef enum parameter_form { PARAMETER_VALUE, PARAMETER_READS, PARAMETER_WRITES } parameter_form;

typedef struct user_parameter {
    int32_t form;
    int32_t dtype; /* of the value or of the pointer's target; CV_DTYPE_AUTO for any other type */
} user_parameter;

/* What a kernel that is called from another needs of that one. */
typedef struct user_needs {
    int32_t cluster[3]; /* extents, or zeros */
    bool keeps_state;   /* in variables, of which each compiled form has its own */
} user_needs;

typedef struct user_signature {
    int32_t count;
    user_parameter parameters[MAX_USER_ARGUMENTS];
    user_needs needs; /* which the host adds */
} user_signature;

/* The bounds of some memory that a command touches. */
typedef struct memory_span {
    const char *first;
    int64_t bytes;
    bool written;
} memory_span;

typedef struct user_kernel {
    const char *source, *name; /* the name is an identifier */
    int64_t grid[3], block[3], shared_bytes;
    user_needs needs;
    void **arguments;           /* the address of each parameter's value */
    const memory_span *buffers; /* of the arrays among them */
    int buffer_count, argument_count;
    uint64_t addresses; /* a bit for each argument that is one */
    const void *gate;   /* or NULL: an int64 on the device. The kernel runs only if that is 0 */
} user_kernel;

#endif
