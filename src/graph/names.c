/* Axis names are interned for the life of the process, so that a handle holds small numbers. */
#include "graph/array.h"

#include <string.h>

enum { NAME_BYTES = 64, MAX_NAMES = 4096 };

static char names[MAX_NAMES + 1][NAME_BYTES];
static int name_count;

bool name_intern(axis_name *name, const char *text) {
    *name = 0;
    if (!text || !*text)
        return true;
    for (int i = 1; i <= name_count; i++)
        if (strcmp(names[i], text) == 0) {
            *name = (axis_name)i;
            return true;
        }
    const char *end = memchr(text, '\0', NAME_BYTES);
    if (!end)
        return fail(CV_INVALID_ARGUMENT, "the axis name \"%.20s...\" is longer than %d bytes", text,
                    NAME_BYTES - 1);
    if (name_count == MAX_NAMES)
        return fail(CV_INVALID_ARGUMENT, "a process may use at most %d different axis names",
                    MAX_NAMES);
    memcpy(names[++name_count], text, (size_t)(end - text) + 1);
    *name = (axis_name)name_count;
    return true;
}

const char *name_text(axis_name name) { return name ? names[name] : NULL; }
