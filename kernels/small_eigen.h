/* One 2 x 2 or 3 x 3 symmetric eigenproblem by Jacobi rotations, in both C11 and CUDA C. The file
 * that includes this one defines `small_eigen`, as src/core/factorisation.h does. Every index is a
 * constant once the loops are unrolled, so that a GPU keeps the matrices in registers. */
#ifndef SMALL_EIGEN_H
#define SMALL_EIGEN_H

#include "scalar/types.h"

#ifdef __CUDACC__
#define EIGEN_STEP __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#else
#define EIGEN_STEP static inline
#define UNROLLED
#endif

typedef struct eigen_state {
    f64 a[3][3]; /* symmetric; its diagonal becomes the values */
    f64 v[3][3]; /* a vector in each row */
} eigen_state;

EIGEN_STEP void eigen_turn(f64 *x, f64 *y, f64 cosine, f64 sine) {
    const f64 first = *x, second = *y;
    *x = cosine * first - sine * second;
    *y = sine * first + cosine * second;
}

/* Makes a[p][q] 0, unless it is negligible already. Gives whether it had to. */
EIGEN_STEP int eigen_rotate(eigen_state *s, int n, int p, int q) {
    /* A 2 x 2 matrix needs just one rotation, so only underflow limits it. */
    const f64 off = s->a[p][q], negligible = n == 2 ? 0x1p-500 : 0x1p-56;
    if (!(fabs(off) > negligible))
        return 0;
    const f64 gap = s->a[q][q] - s->a[p][p];
    const f64 tangent = 2 * off / (gap + copysign(sqrt(gap * gap + 4 * off * off), gap));
#ifdef __CUDA_ARCH__
    const f64 cosine = rsqrt(1 + tangent * tangent);
#else
    const f64 cosine = 1 / sqrt(1 + tangent * tangent);
#endif
    const f64 sine = tangent * cosine;
    s->a[p][p] -= tangent * off;
    s->a[q][q] += tangent * off;
    s->a[p][q] = s->a[q][p] = 0;
    if (n == 3) {
        const int r = 3 - p - q;
        eigen_turn(&s->a[r][p], &s->a[r][q], cosine, sine);
        s->a[p][r] = s->a[r][p];
        s->a[q][r] = s->a[r][q];
    }
    UNROLLED for (int i = 0; i < n; i++) eigen_turn(&s->v[p][i], &s->v[q][i], cosine, sine);
    return 1;
}

EIGEN_STEP void eigen_swap_if(int swap, f64 *x, f64 *y) {
    const f64 first = *x, second = *y;
    *x = swap ? second : first;
    *y = swap ? first : second;
}

EIGEN_STEP void eigen_exchange_if(int swap, eigen_state *s, int n, int p, int q) {
    eigen_swap_if(swap, &s->a[p][p], &s->a[q][q]);
    UNROLLED for (int i = 0; i < n; i++) eigen_swap_if(swap, &s->v[p][i], &s->v[q][i]);
}

EIGEN_STEP void eigen_diagonalise(eigen_state *s, int n) {
    /* Convergence is quadratic, and takes about four sweeps. */
    enum { MOST_SWEEPS = 32 };
    if (n == 2) {
        eigen_rotate(s, n, 0, 1);
    } else {
        for (int sweep = 0, turns = 1; turns && sweep < MOST_SWEEPS; sweep++) {
            turns = eigen_rotate(s, n, 0, 1);
            turns += eigen_rotate(s, n, 0, 2);
            turns += eigen_rotate(s, n, 1, 2);
        }
        eigen_exchange_if(s->a[0][0] > s->a[1][1], s, n, 0, 1);
        eigen_exchange_if(s->a[1][1] > s->a[2][2], s, n, 1, 2);
    }
    eigen_exchange_if(s->a[0][0] > s->a[1][1], s, n, 0, 1);
}

EIGEN_STEP void eigen_store(void *to, i64 offset, int doubles, f64 value) {
    if (to && doubles)
        ((f64 *)to)[offset] = value;
    else if (to)
        ((f32 *)to)[offset] = (f32)value;
}

/* Gives the largest magnitude, or NaN if an entry is not finite. */
EIGEN_STEP f64 eigen_load(eigen_state *s, const small_eigen *work, i64 k, int n, int doubles) {
    f64 largest = 0, poison = 0;
    UNROLLED for (int i = 0; i < n; i++) {
        UNROLLED for (int j = i; j < n; j++) {
            const void *from = work->entries[i * n - i * (i + 1) / 2 + j];
            const i64 offset = k * work->entry_step;
            const f64 entry = doubles ? ((const f64 *)from)[offset] : ((const f32 *)from)[offset];
            s->a[i][j] = s->a[j][i] = entry;
            s->v[i][j] = s->v[j][i] = i == j;
            largest = fabs(entry) > largest ? fabs(entry) : largest;
            poison += entry * 0;
        }
    }
    return largest + poison;
}

/* Solves problem k, of size n, in float64 if `doubles` is set and else in float32. */
EIGEN_STEP void small_eigen_solve(const small_eigen *work, i64 k, int n, int doubles) {
    eigen_state s;
    const f64 largest = eigen_load(&s, work, k, n, doubles);
    const int diagonal = n == 2 && fabs(s.a[0][1]) < work->negligible;
    /* A power of two brings the entries near 1, where their squares are safe. */
    const u64 field = bits_of_f64(largest) >> 52 & 0x7ff;
    const u64 exponent = diagonal ? 1023 : field < 1 ? 1 : field > 2045 ? 2045 : field;
    const f64 down = from_bits_f64((2046 - exponent) << 52), up = from_bits_f64(exponent << 52);
    UNROLLED for (int i = 0; i < n; i++) { UNROLLED for (int j = 0; j < n; j++) s.a[i][j] *= down; }
    if (diagonal)
        eigen_exchange_if(1, &s, n, 0, 1);
    else
        eigen_diagonalise(&s, n);
    const f64 poison = largest * 0;
    UNROLLED for (int j = 0; j < n; j++) {
        eigen_store(work->values[j], k * work->value_step, doubles, s.a[j][j] * up + poison);
        UNROLLED for (int i = 0; i < n; i++)
            eigen_store(work->vectors[j][i], k * work->vector_step, doubles, s.v[j][i] + poison);
    }
}

#endif
