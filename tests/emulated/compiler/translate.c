/* The parts of CUDA C that no macro can supply: the table of kernels, whose names and launch bounds
 * follow `__global__`, and `extern __shared__` arrays. Lines keep their numbers. */
#define _GNU_SOURCE
#include "translate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A word, a literal, a directive or one other character, and the space before it. */
typedef struct token {
    const char *space, *start, *end;
} token;

static bool in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

static token token_at(const char *space) {
    const char *start = space + strspn(space, " \t\r\n"), *end = start;
    if (*start == '#') {
        end += strcspn(end, "\n");
    } else if (*start == '"' || *start == '\'') {
        for (end++; *end && *end != *start; end++)
            end += end[0] == '\\' && end[1];
        end += *end != '\0';
    } else if (in_word(*start)) {
        while (in_word(*end) || (*end == '\'' && isdigit((unsigned char)*start)))
            end++;
    } else {
        end += *end != '\0';
    }
    return (token){space, start, end};
}

/* Directives count as space. */
static token token_after(token before) {
    token next = token_at(before.end);
    while (*next.start == '#')
        next = token_at(next.end);
    next.space = before.end;
    return next;
}

static int length_of(token word) { return (int)(word.end - word.start); }

static bool is(token word, const char *text) {
    return (size_t)length_of(word) == strlen(text) && memcmp(word.start, text, strlen(text)) == 0;
}

/* The parentheses after a word, with all that they hold. */
static token group_after(token word) {
    token group = token_after(word), last = group;
    for (int depth = is(group, "("); depth > 0 && *last.start;) {
        last = token_after(last);
        depth += is(last, "(") - is(last, ")");
    }
    group.end = last.end;
    return group;
}

/* Adds a row to the table if the declaration that starts here defines a kernel. */
static void kernel_note(FILE *table, token first) {
    const char *none = "()";
    token name = {0}, bounds = {none, none, none + strlen(none)}, word = first;
    bool global = false;
    for (; *word.start && !is(word, "{") && !is(word, ";"); word = token_after(word)) {
        global |= is(word, "__global__");
        if (!is(token_after(word), "("))
            continue;
        if (is(word, "__launch_bounds__"))
            bounds = group_after(word);
        else if (!is(word, "__attribute__"))
            name = word;
        word = group_after(word);
    }
    if (global && name.start && is(word, "{"))
        fprintf(table,
                "{\"%.*s\", emulated::run<%.*s>, emulated::bound%.*s, emulated::sizes_of(%.*s)},\n",
                length_of(name), name.start, length_of(name), name.start, length_of(bounds),
                bounds.start, length_of(name), name.start);
}

static bool is_storage(token word) { return is(word, "extern") || is(word, "__shared__"); }

/* g++ takes no alignas in the middle of a declaration, but it does take an attribute. */
static void word_write(FILE *out, token before, token word) {
    if (is_storage(before) && is(word, "alignas"))
        fprintf(out, "__align__");
    else
        fwrite(word.start, 1, (size_t)length_of(word), out);
}

/* True at the first of `extern` and `__shared__`, in a declaration that has both. */
static bool is_dynamic_shared(token word) {
    if (!is_storage(word))
        return false;
    do
        word = token_after(word);
    while (*word.start && !is_storage(word) && !strchr(";{", *word.start));
    return is_storage(word);
}

/* `extern __shared__ T name[];` becomes `static T (*name) = ...;`. Gives its last token. */
static token dynamic_shared_write(FILE *out, token before) {
    fprintf(out, "static");
    token word = token_after(before);
    for (; *word.start && !is(word, ";"); before = word, word = token_after(word)) {
        const token open = token_after(word), close = token_after(open);
        fwrite(word.space, 1, (size_t)(word.start - word.space), out);
        if (is(open, "[") && is(close, "]")) {
            fprintf(out, "(*%.*s)", length_of(word), word.start);
            word = close;
        } else if (!is_storage(word)) {
            word_write(out, before, word);
        }
    }
    fprintf(out, " = emulated::dynamic_shared();");
    return word;
}

bool translate(FILE *out, const char *source, int architecture) {
    char *rows = NULL;
    size_t rows_length = 0;
    FILE *table = open_memstream(&rows, &rows_length);
    if (!table)
        return false;
    fprintf(out, "#define __global__\n#define __launch_bounds__(...)\n");
    token before = {source, source, source};
    for (token word = token_after(before); *word.start; before = word, word = token_after(word)) {
        if (is(before, "extern") && is(word, "\"C\""))
            kernel_note(table, token_after(word));
        fwrite(word.space, 1, (size_t)(word.start - word.space), out);
        if (is_dynamic_shared(word))
            word = dynamic_shared_write(out, word);
        else
            word_write(out, before, word);
    }
    const bool complete = fclose(table) == 0;
    if (complete)
        fprintf(out,
                "\nstatic const emulated_kernel emulated_kernels[] = {%s{}};\n"
                "const emulated_image emulated_contents = {%d, emulated::touch_shared, "
                "emulated_kernels};\n",
                rows, architecture);
    free(rows);
    return complete;
}
