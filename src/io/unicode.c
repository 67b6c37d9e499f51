#include "io/unicode.h"

bool utf8_is_valid(const char *bytes, size_t length) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    for (size_t i = 0; i < length;) {
        uint32_t code = (unsigned char)bytes[i++];
        if (code < 0x80)
            continue;
        const size_t more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
        if (code < 0xc0 || code > 0xf4 || length - i < more)
            return false;
        code &= 0x3fu >> more;
        for (const size_t end = i + more; i < end; i++) {
            if ((bytes[i] & 0xc0) != 0x80)
                return false;
            code = code << 6 | (bytes[i] & 0x3f);
        }
        if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            return false;
    }
    return true;
}

char *utf8_put(char *out, uint32_t code) {
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(more ? 0xff80u >> more | code >> 6 * more : code);
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}
