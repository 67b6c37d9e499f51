/* Writing a table. Names are always quoted and numbers never, so a name may look like a number. */
#include "io/csv/csv.h"
#include "io/stream.h"
#include "io/unicode.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <string.h>

typedef struct table {
    const cv_array *x;
    const char *const *names; /* or NULL */
    int64_t columns;
    char separator, decimal;
} table;

static int ending(const table *saved, int64_t position) {
    return (position + 1) % saved->columns ? saved->separator : '\n';
}

/* Whether cv_load_csv() would take the file's size. */
static bool table_write(FILE *file, const table *saved) {
    int64_t bytes = 0;
    for (int64_t i = 0; saved->names && i < saved->columns; i++, bytes += 3) {
        fputc('"', file);
        for (const char *next = saved->names[i]; *next; next++, bytes++)
            if (fputc(*next, file) == '"')
                bytes += fputc('"', file) != EOF;
        fputc('"', file);
        fputc(ending(saved, i), file);
    }
    const cv_dtype dtype = saved->x->dtype;
    for (int64_t i = 0; i < array_size(saved->x) && bytes <= CSV_MAX_BYTES && !ferror(file); i++) {
        char word[CSV_WORD_BYTES];
        csv_number_format(word, scalar_load(array_data(saved->x) + i * dtype_size(dtype), dtype),
                          dtype, saved->decimal);
        bytes += fprintf(file, "%s%c", word, ending(saved, i));
    }
    return bytes <= CSV_MAX_BYTES;
}

static bool size_fail(void) {
    return fail(CV_SHAPE_ERROR, "the file would be past the limit of %d bytes", CSV_MAX_BYTES);
}

static void file_write(const char *path, const table *saved) {
    output out;
    if (!output_open(&out, path))
        return;
    if (!UNLOCKED(table_write(out.draft.file, saved)))
        size_fail();
    output_close(&out);
}

static bool table_check(table *saved, int64_t count) {
    const cv_array *x = saved->x;
    saved->columns = x->ndim == 2 ? x->shape[1] : 1;
    if (dtype_is_complex(x->dtype))
        return fail(CV_TYPE_ERROR, "a table holds real numbers, not %s", dtype_name(x->dtype));
    if (x->ndim < 1 || x->ndim > 2 || saved->columns < 1 || saved->columns > CSV_MAX_COLUMNS)
        return fail(CV_SHAPE_ERROR, "x must be a vector or a matrix of 1 to %d columns, not %s",
                    CSV_MAX_COLUMNS, shape_text(x->shape, x->ndim).text);
    if (array_size(x) > CSV_MAX_BYTES / 2)
        return size_fail();
    if (count > 0 && count != saved->columns)
        return fail(CV_SHAPE_ERROR, "there are %" PRId64 " names for %" PRId64 " columns", count,
                    saved->columns);
    for (int64_t i = 0; i < count; i++)
        if (!saved->names[i] || !utf8_is_valid(saved->names[i], strlen(saved->names[i])))
            return fail(CV_INVALID_ARGUMENT, "each name must be text in UTF-8");
    if (!saved->decimal)
        saved->decimal = '.';
    if (!saved->separator)
        saved->separator = saved->decimal == ',' ? ';' : ',';
    return saved->separator != saved->decimal ||
           fail(CV_INVALID_ARGUMENT, "separator and decimal must differ");
}

cv_status cv_save_csv(const char *path, const cv_array *x, const char *const *names, int64_t count,
                      const char *separator, const char *decimal) {
    call_begin(__func__);
    table saved = {.names = count > 0 ? names : NULL};
    device *cpu;
    if (require(path, "path") && (saved.x = array_argument(x, "x")) &&
        list_check((const void *)names, count, CSV_MAX_COLUMNS, "names") &&
        csv_marks_check(&saved.separator, &saved.decimal, separator, decimal) &&
        table_check(&saved, count) && (cpu = device_get(CV_DEVICE_CPU)) &&
        (saved.x = array_packed(array_moved(saved.x, cpu), CV_ROW_MAJOR)))
        file_write(path, &saved);
    return call_end();
}
