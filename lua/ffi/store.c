/* Lua values as C values, checked against their declared types. Tables are read raw. */
#include "objects.h"

#include <stdarg.h>
#include <string.h>

/* Lists behind pointers can nest without end, as in a table that contains itself. */
enum { MAX_PLACE_DEPTH = 4 * LOADER_MAX_DEPTH };

static void append_place(lua_State *L, const place *at) {
    if (!at)
        return;
    append_place(L, at->outer);
    if (at->field)
        lua_pushfstring(L, ", field '%s'", at->field);
    else
        lua_pushfstring(L, ", element %I", (lua_Integer)at->position);
    lua_concat(L, 2);
}

_Noreturn void converter_fail(const converter *c, const char *format, ...) {
    lua_State *L = c->L;
    if (c->function) {
        const cmember *parameter = &c->function->parameters[c->parameter];
        lua_pushfstring(L, "%s: argument %d (%s)", c->function->name, (int)c->parameter + 1,
                        ctype_spell(parameter->type, parameter->name).text);
    } else {
        lua_pushliteral(L, "buffer");
    }
    append_place(L, c->inside);
    va_list arguments;
    va_start(arguments, format);
    const char *cause = lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    raise_error(L, "%s: %s", lua_tostring(L, -2), cause);
}

void converter_anchor(const converter *c) {
    if (lua_isnil(c->L, c->anchors)) {
        lua_newtable(c->L);
        lua_replace(c->L, c->anchors);
    }
    lua_pushboolean(c->L, true);
    lua_rawset(c->L, c->anchors);
}

static _Noreturn void fail_expected(const converter *c, int index, const char *expected) {
    const memory *given = memory_test(c->L, index);
    if (given)
        converter_fail(c, "expected %s, got a %s '%s'", expected,
                       given->is_buffer ? "buffer of" : "pointer to",
                       ctype_spell(given->element, "").text);
    const char *name = luaL_typename(c->L, index);
    if (lua_isuserdata(c->L, index) && luaL_getmetafield(c->L, index, "__name") == LUA_TSTRING)
        name = lua_tostring(c->L, -1);
    converter_fail(c, "expected %s, got %s", expected, name);
}

static int64_t read_integer(const converter *c, int index, const ctype *type) {
    lua_State *L = c->L;
    if (type->constants && lua_type(L, index) == LUA_TSTRING) {
        const cconstant *constant = ctype_constant_named(type, lua_tostring(L, index));
        if (!constant || strlen(constant->name) != lua_rawlen(L, index))
            converter_fail(c, "'%s' is no constant of '%s'", lua_tostring(L, index), type->name);
        return constant->value;
    }
    if (lua_type(L, index) != LUA_TNUMBER)
        fail_expected(c, index, "an integer");
    int is_exact;
    lua_Integer value = lua_tointegerx(L, index, &is_exact);
    if (!is_exact)
        converter_fail(c, "%f has no integer representation", lua_tonumber(L, index));
    if (!ctype_holds_integer(type, value))
        converter_fail(c, "%I does not fit in '%s'", value, type->name);
    return value;
}

/* Converts and pops the value on top of the stack, as a part of a larger one. */
static void store_part(converter *c, place at, const ctype *type, void *destination) {
    int depth = 0;
    for (const place *outer = c->inside; outer; outer = outer->outer)
        depth++;
    if (depth == MAX_PLACE_DEPTH) {
        c->inside = NULL;
        converter_fail(c, "tables are nested more than %d deep", MAX_PLACE_DEPTH);
    }
    luaL_checkstack(c->L, LUA_MINSTACK, NULL);
    at.outer = c->inside;
    c->inside = &at;
    store_value(c, lua_gettop(c->L), type, destination);
    c->inside = at.outer;
    lua_pop(c->L, 1);
}

size_t store_list_length(const converter *c, int index) {
    size_t length = lua_rawlen(c->L, index), keys = 0;
    for (lua_pushnil(c->L); lua_next(c->L, index); lua_pop(c->L, 1))
        keys++;
    if (keys != length)
        converter_fail(c, "expected a list, got a table with gaps or other keys");
    return length;
}

void store_elements(converter *c, int index, const ctype *element, size_t count,
                    void *destination) {
    size_t size = ctype_size(element);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(c->L, index, (lua_Integer)i + 1);
        store_part(c, (place){.position = i + 1}, element, (char *)destination + i * size);
    }
}

static _Noreturn void fail_length(const converter *c, size_t expected, size_t given) {
    converter_fail(c, "expected %I elements, got %I", (lua_Integer)expected, (lua_Integer)given);
}

static void store_array(converter *c, int index, const ctype *type, void *destination) {
    if (type->target->is_char && lua_type(c->L, index) == LUA_TSTRING) {
        size_t length;
        const char *text = lua_tolstring(c->L, index, &length);
        if (length >= type->count)
            converter_fail(c, "the string is longer than %I bytes", (lua_Integer)type->count - 1);
        memcpy(destination, text, length);
        return;
    }
    if (!lua_istable(c->L, index))
        fail_expected(c, index, "a list");
    size_t length = store_list_length(c, index);
    if (length != type->count)
        fail_length(c, type->count, length);
    store_elements(c, index, type->target, length, destination);
}

/* The field that the key at -2 names or numbers. */
static const cmember *field_of_key(const converter *c, int table, const ctype *type) {
    lua_State *L = c->L;
    const cmember *field = NULL;
    lua_Integer position = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (lua_type(L, -2) == LUA_TSTRING)
        field = ctype_field_named(type, lua_tostring(L, -2));
    else if (position >= 1 && (size_t)position <= type->record->field_count)
        field = &type->record->fields[position - 1];
    if (!field)
        converter_fail(c, "'%s' has no field '%s'", type->name, luaL_tolstring(L, -2, NULL));
    if (position > 0) {
        lua_pushstring(L, field->name);
        if (lua_rawget(L, table) != LUA_TNIL)
            converter_fail(c, "field '%s' is given twice", field->name);
        lua_pop(L, 1);
    }
    return field;
}

static void store_struct(converter *c, int index, const ctype *type, char *destination) {
    lua_State *L = c->L;
    if (!lua_istable(L, index))
        fail_expected(c, index, "a table");
    int first = lua_rawgeti(L, index, 1);
    lua_pop(L, 1);
    if (ctype_wrapped_array(type) && (first == LUA_TNUMBER || first == LUA_TBOOLEAN)) {
        store_array(c, index, ctype_wrapped_array(type), destination);
        return;
    }
    for (lua_pushnil(L); lua_next(L, index);) {
        const cmember *field = field_of_key(c, index, type);
        store_part(c, (place){.field = field->name}, field->type, destination + field->offset);
    }
}

static void *pointer_from_memory(const converter *c, int index, const ctype *type,
                                 const memory *given) {
    const ctype *target = type->target;
    if (target->kind != CTYPE_VOID && !ctype_same(target, given->element))
        fail_expected(c, index,
                      lua_pushfstring(c->L, "a pointer to '%s'", ctype_spell(target, "").text));
    if (given->is_buffer && given->count < type->count)
        fail_length(c, type->count, given->count);
    if (!given->is_buffer && given->element->is_const && !target->is_const)
        converter_fail(c, "expected a writable pointer, got a pointer to const");
    lua_pushvalue(c->L, index);
    converter_anchor(c);
    return given->address;
}

/* Lua's strings must never change, so a pointer that could be written through gets a copy. */
static const void *pointer_from_string(const converter *c, int index, const ctype *type) {
    static const ctype byte = {.kind = CTYPE_UNSIGNED, .scalar_size = 1};
    size_t length;
    const void *bytes = lua_tolstring(c->L, index, &length);
    if (length + 1 < type->count)
        fail_length(c, type->count, length + 1);
    if (type->target->is_const)
        lua_pushvalue(c->L, index);
    else
        bytes = memcpy(memory_push_storage(c->L, &byte, length + 1), bytes, length);
    converter_anchor(c);
    return bytes;
}

static void *pointer_from_table(converter *c, int index, const ctype *type) {
    const ctype *target = type->target;
    /* For a pointer to structs, a table that is no list of tables is one struct. */
    int first = lua_rawgeti(c->L, index, 1);
    lua_pop(c->L, 1);
    bool is_one = target->kind == CTYPE_STRUCT && first != LUA_TTABLE;
    size_t count = is_one ? 1 : store_list_length(c, index);
    if (type->count > 0 && count != type->count)
        fail_length(c, type->count, count);
    void *values = memory_push_storage(c->L, target, count);
    converter_anchor(c);
    if (is_one)
        store_value(c, index, target, values);
    else
        store_elements(c, index, target, count, values);
    return values;
}

static const void *read_pointer(converter *c, int index, const ctype *type) {
    int given = lua_type(c->L, index);
    const ctype *target = type->target;
    if (given == LUA_TNIL || given == LUA_TLIGHTUSERDATA)
        return lua_touserdata(c->L, index);
    const memory *object = memory_test(c->L, index);
    if (object)
        return pointer_from_memory(c, index, type, object);
    const void *array = arrays_store(c, index, type);
    if (array)
        return array;
    bool takes_bytes =
        target->kind == CTYPE_VOID || (target->scalar_size == 1 && target->kind != CTYPE_BOOL);
    if (given == LUA_TSTRING && takes_bytes)
        return pointer_from_string(c, index, type);
    if (given == LUA_TTABLE && ctype_size(target) > 0)
        return pointer_from_table(c, index, type);
    if (takes_bytes)
        fail_expected(c, index, "a string, a buffer, a pointer or nil");
    fail_expected(c, index,
                  ctype_size(target) > 0 ? "a list, a buffer, a pointer or nil"
                                         : "a pointer or nil");
}

void store_value(converter *c, int index, const ctype *type, void *destination) {
    switch (type->kind) {
    case CTYPE_BOOL:
        if (!lua_isboolean(c->L, index))
            fail_expected(c, index, "a boolean");
        ctype_store_integer(type, destination, lua_toboolean(c->L, index));
        break;
    case CTYPE_FLOAT:
        if (lua_type(c->L, index) != LUA_TNUMBER)
            fail_expected(c, index, "a number");
        ctype_store_float(type, destination, lua_tonumber(c->L, index));
        break;
    case CTYPE_POINTER: ctype_store_pointer(destination, read_pointer(c, index, type)); break;
    case CTYPE_ARRAY: store_array(c, index, type, destination); break;
    case CTYPE_STRUCT: store_struct(c, index, type, destination); break;
    default: ctype_store_integer(type, destination, read_integer(c, index, type));
    }
}
