/* Calls from Lua, and their out-parameters. */
#include "objects.h"

/* A prototype shows one pointer where a function may write a pair or a triple. With some spare room
 * a request for too few values loses the rest, and harms nothing else. */
enum { SPARE_OUT_VALUES = 8 };

typedef union slot {
    int64_t integer;
    double number;
    void *pointer;
} slot;

typedef struct output {
    const ctype *element;
    void *values;
    size_t count; /* 0 for one value that is not in a list */
} output;

int module_out(lua_State *L) {
    lua_Integer count = luaL_checkinteger(L, 1);
    luaL_argcheck(L, count >= 1 && count <= INT32_MAX, 1, "the count must be from 1 to 2^31 - 1");
    *(size_t *)lua_newuserdatauv(L, sizeof(size_t), 0) = (size_t)count;
    luaL_setmetatable(L, OUT_TYPE);
    return 1;
}

int out_length(lua_State *L) {
    const size_t *count = luaL_checkudata(L, 1, OUT_TYPE);
    lua_pushinteger(L, (lua_Integer)*count);
    return 1;
}

/* Whether the argument is ffi.out or ffi.out(count); if so it makes room for the values. */
static bool prepare_output(const converter *c, int index, const ctype *type, output *out) {
    const size_t *asked = luaL_testudata(c->L, index, OUT_TYPE);
    if (!asked && lua_tocfunction(c->L, index) != module_out)
        return false;
    if (type->kind != CTYPE_POINTER || type->target->is_const || ctype_size(type->target) == 0)
        converter_fail(c, "ffi.out needs a pointer to writable values of known size");
    *out = (output){.element = type->target, .count = asked ? *asked : type->count};
    if (out->count < type->count)
        converter_fail(c, "expected %I elements, got %I", (lua_Integer)type->count,
                       (lua_Integer)out->count);
    out->values = memory_push_storage(c->L, out->element, out->count + SPARE_OUT_VALUES);
    converter_anchor(c);
    return true;
}

/* Zeroed room for a value that lasts the call. */
static void *room_for(const converter *c, const ctype *type, slot *small) {
    if (ctype_size(type) <= sizeof *small) {
        small->integer = 0;
        return small;
    }
    void *large = memory_push_storage(c->L, type, 1);
    converter_anchor(c);
    return large;
}

static int push_results(const converter *c, const void *result, const output *outputs,
                        int output_count) {
    lua_State *L = c->L;
    const ctype *type = c->function->result;
    luaL_checkstack(L, output_count + LUA_MINSTACK, NULL);
    lua_pushvalue(L, lua_upvalueindex(1));
    int owner = lua_gettop(L);
    if (type->kind != CTYPE_VOID && !(c->with_arrays && arrays_push(L, type, 0, result)))
        push_value(L, owner, type, result);
    for (const output *out = outputs; out < outputs + output_count; out++) {
        if (c->with_arrays && arrays_push(L, out->element, out->count, out->values))
            continue;
        if (out->count > 0)
            push_elements(L, owner, out->element, out->count, out->values);
        else
            push_value(L, owner, out->element, out->values);
    }
    return lua_gettop(L) - owner;
}

static int call_function(lua_State *L) {
    const library *owner = lua_touserdata(L, lua_upvalueindex(1));
    const cfunction *function = lua_touserdata(L, lua_upvalueindex(2));
    library_check_open(L, owner);
    int count = (int)function->parameter_count;
    if (lua_gettop(L) != count) {
        prototype_text text;
        raise_error(L, "%s: expected %d argument%s, got %d: %s", function->name, count,
                    count == 1 ? "" : "s", lua_gettop(L), loader_spell(&text, function));
    }
    lua_pushnil(L);
    converter c = {.L = L, .anchors = count + 1, .function = function};
    c.with_arrays = lua_toboolean(L, lua_upvalueindex(3));
    slot slots[LOADER_MAX_PARAMETERS], result_slot;
    void *arguments[LOADER_MAX_PARAMETERS];
    output outputs[LOADER_MAX_PARAMETERS];
    int output_count = 0;
    for (int i = 0; i < count; i++) {
        const ctype *type = function->parameters[i].type;
        c.parameter = (size_t)i;
        arguments[i] = room_for(&c, type, &slots[i]);
        if (prepare_output(&c, i + 1, type, &outputs[output_count]))
            slots[i].pointer = outputs[output_count++].values;
        else
            store_value(&c, i + 1, type, arguments[i]);
    }
    void *result = room_for(&c, function->result, &result_slot);
    library_check_open(L, owner); /* again: allocating may have run finalizers */
    loader_call(function, result, arguments);
    if (c.with_arrays)
        arrays_end_call(&c, result);
    return push_results(&c, result, outputs, output_count);
}

void call_push_function(lua_State *L, int owner, cfunction *function) {
    lua_pushvalue(L, owner);
    lua_pushlightuserdata(L, function);
    lua_pushboolean(L, arrays_serve(L, lua_touserdata(L, owner), function));
    lua_pushcclosure(L, call_function, 3);
}
