/* The pack beside the library, which is read once, at the first need of a kernel. */
#include "cuda/pack.h"

#include "cuda/backend.h"

#include <string.h>

static struct {
    bool settled;
    text entries;
    char path[PATH_BYTES + sizeof "/cudavec.pack"];
    char refusal[2 * PATH_BYTES]; /* "" while it is in use */
} pack;

/* Fails only for want of memory. */
static bool pack_open(void) {
    char folder[PATH_BYTES];
    if (pack.settled)
        return true;
    if (library_folder(folder, (library_function)pack_open)) {
        snprintf(pack.path, sizeof pack.path, "%s/cudavec.pack", folder);
        entries_read(&pack.entries, pack.path);
    } else {
        fail(CV_FILE_ERROR, "the library's folder is unknown");
    }
    if (call_failed()) {
        if (call_status() == CV_OUT_OF_MEMORY)
            return false;
        snprintf(pack.refusal, sizeof pack.refusal, "%s", call_failure());
        log_line("no kernel pack: %s", pack.refusal);
        call_recover();
    }
    pack.settled = true;
    return true;
}

bool cuda_uses_packs(void) { return collection_forms() || !pack_open() || !pack.refusal[0]; }

bool pack_locate(const char **path) {
    if (!pack_open() || pack.refusal[0])
        return fail(CV_FILE_ERROR, "%s", pack.refusal);
    *path = pack.path;
    return true;
}

/* Machine code also runs on the later GPUs of its major version, and PTX on all later ones. The
 * result is 0 for an image that does not run, and is larger for a better one. */
static int fitness(architecture target, int capability) {
    if (target.capability > capability || target.capability == 0)
        return 0;
    return target.ptx ? 1 : target.capability / 10 == capability / 10 ? target.capability : 0;
}

static pack_entry pack_find(const kernel_source *source, int capability, bool only_ptx) {
    pack_entry best = {0}, entry;
    for (size_t at = 0; entries_next(&entry, &pack.entries, &at);)
        if ((entry.target.ptx || !only_ptx) &&
            fitness(entry.target, capability) > fitness(best.target, capability) &&
            sources_equal(&entry.source, source))
            best = entry;
    return best;
}

static bool image_copy(text *image, const pack_entry *entry) {
    text_append(image, entry->image, entry->image_bytes);
    return !call_failed();
}

bool pack_stands_alone(void) {
    return pack.settled && !pack.refusal[0] && !dependency_present(DEPENDENCY_NVRTC);
}

bool fail_without_image(const char *name, int capability) {
    return fail(CV_MISSING_LIBRARY,
                "%s must be compiled for sm_%d, but %s was not found beside cudavec, in the "
                "system's folders or in the CUDA toolkit, and no pack has it: %s%s",
                name, capability, dependency_file(DEPENDENCY_NVRTC),
                pack.refusal[0] ? pack.refusal : "it is not in ", pack.refusal[0] ? "" : pack.path);
}

bool image_needs_compile(const kernel_source *source, const device *gpu) {
    if (!pack_open())
        return false;
    const pack_entry found = pack_find(source, (int)gpu->capability, false);
    return (!found.image || found.target.ptx) && dependency_present(DEPENDENCY_NVRTC) &&
           !build_is_cached(&(build){*source, gpu}) && !call_failed();
}

bool image_obtain(text *image, bool *packed, const kernel_source *source, const device *gpu) {
    const int capability = (int)gpu->capability;
    if (!pack_open())
        return false;
    pack_entry found = pack_find(source, capability, !*packed);
    *packed = found.image && !found.target.ptx;
    /* The driver has to compile PTX, and only a driver as new as the pack can. */
    if (found.image && (!found.target.ptx || !dependency_present(DEPENDENCY_NVRTC)))
        return image_copy(image, &found);
    /* With a pack, NVRTC is looked for only once. */
    if (pack.refusal[0] ? dependency_path(DEPENDENCY_NVRTC) != NULL
                        : dependency_present(DEPENDENCY_NVRTC)) {
        built result = {0};
        const bool done = build_finish(&result, &(build){*source, gpu});
        *image = result.image;
        return done;
    }
    call_recover();
    return fail_without_image(source->name, capability);
}
