/* Linear algebra on the matrices in the last two axes; the axes before them are a batch. Bool and
 * integers give float64, and 16-bit floats are computed in float32. A matrix has under 2^31
 * elements. CV_LINALG_ERROR names the first matrix at fault by its position in the batch, counted
 * from `origin`, so calls that take an origin wait for the device. */
#ifndef CUDAVEC_LINALG_H
#define CUDAVEC_LINALG_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Through LU with pivoting. A matrix is singular if a pivot is exactly 0. ---- */

/* The x for which a x = b. Batches broadcast. b holds vectors if it has one axis, or the shape of a
 * without its last axis; otherwise matrices. @waits */
cv_status cv_solve(cv_array **result, const cv_array *a, const cv_array *b, int32_t origin);
/* The inverse. A singular matrix is an error. @waits */
cv_status cv_inverse(cv_array **result, const cv_array *x, int32_t origin);
/* The determinant. */
cv_status cv_det(cv_array **result, const cv_array *x);
/* The determinant is sign * exp(log_magnitude). A singular matrix gives 0 and -infinity. */
cv_status cv_slogdet(cv_array **sign, cv_array **log_magnitude, const cv_array *x);
/* The logarithm of the determinant: NaN where a real determinant is negative. */
cv_status cv_logdet(cv_array **result, const cv_array *x);

/* ---- Factors ---- */

/* L with x = L L^H, from x's lower triangle; or with `upper`, U with x = U^H U, from its upper.
 * @waits */
cv_status cv_cholesky(cv_array **result, const cv_array *x, bool upper, int32_t origin);
/* For m x n matrices, q is m x min(m, n), or with `complete` m x m. */
cv_status cv_qr(cv_array **q, cv_array **r, const cv_array *x, bool complete);

/* The ascending eigenvalues of a Hermitian matrix, given by its lower or its `upper` triangle, and
 * unit eigenvectors in the columns. A matrix that is not finite gives NaN. Real 2 x 2 and 3 x 3
 * matrices take a thread each, and do not wait. @waits */
cv_status cv_eigh(cv_array **values, cv_array **vectors, const cv_array *x, bool upper,
                  int32_t origin);
cv_status cv_eigvalsh(cv_array **result, const cv_array *x, bool upper, int32_t origin);
/* The same for any finite square matrix. The results are complex, and in no set order. @waits */
cv_status cv_eig(cv_array **values, cv_array **vectors, const cv_array *x, int32_t origin);
cv_status cv_eigvals(cv_array **result, const cv_array *x, int32_t origin);

/* ---- Through singular values. A matrix that is not finite is an error. @waits ---- */

/* x = u diag(s) vh, where s descends. With `full`, u and vh are square. */
cv_status cv_svd(cv_array **u, cv_array **s, cv_array **vh, const cv_array *x,
                 bool full /* = true */, int32_t origin);
/* The descending singular values alone. */
cv_status cv_svdvals(cv_array **result, const cv_array *x, int32_t origin);

/* In these three, singular values up to `rtol` times the largest count as 0. `rtol` is a scalar or
 * broadcasts to the batch; NULL means max(m, n) times the type's epsilon. */
cv_status cv_pinverse(cv_array **result, const cv_array *x, const cv_array *rtol /* = NULL */,
                      int32_t origin);
/* How many singular values count, as int64. */
cv_status cv_matrix_rank(cv_array **result, const cv_array *x, const cv_array *rtol /* = NULL */,
                         int32_t origin);
/* The shortest x that minimises the norm of a x - b, where b is as in cv_solve(); the square of
 * that norm for each right side; and a's rank and singular values. */
cv_status cv_lstsq(cv_array **solution, cv_array **residuals, cv_array **rank,
                   cv_array **singular_values, const cv_array *a, const cv_array *b,
                   const cv_array *rtol /* = NULL */, int32_t origin);

/* ---- Functions of a square matrix ---- */

/* Integers keep their type, unless the exponent is negative. Only then does the call wait.
 * @waits */
cv_status cv_matrix_power(cv_array **result, const cv_array *x, int64_t exponent, int32_t origin);
/* Computed in double precision. A matrix that is not finite gives NaN. @waits */
cv_status cv_matrix_exp(cv_array **result, const cv_array *x);

/* ---- A number for each matrix ---- */

/* The sum, typed as in cv_sum(), of the diagonal that lies `offset` above the main one. */
cv_status cv_trace(cv_array **result, const cv_array *x, int64_t offset /* = 0 */, cv_dtype dtype);
/* For p = 1 the largest sum of magnitudes in a column, for infinity in a row, and for 2 the largest
 * singular value, for which alone the call waits. Their negatives give the smallest. @waits */
cv_status cv_matrix_norm(cv_array **result, const cv_array *x, bool keepdim, double p,
                         int32_t origin);
/* The sum of the singular values. @waits */
cv_status cv_nuclear_norm(cv_array **result, const cv_array *x, bool keepdim, int32_t origin);

#ifdef __cplusplus
}
#endif

#endif
