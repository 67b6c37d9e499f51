#include "core/lock.h"

#include "platform/platform.h"
#include "platform/thread.h"

typedef struct caller {
    struct caller *next_paused;
    uint64_t number; /* 0 while it has dropped its marks */
    bool marks, writes, bars;
    void *local; /* while it is paused */
} caller;

static _Thread_local caller this_caller;

static mutex lock = MUTEX_INITIALIZER;
static condition changed = CONDITION_INITIALIZER;
static caller *running, *paused;
void *lock_local;
static uint64_t newest;
static int sleepers, bars;
static bool started;

static void sleep_until_change(void) {
    sleepers++;
    condition_wait(&changed, &lock);
    sleepers--;
}

void lock_announce(void) {
    if (sleepers)
        condition_wake_all(&changed);
}

/* The handlers may be there several times. The first to run takes the lock, and the last leaves. */
static _Thread_local int fork_depth;
static int (*stop_foreign_threads)(void);

static void before_fork(void) {
    if (fork_depth++ > 0)
        return;
    lock_enter();
    lock_exclude();
    /* A library that was opened during this wait has added its own handler too late to run. */
    if (stop_foreign_threads)
        stop_foreign_threads();
}

static void after_fork(void) {
    if (--fork_depth == 0)
        lock_leave();
}

/* The threads that slept are gone. */
static void after_fork_in_child(void) {
    changed = (condition)CONDITION_INITIALIZER;
    sleepers = 0;
    after_fork();
}

void lock_guard_forks(int (*stop_threads)(void)) {
    stop_foreign_threads = stop_threads;
    fork_handlers_add(before_fork, after_fork, after_fork_in_child);
    /* One that began before this may be stopping those threads now. */
    if (stop_threads) {
        lock_pause();
        forks_let_pass();
        lock_resume();
    }
}

void lock_enter(void) {
    mutex_lock(&lock);
    while (bars)
        sleep_until_change();
    running = &this_caller;
    *running = (caller){.number = ++newest};
    lock_local = NULL;
    if (!started) {
        started = true;
        library_pin(lock_enter);
        lock_guard_forks(NULL);
    }
}

void lock_leave(void) {
    bars -= running->bars;
    lock_announce();
    mutex_unlock(&lock);
}

static void pause_begin(void) {
    running->local = lock_local;
    running->next_paused = paused;
    paused = running;
}

static void pause_end(void) {
    running = &this_caller;
    lock_local = running->local;
    caller **link = &paused;
    while (*link != running)
        link = &(*link)->next_paused;
    *link = running->next_paused;
}

void lock_pause(void) {
    pause_begin();
    mutex_unlock(&lock);
}

void lock_resume(void) {
    mutex_lock(&lock);
    pause_end();
}

int lock_resume_with(int result) {
    lock_resume();
    return result;
}

void lock_wait(void) {
    pause_begin();
    sleep_until_change();
    pause_end();
}

bool lock_has_paused_calls(void) { return paused != NULL; }

static void bar_new_calls(void) {
    bars += !running->bars;
    running->bars = true;
}

void lock_exclude(void) {
    bar_new_calls();
    while (paused)
        lock_wait();
}

void turn_take(bool *taken) {
    while (*taken)
        lock_wait();
    *taken = true;
}

void turn_give(bool *taken) {
    *taken = false;
    lock_announce();
}

/* ---- Usage ---- */

/* Whether a paused call has this number, or one up to `crowd`. */
static bool is_paused(uint64_t number, uint64_t crowd) {
    for (const caller *other = paused; other; other = other->next_paused)
        if (other->number && (other->number == number || other->number <= crowd))
            return true;
    return false;
}

void usage_mark(usage *marks) {
    if (is_paused(marks->user, 0))
        marks->crowd = newest;
    marks->user = running->number;
    running->marks = true;
}

void usage_mark_written(usage *marks) {
    marks->user = marks->writer = running->number;
    running->marks = running->writes = true;
}

bool usage_is_written_here(const usage *marks) { return marks->writer == running->number; }

bool usage_is_written_elsewhere(const usage *marks) { return is_paused(marks->writer, 0); }

bool usage_is_shared(const usage *marks) { return is_paused(marks->user, marks->crowd); }

void usage_wait_to_read(void) {
    if (running->writes)
        usage_wait_to_write(false);
    else
        lock_wait();
}

void usage_wait_to_write(bool starved) {
    if (starved)
        bar_new_calls();
    /* Only a call that may hold marks has news. Otherwise two writers would wake each other. */
    if (running->marks)
        lock_announce();
    running->number = 0;
    running->writes = running->marks = false;
    lock_wait();
    running->number = ++newest;
}
