/* The parts of the declaration parser.
 *
 * The first error sticks: it turns the rest of the text into TOKEN_END, so every loop ends, and
 * functions go on returning usable placeholders. Callers therefore need not test each step. */
#ifndef CUDAVEC_LOADER_PARSER_H
#define CUDAVEC_LOADER_PARSER_H

#include "symbols.h"

/* A punctuation mark is its own character, and a shift its first one. */
enum { TOKEN_END = 0, TOKEN_NAME = 256, TOKEN_NUMBER, TOKEN_KEYWORD };

typedef struct token {
    int kind;
    const char *start;
    size_t length;
    keyword word;
    const symbol *meaning; /* of a name, if it has one */
    int64_t number;
} token;

typedef struct parser {
    declarations *set;
    const char *text, *end;
    token current;
    int nesting;
    bool failed;
    loader_error *error;
} parser;

/* ---- lexer.c ---- */

void parser_start(parser *p, declarations *set, const char *text, size_t length,
                  loader_error *error);
void parser_advance(parser *p);
/* Steps over the current token if it is of this kind. */
bool parser_accept(parser *p, int kind);
void parser_expect(parser *p, char mark);

/* `where` points into the text. */
void parser_fail(parser *p, const char *where, const char *format, ...);
/* "expected WHAT, found ..." at the current token. */
void parser_fail_expected(parser *p, const char *what);

/* Bounds recursion. The caller decrements `nesting` afterwards. */
void parser_nest(parser *p);

/* A copy that the set owns, or NULL after failing. */
void *parser_keep(parser *p, const void *data, size_t bytes);
/* Steps over the current name, and gives a copy of it behind `prefix`. */
const char *parser_take_name(parser *p, const char *prefix);
/* NULL after failing. */
symbol *parser_define(parser *p, const char *where, const char *name, symbol_kind kind);

/* ---- parse_expression.c ---- */

int64_t parse_expression(parser *p);

/* ---- parse_specifiers.c ---- */

/* The type at the start of a declaration, such as `const unsigned long` or `struct { ... }`. */
const ctype *parse_specifiers(parser *p);
const ctype *parser_keep_type(parser *p, ctype type);

/* ---- parse_declarations.c ---- */

/* The pointers, name and brackets that follow specifiers. The name is "" if there is none. */
cmember parse_declarator(parser *p, const ctype *type, bool needs_name);
/* Whether the type may be a field or an element; it fails if not. */
bool parser_check_complete(parser *p, const char *where, const ctype *type);
/* How deep the type's pointers, arrays and structs go; it fails past the limit. */
int parser_check_depth(parser *p, const char *where, const ctype *type);

#endif
