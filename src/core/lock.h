/* The library's one lock, which guards the graph and every table that threads share.
 *
 * A call holds it from its beginning to its end, except while it is paused: for a wait, a compile,
 * a file or a computation on the CPU. Other calls run meanwhile, so anything shared may have
 * changed after a function that can pause. */
#ifndef CORE_LOCK_H
#define CORE_LOCK_H

#include <stdbool.h>
#include <stdint.h>

void lock_enter(void);
void lock_leave(void);

/* Between these a call may fail() and use call_scratch(), and touches nothing that is shared. */
void lock_pause(void);
void lock_resume(void);
int lock_resume_with(int result);
/* The result of a call to another library, made in a pause. */
#define UNLOCKED(call) (lock_pause(), lock_resume_with((int)(call)))

/* Pauses until another call ends or announces a change. Call it in a loop on what is awaited. */
void lock_wait(void);
void lock_announce(void);
bool lock_has_paused_calls(void);
/* Waits for every other call to end, and lets none begin until this one has. */
void lock_exclude(void);
/* A fork waits for every call to end. OpenBLAS's own handler stops threads that a call may need, so
 * call this after opening it: the wait then comes first, and `stop_threads`, unless NULL, next. */
void lock_guard_forks(int (*stop_threads)(void));

/* One word that is the running call's own, and starts as NULL. It is quicker than a thread's. */
extern void *lock_local;

/* For something that one call at a time may use across its pauses. `taken` starts as false. */
void turn_take(bool *taken);
void turn_give(bool *taken);

/* ---- Which calls use some memory. A mark lapses when its call ends. ---- */

/* Starts as zeros. Calls are numbered: `crowd` is the newest that may share it with `user`. */
typedef struct usage {
    uint64_t user, crowd, writer;
} usage;

void usage_mark(usage *marks);
void usage_mark_written(usage *marks);
bool usage_is_written_here(const usage *marks);
bool usage_is_written_elsewhere(const usage *marks);
bool usage_is_shared(const usage *marks);
/* lock_wait() for a reader. A call that has marked a write drops all its marks first, so no two
 * calls wait for each other. */
void usage_wait_to_read(void);
/* The same for a writer, which always drops them. If `starved`, no new call begins until this one
 * ends. */
void usage_wait_to_write(bool starved);

#endif
