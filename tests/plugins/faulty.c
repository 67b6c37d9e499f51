/* Libraries that must not load. The build defines one FAULT_* for each. */
#include <cudavec_plugin.h>

#ifdef FAULT_TOO_NEW
#undef CV_PLUGIN_VERSION
#define CV_PLUGIN_VERSION 2
#endif

cv_status cv_from_the_future(void);
#ifdef FAULT_NEEDS_MORE
CV_IMPORT(cv_from_the_future)
#define cv_from_the_future (cv_imported_cv_from_the_future())
#endif

#ifdef FAULT_NO_PLUGIN
CV_PLUGIN_EXPORT int answer(void);
int answer(void) { return 42; }
#else

static cv_status negate(cv_array **outputs, const cv_array *const *operands, int64_t count) {
    (void)count;
#if defined(FAULT_NEEDS_MORE) || defined(FAULT_UNRESOLVED)
    cv_from_the_future();
#endif
    return cv_neg(&outputs[0], operands[0]);
}

CV_PLUGIN(plugin) {
    cv_status status = cv_plugin_define(plugin, "negate", "x", 1, negate, NULL);
#if defined(FAULT_DUPLICATE)
    cv_plugin_define(plugin, "negate", "x", 1, negate, NULL);
#elif defined(FAULT_NULL_NAME)
    cv_plugin_define(plugin, NULL, "x", 1, negate, NULL);
#elif defined(FAULT_BAD_NAME)
    cv_plugin_define(plugin, "__class__", "x", 1, negate, NULL);
#elif defined(FAULT_NULL_FUNCTION)
    cv_plugin_define(plugin, "other", "x", 1, NULL, NULL);
#elif defined(FAULT_NULL_PARAMETERS)
    cv_plugin_define(plugin, "other", NULL, 1, negate, NULL);
#elif defined(FAULT_BAD_PARAMETERS)
    cv_plugin_define(plugin, "other", "..., x", 1, negate, NULL);
#elif defined(FAULT_BAD_COUNT)
    cv_plugin_define(plugin, "other", "x", CV_PLUGIN_MAX_OUTPUTS + 1, negate, NULL);
#elif defined(FAULT_REFUSES)
    static int starts;
    const char *cause = starts++ ? "the file was not unloaded" : "the camera is unplugged";
    status = status ? status : cv_plugin_fail(CV_MISSING_LIBRARY, cause);
#elif defined(FAULT_SILENT)
    status = status ? status : CV_DEVICE_ERROR;
#elif defined(FAULT_LOADS_ITSELF)
    const cv_plugin *again = NULL;
    status = status ? status : cv_load_plugin(&again, "loads_itself" SUFFIX);
#endif
    return status;
}
#endif
