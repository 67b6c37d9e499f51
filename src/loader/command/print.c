/* C values as text, in the syntax that arguments have. */
#include "command.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* With no more digits than it takes to read the same value back. */
static void print_float(const ctype *type, double value) {
    bool is_single = type->scalar_size == sizeof(float);
    char text[40] = "nan";
    for (int digits = is_single ? 6 : 15; digits <= 17 && !isnan(value); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    fputs(text, stdout);
}

static void print_integer(const ctype *type, int64_t value) {
    const cconstant *constant = ctype_constant_valued(type, value);
    if (constant)
        fputs(constant->name, stdout);
    else if (type->kind == CTYPE_BOOL)
        fputs(value ? "true" : "false", stdout);
    else if (type->kind == CTYPE_UNSIGNED)
        printf("%" PRIu64, (uint64_t)value);
    else
        printf("%" PRId64, value);
}

static void print_pointer(const ctype *type, const void *address) {
    if (!address) {
        fputs("null", stdout);
    } else if (type->target->is_char) {
        fputs(address, stdout);
    } else if (is_array_handle(type)) {
        char *text = NULL;
        session_check(session_api()->cv_to_text(&text, address));
        fputs(text, stdout);
        session_api()->cv_free_text(text);
    } else {
        printf("0x%" PRIxPTR, (uintptr_t)address);
    }
}

static void print_struct(const cstruct *record, const char *memory) {
    for (size_t i = 0; i < record->field_count; i++) {
        printf("%s%s=", i > 0 ? ", " : "{", record->fields[i].name);
        print_value(record->fields[i].type, memory + record->fields[i].offset);
    }
    putchar('}');
}

void print_elements(const ctype *element, size_t count, const void *memory) {
    if (element->is_char) {
        printf("%.*s", (int)count, (const char *)memory);
        return;
    }
    putchar('[');
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? ", " : "", stdout);
        print_value(element, (const char *)memory + i * ctype_size(element));
    }
    putchar(']');
}

void print_value(const ctype *type, const void *memory) {
    switch (type->kind) {
    case CTYPE_FLOAT: print_float(type, ctype_load_float(type, memory)); break;
    case CTYPE_POINTER: print_pointer(type, ctype_load_pointer(memory)); break;
    case CTYPE_ARRAY: print_elements(type->target, type->count, memory); break;
    case CTYPE_STRUCT: print_struct(type->record, memory); break;
    default: print_integer(type, ctype_load_integer(type, memory));
    }
}
