#include "graph/records.h"

#include "graph/node.h"

#include <stdlib.h>

/* AddressSanitizer sees a use after free only if the record is freed. */
#ifdef __SANITIZE_ADDRESS__
enum { MAX_SPARES = 0 };
#else
enum { MAX_SPARES = 2048 };
#endif

typedef struct spare {
    struct spare *next;
} spare;

static struct {
    size_t bytes;
    spare *first;
    int count;
} pools[] = {
    [RECORD_HANDLE] = {.bytes = sizeof(cv_array)},
    [RECORD_STORAGE] = {.bytes = sizeof(storage)},
    [RECORD_NODE] = {.bytes = sizeof(graph_node)},
};

void *record_allocate(record_kind kind) {
    spare *taken = pools[kind].first;
    if (!taken)
        return host_allocate(pools[kind].bytes);
    pools[kind].first = taken->next;
    pools[kind].count--;
    return taken;
}

void record_release(record_kind kind, void *record) {
    if (pools[kind].count == MAX_SPARES) {
        free(record);
        return;
    }
    spare *kept = record;
    kept->next = pools[kind].first;
    pools[kind].first = kept;
    pools[kind].count++;
}

void records_trim(void) {
    for (size_t kind = 0; kind < COUNT_OF(pools); kind++)
        while (pools[kind].first)
            free(record_allocate((record_kind)kind));
}
