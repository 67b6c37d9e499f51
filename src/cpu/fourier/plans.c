/* Makes plans, and keeps the latest: their sines cost about as much as transforming one line. */
#include "cpu/cpu.h"
#include "cpu/fourier/fourier.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_PLANS = 16,
    MOST_BYTES = 128 << 20,
    MOST_ROOM = 1 << 30 /* KISS FFT adds two positions in an int */
};

/* The tables follow it, in the same block. */
typedef struct kept_plan {
    _Alignas(16) line_plan plan;
    size_t bytes;
    struct kept_plan *older;
} kept_plan;

static kept_plan *latest;

static bool has_small_factors(int64_t length) {
    for (int radix = 2; radix <= LARGEST_RADIX; radix++)
        while (length % radix == 0)
            length /= radix;
    return length == 1;
}

static kept_plan *plan_make(line_plan plan) {
    const line_engine *engine = plan.engine;
    const bool direct = has_small_factors(plan.points);
    plan.room = direct ? plan.points : fourier_fast_length(2 * plan.points - 1);
    if (plan.room > MOST_ROOM) {
        fail(CV_UNSUPPORTED, "a length of %" PRId64 " is too long for the CPU's FFT", plan.length);
        return NULL;
    }
    const size_t factor_bytes = engine->point_bytes / (size_t)engine->lanes;
    const size_t state = engine->state_bytes(plan.room);
    const size_t chirp = direct ? 0 : (size_t)plan.points * factor_bytes;
    const size_t filter = direct ? 0 : (size_t)plan.room * factor_bytes;
    const size_t turns = plan.paired ? (size_t)(plan.points / 2 + 1) * factor_bytes : 0;
    const size_t bytes = sizeof(kept_plan) + state + chirp + filter + turns;
    kept_plan *made = host_allocate(bytes);
    void *scratch = host_allocate(direct ? 0 : 2 * (size_t)plan.room * engine->point_bytes);
    if (!made || !scratch) {
        free(made);
        free(scratch);
        return NULL;
    }
    char *tables = (char *)(made + 1);
    plan.kiss = tables;
    plan.chirp = chirp ? tables + state : NULL;
    plan.filter = filter ? tables + state + chirp : NULL;
    plan.turns = turns ? tables + state + chirp + filter : NULL;
    lock_pause();
    engine->prepare(&plan, scratch);
    lock_resume();
    free(scratch);
    *made = (kept_plan){plan, bytes, NULL};
    return made;
}

/* Takes it off the list. */
static kept_plan *plan_take(const line_plan *wanted) {
    for (kept_plan **link = &latest, *it; (it = *link) != NULL; link = &it->older) {
        if (it->plan.engine == wanted->engine && it->plan.length == wanted->length &&
            it->plan.backward == wanted->backward && it->plan.paired == wanted->paired) {
            *link = it->older;
            return it;
        }
    }
    return NULL;
}

static void plans_release(kept_plan **link) {
    for (kept_plan *it; (it = *link) != NULL; free(it))
        *link = it->older;
}

const line_plan *line_plan_take(const line_engine *engine, int64_t length, fourier_kind kind) {
    const bool paired = kind >= FOURIER_FROM_REAL && length % 2 == 0;
    const line_plan wanted = {engine, length, kind == FOURIER_BACKWARD || kind == FOURIER_TO_REAL,
                              paired, .points = paired ? length / 2 : length};
    kept_plan *found = plan_take(&wanted);
    if (!found)
        found = plan_make(wanted);
    return found ? &found->plan : NULL;
}

void line_plan_give(const line_plan *plan) {
    kept_plan *given = (kept_plan *)(void *)plan;
    given->older = latest;
    latest = given;
    kept_plan **link = &latest;
    size_t bytes = 0;
    for (int count = 0; *link && count < MOST_PLANS; count++, link = &(*link)->older)
        if ((bytes += (*link)->bytes) > MOST_BYTES)
            break;
    plans_release(link);
}

void cpu_fourier_trim(void) { plans_release(&latest); }
