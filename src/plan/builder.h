/* Making one kernel's task. */
#ifndef PLAN_BUILDER_H
#define PLAN_BUILDER_H

#include "plan/planner.h"

enum { TERM_BUCKETS = 512 };

/* Once a limit is passed, `overflows` is set and the terms that are given mean nothing. */
typedef struct builder {
    planner *p;
    int number; /* of the kernel */
    const kernel *host;
    int places[CV_MAX_DIMS]; /* in the task, of each of its axes */
    cv_dtype index_dtype;
    plan *made;
    bool overflows;
    task work;
    operand inputs[MAX_INPUTS], outputs[MAX_OUTPUTS];
    bend bends[MAX_BENDS];
    scalar scalars[MAX_SCALARS];
    int32_t constants[MAX_SCALARS];
    term terms[MAX_TERMS];
    int16_t buckets[TERM_BUCKETS], next_terms[MAX_TERMS];
} builder;

/* ---- builder.c. Each of these gives its term, which is an earlier one if that is the same. ----
 */

void builder_begin(builder *self);
int term_add(builder *self, term wanted);
int term_apply(builder *self, operation op, cv_dtype dtype, int a, int b, int c);
int term_cast(builder *self, int value, cv_dtype from, cv_dtype to);
/* Equal values stay apart, so that a kernel's structure does not depend on them. */
int term_literal(builder *self, scalar value, cv_dtype dtype);
int term_constant(builder *self, int number, cv_dtype dtype);
/* A TERM_LOAD, a TERM_COUNTER, or a TERM_GATHER at `offset`. `bends` are the input's. */
int term_input(builder *self, term_kind kind, const operand *input, const bend *bends, int offset);

/* ---- addresses.c ---- */

/* The memory behind a node, which for a view is its base's, as an operand with no strides. */
operand operand_of(builder *self, int node, bool written);
/* The same where a map leads, if that is straight. */
operand operand_placed(builder *self, int node, int map);
/* A node's element in memory, or a counter's. */
int term_load(builder *self, int node, int map);
/* Whether a position is below `end`, and with `from_0` not below 0. It gives -1 if it always is. */
int term_is_below(builder *self, position at, int64_t end, bool from_0);

/* ---- lower.c ---- */

int term_of_use(builder *self, int u);

#endif
