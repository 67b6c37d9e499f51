/* require "cudavec.core" */
#include "core.h"
#include "platform/platform.h"

#include <string.h>

void closure_push(lua_State *L, lua_CFunction function, int count) {
    lua_pushvalue(L, STATE_INDEX);
    lua_pushvalue(L, METATABLE_INDEX);
    lua_rotate(L, -(count + 2), 2);
    lua_pushcclosure(L, function, count + 2);
}

static void functions_set(lua_State *L, int table, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        closure_push(L, functions->func, 0);
        lua_setfield(L, table, functions->name);
    }
}

static const luaL_Reg metamethods[] = {
    {"__gc", array_finalize},
    {"__close", array_close},
    {"__len", array_length},
    {"__eq", array_equal},
    {"__tostring", array_to_text},
    {"__newindex", array_set},
    {NULL, NULL},
};

static const luaL_Reg array_methods[] = {
    {"close", array_close}, {"eval", array_eval},        {"explain", array_explain},
    {"item", array_item},   {"totable", array_to_table}, {NULL, NULL},
};

static const luaL_Reg core_functions[] = {
    {"assign_move", core_assign_move},
    {"cast", core_cast},
    {"clamp", core_clamp},
    {"clock", core_clock},
    {"expected", core_expected},
    {"fail", core_fail},
    {"foreign", core_foreign},
    {"gradients", core_gradients},
    {"index", core_index},
    {"index_assign", array_set},
    {"is_array", core_is_array},
    {"load_plugin", core_load_plugin},
    {"ndim", core_ndim},
    {"pack_table", core_pack_table},
    {"register", core_register},
    {"release", core_release},
    {"run", core_run},
    {"scope", core_scope},
    {"shape", core_shape},
    {"strides", core_strides},
    {"to_bytes", core_to_bytes},
    {"trace", core_trace},
    {"with_rule", core_with_rule},
    {NULL, NULL},
};

static void library_path_push(lua_State *L) {
    /* On Windows the address of an imported function is a stub in this module, but the version's
     * text lies in the library on every system. */
    union {
        const char *text;
        library_function function;
    } inside = {cv_version()};
    char path[PATH_BYTES];
    if (!library_path(path, inside.function))
        error_raise(L, "cannot find the file of the cudavec library");
    lua_pushstring(L, path);
}

static int module_build(lua_State *L) {
    enum { MODULE = 1, METHODS = 2 };
    module_state *state = lua_touserdata(L, STATE_INDEX);
    if (cv_gc_new(&state->policy) != CV_OK)
        error_raise_last(L);
    lua_newtable(L);
    lua_createtable(L, 0, 512);
    functions_set(L, MODULE, core_functions);
    functions_set(L, METHODS, array_methods);
    functions_set(L, METATABLE_INDEX, metamethods);
    elementwise_register(L, METHODS);

    lua_pushvalue(L, METHODS);
    closure_push(L, array_get, 1);
    lua_setfield(L, METATABLE_INDEX, "__index");
    lua_pushliteral(L, "cudavec.array");
    lua_setfield(L, METATABLE_INDEX, "__name");
    lua_setfield(L, MODULE, "methods");

    library_path_push(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, MODULE, "library_path");
    closure_push(L, core_bind, 1);
    lua_setfield(L, MODULE, "bind");
    return 1;
}

static int state_finalize(lua_State *L) {
    module_state *state = lua_touserdata(L, 1);
    state->closed = true;
    for (int i = 0; i < 1 << SPARE_SCALAR_BITS; i++)
        cv_release(state->spares[i].array);
    cv_gc_free(state->policy);
    state->policy = NULL;
    if (state->library.declared)
        loader_close(&state->library);
    return 0;
}

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
    int luaopen_cudavec_core(lua_State *L);

int luaopen_cudavec_core(lua_State *L) {
    luaL_checkversion(L);
    memset(lua_newuserdatauv(L, sizeof(module_state), STATE_USER_VALUES), 0, sizeof(module_state));
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, state_finalize);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_createtable(L, 0, 32);
    lua_pushcclosure(L, module_build, 2);
    lua_call(L, 0, 1);
    return 1;
}
