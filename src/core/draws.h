/* The counters of the one stream of random numbers. */
#ifndef CORE_DRAWS_H
#define CORE_DRAWS_H

#include "core/command.h"

typedef struct draws {
    uint64_t seed, first, end;
} draws;

void draws_seed(uint64_t seed, uint64_t next);
/* The next `count` counters. A function that is being recorded gets placeholders. */
draws draws_take(uint64_t count);
/* Unless another thread has drawn since. */
void draws_give_back(draws taken);
bool draws_are_in(const command *order);
/* Puts real counters in the places of a recorded command's. */
void draws_fill_in(const command *order, draws taken);

#endif
