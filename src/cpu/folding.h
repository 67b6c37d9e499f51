/* One fold of a task, fed with the values of patches. A patch has `width` columns, each of which
 * belongs to one total. */
#ifndef CPU_FOLDING_H
#define CPU_FOLDING_H

#include "cpu/evaluator.h"

/* The loops and the sizes of a fold. */
typedef struct fold {
    const term *step;
    cpu_loop *combine;
    pair_loop *pairs;       /* if order matters */
    contest_loop *contest;  /* if it finds a position */
    screening_loop *screen; /* spares most patches of a long search their contest */
    int64_t value_bytes, position_bytes;
} fold;

fold fold_describe(const task *work, const term *step, bool long_row);

/* Packed values, each with its position if the fold finds one. */
typedef struct partial {
    char *values, *positions;
    int64_t count;
} partial;

/* A guarded sum as a fold of unbounded numbers, and the ways to those and back. */
fold fold_unbounded(const term *step);
partial partial_unbounded(const fold *how, char *room, partial plain);
void partial_bounded(const fold *how, char *room, partial unbounded);

/* Folds rows of `width` elements down to the first. */
void partial_fold(const fold *how, partial *whole, int64_t width);

/* A fold under way. Its values come in order, in blocks of `block` elements but for the last, and a
 * block may come in pieces. It has a power of two of rows. */
typedef struct folding {
    const fold *how;
    int64_t width, block;
    partial held;
    char *stack; /* the totals of earlier blocks: one for each bit that is set in `blocks` */
    int64_t blocks;
    int depth;
    scalar bar;
} folding;

/* The room for up to `capacity` elements at once, and that many blocks. */
int64_t folding_bytes(const fold *how, int64_t capacity, int64_t width, int64_t blocks);
void folding_start(folding *self, const fold *how, char *room, int64_t capacity, int64_t width,
                   int64_t block);
void folding_feed(folding *self, partial next);
/* Gives the `width` totals. */
partial folding_finish(folding *self);

#endif
