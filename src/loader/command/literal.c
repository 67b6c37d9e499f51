#include "command.h"

#include <string.h>

/* An array's axes, inside a few lists and structs. */
enum { MAX_NESTING = CV_MAX_DIMS + LOADER_MAX_DEPTH };

static const element_type element_types[] = {
    {"bool", CV_BOOL, "bool", CV_BOOL},
    {"int8", CV_INT8, "int8_t", CV_INT8},
    {"int16", CV_INT16, "int16_t", CV_INT16},
    {"int32", CV_INT32, "int32_t", CV_INT32},
    {"int64", CV_INT64, "int64_t", CV_INT64},
    {"uint8", CV_UINT8, "uint8_t", CV_UINT8},
    {"uint16", CV_UINT16, "uint16_t", CV_UINT16},
    {"uint32", CV_UINT32, "uint32_t", CV_UINT32},
    {"uint64", CV_UINT64, "uint64_t", CV_UINT64},
    {"float16", CV_FLOAT16, "double", CV_FLOAT64},
    {"bfloat16", CV_BFLOAT16, "double", CV_FLOAT64},
    {"float32", CV_FLOAT32, "float", CV_FLOAT32},
    {"float64", CV_FLOAT64, "double", CV_FLOAT64},
    {"complex64", CV_COMPLEX64, "double[2]", CV_COMPLEX128},
    {"complex128", CV_COMPLEX128, "double[2]", CV_COMPLEX128},
};

const element_type *element_type_named(const char *name) {
    for (size_t i = 0; i < sizeof element_types / sizeof *element_types; i++) {
        if (strcmp(element_types[i].name, name) == 0)
            return &element_types[i];
    }
    return NULL;
}

typedef struct reader {
    const char *text, *at;
    loader_error *error;
} reader;

static const char blanks[] = " \t\r\n";

static literal *reader_fail(const reader *r, const char *cause) {
    loader_fail(r->error, "column %d: %s", (int)(r->at - r->text) + 1, cause);
    return NULL;
}

static bool reader_accept(reader *r, char mark) {
    r->at += strspn(r->at, blanks);
    if (*r->at != mark)
        return false;
    r->at++;
    return true;
}

/* The text up to one of `ends`, without the blanks around it. */
static const char *read_word(reader *r, const char *ends) {
    const char *start = r->at + strspn(r->at, blanks);
    size_t length = strcspn(start, ends);
    r->at = start + length;
    while (length > 0 && strchr(blanks, start[length - 1]))
        length--;
    return memcpy(session_allocate(length + 1, 1), start, length);
}

/* Other words before a colon, as in `out:3` and `cuda:0`, are a part of the value. */
static bool read_prefix(reader *r, literal *self) {
    reader ahead = *r;
    const char *word = read_word(&ahead, ",[]{}=:");
    bool is_device = strcmp(word, "device") == 0;
    if (!self->field && word[0] && reader_accept(&ahead, '='))
        self->field = word;
    else if (!self->placed && (is_device || strcmp(word, "host") == 0) &&
             reader_accept(&ahead, ':'))
        self->placed = is_device ? PLACEMENT_DEVICE : PLACEMENT_HOST;
    else if (!self->type && element_type_named(word) && reader_accept(&ahead, ':'))
        self->type = element_type_named(word);
    else
        return false;
    *r = ahead;
    return true;
}

static literal *read_literal(reader *r, int depth);

static literal *read_items(reader *r, literal *list, char closer, int depth) {
    if (depth == MAX_NESTING)
        return reader_fail(r, "lists are nested too deep");
    for (literal **link = &list->first; !reader_accept(r, closer); link = &(*link)->next) {
        if (list->count > 0 && !reader_accept(r, ','))
            return reader_fail(r, closer == ']' ? "expected ',' or ']'" : "expected ',' or '}'");
        *link = read_literal(r, depth + 1);
        if (!*link)
            return NULL;
        list->count++;
    }
    return list;
}

static literal *read_literal(reader *r, int depth) {
    literal *self = session_allocate(1, sizeof *self);
    while (read_prefix(r, self))
        continue;
    if (reader_accept(r, '['))
        return read_items(r, self, ']', depth);
    if (reader_accept(r, '{'))
        return read_items(r, self, '}', depth);
    self->word = read_word(r, ",[]{}");
    if (!self->word[0])
        return reader_fail(r, "expected a value");
    if (*r->at == '[' || *r->at == '{')
        return reader_fail(r, "only host:, device: or a type such as float32: can precede a list");
    return self;
}

const literal *literal_parse(const char *text, loader_error *error) {
    reader r = {text, text, error};
    const literal *self = read_literal(&r, 0);
    return !self || reader_accept(&r, '\0') ? self : reader_fail(&r, "expected the end");
}
