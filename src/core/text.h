/* Growing text. A failure is the call's, so a run of appends needs one check, of call_failed(). */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include "core/call.h"

/* Starts as {0}. `bytes` ends with a 0 once anything is appended, and the owner frees it. */
typedef struct text {
    char *bytes;
    size_t length, capacity;
} text;

void text_append(text *out, const char *bytes, size_t length);
void text_print(text *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* FNV-1a, continued from `hash`. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);

#endif
