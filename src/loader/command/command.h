/* The parts of the cudavec command. It is short-lived: an error ends it, and what it allocates
 * lasts until then. */
#ifndef CUDAVEC_LOADER_COMMAND_H
#define CUDAVEC_LOADER_COMMAND_H

#include "loader/loader.h"

#include "cudavec/array.h"
#include "cudavec/pack.h"

enum { EXIT_USAGE = 2 };

/* The arguments are UTF-8. */
int command_main(int count, char **arguments);

/* Each takes the words after its name, and returns the exit status. */
int command_info(int count, char **words);
int command_exports(int count, char **words);
int command_describe(int count, char **words);
int command_call(int count, char **words);
int command_selftest(int count, char **words);
int command_pack(int count, char **words);
int command_plugin(int count, char **words);

/* ---- session.c: the open library ---- */

/* Prints "cudavec: " and the message to stderr, and exits. */
_Noreturn void command_fail(int status, const char *format, ...);

/* With no `library`, it opens the libcudavec beside the command. The others may be NULL too. */
void session_open(const char *library, const char *declarations_text,
                  const char *declarations_file);
loader *session_loader(void);
/* Zeroed. */
void *session_allocate(size_t count, size_t size);
const ctype *session_type(const char *text);

/* The functions of libcudavec that the command itself uses. */
typedef struct cudavec_api {
    const char *(*cv_last_error)(void);
    void (*cv_clear_error)(void);
    const char *(*cv_version)(void);
    int32_t (*cv_gpu_count)(void);
    cv_status (*cv_default_device)(cv_device *);
    const char *(*cv_cpu_reason)(void);
    cv_status (*cv_parse_device)(cv_device *, const char *);
    cv_status (*cv_device_name)(const char **, cv_device);
    cv_status (*cv_device_property)(int64_t *, cv_device, cv_property);
    const char *(*cv_dependency_name)(int64_t);
    cv_status (*cv_dependency_path)(const char **, const char *);
    const char *(*cv_cache_directory)(void);
    cv_status (*cv_set_default_device)(cv_device);
    cv_status (*cv_pack_path)(const char **);
    cv_status (*cv_pack_collect)(cv_collection);
    cv_status (*cv_pack_add)(const char *);
    cv_status (*cv_pack_write)(int64_t *, const char *, const char *);
    void (*cv_retain)(cv_array *);
    void (*cv_release)(cv_array *);
    int64_t (*cv_ndim)(const cv_array *);
    cv_status (*cv_scalar_bool)(cv_array **, bool);
    cv_status (*cv_scalar_int)(cv_array **, int64_t);
    cv_status (*cv_scalar_float)(cv_array **, double);
    cv_status (*cv_scalar_complex)(cv_array **, double, double);
    cv_status (*cv_from_host)(cv_array **, const void *, int64_t, const int64_t *, int64_t,
                              cv_dtype, cv_order, cv_device);
    cv_status (*cv_cast)(cv_array **, const cv_array *, cv_dtype);
    cv_status (*cv_load)(cv_array **, const char *, cv_device);
    cv_status (*cv_to_text)(char **, const cv_array *);
    void (*cv_free_text)(char *);
    void *(*CudaMalloc)(uint32_t);
    void (*CudaMemcpy)(void *, void *, uint32_t, uint32_t);
    void (*CudaDeviceSynchronize)(void);
} cudavec_api;

bool session_is_cudavec(void);
/* It fails for any other library. */
const cudavec_api *session_api(void);
/* Fails with libcudavec's own error, if the status is one. */
void session_check(cv_status status);

/* ---- literal.c: the syntax of arguments ---- */

/* A name of an array type, and the C type that holds its values on the host. */
typedef struct element_type {
    const char *name;
    cv_dtype dtype;
    const char *c_type;
    cv_dtype c_dtype; /* where it differs, C has no such type and the array is cast */
} element_type;

typedef enum placement { PLACEMENT_DEFAULT, PLACEMENT_HOST, PLACEMENT_DEVICE } placement;

/* [field=][host:|device:][type:] and then a word, or a list in square or curly brackets. */
typedef struct literal {
    const char *field; /* or NULL */
    placement placed;
    const element_type *type; /* or NULL */
    const char *word;         /* NULL for a list */
    size_t count;
    struct literal *first, *next;
} literal;

/* NULL on failure. */
const literal *literal_parse(const char *text, loader_error *error);
const element_type *element_type_named(const char *name);

/* ---- arguments.c and arrays.c: from literals to C values ---- */

typedef struct argument {
    const cfunction *function;
    const cmember *parameter;
    void *value;
    /* For a pointer to values that the command made: */
    const ctype *element;
    size_t count;
    char *host;
    void *device;   /* their copy, if they belong there */
    bool is_out;    /* given as `out` */
    bool is_single; /* one value, not a list of one */
    bool changed;   /* by the call */
} argument;

/* Names the function and the argument, and exits. */
_Noreturn void argument_fail(const argument *self, const char *format, ...);
void argument_read(argument *self, const char *text);
void argument_store(const argument *self, const literal *given, const ctype *type, void *memory);
/* Whether the type is libcudavec's `cv_array *`. */
bool is_array_handle(const ctype *type);
cv_array *array_from_literal(const argument *self, const literal *given);

/* ---- invocation.c: one call ---- */

typedef struct invocation {
    const cfunction *function;
    argument arguments[LOADER_MAX_PARAMETERS];
    void *result;
} invocation;

/* Whether the function is one of libcudavec's cv_*, or else of its drop-in interfaces. */
bool is_array_function(const cfunction *function);
bool is_drop_in_function(const cfunction *function);

invocation *invocation_prepare(const char *name, int count, char **words);
/* Uploads, calls and downloads. It returns libcudavec's error, or NULL. */
const char *invocation_run(invocation *self);

/* ---- trials.c ---- */

/* Collects the kernels of a drop-in interface, or gives false if none has that name. */
bool interface_collect(const char *name);

/* ---- print.c ---- */

void print_value(const ctype *type, const void *memory);
void print_elements(const ctype *element, size_t count, const void *memory);

#endif
