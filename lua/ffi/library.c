/* Libraries. Every key of one is a C name, so they have no methods. */
#include "objects.h"

#include "platform/platform.h"

/* The registry's library for the types that need no declarations. */
#define STANDARD_LIBRARY "cudavec.ffi.standard"

/* A library's user values: what its names and its type texts have given so far. */
enum { MEMBER_CACHE = 1, TYPE_CACHE = 2 };

void library_check_open(lua_State *L, const library *self) {
    if (!self->is_open)
        raise_error(L, "the library is closed");
}

static library *library_check(lua_State *L, int index) {
    library *self = luaL_checkudata(L, index, LIBRARY_TYPE);
    library_check_open(L, self);
    return self;
}

static library *library_push(lua_State *L) {
    library *self = lua_newuserdatauv(L, sizeof *self, 2);
    *self = (library){.is_open = false};
    luaL_setmetatable(L, LIBRARY_TYPE);
    for (int cache = MEMBER_CACHE; cache <= TYPE_CACHE; cache++) {
        lua_newtable(L);
        lua_setiuservalue(L, -2, cache);
    }
    return self;
}

int module_open(lua_State *L) {
    const char *path = check_text(L, 1), *file = NULL, *text = NULL;
    size_t length = 0;
    if (lua_istable(L, 2) && lua_getfield(L, 2, "file") == LUA_TSTRING) {
        lua_replace(L, 2);
        file = check_text(L, 2);
    } else if (lua_type(L, 2) == LUA_TSTRING) {
        text = lua_tolstring(L, 2, &length);
    } else {
        luaL_argexpected(L, lua_isnoneornil(L, 2), 2, "declarations or {file = path}");
    }
    library *self = library_push(L);
    loader_error error;
    self->is_open = file ? loader_open_with_file(&self->loaded, path, file, &error)
                         : loader_open(&self->loaded, path, text, length, &error);
    if (!self->is_open)
        raise_error(L, "%s", error.text);
    return 1;
}

/* The types stay until collection, since a finalizer may close a library in the middle of a call.
 */
int module_close(lua_State *L) {
    library *self = luaL_checkudata(L, 1, LIBRARY_TYPE);
    if (self->loaded.library)
        library_close(self->loaded.library);
    self->loaded.library = NULL;
    self->is_open = false;
    return 0;
}

static int library_collect(lua_State *L) {
    library *self = luaL_checkudata(L, 1, LIBRARY_TYPE);
    self->is_open = false;
    loader_close(&self->loaded);
    return 0;
}

static int library_index(lua_State *L) {
    library *self = library_check(L, 1);
    const char *name = check_text(L, 2);
    lua_getiuservalue(L, 1, MEMBER_CACHE);
    if (lua_getfield(L, -1, name) != LUA_TNIL)
        return 1;
    const cconstant *constant = declarations_constant(self->loaded.declared, name);
    if (constant) {
        lua_pushinteger(L, constant->value);
        return 1;
    }
    cfunction *function = declarations_function(self->loaded.declared, name);
    loader_error error;
    if (!function)
        raise_error(L, "no function or constant '%s' is declared", name);
    if (!loader_bind(&self->loaded, function, &error))
        raise_error(L, "%s", error.text);
    call_push_function(L, 1, function);
    lua_pushvalue(L, -1);
    lua_setfield(L, -4, name);
    return 1;
}

int module_functions(lua_State *L) {
    const declarations *set = library_check(L, 1)->loaded.declared;
    lua_newtable(L);
    for (size_t i = 0; declarations_function_at(set, i); i++) {
        lua_pushstring(L, declarations_function_at(set, i)->name);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

int module_prototype(lua_State *L) {
    const declarations *set = library_check(L, 1)->loaded.declared;
    const cfunction *function = declarations_function(set, check_text(L, 2));
    prototype_text text;
    lua_pushstring(L, function ? loader_spell(&text, function) : NULL);
    return 1;
}

const ctype *library_check_type(lua_State *L, int index, int library_index) {
    const char *text = check_text(L, index);
    if (lua_isnoneornil(L, library_index)) {
        lua_getfield(L, LUA_REGISTRYINDEX, STANDARD_LIBRARY);
    } else {
        library_check(L, library_index);
        lua_pushvalue(L, library_index);
    }
    library *self = library_check(L, -1);
    lua_getiuservalue(L, -1, TYPE_CACHE);
    lua_getfield(L, -1, text);
    const ctype *type = lua_touserdata(L, -1);
    if (!type) {
        loader_error error;
        type = declarations_parse_type(self->loaded.declared, text, &error);
        if (!type)
            raise_error(L, "type '%s': %s", text, error.text);
        lua_pushlightuserdata(L, (void *)type);
        lua_setfield(L, -3, text);
    }
    lua_pop(L, 2);
    if (ctype_size(type) == 0)
        raise_error(L, "the size of '%s' is unknown", text);
    return type;
}

void library_register(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"__index", library_index},
        {"__close", module_close},
        {"__gc", library_collect},
        {NULL, NULL},
    };
    register_type(L, LIBRARY_TYPE, functions);
    library *standard = library_push(L);
    loader_error error;
    standard->loaded.declared = declarations_parse("", 0, &error);
    if (!standard->loaded.declared)
        raise_error(L, "%s", error.text);
    standard->is_open = true;
    lua_setfield(L, LUA_REGISTRYINDEX, STANDARD_LIBRARY);
}
