/* The arrays of `require "cudavec"`, where a prototype has cv_array. lua/core/foreign.c has the
 * functions that this calls. */
#include "objects.h"

#include "platform/platform.h"

#include <string.h>

/* In the registry: those functions, and for each array how often cv_retain() was called on it. */
#define BRIDGE "cudavec.ffi.bridge"
#define RETAINS "cudavec.ffi.retains"

static bool is_handle(const ctype *type) {
    if (type->kind != CTYPE_POINTER || type->target->kind != CTYPE_STRUCT)
        return false;
    const char *tag = type->target->record->tag;
    return tag && strcmp(tag, "cv_array") == 0;
}

static int bridge_load(lua_State *L) {
    lua_getglobal(L, "require");
    lua_pushliteral(L, "cudavec");
    lua_call(L, 1, 0);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(L, -1, "cudavec.core");
    lua_getfield(L, -1, "foreign");
    lua_call(L, 0, 1);
    lua_newtable(L);
    lua_newtable(L);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_setfield(L, LUA_REGISTRYINDEX, RETAINS);
    lua_setfield(L, LUA_REGISTRYINDEX, BRIDGE);
    return 0;
}

/* Whether the module is to be had. It is loaded at first need. */
static bool bridge_open(lua_State *L) {
    const int top = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    bool is_open = lua_getfield(L, LUA_REGISTRYINDEX, BRIDGE) == LUA_TTABLE;
    if (!is_open) {
        lua_pushcfunction(L, bridge_load);
        is_open = lua_pcall(L, 0, 0, 0) == LUA_OK;
    }
    lua_settop(L, top);
    return is_open;
}

static void bridge_push(lua_State *L, const char *name) {
    lua_getfield(L, LUA_REGISTRYINDEX, BRIDGE);
    lua_getfield(L, -1, name);
    lua_remove(L, -2);
}

static void bridge_call(lua_State *L, const char *name, int index, int results) {
    bridge_push(L, name);
    lua_pushvalue(L, index);
    lua_call(L, 1, results);
}

static bool is_array(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA || memory_test(L, index) || !bridge_open(L))
        return false;
    bridge_call(L, "is_array", index, 1);
    const bool answer = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return answer;
}

static bool has_handles(const cfunction *function) {
    for (size_t i = 0; i <= function->parameter_count; i++) {
        const ctype *type = i > 0 ? function->parameters[i - 1].type : function->result;
        if (is_handle(type) || (type->kind == CTYPE_POINTER && is_handle(type->target)))
            return true;
    }
    return false;
}

bool arrays_serve(lua_State *L, const library *owner, const cfunction *function) {
    if (!has_handles(function) || !bridge_open(L))
        return false;
    library_check_open(L, owner);
    const library_function version = library_symbol(owner->loaded.library, "cv_version");
    bridge_push(L, "identity");
    const bool is_ours = !version || ((const char *(*)(void))version)() == lua_touserdata(L, -1);
    lua_pop(L, 1);
    return is_ours;
}

void *arrays_store(converter *c, int index, const ctype *type) {
    lua_State *L = c->L;
    if (!is_handle(type))
        return NULL;
    const bool given_array = is_array(L, index), fills_buffer = !c->function;
    if (!c->with_arrays && !(fills_buffer && given_array))
        return NULL;
    if (!given_array && !type->target->is_const)
        converter_fail(c, "expected an array, a pointer or nil, got %s", luaL_typename(L, index));
    bridge_call(L, "hold", index, 2);
    void *address = lua_touserdata(L, -1);
    if (!address && given_array)
        converter_fail(c, "the array is closed");
    if (!address)
        converter_fail(c, "expected an array, a scalar, a pointer or nil, got %s",
                       luaL_typename(L, index));
    lua_pop(L, 1);
    converter_anchor(c);
    return address;
}

/* Gives the count after the change. */
static lua_Integer retains_add(lua_State *L, int index, int change) {
    lua_getfield(L, LUA_REGISTRYINDEX, RETAINS);
    lua_pushvalue(L, index);
    lua_pushvalue(L, index);
    lua_rawget(L, -3);
    const lua_Integer count = lua_tointeger(L, -1) + change;
    lua_pop(L, 1);
    lua_pushinteger(L, count);
    lua_rawset(L, -3);
    lua_pop(L, 1);
    return count;
}

/* A script may count references by hand, as it must with pointers. The release of the last one that
 * it has closes the array, so that the collector does not release it again. */
static void references_follow(lua_State *L, const cfunction *function, const void *result) {
    int index = 1, change = -1;
    if (strcmp(function->name, "cv_retain") == 0)
        change = 1;
    else if (strcmp(function->name, "cv_assign_move") == 0 && ctype_is_integer(function->result) &&
             ctype_load_integer(function->result, result) == 0)
        index = 2;
    else if (strcmp(function->name, "cv_release") != 0)
        return;
    if (is_array(L, index) && retains_add(L, index, change) < 0)
        bridge_call(L, "forget", index, 0);
}

void arrays_end_call(const converter *c, const void *result) {
    lua_State *L = c->L;
    if (!lua_istable(L, c->anchors))
        return;
    references_follow(L, c->function, result);
    for (lua_pushnil(L); lua_next(L, c->anchors);) {
        lua_pop(L, 1);
        if (lua_type(L, -1) == LUA_TUSERDATA && !luaL_testudata(L, -1, BUFFER_TYPE) &&
            !luaL_testudata(L, -1, POINTER_TYPE) && is_array(L, lua_gettop(L)))
            bridge_call(L, "close", lua_gettop(L), 0);
    }
}

static void handle_push(lua_State *L, const ctype *type, const void *source) {
    void *address = ctype_load_pointer(source);
    if (!address) {
        lua_pushnil(L);
        return;
    }
    bridge_push(L, "adopt");
    lua_pushlightuserdata(L, address);
    lua_pushboolean(L, type->target->is_const);
    lua_call(L, 2, 1);
}

bool arrays_push(lua_State *L, const ctype *type, size_t count, const void *source) {
    if (!is_handle(type))
        return false;
    if (count == 0) {
        handle_push(L, type, source);
        return true;
    }
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        handle_push(L, type, (const char *)source + i * ctype_size(type));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return true;
}

void *arrays_address(lua_State *L, int index) {
    if (!is_array(L, index))
        return NULL;
    bridge_call(L, "hold", index, 2);
    void *address = lua_touserdata(L, -1);
    if (address)
        bridge_call(L, "close", lua_gettop(L) - 1, 0);
    lua_pop(L, 2);
    return address;
}
