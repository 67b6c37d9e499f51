/* Products of vectors and matrices. Types promote, and float32 never drops to TF32. */
#ifndef CUDAVEC_PRODUCT_H
#define CUDAVEC_PRODUCT_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Multiplies the last two axes and broadcasts the others. A vector acts as a row on the left and as
 * a column on the right. A matrix with one unit stride goes to BLAS without a copy. */
cv_status cv_matmul(cv_array **result, const cv_array *a, const cv_array *b);
/* The same for two matrices only, for a matrix and a vector, and for two vectors. */
cv_status cv_mm(cv_array **result, const cv_array *a, const cv_array *b);
cv_status cv_mv(cv_array **result, const cv_array *matrix, const cv_array *vector);
cv_status cv_dot(cv_array **result, const cv_array *a, const cv_array *b);
/* The same for two batches of matrices, of one length. */
cv_status cv_bmm(cv_array **result, const cv_array *a, const cv_array *b);
/* beta x + alpha a b, for two matrices. With a beta of 0, x counts for nothing even if it is NaN.
 */
cv_status cv_addmm(cv_array **result, const cv_array *x, const cv_array *a, const cv_array *b,
                   double beta /* = 1 */, double alpha /* = 1 */);
/* Einstein's summation, as in "ij,jk->ik", of up to 64 operands. They are multiplied two at a time,
 * the smallest product first. */
cv_status cv_einsum(cv_array **result, const char *equation, const cv_array *const *operands,
                    int64_t count);
/* The dot product with a conjugated. */
cv_status cv_vdot(cv_array **result, const cv_array *a, const cv_array *b);
/* The outer product of two vectors. */
cv_status cv_outer(cv_array **result, const cv_array *a, const cv_array *b);
/* The Kronecker product. */
cv_status cv_kron(cv_array **result, const cv_array *a, const cv_array *b);

/* Sums the products over pairs of axes of one extent. The other axes of a come first, then b's. */
cv_status cv_tensordot(cv_array **result, const cv_array *a, const cv_array *b,
                       const int64_t *a_axes, int64_t a_count, const int64_t *b_axes,
                       int64_t b_count);
/* Of the vectors along an axis of the broadcast shape: their dot products with a conjugated, and,
 * for a length of 3, their cross products. */
cv_status cv_vecdot(cv_array **result, const cv_array *a, const cv_array *b,
                    int64_t axis /* of result = -1 */);
cv_status cv_cross(cv_array **result, const cv_array *a, const cv_array *b,
                   int64_t axis /* of result = -1 */);

/* The p-norm of the difference between each row of x1 and each row of x2, as in PyTorch: shapes
 * (..., P, M) and (..., R, M) give (..., P, R), and batches broadcast. p is from 0 to infinity, as
 * in cv_norm(). Bool and integers give float64. Small distances keep their digits. */
cv_status cv_cdist(cv_array **result, const cv_array *x1, const cv_array *x2, double p /* = 2 */);

#ifdef __cplusplus
}
#endif

#endif
