/* What the files of linear algebra share. Matrices are in the last two axes, and the axes before
 * them are the batch. */
#ifndef OPS_LINALG_H
#define OPS_LINALG_H

#include "ops/ops.h"

/* Queues thread-each 2 x 2 or 3 x 3 eigenproblems; see core/factorisation.h. The count may be 0. */
bool small_eigen_run(device *where, const small_eigen *work);

static inline int row_axis(const cv_array *x) { return x->ndim - 2; }
static inline int column_axis(const cv_array *x) { return x->ndim - 1; }
static inline uint32_t matrix_axes(const cv_array *x) { return UINT32_C(3) << row_axis(x); }
static inline int64_t row_count(const cv_array *x) { return x->shape[row_axis(x)]; }
static inline int64_t column_count(const cv_array *x) { return x->shape[column_axis(x)]; }
static inline int64_t batch_size(const cv_array *x) { return shape_size(x->shape, row_axis(x)); }
/* The type that factorisations run in. */
static inline cv_dtype factor_dtype(cv_dtype dtype) { return dtype_widened(dtype_inexact(dtype)); }

/* ---- Arguments and results ---- */

/* A caller's matrices, with names on the batch alone. */
cv_array *matrices_argument(const cv_array *x, const char *name);
cv_array *square_argument(const cv_array *x, const char *name);
/* Fails unless the back ends take matrices of this shape. */
bool matrix_shape_check(int64_t rows, int64_t columns);
/* `value` as a caller gets it: row-major, with the names of x's batch, and of x's precision unless
 * it holds integers. */
cv_array *matrices_result(const cv_array *value, const cv_array *x);
/* Fails with "matrix (2) COMPLAINT" where `faults`, of the batch's shape, is first not 0. It waits
 * for the device. */
bool faults_check(const cv_array *faults, int32_t origin, const char *complaint);
/* Whether each matrix is finite throughout, with its two axes left in. */
cv_array *matrices_finite(const cv_array *x);
/* x in memory and in factor_dtype(), unless a matrix is not finite. It waits for the device. */
cv_array *matrices_finite_only(const cv_array *x, int32_t origin);

/* The two sides of a x = b. */
typedef struct linear_system {
    cv_array *a;  /* in the promoted type */
    cv_array *b;  /* likewise, as matrices, broadcast to the batch of both */
    bool vectors; /* whether the caller's b held vectors */
} linear_system;
/* `a` comes from matrices_argument(). */
bool system_arguments(linear_system *sides, const cv_array *a, const cv_array *b);
/* As matrices_result(), without the last axis if b held vectors. */
cv_array *system_result(const linear_system *sides, const cv_array *value);

/* ---- Building ---- */

cv_array *matrices_transposed(const cv_array *x);
cv_array *matrices_adjoint(const cv_array *x);
cv_array *matrices_diagonal(const cv_array *x);
/* Identity matrices with x's batch, type and device. */
cv_array *matrices_identity(const cv_array *x, int64_t rows, int64_t columns);

/* ---- Keeping within range, by powers of two. x is in factor_dtype(). ---- */

/* Room above the largest entry for a factorisation to grow into. */
enum { GROWTH_BITS = 8 };

/* The exponent at which factor_dtype() overflows. */
int64_t top_exponent(const cv_array *x);
/* Of the largest entry along the axes, which are left in. */
cv_array *largest_exponent(const cv_array *x, uint32_t axes);
/* The doublings that bring that exponent between `least` and `most`. */
cv_array *doublings_into(const cv_array *x, uint32_t axes, int64_t least, int64_t most);
/* Those that keep the squares and reciprocals of the largest entries far inside the range. */
cv_array *moderating_doublings(const cv_array *x, uint32_t axes);
/* Those that bring each column's up to `least`, and short of overflow. */
cv_array *column_doublings(const cv_array *x, int64_t least);

/* ---- Running a factorisation ---- */

/* A copy of x in factor_dtype(), stored and laid out for a back end to overwrite. */
cv_array *matrices_copy(const cv_array *x);
/* Uninitialised matrices of that layout, with x's batch, type and device, and packed vectors. */
cv_array *matrices_new(const cv_array *x, int64_t rows, int64_t columns);
cv_array *vectors_new(const cv_array *x, int64_t length, cv_dtype dtype);
/* Runs `work`, which has its kind and its other arrays, on such matrices. Gives each one's int32
 * `info`. Empty matrices are left alone. */
cv_array *matrices_factorise(const cv_array *matrices, factorisation *work);

/* a^-1 b, for matrices of one type, where b has the batch of both. `singular` has a's batch. */
cv_array *matrices_solve(cv_array **singular, const cv_array *a, const cv_array *b);
/* Fails for a singular matrix. */
cv_array *matrices_inverse(const cv_array *x, int32_t origin);
/* As cv_svdvals(), for an x from matrices_argument(), and in the real type of factor_dtype(). */
cv_array *matrices_singular_values(const cv_array *x, int32_t origin);

typedef enum svd_extent { SVD_VALUES, SVD_REDUCED, SVD_FULL } svd_extent;
typedef struct svd_factors {
    cv_array *u, *s, *vh;
} svd_factors;

/* These give factor_dtype(), but the exponential double precision. */
bool matrices_svd(svd_factors *svd, const cv_array *x, svd_extent extent, int32_t origin);
cv_array *matrices_determinant(const cv_array *x);
cv_array *matrices_exponential(const cv_array *x);

/* ---- Gradients. Each rule keeps what its operation's call of the tape says. ---- */

gradient_rule solve_rule, determinant_rule, signed_logarithm_rule, cholesky_rule, qr_rule;
gradient_rule hermitian_eigen_rule, general_eigen_rule, svd_rule, pseudoinverse_rule,
    exponential_rule;

#endif
