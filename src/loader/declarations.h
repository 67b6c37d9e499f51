/* A parsed set of C declarations. docs/loader.md has the grammar. One thread uses a set at a time.
 */
#ifndef CUDAVEC_LOADER_DECLARATIONS_H
#define CUDAVEC_LOADER_DECLARATIONS_H

#include "ctype.h"

enum {
    LOADER_MAX_TEXT = 4 << 20,   /* bytes of declarations */
    LOADER_MAX_NAME = 127,       /* bytes */
    LOADER_MAX_PARAMETERS = 32,  /* of a function */
    LOADER_MAX_FIELDS = 256,     /* of a struct */
    LOADER_MAX_DEPTH = 16,       /* of pointers, arrays, structs and brackets inside each other */
    LOADER_MAX_OBJECT = 1 << 24, /* bytes of a struct or an array */
    LOADER_MAX_BY_VALUE = 4096   /* bytes of a struct that is passed or returned by value */
};

typedef struct loader_error {
    char text[512];
} loader_error;

/* Formats the error, and returns false. */
bool loader_fail(loader_error *error, const char *format, ...);

typedef struct cfunction {
    const char *name;
    const ctype *result;
    const cmember *parameters;
    size_t parameter_count;
    /* loader_bind() fills these in. */
    void (*address)(void);
    ffi_cif *cif;
} cfunction;

typedef struct declarations declarations;

/* NULL on failure, with an error such as "line 3, column 7: unknown type 'foo'". The set keeps no
 * reference to `text`. */
declarations *declarations_parse(const char *text, size_t length, loader_error *error);
void declarations_free(declarations *set);

/* Hashed; NULL for a name that is not declared as such. */
cfunction *declarations_function(const declarations *set, const char *name);
const cconstant *declarations_constant(const declarations *set, const char *name);
const ctype *declarations_typedef(const declarations *set, const char *name);

/* In the order of the text, and NULL past the last. */
cfunction *declarations_function_at(const declarations *set, size_t index);

/* Reads a type such as "const char *" or "SizeND". Each call grows the set a little. */
const ctype *declarations_parse_type(declarations *set, const char *text, loader_error *error);

/* Zeroed memory that lives as long as the set, or NULL. */
void *declarations_allocate(declarations *set, size_t bytes);

#endif
