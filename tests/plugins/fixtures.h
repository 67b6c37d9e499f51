/* The plugins of this suite, which lie in its working directory. */
#ifndef CUDAVEC_TESTS_PLUGINS_FIXTURES_H
#define CUDAVEC_TESTS_PLUGINS_FIXTURES_H

#include "support.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct file_name {
    char text[64];
} file_name;

static inline file_name fixture(const char *name) {
    file_name file;
    snprintf(file.text, sizeof file.text, "%s%s", name, getenv("PLUGIN_SUFFIX"));
    return file;
}

static inline const cv_plugin *loaded(const char *path) {
    const cv_plugin *plugin = NULL;
    CHECK_OK(cv_load_plugin(&plugin, path));
    return plugin;
}

#endif
