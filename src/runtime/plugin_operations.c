/* Defining, listing and calling a plugin's operations. */
#include "runtime/plugin.h"

#include "ops/ops.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 63 };

/* ---- Errors ---- */

cv_status cv_plugin_fail(cv_status status, const char *message) {
    call_begin(__func__);
    if (require(message, "message"))
        fail(status == CV_OK ? CV_INVALID_ARGUMENT : status, "%s", message);
    return call_end();
}

void plugin_enter(earlier_error *earlier) {
    char *error = call_last_error();
    memcpy(earlier->text, error, strlen(error) + 1);
    error[0] = '\0';
}

void plugin_succeeded(const earlier_error *earlier) {
    memcpy(call_last_error(), earlier->text, strlen(earlier->text) + 1);
}

void plugin_failed(cv_status status, const char *subject) {
    static const char own[] = "cv_plugin_fail: ";
    const char *cause = call_last_error();
    if (strncmp(cause, own, sizeof own - 1) == 0)
        cause += sizeof own - 1;
    const char *colon = subject[0] ? ": " : "";
    if (!cause[0])
        fail(status, "%s%sthe plugin failed with status %d and no message", subject, colon,
             (int)status);
    else if (status == CV_FILE_ERROR)
        fail_system(call_last_errno(), "%s%s%s", subject, colon, cause);
    else
        fail(status, "%s%s%s", subject, colon, cause);
}

/* ---- Definitions ---- */

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/* The length of the name that starts a text, or 0. */
static size_t name_length(const char *letters) {
    size_t n = 0;
    while (is_letter(letters[n]) ||
           (n > 0 && (letters[n] == '_' || (letters[n] >= '0' && letters[n] <= '9'))))
        n++;
    return n <= MAX_NAME ? n : 0;
}

static bool parameters_read(plugin_operation *op, const char *letters) {
    while (*letters) {
        op->variadic = strcmp(letters, "...") == 0;
        if (op->variadic)
            break;
        const size_t length = name_length(letters);
        if (length == 0)
            return false;
        op->fewest++;
        letters += length;
        if (*letters) {
            if (*letters != ',')
                return false;
            letters += 1 + strspn(letters + 1, " ");
            if (!*letters)
                return false;
        }
    }
    return true;
}

static const plugin_operation *operation_named(const cv_plugin *plugin, const char *name) {
    for (int i = 0; i < plugin->count; i++)
        if (strcmp(plugin->operations[i].name, name) == 0)
            return &plugin->operations[i];
    return NULL;
}

static bool definition_check(const cv_plugin *plugin, const char *name, plugin_operation *op) {
    if (!require(name, "an operation's name"))
        return false;
    if (!name[0] || name[name_length(name)])
        return fail(CV_INVALID_ARGUMENT,
                    "\"%.64s\" is no name for an operation: it takes a letter, and then up to 62 "
                    "letters, digits and underscores",
                    name);
    if (operation_named(plugin, name))
        return fail(CV_INVALID_ARGUMENT, "%s is defined twice", name);
    if (!op->function)
        return fail(CV_INVALID_ARGUMENT, "the function of %s is NULL", name);
    if (!op->parameters || !parameters_read(op, op->parameters))
        return fail(CV_INVALID_ARGUMENT,
                    "the parameters of %s must be a list such as \"a, b\", \"a, ...\" or \"\"",
                    name);
    if (op->output_count < 0 || op->output_count > CV_PLUGIN_MAX_OUTPUTS)
        return fail(CV_INVALID_ARGUMENT, "%s must have 0 to %d results, not %" PRId64, name,
                    CV_PLUGIN_MAX_OUTPUTS, op->output_count);
    return true;
}

static bool operation_add(cv_plugin *plugin, const char *name, plugin_operation op) {
    if (!definition_check(plugin, name, &op) ||
        !LIST_RESERVE(plugin->operations, plugin->capacity, plugin->count + 1))
        return false;
    const size_t first = strlen(name) + 1, second = strlen(op.parameters) + 1;
    const size_t third = strlen(op.summary) + 1;
    char *texts = host_allocate(first + second + third);
    if (!texts)
        return false;
    op.name = memcpy(texts, name, first);
    op.parameters = memcpy(texts + first, op.parameters, second);
    op.summary = memcpy(texts + first + second, op.summary, third);
    plugin->operations[plugin->count++] = op;
    return true;
}

static const plugin_operation *operation_argument(const cv_plugin *plugin, const char *name) {
    if (!require(plugin, "plugin") || !require(name, "name"))
        return NULL;
    const plugin_operation *op = operation_named(plugin, name);
    if (!op)
        fail(CV_INVALID_ARGUMENT, "the plugin has no operation \"%.64s\"", name);
    return op;
}

static bool loading_check(const cv_plugin *plugin) {
    return require(plugin, "plugin") &&
           (plugin->loading || fail(CV_INVALID_ARGUMENT, "the plugin has finished loading"));
}

static cv_status definition_end(cv_plugin *plugin) {
    if (call_failed() && plugin && plugin->loading && plugin->fault == CV_OK) {
        plugin->fault = call_status();
        snprintf(plugin->fault_text, sizeof plugin->fault_text, "%s", call_failure());
    }
    return call_end();
}

cv_status cv_plugin_define(cv_plugin *plugin, const char *name, const char *parameters,
                           int64_t output_count, cv_plugin_function function, const char *summary) {
    call_begin(__func__);
    const plugin_operation op = {.parameters = parameters,
                                 .summary = summary ? summary : "",
                                 .output_count = output_count,
                                 .function = function};
    if (loading_check(plugin))
        operation_add(plugin, name, op);
    return definition_end(plugin);
}

cv_status cv_plugin_define_gradient(cv_plugin *plugin, const char *name,
                                    cv_gradient_function function) {
    call_begin(__func__);
    plugin_operation *op =
        loading_check(plugin) ? (plugin_operation *)operation_argument(plugin, name) : NULL;
    if (op && (function || fail(CV_INVALID_ARGUMENT, "function is NULL")))
        op->gradient = function;
    return definition_end(plugin);
}

/* ---- Listing ---- */

const char *cv_plugin_operation_name(const cv_plugin *plugin, int64_t index) {
    return plugin && index >= 0 && index < plugin->count ? plugin->operations[index].name : NULL;
}

cv_status cv_plugin_operation(const char **parameters, int64_t *output_count, const char **summary,
                              const cv_plugin *plugin, const char *name) {
    call_begin(__func__);
    const plugin_operation *op = operation_argument(plugin, name);
    if (op && parameters)
        *parameters = op->parameters;
    if (op && output_count)
        *output_count = op->output_count;
    if (op && summary)
        *summary = op->summary;
    return call_end();
}

/* ---- Calling ---- */

static void arguments_check(const plugin_operation *op, cv_array *const *outputs,
                            int64_t output_count, const cv_array *const *operands, int64_t count) {
    if (count < op->fewest || (count > op->fewest && !op->variadic))
        fail(CV_INVALID_ARGUMENT, "expected %s%" PRId64 " operand%s (%s), got %" PRId64,
             op->variadic ? "at least " : "", op->fewest, op->fewest == 1 ? "" : "s",
             op->parameters, count);
    else if (output_count != op->output_count)
        fail(CV_INVALID_ARGUMENT, "output_count must be %" PRId64 ", not %" PRId64,
             op->output_count, output_count);
    else if (output_count == 0 || require(outputs, "outputs"))
        arrays_check(operands, count, "operands");
}

/* A host scalar has no device, so a caller gets the 0-d array that it stands for. */
static cv_status output_finish(cv_array **output, int position) {
    if (!*output) {
        char message[64];
        snprintf(message, sizeof message, "the plugin did not set outputs[%d]", position);
        return cv_plugin_fail(CV_INVALID_ARGUMENT, message);
    }
    cv_array *given = *output;
    if (!array_is_weak(given))
        return CV_OK;
    const cv_status status = cv_clone(output, given, CV_ROW_MAJOR);
    if (status == CV_OK)
        cv_release(given);
    return status;
}

static cv_status operation_run(cv_array **outputs, const plugin_operation *op,
                               const cv_array *const *operands, int64_t count) {
    cv_array *made[CV_PLUGIN_MAX_OUTPUTS] = {NULL};
    earlier_error earlier;
    plugin_enter(&earlier);
    cv_status status = op->function(made, operands, count);
    for (int i = 0; i < op->output_count && status == CV_OK; i++)
        status = output_finish(&made[i], i);
    if (status == CV_OK) {
        plugin_succeeded(&earlier);
        for (int i = 0; i < op->output_count; i++)
            outputs[i] = made[i];
        return CV_OK;
    }
    for (int i = 0; i < op->output_count; i++)
        cv_release(made[i]);
    call_begin(op->name);
    plugin_failed(status, "");
    return call_end();
}

/* The operation runs on detached operands, and its results then get its rule. */
static cv_status operation_run_taped(cv_array **outputs, const plugin_operation *op,
                                     const cv_array *const *operands, int64_t count) {
    cv_array *made[CV_PLUGIN_MAX_OUTPUTS] = {NULL};
    cv_array **detached = (cv_array **)calloc((size_t)count + 1, sizeof(cv_array *));
    cv_status status = detached ? CV_OK : cv_plugin_fail(CV_OUT_OF_MEMORY, "out of host memory");
    for (int64_t i = 0; detached && i < count && status == CV_OK; i++) {
        if (array_is_weak(operands[i]))
            cv_retain(detached[i] = (cv_array *)operands[i]);
        else
            status = cv_detach(&detached[i], operands[i]);
    }
    if (status == CV_OK)
        status = operation_run(made, op, (const cv_array *const *)detached, count);
    if (status == CV_OK)
        status = cv_custom_gradient(outputs, (const cv_array *const *)made, op->output_count,
                                    operands, count, op->gradient, NULL);
    for (int i = 0; i < op->output_count; i++)
        cv_release(made[i]);
    for (int64_t i = 0; detached && i < count; i++)
        cv_release(detached[i]);
    free((void *)detached);
    return status;
}

cv_status cv_plugin_call(cv_array **outputs, int64_t output_count, const cv_plugin *plugin,
                         const char *name, const cv_array *const *operands, int64_t count) {
    const plugin_operation *op = plugin && name ? operation_named(plugin, name) : NULL;
    call_begin(op ? op->name : __func__);
    if (op)
        arguments_check(op, outputs, output_count, operands, count);
    else
        operation_argument(plugin, name);
    const bool taped = op && op->gradient && !call_failed() && tape_pause(operands, (int)count);
    const cv_status status = call_end();
    return op && status == CV_OK
               ? (taped ? operation_run_taped : operation_run)(outputs, op, operands, count)
               : status;
}
