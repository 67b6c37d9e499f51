/* Stockham's self-sorting FFT for lengths with small factors, and Bluestein's for the others. */
#include "cpu/fourier.h"

#include "core/fourier.h"

#include <math.h>

/* A butterfly's outputs never overlap, which the compiler cannot see. */
#if defined(__GNUC__) && !defined(__clang__)
#define INDEPENDENT _Pragma("GCC ivdep")
#define SPECIALISED static inline __attribute__((always_inline))
#else
#define INDEPENDENT
#define SPECIALISED static inline
#endif

enum { LARGEST_RADIX = 31 };

typedef struct point {
    double re, im;
} point;

static inline point point_at(split x, int64_t k) { return (point){x.re[k], x.im[k]}; }
static inline point point_add(point a, point b) { return (point){a.re + b.re, a.im + b.im}; }
static inline point point_sub(point a, point b) { return (point){a.re - b.re, a.im - b.im}; }
static inline point point_mul(point a, point b) {
    return (point){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
/* -i a */
static inline point point_turned(point a) { return (point){a.im, -a.re}; }
static inline void point_put(split x, int64_t k, point value) {
    x.re[k] = value.re;
    x.im[k] = value.im;
}

/* ---- Butterflies ---- */

/* `unit` holds the radix's own roots of unity. Entries j and radix - j share their cosines. */
SPECIALISED void odd_butterfly(point *out, const point *in, const point *unit, int radix) {
    out[0] = in[0];
    for (int k = 1; k <= radix / 2; k++) {
        point even = in[0], odd = {0, 0};
        for (int j = 1; j <= radix / 2; j++) {
            point sum = point_add(in[j], in[radix - j]), gap = point_sub(in[j], in[radix - j]);
            point root = unit[j * k % radix];
            even = point_add(even, (point){sum.re * root.re, sum.im * root.re});
            odd = point_add(odd, (point){-gap.im * root.im, gap.re * root.im});
        }
        out[0] = point_add(out[0], point_add(in[k], in[radix - k]));
        out[k] = point_add(even, odd);
        out[radix - k] = point_sub(even, odd);
    }
}

SPECIALISED void butterfly(point *out, const point *in, const point *unit, int radix) {
    if (radix == 2) {
        out[0] = point_add(in[0], in[1]);
        out[1] = point_sub(in[0], in[1]);
    } else if (radix == 4) {
        point even_sum = point_add(in[0], in[2]), even_gap = point_sub(in[0], in[2]);
        point odd_sum = point_add(in[1], in[3]), odd_gap = point_turned(point_sub(in[1], in[3]));
        out[0] = point_add(even_sum, odd_sum);
        out[1] = point_add(even_gap, odd_gap);
        out[2] = point_sub(even_sum, odd_sum);
        out[3] = point_sub(even_gap, odd_gap);
    } else {
        odd_butterfly(out, in, unit, radix);
    }
}

/* Turns `run` interleaved transforms of length radix * parts into radix * run of length `parts`. */
SPECIALISED void pass(const line_plan *plan, split to, split from, int64_t parts, int64_t run,
                      int radix) {
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): both are at least 1 */
    int64_t root_step = plan->room / (radix * parts);
    point unit[LARGEST_RADIX], twiddles[LARGEST_RADIX];
    for (int k = 0; k < radix; k++)
        unit[k] = point_at(plan->roots, k * parts * root_step);
    for (int64_t p = 0; p < parts; p++) {
        for (int k = 1; k < radix; k++)
            twiddles[k] = point_at(plan->roots, k * p * root_step);
        INDEPENDENT for (int64_t q = 0; q < run; q++) {
            point in[LARGEST_RADIX], out[LARGEST_RADIX];
            in[0] = point_at(from, q + run * p);
            for (int k = 1; k < radix; k++)
                in[k] = point_at(from, q + run * (p + k * parts));
            butterfly(out, in, unit, radix);
            point_put(to, q + run * radix * p, out[0]);
            for (int k = 1; k < radix; k++)
                point_put(to, q + run * (radix * p + k), point_mul(out[k], twiddles[k]));
        }
    }
}

/* A factor of the length for which there is a butterfly, or 0. */
static int next_radix(int64_t length) {
    if (length % 4 == 0)
        return 4;
    for (int radix = 2; radix <= LARGEST_RADIX; radix++)
        if (length % radix == 0)
            return radix;
    return 0;
}

/* Transforms at the plan's `room`. The buffers change places, so that `data` holds the result. */
static void stockham(const line_plan *plan, split *data, split *spare, int64_t lines) {
    for (int64_t parts = plan->room, run = lines; parts > 1;) {
        int radix = next_radix(parts);
        split from = *data, to = *spare;
        parts /= radix;
        switch (radix) {
        case 2: pass(plan, to, from, parts, run, 2); break;
        case 3: pass(plan, to, from, parts, run, 3); break;
        case 4: pass(plan, to, from, parts, run, 4); break;
        case 5: pass(plan, to, from, parts, run, 5); break;
        case 7: pass(plan, to, from, parts, run, 7); break;
        default: pass(plan, to, from, parts, run, radix); break;
        }
        run *= radix;
        *data = to;
        *spare = from;
    }
}

/* ---- Bluestein: a transform is a convolution with a chirp, which may be of any length. ---- */

static void lines_multiply(split data, split factors, int64_t length, int64_t lines) {
    for (int64_t k = 0; k < length; k++) {
        point factor = point_at(factors, k);
        for (int64_t j = k * lines; j < (k + 1) * lines; j++)
            point_put(data, j, point_mul(point_at(data, j), factor));
    }
}

static split exchanged(split x) { return (split){x.im, x.re}; }

split lines_transform(const line_plan *plan, split data, split spare, int64_t lines) {
    if (plan->room == plan->length) {
        stockham(plan, &data, &spare, lines);
        return data;
    }
    lines_multiply(data, plan->chirp, plan->length, lines);
    for (int64_t j = plan->length * lines; j < plan->room * lines; j++)
        point_put(data, j, (point){0, 0});
    stockham(plan, &data, &spare, lines);
    lines_multiply(data, plan->filter, plan->room, lines);
    data = exchanged(data);
    stockham(plan, &data, &spare, lines);
    data = exchanged(data);
    lines_multiply(data, plan->chirp, plan->length, lines);
    return data;
}

/* ---- Plans ---- */

/* exp(-2 pi i k / n), from an angle within an eighth of a turn, so that it is fully accurate. */
static point root_of_unity(int64_t k, int64_t n) {
    const double quarter_turn = 1.5707963267948966;
    int64_t quarters = (4 * k + n / 2) / n;
    double angle = quarter_turn * (double)(4 * k - quarters * n) / (double)n;
    point root = {cos(angle), -sin(angle)};
    for (int64_t q = 0; q < quarters; q++)
        root = point_turned(root);
    return root;
}

/* In a long table most roots are products of two others, which costs far less than a sine. */
static void roots_fill(split roots, int64_t n) {
    enum { BLOCK = 64 };
    for (int64_t first = 0; first < n; first += BLOCK) {
        point coarse = root_of_unity(first, n);
        for (int64_t k = 0; k < min64(BLOCK, n - first); k++)
            point_put(roots, first + k,
                      first ? point_mul(coarse, point_at(roots, k)) : root_of_unity(k, n));
    }
}

static void chirp_fill(line_plan *plan, split spare) {
    int64_t n = plan->length, square = 0;
    for (int64_t k = 0; k < plan->room; k++)
        point_put(plan->filter, k, (point){0, 0});
    for (int64_t k = 0; k < n; k++) {
        point root = root_of_unity(square, 2 * n);
        point tap = {root.re / (double)plan->room, -root.im / (double)plan->room};
        point_put(plan->chirp, k, root);
        point_put(plan->filter, k, tap);
        point_put(plan->filter, k ? plan->room - k : 0, tap);
        square = (square + 2 * k + 1) % (2 * n);
    }
    stockham(plan, &plan->filter, &spare, 1);
}

static split split_at(double *memory, int64_t length, int index) {
    return (split){memory + 2 * length * index, memory + 2 * length * index + length};
}

bool line_plan_make(line_plan *plan, int64_t length) {
    int64_t rest = length;
    for (int radix; (radix = next_radix(rest)) != 0;)
        rest /= radix;
    int64_t room = rest == 1 ? length : fourier_fast_length(2 * length - 1);
    size_t tables = rest == 1 ? 1 : 4;
    *plan =
        (line_plan){length, room, .memory = host_allocate(tables * (size_t)room * sizeof(point))};
    if (!plan->memory)
        return false;
    plan->roots = split_at(plan->memory, room, 0);
    roots_fill(plan->roots, room);
    if (rest != 1) {
        plan->chirp = split_at(plan->memory, room, 1);
        plan->filter = split_at(plan->memory, room, 2);
        chirp_fill(plan, split_at(plan->memory, room, 3));
    }
    return true;
}
