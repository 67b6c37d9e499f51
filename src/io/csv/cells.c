/* From a file to text, and from text to cells. */
#include "io/csv/csv.h"
#include "io/stream.h"
#include "io/unicode.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

static bool mark_check(char *mark, const char *given, const char *allowed) {
    *mark = *(given ? given : "");
    return !*mark || (!given[1] && strchr(allowed, *mark));
}

bool csv_marks_check(char *separator, char *decimal, const char *given_separator,
                     const char *given_decimal) {
    if (!mark_check(separator, given_separator, ",;\t| "))
        return fail(CV_INVALID_ARGUMENT, "separator must be a comma, semicolon, tab, bar or space");
    return mark_check(decimal, given_decimal, ".,") ||
           fail(CV_INVALID_ARGUMENT, "decimal must be a point or a comma");
}

bool csv_fail(const csv_cursor *at, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(CV_FILE_ERROR, "%s: line %" PRId64 ": %s", at->path, at->line, cause);
}

/* ---- Text ---- */

/* It starts at the byte-order mark, and changes `size` to the result's. */
static char *from_utf16(const unsigned char *bytes, int64_t *size) {
    const int high = bytes[0] == 0xff;
    char *start = call_scratch(*size / 2 + 1, 3), *out = start;
    if (!start)
        return NULL;
    for (int64_t i = 2; i + 1 < *size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + high] << 8 | bytes[i + !high];
        const uint32_t next =
            i + 3 < *size ? (uint32_t)bytes[i + 2 + high] << 8 | bytes[i + 2 + !high] : 0;
        if (utf16_is_pair(code, next)) {
            code = utf16_join(code, next);
            i += 2;
        }
        out = utf8_put(out, code);
    }
    *size = out - start;
    return start;
}

const char *csv_text_read(const char *path) {
    int64_t size = 0;
    char *bytes = file_contents(path, CSV_MAX_BYTES, &size);
    if (bytes && size >= 2 && size % 2 == 0 &&
        (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        bytes = from_utf16((unsigned char *)bytes, &size);
    if (!bytes)
        return NULL;
    bytes[size] = 0;
    if ((int64_t)strlen(bytes) < size) {
        fail(CV_FILE_ERROR, "%s: this is not text in UTF-8, or in UTF-16 with its mark", path);
        return NULL;
    }
    return strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? bytes + 3 : bytes;
}

/* ---- Cells ---- */

static bool ends_line(char c) { return c == '\n' || c == '\r' || !c; }

void csv_line_skip(csv_cursor *at) {
    at->next += strcspn(at->next, "\r\n");
    at->next += *at->next == '\r';
    at->next += *at->next == '\n';
    at->line++;
}

/* Where spaces separate, a run of them is one separator. */
static const char *padding_skip(const char *next, char separator) {
    while (*next == ' ' || (*next == '\t' && separator != '\t'))
        next++;
    return next;
}

bool csv_cell_read(csv_cursor *at, csv_cell *cell) {
    const char *next = padding_skip(at->next, at->separator);
    cell->quoted = *next == '"';
    cell->start = next += cell->quoted;
    if (cell->quoted) {
        int64_t lines = 0;
        for (; *next != '"' || next[1] == '"'; next += 1 + (*next == '"')) {
            if (!*next)
                return csv_fail(at, "a quote is never closed");
            lines += *next == '\n' || (*next == '\r' && next[1] != '\n');
        }
        at->line += lines;
        cell->end = next++;
    } else {
        while (!ends_line(*next) && *next != at->separator)
            next++;
        for (cell->end = next; cell->end > cell->start && strchr(" \t", cell->end[-1]);)
            cell->end--;
    }
    const char *after = padding_skip(next, at->separator);
    cell->last = ends_line(*after);
    const bool spaced = at->separator == ' ' && after > next;
    if (!cell->last && !spaced && *after != at->separator)
        return csv_fail(at, "text follows a closing quote");
    at->next = after + !(cell->last || spaced);
    return true;
}

bool csv_starts_as_number(const char *next) {
    next += strspn(next, "\t;|, \"+-.");
    return (*next >= '0' && *next <= '9') ||
           (strncmp(next, "nan", 3) == 0 && strchr("\t;|, \"\r\n", next[3]));
}

/* The last of the first lines to start with a number decides, since titles may hold anything. A
 * comma counts last, as it may be a decimal mark. */
char csv_separator_find(const char *next, char decimal) {
    static const char separators[] = ";\t|,";
    const char *best = NULL;
    bool numbers_seen = false;
    for (int line = 0; *next && line < 1000; line++) {
        const char *start = next, *found = separators + 4;
        bool quoted = false, has_quotes = false;
        for (; *next && (quoted || !ends_line(*next)); next++) {
            const char *mark = quoted ? NULL : strchr(separators, *next);
            if (*next == '"' && (quoted || next == start || strchr(";\t|, \"", next[-1]))) {
                quoted = !quoted;
                has_quotes = true;
            } else if (mark && mark < found && (*mark != ',' || decimal != ',' || has_quotes)) {
                found = mark;
            }
        }
        const bool numbers = csv_starts_as_number(start);
        /* A row that is cut short says nothing against those before it. */
        if (numbers ? *found || !numbers_seen : !numbers_seen && next > start)
            best = found;
        numbers_seen |= numbers;
        next += strspn(next, "\r\n");
    }
    return *(best ? best : "");
}
