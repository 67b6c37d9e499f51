/* Searching among keys. */
#include "cpu/keys.h"

/* A block's searches halve their ranges in step, so none waits for another's reads or branches. */
static void search_block(void *context, int64_t block, int worker) {
    (void)worker;
    const searching *work = context;
    const key_reader reader = key_reader_of(&work->rows);
    const int64_t first = block * KEY_BLOCK, length = work->rows.length;
    const int64_t count = min64(KEY_BLOCK, work->rows.count * work->queries - first);
    const bool right = work->right;
    uint64_t wanted[KEY_BLOCK], elements[KEY_BLOCK], keys[KEY_BLOCK];
    int64_t places[KEY_BLOCK]; /* where each range starts, among all the rows' elements */
    keys_read(wanted, &reader, work->values, first, count);
    for (int64_t i = 0; i < count; i++)
        places[i] = (first + i) / work->queries * length;
    for (int64_t left = length; left > 0; left /= 2) {
        const char *middle = (const char *)work->rows.data + (left - 1) / 2 * reader.size;
        cpu_moves(reader.size)->gather(elements, middle, places, NULL, count);
        keys_read(keys, &reader, elements, 0, count);
        for (int64_t i = 0; i < count; i++)
            places[i] += (right ? keys[i] <= wanted[i] : keys[i] < wanted[i]) * (left - left / 2);
    }
    for (int64_t i = 0; i < count; i++)
        work->positions[first + i] =
            places[i] - (first + i) / work->queries * length + work->origin;
}

bool cpu_search(device *self, const searching *work) {
    (void)self;
    searching job = *work;
    const int64_t total = work->rows.count * work->queries;
    cpu_parallel(search_block, &job, divide_up(total, KEY_BLOCK), cpu_workers(100 * total));
    return true;
}
