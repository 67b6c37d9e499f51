/* Positions, maps and derived variables, as lists of words. Equal lists are kept once, so their
 * numbers compare as they do. */
#include "plan/planner.h"

#include <string.h>

/* The words before a list. */
enum { NEXT = -4, LENGTH = -3, MEMO = -2, HEAD = 4 };
/* Number 0 is all zeros, which is the position 0, and a map to it. It also stands in after a
 * failure. */
enum { LONGEST = 2 + CV_MAX_DIMS };

bool words_reset(planner *p) {
    if (!LIST_RESERVE(p->words, p->word_room, 256))
        return false;
    memset(p->words, 0, LONGEST * sizeof *p->words);
    memset(p->buckets, 0, sizeof p->buckets);
    p->word_count = LONGEST;
    return true;
}

static int words_keep(planner *p, const int64_t *list, int length) {
    uint64_t hash = 0;
    for (int i = 0; i < length; i++)
        hash = (hash ^ hash >> 29 ^ (uint64_t)list[i]) * UINT64_C(0x9e3779b97f4a7c15);
    if (extents_equal(list, p->words, length))
        return 0;
    int *bucket = &p->buckets[(hash >> 32) % WORD_BUCKETS];
    for (int at = *bucket; at; at = (int)p->words[at + NEXT])
        if (p->words[at + LENGTH] == length && extents_equal(list, &p->words[at], length))
            return at;
    if (!LIST_RESERVE(p->words, p->word_room, p->word_count + HEAD + length))
        return 0;
    const int at = p->word_count + HEAD;
    p->words[at + NEXT] = *bucket;
    p->words[at + LENGTH] = length;
    p->words[at + MEMO] = p->words[at + MEMO + 1] = -1;
    memcpy(&p->words[at], list, (size_t)length * sizeof *list);
    p->word_count = at + length;
    return *bucket = at;
}

/* Each kind of list starts with the axes that it depends on. Above them is a bit for whether it
 * depends on a use's value. */
#define HAS_VALUES (UINT64_C(1) << 62)

/* ---- Variables ---- */

int position_derive(planner *p, derived variable) {
    const uint64_t axes = variable.kind == DERIVED_VALUE ? variable.axes | HAS_VALUES
                                                         : (uint64_t)p->words[variable.from];
    const int64_t list[] = {(int64_t)axes, ~(int64_t)variable.kind, variable.from, variable.extent,
                            variable.how};
    const int number = words_keep(p, list, COUNT_OF(list));
    return number ? position_keep(p, &(position){0, 1, {FIRST_DERIVED + number}, {1}}) : 0;
}

derived derived_at(const planner *p, int variable) {
    const int64_t *list = &p->words[variable - FIRST_DERIVED];
    return (derived){(derived_kind)~list[1], (int)list[2], list[3], list[4],
                     (uint64_t)list[0] & ~HAS_VALUES};
}

int64_t *derived_memo(planner *p, int variable) {
    return &p->words[variable - FIRST_DERIVED + MEMO];
}

int64_t variable_extent(const planner *p, const kernel *host, int variable) {
    return variable < FIRST_DERIVED ? host->axes[variable].extent : derived_at(p, variable).extent;
}

/* ---- Positions ---- */

int position_keep(planner *p, const position *at) {
    _Static_assert(3 + 2 * MOST_VARIABLES <= LONGEST, "number 0 is as long as any position");
    int64_t list[LONGEST] = {0, at->count, at->offset};
    for (int i = 0; i < at->count; i++) {
        const int variable = at->variables[i];
        list[0] |=
            variable < FIRST_DERIVED ? INT64_C(1) << variable : p->words[variable - FIRST_DERIVED];
        list[3 + 2 * i] = variable;
        list[4 + 2 * i] = at->factors[i];
    }
    return words_keep(p, list, 3 + 2 * at->count);
}

position position_at(const planner *p, int number) {
    const int64_t *list = &p->words[number];
    position at = {list[2], (int)list[1]};
    for (int i = 0; i < at.count; i++) {
        at.variables[i] = (int)list[3 + 2 * i];
        at.factors[i] = list[4 + 2 * i];
    }
    return at;
}

void position_range(int64_t *lowest, int64_t *highest, const planner *p, const kernel *host,
                    const position *at) {
    *lowest = *highest = at->offset;
    for (int i = 0; i < at->count; i++)
        *(at->factors[i] < 0 ? lowest : highest) +=
            at->factors[i] * (variable_extent(p, host, at->variables[i]) - 1);
}

bool position_add(position *sum, const position *added, int64_t factor) {
    position merged = {sum->offset + added->offset * factor};
    for (int i = 0, j = 0; i < sum->count || j < added->count;) {
        const int own = i < sum->count ? sum->variables[i] : INT32_MAX;
        const int other = j < added->count ? added->variables[j] : INT32_MAX;
        const int64_t total = (own <= other ? sum->factors[i++] : 0) +
                              (other <= own ? added->factors[j++] * factor : 0);
        if (total == 0)
            continue;
        if (merged.count == MOST_VARIABLES)
            return false;
        merged.variables[merged.count] = own <= other ? own : other;
        merged.factors[merged.count++] = total;
    }
    *sum = merged;
    return true;
}

/* ---- Maps ---- */

int map_keep(planner *p, const int *positions, int ndim) {
    int64_t list[LONGEST];
    list[0] = 0;
    for (int d = 0; d < ndim; d++) {
        list[0] |= p->words[positions[d]];
        list[1 + d] = positions[d];
    }
    return words_keep(p, list, 1 + ndim);
}

int map_position(const planner *p, int map, int axis) { return (int)p->words[map + 1 + axis]; }

axis_set map_axes(const planner *p, int map) { return (uint64_t)p->words[map] & ~HAS_VALUES; }

bool map_has_values(const planner *p, int map) { return (uint64_t)p->words[map] & HAS_VALUES; }

bool map_flatten(position *flat, const planner *p, int map, const int64_t *strides, int ndim) {
    *flat = (position){0};
    for (int d = 0; d < ndim; d++) {
        const position along = position_at(p, map_position(p, map, d));
        if (!position_add(flat, &along, strides[d]))
            return false;
    }
    return true;
}
