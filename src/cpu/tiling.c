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
