/* A line_engine named ENGINE, which transforms LANES lines of `real` numbers at once. A line gives
 * the same bits with any number of lanes. */
#include "cpu/fourier/fourier.h"
#include "cpu/fourier/kiss.h"

typedef kiss_fft_cpx point;

/* An entry of a table, which serves every lane. */
typedef struct factor {
    real r, i;
} factor;

static inline point times(point a, factor b) {
    return (point){a.r * b.r - a.i * b.i, a.r * b.i + a.i * b.r};
}

/* Doing this on the way in and out reverses a transform's direction. */
static inline point exchanged(point a) { return (point){a.i, a.r}; }

/* ---- Plans ---- */

static size_t state_bytes(int64_t room) {
    size_t bytes = 0;
    kiss_fft_alloc((int)room, false, NULL, &bytes);
    return bytes;
}

/* exp(-2 pi i k / n) for a forward plan, and its conjugate for a backward one. The angle is brought
 * within an eighth of a turn, so that it is fully accurate. */
static factor root_of_unity(const line_plan *plan, int64_t k, int64_t n) {
    const double quarter_turn = 1.5707963267948966;
    int64_t quarters = (4 * k + n / 2) / n;
    double angle = quarter_turn * (double)(4 * k - quarters * n) / (double)n;
    factor root = {(real)cos(angle), (real)-sin(angle)};
    for (int64_t q = 0; q < quarters; q++)
        root = (factor){root.i, -root.r};
    return (factor){root.r, plan->backward ? -root.i : root.i};
}

static void chirp_fill(const line_plan *plan, point *taps) {
    const int64_t n = plan->points, room = plan->room;
    factor *chirp = plan->chirp, *filter = plan->filter;
    memset(taps, 0, (size_t)room * sizeof *taps);
    for (int64_t k = 0, square = 0; k < n; square = (square + 2 * k + 1) % (2 * n), k++) {
        chirp[k] = root_of_unity(plan, square, 2 * n);
        taps[k] = taps[k ? room - k : 0] =
            (point){(lanes){0} + chirp[k].r, (lanes){0} - chirp[k].i};
    }
    kiss_fft(plan->kiss, taps, taps + room);
    const real *spectrum = (const real *)(taps + room);
    for (int64_t k = 0; k < room; k++)
        filter[k] = (factor){(real)(spectrum[2 * k * LANES] / (double)room),
                             (real)(spectrum[(2 * k + 1) * LANES] / (double)room)};
}

static void prepare(const line_plan *plan, void *scratch) {
    size_t bytes = state_bytes(plan->room);
    kiss_fft_alloc((int)plan->room, plan->backward, plan->kiss, &bytes);
    if (plan->chirp)
        chirp_fill(plan, scratch);
    /* Each is the line's root k, and a quarter of a turn more. */
    for (int64_t k = 0; plan->paired && k <= plan->points / 2; k++)
        ((factor *)plan->turns)[k] = root_of_unity(plan, 2 * k + plan->points, 4 * plan->points);
}

/* ---- Transforms ---- */

/* Bluestein's: a transform is a convolution with a chirp, which may be of any length. */
static void chirp_transform(const line_plan *plan, point *data, point *result) {
    const factor *chirp = plan->chirp, *filter = plan->filter;
    const int64_t n = plan->points, room = plan->room;
    for (int64_t k = 0; k < n; k++)
        data[k] = times(data[k], chirp[k]);
    memset(data + n, 0, (size_t)(room - n) * sizeof *data);
    kiss_fft(plan->kiss, data, result);
    for (int64_t k = 0; k < room; k++)
        data[k] = exchanged(times(result[k], filter[k]));
    kiss_fft(plan->kiss, data, result);
    for (int64_t k = 0; k < n; k++)
        result[k] = times(exchanged(result[k]), chirp[k]);
}

/* Between the spectrum of a real line and that of its pairs, in either direction. kiss_fftr() has
 * this step too, but takes neither Bluestein's lengths nor vectors, and writes to its state. */
static void halves_join(const line_plan *plan, point *data, real scale) {
    const factor *turns = plan->turns;
    for (int64_t low = 0, high = plan->points; low <= high; low++, high--) {
        point a = {data[low].r * scale, data[low].i * scale};
        point b = {data[high].r * scale, data[high].i * scale};
        point even = {a.r + b.r, a.i - b.i}, odd = times((point){a.r - b.r, a.i + b.i}, turns[low]);
        data[low] = (point){even.r + odd.r, even.i + odd.i};
        data[high] = (point){even.r - odd.r, odd.i - even.i};
    }
}

/* `data` holds `entries` points, and is overwritten. */
static void group_transform(const line_plan *plan, point *data, int64_t entries, point *result) {
    /* The half that a Hermitian line of odd length leaves out. */
    for (int64_t k = entries; k < plan->points; k++)
        data[k] = (point){data[plan->points - k].r, -data[plan->points - k].i};
    if (plan->paired && plan->backward)
        halves_join(plan, data, 1);
    if (plan->chirp)
        chirp_transform(plan, data, result);
    else
        kiss_fft(plan->kiss, data, result);
    if (plan->paired && !plan->backward) {
        result[plan->points] = result[0];
        halves_join(plan, result, (real)0.5);
    }
}

/* ---- Bundles ---- */

/* Lanes past the sweep's last line repeat it. */
static void line_starts(real **starts, const sweep *s, const side *x, int64_t first, int groups) {
    for (int j = 0; j < groups * LANES; j++) {
        int64_t line = min64(first + j, s->lines - 1);
        starts[j] = (real *)x->data + line / s->inner * x->span + line % s->inner * x->parts;
    }
}

static void bundle_load(const sweep *s, point *buffers, int64_t first, int groups) {
    const side from = s->from;
    const int64_t buffer = s->buffer;
    real *starts[MOST_GROUPS * LANES];
    line_starts(starts, s, &from, first, groups);
    for (int64_t k = 0; k < from.entries; k++) {
        for (int g = 0; g < groups; g++) {
            real *parts = (real *)&buffers[g * buffer + k];
            for (int j = 0; j < LANES; j++) {
                const real *entry = starts[g * LANES + j] + k * from.step;
                parts[j] = entry[0];
                parts[LANES + j] = from.imaginary ? entry[from.imaginary] : 0;
            }
        }
    }
}

static void bundle_store(const sweep *s, const point *buffers, int64_t first, int groups) {
    const side to = s->to;
    const int64_t buffer = s->buffer;
    real *starts[MOST_GROUPS * LANES];
    line_starts(starts, s, &to, first, groups);
    for (int64_t k = 0; k < to.entries; k++) {
        for (int g = 0; g < groups; g++) {
            const real *parts = (const real *)&buffers[g * buffer + k];
            for (int j = 0; j < LANES; j++) {
                real *entry = starts[g * LANES + j] + k * to.step;
                entry[to.imaginary] = parts[LANES + j]; /* overwritten if there is no such part */
                entry[0] = parts[j];
            }
        }
    }
}

/* KISS FFT does not work in place, so each group moves down by one buffer. */
static void bundle_job(void *context, int64_t item, int worker) {
    const sweep *s = context;
    const int64_t first = item * s->groups * LANES;
    const int groups = (int)min64(s->groups, divide_up(s->lines - first, LANES));
    point *own = (point *)s->buffers + s->buffer * (s->groups + 1) * worker;
    bundle_load(s, own + s->buffer, first, groups);
    for (int g = 0; g < groups; g++)
        group_transform(s->plan, own + (g + 1) * s->buffer, s->from.entries, own + g * s->buffer);
    bundle_store(s, own, first, groups);
}

const line_engine ENGINE = {LANES, sizeof(point), state_bytes, prepare, bundle_job};
