/* Axis names are interned, so that a handle holds small numbers. A handle that outlives its call
 * counts its names; the temporaries of a call have theirs from such handles. */
#include "graph/array.h"

#include <string.h>

/* No entry is reused before there are KEPT_NAMES. */
enum { NAME_BYTES = 64, KEPT_NAMES = 4096, MAX_NAMES = UINT16_MAX, BUCKETS = 4096 };

static struct {
    char text[NAME_BYTES];
    int64_t holds;
    axis_name next; /* in its bucket */
} entries[MAX_NAMES + 1];
static axis_name buckets[BUCKETS];
static int entry_count, held_count, last_reused;

static axis_name *bucket_of(const char *text) {
    uint32_t hash = 0;
    for (; *text; text++)
        hash = 31 * hash + (unsigned char)*text;
    return &buckets[hash % BUCKETS];
}

static void name_hold(axis_name name) { held_count += entries[name].holds++ == 0; }

/* An entry that is in no bucket. The table grows while over half is held, so the search for one to
 * reuse is short. */
static axis_name entry_take(void) {
    if (entry_count < MAX_NAMES && (entry_count < KEPT_NAMES || 2 * held_count > entry_count))
        return (axis_name)++entry_count;
    do
        last_reused = last_reused % entry_count + 1;
    while (entries[last_reused].holds > 0);
    axis_name *link = bucket_of(entries[last_reused].text);
    while (*link != last_reused)
        link = &entries[*link].next;
    *link = entries[last_reused].next;
    return (axis_name)last_reused;
}

static axis_name name_intern(const char *text) {
    const char *end = memchr(text, '\0', NAME_BYTES);
    if (!end)
        return fail(CV_INVALID_ARGUMENT, "the axis name \"%.20s...\" is longer than %d bytes", text,
                    NAME_BYTES - 1);
    axis_name *bucket = bucket_of(text);
    for (axis_name name = *bucket; name; name = entries[name].next)
        if (strcmp(entries[name].text, text) == 0)
            return name;
    if (held_count == MAX_NAMES)
        return fail(CV_OUT_OF_MEMORY,
                    "live arrays have %d different axis names, which is the limit", MAX_NAMES);
    const axis_name name = entry_take();
    memmove(entries[name].text, text, (size_t)(end - text) + 1);
    entries[name].next = *bucket;
    *bucket = name;
    return name;
}

bool name_set(cv_array *view, int axis, const char *text) {
    if (!text || !*text)
        return true;
    const axis_name name = name_intern(text);
    if (!name)
        return false;
    name_hold(name);
    view->names[axis] = name;
    view->holds_names = true;
    return true;
}

void names_hold(cv_array *x) {
    for (int d = 0; d < x->ndim; d++)
        if (x->names[d]) {
            name_hold(x->names[d]);
            x->holds_names = true;
        }
}

void names_clear(cv_array *x) {
    for (int d = 0; x->holds_names && d < x->ndim; d++)
        if (x->names[d])
            held_count -= --entries[x->names[d]].holds == 0;
    x->holds_names = false;
    memset(x->names, 0, sizeof x->names);
}

const char *name_text(axis_name name) { return name ? entries[name].text : NULL; }
