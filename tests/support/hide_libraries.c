/* Linked into a test or preloaded, this makes the machine seem to lack a library: dlopen() fails
 * for each file whose name contains $CUDAVEC_TEST_HIDE. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *dlopen(const char *file, int mode) {
    void *(*open_library)(const char *, int) = NULL;
    *(void **)&open_library = dlsym(RTLD_NEXT, "dlopen");
    const char *hidden = getenv("CUDAVEC_TEST_HIDE");
    const char *slash = file ? strrchr(file, '/') : NULL;
    const char *name = slash ? slash + 1 : file;
    if (!hidden || !name || !strstr(name, hidden))
        return open_library(file, mode);
    /* A real failure, so that dlerror() has something to say. */
    char absent[512];
    snprintf(absent, sizeof absent, "/nonexistent/%s", name);
    return open_library(absent, mode);
}
