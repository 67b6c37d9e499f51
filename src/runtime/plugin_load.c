/* Opening a plugin's file. plugin/cudavec_plugin.h is the other side of this exchange. */
#include "runtime/plugin.h"

#include "graph/array.h"
#include "platform/platform.h"
#include "platform/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The newest CV_PLUGIN_VERSION. Every earlier one stays loadable. */
enum { NEWEST_VERSION = 1 };

typedef int32_t version_function(void);
typedef cv_status import_function(library_function *address, const char *name);
typedef cv_status entry_function(cv_plugin *plugin, import_function *import);

/* One thread loads at a time, from opening the file to closing it, so a refused plugin is unloaded
 * before the next try. A plugin may load others. This is not the library's lock, which a plugin's
 * calls take. */
static mutex turn = MUTEX_INITIALIZER;
static _Thread_local int depth;
static cv_plugin *plugins;

/* A fork cannot wait for a plugin's start, which may be waiting for the thread that forks. */
static void after_fork_in_child(void) {
    if (depth > 0)
        return;
    turn = (mutex)MUTEX_INITIALIZER;
    for (cv_plugin *plugin = plugins; plugin; plugin = plugin->next)
        plugin->abandoned = plugin->loading;
}

static cv_status report(cv_status status, const char *path, const char *cause, const char *detail) {
    call_begin("cv_load_plugin");
    fail(status, "%s: %s%s", path, cause, detail);
    return call_end();
}

static cv_status import(library_function *address, const char *name) {
    *address = library_neighbour((library_function)import, name);
    if (*address)
        return CV_OK;
    char message[256];
    snprintf(message, sizeof message, "the plugin needs %.127s, which cudavec %s lacks", name,
             cv_version());
    return cv_plugin_fail(CV_UNSUPPORTED, message);
}

static void plugin_discard(cv_plugin *plugin) {
    cv_plugin **link = &plugins;
    while (*link != plugin)
        link = &(*link)->next;
    *link = plugin->next;
    for (int i = 0; i < plugin->count; i++)
        free(plugin->operations[i].name);
    free(plugin->operations);
    free(plugin);
}

static cv_status plugin_start(const cv_plugin **result, library_function entry, const char *path) {
    cv_plugin *plugin = malloc(sizeof *plugin);
    if (!plugin)
        return report(CV_OUT_OF_MEMORY, path, "out of host memory", "");
    *plugin = (cv_plugin){.next = plugins, .entry = entry, .loading = true};
    plugins = plugin;
    earlier_error earlier;
    plugin_enter(&earlier);
    cv_status status = ((entry_function *)entry)(plugin, import);

    call_begin("cv_load_plugin");
    plugin->loading = false;
    if (plugin->fault != CV_OK)
        fail(plugin->fault, "%s: %s", path, plugin->fault_text);
    else if (status != CV_OK)
        plugin_failed(status, path);
    status = call_end();
    if (status == CV_OK) {
        plugin_succeeded(&earlier);
        *result = plugin;
    } else {
        plugin_discard(plugin);
    }
    return status;
}

/* Sets `kept` if the plugin is new, and so needs this reference to its library. */
static cv_status plugin_of(const cv_plugin **result, bool *kept, void *library, const char *path) {
    const library_function get_version = library_symbol(library, "cudavec_plugin_version");
    const int32_t version = get_version ? ((version_function *)get_version)() : 0;
    if (version > NEWEST_VERSION) {
        char text[128];
        snprintf(text, sizeof text, "its interface is version %d, and cudavec %s knows up to %d",
                 (int)version, cv_version(), NEWEST_VERSION);
        return report(CV_UNSUPPORTED, path, "the plugin is too new: ", text);
    }
    const library_function entry = library_symbol(library, "cudavec_plugin_open");
    if (version < 1 || !entry)
        return report(CV_FILE_ERROR, path, "not a cudavec plugin: ", "it has no CV_PLUGIN");
    const cv_plugin *known = plugins;
    while (known && known->entry != entry)
        known = known->next;
    if (known && known->abandoned)
        return report(CV_UNSUPPORTED, path,
                      "another thread was starting the plugin when the process forked", "");
    if (known && known->loading)
        return report(CV_INVALID_ARGUMENT, path, "the plugin loads itself", "");
    if (known) {
        *result = known;
        return CV_OK;
    }
    const cv_status status = plugin_start(result, entry, path);
    *kept = status == CV_OK;
    return status;
}

static cv_status plugin_load(const cv_plugin **plugin, const char *path) {
    void *library = library_open_file(path);
    if (!library)
        return report(CV_FILE_ERROR, path, "cannot be loaded: ", library_error());
    bool kept = false;
    const cv_status status = plugin_of(plugin, &kept, library, path);
    if (!kept)
        library_close(library);
    return status;
}

static void file_check(const char *path) {
    FILE *file = file_open(path, "rb");
    if (!file || file_size(file) < 0) {
        const int cause = errno;
        fail_system(cause, "cannot open %s: %s", path, strerror(cause));
    } else if (library_is_cut_short(file)) {
        fail(CV_FILE_ERROR, "%s: the file is cut short", path);
    }
    if (file)
        fclose(file);
}

cv_status cv_load_plugin(const cv_plugin **plugin, const char *path) {
    static bool guards_forks;
    call_begin(__func__);
    if (!guards_forks)
        fork_handlers_add(NULL, NULL, after_fork_in_child);
    guards_forks = true;
    if (require(plugin, "plugin") && require(path, "path")) {
        lock_pause();
        file_check(path);
        lock_resume();
    }
    cv_status status = call_end();
    if (status != CV_OK)
        return status;
    if (depth++ == 0)
        mutex_lock(&turn);
    status = plugin_load(plugin, path);
    if (--depth == 0)
        mutex_unlock(&turn);
    return status;
}
