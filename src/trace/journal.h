/* A journal holds the steps of all the tapes that a thread has open together, each of which is a
 * stretch of it. A variable is what a storage holds between two writes, and any view of it carries
 * its tag. A tag names its journal too, so one that outlives it means nothing. */
#ifndef TRACE_JOURNAL_H
#define TRACE_JOURNAL_H

#include "graph/watch.h"
#include "trace/tape.h"

enum { MOST_OPEN_TAPES = 32 };

/* An array in a step. The outline has its layout and its tag, but no storage. */
typedef struct use {
    cv_array *outline;
    cv_array *held; /* a pending copy, which writes leave as it was; or NULL */
} use;

typedef struct variable {
    cv_array *whole; /* an outline that has each element once, and no gaps */
    uint32_t tapes;  /* a bit for each depth of tape that follows it */
} variable;

typedef struct journal_step {
    gradient_rule *rule;
    char name[48]; /* of the call */
    int input_count, output_count;
    use *uses;     /* the inputs and then the outputs; NULL once it is let go */
    void *options; /* in the same block */
} journal_step;

typedef struct journal {
    struct journal *next_open;
    int64_t references;
    uint64_t serial;
    journal_step *steps;
    variable *variables;
    int step_count, step_room, variable_count, variable_room;
    int depth, pauses;
    uint32_t unseen; /* the tapes that follow something which this call has read past them */
} journal;

/* This thread's, while it has a tape open. */
journal *journal_now(void);
/* Opens a tape, and gives a reference to its journal. */
journal *journal_enter(const watcher *events);
/* Closes the tapes from that depth on. */
void journal_leave(journal *self, int depth);
void journal_release(journal *self);

/* The place among the variables of what x or an outline shows, or -1. */
int journal_find(const journal *self, const cv_array *x);
/* The tapes that follow x. It fails if they are another thread's. */
uint32_t journal_tapes_of(const journal *self, const cv_array *x);
/* x's layout and its tag as of now. */
cv_array *outline_of(const cv_array *x);

/* Appends a step whose outputs are dense and stand for new variables. It tags their storage, or
 * with `by_handle` the handles themselves. `tapes` is added to those of the inputs. */
bool journal_append(journal *self, const cv_array *const *outputs, int count, taping step,
                    uint32_t tapes, bool by_handle);
/* The values that a step has kept, which an outer tape follows as it did then, or the outline. */
const cv_array *use_value(const journal *self, const use *which);
void step_let_go(journal_step *step);

/* ---- The parts of a watcher that need no rule ---- */

int journal_pause(int change);
void journal_note_read(const cv_array *x);
const cv_array *journal_note_return(const cv_array *x);
void journal_note_end(void);
/* Fails for a write that no tape could follow. */
bool journal_allows_write(const journal *self, const cv_array *destination, bool followed);
/* A view of all of a destination's storage. */
cv_array *journal_whole(const journal *self, const cv_array *destination);

#endif
