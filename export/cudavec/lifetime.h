/* For hosts with a garbage collector, which sees an array as a few bytes however large it is:
 * scopes, which free memory without it, and advice on when to run it. */
#ifndef CUDAVEC_LIFETIME_H
#define CUDAVEC_LIFETIME_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Scopes ---- */

enum { CV_ALL_SCOPES = 0 };

/* Opens a scope, and gives its number. It records the arrays that this thread receives from now on,
 * but for host scalars. Scopes nest. */
cv_status cv_scope_begin(int64_t *scope);
/* Lets the arrays outlive an open scope of this thread: they pass to the one around it, if any.
 * With CV_ALL_SCOPES they outlive every scope. */
cv_status cv_scope_keep(int64_t scope, const cv_array *const *arrays, int64_t count);
/* Ends an open scope of this thread, and any that are still open inside it. Their arrays give up
 * their values, and a later use of those fails. Each handle is still its owner's to cv_release(),
 * before or after and on any thread. An array is kept instead if its memory is borrowed, or if a
 * call on another thread may be using it. */
cv_status cv_scope_end(int64_t scope);

/* ---- When to collect ---- */

/* The history of one collector. Threads may share it. */
typedef struct cv_gc_policy cv_gc_policy;

typedef enum cv_gc_kind {
    CV_GC_NONE = 0,
    CV_GC_YOUNG = 1, /* a cheap collection of recent objects */
    CV_GC_FULL = 2
} cv_gc_kind;

cv_status cv_gc_new(cv_gc_policy **policy);
void cv_gc_free(cv_gc_policy *policy);
/* The collection that is due after a call that made or evaluated x, which may be NULL. `handles` is
 * how many the host has yet to release, or 0 if it does not count. It takes no lock. */
cv_gc_kind cv_gc_due(cv_gc_policy *policy, const cv_array *x, int64_t handles);
/* Reports the collection that the host ran, or CV_GC_NONE if it has no young one, and the size of
 * its heap afterwards. Gives the collection that is still due. */
cv_gc_kind cv_gc_done(cv_gc_policy *policy, cv_gc_kind kind, int64_t handles, int64_t heap_bytes);

#ifdef __cplusplus
}
#endif

#endif
