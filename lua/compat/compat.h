/* The part of Lua 5.4's C interface that the modules use, on Lua 5.1, LuaJIT and Lua 5.3 too.
 * From 5.4 on it adds nothing. A module for 5.1 calls none of LuaJIT's additions, so one file
 * serves both. */
#ifndef CUDAVEC_LUA_COMPAT_H
#define CUDAVEC_LUA_COMPAT_H

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM < 504

/* The user values of a userdata are the entries of one table. */
void *compat_newuserdatauv(lua_State *L, size_t size, int user_values);
int compat_getiuservalue(lua_State *L, int index, int which);
void compat_setiuservalue(lua_State *L, int index, int which);
void compat_typeerror(lua_State *L, int index, const char *expected);

#define lua_newuserdatauv compat_newuserdatauv
#define lua_getiuservalue compat_getiuservalue
#define lua_setiuservalue compat_setiuservalue
#define luaL_argexpected(L, holds, index, expected) \
    ((holds) ? (void)0 : compat_typeerror(L, index, expected))

#ifndef LUA_LOADED_TABLE
#define LUA_LOADED_TABLE "_LOADED"
#endif

#endif

#if LUA_VERSION_NUM == 501

_Static_assert(sizeof(lua_Integer) == 8, "the module for Lua 5.1 needs a 64-bit system");

/* Its memory is a userdata on the stack, which the result replaces. */
typedef struct compat_buffer {
    lua_State *L;
    char *data;
} compat_buffer;

int compat_absindex(lua_State *L, int index);
/* For `places` from 0 up. */
void compat_rotate(lua_State *L, int index, int places);
int compat_getfield(lua_State *L, int index, const char *key);
int compat_rawget(lua_State *L, int index);
int compat_rawgeti(lua_State *L, int index, lua_Integer key);
int compat_getmetafield(lua_State *L, int index, const char *key);
/* Any whole number that fits, but for -0, which would lose its sign. */
int compat_isinteger(lua_State *L, int index);
lua_Integer compat_tointegerx(lua_State *L, int index, int *exact);
lua_Integer compat_checkinteger(lua_State *L, int index);
const char *compat_tolstring(lua_State *L, int index, size_t *length);
const char *compat_pushstring(lua_State *L, const char *text);
const char *compat_pushlstring(lua_State *L, const char *text, size_t length);
/* These two know %I. */
const char *compat_pushvfstring(lua_State *L, const char *format, va_list arguments);
const char *compat_pushfstring(lua_State *L, const char *format, ...);
int compat_newmetatable(lua_State *L, const char *name);
void *compat_testudata(lua_State *L, int index, const char *name);
char *compat_buffinitsize(lua_State *L, compat_buffer *buffer, size_t size);
void compat_pushresultsize(const compat_buffer *buffer, size_t size);

#ifndef LUA_OK
#define LUA_OK 0
#endif
#undef luaL_newlib

#define lua_absindex compat_absindex
#define lua_rotate compat_rotate
#define lua_getfield compat_getfield
#define lua_rawget compat_rawget
#define lua_rawgeti compat_rawgeti
#define lua_rawseti(L, index, key) lua_rawseti(L, index, (int)(key))
#define lua_rawlen lua_objlen
#define lua_isinteger compat_isinteger
#define lua_tointegerx compat_tointegerx
#define lua_pushvfstring compat_pushvfstring
#define lua_pushfstring compat_pushfstring
#define lua_pushstring compat_pushstring
#define lua_pushlstring compat_pushlstring
#define luaL_getmetafield compat_getmetafield
#define luaL_checkinteger compat_checkinteger
#define luaL_tolstring compat_tolstring
#define luaL_newmetatable compat_newmetatable
#define luaL_testudata compat_testudata
#define luaL_setmetatable(L, name) (luaL_getmetatable(L, name), lua_setmetatable(L, -2))
#define luaL_setfuncs(L, functions, no_upvalues) luaL_register(L, NULL, functions)
#define luaL_newlib(L, functions) (lua_newtable(L), luaL_register(L, NULL, functions))
#define luaL_checkversion(L) ((void)(L))
#define luaL_Buffer compat_buffer
#define luaL_buffinitsize compat_buffinitsize
#define luaL_pushresultsize compat_pushresultsize

#endif

#endif
