/* A plugin's operations as Lua functions. */
#include "core.h"

typedef struct plugin_call {
    const cv_plugin *plugin;
    const char *name;
    int64_t output_count;
} plugin_call;

enum { FEW_OPERANDS = 8 };

static cv_status plugin_invoke(cv_array **outputs, const plugin_call *call, const operand *operands,
                               cv_array **arrays, int count) {
    cv_status status = operands_open(operands, arrays, count);
    if (status == CV_OK)
        status = cv_plugin_call(outputs, call->output_count, call->plugin, call->name,
                                (const cv_array *const *)arrays, count);
    operands_close(operands, arrays, count);
    return status;
}

static int operation_call(lua_State *L) {
    const plugin_call *call = lua_touserdata(L, OWN_UPVALUE(1));
    const int count = lua_gettop(L), output_count = (int)call->output_count;
    luaL_checkstack(L, output_count + LUA_MINSTACK, NULL);
    operand few_operands[FEW_OPERANDS], *operands = few_operands;
    cv_array *few_arrays[FEW_OPERANDS], **arrays = few_arrays;
    if (count > FEW_OPERANDS) {
        operands = lua_newuserdatauv(L, (size_t)count * sizeof *operands, 0);
        arrays = (cv_array **)lua_newuserdatauv(L, (size_t)count * sizeof *arrays, 0);
    }
    for (int i = 0; i < count; i++)
        operand_check(L, i + 1, "each operand", &operands[i]);
    handle *results[CV_PLUGIN_MAX_OUTPUTS];
    cv_array *outputs[CV_PLUGIN_MAX_OUTPUTS];
    for (int i = 0; i < output_count; i++)
        results[i] = handle_push(L);

    cv_status status = plugin_invoke(outputs, call, operands, arrays, count);
    if (status == CV_OUT_OF_MEMORY) {
        collector_run(L);
        status = plugin_invoke(outputs, call, operands, arrays, count);
    }
    /* The message has the operation's name already. */
    if (status != CV_OK)
        return luaL_error(L, "%s", cv_last_error());
    for (int i = 0; i < output_count; i++)
        results[i]->array = outputs[i];
    if (output_count > 0)
        collector_check(L, outputs[0]);
    return output_count;
}

/* load_plugin(path) */
int core_load_plugin(lua_State *L) {
    const cv_plugin *plugin = NULL;
    const char *path = text_check(L, 1, "path"), *name = NULL;
    if (lua_gettop(L) > 1)
        error_raise(L, "too many arguments");
    CALL(L, cv_load_plugin(&plugin, path));
    lua_newtable(L);
    for (int64_t i = 0; (name = cv_plugin_operation_name(plugin, i)); i++) {
        plugin_call *call = lua_newuserdatauv(L, sizeof *call, 0);
        *call = (plugin_call){plugin, name, 0};
        CALL(L, cv_plugin_operation(NULL, &call->output_count, NULL, plugin, name));
        closure_push(L, operation_call, 1);
        lua_setfield(L, -2, name);
    }
    return 1;
}
