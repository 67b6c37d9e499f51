/* Runs Lua's collector when the library says that it is time. */
#include "core.h"

static cv_gc_kind collection_report(lua_State *L, const module_state *state, cv_gc_kind kind) {
    return cv_gc_done(state->policy, kind, state->handles, (int64_t)lua_gc(L, LUA_GCCOUNT) * 1024);
}

void collector_run(lua_State *L) {
    lua_gc(L, LUA_GCCOLLECT);
    collection_report(L, lua_touserdata(L, STATE_INDEX), CV_GC_FULL);
}

/* A step of a generational collector, as in the lua command, is a young collection. The steps of an
 * incremental one cost too much, and Lua tells its mode only to one who sets it. */
static cv_gc_kind collector_step(lua_State *L, module_state *state) {
    if (state->incremental)
        return CV_GC_NONE;
    state->incremental = lua_gc(L, LUA_GCGEN, 0, 0) == LUA_GCINC;
    if (state->incremental)
        lua_gc(L, LUA_GCINC, 0, 0, 0);
    else
        lua_gc(L, LUA_GCSTEP, 0);
    return CV_GC_YOUNG;
}

void collector_check(lua_State *L, const cv_array *x) {
    module_state *state = lua_touserdata(L, STATE_INDEX);
    cv_gc_kind due = cv_gc_due(state->policy, x, state->handles);
    if (due == CV_GC_YOUNG)
        due = collection_report(L, state, collector_step(L, state));
    if (due == CV_GC_FULL)
        collector_run(L);
}
