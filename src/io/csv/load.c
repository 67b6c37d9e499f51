/* Reading a table: find its header, survey its rows for their size and decimal mark, and convert.
 */
#include "io/csv/csv.h"
#include "io/unicode.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <string.h>

/* The decimal marks under which something is a number. */
enum { POINT = 1, COMMA = 2, EITHER = 3 };

/* A cell, and where it is. */
typedef struct place {
    csv_cursor at;
    csv_cell cell;
    int column;
} place;

/* The counts are of cells. `extent` reaches the last that is filled, and is 0 past the last row. */
typedef struct row {
    csv_cursor start;
    int cells, extent, filled, quoted, texts, bare_numbers;
    bool starts_as_number, has_comma, has_point;
} row;

typedef struct table {
    csv_cursor body;
    row header;
    bool guessed; /* the separator */
    unsigned marks;
    int64_t rows;
    int columns;
} table;

static bool cell_fail(const place *where, const char *cause, const char *ending) {
    const csv_cell *cell = &where->cell;
    return csv_fail(&where->at, "'%.*s' in column %d %s%s", (int)min64(cell->end - cell->start, 40),
                    cell->start, where->column + 1, cause, ending);
}

static bool cell_has(const csv_cell *cell, char c) {
    return memchr(cell->start, c, (size_t)(cell->end - cell->start));
}

static unsigned cell_marks(csv_number *number, const csv_cell *cell) {
    const unsigned point = csv_number_parse(number, cell, '.') ? POINT : 0;
    if (point && !cell_has(cell, '.') && !cell_has(cell, ','))
        return EITHER;
    return point | (csv_number_parse(number, cell, ',') ? COMMA : 0);
}

/* The next row that is not empty. */
static bool row_read(csv_cursor *at, row *found) {
    do {
        *found = (row){.start = *at};
        for (csv_cell cell = {0}; !cell.last;) {
            if (!csv_cell_read(at, &cell))
                return false;
            if (++found->cells > CSV_MAX_COLUMNS)
                return csv_fail(at, "the row is past the limit of %d columns", CSV_MAX_COLUMNS);
            found->quoted += cell.quoted;
            if (cell.start == cell.end)
                continue;
            csv_number number;
            const bool is_number = cell_marks(&number, &cell);
            if (found->filled++ == 0)
                found->starts_as_number = !cell.quoted && csv_starts_as_number(cell.start);
            found->extent = found->cells;
            found->texts += !is_number;
            found->bare_numbers += is_number && !cell.quoted && number.count > 0;
            found->has_comma |= cell_has(&cell, ',');
            found->has_point |= cell_has(&cell, '.');
        }
        csv_line_skip(at);
    } while (!found->extent && *at->next);
    return true;
}

/* ---- The header ---- */

static bool width_fail(const row *wrong, int cells, const row *other) {
    return csv_fail(&wrong->start, "the row has %d cell%s, but line %" PRId64 " has %d", cells,
                    cells == 1 ? "" : "s", other->start.line,
                    cells > other->cells ? other->cells : other->extent);
}

static bool header_doubt(const row *first) {
    return csv_fail(&first->start, "this row could be names or numbers; pass header or skip");
}

/* Finds the first row that is no title. `numbers` is the first without text, if there is one. */
static bool titles_skip(const table *read, const row *numbers, row *first) {
    row above = {0};
    for (csv_cursor at = read->body; row_read(&at, first) && first->texts > 0; above = *first) {
        const bool is_wide = first->filled > 1 && first->extent >= numbers->extent;
        /* In a single column, this is a faulty value and no name. */
        if (first->starts_as_number && above.extent && !at.separator)
            break;
        if ((is_wide && *first->start.next != '#') || (!numbers->extent && !at.separator) ||
            (first->starts_as_number && first->bare_numbers))
            return true;
    }
    if (!above.extent)
        return true;
    if (above.cells >= numbers->extent &&
        (numbers->extent <= 1 || above.extent > 1 || above.quoted == above.cells))
        *first = above;
    else if (above.filled > 1 && *above.start.next != '#')
        return width_fail(&above, above.cells, numbers);
    else if (read->guessed && read->body.separator == ',' && above.cells == 1 &&
             numbers->cells == 2 && !numbers->has_point)
        return csv_fail(&numbers->start, "the comma could be a separator or a decimal mark; "
                                         "pass separator or decimal");
    return true;
}

static bool header_find(table *read, cv_header header) {
    csv_cursor at = read->body;
    row numbers, first, second;
    while (row_read(&at, &numbers) && numbers.texts > 0) {
    }
    if (call_failed() || !titles_skip(read, &numbers, &first))
        return false;
    if (!first.extent)
        return fail(CV_FILE_ERROR, "%s: the file holds no table", at.path);
    read->body = at = first.start;
    row_read(&at, &first);
    const csv_cursor after = at;
    if (!row_read(&at, &second))
        return false;
    if (header == CV_HEADER_AUTO) {
        const bool set_off = first.quoted == first.cells && !second.quoted;
        if (first.texts ? first.bare_numbers > 0 : set_off && (first.has_comma || !second.extent))
            return header_doubt(&first);
        header = first.texts || set_off ? CV_HEADER_PRESENT : CV_HEADER_ABSENT;
    }
    if (header == CV_HEADER_PRESENT) {
        read->header = first;
        read->body = after;
    }
    return true;
}

/* Each name and a zero byte, in the call's scratch. */
static char *names_read(const table *read, int64_t *bytes) {
    csv_cursor at = read->header.start;
    char *start = call_scratch(at.next ? read->body.next - at.next + 1 : 1, 1), *out = start;
    csv_cell cell;
    for (int i = 0; start && at.next && i < read->columns && csv_cell_read(&at, &cell); i++) {
        if (!utf8_is_valid(cell.start, (size_t)(cell.end - cell.start)))
            csv_fail(&at, "the names are not in UTF-8; save the file in that encoding");
        for (const char *next = cell.start; next < cell.end; next++) {
            *out++ = *next;
            next += cell.quoted && *next == '"';
        }
        *out++ = 0;
    }
    *bytes = out - start;
    return call_failed() ? NULL : start;
}

/* ---- The rows ---- */

/* Narrows the table's marks to those that suit a row, and notes the first cell that they would
 * read differently. A point is in doubt only among semicolons. */
static bool marks_narrow(table *read, const row *found, place *marked) {
    place here = {.at = found->start};
    for (; here.column < found->extent && csv_cell_read(&here.at, &here.cell); here.column++) {
        csv_number number;
        const unsigned marks = cell_marks(&number, &here.cell);
        if (!marks && here.cell.end - here.cell.start > CSV_MAX_NUMBER)
            return csv_fail(&here.at, "a cell is past the limit of %d bytes", CSV_MAX_NUMBER);
        if (!marks)
            return cell_fail(&here, "is not a number",
                             read->rows ? "" : "; if the header is here or below, pass skip");
        if (!(read->marks &= marks))
            return cell_fail(&here, "has another decimal mark than the table's", "");
        if (marks == EITHER && !marked->cell.start &&
            (cell_has(&here.cell, ',') || (here.at.separator == ';' && cell_has(&here.cell, '.'))))
            *marked = here;
    }
    return true;
}

/* Last columns that have no name and no value are only trailing separators, and do not count. */
static bool rows_survey(table *read) {
    row first = read->header, widest = first, shortest = first, found;
    place marked = {0};
    for (csv_cursor at = read->body; row_read(&at, &found) && found.extent; read->rows++) {
        if (!first.extent)
            first = shortest = found;
        const bool may_differ =
            found.texts || found.has_comma || (found.has_point && read->marks != POINT);
        if (may_differ && !marks_narrow(read, &found, &marked))
            return false;
        if (found.extent > first.cells)
            return width_fail(&found, found.extent, &first);
        if (found.extent > widest.extent)
            widest = found;
        if (found.cells < shortest.cells)
            shortest = found;
        if (shortest.cells < widest.extent)
            return width_fail(&shortest, shortest.cells, &widest);
    }
    read->columns = widest.extent;
    if (read->marks == EITHER && marked.cell.start)
        return cell_fail(&marked, "could have a decimal mark or one of thousands",
                         "; pass decimal");
    return !call_failed();
}

static bool row_is_empty(csv_cursor at) {
    csv_cell cell;
    while (csv_cell_read(&at, &cell) && cell.start == cell.end)
        if (cell.last)
            return true;
    return false;
}

static bool rows_convert(const table *read, char *out, cv_dtype dtype, bool keep_integers) {
    place here = {.at = read->body};
    for (int64_t done = 0; done < read->rows; csv_line_skip(&here.at)) {
        const bool empty = row_is_empty(here.at);
        done += !empty;
        for (here.column = 0; !empty && here.column < read->columns; here.column++) {
            csv_number number;
            scalar value;
            csv_cell_read(&here.at, &here.cell);
            csv_number_parse(&number, &here.cell, read->marks == COMMA ? ',' : '.');
            if (keep_integers && csv_number_is_wide(&number))
                return cell_fail(&here, "would be rounded in float64", "; pass dtype");
            if (!csv_number_convert(&value, &number, dtype))
                return cell_fail(&here, "is not a value of ", dtype_name(dtype));
            scalar_store(out, value, dtype);
            out += dtype_size(dtype);
        }
    }
    return true;
}

static bool table_survey(table *read, char decimal, cv_header header, int64_t skip) {
    csv_cursor *body = &read->body;
    while (skip-- > 0 && *body->next)
        csv_line_skip(body);
    read->guessed = !body->separator && !decimal;
    if (!body->separator)
        body->separator = csv_separator_find(body->next, decimal);
    read->marks = decimal == '.' ? POINT : decimal == ',' ? COMMA : EITHER;
    return header_find(read, header) && rows_survey(read);
}

static bool options_check(cv_dtype *dtype, cv_header header, int64_t skip) {
    if ((unsigned)header > CV_HEADER_ABSENT)
        return fail(CV_INVALID_ARGUMENT, "header must be a cv_header, not %d", (int)header);
    if (skip < 0)
        return fail(CV_INVALID_ARGUMENT, "skip must not be negative");
    return dtype_choose(dtype, CV_FLOAT64) &&
           (!dtype_is_complex(*dtype) ||
            fail(CV_TYPE_ERROR, "a table holds real numbers, not %s", dtype_name(*dtype)));
}

cv_status cv_load_csv(cv_array **result, cv_array **names, const char *path, cv_dtype dtype,
                      cv_device id, const char *separator, const char *decimal, cv_header header,
                      int64_t skip) {
    call_begin(__func__);
    const bool automatic = dtype == CV_DTYPE_AUTO;
    table read = {.body = {.path = path, .line = 1}};
    device *where, *cpu;
    char mark;
    if (!require(path, "path") || !options_check(&dtype, header, skip) ||
        !csv_marks_check(&read.body.separator, &mark, separator, decimal) ||
        !(where = device_get(id)) || !(cpu = device_get(CV_DEVICE_CPU)) ||
        !(read.body.next = csv_text_read(path)) ||
        !UNLOCKED(table_survey(&read, mark, header, skip)))
        return call_end();
    int64_t bytes = 0;
    const char *listed = names ? names_read(&read, &bytes) : NULL;
    cv_array *list = listed ? array_upload(listed, &bytes, 1, CV_UINT8, CV_ROW_MAJOR, cpu) : NULL;
    const int64_t shape[] = {read.rows, read.columns};
    cv_array *x = result && !call_failed() ? array_new(shape, 2, dtype, CV_ROW_MAJOR, cpu) : NULL;
    if (x && UNLOCKED(rows_convert(&read, array_data(x), dtype, automatic)))
        x = array_moved(x, where);
    return call_return_pair(result, x, names, list);
}
