/* The CPU's pool of threads, which computes for its back end and copies for both. */
#ifndef CORE_THREADS_H
#define CORE_THREADS_H

#include "core/call.h"

enum { CACHE_LINE = 64 };

/* Until the first of these, all work runs on its caller's thread. */
bool cpu_threads_open(void);
void cpu_threads_stop(void);

/* How many workers are worth waking for work that takes about `cost` simple steps. At least 1. */
int cpu_workers(int64_t cost);

/* Jobs run outside the call's frame: they may not fail(), allocate from it or start other jobs. */
typedef void cpu_job(void *context, int64_t item, int worker);
/* Runs the job for each item from 0 up to `items`, in any order and in a pause of the call.
 * `worker` is below `workers`, and no two jobs that run at once share it. */
void cpu_parallel(cpu_job *job, void *context, int64_t items, int workers);

/* A NULL `from` gives zeros. */
void cpu_copy(void *to, const void *from, int64_t bytes);
/* Has the system map memory that is about to be overwritten. Each thread takes huge pages of its
 * own, where copies of a few megabytes would have them wait for one another's faults. */
void cpu_touch(void *to, int64_t bytes);

#endif
