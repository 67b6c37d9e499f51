/* Operations of i32 on unsigned bytes, four times as many to a vector. */
#include "cpu/loops/common.h"

#define BYTE(values) ((const uint8_t *)(values))[i]
#define BYTES_1 BYTE(a)
#define BYTES_2 BYTE(a), BYTE(b)
#define BYTES_3 BYTE(a), BYTE(b), BYTE(c)

#define BYTE_LOOP(name, arity)                                        \
    LOOP(bytes_##name) {                                              \
        (void)b, (void)c;                                             \
        FOR_EACH (i, count)                                           \
            ((uint8_t *)out)[i] = (uint8_t)name##_i32(BYTES_##arity); \
    }
EACH_MODULAR(BYTE_LOOP)
EACH_CHOICE(BYTE_LOOP)

#define BYTE_ENTRY(name, arity) [OP_##name] = bytes_##name,
