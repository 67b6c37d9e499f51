/* Eigenvalues and eigenvectors. Where `vectors` is NULL, only the values are computed. */
#include "ops/linalg/linalg.h"

#include <math.h>

static const char NO_CONVERGENCE[] = "has eigenvalues that did not converge";

/* ---- Hermitian matrices ---- */

bool small_eigen_run(device *where, const small_eigen *work) {
    if (work->count == 0)
        return true;
    return device_submit(where, &(command){COMMAND_SMALL_EIGEN, .small_eigen = work});
}

static cv_array *hermitian_small(cv_array **vectors, const cv_array *x) {
    int64_t n = row_count(x), count = batch_size(x), size = dtype_size(x->dtype);
    cv_array *input = array_stored(array_reshape(x, (int64_t[]){count, n, n}, 3));
    cv_array *values = vectors_new(x, n, x->dtype);
    if (vectors)
        *vectors = array_new(x->shape, x->ndim, x->dtype, CV_ROW_MAJOR, x->device);
    if (call_failed())
        return NULL;
    small_eigen work = {.count = count,
                        .entry_step = input->strides[0],
                        .value_step = n,
                        .vector_step = n * n,
                        .size = (int)n,
                        .dtype = x->dtype};
    int entry = 0;
    for (int j = 0; j < n; j++) {
        work.values[j] = array_data(values) + j * size;
        for (int i = j; i < n; i++)
            work.entries[entry++] =
                array_data(input) + (i * input->strides[1] + j * input->strides[2]) * size;
        for (int i = 0; vectors && i < n; i++)
            work.vectors[j][i] = array_data(*vectors) + (i * n + j) * size;
    }
    return small_eigen_run(x->device, &work) ? values : NULL;
}

static cv_array *hermitian_any(cv_array **vectors, const cv_array *x, int32_t origin) {
    /* The libraries do not all return from a matrix that is not finite, so it goes in as zeros. */
    cv_array *lower = array_triangle(array_stored(x), 0, false);
    cv_array *finite = matrices_finite(lower);
    cv_array *factors = matrices_copy(apply3(OP_where, finite, lower, weak_int(0)));
    cv_array *values = vectors_new(factors, row_count(x), dtype_real(x->dtype));
    if (!values)
        return NULL;
    factorisation work = {FACTOR_SYEVD, .values = array_data(values), .vectors = vectors != NULL};
    if (!faults_check(matrices_factorise(factors, &work), origin, NO_CONVERGENCE))
        return NULL;
    if (vectors)
        *vectors = apply3(OP_where, finite, factors, weak_float(NAN));
    return apply3(OP_where, array_select(finite, column_axis(x), 0), values, weak_float(NAN));
}

/* Ends the pause of a tape, for which both were computed. */
static cv_array *spectrum_taped(cv_array **vectors, const cv_array *values, const cv_array *columns,
                                gradient_rule *rule, const cv_array *x) {
    const cv_array *both[] = {values, columns};
    if (!tape_resume_all(both, 2, (taping){rule, KEEP_OUTPUTS, INPUTS(x)}))
        return NULL;
    if (vectors)
        *vectors = (cv_array *)both[1];
    return (cv_array *)both[0];
}

static cv_array *hermitian_eigen(cv_array **vectors, const cv_array *x, bool upper,
                                 int32_t origin) {
    if (!x || !origin_check(origin))
        return NULL;
    x = array_cast(upper ? matrices_adjoint(x) : x, factor_dtype(x->dtype));
    if (!x)
        return NULL;
    const bool taped = tape_pause(INPUTS(x));
    const bool small =
        (row_count(x) == 2 || row_count(x) == 3) && !dtype_is_complex(x->dtype) && array_size(x);
    cv_array *columns = NULL, **place = taped ? &columns : vectors;
    cv_array *values = small ? hermitian_small(place, x) : hermitian_any(place, x, origin);
    return taped ? spectrum_taped(vectors, values, columns, hermitian_eigen_rule, x) : values;
}

cv_status cv_eigh(cv_array **values, cv_array **vectors, const cv_array *x, bool upper,
                  int32_t origin) {
    call_begin(__func__);
    cv_array *columns = NULL;
    cv_array *roots =
        hermitian_eigen(vectors ? &columns : NULL, x = square_argument(x, "x"), upper, origin);
    const cv_array *results[] = {matrices_result(roots, x), matrices_result(columns, x)};
    return call_return_all((cv_array **[]){values, vectors}, results, 2);
}

cv_status cv_eigvalsh(cv_array **result, const cv_array *x, bool upper, int32_t origin) {
    call_begin(__func__);
    x = square_argument(x, "x");
    return call_return(result, matrices_result(hermitian_eigen(NULL, x, upper, origin), x));
}

/* ---- General matrices ---- */

/* For a conjugate pair of values, the one with the positive imaginary part first, two neighbouring
 * columns hold the real and the imaginary part of that one's vector. */
static cv_array *paired_vectors(const cv_array *columns, const cv_array *imaginary_values) {
    int64_t shifts[CV_MAX_DIMS] = {0};
    cv_array *imaginary = array_insert_axis(imaginary_values, row_axis(columns), 1);
    shifts[column_axis(columns)] = 1;
    cv_array *previous = array_roll(columns, shifts);
    shifts[column_axis(columns)] = -1;
    cv_array *next = array_roll(columns, shifts);
    cv_array *first = apply2(OP_gt, imaginary, weak_int(0));
    cv_array *second = apply2(OP_lt, imaginary, weak_int(0));
    cv_array *unless_first = apply3(OP_where, second, apply1(OP_neg, columns), weak_int(0));
    return apply2(OP_complex, apply3(OP_where, second, previous, columns),
                  apply3(OP_where, first, next, unless_first));
}

static cv_array *general_any(cv_array **vectors, const cv_array *x, int32_t origin) {
    cv_array *factors =
        origin_check(origin) ? matrices_copy(matrices_finite_only(x, origin)) : NULL;
    if (!factors)
        return NULL;
    int64_t n = row_count(x);
    bool real = !dtype_is_complex(factors->dtype);
    cv_array *values = vectors_new(factors, real ? 2 * n : n, factors->dtype);
    cv_array *columns = vectors ? matrices_new(factors, n, n) : NULL;
    if (call_failed())
        return NULL;
    factorisation work = {FACTOR_GEEV, .values = array_data(values), .vectors = vectors != NULL,
                          .right = columns ? array_data(columns) : NULL};
    if (!faults_check(matrices_factorise(factors, &work), origin, NO_CONVERGENCE))
        return NULL;
    cv_array *imaginary = real ? array_narrow(values, row_axis(x), n, n) : NULL;
    if (columns)
        *vectors = real ? paired_vectors(columns, imaginary) : columns;
    return real ? apply2(OP_complex, array_narrow(values, row_axis(x), 0, n), imaginary) : values;
}

static cv_array *general_eigen(cv_array **vectors, const cv_array *x, int32_t origin) {
    const bool taped = tape_pause(INPUTS(x));
    cv_array *columns = NULL, *values = general_any(taped ? &columns : vectors, x, origin);
    return taped ? spectrum_taped(vectors, values, columns, general_eigen_rule, x) : values;
}

cv_status cv_eig(cv_array **values, cv_array **vectors, const cv_array *x, int32_t origin) {
    call_begin(__func__);
    cv_array *columns = NULL;
    cv_array *roots = general_eigen(vectors ? &columns : NULL, x = square_argument(x, "x"), origin);
    const cv_array *results[] = {matrices_result(roots, x), matrices_result(columns, x)};
    return call_return_all((cv_array **[]){values, vectors}, results, 2);
}

cv_status cv_eigvals(cv_array **result, const cv_array *x, int32_t origin) {
    call_begin(__func__);
    x = square_argument(x, "x");
    return call_return(result, matrices_result(general_eigen(NULL, x, origin), x));
}
