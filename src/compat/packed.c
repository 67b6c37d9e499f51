/* The packed interface: a formula for each function, run as one kernel on the caller's stream. */
#include "cudavec/packed.h"
#include "compat/pointers.h"

#include <inttypes.h>

typedef struct vector_argument {
    const void *pointer;
    const char *name; /* NULL if the function has no such vector */
} vector_argument;

#define NAMED(parameter) \
    { parameter, #parameter }

/* A double holds every int32_t and every float. */
typedef struct arguments {
    vector_argument out, x, v;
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

static cv_array *packed_vector(vector_argument given, cv_dtype dtype, int32_t len, void *stream) {
    cv_array *vector = given.name ? pointer_vector(given.pointer, given.name, dtype, len) : NULL;
    memory_block *holder = vector && stream ? block_find(given.pointer) : NULL;
    return !holder || block_share(holder, stream) ? vector : NULL;
}

static void packed_run(const char *name, cv_dtype dtype, formula *compute, int32_t len,
                       cudaStream_t stream, arguments given) {
    if (len == 0)
        return;
    call_begin(name);
    if (len < 0)
        fail(CV_INVALID_ARGUMENT, "len is %" PRId32 ", and must not be negative", len);
    operands of = {.a = given.a, .b = given.b, .c = given.c};
    of.x = packed_vector(given.x, dtype, len, stream);
    of.v = packed_vector(given.v, dtype, len, stream);
    of.out = packed_vector(given.out, dtype, len, stream);
    if (of.out)
        pointer_store_on(stream, of.out, compute(&of));
    call_end();
}

/* ---- The exports, by their lists of parameters ---- */

#define DTYPE_OF(type) _Generic((type)0, int32_t : CV_INT32, float : CV_FLOAT32)
#define RUN(type, compute, ...) \
    packed_run(__func__, DTYPE_OF(type), compute, len, stream, (arguments){.out = __VA_ARGS__})

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define OF_VALUE(name, type, compute)                                    \
    void name(type *out, type value, int32_t len, cudaStream_t stream) { \
        RUN(type, compute, NAMED(out), .a = value);                      \
    }
#define OF_VECTOR(name, type, compute)                                      \
    void name(const type *x, type *out, int32_t len, cudaStream_t stream) { \
        RUN(type, compute, NAMED(out), .x = NAMED(x));                      \
    }
#define OF_VECTOR_AND_VALUE(name, type, compute)                                        \
    void name(const type *x, type value, type *out, int32_t len, cudaStream_t stream) { \
        RUN(type, compute, NAMED(out), .x = NAMED(x), .a = value);                      \
    }
#define OF_TWO_VECTORS(name, type, compute, first, second, out)                \
    void name(const type *first, const type *second, type *out, int32_t len,   \
              cudaStream_t stream) {                                           \
        RUN(type, compute, NAMED(out), .x = NAMED(first), .v = NAMED(second)); \
    }
#define OF_LINE(name, type, compute)                                       \
    void name(type a, type *y, type b, int32_t len, cudaStream_t stream) { \
        RUN(type, compute, NAMED(y), .a = a, .b = b);                      \
    }
#define OF_LINE_AND_VECTOR(name, type, compute)                                           \
    void name(type a, const type *x, type b, type *y, int32_t len, cudaStream_t stream) { \
        RUN(type, compute, NAMED(y), .x = NAMED(x), .a = a, .b = b);                      \
    }
#define OF_LINE_AND_TWO_VECTORS(name, type, compute)                                \
    void name(const type *x, type a, const type *v, type b, type *y, int32_t len,   \
              cudaStream_t stream) {                                                \
        RUN(type, compute, NAMED(y), .x = NAMED(x), .v = NAMED(v), .a = a, .b = b); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

OF_VALUE(VectorPacked_init_i32, int32_t, fill)
OF_VALUE(VectorPacked_init_f32, float, fill)
OF_VECTOR_AND_VALUE(VectorPacked_addValue_i32, int32_t, add_value)
OF_VECTOR_AND_VALUE(VectorPacked_addValue_f32, float, add_value)
OF_VECTOR_AND_VALUE(VectorPacked_scl_i32, int32_t, scale)
OF_VECTOR_AND_VALUE(VectorPacked_scl_f32, float, scale)
OF_VECTOR_AND_VALUE(VectorPacked_binarize_i32, int32_t, exceeds)
OF_VECTOR_AND_VALUE(VectorPacked_binarize_f32, float, exceeds)
OF_TWO_VECTORS(VectorPacked_add_i32, int32_t, add, left, right, out)
OF_TWO_VECTORS(VectorPacked_add_f32, float, add, left, right, out)
OF_TWO_VECTORS(VectorPacked_sub_i32, int32_t, subtract, left, right, out)
OF_TWO_VECTORS(VectorPacked_sub_f32, float, subtract, left, right, out)
OF_TWO_VECTORS(VectorPacked_mult_i32, int32_t, multiply, left, right, out)
OF_TWO_VECTORS(VectorPacked_mult_f32, float, multiply, left, right, out)
OF_TWO_VECTORS(VectorPacked_xvpy_i32, int32_t, xvpy, x, v, y)
OF_TWO_VECTORS(VectorPacked_xvpy_f32, float, xvpy, x, v, y)
OF_LINE(VectorPacked_aypb_i32, int32_t, aypb)
OF_LINE(VectorPacked_aypb_f32, float, aypb)
OF_LINE_AND_VECTOR(VectorPacked_axpb_y_i32, int32_t, axpb_y)
OF_LINE_AND_VECTOR(VectorPacked_axpb_y_f32, float, axpb_y)
OF_LINE_AND_TWO_VECTORS(VectorPacked_x_avpb_py_i32, int32_t, x_avpb_py)
OF_LINE_AND_TWO_VECTORS(VectorPacked_x_avpb_py_f32, float, x_avpb_py)
OF_VECTOR(VectorPacked_square_i32, int32_t, square)
OF_VECTOR(VectorPacked_square_f32, float, square)
OF_VECTOR(VectorPacked_sigmoid_f32, float, sigmoid)
OF_VECTOR(VectorPacked_sigmoidDeriv_f32, float, sigmoid_slope)
OF_VECTOR(VectorPacked_tanh_f32, float, rational_tanh)
OF_VECTOR(VectorPacked_tanhDeriv_f32, float, tanh_slope)
OF_VECTOR(VectorPacked_relu_f32, float, relu)
OF_VECTOR(VectorPacked_reluDeriv_f32, float, exceeds)

void VectorPacked_customErrorCalc_f32(const float *x, const float *ideal, float threshold,
                                      float scale_false_off, float scale_false_on, float *out,
                                      int32_t len, cudaStream_t stream) {
    RUN(float, weighted_error, NAMED(out), .x = NAMED(x), .v = NAMED(ideal), .a = threshold,
        .b = scale_false_off, .c = scale_false_on);
}
