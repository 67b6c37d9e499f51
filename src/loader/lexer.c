/* Tokens, and the errors that point at them. */
#include "parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool loader_fail(loader_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

void parser_fail(parser *p, const char *where, const char *format, ...) {
    if (p->failed)
        return;
    int line = 1, column = 1;
    for (const char *c = p->text; c < where; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + 1;
    }
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    loader_fail(p->error, "line %d, column %d: %s", line, column, cause);
    p->failed = true;
    p->current = (token){.kind = TOKEN_END, .start = p->end};
}

void parser_fail_expected(parser *p, const char *what) {
    const token *found = &p->current;
    if (found->kind == TOKEN_END)
        parser_fail(p, found->start, "expected %s, found the end of the text", what);
    else
        parser_fail(p, found->start, "expected %s, found '%.*s'", what, (int)found->length,
                    found->start);
}

/* <ctype.h> would follow the host's locale. */
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
static bool is_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static bool starts_with(const parser *p, const char *at, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)(p->end - at) >= length && memcmp(at, prefix, length) == 0;
}

static const char *skip_block_comment(parser *p, const char *start) {
    for (const char *at = start + 2; at < p->end; at++) {
        if (starts_with(p, at, "*/"))
            return at + 2;
    }
    parser_fail(p, start, "this comment never ends");
    return p->end;
}

static const char *skip_blanks(parser *p, const char *at) {
    while (at < p->end) {
        if (is_space(*at)) {
            at++;
        } else if (starts_with(p, at, "/*")) {
            at = skip_block_comment(p, at);
        } else if (starts_with(p, at, "//")) {
            while (at < p->end && *at != '\n')
                at++;
        } else {
            break;
        }
    }
    return at;
}

static int digit_value(char c) {
    if (is_digit(c))
        return c - '0';
    return is_letter(c) ? (c | 0x20) - 'a' + 10 : 99;
}

static void lex_number(parser *p) {
    token *t = &p->current;
    const char *at = t->start, *end = at + t->length;
    int base = *at == '0' ? 8 : 10;
    if (t->length > 2 && *at == '0' && (at[1] | 0x20) == 'x') {
        base = 16;
        at += 2;
    }
    t->kind = TOKEN_NUMBER;
    for (; at < end && digit_value(*at) < base && t->number <= UINT32_MAX; at++)
        t->number = t->number * base + digit_value(*at);
    while (at < end && strchr("uUlL", *at))
        at++;
    if (at < end || t->number > UINT32_MAX)
        parser_fail(p, t->start, "'%.*s' is not a 32-bit integer", (int)t->length, t->start);
}

static void lex_name(parser *p) {
    token *t = &p->current;
    t->meaning = symbols_find(p->set, t->start, t->length, false);
    t->word = t->meaning && t->meaning->kind == SYMBOL_KEYWORD ? t->meaning->as.word : KEYWORD_NONE;
    t->kind = t->word == KEYWORD_NONE ? TOKEN_NAME : TOKEN_KEYWORD;
    if (t->word == KEYWORD_UNSUPPORTED)
        parser_fail(p, t->start, "'%.*s' is not supported", (int)t->length, t->start);
}

static void lex_mark(parser *p) {
    const char *at = p->current.start;
    p->current.kind = (unsigned char)*at;
    p->current.length = 1;
    if (*at != '\0' && strchr("(),*;[]{}=:+-~/%|&^", *at))
        return;
    if (starts_with(p, at, "<<") || starts_with(p, at, ">>"))
        p->current.length = 2;
    else if (starts_with(p, at, "..."))
        parser_fail(p, at, "variadic functions are not supported");
    else if (*at == '#')
        parser_fail(p, at, "preprocessor lines are not supported: give plain declarations");
    else if (*at > ' ' && *at <= '~')
        parser_fail(p, at, "unexpected character '%c'", *at);
    else
        parser_fail(p, at, "unexpected byte 0x%02x", (unsigned char)*at);
}

void parser_advance(parser *p) {
    const char *start = skip_blanks(p, p->current.start + p->current.length);
    p->current = (token){.kind = TOKEN_END, .start = start};
    if (start == p->end)
        return;
    const char *end = start;
    while (end < p->end && is_word(*end))
        end++;
    p->current.length = (size_t)(end - start);
    if (end == start)
        lex_mark(p);
    else if (end - start > LOADER_MAX_NAME)
        parser_fail(p, start, "this name is longer than %d bytes", LOADER_MAX_NAME);
    else if (is_digit(*start))
        lex_number(p);
    else
        lex_name(p);
}

void parser_start(parser *p, declarations *set, const char *text, size_t length,
                  loader_error *error) {
    *p = (parser){.set = set, .text = text, .end = text + length, .error = error};
    if (starts_with(p, text, "\xef\xbb\xbf")) /* the mark that Windows editors put first */
        p->text += 3;
    p->current.start = p->text;
    parser_advance(p);
}

bool parser_accept(parser *p, int kind) {
    if (p->current.kind != kind)
        return false;
    parser_advance(p);
    return true;
}

void parser_expect(parser *p, char mark) {
    char quoted[] = {'\'', mark, '\'', '\0'};
    if (!parser_accept(p, mark))
        parser_fail_expected(p, quoted);
}

void parser_nest(parser *p) {
    if (++p->nesting > LOADER_MAX_DEPTH)
        parser_fail(p, p->current.start, "nested more than %d deep", LOADER_MAX_DEPTH);
}

void *parser_keep(parser *p, const void *data, size_t bytes) {
    void *copy = declarations_allocate(p->set, bytes);
    if (!copy) {
        parser_fail(p, p->current.start, "out of memory");
        return NULL;
    }
    return memcpy(copy, data, bytes);
}

const char *parser_take_name(parser *p, const char *prefix) {
    char name[sizeof "struct " + LOADER_MAX_NAME];
    size_t length = strlen(prefix);
    memcpy(name, prefix, length + 1);
    memcpy(name + length, p->current.start, p->current.length);
    length += p->current.length;
    name[length] = '\0';
    parser_advance(p);
    const char *copy = parser_keep(p, name, length + 1);
    return copy ? copy : prefix;
}

symbol *parser_define(parser *p, const char *where, const char *name, symbol_kind kind) {
    if (symbols_find(p->set, name, strlen(name), kind == SYMBOL_TAG))
        parser_fail(p, where, "'%s' is already declared as something else", name);
    symbol *entry = p->failed ? NULL : symbols_add(p->set, name, kind);
    if (!entry)
        parser_fail(p, where, "out of memory");
    return entry;
}
