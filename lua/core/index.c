/* x[subscripts], to read and to write. */
#include "core.h"

#include <string.h>

enum { MAX_SUBSCRIPTS = 2 * CV_MAX_DIMS, ORIGIN = 1 };

typedef struct selection {
    const handle *x;
    int64_t count;
    int64_t positions; /* how many of the subscripts are single positions */
    cv_subscript subscripts[MAX_SUBSCRIPTS];
    const handle *arrays[MAX_SUBSCRIPTS];
} selection;

static int64_t range_end(lua_State *L, int range, int which) {
    lua_rawgeti(L, range, which);
    int64_t end = integer_check(L, -1, "each end of a range");
    lua_pop(L, 1);
    return end;
}

/* {}, {first, last}, and either with step = n. */
static cv_subscript range_read(lua_State *L, int range) {
    int64_t length = (int64_t)lua_rawlen(L, range);
    if (length > 2)
        error_raise(L,
                    "a range is {first, last}, but this list has %I entries; to pick positions "
                    "use an index array, cv.array(list, \"int64\")",
                    (lua_Integer)length);
    lua_pushliteral(L, "step");
    bool stepped = lua_rawget(L, range) != LUA_TNIL;
    int64_t step = stepped ? integer_check(L, -1, "step") : 1;
    lua_pop(L, 1);
    if (length == 1 || table_count_keys(L, range) != length + stepped)
        error_raise(L, "a range is {first, last}, {first, last, step = n}, {step = n} or {}");
    if (length == 2)
        return (cv_subscript){CV_SUBSCRIPT_RANGE, range_end(L, range, 1), range_end(L, range, 2),
                              step, NULL};
    if (step == 1)
        return (cv_subscript){.kind = CV_SUBSCRIPT_ALL};
    return (cv_subscript){CV_SUBSCRIPT_SLICE, step > 0 ? 0 : -1, step > 0 ? INT64_MAX : -INT64_MAX,
                          step, NULL};
}

static bool is_word(lua_State *L, int index, const char *word) {
    return lua_type(L, index) == LUA_TSTRING && strcmp(lua_tostring(L, index), word) == 0;
}

static void subscript_read(lua_State *L, int index, selection *chosen) {
    cv_subscript *subscript = &chosen->subscripts[chosen->count];
    const handle **array = &chosen->arrays[chosen->count++];
    *array = NULL;
    if (lua_type(L, index) == LUA_TNUMBER) {
        *subscript = (cv_subscript){.kind = CV_SUBSCRIPT_POSITION,
                                    .start = integer_check(L, index, "a position")};
        chosen->positions++;
    } else if (lua_istable(L, index)) {
        *subscript = range_read(L, index);
    } else if (handle_test(L, index)) {
        *subscript = (cv_subscript){.kind = CV_SUBSCRIPT_ARRAY};
        *array = handle_check(L, index, "a subscript");
    } else if (is_word(L, index, "newaxis")) {
        *subscript = (cv_subscript){.kind = CV_SUBSCRIPT_NEW_AXIS};
    } else if (is_word(L, index, "...")) {
        *subscript = (cv_subscript){.kind = CV_SUBSCRIPT_ELLIPSIS};
    } else {
        error_expected(L, index, "a subscript", "a position, a range or an array");
    }
}

/* From arguments 1 and 2. */
static void selection_read(lua_State *L, selection *chosen) {
    chosen->x = handle_check(L, 1, "x");
    chosen->count = chosen->positions = 0;
    if (!lua_istable(L, 2)) {
        subscript_read(L, 2, chosen);
        return;
    }
    int64_t count = (int64_t)lua_rawlen(L, 2);
    if (count > MAX_SUBSCRIPTS)
        error_raise(L, "%I subscripts are more than the limit of %d", (lua_Integer)count,
                    MAX_SUBSCRIPTS);
    if (table_count_keys(L, 2) != count)
        error_raise(L, "subscripts must be a plain list; a range needs braces of its own, as in "
                       "x[{{1, -1, step = 2}}]");
    for (int64_t i = 1; i <= count; i++) {
        lua_rawgeti(L, 2, i);
        subscript_read(L, lua_gettop(L), chosen);
        lua_pop(L, 1);
    }
}

static const cv_subscript *selection_subscripts(selection *chosen) {
    for (int64_t i = 0; i < chosen->count; i++)
        chosen->subscripts[i].array = chosen->arrays[i] ? chosen->arrays[i]->array : NULL;
    return chosen->subscripts;
}

static handle *selection_push(lua_State *L, selection *chosen) {
    handle *result = handle_push(L);
    CALL(L, cv_index(&result->array, chosen->x->array, selection_subscripts(chosen), chosen->count,
                     ORIGIN));
    collector_check(L, result->array);
    return result;
}

/* index(x, subscripts) */
int core_index(lua_State *L) {
    selection chosen;
    selection_read(L, &chosen);
    selection_push(L, &chosen);
    return 1;
}

/* Its own upvalue is the table of methods. */
int array_get(lua_State *L) {
    if (lua_type(L, 2) == LUA_TSTRING) {
        lua_pushvalue(L, 2);
        if (lua_rawget(L, OWN_UPVALUE(1)) != LUA_TNIL ||
            !(is_word(L, 2, "newaxis") || is_word(L, 2, "...")))
            return 1;
    }
    selection chosen;
    selection_read(L, &chosen);
    const handle *result = selection_push(L, &chosen);
    if (chosen.count > 0 && chosen.positions == chosen.count && cv_ndim(result->array) == 0) {
        handle_make_temporary(L);
        item_push(L, result);
        temporaries_close(L);
    }
    return 1;
}

static cv_status selection_write(selection *chosen, const operand *source, bool accumulate) {
    cv_array *values = NULL;
    cv_status status = operands_open(source, &values, 1);
    if (status == CV_OK)
        status = cv_index_assign(chosen->x->array, selection_subscripts(chosen), chosen->count,
                                 values, accumulate, ORIGIN);
    operands_close(source, &values, 1);
    return status;
}

/* x[subscripts] = source, and index_assign(x, subscripts, source, accumulate). */
int array_set(lua_State *L) {
    selection chosen;
    operand source;
    selection_read(L, &chosen);
    operand_check(L, 3, "the source", &source);
    if (!lua_isnoneornil(L, 4) && !lua_isboolean(L, 4))
        error_expected(L, 4, "accumulate", "a boolean");
    CALL(L, selection_write(&chosen, &source, lua_toboolean(L, 4)));
    collector_check(L, chosen.x->array);
    return 0;
}
