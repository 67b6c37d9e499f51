/* Arrays as text for people. */
#include "core/text.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WHOLE = 1000, EDGE = 3, MAX_SHOWN = 1296, LINE_WIDTH = 100, WORD_BYTES = 48 };

/* Along each axis the first `head` entries are shown, and then the last. */
typedef struct excerpt {
    const cv_array *x;
    int64_t shape[CV_MAX_DIMS], head[CV_MAX_DIMS], size;
    char (*words)[WORD_BYTES];
    int width;
} excerpt;

static void excerpt_plan(excerpt *shown, const cv_array *x) {
    *shown = (excerpt){.x = x, .size = 1};
    for (int d = x->ndim - 1; d >= 0; d--) {
        int64_t count = array_size(x) > MAX_WHOLE ? min64(x->shape[d], 2 * EDGE) : x->shape[d];
        if (shown->size * count > MAX_SHOWN)
            count = 1;
        shown->shape[d] = count;
        shown->head[d] = count == x->shape[d] ? count : min64(count, EDGE);
        shown->size *= count;
    }
}

/* The shown elements, packed in row-major order. */
static cv_array *excerpt_gather(const excerpt *shown) {
    const cv_array *x = shown->x;
    if (shown->size == array_size(x))
        return (cv_array *)x;
    int64_t *offsets = call_scratch(shown->size, sizeof *offsets), start;
    if (!offsets || !(x = array_stored(x)))
        return NULL;
    array_offsets(&start, x);
    for (int64_t i = 0; i < shown->size; i++) {
        offsets[i] = start;
        int64_t rest = i;
        for (int d = x->ndim - 1; d >= 0; rest /= shown->shape[d--]) {
            int64_t entry = rest % shown->shape[d];
            entry += entry < shown->head[d] ? 0 : x->shape[d] - shown->shape[d];
            offsets[i] += entry * x->strides[d];
        }
    }
    return array_gather(array_span(x),
                        array_upload(offsets, &shown->size, 1, CV_INT64, CV_ROW_MAJOR, x->device));
}

/* Appends a float, with a point whatever the locale's decimal mark is. */
static char *float_format(char *word, double value, cv_dtype dtype, bool signed_always) {
    char raw[WORD_BYTES];
    int digits = dtype_size(dtype) == 8 ? 10 : dtype_size(dtype) == 4 ? 7 : 4;
    if (signed_always || (signbit(value) && !isnan(value)))
        *word++ = signbit(value) && !isnan(value) ? '-' : '+';
    if (!isfinite(value))
        return word + snprintf(word, 4, "%s", isnan(value) ? "nan" : "inf");
    snprintf(raw, sizeof raw, "%.*g", digits, fabs(value));
    for (const char *next = raw; *next; next++)
        if (strchr("0123456789e+-", *next))
            *word++ = *next;
        else if (word[-1] != '.')
            *word++ = '.';
    *word = 0;
    return word;
}

static void element_format(char *word, const void *element, cv_dtype dtype) {
    scalar value = scalar_load(element, dtype);
    int64_t whole = scalar_cast(value, dtype, CV_INT64).i64;
    if (dtype == CV_BOOL) {
        snprintf(word, WORD_BYTES, "%s", whole ? "true" : "false");
    } else if (dtype == CV_UINT64) {
        snprintf(word, WORD_BYTES, "%" PRIu64, value.u64);
    } else if (dtype_is_integer(dtype)) {
        snprintf(word, WORD_BYTES, "%" PRId64, whole);
    } else {
        value = scalar_cast(value, dtype, CV_COMPLEX128);
        word = float_format(word, value.c128[0], dtype_real(dtype), false);
        if (dtype_is_complex(dtype))
            memcpy(float_format(word, value.c128[1], dtype_real(dtype), true), "i", 2);
    }
}

static bool excerpt_format(excerpt *shown) {
    int64_t size = dtype_size(shown->x->dtype);
    char *elements = call_scratch(shown->size, (size_t)size);
    shown->words = call_scratch(shown->size, sizeof *shown->words);
    if (!elements || !shown->words ||
        !array_download(elements, excerpt_gather(shown), CV_ROW_MAJOR))
        return false;
    for (int64_t i = 0; i < shown->size; i++) {
        element_format(shown->words[i], elements + i * size, shown->x->dtype);
        shown->width = (int)max64(shown->width, (int64_t)strlen(shown->words[i]));
    }
    return true;
}

/* What goes before an entry along `axis` that is not the first. */
static void separator_print(text *out, const excerpt *shown, int axis, int64_t entry) {
    int depth = shown->x->ndim - axis;
    if (depth == 1 && entry % max64((LINE_WIDTH - axis - 1) / (shown->width + 2), 1) != 0)
        text_print(out, ", ");
    else
        text_print(out, ",%s%*s", depth > 2 ? "\n\n" : "\n", axis + 1, "");
}

/* Prints the block that starts with word `first`, and gives the word after it. */
static int64_t block_print(text *out, const excerpt *shown, int axis, int64_t first) {
    if (axis == shown->x->ndim) {
        text_print(out, "%*s", shown->width, shown->words[first]);
        return first + 1;
    }
    text_print(out, "[");
    for (int64_t i = 0; i < shown->shape[axis]; i++) {
        if (i > 0)
            separator_print(out, shown, axis, i);
        first = block_print(out, shown, axis + 1, first);
        if (i + 1 == shown->head[axis] && shown->shape[axis] < shown->x->shape[axis]) {
            separator_print(out, shown, axis, i + 1);
            text_print(out, "...");
        }
    }
    text_print(out, "]");
    return first;
}

static void array_print(text *out, const cv_array *x) {
    excerpt shown;
    if (array_size(x) == 0) {
        text_print(out, "[]");
    } else {
        excerpt_plan(&shown, x);
        if (!excerpt_format(&shown))
            return;
        block_print(out, &shown, 0, 0);
    }
    text_print(out, "\n%s %s on %s", shape_text(x->shape, x->ndim).text, dtype_name(x->dtype),
               x->device->label);
    bool named = false;
    for (int d = 0; d < x->ndim; d++)
        named |= x->names[d] != 0;
    for (int d = 0; named && d < x->ndim; d++)
        text_print(out, "%s%s", d == 0 ? ", axes " : " ",
                   x->names[d] ? name_text(x->names[d]) : "-");
}

cv_status cv_to_text(char **result, const cv_array *x) {
    call_begin(__func__);
    text out = {0};
    if (require(result, "text") && (x = array_argument(x, "x")))
        array_print(&out, x);
    if (call_failed())
        free(out.bytes);
    else
        *result = out.bytes;
    return call_end();
}

void cv_free_text(char *bytes) { free(bytes); }
