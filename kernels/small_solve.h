/* One small system of equations, in both C11 and CUDA C. The includer defines `small_solve`, as
 * src/core/factorisation.h does; T, the class; OWN(name); MOST_EQUATIONS and MOST_SIDES. Every
 * index is a constant once the loops are unrolled, so that a GPU keeps the matrix in registers. */
#include "scalar/types.h"

#ifdef __CUDACC__
#define SOLVE_STEP __device__ __forceinline__
#define SOLVE_UNROLLED _Pragma("unroll")
#else
#define SOLVE_STEP static inline
#define SOLVE_UNROLLED
#endif

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see that a system has a right side. */

/* An equation has its right sides after its coefficients. */
typedef T OWN(equation)[MOST_EQUATIONS + MOST_SIDES];

/* Brings up the first of the largest entries of a column, and clears those below it. */
SOLVE_STEP void OWN(column_eliminate)(OWN(equation) * rows, int n, int width, int column) {
    int best = column;
    T largest = rows[column][column] < 0 ? -rows[column][column] : rows[column][column];
    SOLVE_UNROLLED for (int i = column + 1; i < n; i++) {
        const T size = rows[i][column] < 0 ? -rows[i][column] : rows[i][column];
        best = size > largest ? i : best;
        largest = size > largest ? size : largest;
    }
    SOLVE_UNROLLED for (int i = column + 1; i < n; i++) {
        SOLVE_UNROLLED for (int j = column; j < width; j++) {
            const T upper = rows[column][j], lower = rows[i][j];
            rows[column][j] = i == best ? lower : upper;
            rows[i][j] = i == best ? upper : lower;
        }
    }
    SOLVE_UNROLLED for (int i = column + 1; i < n; i++) {
        const T factor = rows[i][column] / rows[column][column];
        SOLVE_UNROLLED for (int j = column + 1; j < width; j++) {
            rows[i][j] -= factor * rows[column][j];
        }
    }
}

/* Leaves room for the entries to double at each step. */
SOLVE_STEP void OWN(system_shrink)(OWN(equation) * rows, int n, int width) {
    const T limit = (T)(sizeof(T) == 4 ? 0x1p120 : 0x1p1016);
    int is_large = 0;
    SOLVE_UNROLLED for (int i = 0; i < n; i++) {
        SOLVE_UNROLLED for (int j = 0; j < n; j++) {
            is_large |= rows[i][j] > limit || rows[i][j] < -limit;
        }
    }
    if (!is_large)
        return;
    SOLVE_UNROLLED for (int i = 0; i < n; i++) {
        SOLVE_UNROLLED for (int j = 0; j < width; j++) { rows[i][j] *= (T)0x1p-8; }
    }
}

/* Solves system k, of n equations, for `sides` of its right sides from `first` on. */
SOLVE_STEP void OWN(system_solve)(const small_solve *work, i64 k, int n, int first, int sides) {
    const T *a = (const T *)work->a + k * work->a_strides[0];
    const T *b = (const T *)work->b + k * work->b_strides[0] + first * work->b_strides[2];
    T *x = (T *)work->x + k * n * work->columns + first;
    OWN(equation) rows[MOST_EQUATIONS];
    SOLVE_UNROLLED for (int i = 0; i < n; i++) {
        SOLVE_UNROLLED for (int j = 0; j < n + sides; j++) {
            rows[i][j] = j < n ? a[i * work->a_strides[1] + j * work->a_strides[2]]
                               : b[i * work->b_strides[1] + (j - n) * work->b_strides[2]];
        }
    }
    OWN(system_shrink)(rows, n, n + sides);
    int singular = 0;
    SOLVE_UNROLLED for (int column = 0; column < n; column++) {
        OWN(column_eliminate)(rows, n, n + sides, column);
        singular |= rows[column][column] == 0;
    }
    SOLVE_UNROLLED for (int i = n - 1; i >= 0; i--) {
        SOLVE_UNROLLED for (int side = 0; side < sides; side++) {
            SOLVE_UNROLLED for (int j = i + 1; j < n; j++) {
                rows[i][n + side] -= rows[i][j] * rows[j][n + side];
            }
            x[i * work->columns + side] = rows[i][n + side] /= rows[i][i];
        }
    }
    if (first == 0)
        work->singular[k] = singular;
}

/* NOLINTEND(clang-analyzer-core.*) */

#undef SOLVE_STEP
#undef SOLVE_UNROLLED
#undef T
#undef OWN
