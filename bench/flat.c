/* Times the benchmark's rows that the flat exports can do, into outputs that already exist.
 *     bench_flat --shrink K ROW...
 * Each prints "row<TAB>milliseconds<TAB>checksum" or "row<TAB>error<TAB>message". workloads.py
 * defines the rows, the inputs and the checksum, and timing.py the method. */
#define _POSIX_C_SOURCE 200809L
#include <cudavec.h>
#include <cudavec/flat.h>
#include <cudavec/packed.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 5, BATCH_MS = 40, MOST_CALLS = 2000, WEIGHTS_INPUT = 3, SLICE_MARGIN = 6 };

typedef struct work {
    uint32_t side, mask_side;
    uint32_t counts[3]; /* the elements of a, b and out */
    cv_dtype dtype;
    void *a, *b, *out;
    uint32_t *tables;
} work;

/* ---- Inputs and checksums. A failed step gives NULL, which fails the next. ---- */

typedef cv_status binary_operation(cv_array **, const cv_array *, const cv_array *);

/* Releases its operands. */
static cv_array *apply(binary_operation *operation, cv_array *a, cv_array *b) {
    cv_array *result = NULL;
    if (a && b)
        operation(&result, a, b);
    cv_release(a);
    cv_release(b);
    return result;
}

static cv_array *integer(int64_t value) {
    cv_array *scalar = NULL;
    cv_scalar_int(&scalar, value);
    return scalar;
}

static cv_array *positions(int64_t count) {
    cv_array *result = NULL, *start = integer(0), *stop = integer(count), *step = integer(1);
    cv_arange(&result, start, stop, step, CV_INT64, CV_DEVICE_DEFAULT);
    cv_release(start);
    cv_release(stop);
    cv_release(step);
    return result;
}

static cv_array *input_values(int64_t number, int64_t count) {
    cv_array *h = apply(cv_add, positions(count), integer(7919 * number));
    h = apply(cv_remainder, apply(cv_mul, h, integer(48271)), integer(INT32_MAX));
    cv_retain(h);
    h = apply(cv_add, apply(cv_mul, h, h), positions(count));
    h = apply(cv_remainder, apply(cv_remainder, h, integer(INT32_MAX)), integer(1 << 22));
    return apply(cv_div, apply(cv_add, h, integer(1 << 21)), integer(1 << 22));
}

static cv_array *block_view(void *block, int64_t count, cv_dtype dtype) {
    cv_array *view = NULL;
    cv_wrap(&view, block, &count, 1, NULL, dtype, CV_DEVICE_DEFAULT, NULL, NULL);
    return view;
}

static void *input_block(int64_t number, int64_t count, cv_dtype dtype) {
    void *block = CudaMalloc((uint32_t)(count * cv_dtype_size(dtype)));
    if (block) {
        cv_array *view = block_view(block, count, dtype), *values = input_values(number, count);
        cv_assign(view, values);
        cv_release(values);
        cv_release(view);
    }
    return block;
}

static double checksum(const work *w) {
    cv_array *view = block_view(w->out, w->counts[2], w->dtype), *sizes = NULL, *sum = NULL;
    cv_abs(&sizes, view);
    cv_array *terms = apply(cv_mul, sizes, input_values(WEIGHTS_INPUT, w->counts[2]));
    cv_sum(&sum, terms, NULL, CV_ALL_AXES, false, CV_FLOAT64);
    double value = 0;
    cv_item_float(&value, sum);
    cv_release(sum);
    cv_release(terms);
    cv_release(view);
    return value;
}

/* ---- The rows ---- */

static void run_add(const work *w) { Cuda_Add(256, w->counts[2], w->a, w->b, w->out); }
static void run_log(const work *w) { Cuda_Log(256, w->counts[2], w->a, w->out); }

static void run_packed_add(const work *w) {
    VectorPacked_add_f32(w->a, w->b, w->out, (int32_t)w->counts[2], NULL);
}

static void run_slice(const work *w) {
    Cuda_Get_Slice(256, w->counts[2], 3, w->tables, w->tables + 3, w->tables + 6, w->out, w->a);
}

static void run_conv2d(const work *w) {
    Cuda_Conv2d(32, w->side, w->side, w->mask_side, w->mask_side, w->a, w->b, w->out);
}

static void run_matmul(const work *w) {
    Cuda_Matmul(32, 0, w->a, w->b, w->out, w->side, w->side, w->side, 0, 0, 0);
}

static work vector_work(uint32_t n, int inputs, cv_dtype dtype) {
    return (work){.counts = {n, inputs == 2 ? n : 0, n}, .dtype = dtype};
}

static work slice_work(uint32_t side) {
    uint32_t m = SLICE_MARGIN, inner = side - 2 * m;
    uint32_t tables[] = {m, m, m, inner * inner, inner, 1, side * side, side, 1};
    work w = {.counts = {side * side * side, 0, inner * inner * inner}, .dtype = CV_FLOAT64};
    w.tables = CudaMalloc(sizeof tables);
    CudaMemcpy(w.tables, tables, sizeof tables, 1);
    return w;
}

static work matrix_work(uint32_t side, uint32_t mask_side, uint32_t out_side) {
    return (work){.side = side,
                  .mask_side = mask_side,
                  .counts = {side * side, mask_side * mask_side, out_side * out_side},
                  .dtype = CV_FLOAT64};
}

static work conv2d_work(uint32_t side, uint32_t mask_side) {
    return matrix_work(side, mask_side, side - mask_side + 1);
}

typedef void runner(const work *);

/* Gives NULL if the flat exports lack the row. */
static runner *row_prepare(work *w, long row, long shrink) {
    uint32_t side = 4096U >> shrink / 2;
    switch (row) {
    case 2: *w = vector_work(1U << (27 - shrink), 2, CV_FLOAT64); return run_add;
    case 3: *w = vector_work(1U << (27 - shrink), 1, CV_FLOAT64); return run_log;
    case 5: *w = slice_work(512U >> shrink / 3); return run_slice;
    case 26: *w = conv2d_work(2 * side, 3); return run_conv2d;
    case 27: *w = conv2d_work(2 * side, 7); return run_conv2d;
    case 28: *w = conv2d_work(side, 15); return run_conv2d;
    case 29: *w = matrix_work(side, side, side); return run_matmul;
    case 33: *w = vector_work(1U << (28 - shrink), 2, CV_FLOAT32); return run_packed_add;
    case 34: *w = vector_work(1024, 2, CV_FLOAT64); return run_add;
    default: return NULL;
    }
}

/* ---- Timing ---- */

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double time_batch(runner *run, const work *w, int calls) {
    double start = now_ms();
    for (int call = 0; call < calls; call++)
        run(w);
    CudaDeviceSynchronize();
    return (now_ms() - start) / calls;
}

static int compare_times(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double time_calls(runner *run, const work *w) {
    time_batch(run, w, 2); /* compiles it */
    double fitting = BATCH_MS / time_batch(run, w, 1), times[BATCHES];
    int calls = fitting < MOST_CALLS ? (int)fitting + 1 : MOST_CALLS;
    for (int batch = 0; batch < BATCHES; batch++)
        times[batch] = time_batch(run, w, calls);
    qsort(times, BATCHES, sizeof *times, compare_times);
    return times[BATCHES / 2];
}

static void row_report(long row, long shrink) {
    work w;
    cv_clear_error();
    runner *run = row_prepare(&w, row, shrink);
    if (!run) {
        printf("%ld\terror\tthe flat exports have no such row\n", row);
        return;
    }
    w.a = input_block(0, w.counts[0], w.dtype);
    w.b = input_block(1, w.counts[1], w.dtype);
    w.out = CudaMalloc((uint32_t)(w.counts[2] * cv_dtype_size(w.dtype)));
    double ms = *cv_last_error() ? 0 : time_calls(run, &w);
    double sum = *cv_last_error() ? 0 : checksum(&w);
    if (*cv_last_error())
        printf("%ld\terror\t%s\n", row, cv_last_error());
    else
        printf("%ld\t%.6g\t%.17g\n", row, ms, sum);
    CudaFree(w.a);
    CudaFree(w.b);
    CudaFree(w.out);
    CudaFree(w.tables);
}

int main(int argc, char **argv) {
    long shrink = argc > 2 && strcmp(argv[1], "--shrink") == 0 ? strtol(argv[2], NULL, 10) : -1;
    if (shrink != 0 && shrink != 6 && shrink != 12) {
        fputs("usage: bench_flat --shrink 0|6|12 ROW...\n", stderr);
        return 2;
    }
    for (int i = 3; i < argc; i++) {
        row_report(strtol(argv[i], NULL, 10), shrink);
        fflush(stdout);
    }
    return 0;
}
