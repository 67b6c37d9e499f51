#include "command.h"

#include "platform/platform.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static loader opened;
static cudavec_api api;
static const char *missing_export; /* the first of `api` that the library lacks */

_Noreturn void command_fail(int status, const char *format, ...) {
    fflush(stdout);
    fputs("cudavec: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(status);
}

static const char *library_beside_command(void) {
    static const char *const places[] = {"/../lib/", "/", CUDAVEC_ROCK_FOLDER};
    static char path[PATH_BYTES + 64];
    char folder[PATH_BYTES];
    if (!library_folder(folder, (library_function)command_main))
        command_fail(EXIT_FAILURE, "cannot find the command's own folder; use --library");
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(path, sizeof path, "%s%s%s", folder, places[i], CUDAVEC_LIBRARY_FILE);
        FILE *file = file_open(path, "rb");
        if (file) {
            fclose(file);
            return path;
        }
    }
    command_fail(EXIT_FAILURE, "%s is neither in %s nor in ../lib from there; use --library",
                 CUDAVEC_LIBRARY_FILE, folder);
}

#define EXPORT(name) \
    { #name, offsetof(cudavec_api, name) }
static const struct {
    const char *name;
    size_t offset;
} api_exports[] = {
    EXPORT(cv_last_error),
    EXPORT(cv_clear_error),
    EXPORT(cv_version),
    EXPORT(cv_gpu_count),
    EXPORT(cv_default_device),
    EXPORT(cv_cpu_reason),
    EXPORT(cv_parse_device),
    EXPORT(cv_device_name),
    EXPORT(cv_device_property),
    EXPORT(cv_dependency_name),
    EXPORT(cv_dependency_path),
    EXPORT(cv_cache_directory),
    EXPORT(cv_set_default_device),
    EXPORT(cv_pack_path),
    EXPORT(cv_pack_collect),
    EXPORT(cv_pack_add),
    EXPORT(cv_pack_write),
    EXPORT(cv_retain),
    EXPORT(cv_release),
    EXPORT(cv_ndim),
    EXPORT(cv_scalar_bool),
    EXPORT(cv_scalar_int),
    EXPORT(cv_scalar_float),
    EXPORT(cv_scalar_complex),
    EXPORT(cv_from_host),
    EXPORT(cv_cast),
    EXPORT(cv_load),
    EXPORT(cv_to_text),
    EXPORT(cv_free_text),
    EXPORT(CudaMalloc),
    EXPORT(CudaMemcpy),
    EXPORT(CudaDeviceSynchronize),
};

static void api_resolve(void) {
    for (size_t i = 0; i < sizeof api_exports / sizeof *api_exports; i++) {
        library_function function = library_symbol(opened.library, api_exports[i].name);
        memcpy((char *)&api + api_exports[i].offset, (const void *)&function, sizeof function);
        if (!function && !missing_export)
            missing_export = api_exports[i].name;
    }
}

void session_open(const char *library, const char *declarations_text,
                  const char *declarations_file) {
    const char *path = library ? library : library_beside_command();
    size_t length = declarations_text ? strlen(declarations_text) : 0;
    loader_error error;
    if (declarations_file ? !loader_open_with_file(&opened, path, declarations_file, &error)
                          : !loader_open(&opened, path, declarations_text, length, &error))
        command_fail(EXIT_FAILURE, "%s", error.text);
    api_resolve();
}

loader *session_loader(void) { return &opened; }

void *session_allocate(size_t count, size_t size) {
    void *memory = declarations_allocate(opened.declared, count * size);
    if (!memory)
        command_fail(EXIT_FAILURE, "out of memory");
    return memory;
}

const ctype *session_type(const char *text) {
    loader_error error;
    const ctype *type = declarations_parse_type(opened.declared, text, &error);
    if (!type)
        command_fail(EXIT_FAILURE, "%s", error.text);
    return type;
}

bool session_is_cudavec(void) { return !missing_export; }

const cudavec_api *session_api(void) {
    if (missing_export)
        command_fail(EXIT_FAILURE, "this needs libcudavec, but the library has no %s",
                     missing_export);
    return &api;
}

void session_check(cv_status status) {
    if (status != CV_OK)
        command_fail(EXIT_FAILURE, "%s", session_api()->cv_last_error());
}
