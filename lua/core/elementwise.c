/* The rows of the library's element-wise table as methods, in-place methods and operators. */
#include "core.h"

#include <string.h>

enum { MAX_OPERANDS = 4 };

/* All that a row's function needs, as one upvalue. */
typedef struct bound_row {
    module_state *state;
    int64_t row;
    int arity;
} bound_row;

static cv_status row_call(const bound_row *bound, cv_array **result, const operand *operands) {
    cv_array *arrays[MAX_OPERANDS];
    bool has_scalars = false;
    for (int i = 0; i < bound->arity; i++) {
        arrays[i] = operands[i].owner ? operands[i].owner->array : NULL;
        has_scalars |= !operands[i].owner;
    }
    cv_status status =
        has_scalars ? operands_take(bound->state, operands, arrays, bound->arity) : CV_OK;
    if (status == CV_OK)
        status = cv_elementwise(result, bound->row, (const cv_array *const *)arrays, bound->arity);
    if (has_scalars)
        operands_put_back(bound->state, operands, arrays, bound->arity);
    return status;
}

/* Applies the row to the function's arguments, and pushes the result. */
static handle *row_apply(lua_State *L, const bound_row *bound) {
    static const char *const names[MAX_OPERANDS] = {"operand 1", "operand 2", "operand 3",
                                                    "operand 4"};
    operand operands[MAX_OPERANDS];
    for (int i = 0; i < bound->arity; i++)
        operand_check(L, i + 1, names[i], &operands[i]);
    if (lua_gettop(L) > bound->arity)
        error_raise(L, "too many arguments: it takes %d, and was given %d", bound->arity,
                    lua_gettop(L));
    handle *result = handle_push_with(L, bound->state);
    CALL(L, row_call(bound, &result->array, operands));
    return result;
}

static int row_function(lua_State *L) {
    const bound_row *bound = lua_touserdata(L, OWN_UPVALUE(1));
    collector_check_with(L, bound->state, row_apply(L, bound)->array);
    return 1;
}

/* Lua passes the operand of a unary operator twice. */
static int row_unary_operator(lua_State *L) {
    lua_settop(L, 1);
    return row_function(L);
}

static int row_comparison(lua_State *L) {
    handle *mask = row_apply(L, lua_touserdata(L, OWN_UPVALUE(1)));
    handle_make_temporary(L);
    if (cv_numel(mask->array) != 1)
        error_raise(L, "< and <= compare single elements; use lt, le, gt or ge to get a mask");
    item_push(L, mask);
    temporaries_close(L);
    return 1;
}

/* Moves the array on top of the stack into argument 1, and returns that. */
static int move_into_first(lua_State *L, handle *x, handle *result) {
    handle_make_temporary(L);
    cv_dtype from = cv_dtype_of(result->array);
    cv_dtype to = cv_dtype_of(x->array);
    if (x->array && !cv_can_cast(from, to))
        error_raise(L, "a result of type %s cannot go into an array of type %s",
                    cv_dtype_name(from), cv_dtype_name(to));
    CALL(L, cv_assign_move(x->array, result->array));
    result->array = NULL;
    collector_check(L, x->array);
    lua_pushvalue(L, 1);
    return 1;
}

static int row_in_place(lua_State *L) {
    handle *x = handle_check(L, 1, "x");
    return move_into_first(L, x, row_apply(L, lua_touserdata(L, OWN_UPVALUE(1))));
}

/* assign_move(x, result): closes `result`, and returns x. */
int core_assign_move(lua_State *L) {
    lua_settop(L, 2);
    handle *x = handle_check(L, 1, "x");
    return move_into_first(L, x, handle_check(L, 2, "the result"));
}

/* ---- Two functions that are as common as the rows, but are none ---- */

static cv_status clamp_call(module_state *state, cv_array **result, const operand *operands) {
    cv_array *arrays[3];
    cv_status status = operands_take(state, operands, arrays, 3);
    if (status == CV_OK)
        status = cv_clamp(result, arrays[0], arrays[1], arrays[2]);
    operands_put_back(state, operands, arrays, 3);
    return status;
}

/* clamp(x, low, high) */
int core_clamp(lua_State *L) {
    static const char *const names[] = {"x", "low", "high"};
    operand operands[3] = {
        {.value.kind = CV_KIND_NONE}, {.value.kind = CV_KIND_NONE}, {.value.kind = CV_KIND_NONE}};
    for (int i = 0; i < 3; i++)
        if (!lua_isnoneornil(L, i + 1))
            operand_check(L, i + 1, names[i], &operands[i]);
    module_state *state = lua_touserdata(L, STATE_INDEX);
    handle *result = handle_push_with(L, state);
    CALL(L, clamp_call(state, &result->array, operands));
    collector_check_with(L, state, result->array);
    return 1;
}

static cv_status cast_call(cv_array **result, const operand *x, cv_dtype dtype) {
    cv_array *array = NULL;
    cv_status status = operands_open(x, &array, 1);
    if (status == CV_OK)
        status = cv_cast(result, array, dtype);
    operands_close(x, &array, 1);
    return status;
}

/* cast(x, dtype) */
int core_cast(lua_State *L) {
    operand x = {.value.kind = CV_KIND_NONE};
    lua_settop(L, 2);
    if (!lua_isnil(L, 1))
        operand_check(L, 1, "x", &x);
    cv_dtype dtype = dtype_check(L, 2, "dtype");
    handle *result = handle_push(L);
    CALL(L, cast_call(&result->array, &x, dtype));
    collector_check(L, result->array);
    return 1;
}

static const struct {
    const char *name;
    const char *event;
    lua_CFunction function;
} operators[] = {
    {"add", "__add", row_function},
    {"sub", "__sub", row_function},
    {"mul", "__mul", row_function},
    {"div", "__div", row_function},
    {"floor_divide", "__idiv", row_function},
    {"remainder", "__mod", row_function},
    {"pow", "__pow", row_function},
    {"neg", "__unm", row_unary_operator},
    {"bitwise_and", "__band", row_function},
    {"bitwise_or", "__bor", row_function},
    {"bitwise_xor", "__bxor", row_function},
    {"bitwise_left_shift", "__shl", row_function},
    {"bitwise_right_shift", "__shr", row_function},
    {"bitwise_not", "__bnot", row_unary_operator},
    {"lt", "__lt", row_comparison},
    {"le", "__le", row_comparison},
};

static void row_set(lua_State *L, int table, const char *key, lua_CFunction function, int64_t row) {
    bound_row *bound = lua_newuserdatauv(L, sizeof *bound, 0);
    *bound = (bound_row){lua_touserdata(L, STATE_INDEX), row, (int)cv_elementwise_arity(row)};
    closure_push(L, function, 1);
    lua_setfield(L, table, key);
}

void elementwise_register(lua_State *L, int methods) {
    for (int64_t row = 0; cv_elementwise_name(row); row++) {
        const char *name = cv_elementwise_name(row);
        if (cv_elementwise_arity(row) > MAX_OPERANDS)
            error_raise(L, "%s has more than %d operands", name, MAX_OPERANDS);
        row_set(L, methods, name, row_function, row);
        row_set(L, methods, lua_pushfstring(L, "%s_", name), row_in_place, row);
        lua_pop(L, 1);
        for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
            if (strcmp(operators[i].name, name) == 0)
                row_set(L, METATABLE_INDEX, operators[i].event, operators[i].function, row);
    }
}
