/* A caller's tape. */
#ifndef OPS_GRADIENT_TAPES_H
#define OPS_GRADIENT_TAPES_H

#include "ops/gradient/gradient.h"

struct cv_tape {
    journal *log;
    struct cv_tape *outer; /* while it is open */
    int depth;
    int first_variable, first_step, end_variable, end_step;
    bool open, running, spent;
    cv_status fault; /* that spent it, since a host repeats a call that ran out of memory */
    char fault_text[256];
    int count, output_count;
    cv_array **outputs; /* outlines */
    cv_array *leaves[]; /* outlines of the stand-ins, with their names */
};

#endif
