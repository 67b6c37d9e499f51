/* Inside a declarations set: its memory and its table of names. */
#ifndef CUDAVEC_LOADER_SYMBOLS_H
#define CUDAVEC_LOADER_SYMBOLS_H

#include "declarations.h"

typedef enum symbol_kind {
    SYMBOL_KEYWORD,
    SYMBOL_TYPEDEF,
    SYMBOL_CONSTANT,
    SYMBOL_FUNCTION,
    SYMBOL_TAG /* of a struct or an enum, in a namespace of its own */
} symbol_kind;

typedef enum keyword {
    KEYWORD_NONE,
    /* These combine into the built-in types. */
    KEYWORD_VOID,
    KEYWORD_BOOL,
    KEYWORD_CHAR,
    KEYWORD_SHORT,
    KEYWORD_INT,
    KEYWORD_LONG,
    KEYWORD_FLOAT,
    KEYWORD_DOUBLE,
    KEYWORD_SIGNED,
    KEYWORD_UNSIGNED,

    KEYWORD_CONST,
    KEYWORD_IGNORED,
    KEYWORD_STRUCT,
    KEYWORD_ENUM,
    KEYWORD_TYPEDEF,
    KEYWORD_UNSUPPORTED
} keyword;

typedef struct symbol {
    const char *name;
    size_t length;
    symbol_kind kind;
    union {
        keyword word;
        const ctype *type; /* of a typedef or a tag */
        const cconstant *constant;
        cfunction *function;
    } as;
    struct symbol *next; /* in its bucket */
} symbol;

/* A set that holds only the keywords and the standard typedefs, or NULL. */
declarations *symbols_create(void);

symbol *symbols_find(const declarations *set, const char *name, size_t length, bool is_tag);

/* `name` must live as long as the set. Both fail only for lack of memory. */
symbol *symbols_add(declarations *set, const char *name, symbol_kind kind);
bool symbols_add_function(declarations *set, cfunction *function);

#endif
