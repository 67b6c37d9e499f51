/* The pool of threads. The caller is worker 0; the others start when they are first needed. */
#include "cpu/cpu.h"
#include "platform/platform.h"
#include "platform/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 256,
    /* Waking a thread takes tens of microseconds. */
    COST_PER_WORKER = 1 << 18
};

typedef struct batch {
    cpu_job *job;
    void *context;
    int64_t items;
    atomic_int_fast64_t next;
    int workers;
    int joined, working; /* under the pool's lock */
} batch;

typedef struct thread_pool {
    mutex lock;
    condition posted, finished;
    batch *current;
    bool stopping;
    int started;
} thread_pool;

#define EMPTY_POOL \
    { MUTEX_INITIALIZER, CONDITION_INITIALIZER, CONDITION_INITIALIZER, NULL, false, 0 }

static thread_pool pool = EMPTY_POOL;
static thread helpers[MAX_THREADS];
static int thread_limit = 1;

bool cpu_threads_open(void) {
    char text[PATH_BYTES], *end;
    int64_t wanted = machine_processors();
    if (environment_read(text, "CUDAVEC_THREADS")) {
        wanted = strtoll(text, &end, 10);
        if (*end || wanted < 1)
            return fail(CV_INVALID_ARGUMENT, "CUDAVEC_THREADS is \"%.40s\", not a number above 0",
                        text);
    }
    thread_limit = (int)min64(wanted, MAX_THREADS);
    return true;
}

int cpu_workers(int64_t cost) { return (int)max64(1, min64(cost / COST_PER_WORKER, thread_limit)); }

/* Takes runs of neighbouring items, which suit the prefetcher, and shorter ones towards the end, so
 * that the workers finish together. */
static void batch_work(batch *self, int worker) {
    int_fast64_t first = atomic_load(&self->next);
    while (first < self->items) {
        const int64_t end = first + divide_up(self->items - first, 4 * (int64_t)self->workers);
        if (!atomic_compare_exchange_weak(&self->next, &first, end))
            continue;
        for (; first < end; first++)
            self->job(self->context, first, worker);
    }
}

static void helper_main(void *unused) {
    (void)unused;
    mutex_lock(&pool.lock);
    while (!pool.stopping) {
        batch *work = pool.current;
        if (!work || work->joined == work->workers) {
            condition_wait(&pool.posted, &pool.lock);
            continue;
        }
        const int worker = work->joined++;
        work->working++;
        mutex_unlock(&pool.lock);
        batch_work(work, worker);
        mutex_lock(&pool.lock);
        pool.current = NULL;
        if (--work->working == 0)
            condition_wake_all(&pool.finished);
    }
    mutex_unlock(&pool.lock);
}

/* If the system refuses a thread, the others do its share. */
static void start_helpers(int count) {
    for (; pool.started < count; pool.started++) {
        helpers[pool.started].run = helper_main;
        if (!thread_start(&helpers[pool.started]))
            return;
    }
}

void cpu_parallel(cpu_job *job, void *context, int64_t items, int workers) {
    workers = (int)min64(min64(workers, thread_limit), items);
    if (workers <= 1) {
        for (int64_t item = 0; item < items; item++)
            job(context, item, 0);
        return;
    }
    batch work = {.job = job, .context = context, .items = items, .workers = workers, .joined = 1};
    start_helpers(workers - 1);
    mutex_lock(&pool.lock);
    pool.current = &work;
    mutex_unlock(&pool.lock);
    condition_wake_all(&pool.posted);
    batch_work(&work, 0);
    /* A helper that has not woken by now is not waited for. */
    mutex_lock(&pool.lock);
    pool.current = NULL;
    while (work.working)
        condition_wait(&pool.finished, &pool.lock);
    mutex_unlock(&pool.lock);
}

void cpu_threads_stop(void) {
    mutex_lock(&pool.lock);
    pool.stopping = true;
    mutex_unlock(&pool.lock);
    condition_wake_all(&pool.posted);
    while (pool.started)
        thread_join(&helpers[--pool.started]);
    pool.stopping = false;
}

/* The helpers are gone, and one of them may have held the lock. */
void cpu_threads_forked(void) { pool = (thread_pool)EMPTY_POOL; }
