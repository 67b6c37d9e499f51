#include "functions.h"

#include "check.h"
#include "cudavec/flat.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static expectation exact(double value) { return (expectation){.value = value}; }

/* Within 2 ulp of the correctly rounded result, in a type with this precision and least step. */
static expectation near(long double real, double rounded, int digits, double least) {
    if (real == 0 || !isfinite(rounded))
        return exact(rounded);
    double ulp = rounded == 0 ? 0 : ldexp(1, ilogb(rounded) + 1 - digits);
    return (expectation){rounded, 2 * fmax(ulp, least), false};
}

static expectation near_double(long double real) {
    return near(real, (double)real, DBL_MANT_DIG, 0x1p-1074);
}

static expectation near_float(long double real) {
    return near(real, (float)real, FLT_MANT_DIG, 0x1p-149);
}

static expectation fast_logarithm(double real) {
    return (expectation){real, isfinite(real) ? 0x1p-21 * fmax(1, fabs(real)) : 0, false};
}

static expectation fast_power(double x, double exponent) {
    double real = (double)exp2l(exponent * log2l(x));
    if (!isfinite((float)real))
        return exact((float)real);
    double relative = 0x1p-21 * (1 + fabs(exponent) * fmax(1, fabs(log2(x))));
    double tolerance = (real == 0 ? 0 : relative * real) + 0x1p-148;
    /* log2 of the largest float rounds to 128, so the intrinsic's formula overflows there. */
    return (expectation){real, tolerance, real + tolerance > FLT_MAX};
}

/* MinGW's round() takes the largest double below a half to 1. */
static double halves_away(double x) {
    const double whole = floor(fabs(x));
    return copysign(whole + (fabs(x) - whole >= 0.5), x);
}

/* p * q + r, rounded once, since some C libraries' fmaf() rounds twice. The product is exact in
 * double; an inexact sum is rounded to odd, which keeps what the last rounding needs to know. */
static float fused(float p, float q, float r) {
    double product = (double)p * q, sum = product + r;
    double part = sum - product, error = (product - (sum - part)) + (r - part);
    uint64_t bits = 0;
    memcpy(&bits, &sum, sizeof bits);
    if (isfinite(sum) && error != 0 && bits % 2 == 0)
        sum = nextafter(sum, error > 0 ? INFINITY : -INFINITY);
    return (float)sum;
}

static float weighted_error(float x, float ideal, float threshold, float off, float on) {
    if (ideal > threshold)
        return x < threshold ? (1 - x) * off : 1 - x;
    return x > threshold ? (x * x) * on : x * x;
}

static double denominator(float x) { return 1 + fabs((double)x); }
static expectation wrapped(uint32_t bits) { return exact((int32_t)bits); }
#define U(value) ((uint32_t)(value))

/* Name, type, inputs, arguments and result. x and v are inputs, y is the output, and a, b and c are
 * scalars: arrays among the arguments, and their elements in the result. */
// clang-format off
#define FUNCTIONS(ROW) \
    ROW(Cuda_Add, F64, 2, (threads, n, x, v, y), exact(x + v)) \
    ROW(Cuda_Sub, F64, 2, (threads, n, x, v, y), exact(x - v)) \
    ROW(Cuda_Mul, F64, 2, (threads, n, x, v, y), exact(x * v)) \
    ROW(Cuda_Div, F64, 2, (threads, n, x, v, y), exact(x / v)) \
    ROW(Cuda_Add_Scalar, F64, 1, (threads, n, x, a, y), exact(x + a)) \
    ROW(Cuda_Sub_Scalar, F64, 1, (threads, n, x, a, y), exact(x - a)) \
    ROW(Cuda_Mul_Scalar, F64, 1, (threads, n, x, a, y), exact(x * a)) \
    ROW(Cuda_Div_Scalar, F64, 1, (threads, n, x, a, y), exact(x / a)) \
    ROW(Cuda_Neg, F64, 1, (threads, n, x, y), exact(-x)) \
    ROW(Cuda_Ceil, F64, 1, (threads, n, x, y), exact((double)ceill(x))) \
    ROW(Cuda_Floor, F64, 1, (threads, n, x, y), exact((double)floorl(x))) \
    ROW(Cuda_Round, F64, 1, (threads, n, x, y), exact(halves_away(x))) \
    ROW(Cuda_Dsqrt_rn, F64, 1, (threads, n, x, y), exact(sqrt(x))) \
    ROW(Cuda_GE, F64, 1, (threads, n, x, a, y), exact(x >= a)) \
    ROW(Cuda_GT, F64, 1, (threads, n, x, a, y), exact(x > a)) \
    ROW(Cuda_LE, F64, 1, (threads, n, x, a, y), exact(x <= a)) \
    ROW(Cuda_LT, F64, 1, (threads, n, x, a, y), exact(x < a)) \
    ROW(Cuda_EQ, F64, 1, (threads, n, x, a, y), exact(x == a)) \
    ROW(Cuda_BGE, F64, 2, (threads, n, x, v, y), exact(x >= v)) \
    ROW(Cuda_BGT, F64, 2, (threads, n, x, v, y), exact(x > v)) \
    ROW(Cuda_BLE, F64, 2, (threads, n, x, v, y), exact(x <= v)) \
    ROW(Cuda_BLT, F64, 2, (threads, n, x, v, y), exact(x < v)) \
    ROW(Cuda_BEQ, F64, 2, (threads, n, x, v, y), exact(x == v)) \
    ROW(Cuda_Log, F64, 1, (threads, n, x, y), near_double(logl(x))) \
    ROW(Cuda_Pow, F64, 1, (threads, n, x, a, y), near_double(powl(x, a))) \
    ROW(Cuda_Erff, F64, 1, (threads, n, x, y), near_float(erfl((float)x))) \
    ROW(Cuda___logf, F64, 1, (threads, n, x, y), fast_logarithm((double)logl((float)x))) \
    ROW(Cuda___log2f, F64, 1, (threads, n, x, y), fast_logarithm((double)log2l((float)x))) \
    ROW(Cuda___powf, F64, 1, (threads, n, x, a, y), fast_power((float)x, (float)a)) \
    ROW(VectorPacked_init_i32, I32, 0, (y, a, len, stream), exact(a)) \
    ROW(VectorPacked_init_f32, F32, 0, (y, a, len, stream), exact(a)) \
    ROW(VectorPacked_addValue_i32, I32, 1, (x, a, y, len, stream), wrapped(U(x) + U(a))) \
    ROW(VectorPacked_addValue_f32, F32, 1, (x, a, y, len, stream), exact(x + a)) \
    ROW(VectorPacked_scl_i32, I32, 1, (x, a, y, len, stream), wrapped(U(x) * U(a))) \
    ROW(VectorPacked_scl_f32, F32, 1, (x, a, y, len, stream), exact(x * a)) \
    ROW(VectorPacked_add_i32, I32, 2, (x, v, y, len, stream), wrapped(U(x) + U(v))) \
    ROW(VectorPacked_add_f32, F32, 2, (x, v, y, len, stream), exact(x + v)) \
    ROW(VectorPacked_sub_i32, I32, 2, (x, v, y, len, stream), wrapped(U(x) - U(v))) \
    ROW(VectorPacked_sub_f32, F32, 2, (x, v, y, len, stream), exact(x - v)) \
    ROW(VectorPacked_mult_i32, I32, 2, (x, v, y, len, stream), wrapped(U(x) * U(v))) \
    ROW(VectorPacked_mult_f32, F32, 2, (x, v, y, len, stream), exact(x * v)) \
    ROW(VectorPacked_square_i32, I32, 1, (x, y, len, stream), wrapped(U(x) * U(x))) \
    ROW(VectorPacked_square_f32, F32, 1, (x, y, len, stream), exact(x * x)) \
    ROW(VectorPacked_binarize_i32, I32, 1, (x, a, y, len, stream), exact(x > a)) \
    ROW(VectorPacked_binarize_f32, F32, 1, (x, a, y, len, stream), exact(x > a)) \
    ROW(VectorPacked_aypb_i32, I32, 0, (a, y, b, len, stream), wrapped(U(a) * U(y) + U(b))) \
    ROW(VectorPacked_aypb_f32, F32, 0, (a, y, b, len, stream), exact(fused(a, y, b))) \
    ROW(VectorPacked_axpb_y_i32, I32, 1, (a, x, b, y, len, stream), \
        wrapped(U(y) * (U(a) * U(x) + U(b)))) \
    ROW(VectorPacked_axpb_y_f32, F32, 1, (a, x, b, y, len, stream), exact(y * fused(a, x, b))) \
    ROW(VectorPacked_xvpy_i32, I32, 2, (x, v, y, len, stream), wrapped(U(x) * U(v) + U(y))) \
    ROW(VectorPacked_xvpy_f32, F32, 2, (x, v, y, len, stream), exact(fused(x, v, y))) \
    ROW(VectorPacked_x_avpb_py_i32, I32, 2, (x, a, v, b, y, len, stream), \
        wrapped(U(x) * (U(a) * U(v) + U(b)) + U(y))) \
    ROW(VectorPacked_x_avpb_py_f32, F32, 2, (x, a, v, b, y, len, stream), \
        exact(fused(x, fused(a, v, b), y))) \
    ROW(VectorPacked_sigmoid_f32, F32, 1, (x, y, len, stream), \
        exact((float)(0.5 - (0.5 * x) / denominator(x)))) \
    ROW(VectorPacked_sigmoidDeriv_f32, F32, 1, (x, y, len, stream), \
        exact(-0.5F / ((1 + fabsf(x)) * (1 + fabsf(x))))) \
    ROW(VectorPacked_tanh_f32, F32, 1, (x, y, len, stream), exact((float)(x / denominator(x)))) \
    ROW(VectorPacked_tanhDeriv_f32, F32, 1, (x, y, len, stream), \
        exact((float)(1 / (denominator(x) * denominator(x))))) \
    ROW(VectorPacked_relu_f32, F32, 1, (x, y, len, stream), exact(x > 0 ? x : 0)) \
    ROW(VectorPacked_reluDeriv_f32, F32, 1, (x, y, len, stream), exact(x > 0)) \
    ROW(VectorPacked_customErrorCalc_f32, F32, 2, (x, v, a, b, c, y, len, stream), \
        exact(weighted_error(x, v, a, b, c)))
// clang-format on

typedef double F64_element;
typedef float F32_element;
typedef int32_t I32_element;

#define DECLARE_SCALARS(T, values)                                \
    T a = (T)(values)[0], b = (T)(values)[1], c = (T)(values)[2]; \
    (void)a, (void)b, (void)c

#define DEFINE(name, type, inputs, arguments, result)                                      \
    static void run_##name(const call *with) {                                             \
        type##_element *x = with->arrays[X], *v = with->arrays[V], *y = with->arrays[OUT]; \
        DECLARE_SCALARS(type##_element, with->scalars);                                    \
        uint32_t threads = with->threads, n = (uint32_t)with->n;                           \
        int32_t len = (int32_t)with->n;                                                    \
        cudaStream_t stream = with->stream;                                                \
        (void)x, (void)v, (void)threads, (void)n, (void)len, (void)stream;                 \
        name arguments;                                                                    \
    }                                                                                      \
    static expectation expect_##name(const double elements[ARRAY_COUNT],                   \
                                     const double scalars[3]) {                            \
        type##_element x = (type##_element)elements[X], v = (type##_element)elements[V],   \
                       y = (type##_element)elements[OUT];                                  \
        DECLARE_SCALARS(type##_element, scalars);                                          \
        (void)x, (void)v, (void)y;                                                         \
        return result;                                                                     \
    }
FUNCTIONS(DEFINE)

#define LIST(name, type, inputs, arguments, result) \
    {#name, type, inputs, run_##name, expect_##name},
const function functions[] = {FUNCTIONS(LIST)};
const size_t function_count = COUNT_OF(functions);

const function *function_named(const char *name) {
    for (size_t i = 0; i < function_count; i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    abort();
}

bool function_uses(const function *f, int array) { return array == OUT || array < f->inputs; }

size_t element_size(element_type type) { return type == F64 ? 8 : 4; }

double element_get(element_type type, const void *array, size_t index) {
    if (type == I32)
        return ((const int32_t *)array)[index];
    return type == F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

void element_set(element_type type, void *array, size_t index, double value) {
    if (type == I32)
        ((int32_t *)array)[index] = (int32_t)value;
    else if (type == F32)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

double element_random(element_type type, uint64_t *state) {
    union {
        uint64_t bits;
        double f64;
        float f32;
        int32_t i32;
    } any = {check_random(state)};
    if (check_random(state) % 2)
        return type == I32 ? any.i32 : type == F32 ? any.f32 : any.f64;
    double everyday = (double)(any.bits >> 11) * 0x1p-50 - 3;
    return type == I32 ? floor(everyday) : type == F32 ? (float)everyday : everyday;
}

bool expectation_met(expectation expected, double actual) {
    if (isnan(expected.value))
        return isnan(actual);
    if (expected.tolerance == 0)
        return actual == expected.value && !signbit(actual) == !signbit(expected.value);
    return fabs(actual - expected.value) <= expected.tolerance ||
           (expected.may_overflow && actual == INFINITY);
}
