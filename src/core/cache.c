/* An entry is a file named by its key's hash: a header, the whole key, and the value. */
#include "core/cache.h"

#include "platform/platform.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".kernel"
enum { DEFAULT_LIMIT = 256 << 20, LARGEST_ENTRY = 256 << 20, HASH_DIGITS = 16 };
enum { NAME_BYTES = HASH_DIGITS + sizeof SUFFIX, ENTRY_PATH_BYTES = PATH_BYTES + NAME_BYTES };

typedef struct entry_header {
    uint64_t key_bytes, value_bytes, checksum;
} entry_header;

const char *cache_folder(void) {
    static char folder[PATH_BYTES];
    static bool chosen;
    if (chosen)
        return folder;
    chosen = true;
    char parent[PATH_BYTES];
    if (!environment_read(folder, "CUDAVEC_CACHE_DIR") &&
        (!user_cache_folder(parent) ||
         snprintf(folder, sizeof folder, "%s/cudavec", parent) >= PATH_BYTES))
        folder[0] = '\0';
    return folder;
}

static bool entry_path(char path[ENTRY_PATH_BYTES], const text *key) {
    snprintf(path, ENTRY_PATH_BYTES, "%s/%016llx" SUFFIX, cache_folder(),
             (unsigned long long)hash_bytes(HASH_START, key->bytes, key->length));
    return cache_folder()[0] != '\0';
}

static entry_header header_for(const text *key, const char *value, size_t length) {
    return (entry_header){key->length, length, hash_bytes(HASH_START, value, length)};
}

static bool entry_read(text *value, FILE *file, const text *key) {
    const size_t start = sizeof(entry_header) + key->length;
    const int64_t size = file_size(file);
    char *bytes = size > (int64_t)start && size <= LARGEST_ENTRY ? malloc((size_t)size) : NULL;
    bool sound = bytes && fread(bytes, 1, (size_t)size, file) == (size_t)size;
    if (sound) {
        const entry_header header = header_for(key, bytes + start, (size_t)size - start);
        sound = memcmp(bytes, &header, sizeof header) == 0 &&
                memcmp(bytes + sizeof header, key->bytes, key->length) == 0;
    }
    if (sound)
        text_append(value, bytes + start, (size_t)size - start);
    free(bytes);
    return sound;
}

bool cache_read(text *value, const text *key) {
    char path[ENTRY_PATH_BYTES];
    FILE *file = entry_path(path, key) ? file_open(path, "rb") : NULL;
    if (!file)
        return false;
    const bool found = entry_read(value, file, key);
    fclose(file);
    if (found)
        file_touch(path);
    return found;
}

/* ---- The bound on its size ---- */

typedef struct listed {
    int64_t bytes, modified;
    char name[NAME_BYTES];
} listed;

typedef struct listing {
    listed *entries;
    size_t count, capacity;
    int64_t bytes;
} listing;

/* Only names of our own form count, since the user may have other files in the folder. */
static void listing_add(void *context, const char *name, int64_t bytes, int64_t modified) {
    listing *all = context;
    if (strspn(name, "0123456789abcdef") != HASH_DIGITS || strcmp(name + HASH_DIGITS, SUFFIX) != 0)
        return;
    if (all->count == all->capacity) {
        listed *larger = realloc(all->entries, (2 * all->capacity + 64) * sizeof *larger);
        if (!larger)
            return;
        all->entries = larger;
        all->capacity = 2 * all->capacity + 64;
    }
    listed *entry = &all->entries[all->count++];
    *entry = (listed){bytes, modified, ""};
    memcpy(entry->name, name, NAME_BYTES);
    all->bytes += bytes;
}

static int older_first(const void *a, const void *b) {
    const int64_t first = ((const listed *)a)->modified, second = ((const listed *)b)->modified;
    return (first > second) - (first < second);
}

static int64_t cache_limit(void) {
    char value[PATH_BYTES], *end = NULL;
    if (!environment_read(value, "CUDAVEC_CACHE_LIMIT"))
        return DEFAULT_LIMIT;
    const int64_t limit = strtoll(value, &end, 10);
    return *end || limit < 0 ? DEFAULT_LIMIT : limit;
}

/* Listing a full cache takes about as long as a compile, so a process does it at its first write,
 * and again whenever its own writes may have reached the limit. */
static void cache_bound(int64_t written) {
    static _Atomic int64_t room = -1;
    if (atomic_fetch_sub(&room, written) >= written)
        return;
    listing all = {0};
    folder_visit(cache_folder(), listing_add, &all);
    const int64_t limit = cache_limit(), goal = all.bytes > limit ? limit - limit / 8 : limit;
    if (all.count > 0)
        qsort(all.entries, all.count, sizeof *all.entries, older_first);
    for (size_t i = 0; i < all.count && all.bytes > goal; i++) {
        char path[ENTRY_PATH_BYTES];
        snprintf(path, sizeof path, "%s/%s", cache_folder(), all.entries[i].name);
        file_remove(path);
        all.bytes -= all.entries[i].bytes;
    }
    free(all.entries);
    room = limit - all.bytes;
}

void cache_write(const text *key, const text *value) {
    char path[ENTRY_PATH_BYTES];
    file_draft draft;
    if (!entry_path(path, key))
        return;
    folder_make(cache_folder());
    if (!file_draft_open(&draft, path))
        return;
    const entry_header header = header_for(key, value->bytes, value->length);
    fwrite(&header, sizeof header, 1, draft.file);
    fwrite(key->bytes, 1, key->length, draft.file);
    fwrite(value->bytes, 1, value->length, draft.file);
    if (file_draft_close(&draft, true, false))
        cache_bound((int64_t)(sizeof header + key->length + value->length));
}
