#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool text_reserve(text *out, size_t more) {
    if (out->length + more < out->capacity)
        return true;
    const size_t capacity = 2 * (out->length + more) + 256;
    char *bytes = realloc(out->bytes, capacity);
    if (!bytes)
        return fail(CV_OUT_OF_MEMORY, "out of host memory for %zu bytes", capacity);
    out->bytes = bytes;
    out->capacity = capacity;
    return true;
}

void text_append(text *out, const char *bytes, size_t length) {
    if (!text_reserve(out, length))
        return;
    memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
    out->bytes[out->length] = '\0';
}

void text_print(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!text_reserve(out, length))
        return;
    va_start(arguments, format);
    vsnprintf(out->bytes + out->length, length + 1, format, arguments);
    va_end(arguments);
    out->length += length;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}
