/* Binary operations: a formula for each, and a row for each export. */
#include "compat/cudamat/adapter.h"

#include <math.h>

/* Both operands have the result's shape. */
typedef cv_array *formula(const cv_array *l, const cv_array *r);

static cv_array *plus(const cv_array *l, const cv_array *r) { return apply2(OP_add, l, r); }
static cv_array *minus(const cv_array *l, const cv_array *r) { return apply2(OP_sub, l, r); }
static cv_array *power(const cv_array *l, const cv_array *r) { return apply2(OP_pow, l, r); }
static cv_array *joined(const cv_array *l, const cv_array *r) { return apply2(OP_complex, l, r); }
static cv_array *angle(const cv_array *l, const cv_array *r) { return apply2(OP_atan2, l, r); }
static cv_array *reversed_angle(const cv_array *l, const cv_array *r) { return angle(r, l); }
static cv_array *equals(const cv_array *l, const cv_array *r) { return apply2(OP_eq, l, r); }
static cv_array *unequals(const cv_array *l, const cv_array *r) { return apply2(OP_ne, l, r); }
static cv_array *smaller(const cv_array *l, const cv_array *r) { return apply2(OP_lt, l, r); }
static cv_array *larger(const cv_array *l, const cv_array *r) { return apply2(OP_gt, l, r); }
static cv_array *smaller_equal(const cv_array *l, const cv_array *r) { return apply2(OP_le, l, r); }
static cv_array *larger_equal(const cv_array *l, const cv_array *r) { return apply2(OP_ge, l, r); }
static cv_array *either(const cv_array *l, const cv_array *r) {
    return apply2(OP_logical_or, l, r);
}
static cv_array *both(const cv_array *l, const cv_array *r) { return apply2(OP_logical_and, l, r); }

static cv_array *times(const cv_array *l, const cv_array *r) {
    if (l->dtype == r->dtype)
        return apply2(OP_mul, l, r);
    return r->dtype == REAL ? by_parts(OP_mul, l, r) : by_parts(OP_mul, r, l);
}

static cv_array *divide(const cv_array *l, const cv_array *r) {
    if (r->dtype == REAL)
        return by_parts(OP_div, l, r);
    return apply3(OP_where, r, apply2(OP_div, l, r), weak_complex(NAN, NAN));
}

static cv_array *squared_magnitude(const cv_array *z) {
    return plus(apply1(OP_square, apply1(OP_real, z)), apply1(OP_square, apply1(OP_imag, z)));
}

/* x where it is strictly beyond the other. */
static cv_array *winner(operation beyond, const cv_array *x, const cv_array *other) {
    const cv_array *wins = x->dtype == REAL && other->dtype == REAL
                               ? apply2(beyond, x, other)
                               : apply2(beyond, squared_magnitude(x), squared_magnitude(other));
    return apply3(OP_where, wins, x, other);
}

static cv_array *larger_one(const cv_array *l, const cv_array *r) { return winner(OP_gt, l, r); }
static cv_array *smaller_one(const cv_array *l, const cv_array *r) { return winner(OP_lt, l, r); }

static cv_array *bessel(const cv_array *l, const cv_array *r) {
    const cv_array *order = apply1(OP_trunc, apply2(OP_fmax, l, weak_float(0)));
    const cv_array *value = apply2(OP_bessel_j, order, r);
    return apply3(OP_where, apply1(OP_isnan, value), weak_float(0), value);
}

/* ---- Running one ---- */

static const char *binary_store(float *out, formula *compute, const cv_array *l,
                                const cv_array *r) {
    const cv_array *value = call_failed() ? NULL : compute(l, r);
    if (!value)
        return cudamat_end();
    cv_dtype dtype = value->dtype == COMPLEX ? COMPLEX : REAL;
    return cudamat_store(pointer_array(out, "out", dtype, 0, value->shape, value->ndim), value);
}

static cv_array *repeated(const float *pointer, const char *name, cv_dtype dtype, extents shape,
                          int rank, BoolND single) {
    extents own = shape;
    for (int d = 0; d < rank && extents_size(shape) > 0; d++)
        if (single.s[d])
            own.of[axis_of(d)] = 1;
    return array_expand(cudamat_array(pointer, name, dtype, own), shape.of, DIMS);
}

static extents output_extents(size_t n, int rank, const SizeND *shape) {
    if (!argument_within("rank", rank, 0, DIMS) || rank == 0)
        return extents_read(&n, 1, "n");
    return extents_counted(shape->s, rank, "shape", n);
}

typedef enum operand_order { X_FIRST, K_FIRST } operand_order;

static const char *with_constant(const char *name, formula *compute, operand_order order,
                                 const float *x, cv_dtype x_type, float k_re, float k_im,
                                 cv_dtype k_type, float *out, size_t n) {
    call_begin(name);
    const cv_array *array = cudamat_vector(x, "x", x_type, n);
    const cv_array *k = cudamat_constant(k_re, k_im, k_type, array);
    return order == X_FIRST ? binary_store(out, compute, array, k)
                            : binary_store(out, compute, k, array);
}

#define OF_ARRAYS(name, x_type, compute, y_type)                                               \
    const char *name(float *x, float *y, float *out, size_t n, int rank, SizeND shape,         \
                     BoolND x_single, BoolND y_single) {                                       \
        call_begin(__func__);                                                                  \
        extents whole = output_extents(n, rank, &shape);                                       \
        const cv_array *l = repeated(x, "x", x_type, whole, rank, x_single);                   \
        return binary_store(out, compute, l, repeated(y, "y", y_type, whole, rank, y_single)); \
    }
#define WITH_REAL(name, compute, order)                                              \
    const char *name(float *x, float k, float *out, size_t n) {                      \
        return with_constant(__func__, compute, order, x, REAL, k, 0, REAL, out, n); \
    }
#define WITH_COMPLEX(name, x_type, compute, order)                                              \
    const char *name(float *x, float k_re, float k_im, float *out, size_t n) {                  \
        return with_constant(__func__, compute, order, x, x_type, k_re, k_im, COMPLEX, out, n); \
    }

/* Ties and NaN give the constant whichever way max and min are named, so x is always their first.
 */
OF_ARRAYS(CUDAarr_plus_arr, REAL, plus, REAL)
OF_ARRAYS(CUDAarr_plus_carr, REAL, plus, COMPLEX)
OF_ARRAYS(CUDAarr_minus_arr, REAL, minus, REAL)
OF_ARRAYS(CUDAarr_minus_carr, REAL, minus, COMPLEX)
OF_ARRAYS(CUDAarr_times_arr, REAL, times, REAL)
OF_ARRAYS(CUDAarr_times_carr, REAL, times, COMPLEX)
OF_ARRAYS(CUDAarr_divide_arr, REAL, divide, REAL)
OF_ARRAYS(CUDAarr_divide_carr, REAL, divide, COMPLEX)
OF_ARRAYS(CUDAarr_max_arr, REAL, larger_one, REAL)
OF_ARRAYS(CUDAarr_max_carr, REAL, larger_one, COMPLEX)
OF_ARRAYS(CUDAarr_min_arr, REAL, smaller_one, REAL)
OF_ARRAYS(CUDAarr_min_carr, REAL, smaller_one, COMPLEX)
OF_ARRAYS(CUDAarr_equals_arr, REAL, equals, REAL)
OF_ARRAYS(CUDAarr_equals_carr, REAL, equals, COMPLEX)
OF_ARRAYS(CUDAarr_unequals_arr, REAL, unequals, REAL)
OF_ARRAYS(CUDAarr_unequals_carr, REAL, unequals, COMPLEX)
OF_ARRAYS(CUDAcarr_plus_arr, COMPLEX, plus, REAL)
OF_ARRAYS(CUDAcarr_plus_carr, COMPLEX, plus, COMPLEX)
OF_ARRAYS(CUDAcarr_minus_arr, COMPLEX, minus, REAL)
OF_ARRAYS(CUDAcarr_minus_carr, COMPLEX, minus, COMPLEX)
OF_ARRAYS(CUDAcarr_times_arr, COMPLEX, times, REAL)
OF_ARRAYS(CUDAcarr_times_carr, COMPLEX, times, COMPLEX)
OF_ARRAYS(CUDAcarr_divide_arr, COMPLEX, divide, REAL)
OF_ARRAYS(CUDAcarr_divide_carr, COMPLEX, divide, COMPLEX)
OF_ARRAYS(CUDAcarr_max_arr, COMPLEX, larger_one, REAL)
OF_ARRAYS(CUDAcarr_max_carr, COMPLEX, larger_one, COMPLEX)
OF_ARRAYS(CUDAcarr_min_arr, COMPLEX, smaller_one, REAL)
OF_ARRAYS(CUDAcarr_min_carr, COMPLEX, smaller_one, COMPLEX)
OF_ARRAYS(CUDAcarr_equals_arr, COMPLEX, equals, REAL)
OF_ARRAYS(CUDAcarr_equals_carr, COMPLEX, equals, COMPLEX)
OF_ARRAYS(CUDAcarr_unequals_arr, COMPLEX, unequals, REAL)
OF_ARRAYS(CUDAcarr_unequals_carr, COMPLEX, unequals, COMPLEX)

OF_ARRAYS(CUDAarr_power_arr, REAL, power, REAL)
OF_ARRAYS(CUDAarr_complex_arr, REAL, joined, REAL)
OF_ARRAYS(CUDAarr_or_arr, REAL, either, REAL)
OF_ARRAYS(CUDAarr_and_arr, REAL, both, REAL)
OF_ARRAYS(CUDAarr_smaller_arr, REAL, smaller, REAL)
OF_ARRAYS(CUDAarr_larger_arr, REAL, larger, REAL)
OF_ARRAYS(CUDAarr_smallerequal_arr, REAL, smaller_equal, REAL)
OF_ARRAYS(CUDAarr_largerequal_arr, REAL, larger_equal, REAL)
OF_ARRAYS(CUDAarr_besselj_arr, REAL, bessel, REAL)
OF_ARRAYS(CUDAarr_atan2_arr, REAL, reversed_angle, REAL)

WITH_REAL(CUDAarr_plus_const, plus, X_FIRST)
WITH_REAL(CUDAarr_minus_const, minus, X_FIRST)
WITH_REAL(CUDAarr_times_const, times, X_FIRST)
WITH_REAL(CUDAarr_divide_const, divide, X_FIRST)
WITH_REAL(CUDAarr_max_const, larger_one, X_FIRST)
WITH_REAL(CUDAarr_min_const, smaller_one, X_FIRST)
WITH_REAL(CUDAarr_equals_const, equals, X_FIRST)
WITH_REAL(CUDAarr_unequals_const, unequals, X_FIRST)
WITH_REAL(CUDAarr_power_const, power, X_FIRST)
WITH_REAL(CUDAarr_complex_const, joined, X_FIRST)
WITH_REAL(CUDAarr_or_const, either, X_FIRST)
WITH_REAL(CUDAarr_and_const, both, X_FIRST)
WITH_REAL(CUDAarr_smaller_const, smaller, X_FIRST)
WITH_REAL(CUDAarr_larger_const, larger, X_FIRST)
WITH_REAL(CUDAarr_smallerequal_const, smaller_equal, X_FIRST)
WITH_REAL(CUDAarr_largerequal_const, larger_equal, X_FIRST)
WITH_REAL(CUDAarr_besselj_const, bessel, X_FIRST)
WITH_REAL(CUDAarr_atan2_const, angle, X_FIRST)

WITH_REAL(CUDAconst_plus_arr, plus, K_FIRST)
WITH_REAL(CUDAconst_minus_arr, minus, K_FIRST)
WITH_REAL(CUDAconst_times_arr, times, K_FIRST)
WITH_REAL(CUDAconst_divide_arr, divide, K_FIRST)
WITH_REAL(CUDAconst_max_arr, larger_one, X_FIRST)
WITH_REAL(CUDAconst_min_arr, smaller_one, X_FIRST)
WITH_REAL(CUDAconst_equals_arr, equals, K_FIRST)
WITH_REAL(CUDAconst_unequals_arr, unequals, K_FIRST)
WITH_REAL(CUDAconst_power_arr, power, K_FIRST)
WITH_REAL(CUDAconst_complex_arr, joined, K_FIRST)
WITH_REAL(CUDAconst_or_arr, either, K_FIRST)
WITH_REAL(CUDAconst_and_arr, both, K_FIRST)
WITH_REAL(CUDAconst_smaller_arr, smaller, K_FIRST)
WITH_REAL(CUDAconst_larger_arr, larger, K_FIRST)
WITH_REAL(CUDAconst_smallerequal_arr, smaller_equal, K_FIRST)
WITH_REAL(CUDAconst_largerequal_arr, larger_equal, K_FIRST)
WITH_REAL(CUDAconst_besselj_arr, bessel, K_FIRST)
WITH_REAL(CUDAconst_atan2_arr, angle, K_FIRST)

WITH_COMPLEX(CUDAcarr_plus_const, COMPLEX, plus, X_FIRST)
WITH_COMPLEX(CUDAcarr_minus_const, COMPLEX, minus, X_FIRST)
WITH_COMPLEX(CUDAcarr_times_const, COMPLEX, times, X_FIRST)
WITH_COMPLEX(CUDAcarr_divide_const, COMPLEX, divide, X_FIRST)
WITH_COMPLEX(CUDAcarr_max_const, COMPLEX, larger_one, X_FIRST)
WITH_COMPLEX(CUDAcarr_min_const, COMPLEX, smaller_one, X_FIRST)
WITH_COMPLEX(CUDAcarr_equals_const, COMPLEX, equals, X_FIRST)
WITH_COMPLEX(CUDAcarr_unequals_const, COMPLEX, unequals, X_FIRST)

WITH_COMPLEX(CUDAconst_plus_carr, COMPLEX, plus, K_FIRST)
WITH_COMPLEX(CUDAconst_minus_carr, COMPLEX, minus, K_FIRST)
WITH_COMPLEX(CUDAconst_times_carr, COMPLEX, times, K_FIRST)
WITH_COMPLEX(CUDAconst_divide_carr, COMPLEX, divide, K_FIRST)
WITH_COMPLEX(CUDAconst_max_carr, COMPLEX, larger_one, X_FIRST)
WITH_COMPLEX(CUDAconst_min_carr, COMPLEX, smaller_one, X_FIRST)
WITH_COMPLEX(CUDAconst_equals_carr, COMPLEX, equals, K_FIRST)
WITH_COMPLEX(CUDAconst_unequals_carr, COMPLEX, unequals, K_FIRST)
WITH_COMPLEX(CUDAconst_power_carr, COMPLEX, power, K_FIRST)

WITH_COMPLEX(CUDAarr_plus_Cconst, REAL, plus, X_FIRST)
WITH_COMPLEX(CUDAarr_minus_Cconst, REAL, minus, X_FIRST)
WITH_COMPLEX(CUDAarr_times_Cconst, REAL, times, X_FIRST)
WITH_COMPLEX(CUDAarr_divide_Cconst, REAL, divide, X_FIRST)
WITH_COMPLEX(CUDAarr_max_Cconst, REAL, larger_one, X_FIRST)
WITH_COMPLEX(CUDAarr_min_Cconst, REAL, smaller_one, X_FIRST)
WITH_COMPLEX(CUDAarr_equals_Cconst, REAL, equals, X_FIRST)
WITH_COMPLEX(CUDAarr_unequals_Cconst, REAL, unequals, X_FIRST)

WITH_COMPLEX(CUDACconst_plus_arr, REAL, plus, K_FIRST)
WITH_COMPLEX(CUDACconst_minus_arr, REAL, minus, K_FIRST)
WITH_COMPLEX(CUDACconst_times_arr, REAL, times, K_FIRST)
WITH_COMPLEX(CUDACconst_divide_arr, REAL, divide, K_FIRST)
WITH_COMPLEX(CUDACconst_max_arr, REAL, larger_one, X_FIRST)
WITH_COMPLEX(CUDACconst_min_arr, REAL, smaller_one, X_FIRST)
WITH_COMPLEX(CUDACconst_equals_arr, REAL, equals, K_FIRST)
WITH_COMPLEX(CUDACconst_unequals_arr, REAL, unequals, K_FIRST)
WITH_COMPLEX(CUDACconst_power_arr, REAL, power, K_FIRST)
