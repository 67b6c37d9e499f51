#include "core/table.h"

#include <stdlib.h>
#include <string.h>

/* The value follows it, and the key follows the value. */
typedef struct table_entry {
    struct table_entry *next;
    uint64_t hash;
    size_t value_bytes, key_bytes;
} table_entry;

static uint64_t mixed(uint64_t hash, const char *word) {
    uint64_t bits = 0;
    memcpy(&bits, word, sizeof bits);
    return (hash ^ hash >> 32 ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Two words at a time, since every launch pays for it. A piece's last few bytes are left out. */
static uint64_t key_hash(size_t *length, const key_piece *key, int pieces) {
    uint64_t even = 0, odd = 1;
    *length = 0;
    for (const key_piece *piece = key; piece < key + pieces; piece++) {
        const char *bytes = piece->bytes;
        size_t at = 0;
        for (; at + 16 <= piece->length; at += 16) {
            even = mixed(even, bytes + at);
            odd = mixed(odd, bytes + at + 8);
        }
        if (at + 8 <= piece->length)
            even = mixed(even, bytes + at);
        *length += piece->length;
    }
    return mixed(even + *length, (const char *)&odd);
}

static bool key_equals(const char *kept, const key_piece *key, int pieces) {
    for (const key_piece *piece = key; piece < key + pieces; kept += piece++->length)
        if (piece->length && memcmp(kept, piece->bytes, piece->length) != 0)
            return false;
    return true;
}

static bool entry_has(const table_entry *entry, const key_piece *key, int pieces, size_t length) {
    return entry->key_bytes == length &&
           key_equals((const char *)(entry + 1) + entry->value_bytes, key, pieces);
}

void *table_find(table *self, const key_piece *key, int pieces) {
    size_t length = 0;
    for (int i = 0; i < pieces; i++)
        length += key[i].length;
    if (self->latest && entry_has(self->latest, key, pieces, length))
        return self->latest + 1;
    const uint64_t hash = key_hash(&length, key, pieces);
    for (table_entry *entry = self->buckets[hash >> (64 - TABLE_BITS)]; entry; entry = entry->next)
        if (entry->hash == hash && entry_has(entry, key, pieces, length))
            return (self->latest = entry) + 1;
    return NULL;
}

void *table_add(table *self, const key_piece *key, int pieces, size_t value_bytes) {
    size_t length = 0;
    const uint64_t hash = key_hash(&length, key, pieces);
    table_entry *entry = host_allocate(sizeof *entry + value_bytes + length);
    if (!entry)
        return NULL;
    table_entry **bucket = &self->buckets[hash >> (64 - TABLE_BITS)];
    *entry = (table_entry){*bucket, hash, value_bytes, length};
    self->latest = *bucket = entry;
    self->count++;
    char *kept = (char *)(entry + 1) + value_bytes;
    for (const key_piece *piece = key; piece < key + pieces; kept += piece++->length)
        if (piece->length)
            memcpy(kept, piece->bytes, piece->length);
    return entry + 1;
}

void table_clear(table *self, void (*discard)(void *value)) {
    self->latest = NULL;
    for (size_t i = 0; self->count > 0; i++) {
        for (table_entry *entry; (entry = self->buckets[i]) != NULL; self->count--) {
            self->buckets[i] = entry->next;
            if (discard)
                discard(entry + 1);
            free(entry);
        }
    }
}
