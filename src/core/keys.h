/* Work on the order of elements. An element's key is an unsigned integer of its size that ascends
 * with it, and is the same for every NaN, which is the greatest, and for both zeros. */
#ifndef CORE_KEYS_H
#define CORE_KEYS_H

#include "core/dtype.h"

/* Packed rows of a real type, and the direction of their order. */
typedef struct key_rows {
    const void *data;
    int64_t count, length;
    cv_dtype dtype;
    bool descending;
} key_rows;

/* How an element's bits become its key. Those of a float are first negated if its sign is set, have
 * the sign set if not, and are all set for a NaN. */
typedef struct key_rule {
    uint64_t infinity; /* the bits of that float, or 0 for an integer */
    uint64_t flip;     /* the bits to invert at the end */
} key_rule;

key_rule key_rule_of(const key_rows *rows);

/* A stable sort of each row. One of the results may be NULL. Unless elements are single bytes,
 * `values` may be the rows themselves, or rows longer than LONG_SORT may lie in `positions`: the
 * first pass reads them all, and writes only scratch memory. */
enum { LONG_SORT = 4096 };
typedef struct sorting {
    key_rows rows;
    void *values;
    int64_t *positions, origin;
    /* The rest is for longer rows, and may be 0. With `narrow`, elements have two bytes and the
     * positions go there, from 0, while the first pass uses `positions` in place of scratch. */
    uint32_t *narrow;
    /* With these, there is one row of elements of one or two bytes. Only the first `kept` positions
     * are written, `stride` apart. */
    int64_t kept, stride;
} sorting;

typedef enum rank_rule {
    RANK_GIVEN,
    RANK_NAN_WINS,    /* the first NaN instead, if there is one */
    RANK_WITHOUT_NAN, /* the lower middle of the other elements, if there are any */
} rank_rule;

/* The element of each row that a stable sort would put at `rank`, from 0. */
typedef struct selection {
    key_rows rows;
    int64_t rank;
    rank_rule rule; /* RANK_GIVEN if the rows descend */
    void *values;
    int64_t *positions, origin;
    /* For a given rank below MOST_LEADING: no values, and the positions of all the
     * ranks up to it. */
    bool leading;
} selection;
enum { MOST_LEADING = 64 };

/* For each of `queries` values of the same type for each sorted row, which may be empty: origin
 * plus how many of the row's keys are below the value's, or with `right` not above it. */
typedef struct searching {
    key_rows rows;
    const void *values;
    int64_t queries;
    bool right;
    int64_t *positions, origin;
} searching;

/* Radix passes go to and fro between two pairs of buffers, and the last writes the results. */
typedef struct sort_pass {
    const void *from_values, *from_positions; /* the first pass has no positions to read */
    void *to_values, *to_positions;           /* NULL for what is not needed */
    /* If not 0, the positions are the result: 64-bit, from the origin, and laid out as asked. */
    int64_t kept, stride;
} sort_pass;

/* The bytes of a position between passes. */
static inline int64_t sort_position_size(int64_t length) { return length <= UINT32_MAX ? 4 : 8; }

/* Plans a pass for each byte of the key, with scratch that lasts for the command. */
struct device;
bool sort_plan(sort_pass passes[8], const sorting *work, struct device *where);

#endif
