#include "core/toolkit.h"

#include "core/dependency.h"
#include "platform/thread.h"

#include <string.h>

/* cudaDevAttrComputeCapabilityMajor and cudaDevAttrComputeCapabilityMinor */
enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

bool toolkit_is_forked;

static void after_fork_in_child(void) { toolkit_is_forked = true; }

void toolkit_note_start(void) {
    static bool started;
    if (!started)
        fork_handlers_add(NULL, NULL, after_fork_in_child);
    started = true;
}

/* How many GPUs a cudart serves, which is none under a driver that is too old for it. It gives -1
 * for a cudart before 12.8, which cannot load our kernels. */
static int gpus_served(void *runtime, int major) {
    int (*count_read)(int *) = (int (*)(int *))library_symbol(runtime, "cudaGetDeviceCount");
    int (*attribute_read)(int *, int, int) =
        (int (*)(int *, int, int))library_symbol(runtime, "cudaDeviceGetAttribute");
    if (!count_read || !attribute_read || !library_symbol(runtime, "cudaLibraryLoadData"))
        return -1;
    int count = 0, served = 0;
    if (count_read(&count) != 0)
        return 0;
    if (count > 0)
        toolkit_note_start();
    for (int id = 0; id < count; id++) {
        int tens = 0, units = 0;
        served += attribute_read(&tens, CAPABILITY_MAJOR, id) == 0 &&
                  attribute_read(&units, CAPABILITY_MINOR, id) == 0 &&
                  10 * tens + units >= toolkit_oldest_capability(major);
    }
    return served;
}

static int by_compiler(int otherwise) {
    return dependency_try(DEPENDENCY_NVRTC, NEWER_CUDA)   ? NEWER_CUDA
           : dependency_try(DEPENDENCY_NVRTC, OLDER_CUDA) ? OLDER_CUDA
                                                          : otherwise;
}

static int as_named(const char *text) {
    if (strcmp(text, "12") == 0 || strcmp(text, "13") == 0)
        return text[1] == '2' ? OLDER_CUDA : NEWER_CUDA;
    fail(CV_MISSING_LIBRARY, "CUDAVEC_CUDA_VERSION is \"%.80s\"; use 12 or 13", text);
    return 0;
}

/* Only a machine with both has its driver started for this. */
int toolkit_choose(void) {
    char named[PATH_BYTES];
    if (environment_read(named, "CUDAVEC_CUDA_VERSION"))
        return as_named(named);
    void *newer = dependency_try(DEPENDENCY_CUDART, NEWER_CUDA);
    void *older = dependency_try(DEPENDENCY_CUDART, OLDER_CUDA);
    if (!newer || !older)
        return newer ? NEWER_CUDA : older ? OLDER_CUDA : by_compiler(0);
    const int by_newer = gpus_served(newer, NEWER_CUDA), by_older = gpus_served(older, OLDER_CUDA);
    if (by_newer != by_older)
        return by_newer > by_older ? NEWER_CUDA : OLDER_CUDA;
    return by_compiler(NEWER_CUDA);
}
