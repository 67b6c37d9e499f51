/* Elements as keys, for sorting, selecting and searching. */
#ifndef CPU_KEYS_H
#define CPU_KEYS_H

#include "cpu/loops.h"

#include <string.h>

enum { KEY_BLOCK = 1024, DIGIT_VALUES = 256 };

typedef struct key_reader {
    key_rule rule;
    int64_t size;
    key_loop *read;
} key_reader;

static inline key_reader key_reader_of(const key_rows *rows) {
    const int64_t size = dtype_size(rows->dtype);
    return (key_reader){key_rule_of(rows), size, cpu_moves(size)->keys};
}

/* The keys of `count` elements from number `first` on. */
static inline void keys_read(uint64_t *keys, const key_reader *reader, const void *data,
                             int64_t first, int64_t count) {
    reader->read(keys, (const char *)data + first * reader->size, reader->rule, count);
}

/* to[to_index] = from[from_index]. Each constant size compiles to one move. */
static inline void element_move(void *to, int64_t to_index, const void *from, int64_t from_index,
                                int64_t size) {
    char *target = (char *)to + to_index * size;
    const char *source = (const char *)from + from_index * size;
    switch (size) {
    case 1: memcpy(target, source, 1); break;
    case 2: memcpy(target, source, 2); break;
    case 4: memcpy(target, source, 4); break;
    default: memcpy(target, source, 8);
    }
}

#endif
