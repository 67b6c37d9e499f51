/* Short ways to make and read arrays in C tests, on the default device.
 *
 *     cv_array *x = counting(DIMS(2, 3), CV_FLOAT32);
 *     CHECK_VALUES(NEW(cv_sum, NEW(cv_mul, x, number(2)), DIMS(1), false, CV_DTYPE_AUTO), 6, 24);
 *
 * Each handle is kept for its thread until release_kept(), which TEST() calls at the end. So
 * temporaries stay alive, as they do in a host with a collector. */
#ifndef CUDAVEC_TESTS_ENGINE_SUPPORT_H
#define CUDAVEC_TESTS_ENGINE_SUPPORT_H

#include "check.h"
#include "cudavec.h"

#define HERE CV_DEVICE_DEFAULT
#define MIB (INT64_C(1) << 20)

/* A list and its length. */
#define LIST(type, ...) (type[]){__VA_ARGS__}, (int64_t)COUNT_OF(((type[]){__VA_ARGS__}))
#define DIMS(...) LIST(const int64_t, __VA_ARGS__)
#define ARRAYS(...) LIST(const cv_array *, __VA_ARGS__)
#define SUBSCRIPTS(...) LIST(const cv_subscript, __VA_ARGS__)
#define ALL_AXES NULL, CV_ALL_AXES

/* The result of function(&result, ...), which must succeed. */
#define NEW(function, ...) \
    keep_result(__FILE__, __LINE__, #function, function(result_slot(), __VA_ARGS__))
/* The elements, in row-major order. NaN equals NaN. */
#define CHECK_VALUES(x, ...) check_values(__FILE__, __LINE__, x, LIST(const double, __VA_ARGS__))
#define CHECK_AT_MOST(actual, most) check_at_most(__FILE__, __LINE__, #actual, actual, most)
/* Runs a test, releases what it kept, and checks that no memory is left in use. */
#define TEST(test) run_test(test, #test)

cv_array *keep(cv_array *x);
/* Releases one kept handle early, or hands it over to the caller. */
void drop(cv_array *x);
cv_array *take(cv_array *x);
void release_kept(void);

cv_array *number(double value);
cv_array *integer(int64_t value);
/* Evaluated arrays: of the values, of 0, 1, 2 and so on, and uniform in [0.5, 1.5). */
cv_array *vector(const double *values, int64_t count, cv_dtype dtype);
cv_array *counting(const int64_t *shape, int64_t ndim, cv_dtype dtype);
cv_array *uniform(const int64_t *shape, int64_t ndim, cv_dtype dtype);
#define VECTOR(dtype, ...) vector(LIST(const double, __VA_ARGS__), dtype)

cv_array *evaluated(cv_array *x);
cv_array *sum_of(const cv_array *x);
/* Rows and columns of a matrix, from 0, with both ends included. */
cv_array *block(const cv_array *x, int64_t top, int64_t bottom, int64_t left, int64_t right);
double item(const cv_array *x);
int64_t bytes_of(const cv_array *x);
/* A hash of the bits of the elements. */
uint64_t digest(const cv_array *x);

int64_t memory_in_use(void);
/* What the library has done since start_measuring(); `peak` is over what was then in use. */
typedef struct work {
    int64_t steps; /* launches and copies */
    int64_t kernels, allocations, bytes_written, peak;
} work;
void start_measuring(void);
work measured(void);

cv_array **result_slot(void);
cv_array *keep_result(const char *file, int line, const char *function, cv_status status);
bool check_values(const char *file, int line, const cv_array *x, const double *values,
                  int64_t count);
bool check_at_most(const char *file, int line, const char *source, int64_t actual, int64_t most);
void run_test(void (*test)(void), const char *name);

#endif
