/* What the reader and the writer of CSV files share. All but csv_text_read() may run in a pause. */
#ifndef IO_CSV_CSV_H
#define IO_CSV_CSV_H

#include "core/dtype.h"

enum { CSV_MAX_BYTES = INT32_MAX, CSV_MAX_COLUMNS = 1 << 20, CSV_MAX_NUMBER = 400 };

/* ---- Text and cells ---- */

/* Reads the options as characters, or 0 where they are left out. */
bool csv_marks_check(char *separator, char *decimal, const char *given_separator,
                     const char *given_decimal);
/* The file's text, less its byte-order mark, in the call's scratch. */
const char *csv_text_read(const char *path);

typedef struct csv_cursor {
    const char *path, *next;
    int64_t line;
    char separator;
} csv_cursor;

/* Without its padding and its outer quotes. */
typedef struct csv_cell {
    const char *start, *end;
    bool quoted, last;
} csv_cell;

/* Fails with the path and the line before the cause. */
bool csv_fail(const csv_cursor *at, const char *format, ...) PRINTF_LIKE(2, 3);
void csv_line_skip(csv_cursor *at);
/* After a row's last cell the cursor is at the end of its line. */
bool csv_cell_read(csv_cursor *at, csv_cell *cell);
/* Whether a digit or "nan" comes first, but for signs, quotes and separators. */
bool csv_starts_as_number(const char *next);
/* The separator of the rows from here on, or 0 if they have one column. */
char csv_separator_find(const char *next, char decimal);

/* ---- Numbers ---- */

typedef enum csv_form { CSV_TEXT, CSV_MISSING, CSV_INFINITE, CSV_FINITE } csv_form;

typedef struct csv_number {
    csv_form form;
    bool negative;
    bool plain; /* it has no decimal mark or exponent */
    int count, exponent;
    char digits[CSV_MAX_NUMBER + 16];
} csv_number;

/* Whether a cell is a number or stands for a missing one, given the decimal mark. The other of
 * point and comma may group thousands. */
bool csv_number_parse(csv_number *number, const csv_cell *cell, char decimal);
/* False if a real type cannot hold it. */
bool csv_number_convert(scalar *value, csv_number *number, cv_dtype dtype);
/* Whether it is written as a 64-bit integer that float64 would round. */
bool csv_number_is_wide(const csv_number *number);

enum { CSV_WORD_BYTES = 48 };
/* Text that reads back as this value of a real type. */
void csv_number_format(char word[CSV_WORD_BYTES], scalar value, cv_dtype dtype, char decimal);

#endif
