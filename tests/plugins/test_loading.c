/* Which files load, and what the others are told. */
#include "fixtures.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void check_refused(const char *path, cv_status status, const char *cause) {
    const cv_plugin *plugin = NULL;
    /* A failure leaves nothing behind that would change a second try. */
    for (int attempt = 0; attempt < 2; attempt++) {
        CHECK_INT(cv_load_plugin(&plugin, path), status);
        CHECK(strncmp(cv_last_error(), "cv_load_plugin: ", 16) == 0 && !plugin);
        CHECK_CONTAINS(cv_last_error(), path);
        CHECK_CONTAINS(cv_last_error(), cause);
    }
}

static void faulty_plugins_are_refused(void) {
    static const struct {
        const char *name;
        cv_status status;
        const char *cause;
    } faults[] = {
        {"no_plugin", CV_FILE_ERROR, "not a cudavec plugin"},
        {"too_new", CV_UNSUPPORTED, "too new: its interface is version 2"},
        {"needs_more", CV_UNSUPPORTED, "needs cv_from_the_future, which cudavec"},
        {"duplicate", CV_INVALID_ARGUMENT, "negate is defined twice"},
        {"null_name", CV_INVALID_ARGUMENT, "name is NULL"},
        {"bad_name", CV_INVALID_ARGUMENT, "\"__class__\" is no name"},
        {"null_function", CV_INVALID_ARGUMENT, "the function of other is NULL"},
        {"null_parameters", CV_INVALID_ARGUMENT, "the parameters of other"},
        {"bad_parameters", CV_INVALID_ARGUMENT, "the parameters of other"},
        {"bad_count", CV_INVALID_ARGUMENT, "0 to 64 results, not 65"},
        {"refuses", CV_MISSING_LIBRARY, ": the camera is unplugged"},
        {"silent", CV_DEVICE_ERROR, "status 6 and no message"},
        {"loads_itself", CV_INVALID_ARGUMENT, "loads itself"},
#ifndef _WIN32
        {"unresolved", CV_FILE_ERROR, "cv_from_the_future"},
#endif
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const file_name file = fixture(faults[i].name);
        check_refused(file.text, faults[i].status, faults[i].cause);
    }
}

static void check_start_is_refused(size_t length) {
    static char bytes[4096];
    const file_name whole = fixture("probe"), part = fixture("part");
    FILE *source = fopen(whole.text, "rb"), *copy = fopen(part.text, "wb");
    if (source && copy)
        CHECK(fwrite(bytes, 1, fread(bytes, 1, length, source), copy) == length);
    CHECK(source && fclose(source) == 0);
    CHECK(copy && fclose(copy) == 0);
#ifdef _WIN32
    check_refused(part.text, CV_FILE_ERROR, "cannot be loaded");
#else
    check_refused(part.text, CV_FILE_ERROR, length < 64 ? "cannot be loaded" : "cut short");
#endif
}

static void other_files_are_refused(void) {
    check_refused("absent", CV_FILE_ERROR, "cannot open");
    CHECK_INT(cv_last_errno(), ENOENT);
    check_refused(".", CV_FILE_ERROR, "cannot open");
    check_refused("", CV_FILE_ERROR, "cannot open");
    check_refused("CTestTestfile.cmake", CV_FILE_ERROR, "cannot be loaded");
    check_start_is_refused(0);
    check_start_is_refused(100);
    check_start_is_refused(4096);
}

static void a_bare_name_is_never_searched_for(void) {
#ifdef _WIN32
    check_refused("kernel32.dll", CV_FILE_ERROR, "cannot open");
#else
    check_refused("libm.so.6", CV_FILE_ERROR, "cannot open");
#endif
    const file_name file = fixture("probe");
    CHECK(loaded(file.text));
    CHECK(chdir("..") == 0);
    check_refused(file.text, CV_FILE_ERROR, "cannot open");
    CHECK(chdir("plugins") == 0);
}

static void a_plugin_loads_once(void) {
    const file_name bare = fixture("probe"), roundabout = fixture("../plugins/probe");
    const cv_plugin *probe = loaded(bare.text);
    CHECK(probe == loaded(roundabout.text) && probe != loaded(getenv("EXAMPLE_PLUGIN")));
    CHECK_OK(cv_shutdown());
    CHECK_VALUES(NEW(cv_plugin_call, 1, probe, "count_loads", NULL, 0), 1);
}

int main(void) {
    RUN(faulty_plugins_are_refused);
    RUN(other_files_are_refused);
    RUN(a_bare_name_is_never_searched_for);
    TEST(a_plugin_loads_once);
    return check_summary();
}
