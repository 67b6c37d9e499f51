/* What compat.h declares. It is built only for a Lua before 5.4. */
#include "compat.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#if LUA_VERSION_NUM == 501

/* Here these are Lua's own. */
#undef lua_getfield
#undef lua_rawget
#undef lua_rawgeti
#undef lua_pushstring
#undef lua_pushlstring
#undef lua_pushfstring
#undef luaL_getmetafield
#undef luaL_newmetatable

#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv

int compat_absindex(lua_State *L, int index) {
    return index > 0 || index <= LUA_REGISTRYINDEX ? index : lua_gettop(L) + index + 1;
}

void compat_rotate(lua_State *L, int index, int places) {
    for (int i = 0; i < places; i++)
        lua_insert(L, index);
}

int compat_getfield(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    return lua_type(L, -1);
}

int compat_rawget(lua_State *L, int index) {
    lua_rawget(L, index);
    return lua_type(L, -1);
}

int compat_rawgeti(lua_State *L, int index, lua_Integer key) {
    lua_rawgeti(L, index, (int)key);
    return lua_type(L, -1);
}

int compat_getmetafield(lua_State *L, int index, const char *key) {
    return luaL_getmetafield(L, index, key) ? lua_type(L, -1) : LUA_TNIL;
}

lua_Integer compat_tointegerx(lua_State *L, int index, int *exact) {
    const double value = lua_tonumber(L, index);
    *exact = lua_isnumber(L, index) && value >= -0x1p63 && value < 0x1p63 &&
             (double)(lua_Integer)value == value;
    return *exact ? (lua_Integer)value : 0;
}

int compat_isinteger(lua_State *L, int index) {
    int exact = 0;
    if (lua_type(L, index) != LUA_TNUMBER)
        return 0;
    return compat_tointegerx(L, index, &exact) != 0 || (exact && !signbit(lua_tonumber(L, index)));
}

lua_Integer compat_checkinteger(lua_State *L, int index) {
    int exact = 0;
    luaL_checknumber(L, index);
    const lua_Integer value = compat_tointegerx(L, index, &exact);
    luaL_argcheck(L, exact, index, "number has no integer representation");
    return value;
}

const char *compat_pushstring(lua_State *L, const char *text) {
    lua_pushstring(L, text);
    return lua_tostring(L, -1);
}

const char *compat_pushlstring(lua_State *L, const char *text, size_t length) {
    lua_pushlstring(L, text, length);
    return lua_tostring(L, -1);
}

const char *compat_tolstring(lua_State *L, int index, size_t *length) {
    if (lua_isstring(L, index))
        lua_pushvalue(L, index);
    else if (lua_isboolean(L, index))
        lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
    else if (lua_isnoneornil(L, index))
        lua_pushstring(L, "nil");
    else
        lua_pushfstring(L, "%s: %p", luaL_typename(L, index), lua_topointer(L, index));
    return lua_tolstring(L, -1, length);
}

const char *compat_pushvfstring(lua_State *L, const char *format, va_list arguments) {
    luaL_checkstack(L, 3, NULL);
    lua_pushstring(L, "");
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        char digits[24];
        lua_pushlstring(L, format, (size_t)(mark - format));
        switch (mark[1]) {
        case 's': lua_pushfstring(L, "%s", va_arg(arguments, const char *)); break;
        case 'd': lua_pushfstring(L, "%d", va_arg(arguments, int)); break;
        case 'f': lua_pushfstring(L, "%f", va_arg(arguments, lua_Number)); break;
        case 'p': lua_pushfstring(L, "%p", va_arg(arguments, void *)); break;
        case 'I':
            snprintf(digits, sizeof digits, "%" PRId64, (int64_t)va_arg(arguments, lua_Integer));
            lua_pushstring(L, digits);
            break;
        default: lua_pushlstring(L, mark + 1, 1);
        }
        lua_concat(L, 3);
    }
    lua_pushstring(L, format);
    lua_concat(L, 2);
    return lua_tostring(L, -1);
}

const char *compat_pushfstring(lua_State *L, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = compat_pushvfstring(L, format, arguments);
    va_end(arguments);
    return text;
}

int compat_newmetatable(lua_State *L, const char *name) {
    const int is_new = luaL_newmetatable(L, name);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "__name");
    return is_new;
}

void *compat_testudata(lua_State *L, int index, const char *name) {
    void *memory = lua_touserdata(L, index);
    if (!memory || !lua_getmetatable(L, index))
        return NULL;
    luaL_getmetatable(L, name);
    const int matches = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return matches ? memory : NULL;
}

char *compat_buffinitsize(lua_State *L, compat_buffer *buffer, size_t size) {
    *buffer = (compat_buffer){L, lua_newuserdata(L, size)};
    return buffer->data;
}

void compat_pushresultsize(const compat_buffer *buffer, size_t size) {
    lua_pushlstring(buffer->L, buffer->data, size);
    lua_remove(buffer->L, -2);
}

#endif

void *compat_newuserdatauv(lua_State *L, size_t size, int user_values) {
    void *memory = lua_newuserdata(L, size);
    if (user_values > 0) {
        lua_createtable(L, user_values, 0);
        lua_setuservalue(L, -2);
    }
    return memory;
}

int compat_getiuservalue(lua_State *L, int index, int which) {
    lua_getuservalue(L, index);
    lua_rawgeti(L, -1, which);
    lua_remove(L, -2);
    return lua_type(L, -1);
}

void compat_setiuservalue(lua_State *L, int index, int which) {
    lua_getuservalue(L, index);
    lua_insert(L, -2);
    lua_rawseti(L, -2, which);
    lua_pop(L, 1);
}

void compat_typeerror(lua_State *L, int index, const char *expected) {
    luaL_argerror(L, index,
                  lua_pushfstring(L, "%s expected, got %s", expected, luaL_typename(L, index)));
}
