#include "core/dependency.h"

#include <string.h>

enum { MAX_FILES = 4, MAX_FOLDERS = 16 };

typedef struct dependency_row {
    const char *name;
    const char *probe; /* a function that it has */
    const char *files[MAX_FILES];
} dependency_row;

/* NVIDIA's libraries are those of the toolkit whose headers the build used. */
#ifdef _WIN32
#define FILES(posix, windows) windows
#define TOOLKIT_FOLDER "bin/x64"
#else
#define FILES(posix, windows) posix
#define TOOLKIT_FOLDER "lib64"
#endif

static const dependency_row rows[DEPENDENCY_COUNT] = {
    [DEPENDENCY_CUDART] = {"cudart",
                           "cudaGetDeviceCount",
                           {FILES("libcudart.so.13", "cudart64_13.dll")}},
    [DEPENDENCY_NVRTC] = {"nvrtc", "nvrtcVersion", {FILES("libnvrtc.so.13", "nvrtc64_130_0.dll")}},
    [DEPENDENCY_CUBLAS] = {"cublas",
                           "cublasCreate_v2",
                           {FILES("libcublas.so.13", "cublas64_13.dll")}},
    [DEPENDENCY_CUSOLVER] = {"cusolver",
                             "cusolverDnCreate",
                             {FILES("libcusolver.so.12", "cusolver64_12.dll")}},
    [DEPENDENCY_CUFFT] = {"cufft", "cufftCreate", {FILES("libcufft.so.12", "cufft64_12.dll")}},
    [DEPENDENCY_OPENBLAS] = {"openblas",
                             "cblas_dgemm",
                             {FILES("libopenblas.so.0", "libopenblas.dll"),
                              FILES(NULL, "openblas.dll")}},
};

static struct {
    void *library;
    bool tried, opening;
    char path[PATH_BYTES];
} opened[DEPENDENCY_COUNT];

static char added_folders[MAX_FOLDERS][PATH_BYTES];
static _Atomic int added_count; /* read in a pause */

static bool path_is_absolute(const char *path) {
#ifdef _WIN32
    return strncmp(path, "\\\\", 2) == 0 || (path[0] && path[1] == ':' && strspn(path + 2, "/\\"));
#else
    return path[0] == '/';
#endif
}

bool dependency_add_folder(const char *path) {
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

static void *open_in(const char *folder, const char *subfolder, const char *file) {
    char path[2 * PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s/%s", folder, subfolder, file);
    return library_open(path);
}

static void *open_file(const char *file) {
    static const char *const toolkit_variables[] = {"CUDA_PATH", "CUDA_HOME"};
    char folder[PATH_BYTES];
    void *library = NULL;
    if (library_folder(folder, (library_function)open_file))
        library = open_in(folder, ".", file);
    for (int i = 0; !library && i < added_count; i++)
        library = open_in(added_folders[i], ".", file);
    if (!library)
        library = library_open(file);
    for (size_t i = 0; !library && i < COUNT_OF(toolkit_variables); i++)
        if (environment_read(folder, toolkit_variables[i]))
            library = open_in(folder, TOOLKIT_FOLDER, file);
#ifndef _WIN32
    if (!library)
        library = open_in("/usr/local/cuda", TOOLKIT_FOLDER, file);
#endif
    return library;
}

/* NVRTC opens its other half by name alone, and in 13.0 does not look beside itself. */
static void nvrtc_open_builtins(library_function nvrtc_version) {
    char folder[PATH_BYTES], file[64];
    int major = 0, minor = 0;
    ((int (*)(int *, int *))nvrtc_version)(&major, &minor);
    snprintf(file, sizeof file, FILES("libnvrtc-builtins.so.%d.%d", "nvrtc-builtins64_%d%d.dll"),
             major, minor);
    if (library_folder(folder, nvrtc_version))
        open_in(folder, ".", file);
}

static void *library_find(char path[PATH_BYTES], dependency which) {
    const dependency_row *row = &rows[which];
    for (int i = 0; i < MAX_FILES && row->files[i]; i++) {
        void *library = open_file(row->files[i]);
        const library_function probe = library ? library_symbol(library, row->probe) : NULL;
        if (!probe || !library_path(path, probe))
            continue;
        if (which == DEPENDENCY_NVRTC)
            nvrtc_open_builtins(probe);
        return library;
    }
    return NULL;
}

static bool dependency_open(dependency which) {
    if (opened[which].library)
        return true;
    turn_take(&opened[which].opening);
    if (!opened[which].library) {
        lock_pause();
        void *library = library_find(opened[which].path, which);
        lock_resume();
        if (library && which == DEPENDENCY_OPENBLAS)
            lock_guard_forks((int (*)(void))library_symbol(library, "blas_thread_shutdown_"));
        opened[which].library = library;
        opened[which].tried = true;
    }
    turn_give(&opened[which].opening);
    return opened[which].library != NULL;
}

const char *dependency_name(dependency which) { return rows[which].name; }

const char *dependency_file(dependency which) { return rows[which].files[0]; }

bool dependency_present(dependency which) {
    return opened[which].tried ? opened[which].library != NULL : dependency_open(which);
}

const char *dependency_path(dependency which) {
    if (dependency_open(which))
        return opened[which].path;
    fail(CV_MISSING_LIBRARY,
         "cannot load %s, which was looked for beside cudavec, in the system's folders and in the "
         "CUDA toolkit",
         dependency_file(which));
    return NULL;
}

bool dependency_bind(dependency which, void *table, const char *const *names, size_t count) {
    char *slots = table;
    library_function function = NULL;
    /* The last slot is filled last. */
    memcpy(&function, slots + (count - 1) * sizeof function, sizeof function);
    if (function)
        return true;
    if (!dependency_path(which))
        return false;
    for (size_t i = 0; i < count; i++) {
        function = library_symbol(opened[which].library, names[i]);
        if (!function)
            return fail(CV_MISSING_LIBRARY, "%s lacks the function %s", opened[which].path,
                        names[i]);
        memcpy(slots + i * sizeof function, &function, sizeof function);
    }
    return true;
}
