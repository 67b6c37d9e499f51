/* Any transform, from the back ends' packed ones over at most three axes. */
#include "ops/formula.h"
#include "ops/reduce/ranged.h"
#include "ops/signal/fft.h"

#include <float.h>
#include <math.h>

enum { MOST_AXES = 3 };

static bool axis_listed(int axis, const int *axes, int count) {
    for (int i = 0; i < count; i++)
        if (axes[i] == axis)
            return true;
    return false;
}

/* A view of x with the listed axes first, or last. Axis d of x is its axis places[d]. */
static cv_array *axes_gathered(int *places, const cv_array *x, const int *axes, int count,
                               bool first) {
    int order[CV_MAX_DIMS] = {0}, next = first ? count : 0;
    for (int d = 0; d < x->ndim; d++)
        if (!axis_listed(d, axes, count))
            order[next++] = d;
    for (int i = 0; i < count; i++)
        order[(first ? 0 : next) + i] = axes[i];
    for (int d = 0; d < x->ndim; d++)
        places[order[d]] = d;
    return array_permute(x, order);
}

/* Whether the axes lead the array, in order, so that the batch can stay where it is. */
static bool axes_lead(const cv_array *x, const int *axes, int count) {
    for (int i = 0; i < count; i++)
        if (axes[i] != i)
            return false;
    return axes_size(x, all_axes(x->ndim) & ~all_axes(count)) > 1;
}

/* x[-k] at each k, where positions wrap around. */
static cv_array *mirrored(const cv_array *x, uint32_t axes) {
    int64_t shifts[CV_MAX_DIMS];
    for (int d = 0; d < CV_MAX_DIMS; d++)
        shifts[d] = axes >> d & 1;
    return axes ? array_roll(array_flip(x, axes), shifts) : (cv_array *)x;
}

/* The lowest frequency along the halved axis, and the highest if the length is even, are their own
 * mirror images. NumPy ignores whatever breaks that symmetry and cuFFT does not, so it goes. */
static bool make_hermitian(const cv_array *x, int first, int count, int64_t length) {
    const temporaries_mark before = temporaries_now();
    cv_array *ends = array_slice(x, first + count - 1, 0, 2 - length % 2, max64(length / 2, 1));
    const temporaries_mark mark = temporaries_now();
    cv_array *image = mirrored(ends, all_axes(count - 1) << first), *half = weak_float(0.5);
    cv_array *mean =
        apply2(OP_add, apply2(OP_mul, ends, half), apply2(OP_mul, apply1(OP_conj, image), half));
    /* A reader of x that outlived the write would be stored too. */
    mean = temporaries_release(mark, array_stored(mean));
    const bool written = mean && array_assign(ends, mean, NULL);
    temporaries_release(before, NULL);
    return written;
}

/* ---- The norm's factor ----
 *
 * It is applied first, so that no partial sum is much larger than the result. A line whose values
 * would all lose digits by that is grown instead, and scaled after its transform. */

static const double GROWTH = 0x1p64;

typedef struct scaling {
    double factor, points;
    uint32_t axes;        /* of a line */
    const cv_array *tiny; /* whether each line is grown */
} scaling;

static double norm_factor(fourier_kind kind, double points, cv_fft_norm norm) {
    const bool inverse = kind == FOURIER_BACKWARD || kind == FOURIER_TO_REAL;
    if (norm == CV_FFT_ORTHO)
        return 1 / sqrt(points);
    return inverse == (norm == CV_FFT_BACKWARD) ? 1 / points : 1;
}

static cv_array *times(const cv_array *x, const cv_array *factor) {
    return apply2(dtype_is_complex(x->dtype) ? OP_scale : OP_mul, x, factor);
}

/* Above the limit, what all of a line's values may lose is under the last digit of its largest. */
static cv_array *is_tiny(const cv_array *x, const scaling *how) {
    const double least = dtype_real(x->dtype) == CV_FLOAT32 ? FLT_MIN : DBL_MIN;
    return formula("p > 0 & p < l", array_largest_part(x, how->axes),
                   weak_float(least * how->points / how->factor));
}

/* A small array is better read twice than written by a kernel more. */
static cv_array *input_scaled(const cv_array *x, scaling *how) {
    enum { SMALL = 1 << 16 };
    const bool is_small = array_size(x) <= SMALL;
    const cv_array *factor = weak_float(how->factor), *growth = weak_float(GROWTH);
    how->tiny = is_tiny(x, how);
    if (is_small)
        factor = apply3(OP_where, how->tiny, growth,
                        array_operand(factor, dtype_real(x->dtype), x->device));
    cv_array *scaled = array_clone(times(x, factor), CV_ROW_MAJOR);
    const cv_array *both[] = {how->tiny, scaled};
    if (call_failed())
        return NULL;
    const bool done = is_small
                          ? arrays_evaluate(both, 2)
                          : arrays_evaluate_alone(both, 2) &&
                                array_rewrite_rows(scaled, times(x, growth), how->tiny, how->axes);
    return done ? scaled : NULL;
}

static bool output_scale(const cv_array *output, const scaling *how) {
    return array_rewrite_rows(output, times(output, weak_float(how->factor / GROWTH)), how->tiny,
                              how->axes);
}

/* ---- Transforms ---- */

static cv_array *input_packed(const cv_array *x, fourier_kind kind, scaling *how) {
    if (x && how->factor != 1)
        return input_scaled(x, how);
    return kind == FOURIER_TO_REAL ? array_stored(array_clone(x, CV_ROW_MAJOR))
                                   : array_packed(x, CV_ROW_MAJOR);
}

/* One call of the back end, on an x that has the right type and extents. */
static cv_array *transform_once(const cv_array *x, fourier_kind kind, const int *axes,
                                const int64_t *lengths, int count, cv_fft_norm norm) {
    if (!x)
        return NULL;
    temporaries_mark mark = temporaries_now();
    fourier work = {dtype_complex(x->dtype), kind, count, .interleaved = axes_lead(x, axes, count)};
    int places[CV_MAX_DIMS], first = work.interleaved ? 0 : x->ndim - count;
    int64_t shape[CV_MAX_DIMS], length = lengths[count - 1];
    const double points = (double)shape_size(lengths, count);
    scaling how = {norm_factor(kind, points, norm), points, all_axes(count) << first};
    cv_array *input =
        input_packed(axes_gathered(places, x, axes, count, work.interleaved), kind, &how);
    if (!input || (kind == FOURIER_TO_REAL && !make_hermitian(input, first, count, length)))
        return NULL;
    for (int d = 0; d < x->ndim; d++)
        shape[d] = input->shape[d];
    shape[first + count - 1] = kind == FOURIER_FROM_REAL ? length / 2 + 1 : length;
    cv_dtype dtype = kind == FOURIER_TO_REAL ? dtype_real(work.dtype) : work.dtype;
    cv_array *output = array_new(shape, x->ndim, dtype, CV_ROW_MAJOR, x->device);
    if (!output)
        return NULL;
    for (int i = 0; i < count; i++)
        work.extents[i] = lengths[i];
    work.batch = array_size(input) / shape_size(input->shape + first, count);
    work.input = array_data(input);
    work.output = array_data(output);
    if (!device_submit(x->device, &(command){COMMAND_FOURIER, .fourier = &work}) ||
        (how.tiny && !output_scale(output, &how)))
        return NULL;
    return temporaries_release(mark, array_permute(output, places));
}

typedef struct axis_list {
    int count, axes[CV_MAX_DIMS];
    int64_t lengths[CV_MAX_DIMS];
} axis_list;

/* In the order of memory, but for a halved axis, which stays last; and without those of length 1.
 */
static axis_list axes_arranged(const int *axes, const int64_t *lengths, int count, bool halved) {
    axis_list list = {0};
    for (int rank = 0; rank <= CV_MAX_DIMS; rank++) {
        for (int i = 0; i < count; i++) {
            bool last = halved && i == count - 1;
            if ((last ? CV_MAX_DIMS : axes[i]) == rank && (last || lengths[i] > 1)) {
                list.axes[list.count] = axes[i];
                list.lengths[list.count++] = lengths[i];
            }
        }
    }
    return list;
}

/* The last three axes go together, and the step to or from real numbers is among them. */
static cv_array *transform_all(const cv_array *x, fourier_kind kind, const axis_list *list,
                               cv_fft_norm norm) {
    int others = list->count > MOST_AXES ? list->count - MOST_AXES : 0, last = list->count - others;
    bool inverse = kind == FOURIER_BACKWARD || kind == FOURIER_TO_REAL;
    temporaries_mark mark = temporaries_now();
    if (kind == FOURIER_FROM_REAL)
        x = transform_once(x, kind, list->axes + others, list->lengths + others, last, norm);
    for (int i = 0; i < others; i += MOST_AXES)
        x = temporaries_release(
            mark, transform_once(x, inverse ? FOURIER_BACKWARD : FOURIER_FORWARD, list->axes + i,
                                 list->lengths + i, (int)min64(MOST_AXES, others - i), norm));
    if (kind != FOURIER_FROM_REAL)
        x = transform_once(x, kind, list->axes + others, list->lengths + others, last, norm);
    return temporaries_release(mark, x);
}

static cv_array *fitted(const cv_array *x, const int64_t *shape) {
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS];
    bool changes = false;
    for (int d = 0; d < x->ndim; d++) {
        after[d] = shape[d] - x->shape[d];
        changes |= after[d] != 0;
    }
    return changes ? array_pad(x, before, after, CV_PAD_CONSTANT, NULL) : (cv_array *)x;
}

static cv_array *transformed(const cv_array *x, fourier_kind kind, const int *axes,
                             const int64_t *lengths, int count, cv_fft_norm norm) {
    if (!device_accepts(x->device, &(command){COMMAND_FOURIER})) {
        fail(CV_MISSING_LIBRARY, "the CPU has no FFT: this library was built without KISS FFT, "
                                 "by CUDAVEC_CPU_FFT=OFF or for want of its sources");
        return NULL;
    }
    bool halved = kind == FOURIER_FROM_REAL || kind == FOURIER_TO_REAL;
    cv_dtype complex = dtype_complex(dtype_widened(dtype_inexact(x->dtype)));
    cv_dtype result = kind == FOURIER_TO_REAL ? dtype_real(complex) : complex;
    int64_t whole[CV_MAX_DIMS], half[CV_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        whole[d] = half[d] = x->shape[d];
    for (int i = 0; i < count; i++) {
        whole[axes[i]] = lengths[i];
        half[axes[i]] = halved && i == count - 1 ? lengths[i] / 2 + 1 : lengths[i];
    }
    if (!shape_check(whole, x->ndim, CV_COMPLEX128))
        return NULL;
    if (array_size(x) == 0)
        return array_named(array_full(kind == FOURIER_TO_REAL ? whole : half, x->ndim, weak_int(0),
                                      result, CV_ROW_MAJOR, x->device),
                           x->names);
    axis_list list = axes_arranged(axes, lengths, count, halved);
    cv_array *value = array_cast(fitted(x, kind == FOURIER_TO_REAL ? half : whole),
                                 kind == FOURIER_FROM_REAL ? dtype_real(complex) : complex);
    value = list.count == 0 ? array_clone(value, CV_ROW_MAJOR)
                            : transform_all(value, kind, &list, norm);
    if (value && !array_is_contiguous(value, CV_ROW_MAJOR))
        value = array_clone(value, CV_ROW_MAJOR);
    return array_named(value, x->names);
}

typedef struct transform {
    fourier_kind kind;
    cv_fft_norm norm;
    axis_list list;
} transform;

/* The opposite transform, with the same factor. */
static void fourier_rule(const backward *step) {
    static const fourier_kind opposites[] = {FOURIER_BACKWARD, FOURIER_FORWARD, FOURIER_BACKWARD,
                                             FOURIER_FROM_REAL};
    const transform *how = step->options;
    const axis_list *list = &how->list;
    const cv_array *g = array_fourier(step->gradients[0], opposites[how->kind], list->axes,
                                      list->lengths, list->count, norm_reversed(how->norm));
    if (g && how->kind == FOURIER_TO_REAL) {
        /* Those between 0 and the highest frequency stand for two. */
        const cv_array *bins =
            array_positions(g, axis_bit(list->axes[list->count - 1]), 0, CV_INT64);
        g = formula("where(k > 0 & 2 * k < n, 2 * g, g)", bins,
                    weak_int(list->lengths[list->count - 1]), g);
    }
    step->results[0] = g ? fitted(g, step->inputs[0]->shape) : NULL;
}

cv_array *array_fourier(const cv_array *x, fourier_kind kind, const int *axes,
                        const int64_t *lengths, int count, cv_fft_norm norm) {
    const bool taped = tape_pause(INPUTS(x));
    cv_array *y = x ? transformed(x, kind, axes, lengths, count, norm) : NULL;
    if (!taped)
        return y;
    transform how = {kind, norm, {.count = count}};
    for (int i = 0; i < count; i++) {
        how.list.axes[i] = axes[i];
        how.list.lengths[i] = lengths[i];
    }
    return tape_resume(y, (taping){fourier_rule, KEEP_NOTHING, INPUTS(x), OPTIONS(how)});
}
