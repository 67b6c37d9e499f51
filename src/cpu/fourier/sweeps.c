/* Transforms of packed arrays, an axis at a time. Threads take bundles of neighbouring lines. */
#include "cpu/cpu.h"
#include "cpu/fourier/fourier.h"

enum {
    LONGEST_WIDE = 1 << 18, /* lanes multiply the size of the plan and of the buffers */
    BUNDLE_BYTES = 1 << 20, /* of cache, for a bundle of several groups */
    BUFFER_GAP = 9,         /* keeps the buffers out of each other's cache sets */
    STEPS_A_POINT = 30
};

static const line_engine *engine_choose(cv_dtype dtype, int64_t length, int64_t lines) {
    bool wide = lines > 1 && length <= LONGEST_WIDE;
    if (dtype == CV_COMPLEX64)
        return wide ? &lines_f32_wide : &lines_f32;
    return wide ? &lines_f64_wide : &lines_f64;
}

static bool sweep_run(device *self, sweep *s) {
    const line_engine *engine = s->plan->engine;
    s->buffer = s->plan->room + BUFFER_GAP; /* a paired line's spectrum takes a point of the gap */
    const int64_t buffer_bytes = s->buffer * (int64_t)engine->point_bytes;
    const int64_t groups = divide_up(s->lines, engine->lanes);
    const int workers = (int)min64(groups, cpu_workers(s->lines * s->plan->room * STEPS_A_POINT));
    /* Strided lines share their cache lines with their neighbours. */
    const int64_t most = s->inner > 1 ? min64(MOST_GROUPS, BUNDLE_BYTES / buffer_bytes) : 1;
    s->groups = (int)max64(1, min64(most, groups / workers));
    const int64_t bytes = buffer_bytes * (s->groups + 1) * workers;
    if (!(s->buffers = cpu_working_memory(bytes)))
        return false;
    cpu_parallel(engine->bundle_job, s, divide_up(groups, s->groups), workers);
    cpu_release(self, s->buffers, bytes);
    return true;
}

/* The entries along an axis on the complex side. */
static int64_t frequencies(const fourier *work, int axis) {
    bool halved = work->kind >= FOURIER_FROM_REAL && axis == work->rank - 1;
    return halved ? work->extents[axis] / 2 + 1 : work->extents[axis];
}

static side complex_side(void *data, int64_t entries, int64_t inner) {
    return (side){data, 2, 2 * entries * inner, entries, 2 * inner, 1};
}

static side real_side(void *data, const line_plan *plan, int64_t inner) {
    return (side){data,
                  1,
                  plan->length * inner,
                  plan->points,
                  .step = plan->paired ? 2 * inner : inner,
                  .imaginary = plan->paired ? inner : 0};
}

static bool axis_transform(device *self, const fourier *work, int axis, void *to, void *from) {
    const int64_t length = work->extents[axis], entries = frequencies(work, axis);
    fourier_kind kind = work->kind;
    if (axis < work->rank - 1 && kind >= FOURIER_FROM_REAL)
        kind = kind == FOURIER_TO_REAL ? FOURIER_BACKWARD : FOURIER_FORWARD;
    sweep s = {.inner = work->interleaved ? work->batch : 1, .lines = work->batch};
    for (int d = 0; d < work->rank; d++) {
        s.lines *= d != axis ? frequencies(work, d) : 1;
        s.inner *= d > axis ? frequencies(work, d) : 1;
    }
    if (!(s.plan = line_plan_take(engine_choose(work->dtype, length, s.lines), length, kind)))
        return false;
    s.from = kind == FOURIER_FROM_REAL ? real_side(from, s.plan, s.inner)
                                       : complex_side(from, entries, s.inner);
    s.to = kind == FOURIER_TO_REAL ? real_side(to, s.plan, s.inner)
                                   : complex_side(to, entries, s.inner);
    bool done = sweep_run(self, &s);
    line_plan_give(s.plan);
    return done;
}

bool cpu_fourier(device *self, const fourier *work) {
    int last = work->rank - 1;
    bool to_real = work->kind == FOURIER_TO_REAL;
    void *in_place = to_real ? work->input : work->output;
    if (!to_real && !axis_transform(self, work, last, work->output, work->input))
        return false;
    for (int d = 0; d < last; d++)
        if (!axis_transform(self, work, d, in_place, in_place))
            return false;
    return !to_real || axis_transform(self, work, last, work->output, work->input);
}
