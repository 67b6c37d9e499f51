/* A plugin's operations, from C. TEST() also checks that nothing leaks. */
#include "fixtures.h"

#include <errno.h>
#include <string.h>

static const cv_plugin *example, *probe;

#define CALL(plugin, name, ...) NEW(cv_plugin_call, 1, plugin, name, ARRAYS(__VA_ARGS__))

/* The call fails with just this message, and leaves its results alone. */
static void check_fails(cv_status status, const char *message, int64_t output_count,
                        const cv_plugin *plugin, const char *name, const cv_array *const *operands,
                        int64_t count) {
    cv_array *mark = number(0), *outputs[2] = {mark, mark};
    CHECK_INT(cv_plugin_call(outputs, output_count, plugin, name, operands, count), status);
    CHECK_THAT(strcmp(cv_last_error(), message) == 0, "the error is \"%s\"", cv_last_error());
    CHECK(outputs[0] == mark && outputs[1] == mark);
}

static void operations_are_listed(void) {
    const char *parameters = NULL, *summary = NULL;
    int64_t output_count = 0;
    CHECK(strcmp(cv_plugin_operation_name(example, 0), "saxpy") == 0);
    CHECK(strcmp(cv_plugin_operation_name(probe, 0), "total") == 0);
    CHECK(!cv_plugin_operation_name(example, 4) && !cv_plugin_operation_name(example, -1));
    CHECK_OK(cv_plugin_operation(&parameters, &output_count, &summary, example, "saxpy"));
    CHECK(strcmp(parameters, "a, x, y") == 0 && strcmp(summary, "a * x + y") == 0);
    CHECK_INT(output_count, 1);
    CHECK_OK(cv_plugin_operation(NULL, NULL, &summary, probe, "same"));
    CHECK(strcmp(summary, "") == 0);
}

static void composed_operations_fuse(void) {
    cv_array *x = VECTOR(CV_FLOAT32, 1, 2, 3), *y = VECTOR(CV_FLOAT32, 10, 20, 30);
    start_measuring();
    cv_array *inner = CALL(example, "saxpy", number(2), NEW(cv_neg, x), y);
    cv_array *outer = evaluated(NEW(cv_square, CALL(example, "saxpy", x, inner, integer(1))));
    CHECK_INT(measured().steps, 1);
    CHECK_INT(cv_dtype_of(outer), CV_FLOAT32);
    CHECK_VALUES(outer, 81, 1089, 5329);
}

static void results_and_operands_come_in_any_number(void) {
    cv_array *outputs[2] = {NULL}, *x = VECTOR(CV_FLOAT64, 3, 4);
    CHECK_OK(cv_plugin_call(outputs, 2, example, "polar", ARRAYS(x, number(0))));
    CHECK_VALUES(keep(outputs[0]), 3, 4);
    CHECK_VALUES(keep(outputs[1]), 0, 0);
    CHECK_VALUES(CALL(probe, "total", x), 3, 4);
    CHECK_VALUES(CALL(probe, "total", x, x, integer(1), x), 10, 13);
    CHECK_OK(cv_plugin_call(NULL, 0, probe, "nothing", NULL, 0));
    CHECK(cv_shares_storage(CALL(probe, "same", x), x));
    cv_array *scalar = CALL(probe, "same", number(2.5));
    CHECK_INT(cv_device_of(scalar), cv_device_of(x));
    CHECK_VALUES(scalar, 2.5);
}

static void memory_is_borrowed(void) {
    cv_array *x = VECTOR(CV_FLOAT64, 8, 0, 2), *smoothed = CALL(example, "smooth", x, number(0.5));
    CHECK_INT(cv_device_of(smoothed), cv_device_of(x));
    CHECK_VALUES(smoothed, 8, 4, 3);
    CHECK_VALUES(CALL(probe, "flat_add", x), 16, 0, 4);
    CHECK_VALUES(x, 8, 0, 2);
}

static void failures_name_the_operation(void) {
    cv_array *x = VECTOR(CV_FLOAT64, 1, 2);
    check_fails(CV_LINALG_ERROR, "gives_up: 100%s beyond me", 2, probe, "gives_up", ARRAYS(x));
    check_fails(CV_SHAPE_ERROR, "silent: the plugin failed with status 2 and no message", 0, probe,
                "silent", NULL, 0);
    check_fails(CV_INVALID_ARGUMENT, "forgets: the plugin did not set outputs[1]", 2, probe,
                "forgets", ARRAYS(x));
    check_fails(CV_LINALG_ERROR, "nested: gives_up: 100%s beyond me", 2, probe, "nested",
                ARRAYS(x));
    check_fails(CV_INVALID_ARGUMENT,
                "defines_late: cv_plugin_define: the plugin has finished loading", 0, probe,
                "defines_late", NULL, 0);
    cv_array *result = NULL;
    CHECK_INT(cv_plugin_call(&result, 1, example, "saxpy", ARRAYS(x, x, VECTOR(CV_INT8, 1, 2, 3))),
              CV_SHAPE_ERROR);
    CHECK_ERROR("saxpy: cv_add: ");
    CHECK_INT(cv_plugin_call(&result, 1, probe, "reads", NULL, 0), CV_FILE_ERROR);
    CHECK_INT(cv_last_errno(), ENOENT);
    CHECK_ERROR("reads: cv_load: ");
}

static void a_success_keeps_the_last_error(void) {
    cv_array *x = VECTOR(CV_FLOAT64, 1, 2);
    CHECK_INT(cv_plugin_fail(CV_TYPE_ERROR, "earlier"), CV_TYPE_ERROR);
    CHECK_VALUES(CALL(probe, "recovers", x), -1, -2);
    CHECK_ERROR("earlier");
}

static void bad_arguments_are_refused(void) {
    const cv_status bad = CV_INVALID_ARGUMENT;
    cv_array *x = number(1);
    const cv_array *one[] = {x};
    check_fails(bad, "saxpy: expected 3 operands (a, x, y), got 1", 1, example, "saxpy", one, 1);
    check_fails(bad, "same: expected 1 operand (x), got 2", 1, probe, "same", ARRAYS(x, x));
    check_fails(bad, "total: expected at least 1 operand (first, ...), got 0", 1, probe, "total",
                NULL, 0);
    check_fails(bad, "nothing: expected at least 0 operands (...), got -7", 0, probe, "nothing",
                one, -7);
    check_fails(bad, "same: output_count must be 1, not 2", 2, probe, "same", one, 1);
    check_fails(bad, "same: operands is NULL", 1, probe, "same", NULL, 1);
    check_fails(bad, "total: an entry of operands is NULL", 1, probe, "total", ARRAYS(x, NULL));
    check_fails(bad, "cv_plugin_call: the plugin has no operation \"y\"", 1, probe, "y", one, 1);
    check_fails(bad, "cv_plugin_call: name is NULL", 1, probe, NULL, one, 1);
    check_fails(bad, "cv_plugin_call: plugin is NULL", 1, NULL, "same", one, 1);
    CHECK_INT(cv_plugin_call(NULL, 1, probe, "same", one, 1), bad);
    CHECK_ERROR("same: outputs is NULL");

    const cv_plugin *plugin = NULL;
    CHECK_INT(cv_load_plugin(NULL, getenv("EXAMPLE_PLUGIN")), bad);
    CHECK_ERROR("cv_load_plugin: plugin is NULL");
    CHECK_INT(cv_load_plugin(&plugin, NULL), bad);
    CHECK_ERROR("cv_load_plugin: path is NULL");
    CHECK(!cv_plugin_operation_name(NULL, 0));
    CHECK_INT(cv_plugin_operation(NULL, NULL, NULL, NULL, "same"), bad);
    CHECK_ERROR("cv_plugin_operation: plugin is NULL");
    CHECK_INT(cv_plugin_operation(NULL, NULL, NULL, probe, NULL), bad);
    CHECK_ERROR("cv_plugin_operation: name is NULL");
    CHECK_INT(cv_plugin_define(NULL, "f", "", 0, NULL, NULL), bad);
    CHECK_ERROR("cv_plugin_define: plugin is NULL");
    CHECK_INT(cv_plugin_fail(CV_TYPE_ERROR, NULL), bad);
    CHECK_ERROR("cv_plugin_fail: message is NULL");
    CHECK_INT(cv_plugin_fail(CV_OK, "no success"), bad);
    CHECK_ERROR("no success");
}

int main(void) {
    const file_name file = fixture("probe");
    example = loaded(getenv("EXAMPLE_PLUGIN"));
    probe = loaded(file.text);
    if (!example || !probe)
        return check_summary();
    TEST(operations_are_listed);
    TEST(composed_operations_fuse);
    TEST(results_and_operands_come_in_any_number);
    TEST(memory_is_borrowed);
    TEST(failures_name_the_operation);
    TEST(a_success_keeps_the_last_error);
    TEST(bad_arguments_are_refused);
    return check_summary();
}
