/* Convolution and correlation in 1 to 3 dimensions: by direct sums, or through the FFT. */
#include "ops/gradient/gradient.h"
#include "ops/reduce/ranged.h"
#include "ops/signal/fft.h"

#include <math.h>

enum { MOST_AXES = 3 };

/* Along each of the last `rank` axes, the result is the full convolution from `start` on. */
typedef struct convolution {
    cv_array *x, *mask;
    int rank, first_axis;
    bool wrap, integers;
    int64_t start[MOST_AXES];
    int64_t shape[CV_MAX_DIMS]; /* of the result */
    int64_t lengths[MOST_AXES]; /* of the transforms */
} convolution;

/* A circular convolution must be long enough that what wraps around misses the result. */
static int64_t transform_length(const convolution *c, int i) {
    int64_t n = c->x->shape[c->first_axis + i], full = n + c->mask->shape[i] - 1;
    int64_t least = max64(full - c->start[i], c->start[i] + c->shape[c->first_axis + i]);
    if (c->wrap)
        return n;
    /* Real transforms are fastest at even lengths. */
    return i == c->rank - 1 ? 2 * fourier_fast_length(divide_up(least, 2))
                            : fourier_fast_length(least);
}

static bool covers(const cv_array *large, const cv_array *small, int rank) {
    for (int i = 1; i <= rank; i++)
        if (large->shape[large->ndim - i] < small->shape[small->ndim - i])
            return false;
    return true;
}

static bool convolution_plan(convolution *c, cv_convolve_mode mode) {
    if (mode == CV_CONVOLVE_VALID) {
        c->wrap = false;
        if (!covers(c->x, c->mask, c->rank)) {
            cv_array *x = c->x;
            if (x->ndim != c->rank || array_size(x) == 0 || !covers(c->mask, x, c->rank))
                return fail(CV_SHAPE_ERROR, "for a valid result the mask, %s, must fit in x, %s",
                            shape_text(c->mask->shape, c->rank).text,
                            shape_text(x->shape, x->ndim).text);
            c->x = c->mask;
            c->mask = x;
        }
    }
    c->first_axis = c->x->ndim - c->rank;
    for (int d = 0; d < c->x->ndim; d++)
        c->shape[d] = c->x->shape[d];
    for (int i = 0; i < c->rank; i++) {
        int64_t *extent = &c->shape[c->first_axis + i], reach = c->mask->shape[i] - 1;
        c->start[i] = mode == CV_CONVOLVE_FULL ? 0 : mode == CV_CONVOLVE_SAME ? reach / 2 : reach;
        *extent += mode == CV_CONVOLVE_FULL ? reach : mode == CV_CONVOLVE_SAME ? 0 : -reach;
    }
    if (!shape_check(c->shape, c->x->ndim, CV_COMPLEX128))
        return false;
    for (int i = 0; i < c->rank; i++)
        c->lengths[i] = transform_length(c, i);
    return true;
}

/* ---- Direct sums ---- */

static cv_array *convolve_directly(const convolution *c) {
    device *where = c->x->device;
    cv_array *x = array_packed(c->x, CV_ROW_MAJOR);
    cv_array *mask = array_packed(array_flip(c->mask, all_axes(c->rank)), CV_ROW_MAJOR);
    cv_array *result =
        x && mask ? array_new(c->shape, x->ndim, x->dtype, CV_ROW_MAJOR, where) : NULL;
    if (!result)
        return NULL;
    stencil work = {x->dtype,
                    array_data(x),
                    array_data(mask),
                    array_data(result),
                    .batch = shape_size(x->shape, c->first_axis),
                    .input_shape = {1, 1, 1},
                    .mask_shape = {1, 1, 1},
                    .output_shape = {1, 1, 1},
                    .wrap = c->wrap};
    for (int i = 0, d = MOST_AXES - c->rank; i < c->rank; i++, d++) {
        work.input_shape[d] = x->shape[c->first_axis + i];
        work.mask_shape[d] = mask->shape[i];
        work.output_shape[d] = c->shape[c->first_axis + i];
        work.origin[d] = mask->shape[i] - 1 - c->start[i];
    }
    return device_submit(where, &(command){COMMAND_STENCIL, .stencil = &work}) ? result : NULL;
}

/* ---- Through the FFT ---- */

/* Adds together the entries along an axis that lie a period apart. */
static cv_array *folded(const cv_array *mask, int axis, int64_t period) {
    if (!mask || mask->shape[axis] <= period)
        return (cv_array *)mask;
    int64_t before[CV_MAX_DIMS] = {0}, after[CV_MAX_DIMS] = {0}, shape[MOST_AXES + 1];
    int64_t periods = divide_up(mask->shape[axis], period);
    after[axis] = periods * period - mask->shape[axis];
    for (int d = 0; d <= mask->ndim; d++)
        shape[d] = d == axis ? periods : d == axis + 1 ? period : mask->shape[d - (d > axis)];
    cv_array *padded = array_pad(mask, before, after, CV_PAD_CONSTANT, NULL);
    cv_array *sums =
        array_reduce(OP_add, array_reshape(padded, shape, mask->ndim + 1), axis_bit(axis));
    return array_drop_axes(sums, axis_bit(axis));
}

/* `count` entries along an axis from `start` on, wrapping around. */
static cv_array *window(const cv_array *x, int axis, int64_t start, int64_t count) {
    if (!x || start + count <= x->shape[axis])
        return array_narrow(x, axis, start, count);
    cv_array *positions = array_counter(&count, 1, NULL, start, CV_INT64, x->device);
    return array_take(x, axis,
                      array_stored(apply2(OP_remainder, positions, weak_int(x->shape[axis]))));
}

/* With an `exponent`, of x over that power of two. */
static cv_array *convolve_by_fft(const convolution *c, const cv_array *exponent) {
    const bool real = !dtype_is_complex(c->x->dtype);
    const fourier_kind forward = real ? FOURIER_FROM_REAL : FOURIER_FORWARD;
    temporaries_mark mark = temporaries_now();
    int axes[MOST_AXES], mask_axes[MOST_AXES] = {0, 1, 2};
    cv_array *mask = c->mask;
    for (int i = 0; i < c->rank; i++) {
        axes[i] = c->first_axis + i;
        mask = c->wrap ? folded(mask, i, c->lengths[i]) : mask;
    }
    cv_array *filter = temporaries_release(
        mark,
        array_stored(array_fourier(mask, forward, mask_axes, c->lengths, c->rank, CV_FFT_FORWARD)));
    const cv_array *x = exponent ? formula("scaled(-e, x)", exponent, c->x) : c->x;
    cv_array *spectrum = array_fourier(x, forward, axes, c->lengths, c->rank, CV_FFT_BACKWARD);
    spectrum = temporaries_release(mark, apply2(OP_mul, spectrum, filter));
    cv_array *result = array_fourier(spectrum, real ? FOURIER_TO_REAL : FOURIER_BACKWARD, axes,
                                     c->lengths, c->rank, CV_FFT_FORWARD);
    for (int i = 0; i < c->rank; i++)
        result = window(result, axes[i], c->start[i], c->shape[axes[i]]);
    return temporaries_release(mark, array_clone(result, CV_ROW_MAJOR));
}

/* Of factors near 1, since their spectra may be out of range where the result is not. */
static cv_array *convolve_in_range(const convolution *c) {
    const cv_array *of_x =
        apply1(OP_exponent, array_largest_part(c->x, all_axes(c->rank) << c->first_axis));
    const cv_array *of_mask = apply1(OP_exponent, array_largest_part(c->mask, all_axes(c->rank)));
    convolution scaled = *c;
    scaled.mask = formula("scaled(-e, x)", of_mask, c->mask);
    return call_failed()
               ? NULL
               : formula("scaled(e + f, y)", of_x, of_mask, convolve_by_fft(&scaled, of_x));
}

/* The bits of the largest magnitude. It waits for the device. */
static int magnitude_bits(const cv_array *x) {
    scalar largest = {0};
    array_item(&largest, array_reduce(OP_maximum, apply1(OP_abs, x), all_axes(x->ndim)),
               CV_FLOAT64);
    return largest.f64 > 0 ? ilogb(largest.f64) + 1 : 1;
}

/* The bits that two factors may have between them, for the transforms to err by well under 1/2. The
 * error is within a few roundings for each stage, relative to the product of the two norms. */
static int exact_bits(const convolution *c) {
    double squares = (double)array_size(c->mask);
    for (int i = 0; i < c->rank; i++)
        squares *= (double)c->x->shape[c->first_axis + i] *
                   (c->wrap ? (double)divide_up(c->mask->shape[i], c->lengths[i]) : 1);
    const double stages = log2((double)shape_size(c->lengths, c->rank)) + 1;
    return (int)fmax(49 - log2(sqrt(squares) * stages), 2);
}

/* `width` of the `bits` of whole numbers, from bit `first` up, with their signs. */
static cv_array *digits_of(cv_array *x, int bits, int first, int width) {
    if (first > 0)
        x = apply1(OP_trunc, apply2(OP_mul, x, weak_float(ldexp(1, -first))));
    return first + width < bits ? apply2(OP_fmod, x, weak_float(ldexp(1, width))) : x;
}

/* Rounding makes it exact. Large integers go in digits that are small enough for that. */
static cv_array *integers_by_fft(const convolution *c) {
    const int x_bits = magnitude_bits(c->x), mask_bits = magnitude_bits(c->mask),
              room = exact_bits(c);
    const int x_width = (int)min64(x_bits, max64(room / 2, room - mask_bits)),
              mask_width = room - x_width;
    const temporaries_mark mark = temporaries_now();
    cv_array *sum = weak_int(0);
    convolution part = *c;
    for (int i = 0; i < x_bits; i += x_width)
        for (int j = 0; j < mask_bits; j += mask_width) {
            part.x = digits_of(c->x, x_bits, i, x_width);
            part.mask = digits_of(c->mask, mask_bits, j, mask_width);
            const cv_array *exact =
                call_failed() ? NULL : apply1(OP_round, convolve_by_fft(&part, NULL));
            sum = apply2(OP_add, sum, apply2(OP_mul, exact, weak_float(ldexp(1, i + j))));
            sum = temporaries_release(mark, array_stored(sum));
        }
    return sum;
}

/* Both costs are in multiply-adds of the direct sums. */
static bool fft_is_faster(const convolution *c) {
    const double per_butterfly = 32, start_up = device_is_gpu(c->x->device) ? 0x1p30 : 0x1p20;
    double points = (double)shape_size(c->lengths, c->rank);
    double batch = (double)shape_size(c->shape, c->first_axis);
    double direct = (double)shape_size(c->shape, c->x->ndim) * (double)array_size(c->mask);
    if (dtype_is_complex(c->x->dtype))
        direct *= 2;
    return direct > start_up + per_butterfly * batch * points * log2(points);
}

static cv_array *convolution_run(const convolution *c, cv_convolve_method method) {
    if (array_size(c->x) == 0)
        return array_full(c->shape, c->x->ndim, weak_int(0), c->x->dtype, CV_ROW_MAJOR,
                          c->x->device);
    const bool chooses_fft = method == CV_METHOD_AUTO &&
                             device_accepts(c->x->device, &(command){COMMAND_FOURIER}) &&
                             fft_is_faster(c);
    if (c->integers && (method == CV_METHOD_FFT || chooses_fft))
        return integers_by_fft(c);
    if (method == CV_METHOD_FFT)
        return convolve_in_range(c);
    if (chooses_fft) {
        if (!recording_allows("a convolution with a large mask and no `method`"))
            return NULL;
        /* An infinity or NaN in either input, or an overflow, reaches the result. */
        temporaries_mark mark = temporaries_now();
        cv_array *result = array_stored(convolve_by_fft(c, NULL));
        bool spoiled = false;
        if (!array_any(&spoiled, apply1(OP_logical_not, apply1(OP_isfinite, result))) || !spoiled)
            return result;
        temporaries_release(mark, NULL);
    }
    return convolve_directly(c);
}

/* ---- Gradients. The result is the valid convolution of a padded x. ---- */

static cv_array *convolved(const cv_array *x, const cv_array *mask, cv_convolve_mode mode,
                           cv_boundary boundary, cv_convolve_method method);

typedef struct taped_convolution {
    convolution plan; /* without its arrays */
    cv_convolve_method method;
} taped_convolution;

/* The sum over the batch of g times each window of the padded x, for the reversed mask. */
static cv_array *windows_weighed(const cv_array *padded, const cv_array *g, const cv_array *mask,
                                 cv_convolve_method method) {
    if (padded && padded->ndim == mask->ndim)
        return convolved(padded, array_flip(g, all_axes(g->ndim)), CV_CONVOLVE_VALID,
                         CV_BOUNDARY_ZERO, method);
    cv_array *windows = view_without_axes(padded = array_stored(padded));
    for (int i = 0; windows && i < mask->ndim; i++)
        view_add_axis(windows, mask->shape[i], padded->strides[g->ndim - mask->ndim + i], 0);
    for (int d = 0; windows && d < g->ndim; d++)
        view_add_axis(windows, g->shape[d], padded->strides[d], 0);
    if (call_failed())
        return NULL;
    const uint32_t axes = all_axes(g->ndim) << mask->ndim;
    return array_drop_axes(array_sum(apply2(OP_mul, windows, g), axes, g->dtype), axes);
}

static void convolution_rule(const backward *step) {
    const taped_convolution *how = step->options;
    const convolution *c = &how->plan;
    const cv_array *x = step->inputs[0], *mask = step->inputs[1], *g = step->gradients[0];
    const cv_pad_mode mode = c->wrap ? CV_PAD_WRAP : CV_PAD_CONSTANT;
    const uint32_t taps = all_axes(c->rank);
    int64_t widths[4][CV_MAX_DIMS] = {{0}};
    for (int i = 0, d = c->first_axis; i < c->rank; i++, d++) {
        widths[2][d] = -(widths[0][d] = mask->shape[i] - 1 - c->start[i]);
        widths[3][d] = -(widths[1][d] = c->shape[d] + c->start[i] - x->shape[d]);
    }
    if (step->wanted[0]) {
        const cv_array *spread = convolved(g, array_flip(array_conjugate(mask), taps),
                                           CV_CONVOLVE_FULL, CV_BOUNDARY_ZERO, how->method);
        step->results[0] =
            c->wrap ? gradient_unmoved(
                          spread, array_pad(array_places(x), widths[0], widths[1], mode, NULL), x)
                    : array_pad(spread, widths[2], widths[3], mode, NULL);
    }
    if (step->wanted[1])
        step->results[1] = array_flip(
            windows_weighed(array_pad(array_conjugate(x), widths[0], widths[1], mode, NULL), g,
                            mask, how->method),
            taps);
}

static cv_array *convolution_followed(const convolution *c, cv_convolve_method method) {
    const uint32_t keeps = keep_factors(c->x, c->mask);
    if (!tape_pause(INPUTS(c->x, c->mask)))
        return convolution_run(c, method);
    const taped_convolution how = {*c, method};
    return tape_resume(convolution_run(c, method),
                       (taping){convolution_rule, keeps, INPUTS(c->x, c->mask), OPTIONS(how)});
}

/* ---- The exports ---- */

static bool options_check(cv_convolve_mode mode, cv_boundary boundary, cv_convolve_method method) {
    if ((unsigned)mode > CV_CONVOLVE_VALID)
        return fail(CV_INVALID_ARGUMENT, "%d is not a mode", (int)mode);
    if ((unsigned)boundary > CV_BOUNDARY_WRAP)
        return fail(CV_INVALID_ARGUMENT, "%d is not a boundary", (int)boundary);
    return (unsigned)method <= CV_METHOD_FFT ||
           fail(CV_INVALID_ARGUMENT, "%d is not a method", (int)method);
}

static cv_array *mask_argument(const cv_array *mask) {
    cv_array *checked = array_argument(mask, "mask");
    if (!checked || (checked->ndim >= 1 && checked->ndim <= MOST_AXES && array_size(checked) > 0))
        return array_named(checked, NULL);
    fail(CV_SHAPE_ERROR, "the mask must have 1 to 3 axes and not be empty, but its shape is %s",
         shape_text(mask->shape, mask->ndim).text);
    return NULL;
}

static cv_array *convolved(const cv_array *x, const cv_array *mask, cv_convolve_mode mode,
                           cv_boundary boundary, cv_convolve_method method) {
    cv_dtype dtype;
    device *where;
    if (!mask || !(x = array_with_axes(x, "x", mask->ndim)) ||
        !options_check(mode, boundary, method) ||
        !operands_agree(&dtype, &where, (const cv_array *[]){x, mask}, 2))
        return NULL;
    const bool integers = !dtype_is_inexact(dtype);
    dtype = dtype_inexact(dtype);
    convolution c = {array_cast(array_named(x, NULL), dtype_widened(dtype)),
                     array_cast(mask, dtype_widened(dtype)), mask->ndim,
                     .wrap = boundary == CV_BOUNDARY_WRAP, .integers = integers};
    if (!c.x || !c.mask || !convolution_plan(&c, mode))
        return NULL;
    return array_named(array_cast(convolution_followed(&c, method), dtype), x->names);
}

cv_status cv_convolve(cv_array **result, const cv_array *x, const cv_array *mask,
                      cv_convolve_mode mode, cv_boundary boundary, cv_convolve_method method) {
    call_begin(__func__);
    return call_return(result, convolved(x, mask_argument(mask), mode, boundary, method));
}

cv_status cv_correlate(cv_array **result, const cv_array *x, const cv_array *mask,
                       cv_convolve_mode mode, cv_boundary boundary, cv_convolve_method method) {
    call_begin(__func__);
    if (!(mask = mask_argument(mask)))
        return call_end();
    cv_array *turned = array_flip(dtype_is_complex(mask->dtype) ? apply1(OP_conj, mask) : mask,
                                  all_axes(mask->ndim));
    return call_return(result, convolved(x, turned, mode, boundary, method));
}
