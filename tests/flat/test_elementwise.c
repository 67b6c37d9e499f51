/* The values of every element-wise function, and that it writes nothing else. */
#include "check.h"
#include "functions.h"
#include "guarded.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One call, with the host's copy of its arrays. */
typedef struct trial {
    const function *function;
    call call;
    void *values[ARRAY_COUNT];
    size_t shifts[ARRAY_COUNT]; /* in elements, from an aligned address */
    bool is_output[OUT];        /* which inputs are the output's own memory */
} trial;

static uint64_t seed = 1;

static trial trial_create(const function *f, size_t n) {
    trial t = {.function = f, .call = {.n = (int64_t)n, .threads = 256}};
    for (int array = 0; array < ARRAY_COUNT; array++) {
        t.values[array] = host_allocate(n * element_size(f->type));
        for (size_t i = 0; i < n; i++)
            element_set(f->type, t.values[array], i, element_random(f->type, &seed));
        t.call.scalars[array] = element_random(f->type, &seed);
    }
    return t;
}

static void trial_free(trial *t) {
    for (int array = 0; array < ARRAY_COUNT; array++)
        free(t->values[array]);
}

static void trial_check_results(const trial *t, const void *results) {
    const function *f = t->function;
    for (size_t i = 0; i < (size_t)t->call.n; i++) {
        double in[ARRAY_COUNT];
        for (int array = 0; array < ARRAY_COUNT; array++) {
            int source = array == OUT || t->is_output[array] ? OUT : array;
            in[array] = element_get(f->type, t->values[source], i);
        }
        expectation expected = f->expect(in, t->call.scalars);
        double actual = element_get(f->type, results, i);
        if (!CHECK_THAT(expectation_met(expected, actual),
                        "%s, element %zu of %d: %a, not %a (within %a), for x %a, v %a, y %a and "
                        "the scalars %a, %a, %a",
                        f->name, i, (int)t->call.n, actual, expected.value, expected.tolerance,
                        in[X], in[V], in[OUT], t->call.scalars[0], t->call.scalars[1],
                        t->call.scalars[2]))
            return;
    }
}

static void trial_run(trial *t) {
    size_t size = element_size(t->function->type), bytes = (size_t)t->call.n * size;
    guarded buffers[ARRAY_COUNT];
    for (int array = OUT; array >= 0; array--) {
        buffers[array] = guarded_create(t->values[array], bytes, t->shifts[array] * size);
        t->call.arrays[array] = buffers[array == OUT || t->is_output[array] ? OUT : array].data;
    }
    t->function->run(&t->call);
    void *results = host_allocate(bytes);
    guarded_read(buffers[OUT], results);
    trial_check_results(t, results);
    free(results);
    CHECK_THAT(guarded_holds(buffers[X], t->values[X]) && guarded_holds(buffers[V], t->values[V]),
               "%s changed an input", t->function->name);
    for (int array = 0; array < ARRAY_COUNT; array++)
        guarded_free(buffers[array]);
    CHECK_NO_ERROR();
}

/* Rounding to float makes more zeros, infinities and subnormals of these. */
static const double special_floats[] = {
    0,       -0.0,    1,        -1,       2,        -2,        3,         -3,
    0.5,     -0.5,    2.5,      -2.5,     0.1,      -0.3,      20,        0.49999999999999994,
    1e300,   -1e300,  1e-300,   1e-40,    DBL_MAX,  DBL_MIN,   0x1p-1074, -0x1p-1074,
    FLT_MAX, FLT_MIN, 0x1p-149, 16777217, INFINITY, -INFINITY, NAN,       0x1p52 + 1};
static const double special_integers[] = {0, 1, -1, 2, -7, 46341, 65536, INT32_MAX, INT32_MIN};

/* Each pair of inputs, with each scalar. */
static void special_values(void) {
    for (const function *f = functions; f < functions + function_count; f++) {
        const double *values = f->type == I32 ? special_integers : special_floats;
        size_t count = f->type == I32 ? COUNT_OF(special_integers) : COUNT_OF(special_floats);
        trial t = trial_create(f, f->inputs == 2 ? count * count : count);
        for (size_t scalar = 0; scalar < count; scalar++) {
            for (size_t i = 0; i < (size_t)t.call.n; i++) {
                element_set(f->type, t.values[X], i, values[i % count]);
                element_set(f->type, t.values[V], i, values[i / count]);
                element_set(f->type, t.values[OUT], i, values[check_random(&seed) % count]);
            }
            t.call.scalars[0] = values[scalar];
            t.call.scalars[1] = values[check_random(&seed) % count];
            t.call.scalars[2] = values[check_random(&seed) % count];
            trial_run(&t);
        }
        trial_free(&t);
    }
}

/* Around the widths of vectors, warps, thread blocks and the CPU's cache blocks. */
static void odd_sizes_and_unaligned_starts(void) {
    static const size_t sizes[] = {1, 2, 3, 4, 5, 7, 33, 255, 1024, 1025, 4099};
    static const size_t shifts[][ARRAY_COUNT] = {{0, 0, 0}, {1, 1, 1}, {3, 0, 2}, {0, 0, 1}};
    for (const function *f = functions; f < functions + function_count; f++)
        for (size_t size = 0; size < COUNT_OF(sizes); size++)
            for (size_t shift = 0; shift < COUNT_OF(shifts); shift++) {
                trial t = trial_create(f, sizes[size]);
                memcpy(t.shifts, shifts[shift], sizeof t.shifts);
                trial_run(&t);
                trial_free(&t);
            }
}

/* Long enough for several CPU threads, and for a GPU thread to take several turns. */
static void long_arrays(void) {
    static const char *const names[] = {"Cuda_Sub", "VectorPacked_xvpy_f32"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        trial t = trial_create(function_named(names[i / 2]), (3U << 19) + 5);
        t.shifts[OUT] = i % 2;
        trial_run(&t);
        trial_free(&t);
    }
}

static void in_place(void) {
    for (const function *f = functions; f < functions + function_count; f++)
        for (int shared = 1; shared < 1 << f->inputs; shared++) {
            trial t = trial_create(f, 2051);
            t.is_output[X] = shared & 1;
            t.is_output[V] = shared & 2;
            trial_run(&t);
            trial_free(&t);
        }
}

static void threads_is_only_a_hint(void) {
    static const uint32_t hints[] = {0, 1, 33, 1025, UINT32_MAX};
    for (const function *f = functions; f->type == F64; f++)
        for (size_t hint = 0; hint < COUNT_OF(hints); hint++) {
            trial t = trial_create(f, 1100);
            t.call.threads = hints[hint];
            trial_run(&t);
            trial_free(&t);
        }
}

/* Over the whole range of float, and close to 1, where a logarithm loses its leading digits. */
static void approximations_keep_their_tolerances(void) {
    static const char *const names[] = {"Cuda_Log",    "Cuda_Pow",     "Cuda_Erff",
                                        "Cuda___logf", "Cuda___log2f", "Cuda___powf"};
    static const double exponents[] = {2, 3, 0.5, -1, 2.5, -0.37, 7, -11.25, 1e-3};
    for (size_t name = 0; name < COUNT_OF(names); name++)
        for (size_t exponent = 0; exponent < COUNT_OF(exponents); exponent++) {
            trial t = trial_create(function_named(names[name]), 6000);
            double *x = t.values[X];
            for (int i = 0; i < 4000; i++) {
                double fraction = (double)(check_random(&seed) >> 11) * 0x1p-53;
                x[i] = i % 2 ? ldexp(1 + fraction, i / 2 % 280 - 152)
                             : 1 + ldexp(fraction - 0.5, -(i / 2 % 40));
            }
            t.call.scalars[0] = exponents[exponent];
            trial_run(&t);
            trial_free(&t);
        }
}

/* With sums that all but cancel, one rounding and two give different floats. */
static void multiply_adds_round_once(void) {
    static const char *const names[] = {"VectorPacked_aypb_f32", "VectorPacked_axpb_y_f32",
                                        "VectorPacked_xvpy_f32", "VectorPacked_x_avpb_py_f32"};
    /* The last row is just off a tie, which a sum in double would lose. */
    static const float terms[][3] = {{1 + 0x1p-12F, 1 + 0x1p-12F, -1},
                                     {1 + 0x1p-23F, 1 - 0x1p-23F, -1},
                                     {1 + 0x1p-12F, 1 + 0x1p-12F, 0x1p-80F}};
    for (size_t name = 0; name < COUNT_OF(names); name++)
        for (size_t row = 0; row < COUNT_OF(terms); row++) {
            trial t = trial_create(function_named(names[name]), 27);
            for (size_t i = 0; i < 27; i++) {
                element_set(F32, t.values[X], i, terms[row][i % 3]);
                element_set(F32, t.values[V], i, terms[row][i / 3 % 3]);
                element_set(F32, t.values[OUT], i, terms[row][i / 9]);
            }
            t.call.scalars[0] = terms[row][0];
            t.call.scalars[1] = terms[row][2];
            trial_run(&t);
            trial_free(&t);
        }
}

static void the_cpu_takes_host_memory_and_ignores_the_stream(void) {
    for (const function *f = functions; f < functions + function_count; f++) {
        trial t = trial_create(f, 37);
        size_t bytes = 37 * element_size(f->type);
        void *results = memcpy(host_allocate(bytes), t.values[OUT], bytes);
        t.call.arrays[X] = t.values[X];
        t.call.arrays[V] = t.values[V];
        t.call.arrays[OUT] = results;
        t.call.stream = (cudaStream_t)&t;
        f->run(&t.call);
        trial_check_results(&t, results);
        CHECK_NO_ERROR();
        free(results);
        trial_free(&t);
    }
}

int main(void) {
    RUN(special_values);
    RUN(odd_sizes_and_unaligned_starts);
    RUN(long_arrays);
    RUN(in_place);
    RUN(threads_is_only_a_hint);
    RUN(approximations_keep_their_tolerances);
    RUN(multiply_adds_round_once);
    if (!check_on_gpu())
        RUN(the_cpu_takes_host_memory_and_ignores_the_stream);
    return check_summary();
}
