/* The declaration parser's fuzz target, for libFuzzer (see docs/loader.md) and test_fuzz.c. */
#include "fuzz_declarations.h"

#include "loader/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition) {
    if (!holds) {
        fprintf(stderr, "not true: %s\n", condition);
        abort();
    }
}

static void inspect_type(const ctype *type) {
    int depth;
    const ctype *base = ctype_base(type, &depth);
    REQUIRE(depth <= LOADER_MAX_DEPTH + 1);
    REQUIRE(ctype_size(base) <= LOADER_MAX_OBJECT);
    REQUIRE(ctype_same(type, type));
    size_t end = 0;
    for (size_t i = 0; base->record && i < base->record->field_count; i++) {
        const cmember *field = &base->record->fields[i];
        REQUIRE(field->offset >= end && field->offset % ctype_alignment(field->type) == 0);
        end = field->offset + ctype_size(field->type);
        REQUIRE(end > field->offset && end <= ctype_size(base));
    }
}

static void inspect_functions(const declarations *set) {
    for (size_t i = 0; declarations_function_at(set, i); i++) {
        const cfunction *function = declarations_function_at(set, i);
        prototype_text text;
        REQUIRE(declarations_function(set, function->name) == function);
        REQUIRE(strchr(loader_spell(&text, function), '(') != NULL);
        inspect_type(function->result);
        for (size_t j = 0; j < function->parameter_count; j++)
            inspect_type(function->parameters[j].type);
    }
}

bool fuzz_declarations(const char *text, size_t length) {
    loader_error error = {""};
    declarations *set = declarations_parse(text, length, &error);
    if (!set) {
        REQUIRE(strncmp(error.text, "line ", 5) == 0 || length > LOADER_MAX_TEXT);
        return false;
    }
    inspect_functions(set);
    declarations_free(set);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_declarations((const char *)data, size);
    return 0;
}
