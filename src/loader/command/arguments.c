/* Literals as C values, checked against their declared types. */
#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LIST_BYTES = 1 << 30,
    /* A prototype shows one pointer where a function may use a pair or a triple. */
    SPARE_BYTES = 64
};

_Noreturn void argument_fail(const argument *self, const char *format, ...) {
    char cause[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    command_fail(EXIT_USAGE, "%s: argument %d (%s): %s", self->function->name,
                 (int)(self->parameter - self->function->parameters) + 1,
                 ctype_spell(self->parameter->type, self->parameter->name).text, cause);
}

static _Noreturn void fail_expected(const argument *self, const literal *given, const char *what) {
    if (given->word)
        argument_fail(self, "expected %s, got '%s'", what, given->word);
    argument_fail(self, "expected %s, got a list", what);
}

static void check_length(const argument *self, size_t expected, size_t given) {
    if (given != expected)
        argument_fail(self, "expected %zu elements, got %zu", expected, given);
}

static bool is_word(const literal *given, const char *word) {
    return given->word && strcmp(given->word, word) == 0;
}

/* ---- Numbers ---- */

/* Whether `word` is the last words of a constant's name, as row_major is of CV_ROW_MAJOR. */
static bool abbreviates(const char *word, const char *name) {
    if (strlen(word) > strlen(name))
        return false;
    const char *tail = name + strlen(name) - strlen(word);
    bool same = tail == name || tail[-1] == '_';
    for (size_t i = 0; same && word[i]; i++)
        same = tolower((unsigned char)word[i]) == tolower((unsigned char)tail[i]);
    return same;
}

static int64_t read_enum(const argument *self, const char *word, const ctype *type) {
    const cconstant *found = ctype_constant_named(type, word);
    if (found)
        return found->value;
    for (const cconstant *constant = type->constants; constant; constant = constant->next) {
        if (!abbreviates(word, constant->name))
            continue;
        if (found)
            argument_fail(self, "'%s' could be %s or %s", word, found->name, constant->name);
        found = constant;
    }
    if (!found)
        argument_fail(self, "'%s' is no constant of '%s', such as %s", word, type->name,
                      type->constants->name);
    return found->value;
}

static int64_t read_named_integer(const argument *self, const literal *given, const ctype *type) {
    if (type->constants)
        return read_enum(self, given->word, type);
    const cconstant *constant = declarations_constant(session_loader()->declared, given->word);
    if (constant)
        return constant->value;
    if (is_word(given, "true") || is_word(given, "false"))
        return is_word(given, "true");
    if (!session_is_cudavec() || strcmp(type->name, "cv_device") != 0)
        fail_expected(self, given, type->kind == CTYPE_BOOL ? "true or false" : "an integer");
    cv_device device = CV_DEVICE_DEFAULT;
    if (!is_word(given, "default") && session_api()->cv_parse_device(&device, given->word) != CV_OK)
        argument_fail(self, "%s", session_api()->cv_last_error());
    return device;
}

static int64_t read_digits(const argument *self, const literal *given, const ctype *type) {
    const char *word = given->word;
    int base = strpbrk(word, "xX") ? 16 : 10;
    char *end;
    errno = 0;
    int64_t value =
        word[0] == '-' ? strtoll(word, &end, base) : (int64_t)strtoull(word, &end, base);
    if (*end || end == word)
        fail_expected(self, given, "an integer");
    bool passes_int64 = word[0] != '-' && value < 0;
    if (errno == ERANGE || (passes_int64 && type->kind != CTYPE_UNSIGNED))
        argument_fail(self, "%s does not fit in '%s'", word, type->name);
    return value;
}

static int64_t read_integer(const argument *self, const literal *given, const ctype *type) {
    if (!given->word)
        fail_expected(self, given, "an integer");
    bool is_name = isalpha((unsigned char)given->word[0]) || given->word[0] == '_';
    int64_t value = (is_name ? read_named_integer : read_digits)(self, given, type);
    if (!ctype_holds_integer(type, value))
        argument_fail(self, "%s does not fit in '%s'", given->word, type->name);
    return value;
}

static double read_float(const argument *self, const literal *given, const ctype *type) {
    if (!given->word)
        fail_expected(self, given, "a number");
    char *end;
    errno = 0;
    double value =
        type->scalar_size == sizeof(float) ? strtof(given->word, &end) : strtod(given->word, &end);
    if (*end)
        fail_expected(self, given, "a number");
    if (errno == ERANGE && isinf(value))
        argument_fail(self, "%s does not fit in '%s'", given->word, type->name);
    return value;
}

/* ---- Lists and structs ---- */

/* Numbers may come in rows, which are joined. With NULL for `memory` this only counts. */
static size_t store_items(const argument *self, const literal *list, const ctype *element,
                          char *memory) {
    bool is_number = ctype_is_integer(element) || element->kind == CTYPE_FLOAT;
    size_t count = 0;
    for (const literal *item = list->first; item; item = item->next) {
        char *at = memory ? memory + count * ctype_size(element) : NULL;
        if (item->field)
            argument_fail(self, "'%s=' is only for the fields of a struct", item->field);
        if (is_number && !item->word) {
            count += store_items(self, item, element, at);
            continue;
        }
        if (at)
            argument_store(self, item, element, at);
        count++;
    }
    return count;
}

static void store_array(const argument *self, const literal *given, const ctype *type,
                        char *memory) {
    if (given->word && type->target->is_char) {
        if (strlen(given->word) >= type->count)
            argument_fail(self, "'%s' is longer than %zu bytes", given->word, type->count - 1);
        memcpy(memory, given->word, strlen(given->word) + 1);
        return;
    }
    if (given->word)
        fail_expected(self, given, "a list");
    check_length(self, type->count, store_items(self, given, type->target, NULL));
    store_items(self, given, type->target, memory);
}

static void store_struct(const argument *self, const literal *given, const ctype *type,
                         char *memory) {
    if (given->word)
        fail_expected(self, given, "a struct such as {1, 2}");
    const ctype *wrapped = ctype_wrapped_array(type);
    const literal *item = given->first;
    if (wrapped && !wrapped->target->is_char && item && item->word && !item->field) {
        store_array(self, given, wrapped, memory);
        return;
    }
    const cmember *field = type->record->fields, *end = field + type->record->field_count;
    for (; item; item = item->next, field++) {
        field = item->field ? ctype_field_named(type, item->field) : field;
        if (!field)
            argument_fail(self, "'%s' has no field '%s'", type->name, item->field);
        if (field == end)
            argument_fail(self, "'%s' has no field after '%s'", type->name, end[-1].name);
        argument_store(self, item, field->type, memory + field->offset);
    }
}

/* ---- Pointers ---- */

static const ctype *element_of(const argument *self, const literal *given, const ctype *target) {
    const element_type *named = given->type;
    if (named && named->dtype != named->c_dtype)
        argument_fail(self, "C has no type for %s", named->name);
    const ctype *element = named ? session_type(named->c_type) : target;
    if (target->kind == CTYPE_VOID && !named)
        argument_fail(self, "expected null, or values with a type, as in float64:[1, 2]");
    if (target->kind != CTYPE_VOID && ctype_size(target) == 0)
        fail_expected(self, given, "null");
    if (target->kind != CTYPE_VOID && !ctype_same(element, target))
        argument_fail(self, "expected '%s' values, not %s", target->name, named ? named->name : "");
    return element;
}

/* How many values `out` or `out:N` asks for. */
static size_t read_out_count(argument *self, const literal *given, const ctype *type) {
    if (type->target->is_const)
        argument_fail(self, "this is an input, so it cannot be 'out'");
    self->is_out = true;
    if (!is_word(given, "out")) {
        literal count = {.word = given->word + strlen("out:")};
        return (size_t)read_integer(self, &count, session_type("uint32_t"));
    }
    self->is_single = type->count == 0;
    return self->is_single ? 1 : type->count;
}

/* Makes the values that a pointer points to, and notes them in `self`. */
static void *store_pointed(argument *self, const literal *given, const ctype *type) {
    self->element = element_of(self, given, type->target);
    if (!given->word) {
        self->is_single = self->element->kind == CTYPE_STRUCT && given->first &&
                          (given->first->word || given->first->field);
        self->count = self->is_single ? 1 : store_items(self, given, self->element, NULL);
    } else if (is_word(given, "out") || strncmp(given->word, "out:", strlen("out:")) == 0) {
        self->count = read_out_count(self, given, type);
    } else {
        fail_expected(self, given, "a list, out, out:N or null");
    }
    if (type->count > 0)
        check_length(self, type->count, self->count);
    if (self->count > MAX_LIST_BYTES / ctype_size(self->element))
        argument_fail(self, "a list may have at most %d bytes", MAX_LIST_BYTES);
    self->host = session_allocate(self->count * ctype_size(self->element) + SPARE_BYTES, 1);
    if (!given->word && self->is_single)
        argument_store(self, given, self->element, self->host);
    else if (!given->word)
        store_items(self, given, self->element, self->host);
    return self->host;
}

static const void *read_pointer(argument *self, const literal *given, const ctype *type) {
    if (is_word(given, "null"))
        return NULL;
    if (is_array_handle(type))
        return array_from_literal(self, given);
    if (ctype_is_text(type) && given->word)
        return given->word;
    return store_pointed(self, given, type);
}

void argument_store(const argument *self, const literal *given, const ctype *type, void *memory) {
    argument inner = *self; /* Only the outermost pointer's values are printed. */
    if (given->placed || (given->type && type->kind != CTYPE_POINTER))
        argument_fail(self, "a prefix such as device: or float32: does not belong here");
    switch (type->kind) {
    case CTYPE_FLOAT: ctype_store_float(type, memory, read_float(self, given, type)); break;
    case CTYPE_POINTER: ctype_store_pointer(memory, read_pointer(&inner, given, type)); break;
    case CTYPE_ARRAY: store_array(self, given, type, memory); break;
    case CTYPE_STRUCT: store_struct(self, given, type, memory); break;
    default: ctype_store_integer(type, memory, read_integer(self, given, type));
    }
}

/* ---- Whole arguments ---- */

/* The drop-in interfaces keep their numbers on the device; CudaMat's CUDA* only their floats. */
static bool belongs_on_device(const argument *self, const literal *given) {
    const ctype *target = self->parameter->type->target;
    if (given->placed)
        return given->placed == PLACEMENT_DEVICE;
    if (!is_drop_in_function(self->function) || target->kind == CTYPE_VOID)
        return false;
    return strncmp(self->function->name, "CUDA", strlen("CUDA")) != 0 ||
           strcmp(target->name, "float") == 0;
}

static void place_on_device(argument *self) {
    const cudavec_api *api = session_api();
    uint32_t bytes = (uint32_t)(self->count * ctype_size(self->element));
    api->cv_clear_error();
    self->device = api->CudaMalloc(bytes);
    if (self->device)
        api->CudaMemcpy(self->device, self->host, bytes, 1);
    session_check(api->cv_last_error()[0] ? CV_DEVICE_ERROR : CV_OK);
    ctype_store_pointer(self->value, self->device);
}

void argument_read(argument *self, const char *text) {
    const ctype *type = self->parameter->type;
    const char *dot = strrchr(text, '.');
    bool is_path = is_array_handle(type) && dot && strcmp(dot, ".npy") == 0;
    literal verbatim = {.word = text};
    loader_error error;
    const literal *given = ctype_is_text(type) || is_path ? &verbatim : literal_parse(text, &error);
    if (!given)
        argument_fail(self, "%s", error.text);
    if (given->field)
        argument_fail(self, "arguments go by position, without '%s='", given->field);
    self->value = session_allocate(1, ctype_size(type));
    if (type->kind != CTYPE_POINTER || is_array_handle(type)) {
        argument_store(self, given, type, self->value);
        return;
    }
    ctype_store_pointer(self->value, read_pointer(self, given, type));
    if (self->host && belongs_on_device(self, given))
        place_on_device(self);
}
