/* The stencil's loop for one class. The includer defines T, the class, and OWN(name). */

SPECIALISED T OWN(multiply_add)(T a, T b, T c) {
#ifdef FP_FAST_FMA
    return OWN(fma)(a, b, c);
#else
    return OWN(add)(OWN(mul)(a, b), c);
#endif
}

/* `count` is a constant, small enough for the sums to stay in registers along the whole mask. */
SPECIALISED void OWN(correlate_block)(T *sums, const T *input, const T *mask, int64_t width,
                                      int count) {
    T block[CORRELATION_BYTES / sizeof(T)];
    for (int i = 0; i < count; i++)
        block[i] = OWN(mul)(mask[0], input[i]);
    for (int64_t q = 1; q < width; q++)
        for (int i = 0; i < count; i++)
            block[i] = OWN(multiply_add)(mask[q], input[q + i], block[i]);
    for (int i = 0; i < count; i++)
        sums[i] = OWN(add)(sums[i], block[i]);
}

static void OWN(correlate)(void *sums, const void *input, const void *mask, int64_t width,
                           int64_t count) {
    enum { LONG = CORRELATION_BYTES / sizeof(T), SHORT = LONG / 8 };
    int64_t i = 0;
    for (; i + LONG <= count; i += LONG)
        OWN(correlate_block)((T *)sums + i, (const T *)input + i, mask, width, LONG);
    for (; i + SHORT <= count; i += SHORT)
        OWN(correlate_block)((T *)sums + i, (const T *)input + i, mask, width, SHORT);
    for (; i < count; i++)
        OWN(correlate_block)((T *)sums + i, (const T *)input + i, mask, width, 1);
}

#undef T
#undef OWN
