/* Values between Lua and arrays: single items, nested tables and strings of bytes. Tables travel in
 * the widest type of their kind, and the library converts. */
#include "core.h"

#include <math.h>
#include <string.h>

/* Past this a table would take many gigabytes. */
enum { MAX_ENTRIES = 1 << 28 };

static const cv_dtype widest[] = {
    [CV_KIND_BOOL] = CV_BOOL,     [CV_KIND_UNSIGNED] = CV_UINT64,    [CV_KIND_SIGNED] = CV_INT64,
    [CV_KIND_FLOAT] = CV_FLOAT64, [CV_KIND_COMPLEX] = CV_COMPLEX128,
};

/* The bytes of a scalar that hold it in the widest type of a kind other than bool. */
static void *scalar_bytes(scalar *value, cv_kind kind) {
    _Static_assert(offsetof(scalar, imag) == offsetof(scalar, real) + sizeof(double), "adjacent");
    return (char *)value +
           (kind >= CV_KIND_FLOAT ? offsetof(scalar, real) : offsetof(scalar, integer));
}

/* The number of elements, if a table of this shape is within the limit. */
static int64_t entries_check(lua_State *L, const int64_t *shape, int64_t ndim) {
    int64_t count = 1;
    for (int64_t i = 0; i < ndim && count > 0; i++) {
        if (shape[i] > MAX_ENTRIES / count)
            error_raise(L, "tables are limited to 2^28 entries; use frombytes or tobytes");
        count *= shape[i];
    }
    return count;
}

/* ---- Out ---- */

static cv_status item_read(scalar *value, const cv_array *x) {
    value->kind = cv_dtype_kind(cv_dtype_of(x));
    switch (value->kind) {
    case CV_KIND_UNSIGNED: return cv_item_uint((uint64_t *)&value->integer, x);
    case CV_KIND_FLOAT: return cv_item_float(&value->real, x);
    case CV_KIND_COMPLEX: return cv_item_complex(&value->real, &value->imag, x);
    default: return cv_item_int(&value->integer, x);
    }
}

void item_push(lua_State *L, const handle *x) {
    scalar value;
    CALL(L, item_read(&value, x->array));
    scalar_push(L, &value);
}

int array_item(lua_State *L) {
    const handle *x = handle_check(L, 1, "x");
    item_push(L, x);
    collector_check(L, x->array);
    return 1;
}

/* Pushes a string of the elements. */
static const char *bytes_push(lua_State *L, const handle *x, cv_order order) {
    int64_t size = cv_dtype_size(cv_dtype_of(x->array));
    int64_t count = cv_numel(x->array);
    int64_t memory = 0;
    CALL(L, cv_device_property(&memory, CV_DEVICE_CPU, CV_PROPERTY_TOTAL_MEMORY));
    if (size > 0 && count > memory / size)
        error_raise(L, "%I elements do not fit in the host's memory", (lua_Integer)count);
    luaL_Buffer buffer;
    char *data = luaL_buffinitsize(L, &buffer, (size_t)(count * size));
    CALL(L, cv_to_host(data, count * size, x->array, order));
    luaL_pushresultsize(&buffer, (size_t)(count * size));
    collector_check(L, x->array);
    return lua_tostring(L, -1);
}

/* to_bytes(x, column_major) */
int core_to_bytes(lua_State *L) {
    bytes_push(L, handle_check(L, 1, "x"), lua_toboolean(L, 2) ? CV_COLUMN_MAJOR : CV_ROW_MAJOR);
    return 1;
}

/* Pushes the nested tables of the elements at `data`, and returns what follows them. */
static const char *nest(lua_State *L, const char *data, cv_kind kind, const int64_t *shape,
                        int64_t ndim) {
    if (ndim == 0) {
        scalar value = {.kind = kind, .integer = *data};
        size_t size = (size_t)cv_dtype_size(widest[kind]);
        if (kind != CV_KIND_BOOL)
            memcpy(scalar_bytes(&value, kind), data, size);
        scalar_push(L, &value);
        return data + size;
    }
    lua_createtable(L, (int)shape[0], 0);
    for (int64_t i = 1; i <= shape[0]; i++) {
        data = nest(L, data, kind, shape + 1, ndim - 1);
        lua_rawseti(L, -2, i);
    }
    return data;
}

int array_to_table(lua_State *L) {
    const handle *x = handle_check(L, 1, "x");
    cv_kind kind = cv_dtype_kind(cv_dtype_of(x->array));
    int64_t ndim = cv_ndim(x->array);
    int64_t shape[CV_MAX_DIMS] = {0};
    for (int64_t i = 0; i < ndim; i++)
        shape[i] = cv_shape(x->array)[i];
    entries_check(L, shape, ndim);
    luaL_checkstack(L, CV_MAX_DIMS + LUA_MINSTACK, NULL);
    if (cv_dtype_of(x->array) != widest[kind]) {
        /* Widening on the CPU moves fewer bytes, and compiles no kernel. */
        handle *local = handle_push_temporary(L);
        handle *wide = handle_push_temporary(L);
        CALL(L, cv_to_device(&local->array, x->array, CV_DEVICE_CPU));
        CALL(L, cv_cast(&wide->array, local->array, widest[kind]));
        collector_check(L, x->array);
        x = wide;
    }
    nest(L, bytes_push(L, x, CV_ROW_MAJOR), kind, shape, ndim);
    temporaries_close(L);
    return 1;
}

/* ---- In ---- */

typedef struct packer {
    int64_t shape[CV_MAX_DIMS];
    int64_t ndim;
    int64_t path[CV_MAX_DIMS]; /* to the entry at hand */
    cv_dtype dtype;            /* that was asked for */
    cv_kind kind;              /* of the packed values; in the survey, the highest so far */
    char *next;                /* NULL in the survey */
} packer;

/* Pushes a name such as "values[2][1]". */
static const char *entry_name(lua_State *L, const packer *state, int64_t depth) {
    lua_pushliteral(L, "values");
    for (int64_t i = 0; i < depth; i++) {
        lua_pushfstring(L, "[%I]", (lua_Integer)state->path[i]);
        lua_concat(L, 2);
    }
    return lua_tostring(L, -1);
}

/* Gives `value` its integer, truncated, if an integer type can hold it. A uint64 takes the bits of
 * any Lua integer. */
static bool integer_fits(scalar *value, cv_dtype dtype) {
    bool is_signed = cv_dtype_kind(dtype) == CV_KIND_SIGNED;
    int bits = 8 * (int)cv_dtype_size(dtype) - is_signed;
    if (value->kind != CV_KIND_FLOAT && bits >= 63)
        return true;
    double whole = trunc(value->real);
    double end = ldexp(1, bits);
    if (!(whole >= (is_signed ? -end : 0) && whole < end))
        return false;
    value->integer = is_signed ? (int64_t)whole : (int64_t)(uint64_t)whole;
    return true;
}

static void pack_scalar(lua_State *L, packer *state) {
    int entry = lua_gettop(L);
    scalar value;
    if (!scalar_read(L, entry, &value))
        error_expected(L, entry, entry_name(L, state, state->ndim),
                       handle_test(L, entry) ? "a scalar (cv.stack joins arrays)" : "a scalar");
    if (!state->next) {
        state->kind = value.kind > state->kind ? value.kind : state->kind;
        return;
    }
    bool integral = state->kind == CV_KIND_SIGNED || state->kind == CV_KIND_UNSIGNED;
    if ((value.kind == CV_KIND_COMPLEX && state->kind != CV_KIND_COMPLEX) ||
        (integral && !integer_fits(&value, state->dtype)))
        error_expected(L, entry, entry_name(L, state, state->ndim),
                       lua_pushfstring(L, "a value of type %s", cv_dtype_name(state->dtype)));
    size_t size = (size_t)cv_dtype_size(widest[state->kind]);
    if (state->kind == CV_KIND_BOOL)
        *state->next = (char)(value.real != 0);
    else
        memcpy(state->next, scalar_bytes(&value, state->kind), size);
    state->next += size;
}

static bool is_list(lua_State *L, int index) {
    scalar value;
    return lua_istable(L, index) && (lua_rawlen(L, index) > 0 || !scalar_read(L, index, &value));
}

/* Visits the value on top of the stack. */
static void pack_entry(lua_State *L, packer *state, int64_t depth) {
    if (depth == state->ndim) {
        pack_scalar(L, state);
        return;
    }
    int list = lua_gettop(L);
    int64_t extent = state->shape[depth];
    if (!is_list(L, list))
        error_expected(L, list, entry_name(L, state, depth), "a list");
    if ((int64_t)lua_rawlen(L, list) != extent)
        error_raise(L, "the lists are ragged: %s has %I entries, not %I",
                    entry_name(L, state, depth), (lua_Integer)lua_rawlen(L, list),
                    (lua_Integer)extent);
    if (!state->next && table_count_keys(L, list) > extent)
        error_raise(L, "%s has keys besides 1 to %I", entry_name(L, state, depth),
                    (lua_Integer)extent);
    for (int64_t i = 1; i <= extent; i++) {
        state->path[depth] = i;
        lua_rawgeti(L, list, i);
        pack_entry(L, state, depth + 1);
        lua_pop(L, 1);
    }
}

/* From the first entries of argument 1. */
static void shape_find(lua_State *L, packer *state) {
    int top = lua_gettop(L);
    for (lua_pushvalue(L, 1); is_list(L, -1); lua_rawgeti(L, -1, 1)) {
        if (state->ndim == CV_MAX_DIMS)
            error_raise(L, "the lists are nested deeper than the limit of %d axes", CV_MAX_DIMS);
        state->shape[state->ndim++] = (int64_t)lua_rawlen(L, -1);
    }
    lua_settop(L, top);
}

/* pack_table(values, dtype): the row-major bytes, the shape, the type of those bytes, which is the
 * widest of dtype's kind, and dtype or its default. */
int core_pack_table(lua_State *L) {
    packer state = {.dtype = dtype_check(L, 2, "dtype"), .kind = CV_KIND_NONE};
    lua_settop(L, 1);
    luaL_checkstack(L, CV_MAX_DIMS + LUA_MINSTACK, NULL);
    shape_find(L, &state);
    int64_t count = entries_check(L, state.shape, state.ndim);
    pack_entry(L, &state, 0);
    if (state.dtype == CV_DTYPE_AUTO) {
        cv_default_dtype(&state.dtype);
        if (state.kind == CV_KIND_COMPLEX)
            cv_promote_types(&state.dtype, state.dtype, CV_COMPLEX64);
        state.dtype = state.kind == CV_KIND_BOOL ? CV_BOOL : state.dtype;
    }
    state.kind = cv_dtype_kind(state.dtype);

    size_t bytes = (size_t)(count * cv_dtype_size(widest[state.kind]));
    luaL_Buffer buffer;
    state.next = luaL_buffinitsize(L, &buffer, bytes);
    lua_pushvalue(L, 1);
    pack_entry(L, &state, 0);
    lua_pop(L, 1);
    luaL_pushresultsize(&buffer, bytes);
    integers_push(L, state.shape, state.ndim);
    lua_pushstring(L, cv_dtype_name(widest[state.kind]));
    lua_pushstring(L, cv_dtype_name(state.dtype));
    return 4;
}
