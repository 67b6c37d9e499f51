/* Reading JSON piece by piece, and writing its strings. */
#ifndef IO_JSON_H
#define IO_JSON_H

#include "core/text.h"

/* The text ends with a 0, and strings are decoded in place. After the first `fault` every function
 * here gives false or NULL, so a parser needs one check, at its end. */
typedef struct json {
    char *next;
    const char *fault;
} json;

/* Records the fault, unless there is one already, and gives false. */
bool json_fail(json *in, const char *fault);
/* Takes the token if it is next. */
bool json_accept(json *in, const char *token);
/* Whether another entry follows, in a list or an object. `brackets` is "[]" or "{}", and `index`
 * counts the entries so far. */
bool json_more(json *in, const char *brackets, int64_t index);
/* It holds no zero byte, but may be invalid UTF-8. A key takes its colon too. */
const char *json_string(json *in);
const char *json_key(json *in);
/* A whole number, from 0 to 2^63 - 1. */
bool json_count(json *in, int64_t *count);
/* Any value. */
bool json_skip(json *in);

void json_print_string(text *out, const char *string);

#endif
