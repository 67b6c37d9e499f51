/* The C half of the Lua module: what is hot or structural. lua/cudavec/ builds the rest on it.
 *
 * Two rules keep long jumps and finalizers harmless. A cv_array is owned by a Lua value whenever an
 * error can be raised. And since any allocation may run a finalizer that closes an array, functions
 * keep `handle` pointers, and read the cv_array out of them only as they call the library. */
#ifndef CUDAVEC_LUA_CORE_H
#define CUDAVEC_LUA_CORE_H

#include "compat.h"
#include "cudavec.h"
#include "loader/loader.h"

/* Every function of the module has these upvalues first. Reading one is a tenth of an operator's
 * cost, so functions that end in _with take the state from their caller. */
#define STATE_INDEX lua_upvalueindex(1)
#define METATABLE_INDEX lua_upvalueindex(2)
#define OWN_UPVALUE(n) lua_upvalueindex(2 + (n))

enum { SPARE_SCALAR_BITS = 5, MOST_DEAD = 256 };

/* A host scalar that an operator has used, for the next with that number. */
typedef struct spare_scalar {
    cv_array *array; /* or NULL */
    uint64_t bits;
    cv_kind kind;
} spare_scalar;

/* One for each Lua state. */
typedef struct module_state {
    loader library;
    bool closed;          /* finalizers may still call the module after that */
    cv_gc_policy *policy; /* NULL once it is closed */
    int64_t handles;      /* that the collector has yet to finalize */
    bool incremental;     /* once the collector has been seen in that mode */
    bool collecting;      /* in a collection of the module's, before Lua 5.4 */
    spare_scalar spares[1 << SPARE_SCALAR_BITS];
    /* During a young collection of the module's, finalizers leave their arrays here. */
    int dead_count, dead_room;
    cv_array *dead[MOST_DEAD];
} module_state;

/* The user values of the state. */
enum { STATE_FUNCTIONS = 1, STATE_SOURCE_PREFIX = 2, STATE_USER_VALUES = 2 };

/* ---- module.c ---- */

/* Replaces the `count` top values with a closure over the common upvalues and them. */
void closure_push(lua_State *L, lua_CFunction function, int count);

/* ---- errors.c ---- */

/* Raise "file:line: function: message", for the user's line and the function that it called. */
_Noreturn void error_raise(lua_State *L, const char *format, ...);
_Noreturn void error_raise_last(lua_State *L);
_Noreturn void error_expected(lua_State *L, int index, const char *name, const char *expected);
int core_fail(lua_State *L);
int core_expected(lua_State *L);
int core_register(lua_State *L);

/* ---- collector.c ---- */

void collector_run(lua_State *L);
/* Runs it if garbage may have piled up on the device of `x`. */
void collector_check_with(lua_State *L, module_state *state, const cv_array *x);
static inline void collector_check(lua_State *L, const cv_array *x) {
    collector_check_with(L, lua_touserdata(L, STATE_INDEX), x);
}

/* Makes a library call, again after a collection if memory ran out, and raises its failure. */
#define CALL(L, call)                      \
    do {                                   \
        cv_status status_ = (call);        \
        if (status_ == CV_OUT_OF_MEMORY) { \
            collector_run(L);              \
            status_ = (call);              \
        }                                  \
        if (status_ != CV_OK)              \
            error_raise_last(L);           \
    } while (0)

/* ---- values.c ---- */

/* The userdata of an array. `array` is NULL once it is closed. */
typedef struct handle {
    cv_array *array;
    const void *mark; /* tells it from other userdata, faster than a look at its metatable */
#if LUA_VERSION_NUM < 504
    bool temporary;
#endif
} handle;

/* Makes the handle on top of the stack temporary: it is closed when the C function ends. Before
 * Lua 5.4 the module sees to that itself, as it raises an error and by temporaries_close(), which
 * the function calls before it returns. */
#if LUA_VERSION_NUM >= 504
#define handle_make_temporary(L) lua_toclose(L, -1)
#define temporaries_close(L) ((void)0)
#else
void handle_make_temporary(lua_State *L);
void temporaries_close(lua_State *L);
#endif

/* Pushes an empty handle. */
handle *handle_push_with(lua_State *L, module_state *state);
static inline handle *handle_push(lua_State *L) {
    return handle_push_with(L, lua_touserdata(L, STATE_INDEX));
}
handle *handle_push_temporary(lua_State *L);
/* NULL for any other value. */
handle *handle_test(lua_State *L, int index);
/* An open array, or an error about the argument `name`. */
handle *handle_check(lua_State *L, int index, const char *name);

/* A Lua boolean, number or {re =, im =}. */
typedef struct scalar {
    cv_kind kind;
    int64_t integer; /* of a bool or an integer */
    double real;     /* of any kind */
    double imag;
} scalar;

bool scalar_read(lua_State *L, int index, scalar *value);
void scalar_push(lua_State *L, const scalar *value);

/* An array, or else a scalar, or else (kind CV_KIND_NONE) nothing. */
typedef struct operand {
    const handle *owner;
    scalar value;
} operand;

void operand_check(lua_State *L, int index, const char *name, operand *x);
/* No error may be raised between these two. Close even after a failure. */
cv_status operands_open(const operand *operands, cv_array **arrays, int64_t count);
void operands_close(const operand *operands, cv_array **arrays, int64_t count);
/* The same by way of the state's spare scalars, which saves two calls for each number. */
cv_status operands_take(module_state *state, const operand *operands, cv_array **arrays, int count);
void operands_put_back(module_state *state, const operand *operands, cv_array **arrays, int count);

int64_t integer_check(lua_State *L, int index, const char *name);
/* A string without zero bytes. */
const char *text_check(lua_State *L, int index, const char *name);
/* CV_DTYPE_AUTO for nil. */
cv_dtype dtype_check(lua_State *L, int index, const char *name);
int64_t table_count_keys(lua_State *L, int index);
/* Pushes a list of integers. */
void integers_push(lua_State *L, const int64_t *values, int64_t count);

/* ---- array.c ---- */

int array_finalize(lua_State *L);
int array_close(lua_State *L);
int array_length(lua_State *L);
int array_equal(lua_State *L);
int array_to_text(lua_State *L);
int array_eval(lua_State *L);
int array_explain(lua_State *L);
int core_is_array(lua_State *L);
int core_ndim(lua_State *L);
int core_shape(lua_State *L);
int core_strides(lua_State *L);

/* ---- scope.c ---- */

int core_scope(lua_State *L);

/* ---- trace.c ---- */

int core_trace(lua_State *L);
int core_release(lua_State *L);
int core_run(lua_State *L);
int core_gradients(lua_State *L);
int core_with_rule(lua_State *L);

/* ---- elementwise.c ---- */

/* Sets every row of the library's table, its in-place form and its operator. */
void elementwise_register(lua_State *L, int methods);
int core_assign_move(lua_State *L);
int core_clamp(lua_State *L);
int core_cast(lua_State *L);

/* ---- index.c ---- */

int array_get(lua_State *L);
int array_set(lua_State *L);
int core_index(lua_State *L);

/* ---- transfer.c ---- */

void item_push(lua_State *L, const handle *x);
int array_item(lua_State *L);
int array_to_table(lua_State *L);
int core_to_bytes(lua_State *L);
int core_pack_table(lua_State *L);

/* ---- convert.c: single C values of a declared type ---- */

/* Whether the two functions below serve the type. */
bool convert_supports(const ctype *type);
void convert_from_lua(lua_State *L, int index, const ctype *type, const char *name, void *memory);
void convert_to_lua(lua_State *L, const ctype *type, const void *memory);

/* ---- bind.c ---- */

int core_bind(lua_State *L);

/* ---- plugin.c and foreign.c ---- */

int core_load_plugin(lua_State *L);
int core_foreign(lua_State *L);

/* ---- clock.c ---- */

int core_clock(lua_State *L);

#endif
