/* A recorded function, with a place for each of its blocks. */
#ifndef TRACE_PROGRAM_H
#define TRACE_PROGRAM_H

#include "core/draws.h"
#include "graph/shadow.h"

/* Memory that a run provides: a shadow's real storage, a result, or a device's temporaries. */
typedef struct region {
    device *where;
    int64_t bytes;
    bool used;
} region;

/* For checks, or to copy from one device to another. */
static inline bool command_waits(const recorded_command *each) {
    return !each->order || (each->order->kind == COMMAND_COPY && each->order->move.host);
}

typedef struct placement {
    int region; /* or -1, if no command needs the block */
    int64_t offset;
} placement;

typedef struct program_argument {
    cv_array *stand_in;
    int shadow;
    bool leads; /* it is the first of its shadow, and the others lie relative to it */
} program_argument;

/* Commands that one GPU takes as a sequence. Any other, or a wait, is a stretch by itself. */
typedef struct stretch {
    int first, count;
    device *gpu; /* or NULL */
    int region;  /* of its scratch, which lies at the end, or -1 */
    /* Work goes on between the last check and the wait for it. A mark then follows the stretch of
     * that check, and the wait is for the mark. */
    bool has_mark;
    int64_t scratch_bytes;
    tallies each_run;
    void *kept;
} stretch;

/* A command that has other arguments when a region has moved; or, with -1, in every run. */
typedef struct reliance {
    int command, region;
} reliance;

/* What a run leaves for the next. One that finds it taken does without. */
typedef struct trail {
    bool taken;
    int64_t launches; /* the counter, at its end */
    bool *changed;    /* for each command: whether it has, since it last ran with the trail */
    char *origins[];  /* of the regions */
} trail;

struct cv_program {
    recorder record;
    bool ended, ready;
    device *default_device;
    cv_dtype default_dtype;
    bool fuses, tf32_enabled;
    program_argument *arguments;
    cv_array **outputs;
    region *regions; /* those of the shadows, those of the outputs, and then the others */
    placement *placements;
    stretch *stretches;
    reliance *reliances;
    trail *last_run;
    int argument_count, output_count, region_count, stretch_count, reliance_count, reliance_room;
    size_t command_bytes; /* of the largest */
};

/* A run, which may pause before each wait and go on in another call. */
struct cv_run {
    const cv_program *program;
    const cv_array **arrays; /* over each region's storage */
    int64_t *shifts;
    draws counters;
    int next; /* stretch */
    int array_count;
    bool failed;
};

/* Drops the commands that nothing needs, and gives the blocks their places. */
bool program_arrange(cv_program *program);
/* That of a device's temporaries, which it adds if there is none. */
int temporaries_region(cv_program *program, device *where);
/* Of one that is arranged: gets its kernels ready, and finds its stretches. */
bool program_prepare(cv_program *self);

cv_program *program_begin(const cv_array **stand_ins, const cv_array *const *arguments, int count);
bool program_is_recorded_here(const cv_program *self);
bool program_end(cv_program *self, const cv_array *const *outputs, int count);
void program_free(cv_program *self);

bool program_accepts(const cv_program *self, const cv_array *const *arguments, int64_t count);
bool program_wait(bool *done, const cv_program *self, double seconds);
/* Of arguments that it accepts. It runs to the end, or with `rest` up to a wait. `*rest` is then
 * what is left to do, or NULL. */
bool program_run(cv_run **rest, const cv_array **results, const cv_program *self,
                 const cv_array *const *arguments);
/* Waits for at most that long, and if that is enough goes on up to the next wait. */
bool run_resume(bool *done, cv_run *rest, double seconds);
void run_free(cv_run *rest);

#endif
