/* The table of `require "cudavec.ffi"`. */
#include "objects.h"

#include <stdarg.h>
#include <string.h>

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
    int luaopen_cudavec_ffi(lua_State *L);

_Noreturn void raise_error(lua_State *L, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    luaL_where(L, 1);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    lua_concat(L, 2);
    for (;;)
        lua_error(L);
}

void register_type(lua_State *L, const char *name, const luaL_Reg *functions) {
    luaL_newmetatable(L, name);
    luaL_setfuncs(L, functions, 0);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
}

const char *check_text(lua_State *L, int index) {
    size_t length;
    luaL_checktype(L, index, LUA_TSTRING);
    const char *text = lua_tolstring(L, index, &length);
    luaL_argcheck(L, strlen(text) == length, index, "the string contains a zero byte");
    return text;
}

int luaopen_cudavec_ffi(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"open", module_open},           {"close", module_close},   {"functions", module_functions},
        {"prototype", module_prototype}, {"out", module_out},       {"buffer", module_buffer},
        {"sizeof", module_sizeof},       {"offset", module_offset}, {"address", module_address},
        {"string", module_string},       {"read", module_read},     {NULL, NULL},
    };
    luaL_checkversion(L);
    library_register(L);
    memory_register(L);
    register_type(L, OUT_TYPE, (const luaL_Reg[]){{"__len", out_length}, {NULL, NULL}});
    luaL_newlib(L, functions);
    return 1;
}
