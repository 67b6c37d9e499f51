/* Correlation. A stretch of an output row stays in the cache while each row of the mask adds to it.
 */
#include "cpu/loops.h"

#include "scalar/types.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* The most columns of the output, and of the mask, that one loop takes. */
enum { STRETCH = 512 };

typedef struct correlation {
    const stencil *work;
    correlation_loop *loop;
    int64_t size, stretches;
    atomic_bool fails; /* whether any sum is not finite */
} correlation;

/* The position inside an axis that stands for `at`, or -1 if the input is 0 there. */
static int64_t position_inside(const stencil *work, int axis, int64_t at) {
    const int64_t extent = work->input_shape[axis];
    if (at >= 0 && at < extent)
        return at;
    return work->wrap && extent ? (at % extent + extent) % extent : -1;
}

/* `count` elements of an input row from `first` on: in place, or else extended into `room`. */
static const char *row_stretch(const correlation *self, char *room, const char *row, int64_t first,
                               int64_t count) {
    const int64_t extent = self->work->input_shape[2], size = self->size;
    if (row && first >= 0 && first + count <= extent)
        return row + first * size;
    for (int64_t done = 0, length; done < count; done += length) {
        const int64_t at = row ? position_inside(self->work, 2, first + done) : -1;
        length = count - done;
        if (at >= 0) {
            length = min64(length, extent - at);
            memcpy(room + done * size, row + at * size, (size_t)(length * size));
        } else {
            length = row && first + done < 0 ? min64(length, -(first + done)) : length;
            memset(room + done * size, 0, (size_t)(length * size));
        }
    }
    return room;
}

/* NULL for a row of zeros. */
static const char *input_row(const correlation *self, int64_t volume, int64_t plane, int64_t row) {
    const stencil *work = self->work;
    const int64_t *shape = work->input_shape;
    plane = position_inside(work, 0, plane - work->origin[0]);
    row = position_inside(work, 1, row - work->origin[1]);
    if (plane < 0 || row < 0)
        return NULL;
    return (const char *)work->input +
           ((volume * shape[0] + plane) * shape[1] + row) * shape[2] * self->size;
}

/* ---- The real parts of elements ---- */

static int64_t parts_in(cv_dtype dtype, int64_t count) { return count << dtype_is_complex(dtype); }

static const char *elements_scaled(cv_dtype dtype, void *to, const void *from, int64_t count,
                                   bool grows) {
    const f32 single = grows ? 1 / SCALAR_SHRINKING_F32 : SCALAR_SHRINKING_F32;
    const f64 twice = grows ? 1 / SCALAR_SHRINKING_F64 : SCALAR_SHRINKING_F64;
    memmove(to, from, (size_t)(count * dtype_size(dtype)));
    for (int64_t i = 0; i < parts_in(dtype, count); i++) {
        if (dtype_real(dtype) == CV_FLOAT32)
            ((f32 *)to)[i] *= single;
        else
            ((f64 *)to)[i] *= twice;
    }
    return to;
}

static double largest_finite(cv_dtype dtype, const void *values, int64_t count) {
    const bool single = dtype_real(dtype) == CV_FLOAT32;
    double largest = 0;
    for (int64_t i = 0; i < parts_in(dtype, count); i++) {
        const double size = fabs(single ? ((const f32 *)values)[i] : ((const f64 *)values)[i]);
        largest = size > largest && size <= DBL_MAX ? size : largest;
    }
    return largest;
}

/* ---- Stretches of the output ---- */

typedef struct stretch {
    int64_t volume, plane, row, first, count;
    char *output;
} stretch;

static stretch stretch_find(const correlation *self, int64_t item) {
    const int64_t *shape = self->work->output_shape;
    const int64_t line = item / self->stretches, first = item % self->stretches * STRETCH;
    return (stretch){line / shape[1] / shape[0],
                     line / shape[1] % shape[0],
                     line % shape[1],
                     first,
                     min64(STRETCH, shape[2] - first),
                     (char *)self->work->output + (line * shape[2] + first) * self->size};
}

/* Shrunken factors go a weight at a time, since a fused multiply-add would keep equal products from
 * cancelling. */
static void sums_find(const correlation *self, void *sums, const stretch *at, bool shrinks) {
    const stencil *work = self->work;
    const int64_t *mask_shape = work->mask_shape, size = self->size;
    const char *mask = work->mask;
    scalar room[2 * STRETCH], weight;
    memset(sums, 0, (size_t)(at->count * size));
    for (int64_t p = 0; p < mask_shape[0]; p++)
        for (int64_t r = 0; r < mask_shape[1]; r++) {
            const char *row = input_row(self, at->volume, at->plane + p, at->row + r);
            for (int64_t q = 0, width; q < mask_shape[2]; q += width, mask += width * size) {
                width = min64(STRETCH, mask_shape[2] - q);
                const int64_t length = at->count + width - 1;
                const char *input =
                    row_stretch(self, (char *)room, row, at->first + q - work->origin[2], length);
                if (shrinks)
                    input = elements_scaled(work->dtype, room, input, length, false);
                else
                    self->loop(sums, input, mask, width, at->count);
                for (int64_t k = 0; shrinks && k < width; k++)
                    self->loop(sums, input + k * size,
                               elements_scaled(work->dtype, &weight, mask + k * size, 1, false), 1,
                               at->count);
            }
        }
}

static bool has_failed(const correlation *self, const stretch *at) {
    return !cpu_loops()->all_finite[dtype_class(self->work->dtype)](at->output, at->count);
}

static void stretch_correlate(void *context, int64_t item, int worker) {
    (void)worker;
    correlation *self = context;
    const stretch at = stretch_find(self, item);
    sums_find(self, at.output, &at, false);
    if (has_failed(self, &at))
        atomic_store_explicit(&self->fails, true, memory_order_relaxed);
}

static void stretch_rescue(void *context, int64_t item, int worker) {
    (void)worker;
    const correlation *self = context;
    const cv_dtype dtype = self->work->dtype;
    const stretch at = stretch_find(self, item);
    if (!has_failed(self, &at))
        return;
    scalar again[STRETCH];
    sums_find(self, again, &at, true);
    for (int i = 0; i < 2; i++)
        elements_scaled(dtype, again, again, at.count, true);
    cpu_loop_of(OP_rescued, dtype_class(dtype))(at.output, at.output, again, NULL, at.count);
}

/* If not, the sums that are not finite have a term that is not. */
static bool may_overflow(const stencil *work) {
    const int64_t taps = shape_size(work->mask_shape, 3);
    const double bound =
        largest_finite(work->dtype, work->input, work->batch * shape_size(work->input_shape, 3)) *
        largest_finite(work->dtype, work->mask, taps) * (double)parts_in(work->dtype, taps);
    return 2 * bound > (dtype_real(work->dtype) == CV_FLOAT32 ? FLT_MAX : DBL_MAX);
}

bool cpu_stencil(device *self, const stencil *work) {
    (void)self;
    const int64_t *shape = work->output_shape, *mask = work->mask_shape;
    correlation job = {work, cpu_loops()->correlations[dtype_class(work->dtype)],
                       dtype_size(work->dtype), divide_up(shape[2], STRETCH)};
    const int64_t lines = work->batch * shape[0] * shape[1];
    const int64_t cost =
        min64(lines * shape[2], INT32_MAX) * min64(2 + mask[0] * mask[1] * mask[2] / 2, INT32_MAX);
    cpu_parallel(stretch_correlate, &job, lines * job.stretches, cpu_workers(cost));
    if (job.fails && may_overflow(work))
        cpu_parallel(stretch_rescue, &job, lines * job.stretches, cpu_workers(cost));
    return true;
}
