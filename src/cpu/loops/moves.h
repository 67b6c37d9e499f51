/* The loops that move elements, for each size of element. */
#include "cpu/loops/common.h"

SPECIALISED void move_run(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                          int64_t count, int64_t size) {
    UNROLLED FOR_EACH (i, count)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, (size_t)size);
}

/* In whole vectors, of which the last may overlap the one before it. */
SPECIALISED void fill_run(char *to, const char *from, int64_t count, int64_t size) {
    enum { VECTOR = 32 };
    const int64_t last = count * size - VECTOR;
    char element[MAX_ELEMENT_BYTES], pattern[VECTOR];
    memcpy(element, from, (size_t)size);
    if (last < 0) {
        FOR_EACH (i, count)
            memcpy(to + i * size, element, (size_t)size);
        return;
    }
    for (int64_t at = 0; at < VECTOR; at += size)
        memcpy(pattern + at, element, (size_t)size);
    UNROLLED for (int64_t at = 0; at < last; at += VECTOR) { memcpy(to + at, pattern, VECTOR); }
    memcpy(to + last, pattern, VECTOR);
}

SPECIALISED void read_rows(char *to, const char *from, window place, int64_t stride, int64_t size) {
    for (int64_t i = 0; i < place.rows; i++) {
        char *row = to + i * place.columns * size;
        const char *first = from + i * place.row_stride * size;
        /* The drop-in interfaces pass on a caller's arrays even if they overlap. */
        if (stride == 1)
            memmove(row, first, (size_t)(place.columns * size));
        else if (stride == 0)
            fill_run(row, first, place.columns, size);
        else
            move_run(row, 1, first, stride, place.columns, size);
    }
}

/* Down the columns if the rows are very short, or if that is the order in memory and one row's
 * cache lines might not last until the next. */
static inline bool goes_down(const window *place) {
    const int64_t across = abs64(place->column_stride);
    return place->columns < 8
               ? place->rows > place->columns
               : place->rows >= 8 && across > 32 && abs64(place->row_stride) < across;
}

/* The processor does not foresee short runs that lie far apart, so this asks for those of the next
 * patch, `ahead` bytes further on. That may be outside the array, which a prefetch ignores. */
static inline void prefetch_runs(const char *first, int64_t runs, int64_t apart, int64_t bytes,
                                 int64_t ahead) {
    if (abs64(apart) < 8 * CACHE_LINE || bytes > 4 * CACHE_LINE)
        return;
    for (int64_t i = 0; i < runs; i++)
        for (int64_t at = 0; at < bytes; at += CACHE_LINE)
            PREFETCH((uintptr_t)first + (uintptr_t)(ahead + i * apart + at));
}

SPECIALISED void read_window(char *to, const char *from, window place, int64_t size) {
    if (place.row_stride == 1)
        prefetch_runs(from, place.columns, place.column_stride * size, place.rows * size,
                      place.columns * place.column_stride * size);
    if (goes_down(&place))
        for (int64_t j = 0; j < place.columns; j++)
            move_run(to + j * size, place.columns, from + j * place.column_stride * size,
                     place.row_stride, place.rows, size);
    else if (place.column_stride == 1) /* The strides that are worth a loop of their own. */
        read_rows(to, from, place, 1, size);
    else if (place.column_stride == 0)
        read_rows(to, from, place, 0, size);
    else if (place.column_stride == -1)
        read_rows(to, from, place, -1, size);
    else if (place.column_stride == 2)
        read_rows(to, from, place, 2, size);
    else
        read_rows(to, from, place, place.column_stride, size);
}

SPECIALISED void write_window(char *to, const char *from, window place, int64_t size) {
    if (place.column_stride == 1)
        prefetch_runs(to, place.rows, place.row_stride * size, place.columns * size,
                      place.columns * size);
    if (goes_down(&place))
        for (int64_t j = 0; j < place.columns; j++)
            move_run(to + j * place.column_stride * size, place.row_stride, from + j * size,
                     place.columns, place.rows, size);
    else if (place.column_stride == 1) /* The source may be the destination itself. */
        for (int64_t i = 0; i < place.rows; i++)
            memmove(to + i * place.row_stride * size, from + i * place.columns * size,
                    (size_t)(place.columns * size));
    else
        for (int64_t i = 0; i < place.rows; i++)
            move_run(to + i * place.row_stride * size, place.column_stride,
                     from + i * place.columns * size, 1, place.columns, size);
}

SPECIALISED void gather_run(char *to, const char *from, const i64 *offsets, int64_t count,
                            int64_t size) {
    static const char zero[MAX_ELEMENT_BYTES];
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, offsets[i] < 0 ? zero : from + offsets[i] * size, (size_t)size);
}

SPECIALISED void scatter_run(char *to, const char *from, const i64 *offsets, int64_t count,
                             int64_t size) {
    for (int64_t i = 0; i < count; i++)
        if (offsets[i] >= 0)
            memmove(to + offsets[i] * size, from + i * size, (size_t)size);
}

/* Every element is written and only the flagged ones stay, so there is no branch to mispredict. */
SPECIALISED int64_t keep_run(char *to, const char *from, const i32 *flags, int64_t count,
                             int64_t size) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        memcpy(to + kept * size, from + i * size, (size_t)size);
        kept += flags[i];
    }
    return kept;
}

#define MOVE_LOOPS(size)                                                                      \
    static void read_##size(void *to, const void *from, const window *place) {                \
        read_window(to, from, *place, size);                                                  \
    }                                                                                         \
    static void write_##size(void *to, const void *from, const window *place) {               \
        write_window(to, from, *place, size);                                                 \
    }                                                                                         \
    LOOP(gather_##size) { (void)c, gather_run(out, a, b, count, size); }                      \
    LOOP(scatter_##size) { (void)c, scatter_run(out, a, b, count, size); }                    \
    static int64_t keep_##size(void *to, const void *from, const i32 *flags, int64_t count) { \
        return keep_run(to, from, flags, count, size);                                        \
    }
MOVE_LOOPS(1)
MOVE_LOOPS(2)
MOVE_LOOPS(4)
MOVE_LOOPS(8)
MOVE_LOOPS(16)

static int64_t count_flags(const i32 *flags, int64_t count) {
    i32 total = 0;
    for (int64_t i = 0; i < count; i++)
        total += flags[i];
    return total;
}
