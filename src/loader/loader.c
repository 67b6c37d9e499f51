#include "loader.h"

#include "platform/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* MinGW's default ABI has another number in a libffi built by MSVC, where it returns wrong doubles
 * and no error. This one means the same in both. */
#if defined(_WIN64) && !defined(_M_ARM64) && !defined(__aarch64__)
#define LOADER_ABI FFI_WIN64
#else
#define LOADER_ABI FFI_DEFAULT_ABI
#endif

static const char *own_declarations(void *library) {
    library_function function = library_symbol(library, "cv_declarations");
    return function ? ((const char *(*)(void))function)() : NULL;
}

/* `source` names the declarations in errors. */
static bool open_declared(loader *self, const char *path, const char *text, size_t length,
                          const char *source, loader_error *error) {
    *self = (loader){.library = path[0] ? library_open(path) : NULL};
    if (!self->library)
        return loader_fail(error, "cannot open the library '%s': %s", path,
                           path[0] ? library_error() : "the path is empty");
    if (!text) {
        text = own_declarations(self->library);
        length = text ? strlen(text) : 0;
    }
    loader_error cause = {"none were given, and the library has no cv_declarations"};
    self->declared = text ? declarations_parse(text, length, &cause) : NULL;
    if (self->declared)
        return true;
    loader_close(self);
    return loader_fail(error, "%s: %s", source, cause.text);
}

bool loader_open(loader *self, const char *path, const char *text, size_t length,
                 loader_error *error) {
    return open_declared(self, path, text, length, "declarations", error);
}

bool loader_open_with_file(loader *self, const char *path, const char *file, loader_error *error) {
    *self = (loader){0};
    /* Pipes have no size, so read until the parser would refuse the text. */
    FILE *stream = file_open(file, "rb");
    char *text = stream ? malloc(LOADER_MAX_TEXT + 1) : NULL;
    size_t length = text ? fread(text, 1, LOADER_MAX_TEXT + 1, stream) : 0;
    bool opened = text && !ferror(stream)
                      ? open_declared(self, path, text, length, file, error)
                      : loader_fail(error, "cannot read '%s': %s", file, strerror(errno));
    free(text);
    if (stream)
        fclose(stream);
    return opened;
}

void loader_close(loader *self) {
    declarations_free(self->declared);
    if (self->library)
        library_close(self->library);
    *self = (loader){0};
}

static ffi_type *layout_of(declarations *set, const ctype *type);

/* libffi has no arrays, so each element counts as a field. With NULL this only counts them. */
static size_t flatten_fields(declarations *set, const cstruct *record, ffi_type **elements) {
    size_t count = 0;
    for (size_t i = 0; i < record->field_count; i++) {
        const ctype *field = record->fields[i].type, *element = field;
        while (element->kind == CTYPE_ARRAY)
            element = element->target;
        ffi_type *layout = layout_of(set, element);
        if (!layout)
            return 0;
        size_t repeats = ctype_size(field) / ctype_size(element);
        for (size_t j = 0; elements && j < repeats; j++)
            elements[count + j] = layout;
        count += repeats;
    }
    return count;
}

static ffi_type *struct_layout(declarations *set, cstruct *record) {
    if (record->layout)
        return record->layout;
    size_t count = flatten_fields(set, record, NULL);
    ffi_type *layout = declarations_allocate(set, sizeof *layout);
    ffi_type **elements = (ffi_type **)declarations_allocate(set, (count + 1) * sizeof(void *));
    if (count == 0 || !layout || !elements)
        return NULL;
    flatten_fields(set, record, elements);
    *layout = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = elements};
    record->layout = layout;
    return layout;
}

static ffi_type *integer_layout(size_t size, bool is_signed) {
    switch (size) {
    case 1: return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    case 2: return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    case 4: return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    default: return is_signed ? &ffi_type_sint64 : &ffi_type_uint64;
    }
}

/* NULL for lack of memory. */
static ffi_type *layout_of(declarations *set, const ctype *type) {
    switch (type->kind) {
    case CTYPE_VOID: return &ffi_type_void;
    case CTYPE_POINTER: return &ffi_type_pointer;
    case CTYPE_STRUCT: return struct_layout(set, type->record);
    case CTYPE_FLOAT:
        return type->scalar_size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
    default: return integer_layout(type->scalar_size, type->kind == CTYPE_SIGNED);
    }
}

static bool prepare_layout(ffi_type **layout, declarations *set, const cfunction *function,
                           const ctype *type, loader_error *error) {
    size_t size = ctype_size(type);
    if (type->kind == CTYPE_STRUCT && size == 0)
        return loader_fail(error, "%s: '%s' goes by value, but its fields are not declared",
                           function->name, type->name);
    if (size > LOADER_MAX_BY_VALUE)
        return loader_fail(error, "%s: '%s' goes by value, but has more than %d bytes",
                           function->name, type->name, LOADER_MAX_BY_VALUE);
    *layout = layout_of(set, type);
    return *layout || loader_fail(error, "%s: out of memory", function->name);
}

static bool prepare_call(declarations *set, cfunction *function, loader_error *error) {
    size_t count = function->parameter_count;
    ffi_type *layouts[LOADER_MAX_PARAMETERS], *result = NULL;
    if (!prepare_layout(&result, set, function, function->result, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!prepare_layout(&layouts[i], set, function, function->parameters[i].type, error))
            return false;
    }
    ffi_cif *cif = declarations_allocate(set, sizeof *cif);
    ffi_type **kept = (ffi_type **)declarations_allocate(set, count * sizeof(void *));
    if (!cif || !kept)
        return loader_fail(error, "%s: out of memory", function->name);
    memcpy((void *)kept, (void *)layouts, count * sizeof(void *));
    if (ffi_prep_cif(cif, LOADER_ABI, (unsigned)count, result, kept) != FFI_OK)
        return loader_fail(error, "%s: libffi cannot call this prototype", function->name);
    function->cif = cif;
    return true;
}

bool loader_bind(loader *self, cfunction *function, loader_error *error) {
    if (function->cif)
        return true;
    function->address = library_symbol(self->library, function->name);
    if (!function->address)
        return loader_fail(error, "'%s' is declared, but the library does not export it",
                           function->name);
    return prepare_call(self->declared, function, error);
}

cfunction *loader_function(loader *self, const char *name, loader_error *error) {
    cfunction *function = declarations_function(self->declared, name);
    if (!function) {
        loader_fail(error, "no function '%s' is declared", name);
        return NULL;
    }
    return loader_bind(self, function, error) ? function : NULL;
}

void loader_call(const cfunction *function, void *result, void **arguments) {
    /* libffi overwrites the entries of large structs, and writes small results as whole registers.
     */
    void *copies[LOADER_MAX_PARAMETERS];
    ffi_arg registers[4];
    for (size_t i = 0; i < function->parameter_count; i++)
        copies[i] = arguments[i];
    const ctype *type = function->result;
    size_t size = ctype_size(type);
    bool is_small = size <= sizeof registers;
    ffi_call(function->cif, function->address, is_small ? registers : result, copies);
    if (ctype_is_integer(type) && size < sizeof(ffi_arg))
        ctype_store_integer(type, result, (int64_t)registers[0]);
    else if (is_small && size > 0)
        memcpy(result, registers, size);
}

const char *loader_spell(prototype_text *out, const cfunction *function) {
    char *at = out->text, *end = at + sizeof out->text;
    at +=
        snprintf(at, (size_t)(end - at), "%s(", ctype_spell(function->result, function->name).text);
    for (size_t i = 0; i < function->parameter_count; i++) {
        const cmember *parameter = &function->parameters[i];
        at += snprintf(at, (size_t)(end - at), "%s%s", i > 0 ? ", " : "",
                       ctype_spell(parameter->type, parameter->name).text);
    }
    snprintf(at, (size_t)(end - at), "%s)", function->parameter_count > 0 ? "" : "void");
    return out->text;
}
