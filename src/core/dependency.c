#include "core/dependency.h"

#include "core/search.h"
#include "core/toolkit.h"

#include <string.h>

typedef struct dependency_row {
    const char *name;
    const char *probe; /* a function that it has */
    /* NVIDIA's files in CUDA 13 and in CUDA 12. For another library, the names that it goes by. */
    const char *files[2];
} dependency_row;

static const dependency_row rows[DEPENDENCY_COUNT] = {
    [DEPENDENCY_CUDART] = {"cudart",
                           "cudaGetDeviceCount",
                           {BY_SYSTEM("libcudart.so.13", "cudart64_13.dll"),
                            BY_SYSTEM("libcudart.so.12", "cudart64_12.dll")}},
    [DEPENDENCY_NVRTC] = {"nvrtc",
                          "nvrtcVersion",
                          {BY_SYSTEM("libnvrtc.so.13", "nvrtc64_130_0.dll"),
                           BY_SYSTEM("libnvrtc.so.12", "nvrtc64_120_0.dll")}},
    [DEPENDENCY_CUBLAS] = {"cublas",
                           "cublasCreate_v2",
                           {BY_SYSTEM("libcublas.so.13", "cublas64_13.dll"),
                            BY_SYSTEM("libcublas.so.12", "cublas64_12.dll")}},
    [DEPENDENCY_CUSOLVER] = {"cusolver",
                             "cusolverDnCreate",
                             {BY_SYSTEM("libcusolver.so.12", "cusolver64_12.dll"),
                              BY_SYSTEM("libcusolver.so.11", "cusolver64_11.dll")}},
    [DEPENDENCY_CUFFT] = {"cufft",
                          "cufftCreate",
                          {BY_SYSTEM("libcufft.so.12", "cufft64_12.dll"),
                           BY_SYSTEM("libcufft.so.11", "cufft64_11.dll")}},
    [DEPENDENCY_CUBLASLT] = {"cublaslt",
                             "cublasLtMatmul",
                             {BY_SYSTEM("libcublasLt.so.13", "cublasLt64_13.dll"),
                              BY_SYSTEM("libcublasLt.so.12", "cublasLt64_12.dll")}},
    [DEPENDENCY_CUDNN] = {"cudnn",
                          "cudnnBackendExecute",
                          {BY_SYSTEM("libcudnn.so.9", "cudnn64_9.dll"),
                           BY_SYSTEM("libcudnn.so.9", "cudnn64_9.dll")}},
    [DEPENDENCY_OPENBLAS] = {"openblas",
                             "cblas_dgemm",
                             {BY_SYSTEM("libopenblas.so.0", "libopenblas.dll"),
                              BY_SYSTEM(NULL, "openblas.dll")}},
    [DEPENDENCY_PNG] = {"png",
                        "png_create_read_struct",
                        {BY_SYSTEM("libpng16.so.16", "libpng16.dll"),
                         BY_SYSTEM(NULL, "libpng16-16.dll")}},
    [DEPENDENCY_JPEG] = {"turbojpeg",
                         "tjInitDecompress",
                         {BY_SYSTEM("libturbojpeg.so.0", "turbojpeg.dll"),
                          BY_SYSTEM(NULL, "libturbojpeg.dll")}},
};

static struct {
    void *library;
    bool tried, opening;
    char path[PATH_BYTES];
} opened[DEPENDENCY_COUNT];

static int cuda_major;

static bool is_nvidias(dependency which) { return which < DEPENDENCY_OPENBLAS; }

/* NVRTC opens its other half by name alone, and in 13.0 does not look beside itself. */
static void nvrtc_open_builtins(library_function nvrtc_version) {
    char file[64];
    int major = 0, minor = 0;
    ((int (*)(int *, int *))nvrtc_version)(&major, &minor);
    snprintf(file, sizeof file,
             BY_SYSTEM("libnvrtc-builtins.so.%d.%d", "nvrtc-builtins64_%d%d.dll"), major, minor);
    search_open_beside(nvrtc_version, file);
}

/* CUDA 12's wheels have a folder each, and Windows looks for a DLL's imports only in its own. */
static void solver_open_imports(void) {
#ifdef _WIN32
    static const char *const files[] = {"nvJitLink_120_0.dll", "cublasLt64_12.dll",
                                        "cublas64_12.dll", "cusparse64_12.dll"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        search_open(files[i], OLDER_CUDA);
#endif
}

/* NULL unless the file is there and is that library. */
static void *file_open_as(dependency which, const char *file, int major) {
    lock_pause();
    if (which == DEPENDENCY_CUSOLVER && major == OLDER_CUDA)
        solver_open_imports();
    void *library = file ? search_open(file, major) : NULL;
    const library_function probe = library ? library_symbol(library, rows[which].probe) : NULL;
    if (probe && which == DEPENDENCY_NVRTC) {
        /* During its first compile it would exit at SIGINT or SIGTERM, and it would then put the
         * host's handlers back without their flags. */
        library_deny_signals(library);
        nvrtc_open_builtins(probe);
    }
    lock_resume();
    return probe ? library : NULL;
}

void *dependency_try(dependency which, int major) {
    return file_open_as(which, rows[which].files[major == OLDER_CUDA], major);
}

/* With no cudart or NVRTC to go by, the first other library that is found settles the version. */
static void *nvidias_find(dependency which) {
    static bool choosing;
    void *library = NULL;
    turn_take(&choosing);
    if (!cuda_major)
        cuda_major = toolkit_choose();
    for (int major = NEWER_CUDA; !cuda_major && !call_failed() && major >= OLDER_CUDA; major--)
        if ((library = dependency_try(which, major)))
            cuda_major = major;
    turn_give(&choosing);
    return library || !cuda_major ? library : dependency_try(which, cuda_major);
}

static void *library_find(dependency which) {
    if (is_nvidias(which))
        return nvidias_find(which);
    void *library = file_open_as(which, rows[which].files[0], 0);
    return library ? library : file_open_as(which, rows[which].files[1], 0);
}

static bool dependency_open(dependency which) {
    if (opened[which].library)
        return true;
    turn_take(&opened[which].opening);
    if (!opened[which].library) {
        void *library = library_find(which);
        if (library && which == DEPENDENCY_OPENBLAS)
            lock_guard_forks((int (*)(void))library_symbol(library, "blas_thread_shutdown_"));
        if (library && library_path(opened[which].path, library_symbol(library, rows[which].probe)))
            opened[which].library = library;
        opened[which].tried = true;
    }
    turn_give(&opened[which].opening);
    return opened[which].library != NULL;
}

int dependency_cuda_major(void) { return cuda_major; }

const char *dependency_name(dependency which) { return rows[which].name; }

const char *dependency_file(dependency which) {
    return rows[which].files[is_nvidias(which) && cuda_major == OLDER_CUDA];
}

bool dependency_present(dependency which) {
    return opened[which].tried ? opened[which].library != NULL : dependency_open(which);
}

const char *dependency_path(dependency which) {
    if (dependency_open(which))
        return opened[which].path;
    const bool either = is_nvidias(which) && !cuda_major;
    fail(CV_MISSING_LIBRARY,
         "cannot load %s%s%s, which was looked for beside cudavec, in the system's folders and in "
         "the CUDA toolkit",
         dependency_file(which), either ? " or " : "", either ? rows[which].files[1] : "");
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
            return fail(CV_MISSING_LIBRARY, "%s lacks the function %s%s", opened[which].path,
                        names[i], is_nvidias(which) ? "; CUDA 12.8 or later is needed" : "");
        memcpy(slots + i * sizeof function, &function, sizeof function);
    }
    return true;
}
