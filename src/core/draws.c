#include "core/draws.h"

#include "core/recording.h"

/* Arbitrary, so that no other constant of a kernel that draws is mistaken for them. */
#define PLACEHOLDER_SEED UINT64_C(0x9d5c3a71e86b42f7)
#define PLACEHOLDER_FIRST UINT64_C(0xb7e3000000000000)

static uint64_t stream_seed, stream_next;

void draws_seed(uint64_t seed, uint64_t next) {
    stream_seed = seed;
    stream_next = next;
}

draws draws_take(uint64_t count) {
    recording *recorded = recording_now();
    uint64_t *next = recorded ? &recorded->drawn : &stream_next;
    const uint64_t first = *next + (recorded ? PLACEHOLDER_FIRST : 0);
    *next += count;
    return (draws){recorded ? PLACEHOLDER_SEED : stream_seed, first, first + count};
}

void draws_give_back(draws taken) {
    recording *recorded = recording_now();
    if (recorded)
        recorded->drawn -= taken.end - taken.first;
    else if (stream_seed == taken.seed && stream_next == taken.end)
        stream_next = taken.first;
}

static bool task_draws(const task *work) {
    for (const term *step = work->terms; step < work->terms + work->term_count; step++)
        if (step->kind == TERM_APPLY && step->source >= OP_random_bits &&
            step->source <= OP_random_normal)
            return true;
    return false;
}

bool draws_are_in(const command *order) {
    task *const *tasks = NULL;
    for (int t = command_tasks(&tasks, order) - 1; t >= 0; t--)
        if (task_draws(tasks[t]))
            return true;
    return false;
}

void draws_fill_in(const command *order, draws taken) {
    task *const *tasks = NULL;
    for (int t = command_tasks(&tasks, order) - 1; t >= 0; t--) {
        for (int i = task_draws(tasks[t]) ? 0 : tasks[t]->scalar_count; i < tasks[t]->scalar_count;
             i++) {
            uint64_t *value = &tasks[t]->scalars[i].u64;
            if (*value == PLACEHOLDER_SEED)
                *value = taken.seed;
            else if (*value - PLACEHOLDER_FIRST < taken.end - taken.first)
                *value += taken.first - PLACEHOLDER_FIRST;
        }
    }
}
