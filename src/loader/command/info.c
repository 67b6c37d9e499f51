/* `cudavec info` and `cudavec exports`. */
#include "command.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

static void print_row(const char *label, const char *text) { printf("%-14s %s\n", label, text); }

static int64_t property_of(cv_device device, cv_property property) {
    int64_t value = 0;
    session_check(session_api()->cv_device_property(&value, device, property));
    return value;
}

static void print_device(const char *label, cv_device device) {
    const char *name = "";
    session_check(session_api()->cv_device_name(&name, device));
    int processors = (int)property_of(device, CV_PROPERTY_PROCESSORS);
    double gibibytes = (double)property_of(device, CV_PROPERTY_TOTAL_MEMORY) / (1 << 30);
    if (device == CV_DEVICE_CPU)
        printf("%-14s cpu (%s, %d threads, %.1f GiB)\n", label, name, processors, gibibytes);
    else
        printf("%-14s cuda:%d (%s, sm_%d, %d multiprocessors, %.1f GiB)\n", label, (int)device,
               name, (int)property_of(device, CV_PROPERTY_COMPUTE_CAPABILITY), processors,
               gibibytes);
}

/* False if the device that CUDAVEC_DEVICE forces cannot be used. */
static bool print_devices(const cudavec_api *api) {
    cv_device chosen = CV_DEVICE_DEFAULT;
    bool is_usable = api->cv_default_device(&chosen) == CV_OK;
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
    bool is_usable = print_devices(api);
    const char *cache = api->cv_cache_directory();
    print_row("kernel cache", cache[0] ? cache : "none (set CUDAVEC_CACHE_DIR)");
    const char *pack = NULL;
    if (api->cv_pack_path(&pack) == CV_OK)
        print_row("kernel pack", pack);
    else
        printf("%-14s none (%s)\n", "kernel pack", api->cv_last_error());
    print_dependencies(api);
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
