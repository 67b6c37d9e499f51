/* The packed interface: a formula for each function, run as one kernel on the caller's stream. */
#include "cudavec/packed.h"
#include "compat/columns.h"

/* A double holds every int32_t and every float. */
typedef struct arguments {
    columns out, x, v; /* without a name if the function has no such array */
    double a, b, c;
} arguments;

typedef struct operands {
    const cv_array *out, *x, *v;
    double a, b, c;
} operands;

typedef cv_array *formula(const operands *of);

static cv_array *number(const operands *of, double value) {
    return of->out->dtype == CV_INT32 ? weak_int((int32_t)value) : weak_float(value);
}

/* ---- The formulas ---- */

static cv_array *fill(const operands *of) { return number(of, of->a); }
static cv_array *add_value(const operands *of) { return apply2(OP_add, of->x, number(of, of->a)); }
static cv_array *scale(const operands *of) { return apply2(OP_mul, of->x, number(of, of->a)); }
static cv_array *add(const operands *of) { return apply2(OP_add, of->x, of->v); }
static cv_array *subtract(const operands *of) { return apply2(OP_sub, of->x, of->v); }
static cv_array *multiply(const operands *of) { return apply2(OP_mul, of->x, of->v); }
static cv_array *square(const operands *of) { return apply1(OP_square, of->x); }
static cv_array *exceeds(const operands *of) { return apply2(OP_gt, of->x, number(of, of->a)); }

static cv_array *line(const operands *of, const cv_array *x) {
    return apply3(OP_fma, number(of, of->a), x, number(of, of->b));
}

static cv_array *aypb(const operands *of) { return line(of, of->out); }
static cv_array *axpb_y(const operands *of) { return apply2(OP_mul, of->out, line(of, of->x)); }
static cv_array *xvpy(const operands *of) { return apply3(OP_fma, of->x, of->v, of->out); }

static cv_array *x_avpb_py(const operands *of) {
    return apply3(OP_fma, of->x, line(of, of->v), of->out);
}

static cv_array *denominator(const cv_array *x) {
    return apply2(OP_add, weak_float(1), apply1(OP_abs, x));
}

static cv_array *sigmoid(const operands *of) {
    const cv_array *x = array_cast(of->x, CV_FLOAT64), *half = weak_float(0.5);
    return apply2(OP_sub, half, apply2(OP_div, apply2(OP_mul, half, x), denominator(x)));
}

static cv_array *sigmoid_slope(const operands *of) {
    return apply2(OP_div, weak_float(-0.5), apply1(OP_square, denominator(of->x)));
}

static cv_array *rational_tanh(const operands *of) {
    const cv_array *x = array_cast(of->x, CV_FLOAT64);
    return apply2(OP_div, x, denominator(x));
}

static cv_array *tanh_slope(const operands *of) {
    return apply1(OP_reciprocal, apply1(OP_square, denominator(array_cast(of->x, CV_FLOAT64))));
}

/* Unlike the engine's relu, this gives 0 for NaN. */
static cv_array *relu(const operands *of) {
    return apply3(OP_where, exceeds(of), of->x, weak_float(0));
}

static cv_array *scaled_where(const cv_array *condition, const cv_array *x, double factor) {
    return apply3(OP_where, condition, apply2(OP_mul, x, weak_float(factor)), x);
}

static cv_array *weighted_error(const operands *of) {
    const cv_array *threshold = weak_float(of->a);
    const cv_array *on =
        scaled_where(apply2(OP_lt, of->x, threshold), apply2(OP_sub, weak_float(1), of->x), of->b);
    const cv_array *off = scaled_where(exceeds(of), square(of), of->c);
    return apply3(OP_where, apply2(OP_gt, of->v, threshold), on, off);
}

/* ---- Running one ---- */

static void formula_store(formula *compute, cv_dtype dtype, int32_t rows, int32_t cols,
                          cudaStream_t stream, const arguments *given) {
    operands of = {.a = given->a, .b = given->b, .c = given->c};
    of.x = given->x.name ? columns_array(&given->x, dtype, rows, cols, stream) : NULL;
    of.v = given->v.name ? columns_array(&given->v, dtype, rows, cols, stream) : NULL;
    of.out = columns_array(&given->out, dtype, rows, cols, stream);
    if (of.out)
        pointer_store_on(stream, of.out, compute(&of));
}

static void vector_run(const char *name, cv_dtype dtype, formula *compute, int32_t len,
                       cudaStream_t stream, arguments *given) {
    if (len == 0)
        return;
    call_begin(name);
    given->out.ld = given->x.ld = given->v.ld = len;
    if (number_check(len, "len", 0))
        formula_store(compute, dtype, len, 1, stream, given);
    call_end();
}

static void matrix_run(const char *name, cv_dtype dtype, formula *compute, int32_t rows,
                       int32_t cols, cudaStream_t stream, const arguments *given) {
    call_begin(name);
    if (number_check(rows, "rows", 0) && number_check(cols, "cols", 0) && rows > 0 && cols > 0)
        formula_store(compute, dtype, rows, cols, stream, given);
    call_end();
}

/* ---- The exports ---- */

/* Each list of parameters is written once, for a function on vectors and its twin on matrices. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type, and `F` one of the two prefixes. */
#define VectorPacked_ARRAY(T, name) T *name
#define VectorPacked_SIZE int32_t len
#define VectorPacked_GIVEN(name) \
    { name, #name, 0 }
#define VectorPacked_RUN(name, dtype, compute, given) \
    vector_run(name, dtype, compute, len, stream, given)

#define VectorFragment_ARRAY(T, name) T *name, int32_t name##_ld
#define VectorFragment_SIZE int32_t rows, int32_t cols
#define VectorFragment_GIVEN(name) \
    { name, #name, name##_ld }
#define VectorFragment_RUN(name, dtype, compute, given) \
    matrix_run(name, dtype, compute, rows, cols, stream, given)

#define DTYPE_OF(T) _Generic((T)0, int32_t : CV_INT32, float : CV_FLOAT32)
#define RUN(F, name, T, compute, result, ...)   \
    F##_RUN(#F "_" #name, DTYPE_OF(T), compute, \
            (&(arguments){.out = F##_GIVEN(result), __VA_ARGS__}))
#define EXPORT(F, name, ...) void F##_##name(__VA_ARGS__, F##_SIZE, cudaStream_t stream)

#define OF_VALUE(F, name, T, compute) \
    EXPORT(F, name, F##_ARRAY(T, out), T value) { RUN(F, name, T, compute, out, .a = value); }
#define OF_ARRAY(F, name, T, compute)                           \
    EXPORT(F, name, F##_ARRAY(const T, x), F##_ARRAY(T, out)) { \
        RUN(F, name, T, compute, out, .x = F##_GIVEN(x));       \
    }
#define OF_ARRAY_AND_VALUE(F, name, T, compute)                          \
    EXPORT(F, name, F##_ARRAY(const T, x), T value, F##_ARRAY(T, out)) { \
        RUN(F, name, T, compute, out, .x = F##_GIVEN(x), .a = value);    \
    }
#define OF_TWO_ARRAYS(F, name, T, compute, first, second, result)                                  \
    EXPORT(F, name, F##_ARRAY(const T, first), F##_ARRAY(const T, second), F##_ARRAY(T, result)) { \
        RUN(F, name, T, compute, result, .x = F##_GIVEN(first), .v = F##_GIVEN(second));           \
    }
#define OF_LINE(F, name, T, compute) \
    EXPORT(F, name, T a, F##_ARRAY(T, y), T b) { RUN(F, name, T, compute, y, .a = a, .b = b); }
#define OF_LINE_AND_ARRAY(F, name, T, compute)                          \
    EXPORT(F, name, T a, F##_ARRAY(const T, x), T b, F##_ARRAY(T, y)) { \
        RUN(F, name, T, compute, y, .x = F##_GIVEN(x), .a = a, .b = b); \
    }
#define OF_LINE_AND_TWO_ARRAYS(F, name, T, compute)                                            \
    EXPORT(F, name, F##_ARRAY(const T, x), T a, F##_ARRAY(const T, v), T b, F##_ARRAY(T, y)) { \
        RUN(F, name, T, compute, y, .x = F##_GIVEN(x), .v = F##_GIVEN(v), .a = a, .b = b);     \
    }
#define OF_ERROR(F, name, T, compute)                                                           \
    EXPORT(F, name, F##_ARRAY(const T, x), F##_ARRAY(const T, ideal), T threshold,              \
           T scale_false_off, T scale_false_on, F##_ARRAY(T, out)) {                            \
        RUN(F, name, T, compute, out, .x = F##_GIVEN(x), .v = F##_GIVEN(ideal), .a = threshold, \
            .b = scale_false_off, .c = scale_false_on);                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define TWINS(list, ...) list(VectorPacked, __VA_ARGS__) list(VectorFragment, __VA_ARGS__)

TWINS(OF_VALUE, init_i32, int32_t, fill)
TWINS(OF_VALUE, init_f32, float, fill)
TWINS(OF_ARRAY_AND_VALUE, addValue_i32, int32_t, add_value)
TWINS(OF_ARRAY_AND_VALUE, addValue_f32, float, add_value)
TWINS(OF_ARRAY_AND_VALUE, scl_i32, int32_t, scale)
TWINS(OF_ARRAY_AND_VALUE, scl_f32, float, scale)
TWINS(OF_ARRAY_AND_VALUE, binarize_i32, int32_t, exceeds)
TWINS(OF_ARRAY_AND_VALUE, binarize_f32, float, exceeds)
TWINS(OF_TWO_ARRAYS, add_i32, int32_t, add, left, right, out)
TWINS(OF_TWO_ARRAYS, add_f32, float, add, left, right, out)
TWINS(OF_TWO_ARRAYS, sub_i32, int32_t, subtract, left, right, out)
TWINS(OF_TWO_ARRAYS, sub_f32, float, subtract, left, right, out)
TWINS(OF_TWO_ARRAYS, mult_i32, int32_t, multiply, left, right, out)
TWINS(OF_TWO_ARRAYS, mult_f32, float, multiply, left, right, out)
TWINS(OF_TWO_ARRAYS, xvpy_i32, int32_t, xvpy, x, v, y)
TWINS(OF_TWO_ARRAYS, xvpy_f32, float, xvpy, x, v, y)
TWINS(OF_LINE, aypb_i32, int32_t, aypb)
TWINS(OF_LINE, aypb_f32, float, aypb)
TWINS(OF_LINE_AND_ARRAY, axpb_y_i32, int32_t, axpb_y)
TWINS(OF_LINE_AND_ARRAY, axpb_y_f32, float, axpb_y)
TWINS(OF_LINE_AND_TWO_ARRAYS, x_avpb_py_i32, int32_t, x_avpb_py)
TWINS(OF_LINE_AND_TWO_ARRAYS, x_avpb_py_f32, float, x_avpb_py)
TWINS(OF_ARRAY, square_i32, int32_t, square)
TWINS(OF_ARRAY, square_f32, float, square)
TWINS(OF_ARRAY, sigmoid_f32, float, sigmoid)
TWINS(OF_ARRAY, sigmoidDeriv_f32, float, sigmoid_slope)
TWINS(OF_ARRAY, tanh_f32, float, rational_tanh)
TWINS(OF_ARRAY, tanhDeriv_f32, float, tanh_slope)
TWINS(OF_ARRAY, relu_f32, float, relu)
TWINS(OF_ARRAY, reluDeriv_f32, float, exceeds)
TWINS(OF_ERROR, customErrorCalc_f32, float, weighted_error)
