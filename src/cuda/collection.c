/* The kernels that are collected for a new pack, and their compiling. */
#include "cuda/pack.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ARCHITECTURES = 32 };

static struct {
    bool started;
    unsigned chosen;         /* forms */
    char record[PATH_BYTES]; /* or "" */
    text entries;
} collection;

unsigned collection_forms(void) {
    if (!collection.started) {
        collection.started = true;
        if (environment_read(collection.record, "CUDAVEC_RECORD"))
            collection.chosen = FORM_TUNED | FORM_GENERAL;
    }
    return collection.chosen;
}

void collection_choose(cv_collection kernels) {
    static const unsigned forms[] = {
        [CV_COLLECT_GENERAL] = FORM_GENERAL, [CV_COLLECT_ALL] = FORM_TUNED | FORM_GENERAL};
    /* This reads CUDAVEC_RECORD, which the choice then overrides. */
    collection_forms();
    collection.chosen = forms[kernels];
}

static bool collection_has(const kernel_source *source) {
    pack_entry entry;
    for (size_t at = 0; entries_next(&entry, &collection.entries, &at);)
        if (sources_equal(&entry.source, source))
            return true;
    return false;
}

bool collection_add(const kernel_source *source) {
    if (collection_has(source))
        return true;
    text entry = {0};
    entries_append(&entry, &(pack_entry){.source = *source});
    if (!call_failed() && (!collection.record[0] || record_append(collection.record, &entry)))
        text_append(&collection.entries, entry.bytes, entry.length);
    free(entry.bytes);
    return !call_failed();
}

bool collection_add_file(const char *path) {
    const size_t before = collection.entries.length;
    text entries = {0};
    pack_entry entry;
    entries_read(&entries, path);
    for (size_t at = 0; !call_failed() && entries_next(&entry, &entries, &at);)
        if (!collection_has(&entry.source))
            entries_append(&collection.entries, &(pack_entry){.source = entry.source});
    if (call_failed())
        collection.entries.length = before;
    free(entries.bytes);
    return !call_failed();
}

/* ---- Compiling it ---- */

typedef struct targets {
    int count, oldest;
    int capabilities[MOST_ARCHITECTURES];
} targets;

static bool targets_add(targets *all, int capability) {
    for (int i = 0; i < all->count; i++)
        if (all->capabilities[i] == capability)
            return true;
    if (all->count == MOST_ARCHITECTURES)
        return fail(CV_INVALID_ARGUMENT, "there are over %d architectures", MOST_ARCHITECTURES);
    all->capabilities[all->count++] = capability;
    all->oldest = (int)min64(all->oldest, capability);
    return true;
}

static bool targets_parse(targets *all, const char *list) {
    const size_t prefix = strlen("sm_");
    *all = (targets){.oldest = INT32_MAX};
    for (const char *word = list;; word++) {
        const size_t length = strcspn(word, ",");
        if (length < prefix + 2 || length > prefix + 3 || strncmp(word, "sm_", prefix) != 0 ||
            prefix + strspn(word + prefix, "0123456789") != length)
            return fail(CV_INVALID_ARGUMENT,
                        "\"%.80s\" is not a list of architectures, such as sm_80,sm_90", list);
        if (!targets_add(all, (int)strtol(word + prefix, NULL, 10)))
            return false;
        word += length;
        if (!*word)
            return true;
    }
}

static void entry_compile(text *entries, const kernel_source *source, int capability,
                          bool with_ptx) {
    text image = {0}, ptx = {0};
    if (cuda_compile(&image, with_ptx ? &ptx : NULL, source, capability)) {
        entries_append(entries,
                       &(pack_entry){*source, {capability, false}, image.bytes, image.length});
        if (with_ptx)
            entries_append(entries,
                           &(pack_entry){*source, {capability, true}, ptx.bytes, ptx.length});
    }
    free(image.bytes);
    free(ptx.bytes);
}

bool pack_write(int64_t *count, const char *path, const char *architectures) {
    targets all;
    file_draft draft;
    if (!targets_parse(&all, architectures))
        return false;
    if (collection.entries.length == 0)
        return fail(CV_INVALID_ARGUMENT, "no kernel has been collected");
    if (!pack_file_open(&draft, path))
        return false;
    /* A copy, since other calls may add to the collection during a compile. */
    text sources = {0}, entries = {0};
    text_append(&sources, collection.entries.bytes, collection.entries.length);
    pack_entry entry;
    int64_t kernels = 0;
    for (size_t at = 0; !call_failed() && entries_next(&entry, &sources, &at); kernels++)
        for (int i = 0; i < all.count && !call_failed(); i++)
            entry_compile(&entries, &entry.source, all.capabilities[i],
                          all.capabilities[i] == all.oldest);
    if (pack_file_close(&draft, &entries))
        *count = kernels;
    free(sources.bytes);
    free(entries.bytes);
    return !call_failed();
}
