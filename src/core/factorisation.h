/* The linear algebra that a back end offers. */
#ifndef CORE_FACTORISATION_H
#define CORE_FACTORISATION_H

#include "core/dtype.h"

/* Each is the LAPACK routine of that name, or its complex form. */
typedef enum factorisation_kind {
    FACTOR_GETRF, /* matrix becomes LU, with `pivots` */
    FACTOR_GETRS, /* from those, `left` becomes the solutions for its columns */
    FACTOR_POTRF, /* the lower triangle of matrix becomes L */
    FACTOR_GEQRF, /* matrix becomes R and reflectors, with `values` their factors */
    FACTOR_ORGQR, /* from `reflectors` of those, matrix becomes Q */
    FACTOR_SYEVD, /* from the lower triangle: `values`, and matrix becomes the vectors */
    FACTOR_GESVD, /* for rows >= columns: `values`, U in `left` and V^H in `right` */
    FACTOR_GEEV,  /* `values`, for a real type as n real then n imaginary parts; and `right` */
    FACTOR_COUNT
} factorisation_kind;

/* Matrices with no side longer than this count as small. In batches they have routines of their
 * own, for which an SVD must ask for the whole of U. */
enum { SMALL_MATRIX = 32 };

/* Work on `batch` packed, column-major matrices of float32, float64, complex64 or complex128, each
 * with under 2^31 elements. Every pointer is to the device's memory. */
typedef struct factorisation {
    factorisation_kind kind;
    cv_dtype dtype;
    int batch, rows, columns;
    int left_columns, reflectors;
    bool vectors; /* whether SYEVD, GESVD and GEEV give them */
    char *matrix, *values, *left, *right;
    int32_t *pivots;
    int32_t *info; /* comes as zeros; not 0 for a matrix that failed */
} factorisation;

/* Matrix k of the work, as a batch of one. */
factorisation factorisation_at(const factorisation *work, int64_t k);

/* `count` real symmetric eigenproblems of size 2 or 3, solved in double precision. Each component
 * has a pointer of its own, which serves planar and interleaved layouts alike: that of problem k is
 * k steps, counted in elements, further on. Results whose pointer is NULL are not stored. A matrix
 * that is not finite gives NaN. kernels/small_eigen.cu mirrors this struct. */
typedef struct small_eigen {
    const void *entries[6]; /* the upper triangle, row by row */
    void *values[3];        /* ascending */
    void *vectors[3][3];    /* [j][r] is component r of the unit vector of value j */
    int64_t count, entry_step, value_step, vector_step;
    /* For size 2: [p q; q r] with abs(q) below this gives the values (r, p), unsorted, and the
     * vectors (0, 1) and (1, 0). */
    double negligible;
    int size;
    cv_dtype dtype; /* float32 or float64 */
} small_eigen;

/* `count` real systems of `size` equations, with `columns` right sides each, solved by elimination
 * with partial pivoting. Strides are for the system, the row and the column, and the solutions are
 * packed and row-major. kernels/small_solve.cu mirrors this struct. */
enum { SMALL_SYSTEM = 8 }; /* the most equations, and the most right sides */
typedef struct small_solve {
    const void *a, *b;
    void *x;
    int32_t *singular; /* whether each has a pivot of 0 */
    int64_t count, a_strides[3], b_strides[3];
    int32_t size, columns;
    cv_dtype dtype; /* float32 or float64 */
} small_solve;

#endif
