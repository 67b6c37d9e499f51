/* The covariance of variables, from their weighted observations. */
#include "ops/elementwise/differences.h"
#include "ops/reduce/ranged.h"

#include <inttypes.h>
#include <math.h>

static cv_array *weights_check(const cv_array *weights, const char *name, const char *complaint,
                               const cv_array *x) {
    if (!(weights = array_named(array_real_only(array_of_ndim(weights, name, 1)), NULL)))
        return NULL;
    if (weights->shape[0] != x->shape[1]) {
        fail(CV_SHAPE_ERROR, "%s has %" PRId64 " entries, for %" PRId64 " observations", name,
             weights->shape[0], x->shape[1]);
        return NULL;
    }
    return values_check(apply2(OP_lt, weights, weak_int(0)), complaint)
               ? array_operand(weights, dtype_real(x->dtype), x->device)
               : NULL;
}

/* Of rows that are scaled to near 1, so that no sum overflows. */
static cv_array *centred(const cv_array *x, const cv_array *weights, const cv_array *total) {
    const cv_array *terms = weights ? apply2(OP_mul, x, weights) : x;
    return formula("x - s / n", x, array_reduce(OP_add, terms, axis_bit(1)), total);
}

/* x is (variables, observations), in its class. Either kind of weights may be NULL. */
static cv_array *covariance(const cv_array *x, double correction, const cv_array *frequencies,
                            const cv_array *trust) {
    const cv_array *weights = frequencies ? frequencies : trust;
    if (frequencies && trust)
        weights = apply2(OP_mul, frequencies, trust);
    const cv_array *total =
        weights ? array_reduce(OP_add, weights, 1)
                : array_operand(weak_int(x->shape[1]), dtype_real(x->dtype), x->device);
    /* The second time makes up for the rounding of the first mean. */
    const cv_array *deviations = centred(centred(x, weights, total), weights, total);
    const cv_array *lost = weak_float(correction);
    if (trust) {
        const cv_array *trusted = array_reduce(OP_add, apply2(OP_mul, weights, trust), 1);
        lost = apply2(OP_mul, lost, apply2(OP_div, trusted, total));
    }
    const cv_array *right = weights ? apply2(OP_mul, deviations, weights) : deviations;
    if (dtype_is_complex(x->dtype))
        right = apply1(OP_conj, right);
    return apply2(OP_div, array_matmul(deviations, array_transpose(right, 0, 1)),
                  apply2(OP_maximum, apply2(OP_sub, total, lost), weak_int(0)));
}

/* As a matrix, in the class of its type. Each row is divided by 2 to its entry in `exponents`, so
 * that no product is out of range. */
static cv_array *rows_argument(const cv_array **exponents, const cv_array *x) {
    if ((x = array_argument(x, "x")) && x->ndim > 2)
        fail(CV_SHAPE_ERROR, "x must be a vector or a matrix, but has shape %s",
             shape_text(x->shape, x->ndim).text);
    if (!x || call_failed())
        return NULL;
    x = array_named(x->ndim == 2 ? x : array_insert_axis(array_ravel(x), 0, 1), NULL);
    x = array_widened(array_rebased(x, axis_bit(1)));
    const cv_array *sizes = formula("abs(x * 0.5)", x);
    *exponents = apply1(OP_exponent, array_reduce(OP_maximum, sizes, axis_bit(1)));
    return formula("scaled(-e, x)", *exponents, x);
}

static cv_status pairs_return(cv_array **result, const cv_array *pairs, const cv_array *x) {
    pairs = pairs ? array_cast(pairs, dtype_inexact(x->dtype)) : NULL;
    return call_return(result, pairs && pairs->shape[0] == 1 ? array_drop_axes(pairs, 3) : pairs);
}

cv_status cv_cov(cv_array **result, const cv_array *x, double correction, const cv_array *fweights,
                 const cv_array *aweights) {
    call_begin(__func__);
    if (!isfinite(correction))
        fail(CV_INVALID_ARGUMENT, "correction must be finite");
    const cv_array *exponents = NULL, *rows = rows_argument(&exponents, x);
    if (rows && fweights && array_require(fweights, "fweights"))
        fweights = weights_check(array_integer_only(fweights, "fweights"), "fweights",
                                 "fweights has a negative entry", rows);
    if (rows && aweights && !call_failed())
        aweights = array_moderated(
            weights_check(aweights, "aweights", "aweights has a negative entry", rows));
    if (!rows || call_failed())
        return call_end();
    return pairs_return(result,
                        formula("scaled(e + f, c)", exponents, array_transpose(exponents, 0, 1),
                                covariance(rows, correction, fweights, aweights)),
                        x);
}

cv_status cv_corrcoef(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    const cv_array *exponents = NULL, *rows = rows_argument(&exponents, x);
    const cv_array *pairs = rows ? covariance(rows, 1, NULL, NULL) : NULL;
    const cv_array *spread = formula("sqrt(real(d))", array_diagonal(pairs, 0, 0, 1));
    pairs = formula("c / r / s", pairs, array_insert_axis(spread, 1, 1), spread);
    if (pairs && !dtype_is_complex(pairs->dtype))
        pairs = formula("where(abs(c) > 1, sign(c), c)", pairs);
    return pairs_return(result, pairs, x);
}
