/* A wall clock, which Lua lacks: os.clock() stands still while the process waits for a GPU. */
#include "core.h"
#include "platform/platform.h"

int core_clock(lua_State *L) {
    lua_pushnumber(L, machine_seconds());
    return 1;
}
