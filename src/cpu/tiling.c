/* Covering a task's positions with patches. */
#include "cpu/evaluator.h"

tiling tiling_make(const task *work, int64_t rows, int64_t columns, int first_axis, int end_axis) {
    const int last = work->ndim - 1;
    tiling self;
    self.first_axis = first_axis;
    self.end_axis = end_axis;
    self.ndim = work->ndim;
    self.shape = work->shape;
    self.count = 1;
    columns = min64(columns, work->shape[last]);
    rows = min64(rows, PATCH_SIZE / columns);
    for (int d = first_axis; d < end_axis; d++) {
        self.steps[d] = d == last ? columns : d == last - 1 ? rows : 1;
        self.count *= divide_up(work->shape[d], self.steps[d]);
    }
    return self;
}

static void patch_fit(const tiling *self, patch *here) {
    const int column = self->ndim - 1, row = column - 1;
    if (self->end_axis > column && self->first_axis <= column)
        here->columns = min64(self->steps[column], self->shape[column] - here->at[column]);
    if (row < 0)
        here->rows = 1;
    else if (self->end_axis > row && self->first_axis <= row)
        here->rows = min64(self->steps[row], self->shape[row] - here->at[row]);
}

void tiling_seek(const tiling *self, patch *here, int64_t index) {
    for (int d = self->end_axis - 1; d >= self->first_axis; d--) {
        const int64_t count = index ? divide_up(self->shape[d], self->steps[d]) : 1;
        here->at[d] = index % count * self->steps[d];
        index /= count;
    }
    patch_fit(self, here);
}

void tiling_next(const tiling *self, patch *here) {
    for (int d = self->end_axis - 1; d >= self->first_axis; d--) {
        here->at[d] += self->steps[d];
        if (here->at[d] < self->shape[d])
            break;
        here->at[d] = 0;
    }
    patch_fit(self, here);
}

void patch_locate(patch *here, const task *work, int first_axis, int end_axis, int64_t index) {
    for (int d = end_axis - 1; d > first_axis; d--) {
        here->at[d] = index % work->shape[d];
        index /= work->shape[d];
    }
    here->at[first_axis] = index;
}

void patch_from(patch *here, const task *work, int first_axis, int64_t index, int64_t count) {
    const int last = work->ndim - 1;
    patch_locate(here, work, first_axis, work->ndim, index);
    count = min64(count, PATCH_SIZE);
    here->columns = min64(count, work->shape[last] - here->at[last]);
    here->rows = 1;
    if (last > first_axis && here->columns == work->shape[last])
        here->rows = min64(count / here->columns, work->shape[last - 1] - here->at[last - 1]);
}

int64_t patch_bent_window(window *place, const patch *here, const operand *of, const task *work) {
    int64_t offset = patch_window(place, here, of, work->ndim);
    for (int i = of->first_bend; i < of->first_bend + of->bend_count; i++) {
        const bend *turn = &work->bends[i];
        const bend_stretch stretch = bend_follow(
            (bend_kind)turn->kind, turn->shift + turn->step * here->at[turn->axis], turn->extent);
        offset += stretch.position * turn->stride;
        if (turn->axis < work->ndim - 2 || turn->step == 0)
            continue;
        const bool last = turn->axis == work->ndim - 1;
        int64_t *count = last ? &place->columns : &place->rows;
        const int64_t room = turn->step > 0 ? stretch.ahead : stretch.behind;
        /* A division would take longer than all the rest, so only a cut makes one. */
        if ((*count - 1) * abs64(turn->step) > room)
            *count = room / abs64(turn->step) + 1;
        *(last ? &place->column_stride : &place->row_stride) +=
            stretch.slope * turn->step * turn->stride;
    }
    return offset;
}

void *patch_target(const patch *here, const operand *output, int ndim) {
    window place;
    const int64_t offset = patch_window(&place, here, output, ndim);
    return window_is_packed(&place) ? output->data + offset * dtype_size(output->dtype) : NULL;
}

void patch_write(const patch *here, const operand *output, int ndim, const void *elements) {
    const int64_t size = dtype_size(output->dtype);
    window place;
    char *first = output->data + patch_window(&place, here, output, ndim) * size;
    if (first != elements || !window_is_packed(&place))
        cpu_moves(size)->write(first, elements, &place);
}
