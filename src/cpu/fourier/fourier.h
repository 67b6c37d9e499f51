/* What the parts of the CPU's FFT share: plans for lines of one length, and sweeps along an axis.
 */
#ifndef CPU_FOURIER_FOURIER_H
#define CPU_FOURIER_FOURIER_H

#include "core/call.h"
#include "core/fourier.h"

enum {
    LARGEST_RADIX =
        31, /* KISS FFT is quadratic in a prime factor, so larger ones go to Bluestein */
    MOST_GROUPS = 4
};

typedef struct line_engine line_engine;

/* It does not change once it is made, so threads share it. */
typedef struct line_plan {
    const line_engine *engine;
    int64_t length;
    bool backward;
    bool paired;          /* whether real numbers go through in pairs, as complex ones */
    int64_t points;       /* the length of the complex transform */
    int64_t room;         /* the length that KISS FFT runs at */
    void *kiss;           /* its state */
    void *chirp, *filter; /* if those two lengths differ: for Bluestein's convolution */
    void *turns;          /* if paired: the factors that join a spectrum's two halves */
} line_plan;

/* One side of a sweep: an array of (outer, length, inner) numbers. Sizes count real numbers. */
typedef struct side {
    void *data;
    int64_t parts;     /* of a number: 1 or 2 */
    int64_t span;      /* from one outer position to the next */
    int64_t entries;   /* of a line, where a pair of real numbers is one */
    int64_t step;      /* from one entry to the next */
    int64_t imaginary; /* from an entry to its second part; 0 if it has none */
} side;

/* The transforms of all the lines along one axis. A group has a line in each of the engine's lanes,
 * and a job takes a bundle of neighbouring groups. */
typedef struct sweep {
    const line_plan *plan;
    side from, to;
    int64_t inner, lines;
    int groups;     /* in a bundle */
    int64_t buffer; /* the points that a buffer holds */
    void *buffers;  /* groups + 1 for each worker */
} sweep;

/* KISS FFT, and the steps around it, for one precision and one number of lanes. */
struct line_engine {
    int lanes;
    size_t point_bytes; /* of a complex number in each lane */
    size_t (*state_bytes)(int64_t room);
    /* Fills in the tables. With a chirp, `scratch` holds 2 * room points. */
    void (*prepare)(const line_plan *plan, void *scratch);
    /* A cpu_job on a sweep. */
    void (*bundle_job)(void *context, int64_t item, int worker);
};

extern const line_engine lines_f32, lines_f64, lines_f32_wide, lines_f64_wide;

/* A call has the plan to itself until it gives it back, which releases those unused for longest. */
const line_plan *line_plan_take(const line_engine *engine, int64_t length, fourier_kind kind);
void line_plan_give(const line_plan *plan);

#endif
