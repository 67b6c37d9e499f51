#include "ctype.h"

#include <stdio.h>
#include <string.h>

size_t ctype_size(const ctype *type) {
    if (type->kind == CTYPE_ARRAY)
        return type->count * ctype_size(type->target);
    return type->kind == CTYPE_STRUCT ? type->record->size : type->scalar_size;
}

size_t ctype_alignment(const ctype *type) {
    if (type->kind == CTYPE_ARRAY)
        return ctype_alignment(type->target);
    return type->kind == CTYPE_STRUCT ? type->record->alignment : type->scalar_size;
}

bool ctype_is_integer(const ctype *type) {
    return type->kind == CTYPE_BOOL || type->kind == CTYPE_SIGNED || type->kind == CTYPE_UNSIGNED;
}

bool ctype_is_text(const ctype *type) {
    return type->kind == CTYPE_POINTER && type->target->is_char && type->target->is_const;
}

const ctype *ctype_wrapped_array(const ctype *type) {
    if (type->kind != CTYPE_STRUCT || type->record->field_count != 1)
        return NULL;
    const ctype *field = type->record->fields[0].type;
    return field->kind == CTYPE_ARRAY ? field : NULL;
}

const ctype *ctype_base(const ctype *type, int *pointer_depth) {
    for (*pointer_depth = 0; type->kind == CTYPE_POINTER; type = type->target)
        ++*pointer_depth;
    return type;
}

bool ctype_same(const ctype *a, const ctype *b) {
    if (a->kind != b->kind || a->scalar_size != b->scalar_size || a->record != b->record)
        return false;
    if (a->kind == CTYPE_ARRAY && a->count != b->count)
        return false;
    return !a->target || ctype_same(a->target, b->target);
}

static void text_append(ctype_text *out, const char *part) {
    size_t used = strlen(out->text);
    bool after_word = used > 0 && out->text[used - 1] != '*';
    bool gap = after_word && part[0] != '\0' && part[0] != '[';
    snprintf(out->text + used, sizeof out->text - used, "%s%s", gap ? " " : "", part);
}

static bool spelled_with_brackets(const ctype *type) { return !type->name[0] && type->count > 0; }

static void spell_left(ctype_text *out, const ctype *type) {
    if (type->name[0]) {
        text_append(out, type->is_const ? "const" : "");
        text_append(out, type->name);
        return;
    }
    spell_left(out, type->target);
    if (!spelled_with_brackets(type))
        text_append(out, type->is_const ? "*const" : "*");
}

ctype_text ctype_spell(const ctype *type, const char *name) {
    ctype_text out = {""};
    spell_left(&out, type);
    text_append(&out, name);
    for (; spelled_with_brackets(type); type = type->target) {
        char brackets[24];
        snprintf(brackets, sizeof brackets, "[%u]", (unsigned)type->count);
        text_append(&out, brackets);
    }
    return out;
}

typedef union scalar {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} scalar;

static scalar scalar_load(const ctype *type, const void *memory) {
    scalar value = {.u64 = 0};
    memcpy(&value, memory, type->scalar_size);
    return value;
}

int64_t ctype_load_integer(const ctype *type, const void *memory) {
    scalar value = scalar_load(type, memory);
    bool is_signed = type->kind == CTYPE_SIGNED;
    switch (type->scalar_size) {
    case 1: return is_signed ? (int64_t)(int8_t)value.u8 : (int64_t)value.u8;
    case 2: return is_signed ? (int64_t)(int16_t)value.u16 : (int64_t)value.u16;
    case 4: return is_signed ? (int64_t)(int32_t)value.u32 : (int64_t)value.u32;
    default: return (int64_t)value.u64;
    }
}

void ctype_store_integer(const ctype *type, void *memory, int64_t value) {
    scalar narrow;
    switch (type->scalar_size) {
    case 1: narrow.u8 = (uint8_t)value; break;
    case 2: narrow.u16 = (uint16_t)value; break;
    case 4: narrow.u32 = (uint32_t)value; break;
    default: narrow.u64 = (uint64_t)value;
    }
    memcpy(memory, &narrow, type->scalar_size);
}

bool ctype_holds_integer(const ctype *type, int64_t value) {
    if (type->kind == CTYPE_BOOL)
        return value == 0 || value == 1;
    scalar narrow;
    ctype_store_integer(type, &narrow, value);
    return ctype_load_integer(type, &narrow) == value;
}

double ctype_load_float(const ctype *type, const void *memory) {
    scalar value = scalar_load(type, memory);
    return type->scalar_size == sizeof(float) ? value.f32 : value.f64;
}

void ctype_store_float(const ctype *type, void *memory, double value) {
    scalar narrow = {.f64 = value};
    if (type->scalar_size == sizeof(float))
        narrow.f32 = (float)value;
    memcpy(memory, &narrow, type->scalar_size);
}

void *ctype_load_pointer(const void *memory) {
    void *pointer;
    memcpy((void *)&pointer, memory, sizeof pointer);
    return pointer;
}

void ctype_store_pointer(void *memory, const void *pointer) {
    memcpy(memory, (const void *)&pointer, sizeof pointer);
}

const cmember *ctype_field_named(const ctype *type, const char *name) {
    for (size_t i = 0; i < type->record->field_count; i++) {
        if (strcmp(type->record->fields[i].name, name) == 0)
            return &type->record->fields[i];
    }
    return NULL;
}

const cconstant *ctype_constant_named(const ctype *type, const char *name) {
    const cconstant *constant = type->constants;
    while (constant && strcmp(constant->name, name) != 0)
        constant = constant->next;
    return constant;
}

const cconstant *ctype_constant_valued(const ctype *type, int64_t value) {
    const cconstant *constant = type->constants;
    while (constant && constant->value != value)
        constant = constant->next;
    return constant;
}
