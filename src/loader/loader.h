/* Opens any shared library and calls its functions by name, through libffi. */
#ifndef CUDAVEC_LOADER_LOADER_H
#define CUDAVEC_LOADER_LOADER_H

#include "declarations.h"

typedef struct loader {
    void *library;
    declarations *declared;
} loader;

/* `path` is UTF-8. With NULL for `text`, the declarations are those of the library's own
 * cv_declarations(). After a failure there is nothing to close. */
bool loader_open(loader *self, const char *path, const char *text, size_t length,
                 loader_error *error);
/* The same, with the declarations in a file. */
bool loader_open_with_file(loader *self, const char *path, const char *file, loader_error *error);
/* Frees every type and function too. Closing twice is harmless. */
void loader_close(loader *self);

/* Finds the function's symbol and prepares its call, the first time; after that it is one test. */
bool loader_bind(loader *self, cfunction *function, loader_error *error);

/* declarations_function() and loader_bind() in one; NULL on failure. */
cfunction *loader_function(loader *self, const char *name, loader_error *error);

/* Calls a bound function. arguments[i] points to the value of parameter i. `result` receives a
 * value of exactly the result's type, and may be NULL for void. */
void loader_call(const cfunction *function, void *result, void **arguments);

typedef struct prototype_text {
    char text[(LOADER_MAX_PARAMETERS + 1) * (sizeof(ctype_text) + 2)];
} prototype_text;

/* The function in C, such as "double frexp(double x, int *exponent)". */
const char *loader_spell(prototype_text *out, const cfunction *function);

#endif
