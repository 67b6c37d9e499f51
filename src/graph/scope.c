/* Scopes. The end of one takes the storage from its handles, but frees no handle: each has an owner
 * in the host, which a collector may finalise at any time. */
#include "graph/graph.h"

#include <stdlib.h>

typedef struct scope {
    struct scope *outer;
    const void *thread;
    int64_t number; /* above that of any scope around it */
    cv_array *newest;
} scope;

int scoped_threads;
static _Thread_local scope *innermost;

static bool is_scoped(const cv_array *x) {
    return x->life == LIFE_SCOPED || x->life == LIFE_SHARED;
}
static bool is_this_threads(const scope *self) { return self->thread == (void *)&innermost; }

static void scope_leave(cv_array *x) {
    if (!is_scoped(x))
        return;
    *x->scope_link = x->next_in_scope;
    if (x->next_in_scope)
        x->next_in_scope->scope_link = x->scope_link;
    x->life = LIFE_FREE;
}

/* `to` may be NULL. */
static void scope_move(cv_array *x, scope *to) {
    const bool shared = x->life == LIFE_SHARED;
    scope_leave(x);
    if (!to)
        return;
    x->life = shared ? LIFE_SHARED : LIFE_SCOPED;
    x->scope = to;
    x->scope_link = &to->newest;
    x->next_in_scope = to->newest;
    if (to->newest)
        to->newest->scope_link = &x->next_in_scope;
    to->newest = x;
}

void scope_enter_innermost(cv_array *x) {
    if (!x->storage)
        return;
    x->owners = is_scoped(x) ? x->owners + 1 : 1;
    scope_move(x, innermost);
}

void scope_count_owners(cv_array *x, int change) {
    if (is_scoped(x) && (x->owners += change) == 0)
        scope_leave(x);
}

bool scope_allows_use(const cv_array *x, const char *name) {
    if (x->life == LIFE_RELEASED)
        return fail(CV_INVALID_ARGUMENT, "%s was released at the end of its scope", name);
    const uint64_t recorded = x->storage ? x->storage->recorded : 0;
    if (recorded && !(recording_now() && recording_now()->serial == recorded))
        return fail(CV_INVALID_ARGUMENT,
                    "%s has escaped from a compiled function, and has no values; return it instead",
                    name);
    if (is_scoped(x) && !is_this_threads(x->scope))
        ((cv_array *)x)->life = LIFE_SHARED;
    return true;
}

bool scope_begin(int64_t *number) {
    static int64_t latest;
    scope *fresh = host_allocate(sizeof *fresh);
    if (!fresh)
        return false;
    *fresh = (scope){innermost, (void *)&innermost, *number = ++latest, NULL};
    scoped_threads += !innermost;
    innermost = fresh;
    return true;
}

static scope *scope_find(int64_t number) {
    scope *found = innermost;
    while (found && found->number != number)
        found = found->outer;
    if (!found)
        fail(CV_INVALID_ARGUMENT, "scope %lld is not open on this thread", (long long)number);
    return found;
}

bool scope_keep(int64_t number, const cv_array *const *arrays, int64_t count) {
    const scope *outlived = number == CV_ALL_SCOPES ? NULL : scope_find(number);
    for (int64_t i = 0; i < count && !call_failed(); i++) {
        cv_array *x = (cv_array *)arrays[i];
        if (!outlived)
            scope_leave(x);
        else if (is_scoped(x) && is_this_threads(x->scope) && x->scope->number >= number)
            scope_move(x, outlived->outer);
    }
    return !call_failed();
}

/* Pending arrays that read x get a handle of their own. Without memory for that, x stays whole. */
static void storage_take(cv_array *x) {
    if (x->storage->borrows > 0)
        return;
    const temporaries_mark mark = temporaries_now();
    const bool alone = x->references == x->owners || array_unshare(x);
    temporaries_release(mark, NULL);
    call_recover();
    if (!alone)
        return;
    storage *store = x->storage;
    scope_leave(x);
    x->life = LIFE_RELEASED;
    x->form = FORM_CONSTANT;
    x->storage = NULL;
    storage_release(store);
}

bool scope_end(int64_t number) {
    if (!scope_find(number))
        return false;
    while (innermost && innermost->number >= number) {
        scope *ended = innermost;
        innermost = ended->outer;
        /* Readers come after what they read, so the newest go first and leave little to copy. */
        for (cv_array *x = ended->newest, *next = NULL; x; x = next) {
            next = x->next_in_scope;
            const bool in_use = x->life == LIFE_SHARED && lock_has_paused_calls();
            scope_move(x, innermost);
            if (!in_use)
                storage_take(x);
        }
        free(ended);
    }
    scoped_threads -= !innermost;
    return true;
}
