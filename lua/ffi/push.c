/* C values as Lua values. */
#include "objects.h"

#include <string.h>

void push_elements(lua_State *L, int owner, const ctype *element, size_t count,
                   const void *source) {
    size_t size = ctype_size(element);
    lua_createtable(L, count < INT32_MAX ? (int)count : 0, 0);
    for (size_t i = 0; i < count; i++) {
        push_value(L, owner, element, (const char *)source + i * size);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_array(lua_State *L, int owner, const ctype *type, const char *source) {
    if (!type->target->is_char) {
        push_elements(L, owner, type->target, type->count, source);
        return;
    }
    const char *end = memchr(source, 0, type->count);
    lua_pushlstring(L, source, end ? (size_t)(end - source) : type->count);
}

static void push_struct(lua_State *L, int owner, const cstruct *record, const char *source) {
    lua_createtable(L, 0, (int)record->field_count);
    for (size_t i = 0; i < record->field_count; i++) {
        const cmember *field = &record->fields[i];
        push_value(L, owner, field->type, source + field->offset);
        lua_setfield(L, -2, field->name);
    }
}

static void push_pointer(lua_State *L, int owner, const ctype *type, void *address) {
    if (!address)
        lua_pushnil(L);
    else if (ctype_is_text(type))
        lua_pushstring(L, address);
    else if (type->target->kind == CTYPE_VOID)
        lua_pushlightuserdata(L, address);
    else
        memory_push_pointer(L, owner, type->target, address);
}

void push_value(lua_State *L, int owner, const ctype *type, const void *source) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    switch (type->kind) {
    case CTYPE_BOOL: lua_pushboolean(L, ctype_load_integer(type, source) != 0); break;
    case CTYPE_FLOAT: lua_pushnumber(L, ctype_load_float(type, source)); break;
    case CTYPE_POINTER: push_pointer(L, owner, type, ctype_load_pointer(source)); break;
    case CTYPE_ARRAY: push_array(L, owner, type, source); break;
    case CTYPE_STRUCT: push_struct(L, owner, type->record, source); break;
    default: lua_pushinteger(L, ctype_load_integer(type, source));
    }
}
