/* Counting into bins. */
#include "cpu/cpu.h"

enum { BLOCK = 1024 };

bool cpu_tally(device *self, task *work, void *totals, int64_t bins) {
    (void)self;
    (void)bins;
    evaluator *source = evaluator_open(work, 1);
    if (!source)
        return false;
    lock_pause();
    const int64_t size = task_size(work);
    int64_t places[BLOCK];
    double weights[BLOCK];
    for (int64_t first = 0; first < size; first += BLOCK) {
        const int64_t count = min64(BLOCK, size - first);
        evaluator_read(source, 0, first, count, (void *[]){places, weights});
        for (int64_t i = 0; i < count; i++) {
            if (places[i] >= 0 && work->output_count > 1)
                ((double *)totals)[places[i]] += weights[i];
            else if (places[i] >= 0)
                ((int64_t *)totals)[places[i]]++;
        }
    }
    lock_resume();
    evaluator_close(source);
    return true;
}
