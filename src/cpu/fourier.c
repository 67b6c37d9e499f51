/* Transforms of packed arrays, an axis at a time. Threads take bundles of neighbouring lines. */
#include "cpu/fourier.h"

#include "cpu/cpu.h"

#include <stdlib.h>

enum {
    MOST_LINES = 8,
    BUNDLE_POINTS = 1 << 15, /* keeps a bundle's two buffers within 1 MiB of cache */
    BUFFER_GAP = 40          /* keeps the buffers out of each other's cache sets */
};

/* One side of a sweep: arrays of (outer, entries, inner) numbers with one or two parts. */
typedef struct side {
    void *data;
    int64_t entries, parts;
} side;

typedef struct sweep {
    side from, to;
    bool doubles, backward;
    int64_t inner, lines, bundle, buffer;
    line_plan plan;
    double *buffers; /* four for each worker */
} sweep;

static void line_starts(int64_t *starts, const sweep *s, side x, int64_t first, int64_t lines) {
    for (int64_t j = 0, line = first; j < lines; j++, line++)
        starts[j] = (line / s->inner * x.entries * s->inner + line % s->inner) * x.parts;
}

static inline double part_load(const void *data, int64_t offset, bool doubles) {
    return doubles ? ((const double *)data)[offset] : ((const float *)data)[offset];
}

static inline void part_store(void *data, int64_t offset, bool doubles, double value) {
    if (doubles)
        ((double *)data)[offset] = value;
    else
        ((float *)data)[offset] = (float)value;
}

static void bundle_load(const sweep *s, split data, int64_t first, int64_t lines) {
    const side from = s->from;
    const bool doubles = s->doubles;
    int64_t starts[MOST_LINES], step = s->inner * from.parts, n = s->plan.length;
    line_starts(starts, s, from, first, lines);
    for (int64_t k = 0; k < from.entries; k++) {
        for (int64_t j = 0; j < lines; j++) {
            int64_t offset = starts[j] + k * step;
            data.re[k * lines + j] = part_load(from.data, offset, doubles);
            data.im[k * lines + j] =
                from.parts == 2 ? part_load(from.data, offset + 1, doubles) : 0;
        }
    }
    /* The half that a Hermitian line leaves out. */
    for (int64_t k = from.entries; k < n; k++) {
        for (int64_t j = 0; j < lines; j++) {
            data.re[k * lines + j] = data.re[(n - k) * lines + j];
            data.im[k * lines + j] = -data.im[(n - k) * lines + j];
        }
    }
}

static void bundle_store(const sweep *s, split data, int64_t first, int64_t lines) {
    const side to = s->to;
    const bool doubles = s->doubles;
    int64_t starts[MOST_LINES], step = s->inner * to.parts;
    line_starts(starts, s, to, first, lines);
    for (int64_t k = 0; k < to.entries; k++) {
        for (int64_t j = 0; j < lines; j++) {
            part_store(to.data, starts[j] + k * step, doubles, data.re[k * lines + j]);
            if (to.parts == 2)
                part_store(to.data, starts[j] + k * step + 1, doubles, data.im[k * lines + j]);
        }
    }
}

static split oriented(const sweep *s, split x) { return s->backward ? (split){x.im, x.re} : x; }

static void bundle_job(void *context, int64_t item, int worker) {
    const sweep *s = context;
    int64_t first = item * s->bundle, lines = min64(s->bundle, s->lines - first);
    double *own = s->buffers + 4 * s->buffer * worker;
    split data = {own, own + s->buffer}, spare = {own + 2 * s->buffer, own + 3 * s->buffer};
    bundle_load(s, oriented(s, data), first, lines);
    bundle_store(s, oriented(s, lines_transform(&s->plan, data, spare, lines)), first, lines);
}

static bool sweep_run(sweep *s, int64_t length) {
    enum { STEPS_A_POINT = 30 };
    if (!line_plan_make(&s->plan, length))
        return false;
    s->bundle = max64(1, min64(min64(MOST_LINES, s->lines), BUNDLE_POINTS / s->plan.room));
    s->buffer = s->bundle * s->plan.room + BUFFER_GAP;
    int64_t items = divide_up(s->lines, s->bundle);
    int workers = (int)min64(items, cpu_workers(s->lines * s->plan.room * STEPS_A_POINT));
    s->buffers = host_allocate((size_t)(4 * s->buffer * workers) * sizeof *s->buffers);
    if (s->buffers)
        cpu_parallel(bundle_job, s, items, workers);
    free(s->buffers);
    free(s->plan.memory);
    return !call_failed();
}

/* The entries along an axis on the complex side. */
static int64_t frequencies(const fourier *work, int axis) {
    bool halved = work->kind >= FOURIER_FROM_REAL && axis == work->rank - 1;
    return halved ? work->extents[axis] / 2 + 1 : work->extents[axis];
}

static bool axis_transform(const fourier *work, int axis, void *to, void *from) {
    int64_t length = work->extents[axis];
    sweep s = {.from = {from, frequencies(work, axis), 2},
               .to = {to, frequencies(work, axis), 2},
               .doubles = work->dtype == CV_COMPLEX128,
               .backward = work->kind == FOURIER_BACKWARD || work->kind == FOURIER_TO_REAL,
               .inner = work->interleaved ? work->batch : 1,
               .lines = work->batch};
    for (int d = 0; d < work->rank; d++) {
        s.lines *= d != axis ? frequencies(work, d) : 1;
        s.inner *= d > axis ? frequencies(work, d) : 1;
    }
    if (axis == work->rank - 1 && work->kind == FOURIER_FROM_REAL)
        s.from = (side){from, length, 1};
    if (axis == work->rank - 1 && work->kind == FOURIER_TO_REAL)
        s.to = (side){to, length, 1};
    return sweep_run(&s, length);
}

bool cpu_fourier(device *self, const fourier *work) {
    (void)self;
    int last = work->rank - 1;
    bool to_real = work->kind == FOURIER_TO_REAL;
    void *in_place = to_real ? work->input : work->output;
    if (!to_real && !axis_transform(work, last, work->output, work->input))
        return false;
    for (int d = 0; d < last; d++)
        if (!axis_transform(work, d, in_place, in_place))
            return false;
    return !to_real || axis_transform(work, last, work->output, work->input);
}
