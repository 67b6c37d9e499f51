/* A hash table whose keys are bytes. Each entry has room for a value of the owner's. */
#ifndef CORE_TABLE_H
#define CORE_TABLE_H

#include "core/call.h"

enum { TABLE_BITS = 11 };

/* Starts as zeros. */
typedef struct table {
    struct table_entry *buckets[1 << TABLE_BITS];
    int count;
    struct table_entry *latest; /* that was found: a loop asks for it again, which needs no hash */
} table;

/* A key comes in pieces, which count as if they lay end to end. */
typedef struct key_piece {
    const void *bytes;
    size_t length;
} key_piece;

/* The value of the latest entry with this key, or NULL. */
void *table_find(table *self, const key_piece *key, int pieces);
/* Gives the new entry's value, which is uninitialised and stays where it is. */
void *table_add(table *self, const key_piece *key, int pieces, size_t value_bytes);
/* Removes every entry, after giving its value to `discard` unless that is NULL. */
void table_clear(table *self, void (*discard)(void *value));

#endif
