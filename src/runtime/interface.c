/* The interface as text, joined at first use from the phrases that cmake/interface.cmake made. */
#include "core/call.h"

#include <string.h>

#include "interface.inc"

_Static_assert(PHRASE_COUNT <= UINT16_MAX, "a phrase's number fits its table");

/* Where each phrase starts, and then where the last ends. A 0 follows each. */
static const uint32_t *phrase_starts(void) {
    static uint32_t starts[PHRASE_COUNT + 1];
    for (int i = starts[PHRASE_COUNT] ? PHRASE_COUNT : 0; i < PHRASE_COUNT; i++)
        starts[i + 1] = starts[i] + (uint32_t)strlen((const char *)phrases + starts[i]) + 1;
    return starts;
}

static const char *text_joined(const char *name, char *text, const uint16_t *order, size_t count) {
    call_begin(name);
    if (!text[0]) {
        const uint32_t *starts = phrase_starts();
        for (size_t i = 0, used = 0; i < count; i++) {
            const size_t length = starts[order[i] + 1] - starts[order[i]] - 1;
            memcpy(text + used, phrases + starts[order[i]], length);
            used += length;
        }
    }
    call_leave();
    return text;
}

const char *cv_declarations(void) {
    return text_joined(__func__, declarations_text, declarations_order,
                       COUNT_OF(declarations_order));
}

const char *cv_describe(void) {
    return text_joined(__func__, description_text, description_order, COUNT_OF(description_order));
}
