/* UTF-8, for names in files. */
#ifndef IO_UNICODE_H
#define IO_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool utf8_is_valid(const char *bytes, size_t length);
/* Writes one to four bytes, and gives their end. */
char *utf8_put(char *out, uint32_t code);

static inline bool utf16_is_pair(uint32_t first, uint32_t second) {
    return first >> 10 == 0x36 && second >> 10 == 0x37;
}
static inline uint32_t utf16_join(uint32_t first, uint32_t second) {
    return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
}

#endif
