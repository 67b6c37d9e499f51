/* cv.scope(). It is in C so that the function cannot yield: the library's scopes are the thread's,
 * and would take in the arrays of whatever ran meanwhile. */
#include "core.h"

/* Pops a value. An array is kept, and a table that is new joins the list at `tables`, which also
 * has each as a key. */
static void value_keep(lua_State *L, int64_t scope, int tables) {
    const handle *x = handle_test(L, -1);
    const cv_array *array = x ? x->array : NULL;
    if (array && cv_scope_keep(scope, &array, 1) != CV_OK)
        error_raise_last(L);
    if (lua_istable(L, -1)) {
        lua_pushvalue(L, -1);
        if (lua_rawget(L, tables) == LUA_TNIL) {
            lua_pushvalue(L, -2);
            lua_rawseti(L, tables, (lua_Integer)lua_rawlen(L, tables) + 1);
            lua_pushvalue(L, -2);
            lua_pushboolean(L, true);
            lua_rawset(L, tables);
        }
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

/* (scope, f, ...) */
static int body_run(lua_State *L) {
    const int64_t scope = lua_tointeger(L, 1);
    lua_call(L, lua_gettop(L) - 2, LUA_MULTRET);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_newtable(L);
    const int tables = lua_gettop(L);
    for (int result = 2; result < tables; result++) {
        lua_pushvalue(L, result);
        value_keep(L, scope, tables);
    }
    for (lua_Integer i = 1; lua_rawgeti(L, tables, i) != LUA_TNIL; i++, lua_pop(L, 1))
        for (lua_pushnil(L); lua_next(L, tables + 1);)
            value_keep(L, scope, tables);
    lua_settop(L, tables - 1);
    return tables - 2;
}

/* scope(f, ...) */
int core_scope(lua_State *L) {
    if (!lua_isfunction(L, 1))
        error_expected(L, 1, "f", "a function");
    closure_push(L, body_run, 0);
    int64_t scope = 0;
    CALL(L, cv_scope_begin(&scope));
    lua_pushinteger(L, scope);
    lua_rotate(L, 1, 2);
    const int outcome = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    cv_scope_end(scope);
    return outcome == LUA_OK ? lua_gettop(L) : lua_error(L);
}
