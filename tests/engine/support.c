#include "support.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_KEPT = 1 << 15, MOST_VALUES = 64 };

static _Thread_local cv_array *kept[MOST_KEPT];
static _Thread_local int kept_count;
static _Thread_local cv_array *slot;

cv_array *keep(cv_array *x) {
    if (kept_count == MOST_KEPT)
        abort();
    kept[kept_count++] = x;
    return x;
}

cv_array *take(cv_array *x) {
    for (int i = kept_count - 1; i >= 0; i--)
        if (kept[i] == x) {
            kept[i] = kept[--kept_count];
            return x;
        }
    CHECK_THAT(false, "the handle is not kept");
    return NULL;
}

void drop(cv_array *x) { cv_release(take(x)); }

void release_kept(void) {
    while (kept_count > 0)
        cv_release(kept[--kept_count]);
}

cv_array **result_slot(void) { return &slot; }

cv_array *keep_result(const char *file, int line, const char *function, cv_status status) {
    return keep(check_ok(file, line, function, status) ? slot : NULL);
}

void run_test(void (*test)(void), const char *name) {
    cv_set_fusion(true);
    check_run(test, name);
    release_kept();
    CHECK_OK(cv_set_memory_limit(HERE, 0));
    CHECK_THAT(memory_in_use() == 0, "%s leaves memory in use", name);
}

cv_array *number(double value) { return NEW(cv_scalar_float, value); }

cv_array *integer(int64_t value) { return NEW(cv_scalar_int, value); }

cv_array *evaluated(cv_array *x) {
    CHECK_OK(cv_eval(ARRAYS(x)));
    return x;
}

/* Evaluates `to` and drops `from`, so that the caller has the only handle of its storage. */
static cv_array *replace(cv_array *from, cv_array *to) {
    evaluated(to);
    drop(from);
    return to;
}

cv_array *vector(const double *values, int64_t count, cv_dtype dtype) {
    cv_array *x = NEW(cv_from_host, values, count * 8, &count, 1, CV_FLOAT64, CV_ROW_MAJOR, HERE);
    return replace(x, NEW(cv_cast, x, dtype));
}

cv_array *counting(const int64_t *shape, int64_t ndim, cv_dtype dtype) {
    int64_t count = 1;
    for (int64_t axis = 0; axis < ndim; axis++)
        count *= shape[axis];
    cv_array *x = NEW(cv_arange, integer(0), integer(count), integer(1), dtype, HERE);
    return replace(x, NEW(cv_reshape, x, shape, ndim, CV_ROW_MAJOR));
}

cv_array *uniform(const int64_t *shape, int64_t ndim, cv_dtype dtype) {
    cv_array *x = NEW(cv_rand, shape, ndim, dtype, HERE);
    return replace(x, NEW(cv_add, x, number(0.5)));
}

cv_array *sum_of(const cv_array *x) { return NEW(cv_sum, x, ALL_AXES, false, CV_DTYPE_AUTO); }

cv_array *block(const cv_array *x, int64_t top, int64_t bottom, int64_t left, int64_t right) {
    const cv_subscript ranges[] = {{CV_SUBSCRIPT_RANGE, top, bottom, 1, NULL},
                                   {CV_SUBSCRIPT_RANGE, left, right, 1, NULL}};
    return NEW(cv_index, x, ranges, 2, 0);
}

double item(const cv_array *x) {
    double value = NAN;
    CHECK_OK(cv_item_float(&value, x));
    return value;
}

int64_t bytes_of(const cv_array *x) { return cv_numel(x) * cv_dtype_size(cv_dtype_of(x)); }

uint64_t digest(const cv_array *x) {
    int64_t bytes = bytes_of(x);
    uint64_t *words = calloc((size_t)bytes / 8 + 1, 8);
    uint64_t hash = 0;
    if (words && CHECK_OK(cv_to_host(words, bytes, x, CV_ROW_MAJOR)))
        for (int64_t i = 0; i <= bytes / 8; i++) {
            uint64_t state = hash ^ words[i];
            hash = check_random(&state);
        }
    free(words);
    return hash;
}

bool check_values(const char *file, int line, const cv_array *x, const double *values,
                  int64_t count) {
    double actual[MOST_VALUES];
    if (!check_int(file, line, "the number of elements", cv_numel(x), count) ||
        !CHECK(count <= MOST_VALUES))
        return false;
    cv_array *wide = NEW(cv_cast, x, CV_FLOAT64);
    bool passed = CHECK_OK(cv_to_host(actual, count * 8, wide, CV_ROW_MAJOR));
    drop(wide);
    for (int i = 0; passed && i < count; i++)
        passed =
            check_that(file, line, isnan(values[i]) ? isnan(actual[i]) : actual[i] == values[i],
                       "element %d is %.17g, not %.17g", i, actual[i], values[i]);
    return passed;
}

bool check_at_most(const char *file, int line, const char *source, int64_t actual, int64_t most) {
    return check_that(file, line, actual <= most, "%s is %lld, over %lld", source,
                      (long long)actual, (long long)most);
}

int64_t memory_in_use(void) {
    int64_t bytes = -1;
    CHECK_OK(cv_memory_in_use(&bytes, HERE));
    return bytes;
}

static work origin;

work measured(void) {
    int64_t peak = 0;
    CHECK_OK(cv_memory_peak(&peak, HERE));
    int64_t steps = cv_read_counter(CV_COUNTER_LAUNCHES) + cv_read_counter(CV_COUNTER_COPIES);
    return (work){steps - origin.steps, cv_read_counter(CV_COUNTER_KERNELS) - origin.kernels,
                  cv_read_counter(CV_COUNTER_ALLOCATIONS) - origin.allocations,
                  cv_read_counter(CV_COUNTER_BYTES_WRITTEN) - origin.bytes_written,
                  peak - origin.peak};
}

void start_measuring(void) {
    CHECK_OK(cv_reset_memory_peak(HERE));
    origin = (work){0};
    origin = measured();
}
