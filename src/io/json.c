#include "io/json.h"

#include "io/unicode.h"

#include <string.h>

enum { MOST_DEPTH = 64 };

static const char malformed[] = "is not valid JSON";
static const char escapes[] = "\"\\/bfnrt", escaped[] = "\"\\/\b\f\n\r\t";

bool json_fail(json *in, const char *fault) {
    if (!in->fault)
        in->fault = fault;
    return false;
}

bool json_accept(json *in, const char *token) {
    if (in->fault)
        return false;
    in->next += strspn(in->next, " \t\r\n");
    const bool found = strncmp(in->next, token, strlen(token)) == 0;
    in->next += found ? strlen(token) : 0;
    return found;
}

static bool expect(json *in, char mark) {
    return json_accept(in, (const char[]){mark, 0}) || json_fail(in, malformed);
}

bool json_more(json *in, const char *brackets, int64_t index) {
    if ((index == 0 && !expect(in, brackets[0])) || json_accept(in, brackets + 1))
        return false;
    return index == 0 || expect(in, ',');
}

/* The value of \uXXXX, or 0. */
static uint32_t unit_read(const char *next) {
    static const char digits[] = "0123456789abcdefABCDEF";
    uint32_t unit = 0;
    if (strncmp(next, "\\u", 2) != 0)
        return 0;
    for (int i = 2; i < 6; i++) {
        const char *digit = next[i] ? strchr(digits, next[i]) : NULL;
        if (!digit)
            return 0;
        unit = 16 * unit + (uint32_t)(digit - digits < 16 ? digit - digits : digit - digits - 6);
    }
    return unit;
}

/* Gives the end of what it wrote, which is shorter than the escape. */
static char *escape_read(json *in, char *out) {
    const char *simple = in->next[1] ? strchr(escapes, in->next[1]) : NULL;
    uint32_t code = simple ? (uint32_t)escaped[simple - escapes] : unit_read(in->next);
    if (code == 0) {
        json_fail(in, strncmp(in->next, "\\u0000", 6) == 0 ? "has a null character in a string"
                                                           : malformed);
        return out;
    }
    in->next += simple ? 2 : 6;
    if (utf16_is_pair(code, unit_read(in->next))) {
        code = utf16_join(code, unit_read(in->next));
        in->next += 6;
    }
    return utf8_put(out, code);
}

const char *json_string(json *in) {
    if (!expect(in, '"'))
        return NULL;
    char *start = in->next, *out = start;
    while (!in->fault && *in->next != '"') {
        if ((unsigned char)*in->next < ' ')
            json_fail(in, malformed);
        else if (*in->next == '\\')
            out = escape_read(in, out);
        else
            *out++ = *in->next++;
    }
    if (in->fault)
        return NULL;
    in->next++;
    *out = 0;
    return start;
}

const char *json_key(json *in) {
    const char *key = json_string(in);
    return expect(in, ':') ? key : NULL;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool json_count(json *in, int64_t *count) {
    if (!json_accept(in, ""))
        return false;
    const char *start = in->next;
    for (*count = 0; is_digit(*in->next); in->next++)
        if (!multiply_checked(count, *count, 10) || !add_checked(count, *count, *in->next - '0'))
            return json_fail(in, "has a number past 2^63");
    if (in->next == start || strspn(in->next, ".eE") > 0)
        return json_fail(in, "lacks a whole number of 0 or more");
    return true;
}

static bool value_skip(json *in, int depth) {
    if (json_accept(in, "true") || json_accept(in, "false") || json_accept(in, "null") || in->fault)
        return !in->fault;
    const char first = *in->next;
    if (depth > MOST_DEPTH)
        return json_fail(in, "is nested more than 64 deep");
    if (first == '"')
        return json_string(in) != NULL;
    if (first == '-' || is_digit(first)) {
        in->next += strspn(in->next, "0123456789+-.eE");
        return true;
    }
    for (int64_t i = 0; json_more(in, first == '{' ? "{}" : "[]", i); i++)
        if (first != '{' || json_key(in))
            value_skip(in, depth + 1);
    return !in->fault;
}

bool json_skip(json *in) { return value_skip(in, 0); }

void json_print_string(text *out, const char *string) {
    text_append(out, "\"", 1);
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            text_print(out, "\\%c", *string);
        else if ((unsigned char)*string < ' ')
            text_print(out, "\\u%04x", (unsigned)*string);
        else
            text_append(out, string, 1);
    }
    text_append(out, "\"", 1);
}
