/* Correlation. A stretch of an output row stays in the cache while each row of the mask adds to it.
 */
#include "cpu/loops.h"

#include <string.h>

/* The most columns of the output, and of the mask, that one loop takes. */
enum { STRETCH = 512 };

typedef struct correlation {
    const stencil *work;
    correlation_loop *loop;
    int64_t size, stretches;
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

static void correlate_stretch(void *context, int64_t item, int worker) {
    (void)worker;
    const correlation *self = context;
    const stencil *work = self->work;
    const int64_t *shape = work->output_shape, *mask_shape = work->mask_shape, size = self->size;
    const int64_t line = item / self->stretches, first = item % self->stretches * STRETCH;
    const int64_t row = line % shape[1], plane = line / shape[1] % shape[0];
    const int64_t volume = line / shape[1] / shape[0], count = min64(STRETCH, shape[2] - first);
    char *sums = (char *)work->output + (line * shape[2] + first) * size;
    const char *mask = work->mask;
    scalar room[2 * STRETCH];
    memset(sums, 0, (size_t)(count * size));
    for (int64_t p = 0; p < mask_shape[0]; p++)
        for (int64_t r = 0; r < mask_shape[1]; r++) {
            const char *input = input_row(self, volume, plane + p, row + r);
            for (int64_t q = 0, width; q < mask_shape[2]; q += width, mask += width * size) {
                width = min64(STRETCH, mask_shape[2] - q);
                const char *stretch = row_stretch(self, (char *)room, input,
                                                  first + q - work->origin[2], count + width - 1);
                self->loop(sums, stretch, mask, width, count);
            }
        }
}

bool cpu_stencil(device *self, const stencil *work) {
    (void)self;
    const int64_t *shape = work->output_shape, *mask = work->mask_shape;
    correlation job = {work, cpu_loops()->correlations[dtype_class(work->dtype)],
                       dtype_size(work->dtype), divide_up(shape[2], STRETCH)};
    const int64_t lines = work->batch * shape[0] * shape[1];
    const int64_t cost =
        min64(lines * shape[2], INT32_MAX) * min64(2 + mask[0] * mask[1] * mask[2] / 2, INT32_MAX);
    cpu_parallel(correlate_stretch, &job, lines * job.stretches, cpu_workers(cost));
    return true;
}
