/* Threads, and locks that need no set-up. */
#ifndef PLATFORM_THREAD_H
#define PLATFORM_THREAD_H

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
/* An SRWLOCK, a CONDITION_VARIABLE and a HANDLE. */
typedef void *mutex;
typedef void *condition;
typedef void *thread_handle;
#define MUTEX_INITIALIZER NULL
#define CONDITION_INITIALIZER NULL
#else
#include <pthread.h>
typedef pthread_mutex_t mutex;
typedef pthread_cond_t condition;
typedef pthread_t thread_handle;
#define MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define CONDITION_INITIALIZER PTHREAD_COND_INITIALIZER
#endif

void mutex_lock(mutex *lock);
void mutex_unlock(mutex *lock);
void condition_wait(condition *signal, mutex *lock);
void condition_wake_all(condition *signal);

typedef struct thread {
    thread_handle handle;
    void (*run)(void *argument);
    void *argument;
    size_t stack_bytes; /* 0 for the usual */
} thread;

/* Runs worker->run(worker->argument), with the host's signals blocked. */
bool thread_start(thread *worker);
void thread_join(thread *worker);
/* In place of a join. The record may then start another thread that runs the same. */
void thread_detach(thread *worker);

/* pthread_atfork(); nothing on Windows. Any of the three may be NULL. */
void fork_handlers_add(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
/* Gives a fork that has begun 20 ms to get through other libraries' handlers. Nothing tells whether
 * there is one. */
void forks_let_pass(void);
/* The one function that runs at an exit, perhaps twice. Once the main thread has asked, that is
 * before any library's destructors. Nothing on Windows, which ends all other threads first. */
void exit_handler_set(void (*handler)(void));

#endif
