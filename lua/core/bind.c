/* Any cv_* function as a Lua function, by the roles that cv_describe() gives its parameters.
 * lua/cudavec/binding.lua has the rules as its callers see them. */
#include "core.h"

#include <string.h>

/* What a C parameter is to Lua. Those from ROLE_VALUE on take an argument. */
typedef enum role {
    ROLE_UNSUPPORTED,
    ROLE_OUT_VALUE,
    ROLE_OUT_ARRAY,
    ROLE_OUT_ARRAYS, /* as many as the last list has entries */
    ROLE_LENGTH,     /* of the list before it */
    ROLE_ORIGIN,
    ROLE_VALUE,
    ROLE_OPERAND,
    ROLE_DESTINATION,
    ROLE_VALUES,
    ROLE_AXES,
    ROLE_OPERANDS,
    ROLE_BYTES
} role;

typedef struct binding {
    const cfunction *function;
    bool returns_status;
    int argument_count;
    role roles[LOADER_MAX_PARAMETERS];
} binding;

typedef union word {
    int64_t integer;
    double number;
    void *pointer;
    cv_array *array;
} word;

typedef struct slot {
    word value; /* that is passed */
    word out;   /* that a ROLE_OUT_VALUE points to */
    operand single;
    /* Operands to open into `arrays` around the call. */
    operand *operands;
    cv_array **arrays;
    int64_t count;
    int stack; /* where the handle or list for a result waits */
} slot;

/* ---- Reading the description ---- */

static const struct {
    const char *word;
    role role;
} described_roles[] = {
    {"result", ROLE_OUT_VALUE},
    {"results", ROLE_OUT_ARRAYS},
    {"operand", ROLE_OPERAND},
    {"operands", ROLE_OPERANDS},
    {"destination", ROLE_DESTINATION},
    {"destinations", ROLE_OPERANDS},
    {"axis", ROLE_VALUE},
    {"axes", ROLE_AXES},
    {"value", ROLE_VALUE},
    {"list", ROLE_VALUES},
    {"bytes", ROLE_BYTES},
    {"length", ROLE_LENGTH},
    {"origin", ROLE_ORIGIN},
};

/* The role of a parameter, which is the next that the text names. It moves the text on. */
static role role_read(const char **text, const ctype *type) {
    static const char key[] = "\"role\":\"";
    *text = strstr(*text, key) + sizeof key - 1;
    role found = ROLE_UNSUPPORTED;
    for (size_t i = 0; i < sizeof described_roles / sizeof *described_roles; i++) {
        size_t length = strlen(described_roles[i].word);
        if (strncmp(*text, described_roles[i].word, length) == 0 && (*text)[length] == '"')
            found = described_roles[i].role;
    }
    if (found == ROLE_OUT_VALUE && type->target->kind == CTYPE_POINTER &&
        strcmp(type->target->target->name, "cv_array") == 0)
        return ROLE_OUT_ARRAY;
    if (found == ROLE_OUT_VALUE || found == ROLE_VALUES)
        return convert_supports(type->target) ? found : ROLE_UNSUPPORTED;
    return found != ROLE_VALUE || convert_supports(type) ? found : ROLE_UNSUPPORTED;
}

/* ---- Reading arguments ---- */

static void *scratch_push(lua_State *L, int64_t count, size_t size) {
    void *memory = lua_newuserdatauv(L, (size_t)count * size, 0);
    return memset(memory, 0, (size_t)count * size);
}

/* A lone number or string is a list of one. */
static int64_t list_length(lua_State *L, int index, const char *name) {
    if (lua_isstring(L, index))
        return 1;
    if (!lua_istable(L, index))
        error_expected(L, index, name, "a list");
    int64_t length = (int64_t)lua_rawlen(L, index);
    if (table_count_keys(L, index) != length)
        error_raise(L, "%s must be a plain list, without gaps or named entries", name);
    return length;
}

static int64_t list_read(lua_State *L, int index, const cmember *parameter, role kind, slot *list) {
    const ctype *type = parameter->type->target;
    int64_t length = list_length(L, index, parameter->name);
    char *entries = list->value.pointer = scratch_push(L, length, ctype_size(type));
    if (kind == ROLE_OPERANDS) {
        list->operands = scratch_push(L, length, sizeof(operand));
        list->arrays = (cv_array **)list->value.pointer;
        list->count = length;
    }
    const char *name = lua_pushfstring(L, "each entry of %s", parameter->name);
    for (int64_t i = 0; i < length; i++) {
        if (lua_istable(L, index))
            lua_rawgeti(L, index, i + 1);
        else
            lua_pushvalue(L, index);
        if (kind == ROLE_OPERANDS)
            operand_check(L, lua_gettop(L), name, &list->operands[i]);
        else
            convert_from_lua(L, lua_gettop(L), type, name, entries + (size_t)i * ctype_size(type));
        lua_pop(L, 1);
    }
    return length;
}

/* Reads a list, and returns the length to pass. One with no length of its own, as `strides` after
 * `shape`, may be nil, or must be as long as the one before. Two lists of arrays in a row share the
 * length that follows them. */
static int64_t list_argument(lua_State *L, int index, const binding *bound, size_t i, slot *list,
                             int64_t previous) {
    const cmember *parameter = &bound->function->parameters[i];
    bool counted = i + 1 < bound->function->parameter_count && bound->roles[i + 1] == ROLE_LENGTH;
    bool leads = bound->roles[i] == ROLE_OPERANDS && !counted;
    bool follows = i > 0 && bound->roles[i - 1] == ROLE_OPERANDS;
    if (lua_isnil(L, index) && !counted && !leads)
        return previous;
    if (lua_isnil(L, index) && bound->roles[i] == ROLE_AXES)
        return CV_ALL_AXES;
    int64_t length = list_read(L, index, parameter, bound->roles[i], list);
    if ((follows || !(counted || leads)) && length != previous)
        error_raise(L, "%s must have %I entries, not %I", parameter->name, (lua_Integer)previous,
                    (lua_Integer)length);
    return length;
}

static void array_argument(lua_State *L, int index, const binding *bound, size_t i, slot *x) {
    const char *name = bound->function->parameters[i].name;
    x->operands = &x->single;
    x->arrays = &x->value.array;
    x->count = 1;
    x->single.value.kind = CV_KIND_NONE;
    /* A function without a status has no way to refuse a missing array. */
    if (bound->roles[i] == ROLE_DESTINATION || !bound->returns_status)
        x->single.owner = handle_check(L, index, name);
    else if (!lua_isnil(L, index))
        operand_check(L, index, name, &x->single);
}

/* Returns the length of the last list. */
static int64_t arguments_read(lua_State *L, const binding *bound, slot *slots) {
    int64_t length = 0;
    int index = 0;
    for (size_t i = 0; i < bound->function->parameter_count; i++) {
        const cmember *parameter = &bound->function->parameters[i];
        word *value = &slots[i].value;
        index += bound->roles[i] >= ROLE_VALUE;
        switch (bound->roles[i]) {
        case ROLE_LENGTH: ctype_store_integer(parameter->type, value, length); break;
        case ROLE_ORIGIN: ctype_store_integer(parameter->type, value, 1); break;
        case ROLE_VALUE: convert_from_lua(L, index, parameter->type, parameter->name, value); break;
        case ROLE_OPERAND:
        case ROLE_DESTINATION: array_argument(L, index, bound, i, &slots[i]); break;
        case ROLE_VALUES:
        case ROLE_AXES:
        case ROLE_OPERANDS: length = list_argument(L, index, bound, i, &slots[i], length); break;
        case ROLE_BYTES:
            if (lua_type(L, index) != LUA_TSTRING)
                error_expected(L, index, parameter->name, "a string");
            ctype_store_pointer(value, lua_tostring(L, index));
            length = (int64_t)lua_rawlen(L, index);
            break;
        default: break;
        }
    }
    return length;
}

/* ---- Results. Their handles exist before the call, so that nothing can fail after it. ---- */

static void results_prepare(lua_State *L, const binding *bound, slot *slots, int64_t length) {
    for (size_t i = 0; i < bound->function->parameter_count; i++) {
        slot *result = &slots[i];
        if (bound->roles[i] == ROLE_OUT_VALUE) {
            result->value.pointer = &result->out;
        } else if (bound->roles[i] == ROLE_OUT_ARRAY) {
            result->value.pointer = (void *)&handle_push(L)->array;
        } else if (bound->roles[i] == ROLE_OUT_ARRAYS) {
            result->value.pointer = scratch_push(L, length, sizeof(void *));
            lua_newtable(L);
            for (int64_t j = 1; j <= length; j++) {
                handle_push(L);
                lua_rawseti(L, -2, j);
            }
        }
        result->stack = lua_gettop(L);
    }
}

static void result_list_fill(lua_State *L, const slot *result) {
    cv_array **arrays = (cv_array **)result->value.pointer;
    for (lua_Integer j = 0; lua_rawgeti(L, result->stack, j + 1) != LUA_TNIL; j++) {
        ((handle *)lua_touserdata(L, -1))->array = arrays[j];
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static int results_push(lua_State *L, const binding *bound, const slot *slots, const word *answer) {
    const cfunction *function = bound->function;
    int top = lua_gettop(L);
    if (!bound->returns_status && function->result->kind != CTYPE_VOID)
        convert_to_lua(L, function->result, answer);
    for (size_t i = 0; i < function->parameter_count; i++) {
        if (bound->roles[i] == ROLE_OUT_ARRAYS)
            result_list_fill(L, &slots[i]);
        if (bound->roles[i] == ROLE_OUT_ARRAYS || bound->roles[i] == ROLE_OUT_ARRAY)
            lua_pushvalue(L, slots[i].stack);
        else if (bound->roles[i] == ROLE_OUT_VALUE)
            convert_to_lua(L, function->parameters[i].type->target, &slots[i].out);
    }
    return lua_gettop(L) - top;
}

/* ---- The call ---- */

static cv_status binding_invoke(const binding *bound, slot *slots, word *answer) {
    size_t count = bound->function->parameter_count;
    void *arguments[LOADER_MAX_PARAMETERS];
    cv_status status = CV_OK;
    size_t opened = 0;
    for (; opened < count && status == CV_OK; opened++) {
        arguments[opened] = &slots[opened].value;
        status = operands_open(slots[opened].operands, slots[opened].arrays, slots[opened].count);
    }
    if (status == CV_OK)
        loader_call(bound->function, bound->returns_status ? (void *)&status : answer, arguments);
    for (size_t i = 0; i < opened; i++)
        operands_close(slots[i].operands, slots[i].arrays, slots[i].count);
    return status;
}

/* The first array among the results and arguments, on whose device memory may have grown. */
static const cv_array *first_array(const binding *bound, const slot *slots) {
    for (size_t i = 0; i < bound->function->parameter_count; i++) {
        if (bound->roles[i] == ROLE_OUT_ARRAY)
            return *(cv_array **)slots[i].value.pointer;
        if (slots[i].single.owner)
            return slots[i].single.owner->array;
    }
    return NULL;
}

static module_state *open_state(lua_State *L) {
    module_state *state = lua_touserdata(L, STATE_INDEX);
    if (state->closed)
        error_raise(L, "the Lua state is closing");
    return state;
}

static int binding_call(lua_State *L) {
    const binding *bound = lua_touserdata(L, OWN_UPVALUE(1));
    open_state(L);
    size_t count = bound->function->parameter_count;
    if (lua_gettop(L) > bound->argument_count)
        error_raise(L, "too many arguments");
    luaL_checkstack(L, 4 * (int)count + LUA_MINSTACK, NULL);
    lua_settop(L, bound->argument_count);

    slot slots[LOADER_MAX_PARAMETERS];
    word answer = {0};
    memset(slots, 0, count * sizeof *slots);
    results_prepare(L, bound, slots, arguments_read(L, bound, slots));
    CALL(L, binding_invoke(bound, slots, &answer));
    int results = results_push(L, bound, slots, &answer);
    if (bound->returns_status)
        collector_check(L, first_array(bound, slots));
    return results;
}

/* bind(name). Its own upvalue is the library's path. The declarations are parsed at the first. */
int core_bind(lua_State *L) {
    const char *name = text_check(L, 1, "name");
    loader *library = &open_state(L)->library;
    loader_error error;
    if (!library->declared &&
        !loader_open(library, lua_tostring(L, OWN_UPVALUE(1)), NULL, 0, &error))
        error_raise(L, "%s", error.text);
    const cfunction *function = loader_function(library, name, &error);
    if (!function)
        error_raise(L, "%s", error.text);

    const char *described =
        strstr(cv_describe(), lua_pushfstring(L, "\n{\"name\":\"%s\",\"kind\":", name));
    if (!described || strncmp(name, "cv_", 3) != 0)
        error_raise(L, "%s has no roles in the description", name);

    binding *bound = scratch_push(L, 1, sizeof *bound);
    bound->function = function;
    bound->returns_status = strcmp(function->result->name, "cv_status") == 0;
    bool supported = function->result->kind == CTYPE_VOID || convert_supports(function->result);
    for (size_t i = 0; i < function->parameter_count; i++) {
        bound->roles[i] = role_read(&described, function->parameters[i].type);
        bound->argument_count += bound->roles[i] >= ROLE_VALUE;
        supported = supported && bound->roles[i] != ROLE_UNSUPPORTED;
    }
    if (!supported)
        error_raise(L, "%s has a type with no Lua form", name);
    closure_push(L, binding_call, 1);
    return 1;
}
