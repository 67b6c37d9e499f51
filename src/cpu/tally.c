/* Counting into bins. Where they are few, parts of the input get bins of their own. The parts
 * follow from the sizes alone, so the threads have no say in the bits. */
#include "cpu/cpu.h"

#include <string.h>

enum { BLOCK = 1024, MOST_PARTS = 16, LEAST_PART = 1 << 16, ELEMENTS_PER_OWN_BIN = 16 };

typedef union bin {
    int64_t count;
    double weight;
} bin;

typedef struct tallying {
    evaluator *source;
    bool weighted;
    int64_t size, part_size, bins;
    bin *totals, *others; /* of the first part, and of the rest */
} tallying;

static void tally_part(void *context, int64_t part, int worker) {
    const tallying self = *(const tallying *)context;
    bin *own = part == 0 ? self.totals : self.others + (part - 1) * self.bins;
    if (part > 0)
        memset(own, 0, (size_t)self.bins * sizeof *own);
    int64_t places[BLOCK];
    double weights[BLOCK];
    const int64_t end = min64((part + 1) * self.part_size, self.size);
    for (int64_t first = part * self.part_size; first < end; first += BLOCK) {
        const int64_t count = min64(BLOCK, end - first);
        evaluator_read(self.source, worker, first, count, (void *[]){places, weights});
        for (int64_t i = 0; i < count; i++) {
            if (places[i] >= 0 && self.weighted)
                own[places[i]].weight += weights[i];
            else if (places[i] >= 0)
                own[places[i]].count++;
        }
    }
}

bool cpu_tally(device *self, task *work, void *totals, int64_t bins) {
    (void)self;
    const int64_t size = task_size(work);
    const int64_t affordable =
        min64(size / LEAST_PART, size / ELEMENTS_PER_OWN_BIN / max64(bins, 1));
    const int64_t parts = max64(1, min64(affordable, MOST_PARTS));
    const int workers = (int)min64(cpu_workers(4 * size), parts);
    tallying job = {NULL,
                    work->output_count > 1,
                    size,
                    divide_up(size, parts),
                    bins,
                    totals,
                    call_scratch((parts - 1) * bins, sizeof(bin))};
    if (!job.others || !(job.source = evaluator_open(work, workers)))
        return false;
    cpu_parallel(tally_part, &job, parts, workers);
    evaluator_close(job.source);
    for (int64_t part = 1; part < parts; part++) {
        const bin *own = job.others + (part - 1) * bins;
        for (int64_t i = 0; i < bins; i++) {
            if (job.weighted)
                job.totals[i].weight += own[i].weight;
            else
                job.totals[i].count += own[i].count;
        }
    }
    return true;
}
