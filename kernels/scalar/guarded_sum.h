/* Sums that are added as if the exponent had no upper limit. float_template.h includes this.
 *
 * A finite sum never overflowed, so it is right as it is, and only another is added again. That may
 * be done for any part of a sum, and gives the same bits. An unbounded number is then a pair: `re`
 * is its value, or an infinity if that does not fit; and where `re` is not finite, `im` is the
 * value times SCALAR_SHRINKING. */

SCALAR T OWN(add_guarded)(T a, T b) { return a + b; }

/* A term of the sum whose plain total is `plain`. */
SCALAR COMPLEX OWN(unbounded)(T plain, T x) {
    const COMPLEX pair = {x, x};
    return (void)plain, pair;
}

/* Two numbers overflow only if one is so large that the other loses nothing by being shrunken. */
SCALAR COMPLEX OWN(add_unbounded)(COMPLEX a, COMPLEX b) {
    const T factor = (T)SCALAR_SHRINKING, plain = a.re + b.re;
    const T first = a.re * factor, second = b.re * factor;
    const T shrunken = (OWN(isfinite)(a.re) ? first : a.im) + (OWN(isfinite)(b.re) ? second : b.im);
    const T restored = shrunken * (1 / factor);
    const COMPLEX sum = {OWN(isfinite)(plain) ? plain : restored, shrunken};
    return sum;
}

SCALAR T OWN(rescued)(T plain, COMPLEX again) { return OWN(isfinite)(plain) ? plain : again.re; }
