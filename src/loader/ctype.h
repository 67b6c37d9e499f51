/* C types as the loader describes them. All of them belong to a `declarations` set. */
#ifndef CUDAVEC_LOADER_CTYPE_H
#define CUDAVEC_LOADER_CTYPE_H

#include <ffi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ctype_kind {
    CTYPE_VOID,
    CTYPE_BOOL,
    CTYPE_SIGNED, /* enums too */
    CTYPE_UNSIGNED,
    CTYPE_FLOAT,
    CTYPE_POINTER,
    CTYPE_ARRAY,
    CTYPE_STRUCT,
    CTYPE_FUNCTION /* only ever the target of a pointer */
} ctype_kind;

typedef struct ctype ctype;

/* A struct's field or a function's parameter. */
typedef struct cmember {
    const char *name; /* "" for a parameter without one */
    const ctype *type;
    size_t offset; /* of a field */
} cmember;

/* Shared by every type that names one struct. An opaque struct has no fields and size 0. */
typedef struct cstruct {
    const char *tag; /* or NULL */
    const cmember *fields;
    size_t field_count;
    size_t size;
    size_t alignment;
    int depth;        /* of the structs and arrays inside it */
    ffi_type *layout; /* made when a call first passes it by value */
} cstruct;

typedef struct cconstant {
    const char *name;
    int64_t value;
    const struct cconstant *next; /* in its enum */
} cconstant;

struct ctype {
    ctype_kind kind;
    /* As the declaration spells it, less `const`: "cv_array", "cv_dtype", "int64_t", "unsigned
     * long", "struct tm". It is "" for a pointer or an array that no typedef names. */
    const char *name;
    bool is_const;
    bool is_char;        /* plain `char`, so a pointer to it is text */
    size_t scalar_size;  /* of a number or a pointer; ctype_size() serves every kind */
    const ctype *target; /* of a pointer, or an array's element */
    /* An array's length. A parameter such as `size_t shape[5]` is a pointer that keeps it. */
    size_t count;
    cstruct *record;            /* of a struct */
    const cconstant *constants; /* of an enum, else NULL */
};

/* 0 for void, functions and opaque structs. */
size_t ctype_size(const ctype *type);
size_t ctype_alignment(const ctype *type);

/* Bools and enums too. */
bool ctype_is_integer(const ctype *type);

/* Whether it points to `const char`. */
bool ctype_is_text(const ctype *type);

/* The array that is a struct's only field, as in `struct { size_t s[5]; }`, else NULL. Both faces
 * let its elements stand for the struct. */
const ctype *ctype_wrapped_array(const ctype *type);

/* What is left under all pointers, and how many they are: cv_array and 2 for `cv_array **`. */
const ctype *ctype_base(const ctype *type, int *pointer_depth);

/* Whether values of the two are interchangeable, whatever their names and `const`. */
bool ctype_same(const ctype *a, const ctype *b);

typedef struct ctype_text {
    char text[160];
} ctype_text;

/* The type in C, such as "const cv_array *const *", followed by `name`, which may be "". */
ctype_text ctype_spell(const ctype *type, const char *name);

/* ---- Values in memory, at any alignment ---- */

/* For bools, integers and enums. Unsigned 64-bit values travel as their bit pattern. */
int64_t ctype_load_integer(const ctype *type, const void *memory);
void ctype_store_integer(const ctype *type, void *memory, int64_t value);
/* Whether a value is in the type's range. Every bit pattern fits a 64-bit type. */
bool ctype_holds_integer(const ctype *type, int64_t value);

double ctype_load_float(const ctype *type, const void *memory);
void ctype_store_float(const ctype *type, void *memory, double value);

void *ctype_load_pointer(const void *memory);
void ctype_store_pointer(void *memory, const void *pointer);

/* A struct's field, or NULL. */
const cmember *ctype_field_named(const ctype *type, const char *name);

/* The constant of an enum type that has this name, or this value; else NULL. */
const cconstant *ctype_constant_named(const ctype *type, const char *name);
const cconstant *ctype_constant_valued(const ctype *type, int64_t value);

#endif
