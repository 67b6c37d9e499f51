/* What the graph tells those that watch a thread's calls: a tape, and the recording of a function.
 * Nothing here is reached while watched_threads is 0. */
#ifndef GRAPH_WATCH_H
#define GRAPH_WATCH_H

#include "graph/node.h"

/* ---- A tape's side ---- */

/* One assignment or scatter. */
typedef struct watched_write {
    const cv_array *destination, *value, *offsets; /* `offsets` is NULL for an assignment */
    bool accumulates;
    const cv_array *before; /* the watcher's own */
} watched_write;

typedef struct watcher {
    /* Gives how many times it is paused now. A paused watcher is told nothing. */
    int (*pause)(int change);
    bool (*node_made)(const recipe *wanted, const cv_array *result);
    /* `copy` is x on another device, and `packed` its elements under a mask. */
    bool (*moved)(const cv_array *x, const cv_array *copy);
    bool (*compacted)(const cv_array *x, const cv_array *mask, const cv_array *packed);
    bool (*write_begins)(watched_write *write);
    bool (*write_ended)(const watched_write *write);
    /* The call uses x's values in a way that the graph does not see. */
    void (*read)(const cv_array *x);
    /* Gives the result to hand over. */
    const cv_array *(*returns)(const cv_array *x);
    void (*call_ends)(void);
} watcher;

/* Sets this thread's, or with NULL clears it. */
void watcher_set(const watcher *next);
/* This thread's, unless it is paused. */
const watcher *watcher_now(void);
void watcher_pause(int change);

/* ---- The graph's side ---- */

cv_array *watch_node(const recipe *wanted, const int64_t *shape, int ndim);
/* Replaces the arrays by those that the write is to use, and pauses the watcher. */
watched_write *watch_writes_begin(const cv_array **destinations, const cv_array **values,
                                  const cv_array **offsets, int count, bool accumulates);
bool watch_writes_end(const watched_write *writes, int count, bool done);
void watch_call_end(void);

#endif
