/* Searching among keys. */
#include "cpu/keys.h"

static void search_block(void *context, int64_t block, int worker) {
    (void)worker;
    const searching *work = context;
    const key_reader reader = key_reader_of(&work->rows);
    const int64_t first = block * KEY_BLOCK;
    const int64_t count = min64(KEY_BLOCK, work->rows.count * work->queries - first);
    uint64_t wanted[KEY_BLOCK];
    keys_read(wanted, &reader, work->values, first, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t row_start = (first + i) / work->queries * work->rows.length;
        int64_t low = 0, high = work->rows.length;
        while (low < high) {
            const int64_t middle = low + (high - low) / 2;
            uint64_t key;
            keys_read(&key, &reader, work->rows.data, row_start + middle, 1);
            const bool before = key < wanted[i] || (work->right && key == wanted[i]);
            low = before ? middle + 1 : low;
            high = before ? high : middle;
        }
        work->positions[first + i] = low + work->origin;
    }
}

bool cpu_search(device *self, const searching *work) {
    (void)self;
    searching job = *work;
    const int64_t total = work->rows.count * work->queries;
    cpu_parallel(search_block, &job, divide_up(total, KEY_BLOCK), cpu_workers(100 * total));
    return true;
}
