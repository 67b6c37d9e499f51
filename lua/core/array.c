/* An array's life, and the methods and metamethods that need no subscripts or operands. */
#include "core.h"

int array_close(lua_State *L) {
    handle *x = handle_test(L, 1);
    if (!x)
        error_expected(L, 1, "x", "an array");
    cv_array *array = x->array;
    x->array = NULL;
    cv_release(array);
    return 0;
}

int array_finalize(lua_State *L) {
    module_state *state = lua_touserdata(L, STATE_INDEX);
    handle *x = state->dead_count < state->dead_room ? handle_test(L, 1) : NULL;
    state->handles--;
    if (!x)
        return array_close(L);
    state->dead[state->dead_count++] = x->array;
    x->array = NULL;
    return 0;
}

int core_is_array(lua_State *L) {
    lua_pushboolean(L, handle_test(L, 1) != NULL);
    return 1;
}

int array_length(lua_State *L) {
    const cv_array *x = handle_check(L, 1, "x")->array;
    if (cv_ndim(x) == 0)
        error_raise(L, "a 0-d array has no length");
    lua_pushinteger(L, cv_shape(x)[0]);
    return 1;
}

int array_equal(lua_State *L) {
    bool answer = false;
    if (handle_test(L, 1) && handle_test(L, 2)) {
        const handle *a = handle_check(L, 1, "a");
        const handle *b = handle_check(L, 2, "b");
        CALL(L, cv_equal(&answer, a->array, b->array));
    }
    lua_pushboolean(L, answer);
    return 1;
}

static int text_push(lua_State *L) {
    lua_pushstring(L, lua_touserdata(L, 1));
    return 1;
}

/* Protected, so that the text is freed even if Lua has no memory for its copy. */
static int text_return(lua_State *L, char *text) {
    lua_pushcfunction(L, text_push);
    lua_pushlightuserdata(L, text);
    int outcome = lua_pcall(L, 1, 1, 0);
    cv_free_text(text);
    return outcome == LUA_OK ? 1 : lua_error(L);
}

int array_to_text(lua_State *L) {
    const handle *x = handle_check(L, 1, "x");
    char *text = NULL;
    CALL(L, cv_to_text(&text, x->array));
    return text_return(L, text);
}

enum { FEW_ARGUMENTS = 8 };

static const cv_array **arguments_room(lua_State *L, const cv_array **few, int count) {
    return count <= FEW_ARGUMENTS
               ? few
               : (const cv_array **)lua_newuserdatauv(L, (size_t)count * sizeof(void *), 0);
}

static const cv_array **arguments_read(lua_State *L, const cv_array **arrays, int count) {
    for (int i = 0; i < count; i++)
        arrays[i] = handle_check(L, i + 1, "each argument")->array;
    return arrays;
}

int array_eval(lua_State *L) {
    int count = lua_gettop(L);
    const cv_array *few[FEW_ARGUMENTS], **arrays = arguments_room(L, few, count);
    CALL(L, cv_eval(arguments_read(L, arrays, count), count));
    if (count > 0)
        collector_check(L, arrays[0]);
    lua_settop(L, count);
    return count;
}

int array_explain(lua_State *L) {
    int count = lua_gettop(L);
    const cv_array *few[FEW_ARGUMENTS], **arrays = arguments_room(L, few, count);
    char *text = NULL;
    CALL(L, cv_explain(&text, arguments_read(L, arrays, count), count));
    return text_return(L, text);
}

static int axes_push(lua_State *L, const int64_t *query(const cv_array *)) {
    const cv_array *x = handle_check(L, 1, "x")->array;
    int64_t ndim = cv_ndim(x);
    int64_t values[CV_MAX_DIMS];
    for (int64_t i = 0; i < ndim; i++)
        values[i] = query(x)[i];
    integers_push(L, values, ndim);
    return 1;
}

int core_ndim(lua_State *L) {
    lua_pushinteger(L, cv_ndim(handle_check(L, 1, "x")->array));
    return 1;
}

int core_shape(lua_State *L) { return axes_push(L, cv_shape); }
int core_strides(lua_State *L) { return axes_push(L, cv_strides); }
