/* The names of commands, and the memory that each touches. */
#include "core/command.h"

const char *command_name(const command *order) {
    static const char *const names[COMMAND_KINDS] = {
        "zero",        "copy",    "map",      "reduce",  "scan",       "compact",   "tally",
        "sort",        "select",  "search",   "stencil", "multiply",   "factorise", "small eigen",
        "small solve", "fourier", "convolve", "attend",  "user kernel"};
    return names[order->kind];
}

typedef struct visit {
    buffer_visitor *function;
    void *context;
} visit;

enum { READ, WRITTEN };

static void touch(visit by, const void *first, int64_t count, int64_t size, bool written) {
    if (first && count > 0)
        by.function(by.context, (memory_span){first, count * size, written});
}

static void touch_strided(visit by, const void *data, const int64_t *shape, const int64_t *strides,
                          int ndim, cv_dtype dtype, bool written) {
    int64_t lowest = 0, highest = 0;
    for (int d = 0; d < ndim; d++)
        *(strides[d] < 0 ? &lowest : &highest) += (shape[d] - 1) * strides[d];
    if (data)
        touch(by, (const char *)data + lowest * dtype_size(dtype), highest - lowest + 1,
              dtype_size(dtype), written);
}

static void touch_task(visit by, const task *work) {
    for (int i = 0; i < work->input_count + work->output_count; i++) {
        const bool written = i >= work->input_count;
        const operand *x = written ? &work->outputs[i - work->input_count] : &work->inputs[i];
        int64_t lowest = 0, highest = 0;
        operand_extent(&lowest, &highest, work, x);
        if (x->data)
            touch(by, x->data + lowest * dtype_size(x->dtype), highest - lowest + 1,
                  dtype_size(x->dtype), written);
    }
}

static void touch_rows(visit by, const key_rows *rows, const void *values, bool written,
                       const int64_t *positions, int64_t each) {
    touch(by, rows->data, rows->count * rows->length, dtype_size(rows->dtype), READ);
    touch(by, values, rows->count * each, dtype_size(rows->dtype), written);
    touch(by, positions, rows->count * each, sizeof *positions, WRITTEN);
}

static void touch_sort(visit by, const sorting *work) {
    const key_rows *rows = &work->rows;
    touch_rows(by, rows, work->values, WRITTEN, work->kept ? NULL : work->positions, rows->length);
    touch(by, work->narrow, rows->count * rows->length, sizeof *work->narrow, WRITTEN);
    if (work->kept)
        touch_strided(by, work->positions, &work->kept, &work->stride, 1, CV_INT64, WRITTEN);
}

static void touch_stencil(visit by, const stencil *work) {
    const int64_t size = dtype_size(work->dtype);
    touch(by, work->input, work->batch * shape_size(work->input_shape, 3), size, READ);
    touch(by, work->mask, shape_size(work->mask_shape, 3), size, READ);
    touch(by, work->output, work->batch * shape_size(work->output_shape, 3), size, WRITTEN);
}

static void touch_matrix(visit by, const product *work, const matrix *x, int64_t rows,
                         int64_t columns) {
    const int64_t strides[] = {x->step, x->transposed ? 1 : x->lead, x->transposed ? x->lead : 1};
    touch_strided(by, x->data, (int64_t[]){work->batch, rows, columns}, strides, 3, work->dtype,
                  READ);
}

static void touch_product(visit by, const product *work) {
    touch_matrix(by, work, &work->a, work->rows, work->inner);
    touch_matrix(by, work, &work->b, work->inner, work->columns);
    touch(by, work->bias, work->columns, dtype_size(work->dtype), READ);
    touch(by, work->output, work->batch * work->rows * work->columns,
          dtype_size(product_dtype(work)), WRITTEN);
}

static void touch_between(visit by, const void *first, const void *end) {
    touch(by, first, first ? (const char *)end - (const char *)first : 0, 1, WRITTEN);
}

static void touch_factorisation(visit by, const factorisation *work) {
    const factorisation end = factorisation_at(work, work->batch);
    touch_between(by, work->matrix, end.matrix);
    touch_between(by, work->values, end.values);
    touch_between(by, work->left, end.left);
    touch_between(by, work->right, end.right);
    touch_between(by, work->pivots, end.pivots);
    touch_between(by, work->info, end.info);
}

static void touch_small_eigen(visit by, const small_eigen *work) {
    for (size_t i = 0; i < COUNT_OF(work->entries); i++)
        touch_strided(by, work->entries[i], &work->count, &work->entry_step, 1, work->dtype, READ);
    for (int j = 0; j < work->size; j++) {
        touch_strided(by, work->values[j], &work->count, &work->value_step, 1, work->dtype,
                      WRITTEN);
        for (int r = 0; r < work->size; r++)
            touch_strided(by, work->vectors[j][r], &work->count, &work->vector_step, 1, work->dtype,
                          WRITTEN);
    }
}

static void touch_small_solve(visit by, const small_solve *work) {
    const int64_t square[] = {work->count, work->size, work->size};
    const int64_t sides[] = {work->count, work->size, work->columns};
    touch_strided(by, work->a, square, work->a_strides, 3, work->dtype, READ);
    touch_strided(by, work->b, sides, work->b_strides, 3, work->dtype, READ);
    touch(by, work->x, shape_size(sides, 3), dtype_size(work->dtype), WRITTEN);
    touch(by, work->singular, work->count, sizeof *work->singular, WRITTEN);
}

static void touch_fourier(visit by, const fourier *work) {
    const int64_t last = work->extents[work->rank - 1], size = dtype_size(work->dtype);
    const int64_t lines = work->batch * shape_size(work->extents, work->rank - 1);
    const bool real = work->kind >= FOURIER_FROM_REAL, inverse = work->kind == FOURIER_TO_REAL;
    touch(by, inverse ? work->output : work->input, lines * last, real ? size / 2 : size, inverse);
    touch(by, inverse ? work->input : work->output, lines * (real ? last / 2 + 1 : last), size,
          WRITTEN);
}

static void touch_convolution(visit by, const convolution_layer *work) {
    for (convolution_part part = 0; part < CONVOLUTION_PARTS; part++)
        touch(by, work->data[part], shape_size(work->shapes[part], 2 + work->rank),
              dtype_size(work->dtype), part == work->written);
}

static void touch_attention(visit by, const attention_layer *work) {
    const bool backward = work->parts[AT_OUTPUT_GRADIENT].data;
    for (attention_part part = 0; part < ATTENTION_PARTS; part++) {
        const int64_t shape[] = {work->batch[0], work->batch[1], work->batch[2],
                                 attention_rows(work, part),
                                 part == AT_MASK ? work->keys : work->width};
        touch_strided(by, work->parts[part].data, shape, work->parts[part].strides, ATTENTION_DIMS,
                      part == AT_MASK ? work->mask_dtype : work->dtype,
                      backward ? part >= AT_QUERY_GRADIENT : part == AT_OUTPUT);
    }
    touch(by, work->logarithms, attention_logarithm_count(work), sizeof(float), !backward);
}

void command_visit_buffers(const command *order, buffer_visitor *function, void *context) {
    const visit by = {function, context};
    switch (order->kind) {
    case COMMAND_ZERO:
    case COMMAND_COPY:
        touch(by, order->move.from, order->move.bytes, 1, READ);
        touch(by, order->move.to, order->move.bytes, 1, WRITTEN);
        break;
    case COMMAND_MAP:
        for (int i = 0; i < order->maps.count; i++)
            touch_task(by, order->maps.tasks[i]);
        break;
    case COMMAND_REDUCE: touch_task(by, order->reduce); break;
    case COMMAND_SCAN: touch_task(by, order->scan.work); break;
    case COMMAND_COMPACT: touch_task(by, order->compact.work); break;
    case COMMAND_TALLY:
        touch_task(by, order->tally.work);
        touch(by, order->tally.totals, order->tally.bins, sizeof(int64_t), WRITTEN);
        break;
    case COMMAND_SORT: touch_sort(by, order->sort); break;
    case COMMAND_SELECT:
        touch_rows(by, &order->select->rows, order->select->values, WRITTEN,
                   order->select->positions, order->select->leading ? order->select->rank + 1 : 1);
        break;
    case COMMAND_SEARCH:
        touch_rows(by, &order->search->rows, order->search->values, READ, order->search->positions,
                   order->search->queries);
        break;
    case COMMAND_STENCIL: touch_stencil(by, order->stencil); break;
    case COMMAND_MULTIPLY: touch_product(by, order->multiply); break;
    case COMMAND_FACTORISE: touch_factorisation(by, order->factorise); break;
    case COMMAND_SMALL_EIGEN: touch_small_eigen(by, order->small_eigen); break;
    case COMMAND_SMALL_SOLVE: touch_small_solve(by, order->small_solve); break;
    case COMMAND_FOURIER: touch_fourier(by, order->fourier); break;
    case COMMAND_CONVOLVE: touch_convolution(by, order->convolve); break;
    case COMMAND_ATTEND: touch_attention(by, order->attend); break;
    default:
        for (int i = 0; i < order->user->buffer_count; i++)
            function(context, order->user->buffers[i]);
        if (order->user->gate)
            function(context, (memory_span){order->user->gate, sizeof(int64_t)});
    }
}
