/* A plugin whose operations go to the edges of the contract, and past them. */
#include "probe.h"

#include <cudavec_plugin.h>

/* As in a newer header. No operation calls it, so the plugin loads. */
cv_status cv_from_the_future(void);
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wunused-function"
#endif
CV_IMPORT(cv_from_the_future)

static cv_plugin *self;
static int64_t loads;

#define OPERATION(name)                                                            \
    static cv_status name(__attribute__((unused)) cv_array **outputs,              \
                          __attribute__((unused)) const cv_array *const *operands, \
                          __attribute__((unused)) int64_t count)

OPERATION(total) {
    cv_status status = cv_positive(&outputs[0], operands[0]);
    for (int64_t i = 1; i < count && !status; i++) {
        cv_array *before = outputs[0];
        status = cv_add(&outputs[0], before, operands[i]);
        if (!status)
            cv_release(before);
    }
    return status;
}

OPERATION(same) {
    outputs[0] = (cv_array *)operands[0];
    cv_retain(outputs[0]);
    return CV_OK;
}

OPERATION(count_loads) { return cv_scalar_int(&outputs[0], loads); }

OPERATION(nothing) { return CV_OK; }

OPERATION(forgets) {
    const cv_status status = cv_neg(&outputs[0], operands[0]);
    return status ? status : cv_eval((const cv_array *const *)outputs, 1);
}

OPERATION(gives_up) {
    const cv_status status = forgets(outputs, operands, count);
    return status ? status : cv_plugin_fail(CV_LINALG_ERROR, "100%s beyond me");
}

OPERATION(silent) { return CV_SHAPE_ERROR; }

OPERATION(recovers) {
    return cv_neg(&outputs[0], NULL) ? cv_neg(&outputs[0], operands[0]) : CV_DEVICE_ERROR;
}

OPERATION(reads) { return cv_load(&outputs[0], "absent.npy", CV_DEVICE_DEFAULT); }

OPERATION(nested) { return cv_plugin_call(outputs, 2, self, "gives_up", operands, count); }

OPERATION(defines_late) { return cv_plugin_define(self, "late", "", 0, nothing, NULL); }

/* For cudavec.ffi, which calls these by their prototypes. */
CV_PLUGIN_EXPORT cv_array *probe_negated(const cv_array *x);
CV_PLUGIN_EXPORT const cv_array *probe_second(const cv_array *const *arrays);

cv_array *probe_negated(const cv_array *x) {
    cv_array *result = NULL;
    cv_neg(&result, x);
    return result;
}

const cv_array *probe_second(const cv_array *const *arrays) { return arrays[1]; }

CV_PLUGIN(plugin) {
    char name[] = "total";
    self = plugin;
    loads++;
    cv_plugin_define(plugin, name, "first, ...", 1, total, NULL);
    name[0] = '?';
    cv_plugin_define(plugin, "same", "x", 1, same, NULL);
    cv_plugin_define(plugin, "count_loads", "", 1, count_loads, NULL);
    cv_plugin_define(plugin, "nothing", "...", 0, nothing, NULL);
    cv_plugin_define(plugin, "forgets", "x", 2, forgets, NULL);
    cv_plugin_define(plugin, "gives_up", "x", 2, gives_up, NULL);
    cv_plugin_define(plugin, "silent", "", 0, silent, NULL);
    cv_plugin_define(plugin, "recovers", "x", 1, recovers, NULL);
    cv_plugin_define(plugin, "reads", "", 1, reads, NULL);
    cv_plugin_define(plugin, "nested", "x", 2, nested, NULL);
    cv_plugin_define(plugin, "defines_late", "", 0, defines_late, NULL);
    cv_plugin_define(plugin, "scale", "x,a", 0, probe_scale, NULL);
    return cv_plugin_define(plugin, "flat_add", "x", 1, probe_flat_add, NULL);
}
