#include "graph/watch.h"

#include "graph/shadow.h"

static _Thread_local const watcher *current;

void watcher_set(const watcher *next) {
    watched_threads += (next != NULL) - (current != NULL);
    current = next;
}

const watcher *watcher_now(void) {
    return watched_threads > 0 && current && current->pause(0) == 0 ? current : NULL;
}

void watcher_pause(int change) {
    if (watched_threads > 0 && current)
        current->pause(change);
}

void watch_call_end(void) {
    if (current)
        current->call_ends();
}

const cv_array *watch_read(const cv_array *x) {
    if (watcher_now())
        current->read(x);
    return array_shadowed(x, false);
}

cv_array *watch_node(const recipe *wanted, const int64_t *shape, int ndim) {
    const cv_array *operands[MOST_JOINED];
    recipe seen = *wanted;
    seen.operands = operands;
    for (int i = 0; i < wanted->operand_count; i++)
        if (!(operands[i] = array_shadowed(wanted->operands[i], false)))
            return NULL;
    cv_array *result = node_make(&seen, shape, ndim);
    return !result || !watcher_now() || current->node_made(&seen, result) ? result : NULL;
}

watched_write *watch_writes_begin(const cv_array **destinations, const cv_array **values,
                                  const cv_array **offsets, int count, bool accumulates) {
    watched_write *writes = call_scratch(count, sizeof *writes);
    for (int i = 0; i < count && !call_failed(); i++) {
        destinations[i] = array_shadowed(destinations[i], true);
        values[i] = array_shadowed(values[i], false);
        writes[i] = (watched_write){destinations[i], values[i],
                                    offsets ? array_shadowed(*offsets, false) : NULL, accumulates};
        if (!call_failed() && watcher_now())
            current->write_begins(&writes[i]);
    }
    watcher_pause(1);
    for (int i = 0; i < count && !call_failed(); i++) {
        if (offsets)
            *offsets = shadow_guarded(destinations[i], writes[i].offsets, weak_int(-1));
        else
            values[i] = shadow_guarded(destinations[i], values[i], destinations[i]);
    }
    return call_failed() ? NULL : writes;
}

bool watch_writes_end(const watched_write *writes, int count, bool done) {
    watcher_pause(-1);
    for (int i = 0; done && i < count && watcher_now(); i++)
        done = current->write_ended(&writes[i]);
    return done;
}
