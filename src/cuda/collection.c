/* The kernels that are collected for a new pack. */
#include "cuda/pack.h"

#include <stdlib.h>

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

const text *collection_entries(void) { return &collection.entries; }
