/* Compiling the collected kernels into a pack. */
#include "cuda/pack.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ARCHITECTURES = 32 };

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

static build build_of(const pack_entry *entry, const targets *all, int target) {
    const int capability = all->capabilities[target];
    return (build){entry->source, NULL, capability, capability == all->oldest};
}

static void builds_start(const text *listed, const targets *all) {
    pack_entry entry;
    for (size_t at = 0; entries_next(&entry, listed, &at);) {
        for (int i = 0; i < all->count; i++) {
            const build wanted = build_of(&entry, all, i);
            if (!call_failed() && !build_is_cached(&wanted) && !call_failed())
                build_start(&wanted);
        }
    }
}

static void entry_finish(text *entries, build wanted) {
    built result = {0};
    const text *parts[] = {&result.image, &result.ptx};
    const int count = build_finish(&result, &wanted) ? 1 + wanted.with_ptx : 0;
    for (int ptx = 0; ptx < count; ptx++)
        entries_append(entries, &(pack_entry){wanted.source,
                                              {wanted.capability, ptx},
                                              parts[ptx]->bytes,
                                              parts[ptx]->length});
    free(result.image.bytes);
    free(result.ptx.bytes);
}

bool pack_write(int64_t *count, const char *path, const char *architectures) {
    targets all;
    file_draft draft;
    if (!targets_parse(&all, architectures))
        return false;
    if (collection_entries()->length == 0)
        return fail(CV_INVALID_ARGUMENT, "no kernel has been collected");
    if (!pack_file_open(&draft, path))
        return false;
    /* A copy, since other calls may add to the collection during a compile. */
    text listed = {0}, entries = {0};
    text_append(&listed, collection_entries()->bytes, collection_entries()->length);
    builds_start(&listed, &all);
    int64_t kernels = 0;
    pack_entry entry;
    for (size_t at = 0; entries_next(&entry, &listed, &at); kernels++)
        for (int i = 0; i < all.count && !call_failed(); i++)
            entry_finish(&entries, build_of(&entry, &all, i));
    if (call_failed())
        builds_cancel();
    if (pack_file_close(&draft, &entries))
        *count = kernels;
    free(listed.bytes);
    free(entries.bytes);
    return !call_failed();
}
