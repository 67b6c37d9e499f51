/* `cudavec info` and `cudavec exports`. */
#include "command.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

static void print_row(const char *label, const char *text) { printf("%-14s %s\n", label, text); }

#define GET_CUDA_12 "CUDA 12.8 or 12.9 (for Python: pip install 'cudavec[cuda12]')"

/* By the first of these that the library's reason contains. */
static const char *advice_for(const char *reason) {
    static const struct {
        const char *sign, *advice;
    } steps[] = {
        {"CUDAVEC_CUDA_VERSION", "unset CUDAVEC_CUDA_VERSION"},
        {"CUDAVEC_PTX", "unset CUDAVEC_PTX"},
        {"CUDAVEC_DEVICE", "unset CUDAVEC_DEVICE"},
        {"the last is", "unset CUDAVEC_DEVICE, or name one of the devices above"},
        {"no CUDA back end", "install the CUDA toolkit, and build cudavec again"},
        {"cannot load",
         "with an NVIDIA GPU, install CUDA 13 (for Python: pip install 'cudavec[cuda]'); for a "
         "driver before 580 or a GPU before sm_75, install " GET_CUDA_12},
        {"lacks the function", "install CUDA 13, or " GET_CUDA_12},
        {"no NVIDIA driver",
         "with an NVIDIA GPU, install NVIDIA's driver, and check that nvidia-smi lists the GPU"},
        {"is for CUDA 12", "update NVIDIA's driver to 580 or later, or install " GET_CUDA_12},
        {"is for CUDA", "update NVIDIA's driver to 580 or later"},
        {"needs CUDA 12", "install " GET_CUDA_12},
        {"is too old", "use a newer GPU, or go on with the CPU"},
        {"compute mode", "allow the GPU's use, with nvidia-smi --compute-mode=DEFAULT"}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (strstr(reason, steps[i].sign))
            return steps[i].advice;
    return "check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it";
}

static int64_t property_of(cv_device device, cv_property property) {
    int64_t value = 0;
    session_check(session_api()->cv_device_property(&value, device, property));
    return value;
}

static void print_device(const char *label, cv_device device) {
    const char *name = "";
    if (session_api()->cv_device_name(&name, device) != CV_OK) {
        printf("%-14s cuda:%d (%s)\n", label, (int)device, session_api()->cv_last_error());
        return;
    }
    int processors = (int)property_of(device, CV_PROPERTY_PROCESSORS);
    double gibibytes = (double)property_of(device, CV_PROPERTY_TOTAL_MEMORY) / (1 << 30);
    if (device == CV_DEVICE_CPU)
        printf("%-14s cpu (%s, %d threads, %.1f GiB)\n", label, name, processors, gibibytes);
    else
        printf("%-14s cuda:%d (%s, sm_%d, %d multiprocessors, %.1f GiB)\n", label, (int)device,
               name, (int)property_of(device, CV_PROPERTY_COMPUTE_CAPABILITY), processors,
               gibibytes);
}

/* False if the device that CUDAVEC_DEVICE forces cannot be used. `advice` is NULL on a GPU. */
static bool print_devices(const cudavec_api *api, const char **advice) {
    cv_device chosen = CV_DEVICE_DEFAULT;
    bool is_usable = api->cv_default_device(&chosen) == CV_OK;
    *advice = !is_usable                ? advice_for(api->cv_last_error())
              : chosen == CV_DEVICE_CPU ? advice_for(api->cv_cpu_reason())
                                        : NULL;
    if (is_usable)
        print_device("device", chosen);
    else
        printf("%-14s none (%s)\n", "device", api->cv_last_error());
    if (is_usable && chosen == CV_DEVICE_CPU)
        print_row("why the CPU", api->cv_cpu_reason());
    for (cv_device device = CV_DEVICE_CPU; device < api->cv_gpu_count(); device++) {
        if (device != chosen)
            print_device("other device", device);
    }
    return is_usable;
}

static void print_dependencies(const cudavec_api *api) {
    for (int64_t i = 0; api->cv_dependency_name(i); i++) {
        const char *name = api->cv_dependency_name(i), *path = NULL;
        if (api->cv_dependency_path(&path, name) == CV_OK)
            print_row(name, path);
        else
            printf("%-14s missing (%s)\n", name, api->cv_last_error());
    }
}

int command_info(int count, char **words) {
    (void)count, (void)words;
    const cudavec_api *api = session_api();
    char path[PATH_BYTES];
    print_row("version", api->cv_version());
    print_row("library", library_path(path, (library_function)api->cv_version) ? path : "unknown");
    const char *advice = NULL;
    bool is_usable = print_devices(api, &advice);
    const char *cache = api->cv_cache_directory();
    print_row("kernel cache", cache[0] ? cache : "none (set CUDAVEC_CACHE_DIR)");
    const char *pack = NULL;
    if (api->cv_pack_path(&pack) == CV_OK)
        print_row("kernel pack", pack);
    else
        printf("%-14s none (%s)\n", "kernel pack", api->cv_last_error());
    print_dependencies(api);
    const char *compiler = NULL;
    if (!advice && !pack && api->cv_dependency_path(&compiler, "nvrtc") != CV_OK)
        advice = "install NVRTC of the same CUDA version as cudart, or put a kernel pack beside "
                 "the library";
    if (advice)
        print_row("next step", advice);
    return is_usable ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_exports(int count, char **words) {
    const loader *opened = session_loader();
    size_t shown = 0;
    for (size_t i = 0; declarations_function_at(opened->declared, i); i++) {
        const cfunction *function = declarations_function_at(opened->declared, i);
        if (count > 0 && !strstr(function->name, words[0]))
            continue;
        prototype_text text;
        printf("%s;%s\n", loader_spell(&text, function),
               library_symbol(opened->library, function->name) ? "" : " /* not exported */");
        shown++;
    }
    if (count > 0 && shown == 0)
        command_fail(EXIT_FAILURE, "no function has '%s' in its name", words[0]);
    return EXIT_SUCCESS;
}
