/* Compiling the collected kernels into a pack, on a thread for each processor. */
#include "cuda/pack.h"

#include "platform/thread.h"

#include <stdlib.h>
#include <string.h>

/* Each compile takes hundreds of megabytes. */
enum { MOST_ARCHITECTURES = 32, MOST_HELPERS = 15 };

typedef struct targets {
    int count, oldest;
    int capabilities[MOST_ARCHITECTURES];
} targets;

static bool targets_add(targets *all, int capability) {
    for (int i = 0; i < all->count; i++)
        if (all->capabilities[i] == capability)
            return true;
    if (all->count == MOST_ARCHITECTURES)
        return fail(CV_INVALID_ARGUMENT, "there are over %d architectures", MOST_ARCHITECTURES);
    all->capabilities[all->count++] = capability;
    all->oldest = (int)min64(all->oldest, capability);
    return true;
}

static bool targets_parse(targets *all, const char *list) {
    const size_t prefix = strlen("sm_");
    *all = (targets){.oldest = INT32_MAX};
    for (const char *word = list;; word++) {
        const size_t length = strcspn(word, ",");
        if (length < prefix + 2 || length > prefix + 3 || strncmp(word, "sm_", prefix) != 0 ||
            prefix + strspn(word + prefix, "0123456789") != length)
            return fail(CV_INVALID_ARGUMENT,
                        "\"%.80s\" is not a list of architectures, such as sm_80,sm_90", list);
        if (!targets_add(all, (int)strtol(word + prefix, NULL, 10)))
            return false;
        word += length;
        if (!*word)
            return true;
    }
}

static void entry_compile(text *entries, const kernel_source *source, int capability,
                          bool with_ptx) {
    text image = {0}, ptx = {0};
    if (cuda_compile(&image, with_ptx ? &ptx : NULL, source, capability)) {
        entries_append(entries,
                       &(pack_entry){*source, {capability, false}, image.bytes, image.length});
        if (with_ptx)
            entries_append(entries,
                           &(pack_entry){*source, {capability, true}, ptx.bytes, ptx.length});
    }
    free(image.bytes);
    free(ptx.bytes);
}

/* A job is one kernel for one architecture. Helpers take jobs in calls of their own, so the lock
 * guards all of this. */
typedef struct workshop {
    deferred closing;
    const char *call;
    targets all;
    kernel_source *sources;
    text *results;
    int64_t job_count, next_job;
    int busy, helper_count;
    thread helpers[MOST_HELPERS];
    cv_status status; /* of the first failure */
    char failure[MESSAGE_BYTES];
} workshop;

static void jobs_do(workshop *self) {
    self->busy++;
    while (self->next_job < self->job_count && !call_failed()) {
        const int64_t job = self->next_job++;
        const int capability = self->all.capabilities[job % self->all.count];
        entry_compile(&self->results[job], &self->sources[job / self->all.count], capability,
                      capability == self->all.oldest);
    }
    if (call_failed() && self->status == CV_OK) {
        self->status = call_status();
        snprintf(self->failure, sizeof self->failure, "%s", call_failure());
    }
    self->next_job = self->job_count;
    self->busy--;
}

static void helper_run(void *argument) {
    workshop *self = argument;
    call_begin(self->call);
    jobs_do(self);
    call_leave();
}

/* This waits until the call is over, since a fork or a shutdown that waits for that may be keeping
 * a late helper from beginning. */
static void workshop_close(deferred *closing) {
    workshop *self = (workshop *)closing;
    while (self->helper_count > 0)
        thread_join(&self->helpers[--self->helper_count]);
    free(self);
}

/* Appends the entries in the order of the jobs, whichever thread did them. */
static void kernels_compile(text *entries, kernel_source *sources, int64_t count,
                            const targets *all) {
    const int64_t jobs = count * all->count;
    text *results = call_scratch(jobs, sizeof *results);
    workshop *self = results ? host_allocate(sizeof *self) : NULL;
    if (!self)
        return;
    memset(results, 0, (size_t)jobs * sizeof *results);
    *self = (workshop){{workshop_close}, call_name(), *all, sources, results, jobs};
    call_defer(&self->closing);
    const int64_t wanted = min64(min64(machine_processors(), jobs) - 1, MOST_HELPERS);
    for (; self->helper_count < wanted; self->helper_count++) {
        self->helpers[self->helper_count] = (thread){.run = helper_run, .argument = self};
        if (!thread_start(&self->helpers[self->helper_count]))
            break;
    }
    jobs_do(self);
    while (self->busy > 0)
        lock_wait();
    if (self->status != CV_OK)
        (void)fail(self->status, "%s", self->failure);
    for (int64_t job = 0; job < jobs; job++) {
        if (!call_failed())
            text_append(entries, results[job].bytes, results[job].length);
        free(results[job].bytes);
    }
}

bool pack_write(int64_t *count, const char *path, const char *architectures) {
    targets all;
    file_draft draft;
    if (!targets_parse(&all, architectures))
        return false;
    if (collection_entries()->length == 0)
        return fail(CV_INVALID_ARGUMENT, "no kernel has been collected");
    if (!pack_file_open(&draft, path))
        return false;
    /* A copy, since other calls may add to the collection during a compile. */
    text listed = {0}, entries = {0};
    text_append(&listed, collection_entries()->bytes, collection_entries()->length);
    kernel_source *sources = NULL;
    int kernels = 0, room = 0;
    pack_entry entry;
    for (size_t at = 0; !call_failed() && entries_next(&entry, &listed, &at);)
        if (LIST_RESERVE(sources, room, kernels + 1))
            sources[kernels++] = entry.source;
    if (!call_failed())
        kernels_compile(&entries, sources, kernels, &all);
    if (pack_file_close(&draft, &entries))
        *count = kernels;
    free(sources);
    free(listed.bytes);
    free(entries.bytes);
    return !call_failed();
}
