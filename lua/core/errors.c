/* Errors that point at the user's line, however many of the module's functions lie in between. */
#include "core.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* register(functions): the module's public functions, by name. The caller's folder is the one that
 * holds the module's Lua files. */
int core_register(lua_State *L) {
    lua_Debug frame;
    lua_settop(L, 1);
    lua_setiuservalue(L, STATE_INDEX, STATE_FUNCTIONS);
    if (lua_getstack(L, 1, &frame) && lua_getinfo(L, "S", &frame)) {
        const char *file = strstr(frame.source, "binding.lua");
        lua_pushlstring(L, frame.source,
                        file ? (size_t)(file - frame.source) : strlen(frame.source));
        lua_setiuservalue(L, STATE_INDEX, STATE_SOURCE_PREFIX);
    }
    return 0;
}

static bool frame_is_ours(lua_State *L, const lua_Debug *frame) {
    size_t length = 0;
    lua_getiuservalue(L, STATE_INDEX, STATE_SOURCE_PREFIX);
    const char *prefix = lua_tolstring(L, -1, &length);
    lua_pop(L, 1);
    return prefix && strncmp(frame->source, prefix, length) == 0;
}

/* Among aliases: the name that the call used, else the shortest. */
static bool name_is_better(const char *name, const char *best, const char *used) {
    if (!best || strcmp(name, used) == 0)
        return true;
    return strcmp(best, used) != 0 && strlen(name) < strlen(best);
}

/* The public name of a frame's function, or NULL. */
static const char *frame_public_name(lua_State *L, lua_Debug *frame) {
    const char *best = NULL;
    lua_getinfo(L, "fn", frame);
    if (lua_getiuservalue(L, STATE_INDEX, STATE_FUNCTIONS) == LUA_TTABLE)
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
            if (lua_rawequal(L, -1, -4) && lua_type(L, -2) == LUA_TSTRING &&
                name_is_better(lua_tostring(L, -2), best, frame->name ? frame->name : ""))
                best = lua_tostring(L, -2);
    lua_pop(L, 2);
    return best;
}

/* What Lua calls a frame's function. Before 5.4 it calls an operator "__add", or nothing. */
static const char *frame_name(lua_State *L, lua_Debug *frame) {
    const char *name = frame->name;
#if LUA_VERSION_NUM < 504
    lua_getinfo(L, "f", frame);
    for (lua_pushnil(L); lua_next(L, METATABLE_INDEX); lua_pop(L, 1))
        if (lua_rawequal(L, -1, -3) && lua_type(L, -2) == LUA_TSTRING &&
            strncmp(lua_tostring(L, -2), "__", 2) == 0)
            name = lua_tostring(L, -2) + 2;
    lua_pop(L, 1);
#else
    (void)L;
#endif
    return name;
}

/* `name` serves when no public function is on the stack, as in an operator. */
static _Noreturn void raise_message(lua_State *L, const char *name, const char *message) {
    lua_Debug frame;
    int level = 0;
    temporaries_close(L);
    for (; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (level == 0 || frame_is_ours(L, &frame)) {
            const char *public_name = frame_public_name(L, &frame);
            name = public_name ? public_name : name ? name : frame_name(L, &frame);
        } else if (frame.currentline > 0) {
            break;
        }
    }
    luaL_where(L, level);
    lua_pushfstring(L, "%s: %s", name ? name : "cudavec", message);
    lua_concat(L, 2);
    lua_error(L);
    abort(); /* lua_error() does not return, but is not declared so */
}

enum { RAISE_SLOTS = 12 };

void error_raise(lua_State *L, const char *format, ...) {
    luaL_checkstack(L, RAISE_SLOTS, NULL);
    va_list arguments;
    va_start(arguments, format);
    const char *message = lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    raise_message(L, NULL, message);
}

void error_raise_last(lua_State *L) {
    luaL_checkstack(L, RAISE_SLOTS, NULL);
    const char *message = luaL_gsub(L, lua_pushstring(L, cv_last_error()), "is NULL", "is nil");
    const char *colon = strstr(message, ": ");
    if (strncmp(message, "cv_", 3) != 0 || !colon)
        raise_message(L, NULL, message);
    raise_message(L, lua_pushlstring(L, message + 3, (size_t)(colon - message - 3)), colon + 2);
}

static const char *value_describe(lua_State *L, int index) {
    const handle *x = handle_test(L, index);
    if (x)
        return x->array ? "an array" : "a closed array";
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return "nil";
    case LUA_TBOOLEAN:
    case LUA_TNUMBER: return luaL_tolstring(L, index, NULL);
    case LUA_TSTRING:
        return lua_rawlen(L, index) > 40 ? "a long string"
                                         : lua_pushfstring(L, "\"%s\"", lua_tostring(L, index));
    default: return lua_pushfstring(L, "a %s", luaL_typename(L, index));
    }
}

void error_expected(lua_State *L, int index, const char *name, const char *expected) {
    luaL_checkstack(L, RAISE_SLOTS, NULL);
    error_raise(L, "%s must be %s, not %s", name, expected,
                value_describe(L, lua_absindex(L, index)));
}

/* fail(message) */
int core_fail(lua_State *L) { error_raise(L, "%s", luaL_checkstring(L, 1)); }

/* expected(value, name, description) */
int core_expected(lua_State *L) {
    error_expected(L, 1, luaL_checkstring(L, 2), luaL_checkstring(L, 3));
}
