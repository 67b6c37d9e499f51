/* What cudavec.ffi, which links no libcudavec, needs to pass arrays to and from C. */
#include "core.h"

/* hold(value): a new array with a reference of its own to an open array or to a scalar, and the
 * address of its handle. Nothing for any other value. */
static int foreign_hold(lua_State *L) {
    handle *held = handle_push(L);
    operand x = {.owner = handle_test(L, 1)};
    if (x.owner ? !x.owner->array : !scalar_read(L, 1, &x.value))
        return 0;
    CALL(L, operands_open(&x, &held->array, 1));
    if (x.owner)
        cv_retain(held->array);
    lua_pushlightuserdata(L, held->array);
    return 2;
}

/* adopt(address, retain): an array that takes over a reference, or that adds one. */
static int foreign_adopt(lua_State *L) {
    luaL_checktype(L, 1, LUA_TLIGHTUSERDATA);
    const bool retain = lua_toboolean(L, 2);
    cv_array *array = handle_push(L)->array = lua_touserdata(L, 1);
    if (retain)
        cv_retain(array);
    collector_check(L, array);
    return 1;
}

/* forget(x): closes an array whose reference C has released. */
static int foreign_forget(lua_State *L) {
    handle_check(L, 1, "x")->array = NULL;
    return 0;
}

/* foreign(): those functions, and `identity`, which tells this copy of the library from others. */
int core_foreign(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"hold", foreign_hold},      {"adopt", foreign_adopt}, {"forget", foreign_forget},
        {"is_array", core_is_array}, {"close", array_close},
    };
    lua_newtable(L);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        closure_push(L, functions[i].func, 0);
        lua_setfield(L, -2, functions[i].name);
    }
    lua_pushlightuserdata(L, (void *)cv_version());
    lua_setfield(L, -2, "identity");
    return 1;
}
