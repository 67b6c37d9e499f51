/* The flat interface's element-wise functions. */
#include "compat/pointers.h"
#include "cudavec/flat.h"

/* out = op(a, b) if the operation has a second array, else op(a, s) or op(a), run in `dtype`. */
static void flat_map(const char *name, operation op, cv_dtype dtype, uint32_t n, const double *a,
                     double *const *b, double s, double *out) {
    if (n == 0)
        return;
    call_begin(name);
    const cv_array *operands[MAX_ARITY] = {
        array_cast(pointer_vector(a, "a", CV_FLOAT64, n), dtype)};
    if (operation_rows[op].arity == 2)
        operands[1] = b ? pointer_vector(*b, "b", CV_FLOAT64, n) : weak_float(s);
    const cv_array *result = pointer_vector(out, "out", CV_FLOAT64, n);
    pointer_store(result, array_apply_in(op, dtype, operands));
    call_end();
}

#define OF_ARRAY(name, op, dtype)                                     \
    void name(uint32_t threads, uint32_t n, double *a, double *out) { \
        (void)threads;                                                \
        flat_map(__func__, op, dtype, n, a, NULL, 0, out);            \
    }
#define OF_ARRAY_AND_SCALAR(name, op, dtype)                                    \
    void name(uint32_t threads, uint32_t n, double *a, double s, double *out) { \
        (void)threads;                                                          \
        flat_map(__func__, op, dtype, n, a, NULL, s, out);                      \
    }
#define OF_TWO_ARRAYS(name, op)                                                  \
    void name(uint32_t threads, uint32_t n, double *a, double *b, double *out) { \
        (void)threads;                                                           \
        flat_map(__func__, op, CV_FLOAT64, n, a, &b, 0, out);                    \
    }

OF_TWO_ARRAYS(Cuda_Add, OP_add)
OF_TWO_ARRAYS(Cuda_Sub, OP_sub)
OF_TWO_ARRAYS(Cuda_Mul, OP_mul)
OF_TWO_ARRAYS(Cuda_Div, OP_div)
OF_TWO_ARRAYS(Cuda_BGE, OP_ge)
OF_TWO_ARRAYS(Cuda_BGT, OP_gt)
OF_TWO_ARRAYS(Cuda_BLE, OP_le)
OF_TWO_ARRAYS(Cuda_BLT, OP_lt)
OF_TWO_ARRAYS(Cuda_BEQ, OP_eq)

OF_ARRAY_AND_SCALAR(Cuda_Add_Scalar, OP_add, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_Sub_Scalar, OP_sub, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_Mul_Scalar, OP_mul, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_Div_Scalar, OP_div, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_GE, OP_ge, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_GT, OP_gt, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_LE, OP_le, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_LT, OP_lt, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_EQ, OP_eq, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda_Pow, OP_pow, CV_FLOAT64)
OF_ARRAY_AND_SCALAR(Cuda___powf, OP_fast_pow, CV_FLOAT32)

OF_ARRAY(Cuda_Neg, OP_neg, CV_FLOAT64)
OF_ARRAY(Cuda_Ceil, OP_ceil, CV_FLOAT64)
OF_ARRAY(Cuda_Floor, OP_floor, CV_FLOAT64)
OF_ARRAY(Cuda_Round, OP_round_away, CV_FLOAT64)
OF_ARRAY(Cuda_Dsqrt_rn, OP_sqrt, CV_FLOAT64)
OF_ARRAY(Cuda_Log, OP_log, CV_FLOAT64)
OF_ARRAY(Cuda_Erff, OP_erf, CV_FLOAT32)
OF_ARRAY(Cuda___logf, OP_fast_log, CV_FLOAT32)
OF_ARRAY(Cuda___log2f, OP_fast_log2, CV_FLOAT32)
