/* The pool of threads. The caller is worker 0; the others start when they are first needed. */
#include "core/threads.h"

#include "platform/platform.h"
#include "platform/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_THREADS = 256,
    /* Waking a thread takes tens of microseconds, so a thread polls about that long before it
       sleeps. */
    COST_PER_WORKER = 1 << 18,
    POLLS = 2000,
    RUNS_PER_SHARE = 16,
    PIECE_BYTES = 256 << 10,
    PAGE_BYTES = 4 << 10,
    HUGE_PAGE_BYTES = 2 << 20
};

/* A worker starts on the same share of each batch, whose data may still be in its cache. */
typedef struct share {
    _Alignas(CACHE_LINE) atomic_int_fast64_t next;
    int64_t end;
} share;

typedef struct batch {
    cpu_job *job;
    void *context;
    int64_t run_length;
    int workers;
} batch;

/* Where threads wait for a change in an atomic variable. */
typedef struct change_signal {
    mutex lock;
    condition changed;
    atomic_int sleepers;
} change_signal;

#define QUIET_SIGNAL \
    { MUTEX_INITIALIZER, CONDITION_INITIALIZER, 0 }

static change_signal for_work = QUIET_SIGNAL, for_helpers = QUIET_SIGNAL;
/* The latest batch's number, which is odd while helpers may join, and how many have joined. */
static atomic_uint round_number, working;
static atomic_bool stopping;
static batch current;
static share shares[MAX_THREADS];
static thread helpers[MAX_THREADS];
static int started, thread_limit = 1;
static bool pool_taken;

/* The helpers are gone, and one of them may have held a lock. */
static void after_fork_in_child(void) {
    for_work = (change_signal)QUIET_SIGNAL;
    for_helpers = (change_signal)QUIET_SIGNAL;
    working = 0;
    started = 0;
}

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
    fork_handlers_add(NULL, NULL, after_fork_in_child);
    return true;
}

int cpu_workers(int64_t cost) { return (int)max64(1, min64(cost / COST_PER_WORKER, thread_limit)); }

static void signal_wait(change_signal *self, const atomic_uint *variable, unsigned old) {
    for (int i = 0; i < POLLS && *variable == old; i++) {
#if defined __GNUC__ && defined __x86_64__
        __builtin_ia32_pause();
#endif
    }
    if (*variable != old)
        return;
    mutex_lock(&self->lock);
    self->sleepers++;
    while (*variable == old)
        condition_wait(&self->changed, &self->lock);
    self->sleepers--;
    mutex_unlock(&self->lock);
}

/* Call it after the change. Passing through the lock lets a thread that saw the old value fall
 * asleep first. */
static void signal_wake(change_signal *self) {
    if (!self->sleepers)
        return;
    mutex_lock(&self->lock);
    mutex_unlock(&self->lock);
    condition_wake_all(&self->changed);
}

/* After its own share a worker helps with the others, so a late or missing one holds nobody up. */
static void batch_work(int worker) {
    const batch self = current;
    for (int k = 0; k < self.workers; k++) {
        share *part = &shares[(worker + k) % self.workers];
        while (part->next < part->end) {
            int64_t item = atomic_fetch_add(&part->next, self.run_length);
            for (const int64_t end = min64(item + self.run_length, part->end); item < end; item++)
                self.job(self.context, item, worker);
        }
    }
}

static void helper_main(void *self) {
    const int worker = (int)((thread *)self - helpers) + 1;
    for (unsigned seen = round_number; !stopping; seen = round_number) {
        if (seen % 2) {
            working++;
            if (round_number == seen && worker < current.workers)
                batch_work(worker);
            if (--working == 0)
                signal_wake(&for_helpers);
        }
        signal_wait(&for_work, &round_number, seen);
    }
}

/* If the system refuses a thread, the others do its share. */
static void start_helpers(int count) {
    for (; started < count; started++) {
        helpers[started] = (thread){.run = helper_main, .argument = &helpers[started]};
        if (!thread_start(&helpers[started]))
            return;
    }
}

static void batch_share(cpu_job *job, void *context, int64_t items, int workers) {
    current = (batch){job, context, divide_up(items, (int64_t)RUNS_PER_SHARE * workers), workers};
    for (int k = 0; k < workers; k++) {
        shares[k].next = k ? shares[k - 1].end : 0;
        shares[k].end = items / workers * (k + 1) + min64(k + 1, items % workers);
    }
    round_number++;
    signal_wake(&for_work);
    start_helpers(workers - 1);
    batch_work(0);
    round_number++;
    for (unsigned left = working; left; left = working)
        signal_wait(&for_helpers, &working, left);
}

/* While one call has the pool, others work on their own threads. */
void cpu_parallel(cpu_job *job, void *context, int64_t items, int workers) {
    workers = pool_taken ? 1 : (int)min64(min64(workers, thread_limit), items);
    pool_taken |= workers > 1;
    lock_pause();
    if (workers > 1)
        batch_share(job, context, items, workers);
    for (int64_t item = 0; workers <= 1 && item < items; item++)
        job(context, item, 0);
    lock_resume();
    if (workers > 1)
        pool_taken = false;
}

void cpu_threads_stop(void) {
    stopping = true;
    round_number += 2;
    signal_wake(&for_work);
    while (started)
        thread_join(&helpers[--started]);
    stopping = false;
}

typedef struct transfer {
    char *to;
    const char *from; /* NULL for zeros */
    int64_t bytes;
} transfer;

static void transfer_piece(void *context, int64_t item, int worker) {
    (void)worker;
    const transfer *self = context;
    const int64_t first = item * PIECE_BYTES;
    const size_t bytes = (size_t)min64(PIECE_BYTES, self->bytes - first);
    if (self->from)
        memmove(self->to + first, self->from + first, bytes);
    else
        memset(self->to + first, 0, bytes);
}

void cpu_copy(void *to, const void *from, int64_t bytes) {
    transfer work = {to, from, bytes};
    cpu_parallel(transfer_piece, &work, divide_up(bytes, PIECE_BYTES), cpu_workers(bytes / 4));
}

static void pages_touch(void *context, int64_t item, int worker) {
    (void)worker;
    const transfer *self = context;
    const int64_t end = min64((item + 1) * HUGE_PAGE_BYTES, self->bytes);
    for (int64_t at = item * HUGE_PAGE_BYTES; at < end; at += PAGE_BYTES)
        self->to[at] = 0;
}

void cpu_touch(void *to, int64_t bytes) {
    transfer work = {to, NULL, bytes};
    cpu_parallel(pages_touch, &work, divide_up(bytes, HUGE_PAGE_BYTES), cpu_workers(bytes / 4));
}
