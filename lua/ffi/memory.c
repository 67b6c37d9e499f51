/* Host buffers, which know their length, and typed pointers, which do not. */
#include "objects.h"

#include <string.h>

/* User values. A buffer's anchors hold its storage too, and its views share them. */
enum { OWNER = 1, ANCHORS = 2 };

memory *memory_test(lua_State *L, int index) {
    memory *self = luaL_testudata(L, index, BUFFER_TYPE);
    if (!self)
        self = luaL_testudata(L, index, POINTER_TYPE);
    if (self)
        library_check_open(L, self->owner);
    return self;
}

/* Also takes light userdata, which has no element type. */
static memory memory_check(lua_State *L, int index) {
    if (lua_islightuserdata(L, index) && lua_touserdata(L, index))
        return (memory){.address = lua_touserdata(L, index)};
    const memory *self = memory_test(L, index);
    if (!self)
        raise_error(L, "expected a buffer or a pointer that is not NULL, got %s",
                    luaL_typename(L, index));
    return *self;
}

static void memory_push(lua_State *L, int owner, memory value) {
    value.owner = lua_touserdata(L, owner);
    *(memory *)lua_newuserdatauv(L, sizeof value, 2) = value;
    luaL_setmetatable(L, value.is_buffer ? BUFFER_TYPE : POINTER_TYPE);
    lua_pushvalue(L, owner);
    lua_setiuservalue(L, -2, OWNER);
}

void memory_push_pointer(lua_State *L, int owner, const ctype *target, void *address) {
    memory_push(L, owner, (memory){.element = target, .address = address});
}

void *memory_push_storage(lua_State *L, const ctype *element, size_t count) {
    size_t size = ctype_size(element);
    if (count > PTRDIFF_MAX / 2 / size)
        raise_error(L, "%I elements of %I bytes are too many", (lua_Integer)count,
                    (lua_Integer)size);
    return memset(lua_newuserdatauv(L, count * size, 0), 0, count * size);
}

static size_t buffer_bytes(const memory *self) { return self->count * ctype_size(self->element); }

/* Pushes a user value of the first argument, and gives its index. */
static int push_user_value(lua_State *L, int which) {
    lua_getiuservalue(L, 1, which);
    return lua_gettop(L);
}

static size_t check_count(lua_State *L, int index) {
    lua_Integer count = luaL_checkinteger(L, index);
    luaL_argcheck(L, count >= 0, index, "it must not be negative");
    return (size_t)count;
}

static size_t initial_count(const converter *c, const ctype *element) {
    if (lua_istable(c->L, 2))
        return store_list_length(c, 2);
    if (lua_type(c->L, 2) != LUA_TSTRING)
        return lua_isnil(c->L, 2) ? 1 : check_count(c->L, 2);
    size_t bytes = lua_rawlen(c->L, 2), size = ctype_size(element);
    luaL_argcheck(c->L, bytes % size == 0, 2, "the string is not a whole number of elements");
    return bytes / size;
}

int module_buffer(lua_State *L) {
    lua_settop(L, 3);
    memory self = {.element = library_check_type(L, 1, 3), .is_buffer = true};
    int owner = lua_gettop(L);
    lua_newtable(L);
    converter c = {.L = L, .anchors = lua_gettop(L)};
    self.count = initial_count(&c, self.element);
    self.address = memory_push_storage(L, self.element, self.count);
    converter_anchor(&c);
    if (lua_istable(L, 2))
        store_elements(&c, 2, self.element, self.count, self.address);
    else if (lua_type(L, 2) == LUA_TSTRING)
        memcpy(self.address, lua_tostring(L, 2), buffer_bytes(&self));
    memory_push(L, owner, self);
    lua_pushvalue(L, c.anchors);
    lua_setiuservalue(L, -2, ANCHORS);
    return 1;
}

/* The position that the second argument gives, from 1. */
static size_t check_position(lua_State *L, const memory *self) {
    int is_integer = false;
    lua_Integer position = lua_type(L, 2) == LUA_TNUMBER ? lua_tointegerx(L, 2, &is_integer) : 0;
    if (!is_integer)
        raise_error(L, "a buffer is indexed by integers, not by '%s'", luaL_tolstring(L, 2, NULL));
    if (position < 1 || (size_t)position > self->count)
        raise_error(L, "index %I is outside a buffer of %I elements", position,
                    (lua_Integer)self->count);
    return (size_t)position;
}

static int buffer_index(lua_State *L) {
    memory self = memory_check(L, 1);
    size_t offset = (check_position(L, &self) - 1) * ctype_size(self.element);
    push_value(L, push_user_value(L, OWNER), self.element, self.address + offset);
    return 1;
}

/* The value is built aside, so that a bad field leaves the element as it was. */
static int buffer_assign(lua_State *L) {
    memory self = memory_check(L, 1);
    place at = {.position = check_position(L, &self)};
    converter c = {.L = L, .anchors = push_user_value(L, ANCHORS), .inside = &at};
    size_t size = ctype_size(self.element);
    int64_t small = 0;
    void *value = size <= sizeof small ? &small : memory_push_storage(L, self.element, 1);
    store_value(&c, 3, self.element, value);
    memcpy(self.address + (at.position - 1) * size, value, size);
    return 0;
}

static int buffer_length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)memory_check(L, 1).count);
    return 1;
}

static int memory_tostring(lua_State *L) {
    memory self = memory_check(L, 1);
    if (self.is_buffer)
        lua_pushfstring(L, "%s[%I]: %p", ctype_spell(self.element, "").text,
                        (lua_Integer)self.count, (void *)self.address);
    else
        lua_pushfstring(L, "%s: %p", ctype_spell(self.element, "*").text, (void *)self.address);
    return 1;
}

static int memory_equal(lua_State *L) {
    const memory *a = memory_test(L, 1), *b = memory_test(L, 2);
    lua_pushboolean(L, a && b && a->address == b->address);
    return 1;
}

int module_sizeof(lua_State *L) {
    if (lua_type(L, 1) == LUA_TSTRING) {
        lua_pushinteger(L, (lua_Integer)ctype_size(library_check_type(L, 1, 2)));
        return 1;
    }
    luaL_checkudata(L, 1, BUFFER_TYPE);
    memory self = memory_check(L, 1);
    lua_pushinteger(L, (lua_Integer)buffer_bytes(&self));
    return 1;
}

int module_offset(lua_State *L) {
    memory self = memory_check(L, 1);
    lua_Integer bytes = luaL_checkinteger(L, 2);
    if (self.is_buffer) {
        size_t size = ctype_size(self.element);
        luaL_argcheck(L, bytes >= 0 && (size_t)bytes <= buffer_bytes(&self), 2,
                      "the offset is outside the buffer");
        luaL_argcheck(L, (size_t)bytes % size == 0, 2, "the offset is inside an element");
        self.count -= (size_t)bytes / size;
    }
    /* A device address points to no host object, so this is arithmetic on numbers. */
    self.address = (char *)((uintptr_t)self.address + (uintptr_t)bytes);
    if (!self.element) {
        lua_pushlightuserdata(L, self.address);
        return 1;
    }
    memory_push(L, push_user_value(L, OWNER), self);
    push_user_value(L, ANCHORS);
    lua_setiuservalue(L, -2, ANCHORS);
    return 1;
}

int module_address(lua_State *L) {
    void *array = arrays_address(L, 1);
    lua_pushlightuserdata(L, array ? array : memory_check(L, 1).address);
    return 1;
}

int module_string(lua_State *L) {
    memory self = memory_check(L, 1);
    size_t limit = self.is_buffer ? buffer_bytes(&self) : SIZE_MAX, bytes = 0;
    if (lua_isnoneornil(L, 2)) {
        while (bytes < limit && self.address[bytes])
            bytes++;
    } else {
        bytes = check_count(L, 2);
        luaL_argcheck(L, bytes <= limit, 2, "the buffer is shorter");
    }
    lua_pushlstring(L, self.address, bytes);
    return 1;
}

int module_read(lua_State *L) {
    memory self = memory_check(L, 1);
    if (!self.element || ctype_size(self.element) == 0)
        raise_error(L, "cannot read through a pointer to values of unknown size");
    size_t count = self.is_buffer && lua_isnoneornil(L, 2) ? self.count : check_count(L, 2);
    luaL_argcheck(L, !self.is_buffer || count <= self.count, 2, "the buffer is shorter");
    push_elements(L, push_user_value(L, OWNER), self.element, count, self.address);
    return 1;
}

void memory_register(lua_State *L) {
    static const luaL_Reg buffer_functions[] = {
        {"__index", buffer_index},       {"__newindex", buffer_assign}, {"__len", buffer_length},
        {"__tostring", memory_tostring}, {"__eq", memory_equal},        {NULL, NULL},
    };
    static const luaL_Reg pointer_functions[] = {
        {"__tostring", memory_tostring},
        {"__eq", memory_equal},
        {NULL, NULL},
    };
    register_type(L, BUFFER_TYPE, buffer_functions);
    register_type(L, POINTER_TYPE, pointer_functions);
}
