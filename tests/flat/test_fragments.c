/* The VectorFragment_* functions: the values of their twins, nothing between the columns, and their
 * errors. */
#include "check.h"
#include "cudavec/flat.h"
#include "functions.h"
#include "guarded.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 4 }; /* of both types */

typedef struct layout {
    int32_t rows, cols, ld[ARRAY_COUNT];
    size_t shifts[ARRAY_COUNT]; /* in elements, from an aligned address */
    bool is_output[OUT];        /* which inputs are the output's own memory */
} layout;

// clang-format off
#define FRAGMENTS(ROW) \
    ROW(init_i32, I32, (y, y_ld, a, rows, cols, stream)) \
    ROW(init_f32, F32, (y, y_ld, a, rows, cols, stream)) \
    ROW(addValue_i32, I32, (x, x_ld, a, y, y_ld, rows, cols, stream)) \
    ROW(addValue_f32, F32, (x, x_ld, a, y, y_ld, rows, cols, stream)) \
    ROW(scl_i32, I32, (x, x_ld, a, y, y_ld, rows, cols, stream)) \
    ROW(scl_f32, F32, (x, x_ld, a, y, y_ld, rows, cols, stream)) \
    ROW(add_i32, I32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(add_f32, F32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(sub_i32, I32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(sub_f32, F32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(mult_i32, I32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(mult_f32, F32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(square_i32, I32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(square_f32, F32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(binarize_i32, I32, (x, x_ld, a, y, y_ld, rows, cols, stream)) \
    ROW(binarize_f32, F32, (x, x_ld, a, y, y_ld, rows, cols, stream)) \
    ROW(aypb_i32, I32, (a, y, y_ld, b, rows, cols, stream)) \
    ROW(aypb_f32, F32, (a, y, y_ld, b, rows, cols, stream)) \
    ROW(axpb_y_i32, I32, (a, x, x_ld, b, y, y_ld, rows, cols, stream)) \
    ROW(axpb_y_f32, F32, (a, x, x_ld, b, y, y_ld, rows, cols, stream)) \
    ROW(xvpy_i32, I32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(xvpy_f32, F32, (x, x_ld, v, v_ld, y, y_ld, rows, cols, stream)) \
    ROW(x_avpb_py_i32, I32, (x, x_ld, a, v, v_ld, b, y, y_ld, rows, cols, stream)) \
    ROW(x_avpb_py_f32, F32, (x, x_ld, a, v, v_ld, b, y, y_ld, rows, cols, stream)) \
    ROW(sigmoid_f32, F32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(sigmoidDeriv_f32, F32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(tanh_f32, F32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(tanhDeriv_f32, F32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(relu_f32, F32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(reluDeriv_f32, F32, (x, x_ld, y, y_ld, rows, cols, stream)) \
    ROW(customErrorCalc_f32, F32, (x, x_ld, v, v_ld, a, b, c, y, y_ld, rows, cols, stream))
// clang-format on

typedef float F32_element;
typedef int32_t I32_element;

#define DEFINE(name, type, arguments)                                                              \
    static void run_##name(const call *with, const layout *laid) {                                 \
        type##_element *x = with->arrays[X], *v = with->arrays[V], *y = with->arrays[OUT];         \
        type##_element a = (type##_element)with->scalars[0], b = (type##_element)with->scalars[1], \
                       c = (type##_element)with->scalars[2];                                       \
        int32_t x_ld = laid->ld[X], v_ld = laid->ld[V], y_ld = laid->ld[OUT], rows = laid->rows,   \
                cols = laid->cols;                                                                 \
        cudaStream_t stream = with->stream;                                                        \
        (void)x, (void)v, (void)a, (void)b, (void)c, (void)x_ld, (void)v_ld;                       \
        VectorFragment_##name arguments;                                                           \
    }
FRAGMENTS(DEFINE)

typedef struct fragment {
    const char *name, *twin;
    void (*run)(const call *, const layout *);
} fragment;

#define LIST(name, type, arguments) {"VectorFragment_" #name, "VectorPacked_" #name, run_##name},
static const fragment fragments[] = {FRAGMENTS(LIST)};
static const fragment *const end = fragments + COUNT_OF(fragments);

static uint64_t seed = 1;

/* A third are values at which the functions change their ways. */
static double element_draw(element_type type) {
    static const double floats[] = {0, -0.0, 1, -1, 0.5, 1e-40, FLT_MAX, INFINITY, -INFINITY, NAN};
    static const double integers[] = {0, 1, -1, 46341, INT32_MAX, INT32_MIN};
    const uint64_t choice = check_random(&seed) >> 8;
    if (check_random(&seed) % 3)
        return element_random(type, &seed);
    return type == I32 ? integers[choice % COUNT_OF(integers)] : floats[choice % COUNT_OF(floats)];
}

static size_t span_of(const layout *laid, int array) {
    return (size_t)(laid->cols - 1) * (size_t)laid->ld[array] + (size_t)laid->rows;
}

static int source_of(const layout *laid, int array) {
    return array == OUT || laid->is_output[array] ? OUT : array;
}

static void check_results(const fragment *f, const layout *laid, const call *made,
                          char *const *before, const char *after) {
    const function *twin = function_named(f->twin);
    for (size_t i = 0; i < span_of(laid, OUT); i++) {
        const size_t row = i % (size_t)laid->ld[OUT], col = i / (size_t)laid->ld[OUT];
        bool is_right = memcmp(after + SIZE * i, before[OUT] + SIZE * i, SIZE) == 0;
        if (row < (size_t)laid->rows) {
            double in[ARRAY_COUNT];
            for (int array = 0; array < ARRAY_COUNT; array++)
                in[array] = element_get(twin->type, before[source_of(laid, array)],
                                        row + col * (size_t)laid->ld[array]);
            is_right =
                expectation_met(twin->expect(in, made->scalars), element_get(twin->type, after, i));
        }
        if (!CHECK_THAT(is_right, "%s of %d x %d, with ld %d, gives %a at (%zu, %zu)", f->name,
                        laid->rows, laid->cols, laid->ld[OUT], element_get(twin->type, after, i),
                        row, col))
            return;
    }
}

static void check_fragment(const fragment *f, const layout *laid) {
    const element_type type = function_named(f->twin)->type;
    call made = {0};
    char *values[ARRAY_COUNT];
    guarded buffers[ARRAY_COUNT];
    for (int array = OUT; array >= 0; array--) {
        values[array] = host_allocate(SIZE * span_of(laid, array));
        for (size_t i = 0; i < span_of(laid, array); i++)
            element_set(type, values[array], i, element_draw(type));
        buffers[array] =
            guarded_create(values[array], SIZE * span_of(laid, array), SIZE * laid->shifts[array]);
        made.arrays[array] = buffers[source_of(laid, array)].data;
        made.scalars[array] = element_draw(type);
    }
    f->run(&made, laid);
    char *results = host_allocate(buffers[OUT].bytes);
    guarded_read(buffers[OUT], results);
    check_results(f, laid, &made, values, results);
    CHECK_THAT(guarded_holds(buffers[X], values[X]) && guarded_holds(buffers[V], values[V]),
               "%s changed an input", f->name);
    for (int array = 0; array < ARRAY_COUNT; array++) {
        guarded_free(buffers[array]);
        free(values[array]);
    }
    free(results);
    CHECK_NO_ERROR();
}

/* One element, a row, a column, no gaps, gaps that keep the alignment and gaps that do not. */
static void shapes_gaps_and_unaligned_starts(void) {
    static const layout layouts[] = {
        {.rows = 1, .cols = 1, .ld = {1, 7, 1}},
        {.rows = 1, .cols = 37, .ld = {1, 2, 3}},
        {.rows = 259, .cols = 1, .ld = {259, 300, INT32_MAX}},
        {.rows = 33, .cols = 31, .ld = {33, 33, 33}},
        {.rows = 64, .cols = 17, .ld = {64, 68, 72}},
        {.rows = 62, .cols = 9, .ld = {64, 64, 64}},
        {.rows = 3, .cols = 130, .ld = {4, 3, 5}, .shifts = {3, 0, 2}},
        {.rows = 515, .cols = 3, .ld = {517, 515, 516}, .shifts = {1, 1, 1}}};
    for (const fragment *f = fragments; f < end; f++) {
        for (size_t i = 0; i < COUNT_OF(layouts); i++)
            check_fragment(f, &layouts[i]);
    }
}

/* Long enough for several CPU threads, and for a GPU thread to take several turns. */
static void large_matrices(void) {
    for (const fragment *f = fragments; f < end; f++) {
        if (strcmp(f->name, "VectorFragment_xvpy_f32") != 0)
            continue;
        check_fragment(f, &(layout){.rows = 1028, .cols = 1031, .ld = {1028, 1032, 1036}});
        check_fragment(f, &(layout){.rows = 5, .cols = 70001, .ld = {7, 5, 6}});
    }
}

static void in_place(void) {
    for (const fragment *f = fragments; f < end; f++) {
        for (int shared = 1; shared < 1 << function_named(f->twin)->inputs; shared++)
            check_fragment(f,
                           &(layout){45, 23, {47, 47, 47}, .is_output = {shared & 1, shared & 2}});
    }
}

/* 3 x 4, with an ld of 5. */
enum { GOOD_SPAN = 18 };
static const layout good = {.rows = 3, .cols = 4, .ld = {5, 5, 5}};

/* Calls with good arrays, except that array number `which` (unless -1) is `bad`. */
static void check_refusal(const fragment *f, const layout *laid, int which, void *bad,
                          const char *cause) {
    unsigned char filling[GOOD_SPAN * SIZE];
    guarded buffers[ARRAY_COUNT];
    call made = {.scalars = {2, 3, 4}};
    for (int array = 0; array < ARRAY_COUNT; array++) {
        memset(filling, 0x41 + array, sizeof filling);
        buffers[array] = guarded_create(filling, sizeof filling, 0);
        made.arrays[array] = array == which ? bad : buffers[array].data;
    }
    f->run(&made, laid);
    CHECK_CONTAINS(cv_last_error(), f->name);
    CHECK_ERROR(cause);
    CHECK_THAT(guarded_holds(buffers[OUT], filling), "%s failed, yet wrote", f->name);
    for (int array = 0; array < ARRAY_COUNT; array++)
        guarded_free(buffers[array]);
}

static void refuse_bad_array(const fragment *f, int array) {
    char *block = CudaMalloc(GOOD_SPAN * SIZE);
    float host[GOOD_SPAN] = {0};
    check_refusal(f, &good, array, NULL, "is NULL");
    check_refusal(f, &good, array, block + 2, "aligned");
    check_refusal(f, &good, array, block + SIZE, "CudaMalloc block");
    if (check_on_gpu())
        check_refusal(f, &good, array, host, "not in the memory");
    static const int32_t lds[] = {2, 0, -5, INT32_MIN, (1 << 30) + 5, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(lds); i++) {
        layout laid = good;
        laid.ld[array] = lds[i];
        check_refusal(f, &laid, -1, NULL, lds[i] < good.rows ? "_ld is" : "CudaMalloc block");
    }
    CudaFree(block);
}

static void bad_arguments_are_refused(void) {
    enum { MOST = INT32_MAX };
    for (const fragment *f = fragments; f < end; f++) {
        for (int array = 0; array < ARRAY_COUNT; array++)
            if (function_uses(function_named(f->twin), array))
                refuse_bad_array(f, array);
        check_refusal(f, &(layout){-1, 4, .ld = {5, 5, 5}}, -1, NULL, "rows is -1");
        check_refusal(f, &(layout){0, -4, .ld = {5, 5, 5}}, -1, NULL, "cols is -4");
        check_refusal(f, &(layout){3, MOST, .ld = {5, 5, 5}}, -1, NULL, "CudaMalloc block");
        check_refusal(f, &(layout){MOST, MOST, .ld = {MOST, MOST, MOST}}, -1, NULL, f->name);
    }
}

static void no_work_succeeds_whatever_the_pointers(void) {
    char host[2];
    for (const fragment *f = fragments; f < end; f++) {
        f->run(&(call){0}, &(layout){.rows = 0, .cols = 3});
        f->run(&(call){.arrays = {host, host + 1, host + 1}}, &(layout){3, 0, .ld = {3, 3, 3}});
        CHECK_NO_ERROR();
    }
}

static void the_last_column_needs_no_gap_after_it(void) {
    call made = {0};
    for (int array = 0; array < ARRAY_COUNT; array++)
        made.arrays[array] = CudaMalloc(GOOD_SPAN * SIZE);
    for (const fragment *f = fragments; f < end; f++) {
        f->run(&made, &good);
    }
    CudaDeviceSynchronize();
    for (int array = 0; array < ARRAY_COUNT; array++)
        CudaFree(made.arrays[array]);
    CHECK_NO_ERROR();
}

static void the_cpu_takes_host_memory_and_ignores_the_stream(void) {
    int32_t y[] = {1, 2, 9, 3, 4};
    VectorFragment_aypb_i32(2, y, 3, 1, 2, 2, (cudaStream_t)y);
    CHECK(memcmp(y, (int32_t[]){3, 5, 9, 7, 9}, sizeof y) == 0);
    CHECK_NO_ERROR();
}

int main(void) {
    CHECK_INT(COUNT_OF(fragments), 31);
    RUN(shapes_gaps_and_unaligned_starts);
    RUN(large_matrices);
    RUN(in_place);
    RUN(bad_arguments_are_refused);
    RUN(no_work_succeeds_whatever_the_pointers);
    RUN(the_last_column_needs_no_gap_after_it);
    if (!check_on_gpu())
        RUN(the_cpu_takes_host_memory_and_ignores_the_stream);
    return check_summary();
}
