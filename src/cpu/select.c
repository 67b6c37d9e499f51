/* Radix selection: each byte of the wanted key, from the top, narrows a row's candidates. */
#include "cpu/keys.h"

enum { FEW_CANDIDATES = 12, LISTED = 4 * KEY_BLOCK };

/* The element sought has the rank `rank` among the `count` keys with key & mask == prefix. */
typedef struct candidates {
    const selection *work;
    key_reader reader;
    int64_t first, rank, count;
    uint64_t mask, prefix;
    int shift; /* of the last digit that was chosen */
} candidates;

static int64_t read_block(uint64_t *keys, const candidates *left, int64_t start) {
    const int64_t count = min64(KEY_BLOCK, left->work->rows.length - start);
    keys_read(keys, &left->reader, left->work->rows.data, left->first + start, count);
    return count;
}

static int64_t rank_beside_nan(const candidates *left) {
    const int64_t length = left->work->rows.length;
    const uint64_t nan = UINT64_MAX >> (64 - 8 * left->reader.size);
    uint64_t keys[KEY_BLOCK];
    int64_t numbers = 0;
    for (int64_t start = 0; start < length; start += KEY_BLOCK)
        for (int64_t i = 0, count = read_block(keys, left, start); i < count; i++)
            numbers += keys[i] != nan;
    if (numbers == length)
        return left->rank;
    return left->work->rule == RANK_NAN_WINS ? numbers : (numbers - 1) / 2;
}

static void count_next_digits(int64_t *counts, const candidates *left, const uint64_t *keys,
                              int64_t count) {
    const candidates known = *left;
    for (int64_t i = 0; i < count; i++)
        counts[keys[i] >> (known.shift - 8) & 255] += (keys[i] & known.mask) == known.prefix;
}

static void choose_digit(candidates *left, const int64_t *counts) {
    uint64_t digit = 0;
    while (left->rank >= counts[digit])
        left->rank -= counts[digit++];
    left->count = counts[digit];
    left->shift -= 8;
    left->mask |= UINT64_C(255) << left->shift;
    left->prefix |= digit << left->shift;
}

static void narrow_row(candidates *left) {
    int64_t counts[DIGIT_VALUES] = {0};
    uint64_t keys[KEY_BLOCK];
    for (int64_t start = 0; start < left->work->rows.length; start += KEY_BLOCK)
        count_next_digits(counts, left, keys, read_block(keys, left, start));
    choose_digit(left, counts);
}

/* The position of the wanted element, once the candidates are all equal. */
static int64_t find_tie(const candidates *left) {
    uint64_t keys[KEY_BLOCK];
    int64_t rank = left->rank;
    for (int64_t start = 0;; start += KEY_BLOCK)
        for (int64_t i = 0, count = read_block(keys, left, start); i < count; i++)
            if (keys[i] == left->prefix && rank-- == 0)
                return start + i;
}

/* A spare entry takes what is written before it is known to be no candidate. */
typedef struct candidate_list {
    uint64_t keys[LISTED + 1];
    int64_t positions[LISTED + 1];
} candidate_list;

static void list_candidates(candidate_list *list, const candidates *left) {
    const candidates known = *left;
    uint64_t keys[KEY_BLOCK];
    for (int64_t start = 0, listed = 0; listed < known.count; start += KEY_BLOCK) {
        for (int64_t i = 0, count = read_block(keys, left, start); i < count; i++) {
            list->keys[listed] = keys[i];
            list->positions[listed] = start + i;
            listed += (keys[i] & known.mask) == known.prefix;
        }
    }
}

static void narrow_list(candidate_list *list, candidates *left) {
    int64_t counts[DIGIT_VALUES] = {0};
    count_next_digits(counts, left, list->keys, left->count);
    choose_digit(left, counts);
    const candidates known = *left;
    for (int64_t i = 0, kept = 0; kept < known.count; i++) {
        const uint64_t key = list->keys[i];
        list->keys[kept] = key;
        list->positions[kept] = list->positions[i];
        kept += (key & known.mask) == known.prefix;
    }
}

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see that the list holds the wanted element. */
static int64_t rank_in_list(const candidate_list *list, int64_t count, int64_t entry) {
    int64_t rank = 0;
    for (int64_t i = 0; i < count; i++)
        rank += i < entry ? list->keys[i] <= list->keys[entry] : list->keys[i] < list->keys[entry];
    return rank;
}

static int64_t find_position(candidates *left) {
    while (left->count > LISTED && left->shift > 0)
        narrow_row(left);
    if (left->shift == 0)
        return find_tie(left);
    candidate_list list;
    list_candidates(&list, left);
    while (left->count > FEW_CANDIDATES && left->shift > 0)
        narrow_list(&list, left);
    int64_t entry = left->shift == 0 ? left->rank : 0;
    while (rank_in_list(&list, left->count, entry) != left->rank)
        entry++;
    return list.positions[entry];
}
/* NOLINTEND(clang-analyzer-core.*) */

static void select_row(void *context, int64_t row, int worker) {
    (void)worker;
    candidates left = *(const candidates *)context;
    const selection *work = left.work;
    left.first = row * work->rows.length;
    if (work->rule != RANK_GIVEN)
        left.rank = rank_beside_nan(&left);
    const int64_t position = find_position(&left);
    element_move(work->values, row, work->rows.data, left.first + position, left.reader.size);
    work->positions[row] = position + work->origin;
}

/* From `first` on; or `count`, if there is none. */
static int64_t first_below(const uint64_t *keys, int64_t first, int64_t count, uint64_t bar) {
    while (first + 4 <= count && keys[first] >= bar && keys[first + 1] >= bar &&
           keys[first + 2] >= bar && keys[first + 3] >= bar)
        first += 4;
    while (first < count && keys[first] >= bar)
        first++;
    return first;
}

/* The best so far are kept in order. Few later elements beat the last of them. */
static void list_leaders(void *context, int64_t row, int worker) {
    (void)worker;
    candidates left = *(const candidates *)context;
    const selection *work = left.work;
    const int64_t last = work->rank;
    int64_t *positions = work->positions + row * (last + 1);
    uint64_t keys[KEY_BLOCK], best[MOST_LEADING], bar = 0;
    left.first = row * work->rows.length;
    for (int64_t start = 0; start < work->rows.length; start += KEY_BLOCK) {
        for (int64_t i = 0, count = read_block(keys, &left, start); i < count; i++) {
            if (start + i > last && (i = first_below(keys, i, count, bar)) == count)
                break;
            int64_t place = min64(start + i, last);
            for (; place > 0 && best[place - 1] > keys[i]; place--) {
                best[place] = best[place - 1];
                positions[place] = positions[place - 1];
            }
            best[place] = keys[i];
            positions[place] = start + i + work->origin;
            bar = best[min64(start + i, last)];
        }
    }
}

bool cpu_select(device *self, const selection *work) {
    (void)self;
    candidates all = {.work = work,
                      .reader = key_reader_of(&work->rows),
                      .rank = work->rank,
                      .count = work->rows.length,
                      .shift = 8 * (int)dtype_size(work->rows.dtype)};
    cpu_parallel(work->leading ? list_leaders : select_row, &all, work->rows.count,
                 cpu_workers(16 * work->rows.count * all.count));
    return true;
}
