/* Running folds. They run in the widest class of their kind, through the output in memory order. */
#include "cpu/cpu.h"

#include "scalar/c128.h"
#include "scalar/f64.h"
#include "scalar/i64.h"
#include "scalar/u64.h"

enum { BLOCK = 1024, STRIP = 256 };

/* How far the fold down one column has come. */
typedef struct running {
    scalar value;
    double lost[2];   /* what rounding has taken from a sum */
    bool shrunken[2]; /* whether a sum, and that, are held times SCALAR_SHRINKING */
    int64_t position;
} running;

/* Folds `count` values, `step` apart, in place. `positions` may be NULL. */
typedef void fold(running *state, void *values, int64_t *positions, int64_t count, int64_t step);

#define PLAIN_FOLD(op, T)                                                                        \
    static void fold_##op##_##T(running *state, void *values, int64_t *positions, int64_t count, \
                                int64_t step) {                                                  \
        (void)positions;                                                                         \
        T so_far;                                                                                \
        memcpy(&so_far, &state->value, sizeof so_far);                                           \
        for (int64_t i = 0; i < count * step; i += step)                                         \
            ((T *)values)[i] = so_far = op##_##T(so_far, ((T *)values)[i]);                      \
        memcpy(&state->value, &so_far, sizeof so_far);                                           \
    }
PLAIN_FOLD(add, i64)
PLAIN_FOLD(add, u64)
PLAIN_FOLD(add, f64)
PLAIN_FOLD(mul, i64)
PLAIN_FOLD(mul, u64)
PLAIN_FOLD(logaddexp, f64)

/* The positions are exponents. The running significand is brought back only when it strays far. */
#define PRODUCT_FOLD(T, size_of)                                                              \
    static void fold_mul_##T(running *state, void *values, int64_t *positions, int64_t count, \
                             int64_t step) {                                                  \
        T so_far;                                                                             \
        int64_t exponent = state->position;                                                   \
        memcpy(&so_far, &state->value, sizeof so_far);                                        \
        for (int64_t i = 0; i < count * step; i += step) {                                    \
            so_far = mul_##T(so_far, ((T *)values)[i]);                                       \
            exponent += positions[i];                                                         \
            if (size_of(so_far) > 0x1p64 || size_of(so_far) < 0x1p-64) {                      \
                exponent += exponent_##T(so_far);                                             \
                so_far = significand_##T(so_far);                                             \
            }                                                                                 \
            ((T *)values)[i] = scaled_##T((i32)max64(min64(exponent, 4096), -4096), so_far);  \
        }                                                                                     \
        memcpy(&state->value, &so_far, sizeof so_far);                                        \
        state->position = exponent;                                                           \
    }
PRODUCT_FOLD(f64, abs_f64)
PRODUCT_FOLD(c128, larger_part_c128)

#define EXTREME_FOLD(op, T, reaches)                                                             \
    static void fold_##op##_##T(running *state, void *values, int64_t *positions, int64_t count, \
                                int64_t step) {                                                  \
        running best = *state;                                                                   \
        for (int64_t i = 0; i < count * step; i += step) {                                       \
            const T value = ((T *)values)[i];                                                    \
            if (reaches##_##T(value, best.value.T) || isnan_##T(value)) {                        \
                best.value.T = value;                                                            \
                best.position = positions ? positions[i] : 0;                                    \
            }                                                                                    \
            ((T *)values)[i] = best.value.T;                                                     \
            if (positions)                                                                       \
                positions[i] = best.position;                                                    \
        }                                                                                        \
        *state = best;                                                                           \
    }
EXTREME_FOLD(maximum, i64, ge)
EXTREME_FOLD(maximum, u64, ge)
EXTREME_FOLD(maximum, f64, ge)
EXTREME_FOLD(minimum, i64, le)
EXTREME_FOLD(minimum, u64, le)
EXTREME_FOLD(minimum, f64, le)

/* Knuth's two-sum finds each rounding error. An infinity turns it into NaN, which is left out. */
static double sum_advance(double *sum, double *lost, double value) {
    const double next = *sum + value, taken = next - *sum;
    *lost += (*sum - (next - taken)) + (value - taken);
    *sum = next;
    return isnan(*lost) || *lost == 0 ? next : next + *lost;
}

/* A sum is shrunken from where it would overflow until it is well inside the range again. */
static void sum_with_errors(running *state, int part, double *values, int64_t count, int64_t step) {
    double sum = state->value.c128[part], lost = state->lost[part];
    bool shrunken = state->shrunken[part];
    for (int64_t i = 0; i < count * step; i += step) {
        if (!shrunken && !isinf(sum + values[i])) {
            values[i] = sum_advance(&sum, &lost, values[i]);
            continue;
        }
        if (!shrunken) {
            sum *= SCALAR_SHRINKING;
            lost *= SCALAR_SHRINKING;
        }
        values[i] = sum_advance(&sum, &lost, values[i] * SCALAR_SHRINKING) / SCALAR_SHRINKING;
        if (!(shrunken = fabs(sum) > 0x1p1000 * SCALAR_SHRINKING)) {
            sum /= SCALAR_SHRINKING;
            lost /= SCALAR_SHRINKING;
        }
    }
    state->value.c128[part] = sum;
    state->lost[part] = lost;
    state->shrunken[part] = shrunken;
}

static void fold_add_float64(running *state, void *values, int64_t *positions, int64_t count,
                             int64_t step) {
    (void)positions;
    sum_with_errors(state, 0, values, count, step);
}

static void fold_add_c128(running *state, void *values, int64_t *positions, int64_t count,
                          int64_t step) {
    (void)positions;
    for (int part = 0; part < 2; part++)
        sum_with_errors(state, part, (double *)values + part, count, 2 * step);
}

static fold *fold_of(operation op, cv_dtype dtype, value_class wide) {
#define REAL_FOLDS(op) \
    [CLASS_i64] = fold_##op##_i64, [CLASS_u64] = fold_##op##_u64, [CLASS_f64] = fold_##op##_f64
    static fold *const sums[CLASS_COUNT] = {REAL_FOLDS(add), [CLASS_c128] = fold_add_c128};
    static fold *const products[CLASS_COUNT] = {REAL_FOLDS(mul), [CLASS_c128] = fold_mul_c128};
    static fold *const maxima[CLASS_COUNT] = {REAL_FOLDS(maximum)};
    static fold *const minima[CLASS_COUNT] = {REAL_FOLDS(minimum)};
    switch (op) {
    case OP_add:
    case OP_add_guarded: return dtype == CV_FLOAT64 ? fold_add_float64 : sums[wide];
    case OP_mul: return products[wide];
    case OP_maximum: return maxima[wide];
    case OP_minimum: return minima[wide];
    default: return fold_logaddexp_f64;
    }
}

static cv_dtype widest_of_kind(cv_dtype dtype) {
    if (dtype_is_inexact(dtype))
        return dtype_is_complex(dtype) ? CV_COMPLEX128 : CV_FLOAT64;
    return dtype == CV_UINT64 ? CV_UINT64 : CV_INT64;
}

static void store_narrowed(void *out, const void *values, int64_t count, cv_dtype dtype) {
#define NARROW(name, Class, Wide, numbers)                                           \
    for (int64_t i = 0; i < (numbers); i++)                                          \
        ((element_##name *)out)[i] = store_##name((Class)((const Wide *)values)[i]); \
    break
    switch (dtype) {
    case CV_BOOL:
    case CV_INT8:
    case CV_UINT8: NARROW(uint8, i32, i64, count);
    case CV_INT16:
    case CV_UINT16: NARROW(uint16, i32, i64, count);
    case CV_INT32:
    case CV_UINT32: NARROW(uint32, u32, i64, count);
    case CV_FLOAT16: NARROW(float16, f32, f64, count);
    case CV_BFLOAT16: NARROW(bfloat16, f32, f64, count);
    case CV_FLOAT32: NARROW(float32, f32, f64, count);
    case CV_COMPLEX64: NARROW(float32, f32, f64, 2 * count);
    default: memcpy(out, values, (size_t)(count * dtype_size(dtype)));
    }
}

/* The output is `slabs` of `length` rows of `width` columns. An item is a strip of the columns of
 * `slabs_each` slabs. */
typedef struct scan_job {
    const task *work;
    evaluator *source;
    fold *fold;
    scalar identity;
    int64_t wide_size, slabs, length, width, slabs_each, strips;
} scan_job;

/* Folds `rows` packed rows of a strip, of which the first is row number `row`. */
static void fold_rows(const scan_job *job, running *states, char *values, int64_t *positions,
                      int64_t row, int64_t rows, int64_t columns) {
    int64_t along = row % job->length;
    for (int64_t done = 0; done < rows; along = 0) {
        const int64_t run = min64(rows - done, job->length - along);
        for (int64_t column = 0; column < columns; column++) {
            const int64_t at = done * columns + column;
            if (along == 0)
                states[column] = (running){.value = job->identity};
            job->fold(&states[column], values + at * job->wide_size,
                      positions ? positions + at : NULL, run, columns);
        }
        done += run;
    }
}

static void scan_item(void *context, int64_t item, int worker) {
    const scan_job *job = context;
    const operand *outputs = job->work->outputs;
    const int64_t column = item % job->strips * STRIP, columns = min64(STRIP, job->width - column);
    const int64_t slab = item / job->strips * job->slabs_each;
    const int64_t end = min64(slab + job->slabs_each, job->slabs) * job->length;
    const int64_t batch = job->strips == 1 ? BLOCK / columns : 1;
    running states[STRIP];
    scalar values[BLOCK];
    int64_t exponents[BLOCK];
    for (int64_t row = slab * job->length; row < end; row += batch) {
        const int64_t rows = min64(batch, end - row), first = row * job->width + column;
        int64_t *positions = job->work->output_count == 1 ? NULL
                             : outputs[1].data            ? (int64_t *)outputs[1].data + first
                                                          : exponents;
        evaluator_read(job->source, worker, first, rows * columns, (void *[]){values, positions});
        fold_rows(job, states, (char *)values, positions, row, rows, columns);
        store_narrowed(outputs[0].data + first * dtype_size(outputs[0].dtype), values,
                       rows * columns, outputs[0].dtype);
    }
}

static void follow_output(task *work) {
    const int64_t *strides = work->outputs[0].strides;
    int order[TASK_DIMS];
    for (int d = 0; d < work->ndim; d++) {
        int place = d;
        for (; place > 0 && strides[order[place - 1]] < strides[d]; place--)
            order[place] = order[place - 1];
        order[place] = d;
    }
    task_permute(work, order);
}

bool cpu_scan(device *self, task *work, const reducer *how) {
    (void)self;
    const cv_dtype dtype = work->outputs[0].dtype, wide = widest_of_kind(dtype);
    const int64_t size = task_size(work), length = work->shape[work->ndim - 1];
    scan_job job = {.work = work,
                    .fold = fold_of(how->op, dtype, dtype_class(wide)),
                    .identity = scalar_cast(how->identity, dtype, wide),
                    .wide_size = dtype_size(wide),
                    .length = length,
                    .width = length > 1 ? work->outputs[0].strides[work->ndim - 1] : 1};
    job.slabs = size / (length * job.width);
    job.slabs_each = divide_up(8 * BLOCK, length * job.width);
    job.strips = divide_up(job.width, STRIP);
    follow_output(work);
    cast_step widening[2];
    if (cast_steps(widening, dtype, wide) > 0)
        work->results[0] = (uint16_t)task_append(
            work, term_applying(widening[0].op, widening[0].runs_in, (int[]){work->results[0]}));
    const int workers = cpu_workers(size * (work->term_count + 4));
    if (!(job.source = evaluator_open(work, workers)))
        return false;
    cpu_parallel(scan_item, &job, divide_up(job.slabs, job.slabs_each) * job.strips, workers);
    evaluator_close(job.source);
    return true;
}
