/* A wall clock, which Lua lacks: os.clock() stands still while the process waits for a GPU. */
#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

#include "core.h"

int core_clock(lua_State *L) {
#ifdef _WIN32
    LARGE_INTEGER ticks;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    lua_pushnumber(L, (double)ticks.QuadPart / (double)frequency.QuadPart);
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    lua_pushnumber(L, (double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
#endif
    return 1;
}
