/* An application that embeds Lua, and lets a script compute on its samples with cudavec.
 *
 * On Windows, Lua finds the module in ..\share\lua\5.4 and ..\lib\lua\5.4 from the program's
 * folder, which is where the ZIP has it. Elsewhere LUA_PATH and LUA_CPATH say where it is. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>

static const char script[] = "local cv = require 'cudavec'\n"
                             "local samples = cv.array(...)\n"
                             "return (samples * samples):mean():sqrt():item()\n";

int main(void) {
    static const double samples[] = {1, -7, 5, -5};
    lua_State *lua = luaL_newstate();
    if (!lua)
        return 1;
    luaL_openlibs(lua);
    int status = luaL_loadstring(lua, script);
    if (status == LUA_OK) {
        lua_newtable(lua);
        for (int i = 0; i < 4; i++) {
            lua_pushnumber(lua, samples[i]);
            lua_seti(lua, -2, i + 1);
        }
        status = lua_pcall(lua, 1, 1, 0);
    }
    if (status == LUA_OK)
        printf("root mean square: %g\n", lua_tonumber(lua, -1));
    else
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return status != LUA_OK;
}
