/* A recorded function, with a place for each of its blocks. */
#ifndef TRACE_PROGRAM_H
#define TRACE_PROGRAM_H

#include "graph/shadow.h"

/* Memory that a run provides: a shadow's real storage, a result, or a device's temporaries. */
typedef struct region {
    device *where;
    int64_t bytes;
    bool used;
} region;

typedef struct placement {
    int region; /* or -1, if no command needs the block */
    int64_t offset;
} placement;

typedef struct program_argument {
    cv_array *stand_in;
    int shadow;
    bool leads; /* it is the first of its shadow, and the others lie relative to it */
} program_argument;

struct cv_program {
    recorder record;
    bool ended, ready;
    device *default_device;
    cv_dtype default_dtype;
    bool fuses;
    program_argument *arguments;
    cv_array **outputs;
    region *regions; /* those of the shadows, those of the outputs, and then the others */
    placement *placements;
    int argument_count, output_count, region_count;
    size_t command_bytes; /* of the largest */
};

/* Drops the commands that nothing needs, and gives the blocks their places. */
bool program_arrange(cv_program *self);

cv_program *program_begin(const cv_array **stand_ins, const cv_array *const *arguments, int count);
bool program_is_recorded_here(const cv_program *self);
bool program_end(cv_program *self, const cv_array *const *outputs, int count);
void program_free(cv_program *self);

bool program_accepts(const cv_program *self, const cv_array *const *arguments, int64_t count);
/* Of arguments that it accepts. */
bool program_run(const cv_array **results, const cv_program *self,
                 const cv_array *const *arguments);

#endif
