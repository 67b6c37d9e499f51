/* LAPACK's getrf and getrs for one small matrix. The includer defines T, the class; OWN(name); and
 * SIZE(x) and TIMES(a, b), the size that chooses a pivot and the product. */

/* Takes `factor` times entries `first` up to `end` of a column from those of another. */
static inline void OWN(column_reduce)(T *restrict to, const T *restrict column, T factor, int first,
                                      int end) {
    for (int i = first; i < end; i++)
        to[i] = OWN(sub)(to[i], TIMES(column[i], factor));
}

static inline void OWN(entries_swap)(T *column, int i, int j) {
    const T kept = column[i];
    column[i] = column[j];
    column[j] = kept;
}

static void OWN(lu_factorise)(const factorisation *f) {
    T *const a = (T *)f->matrix, *const end = a + (int64_t)f->rows * f->rows;
    const int n = f->rows;
    T *column = a;
    for (int k = 0; k < n; k++, column += n) {
        int best = k;
        for (int i = k + 1; i < n; i++)
            best = SIZE(column[i]) > SIZE(column[best]) ? i : best;
        f->pivots[k] = best + 1;
        for (T *other = a; best != k && other < end; other += n)
            OWN(entries_swap)(other, k, best);
        if (SIZE(column[k]) == 0) {
            *f->info = *f->info ? *f->info : k + 1;
            continue;
        }
        for (int i = k + 1; i < n; i++)
            column[i] = OWN(div)(column[i], column[k]);
        for (T *other = column + n; other < end; other += n)
            OWN(column_reduce)(other, column, other[k], k + 1, n);
    }
}

/* Each step is taken for all right sides, which do not wait for one another. */
static void OWN(lu_solve)(const factorisation *f) {
    const T *const a = (const T *)f->matrix;
    const int n = f->rows;
    T *const sides = (T *)f->left, *const end = sides + (int64_t)n * f->left_columns;
    for (int k = 0; k < n; k++)
        for (T *x = sides; x < end; x += n)
            OWN(entries_swap)(x, k, f->pivots[k] - 1);
    for (int k = 0; k < n; k++)
        for (T *x = sides; x < end; x += n)
            OWN(column_reduce)(x, a + (int64_t)k * n, x[k], k + 1, n);
    for (int k = n - 1; k >= 0; k--) {
        const T *const column = a + (int64_t)k * n;
        for (T *x = sides; x < end; x += n) {
            x[k] = OWN(div)(x[k], column[k]);
            OWN(column_reduce)(x, column, x[k], 0, k);
        }
    }
}

#undef T
#undef OWN
