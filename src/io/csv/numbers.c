/* Numbers as text. The C library never reads a decimal mark here, so the locale has no effect. */
#include "io/csv/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Whether the text is one of these words, each of which a space follows. */
static bool is_among(const char *next, const char *end, const char *words) {
    for (size_t length; (length = strcspn(words, " ")) > 0; words += length + 1)
        if (length == (size_t)(end - next) && memcmp(next, words, length) == 0)
            return true;
    return false;
}

static int digits_take(csv_number *number, const char **next, const char *end) {
    const int before = number->count;
    while (*next < end && is_digit(**next))
        number->digits[number->count++] = *(*next)++;
    return number->count - before;
}

static bool finite_parse(csv_number *number, const char *next, const char *end, char decimal) {
    const int leading = digits_take(number, &next, end);
    while (next < end && *next == (decimal == '.' ? ',' : '.')) {
        next++;
        if (leading < 1 || leading > 3 || number->digits[0] == '0' ||
            digits_take(number, &next, end) != 3)
            return false;
    }
    number->plain = next == end;
    if (next < end && *next == decimal) {
        next++;
        number->exponent = -digits_take(number, &next, end);
    }
    if (end - next > 1 && (*next == 'e' || *next == 'E')) {
        const int sign = *++next == '-' ? -1 : 1;
        int power = 0;
        for (next += end - next > 1 && (*next == '-' || *next == '+');
             next < end && is_digit(*next); next++)
            power = (int)min64(10 * power + *next - '0', 99999);
        number->exponent += sign * power;
    }
    return next == end && number->count > 0;
}

bool csv_number_parse(csv_number *number, const csv_cell *cell, char decimal) {
    const char *next = cell->start, *end = cell->end;
    while (next < end && *next == ' ')
        next++;
    while (next < end && end[-1] == ' ')
        end--;
    const bool empty = next == end, typeset = strncmp(next, "\xe2\x88\x92", 3) == 0;
    number->negative = typeset || *next == '-';
    number->count = number->exponent = 0;
    next += empty ? 0 : typeset ? 3 : *next == '-' || *next == '+';
    if (end - next <= CSV_MAX_NUMBER && finite_parse(number, next, end, decimal))
        number->form = CSV_FINITE;
    else if (empty || is_among(next, end, "nan NaN NAN NA N/A n/a #N/A null NULL "))
        number->form = CSV_MISSING;
    else
        number->form = is_among(next, end, "inf Inf INF Infinity ") ? CSV_INFINITE : CSV_TEXT;
    return number->form != CSV_TEXT;
}

/* False unless it is a whole number below 2^64. */
static bool magnitude_find(uint64_t *magnitude, const csv_number *number) {
    const int whole = number->count + number->exponent;
    *magnitude = 0;
    for (int i = 0; i < number->count || (i<whole && * magnitude> 0); i++) {
        const unsigned digit = i < number->count ? (unsigned)(number->digits[i] - '0') : 0;
        if (i >= whole ? digit > 0 : *magnitude > (UINT64_MAX - digit) / 10)
            return false;
        if (i < whole)
            *magnitude = 10 * *magnitude + digit;
    }
    return number->form == CSV_FINITE;
}

bool csv_number_is_wide(const csv_number *number) {
    uint64_t odd;
    if (number->count < 16 || !number->plain || !magnitude_find(&odd, number))
        return false;
    while (odd >> 53 && odd % 2 == 0)
        odd /= 2;
    return odd >> 53;
}

static bool integer_convert(scalar *value, const csv_number *number, cv_dtype dtype) {
    const bool is_signed = dtype_kind(dtype) == CV_KIND_SIGNED;
    const uint64_t highest =
        dtype == CV_BOOL ? 1 : UINT64_MAX >> (64 - 8 * dtype_size(dtype) + is_signed);
    uint64_t magnitude;
    if (!magnitude_find(&magnitude, number))
        return false;
    *value = scalar_cast((scalar){.u64 = number->negative ? 0 - magnitude : magnitude}, CV_UINT64,
                         dtype);
    return magnitude <= (!number->negative ? highest : is_signed ? highest + 1 : 0);
}

bool csv_number_convert(scalar *value, csv_number *number, cv_dtype dtype) {
    if (!dtype_is_inexact(dtype))
        return integer_convert(value, number, dtype);
    double size = number->form == CSV_MISSING ? NAN : INFINITY;
    if (number->form == CSV_FINITE) {
        snprintf(number->digits + number->count, 16, "e%d", number->exponent);
        size = dtype == CV_FLOAT32 ? strtof(number->digits, NULL) : strtod(number->digits, NULL);
    }
    *value = scalar_cast((scalar){.f64 = number->negative ? -size : size}, CV_FLOAT64, dtype);
    return number->form != CSV_FINITE || isfinite(scalar_cast(*value, dtype, CV_FLOAT64).f64);
}

/* Gives the end of the word. */
static char *float_format(char *word, double value, int digits, char decimal) {
    char raw[CSV_WORD_BYTES];
    snprintf(raw, sizeof raw, "%.*g", digits, value);
    for (const char *next = raw; *next; next++)
        if (strchr("0123456789e+-", *next))
            *word++ = *next;
        else if (word[-1] != decimal)
            *word++ = decimal;
    *word = 0;
    return word;
}

void csv_number_format(char word[CSV_WORD_BYTES], scalar value, cv_dtype dtype, char decimal) {
    const double wide = scalar_cast(value, dtype, CV_FLOAT64).f64;
    if (dtype == CV_UINT64) {
        snprintf(word, CSV_WORD_BYTES, "%" PRIu64, value.u64);
    } else if (!dtype_is_inexact(dtype)) {
        snprintf(word, CSV_WORD_BYTES, "%" PRId64, scalar_cast(value, dtype, CV_INT64).i64);
    } else if (!isfinite(wide)) {
        snprintf(word, CSV_WORD_BYTES, "%s", isnan(wide) ? "nan" : wide < 0 ? "-inf" : "inf");
    } else {
        for (int digits = dtype == CV_FLOAT64 ? 15 : 6; digits <= 17; digits++) {
            const csv_cell cell = {.start = word, .end = float_format(word, wide, digits, decimal)};
            csv_number number;
            if (csv_number_parse(&number, &cell, decimal) &&
                csv_number_convert(&value, &number, dtype) &&
                scalar_cast(value, dtype, CV_FLOAT64).f64 == wide)
                break;
        }
    }
}
