/* Elements as keys. Arithmetic in the element's own width lets the loops vectorise. */
#include "cpu/loops/common.h"

#define KEY_LOOP(size, Bits)                                                                  \
    static void keys_##size(uint64_t *keys, const void *data, key_rule rule, int64_t count) { \
        FOR_EACH (i, count) {                                                                 \
            const Bits bits = ((const Bits *)data)[i], ones = (Bits)UINT64_MAX;               \
            const Bits sign = ones ^ ones >> 1, number = bits & sign ? -bits : bits | sign;   \
            const Bits floating = (Bits)(bits & ~sign) > (Bits)rule.infinity ? ones : number; \
            keys[i] = (Bits)((rule.infinity ? floating : bits) ^ (Bits)rule.flip);            \
        }                                                                                     \
    }
KEY_LOOP(1, uint8_t)
KEY_LOOP(2, uint16_t)
KEY_LOOP(4, uint32_t)
KEY_LOOP(8, uint64_t)
