/* `cudavec plugin`: lists a plugin's operations, or calls one. */
#include "command.h"

#include "cudavec/plugin.h"
#include "platform/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef cv_status load_function(const cv_plugin **, const char *);
typedef const char *name_function(const cv_plugin *, int64_t);
typedef cv_status operation_function(const char **, int64_t *, const char **, const cv_plugin *,
                                     const char *);
typedef cv_status call_function(cv_array **, int64_t, const cv_plugin *, const char *,
                                const cv_array *const *, int64_t);

/* These are not in cudavec_api, so that the other commands still serve an older library. */
static library_function export_named(const char *name) {
    const library_function function = library_symbol(session_loader()->library, name);
    if (!function)
        command_fail(EXIT_FAILURE, "this needs libcudavec 0.2, but the library has no %s", name);
    return function;
}

typedef struct description {
    const char *parameters, *summary;
    int64_t output_count;
} description;

static description describe(const cv_plugin *plugin, const char *name) {
    description found = {0};
    if (((operation_function *)export_named("cv_plugin_operation"))(
            &found.parameters, &found.output_count, &found.summary, plugin, name) != CV_OK)
        command_fail(EXIT_USAGE, "the plugin has no operation '%s'", name);
    return found;
}

static void operations_list(const cv_plugin *plugin) {
    name_function *name_at = (name_function *)export_named("cv_plugin_operation_name");
    for (int64_t i = 0; name_at(plugin, i); i++) {
        const description found = describe(plugin, name_at(plugin, i));
        printf("%s(%s)", name_at(plugin, i), found.parameters);
        if (found.output_count != 1)
            printf(" -> %d results", (int)found.output_count);
        printf("%s%s\n", found.summary[0] ? ": " : "", found.summary);
    }
}

static void count_check(const char *name, const char *parameters, int count) {
    int fewest = parameters[0] != '\0';
    for (const char *letter = parameters; *letter; letter++)
        fewest += *letter == ',';
    const bool variadic = strstr(parameters, "...") != NULL;
    if (variadic ? count < fewest - 1 : count != fewest)
        command_fail(EXIT_USAGE, "%s(%s) cannot take %d argument%s", name, parameters, count,
                     count == 1 ? "" : "s");
}

static const cv_array **operands_read(const char *name, const ctype *type, int count,
                                      char **words) {
    const cv_array **operands = (const cv_array **)session_allocate((size_t)count, sizeof(void *));
    cmember *parameters = session_allocate((size_t)count, sizeof *parameters);
    const cfunction function = {.name = name, .parameters = parameters};
    for (int i = 0; i < count; i++) {
        parameters[i] = (cmember){.name = "", .type = type};
        argument given = {.function = &function, .parameter = &parameters[i]};
        argument_read(&given, words[i]);
        operands[i] = ctype_load_pointer(given.value);
        if (!operands[i])
            argument_fail(&given, "expected an array or a number, got null");
    }
    return operands;
}

static void operation_call(const cv_plugin *plugin, const char *name, int count, char **words) {
    const description found = describe(plugin, name);
    const ctype *type = session_type("const cv_array *");
    count_check(name, found.parameters, count);
    const cv_array **operands = operands_read(name, type, count, words);
    cv_array **outputs = (cv_array **)session_allocate((size_t)found.output_count, sizeof(void *));
    session_check(((call_function *)export_named("cv_plugin_call"))(outputs, found.output_count,
                                                                    plugin, name, operands, count));
    for (int i = 0; i < found.output_count; i++) {
        printf(found.output_count == 1 ? "result =\n" : "results[%d] =\n", i);
        print_value(type, (const void *)&outputs[i]);
        putchar('\n');
    }
}

int command_plugin(int count, char **words) {
    const cv_plugin *plugin = NULL;
    session_api();
    session_check(((load_function *)export_named("cv_load_plugin"))(&plugin, words[0]));
    if (count == 1)
        operations_list(plugin);
    else
        operation_call(plugin, words[1], count - 2, words + 2);
    return EXIT_SUCCESS;
}
