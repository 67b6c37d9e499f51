/* The manual's element-wise examples, as literal numbers. They also vouch for functions.c. */
#include "check.h"
#include "cudavec/flat.h"
#include "functions.h"
#include "guarded.h"
#include <math.h>

enum { MOST = 8 };

typedef struct example {
    const char *name;
    size_t n;
    double scalars[3];
    double arrays[ARRAY_COUNT][MOST];
    double results[MOST];
} example;

#define INF INFINITY
#define ACTIVATION(name)                      \
    "VectorPacked_" name "_f32", 8, {0}, {    \
        { 0, 1, -1, 3, INF, -INF, NAN, -0.0 } \
    }
#define UPDATE(name)                   \
    "VectorPacked_" name, 1, {2, 3}, { \
        {5}, {4}, { 10 }               \
    }

static const example examples[] = {
    {"Cuda_Round",
     6,
     {0},
     {{0.5, 2.5, -2.5, -0.3, 0.49999999, 16777217}},
     {1, 3, -3, -0.0, 0, 16777217}},
    {"Cuda_Neg", 2, {0}, {{0, -0.0}}, {-0.0, 0}},
    {"Cuda_EQ", 3, {0}, {{-0.0, NAN, 1}}, {1, 0, 0}},
    {"Cuda_BGE", 3, {0}, {{-0.0, NAN, 1}, {0, NAN, NAN}}, {1, 0, 0}},
    {"Cuda_Div_Scalar", 1, {49}, {{49}}, {1}},
    {"Cuda_Log", 4, {0}, {{1, 0, -1, INF}}, {0, -INF, NAN, INF}},
    {"Cuda_Pow", 1, {3}, {{-2}}, {-8}},
    {"Cuda_Pow", 2, {0}, {{0, NAN}}, {1, 1}},
    {"Cuda_Pow", 3, {0.5}, {{-0.0, -INF, -4}}, {0, INF, NAN}},
    {"Cuda_Erff", 5, {0}, {{-0.0, INF, -INF, 1e300, 1e-300}}, {-0.0, 1, -1, 1, 0}},
    {"Cuda___logf", 6, {0}, {{0, -0.0, -1, INF, 1e300, 1e-300}}, {-INF, -INF, NAN, INF, INF, -INF}},
    {"Cuda___log2f",
     6,
     {0},
     {{0, -0.0, -1, INF, 1e300, 1e-300}},
     {-INF, -INF, NAN, INF, INF, -INF}},
    {"Cuda___powf", 4, {2}, {{-3, NAN, -0.0, 1e30}}, {NAN, NAN, 0, INF}},
    {"Cuda___powf", 3, {0}, {{0, INF, NAN}}, {NAN, NAN, NAN}},
    {"Cuda___powf", 1, {INF}, {{1}}, {NAN}},
    {"Cuda___powf", 1, {-INF}, {{1}}, {NAN}},
    {"Cuda___powf", 1, {NAN}, {{1}}, {NAN}},
    {UPDATE("aypb_i32"), {23}},
    {UPDATE("aypb_f32"), {23}},
    {UPDATE("axpb_y_i32"), {130}},
    {UPDATE("axpb_y_f32"), {130}},
    {UPDATE("xvpy_i32"), {30}},
    {UPDATE("xvpy_f32"), {30}},
    {UPDATE("x_avpb_py_i32"), {65}},
    {UPDATE("x_avpb_py_f32"), {65}},
    {"VectorPacked_square_i32", 1, {0}, {{46341}}, {-2147479015}},
    {"VectorPacked_binarize_f32", 3, {1}, {{1, NAN, 1.5}}, {0, 0, 1}},
    {ACTIVATION("sigmoid"), {0.5, 0.25, 0.75, 0.125, NAN, NAN, NAN, 0.5}},
    {ACTIVATION("sigmoidDeriv"), {-0.5, -0.125, -0.125, -0.03125, -0.0, -0.0, NAN, -0.5}},
    {ACTIVATION("tanh"), {0, 0.5, -0.5, 0.75, NAN, NAN, NAN, -0.0}},
    {ACTIVATION("tanhDeriv"), {1, 0.25, 0.25, 0.0625, 0, 0, NAN, 1}},
    {ACTIVATION("relu"), {0, 1, 0, 3, INF, 0, 0, 0}},
    {ACTIVATION("reluDeriv"), {0, 1, 0, 1, 1, 0, 0, 0}},
    {"VectorPacked_customErrorCalc_f32",
     4,
     {0.5, 10, 100},
     {{0.25, 0.75, 0.75, 0.25}, {1, 1, 0, 0}},
     {7.5, 0.25, 56.25, 0.0625}},
};

static void example_check(const example *e) {
    const function *f = function_named(e->name);
    call c = {.n = (int64_t)e->n, .scalars = {e->scalars[0], e->scalars[1], e->scalars[2]}};
    size_t bytes = e->n * element_size(f->type);
    union {
        double f64[MOST];
        float f32[MOST];
        int32_t i32[MOST];
    } values;
    for (int array = 0; array < ARRAY_COUNT; array++) {
        for (size_t i = 0; i < e->n; i++)
            element_set(f->type, &values, i, e->arrays[array][i]);
        c.arrays[array] = block_create(&values, bytes);
    }
    f->run(&c);
    CudaMemcpy(&values, c.arrays[OUT], (uint32_t)bytes, DEVICE_TO_HOST);
    for (size_t i = 0; i < e->n; i++) {
        double actual = element_get(f->type, &values, i);
        CHECK_THAT(expectation_met((expectation){.value = e->results[i]}, actual),
                   "%s of %g gives %.17g, not %.17g", e->name, e->arrays[X][i], actual,
                   e->results[i]);
        double in[ARRAY_COUNT] = {e->arrays[X][i], e->arrays[V][i], e->arrays[OUT][i]};
        CHECK_THAT(expectation_met(f->expect(in, e->scalars), e->results[i]),
                   "the reference for %s is wrong at %g", e->name, in[X]);
    }
    for (int array = 0; array < ARRAY_COUNT; array++)
        CudaFree(c.arrays[array]);
    CHECK_NO_ERROR();
}

static void examples_hold(void) {
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        example_check(&examples[i]);
}

int main(void) {
    RUN(examples_hold);
    return check_summary();
}
