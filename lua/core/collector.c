/* Runs Lua's collector when the library says that it is time. */
#include "core.h"

static cv_gc_kind collection_report(lua_State *L, const module_state *state, cv_gc_kind kind) {
    return cv_gc_done(state->policy, kind, state->handles,
                      (int64_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024);
}

#if LUA_VERSION_NUM >= 504

void collector_run(lua_State *L) {
    lua_gc(L, LUA_GCCOLLECT);
    collection_report(L, lua_touserdata(L, STATE_INDEX), CV_GC_FULL);
}

#if LUA_VERSION_NUM == 504
typedef int step_size;
#else
typedef size_t step_size;
#endif

/* A step of a generational collector, as in the lua command, is a young collection. The steps of an
 * incremental one cost too much, and Lua tells its mode only to one who sets it. */
static cv_gc_kind collector_step(lua_State *L, module_state *state) {
    if (state->incremental)
        return CV_GC_NONE;
    state->incremental = lua_gc(L, LUA_GCGEN, 0, 0) == LUA_GCINC;
    if (state->incremental) {
        lua_gc(L, LUA_GCINC, 0, 0, 0);
        return CV_GC_YOUNG;
    }
    state->dead_room = MOST_DEAD;
    lua_gc(L, LUA_GCSTEP, (step_size)0);
    const int count = state->dead_count;
    state->dead_count = state->dead_room = 0;
    cv_release_all(state->dead, count);
    return CV_GC_YOUNG;
}

#else

/* LUA_GCISRUNNING, which LuaJIT has too. Lua 5.1 answers -1. */
enum { IS_RUNNING = 9 };

static int collection_make(lua_State *L) {
    const int was_running = lua_gc(L, IS_RUNNING, 0);
    lua_gc(L, LUA_GCCOLLECT, 0);
    /* LuaJIT's collection restarts a collector that was stopped. */
    if (LUA_VERSION_NUM == 501 && !was_running)
        lua_gc(L, LUA_GCSTOP, 0);
    return 0;
}

/* These Luas let a finalizer start a collection, so finalizers that make arrays would nest as deep
 * as they are many. They also pass a finalizer's error on. */
void collector_run(lua_State *L) {
    module_state *state = lua_touserdata(L, STATE_INDEX);
    if (state->collecting)
        return;
    lua_pushcfunction(L, collection_make);
    state->collecting = true;
    const int outcome = lua_pcall(L, 0, 0, 0);
    state->collecting = false;
    collection_report(L, state, CV_GC_FULL);
    if (outcome != LUA_OK)
        lua_error(L);
}

/* They have no young collection. */
static cv_gc_kind collector_step(lua_State *L, module_state *state) {
    (void)L, (void)state;
    return CV_GC_NONE;
}

#endif

void collector_check_with(lua_State *L, module_state *state, const cv_array *x) {
    cv_gc_kind due = cv_gc_due(state->policy, x, state->handles);
    if (due == CV_GC_YOUNG)
        due = collection_report(L, state, collector_step(L, state));
    if (due == CV_GC_FULL)
        collector_run(L);
}
