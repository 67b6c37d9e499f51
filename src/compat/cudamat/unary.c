/* Unary operations, fills and flags. */
#include "compat/cudamat/adapter.h"

/* Most exports are one of the engine's operations, and the rest have a formula. */
typedef cv_array *formula(operation op, const cv_array *x);

static cv_array *nothing(operation op, const cv_array *x) {
    (void)op;
    return cudamat_constant(0, 0, REAL, x);
}

static cv_array *over_argument(operation op, const cv_array *x) {
    return apply3(OP_where, x, apply2(OP_div, apply1(op, x), x), weak_float(1));
}

static const char *unary(const char *name, formula *compute, operation op, const float *x,
                         cv_dtype from, float *out, cv_dtype to, size_t n) {
    call_begin(name);
    const cv_array *value = compute(op, cudamat_vector(x, "x", from, n));
    return cudamat_store(cudamat_vector(out, "out", to, n), value);
}

#define COMPOSED(name, compute, op, from, to)                     \
    const char *name(float *x, float *out, size_t n) {            \
        return unary(__func__, compute, op, x, from, out, to, n); \
    }
#define UNARY(name, op, from, to) COMPOSED(name, apply1, op, from, to)

UNARY(CUDAuminus_arr, OP_neg, REAL, REAL)
UNARY(CUDAsign_arr, OP_sign, REAL, REAL)
UNARY(CUDAround_arr, OP_round_away, REAL, REAL)
UNARY(CUDAfloor_arr, OP_floor, REAL, REAL)
UNARY(CUDAceil_arr, OP_ceil, REAL, REAL)
UNARY(CUDAabs_arr, OP_abs, REAL, REAL)
UNARY(CUDAreal_arr, OP_real, REAL, REAL)
UNARY(CUDAimag_arr, OP_imag, REAL, REAL)
UNARY(CUDAconj_arr, OP_conj, REAL, REAL)
COMPOSED(CUDAphase_arr, nothing, OP_angle, REAL, REAL)
UNARY(CUDAisnan_arr, OP_isnan, REAL, REAL)
UNARY(CUDAisinf_arr, OP_isinf, REAL, REAL)
UNARY(CUDAexp_arr, OP_exp, REAL, REAL)
UNARY(CUDAlog_arr, OP_log, REAL, REAL)
UNARY(CUDAlog10_arr, OP_log10, REAL, REAL)
UNARY(CUDAsqrt_arr, OP_sqrt, REAL, REAL)
UNARY(CUDAsin_arr, OP_sin, REAL, REAL)
UNARY(CUDAcos_arr, OP_cos, REAL, REAL)
UNARY(CUDAsinh_arr, OP_sinh, REAL, REAL)
UNARY(CUDAcosh_arr, OP_cosh, REAL, REAL)
UNARY(CUDAnot_arr, OP_logical_not, REAL, REAL)
UNARY(CUDAtan_arr, OP_tan, REAL, REAL)
COMPOSED(CUDAsinc_arr, over_argument, OP_sin, REAL, REAL)

UNARY(CUDAuminus_carr, OP_neg, COMPLEX, COMPLEX)
UNARY(CUDAsign_carr, OP_sign, COMPLEX, COMPLEX)
UNARY(CUDAround_carr, OP_round_away, COMPLEX, COMPLEX)
UNARY(CUDAfloor_carr, OP_floor, COMPLEX, COMPLEX)
UNARY(CUDAceil_carr, OP_ceil, COMPLEX, COMPLEX)
UNARY(CUDAabs_carr, OP_abs, COMPLEX, REAL)
UNARY(CUDAreal_carr, OP_real, COMPLEX, REAL)
UNARY(CUDAimag_carr, OP_imag, COMPLEX, REAL)
UNARY(CUDAconj_carr, OP_conj, COMPLEX, COMPLEX)
UNARY(CUDAphase_carr, OP_angle, COMPLEX, REAL)
UNARY(CUDAisnan_carr, OP_isnan, COMPLEX, REAL)
UNARY(CUDAisinf_carr, OP_isinf, COMPLEX, REAL)
UNARY(CUDAexp_carr, OP_exp, COMPLEX, COMPLEX)
UNARY(CUDAlog_carr, OP_log, COMPLEX, COMPLEX)
UNARY(CUDAlog10_carr, OP_log10, COMPLEX, COMPLEX)
UNARY(CUDAsqrt_carr, OP_sqrt, COMPLEX, COMPLEX)
UNARY(CUDAsin_carr, OP_sin, COMPLEX, COMPLEX)
UNARY(CUDAcos_carr, OP_cos, COMPLEX, COMPLEX)
UNARY(CUDAsinh_carr, OP_sinh, COMPLEX, COMPLEX)
UNARY(CUDAcosh_carr, OP_cosh, COMPLEX, COMPLEX)
COMPOSED(CUDAsinc_carr, over_argument, OP_sin, COMPLEX, COMPLEX)

static const char *fill(const char *name, float re, float im, float *out, cv_dtype dtype,
                        size_t n) {
    call_begin(name);
    const cv_array *target = cudamat_vector(out, "out", dtype, n);
    return cudamat_store(target, cudamat_constant(re, im, dtype, target));
}

const char *CUDAset_arr(float k, float *out, size_t n) {
    return fill(__func__, k, 0, out, REAL, n);
}

const char *CUDAset_carr(float k_re, float k_im, float *out, size_t n) {
    return fill(__func__, k_re, k_im, out, COMPLEX, n);
}

static cv_array *is_true(const cv_array *x) { return array_cast(x, CV_BOOL); }

static cv_array *is_illegal(const cv_array *x) {
    return apply1(OP_logical_not,
                  apply2(OP_logical_and, apply1(OP_isfinite, x), apply1(OP_isreal, x)));
}

static const char *raise_flag(const char *name, cv_array *qualifies(const cv_array *x),
                              const float *x, cv_dtype dtype, float *flag, size_t n) {
    call_begin(name);
    const cv_array *input = cudamat_vector(x, "x", dtype, n);
    const cv_array *target = cudamat_vector(flag, "flag", REAL, 1);
    if (!target || n == 0)
        return cudamat_end();
    const cv_array *found = array_reduce(OP_logical_or, qualifies(input), 1);
    return cudamat_store(target, apply3(OP_where, found, weak_float(1), target));
}

#define FLAG(name, qualifies, dtype)                               \
    const char *name(float *x, float *flag, size_t n) {            \
        return raise_flag(__func__, qualifies, x, dtype, flag, n); \
    }

FLAG(CUDAany_arr, is_true, REAL)
FLAG(CUDAany_carr, is_true, COMPLEX)
FLAG(CUDAisIllegal_arr, is_illegal, REAL)
FLAG(CUDAisIllegal_carr, is_illegal, COMPLEX)
