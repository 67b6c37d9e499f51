/* Builds that run beside the host's calls, on a thread for each processor. Each is a call of its
 * own, so the lock guards all of this, and a fork or a shutdown waits only for those that run. */
#include "cuda/compile.h"

#include "platform/thread.h"

#include <stdlib.h>
#include <string.h>

/* Each compile takes hundreds of megabytes. A result that is dropped is usually in the cache. */
enum { MOST_WORKERS = 16, MOST_UNCLAIMED = 256 };

typedef enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_DONE } job_state;

typedef struct job {
    struct job *next;
    job_state state;
    build wanted;
    built result;
    char texts[];
} job;

static job *jobs; /* oldest first */
static int workers, unclaimed;
static int64_t ended;

static job **job_link(const build *wanted) {
    job **link = &jobs;
    for (; *link; link = &(*link)->next) {
        const build *other = &(*link)->wanted;
        if (other->gpu == wanted->gpu && other->capability == wanted->capability &&
            other->with_ptx == wanted->with_ptx && sources_equal(&other->source, &wanted->source))
            break;
    }
    return link;
}

static job **first_in(job_state state) {
    job **link = &jobs;
    while (*link && (*link)->state != state)
        link = &(*link)->next;
    return link;
}

static void job_remove(job **link) {
    job *gone = *link;
    if (!gone)
        return;
    *link = gone->next;
    unclaimed -= gone->state == JOB_DONE;
    free(gone->result.image.bytes);
    free(gone->result.ptx.bytes);
    free(gone);
}

/* Whoever needs a build that has failed runs it again, and so gets the message. */
static void job_run(job *own) {
    bool compiled = false;
    own->state = JOB_RUNNING;
    if (build_run(&own->result, &compiled, &own->wanted)) {
        own->state = JOB_DONE;
        if (++unclaimed > MOST_UNCLAIMED)
            job_remove(first_in(JOB_DONE));
    } else {
        job_remove(job_link(&own->wanted));
    }
    ended++;
}

static void worker_main(void *unused) {
    (void)unused;
    for (bool more = true; more;) {
        call_begin("compiling");
        job *next = *first_in(JOB_QUEUED);
        if ((more = next != NULL))
            job_run(next);
        else
            workers--;
        call_leave();
    }
}

static void after_fork_in_child(void) { workers = 0; }

static const char *text_keep(char **place, const char *original) {
    const size_t bytes = strlen(original) + 1;
    *place += bytes;
    return memcpy(*place - bytes, original, bytes);
}

void build_start(const build *wanted) {
    static bool started;
    const kernel_source *source = &wanted->source;
    job **link = job_link(wanted);
    const size_t bytes = strlen(source->name) + strlen(source->text) + strlen(source->program) + 3;
    job *made = *link ? NULL : malloc(sizeof *made + bytes);
    if (!made)
        return;
    *made = (job){.wanted = *wanted};
    char *place = made->texts;
    made->wanted.source.name = text_keep(&place, source->name);
    made->wanted.source.text = text_keep(&place, source->text);
    made->wanted.source.program = text_keep(&place, source->program);
    *link = made;
    counter_add(CV_COUNTER_COMPILES, 1);
    if (!started)
        fork_handlers_add(NULL, NULL, after_fork_in_child);
    started = true;
    builds_guard_exit();
    static thread worker = {.run = worker_main};
    if (workers < min64(machine_processors(), MOST_WORKERS) && thread_start(&worker)) {
        thread_detach(&worker);
        workers++;
    }
}

bool build_is_under_way(const build *wanted) {
    const job *found = *job_link(wanted);
    return found && found->state != JOB_DONE && workers > 0;
}

bool build_finish(built *result, const build *wanted) {
    job **link = NULL;
    while (*(link = job_link(wanted)) && (*link)->state == JOB_RUNNING)
        lock_wait();
    const bool is_counted = *link != NULL;
    if (is_counted) {
        *result = (*link)->result;
        (*link)->result = (built){0};
        job_remove(link);
    }
    bool compiled = false;
    const bool done = result->image.bytes || build_run(result, &compiled, wanted);
    counter_add(CV_COUNTER_COMPILES, compiled && !is_counted);
    return done;
}

int64_t builds_ended(void) { return ended; }

void builds_cancel(void) {
    for (job **link = &jobs; *link;)
        if ((*link)->state == JOB_RUNNING)
            link = &(*link)->next;
        else
            job_remove(link);
    ended++;
}
