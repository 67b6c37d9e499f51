/* A function that is being recorded never touches real storage. Each that it reaches gets a shadow:
 * storage of the same size at a recorded address. So no real node reads a recorded block, and no
 * other thread meets a recorded node. */
#ifndef GRAPH_SHADOW_H
#define GRAPH_SHADOW_H

#include "graph/graph.h"

typedef struct shadow {
    cv_array *real; /* all of it. A program keeps only what it closes over */
    storage *stand_in;
    bool written;
    bool closed_over; /* the function has reached it other than as an argument */
    bool placed;      /* the function depends on where in it an argument lies */
} shadow;

/* Fails as the check would have at once, given the number that it kept. */
typedef struct check_report {
    bool (*function)(const struct check_report *self, int64_t detail);
    const char *call, *text;
    int64_t numbers[CV_MAX_DIMS + 2];
} check_report;

typedef struct recorder {
    recording commands;
    shadow *shadows;
    check_report *checks;
    int shadow_count, shadow_room, check_count, check_room;
    /* Two int64: the number, from 1, of the first check that has failed, and its detail. It is NULL
     * before any check, and stays pending, to share kernels with the work that is checked. */
    cv_array *status;
    bool status_is_awaited;
} recorder;

static inline recorder *recorder_now(void) { return (recorder *)recording_now(); }

/* The place in the list of x's shadow, which it makes if need be; -1 after a failure. */
int shadow_for(recorder *self, const cv_array *x);
/* x over its shadow, or x itself unless it is real and this thread records. */
const cv_array *array_shadowed(const cv_array *x, bool written);
/* The shadow that storage has or is, or NULL. */
shadow *shadow_find(const storage *store);
/* Before a use of x's place in its storage. */
void shadow_place(const cv_array *x);

/* ---- Checks, which a recorded function makes on the device ---- */

/* `failed` is a bool, and `detail` an integer, of one element each. */
bool check_defer(const cv_array *failed, const cv_array *detail, check_report report);
/* `value`, or `otherwise` if the destination is real and a check has failed. */
const cv_array *shadow_guarded(const cv_array *destination, const cv_array *value,
                               const cv_array *otherwise);
/* Sets `status` to what work on this device must find to be 0, stored; or to NULL if nothing need
 * stop that work. */
bool checks_gate(const cv_array **status, const device *where);
/* Has the program wait for its checks before it goes on with another device, or ends. */
bool checks_await(recorder *self);

#endif
