#include "io/safetensors/format.h"

#include <stdlib.h>
#include <string.h>

static int name_compare(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *names_sort(void *records, int64_t count, size_t record_bytes) {
    if (count > 1)
        qsort(records, (size_t)count, record_bytes, name_compare);
    for (int64_t i = 1; i < count; i++) {
        const void *record = (const char *)records + (size_t)i * record_bytes;
        if (name_compare((const char *)record - record_bytes, record) == 0)
            return *(const char *const *)record;
    }
    return NULL;
}

const void *names_find(const void *records, int64_t count, size_t record_bytes, const char *name) {
    return count > 0
               ? bsearch((const void *)&name, records, (size_t)count, record_bytes, name_compare)
               : NULL;
}
