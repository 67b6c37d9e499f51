/* Tapes, as operations see them.
 *
 * The graph's nodes and writes are followed by themselves, so whatever is composed of them has a
 * gradient. An operation that reads memory itself, or has a better formula, gives a rule:
 *
 *     const bool taped = tape_pause(INPUTS(x));
 *     cv_array *y = ...;
 *     return taped ? tape_resume(y, (taping){rule, KEEP_INPUTS, INPUTS(x), OPTIONS(axis)}) : y;
 *
 * One that reads followed memory without a pause gives results whose gradient is an error. */
#ifndef TRACE_TAPE_H
#define TRACE_TAPE_H

#include "graph/graph.h"

/* What a rule gets. An input or an output that was not kept has only its shape, type and device.
 * None has names. */
typedef struct backward {
    const cv_array *const *inputs, *const *outputs;
    const cv_array *const *gradients; /* of the outputs: NULL for 0, but never all */
    int input_count, output_count;
    const void *options;
    const bool *wanted;
    /* The inputs' gradients, which start as NULL for 0. They are then summed over the axes that the
     * input was broadcast along, and cast to its type. */
    const cv_array **results;
} backward;

typedef void gradient_rule(const backward *step);

/* Bit i keeps input i. The last of those stands for all later ones. */
enum { KEEP_NOTHING = 0, KEEP_INPUTS = 0xffff, KEEP_OUTPUTS = 1 << 16 };

typedef struct taping {
    gradient_rule *rule; /* NULL if there is none */
    uint32_t keeps;
    const cv_array *const *inputs; /* any may be NULL */
    int input_count;
    const void *options; /* which are copied */
    size_t option_bytes;
} taping;

#define INPUTS(...) \
    (const cv_array *[]){__VA_ARGS__}, (int)COUNT_OF(((const cv_array *[]){__VA_ARGS__}))
#define OPTIONS(value) &(value), sizeof(value)

/* Whether a gradient may flow back through x, which may be NULL. It is false in a pause. */
bool tape_follows(const cv_array *x);
/* For a product of two: each is kept only for the other's gradient. */
static inline uint32_t keep_factors(const cv_array *a, const cv_array *b) {
    return (uint32_t)tape_follows(b) | (uint32_t)tape_follows(a) << 1;
}

/* Pauses if it follows any of them, and gives whether it has. The end of the call ends a pause. */
bool tape_pause(const cv_array *const *inputs, int count);
/* These end that pause. An output may be replaced by a copy; one that is NULL is passed over. */
void tape_unpause(void);
cv_array *tape_resume(const cv_array *output, taping step);
bool tape_resume_all(const cv_array **outputs, int count, taping step);

/* Fails with "`deed` cannot be followed" if a tape follows x. */
bool tape_allows(const cv_array *x, const char *deed);
/* Before foreign code writes to these, and after the call has taken the addresses that it reads. */
bool tape_lose_track(const cv_array *const *written, int count);

#endif
