#include "core/search.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FOLDERS = 16 };

static char added_folders[MAX_FOLDERS][PATH_BYTES];
static _Atomic int added_count; /* read in a pause */

static bool path_is_absolute(const char *path) {
#ifdef _WIN32
    return strncmp(path, "\\\\", 2) == 0 || (path[0] && path[1] == ':' && strspn(path + 2, "/\\"));
#else
    return path[0] == '/';
#endif
}

bool search_add_folder(const char *path) {
    if (!path_is_absolute(path) || strlen(path) >= PATH_BYTES)
        return fail(CV_INVALID_ARGUMENT, "the path must be absolute and under %d bytes",
                    PATH_BYTES);
    for (int i = 0; i < added_count; i++)
        if (strcmp(added_folders[i], path) == 0)
            return true;
    if (added_count == MAX_FOLDERS)
        return fail(CV_INVALID_ARGUMENT, "there are %d folders already", MAX_FOLDERS);
    memcpy(added_folders[added_count], path, strlen(path) + 1);
    added_count++;
    return true;
}

/* A relative folder would lead into the working directory. */
static void *open_in(const char *folder, const char *subfolder, const char *file) {
    char path[2 * PATH_BYTES];
    const bool fits =
        snprintf(path, sizeof path, "%s/%s/%s", folder, subfolder, file) < (int)sizeof path;
    return fits && path_is_absolute(folder) ? library_open(path) : NULL;
}

void *search_open_beside(library_function function, const char *file) {
    char folder[PATH_BYTES];
    return library_folder(folder, function) ? open_in(folder, ".", file) : NULL;
}

static void *open_in_toolkit(const char *variable, const char *file, int major) {
    char folder[PATH_BYTES];
    (void)major;
    return environment_read(folder, variable)
               ? open_in(folder, BY_SYSTEM("lib64", major == 12 ? "bin" : "bin/x64"), file)
               : NULL;
}

#ifdef _WIN32
/* Each installer sets a variable of its own, and extends PATH. */
static void *open_as_installed(const char *file, int major) {
    enum { LAST_MINOR = 19 };
    void *library = NULL;
    for (int minor = LAST_MINOR; !library && minor >= 0; minor--) {
        char variable[48];
        snprintf(variable, sizeof variable, "CUDA_PATH_V%d_%d", major, minor);
        library = open_in_toolkit(variable, file, major);
    }
    char *list = library ? NULL : environment_copy("PATH");
    for (char *next = list; !library && next && *next;) {
        const bool quoted = *next == '"';
        char *folder = next + quoted;
        next = folder + strcspn(folder, quoted ? "\"" : ";");
        if (*next)
            *next++ = '\0';
        library = open_in(folder, ".", file);
    }
    free(list);
    return library;
}
#else
static void *open_as_installed(const char *file, int major) {
    char folder[48];
    snprintf(folder, sizeof folder, "/usr/local/cuda-%d", major);
    void *library = open_in("/usr/local/cuda", "lib64", file);
    return library ? library : open_in(folder, "lib64", file);
}
#endif

void *search_open(const char *file, int major) {
    static const char *const toolkit_variables[] = {"CUDA_PATH", "CUDA_HOME"};
    void *library = search_open_beside((library_function)search_open, file);
    for (int i = 0; !library && i < added_count; i++)
        library = open_in(added_folders[i], ".", file);
    if (!library)
        library = library_open(file);
    for (size_t i = 0; !library && i < COUNT_OF(toolkit_variables); i++)
        library = open_in_toolkit(toolkit_variables[i], file, major);
    return library || !major ? library : open_as_installed(file, major);
}
