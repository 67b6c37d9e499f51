/* Plugins: shared libraries that define named operations on arrays. A plugin's own source includes
 * cudavec_plugin.h. */
#ifndef CUDAVEC_PLUGIN_H
#define CUDAVEC_PLUGIN_H

#include "gradient.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Using a plugin ---- */

/* A loaded plugin. It and its texts last until the process ends. */
typedef struct cv_plugin cv_plugin;

/* Runs the code in a file, and gives the plugin that it defines. `path` is UTF-8 and is never
 * searched for: a relative one, or a bare name, starts at the working directory. A file that is
 * loaded already gives the same plugin. */
cv_status cv_load_plugin(const cv_plugin **plugin, const char *path);

/* The names of its operations, in the order of their definition, and NULL past the last. */
const char *cv_plugin_operation_name(const cv_plugin *plugin, int64_t index);

/* What cv_plugin_define() was told about an operation. Any of the three results may be NULL. */
cv_status cv_plugin_operation(const char **parameters, int64_t *output_count, const char **summary,
                              const cv_plugin *plugin, const char *name);

/* Calls an operation on arrays and host scalars. `outputs` has room for `output_count` results,
 * which must be as many as the operation gives. An error starts with the operation's name. */
cv_status cv_plugin_call(cv_array **outputs, int64_t output_count, const cv_plugin *plugin,
                         const char *name, const cv_array *const *operands, int64_t count);

/* ---- Writing one ---- */

enum { CV_PLUGIN_MAX_OUTPUTS = 64 };

/* An operation. No operand is NULL, and `count` suits its parameters. `outputs` start as NULL, and
 * it sets each to a handle that it gives away. If it fails, the library releases those that are
 * set. Several threads may run it at once. */
typedef cv_status (*cv_plugin_function)(cv_array **outputs, const cv_array *const *operands,
                                        int64_t count);

/* Adds an operation, while the plugin loads. `name` is a C identifier that starts with a letter.
 * `parameters` names the operands, as in "a, x, y"; a last "..." takes any number more. `summary`
 * is a line for people, or NULL. The texts are copied. After a failure the plugin does not load. */
cv_status cv_plugin_define(cv_plugin *plugin, const char *name, const char *parameters,
                           int64_t output_count, cv_plugin_function function, const char *summary);

/* Gives an operation that it has defined a rule for its gradient, whose context is NULL. One that
 * is composed of the library's operations needs none. */
cv_status cv_plugin_define_gradient(cv_plugin *plugin, const char *name,
                                    cv_gradient_function function);
/* Makes `message` the thread's error and gives `status`, for a plugin to return. */
cv_status cv_plugin_fail(cv_status status, const char *message); /* @raw */

#ifdef __cplusplus
}
#endif

#endif
