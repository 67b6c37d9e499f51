/* Single C values, of the types that cv_declarations() names, to and from Lua. */
#include "core.h"

#include <string.h>

static bool is_named(const ctype *type, const char *name) { return strcmp(type->name, name) == 0; }

static bool is_text(const ctype *type) {
    return type->kind == CTYPE_POINTER && type->target->is_char && type->target->is_const;
}

bool convert_supports(const ctype *type) {
    if (type->kind == CTYPE_POINTER)
        return is_text(type) || type->target->kind == CTYPE_VOID ||
               type->target->kind == CTYPE_FUNCTION;
    return type->kind >= CTYPE_BOOL && type->kind <= CTYPE_FLOAT;
}

/* Pushes a constant's name in lower case, less the words that its whole enum shares: "edge" for
 * CV_PAD_EDGE. */
static void word_push(lua_State *L, const ctype *type, const cconstant *constant) {
    const char *name = constant->name;
    size_t shared = strlen(name);
    for (const cconstant *other = type->constants; other; other = other->next)
        while (shared > 0 && (name[shared - 1] != '_' || strncmp(name, other->name, shared) != 0))
            shared--;
    char word[LOADER_MAX_NAME + 1];
    size_t length = 0;
    for (const char *letter = name + shared; *letter; letter++)
        word[length++] = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    lua_pushlstring(L, word, length);
}

/* nil is the constant 0. */
static int64_t enum_check(lua_State *L, int index, const ctype *type, const char *name) {
    if (lua_isnil(L, index))
        return 0;
    for (const cconstant *constant = type->constants; constant; constant = constant->next) {
        word_push(L, type, constant);
        bool found = lua_rawequal(L, -1, index);
        lua_pop(L, 1);
        if (found)
            return constant->value;
    }
    lua_pushliteral(L, "one of ");
    for (const cconstant *constant = type->constants; constant; constant = constant->next) {
        lua_pushliteral(L, "\"");
        word_push(L, type, constant);
        lua_pushstring(L, constant->next ? "\", " : "\"");
        lua_concat(L, 4);
    }
    error_expected(L, index, name, lua_tostring(L, -1));
}

static cv_device device_check(lua_State *L, int index, const char *name) {
    cv_device device = CV_DEVICE_DEFAULT;
    if (!lua_isnil(L, index) && cv_parse_device(&device, text_check(L, index, name)) != CV_OK)
        error_raise_last(L);
    return device;
}

static int64_t integral_check(lua_State *L, int index, const ctype *type, const char *name) {
    if (type->kind == CTYPE_BOOL) {
        if (!lua_isnil(L, index) && !lua_isboolean(L, index))
            error_expected(L, index, name, "a boolean");
        return lua_toboolean(L, index);
    }
    if (is_named(type, "cv_dtype"))
        return dtype_check(L, index, name);
    if (is_named(type, "cv_device"))
        return device_check(L, index, name);
    if (type->constants)
        return enum_check(L, index, type, name);
    int64_t value = integer_check(L, index, name);
    if (!ctype_holds_integer(type, value))
        error_expected(L, index, name, lua_pushfstring(L, "in the range of %s", type->name));
    return value;
}

static void address_store(lua_State *L, int index, const char *name, void *memory) {
    if (lua_isinteger(L, index)) {
        uintptr_t address = (uintptr_t)lua_tointeger(L, index);
        memcpy(memory, &address, sizeof address);
    } else if (lua_isnil(L, index) || lua_islightuserdata(L, index)) {
        ctype_store_pointer(memory, lua_touserdata(L, index));
    } else {
        error_expected(L, index, name, "an address: light userdata or an integer");
    }
}

void convert_from_lua(lua_State *L, int index, const ctype *type, const char *name, void *memory) {
    if (is_text(type)) {
        ctype_store_pointer(memory, text_check(L, index, name));
    } else if (type->kind == CTYPE_POINTER) {
        address_store(L, index, name, memory);
    } else if (type->kind == CTYPE_FLOAT) {
        if (lua_type(L, index) != LUA_TNUMBER)
            error_expected(L, index, name, "a number");
        ctype_store_float(type, memory, lua_tonumber(L, index));
    } else {
        ctype_store_integer(type, memory, integral_check(L, index, type, name));
    }
}

static void integral_push(lua_State *L, const ctype *type, int64_t value) {
    const cconstant *constant = type->constants ? ctype_constant_valued(type, value) : NULL;
    if (type->kind == CTYPE_BOOL)
        lua_pushboolean(L, value != 0);
    else if (is_named(type, "cv_dtype"))
        lua_pushstring(L, cv_dtype_name((cv_dtype)value));
    else if (is_named(type, "cv_device"))
        lua_pushfstring(L, value < 0 ? "cpu" : "cuda:%d", (int)value);
    else if (constant)
        word_push(L, type, constant);
    else
        lua_pushinteger(L, value);
}

void convert_to_lua(lua_State *L, const ctype *type, const void *memory) {
    if (is_text(type))
        lua_pushstring(L, ctype_load_pointer(memory));
    else if (type->kind == CTYPE_POINTER)
        lua_pushlightuserdata(L, ctype_load_pointer(memory));
    else if (type->kind == CTYPE_FLOAT)
        lua_pushnumber(L, ctype_load_float(type, memory));
    else
        integral_push(L, type, ctype_load_integer(type, memory));
}
