/* Lua values as arguments: handles, scalars, operands, integers and names. */
#include "core.h"

#include <string.h>

static const char handle_mark;

handle *handle_push_with(lua_State *L, module_state *state) {
    handle *x = lua_newuserdatauv(L, sizeof *x, 0);
    *x = (handle){NULL, &handle_mark};
    lua_pushvalue(L, METATABLE_INDEX);
    lua_setmetatable(L, -2);
    state->handles++;
    return x;
}

#if LUA_VERSION_NUM < 504
void handle_make_temporary(lua_State *L) { ((handle *)lua_touserdata(L, -1))->temporary = true; }

void temporaries_close(lua_State *L) {
    for (int index = lua_gettop(L); index > 0; index--) {
        handle *x = handle_test(L, index);
        if (x && x->temporary) {
            cv_array *array = x->array;
            x->array = NULL;
            cv_release(array);
        }
    }
}
#endif

handle *handle_push_temporary(lua_State *L) {
    handle *x = handle_push(L);
    handle_make_temporary(L);
    return x;
}

handle *handle_test(lua_State *L, int index) {
    handle *x = lua_touserdata(L, index);
    return x && lua_rawlen(L, index) == sizeof *x && x->mark == &handle_mark ? x : NULL;
}

handle *handle_check(lua_State *L, int index, const char *name) {
    handle *x = handle_test(L, index);
    if (!x)
        error_expected(L, index, name, "an array");
    if (!x->array)
        error_raise(L, "%s is a closed array", name);
    return x;
}

static bool field_read(lua_State *L, int table, const char *key, double *value) {
    lua_pushstring(L, key);
    bool found = lua_rawget(L, table) == LUA_TNUMBER;
    *value = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return found;
}

bool scalar_read(lua_State *L, int index, scalar *value) {
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN:
        *value = (scalar){CV_KIND_BOOL, lua_toboolean(L, index), lua_toboolean(L, index), 0};
        return true;
    case LUA_TNUMBER:
        *value = (scalar){CV_KIND_FLOAT, 0, lua_tonumber(L, index), 0};
        if (lua_isinteger(L, index)) {
            value->kind = CV_KIND_SIGNED;
            value->integer = lua_tointeger(L, index);
        }
        return true;
    case LUA_TTABLE:
        index = lua_absindex(L, index);
        *value = (scalar){.kind = CV_KIND_COMPLEX};
        return field_read(L, index, "re", &value->real) && field_read(L, index, "im", &value->imag);
    default: return false;
    }
}

void scalar_push(lua_State *L, const scalar *value) {
    switch (value->kind) {
    case CV_KIND_BOOL: lua_pushboolean(L, value->integer != 0); break;
    case CV_KIND_FLOAT: lua_pushnumber(L, value->real); break;
    case CV_KIND_COMPLEX:
        lua_createtable(L, 0, 2);
        lua_pushnumber(L, value->real);
        lua_setfield(L, -2, "re");
        lua_pushnumber(L, value->imag);
        lua_setfield(L, -2, "im");
        break;
    default: lua_pushinteger(L, value->integer);
    }
}

void operand_check(lua_State *L, int index, const char *name, operand *x) {
    x->owner = handle_test(L, index);
    if (x->owner && !x->owner->array)
        error_raise(L, "%s is a closed array", name);
    if (!x->owner && !scalar_read(L, index, &x->value))
        error_expected(L, index, name,
                       lua_istable(L, index) ? "an array (cv.array makes one) or a scalar"
                                             : "an array or a scalar");
}

static cv_status scalar_open(cv_array **array, const scalar *value) {
    switch (value->kind) {
    case CV_KIND_BOOL: return cv_scalar_bool(array, value->integer != 0);
    case CV_KIND_SIGNED: return cv_scalar_int(array, value->integer);
    case CV_KIND_FLOAT: return cv_scalar_float(array, value->real);
    case CV_KIND_COMPLEX: return cv_scalar_complex(array, value->real, value->imag);
    default: return CV_OK;
    }
}

cv_status operands_open(const operand *operands, cv_array **arrays, int64_t count) {
    cv_status status = CV_OK;
    for (int64_t i = 0; i < count; i++) {
        arrays[i] = operands[i].owner ? operands[i].owner->array : NULL;
        if (!operands[i].owner && status == CV_OK)
            status = scalar_open(&arrays[i], &operands[i].value);
    }
    return status;
}

void operands_close(const operand *operands, cv_array **arrays, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!operands[i].owner)
            cv_release(arrays[i]);
}

/* Where a number's scalar is kept, with `wanted` what that place then holds. NULL for the rest. */
static spare_scalar *spare_place(spare_scalar *wanted, module_state *state, const operand *x) {
    if (x->owner || state->closed ||
        (x->value.kind != CV_KIND_SIGNED && x->value.kind != CV_KIND_FLOAT))
        return NULL;
    *wanted = (spare_scalar){NULL, (uint64_t)x->value.integer, x->value.kind};
    if (wanted->kind == CV_KIND_FLOAT)
        memcpy(&wanted->bits, &x->value.real, sizeof wanted->bits);
    const uint64_t hash = (wanted->bits ^ wanted->bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return &state->spares[hash >> (64 - SPARE_SCALAR_BITS)];
}

cv_status operands_take(module_state *state, const operand *operands, cv_array **arrays,
                        int count) {
    cv_status status = CV_OK;
    for (int i = 0; i < count; i++) {
        spare_scalar wanted, *place = spare_place(&wanted, state, &operands[i]);
        arrays[i] = operands[i].owner ? operands[i].owner->array : NULL;
        if (place && place->array && place->bits == wanted.bits && place->kind == wanted.kind) {
            arrays[i] = place->array;
            place->array = NULL;
        } else if (!operands[i].owner && status == CV_OK) {
            status = scalar_open(&arrays[i], &operands[i].value);
        }
    }
    return status;
}

void operands_put_back(module_state *state, const operand *operands, cv_array **arrays, int count) {
    for (int i = 0; i < count; i++) {
        spare_scalar used, *place = spare_place(&used, state, &operands[i]);
        cv_array *unwanted = place ? place->array : operands[i].owner ? NULL : arrays[i];
        if (place)
            *place = (spare_scalar){arrays[i], used.bits, used.kind};
        if (unwanted)
            cv_release(unwanted);
    }
}

int64_t integer_check(lua_State *L, int index, const char *name) {
    int exact = 0;
    int64_t value = lua_tointegerx(L, index, &exact);
    if (!exact || lua_type(L, index) != LUA_TNUMBER)
        error_expected(L, index, name, "an integer");
    return value;
}

const char *text_check(lua_State *L, int index, const char *name) {
    if (lua_type(L, index) != LUA_TSTRING)
        error_expected(L, index, name, "a string");
    const char *text = lua_tostring(L, index);
    if (strlen(text) != lua_rawlen(L, index))
        error_raise(L, "%s holds a zero byte", name);
    return text;
}

cv_dtype dtype_check(lua_State *L, int index, const char *name) {
    cv_dtype dtype = CV_DTYPE_AUTO;
    if (lua_isnoneornil(L, index))
        return dtype;
    if (lua_type(L, index) != LUA_TSTRING)
        error_expected(L, index, name, "the name of a type, such as \"float32\"");
    if (cv_parse_dtype(&dtype, text_check(L, index, name)) != CV_OK)
        error_raise_last(L);
    return dtype;
}

int64_t table_count_keys(lua_State *L, int index) {
    int64_t count = 0;
    index = lua_absindex(L, index);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        count++;
    return count;
}

void integers_push(lua_State *L, const int64_t *values, int64_t count) {
    lua_createtable(L, (int)count, 0);
    for (int64_t i = 0; i < count; i++) {
        lua_pushinteger(L, values[i]);
        lua_rawseti(L, -2, i + 1);
    }
}
