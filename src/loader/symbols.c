#include "symbols.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 32 << 10, FIRST_BUCKETS = 1024 };

typedef struct block {
    struct block *previous;
    size_t used, capacity;
    _Alignas(8) char bytes[];
} block;

struct declarations {
    block *newest;
    symbol **buckets;
    size_t bucket_count; /* a power of 2, and at least symbol_count */
    size_t symbol_count;
    cfunction **functions; /* with room for bucket_count */
    size_t function_count;
};

static const struct {
    const char *name;
    keyword word;
} keywords[] = {
    {"void", KEYWORD_VOID},
    {"bool", KEYWORD_BOOL},
    {"_Bool", KEYWORD_BOOL},
    {"char", KEYWORD_CHAR},
    {"short", KEYWORD_SHORT},
    {"int", KEYWORD_INT},
    {"long", KEYWORD_LONG},
    {"float", KEYWORD_FLOAT},
    {"double", KEYWORD_DOUBLE},
    {"signed", KEYWORD_SIGNED},
    {"unsigned", KEYWORD_UNSIGNED},
    {"const", KEYWORD_CONST},
    {"volatile", KEYWORD_IGNORED},
    {"restrict", KEYWORD_IGNORED},
    {"__restrict", KEYWORD_IGNORED},
    {"extern", KEYWORD_IGNORED},
    {"struct", KEYWORD_STRUCT},
    {"enum", KEYWORD_ENUM},
    {"typedef", KEYWORD_TYPEDEF},
    {"union", KEYWORD_UNSUPPORTED},
    {"static", KEYWORD_UNSUPPORTED},
    {"inline", KEYWORD_UNSUPPORTED},
    {"sizeof", KEYWORD_UNSUPPORTED},
    {"_Complex", KEYWORD_UNSUPPORTED},
    {"_Atomic", KEYWORD_UNSUPPORTED},
    {"_Alignas", KEYWORD_UNSUPPORTED},
    {"__attribute__", KEYWORD_UNSUPPORTED},
    {"__declspec", KEYWORD_UNSUPPORTED},
};

#define STANDARD(type, its_kind) \
    { .kind = (its_kind), .name = #type, .scalar_size = sizeof(type) }
static const ctype standard_typedefs[] = {
    STANDARD(int8_t, CTYPE_SIGNED),    STANDARD(uint8_t, CTYPE_UNSIGNED),
    STANDARD(int16_t, CTYPE_SIGNED),   STANDARD(uint16_t, CTYPE_UNSIGNED),
    STANDARD(int32_t, CTYPE_SIGNED),   STANDARD(uint32_t, CTYPE_UNSIGNED),
    STANDARD(int64_t, CTYPE_SIGNED),   STANDARD(uint64_t, CTYPE_UNSIGNED),
    STANDARD(intptr_t, CTYPE_SIGNED),  STANDARD(uintptr_t, CTYPE_UNSIGNED),
    STANDARD(ptrdiff_t, CTYPE_SIGNED), STANDARD(size_t, CTYPE_UNSIGNED),
};

void *declarations_allocate(declarations *set, size_t bytes) {
    bytes = (bytes + 7) & ~(size_t)7;
    block *newest = set->newest;
    if (!newest || newest->capacity - newest->used < bytes) {
        size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        newest = calloc(1, sizeof(block) + capacity);
        if (!newest)
            return NULL;
        newest->previous = set->newest;
        newest->capacity = capacity;
        set->newest = newest;
    }
    newest->used += bytes;
    return newest->bytes + newest->used - bytes;
}

void declarations_free(declarations *set) {
    if (!set)
        return;
    while (set->newest) {
        block *previous = set->newest->previous;
        free(set->newest);
        set->newest = previous;
    }
    free(set);
}

/* FNV-1a */
static symbol **bucket_of(const declarations *set, const char *name, size_t length) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619U;
    return &set->buckets[hash & (set->bucket_count - 1)];
}

static void bucket_insert(declarations *set, symbol *entry) {
    symbol **bucket = bucket_of(set, entry->name, entry->length);
    entry->next = *bucket;
    *bucket = entry;
}

static bool symbols_grow(declarations *set) {
    declarations old = *set;
    size_t count = old.bucket_count ? 2 * old.bucket_count : FIRST_BUCKETS;
    symbol **buckets = (symbol **)declarations_allocate(set, count * sizeof(void *));
    cfunction **functions = (cfunction **)declarations_allocate(set, count * sizeof(void *));
    if (!buckets || !functions)
        return false;
    set->buckets = buckets;
    set->functions = functions;
    set->bucket_count = count;
    for (size_t i = 0; i < old.function_count; i++)
        functions[i] = old.functions[i];
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (symbol *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            bucket_insert(set, entry);
        }
    }
    return true;
}

symbol *symbols_find(const declarations *set, const char *name, size_t length, bool is_tag) {
    for (symbol *entry = *bucket_of(set, name, length); entry; entry = entry->next) {
        if (entry->length == length && (entry->kind == SYMBOL_TAG) == is_tag &&
            memcmp(entry->name, name, length) == 0)
            return entry;
    }
    return NULL;
}

symbol *symbols_add(declarations *set, const char *name, symbol_kind kind) {
    if (set->symbol_count == set->bucket_count && !symbols_grow(set))
        return NULL;
    symbol *entry = declarations_allocate(set, sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (symbol){.name = name, .length = strlen(name), .kind = kind};
    bucket_insert(set, entry);
    set->symbol_count++;
    return entry;
}

bool symbols_add_function(declarations *set, cfunction *function) {
    symbol *entry = symbols_add(set, function->name, SYMBOL_FUNCTION);
    if (!entry)
        return false;
    entry->as.function = function;
    set->functions[set->function_count++] = function;
    return true;
}

static bool symbols_add_standard(declarations *set) {
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        symbol *entry = symbols_add(set, keywords[i].name, SYMBOL_KEYWORD);
        if (!entry)
            return false;
        entry->as.word = keywords[i].word;
    }
    for (size_t i = 0; i < sizeof standard_typedefs / sizeof *standard_typedefs; i++) {
        symbol *entry = symbols_add(set, standard_typedefs[i].name, SYMBOL_TYPEDEF);
        if (!entry)
            return false;
        entry->as.type = &standard_typedefs[i];
    }
    return true;
}

declarations *symbols_create(void) {
    declarations *set = calloc(1, sizeof *set);
    if (set && symbols_add_standard(set))
        return set;
    declarations_free(set);
    return NULL;
}

static const symbol *find_of_kind(const declarations *set, const char *name, symbol_kind kind) {
    const symbol *entry = symbols_find(set, name, strlen(name), false);
    return entry && entry->kind == kind ? entry : NULL;
}

cfunction *declarations_function(const declarations *set, const char *name) {
    const symbol *entry = find_of_kind(set, name, SYMBOL_FUNCTION);
    return entry ? entry->as.function : NULL;
}

const cconstant *declarations_constant(const declarations *set, const char *name) {
    const symbol *entry = find_of_kind(set, name, SYMBOL_CONSTANT);
    return entry ? entry->as.constant : NULL;
}

const ctype *declarations_typedef(const declarations *set, const char *name) {
    const symbol *entry = find_of_kind(set, name, SYMBOL_TYPEDEF);
    return entry ? entry->as.type : NULL;
}

cfunction *declarations_function_at(const declarations *set, size_t index) {
    return index < set->function_count ? set->functions[index] : NULL;
}
