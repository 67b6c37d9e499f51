/* Tapes and programs. The traced function runs under lua_pcall(), so that it cannot yield: tracing
 * is the thread's, and would take in whatever ran meanwhile. lua/cudavec/gradient.lua and
 * compile.lua give these their form, and pass plain lists. */
#include "core.h"

#include <string.h>

typedef struct traced {
    cv_tape *tape;
    cv_program *program;
} traced;

static const char metatable_name[] = "cudavec.traced";

static int traced_free(lua_State *L) {
    traced *self = luaL_checkudata(L, 1, metatable_name);
    cv_tape_free(self->tape);
    cv_program_free(self->program);
    *self = (traced){NULL, NULL};
    return 0;
}

static traced *traced_push(lua_State *L) {
    traced *self = memset(lua_newuserdatauv(L, sizeof *self, 0), 0, sizeof *self);
    if (luaL_newmetatable(L, metatable_name)) {
        lua_pushcfunction(L, traced_free);
        lua_setfield(L, -2, "__gc");
    }
    lua_setmetatable(L, -2);
    return self;
}

int core_release(lua_State *L) { return traced_free(L); }

/* ---- Lists. Their room is made first, since any allocation may close an array. ---- */

typedef struct list {
    int index;
    int64_t count;
    cv_array **arrays;
} list;

static list list_at(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    list made = {lua_absindex(L, index), (int64_t)lua_rawlen(L, index)};
    made.arrays = (cv_array **)lua_newuserdatauv(L, (size_t)made.count * sizeof(void *), 0);
    return made;
}

static const cv_array *const *list_read(lua_State *L, list from) {
    for (int64_t i = 0; i < from.count; i++) {
        lua_rawgeti(L, from.index, i + 1);
        from.arrays[i] = handle_check(L, lua_gettop(L), "each array")->array;
        lua_pop(L, 1);
    }
    return (const cv_array *const *)from.arrays;
}

/* Of empty handles. */
static list list_push(lua_State *L, int64_t count) {
    lua_createtable(L, (int)count, 0);
    for (int64_t i = 1; i <= count; i++) {
        handle_push(L);
        lua_rawseti(L, -2, i);
    }
    return list_at(L, -1);
}

static void list_fill(lua_State *L, list to) {
    for (int64_t i = 0; i < to.count; i++) {
        lua_rawgeti(L, to.index, i + 1);
        ((handle *)lua_touserdata(L, -1))->array = to.arrays[i];
        lua_pop(L, 1);
    }
}

static int list_return(lua_State *L, list made) {
    list_fill(L, made);
    collector_check(L, made.count > 0 ? made.arrays[0] : NULL);
    lua_pushvalue(L, made.index);
    return 1;
}

/* ---- Tracing a function ---- */

/* (traced, body, stand-ins) */
static int body_run(lua_State *L) {
    const traced *self = lua_touserdata(L, 1);
    lua_call(L, 1, 1);
    const list outputs = list_at(L, 2);
    const cv_array *const *arrays = list_read(L, outputs);
    if ((self->tape ? cv_tape_end(self->tape, arrays, outputs.count)
                    : cv_program_end(self->program, arrays, outputs.count)) != CV_OK)
        error_raise_last(L);
    return 0;
}

/* trace(body, arrays, as_program): body(stand-ins) gives the list of outputs. */
int core_trace(lua_State *L) {
    const bool as_program = lua_toboolean(L, 3);
    const list given = list_at(L, 2), stand_ins = list_push(L, given.count);
    traced *self = traced_push(L);
    const int place = lua_gettop(L);
    closure_push(L, body_run, 0);
    CALL(L,
         as_program
             ? cv_program_begin(&self->program, stand_ins.arrays, list_read(L, given), given.count)
             : cv_tape_begin(&self->tape, stand_ins.arrays, list_read(L, given), given.count));
    list_fill(L, stand_ins);
    lua_pushvalue(L, place);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, stand_ins.index);
    if (lua_pcall(L, 3, 0, 0) == LUA_OK)
        return 1;
    cv_tape_free(self->tape);
    cv_program_free(self->program);
    *self = (traced){NULL, NULL};
    return lua_error(L);
}

/* run(program, arrays, result_count): the results, or nothing if it does not accept the arrays. */
int core_run(lua_State *L) {
    const traced *self = luaL_checkudata(L, 1, metatable_name);
    const int64_t count = luaL_checkinteger(L, 3);
    const list given = list_at(L, 2);
    if (!cv_program_accepts(self->program, list_read(L, given), given.count))
        return 0;
    const list results = list_push(L, count);
    CALL(L, cv_program_run(results.arrays, count, self->program, list_read(L, given), given.count));
    return list_return(L, results);
}

/* ---- Gradients, and rules in Lua ---- */

/* A call of core_gradients(), whose stack has the rules and a slot for their error. */
typedef struct pass {
    lua_State *L;
    int rules, runner, error;
    cv_array **results;
    const cv_array *const *lists[3];
    int64_t counts[3];
} pass;

static _Thread_local pass *running;

/* (rule): it takes lists of the inputs, the outputs and their gradients. */
static int rule_call(lua_State *L) {
    const pass *self = running;
    const int64_t *counts = self->counts;
    for (int k = 0; k < 3; k++) {
        const list made = list_push(L, counts[k]);
        for (int64_t i = 0; i < made.count; i++)
            cv_retain(made.arrays[i] = (cv_array *)self->lists[k][i]);
        list_fill(L, made);
        lua_pop(L, 1);
    }
    lua_call(L, 3, 1);
    for (lua_Integer i = 0; i < counts[0]; i++, lua_pop(L, 1))
        if (lua_rawgeti(L, 1, i + 1) != LUA_TNIL)
            cv_retain(self->results[i] = handle_check(L, 2, "each gradient")->array);
    return 0;
}

static cv_status rule_run(void *context, cv_array **results, const cv_array *const *inputs,
                          int64_t input_count, const cv_array *const *outputs,
                          const cv_array *const *gradients, int64_t output_count) {
    pass *self = running;
    if (!self)
        return cv_plugin_fail(CV_UNSUPPORTED, "a rule in Lua serves only Lua's own tapes");
    *self = (pass){self->L,
                   self->rules,
                   self->runner,
                   self->error,
                   results,
                   {inputs, outputs, gradients},
                   {input_count, output_count, output_count}};
    lua_pushvalue(self->L, self->runner);
    lua_rawgeti(self->L, self->rules, (lua_Integer)(intptr_t)context);
    if (lua_pcall(self->L, 1, 0, 0) == LUA_OK)
        return CV_OK;
    lua_replace(self->L, self->error);
    return CV_INVALID_ARGUMENT;
}

static cv_status pass_run(pass *self, cv_tape *tape, list results, list weights, bool last) {
    const cv_array *const *arrays = list_read(self->L, weights);
    pass *outer = running;
    running = self;
    const cv_status status =
        cv_tape_gradients(results.arrays, results.count, tape, arrays, weights.count, last);
    running = outer;
    lua_pushvalue(self->L, self->error);
    if (!lua_isnil(self->L, -1))
        lua_error(self->L);
    lua_pop(self->L, 1);
    return status;
}

/* gradients(tape, weights, result_count, rules, last) */
int core_gradients(lua_State *L) {
    const traced *self = luaL_checkudata(L, 1, metatable_name);
    const bool last = lua_toboolean(L, 5);
    const list weights = list_at(L, 2), results = list_push(L, luaL_checkinteger(L, 3));
    closure_push(L, rule_call, 0);
    lua_pushnil(L);
    pass own = {L, 4, lua_gettop(L) - 1, lua_gettop(L)};
    CALL(L, pass_run(&own, self->tape, results, weights, last));
    return list_return(L, results);
}

/* with_rule(outputs, inputs, the rule's place among the rules) */
int core_with_rule(lua_State *L) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *context = (void *)(intptr_t)luaL_checkinteger(L, 3);
    const list outputs = list_at(L, 1), inputs = list_at(L, 2),
               results = list_push(L, outputs.count);
    CALL(L, cv_custom_gradient(results.arrays, list_read(L, outputs), outputs.count,
                               list_read(L, inputs), inputs.count, rule_run, context));
    return list_return(L, results);
}
